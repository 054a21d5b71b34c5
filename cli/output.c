/* Saving a world where -o says, for every command whose result is a root. */
#include "output.h"

#include "console.h"
#include "manifest_format.h"
#include "platform.h"
#include "repo/repository.h"
#include "report.h"

#include "cairn/script_writer.h"

#include <stdlib.h>
#include <string.h>

bool output_is_standard(const output *target) {
    return target->path && strcmp(target->path, "-") == 0;
}

/* A file that cannot be read may be anything. An editor may have added a byte order mark. */
static bool is_written_by_hand(const char *path) {
    static const char mark[] = "\xef\xbb\xbf";
    char start[sizeof mark + sizeof CAIRN_SCRIPT_HEADING] = {0};
    if (!platform_has_contents(path)) {
        return false;
    }
    FILE *file = fopen(path, "rb");
    if (file) {
        (void)!fread(start, 1, sizeof start - 1, file);
        (void)fclose(file);
    }
    size_t skipped = strncmp(start, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    return strncmp(start + skipped, CAIRN_SCRIPT_HEADING, strlen(CAIRN_SCRIPT_HEADING)) != 0;
}

static bool spares_repositories(const output *target) {
    if (target->path && !output_is_standard(target) && repository_is_named(target->path)) {
        report("cannot write %s: it is a repository; 'cairn commit' adds a version to one",
               target->path);
        return false;
    }
    return true;
}

bool output_choose(output *target, const arguments *given) {
    *target = (output){.path = arguments_value(given, OPTION_OUTPUT)};
    if (!target->path) {
        return true;
    }
    const char *name = arguments_value(given, OPTION_FORMAT);
    const format *stated = name ? format_named(name) : NULL;
    if ((name && !stated) || !spares_repositories(target)) {
        return false;
    }
    const format *implied = output_is_standard(target) ? &car_format : format_of_path(target->path);
    target->format = stated && stated->save ? stated : implied;
    /* --format does not get past this, so a slip cannot put a snapshot in a script's place. */
    if ((implied == &script_format || target->format == &script_format) &&
        !output_is_standard(target) && !arguments_have(given, OPTION_FORCE) &&
        is_written_by_hand(target->path)) {
        report("cannot write %s: Cairn did not write this script; use --force to overwrite it",
               target->path);
        return false;
    }
    if (!target->format) {
        report("cannot tell the format of %s; end it in .cairn, .car, .cbor, .json, .toml or "
               ".flecs, or use --format",
               target->path);
        return false;
    }
    if (output_is_standard(target) && target->format->is_binary && platform_is_terminal(stdout)) {
        report("a %s file is binary; redirect standard output, or use --format json",
               target->format->extension);
        return false;
    }
    return true;
}

static void print_root(FILE *stream, const cairn_cid *root) {
    char spelled[CAIRN_CID_TEXT_SIZE];
    if (root) {
        fprintf(stream, "%s\n", cairn_cid_format(root, spelled));
    }
}

static bool write_standard_output(cairn_bytes contents, const cairn_cid *root) {
    (void)console_write(contents);
    if (!console_flush()) {
        return false;
    }
    print_root(stderr, root);
    return true;
}

static bool is_written(const char *path, int failure) {
    if (failure) {
        report("cannot write %s: %s", path, strerror(failure));
    }
    return !failure;
}

/* The root is printed before any rename, so that failing to print it also leaves the old files. */
bool output_write(const output *target, cairn_bytes contents, const cairn_cid *root,
                  output_file *others, size_t other_count) {
    if (output_is_standard(target)) {
        return write_standard_output(contents, root);
    }
    staged_file *staged = resize_or_exit(NULL, other_count + 1, sizeof *staged);
    size_t count = 0;
    bool ok = true;
    for (; ok && count < other_count; count += ok) {
        const char *path = text_string(&others[count].path);
        const text *own = &others[count].contents;
        ok = is_written(
            path, platform_stage_file(path, (cairn_bytes){(const uint8_t *)own->data, own->size},
                                      &staged[count]));
    }
    if (ok) {
        ok = is_written(target->path, platform_stage_file(target->path, contents, &staged[count]));
        count += ok;
    }
    if (ok) {
        print_root(stdout, target->hides_root ? NULL : root);
        ok = console_flush();
    }
    size_t failed = 0;
    int failure = platform_finish_files(staged, count, ok, &failed);
    const char *path = failed < other_count ? text_string(&others[failed].path) : target->path;
    ok = is_written(path, failure) && ok;
    free(staged);
    return ok;
}

bool output_save(const output *target, const cairn_host *host, const cairn_selection *selection) {
    cairn_buffer file = {0};
    cairn_cid root;
    cairn_error error;
    cairn_status status = target->path ? target->format->save(host, selection, &file, &root, &error)
                                       : cairn_root(host, selection, NULL, &root, &error);
    cairn_bytes contents = {file.data, file.size};
    bool ok = status == CAIRN_OK;
    if (!ok) {
        report_error(&error, NULL);
    } else if (!target->path) {
        print_root(stdout, &root);
    } else {
        ok = output_write(target, contents, &root, NULL, 0);
    }
    cairn_buffer_free(&file);
    return ok;
}

bool output_choose_patch(output *target, const arguments *given) {
    *target = (output){.path = arguments_value(given, OPTION_OUTPUT), .format = &patch_format};
    const char *name = target->path ? arguments_value(given, OPTION_FORMAT) : NULL;
    const format *implied = target->path ? format_of_path(target->path) : NULL;
    const format *wanted = name ? format_named(name) : implied;
    if ((name && !wanted) || !spares_repositories(target)) {
        return false;
    }
    target->format = wanted && format_is_manifest(wanted) ? wanted : target->format;
    if (implied == &script_format) {
        report("cannot write %s: a patch is not a script", target->path);
        return false;
    }
    for (size_t i = 0; target->path && !output_is_standard(target) && i < given->operands.count;
         i++) {
        if (platform_is_same_file(target->path, given->operands.items[i])) {
            report("cannot write %s: the patch would replace one of its own sources", target->path);
            return false;
        }
    }
    if (output_is_standard(target) && target->format->is_binary && platform_is_terminal(stdout)) {
        report("a patch is binary; redirect standard output");
        return false;
    }
    return true;
}

bool output_save_patch(const output *target, cairn_bytes patch) {
    return output_write(target, patch, NULL, NULL, 0);
}
