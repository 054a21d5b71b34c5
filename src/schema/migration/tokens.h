/* Cutting a text of migration rules into tokens. */
#ifndef CAIRN_SCHEMA_MIGRATION_TOKENS_H
#define CAIRN_SCHEMA_MIGRATION_TOKENS_H

#include "base/buffer.h"

/* These end a word, as white space does, and are tokens of their own. */
#define CAIRN_RULE_PUNCTUATION ":,=[]{}"

typedef enum cairn_rule_token {
    CAIRN_RULE_TOKEN_END,  /* Of the line. After a failure there is no other. */
    CAIRN_RULE_TOKEN_WORD, /* Or punctuation. */
    CAIRN_RULE_TOKEN_QUOTED
} cairn_rule_token;

typedef struct cairn_rule_tokens {
    cairn_bytes rest;
    const char *file;
    uint32_t line;
    uint32_t rest_column;
    cairn_status status;
    cairn_error *error;

    /* The current token. */
    cairn_rule_token kind;
    uint32_t column;
    cairn_buffer text; /* With a terminator. The caller frees it. */
} cairn_rule_tokens;

/* Moves to the first token of the next line, from the end of one. False if there is none. */
bool cairn_rule_tokens_next_line(cairn_rule_tokens *tokens);

void cairn_rule_tokens_advance(cairn_rule_tokens *tokens);

/* Keeps a failure whose error has been filled in, placing it at the current token. */
void cairn_rule_tokens_stop(cairn_rule_tokens *tokens, cairn_status status);

/* Does nothing after an earlier failure. */
#define CAIRN_RULE_TOKENS_FAIL(tokens, code, ...)                                                  \
    ((tokens)->status == CAIRN_OK                                                                  \
         ? cairn_rule_tokens_stop((tokens), CAIRN_FAIL((tokens)->error, (code), __VA_ARGS__))      \
         : (void)0)

#endif
