/* Appends DAG-CBOR items to a buffer. */
#include "base/utf8.h"
#include "ipld/cbor.h"
#include "ipld/cid.h"

#include <math.h>

void cairn_cbor_write_head(cairn_buffer *out, unsigned major, uint64_t value) {
    uint8_t *at = cairn_buffer_reserve(out, CAIRN_CBOR_MAX_HEAD_SIZE);
    if (at) {
        out->size += (size_t)(cairn_cbor_put_head(at, major, value) - at);
    }
}

void cairn_cbor_write_signed(cairn_buffer *out, int64_t value) {
    if (value < 0) {
        cairn_cbor_write_head(out, CAIRN_CBOR_NEGATIVE, ~(uint64_t)value);
    } else {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, (uint64_t)value);
    }
}

void cairn_cbor_write_bytes(cairn_buffer *out, cairn_bytes bytes) {
    cairn_cbor_write_head(out, CAIRN_CBOR_BYTES, bytes.size);
    cairn_buffer_append(out, bytes.data, bytes.size);
}

void cairn_cbor_write_text(cairn_buffer *out, cairn_bytes text) {
    cairn_cbor_write_head(out, CAIRN_CBOR_TEXT, text.size);
    cairn_buffer_append(out, text.data, text.size);
}

void cairn_cbor_write_key(cairn_buffer *out, const char *key) {
    cairn_cbor_write_text(out, cairn_text(key));
}

void cairn_cbor_write_id(cairn_buffer *out, const cairn_id *id) {
    uint8_t *at = cairn_buffer_reserve(out, CAIRN_CBOR_ID_SIZE);
    if (at) {
        cairn_cbor_put_id(at, id);
        out->size += CAIRN_CBOR_ID_SIZE;
    }
}

void cairn_cbor_write_link(cairn_buffer *out, const cairn_digest *digest) {
    uint8_t *at = cairn_buffer_reserve(out, CAIRN_CBOR_LINK_SIZE);
    if (at) {
        cairn_cbor_put_link(at, digest);
        out->size += CAIRN_CBOR_LINK_SIZE;
    }
}

void cairn_cbor_write_float(cairn_buffer *out, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint8_t bytes[1 + sizeof bits] = {CAIRN_CBOR_FLOAT};
    cairn_store_big_endian(bytes + 1, bits);
    cairn_buffer_append(out, bytes, sizeof bytes);
}

static void write_binary_cid(cairn_buffer *out, cairn_bytes cid) {
    cairn_cbor_write_head(out, CAIRN_CBOR_TAG, CAIRN_CBOR_CID_TAG);
    cairn_cbor_write_head(out, CAIRN_CBOR_BYTES, (uint64_t)cid.size + 1);
    cairn_buffer_append_byte(out, 0);
    cairn_buffer_append(out, cid.data, cid.size);
}

/* Why the item has no encoding, or NULL if it has one. */
static const char *item_fault(const cairn_item *item) {
    switch (item->kind) {
    case CAIRN_ITEM_FLOAT:
        if (!isfinite(item->as.real)) {
            return "DAG-CBOR has no infinity or NaN";
        }
        return item->as.real == 0 && signbit(item->as.real) ? "DAG-CBOR has no negative zero"
                                                            : NULL;
    case CAIRN_ITEM_TEXT:
        return cairn_utf8_is_valid(item->as.bytes) ? NULL : "text is not valid UTF-8";
    case CAIRN_ITEM_LINK:
        return cairn_codec_is_supported(item->as.link.codec) ? NULL : CAIRN_UNSUPPORTED_CID;
    case CAIRN_ITEM_FOREIGN_LINK:
        return item->as.bytes.size && cairn_cid_measure(item->as.bytes) == item->as.bytes.size
                   ? NULL
                   : "a link holds a malformed CID";
    default:
        return (unsigned)item->kind > CAIRN_ITEM_FOREIGN_LINK ? "unknown kind of item" : NULL;
    }
}

static void write_item(cairn_buffer *out, const cairn_item *item) {
    uint8_t cid[CAIRN_CID_SIZE];
    switch (item->kind) {
    case CAIRN_ITEM_NULL:
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
        break;
    case CAIRN_ITEM_BOOL:
        cairn_buffer_append_byte(out, item->as.boolean ? CAIRN_CBOR_TRUE : CAIRN_CBOR_FALSE);
        break;
    case CAIRN_ITEM_UNSIGNED:
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, item->as.integer);
        break;
    case CAIRN_ITEM_NEGATIVE:
        cairn_cbor_write_head(out, CAIRN_CBOR_NEGATIVE, item->as.integer);
        break;
    case CAIRN_ITEM_FLOAT:
        cairn_cbor_write_float(out, item->as.real);
        break;
    case CAIRN_ITEM_TEXT:
        cairn_cbor_write_text(out, item->as.bytes);
        break;
    case CAIRN_ITEM_BYTES:
        cairn_cbor_write_bytes(out, item->as.bytes);
        break;
    case CAIRN_ITEM_LINK:
        cairn_cid_put(cid, &item->as.link);
        write_binary_cid(out, cairn_bytes_at(cid, sizeof cid));
        break;
    case CAIRN_ITEM_FOREIGN_LINK:
        write_binary_cid(out, item->as.bytes);
        break;
    case CAIRN_ITEM_LIST:
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, item->as.count);
        break;
    case CAIRN_ITEM_MAP:
        cairn_cbor_write_head(out, CAIRN_CBOR_MAP, item->as.count);
        break;
    }
}

cairn_status cairn_item_write(cairn_buffer *output, const cairn_item *item, cairn_error *error) {
    const char *fault = item_fault(item);
    if (fault) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "%s", fault);
    }
    size_t size = output->size;
    write_item(output, item);
    if (output->failed) {
        cairn_buffer_roll_back(output, size);
    }
    return cairn_buffer_status(output, error);
}
