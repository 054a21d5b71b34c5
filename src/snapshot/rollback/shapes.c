/* Working out how the values of a set of parts are kept. */
#include "base/hash.h"
#include "host/path.h"
#include "schema/layout.h"
#include "schema/lifetime.h"
#include "snapshot/rollback/ring.h"

/* ---- Types ---- */

static bool same_descriptor(const void *a, const void *b, size_t size) {
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

/* What cairn_layout_same_shape leaves out, for two that pass it. */
static bool same_meaning(const cairn_layout *a, const cairn_layout *b) {
    if (!a || !b) {
        return a == b;
    }
    bool is_same = cairn_id_equal(&a->id, &b->id) && a->merge == b->merge && a->sync == b->sync &&
                   same_descriptor(a->hooks, b->hooks, sizeof *a->hooks) &&
                   same_descriptor(a->conversions, b->conversions, sizeof *a->conversions) &&
                   same_descriptor(a->serializer, b->serializer, sizeof *a->serializer) &&
                   same_meaning(a->element, b->element) && same_meaning(a->key, b->key);
    for (size_t i = 0; is_same && i < a->member_count; i++) {
        const cairn_member *left = &a->members[i];
        const cairn_member *right = &b->members[i];
        is_same = left->merge == right->merge && left->sync == right->sync &&
                  same_meaning(left->layout, right->layout);
    }
    return is_same;
}

cairn_status cairn_ring_check_type(cairn_rollback *ring, cairn_entity entity,
                                   const cairn_entity_info *info) {
    const cairn_ring_slot *slot = cairn_ring_slot_of(ring, entity);
    const cairn_ring_type *type = slot ? slot->type : NULL;
    if (!type || (type->entity == entity && info->layout &&
                  cairn_layout_same_shape(&type->layout, info->layout) &&
                  same_meaning(&type->layout, info->layout))) {
        return CAIRN_OK;
    }
    ring->is_outdated = true;
    cairn_error_set(ring->error, CAIRN_ERROR_STATE,
                    "a type has been changed or deleted since the last checkpoint");
    if (type->entity == entity && info->layout) {
        cairn_error_in_host_entity(ring->error, &ring->host, entity);
    }
    return CAIRN_ERROR_STATE;
}

cairn_status cairn_ring_find_type(cairn_rollback *ring, cairn_entity entity,
                                  const cairn_ring_type **type) {
    cairn_ring_slot *slot = NULL;
    CAIRN_TRY(cairn_ring_make_slot(ring, entity, &slot));
    cairn_entity_info info = cairn_host_describe(&ring->host, entity);
    *type = slot->type;
    if (*type) {
        return cairn_ring_check_type(ring, entity, &info);
    }
    cairn_ring_type *made = cairn_arena_allocate(&ring->arena, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    CAIRN_TRY(
        cairn_layout_normalize(&ring->arena, info.layout, NULL, NULL, &made->layout, ring->error));
    made->entity = entity;
    made->lifetime = cairn_layout_lifetime(&made->layout);
    made->is_bytes =
        cairn_layout_is_plain(&made->layout) && !(made->lifetime & CAIRN_LIFETIME_MOVES);
    /* A hook may free what Cairn allocated, or the reverse. */
    made->allocator =
        made->lifetime & CAIRN_LIFETIME_HOOKED ? &ring->host.allocator : &ring->recycling;
    *type = slot->type = made;
    return CAIRN_OK;
}

/* ---- Shapes ---- */

bool cairn_ring_shape_fits(const cairn_ring_shape *shape, const cairn_batch *batch) {
    if (shape->count != batch->column_count) {
        return false;
    }
    for (size_t i = 0; i < shape->count; i++) {
        const cairn_column *a = &shape->columns[i].column;
        const cairn_column *b = &batch->columns[i];
        if (a->part.component != b->part.component || a->part.target != b->part.target ||
            a->mark != b->mark || a->type != b->type || a->is_indirect != b->is_indirect) {
            return false;
        }
    }
    return true;
}

static size_t size_of_shape(size_t count) {
    return sizeof(cairn_ring_shape) + (count * sizeof(cairn_ring_column));
}

static cairn_status refuse_uncopyable(cairn_rollback *ring, cairn_entity entity, cairn_part part) {
    cairn_error_set(ring->error, CAIRN_ERROR_LAYOUT,
                    "a checkpoint needs a copy of the value, but its type has a destroy hook and "
                    "no copy hook: give it one, or make it Ephemeral");
    cairn_error_in_host_entity(ring->error, &ring->host, entity);
    cairn_error_in_host_part(ring->error, &ring->host, part);
    return CAIRN_ERROR_LAYOUT;
}

static cairn_status place_value(cairn_rollback *ring, cairn_entity entity, cairn_ring_shape *shape,
                                cairn_ring_column *kept) {
    CAIRN_TRY(cairn_ring_find_type(ring, kept->column.type, &kept->type));
    const cairn_layout *layout = &kept->type->layout;
    if (kept->type->lifetime & CAIRN_LIFETIME_UNCOPYABLE) {
        return layout->sync == CAIRN_SYNC_EPHEMERAL
                   ? CAIRN_OK
                   : refuse_uncopyable(ring, entity, kept->column.part);
    }
    if (kept->type->is_bytes && !kept->column.is_indirect) {
        kept->keeping = CAIRN_KEPT_IN_SHEET;
        kept->at = shape->sheet_count++;
        return CAIRN_OK;
    }
    if (shape->body_size > SIZE_MAX / 2) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    kept->keeping = CAIRN_KEPT_IN_BODY;
    kept->at = cairn_round_up(shape->body_size ? shape->body_size : sizeof(cairn_ring_body),
                              layout->alignment);
    shape->body_size = kept->at + layout->size;
    shape->alignment = layout->alignment > shape->alignment ? layout->alignment : shape->alignment;
    return CAIRN_OK;
}

static cairn_status fill_shape(cairn_rollback *ring, const cairn_batch *batch,
                               cairn_ring_shape *shape) {
    *shape = (cairn_ring_shape){
        .users = 1, .serial = ++ring->last_serial, .sheet_count = 1, .count = batch->column_count};
    for (size_t i = 0; i < shape->count; i++) {
        cairn_ring_column *kept = &shape->columns[i];
        *kept = (cairn_ring_column){.column = batch->columns[i]};
        kept->column.values = NULL;
        shape->has_tag |= kept->column.part.component == ring->selection.tag &&
                          !kept->column.part.target && kept->column.mark == CAIRN_MARK_NONE;
        if (kept->column.type) {
            CAIRN_TRY(place_value(ring, batch->entities[0], shape, kept));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_ring_find_shape(cairn_rollback *ring, const cairn_batch *batch,
                                   cairn_ring_shape **shape) {
    uint32_t hash = 0;
    for (size_t i = 0; i < batch->column_count; i++) {
        hash =
            cairn_hash_pair(batch->columns[i].part.component + hash, batch->columns[i].part.target);
    }
    for (cairn_chain_link *at = cairn_chains_find(&ring->shapes, hash); at; at = at->next) {
        if (at->hash == hash && cairn_ring_shape_fits((cairn_ring_shape *)at, batch)) {
            *shape = (cairn_ring_shape *)at;
            (*shape)->users++;
            return CAIRN_OK;
        }
    }
    size_t size = size_of_shape(batch->column_count);
    cairn_ring_shape *made = cairn_chains_reserve(&ring->host.allocator, &ring->shapes)
                                 ? cairn_recycler_take(&ring->recycler, size)
                                 : NULL;
    if (!made) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    cairn_status status = fill_shape(ring, batch, made);
    if (status != CAIRN_OK) {
        cairn_recycler_give(&ring->recycler, made, size);
        return status;
    }
    cairn_chains_add(&ring->shapes, &made->link, hash);
    *shape = made;
    return CAIRN_OK;
}

void cairn_ring_release_shape(cairn_rollback *ring, cairn_ring_shape *shape) {
    if (--shape->users == 0) {
        cairn_chains_remove(&ring->shapes, &shape->link);
        cairn_recycler_give(&ring->recycler, shape, size_of_shape(shape->count));
    }
}
