/* How the examples check their own results, in release builds too. */
#ifndef CAIRN_EXAMPLES_CHECK_H
#define CAIRN_EXAMPLES_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)

static inline void check(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
        exit(EXIT_FAILURE);
    }
}

#endif
