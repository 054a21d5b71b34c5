/* Tries the comparison anew after each round trip, until it lacks no block. A try costs no more
 * than the blocks that have come, so nothing of it need be kept. */
#include "cairn/desync.h"

#include "base/descriptor.h"
#include "ipld/cid.h"
#include "ipld/cid_set.h"
#include "ipld/store.h"
#include "snapshot/desync/frontier.h"
#include "snapshot/desync/report.h"
#include "snapshot/desync/search.h"
#include "snapshot/diff/references.h"
#include "snapshot/diff/result.h"

enum {
    DEFAULT_MAX_DIFFERENCES = 8,
    DEFAULT_MAX_BYTES = 64 << 20
};

/* What a try leaves for the next. */
typedef struct progress {
    cairn_frontier frontier;
    cairn_cid_set asked;
    size_t awaited; /* How many of those have not come. */
    cairn_diff *result;
    bool is_partial;
    cairn_buffer report;
} progress;

struct cairn_desync {
    cairn_desync_desc desc;
    cairn_cid roots[CAIRN_DIFF_SIDES];
    cairn_store ours;
    cairn_store *received;
    size_t received_bytes;
    progress now;
    cairn_cid *lent;             /* The list that the caller may still be reading. */
    CAIRN_ARRAY(cairn_cid) room; /* For the next such list, since making it must not fail. */

    /* During a try. */
    cairn_block last; /* It joins `received` only if the try that it allows succeeds. */
    cairn_cid lacked;
    bool has_lacked;
};

static bool has_come(const cairn_desync *desync, const cairn_cid *cid, cairn_bytes *bytes) {
    return desync->received->get(desync->received->context, cid, bytes, NULL) == CAIRN_OK;
}

static cairn_status get_held(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                             cairn_error *error) {
    cairn_desync *desync = context;
    if (cairn_cid_equal(cid, &desync->last.cid)) {
        *bytes = desync->last.bytes;
        return CAIRN_OK;
    }
    if (has_come(desync, cid, bytes)) {
        return CAIRN_OK;
    }
    cairn_status status = desync->ours.get(desync->ours.context, cid, bytes, error);
    if (status == CAIRN_ERROR_NOT_FOUND && !desync->has_lacked) {
        desync->has_lacked = true;
        desync->lacked = *cid;
    }
    return status;
}

static void free_progress(const cairn_allocator *allocator, progress *made) {
    cairn_deallocate(allocator, made->frontier.items);
    cairn_cid_set_free(allocator, &made->asked);
    cairn_diff_free(made->result);
    cairn_buffer_free(&made->report);
}

static cairn_status run_stages(cairn_diff_run *run, progress *next) {
    CAIRN_TRY(cairn_desync_search(run));
    CAIRN_TRY(cairn_diff_walk_references(run));
    CAIRN_TRY(cairn_diff_report(run, false, next->result));
    next->is_partial = run->is_cut_short || next->result->changes.count > run->limit;
    next->result->changes.count = cairn_smaller(next->result->changes.count, run->limit);
    return CAIRN_OK;
}

static cairn_status compare(const cairn_desync *desync, const cairn_store *held, progress *next,
                            cairn_error *error) {
    const cairn_cid *ours = &desync->roots[CAIRN_DIFF_BEFORE];
    const cairn_cid *theirs = &desync->roots[CAIRN_DIFF_AFTER];
    CAIRN_TRY(cairn_diff_new_empty(&desync->desc.allocator, &next->result, error));
    if (cairn_cid_equal(ours, theirs)) {
        return CAIRN_OK;
    }
    cairn_diff_run run;
    cairn_status status =
        cairn_diff_run_open(&run, &desync->desc.allocator, held, ours, theirs, error);
    run.limit = desync->desc.max_differences;
    status = status == CAIRN_OK ? run_stages(&run, next) : status;
    cairn_diff_run_close(&run);
    return status;
}

/* Asks for the block that the search lacked, and for those that it will come to next. */
static cairn_status ask(cairn_desync *desync, const cairn_store *held, progress *next,
                        cairn_error *error) {
    const cairn_allocator *allocator = &desync->desc.allocator;
    CAIRN_TRY(
        cairn_frontier_advance(&desync->now.frontier, held, allocator, &next->frontier, error));
    const cairn_frontier *frontier = &next->frontier;
    size_t at = 0;
    while (at < frontier->count && !cairn_cid_equal(&frontier->items[at].cid, &desync->lacked)) {
        at++;
    }
    bool ok = cairn_cid_set_add(allocator, &next->asked, &desync->lacked);
    size_t others = frontier->count - (at < frontier->count);
    size_t start = at < frontier->count ? at + 1 : 0;
    for (size_t i = 0; ok && i < cairn_smaller(others, desync->desc.max_differences); i++) {
        ok = cairn_cid_set_add(allocator, &next->asked,
                               &frontier->items[(start + i) % frontier->count].cid);
    }
    next->awaited = next->asked.members.count;
    return ok && CAIRN_RESERVE(allocator, &desync->room, next->awaited) ? CAIRN_OK
                                                                        : CAIRN_FAIL_MEMORY(error);
}

static cairn_status try_search(cairn_desync *desync, progress *next, cairn_error *error) {
    cairn_store held = CAIRN_DESC(cairn_store, .context = desync, .get = get_held);
    desync->has_lacked = false;
    cairn_status status = compare(desync, &held, next, error);
    if (status == CAIRN_ERROR_NOT_FOUND && desync->has_lacked) {
        cairn_diff_free(next->result);
        next->result = NULL;
        return ask(desync, &held, next, error);
    }
    CAIRN_TRY(status);
    cairn_desync_write_report(next->result, next->is_partial, &next->report);
    return cairn_buffer_status(&next->report, error);
}

/* `last` completes a round trip, and is NULL before the first. */
static cairn_status advance(cairn_desync *desync, const cairn_block *last, cairn_error *error) {
    progress next = {.report.allocator = desync->desc.allocator};
    desync->last = last ? *last : (cairn_block){0};
    cairn_status status = try_search(desync, &next, error);
    if (status == CAIRN_OK && last) {
        status = cairn_store_put(desync->received, last, 1, error);
    }
    free_progress(&desync->desc.allocator, status == CAIRN_OK ? &desync->now : &next);
    if (status == CAIRN_OK) {
        desync->now = next;
    }
    return status;
}

static cairn_status start(cairn_desync *desync, const cairn_store *store, cairn_error *error) {
    cairn_desync_desc *desc = &desync->desc;
    desc->max_differences = desc->max_differences ? desc->max_differences : DEFAULT_MAX_DIFFERENCES;
    desc->max_bytes = desc->max_bytes ? desc->max_bytes : DEFAULT_MAX_BYTES;
    CAIRN_TRY(cairn_store_for_reading(store, &desync->ours, error));
    cairn_bytes own_root;
    CAIRN_TRY(
        cairn_store_fetch(&desync->ours, &desync->roots[CAIRN_DIFF_BEFORE], &own_root, error));
    CAIRN_TRY(cairn_memory_store_new(&desc->allocator, &desync->received, error));
    if (!CAIRN_PUSH(&desc->allocator, &desync->now.frontier,
                    (cairn_lead){desync->roots[CAIRN_DIFF_AFTER], CAIRN_LEAD_ROOT})) {
        return CAIRN_FAIL_MEMORY(error);
    }
    return advance(desync, NULL, error);
}

cairn_status cairn_desync_new(const cairn_store *store, const cairn_cid *ours,
                              const cairn_cid *theirs, const cairn_desync_desc *desc,
                              cairn_desync **desync, cairn_error *error) {
    if (!store || !ours || !theirs || !desync) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "a search needs a store, two roots and a place for the result");
    }
    *desync = NULL;
    cairn_desync_desc options;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &options, error));
    cairn_desync *made = cairn_allocate(&options.allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *made = (cairn_desync){.desc = options, .roots = {*ours, *theirs}};
    cairn_status status = start(made, store, error);
    if (status != CAIRN_OK) {
        cairn_desync_free(made);
        return status;
    }
    *desync = made;
    return CAIRN_OK;
}

void cairn_desync_free(cairn_desync *desync) {
    if (desync) {
        cairn_allocator allocator = desync->desc.allocator;
        free_progress(&allocator, &desync->now);
        cairn_memory_store_free(desync->received);
        cairn_deallocate(&allocator, desync->room.items);
        cairn_deallocate(&allocator, desync->lent);
        cairn_deallocate(&allocator, desync);
    }
}

size_t cairn_desync_wanted(cairn_desync *desync, const cairn_cid **cids) {
    if (desync->room.items) {
        cairn_deallocate(&desync->desc.allocator, desync->lent);
        desync->lent = desync->room.items;
        memset(&desync->room, 0, sizeof desync->room);
    }
    size_t count = 0;
    for (size_t i = 0; i < desync->now.asked.members.count; i++) {
        const cairn_cid *cid = &desync->now.asked.members.items[i];
        cairn_bytes block;
        if (!has_come(desync, cid, &block)) {
            desync->lent[count++] = *cid;
        }
    }
    *cids = desync->lent;
    return count;
}

cairn_status cairn_desync_give(cairn_desync *desync, cairn_bytes block, cairn_error *error) {
    cairn_block given = {cairn_cid_of(CAIRN_CODEC_DAG_CBOR, block), block};
    cairn_bytes earlier;
    if (has_come(desync, &given.cid, &earlier)) {
        return CAIRN_OK;
    }
    if (!cairn_cid_set_has(&desync->now.asked, &given.cid)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                          "the peer sent a block that is damaged or was not asked for");
    }
    if (block.size > desync->desc.max_bytes - desync->received_bytes) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "the peer's blocks pass the limit of %zu bytes",
                          desync->desc.max_bytes);
    }
    if (desync->now.awaited == 1) {
        CAIRN_TRY(advance(desync, &given, error));
    } else {
        CAIRN_TRY(cairn_store_put(desync->received, &given, 1, error));
        desync->now.awaited--;
    }
    desync->received_bytes += block.size;
    return CAIRN_OK;
}

const cairn_diff *cairn_desync_result(const cairn_desync *desync) {
    return desync->now.result;
}

bool cairn_desync_is_partial(const cairn_desync *desync) {
    return desync->now.is_partial;
}

const char *cairn_desync_report(const cairn_desync *desync) {
    return (const char *)desync->now.report.data;
}
