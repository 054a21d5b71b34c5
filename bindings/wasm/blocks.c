/* The exports that work on blocks, with no world.
 *
 * The module cannot call a block getter. It works from a shelf of the blocks fetched so far, and
 * fails at the first that is not there, which the package then fetches before it tries again. */
#include "changes.h"

#include "cairn/blob.h"

#include <stdlib.h>

typedef struct shelf {
    cairn_store store;
    cairn_store *blocks;
    cairn_cid missing;
} shelf;

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    shelf *self = context;
    cairn_status status = self->blocks->get(self->blocks->context, cid, bytes, error);
    if (status == CAIRN_ERROR_NOT_FOUND) {
        self->missing = *cid;
    }
    return status;
}

EXPORT(js_shelf_free, shelf *self) {
    cairn_memory_store_free(self->blocks);
    free(self);
    return CAIRN_OK;
}

EXPORT(js_shelf_new, void) {
    shelf *self = calloc(1, sizeof *self);
    if (!self) {
        return call_fail_memory();
    }
    self->store = CAIRN_DESC(cairn_store, .context = self, .get = get_block);
    reply_number((uintptr_t)self);
    cairn_status status = reply_status();
    status = status == CAIRN_OK ? cairn_memory_store_new(NULL, &self->blocks, &call_error) : status;
    if (status != CAIRN_OK) {
        free(self);
    }
    return status;
}

/* Whoever reads the block checks it against the CID. */
EXPORT(js_shelf_put, const shelf *self, const cairn_cid *cid, const uint8_t *data, size_t size) {
    return self->blocks->put(self->blocks->context, &(cairn_block){*cid, {data, size}}, 1,
                             &call_error);
}

/* The reply is empty if none has been missed since it was last asked. */
EXPORT(js_shelf_missing, shelf *self) {
    if (self->missing.codec) {
        reply_cid(&self->missing);
    }
    self->missing.codec = 0;
    return CAIRN_OK;
}

EXPORT(js_diff, const shelf *self, const cairn_cid *before, const cairn_cid *after,
       bool finds_all_paths) {
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = finds_all_paths);
    cairn_diff *diff;
    TRY(cairn_diff_new(&self->store, before, after, &desc, &diff, &call_error));
    return reply_changes(diff);
}

EXPORT(js_patch_new, const shelf *self, const cairn_cid *before, const cairn_cid *after) {
    cairn_patch *patch;
    TRY(cairn_patch_new(&self->store, before, after, NULL, &patch, &call_error));
    return reply_patch(patch);
}

EXPORT(js_blob_read, const shelf *self, const cairn_cid *link, uint64_t offset, uint64_t size) {
    return cairn_blob_read(&self->store, &(cairn_blob){*link}, offset, size, &call_output,
                           &call_error);
}

EXPORT(js_cid, const uint8_t *block, size_t size, uint8_t codec) {
    cairn_cid cid = cairn_cid_of(codec, (cairn_bytes){block, size});
    reply_cid(&cid);
    return CAIRN_OK;
}

static cairn_status pass_blocks(void *context, const cairn_block *blocks, size_t count,
                                cairn_error *error) {
    (void)context;
    (void)blocks;
    (void)count;
    (void)error;
    return CAIRN_OK;
}

EXPORT(js_car_check, const uint8_t *car, size_t size) {
    cairn_cid root;
    TRY(cairn_car_read(&CAIRN_DESC(cairn_store, .put = pass_blocks), (cairn_bytes){car, size},
                       &root, &call_error));
    reply_cid(&root);
    return CAIRN_OK;
}
