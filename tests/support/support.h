/* What tests of every folder share. Include it first: it brings cmocka. */
#ifndef CAIRN_TESTS_SUPPORT_H
#define CAIRN_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cairn/core.h"

/* Fails the test with the error's text unless `call` succeeds. */
#define assert_ok(call, error) check_ok((call), (error), __FILE__, __LINE__)

/* Fails the test unless `call` fails with `status` and the error's text contains `words`. */
#define assert_refused(call, error, status, words)                                                 \
    check_refused((call), (error), (status), (words), __FILE__, __LINE__)

void check_ok(cairn_status got, const cairn_error *error, const char *file, int line);
void check_refused(cairn_status got, const cairn_error *error, cairn_status status,
                   const char *words, const char *file, int line);

/* SplitMix64. Seed `state` with any number. */
uint64_t random_next(uint64_t *state);
size_t random_below(uint64_t *state, size_t bound);

/* An allocator that keeps count, and refuses one request or all from that one on. To refuse each in
 * turn, see sweep.h. */
typedef struct test_heap {
    size_t requests;
    size_t fail_at; /* The request to refuse, from 1. Zero for none. */
    bool keep_failing;
    size_t live;    /* Allocations not yet freed. */
    size_t largest; /* Bytes in the largest request. */
    struct sweep *sweep;
} test_heap;

cairn_allocator test_heap_allocator(test_heap *heap);

/* NULL for any other allocator. */
test_heap *test_heap_of(cairn_allocator allocator);

/* A whole file with a NUL after it, to free(). `size` may be NULL. Fails the test if unreadable. */
char *read_whole_file(const char *path, size_t *size);

/* The same for a file under $CAIRN_TEST_DATA. Skips the test, saying so, if it is not there. */
char *read_test_data(const char *relative_path, size_t *size);

#endif
