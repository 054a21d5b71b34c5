/* Screening JSON's tokens for what json-c would let through or change.
 *
 * Even when strict, json-c 0.16 takes NaN, "1.", single quotes and raw control characters. It also
 * clamps large integers, drops the sign of -0, cuts a key at \u0000, and turns lone surrogates and
 * some sound pairs into U+FFFD. It is given only tokens that it reads exactly. */
#ifndef CAIRN_FORMATS_JSON_TOKEN_H
#define CAIRN_FORMATS_JSON_TOKEN_H

#include "base/error.h"
#include "cairn/value.h"
#include "formats/unicode.h"

typedef struct cairn_json_cursor {
    cairn_bytes text; /* Valid UTF-8. */
    size_t at;
    cairn_error *error;
    /* Negative zero passes as zero, and an integer of more than 64 bits as a float. */
    bool is_loose;
} cairn_json_cursor;

/* CAIRN_FAIL, with the line and column of an offset. */
#define CAIRN_JSON_FAIL(cursor, offset, status, ...)                                               \
    (cairn_error_set((cursor)->error, (status), __VA_ARGS__),                                      \
     cairn_error_at_offset((cursor)->error, (cursor)->text, (offset)), (status))

/* The kinds of token, beside the six marks of punctuation, which stand for themselves. */
enum {
    CAIRN_JSON_END = 0,
    CAIRN_JSON_STRING = '"',
    CAIRN_JSON_WORD = 'w' /* A number, true, false or null. */
};

typedef struct cairn_json_token {
    int kind;
    size_t start;
    bool is_delicate; /* It is sound, but json-c may misread it. */
    cairn_item word;
} cairn_json_token;

/* Moves past the next token. */
cairn_status cairn_json_take(cairn_json_cursor *cursor, cairn_json_token *token);

/* Appends a string token, with each pair of escaped surrogates as the character itself. */
void cairn_json_join_pairs(cairn_buffer *joined, cairn_bytes string);

/* An integer if the value is whole and of magnitude below 2^53, and otherwise a float. */
cairn_item cairn_json_item_of_double(double value);

#endif
