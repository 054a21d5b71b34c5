/* cairn snapshot: from sources to a root, and to a file. */
#include "command.h"
#include "output.h"
#include "source.h"

static outcome run(const arguments *given) {
    output target;
    if (!output_choose(&target, given)) {
        return OUTCOME_ERROR;
    }
    cairn_world *world = source_load_arguments(given);
    cairn_selection selection;
    bool ok = world && source_select(world, given, &selection) &&
              output_save(&target, cairn_world_host(world), &selection);
    cairn_world_free(world);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command snapshot_command = {
    .name = "snapshot",
    .usage = "SOURCE... [-o OUT] [--root PATH]... [--tagged TAG]",
    .summary = "print a world's root CID, and save or convert it",
    .details = "Loads the sources in order into one world and prints its root CID. With -o it\n"
               "also saves the world, in the format of the extension: .cairn, .car, .cbor,\n"
               ".json or .flecs. With -o - the file goes to standard output and the CID to\n"
               "standard error.",
    .example = "cairn snapshot scene.flecs --with types.flecs -o scene.car",
    .options = TAKES(OPTION_OUTPUT) | TAKES(OPTION_FORCE) | TAKES(OPTION_WITH) |
               TAKES(OPTION_STRICT) | TAKES(OPTION_ROOT) | TAKES(OPTION_TAGGED) |
               TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
