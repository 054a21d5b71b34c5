/* Spelling references and values. */
#ifndef CAIRN_CLI_VIEW_SPELL_H
#define CAIRN_CLI_VIEW_SPELL_H

#include "text.h"

#include "cairn/host.h"

typedef struct speller {
    const cairn_host *host;
    bool as_json; /* Otherwise much as a script would: bare names, and the shortest floats. */
    text scratch; /* The owner frees it. */
} speller;

/* Adds `prefix` and then "path" or "(path,path)", or null if there is no such part. Names are
 * joined by dots as they are, and an unnamed entity is "#". */
void spell_part(speller *self, text *out, const char *prefix, cairn_part part);
void spell_entity(speller *self, text *out, cairn_entity entity);

void spell_value(speller *self, text *out, const cairn_layout *layout, const void *value);

/* Adds the first value of a column that has values. */
void spell_column(speller *self, text *out, const cairn_column *column);

#endif
