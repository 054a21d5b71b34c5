/* cairn show: a world's content, for people or for programs. */
#include "command.h"
#include "source.h"
#include "view/view.h"

static outcome run(const arguments *given) {
    cairn_world *world = source_load_arguments(given);
    if (!world) {
        return OUTCOME_ERROR;
    }
    const cairn_host *host = cairn_world_host(world);
    bool ok = arguments_have(given, OPTION_JSON) ? view_print_listing(host) : view_print_tree(host);
    cairn_world_free(world);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command show_command = {
    .name = "show",
    .usage = "SOURCE... [--json]",
    .summary = "print a world's entities with their values",
    .details = "Loads the sources in order into one world and prints it as a tree, types\n"
               "included. With --json it lists the entities, one a line, without the types.",
    .example = "cairn show scene.car",
    .options =
        TAKES(OPTION_JSON) | TAKES(OPTION_WITH) | TAKES(OPTION_STRICT) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
