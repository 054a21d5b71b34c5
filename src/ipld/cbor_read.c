/* Reads strict DAG-CBOR through a cursor. */
#include "base/utf8.h"
#include "ipld/cbor.h"
#include "ipld/cid.h"

#include <math.h>

enum {
    MAJOR_MASK = 0xe0,
    INFO_MASK = 0x1f,
    INFO_ONE_BYTE = 24,
    INFO_EIGHT_BYTES = 27,
    INFO_INDEFINITE = 31,
    HALF_FLOAT = 0xf9,
    SINGLE_FLOAT = 0xfa,
    MAX_QUOTED_KEY_SIZE = 200
};

cairn_error *cairn_cursor_stop(cairn_cursor *in, cairn_status status) {
    if (in->status != CAIRN_OK) {
        return NULL;
    }
    in->status = status;
    in->at = in->end;
    return in->error;
}

const char *cairn_item_kind_name(cairn_item_kind kind) {
    static const char names[][20] = {[CAIRN_ITEM_NULL] = "null",
                                     [CAIRN_ITEM_BOOL] = "a boolean",
                                     [CAIRN_ITEM_UNSIGNED] = "an unsigned integer",
                                     [CAIRN_ITEM_NEGATIVE] = "a negative integer",
                                     [CAIRN_ITEM_FLOAT] = "a float",
                                     [CAIRN_ITEM_TEXT] = "text",
                                     [CAIRN_ITEM_BYTES] = "bytes",
                                     [CAIRN_ITEM_LINK] = "a link",
                                     [CAIRN_ITEM_LIST] = "a list",
                                     [CAIRN_ITEM_MAP] = "a map",
                                     [CAIRN_ITEM_FOREIGN_LINK] = "a link"};
    return names[kind];
}

/* For the major types below tags. */
static cairn_item_kind kind_of_major(unsigned major) {
    static const cairn_item_kind kinds[] = {CAIRN_ITEM_UNSIGNED, CAIRN_ITEM_NEGATIVE,
                                            CAIRN_ITEM_BYTES,    CAIRN_ITEM_TEXT,
                                            CAIRN_ITEM_LIST,     CAIRN_ITEM_MAP};
    return kinds[major >> 5];
}

static size_t bytes_left(const cairn_cursor *in) {
    return (size_t)(in->end - in->at);
}

static bool has_bytes(cairn_cursor *in, size_t size) {
    if (CAIRN_UNLIKELY(bytes_left(in) < size)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "truncated value: the input ends too soon");
        return false;
    }
    return true;
}

/* ---- Items ---- */

/* Reads the number in a head whose first byte is known to be there. */
CAIRN_INLINE uint64_t read_argument(cairn_cursor *in) {
    unsigned info = *in->at++ & INFO_MASK;
    if (info < INFO_ONE_BYTE) {
        return info;
    }
    if (info > INFO_EIGHT_BYTES) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "DAG-CBOR has no %s",
                          info == INFO_INDEFINITE ? "indefinite lengths" : "reserved heads");
        return 0;
    }
    size_t width = (size_t)1 << (info - INFO_ONE_BYTE);
    if (!has_bytes(in, width)) {
        return 0;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) {
        value = value << 8 | in->at[i];
    }
    in->at += width;
    if (value < INFO_ONE_BYTE || (width > 1 && value >> (4 * width) == 0)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "the number %llu is not in its shortest form",
                          (unsigned long long)value);
        return 0;
    }
    return value;
}

/* Reads the head of a string, list or map. */
CAIRN_INLINE size_t read_count(cairn_cursor *in, unsigned major) {
    uint64_t count = read_argument(in);
    size_t left = bytes_left(in);
    if (count > left >> (major == CAIRN_CBOR_MAP)) {
        cairn_cursor_fail(
            in, CAIRN_ERROR_FORMAT, "truncated value: %s of length %llu, with %zu bytes left",
            cairn_item_kind_name(kind_of_major(major)), (unsigned long long)count, left);
        return 0;
    }
    return (size_t)count;
}

static cairn_bytes take(cairn_cursor *in, size_t size) {
    cairn_bytes bytes = {in->at, size};
    if (size) {
        in->at += size;
    }
    return bytes;
}

static cairn_bytes take_text(cairn_cursor *in, size_t size) {
    cairn_bytes text = take(in, size);
    if (!cairn_utf8_is_valid(text)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "text is not valid UTF-8");
        text.size = 0;
    }
    return text;
}

static void read_tagged(cairn_cursor *in, cairn_item *item) {
    uint64_t tag = read_argument(in);
    if (tag != CAIRN_CBOR_CID_TAG) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "DAG-CBOR has no tag %llu",
                          (unsigned long long)tag);
    }
    if (!has_bytes(in, 1)) {
        return;
    }
    cairn_bytes cid = {0};
    if (cairn_cbor_next_is(in, CAIRN_CBOR_BYTES)) {
        cairn_bytes content = take(in, read_count(in, CAIRN_CBOR_BYTES));
        if (content.size && content.data[0] == 0) {
            cid = cairn_bytes_at(content.data + 1, content.size - 1);
        }
    }
    if (cid.size == CAIRN_CID_SIZE && cairn_cid_is_supported(cid)) {
        item->kind = CAIRN_ITEM_LINK;
        item->as.link = cairn_cid_at(cid.data);
    } else if (cid.size && cairn_cid_measure(cid) == cid.size) {
        item->kind = CAIRN_ITEM_FOREIGN_LINK;
        item->as.bytes = cid;
    } else {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a link holds a malformed CID");
    }
}

static double read_float_body(cairn_cursor *in) {
    if (!has_bytes(in, sizeof(double))) {
        return 0;
    }
    uint64_t bits = cairn_load_big_endian(take(in, sizeof bits).data);
    double value;
    memcpy(&value, &bits, sizeof value);
    if (!isfinite(value)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "DAG-CBOR has no infinity or NaN");
    } else if (value == 0 && bits != 0) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "DAG-CBOR has no negative zero");
    }
    return value;
}

static void read_simple(cairn_cursor *in, cairn_item *item) {
    unsigned first = *in->at++;
    if (first == CAIRN_CBOR_FLOAT) {
        item->kind = CAIRN_ITEM_FLOAT;
        item->as.real = read_float_body(in);
    } else if (first == CAIRN_CBOR_FALSE || first == CAIRN_CBOR_TRUE) {
        item->kind = CAIRN_ITEM_BOOL;
        item->as.boolean = first == CAIRN_CBOR_TRUE;
    } else if (first == HALF_FLOAT || first == SINGLE_FLOAT) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "DAG-CBOR has only 64-bit floats");
    } else if (first != CAIRN_CBOR_NULL) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "DAG-CBOR has no simple value 0x%x", first);
    }
}

cairn_item cairn_cbor_read_item(cairn_cursor *in) {
    cairn_item item = {.kind = CAIRN_ITEM_NULL};
    if (!has_bytes(in, 1)) {
        return item;
    }
    unsigned major = *in->at & MAJOR_MASK;
    switch (major) {
    case CAIRN_CBOR_UNSIGNED:
    case CAIRN_CBOR_NEGATIVE:
        item.kind = kind_of_major(major);
        item.as.integer = read_argument(in);
        break;
    case CAIRN_CBOR_BYTES:
        item.kind = CAIRN_ITEM_BYTES;
        item.as.bytes = take(in, read_count(in, major));
        break;
    case CAIRN_CBOR_TEXT:
        item.kind = CAIRN_ITEM_TEXT;
        item.as.bytes = take_text(in, read_count(in, major));
        break;
    case CAIRN_CBOR_LIST:
    case CAIRN_CBOR_MAP:
        item.kind = kind_of_major(major);
        item.as.count = read_count(in, major);
        break;
    case CAIRN_CBOR_TAG:
        read_tagged(in, &item);
        break;
    default:
        read_simple(in, &item);
        break;
    }
    return in->status == CAIRN_OK ? item : (cairn_item){.kind = CAIRN_ITEM_NULL};
}

cairn_status cairn_item_read(cairn_bytes *input, cairn_item *item, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(*input, error);
    *item = cairn_cbor_read_item(&in);
    if (in.status == CAIRN_OK) {
        *input = cairn_bytes_at(in.at, bytes_left(&in));
    }
    return in.status;
}

/* ---- Items of a known kind ---- */

static void refuse_kind(cairn_cursor *in, const char *expected, cairn_item_kind found) {
    cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected %s, found %s", expected,
                      cairn_item_kind_name(found));
}

uint64_t cairn_cbor_read_any_head(cairn_cursor *in, unsigned major) {
    if (!cairn_cbor_next_is(in, major)) {
        refuse_kind(in, cairn_item_kind_name(kind_of_major(major)), cairn_cbor_read_item(in).kind);
        return 0;
    }
    return major <= CAIRN_CBOR_NEGATIVE ? read_argument(in) : read_count(in, major);
}

cairn_bytes cairn_cbor_read_text(cairn_cursor *in) {
    return take_text(in, cairn_cbor_read_count(in, CAIRN_CBOR_TEXT, 1));
}

const cairn_id *cairn_cbor_refuse_id(cairn_cursor *in) {
    static const cairn_id zeroes = {{0}};
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind != CAIRN_ITEM_BYTES) {
        refuse_kind(in, "an id", item.kind);
    } else if (item.as.bytes.size != sizeof zeroes) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected an id of 16 bytes, found %zu",
                          item.as.bytes.size);
    } else {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "expected an id, found all zero bytes");
    }
    return &zeroes;
}

const cairn_digest *cairn_cbor_refuse_link(cairn_cursor *in) {
    static const cairn_digest zeroes = {{0}};
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind == CAIRN_ITEM_FOREIGN_LINK) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, CAIRN_UNSUPPORTED_CID);
    } else if (item.kind == CAIRN_ITEM_LINK) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT,
                          "expected a link to a dag-cbor block, found one to a raw block");
    } else {
        refuse_kind(in, "a link", item.kind);
    }
    return &zeroes;
}

/* Skips the commonest items, as far as they are plainly sound. */
static void skip_short_items(cairn_cursor *in) {
    const uint8_t *at = in->at;
    for (size_t left = bytes_left(in), size; left; left -= size, at += size) {
        unsigned head = *at;
        unsigned info = head & INFO_MASK;
        if (head < CAIRN_CBOR_TAG && info < INFO_ONE_BYTE) {
            size = 1 + (head >= CAIRN_CBOR_BYTES && head < CAIRN_CBOR_LIST ? info : 0);
        } else if (head == CAIRN_CBOR_FLOAT && left > 1 && (at[1] & 0x7fU) - 1 < 0x7e) {
            size = 1 + sizeof(double); /* Its exponent is neither all zeroes nor all ones. */
        } else {
            size = head == CAIRN_CBOR_NULL ? 1 : SIZE_MAX;
        }
        if (size > left) {
            break;
        }
    }
    in->at = at;
}

bool cairn_cbor_next_link(cairn_cursor *in, cairn_cid *link) {
    for (skip_short_items(in); in->at < in->end && !cairn_cbor_next_is(in, CAIRN_CBOR_TAG);
         skip_short_items(in)) {
        unsigned major = *in->at & MAJOR_MASK;
        if (major == CAIRN_CBOR_BYTES || major == CAIRN_CBOR_TEXT) {
            take(in, read_count(in, major));
        } else if (major == CAIRN_CBOR_SIMPLE) {
            read_simple(in, &(cairn_item){.kind = CAIRN_ITEM_NULL});
        } else {
            read_argument(in);
        }
    }
    if (in->at == in->end) {
        return false;
    }
    if (bytes_left(in) >= CAIRN_CBOR_LINK_SIZE &&
        cairn_cbor_accept(in, CAIRN_CBOR_LINK_PREFIX, CAIRN_CBOR_LINK_PREFIX_SIZE)) {
        link->codec = CAIRN_CODEC_DAG_CBOR;
        memcpy(link->digest, take(in, sizeof link->digest).data, sizeof link->digest);
        return true;
    }
    cairn_item item = {.kind = CAIRN_ITEM_NULL};
    read_tagged(in, &item);
    if (item.kind != CAIRN_ITEM_LINK) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, CAIRN_UNSUPPORTED_CID);
        return false;
    }
    *link = item.as.link;
    return true;
}

/* ---- Whole values ---- */

cairn_bytes cairn_cbor_skip_value(cairn_cursor *in) {
    const uint8_t *start = in->at;
    for (uint64_t left = 1; left && has_bytes(in, 1); left--) {
        unsigned major = *in->at & MAJOR_MASK;
        if (*in->at == CAIRN_CBOR_FLOAT) {
            take(in, has_bytes(in, 1 + sizeof(double)) ? 1 + sizeof(double) : 0);
        } else if (major == CAIRN_CBOR_BYTES || major == CAIRN_CBOR_TEXT) {
            take(in, read_count(in, major));
        } else {
            uint64_t count = read_argument(in);
            left += major == CAIRN_CBOR_TAG;
            left += major == CAIRN_CBOR_LIST ? count : 0;
            left += major == CAIRN_CBOR_MAP ? 2 * count : 0;
        }
    }
    return cairn_bytes_at(start, in->status == CAIRN_OK ? (size_t)(in->at - start) : 0);
}

/* How much of a key an error quotes: whole characters, and few enough to leave room for more. */
static int quoted_size(cairn_bytes key) {
    key.size = key.size < MAX_QUOTED_KEY_SIZE ? key.size : MAX_QUOTED_KEY_SIZE;
    return (int)cairn_utf8_valid_size(key);
}

static cairn_bytes read_key(cairn_cursor *in) {
    if (!cairn_cbor_next_is(in, CAIRN_CBOR_TEXT)) {
        refuse_kind(in, "text as a map key", cairn_cbor_read_item(in).kind);
    }
    return cairn_cbor_read_text(in);
}

static void check_key_order(cairn_cursor *in, cairn_bytes previous, cairn_bytes key) {
    int order = cairn_cbor_compare_keys(previous, key);
    if (order == 0) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "duplicate key '%.*s'", quoted_size(key),
                          (const char *)key.data);
    } else if (order > 0) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "keys out of order: '%.*s' after '%.*s'",
                          quoted_size(key), (const char *)key.data, quoted_size(previous),
                          (const char *)previous.data);
    }
}

/* `depth` counts the lists and maps around the value, and bounds the recursion. */
static void skip_value(cairn_cursor *in, unsigned depth) {
    cairn_item item = cairn_cbor_read_item(in);
    if (item.kind != CAIRN_ITEM_LIST && item.kind != CAIRN_ITEM_MAP) {
        return;
    }
    if (depth == CAIRN_MAX_VALUE_DEPTH) {
        cairn_cursor_fail(in, CAIRN_ERROR_LIMIT, "lists and maps are nested more than %d deep",
                          CAIRN_MAX_VALUE_DEPTH);
    }
    cairn_bytes previous = {0};
    for (size_t i = 0; i < item.as.count && in->status == CAIRN_OK; i++) {
        if (item.kind == CAIRN_ITEM_MAP) {
            cairn_bytes key = read_key(in);
            if (i > 0) {
                check_key_order(in, previous, key);
            }
            previous = key;
        }
        skip_value(in, depth + 1);
    }
}

cairn_bytes cairn_cbor_read_value(cairn_cursor *in) {
    const uint8_t *start = in->at;
    skip_value(in, 0);
    return cairn_bytes_at(start, in->status == CAIRN_OK ? (size_t)(in->at - start) : 0);
}

cairn_status cairn_value_check(cairn_bytes bytes, cairn_error *error) {
    cairn_cursor in = cairn_cursor_over(bytes, error);
    skip_value(&in, 0);
    return cairn_cbor_finish(&in);
}

void cairn_fields_refuse(cairn_fields *fields, const char *wanted) {
    cairn_cursor *in = fields->in;
    bool has_key = fields->left > 0;
    fields->left = 0;
    if (in->status != CAIRN_OK) {
        return;
    }
    /* Only in a sound map does the next key tell an unknown key from a missing one. */
    const uint8_t *next = in->at;
    in->at = fields->start;
    skip_value(in, 0);
    if (in->status != CAIRN_OK) {
        return;
    }
    in->at = next;
    cairn_bytes key = has_key ? read_key(in) : cairn_text("");
    if (wanted && !has_key) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "missing key '%s'", wanted);
    } else if (wanted && cairn_cbor_compare_keys(key, cairn_text(wanted)) > 0) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "missing key '%s' before '%.*s'", wanted,
                          quoted_size(key), (const char *)key.data);
    } else {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "unknown key '%.*s'", quoted_size(key),
                          (const char *)key.data);
    }
}
