/* cairn lint: what in a script lies outside the restricted dialect. */
#include "command.h"
#include "dialect.h"

static outcome run(const arguments *given) {
    inputs files;
    outcome result = inputs_read(&files, given) && inputs_are_scripts(files.sources, "lint")
                         ? dialect_check(files.sources, stdout)
                         : OUTCOME_ERROR;
    inputs_free(&files);
    return result;
}

const command lint_command = {
    .name = "lint",
    .usage = "SCRIPT...",
    .summary = "list all in a script but plain declarations",
    .details = "Lists each template, loop, variable, interpolated name, unnamed entity and other\n"
               "computed value as FILE:LINE:COLUMN, and runs nothing. Exits 1 if there is any.\n"
               "--strict has the other commands refuse such a script.",
    .example = "cairn lint types.flecs scene.flecs",
    .options = TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
