/* The inspector's page and routes over HTTP. */
#include "cairn/inspector_server.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "net/inspector/guard.h"
#include "net/inspector/page.h"
#include "net/inspector/queue.h"

enum {
    MAX_CONNECTIONS = 32,
    MAX_UNTRUSTED_BODY_SIZE = 1 << 20,
    /* Milliseconds. */
    PATIENCE = 10000, /* For a poll to come. */
    SILENCE = 5000,   /* After which the page is taken to be gone, and its drag is ended. */
    FAREWELL = 500    /* For answers that are made to be sent, when the server is freed. */
};

#define ROUTE_PREFIX "/api/"

/* CodeMirror styles itself from within the page. */
#define HEADERS(type)                                                                              \
    "Content-Type: " type "; charset=utf-8\r\n"                                                    \
    "Cache-Control: no-store\r\n"                                                                  \
    "Content-Security-Policy: default-src 'self'; style-src 'self' 'unsafe-inline'; "              \
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"        \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                \
    "Referrer-Policy: same-origin\r\n"                                                             \
    "X-Content-Type-Options: nosniff\r\n"

#define REFUSAL(message) "{\"error\":{\"message\":\"" message "\"}}"

/* Its memory is the C library's, since the world's allocator need not be safe for threads. */
struct cairn_inspector_server {
    cairn_inspector *inspector;
    cairn_http_server *http;
    cairn_errands queue;
    char token[CAIRN_TOKEN_SIZE + 1];
    cairn_buffer url;
    int64_t last_heard; /* Zero if nothing has been since the last silence. */
    size_t busy_count;  /* Threads in a route, under the queue's lock. */
};

static void reply_json(cairn_http_request *request, int status, cairn_bytes json) {
    cairn_http_reply(request, status, HEADERS("application/json"), json);
}

static void reply_text(cairn_http_request *request, int status, const char *text) {
    cairn_http_reply(request, status, HEADERS("text/plain"), cairn_text(text));
}

static void serve_file(cairn_http_request *request) {
    static const char *const types[][2] = {{".html", HEADERS("text/html")},
                                           {".js", HEADERS("text/javascript")},
                                           {".css", HEADERS("text/css")},
                                           {".svg", HEADERS("image/svg+xml")},
                                           {".txt", HEADERS("text/plain")}};
    bool is_index = strcmp(request->path, "/") == 0;
    const char *name = is_index ? "index.html" : request->path + (*request->path == '/');
    const char *extension = strrchr(name, '.');
    for (const cairn_page_file *file = cairn_page_files; file->name; file++) {
        for (size_t i = 0; extension && i < CAIRN_COUNT(types); i++) {
            if (strcmp(file->name, name) == 0 && strcmp(extension, types[i][0]) == 0) {
                cairn_http_reply(request, 200, types[i][1], file->contents);
                return;
            }
        }
    }
    if (is_index) {
        reply_text(request, 200,
                   "This build of Cairn was made without Node, so it has no page. The routes "
                   "under " ROUTE_PREFIX " answer, such as " ROUTE_PREFIX "entities.\n");
    } else {
        reply_text(request, 404, "There is no such file.\n");
    }
}

static void run_errand(cairn_inspector_server *self, cairn_http_request *request, cairn_bytes body,
                       bool is_trusted) {
    cairn_errand errand = {.request = CAIRN_DESC(cairn_inspector_request,
                                                 .route = request->path + strlen(ROUTE_PREFIX),
                                                 .query = request->query, .body = body,
                                                 .is_trusted = is_trusted)};
    if (!cairn_errands_run(&self->queue, &errand, PATIENCE)) {
        reply_json(request, 503, cairn_text(REFUSAL("the program is not answering")));
    } else if (errand.answer.failed) {
        reply_json(request, 500, cairn_text(REFUSAL("out of memory")));
    } else {
        reply_json(request, errand.status, cairn_buffer_bytes(&errand.answer));
    }
    cairn_buffer_free(&errand.answer);
}

static void serve_route(cairn_inspector_server *self, cairn_http_request *request, bool is_post) {
    bool has_token = cairn_guard_has_token(request, self->token);
    if (has_token) {
        cairn_http_trust(request);
    } else if (!cairn_host_is_loopback(request->peer.host)) {
        reply_json(request, 403,
                   cairn_text(REFUSAL("from another machine, every route needs the token")));
        return;
    }
    cairn_buffer body = {0};
    size_t limit = has_token ? CAIRN_MAX_INSPECTOR_BODY_SIZE : MAX_UNTRUSTED_BODY_SIZE;
    cairn_status status = is_post ? cairn_http_read_body(request, limit, &body, NULL) : CAIRN_OK;
    if (status == CAIRN_OK) {
        run_errand(self, request, cairn_buffer_bytes(&body), has_token && is_post);
    } else if (status == CAIRN_ERROR_LIMIT) {
        reply_json(request, 413,
                   cairn_text(REFUSAL("a body has at most 64 MiB, or 1 MiB without the token")));
    } else {
        reply_json(request, 400, cairn_text(REFUSAL("the body could not be read")));
    }
    cairn_buffer_free(&body);
}

static void count_busy(cairn_inspector_server *self, bool is_busy) {
    cairn_lock_enter(self->queue.lock);
    self->busy_count = is_busy ? self->busy_count + 1 : self->busy_count - 1;
    if (self->queue.is_closed) {
        cairn_lock_wake_all(self->queue.lock);
    }
    cairn_lock_leave(self->queue.lock);
}

static void handle(void *context, cairn_http_request *request) {
    bool is_route = strncmp(request->path, ROUTE_PREFIX, strlen(ROUTE_PREFIX)) == 0;
    bool is_post = is_route && strcmp(request->method, "POST") == 0;
    const char *refusal = cairn_guard_refusal(request, is_route);
    if (refusal) {
        reply_text(request, 403, refusal);
    } else if (!is_post && strcmp(request->method, "GET") != 0 &&
               strcmp(request->method, "HEAD") != 0) {
        cairn_http_reply(request, 405,
                         is_route ? "Allow: GET, HEAD, POST\r\n" : "Allow: GET, HEAD\r\n",
                         cairn_text(""));
    } else if (is_route) {
        count_busy(context, true);
        serve_route(context, request, is_post);
        count_busy(context, false);
    } else {
        serve_file(request);
    }
}

/* "Every address" is no name for this machine, so a request that bore it would be refused. */
static void append_origin(cairn_buffer *url, const cairn_http_server *http) {
    cairn_address address = cairn_http_server_address(http);
    const char *origin = cairn_http_server_url(http);
    if (strcmp(address.host, "0.0.0.0") == 0 || strcmp(address.host, "::") == 0) {
        cairn_buffer_append_text(url, *address.host == ':' ? "http://[::1]" : "http://127.0.0.1");
        origin = strrchr(origin, ':');
    }
    cairn_buffer_append_text(url, origin);
}

static cairn_status start(cairn_inspector_server *self, const char *listen, cairn_error *error) {
    cairn_http_server_desc http = {
        .listen = listen, .max_connections = MAX_CONNECTIONS, .handle = handle, .context = self};
    self->queue.lock = cairn_lock_new(NULL);
    CAIRN_TRY(self->queue.lock ? cairn_guard_make_token(self->token, error)
                               : CAIRN_FAIL_MEMORY(error));
    CAIRN_TRY(cairn_http_server_new(&http, &self->http, error));
    append_origin(&self->url, self->http);
    cairn_buffer_append_text(&self->url, "/?token=");
    cairn_buffer_append(&self->url, self->token, sizeof self->token);
    return cairn_buffer_status(&self->url, error);
}

cairn_status cairn_inspector_server_new(const cairn_host *host, const char *listen,
                                        const cairn_inspector_desc *desc,
                                        cairn_inspector_server **server, cairn_error *error) {
    cairn_inspector_server *self = cairn_allocate_zeroed(NULL, 1, sizeof *self);
    *server = NULL;
    if (!self) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_status status = cairn_inspector_new(host, desc, &self->inspector, error);
    status = status == CAIRN_OK ? start(self, listen, error) : status;
    if (status != CAIRN_OK) {
        cairn_inspector_server_free(self);
        return status;
    }
    *server = self;
    return CAIRN_OK;
}

/* A program may well stop because of a request, whose answer should still arrive. */
static void let_answers_go(cairn_inspector_server *self) {
    int64_t deadline = cairn_net_now() + FAREWELL;
    cairn_errands_close(&self->queue);
    cairn_lock_enter(self->queue.lock);
    for (int64_t left = FAREWELL; self->busy_count && left > 0; left = deadline - cairn_net_now()) {
        cairn_lock_wait(self->queue.lock, left);
    }
    cairn_lock_leave(self->queue.lock);
}

void cairn_inspector_server_free(cairn_inspector_server *server) {
    if (!server) {
        return;
    }
    if (server->http) {
        let_answers_go(server);
        cairn_http_server_free(server->http);
    }
    if (server->queue.lock) {
        cairn_lock_free(NULL, server->queue.lock);
    }
    cairn_inspector_free(server->inspector);
    cairn_buffer_free(&server->url);
    cairn_deallocate(NULL, server);
}

const char *cairn_inspector_server_url(const cairn_inspector_server *server) {
    return (const char *)server->url.data;
}

size_t cairn_inspector_server_poll(cairn_inspector_server *server, uint32_t wait_ms) {
    size_t count = cairn_errands_answer(&server->queue, server->inspector, wait_ms);
    if (count) {
        server->last_heard = cairn_net_now();
    } else if (server->last_heard && cairn_net_now() - server->last_heard > SILENCE) {
        cairn_buffer unread = {0};
        (void)cairn_inspector_answer(
            server->inspector,
            &CAIRN_DESC(cairn_inspector_request, .route = "release", .is_trusted = true), &unread);
        cairn_buffer_free(&unread);
        server->last_heard = 0;
    }
    return count;
}

cairn_inspector *cairn_inspector_server_inspector(cairn_inspector_server *server) {
    return server->inspector;
}

bool cairn_inspector_has_page(void) {
    return cairn_page_files[0].name != NULL;
}
