/* Copying a few bytes, where a call of memcpy would cost more than the copy. */
#ifndef CAIRN_BASE_COPY_H
#define CAIRN_BASE_COPY_H

#include "base/compiler.h"
#include "cairn/core.h"

#include <string.h>

/* As memmove, but inline for the sizes that most components have. */
static inline void cairn_copy_value(void *to, const void *from, size_t size) {
    if (size - 8 <= 8) {
        uint64_t ends[2];
        memcpy(&ends[0], from, 8);
        memcpy(&ends[1], (const uint8_t *)from + size - 8, 8);
        memcpy(to, &ends[0], 8);
        memcpy((uint8_t *)to + size - 8, &ends[1], 8);
    } else if (size == 4) {
        memmove(to, from, 4);
    } else {
        memmove(to, from, size);
    }
}

enum {
    CAIRN_PADDING = 48
};

/* Copies whole pieces, so both sides must have CAIRN_PADDING bytes to spare. Returns the end. */
CAIRN_INLINE uint8_t *cairn_put_padded(uint8_t *at, cairn_bytes bytes) {
    for (size_t done = 0; done < bytes.size; done += CAIRN_PADDING) {
        /* A build for size would make a call of one longer copy. */
        memcpy(at + done, bytes.data + done, 16);
        memcpy(at + done + 16, bytes.data + done + 16, 16);
        memcpy(at + done + 32, bytes.data + done + 32, 16);
    }
    return at + bytes.size;
}

#endif
