/* Stepping through the runs of entities that match a query. */
#include "ecs/call.h"
#include "ecs/failure.h"
#include "ecs/query/cursor.h"

enum {
    /* A split cuts a query with wildcards only between runs, so that no two shares hold one entity.
     */
    LONGEST_WILD_RUN = 1024,
    PREFETCHED_COLUMNS = 4
};

/* ---- Matching one run ---- */

static inline void hold(cairn_walk *walk, size_t term, cairn_match match) {
    if (walk->found[term].column) {
        walk->found[term].column->table->locks--;
    }
    if (match.column) {
        match.column->table->locks++;
    }
    walk->found[term] = match;
}

static bool entity_matches(cairn_walk *walk, uint32_t entity) {
    const cairn_query *query = walk->cursor.query;
    bool is_satisfied = false;
    for (size_t i = 0; i < query->term_count; i++) {
        uint32_t flags = query->terms[i].flags;
        if (walk->stale & cairn_term_bit(i)) {
            hold(walk, i, cairn_match_find(walk, i, entity, 0));
            walk->stale &= ~cairn_term_bit(i);
        }
        is_satisfied |= (flags & CAIRN_TERM_OPTIONAL) ||
                        (walk->found[i].column != NULL) != ((flags & CAIRN_TERM_NOT) != 0);
        if (!(flags & CAIRN_TERM_OR)) {
            if (!is_satisfied) {
                return false;
            }
            is_satisfied = false;
        }
    }
    return true;
}

/* Counts on through the parts that the wildcards fit, as an odometer does. */
static bool next_combination(cairn_walk *walk) {
    const cairn_query *query = walk->cursor.query;
    uint32_t entity = cairn_index_of(*cairn_span_entities(walk, walk->run));
    for (size_t i = query->term_count; i-- > 0;) {
        if (!(query->wild & cairn_term_bit(i)) || !walk->found[i].column ||
            (query->terms[i].flags & CAIRN_TERM_NOT)) {
            continue;
        }
        cairn_match next = cairn_match_find(walk, i, entity, walk->found[i].column->key);
        if (next.column) {
            hold(walk, i, next);
            return true;
        }
        /* If the loop's body has moved the entity away from what it matched, the run is over. */
        next = cairn_match_find(walk, i, entity, 0);
        if (!next.column) {
            return false;
        }
        hold(walk, i, next);
    }
    return false;
}

/* ---- Measuring one run ---- */

static bool search_reaches_box(const cairn_walk *walk, const cairn_table *table) {
    const cairn_query *query = walk->cursor.query;
    for (size_t i = 0; i < query->term_count; i++) {
        if (!(walk->searched & query->lending & ~query->elsewhere & cairn_term_bit(i))) {
            continue;
        }
        cairn_pattern pattern = cairn_pattern_of(query->dependent.world, &query->terms[i]);
        for (uint32_t j = 0; j < table->valued_count; j++) {
            if (table->valued[j]->is_indirect &&
                cairn_pattern_fits(pattern, table->valued[j]->key)) {
                return true;
            }
        }
    }
    return false;
}

/* Whether the run's own values may not lie side by side. */
static bool is_scattered(const cairn_walk *walk) {
    const cairn_query *query = walk->cursor.query;
    for (size_t i = 0; walk->apart && i < query->term_count; i++) {
        const cairn_match *match = &walk->found[i];
        if (match->column && match->column->is_indirect && !match->source &&
            (query->lending & cairn_term_bit(i))) {
            return true;
        }
    }
    return walk->has_boxes || (walk->apart & query->wild);
}

static bool finds_the_same(const cairn_walk *walk, uint32_t entity) {
    for (size_t i = 0; i < walk->cursor.query->term_count; i++) {
        if (walk->apart & cairn_term_bit(i)) {
            cairn_match match = cairn_match_find(walk, i, entity, 0);
            if (match.column != walk->found[i].column || match.source != walk->found[i].source) {
                return false;
            }
        }
    }
    return true;
}

/* How many of the rest of the span match as the first does, or fail as it does. */
static uint32_t measure_run(const cairn_walk *walk, const cairn_entity *entities, bool is_match) {
    const cairn_query *query = walk->cursor.query;
    if (is_match ? is_scattered(walk) : walk->apart != 0) {
        return 1;
    }
    uint32_t limit = walk->rest.count;
    if (query->wild && limit > LONGEST_WILD_RUN) {
        limit = LONGEST_WILD_RUN;
    }
    if (!query->upward && !walk->apart) {
        return limit;
    }
    const cairn_entity_node *nodes = query->dependent.world->entities.nodes;
    uint32_t parent = nodes[cairn_index_of(entities[0])].parent;
    uint32_t count = 1;
    while (count < limit &&
           (!query->upward || nodes[cairn_index_of(entities[count])].parent == parent) &&
           (!walk->apart || finds_the_same(walk, cairn_index_of(entities[count])))) {
        count++;
    }
    return count;
}

/* ---- Steps ---- */

/* The table's lock covers these matches, and keeps alive the entities in their keys. */
static inline void match_table(cairn_walk *walk, const cairn_table *table) {
    const cairn_query *query = walk->cursor.query;
    bool has_boxes = walk->searched && search_reaches_box(walk, table);
    for (size_t i = 0; i < query->term_count; i++) {
        if (walk->keys[i]) {
            cairn_table_column *column = cairn_table_find(table, walk->keys[i]);
            walk->found[i].column = column;
            has_boxes |= column && column->is_indirect && (query->lending & cairn_term_bit(i));
        }
    }
    walk->has_boxes = has_boxes;
    walk->stale = walk->searched;
}

/* With many small tables, a step is mostly the wait for what it reads of the next. */
CAIRN_INLINE void prefetch_tables(const cairn_walk *walk) {
    if (walk->next_span + 2 < walk->spans.count) {
        const cairn_span *ahead = &walk->spans.items[walk->next_span];
        const cairn_table *table = ahead[2].table;
        CAIRN_PREFETCH(table);
        CAIRN_PREFETCH(&table->valued);
        table = ahead[1].table;
        CAIRN_PREFETCH(table->by_key.slots);
        for (uint32_t i = 0; i < table->column_count && i < PREFETCHED_COLUMNS; i++) {
            CAIRN_PREFETCH(&table->places[i]);
        }
        table = ahead[0].table;
        for (uint32_t i = 0; i < table->column_count && i < PREFETCHED_COLUMNS; i++) {
            CAIRN_PREFETCH(table->places[i].values);
        }
    }
}

static inline bool next_span(cairn_walk *walk) {
    if (walk->next_span == walk->spans.count) {
        return false;
    }
    cairn_span span = walk->spans.items[walk->next_span++];
    if (span.table != walk->rest.table) {
        prefetch_tables(walk);
        match_table(walk, span.table);
    }
    walk->rest = span;
    return true;
}

static inline void take_run(cairn_walk *walk, uint32_t count) {
    walk->run = (cairn_span){walk->rest.table, walk->rest.row, count};
    walk->cursor.row = walk->rest.row;
    walk->rest.row += count;
    walk->rest.count -= count;
}

static CAIRN_NOINLINE bool search_on(cairn_walk *walk) {
    const cairn_query *query = walk->cursor.query;
    walk->is_in_transaction |= query->dependent.world->journal.is_open;
    if (query->wild && walk->run.count && next_combination(walk)) {
        return true;
    }
    while (walk->rest.count || next_span(walk)) {
        const cairn_entity *entities = cairn_span_entities(walk, walk->rest);
        walk->stale |= query->upward | query->wild | walk->apart;
        bool is_match = entity_matches(walk, cairn_index_of(entities[0]));
        take_run(walk, measure_run(walk, entities, is_match));
        if (is_match) {
            return true;
        }
    }
    return false;
}

bool cairn_walk_advance(cairn_walk *walk) {
    walk->cursor.matches = walk->found;
    if (walk->searched) {
        return search_on(walk);
    }
    /* Tables alone decide, so every row of a candidate matches. */
    if (!walk->rest.count && !next_span(walk)) {
        return false;
    }
    take_run(walk, walk->has_boxes ? 1 : walk->rest.count);
    return true;
}

/* ---- Opening and closing ---- */

static cairn_walk *find_spare(cairn_query *query) {
    cairn_walk *walk = query->walks;
    while (walk && walk->is_taken) {
        walk = walk->next;
    }
    if (walk) {
        return walk;
    }
    walk = cairn_allocate_zeroed(&query->allocator, 1,
                                 sizeof *walk + (query->term_count * sizeof(cairn_match)));
    if (walk) {
        walk->cursor.query = query;
        walk->next = query->walks;
        query->walks = walk;
    }
    return walk;
}

static void plan_terms(cairn_walk *walk) {
    const cairn_query *query = walk->cursor.query;
    walk->apart = query->candidates.apart;
    walk->searched = query->elsewhere | query->wild | walk->apart;
    for (size_t i = 0; i < query->term_count; i++) {
        const cairn_term *term = &query->terms[i];
        walk->searched |= term->flags & CAIRN_TERM_INHERITED ? cairn_term_bit(i) : 0;
        walk->keys[i] =
            walk->searched & cairn_term_bit(i) ? 0 : cairn_pattern_of(query->dependent.world, term);
        walk->found[i] = (cairn_match){0};
    }
}

cairn_status cairn_walk_open(cairn_query *query, cairn_walk **walk) {
    cairn_world *world = query->dependent.world;
    CAIRN_TRY(cairn_query_catch_up(query));
    cairn_walk *spare = find_spare(query);
    if (!spare || !cairn_spans_gather(spare)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    for (size_t i = 0; i < spare->spans.count; i++) {
        spare->spans.items[i].table->locks++;
    }
    world->dependents.open_loops++;
    spare->cursor = (cairn_cursor){.query = query, .is_open = true};
    spare->is_taken = true;
    spare->is_in_transaction = world->journal.is_open;
    spare->next_span = 0;
    spare->rest = (cairn_span){0};
    spare->run = (cairn_span){0};
    plan_terms(spare);
    *walk = spare;
    return CAIRN_OK;
}

void cairn_walk_close(cairn_walk *walk) {
    if (!walk->cursor.is_open) {
        return;
    }
    const cairn_query *query = walk->cursor.query;
    for (size_t i = 0; i < query->term_count; i++) {
        if (walk->searched & cairn_term_bit(i)) {
            hold(walk, i, (cairn_match){0});
        }
    }
    for (size_t i = 0; i < walk->spans.count; i++) {
        walk->spans.items[i].table->locks--;
    }
    query->dependent.world->dependents.open_loops--;
    walk->cursor.is_open = false;
    walk->cursor.matches = NULL;
    cairn_call_report_edit(query->dependent.world);
}

void cairn_walk_free(cairn_walk *walk) {
    const cairn_allocator *allocator = &walk->cursor.query->allocator;
    cairn_deallocate(allocator, walk->spans.items);
    cairn_deallocate(allocator, walk->spare_spans.items);
    cairn_deallocate(allocator, walk->loose.items);
    cairn_deallocate(allocator, walk);
}
