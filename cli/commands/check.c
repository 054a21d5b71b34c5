/* cairn check: what is wrong with a source. */
#include "command.h"
#include "console.h"
#include "source.h"

#include <string.h>

typedef struct findings {
    const char *file;
    size_t count;
} findings;

static void print_finding(void *context, const cairn_error *finding) {
    findings *found = context;
    if (finding->status == CAIRN_ERROR_MEMORY) {
        return;
    }
    text line = {0};
    report_add_error(&line, finding, found->file);
    text_add(&line, "\n");
    (void)console_print(&line);
    text_free(&line);
    found->count++;
}

static outcome judge(cairn_status status, const cairn_error *error, findings *found) {
    if (status == CAIRN_OK) {
        return OUTCOME_OK;
    }
    if (status == CAIRN_ERROR_MEMORY) {
        report_error(error, found->file);
        return OUTCOME_ERROR;
    }
    if (!found->count) {
        print_finding(found, error);
    }
    return OUTCOME_FOUND;
}

/* Judges the world's values, and its root, which must be `expected` unless that is NULL. */
static outcome check_root(cairn_world *world, const cairn_cid *expected, findings *found) {
    cairn_cid root;
    cairn_error error;
    cairn_rule_desc rules =
        CAIRN_DESC(cairn_rule_desc, .on_broken = print_finding, .context = found);
    cairn_status status = cairn_validate(cairn_world_host(world), NULL, &rules, &root, &error);
    if (status == CAIRN_OK && expected && memcmp(&root, expected, sizeof root) != 0) {
        char spelled[2][CAIRN_CID_TEXT_SIZE];
        status = CAIRN_ERROR_FORMAT;
        error = (cairn_error){.status = status};
        snprintf(error.message, sizeof error.message, "its root is %s, but it restores to %s",
                 cairn_cid_format(expected, spelled[0]), cairn_cid_format(&root, spelled[1]));
    }
    if (status != CAIRN_OK && found->count) {
        print_finding(found, &error);
    }
    return status == CAIRN_OK && found->count ? OUTCOME_FOUND : judge(status, &error, found);
}

static outcome check_restore(cairn_world *world, cairn_cid *root, const input *file,
                             findings *found) {
    cairn_snapshot_desc desc =
        CAIRN_DESC(cairn_snapshot_desc, .on_finding = print_finding, .context = found);
    cairn_error error;
    return judge(source_restore(world, file, &desc, root, &error), &error, found);
}

/* Only in an empty world does a snapshot give its own root. */
static outcome check_alone(const input *file) {
    cairn_world *world = source_load((input_list){0}, (input_list){0});
    findings found = {.file = file->name};
    cairn_cid root;
    outcome result = world ? check_restore(world, &root, file, &found) : OUTCOME_ERROR;
    if (result == OUTCOME_OK) {
        result = check_root(world, &root, &found);
    }
    cairn_world_free(world);
    return result;
}

static outcome check_together(const inputs *files) {
    cairn_world *world = source_load(files->prelude, (input_list){0});
    outcome result = world ? OUTCOME_OK : OUTCOME_ERROR;
    findings found = {0};
    cairn_snapshot_desc desc =
        CAIRN_DESC(cairn_snapshot_desc, .on_finding = print_finding, .context = &found);
    for (input_list rest = files->sources; result == OUTCOME_OK && rest.count;) {
        input_list run = source_first_run(rest);
        cairn_error error;
        found.file = run.items->name;
        if (run.items->format != &script_format) {
            result = judge(source_restore_run(world, run, &desc, &error), &error, &found);
        } else if (!source_add(world, run.items)) {
            result = OUTCOME_ERROR;
        }
        rest = (input_list){rest.items + run.count, rest.count - run.count};
    }
    if (result == OUTCOME_OK) {
        found.file = files->sources.count == 1 ? found.file : NULL;
        result = check_root(world, NULL, &found);
    }
    cairn_world_free(world);
    return result;
}

static outcome check_patch(const input *file) {
    cairn_patch *patch;
    cairn_error error;
    cairn_status status = cairn_patch_open(input_bytes(file), NULL, &patch, &error);
    cairn_patch_free(patch);
    return judge(status, &error, &(findings){.file = file->name});
}

static outcome check_sources(const inputs *files) {
    if (source_is_patch(files)) {
        return check_patch(files->sources.items);
    }
    for (size_t i = 0; i < files->sources.count; i++) {
        const input *file = &files->sources.items[i];
        /* These state no root, and may depend on the other files. */
        if (file->format == &script_format || file->format->needs_types) {
            continue;
        }
        outcome result = check_alone(file);
        if (result != OUTCOME_OK || files->sources.count + files->prelude.count == 1) {
            return result;
        }
    }
    return check_together(files);
}

static outcome run(const arguments *given) {
    inputs files;
    outcome result = inputs_read(&files, given) ? check_sources(&files) : OUTCOME_ERROR;
    inputs_free(&files);
    return result;
}

const command check_command = {
    .name = "check",
    .usage = "SOURCE...",
    .summary = "find damaged blocks and invalid content",
    .details = "Reads each snapshot from end to end, restores it and compares the roots, then\n"
               "loads all the sources into one world. Prints each damaged block, each blob with\n"
               "a missing chunk and each broken rule, or else the first other fault, and exits\n"
               "1. Prints nothing and exits 0 if all is well. A file that cannot be read or\n"
               "recognised, or a script that does not run, is an error: it exits 2.",
    .example = "cairn check scene.car",
    .options = TAKES(OPTION_WITH) | TAKES(OPTION_STRICT) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
