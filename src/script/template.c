/* Templates. */
#include "script/template.h"

#include "schema/layout.h"
#include "script/draft.h"
#include "script/entity.h"
#include "script/frame.h"
#include "script/job.h"
#include "script/lookup.h"
#include "script/operand.h"
#include "script/statement.h"

/* A type that has since been given another shape is a template no more. */
const cairn_definition *cairn_template_find(const cairn_code *code, cairn_entity type) {
    cairn_definition *definition = cairn_definition_find(code, type);
    if (!definition || !definition->defaults.data) {
        return NULL;
    }
    if (definition->checked_epoch != code->epoch) {
        const cairn_layout *layout = cairn_type_layout(code->world, type);
        if (!layout || !cairn_layout_same_shape(layout, definition->defaults.layout)) {
            return NULL;
        }
        definition->checked_epoch = code->epoch;
    }
    return definition;
}

/* ---- Running ---- */

static cairn_status add_defaults(cairn_run *run, cairn_entity entity,
                                 const cairn_definition *definition) {
    cairn_entity type = definition ? definition->entity : 0;
    if (!type || cairn_part_is_owned(run->world, entity, (cairn_part){type, 0})) {
        return CAIRN_OK;
    }
    CAIRN_TRY_WORLD(run, cairn_has(run->world, entity, type)
                             ? cairn_add(run->world, entity, type)
                             : cairn_set(run->world, entity, type, definition->defaults.data,
                                         definition->defaults.layout->size));
    return CAIRN_OK;
}

static const cairn_definition *mutables_of(const cairn_run *run,
                                           const cairn_definition *definition) {
    return definition->mutables ? cairn_template_find(run->code, definition->mutables) : NULL;
}

cairn_status cairn_template_add(cairn_run *run, cairn_entity entity,
                                const cairn_definition *definition) {
    CAIRN_TRY(add_defaults(run, entity, definition));
    return add_defaults(run, entity, mutables_of(run, definition));
}

static cairn_status delete_made(cairn_run *run, cairn_entity instance, cairn_entity props) {
    if (!cairn_entity_children(run->world, instance, NULL, 0)) {
        return CAIRN_OK;
    }
    cairn_entity *children = NULL;
    size_t count = 0;
    CAIRN_TRY(cairn_list_children(run, instance, &children, &count));
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < count && status == CAIRN_OK; i++) {
        if (cairn_maker_is_set(run->code, (cairn_maker){children[i], props}) &&
            cairn_entity_is_alive(run->world, children[i])) {
            status = cairn_entity_delete(run->world, children[i]);
        }
    }
    cairn_deallocate(run->allocator, children);
    CAIRN_TRY_WORLD(run, status);
    return cairn_run_spend(run, CAIRN_BUDGET_STEPS, count);
}

/* The members are in the order of the statements of that kind. */
static cairn_status bind_members(cairn_run *run, const cairn_statement *body, uint8_t kind,
                                 cairn_entity type) {
    const void *stored = cairn_get(run->world, run->frame.instance, type);
    if (!stored) {
        return CAIRN_RUN_FAIL(run, "the template has lost the type of its mutables");
    }
    cairn_typed copy;
    CAIRN_TRY(cairn_run_temporary_copy(run, cairn_type_layout(run->world, type), stored, &copy));
    for (size_t i = 0; i < copy.layout->member_count; body = body->next) {
        if (body->kind == kind) {
            const cairn_member *member = &copy.layout->members[i++];
            cairn_typed value = {member->layout, (uint8_t *)copy.data + member->offset};
            CAIRN_TRY(cairn_run_bind(run, body->subject->as.name, value));
        }
    }
    return CAIRN_OK;
}

static cairn_status run_body(cairn_run *run, const cairn_definition *definition,
                             cairn_entity instance) {
    const cairn_statement *statement = definition->statement;
    run->frame.instance = run->scope.parent = run->scope.owner = instance;
    cairn_typed self;
    CAIRN_TRY(cairn_run_temporary(run, cairn_layout_of_kind(CAIRN_KIND_ENTITY), &self));
    memcpy(self.data, &instance, sizeof instance);
    CAIRN_TRY(cairn_run_bind(run, statement->object->as.name, self));
    run->scope.first_variable = run->variables.count;
    CAIRN_TRY(bind_members(run, statement->body, CAIRN_STATEMENT_PROP, definition->props));
    if (definition->mutables) {
        cairn_entity type = mutables_of(run, definition) ? definition->mutables : 0;
        CAIRN_TRY(bind_members(run, statement->body, CAIRN_STATEMENT_MUT, type));
    }
    CAIRN_TRY(cairn_annotate(run, instance, definition->annotations, statement));
    return cairn_run_statements(run, statement->body);
}

static CAIRN_NOINLINE cairn_status instantiate(cairn_run *run, cairn_entity instance,
                                               cairn_entity props) {
    const cairn_definition *definition = cairn_template_find(run->code, props);
    if (!definition || !cairn_part_is_owned(run->world, instance, (cairn_part){props, 0})) {
        return CAIRN_OK;
    }
    CAIRN_TRY(add_defaults(run, instance, mutables_of(run, definition)));
    if (cairn_part_is_owned(run->world, instance, (cairn_part){CAIRN_PREFAB, 0})) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_ENTITY));
    CAIRN_TRY(delete_made(run, instance, props));
    cairn_frame_mark mark;
    cairn_status status =
        cairn_frame_enter(run, definition->file, cairn_definition_find(run->code, props), &mark);
    return cairn_frame_leave(run, &mark,
                             status == CAIRN_OK ? run_body(run, definition, instance) : status);
}

cairn_status cairn_template_follow_set(cairn_run *run, cairn_entity entity, cairn_part part) {
    const cairn_definition *definition = cairn_template_of(run, part);
    return definition ? instantiate(run, entity, definition->props) : CAIRN_OK;
}

/* ---- Prefabs ---- */

static cairn_status note_templates(void *context, const cairn_batch *batch) {
    cairn_run *run = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        const cairn_definition *definition =
            column->type ? cairn_template_of(run, column->part) : NULL;
        if (definition && definition->props == definition->entity) {
            CAIRN_TRY(CAIRN_RUN_PUSH(run, &run->waiting,
                                     (cairn_instance){batch->entities[0], definition->props}));
        }
    }
    return CAIRN_OK;
}

static cairn_status list_templates(cairn_run *run, cairn_entity entity) {
    return run->host->read(run->host->world, &entity, 1, note_templates, run, run->error);
}

static bool is_among(const cairn_instance *instances, size_t count, cairn_instance wanted) {
    for (size_t i = 0; i < count; i++) {
        if (instances[i].entity == wanted.entity && instances[i].props == wanted.props) {
            return true;
        }
    }
    return false;
}

cairn_status cairn_template_add_base(cairn_run *run, cairn_entity entity, cairn_entity base) {
    size_t first = run->waiting.count;
    size_t created = cairn_world_created_count(run->world);
    CAIRN_TRY(list_templates(run, entity));
    size_t had = run->waiting.count - first;
    CAIRN_TRY_WORLD(run, cairn_add_pair(run->world, entity, CAIRN_IS_A, base));
    CAIRN_TRY(list_templates(run, entity));
    for (; created < cairn_world_created_count(run->world); created++) {
        CAIRN_TRY(list_templates(run, cairn_world_created(run->world, created)));
    }
    for (size_t i = first + had; i < run->waiting.count; i++) {
        cairn_instance next = run->waiting.items[i];
        if (!is_among(run->waiting.items + first, had, next)) {
            CAIRN_TRY(instantiate(run, next.entity, next.props));
        }
    }
    run->waiting.count = first;
    return CAIRN_OK;
}

/* ---- When the program sets a value ---- */

static cairn_status run_again(cairn_run *run, void *context) {
    const cairn_instance *instance = context;
    return instantiate(run, instance->entity, instance->props);
}

static void hear_set(void *context, cairn_world *world, const cairn_event *event) {
    const cairn_definition *definition = context;
    cairn_error *error = cairn_code_of(world)->template_error;
    cairn_instance instance = {event->entity, definition->props};
    cairn_job job = {.work = run_again, .context = &instance, .budgets = definition->budgets};
    cairn_error failure;
    if (cairn_job_run(world, &job, &failure) != CAIRN_OK && error->status == CAIRN_OK) {
        *error = failure;
    }
}

cairn_status cairn_script_take_error(cairn_world *world, cairn_error *error) {
    const cairn_code *code = (const cairn_code *)cairn_world_language(world);
    cairn_error *kept = code ? code->template_error : NULL;
    cairn_status status = kept ? kept->status : CAIRN_OK;
    if (status != CAIRN_OK) {
        if (error) {
            *error = *kept;
        }
        kept->status = CAIRN_OK;
    }
    return status;
}

const void *cairn_script_defaults(const cairn_world *world, cairn_entity type) {
    const cairn_code *code = (const cairn_code *)cairn_world_language(world);
    const cairn_definition *definition = code ? cairn_definition_find(code, type) : NULL;
    const cairn_layout *layout = cairn_type_layout(world, type);
    return layout && definition && definition->defaults.data &&
                   cairn_layout_same_shape(layout, definition->defaults.layout)
               ? definition->defaults.data
               : NULL;
}

/* ---- Defining ---- */

/* Binds the default of each prop and mutable. */
static cairn_status evaluate_defaults(cairn_run *run, const cairn_statement *body) {
    const cairn_statement *end = body;
    for (const cairn_statement *at = body; at; at = at->next) {
        end = at->kind == CAIRN_STATEMENT_PROP || at->kind == CAIRN_STATEMENT_MUT ? at->next : end;
    }
    for (const cairn_statement *at = body; at != end; at = at->next) {
        switch (at->kind) {
        case CAIRN_STATEMENT_PROP:
        case CAIRN_STATEMENT_MUT:
            CAIRN_TRY_AT(run, at->offset, cairn_run_const(run, at));
            break;
        case CAIRN_STATEMENT_USING:
        case CAIRN_STATEMENT_USING_ALL:
            CAIRN_TRY_AT(run, at->offset, cairn_run_statement(run, at, at));
            break;
        default:
            break;
        }
    }
    return CAIRN_OK;
}

static cairn_status add_member(cairn_run *run, cairn_draft *draft, const cairn_statement *member) {
    const cairn_name *name = member->subject->as.name;
    const cairn_layout *layout = cairn_run_variable(run, name)->value.layout;
    cairn_entity child = 0;
    cairn_drafted_field *field = NULL;
    CAIRN_TRY(cairn_ensure_path(run, draft->type, name, &child));
    CAIRN_TRY_WORLD(run, cairn_entity_claim(run->world, child));
    CAIRN_TRY(cairn_draft_field(run, draft, child, &field));
    field->offset = member->offset;
    return cairn_type_of_layout(run, layout, &field->spec.type);
}

/* Makes `type` a struct with a member for each statement of the kind. */
static cairn_status declare_members(cairn_run *run, const cairn_statement *statement, uint8_t kind,
                                    cairn_definition *definition) {
    cairn_draft *draft = NULL;
    const cairn_layout *layout = NULL;
    CAIRN_TRY(
        cairn_draft_open(run, definition->entity, CAIRN_KIND_STRUCT, statement->offset, &draft));
    draft->fields.count = 0;
    draft->is_template = true;
    for (const cairn_statement *at = statement->body; at; at = at->next) {
        CAIRN_TRY_AT(run, at->offset, at->kind == kind ? add_member(run, draft, at) : CAIRN_OK);
    }
    CAIRN_TRY(cairn_draft_layout(run, definition->entity, &layout));

    cairn_typed defaults;
    CAIRN_TRY(cairn_run_temporary(run, layout, &defaults));
    const cairn_member *member = layout->members;
    for (const cairn_statement *at = statement->body; at; at = at->next) {
        if (at->kind == kind) {
            cairn_typed to = {member->layout, (uint8_t *)defaults.data + member->offset};
            CAIRN_TRY(
                cairn_run_copy(run, to, cairn_run_variable(run, at->subject->as.name)->value.data));
            member++;
        }
    }
    CAIRN_TRY(cairn_file_keep(run, &defaults));
    definition->defaults = defaults;
    return CAIRN_OK;
}

static cairn_status add_definition(cairn_run *run, cairn_entity type,
                                   const cairn_statement *statement,
                                   cairn_definition **definition) {
    cairn_code *code = run->code;
    if (!code->template_error) {
        code->template_error = cairn_allocate_zeroed(run->allocator, 1, sizeof(cairn_error));
    }
    if (!code->template_error) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    CAIRN_TRY(cairn_definition_add(run, type, statement, definition));
    (*definition)->is_template = true;
    (*definition)->budgets = run->budgets;
    code->template_count++;
    cairn_observer_desc observer =
        CAIRN_DESC(cairn_observer_desc, .part = {type, 0}, .events = CAIRN_ON_SET,
                   .callback = hear_set, .context = *definition);
    CAIRN_TRY_WORLD(run, cairn_observe_program(run->world, &observer, &(*definition)->observer));
    return CAIRN_OK;
}

/* Flecs binds a template's names when it is defined, so an entity that comes later does not hide
 * one that the body declares. */
static cairn_status note_local_names(cairn_run *run, cairn_definition *definition,
                                     const cairn_statement *at) {
    for (; at; at = at->next) {
        const cairn_expression *name = at->kind == CAIRN_STATEMENT_ENTITY ? at->subject : NULL;
        if (name && name->kind == CAIRN_EXPRESSION_NAME &&
            !cairn_find_in_scope(run, name->as.name, NULL)) {
            cairn_outer_name *outer = cairn_outer_name_ensure(run, definition, name->as.name);
            if (!outer) {
                return CAIRN_FAIL_MEMORY(run->error);
            }
            outer->is_local = true;
        }
        CAIRN_TRY(note_local_names(run, definition,
                                   at->kind == CAIRN_STATEMENT_IF ? at->others : at->body));
    }
    return CAIRN_OK;
}

static bool has_mutables(const cairn_statement *body) {
    while (body && body->kind != CAIRN_STATEMENT_MUT) {
        body = body->next;
    }
    return body != NULL;
}

cairn_status cairn_template_define(cairn_run *run, const cairn_statement *annotations,
                                   const cairn_statement *statement) {
    if (run->frame.definition) {
        return CAIRN_RUN_FAIL(run, "a template cannot be defined inside another");
    }
    cairn_entity type = 0;
    cairn_definition *props = NULL;
    cairn_definition *mutables = NULL;
    CAIRN_TRY(cairn_ensure_path(run, run->scope.parent, statement->subject->as.name, &type));
    CAIRN_TRY_WORLD(run, cairn_entity_claim(run->world, type));
    CAIRN_TRY(add_definition(run, type, statement, &props));
    props->annotations = annotations;
    props->props = type;
    CAIRN_TRY(note_local_names(run, props, statement->body));
    if (has_mutables(statement->body)) {
        CAIRN_TRY_WORLD(
            run, cairn_entity_ensure_child(run->world, type, cairn_text("mut"), &props->mutables));
        CAIRN_TRY_WORLD(run, cairn_entity_claim(run->world, props->mutables));
        CAIRN_TRY(add_definition(run, props->mutables, statement, &mutables));
        mutables->props = type;
    }
    cairn_scope_mark mark = cairn_run_enter(run);
    CAIRN_TRY(evaluate_defaults(run, statement->body));
    CAIRN_TRY(declare_members(run, statement, CAIRN_STATEMENT_PROP, props));
    CAIRN_TRY(mutables ? declare_members(run, statement, CAIRN_STATEMENT_MUT, mutables) : CAIRN_OK);
    cairn_run_leave(run, &mark);
    return CAIRN_OK;
}
