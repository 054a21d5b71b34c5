/* The blocks of blobs in a bucket: an object for each. */
#include "base/buffer.h"
#include "ipld/store.h"
#include "net/ids.h"
#include "net/s3/remote.h"

enum {
    PAGE_COST = 8 /* A page of a listing takes about as long as this many questions. */
};

/* CAIRN_ERROR_LIMIT if the bucket has so many that it is quicker to ask about each. */
static cairn_status lacks_by_listing(cairn_s3 *self, const cairn_cid *cids, size_t count,
                                     bool *lacks, cairn_error *error) {
    cairn_buffer names = {.allocator = *self->allocator};
    cairn_cid_set present = {0};
    cairn_status status =
        cairn_bucket_list(&self->bucket, CAIRN_S3_BLOCKS, count / PAGE_COST, &names, error);
    for (size_t at = 0; status == CAIRN_OK && at < names.size;) {
        const char *name = (const char *)names.data + at;
        cairn_cid cid;
        if (cairn_cid_parse(name, &cid)) {
            status = cairn_ids_add_one(self->allocator, &present, &cid, error);
        }
        at += strlen(name) + 1;
    }
    for (size_t i = 0; i < count; i++) {
        lacks[i] = !cairn_cid_set_has(&present, &cids[i]);
    }
    cairn_cid_set_free(self->allocator, &present);
    cairn_buffer_free(&names);
    return status;
}

cairn_status cairn_s3_lacks_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                                   bool *lacks, cairn_error *error) {
    cairn_s3 *self = (cairn_s3 *)remote;
    cairn_status status = lacks_by_listing(self, cids, count, lacks, error);
    if (status != CAIRN_ERROR_LIMIT) {
        return status;
    }
    for (size_t i = 0; i < count; i++) {
        char key[CAIRN_S3_KEY_SIZE];
        status = cairn_bucket_find(&self->bucket, cairn_s3_key_of(CAIRN_S3_BLOCKS, &cids[i], key),
                                   error);
        lacks[i] = status == CAIRN_ERROR_NOT_FOUND;
        CAIRN_TRY(lacks[i] ? CAIRN_OK : status);
    }
    return CAIRN_OK;
}

cairn_status cairn_s3_get_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                                 const cairn_store *target, cairn_error *error) {
    for (size_t i = 0; i < count; i++) {
        cairn_block block = {.cid = cids[i]};
        cairn_status status = cairn_s3_get((cairn_s3 *)remote, CAIRN_S3_BLOCKS, &block.cid,
                                           CAIRN_MAX_BLOCK_SIZE, &block.bytes, error);
        if (status != CAIRN_ERROR_NOT_FOUND) {
            CAIRN_TRY(status);
            CAIRN_TRY(cairn_store_put(target, &block, 1, error));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_s3_put_blocks(cairn_remote *remote, const cairn_block *blocks, size_t count,
                                 cairn_error *error) {
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_s3_put((cairn_s3 *)remote, CAIRN_S3_BLOCKS, &blocks[i], error));
    }
    return CAIRN_OK;
}
