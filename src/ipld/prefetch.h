/* Bringing a run of bytes into the cache before it is read. */
#ifndef CAIRN_IPLD_PREFETCH_H
#define CAIRN_IPLD_PREFETCH_H

#include "base/compiler.h"
#include "cairn/core.h"

enum {
    CAIRN_CACHE_LINE_SIZE = 64
};

/* Asks for the bytes from `start` to `end`, as far as there are any. */
static inline void cairn_prefetch_range(cairn_bytes bytes, size_t start, size_t end) {
    for (end = end < bytes.size ? end : bytes.size; start < end; start += CAIRN_CACHE_LINE_SIZE) {
        CAIRN_PREFETCH(bytes.data + start);
    }
}

#endif
