/* What the files of the parser share.
 *
 * Failure is sticky: the first one fills the error, and every token after it is the end. Functions
 * that return a node then still return one, which may be a spare that nothing will read. */
#ifndef CAIRN_SCRIPT_PARSER_H
#define CAIRN_SCRIPT_PARSER_H

#include "base/buffer.h"
#include "base/index.h"
#include "base/memory.h"
#include "script/tree.h"

typedef struct cairn_parser {
    const cairn_source *source;
    cairn_bytes text; /* Cut short while an expression in a string is read. */
    cairn_token token;
    cairn_status status;
    unsigned depth;
    unsigned loops; /* The `for` statements around the token. */
    /* The depth of the template's body that the token is in, or zero, and the props and mutables
     * from its inner scopes, which are waiting to move up to that. */
    unsigned template_depth;
    cairn_statement *first_hoisted;
    cairn_statement *last_hoisted;

    cairn_expression *mentions; /* In a definition: the end of its list of words. */
    uint32_t definition_count;

    cairn_arena *arena;
    CAIRN_ARRAY(cairn_name *) names;
    cairn_index names_by_spelling;
    cairn_buffer scratch;

    /* Nodes come from the arena in blocks, which spares each its padding and its call. */
    cairn_expression *free_expressions;
    size_t free_expression_count;
    cairn_expression spare_expression;
    cairn_statement spare_statement;
} cairn_parser;

#define CAIRN_PARSER_FAIL_AS(parser, offset, failure, ...)                                         \
    do {                                                                                           \
        if ((parser)->status == CAIRN_OK) {                                                        \
            cairn_parser_stop((parser),                                                            \
                              CAIRN_SOURCE_FAIL((parser)->source, offset, failure, __VA_ARGS__));  \
        }                                                                                          \
    } while (0)

#define CAIRN_PARSER_FAIL(parser, offset, ...)                                                     \
    CAIRN_PARSER_FAIL_AS(parser, offset, CAIRN_ERROR_SCRIPT, __VA_ARGS__)

/* ---- parser.c ---- */

CAIRN_COLD void cairn_parser_stop(cairn_parser *parser, cairn_status status);
CAIRN_COLD void cairn_parser_fail_memory(cairn_parser *parser);

/* Fails with "expected WHAT, found" and the token. */
CAIRN_COLD void cairn_parser_fail_expected(cairn_parser *parser, const char *what);

/* Makes the first token at or after `offset` the current one. */
static inline void cairn_parser_seek(cairn_parser *parser, uint32_t offset) {
    if (CAIRN_LIKELY(parser->status == CAIRN_OK)) {
        parser->token = cairn_token_read(parser->text, offset);
    }
}

static inline void cairn_parser_advance(cairn_parser *parser) {
    cairn_parser_seek(parser, parser->token.end);
}

static inline cairn_token cairn_parser_peek(const cairn_parser *parser) {
    return cairn_token_read(parser->text, parser->token.end);
}

static inline cairn_bytes cairn_parser_spelling(const cairn_parser *parser) {
    return cairn_bytes_at(parser->text.data + parser->token.start,
                          parser->token.end - parser->token.start);
}

/* Whether the token is of this kind and on the line of the one before. */
static inline bool cairn_parser_continues_with(const cairn_parser *parser, uint8_t kind) {
    return parser->token.kind == kind && !parser->token.starts_line;
}

static inline bool cairn_parser_accept(cairn_parser *parser, uint8_t kind) {
    bool found = parser->token.kind == kind;
    if (found) {
        cairn_parser_advance(parser);
    }
    return found;
}

static inline bool cairn_parser_is_word(const cairn_parser *parser, const char *word) {
    return parser->token.kind == CAIRN_TOKEN_NAME &&
           parser->text.data[parser->token.start] == (uint8_t)word[0] &&
           cairn_bytes_equal(cairn_parser_spelling(parser), cairn_text(word));
}

bool cairn_parser_accept_word(cairn_parser *parser, const char *word);

/* Takes a token of one character, or fails. */
void cairn_parser_expect(cairn_parser *parser, char kind);

/* Takes the token that closes the bracket at `opened`, or fails. */
void cairn_parser_close(cairn_parser *parser, char kind, uint32_t opened);

/* Goes one level deeper, and fails past the limit. The caller takes the level off `depth` again. */
void cairn_parser_descend(cairn_parser *parser);

/* A zeroed node at the current token. */
cairn_expression *cairn_parser_expression(cairn_parser *parser, cairn_expression_kind kind);
cairn_statement *cairn_parser_statement(cairn_parser *parser, cairn_statement_kind kind);

/* ---- parse_name.c ---- */

/* The tree's name for a spelling that lies in the source. NULL after a failure. */
const cairn_name *cairn_parser_intern(cairn_parser *parser, cairn_bytes spelling);

/* A name as it stands: no variable, no string. */
cairn_expression *cairn_parse_name(cairn_parser *parser);

/* A name, a quoted name or a variable. */
cairn_expression *cairn_parse_reference(cairn_parser *parser);

/* ---- parse_literal.c ---- */

cairn_expression *cairn_parse_number(cairn_parser *parser, bool negative);
cairn_expression *cairn_parse_character(cairn_parser *parser);

/* A STRING that has these bytes. */
cairn_expression *cairn_parser_text(cairn_parser *parser, cairn_bytes text);

/* Takes the current token, whose `content` is a string, or a name that embeds something. */
cairn_expression *cairn_parse_string(cairn_parser *parser, cairn_bytes content);

/* The size of the text before the first `$name` or `{expression}`. */
size_t cairn_plain_text_size(cairn_bytes text);

/* ---- parse_expression.c ---- */

cairn_expression *cairn_parse_expression(cairn_parser *parser);

/* The same, or two with `..` between them. */
cairn_expression *cairn_parse_range(cairn_parser *parser);

/* An OBJECT or COLLECTION that opens at the current token. */
cairn_expression *cairn_parse_initializer(cairn_parser *parser);

/* An OBJECT with nothing around it: `1, y: 2`. */
cairn_expression *cairn_parse_bare_initializer(cairn_parser *parser);

/* ---- parse_statement.c ---- */

/* The statements up to a closing brace or the end. */
const cairn_statement *cairn_parse_statements(cairn_parser *parser);

/* Statements in braces. */
const cairn_statement *cairn_parse_scope(cairn_parser *parser);

/* ---- parse_entity.c ---- */

/* A statement that starts with no keyword. A comma list gives several, linked. */
cairn_statement *cairn_parse_declaration(cairn_parser *parser);

/* A tag or a pair, without a value. */
cairn_statement *cairn_parse_part(cairn_parser *parser);

#endif
