/* SHA-256 on the x86 SHA extensions, with messages interleaved to hide the rounds' latency. */
#include "ipld/sha256_kernel.h"

#ifdef CAIRN_SHA256_X86

#include "ipld/sha256_queue.h"

#define SHANI CAIRN_TARGET("sha,ssse3")

/* Two keep the round unit busy, and are the most whose schedules fit in the sixteen registers that
 * these instructions can name. Three and four measure slower. */
#define STREAMS 2

/* The working variables as the instructions take them, named from the high word down. */
typedef struct stream {
    __m128i abef;
    __m128i cdgh;
} stream;

CAIRN_INLINE SHANI stream load_stream(const uint32_t state[8]) {
    __m128i abcd = _mm_shuffle_epi32(load_piece(state), _MM_SHUFFLE(0, 1, 2, 3));
    __m128i efgh = _mm_shuffle_epi32(load_piece(state + 4), _MM_SHUFFLE(0, 1, 2, 3));
    return (stream){_mm_unpackhi_epi64(efgh, abcd), _mm_unpacklo_epi64(efgh, abcd)};
}

CAIRN_INLINE SHANI void store_digest(stream state, cairn_digest *digest) {
    __m128i reverse = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    __m128i abcd = _mm_unpackhi_epi64(state.cdgh, state.abef);
    __m128i efgh = _mm_unpacklo_epi64(state.cdgh, state.abef);
    store_piece(digest->bytes, _mm_shuffle_epi8(abcd, reverse));
    store_piece(digest->bytes + PIECE_SIZE, _mm_shuffle_epi8(efgh, reverse));
}

/* The four words of the schedule that replace the oldest four in the ring `words`. */
CAIRN_INLINE SHANI __m128i next_words(const __m128i words[4], size_t step) {
    __m128i newest = words[(step + 3) % 4];
    __m128i sum = _mm_sha256msg1_epu32(words[step % 4], words[(step + 1) % 4]);
    sum = _mm_add_epi32(sum, _mm_alignr_epi8(newest, words[(step + 2) % 4], 4));
    return _mm_sha256msg2_epu32(sum, newest);
}

CAIRN_INLINE SHANI void run_four_rounds(stream *work, __m128i words, size_t step) {
    __m128i sum = _mm_add_epi32(words, load_piece(&cairn_sha256_round_constants[4 * step]));
    work->cdgh = _mm_sha256rnds2_epu32(work->cdgh, work->abef, sum);
    sum = _mm_shuffle_epi32(sum, _MM_SHUFFLE(0, 0, 3, 2));
    work->abef = _mm_sha256rnds2_epu32(work->abef, work->cdgh, sum);
}

/* Compresses one block of each job. `count` is a constant at every call. */
CAIRN_INLINE SHANI void compress(stream *states, const cairn_sha256_job *jobs, size_t count,
                                 size_t block) {
    stream work[STREAMS];
    __m128i words[STREAMS][4];
    CAIRN_UNROLL
    for (size_t i = 0; i < count; i++) {
        work[i] = states[i];
        const uint8_t *bytes = cairn_sha256_job_block(&jobs[i], block);
        CAIRN_UNROLL
        for (size_t piece = 0; piece < 4; piece++) {
            words[i][piece] = _mm_shuffle_epi8(load_piece(bytes + piece * PIECE_SIZE), word_swap());
        }
    }
    CAIRN_UNROLL
    for (size_t step = 0; step < 16; step++) {
        CAIRN_UNROLL
        for (size_t i = 0; i < count; i++) {
            run_four_rounds(&work[i], words[i][step % 4], step);
            if (step < 12) {
                words[i][step % 4] = next_words(words[i], step);
            }
        }
    }
    CAIRN_UNROLL
    for (size_t i = 0; i < count; i++) {
        states[i].abef = _mm_add_epi32(states[i].abef, work[i].abef);
        states[i].cdgh = _mm_add_epi32(states[i].cdgh, work[i].cdgh);
    }
}

static SHANI void finish_alone(stream state, const cairn_sha256_job *job, size_t block) {
    for (; block < job->block_count; block++) {
        compress(&state, job, 1, block);
    }
    store_digest(state, job->digest);
}

CAIRN_INLINE SHANI void finish_together(const cairn_sha256_job jobs[STREAMS], size_t block) {
    stream states[STREAMS];
    CAIRN_UNROLL
    for (size_t i = 0; i < STREAMS; i++) {
        states[i] = load_stream(jobs[i].state);
    }
    for (; block < jobs[STREAMS - 1].block_count; block++) {
        compress(states, jobs, STREAMS, block);
    }
    CAIRN_UNROLL
    for (size_t i = 0; i < STREAMS; i++) {
        if (block < jobs[i].block_count) {
            finish_alone(states[i], &jobs[i], block);
        } else {
            store_digest(states[i], jobs[i].digest);
        }
    }
}

SHANI void cairn_sha256_shani_finish(cairn_sha256_job *jobs, size_t count, size_t done) {
    size_t at = 0;
    for (; at + STREAMS <= count; at += STREAMS) {
        finish_together(&jobs[at], done);
    }
    for (; at < count; at++) {
        finish_alone(load_stream(jobs[at].state), &jobs[at], done);
    }
}

SHANI void cairn_sha256_shani(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                              size_t count, cairn_digest *digests) {
    (void)kernel;
    job_queue queue = {.messages = messages, .digests = digests, .count = count};
    cairn_sha256_job jobs[STREAMS];
    for (size_t taken; (taken = take_jobs(&queue, jobs, STREAMS)) > 0;) {
        cairn_sha256_shani_finish(jobs, taken, 0);
    }
}

#endif
