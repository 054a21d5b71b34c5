/* Going through the body of a template or function once, when it is defined.
 *
 * To learn their types, Flecs then works out each of a template's constants, in every branch and
 * loop. That moves an Rng on, so seeded scenes depend on it. All else is evaluated dry, with no
 * calls, for its names alone: any other fault may be due to the lack of an instance. */
#include "script/rehearsal.h"

#include "script/addition.h"
#include "script/entity.h"
#include "script/expression.h"
#include "script/initializer.h"
#include "script/lookup.h"
#include "script/part.h"
#include "script/statement.h"

typedef struct rehearsal {
    cairn_run *run;
    cairn_definition *definition;
    bool is_blind; /* A variable in scope has no value or the wrong type, so no fault is certain. */
} rehearsal;

/* ---- The names that a body declares ---- */

static cairn_status note_name(const rehearsal *self, const cairn_expression *name, bool is_entity) {
    cairn_run *run = self->run;
    if (!name || name->kind != CAIRN_EXPRESSION_NAME || !name->as.name) {
        return CAIRN_OK;
    }
    cairn_outer_name *outer = cairn_outer_name_ensure(run, self->definition, name->as.name->head);
    if (outer) {
        outer->is_declared = true;
        outer = cairn_outer_name_ensure(run, self->definition, name->as.name);
    }
    if (!outer) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    /* Flecs binds a template's names when it is defined, so an entity that comes later does not
     * hide one that the body declares. */
    outer->is_local |= is_entity && !cairn_find_in_scope(run, name->as.name, NULL);
    return CAIRN_OK;
}

static cairn_status note_names(const rehearsal *self, const cairn_statement *at) {
    for (; at; at = at->next) {
        bool is_entity = at->kind == CAIRN_STATEMENT_ENTITY;
        bool is_pair_scope = at->kind == CAIRN_STATEMENT_PAIR_SCOPE;
        if (is_entity || is_pair_scope || at->kind == CAIRN_STATEMENT_EXPORT) {
            CAIRN_TRY(note_name(self, at->subject, is_entity));
        }
        CAIRN_TRY(is_pair_scope ? note_name(self, at->object, false) : CAIRN_OK);
        CAIRN_TRY(note_names(self, at->kind == CAIRN_STATEMENT_IF ? at->others : at->body));
    }
    return CAIRN_OK;
}

/* ---- Trying one statement ---- */

static bool is_certain(const rehearsal *self) {
    const cairn_run *run = self->run;
    const cairn_name *missing = run->rehearsal.missing;
    if (self->is_blind || run->rehearsal.has_skipped_new || !missing) {
        return !self->is_blind && !missing && run->rehearsal.is_misnamed;
    }
    if (missing->head->number == CAIRN_COMPUTED_NAME) {
        return false;
    }
    const cairn_outer_name *outer = cairn_outer_name_ensure(run, self->definition, missing->head);
    return outer && !outer->is_declared;
}

typedef cairn_status attempt_fn(cairn_run *run, const cairn_statement *statement);

static cairn_status try_once(const rehearsal *self, attempt_fn *work,
                             const cairn_statement *statement) {
    cairn_run *run = self->run;
    unsigned depth = run->depth;
    size_t temporaries = run->temporaries.count;
    bool binds = work == cairn_run_const;
    run->rehearsal.of = self->definition;
    run->rehearsal.is_dry = !binds || !self->definition->is_template;
    run->rehearsal.is_misnamed = false;
    run->rehearsal.missing = NULL;
    cairn_status status = work(run, statement);
    run->rehearsal.of = NULL;
    run->rehearsal.is_dry = false;
    run->depth = depth;
    run->text.size = 0;
    if (!binds) {
        cairn_run_release(run, temporaries);
    }
    return status;
}

/* A hint and a line take time in step with the world and the file, so a fault gets them only once
 * it is certain, by a second try. */
static cairn_status attempt(rehearsal *self, attempt_fn *work, const cairn_statement *statement) {
    cairn_run *run = self->run;
    const cairn_source *source = run->source;
    const cairn_source textless = {.name = source->name, .error = run->error};
    run->source = &textless;
    run->rehearsal.is_quiet = true;
    cairn_status status = try_once(self, work, statement);
    run->rehearsal.is_quiet = false;
    run->source = source;
    if (status == CAIRN_OK) {
        return CAIRN_OK;
    }
    if (status != CAIRN_ERROR_SCRIPT) {
        /* It takes the statement's place instead. */
        run->error->file[0] = '\0';
        run->error->line = 0;
        return status;
    }
    if (is_certain(self)) {
        return try_once(self, work, statement);
    }
    self->is_blind |= work == cairn_run_const;
    return CAIRN_OK;
}

static cairn_status try_value(cairn_run *run, cairn_part part, const cairn_expression *value) {
    cairn_typed dropped;
    return value && part.component && !cairn_part_is_consumed(run, part)
               ? cairn_part_prepare(run, 0, part, value, &dropped)
               : CAIRN_OK;
}

static cairn_status try_part(cairn_run *run, const cairn_statement *statement) {
    cairn_part part;
    CAIRN_TRY(cairn_part_evaluate(run, statement, &part));
    return try_value(run, part, statement->value);
}

static cairn_status try_entity(cairn_run *run, const cairn_statement *statement) {
    cairn_part kind = {0};
    cairn_entity base = 0;
    CAIRN_TRY(statement->object ? cairn_evaluate_kind(run, statement->object, &kind) : CAIRN_OK);
    for (const cairn_expression *at = statement->bases; at; at = at->next) {
        CAIRN_TRY(cairn_evaluate_reference(run, at, &base));
    }
    return try_value(run, kind, statement->value);
}

/* A condition, or the range or collection of a loop. */
static cairn_status try_control(cairn_run *run, const cairn_statement *statement) {
    const cairn_expression *value = statement->value;
    cairn_operand dropped;
    if (value && value->kind == CAIRN_EXPRESSION_RANGE) {
        CAIRN_TRY(cairn_evaluate(run, value->as.first, NULL, &dropped));
        value = value->as.first->next;
    }
    return value ? cairn_evaluate(run, value, NULL, &dropped) : CAIRN_OK;
}

static cairn_status try_result(cairn_run *run, const cairn_statement *function) {
    cairn_part type = {0};
    CAIRN_TRY(cairn_evaluate_reference(run, function->object, &type.component));
    return try_value(run, type, function->value);
}

/* ---- Bodies ---- */

static cairn_status rehearse(rehearsal *self, const cairn_statement *at);

static cairn_status bind_zero(cairn_run *run, const cairn_expression *name,
                              const cairn_layout *layout) {
    cairn_typed value;
    CAIRN_TRY(cairn_run_temporary(run, layout, &value));
    CAIRN_TRY_AT(run, name->offset, cairn_run_bind(run, name->as.name, value));
    return CAIRN_OK;
}

static cairn_status rehearse_scope(rehearsal *self, const cairn_statement *statement) {
    cairn_run *run = self->run;
    bool was_blind = self->is_blind;
    cairn_scope_mark outer = cairn_run_enter(run);
    if (statement->kind == CAIRN_STATEMENT_FOR) {
        self->is_blind |= statement->value->kind != CAIRN_EXPRESSION_RANGE;
        for (const cairn_expression *name = statement->subject; name; name = name->next) {
            CAIRN_TRY(bind_zero(run, name, cairn_layout_of_kind(CAIRN_KIND_I32)));
        }
    }
    cairn_scope_mark inner = cairn_run_enter(run);
    CAIRN_TRY(rehearse(self, statement->body));
    cairn_run_leave(run, &inner);
    cairn_run_leave(run, &outer);
    self->is_blind = was_blind;
    return CAIRN_OK;
}

static cairn_status rehearse_statement(rehearsal *self, const cairn_statement *at) {
    cairn_run *run = self->run;
    if (cairn_is_added_statement(at)) {
        return CAIRN_OK;
    }
    switch (at->kind) {
    case CAIRN_STATEMENT_PROP:
    case CAIRN_STATEMENT_MUT:
        return cairn_run_const(run, at);
    case CAIRN_STATEMENT_USING:
    case CAIRN_STATEMENT_USING_ALL:
        return cairn_run_statement(run, at, at);
    case CAIRN_STATEMENT_TEMPLATE:
        return CAIRN_RUN_FAIL(run, "a template cannot be defined inside another");
    case CAIRN_STATEMENT_FUNCTION:
        return CAIRN_RUN_FAIL(run, "a function cannot be defined inside a template");
    case CAIRN_STATEMENT_CONST:
        return attempt(self, cairn_run_const, at);
    case CAIRN_STATEMENT_PART:
    case CAIRN_STATEMENT_OVERRIDE:
        return attempt(self, try_part, at);
    case CAIRN_STATEMENT_IF:
        return rehearse(self, at->others);
    case CAIRN_STATEMENT_WITH:
        CAIRN_TRY(rehearse(self, at->others));
        break;
    case CAIRN_STATEMENT_ENTITY:
        CAIRN_TRY(attempt(self, try_entity, at));
        break;
    case CAIRN_STATEMENT_BRANCH:
    case CAIRN_STATEMENT_FOR:
        CAIRN_TRY(attempt(self, try_control, at));
        break;
    default:
        break;
    }
    return rehearse_scope(self, at);
}

static cairn_status rehearse(rehearsal *self, const cairn_statement *at) {
    for (; at; at = at->next) {
        CAIRN_TRY_AT(self->run, at->offset, rehearse_statement(self, at));
    }
    return CAIRN_OK;
}

cairn_status cairn_rehearse_template(cairn_run *run, cairn_definition *definition) {
    rehearsal self = {run, definition, false};
    run->rehearsal.has_skipped_new = false;
    CAIRN_TRY(note_name(&self, definition->statement->object, false));
    CAIRN_TRY(note_names(&self, definition->statement->body));
    return rehearse(&self, definition->statement->body);
}

cairn_status cairn_rehearse_function(cairn_run *run, cairn_definition *definition) {
    rehearsal self = {run, definition, false};
    const cairn_statement *function = definition->statement;
    const cairn_entity *type = definition->function.parameters;
    run->rehearsal.has_skipped_new = false;
    for (const cairn_statement *at = function->others; at; at = at->next) {
        CAIRN_TRY(bind_zero(run, at->subject, cairn_type_layout(run->world, *type++)));
    }
    CAIRN_TRY(rehearse(&self, function->body));
    return attempt(&self, try_result, function);
}
