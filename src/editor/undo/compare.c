/* Turning a capture into the patch that leads back to the shadow. */
#include "editor/undo/compare.h"

#include "editor/undo/latest.h"
#include "editor/undo/order.h"
#include "editor/undo/patch.h"

typedef struct comparison {
    const cairn_shadow *shadow;
    unsigned spared;
    cairn_error *error;
    cairn_buffer parts;
    cairn_buffer order;
    cairn_buffer value;
} comparison;

/* ---- Parts ---- */

static bool is_spared(const comparison *self, unsigned flags) {
    return (flags & CAIRN_HELD_EPHEMERAL) ||
           ((flags & CAIRN_HELD_LATEST_ONLY) && (self->spared & CAIRN_SPARE_LATEST_ONLY));
}

static cairn_status differs_in_synced_members(comparison *self, const cairn_held_part *wanted,
                                              const cairn_held_part *current, bool *differs) {
    const cairn_host *host = self->shadow->host;
    cairn_entity type = 0;
    CAIRN_TRY(host->find_ids(host->world, cairn_held_part_type(current), 1, &type, self->error));
    const cairn_layout *layout = cairn_host_describe(host, type).layout;
    if (layout) {
        self->value.size = 0;
        cairn_keep_latest_members(layout, wanted->value, current->value, &self->value);
        *differs = !cairn_bytes_equal(cairn_buffer_bytes(&self->value), current->value);
    }
    return cairn_buffer_status(&self->value, self->error);
}

static cairn_status compare_values(comparison *self, cairn_held_part wanted,
                                   const cairn_held_part *current) {
    if (is_spared(self, wanted.flags | (current->flags & CAIRN_HELD_EPHEMERAL))) {
        return CAIRN_OK;
    }
    bool is_renewed = (current->flags & CAIRN_HELD_RENEWED) != 0;
    bool is_retyped = ((wanted.flags ^ current->flags) & CAIRN_HELD_VALUE) != 0;
    bool differs = is_renewed || is_retyped || !cairn_bytes_equal(wanted.value, current->value);
    if (is_renewed || is_retyped || !(self->spared & CAIRN_SPARE_LATEST_ONLY)) {
        wanted.flags &= (uint8_t)~CAIRN_HELD_LATEST_MEMBERS;
    }
    if (differs && (wanted.flags & CAIRN_HELD_LATEST_MEMBERS)) {
        CAIRN_TRY(differs_in_synced_members(self, &wanted, current, &differs));
    }
    if (is_retyped) {
        cairn_held_part_write(&(cairn_held_part){.name = wanted.name, .flags = CAIRN_HELD_ABSENT},
                              &self->parts);
    }
    if (differs) {
        cairn_held_part_write(&wanted, &self->parts);
    }
    return CAIRN_OK;
}

static void write_addition(comparison *self, cairn_held_part part) {
    part.flags &= (uint8_t)~CAIRN_HELD_LATEST_MEMBERS;
    cairn_held_part_write(&part, &self->parts);
}

static cairn_status compare_parts(comparison *self, cairn_bytes wanted, cairn_bytes current) {
    cairn_held_part ours;
    cairn_held_part theirs;
    bool has_ours = cairn_held_part_take(&wanted, &ours);
    bool has_theirs = cairn_held_part_take(&current, &theirs);
    while (has_ours || has_theirs) {
        int order = has_ours && has_theirs ? memcmp(&ours.name, &theirs.name, sizeof ours.name)
                                           : has_theirs - has_ours;
        if (order == 0) {
            CAIRN_TRY(compare_values(self, ours, &theirs));
        } else if (order < 0 && !is_spared(self, ours.flags)) {
            write_addition(self, ours);
        } else if (order > 0 && !is_spared(self, theirs.flags)) {
            cairn_held_part_write(
                &(cairn_held_part){.name = theirs.name, .flags = CAIRN_HELD_ABSENT}, &self->parts);
        }
        if (order <= 0) {
            has_ours = cairn_held_part_take(&wanted, &ours);
        }
        if (order >= 0) {
            has_theirs = cairn_held_part_take(&current, &theirs);
        }
    }
    return CAIRN_OK;
}

/* ---- Entities ---- */

/* Writes a record with the parts and the order that have been gathered, unless it says nothing. */
static void write_record(comparison *self, const cairn_entity_state *state, unsigned actions,
                         cairn_buffer *patch) {
    cairn_patch_record record = {.head = {state->id, state->parent, state->handle, state->layout,
                                          (uint8_t)actions, state->origin},
                                 .parts = cairn_buffer_bytes(&self->parts),
                                 .order = cairn_buffer_bytes(&self->order)};
    if (actions & ~(unsigned)CAIRN_PATCH_DELETE) {
        record.name = cairn_state_name(state);
    }
    if (actions || record.parts.size || record.order.size) {
        cairn_patch_write(&record, patch);
    }
    self->parts.size = 0;
    self->order.size = 0;
}

static void write_creation(comparison *self, const cairn_entity_state *state, cairn_buffer *patch) {
    cairn_bytes parts = cairn_state_parts(state);
    for (cairn_held_part part; cairn_held_part_take(&parts, &part);) {
        if (!(part.flags & CAIRN_HELD_EPHEMERAL)) {
            write_addition(self, part);
        }
    }
    if (state->order) {
        cairn_order_compare(self->shadow, state->order, NULL, &self->order);
    }
    write_record(self, state, CAIRN_PATCH_CREATE, patch);
}

static cairn_status write_change(comparison *self, unsigned flags, const cairn_entity_state *wanted,
                                 const cairn_entity_state *current, cairn_buffer *patch) {
    unsigned actions = 0;
    if ((flags & CAIRN_SLOT_PARENT_RENEWED) || !cairn_id_equal(&wanted->parent, &current->parent)) {
        actions |= CAIRN_PATCH_MOVE;
    }
    if (wanted->origin != current->origin ||
        !cairn_bytes_equal(cairn_state_name(wanted), cairn_state_name(current))) {
        actions |= CAIRN_PATCH_RENAME;
    }
    CAIRN_TRY(compare_parts(self, cairn_state_parts(wanted), cairn_state_parts(current)));
    const cairn_child_order *order = flags & CAIRN_SLOT_CHILD_RENEWED ? NULL : current->order;
    if (wanted->order && wanted->order != order) {
        cairn_order_compare(self->shadow, wanted->order, order, &self->order);
    }
    write_record(self, wanted, actions, patch);
    return CAIRN_OK;
}

static bool is_shared(const cairn_entity_state *state) {
    return state && state->origin != CAIRN_ORIGIN_LOCAL;
}

/* `flags` are those of the slot that both states, either of which may be NULL, are of. */
static cairn_status compare_states(comparison *self, unsigned flags,
                                   const cairn_entity_state *wanted,
                                   const cairn_entity_state *current, cairn_buffer *patch) {
    if (wanted && current && !(flags & CAIRN_SLOT_RENEWED) &&
        cairn_id_equal(&wanted->id, &current->id)) {
        return is_shared(wanted) || is_shared(current)
                   ? write_change(self, flags, wanted, current, patch)
                   : CAIRN_OK;
    }
    if (is_shared(current)) {
        write_record(self, current, CAIRN_PATCH_DELETE, patch);
    }
    if (is_shared(wanted)) {
        write_creation(self, wanted, patch);
    }
    return CAIRN_OK;
}

/* The slot's fresh state, or NULL if that is of a new entity which is to stay. */
static const cairn_entity_state *fresh_state(const comparison *self,
                                             const cairn_shadow_slot *slot) {
    const cairn_entity_state *fresh = slot->fresh;
    bool is_new = fresh && !(slot->flags & CAIRN_SLOT_RENEWED) &&
                  !(slot->state && slot->state->handle == fresh->handle);
    bool stays =
        is_new && (self->spared & CAIRN_SPARE_SUPPLIED) && fresh->origin != CAIRN_ORIGIN_CONTENT;
    return stays ? NULL : fresh;
}

static cairn_status compare_slot(comparison *self, const cairn_shadow_slot *slot,
                                 cairn_buffer *patch, size_t *inverse_size) {
    const cairn_entity_state *fresh = fresh_state(self, slot);
    if (inverse_size) {
        size_t size = patch->size;
        CAIRN_TRY(compare_states(self, slot->flags, fresh, slot->state, patch));
        *inverse_size += patch->size - size;
        cairn_buffer_roll_back(patch, size);
    }
    CAIRN_TRY(compare_states(self, slot->flags, slot->state, fresh, patch));
    return self->parts.failed || self->order.failed ? CAIRN_FAIL_MEMORY(self->error)
                                                    : cairn_buffer_status(patch, self->error);
}

cairn_status cairn_shadow_compare(const cairn_shadow *shadow, unsigned spared, cairn_buffer *patch,
                                  size_t *inverse_size, cairn_error *error) {
    cairn_buffer empty = {.allocator = shadow->host->allocator};
    comparison self = {shadow, spared, error, empty, empty, empty};
    if (inverse_size) {
        *inverse_size = 0;
    }
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < shadow->pending.count; i++) {
        const cairn_shadow_slot *slot = &shadow->slots.items[shadow->pending.items[i]];
        if (slot->fresh != slot->state) {
            status = compare_slot(&self, slot, patch, inverse_size);
        }
    }
    cairn_buffer_free(&self.parts);
    cairn_buffer_free(&self.order);
    cairn_buffer_free(&self.value);
    return status;
}
