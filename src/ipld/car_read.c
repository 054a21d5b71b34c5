/* Copies the blocks of a CAR file into a store. */
#include "ipld/car_scan.h"
#include "ipld/store.h"

static cairn_status put_batch(const cairn_store *store, const cairn_car_scan *scan,
                              cairn_error *error) {
    cairn_block blocks[CAIRN_CAR_BATCH];
    for (size_t i = 0; i < scan->count; i++) {
        blocks[i] = (cairn_block){cairn_car_block_cid(scan->blocks[i]), scan->blocks[i]};
    }
    return cairn_store_put(store, blocks, scan->count, error);
}

cairn_status cairn_car_read(const cairn_store *store, cairn_bytes car, cairn_cid *root,
                            cairn_error *error) {
    cairn_store target;
    CAIRN_TRY(cairn_store_for_writing(store, &target, error));
    cairn_car_scan scan = {.car = car, .kernel = cairn_sha256_select()};
    CAIRN_TRY(cairn_car_scan_header(&scan, root, error));

    /* Two passes, so that a bad file leaves nothing in the store. */
    size_t first_section = scan.at;
    while (!cairn_car_scan_is_done(&scan)) {
        CAIRN_TRY(cairn_car_scan_next(&scan, error));
    }
    scan.at = first_section;
    scan.kernel = NULL;
    while (!cairn_car_scan_is_done(&scan)) {
        CAIRN_TRY(cairn_car_scan_next(&scan, error));
        CAIRN_TRY(put_batch(&target, &scan, error));
    }
    return CAIRN_OK;
}
