/* Going into other code. */
#include "script/frame.h"

#include "base/buffer.h"
#include "script/draft.h"
#include "script/statement.h"

enum {
    TREE_BYTES_PER_BYTE = 16, /* Roughly. */
    CHAIN_STEP_SIZE = 64
};

cairn_status cairn_frame_enter(cairn_run *run, cairn_script_file *file,
                               cairn_definition *definition, cairn_frame_mark *mark) {
    /* A draft's places are offsets in the file that describes it. */
    bool leaves_drafts = run->undeclared_count && file != run->frame.file;
    cairn_status status = leaves_drafts ? cairn_drafts_declare(run) : CAIRN_OK;
    *mark = (cairn_frame_mark){run->frame, cairn_run_enter(run), run->offset, run->depth};
    run->frame = (cairn_frame){.outer = &mark->outer,
                               .file = file,
                               .definition = definition,
                               .first_variable = run->variables.count,
                               .first_using = run->usings.count,
                               .first_shared_part = run->shared_parts.count};
    run->scope = (cairn_scope){.parent = definition ? definition->parent : run->scope.parent,
                               .first_variable = run->variables.count};
    run->source = &file->source;
    run->bindings = file->bindings;
    file->source.error = run->error;
    CAIRN_TRY(status);
    size_t count = definition ? definition->usings.count : 0;
    if (!CAIRN_RESERVE(run->allocator, &run->usings, count)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    if (count) {
        memcpy(run->usings.items + run->usings.count, definition->usings.items,
               count * sizeof *run->usings.items);
        run->usings.count += count;
    }
    return cairn_run_descend(run);
}

/* A step that is there already, as in recursion, is not said again. */
CAIRN_NOINLINE void cairn_chain_add(cairn_run *run, const cairn_definition *definition,
                                    const cairn_source *source, uint32_t offset) {
    char *message = run->error->message;
    if (!source || !run->error->file[0] || run->error->status == CAIRN_ERROR_MEMORY ||
        strlen(message) + CHAIN_STEP_SIZE > sizeof run->error->message) {
        return;
    }
    cairn_error step;
    cairn_text_place at = CAIRN_TEXT_START;
    cairn_source_advance(source, &at, offset);
    if (definition) {
        cairn_error_set(&step, CAIRN_ERROR_SCRIPT, "; in the %s '%s', used at %s:%u:%u",
                        definition->is_template ? "template" : "function",
                        cairn_run_name_of(run, definition->entity), source->name, (unsigned)at.line,
                        (unsigned)at.column);
    } else {
        cairn_error_set(&step, CAIRN_ERROR_SCRIPT, "; included at %s:%u:%u", source->name,
                        (unsigned)at.line, (unsigned)at.column);
    }
    if (!strstr(message, step.message)) {
        cairn_error_set(&step, CAIRN_ERROR_SCRIPT, "%s%s", message, step.message);
        memcpy(message, step.message, sizeof step.message);
    }
}

cairn_status cairn_frame_leave(cairn_run *run, const cairn_frame_mark *mark, cairn_status status) {
    const cairn_definition *definition = run->frame.definition;
    cairn_script_file *outer = mark->outer.file;
    if (status == CAIRN_OK && run->undeclared_count && outer && outer != run->frame.file) {
        status = cairn_drafts_declare(run);
    }
    run->scope.first_variable = run->frame.first_variable;
    cairn_run_leave(run, &mark->scope);
    run->frame = mark->outer;
    run->offset = mark->offset;
    run->depth = mark->depth;
    if (!outer) {
        return status;
    }
    run->source = &outer->source;
    run->bindings = outer->bindings;
    if (status != CAIRN_OK && !(definition && definition->is_template)) {
        cairn_chain_add(run, definition, run->source, mark->offset);
    }
    return status;
}

cairn_status cairn_run_file(cairn_run *run, cairn_script_file *file) {
    cairn_frame_mark mark;
    cairn_status status = cairn_frame_enter(run, file, NULL, &mark);
    if (status == CAIRN_OK) {
        status = cairn_run_statements(run, file->tree.statements);
    }
    return cairn_frame_leave(run, &mark, status);
}

/* ---- Includes ---- */

static bool is_separator(char character) {
    return character == '/' || character == '\\';
}

static cairn_status resolve_path(cairn_run *run, const char *given, cairn_buffer *path) {
    static const char extension[] = ".flecs";
    if (!*given || is_separator(*given) || strchr(given, ':') || strstr(given, "..")) {
        return CAIRN_RUN_FAIL(run, "'include' takes a relative path without '..', not '%s'", given);
    }
    const char *including = run->source->name;
    size_t folder_size = strlen(including);
    while (folder_size && !is_separator(including[folder_size - 1])) {
        folder_size--;
    }
    while (given[0] == '.' && is_separator(given[1])) {
        given += 2;
    }
    cairn_buffer_append(path, including, folder_size);
    cairn_buffer_append_text(path, given);
    size_t size = strlen(given);
    if (size < strlen(extension) || strcmp(given + size - strlen(extension), extension) != 0) {
        cairn_buffer_append_text(path, extension);
    }
    (void)cairn_buffer_terminate(path);
    return cairn_buffer_status(path, run->error);
}

static cairn_status load_included(cairn_run *run, const char *path, cairn_script_file **file) {
    for (const cairn_frame *frame = &run->frame; frame->file; frame = frame->outer) {
        if (strcmp(frame->file->source.name, path) == 0) {
            return CAIRN_RUN_FAIL(run, "%s includes itself, which makes a cycle", path);
        }
    }
    if (!run->loader.load) {
        return CAIRN_RUN_FAIL(run, "cannot include %s: the program has given no loader", path);
    }
    cairn_bytes text = {0};
    const char *failure = run->loader.load(run->loader.context, path, &text);
    if (failure) {
        return CAIRN_RUN_FAIL(run, "cannot include %s: %s", path, failure);
    }
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_FILE));
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, (uint64_t)text.size * TREE_BYTES_PER_BYTE));
    cairn_status status = cairn_file_load(run, path, text.size ? text : cairn_text(""), file);
    if (status == CAIRN_ERROR_SCRIPT) {
        cairn_chain_add(run, NULL, run->source, run->offset);
    }
    return status;
}

cairn_status cairn_run_include(cairn_run *run, const cairn_statement *statement) {
    if (run->frame.definition || run->scope.owner) {
        return CAIRN_RUN_FAIL(run, "'include' belongs at the top level of a script");
    }
    cairn_buffer path = {.allocator = *run->allocator};
    cairn_script_file *file = NULL;
    bool is_loaded = false;
    cairn_status status = resolve_path(run, statement->value->as.text, &path);
    if (status == CAIRN_OK && run->on_include) {
        status = run->on_include(run->include_context, (const char *)path.data, &is_loaded);
    }
    if (status == CAIRN_OK && !is_loaded) {
        status = load_included(run, (const char *)path.data, &file);
    }
    cairn_buffer_free(&path);
    if (status != CAIRN_OK || !file) {
        return status;
    }
    cairn_entity parent = run->scope.parent;
    run->scope.parent = 0;
    status = cairn_run_file(run, file);
    run->scope.parent = parent;
    return status;
}
