/* Printing changes, a line for each. */
#ifndef CAIRN_CLI_REPO_ENTRIES_H
#define CAIRN_CLI_REPO_ENTRIES_H

#include "arguments.h"

#include "cairn/history.h"

typedef struct void_change {
    cairn_cid id;
    cairn_cid revocation;
} void_change;

typedef struct entry_printer {
    bool as_json;
    size_t limit;
    size_t count;
    const void_change *voids; /* Those to mark, in byte order. */
    size_t void_count;
} entry_printer;

/* Reads --json and --limit, or reports what is wrong and returns false. */
bool entries_start(entry_printer *printer, const arguments *given);

/* Compares void changes, or ids with them, for qsort and bsearch. */
int entries_compare_ids(const void *a, const void *b);

/* A cairn_change_visit_fn. */
bool entries_print(void *printer, const cairn_change *change);
void entries_end(const entry_printer *printer);

/* Adds a JSON list of ids. */
void entries_add_ids(text *out, cairn_heads ids);

#endif
