/* The one thread that faces a server's clients, and relays their bytes to CivetWeb on loopback. */
#include "net/gate.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/platform.h"

enum {
    READ_SIZE = 64 << 10,
    TICK = 50,             /* Milliseconds between looks at the deadlines. */
    ACCEPTS_PER_TURN = 16, /* So that a flood of connections leaves time for those that are in. */
    KNOCK_INTERVAL = 2
};

_Static_assert(2 * CAIRN_GATE_MAX_CONNECTIONS < CAIRN_MAX_WATCHES, "every socket is watched");

typedef struct queue {
    cairn_buffer bytes;
    size_t sent;
} queue;

typedef struct link {
    cairn_passage passage; /* Its serial is zero while the slot is free. */
    cairn_socket outer;
    cairn_socket inner; /* Made when there is first something to relay. */
    uint16_t inner_port;
    cairn_tls *tls;
    queue inbound;
    queue outbound;
    int64_t deadline;
    size_t unhandled;
    size_t neighbours; /* Links from the same address, this one too. */
    bool has_asked;
    bool is_working;
    bool is_trusted;
    bool is_websocket;
    bool is_unwanted;
    bool has_client_ended;
    bool has_server_ended;
} link;

struct cairn_gate {
    cairn_gate_desc desc;
    cairn_thread *thread;
    cairn_lock *lock; /* Over all below. The thread lets go of it only to wait. */
    link *links;
    cairn_socket_watch *watches; /* Outer and inner for each link, then the listener. */
    size_t slots_used;           /* No link lies beyond. */
    uint64_t last_serial;
    int64_t now;
    uint16_t inner_port;
    bool is_shut;
    bool is_done;
    uint8_t scratch[READ_SIZE];
};

static size_t queue_size(const queue *pending) {
    return pending->bytes.size - pending->sent;
}

static ptrdiff_t queue_flush(queue *pending, cairn_socket socket) {
    cairn_buffer *bytes = &pending->bytes;
    ptrdiff_t sent = 0;
    if (queue_size(pending)) {
        sent = cairn_socket_send(socket,
                                 cairn_bytes_at(bytes->data + pending->sent, queue_size(pending)));
        pending->sent = sent < 0 ? bytes->size : pending->sent + (size_t)sent;
    }
    if (sent && pending->sent >= queue_size(pending)) {
        memmove(bytes->data, bytes->data + pending->sent, queue_size(pending));
        bytes->size -= pending->sent;
        pending->sent = 0;
    }
    if (!bytes->size && bytes->capacity > 4 * READ_SIZE) {
        cairn_buffer_free(bytes);
    }
    return sent;
}

/* ---- Coming and going ---- */

static bool are_neighbours(const link *one, const cairn_address *peer) {
    return one->passage.serial && strcmp(one->passage.peer.host, peer->host) == 0;
}

static size_t count_neighbours(const cairn_gate *gate, const cairn_address *peer) {
    for (const link *each = gate->links; each < gate->links + gate->slots_used; each++) {
        if (are_neighbours(each, peer)) {
            return each->neighbours;
        }
    }
    return 0;
}

static void set_neighbours(cairn_gate *gate, const cairn_address *peer, size_t count) {
    for (link *each = gate->links; each < gate->links + gate->slots_used; each++) {
        if (are_neighbours(each, peer)) {
            each->neighbours = count;
        }
    }
}

static void drop(cairn_gate *gate, link *dropped, const char *reason) {
    if (reason) {
        gate->desc.on_drop(gate->desc.context, &dropped->passage.peer, reason);
    }
    set_neighbours(gate, &dropped->passage.peer, dropped->neighbours - 1);
    cairn_socket_close(dropped->outer);
    cairn_socket_close(dropped->inner);
    cairn_tls_free(dropped->tls);
    cairn_buffer_free(&dropped->inbound.bytes);
    cairn_buffer_free(&dropped->outbound.bytes);
    *dropped = (link){0};
}

/* First go those of the most crowded address, then those that have made no request, then the
 * oldest.
 */
static bool goes_before(const link *one, const link *other) {
    if (one->neighbours != other->neighbours) {
        return one->neighbours > other->neighbours;
    }
    if (one->has_asked != other->has_asked) {
        return other->has_asked;
    }
    return one->passage.serial < other->passage.serial;
}

/* Among those of `peer`, if it is given. */
static link *stranger_to_displace(const cairn_gate *gate, const cairn_address *peer) {
    link *chosen = NULL;
    for (link *each = gate->links; each < gate->links + gate->slots_used; each++) {
        if (each->passage.serial && !each->is_trusted && (!peer || are_neighbours(each, peer)) &&
            (!chosen || goes_before(each, chosen))) {
            chosen = each;
        }
    }
    return chosen;
}

static link *make_room(cairn_gate *gate, const cairn_address *peer) {
    size_t limit = gate->desc.max_connections;
    bool is_crowded = count_neighbours(gate, peer) >= limit - limit / 4;
    for (size_t slot = 0; slot < limit && !is_crowded; slot++) {
        if (!gate->links[slot].passage.serial) {
            gate->slots_used += slot == gate->slots_used;
            return &gate->links[slot];
        }
    }
    link *displaced = stranger_to_displace(gate, is_crowded ? peer : NULL);
    if (displaced) {
        drop(gate, displaced, "displaced by a newer connection");
    }
    return displaced;
}

static void turn_away(cairn_gate *gate, cairn_socket outer, const cairn_address *peer) {
    gate->desc.on_drop(gate->desc.context, peer, "too many connections");
    if (!gate->desc.certificate) {
        (void)cairn_socket_send(outer, cairn_text("HTTP/1.1 503 Service Unavailable\r\n"
                                                  "Retry-After: 1\r\nConnection: close\r\n"
                                                  "Content-Length: 20\r\n\r\n"
                                                  "too many connections"));
    }
    cairn_socket_close(outer);
}

static void admit(cairn_gate *gate, cairn_socket outer) {
    cairn_address peer = cairn_socket_far_end(outer);
    link *made = make_room(gate, &peer);
    if (!made) {
        turn_away(gate, outer, &peer);
        return;
    }
    size_t neighbours = count_neighbours(gate, &peer) + 1;
    *made = (link){.passage = {(size_t)(made - gate->links), ++gate->last_serial, peer,
                               cairn_socket_near_end(outer)},
                   .outer = outer,
                   .inner = CAIRN_NO_SOCKET,
                   .inbound.bytes.allocator = gate->desc.allocator,
                   .outbound.bytes.allocator = gate->desc.allocator,
                   .deadline = gate->now + gate->desc.timeout};
    set_neighbours(gate, &peer, neighbours);
    if (gate->desc.certificate && (made->tls = cairn_tls_new(gate->desc.certificate)) == NULL) {
        drop(gate, made, "out of memory");
    }
}

/* ---- Relaying ---- */

static void earn(const cairn_gate *gate, link *active, ptrdiff_t bytes) {
    int64_t most = gate->now + gate->desc.timeout;
    if (!active->is_websocket) {
        active->deadline = active->deadline + bytes < most ? active->deadline + bytes : most;
    }
}

static bool wants_from_client(const link *active) {
    return !active->has_client_ended && queue_size(&active->inbound) < READ_SIZE &&
           (active->is_websocket || queue_size(&active->outbound) < READ_SIZE);
}

static bool wants_from_server(const link *active) {
    return active->inner != CAIRN_NO_SOCKET && !active->has_server_ended &&
           queue_size(&active->outbound) <= CAIRN_GATE_MAX_BACKLOG;
}

static void read_client(cairn_gate *gate, link *active) {
    ptrdiff_t size = cairn_socket_receive(active->outer, gate->scratch, READ_SIZE);
    active->has_client_ended = size < 0;
    /* After a refusal the rest is read and ignored, lest closing with it unread lose the reply. */
    if (size <= 0 || active->has_server_ended) {
        return;
    }
    cairn_bytes received = cairn_bytes_at(gate->scratch, (size_t)size);
    if (!active->tls) {
        cairn_buffer_append(&active->inbound.bytes, received.data, received.size);
    } else if (!cairn_tls_decrypt(active->tls, received, &active->inbound.bytes,
                                  &active->outbound.bytes)) {
        active->has_client_ended = true;
    }
    earn(gate, active, size);
    if (active->is_websocket) {
        active->unhandled += received.size;
        active->deadline = gate->now + CAIRN_GATE_MISSED_PINGS * gate->desc.timeout;
    }
}

static void write_server(const cairn_gate *gate, link *active) {
    if (active->inner == CAIRN_NO_SOCKET && queue_size(&active->inbound)) {
        active->inner = cairn_socket_connect_loopback(gate->inner_port);
        active->inner_port = cairn_socket_near_end(active->inner).port;
    }
    bool is_broken = queue_flush(&active->inbound, active->inner) < 0;
    if (active->inner == CAIRN_NO_SOCKET) {
        active->has_server_ended =
            active->has_server_ended || is_broken || active->has_client_ended;
    } else if (active->has_client_ended && !queue_size(&active->inbound)) {
        cairn_socket_stop_sending(active->inner);
    }
}

static void read_server(cairn_gate *gate, link *active) {
    ptrdiff_t size = cairn_socket_receive(active->inner, gate->scratch, READ_SIZE);
    active->has_server_ended = size < 0;
    if (size < 0 && active->tls) {
        cairn_tls_finish(active->tls, &active->outbound.bytes);
    } else if (size > 0 && !active->tls) {
        cairn_buffer_append(&active->outbound.bytes, gate->scratch, (size_t)size);
    } else if (size > 0) {
        active->has_server_ended = !cairn_tls_encrypt(
            active->tls, cairn_bytes_at(gate->scratch, (size_t)size), &active->outbound.bytes);
    }
}

static void relay(cairn_gate *gate, link *active, const cairn_socket_watch watches[2]) {
    if (watches[0].is_ready && wants_from_client(active)) {
        read_client(gate, active);
    }
    write_server(gate, active);
    if (watches[1].is_ready && wants_from_server(active)) {
        read_server(gate, active);
    }
    ptrdiff_t sent = queue_flush(&active->outbound, active->outer);
    earn(gate, active, sent);
    bool is_said = active->has_server_ended && !queue_size(&active->outbound);
    if (sent < 0 || (is_said && active->has_client_ended)) {
        drop(gate, active, NULL);
    } else if (is_said) {
        cairn_socket_stop_sending(active->outer);
    }
}

static void enforce_limits(cairn_gate *gate, link *active) {
    if (active->is_working) {
        active->deadline = gate->now + gate->desc.timeout;
    }
    if (active->is_unwanted) {
        drop(gate, active, NULL);
    } else if (active->inbound.bytes.failed || active->outbound.bytes.failed) {
        drop(gate, active, "out of memory");
    } else if (gate->now > active->deadline) {
        drop(gate, active, "silent or too slow");
    } else if (active->unhandled > CAIRN_GATE_MAX_UNHANDLED) {
        drop(gate, active, "sent too much");
    } else if (active->is_websocket && queue_size(&active->outbound) > CAIRN_GATE_MAX_BACKLOG) {
        drop(gate, active, "too far behind");
    }
}

static void take_turn(cairn_gate *gate) {
    size_t count = gate->slots_used;
    for (size_t slot = 0; slot < count; slot++) {
        const link *each = &gate->links[slot];
        bool is_used = each->passage.serial != 0;
        gate->watches[2 * slot] =
            (cairn_socket_watch){is_used ? each->outer : CAIRN_NO_SOCKET, wants_from_client(each),
                                 queue_size(&each->outbound) > 0, false};
        gate->watches[2 * slot + 1] =
            (cairn_socket_watch){is_used ? each->inner : CAIRN_NO_SOCKET, wants_from_server(each),
                                 queue_size(&each->inbound) > 0, false};
    }
    gate->watches[2 * count] =
        (cairn_socket_watch){.socket = gate->desc.listener, .wants_input = true};
    cairn_lock_leave(gate->lock);
    cairn_sockets_wait(gate->watches, 2 * count + 1, TICK);
    cairn_lock_enter(gate->lock);
    gate->now = cairn_net_now();

    for (size_t slot = 0; slot < count; slot++) {
        if (gate->links[slot].passage.serial) {
            relay(gate, &gate->links[slot], &gate->watches[2 * slot]);
        }
        if (gate->links[slot].passage.serial) {
            enforce_limits(gate, &gate->links[slot]);
        }
    }
    for (int accepted = 0; gate->watches[2 * count].is_ready && accepted < ACCEPTS_PER_TURN;
         accepted++) {
        cairn_socket outer = cairn_socket_accept(gate->desc.listener);
        if (outer == CAIRN_NO_SOCKET) {
            /* With no descriptor left the listener stays ready, and the thread would spin. */
            cairn_net_sleep(accepted ? 0 : 1);
            break;
        }
        admit(gate, outer);
    }
}

static void run(void *context) {
    cairn_gate *gate = context;
    cairn_lock_enter(gate->lock);
    while (!gate->inner_port && !gate->is_shut) {
        cairn_lock_wait(gate->lock, TICK);
    }
    while (!gate->is_shut) {
        take_turn(gate);
    }
    for (link *each = gate->links; each < gate->links + gate->slots_used; each++) {
        if (each->passage.serial) {
            drop(gate, each, NULL);
        }
    }
    while (gate->inner_port && !gate->is_done) {
        cairn_socket knock = cairn_socket_connect_loopback(gate->inner_port);
        cairn_lock_wait(gate->lock, KNOCK_INTERVAL);
        cairn_socket_close(knock);
    }
    cairn_lock_leave(gate->lock);
}

cairn_status cairn_gate_new(const cairn_gate_desc *desc, cairn_gate **gate, cairn_error *error) {
    const cairn_allocator *allocator = &desc->allocator;
    cairn_gate *made = cairn_allocate_zeroed(allocator, 1, sizeof *made);
    if (!made) {
        cairn_socket_close(desc->listener);
        return CAIRN_FAIL_MEMORY(error);
    }
    made->desc = *desc;
    made->lock = cairn_lock_new(allocator);
    made->links = cairn_allocate_zeroed(allocator, desc->max_connections, sizeof(link));
    made->watches =
        cairn_allocate(allocator, 2 * desc->max_connections + 1, sizeof(cairn_socket_watch));
    if (made->lock && made->links && made->watches) {
        made->thread = cairn_thread_start(allocator, run, made);
    }
    if (!made->thread) {
        cairn_gate_free(made);
        return CAIRN_FAIL_MEMORY(error);
    }
    *gate = made;
    return CAIRN_OK;
}

void cairn_gate_open(cairn_gate *gate, uint16_t inner_port) {
    cairn_lock_enter(gate->lock);
    gate->inner_port = inner_port;
    cairn_lock_wake_all(gate->lock);
    cairn_lock_leave(gate->lock);
}

void cairn_gate_shut(cairn_gate *gate) {
    cairn_lock_enter(gate->lock);
    gate->is_shut = true;
    cairn_lock_leave(gate->lock);
}

void cairn_gate_free(cairn_gate *gate) {
    if (!gate) {
        return;
    }
    cairn_allocator allocator = gate->desc.allocator;
    if (gate->thread) {
        cairn_lock_enter(gate->lock);
        gate->is_shut = gate->is_done = true;
        cairn_lock_leave(gate->lock);
        cairn_thread_join(&allocator, gate->thread);
    }
    cairn_socket_close(gate->desc.listener);
    cairn_lock_free(&allocator, gate->lock);
    cairn_deallocate(&allocator, gate->links);
    cairn_deallocate(&allocator, gate->watches);
    cairn_deallocate(&allocator, gate);
}

bool cairn_gate_find(cairn_gate *gate, uint16_t from_port, cairn_passage *passage) {
    bool is_found = false;
    cairn_lock_enter(gate->lock);
    for (link *each = gate->links; each < gate->links + gate->slots_used && !is_found; each++) {
        is_found = each->passage.serial && each->inner_port == from_port;
        if (is_found) {
            *passage = each->passage;
        }
    }
    cairn_lock_leave(gate->lock);
    return is_found;
}

void cairn_gate_tell(cairn_gate *gate, const cairn_passage *passage, cairn_passage_news news) {
    cairn_lock_enter(gate->lock);
    link *told = &gate->links[passage->slot];
    if (told->passage.serial == passage->serial) {
        switch (news) {
        case CAIRN_PASSAGE_WORKING:
        case CAIRN_PASSAGE_WAITING:
            told->has_asked = true;
            told->is_working = news == CAIRN_PASSAGE_WORKING;
            break;
        case CAIRN_PASSAGE_TRUSTED:
            told->is_trusted = true;
            break;
        case CAIRN_PASSAGE_WEBSOCKET:
            told->is_websocket = true;
            told->is_working = false;
            told->unhandled = 0;
            told->deadline = gate->now + CAIRN_GATE_MISSED_PINGS * gate->desc.timeout;
            break;
        case CAIRN_PASSAGE_UNWANTED:
            told->is_unwanted = true;
            break;
        }
    }
    cairn_lock_leave(gate->lock);
}
