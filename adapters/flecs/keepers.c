/* Keeping the handles of deleted content free for a rewind.
 *
 * Flecs hands the index of a deleted entity to the very next one, which may be a particle that no
 * rewind deletes. So under a ring a hidden entity, a keeper, takes the index at once and holds it
 * for as long as some checkpoint has the dead one. */
#include "ids.h"
#include "journal.h"

void cairn_flecs_note_id_loss(adapter *self, ecs_world_t *stage, ecs_entity_t entity) {
    keeper_store *keepers = &self->keepers;
    if (ecs_is_fini(self->world) || (self->open && self->open->is_rewinding) ||
        record_at(self, entity)->origin != CAIRN_ORIGIN_CONTENT) {
        return;
    }
    /* The event comes once Flecs has finished what it is doing. */
    PUSH(&keepers->bereft, entity);
    if (self->has_ring && keepers->bereft.count == 1) {
        ecs_enqueue(stage, &(ecs_event_desc_t){.event = keepers->home, .entity = keepers->home});
    }
}

static void keep_indexes(adapter *self) {
    keeper_store *keepers = &self->keepers;
    for (size_t i = 0; i < keepers->bereft.count; i++) {
        ecs_entity_t entity = keepers->bereft.items[i];
        ecs_entity_t holder = ecs_get_alive(self->world, (uint32_t)entity);
        if (holder == entity && record_at(self, entity)->entity == entity) {
            cairn_flecs_publish_later(self, record_at(self, entity));
        } else if (!holder && self->has_ring) {
            holder = (((entity >> 32) + 1) & UINT16_MAX) << 32 | (uint32_t)entity;
            ecs_make_alive(self->world, holder);
            ecs_add_pair(self->world, holder, EcsChildOf, keepers->home);
            PUSH(&keepers->all, (keeper){holder, keepers->newest_checkpoint});
        }
    }
    keepers->bereft.count = 0;
}

static void on_deleted(ecs_iter_t *event) {
    keep_indexes(event->ctx);
}

void cairn_flecs_make_keepers_home(adapter *self) {
    ecs_world_t *world = self->world;
    ecs_entity_t home = self->keepers.home = ecs_new_w_id(world, self->known.helper);
    ecs_add_pair(world, home, EcsChildOf, self->known.module);
    (void)ecs_observer_init(
        world,
        &(ecs_observer_desc_t){.entity = ecs_new_w_pair(world, EcsChildOf, self->known.module),
                               .query.terms = {{.id = EcsAny, .src.id = home}},
                               .events = {home},
                               .callback = on_deleted,
                               .ctx = self});
}

static void dismiss(adapter *self, ecs_entity_t entity) {
    if (is_alive(self->world, entity) &&
        ecs_get_parent(self->world, entity) == self->keepers.home) {
        ecs_delete(self->world, entity);
    }
}

ecs_entity_t cairn_flecs_reclaim_index(adapter *self, ecs_entity_t wanted) {
    dismiss(self, ecs_get_alive(self->world, (uint32_t)wanted));
    return ecs_get_alive(self->world, (uint32_t)wanted);
}

void cairn_flecs_review_keepers(adapter *self) {
    keeper_store *keepers = &self->keepers;
    if (cairn_flecs_require_immediate(self->world, NULL) != CAIRN_OK) {
        return;
    }
    keep_indexes(self);
    size_t kept = 0;
    for (size_t i = 0; i < keepers->all.count; i++) {
        keeper each = keepers->all.items[i];
        if (!self->has_ring || each.checkpoint < keepers->oldest_checkpoint) {
            dismiss(self, each.entity);
        } else if (ecs_is_alive(self->world, each.entity)) {
            keepers->all.items[kept++] = each;
        }
    }
    keepers->all.count = kept;
}
