/* Making a world of scripts and snapshot files. */
#include "source.h"

#include "chunks.h"
#include "manifest_format.h"
#include "report.h"

#include <string.h>

static const char *load_included(void *context, const char *path, cairn_bytes *code) {
    input *included = context;
    text_free(&included->contents);
    included->contents = (text){0};
    int failure = included->read_included
                      ? included->read_included(included->context, path, &included->contents)
                      : input_read_file(path, &included->contents);
    *code = input_bytes(included);
    return failure ? strerror(failure) : NULL;
}

/* The place may be in an included file, or in a template of an earlier one. */
static void report_in_its_file(const cairn_error *error, const input *file, input *other) {
    cairn_bytes code = input_bytes(file);
    if (strcmp(error->file, file->name) == 0 || !load_included(other, error->file, &code)) {
        report_script_error(error, file->name, code);
    } else {
        report_error(error, file->name);
    }
}

bool source_use_script(const input *file, script_fn *use, void *context) {
    input included = {.read_included = file->read_included, .context = file->context};
    cairn_script_desc script =
        CAIRN_DESC(cairn_script_desc, .name = file->name, .code = file->contents.data,
                   .code_size = file->contents.size, .loader = {load_included, &included});
    cairn_error error;
    bool ok = use(context, &script, &error) == CAIRN_OK;
    if (!ok) {
        report_in_its_file(&error, file, &included);
    }
    text_free(&included.contents);
    return ok;
}

static cairn_status run_script(void *world, const cairn_script_desc *script, cairn_error *error) {
    return cairn_script_run(world, script, error);
}

static void warn_of_rule(void *file_name, const cairn_error *finding) {
    if (file_name) {
        text line = {0};
        report_add_error(&line, finding, file_name);
        report("warning: %s", text_string(&line));
        text_free(&line);
    }
}

static cairn_rule_desc rules_for(const input *file, const cairn_snapshot_desc *desc) {
    return CAIRN_DESC(cairn_rule_desc, .on_broken = warn_of_rule,
                      .context = desc ? NULL : (void *)file->name);
}

static cairn_status restore(cairn_world *world, const cairn_snapshot *snapshot, const input *file,
                            const cairn_snapshot_desc *desc, cairn_error *error) {
    cairn_status status = CAIRN_OK;
    if (file->format == &car_format) {
        status = desc ? chunks_check(snapshot, input_bytes(file), desc, error)
                      : chunks_keep(snapshot, input_bytes(file), error);
    }
    cairn_rule_desc rules = rules_for(file, desc);
    return status == CAIRN_OK
               ? cairn_restore(cairn_world_host(world), snapshot,
                               &CAIRN_DESC(cairn_restore_desc, .rules = &rules), error)
               : status;
}

cairn_status source_restore(cairn_world *world, const input *file, const cairn_snapshot_desc *desc,
                            cairn_cid *root, cairn_error *error) {
    if (file->format->load) {
        cairn_rule_desc rules = rules_for(file, desc);
        if (root) {
            *root = (cairn_cid){0};
        }
        return file->format->load(&(load_request){cairn_world_host(world), file->name,
                                                  input_bytes(file), &rules, root, file, 1},
                                  error);
    }
    cairn_buffer room = {0};
    cairn_bytes bytes;
    cairn_snapshot *snapshot = NULL;
    cairn_status status = file->format->unpack(input_bytes(file), &room, &bytes, error);
    if (status == CAIRN_OK) {
        /* Such a file has no blocks to go on past, so its one finding is the error. */
        status = cairn_snapshot_open(bytes, file->format->locate ? NULL : desc, &snapshot, error);
    }
    if (status == CAIRN_OK && root) {
        *root = cairn_snapshot_root(snapshot);
    }
    if (status == CAIRN_OK && world) {
        status = restore(world, snapshot, file, desc, error);
    }
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&room);
    if (status != CAIRN_OK && file->format->locate) {
        file->format->locate(input_bytes(file), NULL, error);
    }
    return status;
}

input_list source_first_run(input_list files) {
    size_t count = 1;
    while (count < files.count && format_is_manifest(files.items[0].format) &&
           format_is_manifest(files.items[count].format)) {
        count++;
    }
    return (input_list){files.items, count};
}

cairn_status source_restore_run(cairn_world *world, input_list run, const cairn_snapshot_desc *desc,
                                cairn_error *error) {
    if (run.count == 1) {
        return source_restore(world, run.items, desc, NULL, error);
    }
    cairn_rule_desc rules = rules_for(run.items, desc);
    return run.items->format->load(&(load_request){.host = cairn_world_host(world),
                                                   .rules = &rules,
                                                   .inputs = run.items,
                                                   .input_count = run.count},
                                   error);
}

bool source_add(cairn_world *world, const input *file) {
    if (file->format == &script_format) {
        return source_use_script(file, run_script, world);
    }
    cairn_error error;
    if (source_restore(world, file, NULL, NULL, &error) != CAIRN_OK) {
        report_error(&error, file->name);
        return false;
    }
    return true;
}

static bool add_all(cairn_world *world, input_list files) {
    for (size_t i = 0; i < files.count;) {
        input_list run = source_first_run((input_list){files.items + i, files.count - i});
        cairn_error error;
        if (run.count == 1 && !source_add(world, run.items)) {
            return false;
        }
        if (run.count > 1 && source_restore_run(world, run, NULL, &error) != CAIRN_OK) {
            report_error(&error, NULL);
            return false;
        }
        i += run.count;
    }
    return true;
}

static bool end_prelude(cairn_world *world) {
    if (cairn_world_end_prelude(world) != CAIRN_OK) {
        report_error(cairn_world_error(world), NULL);
        return false;
    }
    return true;
}

static cairn_world *load(input_list prelude, input_list sources, bool is_alone) {
    cairn_world *world = NULL;
    cairn_error error;
    if (cairn_world_new(NULL, &world, &error) != CAIRN_OK) {
        report_error(&error, NULL);
        return NULL;
    }
    manifest_start_world(is_alone);
    if (!add_all(world, prelude) || !end_prelude(world) || !add_all(world, sources)) {
        cairn_world_free(world);
        return NULL;
    }
    return world;
}

cairn_world *source_load(input_list prelude, input_list sources) {
    return load(prelude, sources, false);
}

static bool needs_types(const input *file) {
    const format *kind = file->format;
    return kind == &script_format || (kind->needs_types && kind->needs_types(input_bytes(file)));
}

cairn_world *source_load_for_edits(input_list prelude, input *source, const input *edits) {
    bool is_needed = prelude.count && (needs_types(source) || (edits && needs_types(edits)));
    return load(is_needed ? prelude : (input_list){0}, (input_list){source, 1}, true);
}

cairn_world *source_load_alone(input_list prelude, input *source) {
    return source_load_for_edits(prelude, source, NULL);
}

cairn_world *source_load_arguments(const arguments *given) {
    inputs files;
    cairn_world *world =
        inputs_read(&files, given) ? source_load(files.prelude, files.sources) : NULL;
    inputs_free(&files);
    return world;
}

bool source_is_patch(const inputs *files) {
    return files->sources.count == 1 && files->sources.items->format == &patch_format;
}

cairn_patch *source_open_patch(const input *file) {
    cairn_patch *patch = NULL;
    cairn_error error;
    if (patch_format.recognise(input_bytes(file)) != LIKENESS_CERTAIN) {
        report("%s is not a patch; 'cairn diff A B -o PATCH' makes one", file->name);
    } else if (cairn_patch_open(input_bytes(file), NULL, &patch, &error) != CAIRN_OK) {
        report_error(&error, file->name);
    }
    return patch;
}

cairn_status source_find_tag(cairn_world *world, const char *path, cairn_entity *tag,
                             cairn_error *error) {
    const cairn_host *host = cairn_world_host(world);
    cairn_status status = cairn_path_find(host, path, tag, error);
    if (status == CAIRN_ERROR_NOT_FOUND) {
        text in_core = {0};
        text_add_format(&in_core, "flecs.core.%s", path);
        status =
            cairn_path_find(host, text_string(&in_core), tag, NULL) == CAIRN_OK ? CAIRN_OK : status;
        text_free(&in_core);
    }
    return status;
}

bool source_select(cairn_world *world, const arguments *given, cairn_selection *selection) {
    words roots = given->options[OPTION_ROOT];
    *selection = CAIRN_DESC(cairn_selection, .roots = roots.items, .root_count = roots.count);
    const char *tag = arguments_value(given, OPTION_TAGGED);
    cairn_error error;
    if (tag && source_find_tag(world, tag, &selection->tag, &error) != CAIRN_OK) {
        report("--tagged %s: %s", tag, error.message);
        return false;
    }
    return true;
}
