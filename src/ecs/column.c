/* The rows of a table as memory. */
#include "ecs/column.h"

#include "ecs/failure.h"
#include "ecs/pin_board.h"

void cairn_column_set_shape(cairn_table_column *column, bool is_indirect) {
    const cairn_type *type = column->type;
    column->size = (uint32_t)(is_indirect ? sizeof(void *) : type->layout.size);
    column->owns_memory = type->owns_memory;
    column->has_move_hook = !is_indirect && (type->lifetime & CAIRN_LIFETIME_MOVES);
    column->is_indirect = is_indirect;
}

void cairn_column_release(cairn_world *world, const cairn_table_column *column) {
    CAIRN_UNPOISON(column->allocation, column->allocated);
    cairn_deallocate(&world->allocator, column->allocation);
}

/* Both give the new allocation, with the rows where the type's alignment puts them, or NULL. */

static uint8_t *resize_by_hook(cairn_world *world, const cairn_table_column *column, size_t size) {
    uint8_t *memory = cairn_allocate(&world->allocator, 1, size);
    if (!memory) {
        return NULL;
    }
    uint8_t *values = cairn_type_align(column->type, memory);
    for (uint32_t row = 0; row < column->table->count; row++) {
        cairn_value_move(&column->type->layout, values + ((size_t)row * column->size),
                         cairn_row_slot(column, row));
    }
    cairn_deallocate(&world->allocator, column->allocation);
    return memory;
}

static uint8_t *resize_as_bytes(cairn_world *world, const cairn_table_column *column, size_t size) {
    size_t offset = column->values ? (size_t)(column->values - (uint8_t *)column->allocation) : 0;
    uint8_t *memory = cairn_reallocate(&world->allocator, column->allocation, 1, size);
    if (memory && column->values && cairn_type_align(column->type, memory) != memory + offset) {
        memmove(cairn_type_align(column->type, memory), memory + offset,
                (size_t)column->table->count * column->size);
    }
    return memory;
}

static bool resize(cairn_world *world, cairn_table_column *column, size_t capacity) {
    size_t slack = cairn_type_slack(column->type);
    if (column->size && capacity > (SIZE_MAX - slack) / column->size) {
        return false;
    }
    size_t size = (capacity * column->size) + slack;
    CAIRN_UNPOISON(column->allocation, column->allocated);
    uint8_t *memory = column->has_move_hook && column->values
                          ? resize_by_hook(world, column, size)
                          : resize_as_bytes(world, column, size);
    if (!memory) {
        return false;
    }
    column->allocation = memory;
    column->allocated = size;
    column->values = cairn_type_align(column->type, memory);
    CAIRN_POISON(cairn_row_slot(column, column->table->count),
                 (capacity - column->table->count) * column->size);
    return true;
}

bool cairn_column_allocate(cairn_world *world, cairn_table_column *column) {
    return resize(world, column, column->table->capacity);
}

cairn_status cairn_rows_reserve(cairn_world *world, cairn_table *table, size_t extra) {
    if (extra == 0 || table->column_count == 0) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_require_unlocked(world, table, 0));
    if (extra <= table->capacity - table->count) {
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
    if (world->pins) {
        cairn_pins_table_grows(world, table);
    }
    for (uint32_t i = 0; i < table->valued_count; i++) {
        if (!resize(world, table->valued[i], capacity)) {
            return CAIRN_WORLD_FAIL_MEMORY(world);
        }
    }
    table->capacity = (uint32_t)capacity;
    return CAIRN_OK;
}
