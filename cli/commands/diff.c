/* cairn diff: what differs between two sources. */
#include "command.h"
#include "manifest_format.h"
#include "output.h"
#include "sheet_format.h"
#include "source.h"
#include "view/view.h"

#include <stdlib.h>
#include <string.h>

static bool succeeded(cairn_status status, const cairn_error *error, const input *file) {
    if (status != CAIRN_OK) {
        report_error(error, file ? file->name : NULL);
    }
    return status == CAIRN_OK;
}

/* A diff reads only the blocks that differ, so it would not notice that another is missing. */
static bool store_car(const cairn_store *store, const input *file, cairn_cid *root) {
    cairn_error error;
    return succeeded(source_restore(NULL, file, NULL, NULL, &error), &error, file) &&
           succeeded(cairn_car_read(store, input_bytes(file), root, &error), &error, file);
}

/* A side that lacks a root or the tag has nothing there, as long as the other side has it. */
typedef struct comparison {
    const cairn_store *store;
    words paths;
    const char *tag;
    bool *has_lacked_path;
    bool has_lacked_tag;
    outcome of_sheet;
} comparison;

static bool is_on_either_side(cairn_status status, bool *has_lacked, const cairn_error *error) {
    if (status == CAIRN_ERROR_NOT_FOUND && !*has_lacked) {
        *has_lacked = true;
        return true;
    }
    return succeeded(status, error, NULL);
}

/* `present` has room for every path, and becomes the selection's roots. */
static bool select_present(comparison *self, cairn_world *world, const char **present,
                           cairn_selection *selection) {
    *selection = CAIRN_DESC(cairn_selection, .roots = present);
    cairn_error error;
    for (size_t i = 0; i < self->paths.count; i++) {
        cairn_entity entity;
        const char *path = self->paths.items[i];
        cairn_status status = cairn_path_find(cairn_world_host(world), path, &entity, &error);
        if (!is_on_either_side(status, &self->has_lacked_path[i], &error)) {
            return false;
        }
        if (status == CAIRN_OK) {
            present[selection->root_count++] = path;
        }
    }
    return !self->tag ||
           is_on_either_side(source_find_tag(world, self->tag, &selection->tag, &error),
                             &self->has_lacked_tag, &error);
}

static bool store_world(const comparison *self, cairn_world *world,
                        const cairn_selection *selection, const input *file, cairn_cid *root) {
    cairn_error error;
    return succeeded(cairn_root(cairn_world_host(world), selection, self->store, root, &error),
                     &error, file);
}

static bool store_nothing(const comparison *self, cairn_cid *root) {
    cairn_world *empty = source_load((input_list){0}, (input_list){0});
    bool ok = empty && store_world(self, empty, NULL, NULL, root);
    cairn_world_free(empty);
    return ok;
}

static bool store_selection(comparison *self, cairn_world *world, const input *file,
                            cairn_cid *root) {
    const char **present = (const char **)resize_or_exit(NULL, self->paths.count, sizeof *present);
    cairn_selection selection;
    bool ok = select_present(self, world, present, &selection);
    if (ok) {
        bool is_empty =
            (self->paths.count && !selection.root_count) || (self->tag && !selection.tag);
        ok =
            is_empty ? store_nothing(self, root) : store_world(self, world, &selection, file, root);
    }
    free((void *)present);
    return ok;
}

static bool store_source(comparison *self, const inputs *files, size_t index, cairn_cid *root) {
    input *file = &files->sources.items[index];
    if (!self->paths.count && !self->tag && file->format == &car_format) {
        return store_car(self->store, file, root);
    }
    /* A sheet as B stands for A with its edits. */
    bool is_edit = index && format_is_sheet(file->format);
    cairn_world *world = is_edit ? source_load_for_edits(files->prelude, files->sources.items, file)
                                 : source_load_alone(files->prelude, file);
    self->of_sheet = world && is_edit ? sheet_apply(cairn_world_host(world), file) : OUTCOME_OK;
    bool ok = world && self->of_sheet != OUTCOME_ERROR && store_selection(self, world, file, root);
    cairn_world_free(world);
    return ok;
}

/* A sheet's edit that conflicts is a difference, though neither root shows it. */
static bool store_sources(const cairn_store *store, const arguments *given, cairn_cid roots[2],
                          bool *has_conflicts) {
    comparison self = {.store = store,
                       .paths = given->options[OPTION_ROOT],
                       .tag = arguments_value(given, OPTION_TAGGED)};
    self.has_lacked_path = resize_or_exit(NULL, self.paths.count, sizeof(bool));
    memset(self.has_lacked_path, 0, self.paths.count * sizeof(bool));
    inputs files;
    bool ok = inputs_read(&files, given) && store_source(&self, &files, 0, &roots[0]) &&
              store_source(&self, &files, 1, &roots[1]);
    *has_conflicts = self.of_sheet == OUTCOME_FOUND;
    inputs_free(&files);
    free(self.has_lacked_path);
    return ok;
}

static bool print_diff(const cairn_store *store, const cairn_cid roots[2], bool as_json) {
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = true);
    cairn_diff *diff;
    cairn_error error;
    if (!succeeded(cairn_diff_new(store, &roots[0], &roots[1], &desc, &diff, &error), &error,
                   NULL)) {
        return false;
    }
    view_print_changes(diff, as_json);
    cairn_diff_free(diff);
    return true;
}

static bool save_tables(const cairn_store *store, const cairn_cid roots[2], const output *target) {
    cairn_aurora_save_desc desc = manifest_save_desc(target->format);
    cairn_snapshot *sides[2] = {0};
    cairn_buffer patch = {0};
    cairn_error error;
    bool ok =
        succeeded(cairn_snapshot_new(store, &roots[0], NULL, &sides[0], &error), &error, NULL) &&
        succeeded(cairn_snapshot_new(store, &roots[1], NULL, &sides[1], &error), &error, NULL) &&
        succeeded(cairn_aurora_write(sides[1], sides[0], &desc, &patch, &error), &error, NULL) &&
        output_save_patch(target, (cairn_bytes){patch.data, patch.size});
    cairn_buffer_free(&patch);
    cairn_snapshot_free(sides[0]);
    cairn_snapshot_free(sides[1]);
    return ok;
}

static bool save_patch(const cairn_store *store, const cairn_cid roots[2], const output *target) {
    if (format_is_manifest(target->format)) {
        return save_tables(store, roots, target);
    }
    cairn_patch *patch;
    cairn_error error;
    bool ok = succeeded(cairn_patch_new(store, &roots[0], &roots[1], NULL, &patch, &error), &error,
                        NULL) &&
              output_save_patch(target, cairn_patch_bytes(patch));
    cairn_patch_free(patch);
    return ok;
}

static outcome run(const arguments *given) {
    output target;
    cairn_store *store = NULL;
    cairn_cid roots[2];
    bool has_conflicts = false;
    cairn_error error;
    bool ok = output_choose_patch(&target, given) &&
              succeeded(cairn_memory_store_new(NULL, &store, &error), &error, NULL) &&
              store_sources(store, given, roots, &has_conflicts) &&
              (output_is_standard(&target) ||
               print_diff(store, roots, arguments_have(given, OPTION_JSON))) &&
              (!target.path || save_patch(store, roots, &target));
    cairn_memory_store_free(store);
    if (!ok) {
        return OUTCOME_ERROR;
    }
    return has_conflicts || memcmp(&roots[0], &roots[1], sizeof *roots) != 0 ? OUTCOME_FOUND
                                                                             : OUTCOME_OK;
}

const command diff_command = {
    .name = "diff",
    .usage = "A B [--json] [-o PATCH] [--root PATH]... [--tagged TAG]",
    .summary = "print what differs between two worlds",
    .details = "Prints each entity that was added, removed, changed, moved, renamed or reordered\n"
               "from A to B, with the old and new value of each member. Exits 0 if the two are\n"
               "the same, and 1 if they differ. With -o it also saves the difference as a patch\n"
               "for 'cairn apply'; with -o - it writes only the patch. The patch is an Aurora\n"
               "manifest if it ends in .toml. If B is a sheet, it prints what that edits in A.",
    .example = "cairn diff scene.car scene.flecs --with types.flecs",
    .options = TAKES(OPTION_JSON) | TAKES(OPTION_OUTPUT) | TAKES(OPTION_WITH) |
               TAKES(OPTION_STRICT) | TAKES(OPTION_ROOT) | TAKES(OPTION_TAGGED) |
               TAKES(OPTION_FORMAT),
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
