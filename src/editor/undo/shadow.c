/* Keeping track of which states in a shadow are out of date. */
#include "editor/undo/shadow.h"

#include "base/error.h"
#include "base/hash.h"
#include "host/access.h"
#include "host/identity.h"
#include "schema/layout.h"

enum {
    CAPTURE_FLAGS = CAIRN_SLOT_RENEWED | CAIRN_SLOT_PARENT_RENEWED | CAIRN_SLOT_CHILD_RENEWED
};

/* ---- Slots ---- */

static uint32_t hash_of(cairn_entity entity) {
    return cairn_hash_integer((uint32_t)entity);
}

static bool is_alive(const cairn_shadow *shadow, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(shadow->host, entity);
    return !cairn_id_is_none(&info.id);
}

static void make_pending(cairn_shadow *shadow, cairn_shadow_slot *slot, unsigned flags) {
    if (!(slot->flags & CAIRN_SLOT_PENDING)) {
        shadow->pending.items[shadow->pending.count++] = (uint32_t)(slot - shadow->slots.items);
    }
    slot->flags |= (uint8_t)(CAIRN_SLOT_PENDING | flags);
}

cairn_shadow_slot *cairn_shadow_find(const cairn_shadow *shadow, cairn_entity entity) {
    cairn_index_search search = cairn_index_find(&shadow->slots_by_index, hash_of(entity));
    for (uint32_t item; cairn_index_next(&shadow->slots_by_index, &search, &item);) {
        if ((uint32_t)shadow->slots.items[item].handle == (uint32_t)entity) {
            return &shadow->slots.items[item];
        }
    }
    return NULL;
}

cairn_shadow_slot *cairn_shadow_ensure(cairn_shadow *shadow, cairn_entity entity) {
    cairn_shadow_slot *slot = cairn_shadow_find(shadow, entity);
    if (slot) {
        return slot;
    }
    const cairn_allocator *allocator = &shadow->host->allocator;
    size_t count = shadow->slots.count;
    if (!CAIRN_RESERVE(allocator, &shadow->slots, 1) ||
        !CAIRN_RESERVE(allocator, &shadow->pending, count + 1 - shadow->pending.count) ||
        !cairn_index_add(allocator, &shadow->slots_by_index, hash_of(entity), (uint32_t)count)) {
        return NULL;
    }
    slot = &shadow->slots.items[shadow->slots.count++];
    *slot = (cairn_shadow_slot){.handle = entity};
    make_pending(shadow, slot, CAIRN_SLOT_RESTRUCTURED);
    return slot;
}

/* ---- Surveying ---- */

typedef struct survey {
    cairn_shadow *shadow;
    cairn_error *error;
    bool doubts_all;
} survey;

static cairn_status note_changes(void *context, const cairn_entity *entities, size_t count,
                                 bool values_only) {
    const survey *self = context;
    for (size_t i = 0; i < count; i++) {
        cairn_shadow_slot *slot = cairn_shadow_ensure(self->shadow, entities[i]);
        if (!slot) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
        if (slot->handle != entities[i] && is_alive(self->shadow, entities[i])) {
            slot->handle = entities[i];
        }
        make_pending(self->shadow, slot, values_only ? 0 : CAIRN_SLOT_RESTRUCTURED);
    }
    return CAIRN_OK;
}

/* For a new id, layout or Sync mode. Each changes the encoding of entities that no watch reports,
 * and is too rare to keep an index for. */
static void doubt_all(survey *self) {
    cairn_shadow *shadow = self->shadow;
    for (size_t i = 0; !self->doubts_all && i < shadow->slots.count; i++) {
        make_pending(shadow, &shadow->slots.items[i], 0);
    }
    self->doubts_all = true;
}

static void mark_renewed(cairn_shadow *shadow, cairn_entity entity) {
    cairn_shadow_slot *slot = cairn_shadow_find(shadow, entity);
    cairn_entity parent = cairn_host_describe(shadow->host, entity).parent;
    cairn_shadow_slot *above = parent ? cairn_shadow_find(shadow, parent) : NULL;
    shadow->has_renewals = true;
    if (slot) {
        make_pending(shadow, slot, CAIRN_SLOT_RENEWED | CAIRN_SLOT_RESTRUCTURED);
    }
    if (above) {
        make_pending(shadow, above, CAIRN_SLOT_CHILD_RENEWED);
    }
}

/* The slot's old state is of an entity that is gone, or that has another id. */
static cairn_status survey_vanished(survey *self, cairn_shadow_slot *slot) {
    cairn_shadow *shadow = self->shadow;
    slot->flags &= (uint8_t)~CAIRN_SLOT_KNOWS_SYNC;
    for (const cairn_mention *mention = slot->mentions; mention; mention = mention->next) {
        make_pending(shadow, &shadow->slots.items[mention->owner], 0);
    }
    if (is_alive(shadow, slot->state->handle)) {
        doubt_all(self);
    }
    const cairn_host *host = shadow->host;
    cairn_entity successor = 0;
    CAIRN_TRY(host->find_ids(host->world, &slot->state->id, 1, &successor, self->error));
    if (successor) {
        mark_renewed(shadow, successor);
    }
    return CAIRN_OK;
}

static cairn_status survey_layout(survey *self, const cairn_entity_state *state,
                                  const cairn_layout *layout) {
    const cairn_layout *kept = NULL;
    if (layout) {
        CAIRN_TRY(cairn_kept_layouts_add(&self->shadow->layouts, layout, &kept, self->error));
    }
    if (kept != state->layout) {
        doubt_all(self);
        if (!kept || !state->layout || !cairn_layout_same_shape(kept, state->layout)) {
            mark_renewed(self->shadow, state->handle);
        }
    }
    return CAIRN_OK;
}

static cairn_status survey_sync_mode(survey *self, cairn_shadow_slot *slot) {
    const cairn_shadow *shadow = self->shadow;
    cairn_sync_mode mode = CAIRN_SYNC_SYNCED;
    CAIRN_TRY(cairn_sync_mode_of(shadow->host, shadow->known, slot->handle, &mode, self->error));
    if (mode != slot->sync) {
        doubt_all(self);
        slot->sync = (uint8_t)mode;
    }
    return CAIRN_OK;
}

static cairn_status survey_slot(survey *self, cairn_shadow_slot *slot) {
    const cairn_entity_state *state = slot->state;
    if (!state) {
        slot->flags &= (uint8_t)~CAIRN_SLOT_KNOWS_SYNC;
        return CAIRN_OK;
    }
    cairn_entity_info info = cairn_host_describe(self->shadow->host, state->handle);
    if (!cairn_id_is_none(&info.id)) {
        slot->handle = state->handle;
    }
    if (!cairn_id_equal(&info.id, &state->id)) {
        return survey_vanished(self, slot);
    }
    CAIRN_TRY(survey_layout(self, state, info.layout));
    return slot->flags & CAIRN_SLOT_KNOWS_SYNC ? survey_sync_mode(self, slot) : CAIRN_OK;
}

cairn_status cairn_shadow_survey(cairn_shadow *shadow, cairn_error *error) {
    const cairn_host *host = shadow->host;
    survey self = {shadow, error, false};
    CAIRN_TRY(host->changes(host->world, shadow->watch, note_changes, &self, error));
    for (size_t i = 0; i < shadow->pending.count; i++) {
        CAIRN_TRY(survey_slot(&self, &shadow->slots.items[shadow->pending.items[i]]));
    }
    return CAIRN_OK;
}

/* ---- Committing ---- */

static void link_mentions(cairn_shadow *shadow, cairn_entity_state *state) {
    for (size_t i = 0; state && i < state->mention_count; i++) {
        cairn_mention *mention = &state->mentions[i];
        cairn_mention **first = &shadow->slots.items[mention->target].mentions;
        mention->previous = NULL;
        mention->next = *first;
        if (*first) {
            (*first)->previous = mention;
        }
        *first = mention;
    }
}

static void unlink_mentions(cairn_shadow *shadow, const cairn_entity_state *state) {
    for (size_t i = 0; state && i < state->mention_count; i++) {
        const cairn_mention *mention = &state->mentions[i];
        if (mention->next) {
            mention->next->previous = mention->previous;
        }
        if (mention->previous) {
            mention->previous->next = mention->next;
        } else {
            shadow->slots.items[mention->target].mentions = mention->next;
        }
    }
}

/* Frees all of `state` that `kept` does not share. Either may be NULL. */
static void free_state(const cairn_shadow *shadow, cairn_entity_state *state,
                       const cairn_entity_state *kept) {
    if (!state || state == kept) {
        return;
    }
    if (!kept || kept->order != state->order) {
        cairn_deallocate(&shadow->host->allocator, state->order);
    }
    cairn_deallocate(&shadow->host->allocator, state);
}

void cairn_shadow_commit(cairn_shadow *shadow) {
    for (size_t i = 0; i < shadow->pending.count; i++) {
        cairn_shadow_slot *slot = &shadow->slots.items[shadow->pending.items[i]];
        if (slot->fresh != slot->state) {
            unlink_mentions(shadow, slot->state);
            free_state(shadow, slot->state, slot->fresh);
            slot->state = slot->fresh;
            link_mentions(shadow, slot->state);
        }
        slot->fresh = NULL;
        slot->flags &= CAIRN_SLOT_KNOWS_SYNC;
    }
    shadow->pending.count = 0;
    shadow->has_renewals = false;
}

void cairn_shadow_abandon(cairn_shadow *shadow) {
    for (size_t i = 0; i < shadow->pending.count; i++) {
        cairn_shadow_slot *slot = &shadow->slots.items[shadow->pending.items[i]];
        free_state(shadow, slot->fresh, slot->state);
        slot->fresh = NULL;
        slot->flags &= (uint8_t)~CAPTURE_FLAGS;
    }
    shadow->has_renewals = false;
}

/* ---- Life ---- */

static cairn_status note_every_entity(cairn_shadow *shadow, cairn_error *error) {
    const cairn_host *host = shadow->host;
    size_t count = host->entities(host->world, NULL, 0);
    cairn_entity *entities = cairn_allocate(&host->allocator, count, sizeof *entities);
    if (!entities) {
        return CAIRN_FAIL_MEMORY(error);
    }
    (void)host->entities(host->world, entities, count);
    cairn_status status = note_changes(&(survey){shadow, error, false}, entities, count, false);
    cairn_deallocate(&host->allocator, entities);
    return status;
}

cairn_status cairn_shadow_start(cairn_shadow *shadow, const cairn_host *host,
                                const cairn_sync_entities *known, cairn_error *error) {
    *shadow = (cairn_shadow){
        .host = host,
        .known = known,
        .layouts = {.arena.allocator = host->allocator, .record.allocator = host->allocator}};
    cairn_id ordered_children = cairn_known_ids_derive(cairn_sha256_select()).ordered_children;
    CAIRN_TRY(host->find_ids(host->world, &ordered_children, 1, &shadow->ordered_children, error));
    CAIRN_TRY(host->watch(host->world, &shadow->watch, error));
    return note_every_entity(shadow, error);
}

void cairn_shadow_free(cairn_shadow *shadow) {
    const cairn_host *host = shadow->host;
    if (shadow->watch) {
        host->unwatch(host->world, shadow->watch);
    }
    for (size_t i = 0; i < shadow->slots.count; i++) {
        free_state(shadow, shadow->slots.items[i].state, NULL);
    }
    cairn_deallocate(&host->allocator, shadow->slots.items);
    cairn_deallocate(&host->allocator, shadow->pending.items);
    cairn_index_free(&host->allocator, &shadow->slots_by_index);
    cairn_kept_layouts_free(&shadow->layouts);
}
