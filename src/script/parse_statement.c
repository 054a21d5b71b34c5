/* Parsing scopes, with the statements in them that start with a keyword. */
#include "script/parser.h"

static bool at_scope_end(const cairn_parser *parser) {
    return parser->token.kind == '}' || parser->token.kind == CAIRN_TOKEN_END;
}

static bool is_at_statement_end(const cairn_parser *parser) {
    return parser->token.starts_line || parser->token.kind == ';' || at_scope_end(parser);
}

/* ---- Variables ---- */

static cairn_expression *parse_word(cairn_parser *parser) {
    cairn_expression *word = cairn_parse_name(parser);
    if (parser->status == CAIRN_OK && word->as.name->rest) {
        CAIRN_PARSER_FAIL(parser, word->offset, "a variable's name cannot have a dot");
    }
    return word;
}

/* `a: 1`, `a = 1`, `a = Type: 1` or `a: Type = 1`. */
static void parse_variable(cairn_parser *parser, cairn_statement *variable) {
    variable->subject = parse_word(parser);
    uint8_t after_type = parser->token.kind == ':' ? '=' : ':';
    if (!cairn_parser_accept(parser, ':') && !cairn_parser_accept(parser, '=')) {
        cairn_parser_fail_expected(parser, "':' or '='");
    }
    if (parser->token.kind == CAIRN_TOKEN_NAME && cairn_parser_peek(parser).kind == after_type) {
        variable->object = cairn_parse_reference(parser);
        cairn_parser_advance(parser);
    }
    variable->value = cairn_parse_expression(parser);
}

static void parse_export(cairn_parser *parser, cairn_statement *variable) {
    if (!cairn_parser_accept_word(parser, "const")) {
        cairn_parser_fail_expected(parser, "'const'");
    }
    parse_variable(parser, variable);
}

/* ---- Namespaces ---- */

static void parse_module(cairn_parser *parser, cairn_statement *statement) {
    statement->subject = cairn_parse_name(parser);
}

static void parse_using(cairn_parser *parser, cairn_statement *statement) {
    statement->subject = cairn_parse_name(parser);
    if (cairn_parser_accept(parser, '.')) {
        statement->kind = CAIRN_STATEMENT_USING_ALL;
        cairn_parser_expect(parser, '*');
    }
}

/* A file's path is not made of tokens: it is quoted, or runs to a blank or a semicolon. */
static void parse_include(cairn_parser *parser, cairn_statement *statement) {
    cairn_bytes path = cairn_parser_spelling(parser);
    uint32_t end = parser->token.end;
    if (parser->token.kind == CAIRN_TOKEN_END || parser->token.starts_line) {
        CAIRN_PARSER_FAIL(parser, statement->offset, "'include' needs the path of a script");
    } else if (parser->token.kind == CAIRN_TOKEN_STRING) {
        path = cairn_bytes_at(path.data + 1, path.size - 2);
    } else {
        while (end < parser->text.size && !strchr(" \t\r\n;", parser->text.data[end])) {
            end++;
            path.size++;
        }
    }
    statement->value = cairn_parser_text(parser, path);
    cairn_parser_seek(parser, end);
}

/* ---- Statements with a scope ---- */

static void parse_with(cairn_parser *parser, cairn_statement *statement) {
    cairn_statement parts = {0};
    cairn_statement *last = &parts;
    do {
        last->next = cairn_parse_part(parser);
        last = last->next;
        if (parser->token.kind == '(') {
            last->value = cairn_parse_initializer(parser);
        }
    } while (cairn_parser_accept(parser, ','));
    statement->others = parts.next;
    statement->body = cairn_parse_scope(parser);
}

/* Has the words of a body listed after `first`, so that the definition takes in only the variables
 * that it can use. Returns what end_definition needs. */
static cairn_expression *begin_definition(cairn_parser *parser, cairn_expression *first) {
    cairn_expression *outer = parser->mentions;
    parser->mentions = first;
    parser->definition_count++;
    return outer;
}

static void end_definition(cairn_parser *parser, cairn_expression *outer) {
    parser->mentions = outer;
    parser->definition_count++;
}

static void parse_template(cairn_parser *parser, cairn_statement *statement) {
    statement->subject = cairn_parse_name(parser);
    cairn_expression *self = cairn_parser_expression(parser, CAIRN_EXPRESSION_NAME);
    self->as.name = cairn_parser_intern(parser, cairn_text("this"));
    statement->object = self;
    cairn_expression *outer = begin_definition(parser, self);
    unsigned loops = parser->loops;
    unsigned template_depth = parser->template_depth;
    parser->loops = 0;
    parser->template_depth = parser->depth + 1;
    if (parser->token.kind == '{' || !is_at_statement_end(parser)) {
        statement->body = cairn_parse_scope(parser);
    }
    end_definition(parser, outer);
    parser->template_depth = template_depth;
    parser->loops = loops;

    bool has_const = false;
    for (const cairn_statement *at = statement->body; at && parser->status == CAIRN_OK;
         at = at->next) {
        if (has_const && at->kind == CAIRN_STATEMENT_PROP) {
            CAIRN_PARSER_FAIL(parser, at->offset, "a template's props come before its constants");
        }
        has_const |= at->kind == CAIRN_STATEMENT_CONST;
    }
}

static const cairn_statement *parse_parameters(cairn_parser *parser) {
    cairn_statement parameters = {0};
    cairn_statement *last = &parameters;
    uint32_t opened = parser->token.start;
    cairn_parser_expect(parser, '(');
    for (bool more = true; more && parser->token.kind != ')';
         more = cairn_parser_accept(parser, ',')) {
        last->next = cairn_parser_statement(parser, CAIRN_STATEMENT_CONST);
        last = last->next;
        last->subject = parse_word(parser);
        cairn_parser_expect(parser, ':');
        last->object = cairn_parse_name(parser);
    }
    cairn_parser_close(parser, ')', opened);
    return parameters.next;
}

static void parse_function(cairn_parser *parser, cairn_statement *function) {
    function->subject = cairn_parse_name(parser);
    function->others = parse_parameters(parser);
    if (!cairn_parser_accept(parser, CAIRN_TOKEN_ARROW)) {
        cairn_parser_fail_expected(parser, "'->' and the type of the result");
    }
    cairn_expression *result = cairn_parse_name(parser);
    cairn_expression *outer = begin_definition(parser, result);
    function->object = result;

    cairn_statement constants = {0};
    uint32_t opened = parser->token.start;
    cairn_parser_expect(parser, '{');
    for (cairn_statement *last = &constants; cairn_parser_is_word(parser, "const");
         last = last->next) {
        last->next = cairn_parser_statement(parser, CAIRN_STATEMENT_CONST);
        cairn_parser_advance(parser);
        parse_variable(parser, last->next);
        cairn_parser_accept(parser, ';');
    }
    function->body = constants.next;
    function->value = cairn_parse_expression(parser);
    end_definition(parser, outer);
    cairn_parser_accept(parser, ';');
    cairn_parser_close(parser, '}', opened);
}

/* The branches are a list, so that a long chain of `else if` is no deep tree. */
static void parse_if(cairn_parser *parser, cairn_statement *statement) {
    cairn_statement branches = {0};
    cairn_statement *last = &branches;
    do {
        bool has_condition = last == &branches || cairn_parser_accept_word(parser, "if");
        last->next = cairn_parser_statement(parser, CAIRN_STATEMENT_BRANCH);
        last = last->next;
        last->value = has_condition ? cairn_parse_expression(parser) : NULL;
        last->body = cairn_parse_scope(parser);
    } while (last->value && cairn_parser_accept_word(parser, "else"));
    statement->others = branches.next;
}

static void parse_for(cairn_parser *parser, cairn_statement *loop) {
    uint32_t opened = parser->token.start;
    bool is_list = cairn_parser_accept(parser, '(');
    cairn_expression *last = parse_word(parser);
    loop->subject = last;
    if (is_list) {
        for (; cairn_parser_accept(parser, ','); last = last->next) {
            last->next = parse_word(parser);
        }
        cairn_parser_close(parser, ')', opened);
    }
    if (!cairn_parser_accept_word(parser, "in")) {
        cairn_parser_fail_expected(parser, "'in'");
    }
    loop->value = cairn_parse_range(parser);
    parser->loops++;
    loop->body = cairn_parse_scope(parser);
    parser->loops--;
}

/* ---- Scopes ---- */

static cairn_statement *parse_annotation(cairn_parser *parser) {
    cairn_statement *statement = cairn_parser_statement(parser, CAIRN_STATEMENT_ANNOTATION);
    const uint8_t *keyword = cairn_parser_spelling(parser).data + 1;
    const uint8_t *end = parser->text.data + parser->token.end;
    const uint8_t *text = keyword;
    while (text < end && cairn_is_letter(*text)) {
        text++;
    }
    if (text == keyword) {
        CAIRN_PARSER_FAIL(parser, statement->offset, "expected a word such as 'brief' after '@'");
    }
    cairn_expression *name = cairn_parser_expression(parser, CAIRN_EXPRESSION_NAME);
    name->as.name = cairn_parser_intern(parser, cairn_bytes_at(keyword, (size_t)(text - keyword)));
    statement->subject = name;
    while (text < end && cairn_is_blank(*text)) {
        text++;
    }
    while (text < end && cairn_is_blank(end[-1])) {
        end--;
    }
    statement->value = cairn_parser_text(parser, cairn_bytes_at(text, (size_t)(end - text)));
    cairn_parser_advance(parser);
    return statement;
}

static const struct keyword {
    const char *word;
    cairn_statement_kind kind;
    void (*parse_rest)(cairn_parser *parser, cairn_statement *statement);
} keywords[] = {
    {"const", CAIRN_STATEMENT_CONST, parse_variable},
    {"export", CAIRN_STATEMENT_EXPORT, parse_export},
    {"fn", CAIRN_STATEMENT_FUNCTION, parse_function},
    {"for", CAIRN_STATEMENT_FOR, parse_for},
    {"if", CAIRN_STATEMENT_IF, parse_if},
    {"include", CAIRN_STATEMENT_INCLUDE, parse_include},
    {"module", CAIRN_STATEMENT_MODULE, parse_module},
    {"mut", CAIRN_STATEMENT_MUT, parse_variable},
    {"prop", CAIRN_STATEMENT_PROP, parse_variable},
    {"template", CAIRN_STATEMENT_TEMPLATE, parse_template},
    {"using", CAIRN_STATEMENT_USING, parse_using},
    {"with", CAIRN_STATEMENT_WITH, parse_with},
};

static cairn_statement *parse_statement(cairn_parser *parser) {
    if (parser->token.kind == CAIRN_TOKEN_ANNOTATION) {
        return parse_annotation(parser);
    }
    for (size_t i = 0; i < CAIRN_COUNT(keywords); i++) {
        if (cairn_parser_is_word(parser, keywords[i].word)) {
            cairn_statement *statement = cairn_parser_statement(parser, keywords[i].kind);
            cairn_parser_advance(parser);
            keywords[i].parse_rest(parser, statement);
            return statement;
        }
    }
    if (parser->loops && cairn_parser_is_word(parser, "continue")) {
        cairn_statement *statement = cairn_parser_statement(parser, CAIRN_STATEMENT_CONTINUE);
        cairn_parser_advance(parser);
        return statement;
    }
    if (cairn_parser_is_word(parser, "else")) {
        CAIRN_PARSER_FAIL(parser, parser->token.start, "this 'else' follows no 'if'");
    }
    return cairn_parse_declaration(parser);
}

/* Whether the token before the current one, on its line, is a closing brace or bracket. */
static bool follows_bracket(const cairn_parser *parser) {
    const uint8_t *at = parser->text.data + parser->token.start - 1;
    while (cairn_is_blank(*at)) {
        at--;
    }
    return *at == '}' || *at == ']' || *at == '/';
}

static void end_statement(cairn_parser *parser) {
    if (!is_at_statement_end(parser) && parser->token.kind != '{' && !follows_bracket(parser)) {
        cairn_parser_fail_expected(parser, "a new line or ';'");
    }
}

static void check_annotation_target(cairn_parser *parser, const cairn_statement *annotation,
                                    const cairn_statement *target) {
    if (annotation->kind == CAIRN_STATEMENT_ANNOTATION &&
        (!target ||
         (target->kind != CAIRN_STATEMENT_ENTITY && target->kind != CAIRN_STATEMENT_TEMPLATE &&
          target->kind != CAIRN_STATEMENT_ANNOTATION))) {
        CAIRN_PARSER_FAIL(parser, annotation->offset,
                          "an annotation must stand before an entity or a template");
    }
}

/* A prop or mutable belongs to its template, whichever scope of the body it stands in. */
static bool hoist(cairn_parser *parser, cairn_statement *statement) {
    bool is_member =
        statement->kind == CAIRN_STATEMENT_PROP || statement->kind == CAIRN_STATEMENT_MUT;
    if (!is_member || !parser->template_depth || parser->depth == parser->template_depth ||
        parser->status != CAIRN_OK) {
        return false;
    }
    *(parser->first_hoisted ? &parser->last_hoisted->next : &parser->first_hoisted) = statement;
    parser->last_hoisted = statement;
    return true;
}

static void place_hoisted(cairn_parser *parser, cairn_statement *after) {
    if (parser->first_hoisted && parser->depth == parser->template_depth) {
        parser->last_hoisted->next = after->next;
        after->next = parser->first_hoisted;
        parser->first_hoisted = NULL;
    }
}

const cairn_statement *cairn_parse_statements(cairn_parser *parser) {
    cairn_statement statements = {0};
    cairn_statement *last = &statements;
    cairn_statement *before_annotations = last;
    while (!at_scope_end(parser)) {
        if (cairn_parser_accept(parser, ';')) {
            continue;
        }
        cairn_statement *statement = parse_statement(parser);
        check_annotation_target(parser, last, statement);
        last->next = hoist(parser, statement) ? NULL : statement;
        place_hoisted(parser, before_annotations);
        while (last->next && parser->status == CAIRN_OK) {
            last = last->next;
        }
        before_annotations = last->kind == CAIRN_STATEMENT_ANNOTATION ? before_annotations : last;
        end_statement(parser);
    }
    check_annotation_target(parser, last, NULL);
    return statements.next;
}

const cairn_statement *cairn_parse_scope(cairn_parser *parser) {
    uint32_t opened = parser->token.start;
    cairn_parser_descend(parser);
    cairn_parser_expect(parser, '{');
    const cairn_statement *statements = cairn_parse_statements(parser);
    cairn_parser_close(parser, '}', opened);
    parser->depth--;
    return statements;
}
