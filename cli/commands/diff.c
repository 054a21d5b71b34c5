/* cairn diff: what differs between two sources. */
#include "command.h"
#include "source.h"
#include "view/view.h"

static bool succeeded(cairn_status status, const cairn_error *error, const input *file) {
    if (status != CAIRN_OK) {
        report_error(error, file ? file->name : NULL);
    }
    return status == CAIRN_OK;
}

/* A diff reads only the blocks that differ, so it would not notice that another is missing. */
static bool store_car(const cairn_store *store, const input *file, cairn_cid *root) {
    cairn_error error;
    return succeeded(source_restore(NULL, file, NULL, &error), &error, file) &&
           succeeded(cairn_car_read(store, input_bytes(file), root, &error), &error, file);
}

static bool store_source(const cairn_store *store, const arguments *given, const inputs *files,
                         size_t index, cairn_cid *root) {
    input *file = &files->sources.items[index];
    bool is_whole = !arguments_have(given, OPTION_ROOT) && !arguments_have(given, OPTION_TAGGED);
    if (is_whole && file->format == &car_format) {
        return store_car(store, file, root);
    }
    /* A snapshot keeps the definitions that it was saved with, so that changes to them show. */
    input_list prelude = file->format == &script_format ? files->prelude : (input_list){0};
    cairn_world *world = source_load(prelude, (input_list){file, 1});
    cairn_selection selection;
    cairn_error error;
    bool ok = world && source_select(world, given, &selection) &&
              succeeded(cairn_root(cairn_world_host(world), &selection, store, root, &error),
                        &error, file);
    cairn_world_free(world);
    return ok;
}

static bool store_sources(const cairn_store *store, const arguments *given, cairn_cid roots[2]) {
    inputs files;
    bool ok = inputs_read(&files, given) && store_source(store, given, &files, 0, &roots[0]) &&
              store_source(store, given, &files, 1, &roots[1]);
    inputs_free(&files);
    return ok;
}

static outcome run(const arguments *given) {
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = true);
    cairn_store *store = NULL;
    cairn_diff *diff = NULL;
    cairn_cid roots[2];
    cairn_error error;
    outcome result = OUTCOME_ERROR;
    if (succeeded(cairn_memory_store_new(NULL, &store, &error), &error, NULL) &&
        store_sources(store, given, roots) &&
        succeeded(cairn_diff_new(store, &roots[0], &roots[1], &desc, &diff, &error), &error,
                  NULL)) {
        view_print_changes(diff, arguments_have(given, OPTION_JSON));
        result = cairn_diff_count(diff) ? OUTCOME_FOUND : OUTCOME_OK;
    }
    cairn_diff_free(diff);
    cairn_memory_store_free(store);
    return result;
}

const command diff_command = {
    .name = "diff",
    .usage = "A B [--json] [--root PATH]... [--tagged TAG]",
    .summary = "print what differs between two worlds",
    .details = "Prints each entity that was added, removed, changed, moved, renamed or reordered\n"
               "from A to B, with the old and new value of each member. Exits 0 if the two are\n"
               "the same, and 1 if they differ.",
    .example = "cairn diff scene.car scene.flecs --with types.flecs",
    .options = TAKES(OPTION_JSON) | TAKES(OPTION_WITH) | TAKES(OPTION_ROOT) | TAKES(OPTION_TAGGED) |
               TAKES(OPTION_FORMAT),
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
