/* The terms of a query: "Position, !Cargo, (MooredAt, *)". */
#ifndef CAIRN_INSPECTOR_TERMS_H
#define CAIRN_INSPECTOR_TERMS_H

#include "inspector/inspector.h"

#define CAIRN_MAX_INSPECTOR_TERMS 64

typedef struct cairn_inspector_term {
    cairn_part part; /* In a pair, zero is any entity. */
    bool is_pair;
    bool is_negated;
} cairn_inspector_term;

typedef struct cairn_inspector_terms {
    cairn_inspector_term items[CAIRN_MAX_INSPECTOR_TERMS];
    size_t count;
} cairn_inspector_terms;

/* NULL has no terms. */
cairn_status cairn_inspector_terms_read(cairn_ask *ask, const char *text,
                                        cairn_inspector_terms *terms);

/* Whether an entity that owns just these columns matches. */
bool cairn_inspector_terms_match(const cairn_inspector_terms *terms, const cairn_column *columns,
                                 size_t count);

/* Whether a term that is not negated names the column. */
bool cairn_inspector_terms_want(const cairn_inspector_terms *terms, const cairn_column *column);

#endif
