/* Stand-ins for libcurl, CivetWeb, the gate and the clock, so that libcairn-net can be given
 * messages with no socket, thread or wait. The linker puts them in the place of the real ones. */
#ifndef CAIRN_TESTS_FUZZ_OUTER_WIRES_H
#define CAIRN_TESTS_FUZZ_OUTER_WIRES_H

#include "outer/parts.h"

#include "cairn/inspector_server.h"

/* ---- curl.c ---- */

/* A client's requests, and its reads of a bare connection, get these in turn, and then fail. A
 * reply is a status of three digits, lines of headers, an empty line and the body; or else only a
 * body, with the status 200. */
void replies_come_from(const cairn_bytes *replies, size_t count);

/* ---- civetweb.c ---- */

typedef struct wire_request {
    const char *method;
    const char *path;
    const char *query;
    const char *headers[8][2]; /* Names and values, up to the first NULL. */
    cairn_bytes body;
    bool is_chunked; /* Its length is not announced. */
} wire_request;

/* Gives it to the server that was started last, and appends all that the server writes. Returns
 * false if the connection has become a WebSocket. */
bool send_request(const wire_request *request, cairn_buffer *reply);

/* Returns false if the server has closed the WebSocket. */
bool send_frame(int bits, cairn_bytes payload);
void close_websocket(void);

/* It is polled whenever a request would wait for that. May be NULL. */
extern cairn_inspector_server *polled_inspector;

#endif
