/* Making the changes that stages have recorded. */
#include "ecs/call.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/row.h"
#include "ecs/stage/handles.h"
#include "ecs/stage/stage.h"

enum {
    REMEMBERED_TYPES = 16
};

/* The merge of one stage. */
typedef struct merge {
    cairn_world *world;
    cairn_stage *stage;
    bool met_stranger; /* A value holds a staged handle that the stage has not given out. */
    struct {
        const cairn_type *type;
        bool holds_handles;
    } types[REMEMBERED_TYPES];
} merge;

/* ---- One command ---- */

/* Puts real handles in place of staged ones. False if one is of an entity that is dead. */
static inline bool resolve(const merge *self, cairn_entity *entity) {
    if (cairn_is_staged(*entity)) {
        *entity = self->stage->spawned.items[cairn_index_of(*entity) - CAIRN_FIRST_STAGED_INDEX];
    } else if (!*entity) {
        return true;
    }
    return cairn_is_alive(self->world, *entity);
}

static cairn_entity resolve_in_value(void *context, cairn_entity entity) {
    merge *self = context;
    const cairn_stage *stage = self->stage;
    if (cairn_is_staged(entity) &&
        !cairn_staged_is_among(entity, stage->spawned_ticket, stage->spawned.count)) {
        self->met_stranger = true;
    }
    return cairn_stage_resolve(stage, entity);
}

static bool holds_handles(merge *self, const cairn_type *type) {
    size_t slot = type->entity % REMEMBERED_TYPES;
    if (self->types[slot].type != type) {
        self->types[slot].type = type;
        self->types[slot].holds_handles = cairn_layout_holds_handles(&type->layout);
    }
    return self->types[slot].holds_handles;
}

static cairn_status apply_set(merge *self, const cairn_command *command) {
    cairn_world *world = self->world;
    uint32_t entity = cairn_index_of(command->entity);
    cairn_part_key key =
        cairn_key_of(cairn_index_of(command->first), cairn_index_of(command->second));
    if (!command->type || (command->second && cairn_key_type(world, key) != command->type)) {
        return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_STATE,
                                "its type is not the one that the value was staged for");
    }
    if (holds_handles(self, command->type)) {
        cairn_value_map_handles(&command->type->layout, command->data, resolve_in_value, self);
    }
    if (self->met_stranger) {
        return CAIRN_WORLD_FAIL(
            world, entity, key, CAIRN_ERROR_ARGUMENT,
            "the value holds a staged handle from another stage or an earlier merge");
    }
    return cairn_set_pair(world, command->entity, command->first, command->second, command->data,
                          command->size);
}

static cairn_status apply_spawn(const merge *self, const cairn_command *command) {
    cairn_stage *stage = self->stage;
    cairn_entity *made = &stage->spawned.items[stage->spawned.count - 1];
    if (!command->data && !command->first) {
        return cairn_entity_new(self->world, NULL, made);
    }
    cairn_entity_desc desc = CAIRN_DEFAULTS(cairn_entity_desc);
    if (command->data) {
        desc = *(const cairn_entity_desc *)command->data;
    }
    desc.parent = command->first;
    return cairn_entity_new(self->world, &desc, made);
}

static cairn_status apply(merge *self, cairn_command command) {
    cairn_world *world = self->world;
    if (command.kind == CAIRN_COMMAND_SPAWN) {
        self->stage->spawned.items[self->stage->spawned.count++] = 0;
    }
    if (!resolve(self, &command.entity) || !resolve(self, &command.first) ||
        !resolve(self, &command.second)) {
        return CAIRN_OK;
    }
    switch (command.kind) {
    case CAIRN_COMMAND_SPAWN:
        return apply_spawn(self, &command);
    case CAIRN_COMMAND_DELETE:
        return cairn_entity_delete(world, command.entity);
    case CAIRN_COMMAND_CLEAR:
        return cairn_entity_clear(world, command.entity);
    case CAIRN_COMMAND_RENAME:
        return cairn_entity_rename(world, command.entity, command.data);
    case CAIRN_COMMAND_REPARENT:
        return cairn_entity_reparent(world, command.entity, command.first);
    case CAIRN_COMMAND_ADD:
        return cairn_add_pair(world, command.entity, command.first, command.second);
    case CAIRN_COMMAND_REMOVE:
        return cairn_remove_pair(world, command.entity, command.first, command.second);
    default:
        return apply_set(self, &command);
    }
}

/* ---- Doing without the journal ----
 *
 * The journal copies each row that changes. That is needless when no command can fail, as with
 * those that overwrite plain values or delete entities that nothing depends on: neither kind
 * changes what is true here of another. */

static bool overwrites_plain_value(merge *self, const cairn_command *command) {
    if (command->entity == command->first || !command->type || command->type->owns_memory ||
        command->first == self->world->ids.component) {
        return false;
    }
    const cairn_table_column *column = cairn_table_find(
        cairn_table_of(self->world, cairn_index_of(command->entity)),
        cairn_key_of(cairn_index_of(command->first), cairn_index_of(command->second)));
    return column && column->type == command->type && !column->is_indirect &&
           !holds_handles(self, command->type);
}

static bool is_sure(merge *self, const cairn_command *command) {
    const cairn_world *world = self->world;
    if (command->kind != CAIRN_COMMAND_SET && command->kind != CAIRN_COMMAND_DELETE) {
        return false;
    }
    if (!cairn_is_alive(world, command->entity)) {
        return true;
    }
    if (command->kind == CAIRN_COMMAND_SET) {
        return overwrites_plain_value(self, command);
    }
    uint32_t entity = cairn_index_of(command->entity);
    return !world->entities.nodes[entity].detail && !cairn_is_built_in(world, entity) &&
           cairn_row_clear_is_sure(world, entity);
}

static bool needs_journal(cairn_world *world, cairn_stage *const *stages, size_t count) {
    if (world->queue.observed) {
        return true;
    }
    merge self = {.world = world};
    for (size_t i = 0; i < count; i++) {
        const cairn_command_list *list = &stages[i]->merging;
        if (list->spawn_count) {
            return true;
        }
        for (size_t j = 0; j < list->commands.count; j++) {
            if (!is_sure(&self, &list->commands.items[j])) {
                return true;
            }
        }
    }
    return false;
}

/* ---- Whole stages ---- */

static cairn_status apply_stage(cairn_world *world, cairn_stage *stage) {
    const cairn_command_list *list = &stage->merging;
    if (!CAIRN_RESERVE(&stage->allocator, &stage->spawned, list->spawn_count)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    merge self = {.world = world, .stage = stage};
    for (size_t i = 0; i < list->commands.count; i++) {
        CAIRN_TRY(apply(&self, list->commands.items[i]));
    }
    return CAIRN_OK;
}

static cairn_status apply_stages(cairn_world *world, cairn_stage *const *stages, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (stages[i]->merging.status != CAIRN_OK) {
            world->error = stages[i]->error;
            return stages[i]->merging.status;
        }
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(apply_stage(world, stages[i]));
    }
    return CAIRN_OK;
}

static void swap_lists(cairn_stage *stage) {
    cairn_command_list recording = stage->recording;
    stage->recording = stage->merging;
    stage->merging = recording;
}

static void start_merge(cairn_stage *stage) {
    swap_lists(stage);
    stage->spawned.count = 0;
    stage->spawned_ticket = stage->merging.ticket;
}

static void finish_merge(const cairn_world *world, cairn_stage *stage, cairn_status status) {
    cairn_command_list_reset(stage, &stage->merging);
    stage->is_merging = false;
    if (stage->recording.commands.count == 0 && stage->recording.status == CAIRN_OK) {
        /* Only one of the lists then ever grows. */
        swap_lists(stage);
    }
    if (status != CAIRN_OK) {
        stage->spawned.count = 0;
        stage->error = world->error;
    }
}

static cairn_status claim(cairn_world *world, cairn_stage *stage) {
    if (!stage) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "a stage is NULL");
    }
    if (stage->dependent.world != world) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "the stages' worlds differ");
    }
    if (stage->is_merging) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_STATE, "the stage is being merged already");
    }
    stage->is_merging = true;
    return CAIRN_OK;
}

/* Claims all or none, and none while a loop is open: taking a merge back moves rows. */
static cairn_status claim_all(cairn_world *world, cairn_stage *const *stages, size_t count) {
    if (world->dependents.open_loops) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_STATE,
                          "a stage cannot be merged while a query's loop is open");
    }
    for (size_t i = 0; i < count; i++) {
        cairn_status status = claim(world, stages[i]);
        if (status != CAIRN_OK) {
            while (i-- > 0) {
                stages[i]->is_merging = false;
            }
            return status;
        }
    }
    return CAIRN_OK;
}

/* A failure to record stays the stage's error, for the merge that does take place. */
static cairn_error *room_for_refusal(cairn_stage *stage) {
    return stage->recording.status == CAIRN_OK ? &stage->error : NULL;
}

cairn_status cairn_stage_merge_all(cairn_stage *const *stages, size_t count) {
    if (count == 0) {
        return CAIRN_OK;
    }
    if (!stages || !stages[0]) {
        return CAIRN_ERROR_ARGUMENT;
    }
    CAIRN_TRY(cairn_stage_require_world(stages[0]));
    cairn_world *world = stages[0]->dependent.world;
    if (cairn_call_begin(world, __func__) != CAIRN_OK) {
        return CAIRN_FAIL(room_for_refusal(stages[0]), CAIRN_ERROR_STATE,
                          "a stage cannot be merged until the split query is joined");
    }
    CAIRN_TRY(
        cairn_failure_export(world, claim_all(world, stages, count), room_for_refusal(stages[0])));
    for (size_t i = 0; i < count; i++) {
        start_merge(stages[i]);
    }
    bool outermost = needs_journal(world, stages, count) && cairn_journal_enter(world);
    cairn_status status = apply_stages(world, stages, count);
    for (size_t i = 0; i < count; i++) {
        finish_merge(world, stages[i], status);
    }
    return cairn_call_end(world, cairn_journal_leave(world, outermost, status));
}

cairn_status cairn_stage_merge(cairn_stage *stage) {
    return cairn_stage_merge_all(&stage, 1);
}
