/* Telling the world's watches what may have changed. None of these can fail. */
#ifndef CAIRN_ECS_TRACKING_H
#define CAIRN_ECS_TRACKING_H

#include "ecs/world.h"

/* Anything about the entity. */
void cairn_track_entity(cairn_world *world, uint32_t entity);

/* Any value in any row of the table, as after a query that may write. It costs the same for any
 * number of rows. */
void cairn_track_table(cairn_world *world, cairn_table *table);

#endif
