/* The parts that a term asks for. */
#include "ecs/query/pattern.h"

static bool side_fits(uint32_t wanted, uint32_t side) {
    return wanted == CAIRN_WILDCARD ? side != 0 : wanted == side;
}

bool cairn_pattern_fits(cairn_pattern pattern, cairn_part_key key) {
    return cairn_key_mark(key) == CAIRN_MARK_NONE &&
           side_fits(cairn_key_first(pattern), cairn_key_first(key)) &&
           side_fits(cairn_key_second(pattern), cairn_key_second(key));
}

bool cairn_pattern_fits_table(cairn_pattern pattern, const cairn_table *table) {
    if (!cairn_pattern_is_wild(pattern)) {
        return pattern && cairn_table_find(table, pattern);
    }
    if (cairn_key_first(pattern) != CAIRN_WILDCARD) {
        return cairn_table_next_target(table, cairn_key_first(pattern), 0) != 0;
    }
    for (uint32_t i = 0; i < table->column_count; i++) {
        if (cairn_pattern_fits(pattern, table->columns[i]->key)) {
            return true;
        }
    }
    return false;
}

bool cairn_pattern_may_fit_side(const cairn_world *world, cairn_pattern pattern) {
    if (!pattern || !world->tables.side_count) {
        return false;
    }
    if (!cairn_pattern_is_wild(pattern)) {
        return cairn_side_table_of(world, pattern) != NULL;
    }
    int side = cairn_key_first(pattern) == CAIRN_WILDCARD;
    uint32_t named = side ? cairn_key_second(pattern) : cairn_key_first(pattern);
    if (!named || named == CAIRN_WILDCARD) {
        return true;
    }
    const cairn_part_use *use = cairn_detail_of(world, named)->uses[side];
    while (use && use->storage != CAIRN_STORAGE_SIDE) {
        use = use->next[side];
    }
    return use != NULL;
}

cairn_cell cairn_pattern_next(const cairn_world *world, cairn_pattern pattern, uint32_t entity,
                              cairn_part_key after) {
    if (!cairn_pattern_is_wild(pattern)) {
        return pattern > after ? cairn_cell_find(world, entity, pattern) : (cairn_cell){0};
    }
    uint32_t first = cairn_key_first(pattern);
    bool is_any = first == CAIRN_WILDCARD;
    cairn_part_key before = is_any ? 0 : cairn_key_of(first, 0);
    cairn_part_key last =
        cairn_key_of(is_any ? CAIRN_MAX_ENTITY_INDEX : first, CAIRN_MAX_ENTITY_INDEX);
    cairn_cell cell = cairn_cell_after(world, entity, after > before ? after : before);
    while (cell.column && cell.column->key <= last) {
        if (cairn_pattern_fits(pattern, cell.column->key)) {
            return cell;
        }
        cell = cairn_cell_after(world, entity, cell.column->key);
    }
    return (cairn_cell){0};
}
