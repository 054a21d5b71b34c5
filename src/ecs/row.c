/* Moving entities between the rows of tables. */
#include "ecs/row.h"

#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/rules.h"
#include "ecs/tracking.h"
#include "ecs/type.h"
#include "schema/lifetime.h"

/* What any allocator's results are aligned to, on every platform. */
enum {
    SURE_ALIGNMENT = 8
};

static bool grow_column(cairn_world *world, cairn_table_column *column, size_t capacity) {
    size_t alignment = column->type->layout.alignment;
    size_t slack = alignment > SURE_ALIGNMENT ? alignment : 0;
    if (column->size && capacity > (SIZE_MAX - slack) / column->size) {
        return false;
    }
    size_t old_offset =
        column->values ? (size_t)(column->values - (uint8_t *)column->allocation) : 0;
    uint8_t *memory = cairn_reallocate(&world->allocator, column->allocation, 1,
                                       (capacity * column->size) + slack);
    if (!memory) {
        return false;
    }
    size_t offset = slack ? (alignment - ((uintptr_t)memory % alignment)) % alignment : 0;
    if (offset != old_offset) {
        memmove(memory + offset, memory + old_offset, (size_t)column->table->count * column->size);
    }
    column->allocation = memory;
    column->values = memory + offset;
    return true;
}

cairn_status cairn_rows_reserve(cairn_world *world, cairn_table *table, size_t extra) {
    if (extra <= table->capacity - table->count || table->column_count == 0) {
        return CAIRN_OK;
    }
    size_t capacity = table->count + (extra > table->capacity ? extra : table->capacity);
    capacity = capacity < CAIRN_MAX_ENTITY_INDEX ? capacity : CAIRN_MAX_ENTITY_INDEX;
    cairn_entity *entities =
        cairn_reallocate(&world->allocator, table->entities, capacity, sizeof *entities);
    if (!entities) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    table->entities = entities;
    cairn_table_bump_version(world, table);
    for (uint32_t i = 0; i < table->valued_count; i++) {
        if (!grow_column(world, table->valued[i], capacity)) {
            return CAIRN_WORLD_FAIL_MEMORY(world);
        }
    }
    table->capacity = (uint32_t)capacity;
    return CAIRN_OK;
}

static inline void zero_value(const cairn_table_column *column, uint32_t row) {
    static const uint8_t zeros[16];
    if (column->size <= sizeof zeros) {
        cairn_row_copy_bytes(cairn_row_value(column, row), zeros, column->size);
    } else {
        memset(cairn_row_value(column, row), 0, column->size);
    }
}

void cairn_row_transfer(cairn_world *world, uint32_t entity, cairn_table *to) {
    cairn_entity_record *record = &world->entities.records[entity];
    cairn_table *from = record->table;
    uint32_t old_row = record->row;
    uint32_t new_row = to->count;
    uint32_t last_row = from->count - 1;

    cairn_table_column *const *target = to->valued;
    cairn_table_column *const *end = target + to->valued_count;
    for (uint32_t i = 0; i < from->valued_count; i++) {
        const cairn_table_column *source = from->valued[i];
        void *value = cairn_row_value(source, old_row);
        for (; target != end && (*target)->key < source->key; target++) {
            zero_value(*target, new_row);
        }
        if (target != end && (*target)->key == source->key) {
            cairn_row_copy_bytes(cairn_row_value(*target++, new_row), value, source->size);
        } else if (source->owns_memory) {
            cairn_value_destroy(&world->allocator, &source->type->layout, value);
        }
        if (old_row != last_row) {
            cairn_row_copy_bytes(value, cairn_row_value(source, last_row), source->size);
        }
    }
    for (; target != end; target++) {
        zero_value(*target, new_row);
    }

    if (from->column_count) {
        cairn_entity moved = from->entities[last_row];
        from->entities[old_row] = moved;
        from->count = last_row;
        world->entities.records[cairn_index_of(moved)].row = old_row;
    }
    if (to->column_count) {
        to->entities[to->count++] = cairn_handle_of(world, entity);
    }
    cairn_table_bump_version(world, from);
    cairn_track_entity(world, entity);
    record->table = to;
    record->row = new_row;
}

cairn_status cairn_row_move(cairn_world *world, uint32_t entity, cairn_table *to) {
    cairn_table *from = cairn_table_of(world, entity);
    if (CAIRN_UNLIKELY(from->locks | to->locks)) {
        return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_STATE,
                                "its table cannot change while a query iterates it: use a stage");
    }
    if (CAIRN_UNLIKELY(to->count == to->capacity)) {
        CAIRN_TRY(cairn_rows_reserve(world, to, 1));
    }
    CAIRN_TRY(cairn_journal_touch_row(world, entity));
    if (CAIRN_UNLIKELY((from->traits | to->traits) & CAIRN_TRAIT_RULES)) {
        cairn_rules_withdraw(world, entity);
        cairn_row_transfer(world, entity, to);
        cairn_rules_publish(world, entity);
    } else {
        cairn_row_transfer(world, entity, to);
    }
    cairn_table_drop_if_wide(world, from);
    return CAIRN_OK;
}

cairn_status cairn_row_clear(cairn_world *world, uint32_t entity) {
    return cairn_row_move(world, entity, world->tables.empty);
}

bool cairn_row_clear_is_sure(const cairn_world *world, uint32_t entity) {
    return !cairn_table_of(world, entity)->locks;
}

cairn_status cairn_row_copy_value(cairn_world *world, uint32_t entity, cairn_part_key key,
                                  uint32_t source) {
    const void *from = cairn_row_find_value(world, source, key);
    if (from && !cairn_value_copy(&world->allocator, &cairn_key_type(world, key)->layout,
                                  cairn_row_find_value(world, entity, key), from)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    return CAIRN_OK;
}

cairn_status cairn_rows_fill(cairn_world *world, cairn_table *to, const cairn_entity *entities,
                             size_t count) {
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_row_move(world, cairn_index_of(entities[i]), to));
    }
    return CAIRN_OK;
}
