/* Judging the values that a root stands for. The tracker that computed it knows which they are. */
#include "snapshot/validate.h"

#include "snapshot/rules.h"
#include "snapshot/track/exclusions.h"

typedef struct validator {
    cairn_tracker *tracker;
    cairn_judge judge;
    cairn_arena arena;
    const cairn_validation **validations; /* By node. NULL if no type has rules. */
    size_t node_count;
    cairn_entity_list entities;
} validator;

static cairn_status compile_rules(validator *self) {
    const cairn_tracker *tracker = self->tracker;
    const cairn_number_list *consulted = &tracker->outline.consulted;
    self->node_count = tracker->outline.nodes.count;
    for (size_t i = 0; i < consulted->count; i++) {
        uint32_t node = consulted->items[i];
        const cairn_saved_type *type = cairn_node_detail_of(tracker, node)->type;
        const cairn_validation *validation = NULL;
        if (type && cairn_node_is(tracker, node, CAIRN_NODE_DEFINED)) {
            CAIRN_TRY(
                cairn_validation_compile(&self->arena, type->layout, &validation, tracker->error));
        }
        if (!validation) {
            continue;
        }
        if (!self->validations) {
            self->validations = (const cairn_validation **)cairn_arena_allocate(
                &self->arena, self->node_count, sizeof *self->validations);
        }
        if (!self->validations) {
            return CAIRN_FAIL_MEMORY(tracker->error);
        }
        self->validations[node] = validation;
    }
    return CAIRN_OK;
}

static cairn_status judge_batch(void *context, const cairn_batch *batch) {
    validator *self = context;
    cairn_tracker *tracker = self->tracker;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        const cairn_validation *validation =
            column->type ? self->validations[cairn_node_for(tracker, column->type)] : NULL;
        if (!validation || cairn_entity_is_ephemeral(tracker, column->part.component) ||
            cairn_entity_is_ephemeral(tracker, column->type)) {
            continue;
        }
        for (size_t row = 0; row < batch->count; row++) {
            CAIRN_TRY(cairn_judge_value(&self->judge, validation, batch->entities[row],
                                        column->part, cairn_column_value(column, row),
                                        tracker->error));
        }
    }
    return tracker->outline.status;
}

static cairn_status judge_all(validator *self, const cairn_entity_list *selected) {
    cairn_tracker *tracker = self->tracker;
    const cairn_host *host = &tracker->host;
    CAIRN_TRY(compile_rules(self));
    if (!self->validations) {
        return CAIRN_OK;
    }
    CAIRN_TRY(selected ? host->read(host->world, selected->items, selected->count, judge_batch,
                                    self, tracker->error)
                       : CAIRN_OK);
    for (uint32_t node = 1; node < self->node_count; node++) {
        bool is_due = cairn_node_is(tracker, node, CAIRN_NODE_SELECTED)
                          ? !selected
                          : cairn_node_is(tracker, node, CAIRN_NODE_DEFINED);
        if (is_due &&
            !CAIRN_PUSH(&host->allocator, &self->entities, cairn_node_at(tracker, node)->entity)) {
            return CAIRN_FAIL_MEMORY(tracker->error);
        }
    }
    return host->read(host->world, self->entities.items, self->entities.count, judge_batch, self,
                      tracker->error);
}

cairn_status cairn_tracker_judge(cairn_tracker *tracker, const cairn_rule_desc *rules,
                                 const cairn_entity_list *selected) {
    validator self = {.tracker = tracker, .arena.allocator = tracker->host.allocator};
    CAIRN_TRY(cairn_judge_init(&self.judge, &tracker->host, rules, tracker->error));
    cairn_status status = judge_all(&self, selected);
    cairn_deallocate(&tracker->host.allocator, self.entities.items);
    cairn_arena_free(&self.arena);
    return status;
}

cairn_status cairn_root_validated(const cairn_host *host, const cairn_selection *selection,
                                  const cairn_rule_desc *rules, const cairn_store *store,
                                  cairn_cid *root, cairn_error *error) {
    cairn_tracker tracker = {0};
    cairn_status status = cairn_tracker_open(
        &tracker, host, &CAIRN_DESC(cairn_tracker_desc, .selection = selection), error);
    status = status == CAIRN_OK ? cairn_tracker_root(&tracker, store, root, error) : status;
    tracker.error = error;
    status = status == CAIRN_OK ? cairn_tracker_judge(&tracker, rules, NULL) : status;
    cairn_tracker_close(&tracker);
    return status;
}

cairn_status cairn_validate(const cairn_host *host, const cairn_selection *selection,
                            const cairn_rule_desc *rules, cairn_cid *root, cairn_error *error) {
    cairn_cid unwanted;
    return cairn_root_validated(host, selection, rules, NULL, root ? root : &unwanted, error);
}
