/* Parsing names into the steps of their paths. */
#include "script/parser.h"

#include "base/hash.h"
#include "base/utf8.h"

/* The size of the first step. A dot after a backslash or between angle brackets is in the step. */
static size_t step_size(cairn_bytes spelling) {
    size_t angles = 0;
    for (size_t i = 0; i < spelling.size; i++) {
        uint8_t byte = spelling.data[i];
        if (byte == '.' && angles == 0) {
            return i;
        }
        angles += byte == '<';
        angles -= byte == '>' && angles > 0;
        i += byte == '\\';
    }
    return spelling.size;
}

static cairn_name *find(const cairn_parser *parser, cairn_bytes spelling, uint32_t hash) {
    cairn_index_search search = cairn_index_find(&parser->names_by_spelling, hash);
    for (uint32_t item; cairn_index_next(&parser->names_by_spelling, &search, &item);) {
        if (cairn_bytes_equal(parser->names.items[item]->spelling, spelling)) {
            return parser->names.items[item];
        }
    }
    return NULL;
}

static cairn_name *new_name(cairn_parser *parser, cairn_bytes spelling) {
    cairn_name *name = cairn_arena_allocate(parser->arena, 1, sizeof *name);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    if (!name || !CAIRN_PUSH(&parser->arena->allocator, &parser->names, name)) {
        cairn_parser_fail_memory(parser);
        return NULL;
    }
    name->spelling = spelling;
    name->number = (uint32_t)parser->names.count - 1;
    return name;
}

static cairn_status unescape_word(cairn_arena *arena, cairn_bytes step, cairn_name *name,
                                  cairn_error *error) {
    char *word = cairn_arena_copy(arena, step);
    if (!word) {
        return CAIRN_FAIL_MEMORY(error);
    }
    size_t size = 0;
    for (const char *from = word; *from; from++) {
        from += *from == '\\' && from[1];
        word[size++] = *from;
    }
    word[size] = 0;
    name->word = cairn_bytes_at(word, size);
    name->head = name;
    return cairn_name_check(name->word, CAIRN_ERROR_SCRIPT, error);
}

cairn_status cairn_path_split(cairn_arena *arena, cairn_bytes spelling, const cairn_name **path,
                              cairn_error *error) {
    for (size_t steps = 0; spelling.size; steps++) {
        if (steps == CAIRN_MAX_HIERARCHY_DEPTH) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                              "the path is longer than the limit of %d names",
                              CAIRN_MAX_HIERARCHY_DEPTH);
        }
        cairn_name *name = cairn_arena_allocate(arena, 1, sizeof *name);
        if (!name) {
            return CAIRN_FAIL_MEMORY(error);
        }
        size_t size = step_size(spelling);
        *name = (cairn_name){.spelling = spelling, .number = CAIRN_COMPUTED_NAME};
        CAIRN_TRY(unescape_word(arena, cairn_bytes_at(spelling.data, size), name, error));
        *path = name;
        path = &name->rest;
        size += size < spelling.size;
        spelling = cairn_bytes_at(spelling.data + size, spelling.size - size);
    }
    return CAIRN_OK;
}

static void fill_word(cairn_parser *parser, cairn_name *name) {
    cairn_status status = unescape_word(parser->arena, name->spelling, name, parser->source->error);
    if (status != CAIRN_OK) {
        cairn_source_locate(parser->source, parser->token.start);
        cairn_parser_stop(parser, status);
    }
}

/* Links a name for each step after the first. Only whole spellings and words are indexed. */
static void fill_steps(cairn_parser *parser, cairn_name *name) {
    for (size_t steps = 1; name; steps++) {
        cairn_bytes spelling = name->spelling;
        size_t size = step_size(spelling);
        if (steps > CAIRN_MAX_HIERARCHY_DEPTH) {
            CAIRN_PARSER_FAIL_AS(parser, parser->token.start, CAIRN_ERROR_LIMIT,
                                 "the path is longer than the limit of %d names",
                                 CAIRN_MAX_HIERARCHY_DEPTH);
        }
        name->head = cairn_parser_intern(parser, cairn_bytes_at(spelling.data, size));
        if (!name->head) {
            return;
        }
        name->word = name->head->word;
        cairn_name *rest = NULL;
        if (size + 1 < spelling.size) {
            rest = new_name(parser,
                            cairn_bytes_at(spelling.data + size + 1, spelling.size - size - 1));
        }
        name->rest = rest;
        name = rest;
    }
}

static const cairn_name *intern(cairn_parser *parser, cairn_bytes spelling) {
    if (parser->status != CAIRN_OK) {
        return NULL;
    }
    uint32_t hash = cairn_hash_bytes(0, spelling);
    cairn_name *name = find(parser, spelling, hash);
    if (name) {
        return name;
    }
    name = new_name(parser, spelling);
    if (!name || !cairn_index_add(&parser->arena->allocator, &parser->names_by_spelling, hash,
                                  name->number)) {
        cairn_parser_fail_memory(parser);
    } else if (step_size(spelling) == spelling.size) {
        fill_word(parser, name);
    } else {
        fill_steps(parser, name);
    }
    return parser->status == CAIRN_OK ? name : NULL;
}

const cairn_name *cairn_parser_intern(cairn_parser *parser, cairn_bytes spelling) {
    const cairn_name *name = intern(parser, spelling);
    cairn_name *word = name && parser->mentions ? parser->names.items[name->head->number] : NULL;
    if (word && word->mentioned_in != parser->definition_count) {
        word->mentioned_in = parser->definition_count;
        parser->mentions->next = cairn_parser_expression(parser, CAIRN_EXPRESSION_NAME);
        parser->mentions = parser->mentions->next;
        parser->mentions->as.name = word;
    }
    return name;
}

static cairn_expression *take_name(cairn_parser *parser, cairn_expression_kind kind,
                                   cairn_bytes spelling) {
    cairn_expression *node = cairn_parser_expression(parser, kind);
    node->as.name = spelling.size ? cairn_parser_intern(parser, spelling) : NULL;
    cairn_parser_advance(parser);
    return node;
}

/* `#` and a stable id, which script/addition.h gives its meaning. */
static bool is_id(cairn_bytes spelling) {
    char digits[CAIRN_ID_TEXT_SIZE] = {0};
    cairn_id id;
    if (spelling.size != sizeof digits) {
        return false;
    }
    memcpy(digits, spelling.data + 1, spelling.size - 1);
    return cairn_id_parse(digits, &id) && !cairn_id_is_none(&id);
}

static bool is_number(cairn_bytes step) {
    size_t size = 1;
    while (size < step.size && cairn_is_digit(step.data[size])) {
        size++;
    }
    return size == step.size && size > 1 && size < CAIRN_ID_TEXT_SIZE && step.data[1] != '0';
}

/* `#0` is the root. Any other number is an unnamed entity, as in Flecs, and so is an id. */
static cairn_expression *parse_handle(cairn_parser *parser, cairn_bytes spelling) {
    size_t size = step_size(spelling);
    if (is_id(spelling) || is_number(cairn_bytes_at(spelling.data, size))) {
        return take_name(parser, CAIRN_EXPRESSION_ROOTED, spelling);
    }
    if (size != 2 || spelling.data[1] != '0') {
        CAIRN_PARSER_FAIL(parser, parser->token.start,
                          "expected a number or an id after '#'; for a name, write \"%.*s\"",
                          CAIRN_SPELL(spelling));
    }
    if (size == spelling.size) {
        return take_name(parser, CAIRN_EXPRESSION_NAME, cairn_text(NULL));
    }
    return take_name(parser, CAIRN_EXPRESSION_ROOTED,
                     cairn_bytes_at(spelling.data + size + 1, spelling.size - size - 1));
}

cairn_expression *cairn_parse_name(cairn_parser *parser) {
    if (parser->token.kind != CAIRN_TOKEN_NAME) {
        cairn_parser_fail_expected(parser, "a name");
    }
    return take_name(parser, CAIRN_EXPRESSION_NAME, cairn_parser_spelling(parser));
}

cairn_expression *cairn_parse_reference(cairn_parser *parser) {
    cairn_bytes spelling = cairn_parser_spelling(parser);
    if (parser->token.kind == CAIRN_TOKEN_VARIABLE) {
        return take_name(parser, CAIRN_EXPRESSION_VARIABLE,
                         cairn_bytes_at(spelling.data + 1, spelling.size - 1));
    }
    if (parser->token.kind == CAIRN_TOKEN_STRING) {
        spelling = cairn_bytes_at(spelling.data + 1, spelling.size - 2);
    } else if (parser->token.kind != CAIRN_TOKEN_NAME) {
        return cairn_parse_name(parser);
    } else if (spelling.data[0] == '#') {
        return parse_handle(parser, spelling);
    }
    bool may_embed =
        parser->token.kind == CAIRN_TOKEN_STRING || memchr(spelling.data, '$', spelling.size);
    if (may_embed && cairn_plain_text_size(spelling) < spelling.size) {
        return cairn_parse_string(parser, spelling);
    }
    return take_name(parser, CAIRN_EXPRESSION_NAME, spelling);
}
