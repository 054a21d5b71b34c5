/* The memory of records. */
#include "base/hash.h"
#include "schema/lifetime.h"
#include "snapshot/rollback/ring.h"

cairn_status cairn_ring_make_slot(cairn_rollback *ring, cairn_entity entity,
                                  cairn_ring_slot **slot) {
    size_t chunk = (uint32_t)entity / CAIRN_RING_CHUNK;
    while (ring->chunks.count <= chunk) {
        if (!CAIRN_PUSH(&ring->host.allocator, &ring->chunks, NULL)) {
            return CAIRN_FAIL_MEMORY(ring->error);
        }
    }
    if (!ring->chunks.items[chunk]) {
        ring->chunks.items[chunk] =
            cairn_arena_allocate(&ring->arena, CAIRN_RING_CHUNK, sizeof(cairn_ring_slot));
    }
    *slot = cairn_ring_slot_of(ring, entity);
    return *slot ? CAIRN_OK : CAIRN_FAIL_MEMORY(ring->error);
}

/* ---- Bodies ---- */

/* The first `count` columns have their values. */
static void free_body(cairn_rollback *ring, cairn_ring_body *body, const cairn_ring_shape *shape,
                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        const cairn_ring_column *kept = &shape->columns[i];
        if (kept->keeping == CAIRN_KEPT_IN_BODY && !kept->type->is_bytes) {
            cairn_value_destroy(kept->type->allocator, &kept->type->layout,
                                (uint8_t *)body + kept->at);
        }
    }
    cairn_recycler_give(&ring->recycler, body, body->size);
}

cairn_status cairn_ring_make_body(cairn_rollback *ring, cairn_ring_record *record,
                                  const cairn_batch *batch, const char *name) {
    const cairn_ring_shape *shape = record->shape;
    if (!name && !shape->body_size) {
        return CAIRN_OK;
    }
    size_t name_at = shape->body_size ? shape->body_size : sizeof(cairn_ring_body);
    size_t name_size = name ? strlen(name) + 1 : 0;
    size_t size = cairn_round_up(name_at + name_size,
                                 shape->alignment > sizeof(void *) ? CAIRN_BLOCK_LINE : 1);
    cairn_ring_body *body = cairn_recycler_take(&ring->recycler, size);
    if (!body) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    *body =
        (cairn_ring_body){1, size, name ? memcpy((char *)body + name_at, name, name_size) : NULL};
    for (size_t i = 0; i < shape->count; i++) {
        const cairn_ring_column *kept = &shape->columns[i];
        if (kept->keeping == CAIRN_KEPT_IN_BODY &&
            !cairn_value_copy(kept->type->allocator, &kept->type->layout,
                              (uint8_t *)body + kept->at,
                              cairn_column_value(&batch->columns[i], 0))) {
            free_body(ring, body, shape, i);
            return CAIRN_FAIL_MEMORY(ring->error);
        }
    }
    record->body = body;
    return CAIRN_OK;
}

void cairn_ring_release_parts(cairn_rollback *ring, const cairn_ring_record *record) {
    if (!record->shape) {
        return;
    }
    if (record->body && --record->body->users == 0) {
        free_body(ring, record->body, record->shape, record->shape->count);
    }
    cairn_ring_release_shape(ring, record->shape);
}

void *cairn_ring_value(const cairn_ring_record *record, const cairn_ring_column *column,
                       uint64_t stamp) {
    if (column->keeping == CAIRN_KEPT_IN_BODY) {
        return (uint8_t *)record->body + column->at;
    }
    const cairn_ring_page *page = cairn_ring_page_of(record);
    uint8_t *items = cairn_ring_items(cairn_ring_sheet_of(page, column->at, stamp));
    return items + ((record->row - page->first_row) * column->type->layout.size);
}

/* ---- Records ---- */

static uint32_t hash_name(const cairn_ring_record *record) {
    return cairn_hash_bytes(record->parent, cairn_text(cairn_ring_name(record)));
}

/* `change` is one, or its negative. */
static void count_in_group(const cairn_ring_record *record, size_t change) {
    cairn_ring_group *group = record->group;
    *(record->is_selected ? &group->members : &group->bystanders) += change;
    group->bodied += record->shape && record->shape->body_size ? change : 0;
}

static void retain(cairn_rollback *ring, const cairn_ring_record *record) {
    const cairn_allocator *allocator = &ring->host.allocator;
    uint32_t index = (uint32_t)record->entity;
    (void)cairn_index_add(allocator, &ring->by_id, cairn_hash_id(&record->id), index);
    if (cairn_ring_name(record)) {
        (void)cairn_index_add(allocator, &ring->by_name, hash_name(record), index);
    }
    record->shape->users++;
    if (record->body) {
        record->body->users++;
    }
    if (record->group) {
        record->group->users++;
        count_in_group(record, 1);
    }
}

cairn_status cairn_ring_add_record(cairn_rollback *ring, const cairn_ring_record *draft) {
    const cairn_allocator *allocator = &ring->host.allocator;
    cairn_ring_record *record = cairn_index_reserve(allocator, &ring->by_id, 1) &&
                                        cairn_index_reserve(allocator, &ring->by_name, 1)
                                    ? cairn_recycler_take(&ring->recycler, sizeof *record)
                                    : NULL;
    if (!record) {
        return CAIRN_FAIL_MEMORY(ring->error);
    }
    *record = *draft;
    if (record->shape) {
        retain(ring, record);
    }
    cairn_ring_add_version(ring, &record->version, &cairn_ring_slot_of(ring, draft->entity)->newest,
                           &cairn_ring_checkpoint(ring, ring->count)->records);
    return CAIRN_OK;
}

void cairn_ring_free_record(cairn_rollback *ring, cairn_ring_record *record) {
    if (record->shape) {
        cairn_index_remove(&ring->by_id, cairn_hash_id(&record->id), (uint32_t)record->entity);
    }
    if (cairn_ring_name(record)) {
        cairn_index_remove(&ring->by_name, hash_name(record), (uint32_t)record->entity);
    }
    if (record->group) {
        count_in_group(record, SIZE_MAX);
        cairn_ring_release_group(ring, record->group);
    }
    cairn_ring_release_parts(ring, record);
    cairn_recycler_give(&ring->recycler, record, sizeof *record);
}
