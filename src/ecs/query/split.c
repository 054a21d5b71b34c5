/* Cutting one loop into shares for several threads.
 *
 * The calling thread takes all of the loop's steps first and lists them. A share replays a stretch
 * of that list, so it writes nothing that is shared, and the shares in order are exactly the loop.
 */
#include "ecs/failure.h"
#include "ecs/query/cursor.h"
#include "ecs/tracking.h"

typedef struct listed_step {
    const cairn_entity *entities;
    uint32_t row;
    uint32_t count;
} listed_step;

/* A place in the list. */
typedef struct position {
    size_t step;
    uint32_t offset;
} position;

enum {
    CACHE_LINE = 64
};

typedef struct share {
    cairn_cursor cursor; /* First, so that it leads to the share. */
    position at;
    position end;
    uint8_t apart[CACHE_LINE]; /* Neighbours are written by other threads. */
} share;

typedef struct cairn_split {
    cairn_walk *walk; /* NULL unless the split is open. It holds the locks. */
    CAIRN_ARRAY(listed_step) steps;
    CAIRN_ARRAY(cairn_match) matches; /* Those of each step in turn. */
    CAIRN_ARRAY(share) shares;
    uint64_t visit_count;
} cairn_split;

/* ---- Splitting ---- */

static bool list_steps(const cairn_query *query, cairn_split *split, cairn_walk *walk) {
    split->steps.count = 0;
    split->matches.count = 0;
    split->visit_count = 0;
    while (cairn_walk_advance(walk)) {
        listed_step step = {cairn_span_entities(walk, walk->run), walk->run.row, walk->run.count};
        if (!CAIRN_PUSH(&query->allocator, &split->steps, step) ||
            !CAIRN_RESERVE(&query->allocator, &split->matches, query->term_count)) {
            return false;
        }
        for (size_t i = 0; i < query->term_count; i++) {
            split->matches.items[split->matches.count++] = walk->found[i];
        }
        split->visit_count += step.count;
    }
    return true;
}

static void track_writes(const cairn_query *query, const cairn_split *split) {
    for (size_t term = 0; term < query->term_count; term++) {
        for (size_t i = 0; (query->writing & cairn_term_bit(term)) && i < split->steps.count; i++) {
            const cairn_match *match = &split->matches.items[(i * query->term_count) + term];
            if (match->column) {
                cairn_track_table(query->dependent.world, match->column->table);
            }
        }
    }
}

static bool repeats_run(const cairn_split *split, size_t step) {
    return step && split->steps.items[step].entities == split->steps.items[step - 1].entities;
}

static void cut_shares(cairn_query *query, cairn_split *split) {
    size_t count = split->shares.count;
    position at = {0};
    uint64_t passed = 0; /* The visits in the steps before `at`. */
    for (size_t i = 0; i < count; i++) {
        share *cut = &split->shares.items[i];
        cut->cursor = (cairn_cursor){.query = query, .is_share = true, .is_open = true};
        cut->at = at;
        uint64_t goal = split->visit_count * (i + 1) / count;
        while (
            at.step < split->steps.count &&
            (passed + split->steps.items[at.step].count <= goal || repeats_run(split, at.step))) {
            passed += split->steps.items[at.step++].count;
        }
        at.offset = query->wild ? 0 : (uint32_t)(goal - passed);
        cut->end = at;
    }
}

static cairn_status check_split(const cairn_query *query, size_t count) {
    cairn_error *error = &query->dependent.world->error;
    if (count == 0 || count > CAIRN_MAX_SHARES) {
        return CAIRN_FAIL(error, count ? CAIRN_ERROR_LIMIT : CAIRN_ERROR_ARGUMENT,
                          "a query splits into 1 to %d shares, not %zu", CAIRN_MAX_SHARES, count);
    }
    if (query->split && query->split->walk) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the query's last split has not been joined");
    }
    return count > 1 ? cairn_query_require_divisible(query) : CAIRN_OK;
}

static void release_walk(cairn_walk *walk) {
    cairn_walk_close(walk);
    walk->is_taken = false;
}

static cairn_status open_split(cairn_query *query, size_t count) {
    if (!query->dependent.world) {
        return CAIRN_ERROR_STATE;
    }
    cairn_world *world = query->dependent.world;
    CAIRN_TRY(check_split(query, count));
    if (!query->split) {
        query->split = cairn_allocate_zeroed(&query->allocator, 1, sizeof *query->split);
    }
    cairn_split *split = query->split;
    if (!split || !CAIRN_RESERVE(&query->allocator, &split->shares, count)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_walk *walk = NULL;
    CAIRN_TRY(cairn_walk_open(query, &walk));
    if (!list_steps(query, split, walk)) {
        release_walk(walk);
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    split->walk = walk;
    split->shares.count = count;
    cut_shares(query, split);
    track_writes(query, split);
    world->readers++;
    return CAIRN_OK;
}

cairn_status cairn_query_split(cairn_query *query, size_t count, cairn_iterator *shares) {
    if (!shares) {
        cairn_world *world = query->dependent.world;
        return CAIRN_FAIL(world ? &world->error : NULL, CAIRN_ERROR_ARGUMENT,
                          "the list of shares is NULL");
    }
    cairn_status status = open_split(query, count);
    for (size_t i = 0; count <= CAIRN_MAX_SHARES && i < count; i++) {
        shares[i] = (cairn_iterator){
            .status = status,
            .cursor = status == CAIRN_OK ? &query->split->shares.items[i].cursor : NULL};
    }
    return status;
}

/* ---- Replaying ---- */

bool cairn_share_advance(cairn_iterator *it) {
    share *self = (share *)it->cursor;
    const cairn_query *query = self->cursor.query;
    position at = self->at;
    bool is_last = at.step == self->end.step;
    if (at.step > self->end.step || (is_last && at.offset == self->end.offset)) {
        return false;
    }
    const listed_step *step = &query->split->steps.items[at.step];
    it->entities = step->entities + at.offset;
    it->count = (is_last ? self->end.offset : step->count) - at.offset;
    self->cursor.row = step->row + at.offset;
    self->cursor.matches = &query->split->matches.items[at.step * query->term_count];
    self->at = (position){at.step + 1, 0};
    return true;
}

/* ---- Joining ---- */

void cairn_split_close(cairn_query *query) {
    cairn_split *split = query->split;
    if (!split || !split->walk) {
        return;
    }
    track_writes(query, split);
    for (size_t i = 0; i < split->shares.count; i++) {
        split->shares.items[i].cursor.is_open = false;
        split->shares.items[i].cursor.matches = NULL;
    }
    split->shares.count = 0;
    query->dependent.world->readers--;
    release_walk(split->walk);
    split->walk = NULL;
}

cairn_status cairn_query_join(cairn_query *query) {
    if (!query->dependent.world) {
        return CAIRN_ERROR_STATE;
    }
    const cairn_split *split = query->split;
    if (!split || !split->walk) {
        return CAIRN_FAIL(&query->dependent.world->error, CAIRN_ERROR_STATE,
                          "the query is not split");
    }
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < split->shares.count; i++) {
        if (split->shares.items[i].cursor.has_fault) {
            status = cairn_fault_report(&split->shares.items[i].cursor);
        }
    }
    cairn_split_close(query);
    return status;
}

void cairn_split_free(cairn_query *query) {
    if (query->split) {
        cairn_deallocate(&query->allocator, query->split->steps.items);
        cairn_deallocate(&query->allocator, query->split->matches.items);
        cairn_deallocate(&query->allocator, query->split->shares.items);
        cairn_deallocate(&query->allocator, query->split);
    }
}
