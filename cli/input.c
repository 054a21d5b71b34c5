/* The files that a command line names, read into memory. */
#include "input.h"

#include "dialect.h"
#include "names.h"
#include "net/connection.h"
#include "repo/repository.h"
#include "repo/version_source.h"
#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cairn_bytes input_bytes(const input *file) {
    return (cairn_bytes){(const uint8_t *)file->contents.data, file->contents.size};
}

static bool is_standard_input(const char *path) {
    return strcmp(path, "-") == 0;
}

/* Returns zero or an errno value. */
static int read_stream(FILE *stream, text *contents) {
    char chunk[1 << 16];
    size_t size = sizeof chunk;
    while (size == sizeof chunk) {
        size = fread(chunk, 1, sizeof chunk, stream);
        if (ferror(stream)) {
            return errno ? errno : EIO;
        }
        text_add_bytes(contents, chunk, size);
    }
    (void)text_string(contents);
    return 0;
}

int input_read_file(const char *path, text *contents) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return errno;
    }
    int failure = read_stream(stream, contents);
    (void)fclose(stream);
    return failure;
}

bool input_read_text(input *file, const char *path) {
    *file = (input){.name = is_standard_input(path) ? "<stdin>" : path};
    int failure = is_standard_input(path) ? read_stream(stdin, &file->contents)
                                          : input_read_file(path, &file->contents);
    if (failure) {
        report("cannot read %s: %s", file->name, strerror(failure));
    }
    return !failure;
}

static bool read_input(input *file, const char *path, const format *stated) {
    if (!is_standard_input(path) && repository_is_named(path)) {
        return version_source_open(file, path);
    }
    if (connection_is_to_server(path)) {
        *file = (input){.name = path, .format = format_named("car")};
        return connection_read_snapshot(path, &file->contents);
    }
    if (!input_read_text(file, path)) {
        return false;
    }
    file->format = stated ? stated : format_of_file(path, input_bytes(file));
    if (!file->format) {
        report("%s is neither a script nor a snapshot (archive, CAR, CBOR, JSON or Aurora)",
               file->name);
    }
    return file->format != NULL;
}

static bool read_list(input_list *list, words paths, const format *stated) {
    list->items = resize_or_exit(NULL, paths.count, sizeof *list->items);
    for (size_t i = 0; i < paths.count; i++) {
        if (!read_input(&list->items[list->count++], paths.items[i], stated)) {
            return false;
        }
    }
    return true;
}

static size_t count_standard_inputs(words paths) {
    size_t count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        count += is_standard_input(paths.items[i]);
    }
    return count;
}

/* --format is about the output if there is one and it can be. */
static bool find_stated_format(const arguments *given, const format **stated) {
    const char *name = arguments_value(given, OPTION_FORMAT);
    const format *named = name ? format_named(name) : NULL;
    *stated = named && named->save && arguments_have(given, OPTION_OUTPUT) ? NULL : named;
    return named || !name;
}

bool inputs_are_scripts(input_list files, const char *taker) {
    for (size_t i = 0; i < files.count; i++) {
        if (files.items[i].format != &script_format) {
            report("%s takes a script, and %s is a snapshot", taker, files.items[i].name);
            return false;
        }
    }
    return true;
}

static bool keep_to_dialect(const inputs *files) {
    bool prelude_passes = dialect_check(files->prelude, stderr) == OUTCOME_OK;
    return dialect_check(files->sources, stderr) == OUTCOME_OK && prelude_passes;
}

bool inputs_read(inputs *files, const arguments *given) {
    *files = (inputs){0};
    words prelude = given->options[OPTION_WITH];
    if (count_standard_inputs(prelude) + count_standard_inputs(given->operands) +
            count_standard_inputs(given->options[OPTION_RULES]) +
            count_standard_inputs(given->options[OPTION_NAMES]) >
        1) {
        report("standard input (-) can be read only once");
        return false;
    }
    const format *stated = NULL;
    return find_stated_format(given, &stated) && names_read(given) &&
           read_list(&files->prelude, prelude, NULL) &&
           inputs_are_scripts(files->prelude, "--with") &&
           read_list(&files->sources, given->operands, stated) &&
           (!arguments_have(given, OPTION_STRICT) || keep_to_dialect(files));
}

static void free_list(input_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        text_free(&list->items[i].contents);
    }
    free(list->items);
}

void inputs_free(inputs *files) {
    free_list(&files->prelude);
    free_list(&files->sources);
}
