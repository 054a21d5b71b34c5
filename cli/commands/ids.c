/* cairn ids --pin: lasting ids for the unnamed entities of a script. */
#include "command.h"
#include "console.h"
#include "dialect.h"
#include "platform.h"
#include "source.h"

#include "cairn/snapshot.h"

#include <string.h>

typedef struct pinning {
    cairn_world *world;
    dialect_printer *findings;
    cairn_buffer result;
} pinning;

static cairn_status pin_script(void *context, const cairn_script_desc *script, cairn_error *error) {
    pinning *job = context;
    return cairn_script_pin(job->world, script, dialect_print, job->findings, &job->result, error);
}

static bool pin(input_list prelude, const input *file, dialect_printer *findings, text *pinned) {
    pinning job = {.world = source_load(prelude, (input_list){0}), .findings = findings};
    bool ok = job.world && source_use_script(file, pin_script, &job);
    if (job.result.size) {
        text_add_bytes(pinned, job.result.data, job.result.size);
    }
    (void)text_string(pinned);
    cairn_buffer_free(&job.result);
    cairn_world_free(job.world);
    return ok;
}

static bool find_root(input_list prelude, input *file, cairn_cid *root) {
    cairn_world *world = source_load(prelude, (input_list){file, 1});
    cairn_error error;
    bool ok = world && cairn_root(cairn_world_host(world), NULL, NULL, root, &error) == CAIRN_OK;
    if (world && !ok) {
        report_error(&error, file->name);
    }
    cairn_world_free(world);
    return ok;
}

/* An entity that cannot be pinned gets another id if it refers to one that now is. */
static bool keeps_root(input_list prelude, input *before, input *after) {
    cairn_cid roots[2];
    if (!find_root(prelude, before, &roots[0])) {
        return false;
    }
    if (!find_root(prelude, after, &roots[1]) || memcmp(&roots[0], &roots[1], sizeof *roots) != 0) {
        report("cannot pin %s without changing its root; give names to the entities that loops, "
               "templates and 'new' refer to",
               before->name);
        return false;
    }
    return true;
}

static bool write_file(const char *path, cairn_bytes contents) {
    staged_file staged;
    int failure = platform_stage_file(path, contents, &staged);
    failure = failure ? failure : platform_finish_file(&staged, true);
    if (failure) {
        report("cannot write %s: %s", path, strerror(failure));
    }
    return !failure;
}

static outcome pin_file(const char *path, const inputs *files) {
    input *before = &files->sources.items[0];
    input after = {.name = before->name, .format = before->format};
    bool is_filter = strcmp(path, "-") == 0;
    dialect_printer findings = {.stream = is_filter ? stderr : stdout};
    bool ok = pin(files->prelude, before, &findings, &after.contents);
    bool differs = after.contents.size != before->contents.size;
    ok = ok && (!differs || keeps_root(files->prelude, before, &after));
    if (ok && is_filter) {
        ok = console_write(input_bytes(&after));
    } else if (ok && differs) {
        ok = console_flush() && write_file(path, input_bytes(&after));
    }
    text_free(&after.contents);
    if (!ok) {
        return OUTCOME_ERROR;
    }
    return findings.count ? OUTCOME_FOUND : OUTCOME_OK;
}

static outcome run(const arguments *given) {
    if (!arguments_have(given, OPTION_PIN)) {
        report("ids needs --pin, which rewrites the script; 'cairn show --json' lists ids");
        return OUTCOME_ERROR;
    }
    inputs files;
    outcome result = inputs_read(&files, given) && inputs_are_scripts(files.sources, "ids")
                         ? pin_file(given->operands.items[0], &files)
                         : OUTCOME_ERROR;
    inputs_free(&files);
    return result;
}

const command ids_command = {
    .name = "ids",
    .usage = "--pin SCRIPT",
    .summary = "give a script's unnamed entities lasting ids",
    .details = "Adds a sync.Id to each unnamed entity, with the id that it has now, so that it\n"
               "keeps that id when it is edited. The root and all other bytes stay the same.\n"
               "What a loop or template makes more than once cannot be pinned: it is listed,\n"
               "and the exit status is 1. With - the script goes to standard output.",
    .example = "cairn ids --pin scene.flecs --with types.flecs",
    .options = TAKES(OPTION_PIN) | TAKES(OPTION_WITH) | TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
