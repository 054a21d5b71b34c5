/* Cutting a script into tokens. */
#include "script/lexer.h"

#include <string.h>

/* Bounds the search for the '>' of a name like `List<int>`, which each `a<b` starts. */
enum {
    MAX_ANGLE_DEPTH = 8
};

/* A script has no NUL, so that stands for its end. */
static uint8_t byte_at(cairn_bytes text, uint32_t at) {
    return at < text.size ? text.data[at] : 0;
}

static bool is_word_byte(uint8_t byte) {
    /* A bit for each digit, letter and the underscore, which spares a branch per range. */
    static const uint64_t bits[4] = {0x03ff000000000000U, 0x07fffffe87fffffeU};
    return bits[byte >> 6] >> (byte & 63) & 1;
}

static uint32_t word_end(cairn_bytes text, uint32_t at) {
    while (is_word_byte(byte_at(text, at))) {
        at++;
    }
    return at;
}

static uint32_t blanks_end(cairn_bytes text, uint32_t at) {
    while (cairn_is_blank(byte_at(text, at))) {
        at++;
    }
    return at;
}

static uint32_t digits_end(cairn_bytes text, uint32_t at) {
    while (cairn_is_digit(byte_at(text, at))) {
        at++;
    }
    return at;
}

/* Searches a window at a time, so that text with only one kind of break is not searched to its end
 * for the other kind on every line. */
static uint32_t line_end(cairn_bytes text, uint32_t at) {
    for (size_t size = 0; at < text.size; at += (uint32_t)size) {
        const uint8_t *from = text.data + at;
        size = text.size - at < 256 ? text.size - at : 256;
        const uint8_t *feed = memchr(from, '\n', size);
        const uint8_t *carriage = memchr(from, '\r', feed ? (size_t)(feed - from) : size);
        if (carriage || feed) {
            return (uint32_t)((carriage ? carriage : feed) - text.data);
        }
    }
    return at;
}

/* Moves `token->start` past the block comment there. False if it has no end. */
static bool skip_block_comment(cairn_bytes text, cairn_token *token) {
    for (uint32_t at = token->start + 2; at < text.size; at++) {
        if (text.data[at] == '*' && byte_at(text, at + 1) == '/') {
            token->start = at + 2;
            return true;
        }
    }
    return false;
}

/* Moves `token->start` to the next token. False at a comment that has no end. */
static bool skip_space(cairn_bytes text, cairn_token *token) {
    for (;;) {
        token->start = blanks_end(text, token->start);
        uint8_t byte = byte_at(text, token->start);
        if (cairn_is_line_break(byte)) {
            token->start++;
            token->starts_line = true;
        } else if (byte == '/' && byte_at(text, token->start + 1) == '/') {
            token->start = line_end(text, token->start);
        } else if (byte != '/' || byte_at(text, token->start + 1) != '*') {
            return true;
        } else if (!skip_block_comment(text, token)) {
            return false;
        }
    }
}

/* The end of the C++ template arguments that open at `start`, or `start` if '<' is an operator. */
static uint32_t angles_end(cairn_bytes text, uint32_t start) {
    unsigned depth = 0;
    for (uint32_t at = start; depth <= MAX_ANGLE_DEPTH; at++) {
        uint8_t byte = byte_at(text, at);
        if (byte == '<') {
            depth++;
        } else if (byte == '>' && --depth == 0) {
            return at + 1;
        } else if (!is_word_byte(byte) && (!byte || !strchr(">,.:* ", byte))) {
            break;
        }
        if (at == start + 1 && !is_word_byte(byte)) {
            break;
        }
    }
    return start;
}

static uint32_t name_end(cairn_bytes text, uint32_t at) {
    for (;;) {
        at = word_end(text, at);
        uint8_t byte = byte_at(text, at);
        uint8_t next = byte_at(text, at + 1);
        uint32_t end = at;
        if (byte == '#' || byte == '$' || (byte == '.' && (is_word_byte(next) || next == '\\'))) {
            end = at + 1;
        } else if (byte == '\\' && next >= ' ' && next < 0x80) {
            end = at + 2;
        } else if (byte == '<') {
            end = angles_end(text, at);
        }
        if (end == at) {
            return at;
        }
        at = end;
    }
}

/* Letters that follow are taken in, for the parser to refuse or to read as hexadecimal. */
static uint32_t number_end(cairn_bytes text, uint32_t at) {
    at = digits_end(text, at);
    if (byte_at(text, at) == '.' && cairn_is_digit(byte_at(text, at + 1))) {
        at = digits_end(text, at + 1);
    }
    uint8_t sign = byte_at(text, at + 1);
    if ((byte_at(text, at) | 0x20) == 'e' && (sign == '+' || sign == '-')) {
        at += 2;
    }
    return word_end(text, at);
}

static void read_quoted(cairn_bytes text, cairn_token *token) {
    uint8_t quote = text.data[token->start];
    for (uint32_t at = token->start + 1; at < text.size; at++) {
        if (text.data[at] == quote) {
            token->kind = quote == '\'' ? CAIRN_TOKEN_CHARACTER : CAIRN_TOKEN_STRING;
            token->end = at + 1;
            return;
        }
        at += text.data[at] == '\\';
    }
    token->kind = CAIRN_TOKEN_OPEN_STRING;
}

static void read_operator(cairn_bytes text, cairn_token *token) {
    /* In the order of their kinds. */
    static const char doubles[][3] = {
        "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "*=", "..", "->"};
    uint8_t first = text.data[token->start];
    uint8_t second = byte_at(text, token->end);
    for (size_t i = 0; i < CAIRN_COUNT(doubles); i++) {
        if ((uint8_t)doubles[i][0] == first && (uint8_t)doubles[i][1] == second) {
            token->kind = (uint8_t)(CAIRN_TOKEN_SHIFT_LEFT + i);
            token->end++;
            return;
        }
    }
    token->kind = strchr("<>=!&|+-*/%.$", first) ? first : (uint8_t)CAIRN_TOKEN_UNKNOWN;
    while ((byte_at(text, token->end) & 0xc0) == 0x80) {
        token->end++;
    }
}

static void read_word_or_operator(cairn_bytes text, cairn_token *token) {
    uint8_t first = text.data[token->start];
    if (cairn_is_letter(first) || first == '#') {
        token->kind = CAIRN_TOKEN_NAME;
        token->end = name_end(text, token->end);
    } else if (cairn_is_digit(first)) {
        token->kind = CAIRN_TOKEN_NUMBER;
        token->end = number_end(text, token->end);
    } else if (first == '$' && cairn_is_letter(byte_at(text, token->end))) {
        token->kind = CAIRN_TOKEN_VARIABLE;
        token->end = word_end(text, token->end);
    } else {
        read_operator(text, token);
    }
}

cairn_token cairn_token_read(cairn_bytes text, uint32_t offset) {
    cairn_token token = {.start = offset};
    bool closed = skip_space(text, &token);
    token.kind = closed ? byte_at(text, token.start) : (uint8_t)CAIRN_TOKEN_OPEN_COMMENT;
    token.end = token.start + (token.kind != CAIRN_TOKEN_END);
    if (!closed) {
        return token;
    }
    switch (token.kind) {
    case CAIRN_TOKEN_END:
    case '{':
    case '}':
    case '(':
    case ')':
    case '[':
    case ']':
    case ',':
    case ':':
    case ';':
        break;
    case '"':
    case '`':
    case '\'':
        read_quoted(text, &token);
        break;
    case '@':
        token.kind = CAIRN_TOKEN_ANNOTATION;
        token.end = line_end(text, token.end);
        break;
    default:
        read_word_or_operator(text, &token);
    }
    return token;
}
