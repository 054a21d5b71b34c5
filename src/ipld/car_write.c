/* Writes a root and the blocks that it leads to as a CARv1 file. */
#include "ipld/car.h"
#include "ipld/car_scan.h"
#include "ipld/cbor.h"
#include "ipld/cid_set.h"
#include "ipld/prefetch.h"
#include "ipld/store.h"

enum {
    HEADER_SIZE = 58, /* {roots: [link], version: 1} */
    RECENT_COUNT = 64
};

typedef struct car_writer {
    cairn_store store;
    const bool *is_trusted;
    cairn_buffer *car;
    cairn_error *error;
    cairn_cid_set written;
    cairn_cid recent[RECENT_COUNT]; /* Some that were met again after they were written. */
    CAIRN_ARRAY(cairn_cid) waiting; /* Links yet to follow, the next one last. */
    cairn_car_scan scan;            /* Trails the output, to check blocks in batches. */
} car_writer;

static cairn_status write_header(cairn_buffer *car, const cairn_cid *root, cairn_error *error) {
    cairn_buffer_append_byte(car, HEADER_SIZE);
    cairn_cbor_write_head(car, CAIRN_CBOR_MAP, 2);
    cairn_cbor_write_key(car, "roots");
    cairn_cbor_write_head(car, CAIRN_CBOR_LIST, 1);
    CAIRN_TRY(cairn_item_write(car, &(cairn_item){CAIRN_ITEM_LINK, {.link = *root}}, error));
    cairn_cbor_write_key(car, "version");
    cairn_cbor_write_head(car, CAIRN_CBOR_UNSIGNED, 1);
    return cairn_buffer_status(car, error);
}

static cairn_status write_section(car_writer *writer, const cairn_cid *cid, cairn_bytes block) {
    size_t size = CAIRN_CID_SIZE + block.size;
    uint8_t *start = cairn_buffer_reserve(writer->car, CAIRN_VARINT_MAX_SIZE + size);
    if (!start) {
        return CAIRN_FAIL_MEMORY(writer->error);
    }
    uint8_t *at = cairn_cid_put(cairn_varint_put(start, size), cid);
    if (block.size) {
        memcpy(at, block.data, block.size);
    }
    writer->car->size += (size_t)(at - start) + block.size;
    return CAIRN_OK;
}

/* Links to layouts recur in block after block, and are dropped at once. */
static bool is_recent(const car_writer *writer, const cairn_cid *cid) {
    return cairn_cid_equal(&writer->recent[cid->digest[0] % RECENT_COUNT], cid);
}

static void reverse(cairn_cid *cids, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        cairn_cid swapped = cids[i];
        cids[i] = cids[count - 1 - i];
        cids[count - 1 - i] = swapped;
    }
}

static cairn_status push_links(car_writer *writer, const cairn_cid *cid, cairn_bytes block) {
    size_t first = writer->waiting.count;
    cairn_cursor in = cairn_cursor_over(block, writer->error);
    for (;;) {
        if (!CAIRN_RESERVE(&writer->car->allocator, &writer->waiting, 1)) {
            return CAIRN_FAIL_MEMORY(writer->error);
        }
        cairn_cid *link = &writer->waiting.items[writer->waiting.count];
        if (!cairn_cbor_next_link(&in, link)) {
            break;
        }
        writer->waiting.count += !is_recent(writer, link);
    }
    if (in.status != CAIRN_OK) {
        cairn_error_in_cid(writer->error, cid);
        return in.status;
    }
    for (size_t i = first; i < writer->waiting.count; i++) {
        cairn_prefetch_slot(&writer->written.index, cairn_cid_hash(&writer->waiting.items[i]));
    }
    reverse(writer->waiting.items + first, writer->waiting.count - first);
    return CAIRN_OK;
}

static cairn_status write_block(car_writer *writer, const cairn_cid *cid) {
    if (!cairn_cid_set_add(&writer->car->allocator, &writer->written, cid)) {
        return CAIRN_FAIL_MEMORY(writer->error);
    }
    cairn_bytes block;
    CAIRN_TRY(cairn_store_get(&writer->store, cid, &block, writer->error));
    CAIRN_TRY(write_section(writer, cid, block));
    return cid->codec == CAIRN_CODEC_DAG_CBOR ? push_links(writer, cid, block) : CAIRN_OK;
}

static cairn_status write_batch(car_writer *writer) {
    for (size_t count = 0; count < CAIRN_CAR_BATCH && writer->waiting.count;) {
        cairn_cid cid = writer->waiting.items[--writer->waiting.count];
        if (!cairn_cid_set_has(&writer->written, &cid)) {
            CAIRN_TRY(write_block(writer, &cid));
            count++;
        } else {
            writer->recent[cid.digest[0] % RECENT_COUNT] = cid;
        }
    }
    return CAIRN_OK;
}

static cairn_status write_file(car_writer *writer, const cairn_cid *root) {
    CAIRN_TRY(write_header(writer->car, root, writer->error));
    if (!CAIRN_PUSH(&writer->car->allocator, &writer->waiting, *root)) {
        return CAIRN_FAIL_MEMORY(writer->error);
    }
    writer->scan.at = writer->car->size;
    while (writer->waiting.count) {
        cairn_status status = write_batch(writer);
        /* Damage comes first, since it explains a bad link that was followed in the same batch. */
        writer->scan.car = cairn_buffer_bytes(writer->car);
        if (*writer->is_trusted) {
            writer->scan.at = writer->car->size;
        } else {
            CAIRN_TRY(cairn_car_scan_next(&writer->scan, writer->error));
        }
        CAIRN_TRY(status);
    }
    return CAIRN_OK;
}

cairn_status cairn_car_write_trusting(const cairn_store *store, const bool *is_trusted,
                                      const cairn_cid *root, cairn_buffer *car,
                                      cairn_error *error) {
    car_writer writer = {
        .is_trusted = is_trusted, .car = car, .error = error, .scan.kernel = cairn_sha256_select()};
    CAIRN_TRY(cairn_store_for_reading(store, &writer.store, error));
    size_t size = car->size;
    cairn_status status = write_file(&writer, root);
    if (status != CAIRN_OK) {
        cairn_buffer_roll_back(car, size);
    }
    cairn_cid_set_free(&car->allocator, &writer.written);
    cairn_deallocate(&car->allocator, writer.waiting.items);
    return status;
}

cairn_status cairn_car_write(const cairn_store *store, const cairn_cid *root, cairn_buffer *car,
                             cairn_error *error) {
    return cairn_car_write_trusting(store, &(bool){false}, root, car, error);
}
