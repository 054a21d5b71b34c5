/* From a host to a file. */
#include "base/descriptor.h"
#include "host/access.h"
#include "ipld/car.h"
#include "ipld/store.h"
#include "snapshot/document/document.h"
#include "snapshot/validate.h"

/* The snapshot's own blocks, and behind them those of its blobs. */
typedef struct car_source {
    const cairn_store *own;
    cairn_store blobs; /* Without `get` if there is none. */
    bool lacks_blob;
    bool is_all_own; /* So far. Those blocks have just been hashed, and need no check. */
} car_source;

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    car_source *source = context;
    cairn_status status = cairn_store_get(source->own, cid, bytes, error);
    if (status == CAIRN_ERROR_NOT_FOUND && source->blobs.get) {
        source->is_all_own = false;
        status = cairn_store_get(&source->blobs, cid, bytes, error);
    }
    source->lacks_blob = status == CAIRN_ERROR_NOT_FOUND;
    return status;
}

static cairn_status write_car(const cairn_store *store, const cairn_store *blobs,
                              const cairn_cid *root, cairn_buffer *file, cairn_error *error) {
    car_source source = {.own = store, .is_all_own = true};
    CAIRN_TRY(blobs ? cairn_store_for_reading(blobs, &source.blobs, error) : CAIRN_OK);
    cairn_status status =
        cairn_car_write_trusting(&CAIRN_DESC(cairn_store, .context = &source, .get = get_block),
                                 &source.is_all_own, root, file, error);
    if (status != CAIRN_ERROR_NOT_FOUND || !source.lacks_blob) {
        return status;
    }
    if (!blobs) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "a CAR file holds the chunks of its blobs, so it needs their store in "
                          "cairn_save_desc.blobs");
    }
    cairn_error_prefix(error, "the chunks of a blob are missing: ");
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

cairn_status cairn_save(const cairn_host *host, const cairn_save_desc *desc, cairn_buffer *file,
                        cairn_cid *root, cairn_error *error) {
    cairn_host world;
    cairn_save_desc wanted;
    CAIRN_TRY(cairn_host_open(host, &world, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &wanted, error));
    cairn_form form = wanted.form;
    if (!file || (form != CAIRN_FORM_CAR && form != CAIRN_FORM_DOCUMENT)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the file is NULL or the form is unknown");
    }
    cairn_store *store = NULL;
    cairn_cid cid;
    CAIRN_TRY(cairn_memory_store_new(&world.allocator, &store, error));
    cairn_status status =
        cairn_root_validated(&world, wanted.selection, wanted.rules, store, &cid, error);
    if (status == CAIRN_OK) {
        status = form == CAIRN_FORM_CAR
                     ? write_car(store, wanted.blobs, &cid, file, error)
                     : write_document(&world.allocator, store, &cid, file, error);
    }
    cairn_memory_store_free(store);
    if (status == CAIRN_OK && root) {
        *root = cid;
    }
    return status;
}
