/* SHA-256 on the ARMv8 SHA-2 extension, with messages interleaved to hide the rounds' latency. */
#include "ipld/sha256_kernel.h"

#ifdef CAIRN_SHA256_ARMV8

#include <arm_neon.h>

/* Two working states and schedules leave half of the registers for the round constants. */
#define STREAMS 2

typedef struct stream {
    uint32x4_t abcd;
    uint32x4_t efgh;
} stream;

CAIRN_INLINE CAIRN_SHA2 void run_four_rounds(stream *work, uint32x4_t words, size_t step) {
    uint32x4_t sum = vaddq_u32(words, vld1q_u32(&cairn_sha256_round_constants[4 * step]));
    uint32x4_t abcd = work->abcd;
    work->abcd = vsha256hq_u32(abcd, work->efgh, sum);
    work->efgh = vsha256h2q_u32(work->efgh, abcd, sum);
}

/* Compresses one block of each job. `count` is a constant at every call. */
CAIRN_INLINE CAIRN_SHA2 void compress(stream *states, const cairn_sha256_job *jobs, size_t count,
                                      size_t block) {
    stream work[STREAMS];
    uint32x4_t words[STREAMS][4];
    CAIRN_UNROLL
    for (size_t i = 0; i < count; i++) {
        work[i] = states[i];
        const uint8_t *bytes = cairn_sha256_job_block(&jobs[i], block);
        CAIRN_UNROLL
        for (size_t piece = 0; piece < 4; piece++) {
            words[i][piece] = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(bytes + 16 * piece)));
        }
    }
    CAIRN_UNROLL
    for (size_t step = 0; step < 16; step++) {
        CAIRN_UNROLL
        for (size_t i = 0; i < count; i++) {
            uint32x4_t *ring = words[i];
            run_four_rounds(&work[i], ring[step % 4], step);
            if (step < 12) {
                ring[step % 4] =
                    vsha256su1q_u32(vsha256su0q_u32(ring[step % 4], ring[(step + 1) % 4]),
                                    ring[(step + 2) % 4], ring[(step + 3) % 4]);
            }
        }
    }
    CAIRN_UNROLL
    for (size_t i = 0; i < count; i++) {
        states[i].abcd = vaddq_u32(states[i].abcd, work[i].abcd);
        states[i].efgh = vaddq_u32(states[i].efgh, work[i].efgh);
    }
}

/* The jobs come longest first. */
static CAIRN_SHA2 void run_jobs(const cairn_sha256_kernel *kernel, cairn_sha256_job *jobs,
                                size_t count) {
    (void)kernel;
    stream states[STREAMS];
    for (size_t i = 0; i < STREAMS; i++) {
        states[i] = (stream){vld1q_u32(cairn_sha256_initial_state),
                             vld1q_u32(cairn_sha256_initial_state + 4)};
    }
    size_t shared = count == STREAMS ? jobs[STREAMS - 1].block_count : 0;
    for (size_t block = 0; block < shared; block++) {
        compress(states, jobs, STREAMS, block);
    }
    for (size_t i = 0; i < count; i++) {
        stream state = states[i];
        for (size_t block = shared; block < jobs[i].block_count; block++) {
            compress(&state, &jobs[i], 1, block);
        }
        vst1q_u8(jobs[i].digest->bytes, vrev32q_u8(vreinterpretq_u8_u32(state.abcd)));
        vst1q_u8(jobs[i].digest->bytes + 16, vrev32q_u8(vreinterpretq_u8_u32(state.efgh)));
    }
}

void cairn_sha256_armv8(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                        size_t count, cairn_digest *digests) {
    cairn_sha256_job jobs[STREAMS];
    cairn_sha256_run_groups(kernel, messages, count, digests, jobs, STREAMS, run_jobs);
}

#endif
