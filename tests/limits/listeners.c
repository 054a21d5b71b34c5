/* Probes of the limits on a listener's connection, at each of its ends. */
#include "limits/probe.h"

#include "base/platform.h"
#include "cairn/sync.h"
#include "net/gate.h"
#include "net/websocket.h"
#include "net/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PATIENCE = 60000 /* Milliseconds. */
};

static cairn_socket listen_on_loopback(uint16_t *port) {
    cairn_socket listener = CAIRN_NO_SOCKET;
    must(cairn_socket_listen("127.0.0.1", 0, &listener, &failure));
    *port = cairn_socket_near_end(listener).port;
    return listener;
}

/* Calls on the socket will wait. */
static int blocking(cairn_socket socket) {
    assert_int_equal(fcntl((int)socket, F_SETFL, 0), 0);
    return (int)socket;
}

static int accept_next(cairn_socket listener) {
    cairn_sockets_wait(&(cairn_socket_watch){.socket = listener, .wants_input = true}, 1, PATIENCE);
    return blocking(cairn_socket_accept(listener));
}

static void write_all(int socket, cairn_bytes bytes) {
    assert_int_equal(write(socket, bytes.data, bytes.size), bytes.size);
}

/* ---- The server's end ---- */

static atomic_size_t awaited_backlog;

/* In place of the system's, whose buffers would hide an unknown part of a backlog. It takes nothing
 * until it has been offered all that is awaited, and the gate has had a turn to judge that. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the system's are reserved */
ssize_t send(int socket, const void *bytes, size_t size, int flags) {
    if (!awaited_backlog) {
        return sendto(socket, bytes, size, flags, NULL, 0);
    }
    if (size == awaited_backlog) {
        awaited_backlog = 0;
    }
    errno = EAGAIN;
    return -1;
}

static void note_drop(void *context, const cairn_address *peer, const char *reason) {
    (void)peer;
    *(const char **)context = reason;
}

static cairn_status backlog(size_t size) {
    uint16_t outer_port = 0;
    uint16_t inner_port = 0;
    const char *reason = "";
    cairn_socket inner = listen_on_loopback(&inner_port);
    cairn_gate *gate = NULL;
    must(cairn_gate_new(&(cairn_gate_desc){.listener = listen_on_loopback(&outer_port),
                                           .max_connections = 4,
                                           .timeout = PATIENCE,
                                           .on_drop = note_drop,
                                           .context = (void *)&reason},
                        &gate, &failure));
    cairn_gate_open(gate, inner_port);

    char *room = zeroed(size + 1);
    int client = blocking(cairn_socket_connect_loopback(outer_port));
    write_all(client, cairn_text("?"));
    int server = accept_next(inner);
    assert_int_equal(read(server, room, 1), 1);
    cairn_passage passage;
    assert_true(cairn_gate_find(gate, cairn_socket_far_end(server).port, &passage));
    cairn_gate_tell(gate, &passage, CAIRN_PASSAGE_WEBSOCKET);

    awaited_backlog = size;
    write_all(server, cairn_bytes_at(room, size));
    cairn_socket_close(server);
    ssize_t received = recv(client, room, size + 1, MSG_WAITALL);
    cairn_gate_free(gate);
    cairn_socket_close(client);
    cairn_socket_close(inner);
    assert_int_equal(received, *reason ? 0 : size);
    assert_string_equal(reason, received ? "" : "too far behind");
    return received ? CAIRN_OK : CAIRN_ERROR_IO;
}

/* ---- The client's end ---- */

/* A server that gives a challenge, and then a WebSocket with these frames. */
typedef struct mock {
    cairn_socket listener;
    cairn_buffer frames;
} mock;

static int answer_next(cairn_socket listener, const char *response) {
    int socket = accept_next(listener);
    char last[4] = {0};
    while (memcmp(last, "\r\n\r\n", sizeof last) != 0) {
        memmove(last, last + 1, sizeof last - 1);
        assert_int_equal(read(socket, &last[sizeof last - 1], 1), 1);
    }
    write_all(socket, cairn_text(response));
    return socket;
}

static void serve(void *context) {
    const mock *self = context;
    cairn_socket_close(answer_next(self->listener, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"
                                                   "\xa1\x69"
                                                   "challenge\x58\x20"
                                                   "0123456789abcdef0123456789abcdef"));
    int socket = answer_next(self->listener, "HTTP/1.1 101 Switching Protocols\r\n\r\n");
    write_all(socket, cairn_buffer_bytes(&self->frames));
    for (char byte; read(socket, &byte, 1) == 1;) {
    }
    cairn_socket_close(socket);
}

static void append_value_of(uint64_t peer, cairn_buffer *frames) {
    cairn_buffer event = {0};
    cairn_cbor_write_head(&event, CAIRN_CBOR_MAP, 3);
    cairn_wire_write_number(&event, "peer", peer);
    cairn_wire_write_text(&event, "type", "ephemeral");
    cairn_wire_write_bytes(&event, "value", cairn_text("\x01"));
    uint8_t head[CAIRN_FRAME_MAX_HEAD_SIZE];
    cairn_buffer_append(frames, head, cairn_frame_head_put(head, CAIRN_FRAME_BINARY, event.size));
    cairn_buffer_append(frames, event.data, event.size);
    cairn_buffer_free(&event);
}

static void count_present(void *context, const cairn_peer *peer, cairn_bytes value) {
    (void)peer;
    size_t *count = context;
    *count = value.size ? *count + 1 : *count - 1;
}

static cairn_status peers(size_t size) {
    uint16_t port = 0;
    mock server = {.listener = listen_on_loopback(&port)};
    for (size_t peer = 1; peer <= size; peer++) {
        append_value_of(peer, &server.frames);
    }
    cairn_thread *thread = cairn_thread_start(&(cairn_allocator){0}, serve, &server);
    assert_non_null(thread);

    char url[32];
    (void)snprintf(url, sizeof url, "http://127.0.0.1:%d", port);
    size_t present = 0;
    cairn_key *key = NULL;
    cairn_repo *repo = NULL;
    cairn_remote *remote = NULL;
    cairn_listener *listener = NULL;
    must(cairn_key_new(NULL, &key, &failure));
    must(cairn_repo_open("probed.repo", &CAIRN_DESC(cairn_repo_desc, .create = true, .key = key),
                         &repo, &failure));
    must(cairn_remote_open(url, &CAIRN_DESC(cairn_remote_desc, .key = key), &remote, &failure));
    must(cairn_listener_new(
        repo, remote,
        &CAIRN_DESC(cairn_listener_desc, .on_ephemeral = count_present, .context = &present),
        &listener, &failure));
    cairn_status status = CAIRN_OK;
    for (size_t poll = 0; poll < size && present < size && status == CAIRN_OK; poll++) {
        status = cairn_listener_poll(listener, PATIENCE, NULL, &failure);
    }
    assert_int_equal(present, status == CAIRN_OK ? size : 0);

    cairn_listener_free(listener);
    cairn_remote_free(remote);
    cairn_repo_free(repo);
    cairn_key_free(key);
    cairn_thread_join(&(cairn_allocator){0}, thread);
    cairn_socket_close(server.listener);
    cairn_buffer_free(&server.frames);
    return status;
}

const probe listener_probes[] = {
    {"What a listener has not read", backlog, true},
    {"Peers that a listener knows", peers, true},
    {0},
};
