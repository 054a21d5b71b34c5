/* Functions and methods. */
#include "script/call.h"

#include "base/suggest.h"
#include "script/entity.h"
#include "script/expression.h"
#include "script/frame.h"
#include "script/initializer.h"
#include "script/lookup.h"
#include "script/operator.h"
#include "script/rehearsal.h"
#include "script/statement.h"

/* What is called, and with what. A NULL layout in the signature stands for the vector type. */
typedef struct invocation {
    const char *name;
    cairn_definition *definition;
    const cairn_built_in *built_in;
    const cairn_layout *result;
    size_t first_given; /* One for a method, whose first argument is not in the parentheses. */
    size_t count;
    const cairn_layout *vector;
    /* Only the first `count` of these are set. */
    const cairn_layout *parameters[CAIRN_MAX_SCRIPT_PARAMETERS + 1];
    void *arguments[CAIRN_MAX_SCRIPT_PARAMETERS + 1];
} invocation;

/* ---- Defining ---- */

cairn_status cairn_function_define(cairn_run *run, const cairn_statement *statement) {
    if (run->frame.definition) {
        return CAIRN_RUN_FAIL(run, "a function cannot be defined inside a template");
    }
    cairn_script_function_desc function = {0};
    const cairn_layout *layout = NULL;
    size_t count = 0;
    for (const cairn_statement *parameter = statement->others; parameter;
         parameter = parameter->next) {
        if (count == CAIRN_MAX_SCRIPT_PARAMETERS) {
            return CAIRN_FAIL(run->error, CAIRN_ERROR_LIMIT, "a function has at most %d parameters",
                              CAIRN_MAX_SCRIPT_PARAMETERS);
        }
        CAIRN_TRY(
            cairn_evaluate_type(run, parameter->object, &function.parameters[count++], &layout));
    }
    CAIRN_TRY(cairn_evaluate_type(run, statement->object, &function.result, &layout));

    const cairn_name *name = statement->subject->as.name;
    cairn_entity entity = cairn_find_below(run, run->scope.parent, name);
    if (!entity) {
        CAIRN_TRY(cairn_ensure_path(run, run->scope.parent, name, &entity));
        CAIRN_TRY_WORLD(run, cairn_entity_disown(run->world, entity));
    }
    cairn_definition *definition = NULL;
    CAIRN_TRY(cairn_definition_add(run, entity, statement, &definition));
    definition->function = function;
    cairn_scope_mark mark = cairn_run_enter(run);
    CAIRN_TRY(cairn_rehearse_function(run, definition));
    cairn_run_leave(run, &mark);
    return CAIRN_OK;
}

/* ---- Finding what is called ---- */

static const cairn_layout *layout_in_signature(cairn_kind kind) {
    return kind == CAIRN_ANY_VECTOR ? NULL : &cairn_primitives[kind];
}

static void take_built_in(const cairn_built_in *built_in, invocation *call) {
    call->built_in = built_in;
    call->name = built_in->name;
    call->result = layout_in_signature(built_in->result);
    for (size_t i = 0; i < CAIRN_COUNT(built_in->parameters) && built_in->parameters[i]; i++) {
        call->parameters[call->count++] = layout_in_signature(built_in->parameters[i]);
    }
}

static cairn_status take_type(cairn_run *run, const invocation *call, cairn_entity type,
                              const cairn_layout **layout) {
    *layout = cairn_type_layout(run->world, type);
    return *layout || type == CAIRN_SCRIPT_VECTOR
               ? CAIRN_OK
               : CAIRN_RUN_FAIL(run, "a type in the signature of '%s' is gone", call->name);
}

static cairn_status take_definition(cairn_run *run, cairn_definition *definition,
                                    invocation *call) {
    const cairn_script_function_desc *function = &definition->function;
    call->definition = definition;
    call->name = cairn_run_name_of(run, definition->entity);
    for (size_t i = 0; i < CAIRN_MAX_SCRIPT_PARAMETERS && function->parameters[i]; i++) {
        CAIRN_TRY(take_type(run, call, function->parameters[i], &call->parameters[call->count++]));
    }
    return take_type(run, call, function->result, &call->result);
}

static cairn_definition *function_of(const cairn_run *run, cairn_entity entity, bool is_method) {
    cairn_definition *definition = cairn_definition_find(run->code, entity);
    return definition && !definition->is_template && definition->function.is_method == is_method
               ? definition
               : NULL;
}

/* The entity of a type, or zero if it has none. */
static cairn_status find_type(cairn_run *run, const cairn_layout *layout, cairn_entity *type) {
    *type = 0;
    bool has_entity = !cairn_id_is_none(&layout->id) || cairn_kind_is_primitive(layout->kind);
    return has_entity ? cairn_type_of_layout(run, layout, type) : CAIRN_OK;
}

static CAIRN_COLD cairn_status fail_method(cairn_run *run, const cairn_operand *receiver,
                                           cairn_home home, cairn_bytes name) {
    cairn_suggestion hint = {.typed = name};
    run->rehearsal.is_misnamed = true;
    cairn_offer_built_ins(home, &hint);
    /* A mistyped `math.sqrt` reads as a method of the entity `math`. */
    if (receiver->layout->kind == CAIRN_KIND_ENTITY) {
        cairn_offer_built_ins(cairn_home_of(run, receiver->as.part.component), &hint);
    }
    cairn_error_set(run->error, CAIRN_ERROR_SCRIPT, "unknown method '%.*s' of %s",
                    CAIRN_SPELL(name), cairn_layout_label(run, receiver->layout));
    cairn_suggestion_add_to(&hint, run->error);
    return CAIRN_ERROR_SCRIPT;
}

static cairn_status find_method(cairn_run *run, const cairn_operand *receiver, cairn_bytes name,
                                invocation *call) {
    const cairn_layout *layout = receiver->layout;
    cairn_entity type = 0;
    CAIRN_TRY(find_type(run, layout, &type));
    cairn_home home =
        layout->kind == CAIRN_KIND_ENTITY ? CAIRN_HOME_ENTITY : cairn_home_of(run, type);
    const cairn_built_in *built_in = cairn_built_in_find(home, name);
    call->first_given = call->count = 1;
    call->parameters[0] = layout;
    if (built_in) {
        take_built_in(built_in, call);
        return CAIRN_OK;
    }
    cairn_definition *definition =
        type ? function_of(run, cairn_entity_find_child(run->world, type, name), true) : NULL;
    return definition ? take_definition(run, definition, call)
                      : fail_method(run, receiver, home, name);
}

static const cairn_name *last_step(const cairn_name *path) {
    while (path->rest) {
        path = path->rest;
    }
    return path;
}

/* An operand points into a variable or a temporary, both of which may be written. */
static cairn_status take_receiver(cairn_run *run, const cairn_operand *receiver,
                                  const cairn_name *method, invocation *call) {
    CAIRN_TRY(find_method(run, receiver, method->word, call));
    if (receiver->layout->kind == CAIRN_KIND_STRUCT) {
        memcpy((void *)&call->arguments[0], (const void *)&receiver->as.data, sizeof(void *));
        return CAIRN_OK;
    }
    cairn_typed copy;
    CAIRN_TRY(cairn_run_temporary(run, receiver->layout, &copy));
    call->arguments[0] = copy.data;
    return cairn_operand_store(run, receiver, copy.layout, copy.data);
}

static cairn_status find_callee(cairn_run *run, const cairn_expression *callee, invocation *call) {
    cairn_operand receiver;
    if (callee->kind == CAIRN_EXPRESSION_MEMBER) {
        const cairn_name *path = callee->as.first->next->as.name;
        CAIRN_TRY(cairn_evaluate(run, callee->as.first, NULL, &receiver));
        CAIRN_TRY(cairn_select_members(run, path, last_step(path), NULL, &receiver));
        return take_receiver(run, &receiver, last_step(path), call);
    }
    const cairn_name *path = callee->as.name;
    if (!path) {
        return CAIRN_RUN_FAIL(run, "#0 is not a function");
    }
    bool is_rooted = callee->kind == CAIRN_EXPRESSION_ROOTED;
    if (is_rooted || !path->rest || !cairn_run_variable(run, path)) {
        cairn_entity at_root = is_rooted ? cairn_find_below(run, 0, path) : 0;
        cairn_callee found = at_root ? (cairn_callee){at_root, NULL} : cairn_find_callee(run, path);
        cairn_definition *definition = function_of(run, found.entity, false);
        if (definition) {
            return take_definition(run, definition, call);
        }
        if (found.built_in && found.built_in->callback) {
            take_built_in(found.built_in, call);
            return CAIRN_OK;
        }
        if (found.entity && !path->rest) {
            return CAIRN_RUN_FAIL(run, "'%.*s' is not a function", CAIRN_SPELL(path->spelling));
        }
    }
    if (!path->rest && !is_rooted) {
        cairn_report_unresolved(run, callee, NULL);
        return CAIRN_ERROR_SCRIPT;
    }
    CAIRN_TRY(cairn_evaluate_receiver(run, callee, last_step(path), &receiver));
    return take_receiver(run, &receiver, last_step(path), call);
}

cairn_kind cairn_result_kind(const cairn_run *run, const cairn_expression *call) {
    const cairn_expression *callee = call->as.first;
    const cairn_name *path = callee->kind == CAIRN_EXPRESSION_MEMBER ? NULL : callee->as.name;
    if (!path) {
        return CAIRN_KIND_NONE;
    }
    const cairn_variable *receiver = path->rest ? cairn_run_variable(run, path) : NULL;
    cairn_callee found = {0};
    if (!receiver) {
        found = cairn_find_callee(run, path);
    } else if (receiver->value.layout ==
               cairn_type_layout(run->world, run->homes[CAIRN_HOME_RNG])) {
        found.built_in = cairn_built_in_find(CAIRN_HOME_RNG, path->rest->word);
    }
    const cairn_definition *definition = function_of(run, found.entity, false);
    const cairn_layout *result =
        definition ? cairn_type_layout(run->world, definition->function.result) : NULL;
    if (result) {
        return result->kind;
    }
    return found.built_in ? found.built_in->result : CAIRN_KIND_NONE;
}

/* ---- Arguments ---- */

/* The first vector argument decides the type of the others. */
static cairn_status take_vector(cairn_run *run, const cairn_expression *expression,
                                invocation *call, cairn_typed *value) {
    cairn_operand operand;
    CAIRN_TRY(cairn_evaluate(run, expression, NULL, &operand));
    if (!cairn_kind_is_number(operand.layout->kind) && !cairn_layout_is_vector(operand.layout)) {
        return CAIRN_RUN_FAIL(run, "'%s' takes a number or a struct of like numbers, not %s",
                              call->name, cairn_layout_label(run, operand.layout));
    }
    bool is_widened = call->built_in && call->built_in->as.wants_reals &&
                      cairn_kind_is_integer(operand.layout->kind);
    call->vector = is_widened ? cairn_layout_of_kind(CAIRN_KIND_F64) : operand.layout;
    CAIRN_TRY(cairn_run_temporary(run, call->vector, value));
    return cairn_operand_store(run, &operand, call->vector, value->data);
}

static cairn_status take_argument(cairn_run *run, const cairn_expression *expression,
                                  invocation *call, size_t position) {
    const cairn_layout *layout =
        call->parameters[position] ? call->parameters[position] : call->vector;
    cairn_typed value;
    /* As in Flecs, the name before an argument counts for nothing. */
    if (expression->kind == CAIRN_EXPRESSION_KEYED) {
        expression = expression->as.first->next;
    }
    if (layout) {
        CAIRN_TRY(cairn_run_temporary(run, layout, &value));
        CAIRN_TRY(cairn_assign(run, expression, value));
    } else {
        CAIRN_TRY_AT(run, expression->offset, take_vector(run, expression, call, &value));
    }
    call->arguments[position] = value.data;
    return CAIRN_OK;
}

static cairn_status take_arguments(cairn_run *run, const cairn_expression *list, invocation *call) {
    size_t given = 0;
    for (const cairn_expression *argument = list->as.first; argument; argument = argument->next) {
        given++;
    }
    size_t wanted = call->count - call->first_given;
    if (given != wanted) {
        return CAIRN_RUN_FAIL(run, "'%s' takes %zu argument%s, not %zu", call->name, wanted,
                              wanted == 1 ? "" : "s", given);
    }
    size_t position = call->first_given;
    for (const cairn_expression *argument = list->as.first; argument; argument = argument->next) {
        CAIRN_TRY(take_argument(run, argument, call, position++));
    }
    return CAIRN_OK;
}

/* ---- Calling ---- */

static cairn_status run_body(cairn_run *run, const invocation *call, cairn_typed result) {
    const cairn_statement *function = call->definition->statement;
    size_t i = 0;
    for (const cairn_statement *parameter = function->others; parameter;
         parameter = parameter->next, i++) {
        cairn_typed value = {call->parameters[i], call->arguments[i]};
        CAIRN_TRY_AT(run, parameter->offset,
                     cairn_run_bind(run, parameter->subject->as.name, value));
    }
    CAIRN_TRY(cairn_run_statements(run, function->body));
    return cairn_assign(run, function->value, result);
}

static cairn_status call_script(cairn_run *run, const invocation *call, cairn_typed result) {
    cairn_frame_mark mark;
    cairn_status status = cairn_frame_enter(run, call->definition->file, call->definition, &mark);
    return cairn_frame_leave(run, &mark, status == CAIRN_OK ? run_body(run, call, result) : status);
}

static cairn_status call_native(cairn_run *run, const invocation *call, cairn_typed result) {
    cairn_script_call given = {.world = run->world,
                               .arguments = call->arguments,
                               .result = result.data,
                               .allocator = run->allocator};
    if (call->vector) {
        bool is_struct = call->vector->kind == CAIRN_KIND_STRUCT;
        given.element_kind = is_struct ? call->vector->members[0].kind : call->vector->kind;
        given.element_count = is_struct ? call->vector->member_count : 1;
    }
    const char *failure = NULL;
    if (call->built_in) {
        memcpy((void *)&given.context, (const void *)&call->built_in, sizeof given.context);
        failure = call->built_in->callback(&given);
    } else {
        given.context = call->definition->function.context;
        failure = call->definition->function.callback(&given);
    }
    if (failure == cairn_script_no_memory) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    return failure ? CAIRN_RUN_FAIL(run, "%s: %s", call->name, failure) : CAIRN_OK;
}

CAIRN_NOINLINE cairn_status cairn_evaluate_call(cairn_run *run, const cairn_expression *expression,
                                                cairn_operand *result) {
    invocation call;
    memset(&call, 0, offsetof(invocation, parameters));
    cairn_typed value;
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_STATEMENT));
    CAIRN_TRY(find_callee(run, expression->as.first, &call));
    CAIRN_TRY(take_arguments(run, expression->as.first->next, &call));
    CAIRN_TRY(cairn_run_temporary(run, call.result ? call.result : call.vector, &value));
    if (CAIRN_UNLIKELY(run->rehearsal.is_dry)) {
        *result = cairn_operand_load(value.layout, value.data);
        return CAIRN_OK;
    }
    uint32_t offset = run->offset;
    run->offset = expression->offset;
    CAIRN_TRY(call.definition && call.definition->file ? call_script(run, &call, value)
                                                       : call_native(run, &call, value));
    run->offset = offset;
    *result = cairn_operand_load(value.layout, value.data);
    return CAIRN_OK;
}
