/* Parsing expressions. */
#include "script/parser.h"

/* A node over `first`, and over `second` unless that is NULL. */
static cairn_expression *join(cairn_parser *parser, cairn_expression_kind kind,
                              cairn_expression *first, cairn_expression *second) {
    cairn_expression *node = cairn_parser_expression(parser, kind);
    node->offset = first->offset;
    node->as.first = first;
    first->next = second;
    return node;
}

/* ---- Initialisers ---- */

static bool is_assignment(uint8_t kind) {
    return kind == ':' || kind == CAIRN_TOKEN_ADD_ASSIGN || kind == CAIRN_TOKEN_MULTIPLY_ASSIGN;
}

/* The rest of `key: value`, from the colon on. A lone `$` is the variable named as the key is. */
static cairn_expression *parse_keyed(cairn_parser *parser, cairn_expression *key) {
    uint8_t operation = parser->token.kind;
    cairn_parser_advance(parser);
    cairn_expression *value = NULL;
    if (parser->token.kind == '$' && key->kind == CAIRN_EXPRESSION_NAME && key->as.name) {
        value = cairn_parser_expression(parser, CAIRN_EXPRESSION_VARIABLE);
        value->as.name = key->as.name;
        cairn_parser_advance(parser);
    } else {
        value = cairn_parse_expression(parser);
    }
    cairn_expression *node = join(parser, CAIRN_EXPRESSION_KEYED, key, value);
    node->operation = operation;
    node->names_member = value->names_member;
    return node;
}

static bool at_member_name(const cairn_parser *parser) {
    return parser->token.kind == CAIRN_TOKEN_NAME && is_assignment(cairn_parser_peek(parser).kind);
}

static cairn_expression *parse_element(cairn_parser *parser, cairn_expression *list) {
    cairn_expression *element = NULL;
    if (list->kind == CAIRN_EXPRESSION_COLLECTION) {
        element = cairn_parse_range(parser);
        element = parser->token.kind == ':' ? parse_keyed(parser, element) : element;
    } else if (at_member_name(parser)) {
        element = parse_keyed(parser, cairn_parse_name(parser));
        list->names_member = true;
    } else {
        element = cairn_parse_expression(parser);
    }
    list->names_member |= element->names_member;
    return element;
}

static char closer_of(uint8_t opener) {
    if (opener == '(') {
        return ')';
    }
    return opener == '[' ? ']' : '}';
}

cairn_expression *cairn_parse_initializer(cairn_parser *parser) {
    char closer = closer_of(parser->token.kind);
    cairn_expression *node = cairn_parser_expression(
        parser, closer == ']' ? CAIRN_EXPRESSION_COLLECTION : CAIRN_EXPRESSION_OBJECT);
    cairn_expression elements = {0};
    cairn_expression *last = &elements;
    cairn_parser_advance(parser);
    while (parser->token.kind != (uint8_t)closer && parser->token.kind != CAIRN_TOKEN_END) {
        last->next = parse_element(parser, node);
        last = last->next;
        if (!cairn_parser_accept(parser, ',') && !parser->token.starts_line &&
            !at_member_name(parser)) {
            break;
        }
    }
    cairn_parser_close(parser, closer, node->offset);
    node->as.first = elements.next;
    return node;
}

cairn_expression *cairn_parse_bare_initializer(cairn_parser *parser) {
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_OBJECT);
    cairn_expression *last = parse_element(parser, node);
    node->as.first = last;
    while (cairn_parser_accept(parser, ',')) {
        last->next = parse_element(parser, node);
        last = last->next;
    }
    return node;
}

/* ---- Operands ---- */

static void check_cases(cairn_parser *parser, const cairn_expression *match) {
    bool has_number = false;
    bool has_string = false;
    for (const cairn_expression *entry = match->as.first->next; entry && parser->status == CAIRN_OK;
         entry = entry->next) {
        uint8_t kind = entry->as.first->next->kind;
        has_number |= kind >= CAIRN_EXPRESSION_SIGNED && kind <= CAIRN_EXPRESSION_REAL;
        has_string |= kind == CAIRN_EXPRESSION_STRING || kind == CAIRN_EXPRESSION_INTERPOLATED;
    }
    if (has_number && has_string) {
        CAIRN_PARSER_FAIL(parser, match->offset, "the cases of this match mix numbers and strings");
    }
}

static cairn_expression *parse_match(cairn_parser *parser) {
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_MATCH);
    cairn_parser_advance(parser);
    cairn_expression *last = cairn_parse_expression(parser);
    node->as.first = last;
    uint32_t opened = parser->token.start;
    cairn_parser_expect(parser, '{');
    while (parser->token.kind != '}' && parser->token.kind != CAIRN_TOKEN_END) {
        cairn_expression *key = cairn_parse_expression(parser);
        if (parser->token.kind != ':') {
            cairn_parser_fail_expected(parser, "':'");
        }
        last->next = parse_keyed(parser, key);
        last = last->next;
        if (!cairn_parser_accept(parser, ';')) {
            cairn_parser_accept(parser, ',');
        }
    }
    cairn_parser_close(parser, '}', opened);
    check_cases(parser, node);
    return node;
}

static cairn_expression *parse_new(cairn_parser *parser) {
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_NEW);
    cairn_parser_advance(parser);
    unsigned loops = parser->loops;
    parser->loops = 0;
    const cairn_statement *statement = cairn_parse_declaration(parser);
    parser->loops = loops;
    if (statement->kind != CAIRN_STATEMENT_ENTITY || statement->next) {
        CAIRN_PARSER_FAIL(parser, statement->offset, "'new' needs one entity, as in 'new name {}'");
    }
    node->as.statement = statement;
    return node;
}

static cairn_expression *parse_word(cairn_parser *parser) {
    if (cairn_parser_is_word(parser, "match")) {
        return parse_match(parser);
    }
    if (cairn_parser_is_word(parser, "new")) {
        return parse_new(parser);
    }
    bool is_true = cairn_parser_is_word(parser, "true");
    if (!is_true && !cairn_parser_is_word(parser, "false")) {
        return cairn_parse_reference(parser);
    }
    cairn_expression *node = cairn_parser_expression(parser, CAIRN_EXPRESSION_BOOL);
    node->as.integer = is_true;
    cairn_parser_advance(parser);
    return node;
}

static cairn_expression *parse_enclosed(cairn_parser *parser) {
    cairn_token opener = parser->token;
    cairn_parser_advance(parser);
    cairn_expression *node = cairn_parse_expression(parser);
    cairn_parser_close(parser, closer_of(opener.kind), opener.start);
    return node;
}

static cairn_expression *parse_primary(cairn_parser *parser) {
    cairn_bytes spelling = cairn_parser_spelling(parser);
    switch (parser->token.kind) {
    case CAIRN_TOKEN_NAME:
        return parse_word(parser);
    case CAIRN_TOKEN_VARIABLE:
        return cairn_parse_reference(parser);
    case CAIRN_TOKEN_NUMBER:
        return cairn_parse_number(parser, false);
    case CAIRN_TOKEN_CHARACTER:
        return cairn_parse_character(parser);
    case CAIRN_TOKEN_STRING:
        return cairn_parse_string(parser, cairn_bytes_at(spelling.data + 1, spelling.size - 2));
    case '(':
        return parse_enclosed(parser);
    default:
        cairn_parser_fail_expected(parser, "a value");
        return &parser->spare_expression;
    }
}

static bool at_suffix(const cairn_parser *parser, const cairn_expression *node) {
    bool is_callable =
        node->kind == CAIRN_EXPRESSION_NAME || node->kind == CAIRN_EXPRESSION_ROOTED ||
        node->kind == CAIRN_EXPRESSION_MEMBER || node->kind == CAIRN_EXPRESSION_VARIABLE;
    return cairn_parser_continues_with(parser, '.') || cairn_parser_continues_with(parser, '[') ||
           (is_callable && cairn_parser_continues_with(parser, '('));
}

/* Each suffix puts a node over all before it, so it counts as a level. */
static cairn_expression *parse_suffixes(cairn_parser *parser, cairn_expression *node) {
    unsigned depth = parser->depth;
    while (at_suffix(parser, node)) {
        cairn_parser_descend(parser);
        if (parser->token.kind == '[') {
            node = join(parser, CAIRN_EXPRESSION_INDEX, node, parse_enclosed(parser));
        } else if (cairn_parser_accept(parser, '.')) {
            node = join(parser, CAIRN_EXPRESSION_MEMBER, node, cairn_parse_name(parser));
        } else {
            node = join(parser, CAIRN_EXPRESSION_CALL, node, cairn_parse_initializer(parser));
        }
    }
    parser->depth = depth;
    return node;
}

static cairn_expression *parse_operand(cairn_parser *parser) {
    cairn_token sign = parser->token;
    if (sign.kind == '{' || sign.kind == '[') {
        return cairn_parse_initializer(parser);
    }
    if (sign.kind != '-' && sign.kind != '!') {
        return parse_suffixes(parser, parse_primary(parser));
    }
    cairn_expression *node = NULL;
    cairn_parser_advance(parser);
    if (sign.kind == '-' && parser->token.kind == CAIRN_TOKEN_NUMBER) {
        node = cairn_parse_number(parser, true);
    } else {
        cairn_parser_descend(parser);
        node = join(parser, CAIRN_EXPRESSION_UNARY, parse_operand(parser), NULL);
        node->operation = sign.kind;
        parser->depth--;
    }
    node->offset = sign.start;
    return node;
}

/* ---- Binary operators ---- */

/* Zero if the token does not go on with the expression. */
static unsigned precedence(const cairn_parser *parser) {
    switch (parser->token.kind) {
    case '*':
    case '/':
    case '%':
        return 9;
    case '-':
        /* A negative number at the start of a line is the next element or case. */
        return parser->token.starts_line && parser->token.end < parser->text.size &&
                       cairn_is_digit(parser->text.data[parser->token.end])
                   ? 0
                   : 8;
    case '+':
        return 8;
    case CAIRN_TOKEN_SHIFT_LEFT:
    case CAIRN_TOKEN_SHIFT_RIGHT:
        return 7;
    case '<':
    case '>':
    case CAIRN_TOKEN_AT_MOST:
    case CAIRN_TOKEN_AT_LEAST:
        return 6;
    case CAIRN_TOKEN_EQUAL:
    case CAIRN_TOKEN_UNEQUAL:
        return 5;
    case '&':
        return 4;
    case '|':
        return 3;
    case CAIRN_TOKEN_AND:
        return 2;
    case CAIRN_TOKEN_OR:
        return 1;
    default:
        return 0;
    }
}

/* An operand, with the operators after it that bind tighter than `floor`. */
static cairn_expression *parse_chain(cairn_parser *parser, unsigned floor) {
    cairn_parser_descend(parser);
    cairn_expression *first = parse_operand(parser);
    cairn_expression *last = first;
    bool is_initializer =
        first->kind == CAIRN_EXPRESSION_OBJECT || first->kind == CAIRN_EXPRESSION_COLLECTION;
    while (!is_initializer && precedence(parser) > floor) {
        unsigned level = precedence(parser);
        uint8_t operation = parser->token.kind;
        cairn_parser_advance(parser);
        last->next = parse_chain(parser, level);
        last = last->next;
        last->joined_by = operation;
    }
    parser->depth--;
    return last == first ? first : join(parser, CAIRN_EXPRESSION_CHAIN, first, first->next);
}

cairn_expression *cairn_parse_expression(cairn_parser *parser) {
    return parse_chain(parser, 0);
}

cairn_expression *cairn_parse_range(cairn_parser *parser) {
    cairn_expression *start = cairn_parse_expression(parser);
    if (!cairn_parser_accept(parser, CAIRN_TOKEN_RANGE)) {
        return start;
    }
    return join(parser, CAIRN_EXPRESSION_RANGE, start, cairn_parse_expression(parser));
}
