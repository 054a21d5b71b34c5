/* Choosing the known word that a mistyped one is nearest to. */
#ifndef CAIRN_CLI_NEAREST_H
#define CAIRN_CLI_NEAREST_H

#include <stddef.h>

/* Start from `{.typed = ...}`, offer every known word, then read `best`. */
typedef struct nearest {
    const char *typed;
    const char *best; /* NULL while nothing is near enough to help. */
    size_t distance;
} nearest;

void nearest_offer(nearest *search, const char *word);

#endif
