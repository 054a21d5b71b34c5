/* cairn clone and cairn sync: exchanging changes with a remote. */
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
} job;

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
    if (work->refusals++ < MAX_REFUSALS_SHOWN) {
        char line[CAIRN_ERROR_TEXT_SIZE];
        progress_erase(&work->shown);
        report("%s: %s", by_remote ? "refused there" : "refused here",
               cairn_error_format(reason, line, sizeof line));
    }
}

static cairn_status exchange(job *work, bool only_receives, bool only_sends) {
    work->refusals = 0;
    cairn_sync_desc desc =
        CAIRN_DESC(cairn_sync_desc, .only_receives = only_receives, .only_sends = only_sends,
                   .is_shallow = arguments_have(work->given, OPTION_SHALLOW),
                   .fetches_blobs = arguments_have(work->given, OPTION_BLOBS) && !only_sends,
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

static outcome tell_result(job *work, cairn_status status) {
    if (status == CAIRN_OK) {
        progress_sum_up(&work->shown, &work->report);
        return repository_tell_heads(&work->self, true);
    }
    if (ran_to_its_end(work, status)) {
        report("%zu change%s refused; %zu received and %zu sent", work->refusals,
               work->refusals == 1 ? " was" : "s were", work->report.changes_received,
               work->report.changes_sent);
    } else {
        report_error(&work->self.error, NULL);
    }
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
    outcome result = tell_result(work, exchange(work, arguments_have(given, OPTION_PULL),
                                                arguments_have(given, OPTION_PUSH)));
    if (listener && result != OUTCOME_ERROR) {
        platform_catch_stop();
        result = console_flush() && follow(work, listener) ? OUTCOME_OK : OUTCOME_ERROR;
    }
    cairn_listener_free(listener);
    return result;
}

static outcome run_sync(const arguments *given) {
    if (arguments_have(given, OPTION_PUSH) &&
        (arguments_have(given, OPTION_PULL) || arguments_have(given, OPTION_FOLLOW))) {
        report("--push only sends, so it cannot go with --pull or --follow");
        return OUTCOME_ERROR;
    }
    job work = {.given = given};
    const char *address = given->operands.count > 1 ? given->operands.items[1] : NULL;
    outcome result = OUTCOME_ERROR;
    if (repository_open(&work.self, given->operands.items[0], REPOSITORY_MANAGE, given, NULL) &&
        connection_open(&work.link, address, work.self.repo, given)) {
        /* There is no sense in asking the origin for a chunk in order to send it there. */
        work.self.origin.has_tried = connection_is_origin(&work.link, work.self.repo);
        result = sync_and_follow(&work);
    }
    connection_close(&work.link);
    repository_close(&work.self);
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
    connection_close(&work.link);
    repository_close(&work.self);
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
