/* Running one function on several threads at once. */
#ifndef CAIRN_TESTS_THREADS_TOGETHER_H
#define CAIRN_TESTS_THREADS_TOGETHER_H

#include "cairn/parallel.h"

/* Gives each index a thread, and lets all start at the same moment. A failed assertion on any of
 * them ends the program. */
void run_together(cairn_task_fn *task, void *job, size_t count);

#endif
