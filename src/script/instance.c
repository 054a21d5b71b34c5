/* Running templates on the entities that get them. */
#include "script/instance.h"

#include "schema/lifetime.h"
#include "script/entity.h"
#include "script/frame.h"
#include "script/job.h"
#include "script/lookup.h"
#include "script/statement.h"

/* A run of a template, which may be waiting for its turn. */
typedef struct cairn_instance {
    cairn_entity entity;
    const cairn_definition *definition;
    void *props;  /* As they were when they were set. */
    size_t cause; /* The instance that set them, from one. */
    const cairn_source *source;
    uint32_t offset;
    unsigned depth;
} instance;

/* ---- Running ---- */

static cairn_status add_mutables(cairn_run *run, cairn_entity entity,
                                 const cairn_definition *definition) {
    if (definition->mutables && cairn_template_find(run, definition->mutables)) {
        CAIRN_TRY_WORLD(run, cairn_add(run->world, entity, definition->mutables));
    }
    return CAIRN_OK;
}

cairn_status cairn_template_add(cairn_run *run, cairn_entity entity,
                                const cairn_definition *definition) {
    cairn_part part = {definition->entity, 0};
    cairn_typed defaults = definition->defaults;
    if (!cairn_has(run->world, entity, part.component)) {
        /* It is what adding would give, by the quicker way of a set. */
        CAIRN_TRY_WORLD(run, cairn_set(run->world, entity, part.component, defaults.data,
                                       defaults.layout->size));
    } else if (!cairn_part_is_owned(run->world, entity, part)) {
        /* As in Flecs, the copy of an inherited value counts as set. */
        CAIRN_TRY_WORLD(run, cairn_add(run->world, entity, part.component));
        CAIRN_TRY(cairn_template_follow_set(run, entity, part));
    }
    return add_mutables(run, entity, definition);
}

cairn_status cairn_template_delete_made(cairn_run *run, cairn_entity parent, cairn_entity props) {
    if (!cairn_entity_children(run->world, parent, NULL, 0)) {
        return CAIRN_OK;
    }
    cairn_entity *children = NULL;
    size_t count = 0;
    CAIRN_TRY(cairn_list_children(run, parent, &children, &count));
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
                                 cairn_entity type, const void *stored) {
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

static cairn_status run_body(cairn_run *run, const instance *turn) {
    const cairn_definition *definition = turn->definition;
    const cairn_statement *statement = definition->statement;
    run->frame.instance = run->scope.parent = run->scope.owner = turn->entity;
    cairn_typed self;
    CAIRN_TRY(cairn_run_temporary(run, cairn_layout_of_kind(CAIRN_KIND_ENTITY), &self));
    memcpy(self.data, &turn->entity, sizeof turn->entity);
    CAIRN_TRY(cairn_run_bind(run, statement->object->as.name, self));
    run->scope.first_variable = run->variables.count;
    CAIRN_TRY(
        bind_members(run, statement->body, CAIRN_STATEMENT_PROP, definition->props, turn->props));
    if (definition->mutables) {
        cairn_entity type =
            cairn_template_find(run, definition->mutables) ? definition->mutables : 0;
        CAIRN_TRY(bind_members(run, statement->body, CAIRN_STATEMENT_MUT, type,
                               cairn_get(run->world, turn->entity, type)));
    }
    CAIRN_TRY(cairn_annotate(run, turn->entity, definition->annotations, statement));
    return cairn_run_statements(run, statement->body);
}

static cairn_status take_turn(cairn_run *run, const instance *turn) {
    cairn_entity props = turn->definition->props;
    if (cairn_template_of(run, (cairn_part){props, 0}) != turn->definition ||
        !cairn_has(run->world, turn->entity, props) ||
        cairn_part_is_owned(run->world, turn->entity, (cairn_part){CAIRN_PREFAB, 0})) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_template_delete_made(run, turn->entity, props));
    cairn_frame_mark mark;
    cairn_status status = cairn_frame_enter(run, turn->definition->file,
                                            cairn_definition_find(run->code, props), &mark);
    return cairn_frame_leave(run, &mark, status == CAIRN_OK ? run_body(run, turn) : status);
}

static CAIRN_COLD void add_causes(cairn_run *run) {
    const instance *last = NULL;
    for (size_t at = run->running_instance; at; at = last->cause) {
        const instance *turn = &run->instances.items[at - 1];
        if (!last || last->source != turn->source || last->offset != turn->offset) {
            cairn_chain_add(run, turn->definition, turn->source, turn->offset);
        }
        last = turn;
    }
}

/* Inside a template it does nothing, since the outermost call goes on. It takes and returns a
 * status, so that what waits is dropped after a failure too. */
static CAIRN_NOINLINE cairn_status run_waiting(cairn_run *run, cairn_status status) {
    if (run->running_instance) {
        return status;
    }
    while (status == CAIRN_OK && run->running_instance < run->instances.count) {
        instance turn = run->instances.items[run->running_instance++];
        status = take_turn(run, &turn);
    }
    if (status != CAIRN_OK) {
        add_causes(run);
    }
    while (run->instances.count) {
        const instance *turn = &run->instances.items[--run->instances.count];
        if (turn->props) {
            cairn_value_destroy(run->allocator, turn->definition->defaults.layout, turn->props);
        }
    }
    cairn_arena_reset(&run->instance_memory);
    run->running_instance = 0;
    return status;
}

static cairn_status enqueue(cairn_run *run, cairn_entity entity, cairn_entity props) {
    const cairn_definition *definition = cairn_template_of(run, (cairn_part){props, 0});
    if (!definition || !cairn_part_is_owned(run->world, entity, (cairn_part){props, 0})) {
        return CAIRN_OK;
    }
    size_t cause = run->running_instance;
    unsigned depth = cause ? run->instances.items[cause - 1].depth + 1 : 1;
    if (depth > run->budgets.depth) {
        cairn_run_report_spent(run, CAIRN_BUDGET_DEPTH);
        return CAIRN_ERROR_LIMIT;
    }
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_ENTITY));
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, 2 * sizeof(instance)));
    CAIRN_TRY(add_mutables(run, entity, definition));
    CAIRN_TRY(CAIRN_RUN_PUSH(run, &run->instances,
                             (instance){entity, definition, NULL, cause,
                                        run->frame.file ? run->source : NULL, run->offset, depth}));
    return cairn_copy_to_arena(run, &run->instance_memory, definition->defaults.layout,
                               cairn_get(run->world, entity, props),
                               &run->instances.items[run->instances.count - 1].props);
}

cairn_status cairn_template_follow_set(cairn_run *run, cairn_entity entity, cairn_part part) {
    const cairn_definition *definition = cairn_template_of(run, part);
    return definition ? run_waiting(run, enqueue(run, entity, definition->props)) : CAIRN_OK;
}

/* ---- Prefabs ---- */

/* The templates of one entity, in a stretch of `types` for each time that it was asked. */
typedef struct listing {
    cairn_run *run;
    CAIRN_ARRAY(cairn_entity) types;
} listing;

static cairn_status note_templates(void *context, const cairn_batch *batch) {
    listing *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        const cairn_definition *definition =
            column->type ? cairn_template_of(self->run, column->part) : NULL;
        if (definition && definition->props == definition->entity) {
            CAIRN_TRY(CAIRN_RUN_PUSH(self->run, &self->types, definition->props));
        }
    }
    return CAIRN_OK;
}

static cairn_status list_templates(listing *self, cairn_entity entity) {
    const cairn_run *run = self->run;
    return run->code->template_count && cairn_entity_is_alive(run->world, entity)
               ? run->host->read(run->host->world, &entity, 1, note_templates, self, run->error)
               : CAIRN_OK;
}

/* Those that the listing has already do not count. It is left empty. */
static cairn_status enqueue_new(listing *self, cairn_entity entity) {
    size_t had = self->types.count;
    CAIRN_TRY(list_templates(self, entity));
    for (size_t i = had; i < self->types.count; i++) {
        size_t first = 0;
        while (self->types.items[first] != self->types.items[i]) {
            first++;
        }
        CAIRN_TRY(first == i ? enqueue(self->run, entity, self->types.items[i]) : CAIRN_OK);
    }
    self->types.count = 0;
    return CAIRN_OK;
}

/* Under `@tree Parent`, Flecs makes no copy of a prefab's child, but an instance of it, which has
 * its name only in a prefab. The copies that this leads to join the list. */
static cairn_status take_copy(listing *self, cairn_creation copy) {
    cairn_run *run = self->run;
    if (cairn_maker_is_set(run->code, (cairn_maker){copy.prefab_child, CAIRN_PREFAB}) &&
        cairn_entity_is_alive(run->world, copy.entity)) {
        cairn_entity_desc desc =
            CAIRN_DESC(cairn_entity_desc, .parent = cairn_entity_parent(run->world, copy.entity));
        bool is_variant = cairn_has(run->world, desc.parent, CAIRN_PREFAB);
        const char *name = is_variant ? cairn_entity_name(run->world, copy.prefab_child) : NULL;
        run->made_unnamed = true;
        CAIRN_TRY(cairn_run_check_entities(run));
        CAIRN_TRY_WORLD(run, cairn_entity_delete(run->world, copy.entity));
        CAIRN_TRY_WORLD(run, name ? cairn_entity_ensure_child(run->world, desc.parent,
                                                              cairn_text(name), &copy.entity)
                                  : cairn_entity_new(run->world, &desc, &copy.entity));
        CAIRN_TRY(is_variant ? cairn_maker_set(run, (cairn_maker){copy.entity, CAIRN_PREFAB})
                             : CAIRN_OK);
        CAIRN_TRY_WORLD(run,
                        cairn_add_pair(run->world, copy.entity, CAIRN_IS_A, copy.prefab_child));
    }
    return enqueue_new(self, copy.entity);
}

static cairn_status add_base(listing *self, cairn_entity entity, cairn_entity base) {
    cairn_run *run = self->run;
    size_t next = cairn_world_copy_count(run->world);
    CAIRN_TRY(list_templates(self, entity));
    CAIRN_TRY_WORLD(run, cairn_add_pair(run->world, entity, CAIRN_IS_A, base));
    CAIRN_TRY(enqueue_new(self, entity));
    for (; next < cairn_world_copy_count(run->world); next++) {
        CAIRN_TRY(take_copy(self, cairn_world_copy(run->world, next)));
    }
    return CAIRN_OK;
}

cairn_status cairn_add_base(cairn_run *run, cairn_entity entity, cairn_entity base) {
    listing self = {.run = run};
    cairn_status status = add_base(&self, entity, base);
    cairn_deallocate(run->allocator, self.types.items);
    return run_waiting(run, status);
}

/* ---- When the program sets a value ---- */

static cairn_status run_again(cairn_run *run, void *context) {
    const cairn_event *event = context;
    return cairn_template_follow_set(run, event->entity, event->part);
}

void cairn_template_hear_set(void *context, cairn_world *world, const cairn_event *event) {
    const cairn_definition *definition = context;
    cairn_error *error = cairn_code_of(world)->template_error;
    cairn_event heard = *event;
    cairn_job job = {.work = run_again, .context = &heard, .budgets = definition->budgets};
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
