/* Bringing the records up to date with the world. */
#include "snapshot/rollback/likeness.h"
#include "snapshot/rollback/ring.h"

/* The record of one entity in the making. It counts as a user of its shape and its body. */
typedef struct drafter {
    cairn_rollback *ring;
    const cairn_ring_record *old; /* Of the same index. May be NULL. */
    const char *name;
    cairn_ring_record draft;
} drafter;

static bool has_same_body(const cairn_ring_record *old, const cairn_batch *batch,
                          const char *name) {
    const cairn_ring_shape *shape = old->shape;
    for (size_t i = 0; shape->body_size && i < shape->count; i++) {
        const cairn_ring_column *kept = &shape->columns[i];
        if (kept->keeping == CAIRN_KEPT_IN_BODY &&
            cairn_value_fit(&kept->type->layout, cairn_column_value(&batch->columns[i], 0),
                            (const uint8_t *)old->body + kept->at) != CAIRN_FIT_SAME) {
            return false;
        }
    }
    return cairn_ring_has_name(old, name);
}

static cairn_status draft_parts(void *context, const cairn_batch *batch) {
    drafter *self = context;
    const cairn_ring_record *old = self->old;
    if (!old || !cairn_ring_shape_fits(old->shape, batch)) {
        CAIRN_TRY(cairn_ring_find_shape(self->ring, batch, &self->draft.shape));
        return cairn_ring_make_body(self->ring, &self->draft, batch, self->name);
    }
    self->draft.shape = old->shape;
    old->shape->users++;
    if (!has_same_body(old, batch, self->name)) {
        return cairn_ring_make_body(self->ring, &self->draft, batch, self->name);
    }
    self->draft.body = old->body;
    if (old->body) {
        old->body->users++;
    }
    return CAIRN_OK;
}

static cairn_status draft_position(cairn_rollback *ring, cairn_ring_record *draft) {
    cairn_position position;
    ring->rewinding.locate(ring->host.world, draft->entity, &position);
    draft->previous = (uint32_t)position.previous;
    draft->next = (uint32_t)position.next;
    draft->first_child = (uint32_t)position.first_child;
    if (!position.table) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_ring_find_group(ring, position.table, draft->shape, &draft->group));
    CAIRN_TRY(cairn_ring_reach_row(ring, draft->group, position.row));
    draft->row = (uint32_t)position.row;
    draft->group->witness = draft->entity;
    cairn_ring_doubt_row(ring, draft->group, draft->row);
    return CAIRN_OK;
}

static cairn_status draft_living(drafter *self, const cairn_entity_info *info) {
    cairn_rollback *ring = self->ring;
    cairn_ring_record *draft = &self->draft;
    const cairn_ring_type *type = NULL;
    if (info->layout && !cairn_ring_slot_of(ring, draft->entity)->type) {
        CAIRN_TRY(cairn_ring_find_type(ring, draft->entity, &type));
    }
    CAIRN_TRY(ring->host.read(ring->host.world, &draft->entity, 1, draft_parts, self, ring->error));
    draft->id = info->id;
    draft->parent = info->parent;
    draft->origin = (uint8_t)info->origin;
    draft->is_type = info->layout != NULL;
    draft->is_under_roots = cairn_ring_is_under_roots(ring, draft->entity);
    draft->is_selected = info->origin == CAIRN_ORIGIN_CONTENT && draft->is_under_roots &&
                         (!ring->selection.tag || draft->shape->has_tag);
    return draft_position(ring, draft);
}

static bool has_same_links(const cairn_ring_record *a, const cairn_ring_record *b) {
    return a->entity == b->entity && a->parent == b->parent && a->previous == b->previous &&
           a->next == b->next && a->shape && b->shape;
}

static bool is_same(const cairn_ring_record *a, const cairn_ring_record *b) {
    if (!a->entity) {
        return a->first_child == b->first_child;
    }
    return has_same_links(a, b) && a->first_child == b->first_child &&
           cairn_id_equal(&a->id, &b->id) && a->shape == b->shape && a->body == b->body &&
           a->group == b->group && a->row == b->row && a->origin == b->origin &&
           a->is_type == b->is_type && a->is_under_roots == b->is_under_roots;
}

/* The host reports an entity that moves among its siblings, but not those that it passes. One that
 * the ring has no record of is new, and so has been reported. */
static cairn_status doubt_neighbours(cairn_rollback *ring, const cairn_ring_record *record) {
    const cairn_entity neighbours[] = {record->previous ? record->previous : record->parent,
                                       record->next ? record->next : record->entity};
    for (size_t i = 0; i < CAIRN_COUNT(neighbours); i++) {
        const cairn_ring_record *known = cairn_ring_holder(ring, neighbours[i], CAIRN_RING_NEWEST);
        CAIRN_TRY(known ? cairn_ring_doubt(ring, known->entity) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status doubt_children(cairn_rollback *ring, cairn_entity parent) {
    cairn_entity_list *children = &ring->lists.stack;
    children->count = 0;
    CAIRN_TRY(cairn_host_append_children(&ring->host, parent, children, ring->error));
    for (size_t i = 0; i < children->count; i++) {
        CAIRN_TRY(cairn_ring_doubt(ring, children->items[i]));
    }
    return CAIRN_OK;
}

static cairn_status keep_draft(const drafter *self) {
    cairn_rollback *ring = self->ring;
    const cairn_ring_record *old = self->old;
    const cairn_ring_record *draft = &self->draft;
    if (old ? is_same(old, draft) : draft->entity && !draft->shape) {
        return CAIRN_OK;
    }
    if (!old || !has_same_links(old, draft)) {
        CAIRN_TRY(old && old->shape ? doubt_neighbours(ring, old) : CAIRN_OK);
        CAIRN_TRY(ring->count && draft->shape ? doubt_neighbours(ring, draft) : CAIRN_OK);
    }
    if (old && draft->shape && old->is_under_roots != draft->is_under_roots) {
        CAIRN_TRY(doubt_children(ring, draft->entity));
    }
    return cairn_ring_add_record(ring, draft);
}

static cairn_status capture_record(cairn_rollback *ring, cairn_entity entity) {
    cairn_entity_info info;
    CAIRN_TRY(cairn_ring_describe(ring, &entity, &info));
    drafter self = {
        ring, cairn_ring_holder(ring, entity, CAIRN_RING_NEWEST), info.name, {.entity = entity}};
    if (self.old && self.old->group) {
        cairn_ring_doubt_row(ring, self.old->group, self.old->row);
    }
    cairn_status status = CAIRN_OK;
    if (!entity) {
        status = draft_position(ring, &self.draft);
    } else if (!cairn_id_is_none(&info.id)) {
        status = draft_living(&self, &info);
    }
    status = status == CAIRN_OK ? keep_draft(&self) : status;
    cairn_ring_release_parts(ring, &self.draft);
    return status;
}

cairn_status cairn_ring_capture_records(cairn_rollback *ring) {
    for (size_t i = 0; i < ring->doubted.count; i++) {
        CAIRN_TRY(capture_record(ring, ring->doubted.items[i]));
    }
    return CAIRN_OK;
}
