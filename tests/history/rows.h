/* A case for each row of the table of rules, which both kinds of merge must pass. */
#ifndef CAIRN_TESTS_HISTORY_ROWS_H
#define CAIRN_TESTS_HISTORY_ROWS_H

#include "history/fixture.h"

/* The edits are steps for `edit`, which follow `base`. Where there is `migration`, which may be
 * empty, each is instead a whole script. */
typedef struct row {
    const char *name;
    const char *base;
    const char *first;
    const char *second; /* It has the later clock, and the greater values. */
    const char *live;   /* The merge, less its conflicts. NULL for `first` and then `second`. */
    const char *conflicts;
    const char *other; /* What taking every other value gives. NULL if that is not tested. */
    const char *migration;
    const char *conflicts_with_clock; /* If they are not `conflicts`. */
    bool favours_first;               /* Without a clock, the roots decide which is first. */
} row;

/* Runs a test for each row, which is its state. */
int run_rows(CMUnitTestFunction test, CMFixtureFunction set_up, CMFixtureFunction tear_down);

cairn_cid row_root(const row *test, const cairn_store *store, const char *edits);

/* Checks a merge of the row's two edits. `store` has its blocks. */
void row_check(const row *test, const cairn_store *store, const cairn_cid *merged, bool has_clock);

#endif
