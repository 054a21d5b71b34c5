/* Screening JSON's tokens for what json-c would let through or change. */
#include "formats/json_token.h"

#include "base/buffer.h"
#include "base/number.h"
#include "cairn/json.h"

#include <math.h>

enum {
    ESCAPE_SIZE = 6, /* \uXXXX */
    PAIR_SIZE = 2 * ESCAPE_SIZE,
    NOT_A_UNIT = 0x10000,
    MAX_QUOTED_SIZE = 40
};

/* Zero past the end. */
static uint8_t byte_at(cairn_bytes text, size_t at) {
    return at < text.size ? text.data[at] : 0;
}

static bool is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

/* ---- Strings ---- */

/* The value of a \uXXXX escape, or NOT_A_UNIT. */
static uint32_t escaped_unit(cairn_bytes text, size_t at) {
    if (byte_at(text, at) != '\\' || byte_at(text, at + 1) != 'u') {
        return NOT_A_UNIT;
    }
    uint32_t unit = 0;
    for (size_t i = 2; i < ESCAPE_SIZE; i++) {
        uint8_t digit = byte_at(text, at + i);
        uint32_t letter = (digit | 0x20U) - 'a';
        if (!is_digit(digit) && letter >= 6) {
            return NOT_A_UNIT;
        }
        unit = unit << 4 | (is_digit(digit) ? digit & 0xfU : letter + 10);
    }
    return unit;
}

/* The character of two escaped surrogates, or zero. */
static uint32_t escaped_pair(cairn_bytes text, size_t at) {
    return cairn_join_surrogates(escaped_unit(text, at), escaped_unit(text, at + ESCAPE_SIZE));
}

void cairn_json_join_pairs(cairn_buffer *joined, cairn_bytes string) {
    for (size_t at = 0; at < string.size;) {
        bool is_escape = string.data[at] == '\\';
        uint32_t character = is_escape ? escaped_pair(string, at) : 0;
        size_t size = is_escape ? 2 : 1;
        if (character) {
            cairn_append_character(joined, character);
        } else {
            cairn_buffer_append(joined, string.data + at, size);
        }
        at += character ? PAIR_SIZE : size;
    }
}

static cairn_status take_escape(cairn_json_cursor *cursor, cairn_json_token *token) {
    uint8_t letter = byte_at(cursor->text, cursor->at + 1);
    uint32_t unit = escaped_unit(cursor->text, cursor->at);
    if (letter && strchr("\"\\/bfnrt", letter)) {
        cursor->at += 2;
        return CAIRN_OK;
    }
    if (unit == NOT_A_UNIT) {
        bool is_cut = cursor->text.size - cursor->at < (letter == 'u' ? ESCAPE_SIZE : 2);
        return CAIRN_JSON_FAIL(cursor, cursor->at, CAIRN_ERROR_FORMAT,
                               "invalid escape in a JSON string%s",
                               is_cut ? ", or it is cut short" : "");
    }
    if (cairn_is_surrogate(unit) && !escaped_pair(cursor->text, cursor->at)) {
        return CAIRN_JSON_FAIL(cursor, cursor->at, CAIRN_ERROR_FORMAT,
                               "\\u%x is a lone surrogate, not a character", (unsigned)unit);
    }
    token->is_delicate |= unit == 0 || cairn_is_surrogate(unit);
    cursor->at += cairn_is_surrogate(unit) ? PAIR_SIZE : ESCAPE_SIZE;
    return CAIRN_OK;
}

static cairn_status take_string(cairn_json_cursor *cursor, cairn_json_token *token) {
    cursor->at++;
    for (;;) {
        uint8_t byte = byte_at(cursor->text, cursor->at);
        if (byte == '"') {
            break;
        }
        if (byte == '\\') {
            CAIRN_TRY(take_escape(cursor, token));
        } else if (byte >= ' ') {
            cursor->at++;
        } else if (cursor->at == cursor->text.size) {
            return CAIRN_JSON_FAIL(cursor, cursor->at, CAIRN_ERROR_FORMAT,
                                   "the JSON is cut short in a string");
        } else {
            return CAIRN_JSON_FAIL(cursor, cursor->at, CAIRN_ERROR_FORMAT,
                                   "a JSON string lacks its closing quote, or holds a raw control "
                                   "character");
        }
    }
    if (cursor->at++ - token->start > CAIRN_MAX_JSON_STRING_SIZE + 1) {
        return CAIRN_JSON_FAIL(cursor, token->start, CAIRN_ERROR_LIMIT,
                               "a JSON string is longer than %u bytes", CAIRN_MAX_JSON_STRING_SIZE);
    }
    return CAIRN_OK;
}

/* ---- Words. Each reader returns what is wrong with the word, or NULL. ---- */

static const char not_json[] = "is not a JSON value";
static const char too_wide[] =
    "is an integer of more than 64 bits; a float needs a point or an exponent";
static const char negative_zero[] = "is negative zero, which a float member spells \"-0\"";

cairn_item cairn_json_item_of_double(double value) {
    if (fabs(value) >= 0x1p53 || (double)(int64_t)value != value) {
        return (cairn_item){.kind = CAIRN_ITEM_FLOAT, .as.real = value};
    }
    if (value < 0) {
        return (cairn_item){.kind = CAIRN_ITEM_NEGATIVE, .as.integer = (uint64_t)-value - 1};
    }
    return (cairn_item){.kind = CAIRN_ITEM_UNSIGNED, .as.integer = (uint64_t)value};
}

static const char *read_integer(cairn_bytes word, cairn_json_token *token) {
    bool is_negative = word.data[0] == '-';
    bool is_least = cairn_bytes_equal(word, cairn_text("-18446744073709551616"));
    uint64_t magnitude = 0;
    for (size_t i = is_negative; i < word.size; i++) {
        unsigned digit = word.data[i] & 0xfU;
        if (magnitude > (UINT64_MAX - digit) / 10 && !is_least) {
            return too_wide;
        }
        magnitude = magnitude * 10 + digit;
    }
    /* The magnitude of the least integer has wrapped to zero, and wraps back here. */
    token->word = (cairn_item){.kind = is_negative ? CAIRN_ITEM_NEGATIVE : CAIRN_ITEM_UNSIGNED,
                               .as.integer = magnitude - is_negative};
    token->is_delicate = token->word.as.integer > INT64_MAX;
    return is_negative && !magnitude && !is_least ? negative_zero : NULL;
}

static bool spells_zero(cairn_bytes word) {
    for (size_t i = 0; i < word.size && (word.data[i] | 0x20) != 'e'; i++) {
        if (is_digit(word.data[i]) && word.data[i] != '0') {
            return false;
        }
    }
    return true;
}

static const char *read_float(cairn_bytes word, cairn_json_token *token) {
    double value = 0;
    (void)cairn_double_parse(word, &value);
    if (isinf(value) || (value == 0 && !spells_zero(word))) {
        return "is out of the range of a 64-bit float";
    }
    token->word = cairn_json_item_of_double(value);
    return value == 0 && word.data[0] == '-' ? negative_zero : NULL;
}

/* Returns false if there are none. */
static bool skip_digits(cairn_bytes word, size_t *at) {
    size_t start = *at;
    while (is_digit(byte_at(word, *at))) {
        ++*at;
    }
    return *at > start;
}

static const char *read_number(cairn_bytes word, cairn_json_token *token) {
    size_t at = word.data[0] == '-';
    bool has_leading_zero = byte_at(word, at) == '0' && is_digit(byte_at(word, at + 1));
    bool is_sound = skip_digits(word, &at) && !has_leading_zero;
    bool is_integer = at == word.size;
    if (is_sound && byte_at(word, at) == '.') {
        at++;
        is_sound = skip_digits(word, &at);
    }
    if (is_sound && (byte_at(word, at) | 0x20) == 'e') {
        at += byte_at(word, at + 1) == '+' || byte_at(word, at + 1) == '-' ? 2 : 1;
        is_sound = skip_digits(word, &at);
    }
    if (!is_sound || at != word.size) {
        return not_json;
    }
    return is_integer ? read_integer(word, token) : read_float(word, token);
}

static const char *read_word(cairn_bytes word, cairn_json_token *token) {
    bool is_true = cairn_bytes_equal(word, cairn_text("true"));
    if (is_true || cairn_bytes_equal(word, cairn_text("false"))) {
        token->word = (cairn_item){.kind = CAIRN_ITEM_BOOL, .as.boolean = is_true};
        return NULL;
    }
    if (cairn_bytes_equal(word, cairn_text("null"))) {
        token->word = (cairn_item){.kind = CAIRN_ITEM_NULL};
        return NULL;
    }
    return read_number(word, token);
}

static bool is_in_word(uint8_t byte) {
    return is_digit(byte) || (byte | 0x20U) - 'a' < 26 || byte == '-' || byte == '+' ||
           byte == '.' || byte == '_';
}

static cairn_status take_word(cairn_json_cursor *cursor, cairn_json_token *token) {
    while (is_in_word(byte_at(cursor->text, cursor->at))) {
        cursor->at++;
    }
    cairn_bytes word = cairn_bytes_at(cursor->text.data + token->start, cursor->at - token->start);
    const char *fault = read_word(word, token);
    if (cursor->is_loose && (fault == too_wide || fault == negative_zero)) {
        fault = read_float(word, token);
    }
    if (!fault || (cursor->is_loose && fault == negative_zero)) {
        return CAIRN_OK;
    }
    bool is_long = word.size > MAX_QUOTED_SIZE;
    bool is_cut = fault == not_json && cursor->at == cursor->text.size;
    return CAIRN_JSON_FAIL(cursor, token->start, CAIRN_ERROR_FORMAT, "'%.*s%s' %s%s",
                           is_long ? MAX_QUOTED_SIZE : (int)word.size, (const char *)word.data,
                           is_long ? "..." : "", fault, is_cut ? ", or is cut short" : "");
}

/* ---- Tokens ---- */

static cairn_status refuse_character(cairn_json_cursor *cursor, uint8_t byte) {
    if (byte == '/' || byte == '#') {
        return CAIRN_JSON_FAIL(cursor, cursor->at, CAIRN_ERROR_FORMAT, "JSON has no comments");
    }
    if (byte == '\'') {
        return CAIRN_JSON_FAIL(cursor, cursor->at, CAIRN_ERROR_FORMAT,
                               "JSON strings take double quotes");
    }
    if (byte > ' ' && byte < 0x7f) {
        return CAIRN_JSON_FAIL(cursor, cursor->at, CAIRN_ERROR_FORMAT, "unexpected '%c' in JSON",
                               byte);
    }
    return CAIRN_JSON_FAIL(cursor, cursor->at, CAIRN_ERROR_FORMAT,
                           "unexpected %s character in JSON",
                           byte < 0x80 ? "control" : "non-ASCII");
}

cairn_status cairn_json_take(cairn_json_cursor *cursor, cairn_json_token *token) {
    size_t at = cursor->at;
    uint8_t byte = byte_at(cursor->text, at);
    while (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t') {
        byte = byte_at(cursor->text, ++at);
    }
    cursor->at = at;
    token->kind = byte;
    token->start = at;
    token->is_delicate = false;
    switch (byte) {
    case '{':
    case '}':
    case '[':
    case ']':
    case ':':
    case ',':
        cursor->at++;
        return CAIRN_OK;
    case '"':
        return take_string(cursor, token);
    default:
        break;
    }
    if (is_in_word(byte)) {
        token->kind = CAIRN_JSON_WORD;
        return take_word(cursor, token);
    }
    return at == cursor->text.size ? CAIRN_OK : refuse_character(cursor, byte);
}
