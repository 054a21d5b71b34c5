/* The public calls about which parts an entity has. */
#include "ecs/bases.h"
#include "ecs/call.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/query/pattern.h"
#include "ecs/traits.h"

/* ---- Adding and removing ---- */

CAIRN_INLINE cairn_status end_call(cairn_world *world, cairn_entity entity, cairn_part part,
                                   cairn_status status) {
    if (CAIRN_UNLIKELY(part.component == entity) && !part.target && status == CAIRN_OK) {
        status = cairn_type_follow_singleton(world, cairn_index_of(entity));
    }
    return cairn_call_end(world, status);
}

CAIRN_INLINE cairn_status add(cairn_world *world, const char *call, cairn_entity entity,
                              cairn_part part) {
    CAIRN_TRY(cairn_call_begin_on(world, call, entity, part));
    return end_call(world, entity, part,
                    cairn_traits_add(world, cairn_index_of(entity), cairn_key_of_part(part)));
}

cairn_status cairn_add(cairn_world *world, cairn_entity entity, cairn_entity component) {
    return add(world, __func__, entity, (cairn_part){component, 0});
}

cairn_status cairn_add_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                            cairn_entity target) {
    return add(world, __func__, entity, (cairn_part){relationship, target});
}

static CAIRN_NOINLINE cairn_status remove_matches(cairn_world *world, uint32_t entity,
                                                  cairn_pattern pattern) {
    bool outermost = cairn_journal_enter(world);
    cairn_status status = CAIRN_OK;
    cairn_part_key key = 0;
    for (cairn_cell cell;
         status == CAIRN_OK && (cell = cairn_pattern_next(world, pattern, entity, key)).column;) {
        key = cell.column->key;
        status = cairn_traits_remove(world, entity, key);
    }
    return cairn_journal_leave(world, outermost, status);
}

CAIRN_INLINE cairn_status take_away(cairn_world *world, const char *call, cairn_entity entity,
                                    cairn_part part) {
    CAIRN_TRY(cairn_call_begin_on(world, call, entity, part));
    uint32_t index = cairn_index_of(entity);
    cairn_part_key key = cairn_key_of_part(part);
    return end_call(world, entity, part,
                    CAIRN_UNLIKELY(cairn_pattern_is_wild(key))
                        ? remove_matches(world, index, key)
                        : cairn_traits_remove(world, index, key));
}

cairn_status cairn_remove(cairn_world *world, cairn_entity entity, cairn_entity component) {
    return take_away(world, __func__, entity, (cairn_part){component, 0});
}

cairn_status cairn_remove_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                               cairn_entity target) {
    return take_away(world, __func__, entity, (cairn_part){relationship, target});
}

cairn_status cairn_auto_override(cairn_world *world, cairn_entity prefab, cairn_part part) {
    CAIRN_TRY(cairn_call_begin_on(world, __func__, prefab, part));
    uint32_t index = cairn_index_of(prefab);
    cairn_part_key key = cairn_key_with_mark(cairn_key_of_part(part), CAIRN_MARK_OVERRIDE);
    return cairn_call_end(
        world, cairn_owns(world, index, key) ? CAIRN_OK : cairn_row_toggle(world, index, key));
}

/* ---- Asking ---- */

bool cairn_has_pair(const cairn_world *world, cairn_entity entity, cairn_entity relationship,
                    cairn_entity target) {
    cairn_part part = {relationship, target};
    if (!cairn_is_alive(world, entity) || !cairn_part_is_alive(world, part)) {
        return false;
    }
    uint32_t index = cairn_index_of(entity);
    cairn_part_key key = cairn_key_of_part(part);
    if (CAIRN_UNLIKELY(cairn_pattern_is_wild(key))) {
        return cairn_pattern_next(world, key, index, 0).column ||
               cairn_bases_find_owner(world, index, key);
    }
    return cairn_owns(world, index, key) ||
           (cairn_is_inherited(world, key) && cairn_bases_find_owner(world, index, key));
}

bool cairn_has(const cairn_world *world, cairn_entity entity, cairn_entity component) {
    return cairn_has_pair(world, entity, component, 0);
}

size_t cairn_targets(const cairn_world *world, cairn_entity entity, cairn_entity relationship,
                     cairn_entity *targets, size_t capacity) {
    if (!cairn_is_alive(world, entity) || !cairn_is_alive(world, relationship)) {
        return 0;
    }
    size_t count = 0;
    uint32_t target = 0;
    while ((target = cairn_next_target(world, cairn_index_of(entity), cairn_index_of(relationship),
                                       target)) != 0) {
        if (count++ < capacity && targets) {
            targets[count - 1] = cairn_handle_of(world, target);
        }
    }
    return count;
}

bool cairn_part_is_owned(const cairn_world *world, cairn_entity entity, cairn_part part) {
    return cairn_is_alive(world, entity) && cairn_part_is_alive(world, part) &&
           cairn_owns(world, cairn_index_of(entity), cairn_key_of_part(part));
}

cairn_entity cairn_part_type(const cairn_world *world, cairn_part part) {
    const cairn_type *type =
        cairn_part_is_alive(world, part) ? cairn_key_type(world, cairn_key_of_part(part)) : NULL;
    return type ? cairn_handle_of(world, type->entity) : 0;
}
