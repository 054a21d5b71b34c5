/* What libcairn-net needs of the operating system. No other file of the library calls it. */
#ifndef CAIRN_NET_PLATFORM_H
#define CAIRN_NET_PLATFORM_H

#include "cairn/core.h"

/* ---- Time ---- */

/* Milliseconds on a clock that never goes back. */
int64_t cairn_net_now(void);
void cairn_net_sleep(int64_t milliseconds);

/* A lock with one condition, which unlike a cairn_monitor can be waited on for a limited time. */
typedef struct cairn_lock cairn_lock;

/* NULL without memory. */
cairn_lock *cairn_lock_new(const cairn_allocator *allocator);
void cairn_lock_free(const cairn_allocator *allocator, cairn_lock *lock);
void cairn_lock_enter(cairn_lock *lock);
void cairn_lock_leave(cairn_lock *lock);
/* It may also return early for no reason. */
void cairn_lock_wait(cairn_lock *lock, int64_t milliseconds);
void cairn_lock_wake_all(cairn_lock *lock);

/* ---- Sockets, none of which blocks ---- */

typedef intptr_t cairn_socket;
#define CAIRN_NO_SOCKET ((cairn_socket)-1)

typedef struct cairn_address {
    char host[48]; /* In digits. */
    uint16_t port;
} cairn_address;

bool cairn_host_is_loopback(const char *host);

/* This machine's name, or "". */
void cairn_machine_name(char *name, size_t capacity);

cairn_status cairn_socket_listen(const char *host, uint16_t port, cairn_socket *listener,
                                 cairn_error *error);

/* Each gives CAIRN_NO_SOCKET on failure. A connection may still be under way. */
cairn_socket cairn_socket_accept(cairn_socket listener);
cairn_socket cairn_socket_connect_loopback(uint16_t port);

cairn_address cairn_socket_near_end(cairn_socket socket);
cairn_address cairn_socket_far_end(cairn_socket socket);

/* Each returns how many bytes it moved, or -1 once the connection is over in that direction. */
ptrdiff_t cairn_socket_receive(cairn_socket socket, uint8_t *bytes, size_t capacity);
ptrdiff_t cairn_socket_send(cairn_socket socket, cairn_bytes bytes);

void cairn_socket_stop_sending(cairn_socket socket);

/* Accepts CAIRN_NO_SOCKET. */
void cairn_socket_close(cairn_socket socket);

enum {
    CAIRN_MAX_WATCHES = 2048
};

typedef struct cairn_socket_watch {
    cairn_socket socket; /* Passed over if there is none, or nothing is wanted. */
    bool wants_input;
    bool wants_room;
    bool is_ready;
} cairn_socket_watch;

void cairn_sockets_wait(cairn_socket_watch *watches, size_t count, int milliseconds);

#endif
