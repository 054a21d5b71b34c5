/* Opens the nodes of a Merkle search tree as they are needed, and splits and joins them. */
#include "history/state/tree.h"

#include "ipld/mst_encode.h"
#include "ipld/mst_node.h"
#include "ipld/prefetch.h"
#include "ipld/store.h"
#include "snapshot/compose.h"

typedef struct entry {
    cairn_bytes key;
    const cairn_digest *value;
    const cairn_digest *stored_value;
    cairn_tree_link right;
} entry;

typedef struct cairn_tree_node {
    CAIRN_ARRAY(entry) entries;
    cairn_tree_link left;
    cairn_bytes stored; /* Its block, for as long as it differs from that only in digests. */
    bool is_changed;
    cairn_digest digest;
} node;

static bool is_empty(cairn_tree_link link) {
    return !link.digest && !link.node;
}

/* The subtree before entry number `at`. */
static cairn_tree_link *gap(node *of, size_t at) {
    return at ? &of->entries.items[at - 1].right : &of->left;
}

static node *new_node(cairn_tree *tree, size_t capacity) {
    node *made =
        cairn_space_allocate(tree->space, tree->arena, 1, sizeof(node) + capacity * sizeof(entry));
    if (made) {
        made->entries.items = (entry *)(made + 1);
        made->entries.capacity = capacity;
    }
    return made;
}

CAIRN_NOINLINE static node *read_node(cairn_tree *tree, const cairn_digest *digest,
                                      unsigned height) {
    cairn_space *space = tree->space;
    cairn_mst_node stored;
    cairn_bytes block = cairn_space_fetch(space, digest);
    if (!cairn_space_check(space,
                           cairn_mst_node_open(&stored, digest, block, height, space->run.error))) {
        return NULL;
    }
    node *made = new_node(tree, stored.entry_count);
    if (made) {
        made->left.digest = stored.subtree;
        made->stored = block;
    }
    while (made && cairn_mst_node_has_next(&stored) &&
           cairn_space_check(space, cairn_mst_node_next(&stored))) {
        made->entries.items[made->entries.count++] =
            (entry){cairn_space_copy(space, tree->arena, cairn_mst_node_key(&stored)),
                    stored.value,
                    stored.value,
                    {stored.subtree, NULL}};
    }
    return cairn_space_ok(space) ? made : NULL;
}

/* NULL if the subtree is empty, or on failure. */
static node *open_node(cairn_tree *tree, cairn_tree_link *link, unsigned height) {
    if (!link->node && link->digest) {
        link->node = read_node(tree, link->digest, height);
    }
    return link->node;
}

/* The same for a node whose shape may be about to change, which is made if need be. */
static node *change_node(cairn_tree *tree, cairn_tree_link *link, unsigned height) {
    link->node = is_empty(*link) ? new_node(tree, 1) : open_node(tree, link, height);
    if (link->node) {
        link->node->is_changed = true;
        link->node->stored = (cairn_bytes){0};
    }
    return link->node;
}

/* Gives the place of the first entry whose key is not below `key`. True if that is the key. */
static bool search(const node *in, cairn_bytes key, size_t *at) {
    int order = 1;
    for (*at = 0; *at < in->entries.count; ++*at) {
        order = cairn_bytes_compare(key, in->entries.items[*at].key);
        if (order <= 0) {
            break;
        }
    }
    return order == 0;
}

static void prune(cairn_tree_link *link) {
    if (link->node && !link->node->entries.count && is_empty(link->node->left)) {
        *link = (cairn_tree_link){0};
    }
}

static void append_entries(cairn_tree *tree, node *to, const node *from, size_t first) {
    for (size_t i = first; i < from->entries.count; i++) {
        entry *added = CAIRN_ARENA_APPEND(tree->space, tree->arena, &to->entries);
        if (added) {
            *added = from->entries.items[i];
        }
    }
}

/* Leaves the keys below `key` in the subtree, and returns one of the others. */
static cairn_tree_link split(cairn_tree *tree, cairn_tree_link *link, unsigned height,
                             cairn_bytes key) {
    cairn_tree_link upper = {0};
    node *low = is_empty(*link) ? NULL : change_node(tree, link, height);
    node *high = low ? change_node(tree, &upper, height) : NULL;
    if (high) {
        size_t at;
        (void)search(low, key, &at);
        high->left = split(tree, gap(low, at), height - 1, key);
        append_entries(tree, high, low, at);
        low->entries.count = at;
        prune(link);
        prune(&upper);
    }
    return upper;
}

/* Adds to a subtree another of its height, whose keys are all greater. */
static void join(cairn_tree *tree, cairn_tree_link *link, cairn_tree_link upper, unsigned height) {
    if (is_empty(*link)) {
        *link = upper;
        return;
    }
    const node *high = open_node(tree, &upper, height);
    node *low = high ? change_node(tree, link, height) : NULL;
    if (low) {
        join(tree, gap(low, low->entries.count), high->left, height - 1);
        append_entries(tree, low, high, 0);
    }
}

static void read_list(cairn_tree *tree, cairn_cursor *in) {
    size_t count = in->at == in->end ? 0 : cairn_cbor_read_list(in);
    node *list = tree->top.node = new_node(tree, count);
    while (list && list->entries.count < count) {
        entry *next = &list->entries.items[list->entries.count++];
        (void)cairn_cbor_read_list(in);
        next->key = cairn_cbor_read_bytes(in);
        next->value = cairn_cbor_read_link(in);
    }
}

cairn_tree *cairn_tree_open(cairn_space *space, cairn_arena *arena, cairn_bytes encoded) {
    cairn_tree *tree = cairn_space_allocate(space, arena, 1, sizeof *tree);
    if (!tree) {
        return NULL;
    }
    cairn_cursor in = cairn_cursor_over(encoded, space->run.error);
    *tree = (cairn_tree){space, arena, .is_list = cairn_cbor_peek(&in) != CAIRN_CBOR_LINK};
    if (tree->is_list) {
        read_list(tree, &in);
    } else {
        const cairn_digest *top = tree->top.digest = cairn_cbor_read_link(&in);
        cairn_bytes block = cairn_space_fetch(space, top);
        (void)cairn_space_check(space, cairn_mst_top_height(space->run.reader.kernel, top, block,
                                                            &tree->height, space->run.error));
    }
    return cairn_space_check(space, in.status) ? tree : NULL;
}

/* With `changes`, the nodes on the way count as changed, whether or not the key is there. */
static entry *find_entry(cairn_tree *tree, cairn_bytes key, bool changes) {
    cairn_tree_link *link = &tree->top;
    unsigned height = tree->height;
    for (node *in; (in = open_node(tree, link, height)) != NULL; height--) {
        size_t at;
        in->is_changed |= changes;
        if (search(in, key, &at)) {
            return &in->entries.items[at];
        }
        link = gap(in, at);
    }
    return NULL;
}

const cairn_digest *cairn_tree_find(cairn_tree *tree, cairn_bytes key) {
    const entry *found = tree ? find_entry(tree, key, false) : NULL;
    return found ? found->value : NULL;
}

typedef struct way {
    const cairn_tree_search *search;
    cairn_tree_link *link; /* NULL at its end. */
    unsigned height;
} way;

/* Goes on to a block that is yet to be read, and gives that, or NULL. */
static const cairn_digest *go_on(way *self) {
    for (node *in = open_node(self->search->tree, self->link, self->height); in;) {
        size_t at;
        if (search(in, self->search->key, &at)) {
            self->link = NULL;
            return in->entries.items[at].stored_value;
        }
        self->link = gap(in, at);
        self->height--;
        in = self->link->node;
        if (!in && self->link->digest) {
            return self->link->digest;
        }
    }
    self->link = NULL;
    return NULL;
}

void cairn_trees_foresee(cairn_space *space, const cairn_tree_search *searches, size_t count) {
    way ways[CAIRN_MAX_FORESEEN];
    for (size_t i = 0; i < count; i++) {
        cairn_tree *tree = searches[i].tree;
        ways[i] = tree ? (way){&searches[i], &tree->top, tree->height} : (way){0};
    }
    for (size_t wanted = count; wanted;) {
        const cairn_digest *digests[CAIRN_MAX_FORESEEN];
        wanted = 0;
        for (size_t i = 0; i < count; i++) {
            digests[wanted] = ways[i].link ? go_on(&ways[i]) : NULL;
            wanted += digests[wanted] != NULL;
        }
        cairn_memory_store_prefetch(space->own, digests, wanted);
    }
}

static void insert(cairn_tree *tree, cairn_bytes key, const cairn_digest *value) {
    unsigned wanted = 0;
    if (!tree->is_list) {
        cairn_digest digest = cairn_sha256(tree->space->run.reader.kernel, key);
        wanted = cairn_mst_height(&digest);
    }
    for (; tree->height < wanted; tree->height++) {
        cairn_tree_link below = tree->top;
        tree->top = (cairn_tree_link){0};
        if (!is_empty(below) && change_node(tree, &tree->top, tree->height + 1)) {
            tree->top.node->left = below;
        }
    }
    cairn_tree_link *link = &tree->top;
    unsigned height = tree->height;
    for (node *in; (in = change_node(tree, link, height)) != NULL; height--) {
        size_t at;
        (void)search(in, key, &at);
        link = gap(in, at);
        if (height == wanted) {
            entry made = {key, value, .right = split(tree, link, height - 1, key)};
            entry *added = CAIRN_ARENA_INSERT(tree->space, tree->arena, &in->entries, at);
            if (added) {
                *added = made;
            }
            return;
        }
    }
}

void cairn_tree_put(cairn_tree *tree, cairn_bytes key, const cairn_digest *value) {
    if (!tree) {
        return;
    }
    entry *found = find_entry(tree, key, true);
    if (found) {
        found->value = value;
        return;
    }
    insert(tree, cairn_space_copy(tree->space, tree->arena, key), value);
    const node *list = tree->top.node;
    if (tree->is_list && list && list->entries.items && list->entries.count > CAIRN_MAX_INLINE) {
        tree->is_list = false;
        tree->top = (cairn_tree_link){0};
        for (size_t i = 0; i < list->entries.count; i++) {
            insert(tree, list->entries.items[i].key, list->entries.items[i].value);
        }
    }
}

static void remove_below(cairn_tree *tree, cairn_tree_link *link, unsigned height,
                         cairn_bytes key) {
    node *in = is_empty(*link) ? NULL : change_node(tree, link, height);
    size_t at;
    if (in && search(in, key, &at)) {
        join(tree, gap(in, at), in->entries.items[at].right, height - 1);
        CAIRN_ARRAY_ERASE(&in->entries, at);
    } else if (in) {
        remove_below(tree, gap(in, at), height - 1, key);
    }
    prune(link);
}

void cairn_tree_remove(cairn_tree *tree, cairn_bytes key) {
    if (!tree) {
        return;
    }
    tree->has_shrunk = true;
    remove_below(tree, &tree->top, tree->height, key);
    for (const node *top;
         (top = open_node(tree, &tree->top, tree->height)) != NULL && !top->entries.count;) {
        tree->top = top->left;
        tree->height--;
    }
    tree->height = is_empty(tree->top) ? 0 : tree->height;
}

/* ---- Writing ---- */

typedef struct short_list {
    const entry *entries[CAIRN_MAX_INLINE];
    size_t count;
} short_list;

/* False if there are too many for a list. */
static bool gather(cairn_tree *tree, cairn_tree_link *link, unsigned height, short_list *list) {
    node *in = open_node(tree, link, height);
    for (size_t i = 0; in && i <= in->entries.count; i++) {
        bool is_last = i == in->entries.count;
        if (!gather(tree, gap(in, i), height - 1, list) ||
            (!is_last && list->count == CAIRN_MAX_INLINE)) {
            return false;
        }
        if (!is_last) {
            list->entries[list->count++] = &in->entries.items[i];
        }
    }
    return true;
}

static const cairn_digest *digest_of(cairn_tree_link link) {
    return link.node && link.node->is_changed ? &link.node->digest : link.digest;
}

/* Puts a digest in a copy of the node's block, at the place where that has `stored`. */
static void amend(const node *changed, uint8_t *copy, const cairn_digest *stored,
                  const cairn_digest *digest) {
    if (digest != stored) {
        memcpy(copy + (stored->bytes - changed->stored.data), digest, sizeof *digest);
    }
}

static uint8_t *put_amended(const node *changed, uint8_t *start) {
    memcpy(start, changed->stored.data, changed->stored.size);
    amend(changed, start, changed->left.digest, digest_of(changed->left));
    for (size_t i = 0; i < changed->entries.count; i++) {
        const entry *next = &changed->entries.items[i];
        amend(changed, start, next->right.digest, digest_of(next->right));
        amend(changed, start, next->stored_value, next->value);
    }
    return start + changed->stored.size;
}

static uint8_t *put_anew(const node *changed, uint8_t *start) {
    uint8_t *at = cairn_mst_put_start(start, changed->entries.count);
    cairn_bytes previous = {0};
    for (size_t i = 0; i < changed->entries.count; i++) {
        const entry *next = &changed->entries.items[i];
        at = cairn_mst_put_entry(at, previous, next->key, next->value, digest_of(next->right));
        previous = next->key;
    }
    return cairn_mst_put_end(at, digest_of(changed->left));
}

static void write_node(node *changed, cairn_block_writer *writer) {
    size_t room = CAIRN_MST_NODE_ROOM + changed->stored.size;
    for (size_t i = 0; !changed->stored.size && i < changed->entries.count; i++) {
        room += CAIRN_MST_ENTRY_ROOM + changed->entries.items[i].key.size;
    }
    uint8_t *start = cairn_buffer_reserve(&writer->pending, room);
    if (!start) {
        cairn_block_writer_out_of_memory(writer);
        return;
    }
    uint8_t *end = changed->stored.size ? put_amended(changed, start) : put_anew(changed, start);
    writer->pending.size += (size_t)(end - start);
    cairn_block_writer_end(writer, &changed->digest);
}

typedef CAIRN_ARRAY(node *) nodes;

/* Asks for the nodes that follow the one at `at`: first a node itself, then what it points to. */
static void prefetch_after(const nodes *level, size_t at, bool with_block) {
    const size_t distance = 4;
    if (at + 2 * distance < level->count) {
        CAIRN_PREFETCH(level->items[at + 2 * distance]);
    }
    if (at + distance < level->count) {
        const node *next = level->items[at + distance];
        cairn_bytes entries = {(const uint8_t *)next->entries.items,
                               next->entries.count * sizeof(entry)};
        cairn_prefetch_range(entries, 0, SIZE_MAX);
        cairn_prefetch_range(next->stored, 0, with_block ? SIZE_MAX : 0);
    }
}

/* Writes changed nodes of one height, after those below them, so that each height is one batch. */
static void write_level(cairn_space *space, const nodes *level, cairn_block_writer *writer) {
    nodes below = {0};
    for (size_t i = 0; i < level->count; i++) {
        prefetch_after(level, i, false);
        for (size_t k = 0; k <= level->items[i]->entries.count; k++) {
            node *child = gap(level->items[i], k)->node;
            if (child && child->is_changed) {
                CAIRN_SPACE_PUSH(space, &below, child);
            }
        }
    }
    if (below.count) {
        write_level(space, &below, writer);
    }
    cairn_deallocate(&space->run.allocator, (void *)below.items);
    for (size_t i = 0; i < level->count; i++) {
        prefetch_after(level, i, true);
        write_node(level->items[i], writer);
    }
    (void)cairn_space_check(space, cairn_block_writer_flush(writer));
}

void cairn_tree_write(cairn_tree *tree, cairn_block_writer *writer, cairn_buffer *out) {
    out->size = 0;
    if (!tree || !cairn_space_ok(tree->space)) {
        return;
    }
    short_list list;
    list.count = 0;
    if ((tree->is_list || tree->has_shrunk) && gather(tree, &tree->top, tree->height, &list)) {
        if (list.count) {
            cairn_cbor_write_head(out, CAIRN_CBOR_LIST, list.count);
        }
        for (size_t i = 0; i < list.count; i++) {
            cairn_child_entry_write(out, list.entries[i]->key, list.entries[i]->value);
        }
        return;
    }
    bool has_changed = tree->top.node && tree->top.node->is_changed;
    write_level(tree->space, &(nodes){.items = &tree->top.node, .count = has_changed}, writer);
    cairn_cbor_write_link(out, digest_of(tree->top));
}
