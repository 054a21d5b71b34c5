/* Recording why a call on a world failed. */
#ifndef CAIRN_ECS_FAILURE_H
#define CAIRN_ECS_FAILURE_H

#include "ecs/table.h"

#define CAIRN_WORLD_FAIL_MEMORY(world) CAIRN_FAIL_MEMORY(&(world)->error)

/* As CAIRN_FAIL, with an entity's index and a part's key as the place. Either may be zero. */
#define CAIRN_WORLD_FAIL(world, entity, key, status, ...)                                          \
    (cairn_error_set(&(world)->error, (status), __VA_ARGS__),                                      \
     cairn_failure_locate((world), (entity), (key)), (status))

CAIRN_COLD void cairn_failure_locate(cairn_world *world, uint32_t entity, cairn_part_key key);

/* The same for another error than the world's. */
CAIRN_COLD void cairn_failure_locate_in(const cairn_world *world, uint32_t entity,
                                        cairn_part_key key, cairn_error *error);

/* Returns `status`, and copies the world's error to the caller's if it is a failure. */
cairn_status cairn_failure_export(const cairn_world *world, cairn_status status,
                                  cairn_error *error);

/* `role` is the handle's part in the call: "entity", "parent". */
static inline cairn_status cairn_require_alive(cairn_world *world, cairn_entity entity,
                                               const char *role) {
    if (CAIRN_LIKELY(cairn_is_alive(world, entity))) {
        return CAIRN_OK;
    }
    return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "the %s is not alive", role);
}

static inline cairn_status cairn_require_parent(cairn_world *world, cairn_entity parent) {
    return parent ? cairn_require_alive(world, parent, "parent") : CAIRN_OK;
}

static inline cairn_status cairn_require_part(cairn_world *world, cairn_part part) {
    CAIRN_TRY(
        cairn_require_alive(world, part.component, part.target ? "relationship" : "component"));
    return part.target ? cairn_require_alive(world, part.target, "target") : CAIRN_OK;
}

/* `entity` is the one that would come or go, or zero. */
static inline cairn_status cairn_require_unlocked(cairn_world *world, const cairn_table *table,
                                                  uint32_t entity) {
    if (CAIRN_LIKELY(!table->locks)) {
        return CAIRN_OK;
    }
    return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_STATE,
                            "a table cannot gain or lose a row while a query goes through it: "
                            "use a stage");
}

/* Refuses a built-in entity. `change` is what was tried: "deleted", "renamed". */
static inline cairn_status cairn_require_changeable(cairn_world *world, uint32_t entity,
                                                    const char *change) {
    if (CAIRN_LIKELY(!cairn_is_built_in(world, entity))) {
        return CAIRN_OK;
    }
    return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_ARGUMENT,
                            "a built-in entity cannot be %s", change);
}

#endif
