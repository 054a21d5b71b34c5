/* Multi-buffer SHA-256 at any vector width: each 32-bit lane hashes a message of its own.
 *
 * The file that includes this one defines:
 * - `vector`, its number of LANES, and the VECTOR_TARGET attribute;
 * - by lane: broadcast, add, xor3, choose, majority, swap_bytes, ROTATE and SHIFT (both right);
 * - by 16-byte piece: INTERLEAVE(half, bits, a, b), which is x86's unpack, and load_pieces, which
 *   fills piece `i` from `rows[4 * i] + offset`. */
#ifndef CAIRN_IPLD_SHA256_LANES_H
#define CAIRN_IPLD_SHA256_LANES_H

#include "ipld/sha256_queue.h"

/* Transposes the 4 by 4 words that four vectors hold in each piece. */
CAIRN_INLINE VECTOR_TARGET void transpose(const vector from[4], vector to[4]) {
    vector low_01 = INTERLEAVE(lo, 32, from[0], from[1]);
    vector low_23 = INTERLEAVE(lo, 32, from[2], from[3]);
    vector high_01 = INTERLEAVE(hi, 32, from[0], from[1]);
    vector high_23 = INTERLEAVE(hi, 32, from[2], from[3]);
    to[0] = INTERLEAVE(lo, 64, low_01, low_23);
    to[1] = INTERLEAVE(hi, 64, low_01, low_23);
    to[2] = INTERLEAVE(lo, 64, high_01, high_23);
    to[3] = INTERLEAVE(hi, 64, high_01, high_23);
}

CAIRN_INLINE VECTOR_TARGET void load_words(const uint8_t *const blocks[LANES], vector words[16]) {
    CAIRN_UNROLL
    for (size_t piece = 0; piece < 4; piece++) {
        vector rows[4];
        CAIRN_UNROLL
        for (size_t row = 0; row < 4; row++) {
            rows[row] = swap_bytes(load_pieces(blocks + row, piece * PIECE_SIZE));
        }
        transpose(rows, words + 4 * piece);
    }
}

CAIRN_INLINE VECTOR_TARGET vector next_word(const vector words[16], size_t step) {
    vector early = words[(step + 1) % 16];
    vector late = words[(step + 14) % 16];
    vector early_mix = xor3(ROTATE(early, 7), ROTATE(early, 18), SHIFT(early, 3));
    vector late_mix = xor3(ROTATE(late, 17), ROTATE(late, 19), SHIFT(late, 10));
    return add(add(words[step], early_mix), add(words[(step + 9) % 16], late_mix));
}

/* The working variables stay in place while their roles move by one each step. */
CAIRN_INLINE VECTOR_TARGET void run_round(vector work[8], vector word, size_t first, size_t step) {
    vector a = work[(16 - step) % 8];
    vector e = work[(20 - step) % 8];
    vector *d = &work[(19 - step) % 8];
    vector *h = &work[(23 - step) % 8];
    vector sum = add(*h, add(word, broadcast(cairn_sha256_round_constants[first + step])));
    sum = add(sum, choose(e, work[(21 - step) % 8], work[(22 - step) % 8]));
    sum = add(sum, xor3(ROTATE(e, 6), ROTATE(e, 11), ROTATE(e, 25)));
    *d = add(*d, sum);
    *h = add(sum, add(majority(a, work[(17 - step) % 8], work[(18 - step) % 8]),
                      xor3(ROTATE(a, 2), ROTATE(a, 13), ROTATE(a, 22))));
}

static VECTOR_TARGET void compress(vector state[8], const uint8_t *const blocks[LANES]) {
    vector words[16];
    load_words(blocks, words);
    vector work[8];
    CAIRN_UNROLL
    for (size_t i = 0; i < 8; i++) {
        work[i] = state[i];
    }
    for (size_t first = 0; first < 48; first += 16) {
        CAIRN_UNROLL
        for (size_t step = 0; step < 16; step++) {
            run_round(work, words[step], first, step);
            words[step] = next_word(words, step);
        }
    }
    CAIRN_UNROLL
    for (size_t step = 0; step < 16; step++) {
        run_round(work, words[step], 48, step);
    }
    CAIRN_UNROLL
    for (size_t i = 0; i < 8; i++) {
        state[i] = add(state[i], work[i]);
    }
}

/* Half of one lane's state, out of a state that has been transposed. */
CAIRN_INLINE VECTOR_TARGET __m128i half_state(const vector rows[8], size_t lane, size_t half) {
    return load_piece((const uint8_t *)&rows[4 * half + lane % 4] + lane / 4 * PIECE_SIZE);
}

/* The SHA instructions have no VEX form, and stall while the upper halves of registers are in use.
 */
CAIRN_INLINE VECTOR_TARGET void hand_over(const cairn_sha256_kernel *kernel, cairn_sha256_job *jobs,
                                          size_t count, size_t done) {
    _mm256_zeroupper();
    kernel->finish(jobs, count, done);
}

/* Runs the jobs in step. They come longest first, so the lanes still at work are the first ones. */
static VECTOR_TARGET void run_jobs(const cairn_sha256_kernel *kernel, cairn_sha256_job *jobs,
                                   size_t count) {
    vector state[8];
    for (size_t i = 0; i < 8; i++) {
        state[i] = broadcast(cairn_sha256_initial_state[i]);
    }
    /* An idle lane hashes any block that can be read, and its result is dropped. */
    const uint8_t *blocks[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        blocks[lane] = jobs[0].tail;
    }
    vector rows[8];
    size_t done = 0;
    do {
        for (; done < jobs[count - 1].block_count; done++) {
            for (size_t lane = 0; lane < count; lane++) {
                blocks[lane] = cairn_sha256_job_block(&jobs[lane], done);
            }
            compress(state, blocks);
        }
        transpose(state, rows);
        transpose(state + 4, rows + 4);
        for (; count > 0 && jobs[count - 1].block_count == done; count--) {
            uint8_t *digest = jobs[count - 1].digest->bytes;
            store_piece(digest, _mm_shuffle_epi8(half_state(rows, count - 1, 0), word_swap()));
            store_piece(digest + PIECE_SIZE,
                        _mm_shuffle_epi8(half_state(rows, count - 1, 1), word_swap()));
        }
    } while (count >= kernel->fewest_lanes);

    for (size_t lane = 0; lane < count; lane++) {
        store_piece(jobs[lane].state, half_state(rows, lane, 0));
        store_piece(jobs[lane].state + 4, half_state(rows, lane, 1));
    }
    hand_over(kernel, jobs, count, done);
}

CAIRN_INLINE VECTOR_TARGET void hash_in_lanes(const cairn_sha256_kernel *kernel,
                                              const cairn_bytes *messages, size_t count,
                                              cairn_digest *digests) {
    job_queue queue = {.messages = messages, .digests = digests, .count = count};
    cairn_sha256_job jobs[LANES];
    for (size_t taken; (taken = take_jobs(&queue, jobs, LANES)) > 0;) {
        if (taken >= kernel->fewest_lanes) {
            run_jobs(kernel, jobs, taken);
        } else {
            hand_over(kernel, jobs, taken, 0);
        }
    }
}

#endif
