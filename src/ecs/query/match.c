/* Finding the part that one term asks for, wherever the term looks. */
#include "ecs/bases.h"
#include "ecs/query/cursor.h"

typedef struct search {
    const cairn_world *world;
    cairn_pattern pattern;
    cairn_part_key after;
    bool inherits;
} search;

static bool is_heritable(const cairn_world *world, cairn_part_key key) {
    uint32_t first = cairn_key_first(key);
    return first == CAIRN_IS_A || (cairn_traits_of(world, first) & CAIRN_TRAIT_INHERIT);
}

static cairn_cell next_heritable(const search *job, uint32_t base) {
    cairn_cell cell = cairn_pattern_next(job->world, job->pattern, base, job->after);
    while (cell.column && !is_heritable(job->world, cell.column->key)) {
        cell = cairn_pattern_next(job->world, job->pattern, base, cell.column->key);
    }
    return cell;
}

/* Of those that have the lowest key, the entity itself wins, and then the first base. */
static cairn_match with_bases(const search *job, uint32_t entity, cairn_match best) {
    bool is_wild = cairn_pattern_is_wild(job->pattern);
    if (!job->inherits || !(cairn_traits_of(job->world, entity) & CAIRN_TRAIT_BASES) ||
        (best.column && !is_wild)) {
        return best;
    }
    uint32_t base = cairn_bases_chain(job->world, entity);
    for (; base && (is_wild || !best.column); base = cairn_bases_next(job->world, base)) {
        cairn_cell cell = next_heritable(job, base);
        if (cell.column && (!best.column || cell.column->key < best.column->key)) {
            best = (cairn_match){cell.column, cell.row, base};
        }
    }
    return best;
}

static cairn_match find_on_other(const search *job, uint32_t holder) {
    cairn_cell cell = cairn_pattern_next(job->world, job->pattern, holder, job->after);
    return with_bases(job, holder, (cairn_match){cell.column, cell.row, cell.column ? holder : 0});
}

static cairn_match find_on_ancestor(const search *job, uint32_t entity) {
    search from_start = *job;
    from_start.after = 0;
    while ((entity = cairn_parent_of(job->world, entity)) != 0) {
        cairn_match first = find_on_other(&from_start, entity);
        if (first.column) {
            return job->after ? find_on_other(job, entity) : first;
        }
    }
    return (cairn_match){0};
}

/* Runs are cut only for the side tables that were there when the loop started. */
static cairn_match find_on_self(const search *job, uint32_t entity, bool is_apart) {
    cairn_cell cell = cairn_pattern_next(job->world, job->pattern, entity, job->after);
    while (!is_apart && cell.column && cell.column->table->is_side) {
        cell = cairn_pattern_next(job->world, job->pattern, entity, cell.column->key);
    }
    return with_bases(job, entity, (cairn_match){cell.column, cell.row, 0});
}

cairn_match cairn_match_find(const cairn_walk *walk, size_t term, uint32_t entity,
                             cairn_part_key after) {
    const cairn_term *asked = &walk->cursor.query->terms[term];
    const cairn_world *world = walk->cursor.query->dependent.world;
    search job = {world, cairn_pattern_of(world, asked), after,
                  (asked->flags & CAIRN_TERM_INHERITED) != 0};
    if (asked->flags & CAIRN_TERM_ANCESTOR) {
        return find_on_ancestor(&job, entity);
    }
    if (asked->flags & CAIRN_TERM_PARENT) {
        uint32_t parent = cairn_parent_of(world, entity);
        return parent ? find_on_other(&job, parent) : (cairn_match){0};
    }
    if (asked->source) {
        return cairn_is_alive(world, asked->source)
                   ? find_on_other(&job, cairn_index_of(asked->source))
                   : (cairn_match){0};
    }
    return find_on_self(&job, entity, (walk->apart & cairn_term_bit(term)) != 0);
}
