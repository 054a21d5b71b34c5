/* Finding what lies outside the restricted dialect, from the syntax alone. */
#include "cairn/lint.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "script/addition.h"
#include "script/lint_findings.h"
#include "script/lookup.h"

typedef struct linter {
    cairn_reporter reporter;
    uint32_t *variables; /* By a name's number: how many variables in scope have it. */
    bool uses_maths;
    bool uses_platform;
} linter;

static void check_statements(linter *self, const cairn_statement *statements);

static void tell(linter *self, uint32_t offset, const char *message) {
    cairn_reporter_tell(&self->reporter, offset, message);
}

static bool is_spelled(const cairn_name *name, const char *text) {
    return cairn_bytes_equal(name->spelling, cairn_text(text));
}

/* ---- Values ---- */

static bool is_maths_constant(const linter *self, const cairn_name *name) {
    bool is_in_maths = self->uses_maths && !name->rest;
    for (; name->rest; name = name->rest) {
        is_in_maths = is_spelled(name->head, "math");
    }
    return is_in_maths && (is_spelled(name, "PI") || is_spelled(name, "E"));
}

static bool is_platform_constant(const linter *self, const cairn_name *name) {
    bool is_in_platform = self->uses_platform && !name->rest;
    for (; name->rest; name = name->rest) {
        is_in_platform = is_spelled(name->head, "platform");
    }
    return is_in_platform && cairn_built_in_find(CAIRN_HOME_PLATFORM, name->word);
}

static bool is_variable(const linter *self, const cairn_expression *value) {
    if (value->kind != CAIRN_EXPRESSION_NAME || !value->as.name) {
        return value->kind == CAIRN_EXPRESSION_VARIABLE;
    }
    return self->variables[value->as.name->head->number] ||
           is_maths_constant(self, value->as.name) || is_platform_constant(self, value->as.name);
}

/* `Read | Write` is how a bitmask is spelled, with a number for the bits that have no name. */
static bool is_bitmask(const linter *self, const cairn_expression *chain) {
    bool has_name = false;
    for (const cairn_expression *at = chain->as.first; at; at = at->next) {
        bool is_name = at->kind == CAIRN_EXPRESSION_NAME && !is_variable(self, at);
        bool is_integer =
            at->kind == CAIRN_EXPRESSION_SIGNED || at->kind == CAIRN_EXPRESSION_UNSIGNED;
        if ((!is_name && !is_integer) || (at != chain->as.first && at->joined_by != '|')) {
            return false;
        }
        has_name |= is_name;
    }
    return has_name;
}

/* `sync.Word(...)` and `-sync.Word` spell values that Flecs has no literal for. */
static bool is_sync_literal(const cairn_expression *value) {
    const cairn_expression *word = value->as.first;
    bool is_name = word->kind == CAIRN_EXPRESSION_NAME || word->kind == CAIRN_EXPRESSION_ROOTED;
    return is_name && word->as.name && word->as.name->rest &&
           is_spelled(word->as.name->head, "sync");
}

/* NULL if the value itself computes nothing, though its elements may. */
static const char *objection_to_value(const linter *self, const cairn_expression *value) {
    const char *computed = "a computed value is not a literal";
    switch (value->kind) {
    case CAIRN_EXPRESSION_NAME:
    case CAIRN_EXPRESSION_VARIABLE:
        return is_variable(self, value) ? "a variable's value is not a literal" : NULL;
    case CAIRN_EXPRESSION_UNARY:
        return value->operation == '-' && is_sync_literal(value) ? NULL : computed;
    case CAIRN_EXPRESSION_CHAIN:
        return is_bitmask(self, value) ? NULL : computed;
    case CAIRN_EXPRESSION_KEYED:
        return value->operation == ':' ? NULL : "a computed value ('+=' or '*=') is not a literal";
    case CAIRN_EXPRESSION_MEMBER:
    case CAIRN_EXPRESSION_INDEX:
        return "a value computed from another is not a literal";
    case CAIRN_EXPRESSION_CALL:
        return is_sync_literal(value) ? NULL : "a value computed by a function is not a literal";
    case CAIRN_EXPRESSION_RANGE:
        return "a computed range is not a literal";
    case CAIRN_EXPRESSION_MATCH:
        return "a value computed by 'match' is not a literal";
    case CAIRN_EXPRESSION_NEW:
        return "'new' is not a literal; declare the entity, and refer to it by name";
    case CAIRN_EXPRESSION_INTERPOLATED:
        return "an interpolated string is not a literal";
    default:
        return NULL;
    }
}

/* What lies inside a value that has been reported matters only if it declares an entity. */
static void check_value(linter *self, const cairn_expression *value, bool is_reported) {
    const char *objection = is_reported ? NULL : objection_to_value(self, value);
    if (objection) {
        tell(self, value->offset, objection);
    }
    if (value->kind == CAIRN_EXPRESSION_NEW) {
        check_statements(self, value->as.statement);
        return;
    }
    bool has_elements =
        value->kind >= CAIRN_EXPRESSION_UNARY && value->kind <= CAIRN_EXPRESSION_MATCH;
    const cairn_expression *at = has_elements ? value->as.first : NULL;
    if (value->kind == CAIRN_EXPRESSION_KEYED && at && at->kind == CAIRN_EXPRESSION_NAME) {
        at = at->next;
    }
    for (; at; at = at->next) {
        check_value(self, at, is_reported || objection);
    }
}

/* ---- Statements ---- */

static void check_references(linter *self, const cairn_expression *references) {
    for (const cairn_expression *at = references; at; at = at->next) {
        if (at->kind == CAIRN_EXPRESSION_INTERPOLATED) {
            tell(self, at->offset, "an interpolated name is not a literal");
        } else if (at->kind == CAIRN_EXPRESSION_VARIABLE) {
            tell(self, at->offset, "a name from a variable is not a literal");
        }
    }
}

static const char *objection_to_statement(const cairn_statement *statement) {
    switch (statement->kind) {
    case CAIRN_STATEMENT_ENTITY:
        return cairn_declares_unnamed(statement)
                   ? "an unnamed entity is not allowed; give it a name"
                   : NULL;
    case CAIRN_STATEMENT_CONST:
    case CAIRN_STATEMENT_EXPORT:
        return "a variable is not allowed; write its value where it is used";
    case CAIRN_STATEMENT_TEMPLATE:
        return "a template is not allowed; use a prefab";
    case CAIRN_STATEMENT_FUNCTION:
        return "a function is not allowed";
    case CAIRN_STATEMENT_IF:
        return "a condition ('if') is not allowed";
    case CAIRN_STATEMENT_FOR:
        return "a loop is not allowed; declare each entity";
    case CAIRN_STATEMENT_INCLUDE:
        return "an include is not allowed, since it cannot be checked; run that script first";
    default:
        return NULL;
    }
}

static bool declares_variable(const cairn_statement *statement) {
    return statement->kind >= CAIRN_STATEMENT_CONST && statement->kind <= CAIRN_STATEMENT_MUT;
}

static void set_in_scope(linter *self, const cairn_expression *names, bool is_in_scope) {
    for (const cairn_expression *at = names; at; at = at->next) {
        uint32_t *count = &self->variables[at->as.name->head->number];
        *count = is_in_scope ? *count + 1 : *count - 1;
    }
}

static void check_statement(linter *self, const cairn_statement *statement) {
    uint8_t kind = statement->kind;
    const char *objection = objection_to_statement(statement);
    if (objection) {
        tell(self, statement->offset, objection);
    }
    if (kind == CAIRN_STATEMENT_FUNCTION) {
        return;
    }
    bool is_entity = kind == CAIRN_STATEMENT_ENTITY;
    check_references(self, is_entity ? statement->object : statement->subject);
    check_references(self, is_entity ? statement->subject : statement->object);
    if (is_entity) {
        check_references(self, statement->bases);
    } else {
        check_statements(self, statement->others);
    }
    if (statement->value) {
        check_value(self, statement->value,
                    kind == CAIRN_STATEMENT_BRANCH || (objection && !is_entity));
    }
    const cairn_expression *counters = kind == CAIRN_STATEMENT_FOR ? statement->subject : NULL;
    set_in_scope(self, counters, true);
    check_statements(self, statement->body);
    set_in_scope(self, counters, false);
}

static bool brings(const cairn_statement *statement, const char *path) {
    return (statement->kind == CAIRN_STATEMENT_USING &&
            is_spelled(statement->subject->as.name, path)) ||
           (statement->kind == CAIRN_STATEMENT_USING_ALL &&
            is_spelled(statement->subject->as.name, "flecs.script"));
}

static void check_statements(linter *self, const cairn_statement *statements) {
    bool used_maths = self->uses_maths;
    bool used_platform = self->uses_platform;
    for (const cairn_statement *at = statements; at; at = at->next) {
        check_statement(self, at);
        set_in_scope(self, declares_variable(at) ? at->subject : NULL, true);
        self->uses_maths |= brings(at, "flecs.script.math");
        self->uses_platform |= brings(at, "flecs.script.platform");
    }
    for (const cairn_statement *at = statements; at; at = at->next) {
        set_in_scope(self, declares_variable(at) ? at->subject : NULL, false);
    }
    self->uses_maths = used_maths;
    self->uses_platform = used_platform;
}

static cairn_status check_source(linter *self, cairn_arena *arena) {
    cairn_tree tree;
    CAIRN_TRY(cairn_tree_parse(&self->reporter.source, arena, &tree));
    self->variables = cairn_arena_allocate(arena, tree.name_count + 1U, sizeof *self->variables);
    if (!self->variables) {
        return CAIRN_FAIL_MEMORY(self->reporter.source.error);
    }
    check_statements(self, tree.statements);
    return CAIRN_OK;
}

cairn_status cairn_script_lint(const cairn_script_desc *desc, const cairn_allocator *allocator,
                               cairn_finding_fn *on_finding, void *context, cairn_error *error) {
    cairn_error unwanted;
    linter self = {0};
    CAIRN_TRY(
        cairn_reporter_start(&self.reporter, desc, on_finding, context, error ? error : &unwanted));
    cairn_arena arena = {0};
    if (allocator) {
        arena.allocator = *allocator;
    }
    cairn_status status = check_source(&self, &arena);
    cairn_arena_free(&arena);
    return status;
}
