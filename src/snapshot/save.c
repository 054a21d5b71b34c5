/* From a host to a file. */
#include "base/descriptor.h"
#include "host/access.h"
#include "snapshot/document/document.h"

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
    cairn_status status = cairn_root(&world, wanted.selection, store, &cid, error);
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
