/* Running statements. */
#include "script/statement.h"

#include "cairn/script.h"
#include "script/addition.h"
#include "script/call.h"
#include "script/control.h"
#include "script/draft.h"
#include "script/entity.h"
#include "script/expression.h"
#include "script/frame.h"
#include "script/initializer.h"
#include "script/instance.h"
#include "script/lookup.h"
#include "script/part.h"
#include "script/plain.h"

/* ---- Parts ---- */

/* In Flecs 4.0, `$color` alone sets the component that the variable holds. */
static const cairn_variable *lone_struct(const cairn_run *run, const cairn_statement *statement) {
    const cairn_expression *subject = statement->subject;
    if (subject->kind != CAIRN_EXPRESSION_VARIABLE || subject->as.name->rest || statement->object ||
        statement->value) {
        return NULL;
    }
    const cairn_variable *variable = cairn_run_variable(run, subject->as.name);
    return variable && variable->value.layout->kind == CAIRN_KIND_STRUCT ? variable : NULL;
}

static cairn_status run_part(cairn_run *run, const cairn_statement *statement) {
    cairn_part part = {0};
    const cairn_variable *lone = lone_struct(run, statement);
    const cairn_expression *value = lone ? statement->subject : statement->value;
    CAIRN_TRY(lone ? cairn_type_of_layout(run, lone->value.layout, &part.component)
                   : cairn_part_evaluate(run, statement, &part));
    cairn_entity owner = run->scope.is_singletons ? part.component : run->scope.owner;
    if (!owner) {
        return CAIRN_RUN_FAIL(run, "'%s' must stand between the braces of an entity",
                              cairn_run_name_of(run, part.component));
    }
    if (statement->kind == CAIRN_STATEMENT_OVERRIDE) {
        CAIRN_TRY(cairn_draft_declare(run, part.component));
        CAIRN_TRY(cairn_draft_declare(run, part.target));
        CAIRN_TRY_WORLD(run, cairn_auto_override(run->world, owner, part));
        if (!value) {
            return CAIRN_OK;
        }
    }
    return cairn_part_apply(run, owner, part, value, statement->offset);
}

static cairn_status run_default_value(cairn_run *run, const cairn_statement *statement) {
    if (!run->scope.owner_kind) {
        return CAIRN_RUN_FAIL(run, "this scope has no default component; write 'name = Type: {...}'"
                                   " or put the entity inside 'with Type { ... }'");
    }
    return cairn_part_apply(run, run->scope.owner, (cairn_part){run->scope.owner_kind, 0},
                            statement->value, statement->offset);
}

/* ---- Variables ---- */

static cairn_status evaluate_variable(cairn_run *run, const cairn_statement *statement,
                                      cairn_typed *value) {
    if (statement->object) {
        cairn_entity type = 0;
        const cairn_layout *layout = NULL;
        CAIRN_TRY(cairn_evaluate_type(run, statement->object, &type, &layout));
        return cairn_part_prepare(run, 0, (cairn_part){type, 0}, statement->value, value);
    }
    cairn_operand operand;
    CAIRN_TRY(cairn_evaluate(run, statement->value, NULL, &operand));
    CAIRN_TRY(cairn_run_temporary(run, operand.layout, value));
    return cairn_operand_store(run, &operand, value->layout, value->data);
}

/* Whether Flecs works the expression out once and for all, which it does with literals, constants
 * made of them, and initialisers that name no member. */
static bool is_folded(const cairn_run *run, const cairn_expression *expression) {
    uint8_t kind = expression->kind;
    if (kind == CAIRN_EXPRESSION_NAME || kind == CAIRN_EXPRESSION_VARIABLE) {
        const cairn_name *name = expression->as.name;
        const cairn_variable *variable = name ? cairn_run_variable(run, name) : NULL;
        return variable && variable->is_folded;
    }
    if (kind != CAIRN_EXPRESSION_UNARY && kind != CAIRN_EXPRESSION_CHAIN &&
        kind != CAIRN_EXPRESSION_OBJECT) {
        return kind <= CAIRN_EXPRESSION_STRING;
    }
    const cairn_expression *element = expression->as.first;
    while (element && is_folded(run, element)) {
        element = element->next;
    }
    return !element;
}

/* All turns of a loop and all instances of a template draw from one sequence if it is folded, as
 * `Rng: {}` and `Rng: {7}` are. `Rng: {seed: 7}` starts anew each time. */
static cairn_status share_rng(cairn_run *run, const cairn_statement *statement, cairn_typed value) {
    if (statement->value->kind != CAIRN_EXPRESSION_OBJECT ||
        value.layout != cairn_type_layout(run->world, run->homes[CAIRN_HOME_RNG])) {
        return CAIRN_OK;
    }
    cairn_script_file *file = run->frame.file;
    uint32_t hash = statement->offset * 0x9e3779b1U; /* No two offsets have the same. */
    cairn_index_search search = cairn_index_find(&file->kept_by_offset, hash);
    uint32_t item = 0;
    if (cairn_index_next(&file->kept_by_offset, &search, &item)) {
        return cairn_run_copy(run, value, file->kept.items[item].data);
    }
    CAIRN_TRY(cairn_file_keep(run, &value));
    return cairn_index_add(run->allocator, &file->kept_by_offset, hash,
                           (uint32_t)file->kept.count - 1)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_run_const(cairn_run *run, const cairn_statement *statement) {
    cairn_typed value;
    CAIRN_TRY(evaluate_variable(run, statement, &value));
    bool folded = is_folded(run, statement->value);
    CAIRN_TRY(folded ? share_rng(run, statement, value) : CAIRN_OK);
    CAIRN_TRY(cairn_run_bind(run, statement->subject->as.name, value));
    run->variables.items[run->variables.count - 1].is_folded =
        folded && statement->kind == CAIRN_STATEMENT_CONST;
    return CAIRN_OK;
}

static cairn_status run_export(cairn_run *run, const cairn_statement *statement) {
    const cairn_name *name = statement->subject->as.name;
    cairn_entity exported = run->words[CAIRN_WORD_EXPORTED];
    size_t temporaries = run->temporaries.count;
    cairn_typed value;
    cairn_part part = {0};
    cairn_entity entity = 0;
    CAIRN_TRY(evaluate_variable(run, statement, &value));
    CAIRN_TRY(cairn_type_of_layout(run, value.layout, &part.component));
    if (cairn_find_below(run, run->scope.parent, name)) {
        return CAIRN_RUN_FAIL(run, "'%.*s' cannot be exported, since the name is taken",
                              CAIRN_SPELL(name->word));
    }
    CAIRN_TRY(cairn_ensure_path(run, run->scope.parent, name, &entity));
    CAIRN_TRY_WORLD(run, cairn_add(run->world, entity, exported));
    CAIRN_TRY(cairn_part_move(run, entity, part, value));
    cairn_run_release(run, temporaries);
    return CAIRN_OK;
}

/* ---- Namespaces, whose paths start at the root ---- */

static cairn_status run_module(cairn_run *run, const cairn_statement *statement) {
    cairn_entity module = 0;
    for (const cairn_name *step = statement->subject->as.name; step; step = step->rest) {
        CAIRN_TRY_WORLD(run, cairn_entity_ensure_child(run->world, module, step->word, &module));
        CAIRN_TRY_WORLD(run, cairn_add(run->world, module, CAIRN_MODULE));
    }
    run->scope.parent = module;
    return CAIRN_OK;
}

/* Each name is looked for in every namespace in use, so their number is bounded. */
static cairn_status use(cairn_run *run, cairn_entity used) {
    if (run->usings.count - run->frame.first_using == CAIRN_MAX_SCRIPT_USINGS) {
        return CAIRN_FAIL(run->error, CAIRN_ERROR_LIMIT,
                          "more namespaces are in use than the limit of %d",
                          CAIRN_MAX_SCRIPT_USINGS);
    }
    return CAIRN_RUN_PUSH(run, &run->usings, used);
}

static cairn_status run_using(cairn_run *run, const cairn_statement *statement) {
    cairn_entity used = 0;
    CAIRN_TRY(cairn_ensure_path(run, 0, statement->subject->as.name, &used));
    if (cairn_entity_parent(run->world, used) == run->words[CAIRN_WORD_SCRIPT] &&
        strcmp(cairn_run_name_of(run, used), "platform") == 0) {
        run->homes[CAIRN_HOME_PLATFORM] = used;
    }
    return use(run, used);
}

static cairn_status run_using_all(cairn_run *run, const cairn_statement *statement) {
    cairn_entity parent = cairn_find_below(run, 0, statement->subject->as.name);
    if (!parent) {
        cairn_report_unresolved(run, statement->subject, NULL);
        return CAIRN_ERROR_SCRIPT;
    }
    cairn_entity *children = NULL;
    size_t count = 0;
    CAIRN_TRY(cairn_list_children(run, parent, &children, &count));
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < count && status == CAIRN_OK; i++) {
        status = use(run, children[i]);
    }
    cairn_deallocate(run->allocator, children);
    return status;
}

/* ---- Scopes. Each of these sets up `run->scope` for its statement's body. ---- */

/* `with $variable` shares a value, and any other item shares what it names. */
static cairn_status evaluate_shared(cairn_run *run, const cairn_statement *item,
                                    cairn_shared_part *shared) {
    if (item->subject->kind == CAIRN_EXPRESSION_VARIABLE && !item->object && !item->value) {
        cairn_operand operand;
        CAIRN_TRY(cairn_evaluate(run, item->subject, NULL, &operand));
        CAIRN_TRY(cairn_type_of_layout(run, operand.layout, &shared->part.component));
        CAIRN_TRY(cairn_run_temporary(run, operand.layout, &shared->value));
        return cairn_operand_store(run, &operand, operand.layout, shared->value.data);
    }
    CAIRN_TRY(cairn_part_evaluate(run, item, &shared->part));
    if (!item->value || cairn_part_is_consumed(run, shared->part)) {
        shared->deferred = item->value;
        return CAIRN_OK;
    }
    return cairn_part_prepare(run, 0, shared->part, item->value, &shared->value);
}

static cairn_status open_with(cairn_run *run, const cairn_statement *statement) {
    for (const cairn_statement *item = statement->others; item; item = item->next) {
        cairn_shared_part shared = {0};
        CAIRN_TRY_AT(run, item->offset, evaluate_shared(run, item, &shared));
        CAIRN_TRY(CAIRN_RUN_PUSH(run, &run->shared_parts, shared));
        bool is_bare = !item->value && !shared.value.data && !shared.part.target;
        if (shared.part.component != run->words[CAIRN_WORD_ID]) {
            run->scope.default_kind = is_bare ? shared.part.component : 0;
        }
    }
    run->scope.owner = 0;
    run->scope.is_singletons = false;
    return CAIRN_OK;
}

/* A missing relationship is made. The target is declared as an entity statement would. */
static cairn_status open_pair_scope(cairn_run *run, const cairn_statement *statement) {
    const cairn_expression *first = statement->subject;
    cairn_shared_part shared = {.is_from_pair_scope = true};
    if (first->kind == CAIRN_EXPRESSION_NAME && first->as.name &&
        !cairn_find_in_scope(run, first->as.name, NULL)) {
        CAIRN_TRY(cairn_declare_entity(run, first, first->offset, &shared.part.component));
    } else {
        CAIRN_TRY(cairn_evaluate_reference(run, first, &shared.part.component));
    }
    cairn_expression target = *statement->object;
    if (run->frame.instance && target.kind == CAIRN_EXPRESSION_NAME && target.as.name &&
        cairn_bytes_equal(target.as.name->spelling, cairn_text("this"))) {
        target.kind = CAIRN_EXPRESSION_VARIABLE;
    }
    CAIRN_TRY(cairn_declare_entity(run, &target, statement->offset, &shared.part.target));
    run->scope.default_kind = 0;
    return CAIRN_RUN_PUSH(run, &run->shared_parts, shared);
}

static cairn_status open_scope(cairn_run *run, const cairn_statement *annotations,
                               const cairn_statement *statement) {
    if (statement->kind == CAIRN_STATEMENT_WITH) {
        return open_with(run, statement);
    }
    if (statement->kind == CAIRN_STATEMENT_SINGLETONS) {
        run->scope.is_singletons = true;
        run->scope.owner_kind = 0;
        return CAIRN_OK;
    }
    if (run->scope.is_singletons) {
        return CAIRN_RUN_FAIL(run, "'$' holds singleton values, and cannot have children");
    }
    return statement->kind == CAIRN_STATEMENT_ENTITY
               ? cairn_open_entity(run, annotations, statement, &run->scope)
               : open_pair_scope(run, statement);
}

/* `owner` gets the entity that the body acts on. */
static cairn_status run_scope(cairn_run *run, const cairn_statement *annotations,
                              const cairn_statement *statement, cairn_entity *owner) {
    cairn_scope_mark mark = cairn_run_enter(run);
    CAIRN_TRY(open_scope(run, annotations, statement));
    cairn_part kind = {run->scope.owner_kind, 0};
    *owner = run->scope.owner;
    CAIRN_TRY(cairn_run_statements(run, statement->body));
    cairn_run_leave(run, &mark);
    /* As in Flecs, a kind without a value counts as set once the body has run. */
    if (statement->kind == CAIRN_STATEMENT_ENTITY && kind.component && !statement->value) {
        run->offset = statement->offset;
        return cairn_template_follow_set(run, *owner, kind);
    }
    return CAIRN_OK;
}

cairn_status cairn_run_new(cairn_run *run, const cairn_statement *statement, cairn_entity *entity) {
    if (run->rehearsal.of) {
        run->rehearsal.has_skipped_new = true;
        return CAIRN_OK;
    }
    bool is_singletons = run->scope.is_singletons;
    run->scope.is_singletons = false;
    CAIRN_TRY(run_scope(run, statement, statement, entity));
    run->scope.is_singletons = is_singletons;
    return CAIRN_OK;
}

/* ---- Any statement ---- */

cairn_status cairn_run_statement(cairn_run *run, const cairn_statement *annotations,
                                 const cairn_statement *statement) {
    if (cairn_is_added_statement(statement)) {
        return cairn_run_added_statement(run, statement);
    }
    cairn_entity owner = 0;
    switch (statement->kind) {
    case CAIRN_STATEMENT_ENTITY:
    case CAIRN_STATEMENT_SINGLETONS:
    case CAIRN_STATEMENT_PAIR_SCOPE:
    case CAIRN_STATEMENT_WITH:
        return run_scope(run, annotations, statement, &owner);
    case CAIRN_STATEMENT_PART:
    case CAIRN_STATEMENT_OVERRIDE:
        return run_part(run, statement);
    case CAIRN_STATEMENT_DEFAULT_VALUE:
        return run_default_value(run, statement);
    case CAIRN_STATEMENT_MODULE:
        return run_module(run, statement);
    case CAIRN_STATEMENT_USING:
        return run_using(run, statement);
    case CAIRN_STATEMENT_USING_ALL:
        return run_using_all(run, statement);
    case CAIRN_STATEMENT_CONST:
        return cairn_run_const(run, statement);
    case CAIRN_STATEMENT_EXPORT:
        return run_export(run, statement);
    case CAIRN_STATEMENT_PROP:
    case CAIRN_STATEMENT_MUT:
        /* They are bound before the body runs. */
        return run->frame.instance ? CAIRN_OK
                                   : CAIRN_RUN_FAIL(run, "'prop' and 'mut' belong in a template");
    case CAIRN_STATEMENT_TEMPLATE:
        return cairn_template_define(run, annotations, statement);
    case CAIRN_STATEMENT_FUNCTION:
        return cairn_function_define(run, statement);
    case CAIRN_STATEMENT_IF:
        return cairn_run_if(run, statement);
    case CAIRN_STATEMENT_INCLUDE:
        return cairn_run_include(run, statement);
    case CAIRN_STATEMENT_CONTINUE:
        run->is_continuing = true;
        return CAIRN_OK;
    default:
        return cairn_run_for(run, statement);
    }
}

static cairn_status run_within_budgets(cairn_run *run, const cairn_statement *annotations,
                                       const cairn_statement *statement) {
    run->offset = statement->offset;
    CAIRN_TRY(cairn_run_descend(run));
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_STATEMENT));
    CAIRN_TRY(cairn_run_statement(run, annotations, statement));
    run->depth--;
    return cairn_run_check_entities(run);
}

cairn_status cairn_run_statements(cairn_run *run, const cairn_statement *statements) {
    const cairn_statement *statement = statements;
    while (statement && !run->is_continuing) {
        const cairn_statement *annotations = statement;
        if (CAIRN_SHORT_CUTS && cairn_may_be_plain(statement)) {
            CAIRN_TRY(cairn_run_plain(run, &statement));
            if (statement != annotations) {
                continue;
            }
        }
        while (statement->kind == CAIRN_STATEMENT_ANNOTATION) {
            statement = statement->next;
        }
        CAIRN_TRY_AT(run, statement->offset, run_within_budgets(run, annotations, statement));
        statement = statement->next;
    }
    return CAIRN_OK;
}
