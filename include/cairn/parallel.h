/* Lending threads to the library, which starts none unless it is asked for a pool. */
#ifndef CAIRN_PARALLEL_H
#define CAIRN_PARALLEL_H

#include "cairn/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void cairn_task_fn(void *job, size_t index);

/* A parallel-for. Fill one in over your own job system, or use a pool's. The allocator of whatever
 * uses it is called from those threads too. */
typedef struct cairn_parallel {
    size_t struct_size;
    void *context;
    uint32_t thread_count; /* How many tasks can run at once, the caller's included. */

    /* Calls `task` for each index below `count`, on any threads, and returns when all have. */
    void (*run)(void *context, cairn_task_fn *task, void *job, size_t count);
} cairn_parallel;

#define CAIRN_MAX_THREADS 256

/* Starts `thread_count - 1` threads, which work beside the one that calls `run`. One `run` may be
 * under way at a time. Fails with CAIRN_ERROR_STATE where threads cannot be had. */
CAIRN_API cairn_status cairn_pool_new(uint32_t thread_count, const cairn_allocator *allocator,
                                      cairn_parallel **pool, cairn_error *error);
CAIRN_API void cairn_pool_free(cairn_parallel *pool);

#ifdef __cplusplus
}
#endif

#endif
