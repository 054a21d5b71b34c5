/* Measuring Cairn against a baseline in one run. */
#include "measure.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void keep_best(bench_side side, double *best) {
    double cost = side.run(side.context);
    if (cost < *best) {
        *best = cost;
    }
}

bench_result bench_compare(bench_side cairn, bench_side baseline, size_t rounds, const char *unit) {
    bench_result best = {DBL_MAX, DBL_MAX, unit};
    for (size_t round = 0; round < rounds; round++) {
        keep_best(cairn, &best.cairn);
        keep_best(baseline, &best.baseline);
    }
    return best;
}

double bench_nanoseconds(void) {
    struct timespec now = {0};
    bench_require(clock_gettime(CLOCK_MONOTONIC, &now) == 0, "there is no monotonic clock");
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double bench_milliseconds(void) {
    return bench_nanoseconds() / 1e6;
}

void bench_require(bool holds, const char *failure) {
    if (!holds) {
        (void)fprintf(stderr, "cairn-bench: %s\n", failure);
        exit(EXIT_FAILURE);
    }
}

void bench_require_ok(cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK) {
        char text[CAIRN_ERROR_TEXT_SIZE];
        bench_require(false, cairn_error_format(error, text, sizeof text));
    }
}

void *bench_allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    bench_require(memory != NULL, "out of memory");
    return memory;
}
