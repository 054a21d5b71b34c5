/* git's merge tool: the inspector, on the three versions that git hands over. */
#include "git/git.h"
#include "git/program.h"
#include "git/revision.h"
#include "inspect/session.h"

/* Whichever of these exists names the other side of what git has stopped in. */
static void find_commits(revision *sides) {
    static const char *const others[] = {"MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"};
    text base = {0};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        text parent = {0};
        text_add_format(&parent, "%s^", others[i]);
        base.size = 0;
        bool is_found = i ? git_ask(GIT("rev-parse", "--verify", text_string(&parent)), &base)
                          : git_ask(GIT("merge-base", "HEAD", others[i]), &base);
        text_free(&parent);
        if (is_found) {
            revision_try_commit(&sides[VERSION_BASE], git_answer(&base));
            revision_try_commit(&sides[VERSION_OURS], "HEAD");
            revision_try_commit(&sides[VERSION_THEIRS], others[i]);
            break;
        }
    }
    text_free(&base);
}

static bool load(session *self, revision *sides, const char *const *copies, const char *path) {
    for (version i = 0; i < VERSION_COUNT; i++) {
        if (!revision_read(&sides[i], copies[i], path)) {
            return false;
        }
    }
    const revision *model =
        &sides[sides[VERSION_OURS].file.contents.size ? VERSION_OURS : VERSION_THEIRS];
    if (!revision_is_world(model) || !model->file.format->save) {
        report("%s holds no world that Cairn can write; choose another tool with --tool", path);
        return false;
    }
    self->target = (output){.path = path, .format = model->file.format};
    find_commits(sides);
    for (version i = 0; i < VERSION_COUNT; i++) {
        if (!revision_load(&sides[i], self->store, &self->versions[i].root)) {
            return false;
        }
    }
    return session_start_merge(self, path);
}

outcome git_mergetool(const arguments *given) {
    session self = {.given = given, .store = merging_new_store()};
    revision sides[VERSION_COUNT] = {0};
    bool ok = self.store &&
              load(&self, sides, given->operands.items, given->operands.items[VERSION_COUNT]);
    outcome result = ok ? session_serve(&self) : OUTCOME_ERROR;
    for (version i = 0; i < VERSION_COUNT; i++) {
        revision_free(&sides[i]);
    }
    session_free(&self);
    return result;
}
