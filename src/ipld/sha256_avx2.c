/* Multi-buffer SHA-256 in the eight lanes of AVX2. */
#include "ipld/sha256_kernel.h"

#ifdef CAIRN_SHA256_X86

#include "ipld/sha256_queue.h"

typedef __m256i vector;

#define LANES 8
#define VECTOR_TARGET CAIRN_TARGET("avx2")
#define SHIFT(words, bits) _mm256_srli_epi32(words, bits)
#define ROTATE(words, bits)                                                                        \
    _mm256_or_si256(SHIFT(words, bits), _mm256_slli_epi32(words, 32 - (bits)))
#define INTERLEAVE(half, bits, a, b) _mm256_unpack##half##_epi##bits(a, b)

CAIRN_INLINE VECTOR_TARGET vector broadcast(uint32_t word) {
    return _mm256_set1_epi32((int)word);
}

CAIRN_INLINE VECTOR_TARGET vector add(vector a, vector b) {
    return _mm256_add_epi32(a, b);
}

CAIRN_INLINE VECTOR_TARGET vector xor3(vector a, vector b, vector c) {
    return _mm256_xor_si256(_mm256_xor_si256(a, b), c);
}

CAIRN_INLINE VECTOR_TARGET vector choose(vector mask, vector ones, vector zeros) {
    return _mm256_xor_si256(zeros, _mm256_and_si256(mask, _mm256_xor_si256(ones, zeros)));
}

/* In this form, one round's `a ^ b` is the next one's `b ^ c`. */
CAIRN_INLINE VECTOR_TARGET vector majority(vector a, vector b, vector c) {
    return _mm256_xor_si256(b, _mm256_and_si256(_mm256_xor_si256(a, b), _mm256_xor_si256(b, c)));
}

CAIRN_INLINE VECTOR_TARGET vector swap_bytes(vector words) {
    return _mm256_shuffle_epi8(words, _mm256_broadcastsi128_si256(word_swap()));
}

CAIRN_INLINE VECTOR_TARGET vector load_pieces(const uint8_t *const *rows, size_t offset) {
    vector pieces = _mm256_castsi128_si256(load_piece(rows[0] + offset));
    return _mm256_inserti128_si256(pieces, load_piece(rows[4] + offset), 1);
}

#include "ipld/sha256_lanes.h"

VECTOR_TARGET void cairn_sha256_avx2(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                                     size_t count, cairn_digest *digests) {
    hash_in_lanes(kernel, messages, count, digests);
}

#endif
