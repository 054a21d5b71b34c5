/* Measuring Cairn against a baseline in one run. */
#ifndef CAIRN_BENCH_MEASURE_H
#define CAIRN_BENCH_MEASURE_H

#include "cairn/core.h"

/* Lower is better on both sides. */
typedef struct bench_result {
    double cairn;
    double baseline;
    const char *unit;
} bench_result;

/* One side of a comparison. `run` sets up, times its work, checks what came of it, and returns the
 * cost of the work alone. */
typedef struct bench_side {
    double (*run)(void *context);
    void *context;
} bench_side;

/* Runs the sides in turn, so that both meet the same noise, and keeps the best of each. */
bench_result bench_compare(bench_side cairn, bench_side baseline, size_t rounds, const char *unit);

/* On a monotonic clock. */
double bench_nanoseconds(void);
double bench_milliseconds(void);

/* Why the next two cannot be used here, or NULL. */
const char *bench_process_missing(void);
double bench_peak_resident_bytes(void);

/* What `measure` gives in a new process that runs only the row of that name. */
double bench_in_new_process(const char *row, double (*measure)(void));

/* A figure for work that went wrong is worth nothing, so each of these ends the program on failure.
 */
void bench_require(bool holds, const char *failure);
void bench_require_ok(cairn_status status, const cairn_error *error);
void *bench_allocate(size_t count, size_t size); /* Zeroed, to free(). */

#endif
