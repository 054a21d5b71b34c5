/* Giving entities parts and taking them away. */
#include "ecs/row.h"

#include "ecs/cell.h"
#include "ecs/column.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/pin_board.h"
#include "ecs/rules.h"
#include "ecs/side.h"
#include "ecs/storage.h"

/* ---- Changing table ---- */

CAIRN_INLINE void leave_table(cairn_world *world, const cairn_entity_record *record,
                              bool is_plain) {
    cairn_table *table = record->table;
    if (table->column_count) {
        uint32_t row = record->row;
        world->entities.records[cairn_table_close_gap(table, row, is_plain)].row = row;
    }
    cairn_table_bump_version(world, table);
}

static void tell_pins(cairn_world *world, const cairn_entity_record *record,
                      const cairn_table *to) {
    if (world->pins && record->table->column_count) {
        cairn_pins_row_leaves(world, record->table, record->row, to);
    }
}

void cairn_row_unplace(cairn_world *world, uint32_t entity, const cairn_table *next) {
    cairn_entity_record *record = &world->entities.records[entity];
    tell_pins(world, record, next);
    leave_table(world, record, false);
    record->table = world->tables.empty;
    record->row = 0;
}

void cairn_row_place(cairn_world *world, uint32_t entity, cairn_table *table) {
    world->entities.records[entity].row = cairn_table_append(world, table, entity);
    world->entities.records[entity].table = table;
}

static inline void zero_slot(const cairn_table_column *column, uint32_t row) {
    static const uint8_t zeros[16];
    if (column->size <= sizeof zeros) {
        cairn_copy_value(cairn_row_slot(column, row), zeros, column->size);
    } else {
        memset(cairn_row_slot(column, row), 0, column->size);
    }
}

CAIRN_INLINE void arrive(cairn_world *world, uint32_t entity, cairn_table *to, uint32_t row,
                         bool is_plain) {
    cairn_entity_record *record = &world->entities.records[entity];
    leave_table(world, record, is_plain);
    record->table = to;
    record->row = row;
    cairn_track_entity(world, entity);
}

/* Moves an entity between tables that need no care, of which the second has room. Its new values
 * are zero, unless the caller has written them. */
CAIRN_INLINE void transfer_bytes(cairn_world *world, uint32_t entity, cairn_table *to,
                                 bool are_written) {
    const cairn_entity_record *record = &world->entities.records[entity];
    cairn_table_column *const *source = record->table->valued;
    cairn_table_column *const *sources_end = source + record->table->valued_count;
    cairn_table_column *const *end = to->valued + to->valued_count;
    size_t old_row = record->row;
    uint32_t new_row = cairn_table_append(world, to, entity);
    for (cairn_table_column *const *target = to->valued; target != end; target++) {
        cairn_part_key key = (*target)->key;
        while (source != sources_end && (*source)->key < key) {
            source++;
        }
        if (source != sources_end && (*source)->key == key) {
            size_t size = (*target)->size;
            cairn_copy_value((*target)->values + (new_row * size),
                             (*source++)->values + (old_row * size), size);
        } else if (!are_written) {
            zero_slot(*target, new_row);
        }
    }
    arrive(world, entity, to, new_row, true);
}

/* The same for any tables, with the new values made. The events of the move start at `next_event`,
 * and `carried` is zero, or a part whose value the caller has taken. */
static void transfer(cairn_world *world, uint32_t entity, cairn_table *to, size_t next_event,
                     cairn_part_key carried) {
    const cairn_entity_record *record = &world->entities.records[entity];
    uint32_t new_row = cairn_table_append(world, to, entity);
    for (uint32_t i = 0; i < record->table->valued_count; i++) {
        cairn_table_column *source = record->table->valued[i];
        const cairn_table_column *target = cairn_table_find(to, source->key);
        if (target) {
            cairn_slot_move(source, cairn_row_slot(target, new_row),
                            cairn_row_slot(source, record->row), false);
        } else if (source->key != carried) {
            cairn_cell_end(world, entity, (cairn_cell){source, record->row},
                           cairn_events_find_removal(world, &next_event, source));
        }
    }
    arrive(world, entity, to, new_row, false);
}

void cairn_row_carry(cairn_world *world, uint32_t entity, cairn_table *to, cairn_part_key key) {
    tell_pins(world, &world->entities.records[entity], to);
    transfer(world, entity, to, world->queue.events.count, key);
}

/* Queues an event for each part that `table` has and `other` lacks. */
static cairn_status queue_difference(cairn_world *world, cairn_event_kind kind, uint32_t entity,
                                     const cairn_table *table, const cairn_table *other) {
    for (uint32_t i = 0; (world->queue.observed & kind) && i < table->column_count; i++) {
        if (!cairn_table_find(other, table->columns[i]->key)) {
            CAIRN_TRY(cairn_events_queue(world, kind, entity, table->columns[i]));
        }
    }
    return CAIRN_OK;
}

/* Makes the values that the next row of `to` cannot get from `from`. */
static cairn_status start_values(cairn_world *world, const cairn_table *from,
                                 const cairn_table *to) {
    cairn_status status = CAIRN_OK;
    uint32_t started = 0;
    while (status == CAIRN_OK && started < to->valued_count) {
        if (!cairn_table_find(from, to->valued[started]->key)) {
            status = cairn_cell_start(world, (cairn_cell){to->valued[started], to->count});
        }
        started += status == CAIRN_OK;
    }
    while (status != CAIRN_OK && started-- > 0) {
        if (!cairn_table_find(from, to->valued[started]->key)) {
            cairn_cell_discard(world, (cairn_cell){to->valued[started], to->count});
        }
    }
    return status;
}

/* All that can fail. It may leave events queued. */
static cairn_status prepare(cairn_world *world, uint32_t entity, cairn_table *to) {
    const cairn_table *from = cairn_table_of(world, entity);
    CAIRN_TRY(cairn_require_unlocked(world, from, entity));
    CAIRN_TRY(cairn_require_unlocked(world, to, entity));
    CAIRN_TRY(cairn_journal_touch_row(world, entity));
    CAIRN_TRY(queue_difference(world, CAIRN_EVENT_REMOVE, entity, from, to));
    CAIRN_TRY(queue_difference(world, CAIRN_EVENT_ADD, entity, to, from));
    CAIRN_TRY(cairn_rows_reserve(world, to, 1));
    return start_values(world, from, to);
}

static CAIRN_NOINLINE cairn_status move_with_care(cairn_world *world, uint32_t entity,
                                                  cairn_table *to, bool dies) {
    cairn_table *from = cairn_table_of(world, entity);
    size_t queued = world->queue.events.count;
    cairn_status status = prepare(world, entity, to);
    if (status != CAIRN_OK) {
        cairn_events_discard(world, queued);
        return status;
    }
    bool has_rules = (from->traits | to->traits) & CAIRN_TRAIT_RULES;
    if (has_rules) {
        cairn_rules_withdraw(world, entity);
    }
    tell_pins(world, &world->entities.records[entity], dies ? NULL : to);
    transfer(world, entity, to, queued, 0);
    if (has_rules) {
        cairn_rules_publish(world, entity);
    }
    if ((from->traits ^ to->traits) & CAIRN_STORAGE_TRAITS) {
        cairn_storage_note_change(world, entity);
    }
    cairn_table_drop_if_wide(world, from);
    return CAIRN_OK;
}

static inline bool needs_care(const cairn_world *world, const cairn_table *from,
                              const cairn_table *to) {
    return (from->needs_care | to->needs_care) || (from->locks | to->locks) || world->pins ||
           (world->queue.observed & (CAIRN_EVENT_ADD | CAIRN_EVENT_REMOVE));
}

cairn_status cairn_row_move(cairn_world *world, uint32_t entity, cairn_table *to) {
    cairn_table *from = cairn_table_of(world, entity);
    if (CAIRN_UNLIKELY(from == to)) {
        return CAIRN_OK;
    }
    if (CAIRN_UNLIKELY(needs_care(world, from, to))) {
        return move_with_care(world, entity, to, false);
    }
    CAIRN_TRY(cairn_journal_touch_row(world, entity));
    if (CAIRN_UNLIKELY(to->count == to->capacity)) {
        CAIRN_TRY(cairn_rows_reserve(world, to, 1));
    }
    transfer_bytes(world, entity, to, false);
    cairn_table_drop_if_wide(world, from);
    return CAIRN_OK;
}

bool cairn_row_try_gain(cairn_world *world, uint32_t entity, const cairn_table_column *column,
                        const void *value) {
    cairn_table *from = cairn_table_of(world, entity);
    cairn_table *to = column->table;
    if (CAIRN_UNLIKELY(needs_care(world, from, to) || to->count == to->capacity ||
                       cairn_journal_lacks(world, entity, CAIRN_FLAG_ROW_SAVED))) {
        return false;
    }
    /* The value goes first, since it may lie in a row that is about to move. */
    void *slot = cairn_row_slot(column, to->count);
    CAIRN_UNPOISON(slot, column->size);
    cairn_copy_value(slot, value, column->size);
    transfer_bytes(world, entity, to, true);
    cairn_table_drop_if_wide(world, from);
    return true;
}

static cairn_status reshape(cairn_world *world, uint32_t entity, cairn_part_key key) {
    cairn_table_column *lost = cairn_table_find(cairn_table_of(world, entity), key);
    if (lost) {
        cairn_table_narrow(world, lost);
        return CAIRN_OK;
    }
    size_t queued = world->queue.events.count;
    CAIRN_TRY(
        cairn_events_queue(world, CAIRN_EVENT_ADD, entity, &(cairn_table_column){.key = key}));
    cairn_status status = cairn_table_widen(world, cairn_table_of(world, entity), key);
    if (status != CAIRN_OK) {
        cairn_events_discard(world, queued);
    }
    return status;
}

cairn_status cairn_row_toggle_any(cairn_world *world, uint32_t entity, cairn_part_key key) {
    if (key == cairn_key_of(CAIRN_SPARSE, 0) || key == cairn_key_of(CAIRN_DONT_FRAGMENT, 0)) {
        CAIRN_TRY(cairn_storage_require_unused(world, entity, key));
    }
    if (cairn_key_storage(world, key) == CAIRN_STORAGE_SIDE) {
        cairn_cell cell = cairn_side_find(world, entity, key);
        return cell.column ? cairn_side_remove(world, entity, cell)
                           : cairn_side_add(world, entity,
                                            (cairn_typed_key){key, cairn_key_type(world, key)});
    }
    if (!cairn_journal_lacks(world, entity, CAIRN_FLAG_ROW_SAVED) &&
        cairn_table_can_reshape(world, cairn_table_of(world, entity), key)) {
        return reshape(world, entity, key);
    }
    cairn_table *to = NULL;
    CAIRN_TRY(cairn_table_toggle(world, cairn_table_of(world, entity), key, &to));
    return cairn_row_move(world, entity, to);
}

/* ---- All parts at once ---- */

static void tell_pins_of_death(cairn_world *world, uint32_t entity) {
    if (world->pins) {
        cairn_pins_expect_death(world, entity);
    }
}

static cairn_status clear_with_care(cairn_world *world, uint32_t entity, bool dies) {
    const cairn_side_parts *side = cairn_side_parts_of(world, entity);
    while (side && side->count) {
        CAIRN_TRY(cairn_side_remove(world, entity, side->cells[side->count - 1]));
    }
    return move_with_care(world, entity, world->tables.empty, dies);
}

CAIRN_INLINE cairn_status clear(cairn_world *world, uint32_t entity, bool dies) {
    cairn_table *from = cairn_table_of(world, entity);
    bool has_side_parts = cairn_side_parts_of(world, entity) != NULL;
    if (CAIRN_UNLIKELY(has_side_parts || needs_care(world, from, from))) {
        bool outermost =
            !cairn_row_clear_is_sure(world, entity) && has_side_parts && cairn_journal_enter(world);
        tell_pins_of_death(world, dies ? entity : 0);
        cairn_status status = clear_with_care(world, entity, dies);
        status = cairn_journal_leave(world, outermost, status);
        tell_pins_of_death(world, 0);
        return status;
    }
    CAIRN_TRY(cairn_journal_touch_row(world, entity));
    cairn_entity_record *record = &world->entities.records[entity];
    leave_table(world, record, true);
    record->table = world->tables.empty;
    record->row = 0;
    cairn_track_entity(world, entity);
    cairn_table_drop_if_wide(world, from);
    return CAIRN_OK;
}

cairn_status cairn_row_clear(cairn_world *world, uint32_t entity) {
    return clear(world, entity, false);
}

cairn_status cairn_row_clear_dying(cairn_world *world, uint32_t entity) {
    return clear(world, entity, true);
}

bool cairn_row_clear_is_sure(const cairn_world *world, uint32_t entity) {
    const cairn_side_parts *side = cairn_side_parts_of(world, entity);
    for (uint32_t i = 0; side && i < side->count; i++) {
        if (side->cells[i].column->table->locks) {
            return false;
        }
    }
    return !cairn_table_of(world, entity)->locks && !(world->queue.observed & CAIRN_EVENT_REMOVE);
}

cairn_status cairn_rows_fill(cairn_world *world, cairn_table *to, const cairn_entity *entities,
                             size_t count) {
    CAIRN_TRY(cairn_rows_reserve(world, to, count));
    if (needs_care(world, to, to) || to == world->tables.empty) {
        for (size_t i = 0; i < count; i++) {
            CAIRN_TRY(cairn_row_move(world, cairn_index_of(entities[i]), to));
        }
        return CAIRN_OK;
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_journal_touch_row(world, cairn_index_of(entities[i])));
    }
    uint32_t first_row = to->count;
    for (size_t i = 0; i < count; i++) {
        cairn_row_place(world, cairn_index_of(entities[i]), to);
        cairn_track_entity(world, cairn_index_of(entities[i]));
    }
    for (uint32_t i = 0; count && i < to->valued_count; i++) {
        memset(cairn_row_slot(to->valued[i], first_row), 0, count * to->valued[i]->size);
    }
    cairn_table_bump_version(world, world->tables.empty);
    return CAIRN_OK;
}

/* ---- Values ---- */

cairn_status cairn_row_copy_value(cairn_world *world, uint32_t entity, cairn_part_key key,
                                  uint32_t source) {
    const void *from = cairn_row_find_value(world, source, key);
    if (!from) {
        return CAIRN_OK;
    }
    cairn_cell cell = cairn_cell_find(world, entity, key);
    size_t queued = world->queue.events.count;
    CAIRN_TRY(cairn_events_queue(world, CAIRN_EVENT_SET, entity, cell.column));
    cairn_status status =
        cairn_copy_for_part(world, entity, (cairn_typed_key){key, cell.column->type},
                            cairn_cell_vacate(world, entity, cell), from);
    if (status != CAIRN_OK) {
        (void)cairn_cell_renew(world, cell);
        cairn_events_discard(world, queued);
    }
    return status;
}
