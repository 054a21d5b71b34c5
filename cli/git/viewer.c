/* Showing worlds in git's diffs. git gives up on all files if this fails on one, so a file that
 * does not load is shown by lines. */
#include "console.h"
#include "git/git.h"
#include "git/program.h"
#include "git/revision.h"
#include "merging.h"
#include "view/view.h"

#include <string.h>

/* The operands that git gives an external diff. The last comes only with a rename. */
enum {
    PATH,
    OLD_COPY,
    OLD_MODE = 3,
    NEW_COPY,
    NEW_MODE = 6,
    NEW_PATH
};

/* Returns how many entities differ, and zero if that cannot be told. */
static size_t print_entities(revision sides[2]) {
    cairn_store *store = merging_new_store();
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = true);
    cairn_diff *diff = NULL;
    cairn_cid roots[2];
    cairn_error error;
    size_t count = 0;
    revision_try_commit(&sides[0], "HEAD");
    if (store && revision_load(&sides[0], store, &roots[0]) &&
        revision_load(&sides[1], store, &roots[1]) &&
        merging_succeeded(cairn_diff_new(store, &roots[0], &roots[1], &desc, &diff, &error), &error,
                          sides[1].file.name)) {
        count = cairn_diff_count(diff);
        view_print_changes(diff, false);
    }
    cairn_diff_free(diff);
    cairn_memory_store_free(store);
    return count;
}

/* git's own heading would name the temporary copies. */
static bool print_lines(const char *const *operands, const char *new_path) {
    text printed = {0};
    int status = git_run(GIT("--no-pager", "diff", "--no-index", "--no-ext-diff", "--no-textconv",
                             "--", operands[OLD_COPY], operands[NEW_COPY]),
                         &printed);
    const char *hunks = strstr(text_string(&printed), "@@ -");
    text out = {0};
    if (hunks) {
        while (hunks > printed.data && hunks[-1] != '\n') {
            hunks--;
        }
        text_add(&out, "--- a/");
        text_add_visible(&out, operands[PATH]);
        text_add(&out, "\n+++ b/");
        text_add_visible(&out, new_path);
        text_add(&out, "\n");
        text_add_bytes(&out, hunks, printed.size - (size_t)(hunks - printed.data));
    } else if (strstr(printed.data, "\nBinary files ")) {
        text_add(&out, "Binary files differ\n");
    }
    (void)console_print(&out);
    text_free(&out);
    text_free(&printed);
    return status == 0 || status == 1;
}

static void print_heading(const char *const *operands, const char *new_path) {
    text out = {0};
    text_add(&out, "diff --cairn a/");
    text_add_visible(&out, operands[PATH]);
    text_add(&out, " b/");
    text_add_visible(&out, new_path);
    if (strcmp(operands[OLD_MODE], ".") == 0) {
        text_add_format(&out, "\nnew file mode %s", operands[NEW_MODE]);
    } else if (strcmp(operands[NEW_MODE], ".") == 0) {
        text_add_format(&out, "\ndeleted file mode %s", operands[OLD_MODE]);
    } else if (strcmp(operands[OLD_MODE], operands[NEW_MODE]) != 0) {
        text_add_format(&out, "\nold mode %s\nnew mode %s", operands[OLD_MODE], operands[NEW_MODE]);
    }
    text_add(&out, "\n");
    (void)console_print(&out);
    (void)console_flush();
    text_free(&out);
}

outcome git_diff(const arguments *given) {
    const char *const *operands = given->operands.items;
    if (given->operands.count <= NEW_MODE) {
        text line = {0};
        text_add_visible(&line, operands[PATH]);
        printf("* Unmerged path %s\n", text_string(&line));
        text_free(&line);
        return OUTCOME_OK;
    }
    const char *new_path = operands[given->operands.count > NEW_PATH ? NEW_PATH : PATH];
    revision sides[2] = {0};
    bool ok = revision_read(&sides[0], operands[OLD_COPY], operands[PATH]) &&
              revision_read(&sides[1], operands[NEW_COPY], new_path);
    if (ok) {
        print_heading(operands, new_path);
        bool is_world = revision_is_world(&sides[0]) || revision_is_world(&sides[1]);
        bool is_all_told = is_world && print_entities(sides) &&
                           !revision_keeps_its_lines(&sides[0]) &&
                           !revision_keeps_its_lines(&sides[1]);
        ok = is_all_told || print_lines(operands, new_path);
    }
    revision_free(&sides[0]);
    revision_free(&sides[1]);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

outcome git_text(const arguments *given) {
    const char *path = given->operands.items[0];
    revision self;
    bool ok = revision_read(&self, path, path);
    cairn_bytes bytes = input_bytes(&self.file);
    bool is_binary_world = ok && revision_is_world(&self) && self.file.format->is_binary;
    cairn_world *world = is_binary_world ? source_load_alone((input_list){0}, &self.file) : NULL;
    if (world) {
        ok = view_print_tree(cairn_world_host(world));
    } else if (ok && bytes.size && memchr(bytes.data, '\0', bytes.size)) {
        char spelled[CAIRN_CID_TEXT_SIZE];
        cairn_cid digest = cairn_cid_of(CAIRN_CODEC_RAW, bytes);
        printf("Binary file of %zu bytes, %s\n", bytes.size, cairn_cid_format(&digest, spelled));
    } else {
        ok = ok && console_write(bytes);
    }
    cairn_world_free(world);
    revision_free(&self);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}
