/* Recording commands in a stage, which writes to nothing else. */
#include "base/descriptor.h"
#include "ecs/failure.h"
#include "ecs/row.h"
#include "ecs/stage/stage.h"
#include "host/identity.h"
#include "schema/lifetime.h"

/* A failure after which the merge would lack a command that it needs, and so is refused too. */
#define SPOIL(stage, why, ...)                                                                     \
    ((stage)->recording.status = CAIRN_FAIL(&(stage)->error, (why), __VA_ARGS__))
#define SPOIL_MEMORY(stage) ((stage)->recording.status = CAIRN_FAIL_MEMORY(&(stage)->error))

/* A dead entity spoils nothing, since the merge would have skipped its command. */
static CAIRN_NOINLINE cairn_status check_unborn(cairn_stage *stage, cairn_entity entity,
                                                const char *role) {
    if (!cairn_is_staged(entity)) {
        return CAIRN_FAIL(&stage->error, CAIRN_ERROR_ARGUMENT, "the %s is not alive", role);
    }
    if (!cairn_staged_is_among(entity, stage->recording.ticket, stage->recording.spawn_count)) {
        return SPOIL(stage, CAIRN_ERROR_ARGUMENT,
                     "the %s is a staged handle from another stage or an earlier merge", role);
    }
    return CAIRN_OK;
}

static inline cairn_status check_handle(cairn_stage *stage, cairn_entity entity, const char *role) {
    return cairn_is_alive(stage->dependent.world, entity) ? CAIRN_OK
                                                          : check_unborn(stage, entity, role);
}

/* Makes room for one command. */
static inline cairn_status prepare(cairn_stage *stage) {
    if (CAIRN_UNLIKELY(!stage->dependent.world)) {
        return cairn_stage_require_world(stage);
    }
    CAIRN_TRY(stage->recording.status);
    return CAIRN_RESERVE(&stage->allocator, &stage->recording.commands, 1) ? CAIRN_OK
                                                                           : SPOIL_MEMORY(stage);
}

static inline cairn_status prepare_for_entity(cairn_stage *stage, cairn_entity entity) {
    CAIRN_TRY(prepare(stage));
    return check_handle(stage, entity, "entity");
}

static inline cairn_status prepare_for_part(cairn_stage *stage, const cairn_command *command) {
    const char *role = command->second ? "relationship" : "component";
    CAIRN_TRY(prepare_for_entity(stage, command->entity));
    if (!command->first) {
        return SPOIL(stage, CAIRN_ERROR_ARGUMENT, "the %s is zero", role);
    }
    CAIRN_TRY(check_handle(stage, command->first, role));
    return command->second ? check_handle(stage, command->second, "target") : CAIRN_OK;
}

/* There is room. */
static inline cairn_status append(cairn_stage *stage, cairn_command command) {
    stage->recording.commands.items[stage->recording.commands.count++] = command;
    return CAIRN_OK;
}

/* ---- Entities ---- */

static cairn_status copy_name(cairn_stage *stage, const char *name, char **copy) {
    *copy = name ? cairn_arena_copy(&stage->recording.memory, cairn_text(name)) : NULL;
    return name && !*copy ? SPOIL_MEMORY(stage) : CAIRN_OK;
}

static cairn_status describe_spawn(cairn_stage *stage, const cairn_entity_desc *given,
                                   cairn_command *command) {
    cairn_entity_desc desc;
    stage->recording.status = CAIRN_READ_DESC(given, &desc, &stage->error);
    CAIRN_TRY(stage->recording.status);
    /* A dead parent is left to the merge: later commands would take a zero handle for "none". */
    if (cairn_is_staged(desc.parent)) {
        CAIRN_TRY(check_unborn(stage, desc.parent, "parent"));
    }
    command->first = desc.parent;
    if (!desc.name && !desc.handle && !desc.is_local && cairn_id_is_none(&desc.id)) {
        return CAIRN_OK;
    }
    char *name = NULL;
    CAIRN_TRY(copy_name(stage, desc.name, &name));
    desc.name = name;
    desc.struct_size = sizeof desc;
    command->data = cairn_arena_allocate(&stage->recording.memory, 1, sizeof desc);
    if (!command->data) {
        return SPOIL_MEMORY(stage);
    }
    memcpy(command->data, &desc, sizeof desc);
    return CAIRN_OK;
}

cairn_entity cairn_stage_spawn(cairn_stage *stage, const cairn_entity_desc *desc) {
    cairn_command_list *list = &stage->recording;
    cairn_command command = {.kind = CAIRN_COMMAND_SPAWN};
    if (prepare(stage) != CAIRN_OK || (desc && describe_spawn(stage, desc, &command) != CAIRN_OK)) {
        return 0;
    }
    if (list->spawn_count == CAIRN_MAX_ENTITY_INDEX) {
        SPOIL(stage, CAIRN_ERROR_LIMIT, "the stage has more entities than a world can hold");
        return 0;
    }
    append(stage, command);
    return (cairn_entity)list->ticket << 32 | (CAIRN_FIRST_STAGED_INDEX + list->spawn_count++);
}

cairn_status cairn_stage_delete(cairn_stage *stage, cairn_entity entity) {
    CAIRN_TRY(prepare_for_entity(stage, entity));
    return append(stage, (cairn_command){.kind = CAIRN_COMMAND_DELETE, .entity = entity});
}

cairn_status cairn_stage_clear(cairn_stage *stage, cairn_entity entity) {
    CAIRN_TRY(prepare_for_entity(stage, entity));
    return append(stage, (cairn_command){.kind = CAIRN_COMMAND_CLEAR, .entity = entity});
}

cairn_status cairn_stage_rename(cairn_stage *stage, cairn_entity entity, const char *name) {
    char *copy = NULL;
    CAIRN_TRY(prepare_for_entity(stage, entity));
    CAIRN_TRY(copy_name(stage, name, &copy));
    return append(stage,
                  (cairn_command){.kind = CAIRN_COMMAND_RENAME, .entity = entity, .data = copy});
}

cairn_status cairn_stage_reparent(cairn_stage *stage, cairn_entity entity, cairn_entity parent) {
    CAIRN_TRY(prepare_for_entity(stage, entity));
    if (parent) {
        CAIRN_TRY(check_handle(stage, parent, "parent"));
    }
    return append(
        stage, (cairn_command){.kind = CAIRN_COMMAND_REPARENT, .entity = entity, .first = parent});
}

/* ---- Parts ---- */

static cairn_status record_part(cairn_stage *stage, cairn_command_kind kind, cairn_entity entity,
                                cairn_part part) {
    cairn_command command = {
        .kind = kind, .entity = entity, .first = part.component, .second = part.target};
    CAIRN_TRY(prepare_for_part(stage, &command));
    return append(stage, command);
}

cairn_status cairn_stage_add(cairn_stage *stage, cairn_entity entity, cairn_entity component) {
    return record_part(stage, CAIRN_COMMAND_ADD, entity, (cairn_part){component, 0});
}

cairn_status cairn_stage_add_pair(cairn_stage *stage, cairn_entity entity,
                                  cairn_entity relationship, cairn_entity target) {
    return record_part(stage, CAIRN_COMMAND_ADD, entity, (cairn_part){relationship, target});
}

cairn_status cairn_stage_remove(cairn_stage *stage, cairn_entity entity, cairn_entity component) {
    return record_part(stage, CAIRN_COMMAND_REMOVE, entity, (cairn_part){component, 0});
}

cairn_status cairn_stage_remove_pair(cairn_stage *stage, cairn_entity entity,
                                     cairn_entity relationship, cairn_entity target) {
    return record_part(stage, CAIRN_COMMAND_REMOVE, entity, (cairn_part){relationship, target});
}

/* ---- Values ---- */

/* The merge checks this again, since traits may change before it. No staged entity is a type. */
static const cairn_type *expected_type(const cairn_world *world, const cairn_command *command) {
    uint32_t first = cairn_is_staged(command->first) ? 0 : cairn_index_of(command->first);
    uint32_t second = cairn_is_staged(command->second) ? 0 : cairn_index_of(command->second);
    return first && second ? cairn_key_type(world, cairn_key_of(first, second))
                           : cairn_type_of(world, first ? first : second);
}

static cairn_status check_value(cairn_stage *stage, const cairn_type *type, const void *value,
                                size_t size) {
    if (!type) {
        return SPOIL(stage, CAIRN_ERROR_ARGUMENT, "it has no type, so it cannot have a value");
    }
    if (size != type->layout.size) {
        return SPOIL(stage, CAIRN_ERROR_ARGUMENT,
                     "the value's size is %zu bytes, and the type's is %zu", size,
                     type->layout.size);
    }
    return value ? CAIRN_OK : SPOIL(stage, CAIRN_ERROR_ARGUMENT, "the value is NULL");
}

static cairn_status copy_value(cairn_stage *stage, cairn_command *command, const void *value) {
    const cairn_layout *layout = &command->type->layout;
    command->size = (uint32_t)layout->size;
    command->data = cairn_arena_allocate(&stage->recording.memory, 1, layout->size);
    if (!command->data) {
        return SPOIL_MEMORY(stage);
    }
    if (!command->type->owns_memory) {
        cairn_copy_value(command->data, value, layout->size);
        return CAIRN_OK;
    }
    stage->recording.owns_memory = true;
    if (cairn_value_copy(&stage->allocator, layout, command->data, value)) {
        return CAIRN_OK;
    }
    if (cairn_layout_lifetime(layout) & CAIRN_LIFETIME_UNCOPYABLE) {
        return SPOIL(stage, CAIRN_ERROR_ARGUMENT, "the type has no copy hook");
    }
    return SPOIL_MEMORY(stage);
}

/* A staged entity has no path to name. */
static CAIRN_COLD cairn_status locate(cairn_stage *stage, const cairn_command *command,
                                      cairn_status status) {
    bool part_exists = !cairn_is_staged(command->first) && !cairn_is_staged(command->second);
    cairn_failure_locate_in(
        stage->dependent.world,
        cairn_is_staged(command->entity) ? 0 : cairn_index_of(command->entity),
        part_exists ? cairn_key_of(cairn_index_of(command->first), cairn_index_of(command->second))
                    : 0,
        &stage->error);
    return status;
}

cairn_status cairn_stage_set_pair(cairn_stage *stage, cairn_entity entity,
                                  cairn_entity relationship, cairn_entity target, const void *value,
                                  size_t size) {
    cairn_command command = {
        .kind = CAIRN_COMMAND_SET, .entity = entity, .first = relationship, .second = target};
    CAIRN_TRY(prepare_for_part(stage, &command));
    command.type = expected_type(stage->dependent.world, &command);
    cairn_status status = check_value(stage, command.type, value, size);
    if (status == CAIRN_OK) {
        status = copy_value(stage, &command, value);
    }
    return status == CAIRN_OK ? append(stage, command) : locate(stage, &command, status);
}

cairn_status cairn_stage_set(cairn_stage *stage, cairn_entity entity, cairn_entity component,
                             const void *value, size_t size) {
    return cairn_stage_set_pair(stage, entity, component, 0, value, size);
}
