/* Listing the entities that the new snapshot needs, as the records of a document. */
#include "snapshot/document/document.h"
#include "host/path.h"
#include "snapshot/migrate/rewrite.h"

typedef struct listing {
    cairn_rewrite *rewrite;
    cairn_buffer *out;
    cairn_buffer text; /* A path, or the ids of an order. */
    size_t count;
} listing;

/* Appends the node's path as text. Only a reference block needs one. */
static void write_path(listing *self, uint32_t node, bool is_needed) {
    uint32_t chain[CAIRN_MAX_HIERARCHY_DEPTH];
    size_t depth = 0;
    for (; is_needed && node; node = cairn_node_at(self->rewrite, node)->parent) {
        chain[depth++] = node;
    }
    self->text.size = 0;
    while (depth--) {
        cairn_path_append(&self->text, cairn_node_name(self->rewrite, chain[depth]),
                          cairn_node_id(self->rewrite, chain[depth]));
    }
    cairn_cbor_write_text(self->out, cairn_buffer_bytes(&self->text));
}

static void write_order(listing *self, uint32_t parent, cairn_role role, bool has_order) {
    const cairn_rewrite *rewrite = self->rewrite;
    self->text.size = 0;
    for (uint32_t child = has_order ? cairn_node_at(rewrite, parent)->first_child : 0; child;
         child = cairn_node_at(rewrite, child)->next_sibling) {
        if (cairn_node_at(rewrite, child)->role == role) {
            cairn_cbor_write_id(&self->text, cairn_node_id(rewrite, child));
        }
    }
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, self->text.size / CAIRN_CBOR_ID_SIZE);
    cairn_buffer_append(self->out, self->text.data, self->text.size);
}

/* ---- Records ---- */

static void write_section(const listing *self, cairn_section section, cairn_role role) {
    cairn_cbor_write_key(self->out, cairn_section_key(section));
    const cairn_buffer *list = &self->rewrite->sections[section];
    if (role == CAIRN_ROLE_OUTSIDE) {
        cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, 0);
    } else {
        cairn_buffer_append(self->out, list->data, list->size);
    }
}

/* Writes the key, and null unless a value is to follow. Returns whether one is. */
static bool write_optional(cairn_buffer *out, const char *key, bool has_value) {
    cairn_cbor_write_key(out, key);
    if (!has_value) {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
    return has_value;
}

static void write_derived(cairn_buffer *out, const char *key) {
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 0);
}

static void write_record(listing *self, uint32_t number, cairn_role role) {
    enum {
        KEY_COUNT = 15
    };
    const cairn_rewrite *rewrite = self->rewrite;
    const cairn_node *node = cairn_node_at(rewrite, number);
    const cairn_new_layout *layout =
        role == CAIRN_ROLE_OUTSIDE ? NULL : cairn_node_layout(rewrite, number);
    cairn_bytes name = cairn_node_name(rewrite, number);
    cairn_buffer *out = self->out;
    self->count++;
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, KEY_COUNT);
    cairn_cbor_write_key(out, "id");
    cairn_cbor_write_id(out, cairn_node_id(rewrite, number));
    write_derived(out, "isa");
    write_section(self, CAIRN_SECTION_OFF, role);
    if (write_optional(out, "name", name.size)) {
        cairn_cbor_write_text(out, name);
    }
    cairn_cbor_write_key(out, "path");
    write_path(self, number,
               role != CAIRN_ROLE_CONTENT || node->detail ||
                   rewrite->image->records.items[number].flags & CAIRN_RECORD_DEFINED);
    cairn_cbor_write_key(out, "role");
    cairn_cbor_write_key(out, cairn_role_name(role));
    write_section(self, CAIRN_SECTION_TAGS, role);
    write_section(self, CAIRN_SECTION_BASES, role);
    cairn_cbor_write_key(out, "order");
    bool holds_children = role == CAIRN_ROLE_CONTENT ||
                          (role == CAIRN_ROLE_DEFINITION && rewrite->is_prefab && !layout);
    write_order(self, number, role, holds_children && rewrite->is_ordered);
    write_section(self, CAIRN_SECTION_PAIRS, role);
    if (write_optional(out, "layout", layout)) {
        cairn_cbor_write_link(out, &layout->hash);
    }
    if (write_optional(out, "parent", node->parent)) {
        cairn_cbor_write_id(out, cairn_node_id(rewrite, node->parent));
    }
    write_derived(out, "inherited");
    write_section(self, CAIRN_SECTION_OVERRIDES, role);
    write_section(self, CAIRN_SECTION_COMPONENTS, role);
}

static cairn_status use_nested(void *context, const cairn_layout *nested) {
    return cairn_rewrite_use(context, cairn_rewrite_find(context, &nested->id));
}

static cairn_status write_with_parts(listing *self, uint32_t node, cairn_role role) {
    cairn_rewrite *rewrite = self->rewrite;
    const cairn_new_layout *layout = cairn_node_layout(rewrite, node);
    CAIRN_TRY(cairn_rewrite_parts(rewrite, node));
    CAIRN_TRY(layout ? cairn_layout_visit_types(layout->layout, use_nested, rewrite) : CAIRN_OK);
    bool brings_children = role == CAIRN_ROLE_DEFINITION && (layout || rewrite->is_prefab);
    for (uint32_t child = brings_children ? cairn_node_at(rewrite, node)->first_child : 0; child;
         child = cairn_node_at(rewrite, child)->next_sibling) {
        if (cairn_node_at(rewrite, child)->role == CAIRN_ROLE_DEFINITION) {
            CAIRN_TRY(cairn_rewrite_use(rewrite, child));
        }
    }
    cairn_rewrite_mention(rewrite, cairn_node_at(rewrite, node)->parent);
    write_record(self, node, role);
    return CAIRN_OK;
}

/* ---- The document ---- */

static void link_child(const cairn_rewrite *self, uint32_t child) {
    cairn_node *node = cairn_node_at(self, child);
    cairn_node *parent = cairn_node_at(self, node->parent);
    node->next_sibling = parent->first_child;
    parent->first_child = child;
}

/* Each list starts with the children that a saved `order` has, in that order. */
static void link_children(const cairn_rewrite *self) {
    const cairn_snapshot *image = self->image;
    for (size_t i = 0; i < image->ordered.count; i++) {
        cairn_node_at(self, cairn_node_at(self, image->ordered.items[i])->heir)->flags |=
            CAIRN_NODE_ORDERED;
    }
    for (uint32_t node = (uint32_t)self->nodes.count - 1; node; node--) {
        if (!(cairn_node_at(self, node)->flags & (CAIRN_NODE_ORDERED | CAIRN_NODE_LEAVES))) {
            link_child(self, node);
        }
    }
    for (size_t i = image->ordered.count; i--;) {
        uint32_t node = cairn_node_at(self, image->ordered.items[i])->heir;
        if (cairn_node_at(self, node)->flags & CAIRN_NODE_ORDERED) {
            cairn_node_at(self, node)->flags ^= CAIRN_NODE_ORDERED;
            link_child(self, node);
        }
    }
}

static cairn_status write_entities(listing *self, const cairn_levels *levels) {
    cairn_rewrite *rewrite = self->rewrite;
    link_children(rewrite);
    for (size_t i = levels->starts[1]; i < levels->starts[CAIRN_MAX_HIERARCHY_DEPTH + 1]; i++) {
        if (cairn_node_at(rewrite, levels->items[i])->role == CAIRN_ROLE_CONTENT) {
            CAIRN_TRY(write_with_parts(self, levels->items[i], CAIRN_ROLE_CONTENT));
        }
    }
    for (size_t i = 0; i < rewrite->definitions.count; i++) {
        CAIRN_TRY(write_with_parts(self, rewrite->definitions.items[i], CAIRN_ROLE_DEFINITION));
    }
    for (uint32_t i = 1; i < rewrite->nodes.count; i++) {
        const cairn_node *node = cairn_node_at(rewrite, i);
        if (node->role != CAIRN_ROLE_CONTENT &&
            (node->flags & (CAIRN_NODE_MENTIONED | CAIRN_NODE_USED)) == CAIRN_NODE_MENTIONED) {
            write_record(self, i, CAIRN_ROLE_OUTSIDE);
        }
    }
    return CAIRN_OK;
}

/* All up to the head of the list of entities. A layout that nothing links to does no harm. */
static void write_front(const cairn_rewrite *self, cairn_buffer *out) {
    size_t count = 0;
    for (uint32_t node = 1; node < self->nodes.count; node++) {
        count += cairn_node_layout(self, node) != NULL;
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 3);
    cairn_cbor_write_key(out, "layouts");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (uint32_t node = 1; node < self->nodes.count; node++) {
        const cairn_new_layout *layout = cairn_node_layout(self, node);
        if (layout) {
            cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 3);
            cairn_cbor_write_key(out, "hash");
            cairn_cbor_write_link(out, &layout->hash);
            cairn_cbor_write_key(out, "path");
            cairn_cbor_write_text(out, cairn_node_name(self, node));
            cairn_cbor_write_key(out, "layout");
            cairn_buffer_append(out, layout->record.data, layout->record.size);
        }
    }
    cairn_cbor_write_key(out, "version");
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, CAIRN_FORMAT_VERSION);
    cairn_cbor_write_key(out, "entities");
}

cairn_status cairn_rewrite_document(cairn_rewrite *self, cairn_buffer *room,
                                    cairn_bytes *document) {
    listing list = {self, room, {.allocator = self->host->allocator}, 0};
    uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE] = {0};
    write_front(self, room);
    size_t front_size = room->size;
    cairn_buffer_append(room, head, sizeof head);

    cairn_levels levels = {0};
    cairn_status status =
        cairn_levels_build(&self->host->allocator, &self->nodes.items->parent, sizeof(cairn_node),
                           self->nodes.count, self->nodes.count, &levels, self->error);
    status = status == CAIRN_OK ? write_entities(&list, &levels) : status;
    bool lacks_memory = list.text.failed || room->failed;
    cairn_deallocate(&self->host->allocator, levels.items);
    cairn_buffer_free(&list.text);
    CAIRN_TRY(status == CAIRN_OK && lacks_memory ? CAIRN_FAIL_MEMORY(self->error) : status);

    /* The head's size is known only now, and the front is the shorter part to move. */
    size_t head_size = (size_t)(cairn_cbor_put_head(head, CAIRN_CBOR_LIST, list.count) - head);
    size_t gap = sizeof head - head_size;
    memmove(room->data + gap, room->data, front_size);
    memcpy(room->data + gap + front_size, head, head_size);
    *document = cairn_bytes_at(room->data + gap, room->size - gap);
    return CAIRN_OK;
}
