/* Choosing the known name that a mistyped one is nearest to. */
#ifndef CAIRN_BASE_SUGGEST_H
#define CAIRN_BASE_SUGGEST_H

#include "cairn/core.h"

/* Start from `{.typed = ...}`, offer every known name, then read `best`. */
typedef struct cairn_suggestion {
    cairn_bytes typed;
    const char *best; /* NULL while nothing is near enough to help. */
    size_t distance;
} cairn_suggestion;

void cairn_suggestion_offer(cairn_suggestion *suggestion, const char *name);

/* Appends "; did you mean 'NAME'?" to the error's cause, if there is a best name. */
void cairn_suggestion_add_to(const cairn_suggestion *suggestion, cairn_error *error);

#endif
