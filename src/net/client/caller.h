/* Calling a server's routes, each time with a fresh proof. */
#ifndef CAIRN_NET_CLIENT_CALLER_H
#define CAIRN_NET_CLIENT_CALLER_H

#include "net/proof.h"
#include "net/remote.h"
#include "net/wire.h"

/* The remote that is a server. */
typedef struct cairn_caller {
    cairn_remote remote;
    cairn_http_client_desc client_desc;
    cairn_http_client *client;
    cairn_buffer authority;
    cairn_buffer prefix; /* The path in the remote's address. */
    char host[CAIRN_HOST_SIZE];
    cairn_challenge challenge;
    uint64_t count; /* For the next proof. Zero while there is no challenge. */

    cairn_buffer request;
    cairn_buffer reply;
    cairn_compressor compressor;
    cairn_buffer packed_request;
    cairn_buffer packed_reply;
    cairn_buffer url;
    cairn_buffer authorization;
} cairn_caller;

cairn_status cairn_caller_open(cairn_caller *caller, cairn_error *error);
void cairn_caller_close(cairn_caller *caller);

/* Fails unless the remote is a server. */
cairn_status cairn_caller_of(cairn_remote *remote, cairn_caller **caller, cairn_error *error);

/* Empties the request, and starts it as a map of so many keys. */
cairn_buffer *cairn_caller_begin(cairn_caller *caller, size_t keys);

/* Posts the request. The reply lasts until the next call, and `reply` reports to `error`. */
cairn_status cairn_caller_post(cairn_caller *caller, const char *route, cairn_cursor *reply,
                               cairn_error *error);

/* Ends the reading of a reply, and says of any fault that it lies there. */
cairn_status cairn_caller_finish(cairn_fields *reply);

/* Appends the proof for a request, after getting a challenge if there is none. */
cairn_status cairn_caller_prove(cairn_caller *caller, const char *route, cairn_bytes body,
                                cairn_buffer *text, cairn_error *error);

/* The failure that a status and its text stand for. */
cairn_status cairn_caller_refuse(int status, cairn_bytes text, cairn_error *error);

#endif
