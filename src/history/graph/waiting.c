/* Holds the imported changes that lack a parent, by what each waits for. */
#include "history/graph/history.h"

typedef struct cairn_waiting_seat {
    cairn_vertex *vertex; /* NULL unless the change with this id waits. */
    size_t first_link;    /* From 1, to the changes that wait for it. */
} seat;

typedef struct cairn_waiting_link {
    size_t waiter; /* A seat. */
    size_t next;
} link;

static seat *find_seat(const cairn_waiting_room *room, const cairn_cid *id) {
    size_t at = cairn_cid_set_find(&room->ids, id);
    return at < room->seats.count ? &room->seats.items[at] : NULL;
}

/* NULL on failure. */
static seat *make_seat(cairn_history *history, const cairn_cid *id) {
    cairn_waiting_room *room = &history->waiting;
    const cairn_allocator *allocator = &history->space.run.allocator;
    if (!find_seat(room, id) &&
        cairn_space_got_memory(&history->space, CAIRN_RESERVE(allocator, &room->seats, 1) &&
                                                    cairn_cid_set_add(allocator, &room->ids, id))) {
        room->seats.items[room->seats.count++] = (seat){0};
    }
    return find_seat(room, id);
}

static size_t size_of(const cairn_vertex *vertex) {
    return vertex->block.size + vertex->signature.size;
}

void cairn_waiting_add(cairn_history *history, cairn_vertex *vertex) {
    cairn_space *space = &history->space;
    cairn_waiting_room *room = &history->waiting;
    if (room->count == CAIRN_MAX_WAITING_CHANGES ||
        size_of(vertex) > CAIRN_MAX_WAITING_SIZE - room->size) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_LIMIT,
                         "it lacks a parent, and no more than %d changes or %u MiB may wait",
                         CAIRN_MAX_WAITING_CHANGES, CAIRN_MAX_WAITING_SIZE >> 20);
    }
    bool has_seat = cairn_space_ok(space) && make_seat(history, &vertex->id);
    size_t at = cairn_cid_set_find(&room->ids, &vertex->id);
    cairn_heads parents = vertex->change.parents;
    for (size_t i = 0; i < parents.count && cairn_space_ok(space); i++) {
        seat *awaited =
            cairn_graph_find(history, &parents.ids[i]) ? NULL : make_seat(history, &parents.ids[i]);
        if (awaited && cairn_space_got_memory(space, CAIRN_PUSH(&space->run.allocator, &room->links,
                                                                (link){at, awaited->first_link}))) {
            awaited->first_link = room->links.count;
        }
    }
    if (!has_seat || !cairn_space_ok(space)) {
        cairn_vertex_free(history, vertex);
        return;
    }
    room->seats.items[at].vertex = vertex;
    room->count++;
    room->size += size_of(vertex);
}

void cairn_waiting_wake(cairn_history *history, const cairn_cid *id, cairn_cids *woken) {
    const cairn_waiting_room *room = &history->waiting;
    seat *awaited = find_seat(room, id);
    if (!awaited) {
        return;
    }
    for (size_t at = awaited->first_link; at; at = room->links.items[at - 1].next) {
        CAIRN_SPACE_PUSH(&history->space, woken,
                         room->ids.members.items[room->links.items[at - 1].waiter]);
    }
    awaited->first_link = cairn_space_ok(&history->space) ? 0 : awaited->first_link;
}

cairn_vertex *cairn_waiting_peek(const cairn_history *history, const cairn_cid *id) {
    const seat *own = find_seat(&history->waiting, id);
    return own ? own->vertex : NULL;
}

cairn_vertex *cairn_waiting_take(cairn_history *history, const cairn_cid *id) {
    cairn_waiting_room *room = &history->waiting;
    cairn_vertex *vertex = cairn_waiting_peek(history, id);
    if (vertex) {
        find_seat(room, id)->vertex = NULL;
        room->size -= size_of(vertex);
        if (!--room->count) {
            cairn_history_drop_waiting(history);
        }
    }
    return vertex;
}

size_t cairn_history_missing(const cairn_history *history, cairn_cid *ids, size_t capacity) {
    const cairn_waiting_room *room = &history->waiting;
    size_t count = 0;
    for (size_t i = 0; i < room->seats.count; i++) {
        size_t at = room->seats.items[i].vertex ? 0 : room->seats.items[i].first_link;
        while (at && !room->seats.items[room->links.items[at - 1].waiter].vertex) {
            at = room->links.items[at - 1].next;
        }
        if (at && count++ < capacity) {
            ids[count - 1] = room->ids.members.items[i];
        }
    }
    return count;
}

void cairn_history_drop_waiting(cairn_history *history) {
    cairn_waiting_room *room = &history->waiting;
    for (size_t i = 0; i < room->seats.count; i++) {
        cairn_vertex_free(history, room->seats.items[i].vertex);
    }
    cairn_cid_set_free(&history->space.run.allocator, &room->ids);
    CAIRN_HISTORY_FREE(history, &room->seats);
    CAIRN_HISTORY_FREE(history, &room->links);
    *room = (cairn_waiting_room){0};
}
