/* The one thread that faces a server's clients, and relays their bytes to CivetWeb on loopback.
 *
 * CivetWeb gives each connection a thread and lets a client hold it at will, and Debian's build has
 * no IPv6 and crashes on TLS with OpenSSL 3. Behind the gate, no write ever waits for a client. */
#ifndef CAIRN_NET_GATE_H
#define CAIRN_NET_GATE_H

#include "net/platform.h"
#include "net/tls.h"

enum {
    CAIRN_GATE_MAX_CONNECTIONS = 1000,
    CAIRN_GATE_MAX_BACKLOG = 8 << 20,   /* Bytes on their way to one client. */
    CAIRN_GATE_MAX_UNHANDLED = 1 << 20, /* Bytes from a WebSocket since its last whole frame. */
    CAIRN_GATE_MISSED_PINGS = 4         /* Timeouts for which a WebSocket may be silent. */
};

typedef struct cairn_gate cairn_gate;

typedef struct cairn_gate_desc {
    cairn_allocator allocator;
    cairn_socket listener;          /* The gate closes it, even if it fails to start. */
    cairn_certificate *certificate; /* NULL for no TLS. */
    /* When they are all taken, a newcomer displaces a stranger. One address may have three
     * quarters.
     */
    size_t max_connections;
    /* A connection has so long in hand, and earns a millisecond of it back for each byte it moves.
     */
    int64_t timeout;
    /* On the gate's thread, which it must not call. */
    void (*on_drop)(void *context, const cairn_address *peer, const char *reason);
    void *context;
} cairn_gate_desc;

cairn_status cairn_gate_new(const cairn_gate_desc *desc, cairn_gate **gate, cairn_error *error);

/* Starts to let clients in, and relays them to that port. */
void cairn_gate_open(cairn_gate *gate, uint16_t inner_port);

/* Closes every connection. Until it is freed, the gate then keeps knocking at the inner port:
 * CivetWeb would otherwise take two seconds to notice that it has been told to stop. */
void cairn_gate_shut(cairn_gate *gate);
void cairn_gate_free(cairn_gate *gate);

/* A connection as CivetWeb's threads know it. It may be used after the connection has gone. */
typedef struct cairn_passage {
    size_t slot;
    uint64_t serial;
    cairn_address peer;
    cairn_address local;
} cairn_passage;

/* False if what came to CivetWeb from that port did not come through the gate. */
bool cairn_gate_find(cairn_gate *gate, uint16_t from_port, cairn_passage *passage);

typedef enum cairn_passage_news {
    CAIRN_PASSAGE_WORKING,   /* The client is waiting for the server, so its time does not run. */
    CAIRN_PASSAGE_WAITING,   /* It is the client's turn. */
    CAIRN_PASSAGE_TRUSTED,   /* It is no stranger. */
    CAIRN_PASSAGE_WEBSOCKET, /* It has become one, or a frame of it has been handled. */
    CAIRN_PASSAGE_UNWANTED
} cairn_passage_news;

void cairn_gate_tell(cairn_gate *gate, const cairn_passage *passage, cairn_passage_news news);

#endif
