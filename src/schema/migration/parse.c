/* Reading the text of migration rules. */
#include "base/number.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "schema/custom.h"
#include "schema/migration/converter.h"
#include "schema/migration/rules.h"
#include "schema/migration/tokens.h"
#include "schema/scalar.h"
#include "schema/scratch.h"

#include <float.h>

enum {
    MAX_LISTED = 1024,
    MIN_CID_SIZE = 14 /* The first 7 characters are the same in all. */
};

typedef struct parser {
    cairn_rule_tokens tokens;
    cairn_arena *arena;
    cairn_allocator lent;
    cairn_migration rule;
} parser;

#define FAIL(self, ...) CAIRN_RULE_TOKENS_FAIL(&(self)->tokens, CAIRN_ERROR_FORMAT, __VA_ARGS__)

static void require_memory(parser *self, bool has_it) {
    if (!has_it) {
        CAIRN_RULE_TOKENS_FAIL(&self->tokens, CAIRN_ERROR_MEMORY, "out of memory");
    }
}

static cairn_bytes token(const parser *self) {
    return cairn_buffer_bytes(&self->tokens.text);
}

static bool is_at_end(const parser *self) {
    return self->tokens.kind == CAIRN_RULE_TOKEN_END;
}

static bool is_at(const parser *self, const char *word) {
    return self->tokens.kind == CAIRN_RULE_TOKEN_WORD &&
           cairn_bytes_equal(token(self), cairn_text(word));
}

static bool is_at_name(const parser *self) {
    return self->tokens.kind == CAIRN_RULE_TOKEN_QUOTED ||
           (!is_at_end(self) && !strchr(CAIRN_RULE_PUNCTUATION, token(self).data[0]));
}

static bool accept(parser *self, const char *word) {
    bool is_there = is_at(self, word);
    if (is_there) {
        cairn_rule_tokens_advance(&self->tokens);
    }
    return is_there;
}

static void refuse(parser *self, const char *expected, const cairn_suggestion *hint) {
    if (self->tokens.status != CAIRN_OK) {
        return;
    }
    if (is_at_end(self)) {
        FAIL(self, "expected %s, found the end of the line", expected);
    } else {
        FAIL(self, "expected %s, found '%.*s'", expected, CAIRN_QUOTE(token(self)));
    }
    if (hint) {
        cairn_suggestion_add_to(hint, self->tokens.error);
    }
}

static void expect(parser *self, const char *word, const char *described) {
    if (!accept(self, word)) {
        refuse(self, described, NULL);
    }
}

/* Never NULL. `column` may be. */
static const char *read_name(parser *self, const char *what, uint32_t *column) {
    if (!is_at_name(self) || !token(self).size) {
        refuse(self, what, NULL);
        return "";
    }
    cairn_status status = cairn_name_check(token(self), CAIRN_ERROR_FORMAT, self->tokens.error);
    if (status != CAIRN_OK) {
        cairn_rule_tokens_stop(&self->tokens, status);
        return "";
    }
    if (column && !*column) {
        *column = self->tokens.column;
    }
    const char *name = cairn_arena_copy(self->arena, token(self));
    require_memory(self, name);
    cairn_rule_tokens_advance(&self->tokens);
    return name ? name : "";
}

static const char *read_path(parser *self, uint32_t *column) {
    cairn_bytes path = token(self);
    bool is_step_empty = true;
    size_t i = 0;
    for (; i < path.size && !(is_step_empty && path.data[i] == '.'); i++) {
        is_step_empty = path.data[i] == '.';
        i += path.data[i] == '\\';
    }
    if (is_step_empty || i != path.size) {
        refuse(self, "the path of a type", NULL);
    }
    return read_name(self, "the path of a type", column);
}

static const char *read_member(parser *self) {
    return read_name(self, "a member", &self->rule.member_column);
}

/* NULL if the rule is about the whole type, and so goes on with `keyword` or a condition. */
static const char *read_any_member(parser *self, const char *keyword) {
    return is_at_end(self) || is_at(self, "if") || is_at(self, keyword) ? NULL : read_member(self);
}

static void add_word(parser *self, cairn_words *words, const char *word) {
    if (words->count == MAX_LISTED) {
        CAIRN_RULE_TOKENS_FAIL(&self->tokens, CAIRN_ERROR_LIMIT, "a rule lists more than %d names",
                               MAX_LISTED);
    }
    require_memory(self, CAIRN_PUSH(&self->lent, words, word));
}

static cairn_kind read_kind(parser *self) {
    cairn_kind kind = cairn_kind_named(token(self));
    if (kind == CAIRN_KIND_NONE || kind == CAIRN_KIND_RUNTIME) {
        cairn_suggestion hint = {.typed = token(self)};
        for (int known = CAIRN_KIND_BOOL; known < CAIRN_KIND_RUNTIME; known++) {
            cairn_suggestion_offer(&hint, cairn_kind_name((cairn_kind)known));
        }
        refuse(self, "a kind, such as i32, f64, string, enum or option", &hint);
    }
    cairn_rule_tokens_advance(&self->tokens);
    return kind;
}

/* ---- Values ---- */

static bool parse_real(cairn_bytes text, double *value) {
    return text.size && cairn_double_parse(text, value) == text.size && *value >= -DBL_MAX &&
           *value <= DBL_MAX;
}

/* A number or a fraction. `over` is NULL if it may not be the latter. */
static void read_factor(parser *self, double *times, double *over) {
    cairn_bytes text = token(self);
    const uint8_t *slash = over && text.size ? memchr(text.data, '/', text.size) : NULL;
    size_t size = slash ? (size_t)(slash - text.data) : text.size;
    if (!parse_real(cairn_bytes_at(text.data, size), times) ||
        (slash &&
         (!parse_real(cairn_bytes_at(slash + 1, text.size - size - 1), over) || *over == 0))) {
        refuse(self, over ? "a number or a fraction, such as 0.01 or 1/60" : "a number", NULL);
    }
    cairn_rule_tokens_advance(&self->tokens);
}

static void write_word(parser *self, const char *key, cairn_value_writer *out) {
    cairn_item whole;
    double real;
    if (is_at(self, "null")) {
        cairn_write_null(out, key);
    } else if (is_at(self, "true") || is_at(self, "false")) {
        cairn_write_bool(out, key, is_at(self, "true"));
    } else if (self->tokens.kind == CAIRN_RULE_TOKEN_QUOTED || !parse_real(token(self), &real)) {
        cairn_write_text(out, key, (const char *)token(self).data);
    } else if (!cairn_integer_parse(token(self), &whole)) {
        cairn_write_number(out, key, real);
    } else if (whole.kind == CAIRN_ITEM_NEGATIVE) {
        cairn_write_signed(out, key, -1 - (int64_t)whole.as.integer);
    } else {
        cairn_write_unsigned(out, key, whole.as.integer);
    }
    cairn_rule_tokens_advance(&self->tokens);
}

static void write_value(parser *self, const char *key, size_t depth, cairn_value_writer *out) {
    bool is_map = is_at(self, "{");
    if (is_at_name(self)) {
        write_word(self, key, out);
        return;
    }
    if (depth == CAIRN_MAX_DEFAULT_DEPTH) {
        CAIRN_RULE_TOKENS_FAIL(&self->tokens, CAIRN_ERROR_LIMIT,
                               "a default is nested more than %d deep", CAIRN_MAX_DEFAULT_DEPTH);
    }
    expect(self, is_map ? "{" : "[", "a value");
    (is_map ? cairn_write_map : cairn_write_list)(out, key);
    while (!is_at_end(self) && !is_at(self, is_map ? "}" : "]")) {
        const char *inner = is_map ? read_name(self, "a member", NULL) : NULL;
        if (is_map) {
            expect(self, ":", "':'");
        }
        write_value(self, inner, depth + 1, out);
        if (!accept(self, ",")) {
            break;
        }
    }
    expect(self, is_map ? "}" : "]", is_map ? "',' or '}'" : "',' or ']'");
    cairn_write_end(out);
}

static void serialize_value(void *context, const void *value, cairn_value_writer *out) {
    (void)value;
    write_value(context, NULL, 0, out);
}

static void read_literal(parser *self) {
    cairn_serializer serializer = {.context = self, .serialize = serialize_value};
    cairn_buffer value = {.allocator = self->lent};
    cairn_codec_env env = {.allocator = &self->arena->allocator};
    cairn_error error;
    self->rule.target_column = self->tokens.column;
    cairn_status status = cairn_custom_encode(&serializer, NULL, &env, &value, &error);
    if (status != CAIRN_OK) {
        self->tokens.column = self->rule.target_column;
        status = status == CAIRN_ERROR_LAYOUT ? CAIRN_ERROR_FORMAT : status;
        CAIRN_RULE_TOKENS_FAIL(&self->tokens, status, "%s", error.message);
    }
    require_memory(self, !value.failed);
    self->rule.literal = cairn_buffer_bytes(&value);
}

/* ---- Conditions ---- */

static void add_condition(parser *self, cairn_condition condition) {
    require_memory(self, CAIRN_PUSH(&self->lent, &self->rule.conditions, condition));
}

static void read_kind_condition(parser *self, const char *member) {
    cairn_condition condition = {.test = CAIRN_TEST_IS, .member = member};
    do {
        condition.kinds |= CAIRN_KIND_BIT(read_kind(self));
    } while (accept(self, "or"));
    add_condition(self, condition);
}

static void read_layout_condition(parser *self) {
    static const char described[] = "at least the first 14 characters of a layout's CID";
    cairn_condition condition = {.test = CAIRN_TEST_LAYOUT};
    do {
        if (token(self).size < MIN_CID_SIZE || memcmp(token(self).data, "bafyrei", 7) != 0) {
            refuse(self, described, NULL);
        }
        add_word(self, &condition.cids, read_name(self, described, NULL));
    } while (accept(self, "or"));
    add_condition(self, condition);
}

static void read_condition(parser *self) {
    cairn_test test = is_at(self, "has") ? CAIRN_TEST_HAS : CAIRN_TEST_LACKS;
    if (accept(self, "has") || accept(self, "lacks")) {
        add_condition(self, (cairn_condition){.test = test, .member = read_member(self)});
    } else if (accept(self, "layout")) {
        read_layout_condition(self);
    } else if (accept(self, "is")) {
        read_kind_condition(self, NULL);
    } else {
        const char *member = read_name(self, "a condition", NULL);
        expect(self, "is", "'is'; a condition is 'has M', 'lacks M', 'M is KIND' or 'layout CID'");
        read_kind_condition(self, member);
    }
}

/* ---- Verbs ---- */

static void read_rename(parser *self) {
    cairn_migration *rule = &self->rule;
    rule->member = read_any_member(self, "to");
    expect(self, "to", "'to'");
    rule->target = rule->member ? read_name(self, "the new name", &rule->target_column)
                                : read_path(self, &rule->target_column);
}

static void read_drop(parser *self) {
    self->rule.member = read_any_member(self, "if");
}

static void read_default(parser *self) {
    self->rule.member = read_member(self);
    expect(self, "=", "'='");
    read_literal(self);
}

static void read_convert(parser *self) {
    self->rule.member = is_at(self, "to") ? NULL : read_any_member(self, "from");
    if (accept(self, "from")) {
        read_kind_condition(self, self->rule.member);
    }
    expect(self, "to", "'from' or 'to'");
    self->rule.target_column = self->tokens.column;
    self->rule.kind = read_kind(self);
}

static void read_scale(parser *self) {
    cairn_migration *rule = &self->rule;
    rule->member = read_any_member(self, "by");
    rule->over = 1;
    expect(self, "by", "'by'");
    read_factor(self, &rule->times, &rule->over);
    if (accept(self, "plus")) {
        read_factor(self, &rule->plus, NULL);
    }
    if (accept(self, "from")) {
        rule->from_unit = read_name(self, "a unit", NULL);
        expect(self, "to", "'to'");
        rule->to_unit = read_name(self, "a unit", NULL);
    }
}

static void read_split(parser *self) {
    cairn_migration *rule = &self->rule;
    do {
        const char *member = read_member(self);
        if (!rule->inputs.count && accept(self, "to")) {
            rule->member = member;
            rule->target = read_path(self, &rule->target_column);
            return;
        }
        add_word(self, &rule->inputs, member);
        add_word(self, &rule->outputs,
                 accept(self, "as") ? read_name(self, "the new name", NULL) : member);
    } while (accept(self, ","));
    expect(self, "into",
           rule->inputs.count == 1 ? "',', 'as', 'into' or 'to'" : "',', 'as' or 'into'");
    rule->target = read_path(self, &rule->target_column);
}

static void read_members(parser *self, cairn_words *members) {
    do {
        add_word(self, members, read_member(self));
    } while (accept(self, ","));
}

static void read_call(parser *self) {
    self->rule.target = read_name(self, "the name of a function", &self->rule.target_column);
    if (accept(self, "from")) {
        read_members(self, &self->rule.inputs);
        expect(self, "to", "',' or 'to'");
        read_members(self, &self->rule.outputs);
    }
}

static void read_verb(parser *self) {
    static const struct {
        const char *word;
        void (*read)(parser *self);
    } verbs[] = {[CAIRN_VERB_RENAME] = {"rename", read_rename},
                 [CAIRN_VERB_DROP] = {"drop", read_drop},
                 [CAIRN_VERB_DEFAULT] = {"default", read_default},
                 [CAIRN_VERB_CONVERT] = {"convert", read_convert},
                 [CAIRN_VERB_SCALE] = {"scale", read_scale},
                 [CAIRN_VERB_SPLIT] = {"split", read_split},
                 [CAIRN_VERB_CALL] = {"call", read_call}};
    cairn_suggestion hint = {.typed = token(self)};
    for (size_t i = 0; i < CAIRN_COUNT(verbs); i++) {
        if (accept(self, verbs[i].word)) {
            self->rule.verb = (cairn_verb)i;
            verbs[i].read(self);
            return;
        }
        cairn_suggestion_offer(&hint, verbs[i].word);
    }
    refuse(self, "rename, drop, default, convert, scale, split or call", &hint);
}

static void read_rule(parser *self) {
    self->rule = (cairn_migration){.file = self->tokens.file, .line = self->tokens.line};
    self->rule.subject = read_path(self, &self->rule.subject_column);
    expect(self, ":", "':' after the type, as in 'Health: rename hp to points'");
    read_verb(self);
    for (bool has_more = accept(self, "if"); has_more; has_more = accept(self, "and")) {
        read_condition(self);
    }
    if (!is_at_end(self)) {
        refuse(self,
               self->rule.conditions.count ? "the end of the rule" : "'if' or the end of the rule",
               NULL);
    }
}

cairn_status cairn_migrations_parse(cairn_migrations *migrations, const char *file,
                                    cairn_bytes text, cairn_error *error) {
    const cairn_allocator *allocator = &migrations->desc.allocator;
    cairn_lender lender = {.arena = &migrations->arena};
    parser self = {
        .tokens = {.rest = text, .file = file, .error = error, .text.allocator = *allocator},
        .arena = &migrations->arena,
        .lent = cairn_lender_allocator(&lender)};
    while (cairn_rule_tokens_next_line(&self.tokens)) {
        if (is_at_end(&self)) {
            continue;
        }
        if (migrations->rules.count == CAIRN_MAX_MIGRATION_RULES) {
            CAIRN_RULE_TOKENS_FAIL(&self.tokens, CAIRN_ERROR_LIMIT, "there are more than %d rules",
                                   CAIRN_MAX_MIGRATION_RULES);
        }
        read_rule(&self);
        require_memory(&self, CAIRN_PUSH(allocator, &migrations->rules, self.rule));
    }
    cairn_buffer_free(&self.tokens.text);
    return self.tokens.status;
}
