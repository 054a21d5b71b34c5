/* Doing a piece of the language's work as one transaction. */
#include "script/job.h"

#include "script/addition.h"
#include "script/code.h"
#include "script/draft.h"
#include "script/settle.h"

static uint64_t budget_or(uint64_t given, uint64_t usual) {
    return given ? given : usual;
}

/* No byte of plain declarations takes more than this of any budget, or makes half an entity. */
enum {
    SPENDING_PER_BYTE = 64
};

static void set_budgets(cairn_run *run, const cairn_job *job) {
    uint64_t size = job->script_size;
    cairn_script_budgets *budgets = &run->budgets;
    budgets->steps =
        budget_or(job->budgets.steps, CAIRN_DEFAULT_SCRIPT_STEPS + (size * SPENDING_PER_BYTE));
    budgets->memory =
        budget_or(job->budgets.memory, CAIRN_DEFAULT_SCRIPT_MEMORY + (size * SPENDING_PER_BYTE));
    budgets->entities =
        budget_or(job->budgets.entities, CAIRN_DEFAULT_SCRIPT_ENTITIES + (size / 2));
    budgets->depth = budget_or(job->budgets.depth, CAIRN_DEFAULT_SCRIPT_DEPTH);
    run->left[CAIRN_BUDGET_STEPS] = budgets->steps;
    run->left[CAIRN_BUDGET_MEMORY] = budgets->memory;
    run->handed_down = cairn_world_handed_down(run->world);
}

static cairn_status work(cairn_run *run, const cairn_job *job) {
    CAIRN_TRY(job->work(run, job->context));
    cairn_run_release(run, 0);
    CAIRN_TRY(cairn_drafts_declare(run));
    CAIRN_TRY(cairn_additions_finish(run));
    CAIRN_TRY(cairn_ids_settle(run));
    return job->conclude ? job->conclude(run, job->context) : CAIRN_OK;
}

cairn_status cairn_job_run(cairn_world *world, const cairn_job *job, cairn_error *error) {
    cairn_run run = {.world = world, .error = error};
    CAIRN_TRY_WORLD(&run, cairn_world_begin(world));
    set_budgets(&run, job);
    cairn_status status = cairn_run_start(&run);
    if (status == CAIRN_OK) {
        status = work(&run, job);
    }
    /* Values go while their layouts are still in the world, and all is over before observers run.
     */
    cairn_run_release(&run, 0);
    cairn_drafts_free(&run);
    bool keep = status == CAIRN_OK && !job->is_trial;
    if (run.code) {
        cairn_code_end_run(run.code, keep);
    }
    cairn_run_finish(&run);
    cairn_world_end(world, keep);
    return status;
}
