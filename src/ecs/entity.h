/* Making entities. No trait acts on those that are made here. */
#ifndef CAIRN_ECS_ENTITY_H
#define CAIRN_ECS_ENTITY_H

#include "ecs/world.h"

typedef struct cairn_spawn_desc {
    uint32_t parent;
    cairn_bytes name;   /* None if `data` is NULL. */
    const cairn_id *id; /* Free, and not in the world's own array, which may move. */
    cairn_origin origin;
} cairn_spawn_desc;

/* Makes an entity without parts, as the last child of its parent. */
cairn_status cairn_spawn(cairn_world *world, const cairn_spawn_desc *desc, uint32_t *entity);

/* The same, under the handle of a deleted entity if no living entity has its index, and else under
 * a new one. When it dies again, its index goes on from the highest generation that it has had. The
 * name has a terminator. An index that the open transaction has
 * vacated is taken only if no type is involved, and its last entity was no tag or relationship. */
cairn_status cairn_spawn_again(cairn_world *world, const cairn_spawn_desc *desc,
                               cairn_entity handle, bool for_type, uint32_t *entity);

/* Makes unnamed content with the next ids. A failure may leave the first of them made. */
cairn_status cairn_spawn_many(cairn_world *world, uint32_t parent, size_t count,
                              cairn_entity *handles);

/* Finds the child of that name, or makes it with the id that derives from the name. */
cairn_status cairn_spawn_named(cairn_world *world, uint32_t parent, cairn_bytes name,
                               cairn_origin origin, uint32_t *entity);

/* The same for each step of a path. A failure may leave the first steps made. */
cairn_status cairn_spawn_path(cairn_world *world, const char *path, cairn_origin origin,
                              uint32_t *entity);

/* A built-in entity stays built in, and one with the tag CAIRN_LOCAL stays local. */
cairn_status cairn_set_origin(cairn_world *world, uint32_t entity, cairn_origin origin);

#endif
