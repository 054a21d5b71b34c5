/* The public calls that start, continue and end a loop. */
#include "ecs/query/cursor.h"

cairn_iterator cairn_query_iterate(cairn_query *query) {
    if (!query) {
        return (cairn_iterator){.status = CAIRN_ERROR_ARGUMENT};
    }
    const cairn_world *world = query->dependent.world;
    if (!world || world->readers) {
        return (cairn_iterator){.status = CAIRN_ERROR_STATE};
    }
    cairn_walk *walk = NULL;
    cairn_status status = cairn_walk_open(query, &walk);
    return (cairn_iterator){.status = status, .cursor = walk ? &walk->cursor : NULL};
}

cairn_iterator cairn_query_once(cairn_world *world, const cairn_query_desc *desc) {
    cairn_query *query = NULL;
    cairn_status status = world->readers ? CAIRN_ERROR_STATE : cairn_query_new(world, desc, &query);
    if (!query) {
        return (cairn_iterator){.status = status};
    }
    query->is_one_off = true;
    cairn_iterator it = cairn_query_iterate(query);
    if (!it.cursor) {
        cairn_query_free(query);
    }
    return it;
}

void cairn_iterator_stop(cairn_iterator *it) {
    cairn_cursor *cursor = it->cursor;
    *it = (cairn_iterator){.status = it->status};
    if (!cursor || cursor->is_share) {
        return;
    }
    cairn_walk *walk = (cairn_walk *)cursor;
    cairn_walk_close(walk);
    walk->is_taken = false;
    if (cursor->query->is_one_off) {
        cairn_query_free(cursor->query);
    }
}

static bool advance(cairn_iterator *it) {
    if (it->cursor->is_share) {
        return cairn_share_advance(it);
    }
    cairn_walk *walk = (cairn_walk *)it->cursor;
    if (!cairn_walk_advance(walk)) {
        return false;
    }
    it->count = walk->run.count;
    it->entities = cairn_span_entities(walk, walk->run);
    return true;
}

/* A share's thread must not write to the world. */
static CAIRN_COLD cairn_status refuse_closed(const cairn_cursor *cursor) {
    cairn_world *world = cursor->is_share ? NULL : cursor->query->dependent.world;
    return CAIRN_FAIL(world ? &world->error : NULL, CAIRN_ERROR_STATE,
                      "the loop has ended with the transaction that it ran in");
}

bool cairn_iterator_next(cairn_iterator *it) {
    if (it->cursor && it->status == CAIRN_OK) {
        if (!it->cursor->is_open) {
            it->status = refuse_closed(it->cursor);
        } else if (advance(it)) {
            return true;
        }
    }
    cairn_iterator_stop(it);
    return false;
}
