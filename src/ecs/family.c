/* The public calls about an entity's place in the hierarchy. */
#include "ecs/call.h"
#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/traits.h"

cairn_entity cairn_entity_parent(const cairn_world *world, cairn_entity entity) {
    return cairn_is_alive(world, entity)
               ? cairn_handle_of(world, cairn_parent_of(world, cairn_index_of(entity)))
               : 0;
}

const char *cairn_entity_name(const cairn_world *world, cairn_entity entity) {
    return cairn_is_alive(world, entity) ? cairn_detail_of(world, cairn_index_of(entity))->name
                                         : NULL;
}

size_t cairn_entity_children(const cairn_world *world, cairn_entity parent, cairn_entity *children,
                             size_t capacity) {
    if (parent && !cairn_is_alive(world, parent)) {
        return 0;
    }
    const cairn_entity_detail *family = cairn_detail_of(world, cairn_index_of(parent));
    uint32_t child = family->first_child;
    for (size_t i = 0; children && child && i < capacity; i++) {
        children[i] = cairn_handle_of(world, child);
        child = world->entities.nodes[child].next;
    }
    return family->child_count;
}

cairn_entity cairn_entity_find_child(const cairn_world *world, cairn_entity parent,
                                     cairn_bytes name) {
    if ((parent && !cairn_is_alive(world, parent)) ||
        !cairn_detail_of(world, cairn_index_of(parent))->child_count) {
        return 0;
    }
    return cairn_handle_of(world, cairn_hierarchy_find(world, cairn_index_of(parent), name));
}

cairn_entity cairn_lookup(cairn_world *world, const char *path) {
    cairn_entity entity = 0;
    return path && cairn_path_find(&world->host, path, &entity, NULL) == CAIRN_OK ? entity : 0;
}

cairn_status cairn_entity_rename(cairn_world *world, cairn_entity entity, const char *name) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    uint32_t index = cairn_index_of(entity);
    return cairn_call_end(world,
                          cairn_hierarchy_place(world, index, cairn_parent_of(world, index), name));
}

cairn_status cairn_entity_reparent(cairn_world *world, cairn_entity entity, cairn_entity parent) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    CAIRN_TRY(cairn_require_parent(world, parent));
    uint32_t index = cairn_index_of(entity);
    uint32_t under = cairn_index_of(parent);
    bool outermost = cairn_is_prefab(world, under) && cairn_journal_enter(world);
    cairn_status status =
        cairn_hierarchy_place(world, index, under, cairn_detail_of(world, index)->name);
    if (status == CAIRN_OK) {
        status = cairn_traits_adopt(world, index);
    }
    return cairn_call_end(world, cairn_journal_leave(world, outermost, status));
}

cairn_status cairn_entity_reorder(cairn_world *world, cairn_entity entity, cairn_entity before) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    uint32_t index = cairn_index_of(entity);
    CAIRN_TRY(cairn_require_changeable(world, index, "moved"));
    if (before) {
        CAIRN_TRY(cairn_require_alive(world, before, "sibling"));
        if (cairn_parent_of(world, cairn_index_of(before)) != cairn_parent_of(world, index)) {
            return CAIRN_WORLD_FAIL(world, index, 0, CAIRN_ERROR_ARGUMENT,
                                    "the entity to put it in front of is not its sibling");
        }
    }
    return before == entity
               ? CAIRN_OK
               : cairn_call_end(world,
                                cairn_hierarchy_reorder(world, index, cairn_index_of(before)));
}
