/* The heads of WebSocket frames, by RFC 6455. */
#ifndef CAIRN_NET_WEBSOCKET_H
#define CAIRN_NET_WEBSOCKET_H

#include "base/bytes.h"

enum {
    CAIRN_FRAME_CONTINUATION = 0x0,
    CAIRN_FRAME_BINARY = 0x2,
    CAIRN_FRAME_CLOSE = 0x8, /* This and those above it are control frames. */
    CAIRN_FRAME_PING = 0x9,
    CAIRN_FRAME_PONG = 0xa,
    CAIRN_FRAME_OPCODE = 0x0f,
    CAIRN_FRAME_FINAL = 0x80,
    CAIRN_FRAME_MASKED = 0x80, /* In the second byte. */
    CAIRN_FRAME_MAX_HEAD_SIZE = 10
};

/* Writes the head of a final frame with no mask, and returns its size. */
static inline size_t cairn_frame_head_put(uint8_t *at, unsigned opcode, size_t size) {
    at[0] = (uint8_t)(CAIRN_FRAME_FINAL | opcode);
    if (size < 126) {
        at[1] = (uint8_t)size;
        return 2;
    }
    bool is_short = size <= UINT16_MAX;
    at[1] = is_short ? 126 : 127;
    cairn_store_big_endian(at + 2, (uint64_t)size << (is_short ? 48 : 0));
    return is_short ? 4 : CAIRN_FRAME_MAX_HEAD_SIZE;
}

/* Returns the size of the head, less any mask, that `bytes` start with. Zero if it is cut short. */
static inline size_t cairn_frame_head_read(cairn_bytes bytes, uint64_t *size) {
    *size = bytes.size >= 2 ? bytes.data[1] & 0x7fU : 0;
    size_t head_size = *size < 126 ? 2 : *size == 126 ? 4 : CAIRN_FRAME_MAX_HEAD_SIZE;
    if (bytes.size < head_size) {
        return 0;
    }
    for (size_t at = 2; at < head_size; at++) {
        *size = (at > 2 ? *size << 8 : 0) | bytes.data[at];
    }
    return head_size;
}

#endif
