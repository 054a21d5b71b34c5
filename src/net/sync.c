/* One sync: fetch what is missing here, then send what is missing there. */
#include "base/buffer.h"
#include "base/descriptor.h"
#include "ipld/cid.h"
#include "net/pack.h"
#include "net/remote.h"

enum {
    /* How far back to look for a change that the remote has, when it has never been met. */
    SEARCH_DEPTH = 4096,
    /* Packs in a row that may bring nothing new, before the remote is taken to be stalling. */
    MAX_FRUITLESS_PACKS = 256
};

typedef struct syncing {
    cairn_repo *repo;
    cairn_history *history;
    cairn_remote *remote;
    const cairn_allocator *allocator;
    cairn_sync_desc desc;
    cairn_session session;
    cairn_traffic traffic_before;
    cairn_sync_report report;
    cairn_error first_refusal;

    cairn_buffer note_name;
    cairn_cid_set met;    /* The remote's heads at the end of the last sync. */
    cairn_cid_set have;   /* The start of what a fetch names. */
    cairn_cid_set common; /* What both have. */
    cairn_cid_set ids;    /* For one step's use. */
    cairn_fetched fetched;
    cairn_pack pack;
} syncing;

/* ---- Telling the caller ---- */

static void count_traffic(syncing *sync) {
    const cairn_traffic *traffic = &sync->remote->traffic;
    sync->report.bytes_received = traffic->received - sync->traffic_before.received;
    sync->report.bytes_sent = traffic->sent - sync->traffic_before.sent;
    sync->report.requests = traffic->requests - sync->traffic_before.requests;
}

static cairn_status show_progress(void *context, uint64_t done, uint64_t size, cairn_error *error) {
    syncing *sync = context;
    count_traffic(sync);
    sync->report.bytes_left = size - done;
    if (sync->desc.on_progress && !sync->desc.on_progress(sync->desc.context, &sync->report)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_STATE, "the sync was stopped");
    }
    return CAIRN_OK;
}

static void note_refusal(syncing *sync, const cairn_cid *change, bool by_remote,
                         const cairn_error *reason) {
    if (!sync->report.changes_refused++) {
        sync->first_refusal = *reason;
        cairn_error_prefix(&sync->first_refusal,
                           by_remote ? "it refused a change: " : "a change from it was refused: ");
    }
    if (sync->desc.on_refused) {
        sync->desc.on_refused(sync->desc.context, change, by_remote, reason);
    }
}

static void refused_here(void *context, const cairn_cid *change, const cairn_error *reason) {
    note_refusal(context, change, false, reason);
}

static void refused_there(void *context, const cairn_cid *change, const cairn_error *reason) {
    note_refusal(context, change, true, reason);
}

static void count_added(void *context, const cairn_change *change) {
    (void)change;
    ((syncing *)context)->report.changes_received++;
}

/* ---- Remembering where the remote was ---- */

static cairn_status recall(syncing *sync, cairn_error *error) {
    cairn_buffer *name = &sync->note_name;
    cairn_buffer_append_text(name, sync->session.branch);
    cairn_buffer_append_text(name, " at ");
    cairn_buffer_append_text(name, sync->remote->address);
    (void)cairn_buffer_terminate(name);
    CAIRN_TRY(cairn_buffer_status(name, error));
    cairn_buffer value = {.allocator = *sync->allocator};
    cairn_status status = cairn_repo_get_note(sync->repo, (const char *)name->data, &value, error);
    status = status == CAIRN_ERROR_NOT_FOUND ? CAIRN_OK : status;
    for (size_t i = 0; i < value.size / sizeof(cairn_cid) && status == CAIRN_OK; i++) {
        const cairn_cid *id = (const cairn_cid *)value.data + i;
        if (cairn_history_find(sync->history, id, NULL, NULL, NULL) == CAIRN_OK) {
            status = cairn_ids_add_one(sync->allocator, &sync->met, id, error);
        }
    }
    cairn_buffer_free(&value);
    return status;
}

static cairn_status remember(syncing *sync, cairn_error *error) {
    cairn_heads heads = sync->desc.only_receive ? cairn_ids_of(&sync->fetched.heads)
                                                : cairn_history_heads(sync->history);
    if (cairn_ids_are(&sync->met, heads)) {
        return CAIRN_OK;
    }
    return cairn_repo_set_note(sync->repo, (const char *)sync->note_name.data,
                               cairn_bytes_at(heads.ids, heads.count * sizeof *heads.ids), error);
}

/* ---- Receiving ---- */

typedef struct search {
    syncing *sync;
    size_t depth;
    cairn_status status;
} search;

/* Takes the 1st, 2nd, 4th, 8th... latest change, so that what is sent again in vain is never more
 * than what the remote lacks. */
static bool sample(void *context, const cairn_change *change) {
    search *back = context;
    back->depth++;
    if ((back->depth & (back->depth - 1)) == 0) {
        back->status =
            cairn_ids_add_one(back->sync->allocator, &back->sync->have, &change->id, NULL);
    }
    return back->status == CAIRN_OK && back->depth < SEARCH_DEPTH &&
           !cairn_cid_set_has(&back->sync->met, &change->id);
}

static bool add_branch_heads(void *context, const cairn_branch *branch) {
    search *back = context;
    back->status = cairn_ids_add(back->sync->allocator, &back->sync->have, branch->heads, NULL);
    return back->status == CAIRN_OK;
}

static cairn_status choose_have(syncing *sync, cairn_error *error) {
    cairn_cid base = cairn_repo_describe(sync->repo)->base;
    if (!base.codec) {
        return CAIRN_OK;
    }
    search back = {.sync = sync};
    /* A branch that has only just been started shares most of its history with the others. */
    cairn_heads heads = cairn_history_heads(sync->history);
    if (sync->desc.only_receive && heads.count && cairn_cid_equal(heads.ids, &base)) {
        CAIRN_TRY(cairn_repo_branches(sync->repo, add_branch_heads, &back, error));
        CAIRN_TRY(back.status == CAIRN_OK ? CAIRN_OK : CAIRN_FAIL_MEMORY(error));
    }
    CAIRN_TRY(cairn_ids_add_one(sync->allocator, &sync->have, &base, error));
    CAIRN_TRY(cairn_history_log(sync->history, NULL, sample, &back, error));
    CAIRN_TRY(back.status == CAIRN_OK ? CAIRN_OK : CAIRN_FAIL_MEMORY(error));
    return cairn_ids_add(sync->allocator, &sync->have, cairn_ids_of(&sync->met), error);
}

/* Adds as many of the last of these as fit in a fetch. */
static cairn_status add_to_fetch(syncing *sync, cairn_heads ids, cairn_error *error) {
    size_t count = cairn_smaller(ids.count, CAIRN_MAX_BATCH - sync->ids.members.count);
    return cairn_ids_add(sync->allocator, &sync->ids,
                         (cairn_heads){count ? ids.ids + ids.count - count : NULL, count}, error);
}

static cairn_status fetch_one(syncing *sync, bool is_sequel, cairn_error *error) {
    cairn_remote *remote = sync->remote;
    cairn_fetched *fetched = &sync->fetched;
    cairn_ids_clear(&sync->ids);
    CAIRN_TRY(add_to_fetch(sync, cairn_history_heads(sync->history), error));
    CAIRN_TRY(add_to_fetch(sync, cairn_ids_of(&sync->have), error));
    cairn_fetched_free(sync->allocator, fetched);
    sync->session.first = cairn_history_first(sync->history);
    cairn_fetch fetch = {.have = cairn_ids_of(&sync->ids),
                         .is_shallow = sync->desc.is_shallow,
                         .wants_no_pack = sync->desc.only_send,
                         .is_sequel = is_sequel};
    CAIRN_TRY(remote->calls->fetch(remote, &sync->session, &fetch, fetched, error));
    CAIRN_TRY(cairn_check_related(&sync->session.first, &fetched->first, error));
    CAIRN_TRY(cairn_ids_add(sync->allocator, &sync->common, cairn_ids_of(&fetched->known), error));
    CAIRN_TRY(cairn_ids_add(sync->allocator, &sync->have, cairn_ids_of(&fetched->reached), error));
    if (sync->desc.only_send) {
        fetched->has_more = false;
        return CAIRN_OK;
    }
    return cairn_pack_import(sync->history, cairn_buffer_bytes(&fetched->pack),
                             &CAIRN_DESC(cairn_history_import_desc, .on_added = count_added,
                                         .on_refused = refused_here, .context = sync),
                             error);
}

static cairn_status check_arrival(syncing *sync, cairn_error *error) {
    cairn_heads heads = cairn_ids_of(&sync->fetched.heads);
    cairn_cid base = cairn_repo_describe(sync->repo)->base;
    if (!base.codec && sync->fetched.first.codec && !heads.count) {
        return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "it has no branch '%s'",
                          sync->session.branch);
    }
    /* Heads from before this history was cut are not kept here, and are not missed. */
    bool is_cut = !cairn_cid_equal(&base, &sync->session.first) && sync->session.first.codec;
    for (size_t i = 0; i < heads.count && !sync->report.changes_refused && !is_cut; i++) {
        if (cairn_history_find(sync->history, &heads.ids[i], NULL, NULL, NULL) != CAIRN_OK) {
            char name[CAIRN_CID_TEXT_SIZE];
            return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED, "it did not send its latest change, %s",
                              cairn_cid_format(&heads.ids[i], name));
        }
    }
    return cairn_join_known(sync->allocator, sync->history, heads, error);
}

static cairn_status receive(syncing *sync, cairn_error *error) {
    CAIRN_TRY(choose_have(sync, error));
    size_t fruitless = 0;
    for (bool is_sequel = false; !is_sequel || sync->fetched.has_more; is_sequel = true) {
        size_t received = sync->report.changes_received;
        CAIRN_TRY(fetch_one(sync, is_sequel, error));
        fruitless = sync->report.changes_received > received ? 0 : fruitless + 1;
        if (fruitless > MAX_FRUITLESS_PACKS) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "it sent %d packs with nothing new in them",
                              MAX_FRUITLESS_PACKS);
        }
        sync->report.changes_left = sync->fetched.left;
        CAIRN_TRY(show_progress(sync, 0, 0, error));
        if (sync->report.changes_refused && !cairn_history_first(sync->history).codec) {
            return CAIRN_OK;
        }
    }
    return sync->desc.only_send ? CAIRN_OK : check_arrival(sync, error);
}

/* ---- Sending ---- */

static cairn_status send_one(syncing *sync, cairn_error *error) {
    cairn_remote *remote = sync->remote;
    const cairn_pack *pack = &sync->pack;
    CAIRN_TRY(cairn_blobs_send(remote, &sync->session, cairn_ids_of(&pack->blobs), error));
    CAIRN_TRY(cairn_ids_add(sync->allocator, &sync->ids, cairn_ids_of(&pack->reached), error));
    cairn_delivery delivery = {.pack = cairn_buffer_bytes(&pack->bytes),
                               .since = cairn_ids_of(&sync->common),
                               .reached = cairn_ids_of(&sync->ids),
                               .on_refused = refused_there,
                               .context = sync};
    if (!pack->left) {
        delivery.heads = cairn_history_heads(sync->history);
    }
    size_t count = pack->changes.members.count;
    size_t refused = sync->report.changes_refused;
    cairn_error failure;
    cairn_status status = remote->calls->deliver(remote, &sync->session, &delivery, &failure);
    if (status == CAIRN_ERROR_LIMIT && count == 1) {
        refused_there(sync, pack->changes.members.items, &failure);
    } else if (status != CAIRN_OK) {
        *error = failure;
        return status;
    }
    sync->report.changes_sent +=
        count - cairn_smaller(count, sync->report.changes_refused - refused);
    sync->report.changes_left = pack->left;
    CAIRN_TRY(cairn_ids_add(sync->allocator, &sync->common, cairn_ids_of(&pack->reached), error));
    return show_progress(sync, 0, 0, error);
}

static cairn_status send(syncing *sync, cairn_error *error) {
    const cairn_cid_set *heads = &sync->fetched.heads;
    sync->session.first = cairn_history_first(sync->history);
    CAIRN_TRY(cairn_ids_add(sync->allocator, &sync->common, cairn_ids_of(heads), error));
    if (sync->fetched.first.codec && !sync->common.members.count) {
        /* It is not empty, so it needs no snapshot. */
        CAIRN_TRY(cairn_ids_add_one(sync->allocator, &sync->common, &sync->fetched.first, error));
    }
    cairn_ids_clear(&sync->ids);
    do {
        CAIRN_TRY(cairn_pack_make(&sync->pack, sync->history, cairn_ids_of(&sync->common), false,
                                  CAIRN_PACK_SIZE, error));
        /* With every change there already, its branch may still lack those of another. */
        bool is_level =
            cairn_ids_include(heads, cairn_history_heads(sync->history)) ||
            (heads->members.count && (sync->desc.only_send || sync->report.changes_refused));
        if (sync->pack.bytes.size || !is_level) {
            CAIRN_TRY(send_one(sync, error));
        }
    } while (sync->pack.left);
    return CAIRN_OK;
}

/* ---- The whole ---- */

static cairn_status fetch_blobs(syncing *sync, cairn_error *error) {
    CAIRN_TRY(cairn_pack_make(&sync->pack, sync->history, (cairn_heads){0}, false, 0, error));
    cairn_buffer_free(&sync->pack.bytes);
    return cairn_blobs_fetch(sync->remote, &sync->session, cairn_ids_of(&sync->pack.blobs), error);
}

static cairn_status run(syncing *sync, cairn_error *error) {
    CAIRN_TRY(cairn_repo_refresh(sync->repo, NULL, error));
    sync->history = cairn_repo_history(sync->repo);
    CAIRN_TRY(recall(sync, error));
    CAIRN_TRY(receive(sync, error));
    if (!sync->desc.only_receive) {
        CAIRN_TRY(send(sync, error));
    }
    /* The remote may have countersigned what it was just sent. */
    if (sync->report.changes_sent && !sync->report.changes_refused && !sync->desc.only_send &&
        cairn_history_tentative(sync->history).count) {
        CAIRN_TRY(receive(sync, error));
    }
    if (sync->desc.fetch_blobs) {
        CAIRN_TRY(fetch_blobs(sync, error));
    }
    if (sync->report.changes_refused) {
        *error = sync->first_refusal;
        return error->status;
    }
    return remember(sync, error);
}

cairn_status cairn_sync(cairn_repo *repo, cairn_remote *remote, const cairn_sync_desc *desc,
                        cairn_sync_report *report, cairn_error *error) {
    const cairn_allocator *allocator = &remote->desc.allocator;
    syncing sync = {.repo = repo,
                    .remote = remote,
                    .allocator = allocator,
                    .session = {.branch = cairn_repo_describe(repo)->branch,
                                .repo = repo,
                                .on_bytes = show_progress,
                                .context = &sync},
                    .traffic_before = remote->traffic,
                    .note_name.allocator = *allocator,
                    .pack.bytes.allocator = *allocator};
    cairn_error failure;
    error = error ? error : &failure;
    cairn_status status = CAIRN_READ_DESC(desc, &sync.desc, error);
    if (status == CAIRN_OK) {
        status = cairn_remote_blame(remote, run(&sync, error), error);
    }
    count_traffic(&sync);
    if (report) {
        *report = sync.report;
    }
    cairn_buffer_free(&sync.note_name);
    cairn_cid_set_free(allocator, &sync.met);
    cairn_cid_set_free(allocator, &sync.have);
    cairn_cid_set_free(allocator, &sync.common);
    cairn_cid_set_free(allocator, &sync.ids);
    cairn_fetched_free(allocator, &sync.fetched);
    cairn_pack_free(&sync.pack);
    return status;
}
