/* Bringing bytes into the cache before they are read. */
#ifndef CAIRN_IPLD_PREFETCH_H
#define CAIRN_IPLD_PREFETCH_H

#include "base/compiler.h"
#include "base/index.h"

enum {
    CAIRN_CACHE_LINE_SIZE = 64
};

/* Asks for the bytes from `start` to `end`, as far as there are any. */
static inline void cairn_prefetch_range(cairn_bytes bytes, size_t start, size_t end) {
    for (end = end < bytes.size ? end : bytes.size; start < end; start += CAIRN_CACHE_LINE_SIZE) {
        CAIRN_PREFETCH(bytes.data + start);
    }
}

/* Asks for a slot of an index, as one of several in a row. WebAssembly has no prefetch, but loads
 * that nothing waits for overlap nearly as well. */
static inline void cairn_prefetch_slot(const cairn_index *index, uint32_t hash) {
#ifdef __wasm__
    if (index->slots) {
        (void)*(const volatile uint32_t *)&index->slots[hash & index->mask].hash;
    }
#else
    cairn_index_prefetch(index, hash);
#endif
}

#endif
