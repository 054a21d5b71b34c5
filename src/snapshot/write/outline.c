/* The entities of a host that a snapshot holds or mentions, without their parts. */
#include "snapshot/write/outline.h"

#include "base/bytes.h"
#include "base/descriptor.h"
#include "host/path.h"
#include "host/selection.h"
#include "schema/layout.h"

enum {
    PAGE_BITS = 10,
    PAGE_SIZE = 1 << PAGE_BITS,
    DESCRIBE_BATCH = 128
};

static void fail(cairn_outline *outline, cairn_status status) {
    outline->status = outline->status == CAIRN_OK ? status : outline->status;
}

static uint32_t node_at_index(const cairn_outline *outline, uint32_t index) {
    size_t page = index >> PAGE_BITS;
    if (page >= outline->pages.count || !outline->pages.items[page]) {
        return 0;
    }
    return outline->pages.items[page][index % PAGE_SIZE];
}

static bool add_page(cairn_outline *outline, size_t page) {
    const cairn_allocator *allocator = &outline->host.allocator;
    while (outline->pages.count <= page) {
        if (!CAIRN_PUSH(allocator, &outline->pages, NULL)) {
            return false;
        }
    }
    outline->pages.items[page] = cairn_allocate_zeroed(allocator, PAGE_SIZE, sizeof(uint32_t));
    return outline->pages.items[page] != NULL;
}

/* Until the caller links it, the node's `parent` is the index of the parent's handle. */
CAIRN_INLINE uint32_t add_node(cairn_outline *outline, cairn_entity entity,
                               const cairn_entity_info *info) {
    size_t page = (uint32_t)entity >> PAGE_BITS;
    uint32_t flags = (info->layout ? CAIRN_NODE_TYPE : 0) |
                     (info->origin == CAIRN_ORIGIN_BUILT_IN ? CAIRN_NODE_BUILT_IN : 0) |
                     (info->parent ? CAIRN_NODE_HAS_PARENT : 0);
    uint32_t node = (uint32_t)outline->nodes.count;
    bool has_page = page < outline->pages.count && outline->pages.items[page];
    if (!(has_page || add_page(outline, page)) ||
        !CAIRN_PUSH(&outline->host.allocator, &outline->nodes,
                    (cairn_node){info->id, entity, info->name, (uint32_t)info->parent, flags})) {
        fail(outline, CAIRN_FAIL_MEMORY(outline->error));
        return 0;
    }
    outline->pages.items[page][entity % PAGE_SIZE] = node;
    return node;
}

/* Adds an entity that has no node, and each ancestor that has none. */
static uint32_t add_with_ancestors(cairn_outline *outline, cairn_entity entity) {
    uint32_t first = 0;
    for (uint32_t child = 0;;) {
        uint32_t node = entity ? node_at_index(outline, (uint32_t)entity) : 0;
        bool is_new = entity && !node;
        if (is_new) {
            cairn_entity_info info = cairn_host_describe(&outline->host, entity);
            node = cairn_id_is_none(&info.id) ? 0 : add_node(outline, entity, &info);
            entity = info.parent;
        }
        if (child) {
            outline->nodes.items[child].parent = node;
        } else {
            first = node;
        }
        if (!is_new || !node) {
            return first;
        }
        child = node;
    }
}

uint32_t cairn_outline_find(cairn_outline *outline, cairn_entity entity) {
    uint32_t node = node_at_index(outline, (uint32_t)entity);
    if (!node) {
        return add_with_ancestors(outline, entity);
    }
    return outline->nodes.items[node].entity == entity ? node : 0;
}

void cairn_outline_mention(cairn_outline *outline, uint32_t node) {
    while (node >= outline->selected_end &&
           !(outline->nodes.items[node].flags & CAIRN_NODE_MENTIONED)) {
        outline->nodes.items[node].flags |= CAIRN_NODE_MENTIONED;
        node = outline->nodes.items[node].parent;
    }
}

void cairn_outline_define(cairn_outline *outline, uint32_t node) {
    if (!node || outline->nodes.items[node].flags & CAIRN_NODE_DEFINED) {
        return;
    }
    outline->nodes.items[node].flags |= CAIRN_NODE_DEFINED;
    cairn_outline_mention(outline, node);
    if (!CAIRN_PUSH(&outline->host.allocator, &outline->definitions, node)) {
        fail(outline, CAIRN_FAIL_MEMORY(outline->error));
    }
}

/* ---- What is not content ---- */

typedef struct part_search {
    cairn_outline *outline;
    bool (*matches)(cairn_outline *outline, const cairn_column *column);
    bool found;
} part_search;

static cairn_status search_batch(void *context, const cairn_batch *batch) {
    part_search *search = context;
    for (size_t i = 0; i < batch->column_count && !search->found; i++) {
        search->found = search->matches(search->outline, &batch->columns[i]);
    }
    return CAIRN_OK;
}

static bool has_part(cairn_outline *outline, cairn_entity entity,
                     bool (*matches)(cairn_outline *outline, const cairn_column *column)) {
    part_search search = {outline, matches, false};
    const cairn_host *host = &outline->host;
    fail(outline, host->read(host->world, &entity, 1, search_batch, &search, outline->error));
    return search.found;
}

static bool says_ephemeral(cairn_outline *outline, const cairn_column *column) {
    return column->mark == CAIRN_MARK_NONE && column->part.first == outline->known.sync &&
           column->part.second == outline->known.ephemeral;
}

/* A member's own (Sync, Ephemeral) speaks of its values, not of its use as a tag. */
static bool is_ephemeral_entity(cairn_outline *outline, cairn_entity entity) {
    const cairn_layout *layout = cairn_host_describe(&outline->host, entity).layout;
    if (layout) {
        return layout->sync == CAIRN_SYNC_EPHEMERAL;
    }
    return has_part(outline, entity, says_ephemeral) &&
           !cairn_outline_has_rules_in_layout(outline, entity);
}

bool cairn_outline_is_ephemeral(cairn_outline *outline, uint32_t node) {
    if (node && !(outline->nodes.items[node].flags & CAIRN_NODE_EXAMINED)) {
        bool is_ephemeral = is_ephemeral_entity(outline, outline->nodes.items[node].entity);
        outline->nodes.items[node].flags |=
            CAIRN_NODE_EXAMINED | (is_ephemeral ? CAIRN_NODE_EPHEMERAL : 0);
    }
    return outline->nodes.items[node].flags & CAIRN_NODE_EPHEMERAL;
}

bool cairn_outline_is_rule(const cairn_outline *outline, const cairn_column *column) {
    cairn_part part = column->part;
    return column->mark == CAIRN_MARK_NONE && part.second &&
           (part.first == outline->known.merge || part.first == outline->known.sync);
}

static const cairn_layout *layout_of_parent(const cairn_outline *outline,
                                            const cairn_entity_info *info) {
    return info->name && info->parent ? cairn_host_describe(&outline->host, info->parent).layout
                                      : NULL;
}

bool cairn_outline_has_rules_in_layout(const cairn_outline *outline, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(&outline->host, entity);
    const cairn_layout *owner = layout_of_parent(outline, &info);
    return info.layout || (owner && cairn_layout_find_member(owner, cairn_text(info.name)));
}

static bool is_saved(cairn_outline *outline, const cairn_column *column) {
    cairn_entity first = column->part.first;
    return !is_ephemeral_entity(outline, first) &&
           !(column->type && column->type != first && is_ephemeral_entity(outline, column->type));
}

static bool is_saved_on_member(cairn_outline *outline, const cairn_column *column) {
    return !cairn_outline_is_rule(outline, column) && is_saved(outline, column);
}

static bool is_implied(cairn_outline *outline, cairn_entity entity, const cairn_entity_info *info) {
    const cairn_layout *owner = info->layout ? NULL : layout_of_parent(outline, info);
    if (owner && cairn_layout_find_member(owner, cairn_text(info->name))) {
        return !has_part(outline, entity, is_saved_on_member);
    }
    return owner && cairn_layout_find_constant(owner, cairn_text(info->name)) &&
           !has_part(outline, entity, is_saved);
}

bool cairn_outline_is_implied(cairn_outline *outline, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(&outline->host, entity);
    return is_implied(outline, entity, &info);
}

/* ---- Selecting ---- */

static cairn_status find_known_entities(cairn_outline *outline, const cairn_sha256_kernel *kernel) {
    cairn_known_ids known = cairn_known_ids_derive(kernel);
    cairn_id ids[] = {known.is_a,  known.prefab, known.ordered_children,
                      known.merge, known.sync,   known.ephemeral};
    cairn_entity found[CAIRN_COUNT(ids)];
    const cairn_host *host = &outline->host;
    CAIRN_TRY(host->find_ids(host->world, ids, CAIRN_COUNT(ids), found, outline->error));
    outline->known =
        (cairn_known_entities){found[0], found[1], found[2], found[3], found[4], found[5]};
    return CAIRN_OK;
}

static cairn_status add_content(cairn_outline *outline, const cairn_entity_list *candidates) {
    const cairn_host *host = &outline->host;
    /* The spare room is for the few others that a snapshot mentions. */
    if (!CAIRN_RESERVE(&host->allocator, &outline->nodes, candidates->count + 256)) {
        return CAIRN_FAIL_MEMORY(outline->error);
    }
    outline->nodes.items[outline->nodes.count++] = (cairn_node){0};
    for (size_t first = 0; first < candidates->count; first += DESCRIBE_BATCH) {
        const cairn_entity *entities = candidates->items + first;
        size_t count = cairn_smaller(candidates->count - first, DESCRIBE_BATCH);
        cairn_entity_info infos[DESCRIBE_BATCH];
        host->describe(host->world, entities, count, infos);
        for (size_t i = 0; i < count; i++) {
            if (infos[i].origin == CAIRN_ORIGIN_CONTENT &&
                !(infos[i].name && is_implied(outline, entities[i], &infos[i]))) {
                (void)add_node(outline, entities[i], &infos[i]);
            }
        }
        CAIRN_TRY(outline->status);
    }
    outline->selected_end = (uint32_t)outline->nodes.count;
    return CAIRN_OK;
}

static cairn_status link_parents(cairn_outline *outline) {
    for (uint32_t node = 1; node < outline->selected_end; node++) {
        if (outline->nodes.items[node].flags & CAIRN_NODE_HAS_PARENT) {
            uint32_t parent = node_at_index(outline, outline->nodes.items[node].parent);
            if (!parent) {
                cairn_entity entity = outline->nodes.items[node].entity;
                parent =
                    add_with_ancestors(outline, cairn_host_describe(&outline->host, entity).parent);
            }
            outline->nodes.items[node].parent = parent;
            cairn_outline_mention(outline, parent);
        }
    }
    return outline->status;
}

cairn_status cairn_outline_select(cairn_outline *outline, const cairn_selection *selection,
                                  const cairn_sha256_kernel *kernel, cairn_error *error) {
    outline->error = error;
    cairn_selection wanted;
    CAIRN_TRY(CAIRN_READ_DESC(selection, &wanted, error));
    CAIRN_TRY(find_known_entities(outline, kernel));
    cairn_entity_list candidates = {0};
    cairn_status status = cairn_select(&outline->host, wanted.roots, wanted.root_count, wanted.tag,
                                       &candidates, error);
    status = status == CAIRN_OK ? add_content(outline, &candidates) : status;
    cairn_deallocate(&outline->host.allocator, candidates.items);
    return status == CAIRN_OK ? link_parents(outline) : status;
}

void cairn_outline_free(cairn_outline *outline) {
    const cairn_allocator *allocator = &outline->host.allocator;
    for (size_t i = 0; i < outline->pages.count; i++) {
        cairn_deallocate(allocator, outline->pages.items[i]);
    }
    cairn_deallocate(allocator, outline->pages.items);
    cairn_deallocate(allocator, outline->definitions.items);
    cairn_deallocate(allocator, outline->nodes.items);
}
