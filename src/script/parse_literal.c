/* Parsing literals, with the expressions that strings embed. */
#include "script/parser.h"

#include "base/number.h"

/* ---- Numbers ---- */

static unsigned digit_value(uint8_t byte) {
    if (cairn_is_digit(byte)) {
        return (unsigned)byte - '0';
    }
    return cairn_is_letter(byte) ? ((unsigned)byte | 0x20U) - 'a' + 10 : UINT8_MAX;
}

/* False if the text is not an integer. One that is too large saturates, as it does in Flecs. */
static bool read_integer(cairn_bytes text, uint64_t *value) {
    uint8_t prefix = text.size > 2 && text.data[0] == '0' ? text.data[1] | 0x20 : 0;
    unsigned base = 10;
    if (prefix == 'x' || prefix == 'b') {
        base = prefix == 'x' ? 16 : 2;
    }
    *value = 0;
    for (size_t i = base == 10 ? 0 : 2; i < text.size; i++) {
        unsigned digit = digit_value(text.data[i]);
        if (digit >= base) {
            return false;
        }
        bool fits = *value <= UINT32_MAX || *value <= (UINT64_MAX - digit) / base;
        *value = fits ? (*value * base) + digit : UINT64_MAX;
    }
    return true;
}

cairn_expression *cairn_parse_number(cairn_parser *parser, bool negative) {
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_SIGNED);
    cairn_bytes text = cairn_parser_spelling(parser);
    uint64_t integer = 0;
    double real = 0;
    if (read_integer(text, &integer)) {
        if (negative) {
            integer = integer > INT64_MAX ? (uint64_t)INT64_MIN : 0 - integer;
        } else if (integer > INT64_MAX) {
            node->kind = CAIRN_EXPRESSION_UNSIGNED;
        }
        node->as.integer = integer;
    } else if (cairn_double_parse(text, &real) == text.size) {
        node->kind = CAIRN_EXPRESSION_REAL;
        node->as.real = negative ? -real : real;
    } else {
        CAIRN_PARSER_FAIL(parser, node->offset, "'%.*s' is not a number", CAIRN_SPELL(text));
    }
    cairn_parser_advance(parser);
    return node;
}

/* ---- Plain text ---- */

static uint32_t offset_of(const cairn_parser *parser, const uint8_t *at) {
    return (uint32_t)(at - parser->text.data);
}

/* The byte that the backslash at `at` and the character after it stand for. */
static uint8_t unescape(cairn_parser *parser, const uint8_t *at) {
    static const char written[] = "abfnrtv\\\"'`{}$0";
    static const char meant[] = "\a\b\f\n\r\t\v\\\"'`{}$";
    const char *found = strchr(written, at[1]);
    if (!found) {
        CAIRN_PARSER_FAIL(parser, offset_of(parser, at),
                          "unknown escape sequence; write \\\\ for a backslash");
        return 0;
    }
    return (uint8_t)meant[found - written];
}

cairn_expression *cairn_parse_character(cairn_parser *parser) {
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_CHARACTER);
    cairn_bytes text = cairn_parser_spelling(parser);
    bool escaped = text.data[1] == '\\';
    if (text.size != (escaped ? 4U : 3U)) {
        CAIRN_PARSER_FAIL(parser, node->offset,
                          "single quotes hold one ASCII character; a string needs double quotes");
    }
    node->as.integer = escaped ? unescape(parser, text.data + 1) : text.data[1];
    cairn_parser_advance(parser);
    return node;
}

cairn_expression *cairn_parser_text(cairn_parser *parser, cairn_bytes text) {
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_STRING);
    node->as.text = cairn_arena_copy(parser->arena, text);
    if (!node->as.text) {
        cairn_parser_fail_memory(parser);
    }
    return node;
}

/* Every line break becomes a line feed, and loses the blanks before it, so that what an editor or
 * a checkout does to a file does not change its strings. */
static cairn_expression *parse_plain_text(cairn_parser *parser, cairn_bytes text, bool unescapes) {
    cairn_buffer *out = &parser->scratch;
    size_t kept = 0;
    out->size = 0;
    for (size_t i = 0; i < text.size && !out->failed; i++) {
        uint8_t byte = text.data[i];
        bool is_blank = cairn_is_blank(byte);
        if (byte == '\\' && unescapes) {
            byte = unescape(parser, &text.data[i++]);
        } else if (cairn_is_line_break(byte)) {
            i += byte == '\r' && i + 1 < text.size && text.data[i + 1] == '\n';
            byte = '\n';
            out->size = kept;
        }
        cairn_buffer_append_byte(out, byte);
        kept = is_blank ? kept : out->size;
    }
    if (out->failed) {
        cairn_parser_fail_memory(parser);
    }
    return cairn_parser_text(parser, cairn_buffer_bytes(out));
}

size_t cairn_plain_text_size(cairn_bytes text) {
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == '{' ||
            (byte == '$' && i + 1 < text.size && cairn_is_letter(text.data[i + 1]))) {
            return i;
        }
        i += byte == '\\';
    }
    return text.size;
}

/* ---- Interpolation. These read bytes at `*at` and move it on. ---- */

static uint8_t byte_at(const cairn_parser *parser, uint32_t at) {
    return at < parser->text.size ? parser->text.data[at] : 0;
}

/* Takes the next byte if it is one of `choices`, and otherwise gives zero. */
static uint8_t take_one_of(const cairn_parser *parser, uint32_t *at, const char *choices) {
    uint8_t byte = byte_at(parser, *at);
    if (!byte || !strchr(choices, byte)) {
        return 0;
    }
    ++*at;
    return byte;
}

/* Digits, or the name of a variable. NULL if neither is there. */
static cairn_expression *take_word(cairn_parser *parser, uint32_t *at) {
    uint32_t start = *at;
    bool is_name = cairn_is_letter(byte_at(parser, start));
    while (cairn_is_digit(byte_at(parser, *at)) ||
           (is_name && cairn_is_letter(byte_at(parser, *at)))) {
        ++*at;
    }
    if (*at == start) {
        return NULL;
    }
    cairn_bytes word = cairn_bytes_at(parser->text.data + start, *at - start);
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_SIGNED);
    node->offset = start;
    if (is_name) {
        node->kind = CAIRN_EXPRESSION_VARIABLE;
        node->as.name = cairn_parser_intern(parser, word);
    } else {
        read_integer(word, &node->as.integer);
    }
    return node;
}

/* Leaves `*at` at the token after the expression. */
static cairn_expression *take_expression(cairn_parser *parser, uint32_t *at) {
    cairn_parser_seek(parser, *at);
    cairn_expression *node = cairn_parse_expression(parser);
    *at = parser->token.start;
    return node;
}

static void take_closing(cairn_parser *parser, uint32_t *at, const char *bracket) {
    if (!take_one_of(parser, at, bracket)) {
        CAIRN_PARSER_FAIL(parser, *at, "expected '%s'; write \\{ for a brace in a string", bracket);
    }
}

/* A width or a precision, or NULL. */
static cairn_expression *take_amount(cairn_parser *parser, uint32_t *at) {
    if (take_one_of(parser, at, "(")) {
        cairn_expression *node = take_expression(parser, at);
        take_closing(parser, at, ")");
        return node;
    }
    if ((byte_at(parser, *at) | 0x20) == 'e' && byte_at(parser, *at + 1) == '}') {
        return NULL;
    }
    take_one_of(parser, at, "$");
    return take_word(parser, at);
}

static cairn_expression *take_format(cairn_parser *parser, uint32_t *at, cairn_expression *value) {
    cairn_format *format = cairn_arena_allocate(parser->arena, 1, sizeof *format);
    if (!format) {
        cairn_parser_fail_memory(parser);
        return value;
    }
    format->value = value;
    uint32_t after_fill = *at + 1;
    if (byte_at(parser, *at) != '}' && take_one_of(parser, &after_fill, "<^>")) {
        format->fill = byte_at(parser, (*at)++);
    }
    format->align = take_one_of(parser, at, "<^>");
    format->plus = take_one_of(parser, at, "+");
    format->zeroes = take_one_of(parser, at, "0");
    format->width = take_amount(parser, at);
    if (take_one_of(parser, at, ".")) {
        format->precision = take_amount(parser, at);
    }
    format->exponent = take_one_of(parser, at, "eE");

    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_FORMATTED);
    node->offset = value->offset;
    node->as.format = format;
    return node;
}

/* As in Flecs, a brace right after `$name` opens nothing. */
static cairn_expression *take_piece(cairn_parser *parser, uint32_t *at, bool follows_name) {
    cairn_bytes text = cairn_bytes_at(parser->text.data + *at, parser->text.size - *at);
    size_t brace = follows_name && text.data[0] == '{';
    text.size = brace + cairn_plain_text_size(cairn_bytes_at(text.data + brace, text.size - brace));
    if (text.size) {
        *at += (uint32_t)text.size;
        /* As in Flecs, a string that embeds anything keeps its backslashes. */
        return parse_plain_text(parser, text, false);
    }
    if (byte_at(parser, (*at)++) == '$') {
        return take_word(parser, at);
    }
    cairn_expression *node = take_expression(parser, at);
    if (take_one_of(parser, at, ":")) {
        node = take_format(parser, at, node);
    }
    take_closing(parser, at, "}");
    return node;
}

static cairn_expression *parse_pieces(cairn_parser *parser, cairn_bytes content) {
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_INTERPOLATED);
    cairn_expression pieces = {0};
    size_t whole_size = parser->text.size;
    uint32_t at = offset_of(parser, content.data);
    parser->text.size = at + content.size;
    for (cairn_expression *last = &pieces;
         last && at < parser->text.size && parser->status == CAIRN_OK; last = last->next) {
        bool follows_name =
            last->kind == CAIRN_EXPRESSION_VARIABLE && parser->text.data[at - 1] != '}';
        last->next = take_piece(parser, &at, follows_name);
    }
    parser->text.size = whole_size;
    node->as.first = pieces.next;
    return node;
}

cairn_expression *cairn_parse_string(cairn_parser *parser, cairn_bytes content) {
    uint32_t end = parser->token.end;
    cairn_expression *node = cairn_plain_text_size(content) == content.size
                                 ? parse_plain_text(parser, content, true)
                                 : parse_pieces(parser, content);
    cairn_parser_seek(parser, end);
    return node;
}
