/* The entities that queries name. Flecs aborts if one of them is deleted. */
#include "journal.h"

static void note_terms(adapter *self, const ecs_query_t *query) {
    for (int32_t i = 0; query && i < query->term_count; i++) {
        ecs_id_t id = query->terms[i].id;
        (void)ecs_map_ensure(&self->queried, ECS_IS_PAIR(id) ? ECS_PAIR_FIRST(id) : (uint32_t)id);
        (void)ecs_map_ensure(&self->queried, (uint32_t)id);
    }
}

static void note_queries(adapter *self) {
    ecs_world_t *world = self->world;
    entity_list owners = {0};
    ecs_map_clear(&self->queried);
    cairn_flecs_list_owners(world, ecs_pair_t(EcsPoly, EcsQuery), &owners);
    for (; owners.count; owners.count--) {
        note_terms(self, ecs_query_get(world, owners.items[owners.count - 1]));
    }
    cairn_flecs_list_owners(world, ecs_pair_t(EcsPoly, EcsObserver), &owners);
    for (; owners.count; owners.count--) {
        const ecs_observer_t *observer = ecs_observer_get(world, owners.items[owners.count - 1]);
        note_terms(self, observer ? observer->query : NULL);
    }
    FREE_LIST(&owners);
}

bool cairn_flecs_is_queried(adapter *self, ecs_entity_t entity) {
    transaction *open = self->open;
    if (open && !open->knows_queried) {
        open->knows_queried = true;
        note_queries(self);
    }
    return open && ecs_map_get(&self->queried, (uint32_t)entity);
}
