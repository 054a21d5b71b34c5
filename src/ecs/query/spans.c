/* Listing the rows that a loop may visit, in the order that it visits them. */
#include "ecs/query/cursor.h"
#include "ecs/ranking.h"

/* Joins the rows to the last span if they follow it. */
static bool add_span(const cairn_query *query, cairn_span_list *spans, cairn_span span) {
    if (spans->count) {
        cairn_span *last = &spans->items[spans->count - 1];
        if (last->table == span.table && last->row + last->count == span.row) {
            last->count += span.count;
            return true;
        }
    }
    return CAIRN_PUSH(&query->allocator, spans, span);
}

static bool add_entity(cairn_walk *walk, uint32_t entity) {
    const cairn_query *query = walk->cursor.query;
    const cairn_world *world = query->dependent.world;
    const cairn_entity_record *record = &world->entities.records[entity];
    cairn_span span = {record->table, record->row, 1};
    if (span.table == world->tables.empty) {
        span.row = (uint32_t)walk->loose.count;
        if (!CAIRN_PUSH(&query->allocator, &walk->loose, cairn_handle_of(world, entity))) {
            return false;
        }
    }
    return add_span(query, &walk->spans, span);
}

/* ---- By table ---- */

/* Their table does not list them. */
static bool add_entities_without_parts(cairn_walk *walk) {
    const cairn_world *world = walk->cursor.query->dependent.world;
    for (uint32_t entity = 1; entity < world->entities.count; entity++) {
        if (cairn_table_of(world, entity) == world->tables.empty && !add_entity(walk, entity)) {
            return false;
        }
    }
    return true;
}

static bool add_candidates(cairn_walk *walk) {
    const cairn_query *query = walk->cursor.query;
    const cairn_candidates *candidates = &query->candidates;
    if (candidates->tables.count && candidates->tables.items[0]->column_count == 0 &&
        !add_entities_without_parts(walk)) {
        return false;
    }
    if (!CAIRN_RESERVE(&query->allocator, &walk->spans, candidates->tables.count)) {
        return false;
    }
    for (size_t i = 0; i < candidates->tables.count; i++) {
        cairn_table *table = candidates->tables.items[i];
        if (table->count) {
            walk->spans.items[walk->spans.count++] = (cairn_span){table, 0, table->count};
        }
    }
    return true;
}

/* ---- By DontFragment part ---- */

static size_t count_candidate_rows(const cairn_query *query) {
    size_t count = 0;
    for (size_t i = 0; i < query->candidates.tables.count; i++) {
        const cairn_table *table = query->candidates.tables.items[i];
        count += table->column_count ? table->count : query->dependent.world->entities.count;
    }
    return count;
}

/* A side table that lists every entity that matches in fewer rows than the candidates, or NULL. */
static const cairn_table *find_shortcut(const cairn_query *query) {
    const cairn_world *world = query->dependent.world;
    cairn_term_set terms = query->required & query->candidates.apart & ~query->wild;
    const cairn_table *shortest = NULL;
    for (size_t i = 0; terms && i < query->term_count; i++) {
        if (terms & cairn_term_bit(i)) {
            const cairn_table *side =
                cairn_side_table_of(world, cairn_pattern_of(world, &query->terms[i]));
            shortest = shortest && shortest->count <= side->count ? shortest : side;
        }
    }
    return shortest && shortest->count < count_candidate_rows(query) ? shortest : NULL;
}

/* While sharing is on, the order is that which the candidates would give: local entities change the
 * rows of a side table, and whether it is the shorter way. */
static bool add_holders(cairn_walk *walk, const cairn_table *side) {
    const cairn_query *query = walk->cursor.query;
    cairn_world *world = query->dependent.world;
    if (!cairn_ranking_start(world, side->count)) {
        return false;
    }
    cairn_ranked judged = {0};
    bool is_admitted = false;
    for (uint32_t row = 0; row < side->count; row++) {
        uint32_t entity = cairn_index_of(side->entities[row]);
        const cairn_entity_record *record = &world->entities.records[entity];
        if (row == 0 || record->table != judged.table) {
            judged = world->sharing.is_on ? cairn_rank_table(world, record->table)
                                          : (cairn_ranked){.table = record->table};
            is_admitted = cairn_query_admits(query, record->table);
        }
        judged.tie_break = record->table->column_count ? record->row : entity;
        judged.entity = entity;
        if (is_admitted) {
            cairn_ranking_add(world, judged);
        }
    }
    if (world->sharing.is_on) {
        cairn_ranking_sort(world);
    }
    for (size_t i = 0; i < world->tables.ranked.count; i++) {
        if (!add_entity(walk, world->tables.ranked.items[i].entity)) {
            return false;
        }
    }
    return true;
}

/* ---- Parents first ---- */

/* The work of sorting spans by how many ancestors their entities have. */
typedef struct leveller {
    const cairn_world *world;
    uint16_t *levels; /* Of each parent's children, by the parent's detail. Zero until known. */
    cairn_span_list pieces;
    uint32_t starts[CAIRN_MAX_HIERARCHY_DEPTH + 1];
} leveller;

/* Climbs only as far as the first known parent, so all calls together take linear time. */
static uint32_t level_under(leveller *self, uint32_t parent) {
    const cairn_entity_node *nodes = self->world->entities.nodes;
    uint32_t level = 0;
    uint32_t known = parent;
    for (; known && !self->levels[nodes[known].detail]; known = nodes[known].parent) {
        level++;
    }
    level += known ? self->levels[nodes[known].detail] : 0;
    for (uint32_t at = parent, left = level; at != known; at = nodes[at].parent) {
        self->levels[nodes[at].detail] = (uint16_t)left--;
    }
    return level;
}

static uint32_t parent_at(const leveller *self, const cairn_entity *entities, uint32_t row) {
    return cairn_parent_of(self->world, cairn_index_of(entities[row]));
}

/* Cuts a span into pieces of one level each, and counts them by level. */
static bool cut_by_level(leveller *self, const cairn_walk *walk, cairn_span span) {
    const cairn_entity *entities = cairn_span_entities(walk, span);
    for (uint32_t start = 0, end = 0; start < span.count; start = end) {
        uint32_t parent = parent_at(self, entities, start);
        uint32_t level = level_under(self, parent);
        for (end = start + 1; end < span.count; end++) {
            uint32_t next = parent_at(self, entities, end);
            if (next != parent && level_under(self, next) != level) {
                break;
            }
            parent = next;
        }
        cairn_span piece = {span.table, span.row + start, end - start};
        if (!CAIRN_PUSH(&self->world->allocator, &self->pieces, piece)) {
            return false;
        }
        self->starts[level + 1]++;
    }
    return true;
}

static bool sort_by_level(leveller *self, cairn_walk *walk) {
    for (size_t i = 0; i < walk->spans.count; i++) {
        if (!cut_by_level(self, walk, walk->spans.items[i])) {
            return false;
        }
    }
    walk->spans.count = 0;
    if (!CAIRN_RESERVE(&self->world->allocator, &walk->spans, self->pieces.count)) {
        return false;
    }
    for (size_t level = 1; level < CAIRN_MAX_HIERARCHY_DEPTH; level++) {
        self->starts[level] += self->starts[level - 1];
    }
    for (size_t i = 0; i < self->pieces.count; i++) {
        cairn_span piece = self->pieces.items[i];
        uint32_t level = level_under(self, parent_at(self, cairn_span_entities(walk, piece), 0));
        walk->spans.items[self->starts[level]++] = piece;
    }
    walk->spans.count = self->pieces.count;
    return true;
}

static CAIRN_NOINLINE bool put_parents_first(cairn_walk *walk) {
    const cairn_world *world = walk->cursor.query->dependent.world;
    leveller self = {.world = world, .pieces = walk->spare_spans};
    self.levels =
        cairn_allocate_zeroed(&world->allocator, world->entities.details.count, sizeof(uint16_t));
    bool has_memory = self.levels && sort_by_level(&self, walk);
    cairn_deallocate(&world->allocator, self.levels);
    walk->spare_spans = self.pieces;
    walk->spare_spans.count = 0;
    return has_memory;
}

bool cairn_spans_gather(cairn_walk *walk) {
    const cairn_query *query = walk->cursor.query;
    walk->spans.count = 0;
    walk->loose.count = 0;
    const cairn_table *shortcut = find_shortcut(query);
    return (shortcut ? add_holders(walk, shortcut) : add_candidates(walk)) &&
           (!query->is_parents_first || put_parents_first(walk));
}
