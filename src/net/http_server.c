/* An HTTP and WebSocket server: CivetWeb, behind the gate. */
#include "net/http_server.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/number.h"
#include "net/gate.h"
#include "net/websocket.h"

#include <civetweb.h>
#include <stdio.h>

#define INNER_HOST "127.0.0.1"

enum {
    READ_SIZE = 64 << 10,
    SMALL_WRITE = 4096, /* What is smaller is joined to its head, and wakes the gate only once. */
    WORKER_THREAD = 1
};

struct cairn_http_server {
    cairn_http_server_desc desc;
    cairn_certificate *certificate;
    struct mg_context *civetweb;
    cairn_gate *gate;
    cairn_address address;
    char machine[CAIRN_HOST_SIZE];
    char url[80];
};

/* What one of CivetWeb's threads knows of the connection that it serves. */
typedef struct cairn_websocket {
    cairn_http_request request; /* First, so that a request leads here. */
    cairn_http_server *server;
    struct mg_connection *connection;
    cairn_passage passage;
    int64_t started;
    int status; /* Zero until there is an answer. */
    size_t received;
    bool has_unread_body;
    uint8_t ticket[CAIRN_WEBSOCKET_TICKET_SIZE];
    void *state;
    cairn_buffer fragments;
} exchange;

static exchange *exchange_of(const cairn_http_request *request) {
    return (exchange *)request;
}

static void tell_gate(const exchange *current, cairn_passage_news news) {
    cairn_gate_tell(current->server->gate, &current->passage, news);
}

/* ---- The log. An error's formatter escapes what a client could write to a terminal with. ---- */

static void log_drop(void *context, const cairn_address *peer, const char *reason) {
    const cairn_http_server *server = context;
    if (server->desc.log) {
        cairn_error line;
        cairn_error_set(&line, CAIRN_OK, "%s dropped: %s", peer->host, reason);
        server->desc.log(server->desc.context, line.message);
    }
}

static void log_request(const exchange *current, size_t sent) {
    const cairn_http_server_desc *desc = &current->server->desc;
    const cairn_http_request *request = &current->request;
    if (desc->log) {
        cairn_error line;
        cairn_error_set(&line, CAIRN_OK, "%s %s %.*s %d in=%zu out=%zu ms=%lld%s%s",
                        request->peer.host, request->method,
                        (int)cairn_smaller(strlen(request->path), 100), request->path,
                        current->status, current->received, sent,
                        (long long)(cairn_net_now() - current->started),
                        request->note[0] ? " " : "", request->note);
        desc->log(desc->context, line.message);
    }
}

/* ---- Requests ---- */

const char *cairn_http_header(const cairn_http_request *request, const char *name) {
    return mg_get_header(exchange_of(request)->connection, name);
}

bool cairn_http_host_is_own(const cairn_http_request *request, char host[CAIRN_HOST_SIZE]) {
    const cairn_http_server *server = exchange_of(request)->server;
    const char *header = cairn_http_header(request, "Host");
    uint16_t port;
    if (!cairn_address_split(header ? header : "", host, &port) || !host[0]) {
        return false;
    }
    return cairn_host_is_loopback(host) || strcmp(host, request->local.host) == 0 ||
           mg_strcasecmp(host, server->machine) == 0 ||
           (server->certificate && cairn_certificate_covers(server->certificate, host));
}

static cairn_status read_body(exchange *current, size_t limit, cairn_buffer *body,
                              cairn_error *error) {
    long long announced = mg_get_request_info(current->connection)->content_length;
    bool is_too_long = announced > 0 && (unsigned long long)announced > limit;
    if (!is_too_long && cairn_http_header(&current->request, "Expect")) {
        (void)mg_printf(current->connection, "HTTP/1.1 100 Continue\r\n\r\n");
    }
    while (!is_too_long) {
        uint8_t *room = cairn_buffer_reserve(body, READ_SIZE);
        if (!room) {
            return CAIRN_FAIL_MEMORY(error);
        }
        int size = mg_read(current->connection, room, READ_SIZE);
        if (size < 0 || (size == 0 && (long long)current->received < announced)) {
            return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "the request's body is cut short");
        }
        if (size == 0) {
            current->has_unread_body = false;
            return CAIRN_OK;
        }
        body->size += (size_t)size;
        current->received += (size_t)size;
        is_too_long = current->received > limit;
    }
    return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "the request's body is over %zu bytes", limit);
}

cairn_status cairn_http_read_body(cairn_http_request *request, size_t limit, cairn_buffer *body,
                                  cairn_error *error) {
    exchange *current = exchange_of(request);
    if (!current->has_unread_body) {
        return CAIRN_OK;
    }
    tell_gate(current, CAIRN_PASSAGE_WAITING);
    cairn_status status = read_body(current, limit, body, error);
    tell_gate(current, CAIRN_PASSAGE_WORKING);
    return status;
}

void cairn_http_trust(cairn_http_request *request) {
    tell_gate(exchange_of(request), CAIRN_PASSAGE_TRUSTED);
}

static void write_joined(struct mg_connection *connection, const cairn_bytes *parts, size_t count) {
    uint8_t joined[SMALL_WRITE] = {0};
    size_t size = 0;
    for (const cairn_bytes *part = parts; part < parts + count; part++) {
        if (part->size > sizeof joined - size) {
            (void)mg_write(connection, joined, size);
            (void)mg_write(connection, part->data, part->size);
            size = 0;
        } else if (part->size) {
            memcpy(joined + size, part->data, part->size);
            size += part->size;
        }
    }
    (void)mg_write(connection, joined, size);
}

void cairn_http_reply(cairn_http_request *request, int status, const char *headers,
                      cairn_bytes body) {
    exchange *current = exchange_of(request);
    if (current->has_unread_body) {
        mg_disable_connection_keep_alive(current->connection);
    }
    char head[160];
    (void)snprintf(head, sizeof head, "HTTP/1.1 %d %s\r\nContent-Length: %zu\r\n%s", status,
                   mg_get_response_code_text(NULL, status), body.size,
                   current->has_unread_body ? "Connection: close\r\n" : "");
    body.size = strcmp(request->method, "HEAD") == 0 ? 0 : body.size;
    current->status = status;
    log_request(current, body.size);
    tell_gate(current, CAIRN_PASSAGE_WAITING);
    cairn_bytes parts[] = {cairn_text(head), cairn_text(headers), cairn_text("\r\n"), body};
    write_joined(current->connection, parts, sizeof parts / sizeof *parts);
}

bool cairn_http_accept_websocket(cairn_http_request *request, cairn_bytes ticket) {
    exchange *current = exchange_of(request);
    const char *upgrade = cairn_http_header(request, "Upgrade");
    if (!upgrade || mg_strcasecmp(upgrade, "websocket") != 0 ||
        strcmp(request->method, "GET") != 0) {
        return false;
    }
    memcpy(current->ticket, ticket.data, cairn_smaller(ticket.size, sizeof current->ticket));
    current->status = 101;
    tell_gate(current, CAIRN_PASSAGE_WAITING);
    return true;
}

/* NULL for a connection that went round the gate, or a thread that found no memory. */
static exchange *start_exchange(struct mg_connection *connection) {
    const struct mg_request_info *info = mg_get_request_info(connection);
    exchange *current = mg_get_thread_pointer(connection);
    if (!current || !info || strcmp(info->remote_addr, INNER_HOST) != 0 ||
        !cairn_gate_find(current->server->gate, (uint16_t)info->remote_port, &current->passage)) {
        return NULL;
    }
    current->connection = connection;
    return current;
}

static int begin_request(struct mg_connection *connection) {
    exchange *current = start_exchange(connection);
    if (!current) {
        mg_disable_connection_keep_alive(connection);
        return 403;
    }
    const struct mg_request_info *info = mg_get_request_info(connection);
    current->request = (cairn_http_request){.method = info->request_method,
                                            .path = info->local_uri,
                                            .query = info->query_string ? info->query_string : "",
                                            .peer = current->passage.peer,
                                            .local = current->passage.local};
    current->started = cairn_net_now();
    current->status = 0;
    current->received = 0;
    current->has_unread_body =
        info->content_length > 0 || mg_get_header(connection, "Transfer-Encoding");
    tell_gate(current, CAIRN_PASSAGE_WORKING);
    current->server->desc.handle(current->server->desc.context, &current->request);
    if (!current->status) {
        cairn_http_reply(&current->request, 500, NULL, cairn_text(""));
    }
    /* Zero leaves the request to CivetWeb, which then shakes hands. */
    return current->status == 101 ? 0 : current->status;
}

/* For what CivetWeb refuses by itself. */
static int note_refusal(struct mg_connection *connection, int status, const char *message) {
    const exchange *current = start_exchange(connection);
    if (current) {
        log_drop(current->server, &current->passage.peer,
                 message ? message : mg_get_response_code_text(NULL, status));
    }
    return 1;
}

/* ---- WebSockets ---- */

static void open_websocket(struct mg_connection *connection, void *context) {
    const cairn_http_server *server = context;
    exchange *current = mg_get_thread_pointer(connection);
    tell_gate(current, CAIRN_PASSAGE_WEBSOCKET);
    log_request(current, 0);
    current->fragments.size = 0;
    current->state = server->desc.on_open(server->desc.context, current, current->ticket);
    if (!current->state) {
        cairn_websocket_close(current);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is CivetWeb's. */
static int take_frame(struct mg_connection *connection, int bits, char *data, size_t size,
                      void *context) {
    cairn_http_server *server = context;
    exchange *current = mg_get_thread_pointer(connection);
    cairn_buffer *message = &current->fragments;
    if (bits & CAIRN_FRAME_CLOSE) {
        (void)mg_websocket_write(connection, CAIRN_FRAME_CLOSE, data, cairn_smaller(size, 2));
        return false;
    }
    if (size > CAIRN_WEBSOCKET_MAX_MESSAGE - message->size) {
        log_drop(server, &current->passage.peer, "sent too large a message");
        return false;
    }
    cairn_buffer_append(message, data, size);
    if (!current->state || message->failed || !(bits & CAIRN_FRAME_FINAL)) {
        return current->state && !message->failed;
    }
    cairn_bytes whole = cairn_buffer_bytes(message);
    message->size = 0;
    tell_gate(current, CAIRN_PASSAGE_WEBSOCKET);
    return server->desc.on_message(server->desc.context, current->state, whole);
}

static void close_websocket(const struct mg_connection *connection, void *context) {
    const cairn_http_server *server = context;
    exchange *current = mg_get_thread_pointer(connection);
    if (current->state) {
        server->desc.on_close(server->desc.context, current->state);
    }
    current->state = NULL;
    cairn_buffer_free(&current->fragments);
}

void cairn_websocket_send(cairn_websocket *socket, cairn_bytes message) {
    uint8_t head[CAIRN_FRAME_MAX_HEAD_SIZE];
    cairn_bytes parts[] = {{head, cairn_frame_head_put(head, CAIRN_FRAME_BINARY, message.size)},
                           message};
    mg_lock_connection(socket->connection);
    write_joined(socket->connection, parts, sizeof parts / sizeof *parts);
    mg_unlock_connection(socket->connection);
}

void cairn_websocket_close(cairn_websocket *socket) {
    tell_gate(socket, CAIRN_PASSAGE_UNWANTED);
}

/* ---- Starting and stopping ---- */

static void *start_thread(const struct mg_context *civetweb, int kind) {
    cairn_http_server *server = mg_get_user_data(civetweb);
    exchange *made = kind == WORKER_THREAD
                         ? cairn_allocate_zeroed(&server->desc.allocator, 1, sizeof *made)
                         : NULL;
    if (made) {
        made->server = server;
        made->fragments.allocator = server->desc.allocator;
    }
    return made;
}

static void end_thread(const struct mg_context *civetweb, int kind, void *state) {
    const cairn_http_server *server = mg_get_user_data(civetweb);
    (void)kind;
    cairn_deallocate(&server->desc.allocator, state);
}

static int keep_quiet(const struct mg_connection *connection, const char *message) {
    (void)connection;
    (void)message;
    return 1;
}

static cairn_status start_civetweb(cairn_http_server *server, uint16_t *port, cairn_error *error) {
    char threads[CAIRN_NUMBER_TEXT_SIZE];
    char timeout[CAIRN_NUMBER_TEXT_SIZE];
    char patience[CAIRN_NUMBER_TEXT_SIZE];
    cairn_unsigned_format(server->desc.max_connections, threads);
    cairn_unsigned_format(server->desc.timeout, timeout);
    /* The gate's deadlines come first. */
    cairn_unsigned_format(4 * (uint64_t)server->desc.timeout, patience);
    /* clang-format off */
    const char *options[] = {
        "listening_ports", (INNER_HOST ":0"),
        "num_threads", threads,
        "listen_backlog", "1024",
        "tcp_nodelay", "1",
        "enable_keep_alive", "yes",
        "request_timeout_ms", patience,
        "keep_alive_timeout_ms", patience,
        "websocket_timeout_ms", timeout,
        "enable_websocket_ping_pong", "yes",
        NULL};
    /* clang-format on */
    struct mg_callbacks callbacks = {.begin_request = begin_request,
                                     .log_message = keep_quiet,
                                     .http_error = note_refusal,
                                     .init_thread = start_thread,
                                     .exit_thread = end_thread};
    if (server->desc.on_open && !mg_check_feature(MG_FEATURES_WEBSOCKET)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "this CivetWeb was built without WebSockets");
    }
    struct mg_server_port bound;
    server->civetweb = mg_start(&callbacks, server, options);
    if (!server->civetweb || mg_get_server_ports(server->civetweb, 1, &bound) != 1) {
        return CAIRN_FAIL(error, CAIRN_ERROR_IO, "cannot start %s threads and a port on loopback",
                          threads);
    }
    if (server->desc.on_open) {
        mg_set_websocket_handler(server->civetweb, "/", NULL, open_websocket, take_frame,
                                 close_websocket, server);
    }
    *port = (uint16_t)bound.port;
    return CAIRN_OK;
}

static cairn_status start(cairn_http_server *server, cairn_error *error) {
    const cairn_http_server_desc *desc = &server->desc;
    char host[CAIRN_HOST_SIZE];
    uint16_t port;
    if (!cairn_address_split(desc->listen ? desc->listen : "", host, &port)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "'%s' is not ADDRESS:PORT, such as 127.0.0.1:4000 or [::1]:0",
                          desc->listen);
    }
    if (desc->max_connections > CAIRN_GATE_MAX_CONNECTIONS) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a server takes at most %d connections",
                          CAIRN_GATE_MAX_CONNECTIONS);
    }
    if (desc->certificate) {
        CAIRN_TRY(cairn_certificate_load(desc->certificate, desc->private_key, &server->certificate,
                                         error));
    } else if (desc->private_key) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a private key needs its certificate");
    }
    cairn_gate_desc gate = {.allocator = desc->allocator,
                            .certificate = server->certificate,
                            .max_connections = desc->max_connections,
                            .timeout = desc->timeout,
                            .on_drop = log_drop,
                            .context = server};
    bool is_default = !host[0] || strcmp(host, "localhost") == 0;
    CAIRN_TRY(cairn_socket_listen(is_default ? INNER_HOST : host, port, &gate.listener, error));
    server->address = cairn_socket_near_end(gate.listener);
    cairn_machine_name(server->machine, sizeof server->machine);
    bool is_six = strchr(server->address.host, ':') != NULL;
    (void)snprintf(server->url, sizeof server->url, "http%s://%s%s%s:%u",
                   server->certificate ? "s" : "", is_six ? "[" : "", server->address.host,
                   is_six ? "]" : "", server->address.port);
    CAIRN_TRY(cairn_gate_new(&gate, &server->gate, error));
    CAIRN_TRY(start_civetweb(server, &port, error));
    cairn_gate_open(server->gate, port);
    return CAIRN_OK;
}

cairn_status cairn_http_server_new(const cairn_http_server_desc *desc, cairn_http_server **server,
                                   cairn_error *error) {
    cairn_http_server *made = cairn_allocate_zeroed(&desc->allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    made->desc = *desc;
    made->desc.timeout = desc->timeout ? desc->timeout : CAIRN_HTTP_DEFAULT_TIMEOUT;
    made->desc.max_connections =
        desc->max_connections ? desc->max_connections : CAIRN_HTTP_DEFAULT_CONNECTIONS;
    (void)mg_init_library(0);
    cairn_status status = start(made, error);
    if (status != CAIRN_OK) {
        cairn_http_server_free(made);
        made = NULL;
    }
    *server = made;
    return status;
}

void cairn_http_server_free(cairn_http_server *server) {
    if (!server) {
        return;
    }
    cairn_allocator allocator = server->desc.allocator;
    if (server->gate) {
        cairn_gate_shut(server->gate);
    }
    mg_stop(server->civetweb);
    cairn_gate_free(server->gate);
    cairn_certificate_free(server->certificate);
    (void)mg_exit_library();
    cairn_deallocate(&allocator, server);
}

const char *cairn_http_server_url(const cairn_http_server *server) {
    return server->url;
}

cairn_address cairn_http_server_address(const cairn_http_server *server) {
    return server->address;
}
