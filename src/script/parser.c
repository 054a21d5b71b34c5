/* The state of the parser, from its start to its first failure. */
#include "script/parser.h"

#include "cairn/script.h"

enum {
    EXPRESSIONS_PER_BLOCK = 64,
    MAX_QUOTED_TOKEN_SIZE = 40
};

void cairn_parser_stop(cairn_parser *parser, cairn_status status) {
    parser->status = status;
    parser->token.kind = CAIRN_TOKEN_END;
}

void cairn_parser_fail_memory(cairn_parser *parser) {
    CAIRN_PARSER_FAIL_AS(parser, parser->token.start, CAIRN_ERROR_MEMORY, "out of memory");
}

/* What to call the token, or NULL to quote it. */
static const char *describe_token(const cairn_parser *parser) {
    switch (parser->token.kind) {
    case CAIRN_TOKEN_END:
        return parser->text.size < parser->source->text.size ? "the end of the string"
                                                             : "the end of the script";
    case CAIRN_TOKEN_STRING:
        return "a string";
    case CAIRN_TOKEN_CHARACTER:
        return "a character";
    case CAIRN_TOKEN_ANNOTATION:
        return "an annotation";
    default:
        return cairn_parser_spelling(parser).size > MAX_QUOTED_TOKEN_SIZE ? "a long word" : NULL;
    }
}

enum {
    CODE_POINT_TEXT_SIZE = 7
};

/* A stray character may be invisible, or look like another. `character` is valid UTF-8. */
static const char *spell_code_point(cairn_bytes character, char room[CODE_POINT_TEXT_SIZE]) {
    uint32_t point = character.data[0] & (0xffU >> character.size);
    for (size_t i = 1; i < character.size; i++) {
        point = point << 6 | (character.data[i] & 0x3fU);
    }
    char *start = room + CODE_POINT_TEXT_SIZE - 1;
    *start = '\0';
    for (size_t digits = 0; start != room && (point || digits < 4); digits++, point >>= 4) {
        *--start = "0123456789ABCDEF"[point & 0xf];
    }
    return start;
}

void cairn_parser_fail_expected(cairn_parser *parser, const char *what) {
    cairn_token token = parser->token;
    cairn_bytes spelling = cairn_parser_spelling(parser);
    const char *found = describe_token(parser);
    if (token.kind == CAIRN_TOKEN_OPEN_STRING) {
        CAIRN_PARSER_FAIL(parser, token.start, "this quote is never closed");
    } else if (token.kind == CAIRN_TOKEN_OPEN_COMMENT) {
        CAIRN_PARSER_FAIL(parser, token.start, "this comment is never closed");
    } else if (token.kind == CAIRN_TOKEN_UNKNOWN) {
        char code[CODE_POINT_TEXT_SIZE];
        CAIRN_PARSER_FAIL(
            parser, token.start,
            "unexpected character '%.*s' (U+%s); a name that has it needs double quotes",
            CAIRN_SPELL(spelling), spell_code_point(spelling, code));
    } else if (found) {
        CAIRN_PARSER_FAIL(parser, token.start, "expected %s, found %s", what, found);
    } else {
        CAIRN_PARSER_FAIL(parser, token.start, "expected %s, found '%.*s'", what,
                          CAIRN_SPELL(spelling));
    }
}

bool cairn_parser_accept_word(cairn_parser *parser, const char *word) {
    return cairn_parser_is_word(parser, word) && cairn_parser_accept(parser, CAIRN_TOKEN_NAME);
}

void cairn_parser_expect(cairn_parser *parser, char kind) {
    if (!cairn_parser_accept(parser, (uint8_t)kind)) {
        cairn_parser_fail_expected(parser, (const char[]){'\'', kind, '\'', 0});
    }
}

void cairn_parser_close(cairn_parser *parser, char kind, uint32_t opened) {
    if (parser->token.kind == CAIRN_TOKEN_END) {
        CAIRN_PARSER_FAIL(parser, opened, "this '%c' is never closed", parser->text.data[opened]);
    }
    cairn_parser_expect(parser, kind);
}

void cairn_parser_descend(cairn_parser *parser) {
    if (++parser->depth > CAIRN_MAX_SCRIPT_DEPTH) {
        CAIRN_PARSER_FAIL_AS(parser, parser->token.start, CAIRN_ERROR_LIMIT,
                             "scopes and expressions are nested deeper than the limit of %d",
                             CAIRN_MAX_SCRIPT_DEPTH);
    }
}

cairn_expression *cairn_parser_expression(cairn_parser *parser, cairn_expression_kind kind) {
    if (parser->free_expression_count == 0) {
        parser->free_expressions =
            cairn_arena_allocate(parser->arena, EXPRESSIONS_PER_BLOCK, sizeof(cairn_expression));
        if (!parser->free_expressions) {
            cairn_parser_fail_memory(parser);
            return &parser->spare_expression;
        }
        parser->free_expression_count = EXPRESSIONS_PER_BLOCK;
    }
    parser->free_expression_count--;
    cairn_expression *node = parser->free_expressions++;
    node->kind = (uint8_t)kind;
    node->offset = parser->token.start;
    return node;
}

cairn_statement *cairn_parser_statement(cairn_parser *parser, cairn_statement_kind kind) {
    cairn_statement *node = cairn_arena_allocate(parser->arena, 1, sizeof *node);
    if (!node) {
        cairn_parser_fail_memory(parser);
        return &parser->spare_statement;
    }
    node->kind = (uint8_t)kind;
    node->offset = parser->token.start;
    return node;
}

cairn_status cairn_tree_parse(const cairn_source *source, cairn_arena *arena, cairn_tree *tree) {
    cairn_parser parser = {.source = source,
                           .text = source->text,
                           .arena = arena,
                           .scratch = {.allocator = arena->allocator}};
    cairn_parser_seek(&parser, 0);
    const cairn_statement *statements = cairn_parse_statements(&parser);
    if (parser.token.kind != CAIRN_TOKEN_END) {
        CAIRN_PARSER_FAIL(&parser, parser.token.start, "this '}' closes no scope");
    }
    *tree =
        (cairn_tree){parser.status == CAIRN_OK ? statements : NULL, (uint32_t)parser.names.count};
    cairn_deallocate(&arena->allocator, (void *)parser.names.items);
    cairn_index_free(&arena->allocator, &parser.names_by_spelling);
    cairn_buffer_free(&parser.scratch);
    return parser.status;
}
