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
    CAIRN_CBOR_MAP = 0xa0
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
    CAIRN_CBOR_MAX_HEAD_SIZE = 9,
    CAIRN_CBOR_ID_SIZE = 17,
    CAIRN_CBOR_LINK_SIZE = 41
};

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
    static const uint8_t prefix[] = {0xd8, 0x2a, 0x58, 0x25, 0x00, 0x01, 0x71, 0x12, 0x20};
    memcpy(at, prefix, sizeof prefix);
    memcpy(at + sizeof prefix, digest, sizeof *digest);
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

/* Fails the cursor, unless it has failed already. */
CAIRN_COLD void cairn_cursor_fail(cairn_cursor *in, cairn_status status, const char *format, ...)
    CAIRN_PRINTF(3, 4);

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

/* Reads any one item. */
cairn_item cairn_cbor_read_item(cairn_cursor *in);

/* Each reads one item of the named kind, and fails with "expected ..., found ..." on another. A
 * count is never more than the bytes that are left could hold. */
uint64_t cairn_cbor_read_unsigned(cairn_cursor *in);
size_t cairn_cbor_read_list(cairn_cursor *in);
size_t cairn_cbor_read_map(cairn_cursor *in);
cairn_bytes cairn_cbor_read_bytes(cairn_cursor *in);
cairn_bytes cairn_cbor_read_text(cairn_cursor *in);

/* These point into the input, or after a failure at zeroes. The link is to a DAG-CBOR block. */
const cairn_id *cairn_cbor_read_id(cairn_cursor *in);
const cairn_digest *cairn_cbor_read_link(cairn_cursor *in);

/* Checks and skips one whole value, and returns its bytes. */
cairn_bytes cairn_cbor_read_value(cairn_cursor *in);

/* Fails if any input is left. Returns the cursor's status. */
cairn_status cairn_cbor_finish(cairn_cursor *in);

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
} cairn_fields;

static inline cairn_fields cairn_fields_open(cairn_cursor *in) {
    return (cairn_fields){in, cairn_cbor_read_map(in)};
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
