/* The life of an adapter. */
#include "ids.h"
#include "journal.h"

#include "cairn/world.h"

static adapter *make_adapter(ecs_world_t *world, const cairn_flecs_desc *desc, uint64_t seed) {
    adapter *self = cairn_flecs_allocate(1, sizeof *self);
    self->world = world;
    self->desc = *desc;
    self->type_epoch = 1;
    self->ids.prefix = desc->id_seed ? desc->id_seed : seed;
    self->ids.local_prefix = hash_word(seed, self->ids.prefix);
    ecs_map_t *maps[] = {&self->families, &self->flat_memory[0], &self->flat_memory[1],
                         &self->types,    &self->strings,        &self->mirrors_by_table,
                         &self->queried,  &self->prelude};
    for (size_t i = 0; i < COUNT(maps); i++) {
        ecs_map_init(maps[i], NULL);
    }
    cairn_host *host = &self->host;
    *host = CAIRN_DESC(cairn_host, .world = self, .allocator = cairn_flecs_allocator());
    cairn_flecs_offer_reading(host);
    cairn_flecs_offer_transactions(host);
    cairn_flecs_offer_entities(host);
    cairn_flecs_offer_parts(host);
    cairn_flecs_offer_declaring(host);
    cairn_flecs_offer_watching(host);
    cairn_flecs_offer_observing(host);
    cairn_flecs_offer_rewinding(host);
    return self;
}

void cairn_flecs_release(adapter *self) {
    if (--self->users) {
        return;
    }
    for (size_t i = 0; i < self->mirrors.count; i++) {
        cairn_flecs_free_mirror(self->mirrors.items[i]);
    }
    cairn_flecs_free_types(self);
    cairn_flecs_free_all(&self->record_pages);
    cairn_flecs_free_all(&self->side_pages);
    cairn_flecs_free_all(&self->cells.chunks);
    cairn_flecs_free_all(&self->scratch.chunks);
    ecs_map_fini(&self->prelude);
    ecs_map_fini(&self->queried);
    ecs_map_fini(&self->families);
    ecs_map_fini(&self->flat_memory[0]);
    ecs_map_fini(&self->flat_memory[1]);
    ecs_map_fini(&self->mirrors_by_table);
    FREE_LIST(&self->mirrors);
    FREE_LIST(&self->strays);
    FREE_LIST(&self->side_traits);
    FREE_LIST(&self->side_owners);
    FREE_LIST(&self->watches);
    FREE_LIST(&self->keepers.all);
    FREE_LIST(&self->keepers.bereft);
    FREE_LIST(&self->listeners);
    FREE_LIST(&self->ids.newcomers);
    FREE_LIST(&self->ids.restated);
    FREE_LIST(&self->ids.unpublished);
    ecs_os_free(self->ids.slots);
    ecs_os_free(self);
}

static ecs_entity_t find_id_component(const ecs_world_t *world) {
    ecs_entity_t module = ecs_lookup_child(world, 0, "sync");
    return module ? ecs_lookup_child(world, module, "Id") : 0;
}

cairn_status cairn_flecs_find(const ecs_world_t *world, adapter **found, cairn_error *error) {
    ecs_entity_t id = world ? find_id_component(world) : 0;
    *found = id ? cairn_flecs_adapter_of(ecs_get_type_info(world, id)) : NULL;
    return *found ? CAIRN_OK
                  : FAIL(error, CAIRN_ERROR_STATE, NOWHERE,
                         "the world is not attached: call cairn_flecs_attach first");
}

static const char *fault_of(const ecs_world_t *world, const cairn_flecs_desc *desc, uint64_t seed) {
    ecs_entity_t module = ecs_lookup_child(world, 0, "sync");
    if (!ecs_get_type_info(world, ecs_id(EcsStruct))) {
        return "the world lacks Flecs's meta module: use ecs_init, or import FlecsMeta";
    }
    if (module && (find_id_component(world) || ecs_owns(world, module, EcsComponent))) {
        return "the world has an entity 'sync' of its own, and Cairn needs that name";
    }
    if (desc->tag &&
        (!is_alive(world, desc->tag) || ecs_owns_id(world, desc->tag, EcsDontFragment))) {
        return "the tag is not alive, or is DontFragment";
    }
    return seed || desc->id_seed ? NULL
                                 : "this platform has no source of randomness, so give an id_seed";
}

cairn_status cairn_flecs_attach(ecs_world_t *world, const cairn_flecs_desc *desc,
                                const cairn_host **host, cairn_error *error) {
    if (!world || !host) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "the world or the result is NULL");
    }
    *host = NULL;
    adapter *self = NULL;
    if (cairn_flecs_find(world, &self, NULL) == CAIRN_OK) {
        *host = desc ? NULL : &self->host;
        return desc ? FAIL(error, CAIRN_ERROR_STATE, NOWHERE,
                           "the world is attached already, so it takes no descriptor")
                    : CAIRN_OK;
    }
    cairn_flecs_desc local;
    uint64_t seed = cairn_id_random_seed();
    TRY(cairn_flecs_read_desc(desc, &local, sizeof local, error));
    TRY(cairn_flecs_require_immediate(world, error));
    const char *fault = fault_of(world, &local, seed);
    if (fault) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "%s", fault);
    }
    cairn_world *model = NULL;
    TRY(cairn_world_new(
        &CAIRN_DESC(cairn_world_desc, .allocator = cairn_flecs_allocator(), .id_seed = 1), &model,
        error));
    self = make_adapter(world, &local, seed);
    cairn_status status = cairn_flecs_make_module(self, cairn_world_host(model), error);
    cairn_world_free(model);
    TRY(status);
    cairn_flecs_note_bare_entities(self);
    cairn_flecs_claim_for_program(self, local.tag);
    *host = &self->host;
    return CAIRN_OK;
}

cairn_status cairn_flecs_end_prelude(ecs_world_t *world, cairn_error *error) {
    adapter *self = NULL;
    TRY(cairn_flecs_find(world, &self, error));
    TRY(cairn_flecs_require_immediate(world, error));
    TRY(cairn_flecs_survey(self, false, error));
    ecs_entities_t all = ecs_get_entities(world);
    for (int32_t i = 0; i < all.alive_count; i++) {
        const record *item = cairn_flecs_living(self, all.ids[i]);
        if (item && item->origin == CAIRN_ORIGIN_CONTENT && (item->flags & RECORD_COMPONENT)) {
            cairn_flecs_claim_for_program(self, all.ids[i]);
        }
    }
    for (int32_t i = 0; i < all.alive_count; i++) {
        record *item = cairn_flecs_living(self, all.ids[i]);
        if (item && item->origin == CAIRN_ORIGIN_CONTENT &&
            !cairn_flecs_is_singleton(self, item->entity)) {
            item->origin = CAIRN_ORIGIN_OUTSIDE;
            (void)ecs_map_ensure(&self->prelude, item->entity);
            cairn_flecs_note(self, item->entity, false);
        }
    }
    return CAIRN_OK;
}

bool cairn_flecs_is_writing(const ecs_world_t *world) {
    adapter *self = NULL;
    return cairn_flecs_find(world, &self, NULL) == CAIRN_OK && (self->open || self->is_announcing);
}

cairn_id cairn_flecs_entity_id(ecs_world_t *world, cairn_entity entity) {
    adapter *self = NULL;
    if (cairn_flecs_find(world, &self, NULL) != CAIRN_OK || !is_alive(world, entity)) {
        return (cairn_id){{0}};
    }
    /* Under a ring, an id that was handed out alone would depend on who had asked. */
    if (self->ids.restated.count || (self->has_ring && record_at(self, entity)->entity != entity)) {
        (void)self->host.refresh(self, NULL);
    }
    record *item = cairn_flecs_living(self, entity);
    if (item && self->ids.component) {
        (void)cairn_flecs_adopt_id(self, item);
    }
    cairn_flecs_publish_ids(self);
    return item ? item->id : (cairn_id){{0}};
}

cairn_entity cairn_flecs_entity_find(ecs_world_t *world, const cairn_id *id) {
    adapter *self = NULL;
    if (cairn_flecs_find(world, &self, NULL) != CAIRN_OK) {
        return 0;
    }
    /* An id that a name or the program's component gives is known only after a survey. */
    ecs_entity_t entity = cairn_flecs_find_id(self, id);
    if (!entity && self->host.refresh(self, NULL) == CAIRN_OK) {
        entity = cairn_flecs_find_id(self, id);
    }
    return entity;
}
