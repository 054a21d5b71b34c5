/* What a stage holds between recording and merging. */
#ifndef CAIRN_ECS_STAGE_STAGE_H
#define CAIRN_ECS_STAGE_STAGE_H

#include "ecs/dependent.h"
#include "ecs/type.h"

typedef enum cairn_command_kind {
    CAIRN_COMMAND_SPAWN,
    CAIRN_COMMAND_DELETE,
    CAIRN_COMMAND_CLEAR,
    CAIRN_COMMAND_RENAME,
    CAIRN_COMMAND_REPARENT,
    CAIRN_COMMAND_ADD,
    CAIRN_COMMAND_REMOVE,
    CAIRN_COMMAND_SET
} cairn_command_kind;

/* A handle that a command has no use for is zero. */
typedef struct cairn_command {
    cairn_command_kind kind;
    uint32_t size; /* Of a value. */
    cairn_entity entity;
    cairn_entity first; /* Of a part, or else the parent. */
    cairn_entity second;
    /* A value, a name, or a cairn_entity_desc that says more than the parent. */
    void *data;
    /* Of a value. NULL once the value is destroyed for its type's sake. */
    const cairn_type *type;
} cairn_command;

/* The commands of one merge. */
typedef struct cairn_command_list {
    CAIRN_ARRAY(cairn_command) commands;
    cairn_arena memory;
    uint32_t spawn_count;
    uint32_t ticket;  /* The generation of its staged handles, which no other list has. */
    bool owns_memory; /* One of the values does. */
    cairn_status status;
} cairn_command_list;

struct cairn_stage {
    cairn_dependent dependent; /* First, so that it leads to the stage. */
    cairn_allocator allocator;
    cairn_command_list recording;
    /* It changes places with `recording` for a merge, so that what the merge sets off can record.
     */
    cairn_command_list merging;
    bool is_merging;
    CAIRN_ARRAY(cairn_entity) spawned; /* By the last merge, in order. Zero where it skipped. */
    uint32_t spawned_ticket;
    cairn_error error;
};

/* A staged handle's index is this plus its place among the spawns, so no entity has it. */
#define CAIRN_FIRST_STAGED_INDEX (CAIRN_MAX_ENTITY_INDEX + 1)

static inline bool cairn_is_staged(cairn_entity entity) {
    return cairn_index_of(entity) >= CAIRN_FIRST_STAGED_INDEX;
}

/* Whether a staged handle is one of the first `count` with that ticket. */
static inline bool cairn_staged_is_among(cairn_entity entity, uint32_t ticket, size_t count) {
    return cairn_entity_generation(entity) == ticket &&
           cairn_index_of(entity) - CAIRN_FIRST_STAGED_INDEX < count;
}

/* Destroys the list's values and starts it afresh, keeping its room. The world is alive. */
void cairn_command_list_reset(cairn_stage *stage, cairn_command_list *list);

/* Fails in the stage's error if its world has been freed. */
cairn_status cairn_stage_require_world(cairn_stage *stage);

#endif
