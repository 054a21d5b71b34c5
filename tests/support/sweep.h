/* Failing each allocation or each write of an operation in turn.
 *
 *     for (sweep turns = SWEEP_OF(&heap); !turns.is_over;) {
 *         ...set up anew...
 *         bool passed = sweep_try(&turns, call(&error), &error);
 *         ...check the result, or that nothing changed, then free and check for leaks...
 *     }
 *
 *     for (sweep turns = SWEEP_OF(&heap); !sweep_try(&turns, call(&error), &error);) {
 *         ...check that nothing changed, for the next turn starts from there...
 *     }
 *
 * Turns alternate between refusing one request, and all from that one on. With CAIRN_THOROUGH set
 * in the environment, each request gets a turn of both kinds. */
#ifndef CAIRN_TESTS_SWEEP_H
#define CAIRN_TESTS_SWEEP_H

#include "support/support.h"

typedef struct sweep {
    test_heap *heap;  /* Without one it is a sweep of writes, which ask sweep_refuses. */
    bool is_of_reads; /* Those are reads. */
    bool is_strict;   /* The operation may not do without what it was refused. */
    bool is_brief;    /* No turn refuses more than one request. */
    bool is_slow;     /* Unless it is thorough, it passes over more and more of the requests. */

    /* If set, each turn refuses the first request for which it is true. */
    bool (*picks)(void);

    bool is_over;    /* The last turn ended before anything was refused. */
    size_t failures; /* Turns in which the operation failed. */

    bool is_armed;
    bool is_lasting;
    bool has_refused;
    size_t refusals;
    size_t spared;
    size_t requests;
} sweep;

#define SWEEP_OF(...) ((sweep){.heap = __VA_ARGS__})
#define SWEEP_OF_WRITES SWEEP_OF(NULL)

/* Takes a turn, and says whether `call` passed. It may fail only for what was refused, with the
 * status for that. `error` may be NULL. */
#define sweep_try(turns, call, error) (sweep_arm(turns), sweep_judge(turns, call, error))

/* The halves of that, for an operation of several statements. */
void sweep_arm(sweep *turns);
#define sweep_judge(turns, status, error) judge_turn((turns), (status), (error), __FILE__, __LINE__)
bool judge_turn(sweep *turns, cairn_status status, const cairn_error *error, const char *file,
                int line);

/* Counts a request, and says whether it is to fail. */
bool sweep_refuses(sweep *turns);

bool sweep_is_thorough(void);

/* Whether a turn of any sweep is under way. */
bool sweep_is_armed(void);

/* Keeps faults/injection.h from the calls in between, for a test that counts what they do, or
 * expects of them what they do only with enough memory. */
void spare_calls(bool is_sparing);
bool calls_are_spared(void);

#endif
