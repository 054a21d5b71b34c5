/* Multi-buffer SHA-256 in the sixteen lanes of AVX-512. */
#include "ipld/sha256_kernel.h"

#ifdef CAIRN_SHA256_X86

#include "ipld/sha256_queue.h"

typedef __m512i vector;

#define LANES 16
#define VECTOR_TARGET CAIRN_TARGET("avx512f,avx512bw")
#define SHIFT(words, bits) _mm512_srli_epi32(words, bits)
#define ROTATE(words, bits) _mm512_ror_epi32(words, bits)
#define INTERLEAVE(half, bits, a, b) _mm512_unpack##half##_epi##bits(a, b)

CAIRN_INLINE VECTOR_TARGET vector broadcast(uint32_t word) {
    return _mm512_set1_epi32((int)word);
}

CAIRN_INLINE VECTOR_TARGET vector add(vector a, vector b) {
    return _mm512_add_epi32(a, b);
}

/* The last operand of each of these three is its truth table. */
CAIRN_INLINE VECTOR_TARGET vector xor3(vector a, vector b, vector c) {
    return _mm512_ternarylogic_epi32(a, b, c, 0x96);
}

CAIRN_INLINE VECTOR_TARGET vector choose(vector mask, vector ones, vector zeros) {
    return _mm512_ternarylogic_epi32(mask, ones, zeros, 0xca);
}

CAIRN_INLINE VECTOR_TARGET vector majority(vector a, vector b, vector c) {
    return _mm512_ternarylogic_epi32(a, b, c, 0xe8);
}

CAIRN_INLINE VECTOR_TARGET vector swap_bytes(vector words) {
    return _mm512_shuffle_epi8(words, _mm512_broadcast_i32x4(word_swap()));
}

CAIRN_INLINE VECTOR_TARGET vector load_pieces(const uint8_t *const *rows, size_t offset) {
    vector pieces = _mm512_castsi128_si512(load_piece(rows[0] + offset));
    pieces = _mm512_inserti32x4(pieces, load_piece(rows[4] + offset), 1);
    pieces = _mm512_inserti32x4(pieces, load_piece(rows[8] + offset), 2);
    return _mm512_inserti32x4(pieces, load_piece(rows[12] + offset), 3);
}

#include "ipld/sha256_lanes.h"

VECTOR_TARGET void cairn_sha256_avx512(const cairn_sha256_kernel *kernel,
                                       const cairn_bytes *messages, size_t count,
                                       cairn_digest *digests) {
    hash_in_lanes(kernel, messages, count, digests);
}

#endif
