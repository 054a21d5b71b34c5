/* The life of a stage. */
#include "ecs/stage/stage.h"

#include "ecs/failure.h"
#include "schema/lifetime.h"

static bool holds_memory(const cairn_command *command) {
    return command->type && command->type->owns_memory;
}

static void destroy_value(cairn_stage *stage, cairn_command *command) {
    if (holds_memory(command)) {
        cairn_value_destroy(&stage->allocator, &command->type->layout, command->data);
    }
    command->type = NULL;
}

void cairn_command_list_reset(cairn_stage *stage, cairn_command_list *list) {
    for (size_t i = 0; list->owns_memory && i < list->commands.count; i++) {
        destroy_value(stage, &list->commands.items[i]);
    }
    cairn_arena_reset(&list->memory);
    list->commands.count = 0;
    list->spawn_count = 0;
    list->ticket = ++stage->dependent.world->dependents.last_ticket;
    list->owns_memory = false;
    list->status = CAIRN_OK;
}

static void leave_world(cairn_dependent *dependent) {
    cairn_stage *stage = (cairn_stage *)dependent;
    cairn_command_list_reset(stage, &stage->recording);
    cairn_dependent_detach(dependent);
}

static bool is_deleted(const cairn_world *world, const cairn_type *type) {
    return !cairn_table_of(world, type->entity) || cairn_type_of(world, type->entity) != type;
}

/* Any deleted type may nest the one that ends, so their values go too. */
static void forget_type_in(cairn_stage *stage, cairn_command_list *list, const cairn_type *type) {
    for (size_t i = 0; i < list->commands.count; i++) {
        const cairn_type *held = list->commands.items[i].type;
        if (held && (held == type || is_deleted(stage->dependent.world, held))) {
            destroy_value(stage, &list->commands.items[i]);
        }
    }
}

static void forget_type(cairn_dependent *dependent, const cairn_type *type) {
    cairn_stage *stage = (cairn_stage *)dependent;
    forget_type_in(stage, &stage->recording, type);
    forget_type_in(stage, &stage->merging, type);
}

static const cairn_dependent_events stage_events = {.world_ends = leave_world,
                                                    .type_ends = forget_type};

cairn_status cairn_stage_new(cairn_world *world, cairn_stage **stage) {
    cairn_stage *made = cairn_allocate_zeroed(&world->allocator, 1, sizeof *made);
    *stage = made;
    if (!made) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    made->allocator = world->allocator;
    made->recording.memory.allocator = world->allocator;
    made->merging.memory.allocator = world->allocator;
    cairn_dependent_attach(world, &made->dependent, &stage_events);
    cairn_command_list_reset(made, &made->recording);
    cairn_command_list_reset(made, &made->merging);
    return CAIRN_OK;
}

static void free_list(cairn_stage *stage, cairn_command_list *list) {
    cairn_deallocate(&stage->allocator, list->commands.items);
    cairn_arena_free(&list->memory);
}

void cairn_stage_free(cairn_stage *stage) {
    if (!stage) {
        return;
    }
    if (stage->dependent.world) {
        leave_world(&stage->dependent);
    }
    cairn_allocator allocator = stage->allocator;
    free_list(stage, &stage->recording);
    free_list(stage, &stage->merging);
    cairn_deallocate(&allocator, stage->spawned.items);
    cairn_deallocate(&allocator, stage);
}

void cairn_stage_discard(cairn_stage *stage) {
    if (stage->dependent.world) {
        cairn_command_list_reset(stage, &stage->recording);
    }
}

cairn_status cairn_stage_require_world(cairn_stage *stage) {
    if (CAIRN_LIKELY(stage->dependent.world)) {
        return CAIRN_OK;
    }
    return CAIRN_FAIL(&stage->error, CAIRN_ERROR_STATE, "the stage's world has been freed");
}

const cairn_world *cairn_stage_world(const cairn_stage *stage) {
    return stage->dependent.world;
}

const cairn_error *cairn_stage_error(const cairn_stage *stage) {
    return &stage->error;
}

cairn_entity cairn_stage_resolve(const cairn_stage *stage, cairn_entity entity) {
    if (!cairn_is_staged(entity)) {
        return entity;
    }
    return cairn_staged_is_among(entity, stage->spawned_ticket, stage->spawned.count)
               ? stage->spawned.items[cairn_index_of(entity) - CAIRN_FIRST_STAGED_INDEX]
               : 0;
}
