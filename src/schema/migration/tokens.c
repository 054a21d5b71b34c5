/* Cutting a text of migration rules into tokens. */
#include "schema/migration/tokens.h"

#include "base/utf8.h"

void cairn_rule_tokens_stop(cairn_rule_tokens *tokens, cairn_status status) {
    tokens->status = status;
    tokens->kind = CAIRN_RULE_TOKEN_END;
    tokens->rest.size = 0;
    cairn_error_in_file(tokens->error, tokens->file, tokens->line, tokens->column);
}

#define NO_BREAK_SPACE "\xc2\xa0"

static bool next_is(const cairn_rule_tokens *tokens, const char *bytes) {
    return tokens->rest.size >= strlen(bytes) &&
           memcmp(tokens->rest.data, bytes, strlen(bytes)) == 0;
}

/* Skips these bytes, without counting a column, if they come next. */
static bool skip(cairn_rule_tokens *tokens, const char *bytes) {
    if (!next_is(tokens, bytes)) {
        return false;
    }
    size_t size = strlen(bytes);
    tokens->rest = cairn_bytes_at(tokens->rest.data + size, tokens->rest.size - size);
    return true;
}

static bool next_is_among(const cairn_rule_tokens *tokens, const char *bytes) {
    return tokens->rest.size && tokens->rest.data[0] && strchr(bytes, tokens->rest.data[0]);
}

static bool is_at_line_end(const cairn_rule_tokens *tokens) {
    return !tokens->rest.size || next_is_among(tokens, "\r\n");
}

/* Adds the next character to the token. */
static void take(cairn_rule_tokens *tokens) {
    size_t size = tokens->rest.data[0] ? cairn_utf8_character_size(tokens->rest) : 0;
    if (!size) {
        tokens->column = tokens->rest_column;
        CAIRN_RULE_TOKENS_FAIL(tokens, CAIRN_ERROR_FORMAT, "rules must be text in UTF-8");
        return;
    }
    cairn_buffer_append(&tokens->text, tokens->rest.data, size);
    tokens->rest = cairn_bytes_at(tokens->rest.data + size, tokens->rest.size - size);
    tokens->rest_column++;
}

static void take_escape(cairn_rule_tokens *tokens) {
    static const char *const escapes[][2] = {
        {"\\\"", "\""}, {"\\\\", "\\"}, {"\\n", "\n"}, {"\\r", "\r"}, {"\\t", "\t"}};
    for (size_t i = 0; i < CAIRN_COUNT(escapes); i++) {
        if (skip(tokens, escapes[i][0])) {
            cairn_buffer_append_text(&tokens->text, escapes[i][1]);
            tokens->rest_column += 2;
            return;
        }
    }
    /* Any other backslash is part of a path. */
    take(tokens);
}

static void take_quoted(cairn_rule_tokens *tokens) {
    tokens->kind = CAIRN_RULE_TOKEN_QUOTED;
    tokens->rest_column += 2;
    while (!skip(tokens, "\"")) {
        if (is_at_line_end(tokens)) {
            CAIRN_RULE_TOKENS_FAIL(tokens, CAIRN_ERROR_FORMAT, "this quote is never closed");
            return;
        }
        take_escape(tokens);
    }
}

static void take_word(cairn_rule_tokens *tokens) {
    tokens->kind = CAIRN_RULE_TOKEN_WORD;
    bool is_punctuation = next_is_among(tokens, CAIRN_RULE_PUNCTUATION);
    do {
        take(tokens);
    } while (!is_punctuation && !is_at_line_end(tokens) && !next_is(tokens, NO_BREAK_SPACE) &&
             !next_is_among(tokens, " \t\"" CAIRN_RULE_PUNCTUATION));
}

void cairn_rule_tokens_advance(cairn_rule_tokens *tokens) {
    while (skip(tokens, " ") || skip(tokens, "\t") || skip(tokens, NO_BREAK_SPACE)) {
        tokens->rest_column++;
    }
    if (skip(tokens, "#") || skip(tokens, "//")) {
        while (!is_at_line_end(tokens)) {
            tokens->rest = cairn_bytes_at(tokens->rest.data + 1, tokens->rest.size - 1);
        }
    }
    tokens->kind = CAIRN_RULE_TOKEN_END;
    tokens->column = tokens->rest_column;
    cairn_buffer_roll_back(&tokens->text, 0);
    if (skip(tokens, "\"")) {
        take_quoted(tokens);
    } else if (!is_at_line_end(tokens)) {
        take_word(tokens);
    }
    (void)cairn_buffer_terminate(&tokens->text);
    if (tokens->text.failed) {
        CAIRN_RULE_TOKENS_FAIL(tokens, CAIRN_ERROR_MEMORY, "out of memory");
    }
}

bool cairn_rule_tokens_next_line(cairn_rule_tokens *tokens) {
    if (tokens->line && !skip(tokens, "\r\n") && !skip(tokens, "\n") && !skip(tokens, "\r")) {
        return false;
    }
    /* Files that have been joined may each bring one. */
    (void)skip(tokens, "\xef\xbb\xbf");
    tokens->line++;
    tokens->rest_column = 1;
    cairn_rule_tokens_advance(tokens);
    return true;
}
