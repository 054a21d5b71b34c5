/* Doing a piece of the language's work as one transaction. */
#ifndef CAIRN_SCRIPT_JOB_H
#define CAIRN_SCRIPT_JOB_H

#include "script/run.h"

typedef struct cairn_job {
    cairn_status (*work)(cairn_run *run, void *context);
    void *context;
    cairn_script_budgets budgets;
    size_t script_size;                                      /* The default budgets grow with it. */
    cairn_status (*conclude)(cairn_run *run, void *context); /* If any, once ids are settled. */
    bool is_trial; /* It is taken back even if it succeeds. */
} cairn_job;

/* Works, declares the types that are left and settles ids; or else takes all back. `error` is not
 * NULL. */
cairn_status cairn_job_run(cairn_world *world, const cairn_job *job, cairn_error *error);

typedef cairn_status cairn_job_runner(cairn_world *world, const cairn_job *job, void *context,
                                      cairn_error *error);

/* As cairn_script_run, but hands the script's job to `runner`. */
cairn_status cairn_script_run_by(cairn_world *world, const cairn_script_desc *desc,
                                 cairn_job_runner *runner, void *context, cairn_error *error);

#endif
