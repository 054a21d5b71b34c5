/* Running one function on several threads at once. */
#define _POSIX_C_SOURCE 200809L

#include "threads/together.h"

#include "support/support.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 64
};

typedef struct runner {
    pthread_t thread;
    pthread_barrier_t *start;
    cairn_task_fn *task;
    void *job;
    size_t index;
} runner;

static void *run(void *context) {
    const runner *self = context;
    (void)pthread_barrier_wait(self->start);
    self->task(self->job, self->index);
    return NULL;
}

void run_together(cairn_task_fn *task, void *job, size_t count) {
    runner runners[MOST_THREADS];
    pthread_barrier_t start;
    assert_in_range(count, 1, MOST_THREADS);
    assert_int_equal(setenv("CMOCKA_TEST_ABORT", "1", 0), 0);
    assert_int_equal(pthread_barrier_init(&start, NULL, (unsigned)count), 0);
    for (size_t i = 0; i < count; i++) {
        runners[i] = (runner){.start = &start, .task = task, .job = job, .index = i};
        assert_int_equal(pthread_create(&runners[i].thread, NULL, run, &runners[i]), 0);
    }
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(pthread_join(runners[i].thread, NULL), 0);
    }
    assert_int_equal(pthread_barrier_destroy(&start), 0);
}
