/* Cutting bytes where their content says, by FastCDC as docs/format.md fixes it. */
#ifndef CAIRN_IPLD_CHUNKER_H
#define CAIRN_IPLD_CHUNKER_H

#include "ipld/sha256.h"

enum {
    CAIRN_CHUNK_LEAST = 16 << 10,
    CAIRN_CHUNK_MEAN = 64 << 10,
    CAIRN_CHUNK_MOST = 256 << 10
};

typedef struct cairn_chunker {
    uint64_t gear[256];
} cairn_chunker;

void cairn_chunker_init(cairn_chunker *chunker, const cairn_sha256_kernel *kernel);

/* The size of the chunk that `data` starts with. */
size_t cairn_chunker_cut(const cairn_chunker *chunker, cairn_bytes data);

#endif
