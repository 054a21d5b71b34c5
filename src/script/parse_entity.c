/* Parsing the statements that start with no keyword: entities with their parts. */
#include "script/parser.h"

static bool is_reference(uint8_t kind) {
    return kind == CAIRN_TOKEN_NAME || kind == CAIRN_TOKEN_STRING || kind == CAIRN_TOKEN_VARIABLE;
}

/* NULL for the spellings of an entity without a name. */
static const cairn_expression *name_or_none(const cairn_expression *name) {
    bool is_none = name->kind == CAIRN_EXPRESSION_NAME &&
                   (!name->as.name || cairn_bytes_equal(name->as.name->spelling, cairn_text("_")));
    return is_none ? NULL : name;
}

cairn_statement *cairn_parse_part(cairn_parser *parser) {
    cairn_statement *part = cairn_parser_statement(parser, CAIRN_STATEMENT_PART);
    bool is_pair = cairn_parser_accept(parser, '(');
    part->subject = cairn_parse_reference(parser);
    if (is_pair) {
        cairn_parser_expect(parser, ',');
        part->object = cairn_parse_reference(parser);
        cairn_parser_close(parser, ')', part->offset);
    }
    return part;
}

static bool accept_on_line(cairn_parser *parser, uint8_t kind) {
    return !parser->token.starts_line && cairn_parser_accept(parser, kind);
}

static bool is_arithmetic(const cairn_expression *list) {
    for (const cairn_expression *at = list->as.first; at; at = at->next) {
        uint8_t kind = at->kind;
        bool is_word = (kind == CAIRN_EXPRESSION_NAME || kind == CAIRN_EXPRESSION_VARIABLE) &&
                       at->as.name && !at->as.name->rest;
        bool is_list = kind == CAIRN_EXPRESSION_CHAIN || kind == CAIRN_EXPRESSION_UNARY ||
                       kind == CAIRN_EXPRESSION_KEYED;
        if (is_list ? !is_arithmetic(at) : !is_word && kind > CAIRN_EXPRESSION_REAL) {
            return false;
        }
    }
    return true;
}

static cairn_statement *parse_part_value(cairn_parser *parser, cairn_statement *part) {
    if (accept_on_line(parser, ':')) {
        part->value = cairn_parse_expression(parser);
    }
    return part;
}

static cairn_statement *parse_pair(cairn_parser *parser) {
    cairn_statement *pair = cairn_parse_part(parser);
    if (!cairn_parser_continues_with(parser, '{')) {
        return parse_part_value(parser, pair);
    }
    pair->kind = CAIRN_STATEMENT_PAIR_SCOPE;
    pair->body = cairn_parse_scope(parser);
    return pair;
}

/* What follows `name =`: a component with its value, or a value of the default component. */
static const cairn_statement *parse_assignment(cairn_parser *parser) {
    if (is_reference(parser->token.kind) && cairn_parser_peek(parser).kind == ':') {
        return parse_part_value(parser, cairn_parse_part(parser));
    }
    cairn_statement *statement = cairn_parser_statement(parser, CAIRN_STATEMENT_DEFAULT_VALUE);
    statement->value = cairn_parse_bare_initializer(parser);
    return statement;
}

static const cairn_statement *parse_body(cairn_parser *parser) {
    return cairn_parser_accept(parser, '=') ? parse_assignment(parser) : cairn_parse_scope(parser);
}

static const cairn_expression *parse_bases(cairn_parser *parser) {
    cairn_expression *first = cairn_parse_reference(parser);
    for (cairn_expression *last = first; cairn_parser_accept(parser, ','); last = last->next) {
        last->next = cairn_parse_reference(parser);
    }
    return first;
}

/* What follows the kind in `Kind name : Base (values) { ... }`. */
static void parse_after_kind(cairn_parser *parser, cairn_statement *entity) {
    if (parser->token.kind != '(') {
        entity->subject = name_or_none(cairn_parse_reference(parser));
    }
    if (accept_on_line(parser, ':')) {
        entity->bases = parse_bases(parser);
    }
    if (cairn_parser_continues_with(parser, '(')) {
        entity->value = cairn_parse_initializer(parser);
    }
    if (cairn_parser_continues_with(parser, '{')) {
        entity->body = cairn_parse_scope(parser);
    }
}

/* The list may end in a comma. */
static void parse_comma_list(cairn_parser *parser, cairn_statement *last) {
    while (cairn_parser_accept(parser, ',') && is_reference(parser->token.kind)) {
        last->next = cairn_parser_statement(parser, CAIRN_STATEMENT_ENTITY);
        last = last->next;
        last->subject = name_or_none(cairn_parse_reference(parser));
    }
}

/* After `name :`, tells bases from a value. Flecs 4.0 needs no braces after them, so a lone word
 * is a base too wherever no component can be meant. */
static bool at_bases(const cairn_parser *parser, const cairn_expression *name) {
    if (!is_reference(parser->token.kind) || cairn_parser_is_word(parser, "new")) {
        return false;
    }
    cairn_token next = cairn_parser_peek(parser);
    if (next.starts_line || next.kind == ';' || next.kind == '}' || next.kind == CAIRN_TOKEN_END) {
        return parser->token.kind != CAIRN_TOKEN_STRING && (!parser->depth || !name_or_none(name));
    }
    return next.kind == '{' || next.kind == ',';
}

static cairn_statement *parse_after_name(cairn_parser *parser, cairn_statement *statement) {
    const cairn_expression *name = statement->subject;
    cairn_token token = parser->token;
    if (accept_on_line(parser, ':')) {
        if (!at_bases(parser, name)) {
            statement->value = cairn_parse_expression(parser);
            statement->is_arithmetic = CAIRN_SHORT_CUTS && parser->status == CAIRN_OK &&
                                       name->kind == CAIRN_EXPRESSION_NAME && name->as.name &&
                                       statement->value->kind == CAIRN_EXPRESSION_OBJECT &&
                                       statement->value->as.first &&
                                       is_arithmetic(statement->value);
            return statement;
        }
        statement->bases = parse_bases(parser);
        if (parser->token.kind == '{') {
            statement->body = cairn_parse_scope(parser);
        }
    } else if (token.kind == '{' || cairn_parser_continues_with(parser, '=')) {
        statement->body = parse_body(parser);
    } else if (cairn_parser_continues_with(parser, ',')) {
        parse_comma_list(parser, statement);
    } else if (!token.starts_line && (token.kind == '(' || is_reference(token.kind))) {
        statement->kind = CAIRN_STATEMENT_ENTITY;
        statement->object = name;
        statement->subject = NULL;
        parse_after_kind(parser, statement);
        return statement;
    } else {
        return statement;
    }
    statement->kind = CAIRN_STATEMENT_ENTITY;
    statement->subject = name_or_none(name);
    return statement;
}

static void refuse_old_assignment(cairn_parser *parser) {
    uint32_t after = parser->token.end;
    if (parser->token.kind == ':' && after + 1 < parser->text.size &&
        memcmp(parser->text.data + after, "- ", 2) == 0) {
        CAIRN_PARSER_FAIL(parser, parser->token.start,
                          "':-' is from Flecs 3; write 'name { Tag }' or 'name { Type: {...} }'");
    }
}

static cairn_statement *parse_unnamed(cairn_parser *parser) {
    cairn_statement *statement = cairn_parser_statement(parser, CAIRN_STATEMENT_ENTITY);
    if (cairn_parser_accept(parser, '$')) {
        statement->kind = CAIRN_STATEMENT_SINGLETONS;
        refuse_old_assignment(parser);
    }
    statement->body = parse_body(parser);
    return statement;
}

cairn_statement *cairn_parse_declaration(cairn_parser *parser) {
    uint8_t kind = parser->token.kind;
    if (kind == '{' || kind == '$') {
        return parse_unnamed(parser);
    }
    if (kind == '(') {
        return parse_pair(parser);
    }
    if (kind == '-' || (kind == ':' && cairn_parser_peek(parser).kind == '-')) {
        CAIRN_PARSER_FAIL(parser, parser->token.start,
                          "this is how Flecs 3 adds a part; write 'Tag' or 'Type: {...}' alone");
    } else if (!is_reference(kind)) {
        cairn_parser_fail_expected(parser, "a statement");
    }
    if (cairn_parser_is_word(parser, "auto_override") && cairn_parser_peek(parser).kind == '|') {
        cairn_parser_seek(parser, cairn_parser_peek(parser).end);
        cairn_statement *part = cairn_parse_part(parser);
        part->kind = CAIRN_STATEMENT_OVERRIDE;
        return parse_part_value(parser, part);
    }
    cairn_statement *statement = cairn_parse_part(parser);
    refuse_old_assignment(parser);
    return parse_after_name(parser, statement);
}
