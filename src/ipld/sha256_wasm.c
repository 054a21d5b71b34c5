/* Multi-buffer SHA-256 in the four lanes of WebAssembly's SIMD. */
#include "ipld/sha256_kernel.h"

#ifdef __wasm_simd128__

#include "ipld/sha256_engine.h"
#include "ipld/sha256_order.h"

#include <wasm_simd128.h>

#define LANES 4

typedef uint32_t vector __attribute__((vector_size(16)));

CAIRN_INLINE vector rotate(vector words, unsigned bits) {
    return words >> bits | words << (32 - bits);
}

/* Each lane of the result has one message's word, in the byte order of a number. */
static void load_words(const uint8_t *const blocks[LANES], vector words[16]) {
    for (size_t at = 0; at < 16; at += LANES) {
        v128_t rows[LANES];
        CAIRN_UNROLL
        for (size_t lane = 0; lane < LANES; lane++) {
            v128_t row = wasm_v128_load(blocks[lane] + 4 * at);
            rows[lane] =
                wasm_i8x16_shuffle(row, row, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
        }
        v128_t low_01 = wasm_i32x4_shuffle(rows[0], rows[1], 0, 4, 1, 5);
        v128_t low_23 = wasm_i32x4_shuffle(rows[2], rows[3], 0, 4, 1, 5);
        v128_t high_01 = wasm_i32x4_shuffle(rows[0], rows[1], 2, 6, 3, 7);
        v128_t high_23 = wasm_i32x4_shuffle(rows[2], rows[3], 2, 6, 3, 7);
        words[at] = (vector)wasm_i64x2_shuffle(low_01, low_23, 0, 2);
        words[at + 1] = (vector)wasm_i64x2_shuffle(low_01, low_23, 1, 3);
        words[at + 2] = (vector)wasm_i64x2_shuffle(high_01, high_23, 0, 2);
        words[at + 3] = (vector)wasm_i64x2_shuffle(high_01, high_23, 1, 3);
    }
}

/* Engines have few vector registers, so the words lie in memory and leave them to the state. */
static void compress(vector state[8], const uint8_t *const blocks[LANES]) {
    vector words[64];
    load_words(blocks, words);
    vector work[8];
    memcpy(work, state, sizeof work);
    for (size_t first = 0; first < 64; first += 8) {
        vector *word = words + first;
        CAIRN_UNROLL
        for (size_t step = 0; step < 8; step++) {
            if (first < 48) {
                vector early = word[step + 1];
                vector late = word[step + 14];
                word[step + 16] = word[step] + word[step + 9] +
                                  (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) +
                                  (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
            }
            vector a = work[(8 - step) % 8];
            vector b = work[(9 - step) % 8];
            vector c = work[(10 - step) % 8];
            vector e = work[(12 - step) % 8];
            vector f = work[(13 - step) % 8];
            vector g = work[(14 - step) % 8];
            vector sum = work[(15 - step) % 8] +
                         (word[step] + cairn_sha256_round_constants[first + step]) +
                         (g ^ (e & (f ^ g))) + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25));
            work[(11 - step) % 8] += sum;
            work[(15 - step) % 8] =
                sum + (b ^ ((a ^ b) & (b ^ c))) + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22));
        }
    }
    CAIRN_UNROLL
    for (size_t i = 0; i < 8; i++) {
        state[i] += work[i];
    }
}

/* Runs the jobs in step while enough have blocks left. They come longest first. */
static void run_jobs(const cairn_sha256_kernel *kernel, cairn_sha256_job *jobs, size_t count) {
    vector state[8];
    for (size_t i = 0; i < 8; i++) {
        state[i] = (vector){0} + cairn_sha256_initial_state[i];
    }
    for (size_t done = 0; count > 0;) {
        cairn_sha256_job *last = &jobs[count - 1];
        if (count >= kernel->fewest_lanes && done < last->block_count) {
            const uint8_t *blocks[LANES];
            for (size_t lane = 0; lane < LANES; lane++) {
                /* An idle lane repeats the first, and its result is dropped. */
                blocks[lane] = cairn_sha256_job_block(&jobs[lane < count ? lane : 0], done);
            }
            compress(state, blocks);
            done++;
            continue;
        }
        count--;
        for (size_t i = 0; i < 8; i++) {
            last->state[i] = state[i][count];
        }
        cairn_sha256_portable_finish(last, 1, done);
    }
}

__attribute__((weak)) bool cairn_sha256_in_engine(cairn_bytes message, cairn_digest *digest) {
    (void)message, (void)digest;
    return false;
}

void cairn_sha256_wasm(const cairn_sha256_kernel *kernel, const cairn_bytes *messages, size_t count,
                       cairn_digest *digests) {
    cairn_sha256_job jobs[LANES];
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && !cairn_sha256_in_engine(messages[end], &digests[end])) {
            end++;
        }
        cairn_sha256_run_groups(kernel, messages + start, end - start, digests + start, jobs, LANES,
                                run_jobs);
    }
}

#endif
