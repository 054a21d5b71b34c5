/* A bucket as a kind of remote. */
#include "net/s3/remote.h"

#include "base/error.h"
#include "ipld/cid.h"

cairn_status cairn_s3_get(cairn_s3 *self, const char *folder, const cairn_cid *cid, size_t max_size,
                          cairn_bytes *bytes, cairn_error *error) {
    char key[CAIRN_S3_KEY_SIZE];
    CAIRN_TRY(
        cairn_bucket_get(&self->bucket, cairn_s3_key_of(folder, cid, key), max_size, bytes, error));
    cairn_cid actual = cairn_cid_of(cid->codec, *bytes);
    return cairn_cid_equal(cid, &actual)
               ? CAIRN_OK
               : CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                            "the object %s is damaged: it does not match its name", key);
}

cairn_status cairn_s3_put(cairn_s3 *self, const char *folder, const cairn_block *block,
                          cairn_error *error) {
    char key[CAIRN_S3_KEY_SIZE];
    return cairn_bucket_put(&self->bucket, cairn_s3_key_of(folder, &block->cid, key), block->bytes,
                            error);
}

void cairn_s3_survey_free(cairn_s3 *self) {
    cairn_s3_survey *survey = &self->survey;
    cairn_arena_free(&survey->arena);
    cairn_deallocate(self->allocator, survey->heads.items);
    cairn_deallocate(self->allocator, survey->shared.items);
    cairn_deallocate(self->allocator, survey->wanted.items);
    cairn_cid_set_free(self->allocator, &survey->packs);
    *survey = (cairn_s3_survey){.arena.allocator = *self->allocator};
}

static void close_remote(cairn_remote *remote) {
    cairn_s3 *self = (cairn_s3 *)remote;
    cairn_s3_survey_free(self);
    cairn_compressor_free(&self->compressor);
    cairn_bucket_close(&self->bucket);
}

static cairn_status open_remote(cairn_remote *remote, cairn_error *error) {
    static const cairn_remote_calls calls = {.fetch = cairn_s3_fetch,
                                             .deliver = cairn_s3_deliver,
                                             .lacks_blocks = cairn_s3_lacks_blocks,
                                             .get_blocks = cairn_s3_get_blocks,
                                             .put_blocks = cairn_s3_put_blocks,
                                             .close = close_remote};
    cairn_s3 *self = (cairn_s3 *)remote;
    remote->calls = &calls;
    self->allocator = &remote->desc.allocator;
    self->compressor.planes.allocator = *self->allocator;
    return cairn_bucket_open(&self->bucket, self->allocator, remote->address,
                             (cairn_http_client_desc){.allocator = remote->desc.allocator,
                                                      .ca_file = remote->desc.ca_file,
                                                      .timeout = remote->desc.timeout_ms,
                                                      .traffic = &remote->traffic},
                             error);
}

const cairn_remote_kind cairn_s3_remote = {sizeof(cairn_s3), open_remote};
