/* cairn show: a world's content, for people or for programs. */
#include "command.h"
#include "source.h"
#include "view/view.h"

#include <stdio.h>

static bool show_patch(const input *file, bool as_json) {
    cairn_patch *patch = source_open_patch(file);
    cairn_diff *diff = NULL;
    cairn_error error;
    if (patch && cairn_patch_describe(patch, &diff, &error) != CAIRN_OK) {
        report_error(&error, file->name);
    }
    if (diff && !as_json) {
        cairn_cid roots[] = {cairn_patch_before(patch), cairn_patch_after(patch)};
        char spelled[2][CAIRN_CID_TEXT_SIZE];
        printf("patch from %s\n        to %s\n", cairn_cid_format(&roots[0], spelled[0]),
               cairn_cid_format(&roots[1], spelled[1]));
    }
    bool ok = diff != NULL;
    if (ok) {
        view_print_changes(diff, as_json);
    }
    cairn_diff_free(diff);
    cairn_patch_free(patch);
    return ok;
}

static bool show_world(const inputs *files, bool as_json) {
    cairn_world *world = source_load(files->prelude, files->sources);
    if (!world) {
        return false;
    }
    const cairn_host *host = cairn_world_host(world);
    bool ok = as_json ? view_print_listing(host) : view_print_tree(host);
    cairn_world_free(world);
    return ok;
}

static outcome run(const arguments *given) {
    bool as_json = arguments_have(given, OPTION_JSON);
    inputs files;
    bool ok = inputs_read(&files, given) &&
              (source_is_patch(&files) ? show_patch(files.sources.items, as_json)
                                       : show_world(&files, as_json));
    inputs_free(&files);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command show_command = {
    .name = "show",
    .usage = "SOURCE... [--json]",
    .summary = "print a world's entities with their values",
    .details = "Loads the sources in order into one world and prints it as a tree, types\n"
               "included. With --json it lists the entities, one a line, without the types.\n"
               "A patch is printed as a diff.",
    .example = "cairn show scene.car",
    .options =
        TAKES(OPTION_JSON) | TAKES(OPTION_WITH) | TAKES(OPTION_STRICT) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
