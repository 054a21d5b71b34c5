/* Strict DAG-CBOR for the library's own use: a writer onto a buffer and a bounds-checked cursor. */
#ifndef CAIRN_IPLD_CBOR_H
#define CAIRN_IPLD_CBOR_H

#include "base/buffer.h"
#include "cairn/value.h"
#include "ipld/sha256.h"

/* The major types, as the top three bits of a head. */
enum {
    CAIRN_CBOR_UNSIGNED = 0x00,
    CAIRN_CBOR_NEGATIVE = 0x20,
    CAIRN_CBOR_BYTES = 0x40,
    CAIRN_CBOR_TEXT = 0x60,
    CAIRN_CBOR_LIST = 0x80,
    CAIRN_CBOR_MAP = 0xa0,
    CAIRN_CBOR_TAG = 0xc0,
    CAIRN_CBOR_SIMPLE = 0xe0
};

/* Whole first bytes. */
enum {
    CAIRN_CBOR_LINK = 0xd8,
    CAIRN_CBOR_FALSE = 0xf4,
    CAIRN_CBOR_TRUE = 0xf5,
    CAIRN_CBOR_NULL = 0xf6,
    CAIRN_CBOR_FLOAT = 0xfb
};

enum {
    CAIRN_CBOR_CID_TAG = 42,
    CAIRN_CBOR_MAX_HEAD_SIZE = 9,
    CAIRN_CBOR_ID_SIZE = 17,
    CAIRN_CBOR_LINK_PREFIX_SIZE = 9,
    CAIRN_CBOR_LINK_SIZE = 41
};

/* What stands before the digest in a link to a DAG-CBOR block. */
#define CAIRN_CBOR_LINK_PREFIX "\xd8\x2a\x58\x25\x00\x01\x71\x12\x20"

/* The order of map keys: shorter first, then byte order. */
static inline int cairn_cbor_compare_keys(cairn_bytes a, cairn_bytes b) {
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size) : cairn_bytes_compare(a, b);
}

/* ---- Writing into room that the caller has reserved. Each returns the new end. ---- */

/* Needs CAIRN_CBOR_MAX_HEAD_SIZE bytes, however few it keeps. */
static inline uint8_t *cairn_cbor_put_head(uint8_t *at, unsigned major, uint64_t value) {
    if (value < 24) {
        *at = (uint8_t)(major | value);
        return at + 1;
    }
    unsigned width = (unsigned)(value > UINT8_MAX) + (value > UINT16_MAX) + (value > UINT32_MAX);
    *at = (uint8_t)(major | (24 + width));
    cairn_store_big_endian(at + 1, value << (64 - (8U << width)));
    return at + 1 + (1U << width);
}

static inline uint8_t *cairn_cbor_put_id(uint8_t *at, const cairn_id *id) {
    *at = CAIRN_CBOR_BYTES | sizeof *id;
    memcpy(at + 1, id, sizeof *id);
    return at + CAIRN_CBOR_ID_SIZE;
}

/* A link to a DAG-CBOR block. */
static inline uint8_t *cairn_cbor_put_link(uint8_t *at, const cairn_digest *digest) {
    static const uint8_t prefix[] = CAIRN_CBOR_LINK_PREFIX;
    memcpy(at, prefix, CAIRN_CBOR_LINK_PREFIX_SIZE);
    memcpy(at + CAIRN_CBOR_LINK_PREFIX_SIZE, digest, sizeof *digest);
    return at + CAIRN_CBOR_LINK_SIZE;
}

/* ---- Appending to a buffer ---- */

void cairn_cbor_write_head(cairn_buffer *out, unsigned major, uint64_t value);
void cairn_cbor_write_signed(cairn_buffer *out, int64_t value);
void cairn_cbor_write_bytes(cairn_buffer *out, cairn_bytes bytes);
void cairn_cbor_write_text(cairn_buffer *out, cairn_bytes text);
void cairn_cbor_write_key(cairn_buffer *out, const char *key);
void cairn_cbor_write_id(cairn_buffer *out, const cairn_id *id);
void cairn_cbor_write_link(cairn_buffer *out, const cairn_digest *digest);

/* `value` is finite, and not negative zero. */
void cairn_cbor_write_float(cairn_buffer *out, double value);

/* ---- Reading ---- */

/* The first failure fills `error`, sets `status` and moves the cursor to the end. Every later read
 * returns zero or nothing, so a reader checks `status` once, before it acts on what it read. */
typedef struct cairn_cursor {
    const uint8_t *at;
    const uint8_t *end;
    cairn_status status;
    cairn_error *error;
} cairn_cursor;

static inline cairn_cursor cairn_cursor_over(cairn_bytes bytes, cairn_error *error) {
    return (cairn_cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data, CAIRN_OK,
                          error};
}

/* Fails the cursor and returns the error to fill, which is NULL if it has failed already. */
CAIRN_COLD cairn_error *cairn_cursor_stop(cairn_cursor *in, cairn_status status);

/* Fails the cursor with a format and its arguments, unless it has failed already. The arguments may
 * be evaluated after the cursor has moved. */
#define cairn_cursor_fail(in, status, ...)                                                         \
    cairn_error_set(cairn_cursor_stop((in), (status)), (status), __VA_ARGS__)

/* The next byte, or -1 at the end. */
static inline int cairn_cbor_peek(const cairn_cursor *in) {
    return in->at < in->end ? *in->at : -1;
}

static inline bool cairn_cbor_next_is(const cairn_cursor *in, unsigned major) {
    return in->at < in->end && (*in->at & 0xe0U) == major;
}

/* Skips these exact bytes if they come next. */
static inline bool cairn_cbor_accept(cairn_cursor *in, const void *bytes, size_t size) {
    if ((size_t)(in->end - in->at) < size || memcmp(in->at, bytes, size) != 0) {
        return false;
    }
    in->at += size;
    return true;
}

static inline bool cairn_cbor_accept_byte(cairn_cursor *in, uint8_t byte) {
    return cairn_cbor_accept(in, &byte, 1);
}

/* The kind as an error names it: "a list", "text". */
const char *cairn_item_kind_name(cairn_item_kind kind);

/* Reads any one item. */
cairn_item cairn_cbor_read_item(cairn_cursor *in);

/* The general halves of the readers below, which handle only the common encodings in line. */
uint64_t cairn_cbor_read_any_head(cairn_cursor *in, unsigned major);
CAIRN_COLD const cairn_id *cairn_cbor_refuse_id(cairn_cursor *in);
CAIRN_COLD const cairn_digest *cairn_cbor_refuse_link(cairn_cursor *in);

/* Reads the head of a string, list or map, each of whose units takes `unit` bytes or more. */
CAIRN_INLINE size_t cairn_cbor_read_count(cairn_cursor *in, unsigned major, size_t unit) {
    if (CAIRN_LIKELY(in->at < in->end)) {
        size_t count = *in->at ^ major;
        if (CAIRN_LIKELY(count < 24 && count * unit < (size_t)(in->end - in->at))) {
            in->at++;
            return count;
        }
    }
    return (size_t)cairn_cbor_read_any_head(in, major);
}

/* Each of the following reads one item of the named kind, and fails with "expected ..., found ..."
 * on another. A count is never more than the bytes that are left could hold. */

CAIRN_INLINE uint64_t cairn_cbor_read_unsigned(cairn_cursor *in) {
    if (CAIRN_LIKELY(in->at < in->end && *in->at < 24)) {
        return *in->at++;
    }
    return cairn_cbor_read_any_head(in, CAIRN_CBOR_UNSIGNED);
}

CAIRN_INLINE size_t cairn_cbor_read_list(cairn_cursor *in) {
    return cairn_cbor_read_count(in, CAIRN_CBOR_LIST, 1);
}

CAIRN_INLINE size_t cairn_cbor_read_map(cairn_cursor *in) {
    return cairn_cbor_read_count(in, CAIRN_CBOR_MAP, 2);
}

CAIRN_INLINE cairn_bytes cairn_cbor_read_bytes(cairn_cursor *in) {
    size_t size = cairn_cbor_read_count(in, CAIRN_CBOR_BYTES, 1);
    cairn_bytes bytes = {in->at, size};
    if (size) {
        in->at += size;
    }
    return bytes;
}

cairn_bytes cairn_cbor_read_text(cairn_cursor *in);

/* Points into the input, or after a failure at zeroes. An id of all zeroes is refused. */
CAIRN_INLINE const cairn_id *cairn_cbor_read_id(cairn_cursor *in) {
    if (CAIRN_LIKELY(in->end - in->at >= CAIRN_CBOR_ID_SIZE &&
                     *in->at == (CAIRN_CBOR_BYTES | sizeof(cairn_id)))) {
        const cairn_id *id = (const cairn_id *)(in->at + 1);
        if (CAIRN_LIKELY(!cairn_id_is_none(id))) {
            in->at += CAIRN_CBOR_ID_SIZE;
            return id;
        }
    }
    return cairn_cbor_refuse_id(in);
}

/* Points into the input, or after a failure at zeroes. The link is to a DAG-CBOR block. */
CAIRN_INLINE const cairn_digest *cairn_cbor_read_link(cairn_cursor *in) {
    const uint8_t *at = in->at;
    if (CAIRN_LIKELY(in->end - at >= CAIRN_CBOR_LINK_SIZE &&
                     memcmp(at, CAIRN_CBOR_LINK_PREFIX, CAIRN_CBOR_LINK_PREFIX_SIZE) == 0)) {
        in->at += CAIRN_CBOR_LINK_SIZE;
        return (const cairn_digest *)(at + CAIRN_CBOR_LINK_PREFIX_SIZE);
    }
    return cairn_cbor_refuse_link(in);
}

/* Skips to the next link of a block, however deep it lies, judging only the heads on the way. False
 * at the end or after a failure. A foreign link is a failure. */
bool cairn_cbor_next_link(cairn_cursor *in, cairn_cid *link);

/* Checks and skips one whole value, and returns its bytes. */
cairn_bytes cairn_cbor_read_value(cairn_cursor *in);

/* The same for a value that has been checked before. It judges only the heads. */
cairn_bytes cairn_cbor_skip_value(cairn_cursor *in);

/* Fails if any input is left. Returns the cursor's status. */
static inline cairn_status cairn_cbor_finish(cairn_cursor *in) {
    if (CAIRN_UNLIKELY(in->at != in->end)) {
        size_t left = (size_t)(in->end - in->at);
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "trailing bytes: %zu after the value", left);
    }
    return in->status;
}

/* A map with known keys, which the reader asks for in key order:
 *
 *     cairn_fields fields = cairn_fields_open(in);
 *     cairn_fields_require(&fields, "id");        ...read the value...
 *     if (cairn_fields_has(&fields, "name")) {    ...read the value... }
 *     cairn_fields_close(&fields);
 *
 * A key that nobody asks for is refused by name, as is one that is missing or out of order. */
typedef struct cairn_fields {
    cairn_cursor *in;
    size_t left;
    const uint8_t *start; /* The map's head, from which a refusal looks for keys out of order. */
} cairn_fields;

static inline cairn_fields cairn_fields_open(cairn_cursor *in) {
    const uint8_t *start = in->at;
    return (cairn_fields){in, cairn_cbor_read_map(in), start};
}

/* `key` is shorter than 24 bytes. */
CAIRN_INLINE bool cairn_fields_has(cairn_fields *fields, const char *key) {
    cairn_cursor *in = fields->in;
    size_t size = strlen(key);
    if (!fields->left || (size_t)(in->end - in->at) <= size ||
        *in->at != (CAIRN_CBOR_TEXT | size) || memcmp(in->at + 1, key, size) != 0) {
        return false;
    }
    in->at += 1 + size;
    fields->left--;
    return true;
}

/* Fails the cursor over what stands where `wanted` should, or where the map should end if NULL. */
CAIRN_COLD void cairn_fields_refuse(cairn_fields *fields, const char *wanted);

CAIRN_INLINE void cairn_fields_require(cairn_fields *fields, const char *key) {
    if (!cairn_fields_has(fields, key)) {
        cairn_fields_refuse(fields, key);
    }
}

static inline void cairn_fields_close(cairn_fields *fields) {
    if (fields->left) {
        cairn_fields_refuse(fields, NULL);
    }
}

#endif
