/* The public calls that read and write the values of parts. */
#include "ecs/bases.h"
#include "ecs/call.h"
#include "ecs/cell.h"
#include "ecs/entity.h"
#include "ecs/failure.h"
#include "ecs/id_component.h"
#include "ecs/journal.h"
#include "ecs/poison.h"
#include "ecs/traits.h"

/* A value up to this size is held on the stack while its entity moves. */
typedef union small_value {
    uint8_t bytes[256];
    uint64_t integer;
    double real;
    void *pointer;
} small_value;

static inline bool is_singleton(uint32_t entity, cairn_part_key key) {
    return key == cairn_key_of(entity, 0);
}

static cairn_status fail_untyped(cairn_world *world, uint32_t entity, cairn_part_key key) {
    return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_ARGUMENT,
                            "it has no type, so it cannot have a value");
}

/* Comes before any write to an owned value. Outside a transaction it cannot fail. */
static cairn_status prepare_write(cairn_world *world, uint32_t entity, cairn_part_key key) {
    CAIRN_TRY(cairn_journal_touch_row(world, entity));
    cairn_track_entity(world, entity);
    return is_singleton(entity, key) ? cairn_type_follow_singleton(world, entity) : CAIRN_OK;
}

/* ---- Setting ---- */

/* On success the entity has taken over the value in `aside`. */
static cairn_status move_in(cairn_world *world, uint32_t entity, cairn_typed_key part,
                            void *aside) {
    CAIRN_TRY(cairn_traits_add(world, entity, part.key));
    cairn_cell cell = cairn_cell_find(world, entity, part.key);
    if (!cell.column || cell.column->type != part.type) { /* Its traits have taken it away again. */
        cairn_type_destroy(world, part.type, aside);
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_events_queue(world, CAIRN_EVENT_SET, entity, cell.column));
    CAIRN_TRY(prepare_write(world, entity, part.key));
    cairn_type_move(part.type, cairn_cell_vacate(world, entity, cell), aside);
    return CAIRN_OK;
}

/* Goes by way of `aside`, since making room for the value may move or free the original. */
static cairn_status set_through(cairn_world *world, uint32_t entity, cairn_typed_key part,
                                const void *value, void *aside) {
    CAIRN_TRY(cairn_copy_for_part(world, entity, part, aside, value));
    /* The event or the id can be refused after the part has been added. */
    bool is_id = cairn_is_id_key(world, part.key);
    bool outermost = (is_id || ((world->queue.observed & CAIRN_EVENT_SET) &&
                                !cairn_owns(world, entity, part.key))) &&
                     cairn_journal_enter(world);
    cairn_status status = move_in(world, entity, part, aside);
    if (status != CAIRN_OK) {
        cairn_type_destroy(world, part.type, aside);
    } else if (is_id) {
        status = cairn_id_component_apply(world, entity);
    }
    return cairn_journal_leave(world, outermost, status);
}

static CAIRN_NOINLINE cairn_status set_any(cairn_world *world, uint32_t entity, cairn_part_key key,
                                           const void *value, size_t size) {
    cairn_type *type = cairn_key_type(world, key);
    if (!type) {
        return fail_untyped(world, entity, key);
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
    size_t room = size + cairn_type_slack(type);
    uint8_t *memory =
        room <= sizeof small ? small.bytes : cairn_allocate(&world->allocator, 1, room);
    if (!memory) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_status status = set_through(world, entity, (cairn_typed_key){key, type}, value,
                                      cairn_type_align(type, memory));
    if (memory != small.bytes) {
        cairn_deallocate(&world->allocator, memory);
    }
    return cairn_call_end(world, status);
}

static inline bool takes_bytes(const cairn_table_column *column, size_t size) {
    return column->size == size && column->type && cairn_column_is_plain(column);
}

/* Sets a part that the entity's table lacks: at once if it is plain and along a known edge. */
static CAIRN_NOINLINE cairn_status set_new(cairn_world *world, uint32_t entity, cairn_part_key key,
                                           const void *value, size_t size) {
    const cairn_table *to = cairn_part_map_get(&cairn_table_of(world, entity)->edges, key);
    const cairn_table_column *column = to ? cairn_table_find(to, key) : NULL;
    if (column && takes_bytes(column, size) && cairn_traits_are_idle(world, entity, key) &&
        cairn_row_try_gain(world, entity, column, value)) {
        return CAIRN_OK;
    }
    return set_any(world, entity, key, value, size);
}

static inline bool is_set_heard(const cairn_world *world) {
    return CAIRN_UNLIKELY(world->queue.observed & CAIRN_EVENT_SET) &&
           !(world->journal.is_authored &&
             world->observers.counts[1] == world->observers.program_count);
}

CAIRN_INLINE cairn_status set(cairn_world *world, const char *call, cairn_entity entity,
                              cairn_part part, const void *value, size_t size) {
    CAIRN_TRY(cairn_call_begin_on(world, call, entity, part));
    uint32_t index = cairn_index_of(entity);
    cairn_part_key key = cairn_key_of_part(part);
    if (CAIRN_UNLIKELY(!value || is_singleton(index, key) || cairn_is_id_key(world, key) ||
                       is_set_heard(world))) {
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
    cairn_track_entity(world, index);
    cairn_copy_value(cairn_row_slot(column, record->row), value, size);
    return CAIRN_OK;
}

cairn_status cairn_set(cairn_world *world, cairn_entity entity, cairn_entity component,
                       const void *value, size_t size) {
    return set(world, __func__, entity, (cairn_part){component, 0}, value, size);
}

cairn_status cairn_set_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                            cairn_entity target, const void *value, size_t size) {
    return set(world, __func__, entity, (cairn_part){relationship, target}, value, size);
}

/* ---- Writing in place ---- */

static cairn_status find_value(cairn_world *world, uint32_t entity, cairn_part_key key,
                               cairn_cell *cell) {
    *cell = cairn_cell_find(world, entity, key);
    if (!cell->column) {
        return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_NOT_FOUND,
                                "the entity has no such part of its own");
    }
    return cell->column->type ? CAIRN_OK : fail_untyped(world, entity, key);
}

static CAIRN_NOINLINE cairn_status prepare_write_in_place(cairn_world *world, uint32_t entity,
                                                          cairn_cell cell) {
    CAIRN_TRY(prepare_write(world, entity, cell.column->key));
    return cairn_cell_save(world, entity, cell);
}

/* Asking for a part that is absent is no failure, so it does not pay for a message. */
CAIRN_INLINE void *lend(cairn_world *world, uint32_t entity, cairn_part_key key) {
    cairn_cell cell = cairn_cell_find(world, entity, key);
    if (!cell.column || !cell.column->type ||
        (CAIRN_UNLIKELY(world->journal.is_open || is_singleton(entity, key)) &&
         prepare_write_in_place(world, entity, cell) != CAIRN_OK)) {
        return NULL;
    }
    void *value = cairn_row_value(cell.column, cell.row);
    cairn_track_lent(world, entity, cell.column, value);
    return value;
}

CAIRN_INLINE void *get_mutable(cairn_world *world, const char *call, cairn_entity entity,
                               cairn_part part) {
    return cairn_call_begin_on(world, call, entity, part) == CAIRN_OK
               ? lend(world, cairn_index_of(entity), cairn_key_of_part(part))
               : NULL;
}

void *cairn_get_mutable(cairn_world *world, cairn_entity entity, cairn_entity component) {
    return get_mutable(world, __func__, entity, (cairn_part){component, 0});
}

void *cairn_get_mutable_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                             cairn_entity target) {
    return get_mutable(world, __func__, entity, (cairn_part){relationship, target});
}

/* Observers of the addition run first, and may take the part or the entity away again. */
static cairn_status add_value(cairn_world *world, cairn_entity entity, cairn_part part) {
    uint32_t index = cairn_index_of(entity);
    cairn_part_key key = cairn_key_of_part(part);
    if (!cairn_key_type(world, key)) {
        return fail_untyped(world, index, key);
    }
    /* The edit is not complete until the caller has written the value. */
    cairn_status status = cairn_traits_add(world, index, key);
    cairn_call_settle(world, status);
    CAIRN_TRY(status);
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    CAIRN_TRY(cairn_require_part(world, part));
    cairn_cell cell;
    return find_value(world, index, key, &cell);
}

static void *ensure(cairn_world *world, const char *call, cairn_entity entity, cairn_part part) {
    uint32_t index = cairn_index_of(entity);
    cairn_part_key key = cairn_key_of_part(part);
    if (cairn_call_begin_on(world, call, entity, part) != CAIRN_OK ||
        (!cairn_row_find_value(world, index, key) && add_value(world, entity, part) != CAIRN_OK)) {
        return NULL;
    }
    return lend(world, index, key);
}

void *cairn_ensure(cairn_world *world, cairn_entity entity, cairn_entity component) {
    return ensure(world, __func__, entity, (cairn_part){component, 0});
}

void *cairn_ensure_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                        cairn_entity target) {
    return ensure(world, __func__, entity, (cairn_part){relationship, target});
}

static cairn_status require_not_id(cairn_world *world, cairn_entity entity, cairn_part part) {
    if (part.component == world->ids.component && !part.target) {
        return CAIRN_WORLD_FAIL(world, cairn_index_of(entity), cairn_key_of_part(part),
                                CAIRN_ERROR_ARGUMENT,
                                "a script states an id with sync.Id, not with the id component");
    }
    return CAIRN_OK;
}

cairn_status cairn_part_put(cairn_world *world, cairn_entity entity, cairn_part part,
                            const void *value, size_t size) {
    CAIRN_TRY(require_not_id(world, entity, part));
    return set(world, __func__, entity, part, value, size);
}

/* The table that has all these parts besides the entity's own, if known edges lead there. */
static const cairn_table *table_with(const cairn_world *world, uint32_t entity,
                                     const cairn_plain_part *parts, size_t count) {
    const cairn_table *table = cairn_table_of(world, entity);
    for (size_t i = 0; i < count; i++) {
        cairn_part_key key = cairn_key_of(cairn_index_of(parts[i].type), 0);
        const cairn_table *next = cairn_part_map_get(&table->edges, key);
        if (!next || next->column_count < table->column_count || is_singleton(entity, key) ||
            !cairn_is_alive(world, parts[i].type) || cairn_is_id_key(world, key) ||
            !cairn_traits_are_idle(world, entity, key)) {
            return NULL;
        }
        table = next;
    }
    return table;
}

bool cairn_parts_try_gain(cairn_world *world, cairn_entity entity, const cairn_plain_part *parts,
                          size_t count) {
    uint32_t index = cairn_index_of(entity);
    const cairn_table *to = cairn_is_alive(world, entity) && !is_set_heard(world)
                                ? table_with(world, index, parts, count)
                                : NULL;
    if (!to || to->needs_care || to->count == to->capacity) {
        return false;
    }
    for (;; parts++) {
        const cairn_table_column *column =
            cairn_table_find(to, cairn_key_of(cairn_index_of(parts->type), 0));
        if (column->size != parts->value.size) {
            return false;
        }
        if (--count == 0) {
            return cairn_row_try_gain(world, index, column, parts->value.data);
        }
        CAIRN_UNPOISON(cairn_row_slot(column, to->count), column->size);
        cairn_copy_value(cairn_row_slot(column, to->count), parts->value.data, column->size);
    }
}

cairn_status cairn_part_ensure(cairn_world *world, cairn_entity entity, cairn_part part,
                               void **value) {
    *value = NULL;
    CAIRN_TRY(cairn_call_begin_on(world, __func__, entity, part));
    uint32_t index = cairn_index_of(entity);
    cairn_part_key key = cairn_key_of_part(part);
    CAIRN_TRY(require_not_id(world, entity, part));
    CAIRN_TRY(cairn_traits_add(world, index, key));
    cairn_cell cell = cairn_cell_find(world, index, key);
    if (cell.column && cell.column->type) {
        CAIRN_TRY(prepare_write_in_place(world, index, cell));
        CAIRN_TRY(cairn_events_queue(world, CAIRN_EVENT_SET, index, cell.column));
        *value = cairn_row_value(cell.column, cell.row);
    }
    return CAIRN_OK;
}

static cairn_status modified(cairn_world *world, const char *call, cairn_entity entity,
                             cairn_part part) {
    CAIRN_TRY(cairn_call_begin_on(world, call, entity, part));
    uint32_t index = cairn_index_of(entity);
    cairn_cell cell;
    CAIRN_TRY(find_value(world, index, cairn_key_of_part(part), &cell));
    CAIRN_TRY(prepare_write(world, index, cell.column->key));
    if (cairn_is_id_key(world, cell.column->key)) {
        CAIRN_TRY(cairn_id_component_apply(world, index));
    }
    return cairn_call_end(world, cairn_events_queue(world, CAIRN_EVENT_SET, index, cell.column));
}

cairn_status cairn_modified(cairn_world *world, cairn_entity entity, cairn_entity component) {
    return modified(world, __func__, entity, (cairn_part){component, 0});
}

cairn_status cairn_modified_pair(cairn_world *world, cairn_entity entity, cairn_entity relationship,
                                 cairn_entity target) {
    return modified(world, __func__, entity, (cairn_part){relationship, target});
}

/* ---- Reading ---- */

/* The value of a part that the entity's own table lacks. */
static CAIRN_NOINLINE const void *get_elsewhere(const cairn_world *world, uint32_t entity,
                                                cairn_part_key key) {
    const void *value = cairn_row_find_value(world, entity, key);
    if (value || !cairn_is_inherited(world, key)) {
        return value;
    }
    uint32_t base = cairn_bases_find_owner(world, entity, key);
    return base ? cairn_row_find_value(world, base, key) : NULL;
}

CAIRN_INLINE const void *get(const cairn_world *world, cairn_entity entity, cairn_part part) {
    if (CAIRN_UNLIKELY(!cairn_is_alive(world, entity) || !cairn_part_is_alive(world, part))) {
        return NULL;
    }
    const cairn_entity_record *record = &world->entities.records[cairn_index_of(entity)];
    const cairn_table_column *column = cairn_table_find(record->table, cairn_key_of_part(part));
    if (CAIRN_LIKELY(column && column->type)) {
        return cairn_row_value(column, record->row);
    }
    return get_elsewhere(world, cairn_index_of(entity), cairn_key_of_part(part));
}

const void *cairn_get(const cairn_world *world, cairn_entity entity, cairn_entity component) {
    return get(world, entity, (cairn_part){component, 0});
}

const void *cairn_get_pair(const cairn_world *world, cairn_entity entity, cairn_entity relationship,
                           cairn_entity target) {
    return get(world, entity, (cairn_part){relationship, target});
}
