/* One pass over the sections of a CARv1 file, a batch of blocks at a time. */
#ifndef CAIRN_IPLD_CAR_SCAN_H
#define CAIRN_IPLD_CAR_SCAN_H

#include "ipld/car.h"
#include "ipld/cid.h"
#include "ipld/sha256.h"

enum {
    CAIRN_CAR_BATCH = 64
};

typedef struct cairn_car_scan {
    cairn_bytes car;
    size_t at;                         /* The offset of the next section. */
    const cairn_sha256_kernel *kernel; /* NULL for a file that has been checked already. */
    cairn_car_damage_fn *on_damage;
    void *context;
    const uint8_t *first_damaged; /* The CID of the first block that `on_damage` was told of. */
    size_t count;
    cairn_bytes blocks[CAIRN_CAR_BATCH]; /* Each follows its binary CID in the file. */
} cairn_car_scan;

/* Reads the header of `scan->car`, and moves to the first section. */
cairn_status cairn_car_scan_header(cairn_car_scan *scan, cairn_cid *root, cairn_error *error);

/* Reads and checks the next batch. A fault is reported in the order of the file, except that with
 * `on_damage` a damaged block fails only the call that reaches the end. */
cairn_status cairn_car_scan_next(cairn_car_scan *scan, cairn_error *error);

static inline bool cairn_car_scan_is_done(const cairn_car_scan *scan) {
    return scan->at == scan->car.size;
}

static inline cairn_cid cairn_car_block_cid(cairn_bytes block) {
    return cairn_cid_at(block.data - CAIRN_CID_SIZE);
}

#endif
