/* The nodes of a tracker. */
#include "snapshot/track/nodes.h"

#include "host/path.h"
#include "schema/record.h"
#include "snapshot/track/family.h"

static bool reserve_nodes(cairn_tracker *tracker, size_t extra) {
    bool has_room = CAIRN_TRACKER_RESERVE(tracker, &tracker->outline.nodes, extra);
    tracker->outline.forest.items = tracker->outline.nodes.items;
    return has_room;
}

bool cairn_numbers_append(cairn_tracker *tracker, cairn_number_list *list, uint32_t first,
                          size_t count) {
    if (!CAIRN_TRACKER_RESERVE(tracker, list, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        list->items[list->count + i] = first + (uint32_t)i;
    }
    list->count += count;
    return true;
}

bool cairn_nodes_start(cairn_tracker *tracker, size_t count) {
    cairn_outline *outline = &tracker->outline;
    outline->arena.allocator = tracker->host.allocator;
    outline->depth_epoch = 1;
    outline->forest = (cairn_forest){.allocator = &tracker->host.allocator,
                                     .kernel = tracker->kernel,
                                     .item_stride = sizeof(cairn_node)};
    if (!reserve_nodes(tracker, count + 1) ||
        !CAIRN_TRACKER_PUSH(tracker, &outline->details, (cairn_node_detail){0})) {
        return false;
    }
    outline->nodes.items[outline->nodes.count++] = (cairn_node){0};
    return cairn_node_add_detail(tracker, 0) != NULL;
}

void cairn_nodes_free(cairn_tracker *tracker) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    cairn_outline *outline = &tracker->outline;
    /* In a large world without names, the few that have keys were met last. */
    for (size_t i = outline->nodes.count, left = outline->long_key_count; left;) {
        const cairn_forest_item *item = &outline->nodes.items[--i].item;
        left -= item->has_long_key;
        if (item->has_long_key) {
            cairn_deallocate(allocator, item->key.long_key);
        }
    }
    for (size_t i = 0; i < outline->details.count; i++) {
        cairn_family_forget_order(tracker, &outline->details.items[i]);
        cairn_deallocate(allocator, outline->details.items[i].arrivals.items);
    }
    cairn_deallocate(allocator, outline->pages.items);
    cairn_deallocate(allocator, outline->details.items);
    cairn_deallocate(allocator, outline->nodes.items);
}

cairn_node_detail *cairn_node_add_detail(cairn_tracker *tracker, uint32_t node) {
    if (!CAIRN_TRACKER_PUSH(tracker, &tracker->outline.details, (cairn_node_detail){0})) {
        return NULL;
    }
    cairn_node_at(tracker, node)->detail = (uint32_t)tracker->outline.details.count - 1;
    return cairn_node_detail_of(tracker, node);
}

static CAIRN_NOINLINE bool add_page(cairn_tracker *tracker, size_t page) {
    cairn_outline *outline = &tracker->outline;
    while (outline->pages.count <= page) {
        if (!CAIRN_TRACKER_PUSH(tracker, &outline->pages, NULL)) {
            return false;
        }
    }
    outline->pages.items[page] =
        cairn_arena_allocate(&outline->arena, CAIRN_PAGE_SIZE, sizeof(uint32_t));
    return cairn_tracker_got_memory(tracker, outline->pages.items[page] != NULL);
}

/* Where the node for an entity's index is noted. NULL on failure. */
CAIRN_INLINE uint32_t *own_entry(cairn_tracker *tracker, cairn_entity entity) {
    cairn_outline *outline = &tracker->outline;
    size_t page = (uint32_t)entity >> CAIRN_PAGE_BITS;
    if ((page >= outline->pages.count || !outline->pages.items[page]) && !add_page(tracker, page)) {
        return NULL;
    }
    return &outline->pages.items[page][entity % CAIRN_PAGE_SIZE];
}

static uint32_t own_index(cairn_tracker *tracker, cairn_entity entity) {
    cairn_outline *outline = &tracker->outline;
    uint32_t *node = own_entry(tracker, entity);
    if (node && !*node && reserve_nodes(tracker, 1)) {
        *node = (uint32_t)outline->nodes.count++;
        outline->nodes.items[*node] = (cairn_node){.item.mark = CAIRN_KEY_UNNAMED};
    }
    return node ? *node : 0;
}

static bool hash_layout(cairn_tracker *tracker, const cairn_layout *layout, cairn_digest *hash) {
    tracker->key.size = 0;
    cairn_layout_write_record(layout, &tracker->key);
    *hash = cairn_sha256(tracker->kernel, cairn_buffer_bytes(&tracker->key));
    return cairn_tracker_got_memory(tracker, !tracker->key.failed);
}

static CAIRN_NOINLINE void save_type(cairn_tracker *tracker, uint32_t node,
                                     const cairn_layout *layout) {
    cairn_node_detail *detail = cairn_node_own_detail(tracker, node);
    cairn_saved_type *type = cairn_arena_allocate(&tracker->outline.arena, 1, sizeof *type);
    if (detail && cairn_tracker_got_memory(tracker, type != NULL)) {
        detail->type = type;
        type->layout = layout;
        memcpy(&type->as_seen, layout, sizeof *layout);
        (void)hash_layout(tracker, layout, &type->hash);
    }
}

bool cairn_node_has_layout(cairn_tracker *tracker, uint32_t node, const cairn_layout *layout) {
    const cairn_saved_type *type = cairn_node_detail_of(tracker, node)->type;
    if (!type || !layout) {
        return !type && !layout;
    }
    /* Padding that differs only costs a fresh start. */
    cairn_digest hash;
    return type->layout == layout &&
           memcmp((const uint8_t *)&type->as_seen, (const uint8_t *)layout, sizeof *layout) == 0 &&
           hash_layout(tracker, layout, &hash) && memcmp(&hash, &type->hash, sizeof hash) == 0;
}

const cairn_saved_type *cairn_node_type(cairn_tracker *tracker, uint32_t node) {
    cairn_saved_type *type = cairn_node_detail_of(tracker, node)->type;
    cairn_status status = CAIRN_OK;
    if (!type || !cairn_id_equal(&type->layout->id, cairn_node_id(cairn_node_at(tracker, node)))) {
        status = CAIRN_FAIL(tracker->error, CAIRN_ERROR_LAYOUT,
                            "the host gives this type no layout with its id");
    } else if (!type->codec && hash_layout(tracker, type->layout, &type->hash)) {
        /* Until now nothing watched the types in it, so the hash was taken again. */
        status = cairn_codec_compile(&tracker->outline.arena, type->layout, &type->codec,
                                     tracker->error);
    }
    if (status != CAIRN_OK) {
        cairn_error_in_host_part(tracker->error, &tracker->host,
                                 (cairn_part){cairn_node_at(tracker, node)->entity, 0});
    }
    return cairn_tracker_check(tracker, status) ? type : NULL;
}

uint32_t cairn_node_adopt(cairn_tracker *tracker, cairn_entity entity,
                          const cairn_entity_info *info) {
    uint32_t node = own_index(tracker, entity);
    if (!node) {
        return 0;
    }
    cairn_node *adopted = cairn_node_at(tracker, node);
    adopted->entity = entity;
    adopted->item.flags |= info->origin == CAIRN_ORIGIN_BUILT_IN ? CAIRN_NODE_BUILT_IN : 0;
    if (tracker->selects && tracker->selects(tracker->selects_context, entity, info)) {
        adopted->item.flags |= CAIRN_NODE_SELECTED;
    }
    cairn_node_set_key(tracker, node, (cairn_bytes){0});
    adopted->item.key.id = info->id;
    cairn_node_set_key(tracker, node, cairn_text(info->name));
    if (info->layout) {
        save_type(tracker, node, info->layout);
    }
    return tracker->outline.status == CAIRN_OK ? node : 0;
}

size_t cairn_nodes_adopt_siblings(cairn_tracker *tracker, uint32_t parent,
                                  const cairn_entity *entities, const cairn_entity_info *infos,
                                  size_t count, unsigned flags) {
    cairn_entity wanted = cairn_node_at(tracker, parent)->entity;
    size_t first = tracker->outline.nodes.count;
    size_t added = 0;
    for (count = reserve_nodes(tracker, count) ? count : 0; added < count; added++) {
        const cairn_entity_info *info = &infos[added];
        bool is_alike = info->parent == wanted && info->origin == CAIRN_ORIGIN_CONTENT &&
                        !info->name && !info->layout;
        uint32_t *entry = is_alike ? own_entry(tracker, entities[added]) : NULL;
        if (!entry || *entry) {
            break;
        }
        *entry = (uint32_t)(first + added);
        *cairn_node_at(tracker, *entry) = (cairn_node){
            .item = {.flags = (uint16_t)flags, .mark = CAIRN_KEY_UNNAMED, .key.id = info->id},
            .entity = entities[added],
            .parent = parent};
    }
    tracker->outline.nodes.count += added;
    return added;
}

uint32_t cairn_node_find(cairn_tracker *tracker, cairn_entity entity) {
    uint32_t first = cairn_node_for(tracker, entity);
    for (uint32_t child = 0, node = first; entity && !node; child = node, node = 0) {
        cairn_entity_info info = cairn_host_describe(&tracker->host, entity);
        if (cairn_id_is_none(&info.id)) {
            (void)own_index(tracker, entity);
            break;
        }
        node = cairn_node_adopt(tracker, entity, &info);
        if (!node) {
            return 0;
        }
        uint32_t known_parent = cairn_node_for(tracker, info.parent);
        cairn_node_at(tracker, node)->parent = known_parent;
        cairn_node_at(tracker, child)->parent = child ? node : 0;
        first = child ? first : node;
        entity = known_parent ? 0 : info.parent;
    }
    return first;
}

cairn_bytes cairn_node_spell_key(cairn_tracker *tracker, uint32_t node, uint32_t outer,
                                 const char *name) {
    const cairn_forest_item *item = &cairn_node_at(tracker, node)->item;
    if (!outer && !name && !item->has_long_key) {
        return cairn_forest_key(item);
    }
    tracker->key.size = 0;
    cairn_id parent = *cairn_node_id(cairn_node_at(tracker, outer));
    cairn_child_key_write(&tracker->key, outer ? &parent : NULL, cairn_text(name),
                          cairn_node_id(cairn_node_at(tracker, node)));
    return cairn_tracker_got_memory(tracker, !tracker->key.failed)
               ? cairn_buffer_bytes(&tracker->key)
               : (cairn_bytes){0};
}

void cairn_node_set_key(cairn_tracker *tracker, uint32_t node, cairn_bytes key) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    cairn_forest_item *item = &cairn_node_at(tracker, node)->item;
    cairn_id id = *cairn_node_id(cairn_node_at(tracker, node));
    if (item->has_long_key) {
        cairn_deallocate(allocator, item->key.long_key);
        item->has_long_key = false;
        item->key.id = id;
        tracker->outline.long_key_count--;
    }
    if (key.size == 0 || key.data[0] == CAIRN_KEY_UNNAMED) {
        return;
    }
    cairn_long_key *copy = cairn_allocate(allocator, 1, sizeof *copy + key.size);
    if (cairn_tracker_got_memory(tracker, copy != NULL)) {
        copy->id = id;
        copy->size = key.size;
        memcpy(copy->bytes, key.data, key.size);
        item->has_long_key = true;
        item->key.long_key = copy;
        tracker->outline.long_key_count++;
    }
}

/* Only parents remember their depths. */
uint32_t cairn_node_depth(cairn_tracker *tracker, uint32_t node) {
    uint32_t epoch = tracker->outline.depth_epoch;
    uint32_t parent = cairn_node_at(tracker, node)->parent;
    uint32_t known = parent;
    uint32_t depth = 1;
    while (known && cairn_node_detail_of(tracker, known)->depth_epoch != epoch &&
           depth++ <= CAIRN_MAX_HIERARCHY_DEPTH) {
        known = cairn_node_at(tracker, known)->parent;
    }
    depth += cairn_node_detail_of(tracker, known)->depth;
    if (depth > CAIRN_MAX_HIERARCHY_DEPTH) {
        return cairn_tracker_fail(tracker, cairn_fail_too_deep(tracker->error));
    }
    for (uint32_t above = depth - 1; parent != known; above--) {
        cairn_node_detail *detail = cairn_node_own_detail(tracker, parent);
        if (!detail) {
            return 0;
        }
        detail->depth = above;
        detail->depth_epoch = epoch;
        parent = cairn_node_at(tracker, parent)->parent;
    }
    return depth;
}
