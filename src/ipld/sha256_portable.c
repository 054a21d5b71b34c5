/* SHA-256 in standard C, a message at a time. */
#include "base/bytes.h"
#include "base/compiler.h"
#include "ipld/sha256_kernel.h"

const uint32_t cairn_sha256_initial_state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

const uint32_t cairn_sha256_round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

CAIRN_INLINE uint32_t rotate(uint32_t word, unsigned bits) {
    return word >> bits | word << (32 - bits);
}

CAIRN_INLINE uint32_t next_word(const uint32_t words[16], size_t step) {
    uint32_t early = words[(step + 1) % 16];
    uint32_t late = words[(step + 14) % 16];
    return words[step] + (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) +
           words[(step + 9) % 16] + (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
}

/* The working variables stay in place while their roles move by one each step. */
CAIRN_INLINE void run_round(uint32_t work[8], uint32_t words[16], size_t first, size_t step) {
    if (first > 0) {
        words[step] = next_word(words, step);
    }
    uint32_t a = work[(16 - step) % 8];
    uint32_t b = work[(17 - step) % 8];
    uint32_t c = work[(18 - step) % 8];
    uint32_t e = work[(20 - step) % 8];
    uint32_t f = work[(21 - step) % 8];
    uint32_t g = work[(22 - step) % 8];
    uint32_t h = work[(23 - step) % 8];
    uint32_t sum = h + cairn_sha256_round_constants[first + step] + words[step] +
                   (g ^ (e & (f ^ g))) + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25));
    work[(19 - step) % 8] += sum;
    work[(23 - step) % 8] =
        sum + (b ^ ((a ^ b) & (b ^ c))) + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22));
}

static void compress(uint32_t state[8], const uint8_t *block) {
    uint32_t words[16];
    for (size_t i = 0; i < 16; i += 2) {
        uint64_t pair = cairn_load_big_endian(block + 4 * i);
        words[i] = (uint32_t)(pair >> 32);
        words[i + 1] = (uint32_t)pair;
    }
    uint32_t work[8];
    memcpy(work, state, sizeof work);
    for (size_t first = 0; first < 64; first += 16) {
        CAIRN_UNROLL
        for (size_t step = 0; step < 16; step++) {
            run_round(work, words, first, step);
        }
    }
    for (size_t i = 0; i < 8; i++) {
        state[i] += work[i];
    }
}

static void store_digest(const uint32_t state[8], cairn_digest *digest) {
    for (size_t i = 0; i < 8; i += 2) {
        cairn_store_big_endian(digest->bytes + 4 * i, (uint64_t)state[i] << 32 | state[i + 1]);
    }
}

void cairn_sha256_portable_start(cairn_sha256_job *job, cairn_bytes message, cairn_digest *digest) {
    cairn_sha256_job_describe(job, message, digest);
    size_t rest = message.size % CAIRN_SHA256_BLOCK_SIZE;
    memset(job->tail, 0, sizeof job->tail);
    if (rest > 0) {
        memcpy(job->tail, message.data + (message.size - rest), rest);
    }
    job->tail[rest] = 0x80;
    cairn_store_big_endian(cairn_sha256_job_end(job) - 8, (uint64_t)message.size * 8);
}

void cairn_sha256_portable_finish(cairn_sha256_job *jobs, size_t count, size_t done) {
    for (cairn_sha256_job *job = jobs; job < jobs + count; job++) {
        for (size_t block = done; block < job->block_count; block++) {
            compress(job->state, cairn_sha256_job_block(job, block));
        }
        store_digest(job->state, job->digest);
    }
}

void cairn_sha256_portable(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                           size_t count, cairn_digest *digests) {
    (void)kernel;
    for (size_t i = 0; i < count; i++) {
        cairn_sha256_job job;
        cairn_sha256_portable_start(&job, messages[i], &digests[i]);
        cairn_sha256_portable_finish(&job, 1, 0);
    }
}
