/* The shapes that are one world. */
#include "../workload.h"
#include "scale.h"

void scale_entities(size_t size) {
    scale_start();
    bench_world world = bench_world_new(size);
    scale_stop("create", size);
    bench_require(cairn_entity_location(world.world, world.entities[0]).row_count == size,
                  "the world lacks entities");
    bench_world_free(&world);
}
