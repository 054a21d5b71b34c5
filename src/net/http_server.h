/* An HTTP and WebSocket server. No other file calls CivetWeb. */
#ifndef CAIRN_NET_HTTP_SERVER_H
#define CAIRN_NET_HTTP_SERVER_H

#include "net/address.h"
#include "net/platform.h"

enum {
    CAIRN_HTTP_DEFAULT_CONNECTIONS = 256,
    CAIRN_HTTP_DEFAULT_TIMEOUT = 15000,
    CAIRN_WEBSOCKET_MAX_MESSAGE = 64 << 10, /* Bytes, from a client. */
    CAIRN_WEBSOCKET_TICKET_SIZE = 256
};

typedef struct cairn_http_server cairn_http_server;
typedef struct cairn_websocket cairn_websocket;

/* What it points to lasts until the handler returns. */
typedef struct cairn_http_request {
    const char *method;
    const char *path;  /* Decoded, with no "." or ".." in it. */
    const char *query; /* As it was sent, without the "?". Never NULL. */
    cairn_address peer;
    cairn_address local; /* Which of this machine's addresses the client came to. */
    char note[128];      /* For the handler to fill: it ends the line in the log. */
} cairn_http_request;

/* The callbacks run on many threads at once, and may block. So the allocator must be thread-safe.
 */
typedef struct cairn_http_server_desc {
    cairn_allocator allocator;
    /* "ADDRESS:PORT", "[::1]:PORT", ":PORT", "PORT" or "ADDRESS". The defaults are 127.0.0.1, and
     * port 0, which picks a free one. */
    const char *listen;
    const char *certificate; /* PEM files, for TLS. The key may be in the certificate's. */
    const char *private_key;
    size_t max_connections; /* Each has a thread. gate.h says how these two are enforced. */
    uint32_t timeout;       /* Milliseconds. */

    /* Ends in cairn_http_reply or cairn_http_accept_websocket; otherwise the client gets 500. */
    void (*handle)(void *context, cairn_http_request *request);
    /* May be NULL. Gets one line, with no control characters, for each request or dropped client.
     */
    void (*log)(void *context, const char *line);

    /* For one WebSocket these come one at a time. `on_open` returns the state for the other two, or
     * NULL to close it with no more calls. `on_message` returns false to close it. */
    void *(*on_open)(void *context, cairn_websocket *socket, const void *ticket);
    bool (*on_message)(void *context, void *state, cairn_bytes message);
    void (*on_close)(void *context, void *state);
    void *context;
} cairn_http_server_desc;

/* It answers from the moment that this returns. */
cairn_status cairn_http_server_new(const cairn_http_server_desc *desc, cairn_http_server **server,
                                   cairn_error *error);

/* Closes every connection, and waits for the callbacks that are running. */
void cairn_http_server_free(cairn_http_server *server);

/* "http://127.0.0.1:4000", with the port that it really has. */
const char *cairn_http_server_url(const cairn_http_server *server);
cairn_address cairn_http_server_address(const cairn_http_server *server);

/* NULL if the request has no such header. */
const char *cairn_http_header(const cairn_http_request *request, const char *name);

/* Gives the name in the Host header, in lower case, less its port and brackets. Returns whether
 * that is loopback, the address that the client came to, this machine's name or one in the
 * certificate.
 */
bool cairn_http_host_is_own(const cairn_http_request *request, char host[CAIRN_HOST_SIZE]);

/* Appends the body. CAIRN_ERROR_LIMIT comes before any of it is read, if its length was given. */
cairn_status cairn_http_read_body(cairn_http_request *request, size_t limit, cairn_buffer *body,
                                  cairn_error *error);

/* Keeps the connection from being displaced when the server is full. */
void cairn_http_trust(cairn_http_request *request);

/* `headers` is NULL or lines that each end in "\r\n", and must hold nothing that a client chose.
 * Content-Length and Connection are added, and the body is left out for HEAD. */
void cairn_http_reply(cairn_http_request *request, int status, const char *headers,
                      cairn_bytes body);

/* The ticket is copied, and given to `on_open`. False if the client did not ask for a WebSocket. */
bool cairn_http_accept_websocket(cairn_http_request *request, cairn_bytes ticket);

/* From any thread, until `on_close` returns. Neither waits for the client. */
void cairn_websocket_send(cairn_websocket *socket, cairn_bytes message);
void cairn_websocket_close(cairn_websocket *socket);

#endif
