/* A loose value: what JSON, TOML or a table's cell holds, before any layout gives it a meaning. */
#ifndef CAIRN_FORMATS_LOOSE_VALUE_H
#define CAIRN_FORMATS_LOOSE_VALUE_H

#include "base/arena.h"

typedef enum cairn_loose_kind {
    CAIRN_LOOSE_ABSENT, /* Not given at all, which is not the same as null. */
    CAIRN_LOOSE_NULL,
    CAIRN_LOOSE_BOOL,
    CAIRN_LOOSE_UNSIGNED,
    CAIRN_LOOSE_NEGATIVE,
    CAIRN_LOOSE_REAL, /* Any double. "1.0" is one, and "1" is not. */
    CAIRN_LOOSE_TEXT,
    CAIRN_LOOSE_LIST,
    CAIRN_LOOSE_MAP,  /* Its entries keep their order. */
    CAIRN_LOOSE_SAVED /* `text` is DAG-CBOR that has been read into its layout already. */
} cairn_loose_kind;

typedef struct cairn_loose {
    cairn_loose_kind kind;
    uint32_t line;   /* From 1, or zero if it is not known. */
    cairn_bytes key; /* For an entry of a map. */
    union {
        bool boolean;
        uint64_t integer; /* NEGATIVE: the value is -1 - integer. */
        double real;
        cairn_bytes text; /* UTF-8, which may hold a NUL. */
        struct {
            struct cairn_loose *items;
            size_t count;
        } list; /* LIST and MAP */
    } as;
} cairn_loose;

static inline cairn_loose cairn_loose_of_text(cairn_bytes text) {
    cairn_loose value;
    value.kind = CAIRN_LOOSE_TEXT;
    value.line = 0;
    value.key.data = NULL;
    value.key.size = 0;
    value.as.text = text;
    return value;
}

static inline bool cairn_loose_is_number(const cairn_loose *value) {
    return value->kind >= CAIRN_LOOSE_UNSIGNED && value->kind <= CAIRN_LOOSE_REAL;
}

static inline bool cairn_loose_is_nothing(const cairn_loose *value) {
    return value->kind <= CAIRN_LOOSE_NULL;
}

/* The value under a key. It is ABSENT, never NULL, if there is none or `map` is no map. */
const cairn_loose *cairn_loose_get(const cairn_loose *map, const char *key);
const cairn_loose *cairn_loose_find(const cairn_loose *map, cairn_bytes key);

/* For a map that may be large: once its entries are sorted, a search need not go through them. */
void cairn_loose_sort(cairn_loose *map);
const cairn_loose *cairn_loose_search(const cairn_loose *sorted, cairn_bytes key);

/* The value of a map that has only this key, and otherwise NULL. */
const cairn_loose *cairn_loose_unwrap(const cairn_loose *map, const char *key);

/* Fails with CAIRN_ERROR_LAYOUT: "expected WANTED, found a list". */
cairn_status cairn_loose_refuse(const cairn_loose *value, const char *wanted, cairn_error *error);

/* Reads one JSON value from valid UTF-8, which cairn_unicode_decode gives. The value points into
 * the arena and into the text. A failure has the line and column. */
cairn_status cairn_loose_parse_json(cairn_arena *arena, cairn_bytes text, cairn_loose *value,
                                    cairn_error *error);

/* True if the text is exactly one number of JSON's. */
bool cairn_loose_parse_number(cairn_bytes text, cairn_loose *value);

#endif
