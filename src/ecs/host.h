/* The built-in world's side of the host interface. */
#ifndef CAIRN_ECS_HOST_H
#define CAIRN_ECS_HOST_H

#include "ecs/world.h"

/* Each fills in its share of the functions. */
void cairn_host_offer_reading(cairn_host *host);
void cairn_host_offer_writing(cairn_host *host);
void cairn_host_offer_watching(cairn_host *host);
void cairn_host_offer_observing(cairn_host *host);
void cairn_host_offer_editing(cairn_host *host);
void cairn_host_offer_rewinding(cairn_host *host);

/* NULL if the host is that of another ECS. */
cairn_world *cairn_host_built_in_world(const cairn_host *host);

void cairn_host_end_watches(cairn_world *world);

/* Visits living entities in runs of neighbouring rows. With `chosen`, a batch has just those
 * columns, which each entity has; with NULL it has all. */
cairn_status cairn_host_visit_runs(cairn_world *world, const cairn_batch *chosen,
                                   const cairn_entity *entities, size_t count,
                                   cairn_batch_fn *visit, void *context, cairn_error *error);

static inline cairn_part_key cairn_key_of_column(const cairn_column *column) {
    return cairn_key_with_mark(cairn_key_of_part(column->part), column->mark);
}

#endif
