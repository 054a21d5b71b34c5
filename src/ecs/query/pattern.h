/* The parts that a term asks for. */
#ifndef CAIRN_ECS_QUERY_PATTERN_H
#define CAIRN_ECS_QUERY_PATTERN_H

#include "ecs/table.h"

/* A key whose sides may be CAIRN_WILDCARD. Zero fits nothing. */
typedef cairn_part_key cairn_pattern;

/* Zero once one of the term's entities is dead, as another may have its index. */
static inline cairn_pattern cairn_pattern_of(const cairn_world *world, const cairn_term *term) {
    if (!cairn_is_alive(world, term->component) ||
        (term->target && !cairn_is_alive(world, term->target))) {
        return 0;
    }
    return cairn_key_of(cairn_index_of(term->component), cairn_index_of(term->target));
}

static inline bool cairn_pattern_is_wild(cairn_pattern pattern) {
    return cairn_key_first(pattern) == CAIRN_WILDCARD ||
           cairn_key_second(pattern) == CAIRN_WILDCARD;
}

bool cairn_pattern_fits(cairn_pattern pattern, cairn_part_key key);

/* Whether one of the table's parts fits. */
bool cairn_pattern_fits_table(cairn_pattern pattern, const cairn_table *table);

/* False if no part that has a side table fits. */
bool cairn_pattern_may_fit_side(const cairn_world *world, cairn_pattern pattern);

/* The entity's own part with the lowest key above `after` that fits. */
cairn_cell cairn_pattern_next(const cairn_world *world, cairn_pattern pattern, uint32_t entity,
                              cairn_part_key after);

#endif
