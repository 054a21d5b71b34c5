/* The built-in world's side of the host interface. */
#ifndef CAIRN_ECS_HOST_H
#define CAIRN_ECS_HOST_H

#include "ecs/world.h"

/* Each fills in its half of the functions. */
void cairn_host_offer_reading(cairn_host *host);
void cairn_host_offer_writing(cairn_host *host);

/* Visits living entities in runs of neighbouring rows. With `chosen`, a batch has just those
 * columns, which each entity has; with NULL it has all. */
cairn_status cairn_host_visit_runs(cairn_world *world, const cairn_batch *chosen,
                                   const cairn_entity *entities, size_t count,
                                   cairn_batch_fn *visit, void *context, cairn_error *error);

static inline cairn_part_key cairn_key_of_column(const cairn_column *column) {
    cairn_part_key key =
        cairn_key_of(cairn_index_of(column->part.first), cairn_index_of(column->part.second));
    return cairn_key_with_mark(key, column->mark);
}

#endif
