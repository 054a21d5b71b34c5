/* Strict DAG-CBOR, the encoding of every block and document, read and written an item at a time. */
#ifndef CAIRN_VALUE_H
#define CAIRN_VALUE_H

#include "cairn/blocks.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cairn_item_kind {
    CAIRN_ITEM_NULL,
    CAIRN_ITEM_BOOL,
    CAIRN_ITEM_UNSIGNED,
    CAIRN_ITEM_NEGATIVE,
    CAIRN_ITEM_FLOAT,
    CAIRN_ITEM_TEXT,
    CAIRN_ITEM_BYTES,
    CAIRN_ITEM_LINK,
    CAIRN_ITEM_LIST,
    CAIRN_ITEM_MAP,
    CAIRN_ITEM_FOREIGN_LINK /* A valid CID that a cairn_cid cannot hold. No snapshot has one. */
} cairn_item_kind;

/* A scalar, or the head of a list or map. A list's values follow its head. A map's keys and values
 * follow in turn; the keys are text, shorter ones first and then in byte order. */
typedef struct cairn_item {
    cairn_item_kind kind;
    union {
        bool boolean;
        uint64_t integer;  /* UNSIGNED: the value. NEGATIVE: the value is -1 - integer. */
        double real;       /* Finite, and not negative zero. */
        cairn_bytes bytes; /* TEXT, with no terminator; BYTES; the binary CID of a FOREIGN_LINK. */
        cairn_cid link;
        size_t count; /* Values of a LIST, entries of a MAP. */
    } as;
} cairn_item;

/* Takes one item from the front of `input`. Its text or bytes point into the input. */
CAIRN_API cairn_status cairn_item_read(cairn_bytes *input, cairn_item *item, cairn_error *error);

/* Appends one item in its only valid encoding. */
CAIRN_API cairn_status cairn_item_write(cairn_buffer *output, const cairn_item *item,
                                        cairn_error *error);

/* Checks that `bytes` are exactly one value, with its map keys in order, nested no deeper than
 * CAIRN_MAX_VALUE_DEPTH. */
CAIRN_API cairn_status cairn_value_check(cairn_bytes bytes, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
