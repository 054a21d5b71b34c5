/* The public calls that add, remove, set and get parts. */
#include "ecs/bases.h"
#include "ecs/entity.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/traits.h"
#include "schema/lifetime.h"

/* A value up to this size is held on the stack while its entity moves. */
typedef union small_value {
    uint8_t bytes[256];
    uint64_t integer;
    double real;
    void *pointer;
} small_value;

static inline cairn_part_key key_of(cairn_part part) {
    return cairn_key_of(cairn_index_of(part.first), cairn_index_of(part.second));
}

static inline bool part_is_alive(const cairn_world *world, cairn_part part) {
    return cairn_is_alive(world, part.first) &&
           (!part.second || cairn_is_alive(world, part.second));
}

CAIRN_INLINE cairn_status require_handles(cairn_world *world, cairn_entity entity,
                                          cairn_part part) {
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    return cairn_require_part(world, part);
}

/* ---- Adding and removing ---- */

cairn_status cairn_add_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                            cairn_entity target) {
    cairn_part part = {relationship, target};
    CAIRN_TRY(require_handles(world, entity, part));
    return cairn_traits_add(world, cairn_index_of(entity), key_of(part));
}

cairn_status cairn_add(cairn_world *world, cairn_entity entity, cairn_entity component) {
    return cairn_add_pair(world, entity, component, 0);
}

cairn_status cairn_remove_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                               cairn_entity target) {
    cairn_part part = {relationship, target};
    CAIRN_TRY(require_handles(world, entity, part));
    return cairn_traits_remove(world, cairn_index_of(entity), key_of(part));
}

cairn_status cairn_remove(cairn_world *world, cairn_entity entity, cairn_entity component) {
    return cairn_remove_pair(world, entity, component, 0);
}

cairn_status cairn_auto_override(cairn_world *world, cairn_entity prefab, cairn_part part) {
    CAIRN_TRY(require_handles(world, prefab, part));
    uint32_t index = cairn_index_of(prefab);
    cairn_part_key key = cairn_key_with_mark(key_of(part), CAIRN_MARK_OVERRIDE);
    return cairn_owns(world, index, key) ? CAIRN_OK : cairn_row_toggle(world, index, key);
}

/* ---- Writing ---- */

static bool is_singleton(uint32_t entity, cairn_part_key key) {
    return key == cairn_key_of(entity, 0);
}

/* Only the first step can fail outside a transaction, so this does all or nothing. */
static cairn_status ensure(cairn_world *world, uint32_t entity, cairn_part_key key, void **value) {
    CAIRN_TRY(cairn_traits_add(world, entity, key));
    CAIRN_TRY(cairn_journal_touch_row(world, entity));
    *value = cairn_row_find_value(world, entity, key);
    if (*value && is_singleton(entity, key)) {
        return cairn_set_origin(world, entity, CAIRN_ORIGIN_CONTENT);
    }
    return CAIRN_OK;
}

cairn_status cairn_part_ensure(cairn_world *world, cairn_entity entity, cairn_part part,
                               void **value) {
    CAIRN_TRY(require_handles(world, entity, part));
    return ensure(world, cairn_index_of(entity), key_of(part), value);
}

/* Goes by way of `aside`, since making room for the value may move or free the original. */
static cairn_status set_through(cairn_world *world, uint32_t entity, cairn_part_key key,
                                const cairn_layout *layout, const void *value, void *aside) {
    if (!cairn_value_copy(&world->allocator, layout, aside, value)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    void *place = NULL;
    cairn_status status = ensure(world, entity, key, &place);
    if (status != CAIRN_OK || !place) {
        cairn_value_destroy(&world->allocator, layout, aside);
        return status;
    }
    cairn_value_destroy(&world->allocator, layout, place);
    memcpy(place, aside, layout->size);
    return CAIRN_OK;
}

static CAIRN_NOINLINE cairn_status set_any(cairn_world *world, uint32_t entity, cairn_part_key key,
                                           const void *value, size_t size) {
    const cairn_type *type = cairn_key_type(world, key);
    if (!type) {
        return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_ARGUMENT,
                                "it has no type, so it cannot have a value");
    }
    if (size != type->layout.size) {
        return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_ARGUMENT,
                                "the value's size is %zu bytes, and the type's is %zu", size,
                                type->layout.size);
    }
    if (!value) {
        return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_ARGUMENT, "the value is NULL");
    }
    small_value small;
    void *aside = size <= sizeof small ? &small : cairn_allocate(&world->allocator, 1, size);
    if (!aside) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_status status = set_through(world, entity, key, &type->layout, value, aside);
    if (aside != &small) {
        cairn_deallocate(&world->allocator, aside);
    }
    return status;
}

static inline bool takes_bytes(const cairn_table_column *column, size_t size) {
    return column->size == size && column->type && !column->owns_memory;
}

/* Sets a part that the entity lacks: at once if it is small, plain and along a known edge. */
static CAIRN_NOINLINE cairn_status set_new(cairn_world *world, uint32_t entity, cairn_part_key key,
                                           const void *value, size_t size) {
    cairn_table *to = cairn_part_map_get(&cairn_table_of(world, entity)->edges, key);
    const cairn_table_column *column = to ? cairn_table_find(to, key) : NULL;
    small_value aside;
    if (!column || !takes_bytes(column, size) || size > sizeof aside ||
        !cairn_traits_are_idle(world, entity, key)) {
        return set_any(world, entity, key, value, size);
    }
    cairn_row_copy_bytes(&aside, value, size);
    CAIRN_TRY(cairn_row_move(world, entity, to));
    cairn_row_copy_bytes(cairn_row_value(column, to->count - 1), &aside, size);
    return CAIRN_OK;
}

CAIRN_INLINE cairn_status set(cairn_world *world, cairn_entity entity, cairn_part part,
                              const void *value, size_t size) {
    CAIRN_TRY(require_handles(world, entity, part));
    uint32_t index = cairn_index_of(entity);
    cairn_part_key key = key_of(part);
    if (CAIRN_UNLIKELY(!value || is_singleton(index, key))) {
        return set_any(world, index, key, value, size);
    }
    const cairn_entity_record *record = &world->entities.records[index];
    const cairn_table_column *column = cairn_table_find(record->table, key);
    if (!column) {
        return set_new(world, index, key, value, size);
    }
    if (CAIRN_UNLIKELY(!takes_bytes(column, size) ||
                       cairn_journal_lacks(world, index, CAIRN_FLAG_ROW_SAVED))) {
        return set_any(world, index, key, value, size);
    }
    cairn_row_copy_bytes(cairn_row_value(column, record->row), value, size);
    return CAIRN_OK;
}

cairn_status cairn_set(cairn_world *world, cairn_entity entity, cairn_entity component,
                       const void *value, size_t size) {
    return set(world, entity, (cairn_part){component, 0}, value, size);
}

cairn_status cairn_set_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                            cairn_entity target, const void *value, size_t size) {
    return set(world, entity, (cairn_part){relationship, target}, value, size);
}

/* ---- Reading ---- */

/* The base from which the entity inherits a part, or zero. */
static uint32_t inherited_from(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    uint32_t first = cairn_key_first(key);
    if (first != CAIRN_IS_A && !(cairn_traits_of(world, first) & CAIRN_TRAIT_INHERIT)) {
        return 0;
    }
    return cairn_bases_find_owner(world, entity, key);
}

static CAIRN_NOINLINE const void *get_inherited(const cairn_world *world, uint32_t entity,
                                                cairn_part_key key) {
    uint32_t base = inherited_from(world, entity, key);
    return base ? cairn_row_find_value(world, base, key) : NULL;
}

CAIRN_INLINE const void *get(const cairn_world *world, cairn_entity entity, cairn_part part) {
    if (CAIRN_UNLIKELY(!cairn_is_alive(world, entity) || !part_is_alive(world, part))) {
        return NULL;
    }
    const void *value = cairn_row_find_value(world, cairn_index_of(entity), key_of(part));
    return value ? value : get_inherited(world, cairn_index_of(entity), key_of(part));
}

const void *cairn_get(const cairn_world *world, cairn_entity entity, cairn_entity component) {
    return get(world, entity, (cairn_part){component, 0});
}

const void *cairn_get_pair(const cairn_world *world, cairn_entity entity, cairn_entity relationship,
                           cairn_entity target) {
    return get(world, entity, (cairn_part){relationship, target});
}

bool cairn_has_pair(const cairn_world *world, cairn_entity entity, cairn_entity relationship,
                    cairn_entity target) {
    cairn_part part = {relationship, target};
    uint32_t index = cairn_index_of(entity);
    return cairn_is_alive(world, entity) && part_is_alive(world, part) &&
           (cairn_owns(world, index, key_of(part)) || inherited_from(world, index, key_of(part)));
}

bool cairn_has(const cairn_world *world, cairn_entity entity, cairn_entity component) {
    return cairn_has_pair(world, entity, component, 0);
}

bool cairn_part_is_owned(const cairn_world *world, cairn_entity entity, cairn_part part) {
    return cairn_is_alive(world, entity) && part_is_alive(world, part) &&
           cairn_owns(world, cairn_index_of(entity), key_of(part));
}

cairn_entity cairn_part_type(const cairn_world *world, cairn_part part) {
    const cairn_type *type =
        part_is_alive(world, part) ? cairn_key_type(world, key_of(part)) : NULL;
    return type ? cairn_handle_of(world, type->entity) : 0;
}
