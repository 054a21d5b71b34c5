/* Keeping the list of tables that a query may match. */
#include "ecs/failure.h"
#include "ecs/query/query.h"
#include "ecs/ranking.h"

static bool may_satisfy(const cairn_query *query, size_t index, const cairn_table *table) {
    const cairn_term *term = &query->terms[index];
    cairn_term_set bit = cairn_term_bit(index);
    if ((term->flags & CAIRN_TERM_OPTIONAL) || (query->elsewhere & bit)) {
        return true;
    }
    cairn_pattern pattern = cairn_pattern_of(query->dependent.world, term);
    bool is_owned = cairn_pattern_fits_table(pattern, table);
    if (term->flags & CAIRN_TERM_NOT) {
        return !is_owned;
    }
    return is_owned || (query->candidates.apart & bit) ||
           ((term->flags & CAIRN_TERM_INHERITED) && (table->traits & CAIRN_TRAIT_BASES));
}

bool cairn_query_admits(const cairn_query *query, const cairn_table *table) {
    if (table->is_side || (table->traits & query->skipped_traits)) {
        return false;
    }
    bool is_satisfied = false;
    for (size_t i = 0; i < query->term_count; i++) {
        is_satisfied = is_satisfied || may_satisfy(query, i, table);
        if (!(query->terms[i].flags & CAIRN_TERM_OR)) {
            if (!is_satisfied) {
                return false;
            }
            is_satisfied = false;
        }
    }
    return true;
}

static bool consider(cairn_query *query, cairn_table *table) {
    return !cairn_query_admits(query, table) ||
           CAIRN_PUSH(&query->allocator, &query->candidates.tables, table);
}

static bool is_news(const cairn_query *query, const cairn_table_column *column) {
    return column && column->table->serial > query->candidates.last_serial;
}

/* Walks the lists of columns side by side, so that the work follows the one with the least news. */
static const cairn_table_column *
find_shortest(const cairn_query *query, const cairn_table_column *const *lists, size_t count) {
    const cairn_table_column *at[CAIRN_MAX_TERMS];
    memcpy((void *)at, (const void *)lists, count * sizeof(const cairn_table_column *));
    size_t list = 0;
    while (count > 1 && is_news(query, at[list])) {
        at[list] = at[list]->next;
        list = list + 1 < count ? list + 1 : 0;
    }
    return lists[list];
}

/* Appends the new tables that may match, newest first. False when there is no memory. */
static bool add_new_tables(cairn_query *query) {
    const cairn_world *world = query->dependent.world;
    cairn_term_set in_every_table = query->required & ~query->wild & ~query->candidates.apart;
    const cairn_table_column *lists[CAIRN_MAX_TERMS];
    size_t count = 0;
    for (size_t i = 0; i < query->term_count; i++) {
        if (in_every_table & cairn_term_bit(i)) {
            cairn_part_key key = cairn_pattern_of(world, &query->terms[i]);
            const cairn_part_use *use = key ? cairn_part_map_get(&world->tables.uses, key) : NULL;
            lists[count++] = use ? use->columns : NULL;
        }
    }
    bool has_memory = true;
    if (count) {
        const cairn_table_column *column = find_shortest(query, lists, count);
        for (; has_memory && is_news(query, column); column = column->next) {
            has_memory = consider(query, column->table);
        }
        return has_memory;
    }
    cairn_table *table = world->tables.newest;
    for (; has_memory && table && table->serial > query->candidates.last_serial;
         table = table->older) {
        has_memory = consider(query, table);
    }
    return has_memory;
}

static void reverse_from(cairn_candidates *candidates, size_t start) {
    cairn_table **tables = candidates->tables.items;
    for (size_t low = start, high = candidates->tables.count; low + 1 < high; low++, high--) {
        cairn_table *swapped = tables[low];
        tables[low] = tables[high - 1];
        tables[high - 1] = swapped;
    }
}

static bool sort_by_rank(cairn_world *world, cairn_candidates *candidates) {
    if (!cairn_ranking_start(world, candidates->tables.count)) {
        return false;
    }
    for (size_t i = 0; i < candidates->tables.count; i++) {
        cairn_ranking_add(world, cairn_rank_table(world, candidates->tables.items[i]));
    }
    cairn_ranking_sort(world);
    for (size_t i = 0; i < candidates->tables.count; i++) {
        candidates->tables.items[i] = world->tables.ranked.items[i].table;
    }
    return true;
}

/* Empties the list if a table in it may be gone, or was judged by what no longer holds. */
static void forget_if_stale(cairn_query *query) {
    const cairn_world *world = query->dependent.world;
    cairn_candidates *candidates = &query->candidates;
    cairn_term_set dead = 0;
    cairn_term_set apart = 0;
    for (size_t i = 0; i < query->term_count; i++) {
        cairn_pattern pattern = cairn_pattern_of(world, &query->terms[i]);
        cairn_term_set bit = cairn_term_bit(i) & ~query->elsewhere;
        dead |= pattern ? 0 : bit;
        apart |= bit && cairn_pattern_may_fit_side(world, pattern) ? bit : 0;
    }
    if (candidates->freed_count != world->tables.freed_count || candidates->dead != dead ||
        candidates->apart != apart) {
        candidates->tables.count = 0;
        candidates->last_serial = 0;
        candidates->freed_count = world->tables.freed_count;
        candidates->dead = dead;
        candidates->apart = apart;
    }
}

cairn_status cairn_query_catch_up(cairn_query *query) {
    cairn_world *world = query->dependent.world;
    cairn_candidates *candidates = &query->candidates;
    forget_if_stale(query);
    if (candidates->last_serial == world->tables.last_serial) {
        return CAIRN_OK;
    }
    size_t known = candidates->tables.count;
    bool is_ranked = world->sharing.is_on;
    if (!add_new_tables(query) ||
        (is_ranked && candidates->tables.count > known && !sort_by_rank(world, candidates))) {
        candidates->tables.count = known;
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    if (!is_ranked) {
        reverse_from(candidates, known);
    }
    candidates->last_serial = world->tables.last_serial;
    return CAIRN_OK;
}
