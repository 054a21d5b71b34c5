/* Running a script that the program gives. */
#include "cairn/script.h"

#include "base/descriptor.h"
#include "script/frame.h"
#include "script/job.h"

static cairn_status run_script(cairn_run *run, void *context) {
    const cairn_script_desc *script = context;
    cairn_script_file *file = NULL;
    run->loader = script->loader;
    CAIRN_TRY(
        cairn_file_load(run, script->name, cairn_bytes_at(script->code, script->code_size), &file));
    return cairn_run_file(run, file);
}

cairn_status cairn_script_run(cairn_world *world, const cairn_script_desc *desc,
                              cairn_error *error) {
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
    cairn_job job = {run_script, &script, script.budgets, script.code_size};
    cairn_status status = cairn_job_run(world, &job, error);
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
