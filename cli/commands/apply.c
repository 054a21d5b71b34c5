/* cairn apply: a source as a patch changes it. */
#include "command.h"
#include "manifest_format.h"
#include "output.h"
#include "sheet_format.h"
#include "source.h"

#include <string.h>

static void report_conflict(void *context, const cairn_patch_conflict *conflict) {
    bool needs_dot = conflict->member[0] && conflict->member[0] != '[';
    report("conflict at %s: %s%s%s%s%s", conflict->path, conflict->part, needs_dot ? "." : "",
           conflict->member, conflict->part[0] ? ": " : "", conflict->message);
    ++*(size_t *)context;
}

static cairn_status has_root(const cairn_host *host, cairn_cid wanted, bool *has,
                             cairn_error *error) {
    cairn_cid root;
    cairn_status status = cairn_root(host, NULL, NULL, &root, error);
    *has = status == CAIRN_OK && memcmp(&root, &wanted, sizeof root) == 0;
    return status;
}

/* A patch has no checksum, but on its own first root its second one serves as that. */
static outcome apply(const cairn_host *host, const cairn_patch *patch, const char *name) {
    size_t conflicts = 0;
    cairn_patch_apply_desc desc = CAIRN_DESC(cairn_patch_apply_desc, .on_conflict = report_conflict,
                                             .context = &conflicts, .apply_rest = true);
    bool is_exact;
    bool has_arrived = true;
    cairn_error error;
    if (has_root(host, cairn_patch_before(patch), &is_exact, &error) != CAIRN_OK ||
        cairn_patch_apply(host, patch, &desc, &error) != CAIRN_OK ||
        (is_exact && !conflicts &&
         has_root(host, cairn_patch_after(patch), &has_arrived, &error) != CAIRN_OK)) {
        report_error(&error, name);
        return OUTCOME_ERROR;
    }
    if (!has_arrived) {
        report("%s starts at this source's root, but does not lead to the root that it names; it "
               "may be damaged",
               name);
        return OUTCOME_ERROR;
    }
    return conflicts ? OUTCOME_FOUND : OUTCOME_OK;
}

static outcome apply_tables(const cairn_host *host, const input *file) {
    if (format_is_sheet(file->format)) {
        return sheet_apply(host, file);
    }
    cairn_error error;
    if (manifest_apply(host, file, &error) != CAIRN_OK) {
        report_error(&error, file->name);
        return OUTCOME_ERROR;
    }
    return OUTCOME_OK;
}

static outcome apply_files(const inputs *files, const output *target) {
    const input *file = &files->sources.items[1];
    bool has_tables = format_is_manifest(file->format) || format_is_sheet(file->format);
    cairn_patch *patch = has_tables ? NULL : source_open_patch(file);
    cairn_world *world = NULL;
    if (patch || has_tables) {
        world = source_load_for_edits(files->prelude, files->sources.items, file);
    }
    outcome result = OUTCOME_ERROR;
    if (world) {
        const cairn_host *host = cairn_world_host(world);
        result = patch ? apply(host, patch, file->name) : apply_tables(host, file);
    }
    if (result != OUTCOME_ERROR && !output_save(target, cairn_world_host(world), NULL)) {
        result = OUTCOME_ERROR;
    }
    cairn_world_free(world);
    cairn_patch_free(patch);
    return result;
}

static outcome run(const arguments *given) {
    output target;
    if (!output_choose(&target, given)) {
        return OUTCOME_ERROR;
    }
    inputs files;
    outcome result = inputs_read(&files, given) ? apply_files(&files, &target) : OUTCOME_ERROR;
    inputs_free(&files);
    return result;
}

const command apply_command = {
    .name = "apply",
    .usage = "SOURCE PATCH [-o OUT]",
    .summary = "change a world by a patch or an edited spreadsheet",
    .details = "Applies the patch to the source and prints the new root CID. With -o it also\n"
               "saves the world. A change that does not fit is left out and told on standard\n"
               "error; the rest is applied and saved, and the command exits 1. PATCH comes\n"
               "from 'cairn diff -o', or is any Aurora manifest, or a sheet from 'cairn export'.",
    .example = "cairn apply scene.car edit.patch -o edited.car",
    .options =
        TAKES(OPTION_OUTPUT) | TAKES(OPTION_FORCE) | TAKES(OPTION_WITH) | TAKES(OPTION_FORMAT),
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
