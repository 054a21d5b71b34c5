/* Defining templates. */
#include "script/template.h"

#include "schema/layout.h"
#include "script/draft.h"
#include "script/entity.h"
#include "script/instance.h"
#include "script/operand.h"
#include "script/rehearsal.h"

/* A type that has since been given another shape is a template no more. */
const cairn_definition *cairn_template_find(cairn_run *run, cairn_entity type) {
    const cairn_code *code = run->code;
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
    run->found_type = type;
    run->found_epoch = code->epoch;
    run->found_template = definition;
    return definition;
}

const void *cairn_script_defaults(const cairn_world *world, cairn_entity type) {
    const cairn_code *code = (const cairn_code *)cairn_world_language(world);
    const cairn_definition *definition = code ? cairn_definition_find(code, type) : NULL;
    const cairn_layout *layout = definition ? cairn_type_layout(world, type) : NULL;
    return layout && definition->defaults.data &&
                   cairn_layout_same_shape(layout, definition->defaults.layout)
               ? definition->defaults.data
               : NULL;
}

/* ---- Defining ---- */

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
    code->language.initial_value = cairn_script_defaults;
    cairn_observer_desc observer =
        CAIRN_DESC(cairn_observer_desc, .part = {type, 0}, .events = CAIRN_EVENT_SET,
                   .callback = cairn_template_hear_set, .context = *definition);
    CAIRN_TRY_WORLD(run, cairn_observe_program(run->world, &observer, &(*definition)->observer));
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
    if (has_mutables(statement->body)) {
        CAIRN_TRY_WORLD(
            run, cairn_entity_ensure_child(run->world, type, cairn_text("mut"), &props->mutables));
        CAIRN_TRY_WORLD(run, cairn_entity_claim(run->world, props->mutables));
        CAIRN_TRY(add_definition(run, props->mutables, statement, &mutables));
        mutables->props = type;
    }
    cairn_scope_mark mark = cairn_run_enter(run);
    CAIRN_TRY(cairn_rehearse_template(run, props));
    CAIRN_TRY(declare_members(run, statement, CAIRN_STATEMENT_PROP, props));
    CAIRN_TRY(mutables ? declare_members(run, statement, CAIRN_STATEMENT_MUT, mutables) : CAIRN_OK);
    cairn_run_leave(run, &mark);
    return CAIRN_OK;
}
