/* One pass over the sections of a CARv1 file, a batch of blocks at a time. */
#include "ipld/car_scan.h"

#include "ipld/cbor.h"
#include "ipld/prefetch.h"
#include "ipld/store.h"

enum {
    MAX_SECTION_SIZE = CAIRN_MAX_BLOCK_SIZE + CAIRN_CID_SIZE,
    READ_AHEAD = 4096
};

/* ---- Sections ---- */

static cairn_status refuse_length(cairn_bytes rest, size_t offset, cairn_error *error) {
    size_t size = 0;
    while (size < rest.size && size < CAIRN_VARINT_MAX_SIZE && rest.data[size] >= 0x80) {
        size++;
    }
    if (size == rest.size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "truncated CAR file: it ends in the length at offset %zu", offset);
    }
    return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "CAR file has a malformed length at offset %zu",
                      offset);
}

/* Takes the length that stands before the header or a section, and the bytes that it counts. */
static inline cairn_status take_frame(cairn_car_scan *scan, const char *what, cairn_bytes *frame,
                                      cairn_error *error) {
    cairn_bytes rest = {scan->car.data + scan->at, scan->car.size - scan->at};
    uint64_t size;
    size_t head = cairn_varint_read(rest, &size);
    if (head == 0) {
        return refuse_length(rest, scan->at, error);
    }
    if (size > MAX_SECTION_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                          "the CAR %s at offset %zu claims %llu bytes, past the limit of %u", what,
                          scan->at, (unsigned long long)size, CAIRN_MAX_BLOCK_SIZE);
    }
    if (size > rest.size - head) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "truncated CAR file: the %s at offset %zu needs %zu bytes and has %zu",
                          what, scan->at, (size_t)size, rest.size - head);
    }
    *frame = cairn_bytes_at(rest.data + head, (size_t)size);
    scan->at += head + frame->size;
    return CAIRN_OK;
}

static cairn_status take_blocks(cairn_car_scan *scan, cairn_error *error) {
    for (scan->count = 0; scan->count < CAIRN_CAR_BATCH && !cairn_car_scan_is_done(scan);) {
        size_t offset = scan->at;
        cairn_bytes section = {0};
        CAIRN_TRY(take_frame(scan, "block", &section, error));
        /* Each length leads to the next, so without this every section would wait for memory. */
        size_t taken = scan->at - offset;
        cairn_prefetch_range(scan->car, offset + (taken > READ_AHEAD ? taken : READ_AHEAD),
                             scan->at + READ_AHEAD);
        if (!cairn_cid_is_supported(section)) {
            return CAIRN_FAIL(
                error, CAIRN_ERROR_FORMAT, "the CAR block at offset %zu has %s", offset,
                cairn_cid_measure(section) ? "an " CAIRN_UNSUPPORTED_CID : "a malformed CID");
        }
        scan->blocks[scan->count++] =
            cairn_bytes_at(section.data + CAIRN_CID_SIZE, section.size - CAIRN_CID_SIZE);
    }
    return CAIRN_OK;
}

static cairn_status refuse_damaged(const uint8_t *binary_cid, cairn_error *error) {
    cairn_cid cid = cairn_cid_at(binary_cid);
    cairn_error_set_damaged(error, &cid);
    return CAIRN_ERROR_DAMAGED;
}

CAIRN_COLD static void report_damage(cairn_car_scan *scan, const uint8_t *binary_cid) {
    cairn_error finding;
    (void)refuse_damaged(binary_cid, &finding);
    scan->on_damage(scan->context, &finding);
    if (!scan->first_damaged) {
        scan->first_damaged = binary_cid;
    }
}

static cairn_status verify_blocks(cairn_car_scan *scan, cairn_error *error) {
    cairn_digest digests[CAIRN_CAR_BATCH];
    cairn_sha256_batch(scan->kernel, scan->blocks, scan->count, digests);
    for (size_t i = 0; i < scan->count; i++) {
        const uint8_t *cid = scan->blocks[i].data - CAIRN_CID_SIZE;
        if (memcmp(cid + CAIRN_CID_PREFIX_SIZE, &digests[i], sizeof digests[i]) == 0) {
            continue;
        }
        if (!scan->on_damage) {
            return refuse_damaged(cid, error);
        }
        report_damage(scan, cid);
    }
    return CAIRN_OK;
}

cairn_status cairn_car_scan_next(cairn_car_scan *scan, cairn_error *error) {
    cairn_status framing = take_blocks(scan, error);
    if (scan->kernel) {
        CAIRN_TRY(verify_blocks(scan, error));
    }
    CAIRN_TRY(framing);
    if (scan->first_damaged && cairn_car_scan_is_done(scan)) {
        return refuse_damaged(scan->first_damaged, error);
    }
    return CAIRN_OK;
}

/* ---- The header ---- */

/* Another version may have other keys, so the version is judged before any of them. */
static void check_version(cairn_cursor *in) {
    for (size_t left = cairn_cbor_read_map(in); left && in->status == CAIRN_OK; left--) {
        if (!cairn_bytes_equal(cairn_cbor_read_text(in), cairn_text("version"))) {
            cairn_cbor_read_value(in);
            continue;
        }
        uint64_t version = cairn_cbor_read_unsigned(in);
        if (version != 1) {
            cairn_cursor_fail(in, CAIRN_ERROR_VERSION,
                              "unsupported version %llu: only CARv1 is read, not CARv%llu",
                              (unsigned long long)version, (unsigned long long)version);
        }
    }
}

static void read_root(cairn_cursor *in, cairn_cid *root) {
    size_t count = cairn_cbor_read_list(in);
    if (count != 1) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected one root, found %zu", count);
    }
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == CAIRN_ITEM_LINK) {
        *root = item.as.link;
    } else if (item.kind == CAIRN_ITEM_FOREIGN_LINK) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the root is an " CAIRN_UNSUPPORTED_CID);
    } else {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected a link as the root, found %s",
                          cairn_item_kind_name(item.kind));
    }
}

static cairn_status read_header(cairn_bytes header, cairn_cid *root, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(header, error);
    check_version(&in);
    CAIRN_TRY(in.status);
    in = cairn_cursor_over(header, error);
    cairn_fields fields = cairn_fields_open(&in);
    cairn_fields_require(&fields, "roots");
    read_root(&in, root);
    cairn_fields_require(&fields, "version");
    cairn_cbor_read_unsigned(&in);
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&in);
}

cairn_status cairn_car_scan_header(cairn_car_scan *scan, cairn_cid *root, cairn_error *error) {
    if (scan->car.size == 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "truncated CAR file: it ends at offset 0");
    }
    cairn_bytes header = {0};
    CAIRN_TRY(take_frame(scan, "header", &header, error));
    cairn_status status = read_header(header, root, error);
    if (status != CAIRN_OK) {
        cairn_error_prefix(error, "CAR header: ");
    }
    return status;
}

/* True if `key` comes next, as far as there are bytes to tell. */
static bool may_start_with(cairn_bytes bytes, const char *key) {
    size_t size = strlen(key);
    return memcmp(bytes.data, key, bytes.size < size ? bytes.size : size) == 0;
}

bool cairn_car_is_likely(cairn_bytes bytes) {
    uint64_t size;
    size_t head = cairn_varint_read(bytes, &size);
    if (head == 0 || head == bytes.size || (bytes.data[head] & 0xf0) != CAIRN_CBOR_MAP) {
        return false;
    }
    cairn_bytes keys = {bytes.data + head + 1, bytes.size - head - 1};
    return may_start_with(keys, "\x65roots") || may_start_with(keys, "\x67version");
}
