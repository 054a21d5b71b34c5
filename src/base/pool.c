/* A pool of threads behind a parallel-for. */
#include "base/error.h"
#include "base/memory.h"
#include "base/platform.h"
#include "cairn/parallel.h"

typedef struct thread_pool {
    cairn_parallel parallel; /* First, so that a pointer to it is one to the pool. */
    cairn_allocator allocator;
    cairn_monitor *monitor;

    /* The monitor guards these. */
    cairn_task_fn *task;
    void *job;
    size_t count;
    size_t started;
    size_t finished;
    bool is_closing;

    size_t worker_count;
    cairn_thread *workers[CAIRN_MAX_THREADS];
} thread_pool;

/* Called inside the monitor. */
static void take_tasks(thread_pool *pool) {
    while (pool->started < pool->count) {
        size_t index = pool->started++;
        cairn_monitor_leave(pool->monitor);
        pool->task(pool->job, index);
        cairn_monitor_enter(pool->monitor);
        if (++pool->finished == pool->count) {
            cairn_monitor_wake_all(pool->monitor);
        }
    }
}

static void work(void *context) {
    thread_pool *pool = context;
    cairn_monitor_enter(pool->monitor);
    for (take_tasks(pool); !pool->is_closing; take_tasks(pool)) {
        cairn_monitor_wait(pool->monitor);
    }
    cairn_monitor_leave(pool->monitor);
}

static void run(void *context, cairn_task_fn *task, void *job, size_t count) {
    thread_pool *pool = context;
    cairn_monitor_enter(pool->monitor);
    pool->task = task;
    pool->job = job;
    pool->count = count;
    pool->started = 0;
    pool->finished = 0;
    cairn_monitor_wake_all(pool->monitor);
    take_tasks(pool);
    while (pool->finished < count) {
        cairn_monitor_wait(pool->monitor);
    }
    cairn_monitor_leave(pool->monitor);
}

cairn_status cairn_pool_new(uint32_t thread_count, const cairn_allocator *allocator,
                            cairn_parallel **pool, cairn_error *error) {
    if (!pool || thread_count == 0 || thread_count > CAIRN_MAX_THREADS) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a pool needs a result, and 1 to %d threads",
                          CAIRN_MAX_THREADS);
    }
    *pool = NULL;
    thread_pool *made = cairn_allocate_zeroed(allocator, 1, sizeof *made);
    cairn_monitor *monitor = made ? cairn_monitor_new(allocator) : NULL;
    if (!monitor) {
        cairn_deallocate(allocator, made);
        return CAIRN_FAIL_MEMORY(error);
    }
    made->parallel = (cairn_parallel){sizeof made->parallel, made, thread_count, run};
    made->allocator = allocator ? *allocator : made->allocator;
    made->monitor = monitor;
    for (; made->worker_count + 1 < thread_count; made->worker_count++) {
        made->workers[made->worker_count] = cairn_thread_start(allocator, work, made);
        if (!made->workers[made->worker_count]) {
            cairn_pool_free(&made->parallel);
            return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "a thread could not be started");
        }
    }
    *pool = &made->parallel;
    return CAIRN_OK;
}

void cairn_pool_free(cairn_parallel *pool) {
    thread_pool *closed = (thread_pool *)pool;
    if (!closed) {
        return;
    }
    cairn_allocator allocator = closed->allocator;
    cairn_monitor_enter(closed->monitor);
    closed->is_closing = true;
    cairn_monitor_wake_all(closed->monitor);
    cairn_monitor_leave(closed->monitor);
    for (size_t i = 0; i < closed->worker_count; i++) {
        cairn_thread_join(&allocator, closed->workers[i]);
    }
    cairn_monitor_free(&allocator, closed->monitor);
    cairn_deallocate(&allocator, closed);
}
