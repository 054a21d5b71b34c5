/* Carrying out the actions on parts, with one call to the host for each entity. */
#include "host/path.h"
#include "snapshot/patch/apply/plan.h"

typedef enum stage {
    FIRST_REMOVALS,
    RETURNS, /* Of what went first. */
    REMOVALS,
    TRAITS, /* A host may need to know these before the first use of their entity. */
    PARTS
} stage;

typedef struct writer {
    cairn_applier *applier;
    cairn_status lookup_status; /* Of the references in a value. */
    /* Side by side. */
    CAIRN_ARRAY(cairn_column) columns;
    CAIRN_ARRAY(const cairn_action *) actions;
} writer;

static cairn_entity entity_of(void *context, const cairn_id *id) {
    writer *self = context;
    cairn_entity entity = 0;
    if (self->lookup_status == CAIRN_OK) {
        self->lookup_status = cairn_applier_find(self->applier, id, &entity);
    }
    return entity;
}

static cairn_status assign(writer *self, const cairn_action *action, const cairn_column *column) {
    cairn_applier *applier = self->applier;
    const cairn_subject *type = action->type;
    cairn_codec_env env = {.entity_of = entity_of,
                           .context = self,
                           .allocator = &applier->host.allocator,
                           .owner = action->subject->entity};
    cairn_cursor in = cairn_cursor_over(action->value, applier->run.error);
    void *value = cairn_column_value(column, 0);
    cairn_codec_decode(type->codec, &in, &env, value);
    CAIRN_TRY(in.status);
    CAIRN_TRY(self->lookup_status);
    return type->validation && action->kind == CAIRN_ACTION_GIVE
               ? cairn_judge_value(&applier->judge, type->validation, env.owner, column->part,
                                   value, applier->run.error)
               : CAIRN_OK;
}

static cairn_status fill(void *context, const cairn_batch *batch) {
    writer *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        cairn_status status =
            column->type ? assign(self, self->actions.items[i], column) : CAIRN_OK;
        if (status != CAIRN_OK) {
            cairn_error_in_host_part(self->applier->run.error, &self->applier->host, column->part);
            return status;
        }
    }
    return CAIRN_OK;
}

static cairn_status list_if_due(writer *self, const cairn_action *action, stage now) {
    cairn_applier *applier = self->applier;
    static const cairn_action_kind due[] = {[FIRST_REMOVALS] = CAIRN_ACTION_TAKE_FIRST,
                                            [RETURNS] = CAIRN_ACTION_TAKE_FIRST,
                                            [REMOVALS] = CAIRN_ACTION_TAKE,
                                            [TRAITS] = CAIRN_ACTION_GIVE,
                                            [PARTS] = CAIRN_ACTION_GIVE};
    if (action->kind != due[now]) {
        return CAIRN_OK;
    }
    cairn_column column = {.mark = (cairn_mark)action->key.aspect,
                           .type = action->type ? action->type->entity : 0};
    CAIRN_TRY(cairn_applier_find(applier, &action->key.first, &column.part.component));
    CAIRN_TRY(cairn_applier_find(applier, &action->key.second, &column.part.target));
    bool is_trait =
        !column.type &&
        cairn_host_describe(&applier->host, column.part.component).origin == CAIRN_ORIGIN_BUILT_IN;
    if (action->kind == CAIRN_ACTION_GIVE && is_trait != (now == TRAITS)) {
        return CAIRN_OK;
    }
    return CAIRN_PUSH(&applier->host.allocator, &self->columns, column) &&
                   CAIRN_PUSH(&applier->host.allocator, &self->actions, action)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(applier->run.error);
}

static cairn_status change_entity(writer *self, cairn_entity entity, stage now) {
    const cairn_host *host = &self->applier->host;
    cairn_error *error = self->applier->run.error;
    const cairn_column *columns = self->columns.items;
    size_t count = self->columns.count;
    cairn_status status =
        now == REMOVALS || now == FIRST_REMOVALS
            ? host->remove(host->world, &entity, 1, columns, count, error)
            : host->write(host->world, &entity, 1, columns, count, fill, self, error);
    if (status != CAIRN_OK) {
        cairn_error_in_host_entity(error, host, entity);
    }
    return status;
}

static cairn_status run_actions(writer *self, stage now) {
    const cairn_action *actions = self->applier->actions.items;
    size_t count = self->applier->actions.count;
    for (size_t i = 0; i < count;) {
        const cairn_subject *subject = actions[i].subject;
        self->columns.count = 0;
        self->actions.count = 0;
        for (; i < count && actions[i].subject == subject; i++) {
            CAIRN_TRY(list_if_due(self, &actions[i], now));
        }
        CAIRN_TRY(self->columns.count ? change_entity(self, subject->entity, now) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status run_stage(cairn_applier *applier, stage now) {
    writer self = {.applier = applier};
    cairn_status status = run_actions(&self, now);
    cairn_deallocate(&applier->host.allocator, self.columns.items);
    cairn_deallocate(&applier->host.allocator, (void *)self.actions.items);
    return status;
}

cairn_status cairn_carry_out_first_removals(cairn_applier *applier) {
    return run_stage(applier, FIRST_REMOVALS);
}

/* The failed transaction has left the subjects with entities and codecs that are no more. */
cairn_status cairn_undo_first_removals(cairn_applier *applier) {
    const cairn_host *host = &applier->host;
    CAIRN_EACH_SUBJECT(applier, subject) {
        CAIRN_TRY(host->find_ids(host->world, &subject->record->id, 1, &subject->entity,
                                 applier->run.error));
        CAIRN_TRY(cairn_applier_learn_type(applier, subject));
    }
    return run_stage(applier, RETURNS);
}

cairn_status cairn_carry_out_removals(cairn_applier *applier) {
    return run_stage(applier, REMOVALS);
}

cairn_status cairn_carry_out_writes(cairn_applier *applier) {
    CAIRN_TRY(run_stage(applier, TRAITS));
    return run_stage(applier, PARTS);
}
