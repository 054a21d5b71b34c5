/* A saved shape as the columns of a world. */
#include "base/hash.h"
#include "snapshot/restore/restore.h"

static uint32_t hash_column(const cairn_column *column) {
    return cairn_hash_pair(column->part.component, column->part.target);
}

cairn_status cairn_restore_take_shape(cairn_restorer *restorer, uint32_t record) {
    const cairn_allocator *allocator = &restorer->host.allocator;
    const cairn_shape *shape = cairn_image_shape(restorer->image, record);
    const cairn_entity *entities = restorer->entities;
    if (shape == restorer->shape) {
        return CAIRN_OK;
    }
    /* One at a time, since clearing would cost each small shape as much as the largest. */
    for (; restorer->columns.count; restorer->columns.count--) {
        uint32_t last = (uint32_t)restorer->columns.count - 1;
        cairn_index_remove(&restorer->columns_by_part, hash_column(&restorer->columns.items[last]),
                           last);
    }
    restorer->shape = shape;
    for (uint32_t i = 0; i < shape->part_count; i++) {
        const cairn_shape_part *part = &shape->parts[i];
        cairn_column column = {
            .part = {part->first ? entities[part->first] : restorer->is_a, entities[part->second]},
            .mark = cairn_section_mark(part->section),
            .type = entities[part->type]};
        if (!CAIRN_PUSH(allocator, &restorer->columns, column) ||
            !cairn_index_add(allocator, &restorer->columns_by_part, hash_column(&column), i)) {
            return CAIRN_FAIL_MEMORY(restorer->error);
        }
    }
    return CAIRN_OK;
}

size_t cairn_restore_find_column(const cairn_restorer *restorer, const cairn_column *column) {
    cairn_index_search search = cairn_index_find(&restorer->columns_by_part, hash_column(column));
    for (uint32_t i; cairn_index_next(&restorer->columns_by_part, &search, &i);) {
        const cairn_column *saved = &restorer->columns.items[i];
        if (saved->part.component == column->part.component &&
            saved->part.target == column->part.target && saved->mark == column->mark &&
            saved->type == column->type) {
            return i;
        }
    }
    return restorer->columns.count;
}
