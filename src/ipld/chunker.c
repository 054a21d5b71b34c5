/* Cutting bytes where their content says. */
#include "ipld/chunker.h"

#include "base/bytes.h"
#include "base/memory.h"

void cairn_chunker_init(cairn_chunker *chunker, const cairn_sha256_kernel *kernel) {
    for (unsigned value = 0; value < CAIRN_COUNT(chunker->gear); value++) {
        uint8_t byte = (uint8_t)value;
        cairn_digest digest = cairn_sha256(kernel, cairn_bytes_at(&byte, 1));
        chunker->gear[value] = cairn_load_big_endian(digest.bytes);
    }
}

/* A cut is sixteen times less likely before the mean than after, which keeps sizes near it. */
size_t cairn_chunker_cut(const cairn_chunker *chunker, cairn_bytes data) {
    const uint64_t strict = (uint64_t)1 << (64 - 18);
    const uint64_t lenient = (uint64_t)1 << (64 - 14);
    size_t end = cairn_smaller(data.size, CAIRN_CHUNK_MOST);
    uint64_t hash = 0;
    for (size_t at = CAIRN_CHUNK_LEAST; at < end; at++) {
        hash = (hash << 1) + chunker->gear[data.data[at]];
        if (CAIRN_UNLIKELY(hash < lenient) && (hash < strict || at >= CAIRN_CHUNK_MEAN)) {
            return at + 1;
        }
    }
    return end;
}
