/* From a host to a root or a file. */
#include "base/descriptor.h"
#include "snapshot/document/document.h"
#include "snapshot/write/encoder.h"

static cairn_status encode(cairn_encoder *encoder, cairn_digest *root) {
    cairn_buffer tops = {.allocator = encoder->outline.host.allocator};
    cairn_status status = cairn_encode_content(encoder, &tops);
    if (status == CAIRN_OK) {
        status = cairn_encode_references(encoder, cairn_buffer_bytes(&tops), root);
    }
    cairn_buffer_free(&tops);
    return status;
}

cairn_status cairn_root(const cairn_host *host, const cairn_selection *selection,
                        const cairn_store *store, cairn_cid *root, cairn_error *error) {
    cairn_store blocks;
    CAIRN_TRY(CAIRN_READ_DESC(store, &blocks, error));
    if (!root || (store && !blocks.put)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the root or the store's 'put' is NULL");
    }
    cairn_encoder encoder = {0};
    cairn_digest digest;
    cairn_status status =
        cairn_encoder_open(&encoder, host, selection, store ? &blocks : NULL, error);
    status = status == CAIRN_OK ? encode(&encoder, &digest) : status;
    cairn_encoder_free(&encoder);
    if (status == CAIRN_OK) {
        *root = cairn_cid_from_digest(&digest);
    }
    return status;
}

static cairn_status write_document(const cairn_allocator *allocator, const cairn_store *store,
                                   const cairn_cid *root, cairn_buffer *file, cairn_error *error) {
    cairn_snapshot *snapshot = cairn_image_new(allocator);
    if (!snapshot) {
        return CAIRN_FAIL_MEMORY(error);
    }
    cairn_status status = cairn_image_load(snapshot, store, CAIRN_BLOCKS_TRUSTED, root, 0, error);
    status = status == CAIRN_OK ? cairn_document_write(snapshot, file, error) : status;
    cairn_snapshot_free(snapshot);
    return status;
}

cairn_status cairn_save(const cairn_host *host, const cairn_selection *selection, cairn_form form,
                        cairn_buffer *file, cairn_cid *root, cairn_error *error) {
    cairn_host world;
    CAIRN_TRY(cairn_host_open(host, &world, error));
    if (!file || (form != CAIRN_FORM_CAR && form != CAIRN_FORM_DOCUMENT)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the file is NULL or the form is unknown");
    }
    cairn_store *store = NULL;
    cairn_cid cid;
    CAIRN_TRY(cairn_memory_store_new(&world.allocator, &store, error));
    cairn_status status = cairn_root(&world, selection, store, &cid, error);
    if (status == CAIRN_OK) {
        status = form == CAIRN_FORM_CAR
                     ? cairn_car_write(store, &cid, file, error)
                     : write_document(&world.allocator, store, &cid, file, error);
    }
    cairn_memory_store_free(store);
    if (status == CAIRN_OK && root) {
        *root = cid;
    }
    return status;
}
