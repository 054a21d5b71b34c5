/* A CivetWeb with one connection, whose requests come by a call, behind a gate that lets it in. */
#include "fuzz.h"
#include "outer/wires.h"

#include "base/memory.h"
#include "base/platform.h"
#include "net/gate.h"

#include <civetweb.h>

#include <strings.h>

struct mg_context {
    struct mg_callbacks callbacks;
    void *server;
    void *thread;
    mg_websocket_ready_handler on_open;
    mg_websocket_data_handler on_frame;
    mg_websocket_close_handler on_close;
};

struct mg_connection {
    wire_request request;
    struct mg_request_info info;
    cairn_buffer *reply;
};

static struct mg_context only;
static struct mg_connection connection;
static const cairn_address loopback = {"127.0.0.1", 4000};
static int64_t now = 1;

cairn_inspector_server *polled_inspector;

bool send_request(const wire_request *request, cairn_buffer *reply) {
    connection = (struct mg_connection){
        *request,
        {.request_method = request->method,
         .local_uri = request->path,
         .query_string = request->query,
         .remote_addr = "127.0.0.1",
         .content_length = request->is_chunked ? -1 : (long long)request->body.size},
        reply};
    if (only.callbacks.begin_request(&connection)) {
        return true;
    }
    only.on_open(&connection, only.server);
    return false;
}

bool send_frame(int bits, cairn_bytes payload) {
    return only.on_frame(&connection, bits, (char *)payload.data, payload.size, only.server);
}

void close_websocket(void) {
    only.on_close(&connection, only.server);
}

/* The signatures are others', and so are the names that start with __wrap. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(misc-unused-parameters,bugprone-reserved-identifier,readability-*) */

/* ---- CivetWeb ---- */

struct mg_context *mg_start(const struct mg_callbacks *callbacks, void *server,
                            const char **options) {
    only = (struct mg_context){.callbacks = *callbacks, .server = server};
    only.thread = callbacks->init_thread(&only, 1);
    return &only;
}

void mg_stop(struct mg_context *context) {
    only.callbacks.exit_thread(&only, 1, only.thread);
}

int mg_get_server_ports(const struct mg_context *context, int count, struct mg_server_port *ports) {
    ports->port = loopback.port;
    return 1;
}

void mg_set_websocket_handler(struct mg_context *context, const char *uri,
                              mg_websocket_connect_handler on_connect,
                              mg_websocket_ready_handler on_open,
                              mg_websocket_data_handler on_frame,
                              mg_websocket_close_handler on_close, void *server) {
    only.on_open = on_open;
    only.on_frame = on_frame;
    only.on_close = on_close;
}

void *mg_get_user_data(const struct mg_context *context) {
    return only.server;
}

void *mg_get_thread_pointer(const struct mg_connection *self) {
    return only.thread;
}

const struct mg_request_info *mg_get_request_info(const struct mg_connection *self) {
    return &self->info;
}

const char *mg_get_header(const struct mg_connection *self, const char *name) {
    for (size_t i = 0; i < CAIRN_COUNT(self->request.headers) && self->request.headers[i][0]; i++) {
        if (strcasecmp(self->request.headers[i][0], name) == 0) {
            return self->request.headers[i][1];
        }
    }
    return NULL;
}

int mg_read(struct mg_connection *self, void *data, size_t capacity) {
    cairn_bytes *body = &self->request.body;
    size_t size = cairn_smaller(body->size, capacity);
    if (size) {
        memcpy(data, body->data, size);
        *body = cairn_bytes_at(body->data + size, body->size - size);
    }
    return (int)size;
}

int mg_write(struct mg_connection *self, const void *data, size_t size) {
    cairn_buffer_append(self->reply, data, size);
    return (int)size;
}

int mg_printf(struct mg_connection *self, const char *format, ...) {
    return 0;
}

int mg_websocket_write(struct mg_connection *self, int opcode, const char *data, size_t size) {
    return mg_write(self, data, size);
}

void mg_disable_connection_keep_alive(struct mg_connection *self) {
}

void mg_lock_connection(struct mg_connection *self) {
}

void mg_unlock_connection(struct mg_connection *self) {
}

/* ---- The gate, which only relays ---- */

cairn_status cairn_gate_new(const cairn_gate_desc *desc, cairn_gate **gate, cairn_error *error) {
    return CAIRN_OK;
}

void cairn_gate_open(cairn_gate *gate, uint16_t inner_port) {
}

void cairn_gate_shut(cairn_gate *gate) {
}

void cairn_gate_free(cairn_gate *gate) {
}

bool cairn_gate_find(cairn_gate *gate, uint16_t from_port, cairn_passage *passage) {
    *passage = (cairn_passage){.peer = loopback, .local = loopback};
    return true;
}

void cairn_gate_tell(cairn_gate *gate, const cairn_passage *passage, cairn_passage_news news) {
}

/* ---- The system ---- */

cairn_status __wrap_cairn_socket_listen(const char *host, uint16_t port, cairn_socket *listener,
                                        cairn_error *error) {
    *listener = CAIRN_NO_SOCKET;
    return CAIRN_OK;
}

cairn_address __wrap_cairn_socket_near_end(cairn_socket socket) {
    return loopback;
}

void __wrap_cairn_sockets_wait(cairn_socket_watch *watches, size_t count, int milliseconds) {
    now += milliseconds;
}

cairn_thread *__wrap_cairn_thread_start(const cairn_allocator *allocator,
                                        void (*run)(void *context), void *context) {
    return context;
}

void __wrap_cairn_thread_join(const cairn_allocator *allocator, cairn_thread *thread) {
}

int64_t __wrap_cairn_net_now(void) {
    return now++;
}

void __wrap_cairn_net_sleep(int64_t milliseconds) {
    now += milliseconds > 0 ? milliseconds : 0;
}

void __wrap_cairn_lock_wait(cairn_lock *lock, int64_t milliseconds) {
    fuzz_require(polled_inspector);
    cairn_lock_leave(lock);
    fuzz_require(cairn_inspector_server_poll(polled_inspector, 0) == 1);
    cairn_lock_enter(lock);
}

/* NOLINTEND(misc-unused-parameters,bugprone-reserved-identifier,readability-*) */
