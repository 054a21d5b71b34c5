/* Offering a checkpoint as a host that can be read. */
#include "base/hash.h"
#include "snapshot/rollback/ring.h"

enum {
    LOCAL_COLUMNS = 32
};

static const cairn_ring_record *viewed(const cairn_rollback *ring, cairn_entity entity) {
    return cairn_ring_record_of(ring, entity, ring->viewed_stamp);
}

static const cairn_ring_record *viewed_holder(const cairn_rollback *ring, size_t index) {
    return index ? cairn_ring_holder(ring, index, ring->viewed_stamp) : NULL;
}

static void append(cairn_entity_list *list, cairn_entity entity) {
    if (list->count < list->capacity) {
        list->items[list->count] = entity;
    }
    list->count++;
}

static void append_group(const cairn_rollback *ring, const cairn_ring_group *group,
                         cairn_entity_list *list) {
    for (size_t i = 0; i < group->pages.count; i++) {
        cairn_ring_sheet *sheet = cairn_ring_sheet_of(group->pages.items[i], 0, ring->viewed_stamp);
        for (size_t row = 0; sheet && row < sheet->count; row++) {
            append(list, ((const cairn_entity *)cairn_ring_items(sheet))[row]);
        }
    }
}

static size_t list_entities(void *world, cairn_entity *entities, size_t capacity) {
    const cairn_rollback *ring = world;
    cairn_entity_list list = {.capacity = capacity};
    list.items = entities;
    for (size_t index = 0; index < cairn_ring_slot_count(ring); index++) {
        const cairn_ring_record *record = viewed_holder(ring, index);
        if (record && !record->group) {
            append(&list, record->entity);
        } else if (record && record->row == 0) {
            append_group(ring, record->group, &list);
        }
    }
    return list.count;
}

static size_t list_children(void *world, cairn_entity parent, cairn_entity *children,
                            size_t capacity) {
    const cairn_rollback *ring = world;
    cairn_entity_list list = {.capacity = capacity};
    list.items = children;
    const cairn_ring_record *record = cairn_ring_holder(ring, parent, ring->viewed_stamp);
    record = record && record->entity == parent ? viewed_holder(ring, record->first_child) : NULL;
    for (; record; record = viewed_holder(ring, record->next)) {
        append(&list, record->entity);
    }
    return list.count;
}

static void describe(void *world, const cairn_entity *entities, size_t count,
                     cairn_entity_info *infos) {
    const cairn_rollback *ring = world;
    for (size_t i = 0; i < count; i++) {
        const cairn_ring_record *record = viewed(ring, entities[i]);
        infos[i] = (cairn_entity_info){0};
        if (record) {
            infos[i].id = record->id;
            infos[i].parent = record->parent;
            infos[i].name = cairn_ring_name(record);
            infos[i].origin = (cairn_origin)record->origin;
        }
        if (record && record->is_type) {
            infos[i].layout = &cairn_ring_slot_of(ring, entities[i])->type->layout;
        }
    }
}

/* ---- Runs of rows ---- */

static size_t run_length(const cairn_rollback *ring, const cairn_ring_record *first,
                         const cairn_entity *entities, size_t count) {
    if (!first->group || first->shape->body_size) {
        return 1;
    }
    unsigned shift = first->group->page_shift;
    size_t length = 1;
    for (; length < count && (first->row + length) >> shift == first->row >> shift; length++) {
        const cairn_ring_record *record = viewed(ring, entities[length]);
        if (!record || record->shape != first->shape || record->group != first->group ||
            record->row != first->row + length) {
            break;
        }
    }
    return length;
}

static cairn_status visit_run(const cairn_rollback *ring, const cairn_ring_record *first,
                              cairn_batch batch, cairn_batch_fn *visit, void *context,
                              cairn_error *error) {
    const cairn_ring_shape *shape = first->shape;
    cairn_column local[LOCAL_COLUMNS];
    cairn_column *columns =
        shape->count <= LOCAL_COLUMNS
            ? local
            : cairn_allocate(&ring->host.allocator, shape->count, sizeof *local);
    if (!columns) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < shape->count; i++) {
        const cairn_ring_column *kept = &shape->columns[i];
        if (kept->type && kept->keeping == CAIRN_KEPT_NOWHERE) {
            continue;
        }
        cairn_column *column = &columns[batch.column_count++];
        *column = kept->column;
        column->is_indirect = false;
        column->stride = kept->type ? kept->type->layout.size : 0;
        column->values = kept->type ? cairn_ring_value(first, kept, ring->viewed_stamp) : NULL;
    }
    batch.columns = columns;
    batch.shape = shape->serial;
    cairn_status status = visit(context, &batch);
    if (columns != local) {
        cairn_deallocate(&ring->host.allocator, columns);
    }
    return status;
}

static cairn_status read_parts(void *world, const cairn_entity *entities, size_t count,
                               cairn_batch_fn *visit, void *context, cairn_error *error) {
    const cairn_rollback *ring = world;
    for (size_t done = 0; done < count;) {
        const cairn_ring_record *first = viewed(ring, entities[done]);
        if (!first) {
            return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the entity is not in the checkpoint");
        }
        cairn_batch batch = {.entities = entities + done,
                             .count = run_length(ring, first, entities + done, count - done)};
        CAIRN_TRY(visit_run(ring, first, batch, visit, context, error));
        done += batch.count;
    }
    return CAIRN_OK;
}

/* ---- Finding ---- */

static cairn_entity find_child(void *world, cairn_entity parent, cairn_bytes name) {
    const cairn_rollback *ring = world;
    cairn_index_search search = cairn_index_find(&ring->by_name, cairn_hash_bytes(parent, name));
    for (uint32_t index; cairn_index_next(&ring->by_name, &search, &index);) {
        const cairn_ring_record *record = viewed_holder(ring, index);
        if (record && record->parent == parent && cairn_ring_name(record) &&
            cairn_bytes_equal(cairn_text(cairn_ring_name(record)), name)) {
            return record->entity;
        }
    }
    return 0;
}

static cairn_entity find_id(const cairn_rollback *ring, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&ring->by_id, cairn_hash_id(id));
    for (uint32_t index; cairn_index_next(&ring->by_id, &search, &index);) {
        const cairn_ring_record *record = viewed_holder(ring, index);
        if (record && cairn_id_equal(&record->id, id)) {
            return record->entity;
        }
    }
    return 0;
}

static cairn_status find_ids(void *world, const cairn_id *ids, size_t count, cairn_entity *entities,
                             cairn_error *error) {
    (void)error;
    for (size_t i = 0; i < count; i++) {
        entities[i] = find_id(world, &ids[i]);
    }
    return CAIRN_OK;
}

void cairn_view_offer_reading(cairn_host *view) {
    view->entities = list_entities;
    view->children = list_children;
    view->describe = describe;
    view->read = read_parts;
    view->find_child = find_child;
    view->find_ids = find_ids;
}

cairn_status cairn_rollback_view(cairn_rollback *ring, uint64_t frame, const cairn_host **view,
                                 cairn_error *error) {
    size_t number = 0;
    CAIRN_TRY(cairn_ring_enter(ring, frame, &number, error));
    if (!view) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the result is NULL");
    }
    cairn_view_move(ring, number);
    *view = &ring->view;
    return CAIRN_OK;
}

cairn_status cairn_rollback_root(cairn_rollback *ring, uint64_t frame, const cairn_store *store,
                                 cairn_cid *root, cairn_error *error) {
    const cairn_host *view = NULL;
    CAIRN_TRY(cairn_rollback_view(ring, frame, &view, error));
    return cairn_tracker_root(ring->tracker, store, root, error);
}
