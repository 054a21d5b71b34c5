/* The inspector's page and routes over HTTP, from a running program. It is in libcairn-net.
 *
 *     cairn_inspector_server_new(host, NULL, NULL, &server, &error);
 *     puts(cairn_inspector_server_url(server));
 *     while (playing) {
 *         play_a_frame();
 *         cairn_inspector_server_poll(server, 0);
 *     }
 *
 * The server's threads never touch the world. They hold each request until the next poll. */
#ifndef CAIRN_INSPECTOR_SERVER_H
#define CAIRN_INSPECTOR_SERVER_H

#include "cairn/inspector.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cairn_inspector_server cairn_inspector_server;

/* Makes an inspector and serves it. `listen` is "ADDRESS:PORT" or either half, or NULL: the
 * defaults are loopback and a free port. Free the server before the world. */
CAIRN_API cairn_status cairn_inspector_server_new(const cairn_host *host, const char *listen,
                                                  const cairn_inspector_desc *desc,
                                                  cairn_inspector_server **server,
                                                  cairn_error *error);
CAIRN_API void cairn_inspector_server_free(cairn_inspector_server *server);

/* The address to open. It holds the token that edits need, and that all routes need off loopback.
 */
CAIRN_API const char *cairn_inspector_server_url(const cairn_inspector_server *server);

/* Answers the requests that are waiting, and returns how many there were. With none, it first waits
 * up to `wait_ms` for one. Call it where cairn_inspector_answer may be called. */
CAIRN_API size_t cairn_inspector_server_poll(cairn_inspector_server *server, uint32_t wait_ms);

/* For the program's own requests. It lasts as the server does. */
CAIRN_API cairn_inspector *cairn_inspector_server_inspector(cairn_inspector_server *server);

/* False in a build that was made without Node, which has the routes alone. */
CAIRN_API bool cairn_inspector_has_page(void);

#ifdef __cplusplus
}
#endif

#endif
