/* cairn check: what is wrong with a source. */
#include "command.h"
#include "console.h"
#include "source.h"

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

static outcome check_source(cairn_world *world, const input *file) {
    if (file->format == &script_format) {
        return source_add(world, file) ? OUTCOME_OK : OUTCOME_ERROR;
    }
    findings found = {.file = file->name};
    cairn_read_desc desc =
        CAIRN_DESC(cairn_read_desc, .on_finding = print_finding, .context = &found);
    cairn_error error;
    return judge(source_restore(world, file, &desc, &error), &error, &found);
}

static outcome check_sources(cairn_world *world, input_list sources) {
    for (size_t i = 0; i < sources.count; i++) {
        outcome result = check_source(world, &sources.items[i]);
        if (result != OUTCOME_OK) {
            return result;
        }
    }
    findings found = {.file = sources.items[sources.count - 1].name};
    cairn_cid root;
    cairn_error error;
    return judge(cairn_root(cairn_world_host(world), NULL, NULL, &root, &error), &error, &found);
}

static outcome run(const arguments *given) {
    inputs files;
    cairn_world *world =
        inputs_read(&files, given) ? source_load(files.prelude, (input_list){0}) : NULL;
    outcome result = world ? check_sources(world, files.sources) : OUTCOME_ERROR;
    cairn_world_free(world);
    inputs_free(&files);
    return result;
}

const command check_command = {
    .name = "check",
    .usage = "SOURCE...",
    .summary = "find damaged blocks and invalid content",
    .details = "Reads the sources from end to end into one world. Prints each damaged block, or\n"
               "else the first missing block or invalid content, and exits 1. Prints nothing and\n"
               "exits 0 if all is well. A file that cannot be read or recognised, or a script\n"
               "that does not run, is an error: it exits 2.",
    .example = "cairn check scene.car",
    .options = TAKES(OPTION_WITH) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
