/* Cutting what a replica lacks into packs. */
#include "net/pack.h"

typedef struct packing {
    cairn_pack *pack;
    cairn_cid_set parents;
    size_t size_before_last;
    size_t last_size;
    cairn_status status;
} packing;

static void keep(packing *work, cairn_cid_set *set, cairn_heads ids) {
    if (work->status == CAIRN_OK) {
        work->status = cairn_ids_add(&work->pack->bytes.allocator, set, ids, NULL);
    }
}

static void note_change(void *context, const cairn_change *change) {
    packing *work = context;
    keep(work, &work->pack->changes, (cairn_heads){&change->id, 1});
    keep(work, &work->parents, change->parents);
    work->size_before_last += work->last_size;
    work->last_size = change->block.size + change->signature.size;
}

static void note_blob(void *context, const cairn_blob *blob) {
    packing *work = context;
    keep(work, &work->pack->blobs, (cairn_heads){&blob->chunks, blob->chunks.codec != 0});
}

static void empty(cairn_pack *pack) {
    pack->bytes.size = 0;
    pack->left = 0;
    cairn_ids_clear(&pack->changes);
    cairn_ids_clear(&pack->reached);
    cairn_ids_clear(&pack->blobs);
}

static cairn_status fill(packing *work, cairn_history *history, cairn_history_export_desc desc,
                         cairn_error *error) {
    cairn_pack *pack = work->pack;
    empty(pack);
    desc.context = work;
    cairn_status status = cairn_history_export(history, &desc, &pack->bytes, &pack->left, error);
    for (size_t i = 0; i < pack->changes.members.count; i++) {
        const cairn_cid *id = &pack->changes.members.items[i];
        keep(work, &pack->reached, (cairn_heads){id, !cairn_cid_set_has(&work->parents, id)});
    }
    cairn_cid_set_free(&pack->bytes.allocator, &work->parents);
    pack->bytes.size = pack->changes.members.count ? pack->bytes.size : 0;
    return status == CAIRN_OK && work->status != CAIRN_OK ? CAIRN_FAIL_MEMORY(error) : status;
}

cairn_status cairn_pack_make(cairn_pack *pack, cairn_history *history, cairn_heads since,
                             bool is_shallow, size_t max_size, cairn_error *error) {
    if (!cairn_history_first(history).codec) {
        empty(pack);
        return CAIRN_OK;
    }
    cairn_history_export_desc desc = CAIRN_DESC(
        cairn_history_export_desc, .since = since, .is_shallow = is_shallow, .max_size = max_size,
        .omit_blobs = true, .on_change = note_change, .on_blob = note_blob);
    packing work = {.pack = pack};
    CAIRN_TRY(fill(&work, history, desc, error));
    if (!max_size || work.last_size <= max_size || !work.size_before_last) {
        return CAIRN_OK;
    }
    desc.max_size = work.size_before_last;
    return fill(&(packing){.pack = pack}, history, desc, error);
}

void cairn_pack_free(cairn_pack *pack) {
    cairn_cid_set_free(&pack->bytes.allocator, &pack->changes);
    cairn_cid_set_free(&pack->bytes.allocator, &pack->reached);
    cairn_cid_set_free(&pack->bytes.allocator, &pack->blobs);
    cairn_buffer_free(&pack->bytes);
}

cairn_status cairn_pack_tentative(cairn_pack *pack, cairn_history *history, cairn_error *error) {
    if (!cairn_history_tentative(history).count) {
        empty(pack);
        return CAIRN_OK;
    }
    return cairn_pack_make(pack, history, cairn_history_heads(history), false, 0, error);
}

typedef struct importing {
    const cairn_history_import_desc *desc;
    cairn_error first_reason;
} importing;

static void pass_added(void *context, const cairn_change *change) {
    const cairn_history_import_desc *desc = ((importing *)context)->desc;
    if (desc->on_added) {
        desc->on_added(desc->context, change);
    }
}

static void pass_refused(void *context, const cairn_cid *change, const cairn_error *reason) {
    importing *work = context;
    if (work->first_reason.status == CAIRN_OK) {
        work->first_reason = *reason;
    }
    work->desc->on_refused(work->desc->context, change, reason);
}

cairn_status cairn_pack_import(cairn_history *history, cairn_bytes pack,
                               const cairn_history_import_desc *desc, cairn_error *error) {
    if (!pack.size) {
        return CAIRN_OK;
    }
    importing work = {.desc = desc};
    cairn_error failure;
    cairn_status status = cairn_history_import(
        history, pack,
        &CAIRN_DESC(cairn_history_import_desc, .refuse_orphans = true,
                    .max_change_size = desc->max_change_size, .on_added = pass_added,
                    .on_refused = pass_refused, .context = &work),
        &failure);
    /* After a refusal the import gives its reason, unless something worse happened, as a full disk.
     */
    if (status == CAIRN_OK || (status == work.first_reason.status && status != CAIRN_ERROR_IO &&
                               status != CAIRN_ERROR_MEMORY)) {
        return CAIRN_OK;
    }
    if (error) {
        *error = failure;
    }
    return status;
}

cairn_status cairn_join_known(const cairn_allocator *allocator, cairn_history *history,
                              cairn_heads heads, cairn_error *error) {
    cairn_cid_set ids = {0};
    cairn_status status = cairn_ids_add(allocator, &ids, cairn_history_heads(history), error);
    size_t own = ids.members.count;
    for (size_t i = 0; i < heads.count && status == CAIRN_OK; i++) {
        if (cairn_history_find(history, &heads.ids[i], NULL, NULL, NULL) == CAIRN_OK) {
            status = cairn_ids_add_one(allocator, &ids, &heads.ids[i], error);
        }
    }
    if (status == CAIRN_OK && ids.members.count > own) {
        cairn_heads others = {ids.members.items + own, ids.members.count - own};
        status = cairn_history_join(history, &others, error);
    }
    cairn_cid_set_free(allocator, &ids);
    return status;
}
