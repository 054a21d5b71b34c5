/* Sweeping the public calls that other tests make, by standing in for them at link time.
 *
 * A call is made again and again, and each time loses an allocation. It must then report a lack of
 * memory and have changed nothing. What the last attempt gives is for the test itself to check.
 *
 * Arenas and arrays keep spare room, so most places that may allocate seldom do. Here they have
 * none, and a request is refused if any call that leads to it has led to no refusal yet. In a
 * thorough run, the first use of each function first has each of its real allocations refused,
 * up to 300 of them. */
#ifndef CAIRN_TESTS_FAULTS_INJECTION_H
#define CAIRN_TESTS_FAULTS_INJECTION_H

#include "support/sweep.h"

#include "cairn/cairn.h"

typedef struct swept_function {
    const char *name;
    size_t uses;
    size_t idle_uses; /* Since the last that had anything refused. */
    size_t rest;      /* Uses to pass over. */
} swept_function;

typedef struct fingerprint {
    cairn_status status;
    cairn_cid root;
    size_t entity_count;
    cairn_cid heads;
} fingerprint;

typedef struct swept_call {
    swept_function *function;

    /* What a failure must leave as it was. Each may be NULL. */
    const cairn_host *host;
    const void *on_host_of; /* An object that was given to note_host. */
    cairn_history *history;
    cairn_buffer *out;

    bool may_append; /* A failure may leave bytes in `out`, which are then dropped. */
    cairn_bytes *in; /* What it consumes, which is put back for the next attempt. */
    const cairn_error *error;
    bool is_spared; /* It has effects that cannot be repeated, such as a callback's. */
    bool is_brief;  /* As in a sweep. */

    bool is_swept;
    test_heap heap;
    sweep turns;
    fingerprint before;
    size_t out_size;
    cairn_bytes in_before;
    cairn_status other_failure;
} swept_call;

void call_begin(swept_call *call, const void *frame);

/* Checks an attempt, and says whether to make another. */
bool call_again(swept_call *call, cairn_status status);

/* Remembers which world an object, such as a history, acts on. */
void note_host(const void *object, const cairn_host *host);
const cairn_host *host_of(const void *object);

/* The linker's names for a function that it wraps. The build wraps each that has a line starting
 * with one of the macros here. */
#define REAL(name) __real_##name
/* NOLINTBEGIN(bugprone-macro-parentheses): a list of parameters cannot have more of them. */
#define STAND_IN(type, name, parameters)                                                           \
    type REAL(name) parameters;                                                                    \
    type __wrap_##name parameters;                                                                 \
    _Static_assert(_Generic(name, __typeof__(&REAL(name)) : 1), "the parameters differ");          \
    type __wrap_##name parameters
/* NOLINTEND(bugprone-macro-parentheses) */

/* Leaves what the last attempt gave in `status`. The rest are fields of a swept_call. */
#define SWEEP_CALL(status, function_name, attempt, ...)                                            \
    static swept_function swept = {.name = #function_name};                                        \
    swept_call call = {.function = &swept, __VA_ARGS__};                                           \
    call_begin(&call, __builtin_frame_address(0));                                                 \
    do {                                                                                           \
        (status) = (attempt);                                                                      \
    } while (call_again(&call, status))

#define SWEPT(name, parameters, arguments, ...)                                                    \
    STAND_IN(cairn_status, name, parameters) {                                                     \
        cairn_status status;                                                                       \
        SWEEP_CALL(status, name, REAL(name) arguments, __VA_ARGS__);                               \
        return status;                                                                             \
    }

/* For a call that only reports: it is swept with callbacks that do nothing, and then made. */
#define REHEARSED(name, parameters, arguments, silent_arguments, ...)                              \
    STAND_IN(cairn_status, name, parameters) {                                                     \
        cairn_status status;                                                                       \
        if (!sweep_is_armed()) {                                                                   \
            SWEEP_CALL(status, name, REAL(name) silent_arguments, __VA_ARGS__);                    \
        }                                                                                          \
        return REAL(name) arguments;                                                               \
    }

#define HOST_OF(world) ((world) ? cairn_world_host(world) : NULL)

/* Whether a descriptor's rules have a callback that is told of what is broken. */
#define REPORTS_RULES(desc) ((desc) && (desc)->rules && (desc)->rules->on_broken)

#endif
