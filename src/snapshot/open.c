/* From a file or a store to a snapshot. */
#include "base/descriptor.h"
#include "ipld/car.h"
#include "snapshot/document/document.h"

typedef struct read_call {
    cairn_snapshot_desc desc;
    cairn_snapshot *image;
    cairn_error error; /* The caller may have none, but `on_finding` needs one. */
    bool has_reported;
} read_call;

static cairn_status begin(read_call *reading, const cairn_snapshot_desc *desc,
                          cairn_snapshot **snapshot) {
    CAIRN_TRY(CAIRN_READ_DESC(desc, &reading->desc, &reading->error));
    if (!snapshot) {
        return CAIRN_FAIL(&reading->error, CAIRN_ERROR_ARGUMENT, "the result is NULL");
    }
    reading->image = cairn_image_new(&reading->desc.allocator);
    return reading->image ? CAIRN_OK : CAIRN_FAIL_MEMORY(&reading->error);
}

static void report(void *context, const cairn_error *finding) {
    read_call *reading = context;
    reading->has_reported = true;
    reading->desc.on_finding(reading->desc.context, finding);
}

static cairn_status end(read_call *reading, cairn_status status, cairn_snapshot **snapshot,
                        cairn_error *error) {
    if (snapshot) {
        *snapshot = status == CAIRN_OK ? reading->image : NULL;
    }
    if (status == CAIRN_OK) {
        return CAIRN_OK;
    }
    cairn_snapshot_free(reading->image);
    bool is_fault_of_data = status != CAIRN_ERROR_MEMORY && status != CAIRN_ERROR_ARGUMENT;
    if (reading->desc.on_finding && is_fault_of_data && !reading->has_reported) {
        report(reading, &reading->error);
    }
    if (error) {
        *error = reading->error;
    }
    return status;
}

static cairn_status read_car(read_call *reading, cairn_bytes file) {
    cairn_car_index *index = NULL;
    CAIRN_TRY(cairn_car_index_open(&reading->desc.allocator, file,
                                   reading->desc.on_finding ? report : NULL, reading, &index,
                                   &reading->error));
    cairn_cid root = cairn_car_index_root(index);
    cairn_status status =
        cairn_image_load(reading->image, cairn_car_index_store(index), CAIRN_BLOCKS_TRUSTED, &root,
                         cairn_car_index_block_count(index), &reading->error);
    cairn_car_index_free(index);
    return status;
}

static cairn_status read_file(read_call *reading, cairn_bytes file) {
    if (!file.data || file.size == 0) {
        return CAIRN_FAIL(&reading->error, CAIRN_ERROR_FORMAT, "the file is empty");
    }
    bool starts_with_map = (file.data[0] & 0xe0U) == CAIRN_CBOR_MAP;
    return starts_with_map && !cairn_car_is_likely(file)
               ? cairn_document_read(reading->image, file, &reading->error)
               : read_car(reading, file);
}

cairn_status cairn_snapshot_open(cairn_bytes file, const cairn_snapshot_desc *desc,
                                 cairn_snapshot **snapshot, cairn_error *error) {
    read_call reading = {0};
    cairn_status status = begin(&reading, desc, snapshot);
    return end(&reading, status == CAIRN_OK ? read_file(&reading, file) : status, snapshot, error);
}

cairn_status cairn_snapshot_new(const cairn_store *store, const cairn_cid *root,
                                const cairn_snapshot_desc *desc, cairn_snapshot **snapshot,
                                cairn_error *error) {
    read_call reading = {0};
    cairn_status status =
        root ? begin(&reading, desc, snapshot)
             : CAIRN_FAIL(&reading.error, CAIRN_ERROR_ARGUMENT, "the root is NULL");
    if (status == CAIRN_OK) {
        status =
            cairn_image_load(reading.image, store, CAIRN_BLOCKS_FOREIGN, root, 0, &reading.error);
    }
    return end(&reading, status, snapshot, error);
}
