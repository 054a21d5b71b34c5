/* Cutting a script into tokens. */
#ifndef CAIRN_SCRIPT_LEXER_H
#define CAIRN_SCRIPT_LEXER_H

#include "script/source.h"

/* A token of one character has that character as its kind. */
enum {
    CAIRN_TOKEN_END = 0,
    CAIRN_TOKEN_NAME = 128, /* A path. Keywords are names too. */
    CAIRN_TOKEN_VARIABLE,   /* $name */
    CAIRN_TOKEN_NUMBER,
    CAIRN_TOKEN_STRING,     /* In double quotes or backticks, which the token includes. */
    CAIRN_TOKEN_CHARACTER,  /* The same in single quotes. */
    CAIRN_TOKEN_ANNOTATION, /* From '@' to the end of the line. */
    CAIRN_TOKEN_SHIFT_LEFT,
    CAIRN_TOKEN_SHIFT_RIGHT,
    CAIRN_TOKEN_AT_MOST,
    CAIRN_TOKEN_AT_LEAST,
    CAIRN_TOKEN_EQUAL,
    CAIRN_TOKEN_UNEQUAL,
    CAIRN_TOKEN_AND,
    CAIRN_TOKEN_OR,
    CAIRN_TOKEN_ADD_ASSIGN,
    CAIRN_TOKEN_MULTIPLY_ASSIGN,
    CAIRN_TOKEN_RANGE,
    CAIRN_TOKEN_ARROW,
    CAIRN_TOKEN_OPEN_STRING, /* A quote that nothing closes. */
    CAIRN_TOKEN_OPEN_COMMENT,
    CAIRN_TOKEN_UNKNOWN /* One character that has no meaning. */
};

typedef struct cairn_token {
    uint32_t start;
    uint32_t end;
    uint8_t kind;
    bool starts_line; /* Line breaks are not tokens. */
} cairn_token;

/* The first token of `text` at or after `offset`. The lexer has no state, so looking ahead is
 * another call. */
cairn_token cairn_token_read(cairn_bytes text, uint32_t offset);

#endif
