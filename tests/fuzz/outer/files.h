/* The files of targets that need some: a golden one to start from, and one to work on. */
#ifndef CAIRN_TESTS_FUZZ_OUTER_FILES_H
#define CAIRN_TESTS_FUZZ_OUTER_FILES_H

#include "cairn/repo.h"

/* The bytes of tests/golden/history.repo. */
cairn_bytes golden_repository(void);

/* Makes this process's one file have these bytes, and gives its path. It is removed at the exit. */
const char *scratch_file(cairn_bytes contents);

/* The same key each time. */
const cairn_key *own_key(void);

#endif
