/* An HTTP client that keeps its connection. No other file calls libcurl. */
#ifndef CAIRN_NET_HTTP_CLIENT_H
#define CAIRN_NET_HTTP_CLIENT_H

#include "net/platform.h"

enum {
    CAIRN_HTTP_DEFAULT_PATIENCE = 60000
};

typedef struct cairn_http_client cairn_http_client;

/* Bytes on the wire, heads included, before any TLS. */
typedef struct cairn_traffic {
    uint64_t sent;
    uint64_t received;
    uint64_t requests;
} cairn_traffic;

typedef struct cairn_http_client_desc {
    cairn_allocator allocator; /* libcurl uses its own. */
    const char *ca_file;       /* PEM certificates to trust in place of the system's. */
    /* Milliseconds for which a server may be silent, or slower than 1,000 bytes a second. */
    uint32_t timeout;
    cairn_traffic *traffic; /* Added to, if set. */
} cairn_http_client_desc;

cairn_status cairn_http_client_new(const cairn_http_client_desc *desc, cairn_http_client **client,
                                   cairn_error *error);
void cairn_http_client_free(cairn_http_client *client);

typedef struct cairn_http_call {
    const char *method;
    const char *url;            /* http or https. Redirections are not followed. */
    const char *const *headers; /* "Name: value" each. A NULL among them is passed over. */
    size_t header_count;
    cairn_bytes body; /* For POST and PUT. */
    size_t max_reply; /* A longer body is CAIRN_ERROR_LIMIT. */

    /* To sign as AWS does: "aws:amz:REGION:s3", and the two halves of the key. */
    const char *signing;
    const char *access_key;
    const char *secret_key;
} cairn_http_call;

/* Succeeds whenever the server answers, whatever its `status`. Otherwise CAIRN_ERROR_IO may pass,
 * and CAIRN_ERROR_ARGUMENT, as for a bad URL or an untrusted certificate, will not. */
cairn_status cairn_http_send(cairn_http_client *client, const cairn_http_call *call, int *status,
                             cairn_buffer *reply, cairn_error *error);

/* A header of the last reply, or nothing. `name` is in lower case. */
cairn_bytes cairn_http_reply_header(const cairn_http_client *client, const char *name);

/* ---- A bare connection, for a WebSocket: most builds of libcurl have none of their own ---- */

cairn_status cairn_http_connect(cairn_http_client *client, const char *url, cairn_error *error);
cairn_status cairn_http_write(cairn_http_client *client, cairn_bytes bytes, cairn_error *error);

/* Appends what comes within `wait` milliseconds, which may be nothing. */
cairn_status cairn_http_read(cairn_http_client *client, int64_t wait, cairn_buffer *bytes,
                             cairn_error *error);

/* ---- URLs ---- */

/* Appends the host with any port, and the path with no slash at its end, each with a terminator.
 * `path` may be NULL, and only then may the URL have a query. */
cairn_status cairn_url_split(const char *url, cairn_buffer *authority, cairn_buffer *path,
                             cairn_error *error);

#endif
