/* git's merge driver. It leaves its result in our side's file, and any status but 0 is a conflict.
 */
#include "git/git.h"
#include "git/program.h"
#include "git/revision.h"
#include "merging.h"
#include "platform.h"
#include "view/view.h"

#include <string.h>

typedef struct driver {
    const char *const *copies; /* By version. */
    const char *path;
    const char *marker_size;
    revision sides[VERSION_COUNT];
    cairn_store *store;
    cairn_cid roots[VERSION_COUNT];
    cairn_cid merged;
    live_sides live;
} driver;

static bool merge_worlds(driver *self) {
    static const char *const names[] = {"the common ancestor's", "our", "their"};
    revision_find_commits(self->sides, self->copies[VERSION_THEIRS]);
    for (version i = 0; i < VERSION_COUNT; i++) {
        if (!revision_load(&self->sides[i], self->store, &self->roots[i])) {
            report("%s version of %s does not load, so it cannot be merged by entity", names[i],
                   self->path);
            return false;
        }
    }
    cairn_merge_desc desc =
        CAIRN_DESC(cairn_merge_desc, .choose = merging_note_side, .context = &self->live);
    cairn_error error;
    return merging_succeeded(cairn_merge(self->store, &self->roots[VERSION_BASE],
                                         &self->roots[VERSION_OURS], &self->roots[VERSION_THEIRS],
                                         &desc, &self->merged, &error),
                             &error, self->path);
}

static outcome rewrite(driver *self) {
    const input *model = &self->sides[VERSION_OURS].file;
    model = model->contents.size ? model : &self->sides[VERSION_THEIRS].file;
    output target = {
        .path = self->copies[VERSION_OURS], .format = model->format, .hides_root = true};
    if (!merge_worlds(self)) {
        return OUTCOME_ERROR;
    }
    return merging_save(self->store, &self->merged, &target, self->path, &self->live);
}

/* Returns the number of clashes, or -1 after a report. */
static int leave_line_merge(const driver *self, text *merged) {
    int clashes = git_merge_lines(self->copies, self->marker_size, merged);
    if (clashes < 0) {
        return clashes;
    }
    staged_file staged;
    cairn_bytes contents = {(const uint8_t *)merged->data, merged->size};
    int failure = platform_stage_file(self->copies[VERSION_OURS], contents, &staged);
    failure = failure ? failure : platform_finish_file(&staged, true);
    if (failure) {
        report("cannot write %s: %s", self->copies[VERSION_OURS], strerror(failure));
    }
    return failure ? -1 : clashes;
}

static cairn_diff *compare(const driver *self, const cairn_cid *before, const cairn_cid *after) {
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = true);
    cairn_diff *diff = NULL;
    cairn_error error;
    (void)merging_succeeded(cairn_diff_new(self->store, before, after, &desc, &diff, &error),
                            &error, self->path);
    return diff;
}

/* It frees the diff. */
static void report_changes(cairn_diff *diff) {
    text lines = {0};
    text name = {0};
    for (size_t i = 0; diff && i < cairn_diff_count(diff); i++) {
        view_add_change(&lines, cairn_diff_at(diff, i), &name);
    }
    fputs(lines.size ? text_string(&lines) : "(nothing)\n", stderr);
    text_free(&lines);
    text_free(&name);
    cairn_diff_free(diff);
}

/* The script does not show an unnamed entity's id, so only its content tells which one is meant. */
static void report_unnamed(const driver *self, const cairn_conflicts *conflicts) {
    cairn_diff *contents = NULL;
    revision nothing = {.file.name = self->path};
    revision_recognise(&nothing);
    text lines = {0};
    text name = {0};
    cairn_cid empty;
    if (revision_load(&nothing, self->store, &empty)) {
        contents = compare(self, &empty, &self->merged);
    }
    size_t at = 0;
    for (size_t i = 0; contents && i < cairn_conflicts_count(conflicts); i++) {
        const char *path = cairn_conflicts_at(conflicts, i)->path;
        bool is_wanted = strchr(path, '#') &&
                         !(i && strcmp(path, cairn_conflicts_at(conflicts, i - 1)->path) == 0);
        for (size_t k = at; is_wanted && k < cairn_diff_count(contents); k++) {
            const cairn_difference *entity = cairn_diff_at(contents, k);
            if (strcmp(entity->path, path) == 0) {
                view_add_content(&lines, entity, &name);
                at = k;
                break;
            }
        }
    }
    fputs(text_string(&lines), stderr);
    text_free(&lines);
    text_free(&name);
    cairn_diff_free(contents);
    revision_free(&nothing);
}

/* Says what is wrong with the merge by lines, if anything, given the merge by entity. */
static outcome judge(driver *self, revision *by_lines, bool has_markers) {
    cairn_conflicts *conflicts = merging_find_conflicts(self->store, &self->merged);
    if (!conflicts) {
        return OUTCOME_ERROR;
    }
    outcome result = OUTCOME_FOUND;
    cairn_cid root;
    if (cairn_conflicts_count(conflicts)) {
        merging_report_conflicts(conflicts, &self->live);
        report_unnamed(self, conflicts);
        report("Cairn did not write %s, so it holds git's merge by lines; settle the above in it",
               self->path);
    } else if (has_markers || !revision_load(by_lines, self->store, &root)) {
        report("git's merge of the lines of %s %s, though no entities conflict. Our version needs "
               "these changes:",
               self->path, has_markers ? "has conflict markers" : "does not run");
        report_changes(compare(self, &self->roots[VERSION_OURS], &self->merged));
    } else if (memcmp(&root, &self->merged, sizeof root) != 0) {
        report("git's merge of the lines of %s runs, but not to the world that the two sides' "
               "edits make. That needs these changes:",
               self->path);
        report_changes(compare(self, &root, &self->merged));
    } else {
        result = OUTCOME_OK;
    }
    cairn_conflicts_free(conflicts);
    return result;
}

/* Writing a script anew would lose its comments and templates. */
static outcome merge_lines(driver *self, bool is_world) {
    revision by_lines = {.file.name = self->path, .merged_from = self->sides};
    int clashes = leave_line_merge(self, &by_lines.file.contents);
    revision_recognise(&by_lines);
    outcome result = clashes ? OUTCOME_FOUND : OUTCOME_OK;
    if (clashes < 0) {
        result = OUTCOME_ERROR;
    } else if (is_world) {
        result = merge_worlds(self) ? judge(self, &by_lines, clashes > 0) : OUTCOME_FOUND;
    }
    revision_free(&by_lines);
    return result;
}

outcome git_merge(const arguments *given) {
    words operands = given->operands;
    driver self = {.copies = operands.items,
                   .path = operands.items[VERSION_COUNT],
                   .marker_size = operands.count > 4 ? operands.items[4] : "7",
                   .store = merging_new_store(),
                   .live.names = {"ours", "theirs"}};
    bool ok = self.store != NULL;
    bool is_world = false;
    bool keeps_lines = false;
    for (version i = 0; ok && i < VERSION_COUNT; i++) {
        ok = revision_read(&self.sides[i], self.copies[i], self.path);
        is_world = is_world || (ok && revision_is_world(&self.sides[i]));
        keeps_lines =
            keeps_lines || (ok && i != VERSION_BASE && revision_keeps_its_lines(&self.sides[i]));
    }
    outcome result = OUTCOME_ERROR;
    if (ok) {
        result = is_world && !keeps_lines ? rewrite(&self) : merge_lines(&self, is_world);
    }
    for (version i = 0; i < VERSION_COUNT; i++) {
        revision_free(&self.sides[i]);
    }
    text_free(&self.live.notes);
    cairn_memory_store_free(self.store);
    return result;
}
