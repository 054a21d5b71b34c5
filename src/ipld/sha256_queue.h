/* Turning a batch into groups of padded jobs, for the x86 kernels. */
#ifndef CAIRN_IPLD_SHA256_QUEUE_H
#define CAIRN_IPLD_SHA256_QUEUE_H

#include "ipld/sha256_kernel.h"
#include "ipld/sha256_order.h"

#include <immintrin.h>

#define SSSE3_INLINE CAIRN_INLINE CAIRN_TARGET("ssse3")

/* Tails are written and read in aligned pieces of this size, so that each load is forwarded from
 * one store and none waits for the cache. */
#define PIECE_SIZE ((size_t)16)

SSSE3_INLINE __m128i load_piece(const void *at) {
    return _mm_loadu_si128((const __m128i *)at);
}

SSSE3_INLINE void store_piece(void *at, __m128i piece) {
    _mm_storeu_si128((__m128i *)at, piece);
}

/* The shuffle that swaps the bytes of each 32-bit word. */
SSSE3_INLINE __m128i word_swap(void) {
    return _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
}

/* The bytes after the message's last whole piece, then the marker, then zeros. */
SSSE3_INLINE __m128i last_piece(cairn_bytes message) {
    __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m128i past_end = _mm_sub_epi8(places, _mm_set1_epi8((char)(message.size % PIECE_SIZE)));
    __m128i top_bit = _mm_set1_epi8(INT8_MIN);
    __m128i marker = _mm_and_si128(_mm_cmpeq_epi8(past_end, _mm_setzero_si128()), top_bit);
    if (CAIRN_LIKELY(message.size >= PIECE_SIZE)) {
        /* A shuffle counts modulo 16, and gives zero for an index with its top bit set. */
        __m128i ending = load_piece(message.data + message.size - PIECE_SIZE);
        return _mm_or_si128(_mm_shuffle_epi8(ending, _mm_xor_si128(past_end, top_bit)), marker);
    }
    uint8_t bytes[PIECE_SIZE] = {0};
    if (message.size > 0) {
        memcpy(bytes, message.data, message.size);
    }
    return _mm_or_si128(load_piece(bytes), marker);
}

/* The piece that ends with the message's length in bits, big-endian. */
SSSE3_INLINE __m128i length_piece(size_t size) {
    __m128i to_end = _mm_setr_epi8(-1, -1, -1, -1, -1, -1, -1, -1, 7, 6, 5, 4, 3, 2, 1, 0);
    return _mm_shuffle_epi8(_mm_slli_epi64(_mm_cvtsi64_si128((long long)size), 3), to_end);
}

SSSE3_INLINE void start_job(cairn_sha256_job *job, cairn_bytes message, cairn_digest *digest) {
    cairn_sha256_job_describe(job, message, digest);
    size_t rest = message.size % CAIRN_SHA256_BLOCK_SIZE;
    uint8_t *end = cairn_sha256_job_end(job);
    CAIRN_UNROLL
    for (size_t at = 0; at < sizeof job->tail - PIECE_SIZE; at += PIECE_SIZE) {
        store_piece(job->tail + at, _mm_setzero_si128());
    }
    store_piece(end - PIECE_SIZE, length_piece(message.size));
    CAIRN_UNROLL
    for (size_t at = 0; at < CAIRN_SHA256_BLOCK_SIZE - PIECE_SIZE; at += PIECE_SIZE) {
        if (at + PIECE_SIZE <= rest) {
            store_piece(job->tail + at, load_piece(message.data + (message.size - rest) + at));
        }
    }
    uint8_t *last = job->tail + rest / PIECE_SIZE * PIECE_SIZE;
    store_piece(last, _mm_or_si128(load_piece(last), last_piece(message)));
}

/* Start from the first three fields, with the others zero. */
typedef struct job_queue {
    const cairn_bytes *messages;
    cairn_digest *digests;
    size_t count;

    size_t window_size; /* The first so many messages are in `order`. */
    size_t taken;
    uint8_t order[CAIRN_SHA256_WINDOW];
} job_queue;

/* Starts up to `most` jobs, longest first. Returns how many: zero at the end of the batch. */
SSSE3_INLINE size_t take_jobs(job_queue *queue, cairn_sha256_job *jobs, size_t most) {
    if (queue->taken == queue->window_size) {
        if (queue->taken == queue->count) {
            return 0;
        }
        queue->messages += queue->taken;
        queue->digests += queue->taken;
        queue->count -= queue->taken;
        queue->taken = 0;
        queue->window_size =
            queue->count < CAIRN_SHA256_WINDOW ? queue->count : CAIRN_SHA256_WINDOW;
        cairn_sha256_order(queue->messages, queue->window_size, queue->order);
    }
    size_t left = queue->window_size - queue->taken;
    size_t count = left < most ? left : most;
    for (size_t i = 0; i < count; i++) {
        size_t index = queue->order[queue->taken + i];
        start_job(&jobs[i], queue->messages[index], &queue->digests[index]);
    }
    queue->taken += count;
    return count;
}

#endif
