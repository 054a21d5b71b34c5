/* Encoding the pending entities of a shadow as they are now. */
#include "base/sort.h"
#include "editor/undo/codecs.h"
#include "editor/undo/patch.h"
#include "editor/undo/shadow.h"
#include "host/access.h"
#include "host/path.h"

enum {
    READ_BATCH = 256
};

typedef struct planned_column {
    cairn_held_part part;
    const cairn_codec *codec; /* NULL if no value is held. */
} planned_column;

typedef struct capture {
    cairn_shadow *shadow;
    const cairn_host *host;
    cairn_error *error;
    cairn_codecs codecs;

    /* The columns of the last batch. */
    uint64_t shape;
    CAIRN_ARRAY(planned_column) columns;
    CAIRN_ARRAY(uint32_t) sorted;
    bool is_ordered;

    /* The entity that is being encoded. */
    cairn_buffer parts;
    cairn_buffer value;
    CAIRN_ARRAY(uint32_t) targets; /* The slots that its values mention. */
    bool mentions_renewed;
    bool lacks_memory;
} capture;

static bool is_renewed(const cairn_shadow *shadow, cairn_entity entity) {
    const cairn_shadow_slot *slot =
        shadow->has_renewals && entity ? cairn_shadow_find(shadow, entity) : NULL;
    return slot && (slot->flags & CAIRN_SLOT_RENEWED);
}

/* ---- Columns ---- */

static cairn_status add_sync_flags(capture *self, cairn_entity entity, uint8_t *flags) {
    cairn_shadow_slot *slot = cairn_shadow_ensure(self->shadow, entity);
    if (!slot) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    if (!(slot->flags & CAIRN_SLOT_KNOWS_SYNC)) {
        cairn_sync_mode mode = CAIRN_SYNC_SYNCED;
        CAIRN_TRY(cairn_sync_mode_of(self->host, self->shadow->known, entity, &mode, self->error));
        slot->sync = (uint8_t)mode;
        slot->flags |= CAIRN_SLOT_KNOWS_SYNC;
    }
    *flags |= slot->sync == CAIRN_SYNC_LATEST_ONLY ? CAIRN_HELD_LATEST_ONLY : 0;
    *flags |= slot->sync == CAIRN_SYNC_EPHEMERAL ? CAIRN_HELD_EPHEMERAL : 0;
    return CAIRN_OK;
}

static cairn_status plan_column(capture *self, const cairn_column *column, planned_column *plan) {
    cairn_part part = column->part;
    *plan = (planned_column){.part.name = {cairn_host_describe(self->host, part.component).id,
                                           cairn_host_describe(self->host, part.target).id,
                                           (uint8_t)column->mark}};
    uint8_t *flags = &plan->part.flags;
    if (is_renewed(self->shadow, part.component) || is_renewed(self->shadow, part.target)) {
        *flags |= CAIRN_HELD_RENEWED;
    }
    CAIRN_TRY(add_sync_flags(self, part.component, flags));
    if (!column->type) {
        return CAIRN_OK;
    }
    *flags |= column->type == part.component ? CAIRN_HELD_FIRST_IS_TYPE : CAIRN_HELD_SECOND_IS_TYPE;
    CAIRN_TRY(add_sync_flags(self, column->type, flags));
    if (!(*flags & CAIRN_HELD_EPHEMERAL)) {
        cairn_type_codec codec;
        CAIRN_TRY(cairn_codecs_get(&self->codecs, self->host, column->type, &codec, self->error));
        plan->codec = codec.codec;
        *flags |= codec.has_latest_members ? CAIRN_HELD_LATEST_MEMBERS : 0;
    }
    return CAIRN_OK;
}

static cairn_bytes name_of_column(void *context, uint32_t column) {
    const planned_column *columns = context;
    return cairn_bytes_at(&columns[column].part.name, sizeof(cairn_part_name));
}

static cairn_status plan_columns(capture *self, const cairn_batch *batch) {
    const cairn_allocator *allocator = &self->host->allocator;
    size_t count = batch->column_count;
    if (!CAIRN_RESERVE(allocator, &self->columns, count) ||
        !CAIRN_RESERVE(allocator, &self->sorted, count)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    self->shape = batch->shape;
    self->is_ordered = false;
    for (size_t i = 0; i < count; i++) {
        const cairn_column *column = &batch->columns[i];
        CAIRN_TRY(plan_column(self, column, &self->columns.items[i]));
        self->is_ordered |= column->part.component == self->shadow->ordered_children &&
                            !column->part.target && column->mark == CAIRN_MARK_NONE;
    }
    return cairn_sort_numbers_by_key(allocator, self->sorted.items, count, name_of_column,
                                     self->columns.items)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

/* ---- Values ---- */

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    capture *self = context;
    *id = cairn_host_describe(self->host, entity).id;
    if (cairn_id_is_none(id)) {
        *id = cairn_id_for_dead_handle(entity);
        return true;
    }
    const cairn_shadow_slot *slot = cairn_shadow_ensure(self->shadow, entity);
    if (slot && CAIRN_PUSH(&self->host->allocator, &self->targets,
                           (uint32_t)(slot - self->shadow->slots.items))) {
        self->mentions_renewed |= (slot->flags & CAIRN_SLOT_RENEWED) != 0;
    } else {
        self->lacks_memory = true;
    }
    return true;
}

static cairn_status encode_part(capture *self, const cairn_batch *batch, size_t row, size_t index) {
    const cairn_column *column = &batch->columns[index];
    const planned_column *plan = &self->columns.items[index];
    cairn_held_part part = plan->part;
    if (plan->codec) {
        cairn_codec_env env = {.id_of = id_of,
                               .context = self,
                               .allocator = &self->host->allocator,
                               .owner = batch->entities[row]};
        self->value.size = 0;
        self->mentions_renewed = false;
        cairn_status status = cairn_codec_encode(plan->codec, cairn_column_value(column, row), &env,
                                                 &self->value, self->error);
        if (status != CAIRN_OK) {
            cairn_error_in_host_entity(self->error, self->host, env.owner);
            cairn_error_in_host_part(self->error, self->host, column->part);
            return status;
        }
        part.value = cairn_buffer_bytes(&self->value);
        part.flags |= self->mentions_renewed ? CAIRN_HELD_RENEWED : 0;
    }
    cairn_held_part_write(&part, &self->parts);
    return self->lacks_memory || self->value.failed || self->parts.failed
               ? CAIRN_FAIL_MEMORY(self->error)
               : CAIRN_OK;
}

/* ---- States ---- */

static bool read_order(const capture *self, const cairn_shadow_slot *slot,
                       cairn_child_order **order) {
    const cairn_host *host = self->host;
    if (slot->state && slot->state->order && !(slot->flags & CAIRN_SLOT_RESTRUCTURED)) {
        *order = slot->state->order;
        return true;
    }
    size_t count = host->children(host->world, slot->handle, NULL, 0);
    *order = cairn_allocate(&host->allocator, 1, sizeof **order + (count * sizeof(cairn_entity)));
    if (*order) {
        (*order)->count = host->children(host->world, slot->handle, (*order)->children, count);
    }
    return *order != NULL;
}

static bool make_state(const capture *self, cairn_shadow_slot *slot) {
    cairn_entity_info info = cairn_host_describe(self->host, slot->handle);
    size_t name_size = info.name ? strlen(info.name) + 1 : 0;
    size_t size = sizeof(cairn_entity_state) + (self->targets.count * sizeof(cairn_mention));
    cairn_entity_state *state =
        cairn_allocate(&self->host->allocator, 1, size + name_size + self->parts.size);
    if (!state) {
        return false;
    }
    *state = (cairn_entity_state){.id = info.id,
                                  .parent = cairn_host_describe(self->host, info.parent).id,
                                  .handle = slot->handle,
                                  .parts_size = self->parts.size,
                                  .mention_count = (uint32_t)self->targets.count,
                                  .name_size = (uint16_t)name_size,
                                  .origin = (uint8_t)info.origin};
    for (size_t i = 0; i < self->targets.count; i++) {
        state->mentions[i] = (cairn_mention){.owner = (uint32_t)(slot - self->shadow->slots.items),
                                             .target = self->targets.items[i]};
    }
    uint8_t *rest = (uint8_t *)(state->mentions + state->mention_count);
    if (name_size) {
        memcpy(rest, info.name, name_size);
    }
    if (self->parts.size) {
        memcpy(rest + name_size, self->parts.data, self->parts.size);
    }
    slot->fresh = state;
    slot->flags |= is_renewed(self->shadow, info.parent) ? CAIRN_SLOT_PARENT_RENEWED : 0;
    return !self->is_ordered || read_order(self, slot, &state->order);
}

/* Most suspects of a query are as they were, and need no fresh state. */
static bool is_unchanged(const capture *self, const cairn_shadow_slot *slot) {
    const cairn_entity_state *state = slot->state;
    if (!state || state->layout || (slot->flags & CAIRN_SLOT_RESTRUCTURED) ||
        self->shadow->has_renewals ||
        !cairn_bytes_equal(cairn_state_parts(state), cairn_buffer_bytes(&self->parts))) {
        return false;
    }
    cairn_entity parent = cairn_host_describe(self->host, slot->handle).parent;
    cairn_id parent_id = cairn_host_describe(self->host, parent).id;
    return cairn_id_equal(&parent_id, &state->parent);
}

static cairn_status capture_row(capture *self, const cairn_batch *batch, size_t row) {
    self->parts.size = 0;
    self->targets.count = 0;
    for (size_t i = 0; i < batch->column_count; i++) {
        CAIRN_TRY(encode_part(self, batch, row, self->sorted.items[i]));
    }
    cairn_shadow_slot *slot = cairn_shadow_find(self->shadow, batch->entities[row]);
    if (is_unchanged(self, slot)) {
        slot->fresh = slot->state;
        return CAIRN_OK;
    }
    if (!make_state(self, slot)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    const cairn_layout *layout = cairn_host_describe(self->host, slot->handle).layout;
    return layout ? cairn_kept_layouts_add(&self->shadow->layouts, layout, &slot->fresh->layout,
                                           self->error)
                  : CAIRN_OK;
}

static cairn_status capture_batch(void *context, const cairn_batch *batch) {
    capture *self = context;
    if (!batch->shape || batch->shape != self->shape) {
        CAIRN_TRY(plan_columns(self, batch));
    }
    for (size_t row = 0; row < batch->count; row++) {
        CAIRN_TRY(capture_row(self, batch, row));
    }
    return CAIRN_OK;
}

static cairn_status capture_pending(capture *self) {
    const cairn_shadow *shadow = self->shadow;
    const cairn_host *host = self->host;
    for (size_t next = 0; next < shadow->pending.count;) {
        cairn_entity living[READ_BATCH];
        size_t count = 0;
        for (; next < shadow->pending.count && count < READ_BATCH; next++) {
            living[count] = shadow->slots.items[shadow->pending.items[next]].handle;
            cairn_id id = cairn_host_describe(host, living[count]).id;
            count += !cairn_id_is_none(&id);
        }
        CAIRN_TRY(host->read(host->world, living, count, capture_batch, self, self->error));
    }
    return CAIRN_OK;
}

cairn_status cairn_shadow_capture(cairn_shadow *shadow, cairn_error *error) {
    const cairn_allocator *allocator = &shadow->host->allocator;
    capture self = {.shadow = shadow,
                    .host = shadow->host,
                    .error = error,
                    .codecs.arena.allocator = *allocator,
                    .parts.allocator = *allocator,
                    .value.allocator = *allocator};
    cairn_status status = cairn_shadow_survey(shadow, error);
    if (status == CAIRN_OK) {
        status = capture_pending(&self);
    }
    if (status != CAIRN_OK) {
        cairn_shadow_abandon(shadow);
    }
    cairn_codecs_free(&self.codecs);
    cairn_deallocate(allocator, self.columns.items);
    cairn_deallocate(allocator, self.sorted.items);
    cairn_deallocate(allocator, self.targets.items);
    cairn_buffer_free(&self.parts);
    cairn_buffer_free(&self.value);
    return status;
}
