/* A client's end of a WebSocket. */
#ifndef CAIRN_NET_CLIENT_CHANNEL_H
#define CAIRN_NET_CLIENT_CHANNEL_H

#include "net/client/caller.h"

/* All zero is closed. After a failure it can only be closed. */
typedef struct cairn_channel {
    cairn_http_client *client;
    cairn_buffer input;
    size_t taken; /* Of the input. */
    cairn_buffer message;
    cairn_buffer output;
    int64_t patience;
    int64_t heard_at;
    int64_t pinged_at; /* Zero unless an answer is awaited. */
} cairn_channel;

cairn_status cairn_channel_open(cairn_channel *channel, cairn_caller *caller, const char *branch,
                                cairn_error *error);
void cairn_channel_close(cairn_channel *channel);

/* Gives the next message, until the next call, or no bytes if none comes by the deadline. */
cairn_status cairn_channel_receive(cairn_channel *channel, int64_t deadline, cairn_bytes *message,
                                   cairn_error *error);

cairn_status cairn_channel_send(cairn_channel *channel, cairn_bytes message, cairn_error *error);

#endif
