/* Running a script that the program gives. */
#include "cairn/script.h"

#include "base/descriptor.h"
#include "script/frame.h"
#include "script/managed.h"

static cairn_status run_script(cairn_run *run, void *context) {
    const cairn_script_desc *script = context;
    cairn_script_file *file = NULL;
    run->loader = script->loader;
    CAIRN_TRY(
        cairn_file_load(run, script->name, cairn_bytes_at(script->code, script->code_size), &file));
    return cairn_run_file(run, file);
}

cairn_status cairn_script_run_by(cairn_world *world, const cairn_script_desc *desc,
                                 cairn_job_runner *runner, void *context, cairn_error *error) {
    cairn_script_desc script;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &script, error));
    if (!world || (!script.code && script.code_size)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the %s is NULL", world ? "code" : "world");
    }
    cairn_error unwanted;
    error = error ? error : &unwanted;
    script.name = script.name && *script.name ? script.name : "script";
    script.code = script.code ? script.code : "";
    script.code_size = script.code_size ? script.code_size : strlen(script.code);
    cairn_job job = {.work = run_script,
                     .context = &script,
                     .budgets = script.budgets,
                     .script_size = script.code_size};
    cairn_status status = runner(world, &job, context, error);
    if (status == CAIRN_OK) {
        return CAIRN_OK;
    }
    cairn_source_locate(&(cairn_source){.name = script.name, .error = error}, 0);
    /* Whatever the world refused, the fault lies in the script. */
    if (status != CAIRN_ERROR_MEMORY && status != CAIRN_ERROR_LIMIT) {
        status = error->status = CAIRN_ERROR_SCRIPT;
    }
    return status;
}

static cairn_status run_job(cairn_world *world, const cairn_job *job, void *context,
                            cairn_error *error) {
    (void)context;
    const cairn_script_desc *script = job->context;
    return script->is_managed ? cairn_managed_run(world, job, script->name, error)
                              : cairn_job_run(world, job, error);
}

cairn_status cairn_script_run(cairn_world *world, const cairn_script_desc *desc,
                              cairn_error *error) {
    return cairn_script_run_by(world, desc, run_job, NULL, error);
}
