/* Keeping the handles of content apart from all others, while a ring of checkpoints is in use.
 *
 * An index that content has had goes only to content, the lowest first, so no local entity can be
 * in the way of one that returns, and the indexes of content rank alike on every peer. Generations
 * come from one counter, which is thus all that a checkpoint needs to keep. */
#ifndef CAIRN_ECS_SHARING_H
#define CAIRN_ECS_SHARING_H

#include "ecs/world.h"

cairn_status cairn_sharing_start(cairn_world *world);
void cairn_sharing_stop(cairn_world *world);

/* Makes room for the indexes below `capacity`, if it is on. False if there is no memory. */
bool cairn_sharing_reserve(cairn_world *world, uint32_t capacity);

/* Below, it is on. */

/* As cairn_store_take, for content. There is room for a new index. */
uint32_t cairn_sharing_take(cairn_world *world);

bool cairn_sharing_has(const cairn_world *world, uint32_t entity);
void cairn_sharing_set(cairn_world *world, uint32_t entity, bool is_shared);

/* Says whether a shared index is free. */
void cairn_sharing_set_spare(cairn_world *world, uint32_t entity, bool is_spare);

#endif
