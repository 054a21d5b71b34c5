/* The command's reports, which are counted and not printed. */
#ifndef CAIRN_TESTS_FUZZ_OUTER_REPORTS_H
#define CAIRN_TESTS_FUZZ_OUTER_REPORTS_H

#include <stddef.h>

extern size_t report_count;

#endif
