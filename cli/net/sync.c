/* cairn clone and cairn sync: exchanging changes with a remote. */
#include "cairn/access.h"
#include "cairn/snapshot.h"
#include "cairn/world.h"
#include "command.h"
#include "console.h"
#include "net/progress.h"
#include "platform.h"
#include "repo/repository.h"

#include <errno.h>
#include <string.h>

enum {
    FOLLOW_INTERVAL = 100, /* Milliseconds between looks for what has been committed here. */
    RETRY_INTERVALS = 10,
    MAX_REFUSALS_SHOWN = 20
};

typedef struct job {
    const arguments *given;
    repository self;
    connection link;
    progress shown;
    cairn_sync_report report;
    size_t refusals;
    cairn_error first_refusal;
    bool is_too_shallow; /* A change was refused here as being from before the cut. */
    text told;           /* The heads when void changes were last looked for. */
    size_t void_count;
} job;

static void close_job(job *work) {
    text_free(&work->told);
    connection_close(&work->link);
    repository_close(&work->self);
}

static bool show_progress(void *context, const cairn_sync_report *so_far) {
    progress_draw(&((job *)context)->shown, so_far);
    return true;
}

static void tell_refusal(void *context, const cairn_cid *change, bool by_remote,
                         const cairn_error *reason) {
    job *work = context;
    (void)change;
    if (!work->refusals) {
        work->first_refusal = *reason;
    }
    work->is_too_shallow |= !by_remote && reason->status == CAIRN_ERROR_STATE;
    if (work->refusals++ < MAX_REFUSALS_SHOWN) {
        char line[CAIRN_ERROR_TEXT_SIZE];
        progress_erase(&work->shown);
        report("%s: %s", by_remote ? "refused there" : "refused here",
               cairn_error_format(reason, line, sizeof line));
    }
}

static cairn_status exchange(job *work, bool only_receive, bool only_send) {
    work->refusals = 0;
    cairn_sync_desc desc =
        CAIRN_DESC(cairn_sync_desc, .only_receive = only_receive, .only_send = only_send,
                   .is_shallow = arguments_have(work->given, OPTION_SHALLOW),
                   .fetch_blobs = arguments_have(work->given, OPTION_BLOBS) && !only_send,
                   .on_progress = show_progress, .on_refused = tell_refusal, .context = work);
    cairn_status status =
        cairn_sync(work->self.repo, work->link.remote, &desc, &work->report, &work->self.error);
    progress_erase(&work->shown);
    return status;
}

/* Whether a sync failed only in that changes were refused. */
static bool ran_to_its_end(const job *work, cairn_status status) {
    return status == CAIRN_OK || (work->refusals && status == work->first_refusal.status);
}

static bool tell_void_change(void *context, const cairn_change *change,
                             const cairn_change *revocation) {
    job *work = context;
    if (work->void_count++ < MAX_REFUSALS_SHOWN) {
        char id[CAIRN_CID_TEXT_SIZE];
        char cause[CAIRN_CID_TEXT_SIZE];
        char actor[CAIRN_ACTOR_TEXT_SIZE];
        report("change %s, by %.12s, is void: the revocation %s had not seen it",
               cairn_cid_format(&change->id, id), cairn_actor_format(&change->actor, actor),
               cairn_cid_format(&revocation->id, cause));
    }
    return true;
}

/* Tells what has become void since the last call. The first call only sets the mark. */
static void tell_void(job *work) {
    cairn_history *history = repository_history(&work->self);
    cairn_heads since = {(const cairn_cid *)work->told.data, work->told.size / sizeof(cairn_cid)};
    work->void_count = 0;
    if (since.count &&
        repository_succeeded(&work->self,
                             cairn_history_void_changes(history, &since, tell_void_change, work,
                                                        &work->self.error)) &&
        work->void_count) {
        report("%zu void change%s no effect; 'cairn cherry-pick' makes one anew, given the grant",
               work->void_count, work->void_count == 1 ? " has" : "s have");
    }
    cairn_heads heads = cairn_history_heads(history);
    work->told.size = 0;
    text_add_bytes(&work->told, heads.ids, heads.count * sizeof *heads.ids);
}

/* A repository with no change holds the empty world. */
static outcome tell_empty_root(job *work) {
    repository *self = &work->self;
    cairn_world *world = NULL;
    cairn_cid root;
    bool ok = repository_succeeded(self, cairn_world_new(NULL, &world, &self->error)) &&
              repository_succeeded(
                  self, cairn_root(cairn_world_host(world), NULL, NULL, &root, &self->error));
    cairn_world_free(world);
    if (ok) {
        report("there are no changes yet");
        char spelled[CAIRN_CID_TEXT_SIZE];
        printf("%s\n", cairn_cid_format(&root, spelled));
    }
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

static outcome tell_success(job *work) {
    const cairn_history *history = repository_history(&work->self);
    progress_sum_up(&work->shown, &work->report);
    tell_void(work);
    if (cairn_history_tentative(history).count) {
        report("there are tentative changes, which 'cairn countersign' lists");
    }
    return cairn_history_heads(history).count ? repository_tell_heads(&work->self, true)
                                              : tell_empty_root(work);
}

static outcome tell_result(job *work, cairn_status status) {
    if (status == CAIRN_OK) {
        return tell_success(work);
    }
    size_t received = work->report.changes_received;
    if (ran_to_its_end(work, status)) {
        report("%zu change%s refused; %zu received and %zu sent", work->refusals,
               work->refusals == 1 ? " was" : "s were", received, work->report.changes_sent);
        cairn_cid first = cairn_history_first(repository_history(&work->self));
        if (work->is_too_shallow &&
            !repository_is_among((cairn_heads){&first, 1},
                                 &cairn_repo_describe(work->self.repo)->base)) {
            report("%s lacks the history that they build on; what it has can still be sent, and a "
                   "new clone gets the rest",
                   text_string(&work->self.path));
        }
    } else {
        report_error(&work->self.error, NULL);
        if (received) {
            report("%zu change%s received before that", received,
                   received == 1 ? " was" : "s were");
        }
    }
    tell_void(work);
    return OUTCOME_ERROR;
}

/* ---- Following a server ---- */

static void tell_refusal_here(void *context, const cairn_cid *change, const cairn_error *reason) {
    tell_refusal(context, change, false, reason);
}

/* A lost connection is told once and waited out. Returns false for any other failure. */
static bool listen_briefly(cairn_listener *listener, bool *is_cut_off) {
    cairn_error failure;
    cairn_status status = cairn_listener_poll(listener, FOLLOW_INTERVAL, NULL, &failure);
    bool is_lost = status == CAIRN_ERROR_IO;
    if (status != CAIRN_OK && !(is_lost && *is_cut_off)) {
        report_error(&failure, NULL);
    }
    if (status != CAIRN_OK && !is_lost) {
        return false;
    }
    if (is_lost != *is_cut_off) {
        report(is_lost ? "trying again until it answers" : "connected again");
    }
    *is_cut_off = is_lost;
    return true;
}

/* Whether the history has moved since `mark` was last set, which this does. */
static bool has_moved(job *work, text *mark) {
    const cairn_history *history = repository_history(&work->self);
    cairn_heads heads = cairn_history_heads(history);
    cairn_heads tentative = cairn_history_tentative(history);
    text now = {0};
    text_add_bytes(&now, heads.ids, heads.count * sizeof *heads.ids);
    text_add(&now, "|");
    text_add_bytes(&now, tentative.ids, tentative.count * sizeof *tentative.ids);
    bool differs = now.size != mark->size || memcmp(now.data, text_string(mark), now.size) != 0;
    text_free(mark);
    *mark = now;
    return differs;
}

/* Returns whether it is worth trying again. */
static bool fails_to_send(job *work) {
    cairn_status status = exchange(work, false, true);
    if (status != CAIRN_ERROR_IO && !ran_to_its_end(work, status)) {
        report_error(&work->self.error, NULL);
    }
    return status == CAIRN_ERROR_IO;
}

static bool follow(job *work, cairn_listener *listener) {
    repository *self = &work->self;
    bool sends = !arguments_have(work->given, OPTION_PULL);
    bool has_news = false;
    bool is_cut_off = false;
    unsigned pause = 0;
    text mark = {0};
    (void)has_moved(work, &mark);
    bool ok = true;
    while (ok && !platform_should_stop()) {
        work->refusals = 0;
        ok = listen_briefly(listener, &is_cut_off) &&
             repository_succeeded(self, cairn_repo_refresh(self->repo, NULL, &self->error));
        if (ok && has_moved(work, &mark)) {
            has_news = true;
            tell_void(work);
            ok = repository_tell_heads(self, true) != OUTCOME_ERROR && console_flush();
        }
        pause -= pause > 0;
        if (ok && sends && has_news && !is_cut_off && !pause) {
            has_news = fails_to_send(work);
            pause = has_news ? RETRY_INTERVALS : 0;
        }
    }
    text_free(&mark);
    return ok;
}

static outcome sync_and_follow(job *work) {
    const arguments *given = work->given;
    cairn_listener *listener = NULL;
    cairn_listener_desc desc =
        CAIRN_DESC(cairn_listener_desc, .on_refused = tell_refusal_here, .context = work);
    if (arguments_have(given, OPTION_FOLLOW) &&
        cairn_listener_new(work->self.repo, work->link.remote, &desc, &listener,
                           &work->self.error) != CAIRN_OK) {
        report_error(&work->self.error, NULL);
        return OUTCOME_ERROR;
    }
    tell_void(work);
    outcome result = tell_result(work, exchange(work, arguments_have(given, OPTION_PULL),
                                                arguments_have(given, OPTION_PUSH)));
    if (listener && result != OUTCOME_ERROR) {
        platform_catch_stop();
        result = console_flush() && follow(work, listener) ? OUTCOME_OK : OUTCOME_ERROR;
    }
    cairn_listener_free(listener);
    return result;
}

/* ---- A branch that only the remote has ---- */

typedef struct branch_search {
    const char *name;
    cairn_cid base;
    bool is_found;
    bool is_bare; /* It has the oldest change and no other. */
} branch_search;

static bool match_branch(void *context, const cairn_branch *branch) {
    branch_search *search = context;
    search->is_found = strcmp(branch->name, search->name) == 0;
    search->is_bare = search->is_found && !branch->tentative.count &&
                      repository_is_among(branch->heads, &search->base);
    return !search->is_found;
}

static bool find_branch(repository *self, branch_search *search) {
    search->base = cairn_repo_describe(self->repo)->base;
    return repository_succeeded(
        self, cairn_repo_branches(self->repo, match_branch, search, &self->error));
}

static bool fill_branch(const arguments *given, const char *address) {
    job work = {.given = given};
    bool ok =
        repository_open(&work.self, given->operands.items[0], REPOSITORY_MANAGE, given, NULL) &&
        connection_open(&work.link, address, work.self.repo, given);
    cairn_status status = ok ? exchange(&work, true, false) : CAIRN_OK;
    if (status != CAIRN_OK) {
        (void)tell_result(&work, status);
    }
    close_job(&work);
    return ok && status == CAIRN_OK;
}

/* Does nothing if the branch is here. It leaves none behind for a mistyped name. */
static bool take_branch(const arguments *given, const char *address) {
    repository self;
    branch_search search = {.name = arguments_value(given, OPTION_BRANCH)};
    bool ok = repository_open(&self, given->operands.items[0], REPOSITORY_MANAGE, NULL, NULL) &&
              find_branch(&self, &search);
    if (ok && !search.is_found && search.base.codec) {
        ok = repository_succeeded(&self, cairn_repo_add_branch(self.repo, search.name,
                                                               &(cairn_heads){&search.base, 1},
                                                               &self.error));
        bool is_filled = ok && fill_branch(given, address);
        ok = ok && find_branch(&self, &search) && is_filled && !search.is_bare;
        if (search.is_bare) {
            (void)repository_succeeded(
                &self, cairn_repo_delete_branch(self.repo, search.name, false, &self.error));
        }
        if (is_filled && search.is_bare) {
            report("there is no branch '%s' here, nor one with changes on the remote", search.name);
        }
    }
    repository_close(&self);
    return ok;
}

/* ---- Syncing ---- */

static outcome run_sync(const arguments *given) {
    if (arguments_have(given, OPTION_PUSH) &&
        (arguments_have(given, OPTION_PULL) || arguments_have(given, OPTION_FOLLOW))) {
        report("--push only sends, so it cannot go with --pull or --follow");
        return OUTCOME_ERROR;
    }
    job work = {.given = given};
    const char *address = given->operands.count > 1 ? given->operands.items[1] : NULL;
    if (arguments_have(given, OPTION_BRANCH) && !arguments_have(given, OPTION_PUSH) &&
        !take_branch(given, address)) {
        return OUTCOME_ERROR;
    }
    outcome result = OUTCOME_ERROR;
    if (repository_open(&work.self, given->operands.items[0], REPOSITORY_MANAGE, given, NULL) &&
        connection_open(&work.link, address, work.self.repo, given)) {
        /* There is no sense in asking the origin for a chunk in order to send it there. */
        work.self.origin.has_tried = connection_is_origin(&work.link, work.self.repo);
        result = sync_and_follow(&work);
    }
    close_job(&work);
    return result;
}

/* ---- Cloning ---- */

static bool exists(const char *path) {
    FILE *file = fopen(path, "rb");
    if (file) {
        (void)fclose(file);
    }
    return file != NULL;
}

/* Opens what an interrupted clone left, or else a new file. */
static bool open_partial(job *work, const char *partial, bool is_resumed) {
    if (!repository_open(&work->self, partial, REPOSITORY_MANAGE, work->given,
                         &CAIRN_DESC(cairn_repo_desc, .create = !is_resumed))) {
        return false;
    }
    work->self.origin.has_tried = true;
    if (is_resumed && cairn_history_first(repository_history(&work->self)).codec &&
        !connection_is_origin(&work->link, work->self.repo)) {
        report("%s is an unfinished clone of another remote; delete it to start afresh", partial);
        return false;
    }
    return connection_keep_as_origin(&work->link, work->self.repo);
}

static outcome clone_into(job *work, const char *path, const char *partial) {
    bool is_resumed = platform_has_contents(partial);
    bool is_open = open_partial(work, partial, is_resumed);
    cairn_status status = is_open ? exchange(work, true, false) : CAIRN_ERROR_IO;
    bool has_changes = is_open && cairn_history_first(repository_history(&work->self)).codec;
    if (status != CAIRN_OK && !(ran_to_its_end(work, status) && has_changes)) {
        bool is_kept = is_resumed || has_changes || work->report.bytes_left;
        if (is_open) {
            (void)tell_result(work, status);
        }
        if (is_open && is_kept) {
            report("what has come is kept in %s; run the same command to go on", partial);
        } else if (!is_kept && work->self.repo) {
            (void)remove(partial);
        }
        return OUTCOME_ERROR;
    }
    /* It stays open, only to be read, since opening it again would cost a load of the world. */
    int failure = exists(path) ? EEXIST : platform_rename(partial, path);
    if (failure) {
        report("cannot rename %s to %s: %s", partial, path, strerror(failure));
        return OUTCOME_ERROR;
    }
    work->self.path.size = 0;
    text_add(&work->self.path, path);
    return tell_result(work, status);
}

static outcome run_clone(const arguments *given) {
    const char *path = given->operands.items[1];
    if (exists(path)) {
        report("%s exists already; 'cairn sync' brings a clone up to date", path);
        return OUTCOME_ERROR;
    }
    job work = {.given = given};
    text partial = {0};
    text_add_format(&partial, "%s.partial", path);
    outcome result = connection_open(&work.link, given->operands.items[0], NULL, given)
                         ? clone_into(&work, path, text_string(&partial))
                         : OUTCOME_ERROR;
    text_free(&partial);
    close_job(&work);
    return result;
}

const command clone_command = {
    .name = "clone",
    .usage = "REMOTE REPO [--shallow] [--blobs]",
    .summary = "make a repository from a remote",
    .details = "Copies a branch of REMOTE into a new repository, checking every change, and\n"
               "prints its root CID. REMOTE is a repository's path, the http(s):// address of\n"
               "'cairn serve', or s3://BUCKET/PREFIX. The chunks of blobs come when they are\n"
               "first read. If the clone is interrupted, the same command goes on with it.",
    .example = "cairn clone world.repo mine.repo",
    .options = CONNECTION_OPTIONS | TAKES(OPTION_SHALLOW) | TAKES(OPTION_BLOBS),
    .min_operands = 2,
    .max_operands = 2,
    .run = run_clone};

const command sync_command = {
    .name = "sync",
    .usage = "REPO [REMOTE] [--pull | --push] [--follow]",
    .summary = "exchange changes with a remote",
    .details = "Gives the branch and REMOTE's of the same name what each lacks, and prints the\n"
               "merged root CID. It exits 1 if there are conflicts. A change that either side\n"
               "refuses is told with its reason; the others still land, and it exits 2. REMOTE\n"
               "is by default where the repository was cloned from.",
    .example = "cairn sync mine.repo world.repo",
    .options = CONNECTION_OPTIONS | TAKES(OPTION_PULL) | TAKES(OPTION_PUSH) | TAKES(OPTION_FOLLOW) |
               TAKES(OPTION_BLOBS),
    .min_operands = 1,
    .max_operands = 2,
    .run = run_sync};
