/* Finding an entity's own parts, however they are stored. */
#include "ecs/table.h"

uint32_t cairn_columns_bound(cairn_table_column *const *columns, uint32_t count,
                             cairn_part_key key) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + ((high - low) / 2);
        if (columns[middle]->key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uint32_t cairn_table_next_target(const cairn_table *table, uint32_t relationship, uint32_t after) {
    uint32_t at = cairn_table_bound(table, cairn_key_of(relationship, after) + 1);
    if (at == table->column_count ||
        table->columns[at]->key > cairn_key_of(relationship, CAIRN_MAX_ENTITY_INDEX)) {
        return 0;
    }
    return cairn_key_second(table->columns[at]->key);
}

uint32_t cairn_side_parts_bound(const cairn_side_parts *parts, cairn_part_key key) {
    uint32_t low = 0;
    uint32_t high = parts->count;
    while (low < high) {
        uint32_t middle = low + ((high - low) / 2);
        if (parts->cells[middle].column->key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static cairn_cell side_cell_from(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    const cairn_side_parts *parts = cairn_side_parts_of(world, entity);
    uint32_t at = parts ? cairn_side_parts_bound(parts, key) : 0;
    return parts && at < parts->count ? parts->cells[at] : (cairn_cell){0};
}

cairn_cell cairn_side_find(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    cairn_cell cell = side_cell_from(world, entity, key);
    return cell.column && cell.column->key == key ? cell : (cairn_cell){0};
}

cairn_cell cairn_cell_after(const cairn_world *world, uint32_t entity, cairn_part_key after) {
    const cairn_entity_record *record = &world->entities.records[entity];
    cairn_cell side = side_cell_from(world, entity, after + 1);
    uint32_t at = cairn_table_bound(record->table, after + 1);
    if (at == record->table->column_count ||
        (side.column && side.column->key < record->table->columns[at]->key)) {
        return side;
    }
    return (cairn_cell){record->table->columns[at], record->row};
}

uint32_t cairn_next_target(const cairn_world *world, uint32_t entity, uint32_t relationship,
                           uint32_t after) {
    cairn_cell cell = cairn_cell_after(world, entity, cairn_key_of(relationship, after));
    return cell.column && cell.column->key <= cairn_key_of(relationship, CAIRN_MAX_ENTITY_INDEX)
               ? cairn_key_second(cell.column->key)
               : 0;
}
