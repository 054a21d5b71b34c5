/* A snapshot in memory: an index over its blocks. */
#include "snapshot/read/image.h"

#include "base/sort.h"
#include "host/path.h"

cairn_snapshot *cairn_image_new(const cairn_allocator *allocator) {
    cairn_snapshot *image = cairn_allocate_zeroed(allocator, 1, sizeof *image);
    if (image) {
        image->arena.allocator = *allocator;
        image->layouts.arena = &image->arena;
    }
    return image;
}

void cairn_snapshot_free(cairn_snapshot *snapshot) {
    if (!snapshot) {
        return;
    }
    cairn_allocator allocator = snapshot->arena.allocator;
    cairn_deallocate(&allocator, snapshot->ordered.items);
    cairn_deallocate(&allocator, snapshot->types.items);
    cairn_deallocate(&allocator, snapshot->shapes.items);
    cairn_deallocate(&allocator, snapshot->levels.items);
    cairn_deallocate(&allocator, snapshot->records.items);
    cairn_index_free(&allocator, &snapshot->records_by_id);
    cairn_stored_layouts_free(&snapshot->layouts);
    cairn_memory_store_free(snapshot->own_store);
    cairn_arena_free(&snapshot->arena);
    cairn_deallocate(&allocator, snapshot);
}

cairn_cid cairn_snapshot_root(const cairn_snapshot *snapshot) {
    return snapshot ? snapshot->root : (cairn_cid){0};
}

uint32_t cairn_image_find(const cairn_snapshot *image, const cairn_id *id) {
    cairn_index_search search = cairn_index_find(&image->records_by_id, cairn_image_hash(id));
    for (uint32_t record; cairn_index_next(&image->records_by_id, &search, &record);) {
        if (cairn_id_equal(&image->records.items[record].id, id)) {
            return record;
        }
    }
    return 0;
}

const cairn_stored_layout *cairn_image_layout(const cairn_snapshot *image, uint32_t record) {
    uint32_t type = image->records.items[record].type;
    return type ? image->types.items[type - 1].layout : NULL;
}

void cairn_image_block(const cairn_snapshot *image, uint32_t record, cairn_entity_block *block) {
    const cairn_record *entity = &image->records.items[record];
    cairn_bytes bytes = cairn_bytes_at(entity->block, entity->block_size);
    (void)(entity->role == CAIRN_ROLE_CONTENT ? cairn_entity_block_read(bytes, block, NULL)
                                              : cairn_reference_block_read(bytes, block, NULL));
}

cairn_bytes cairn_image_name(const cairn_snapshot *image, uint32_t record) {
    const cairn_record *entity = &image->records.items[record];
    return entity->flags & CAIRN_RECORD_NAMED
               ? cairn_block_name(cairn_bytes_at(entity->block, entity->block_size))
               : (cairn_bytes){0};
}

void cairn_image_path(const cairn_snapshot *image, uint32_t record, cairn_buffer *path) {
    uint32_t chain[CAIRN_MAX_HIERARCHY_DEPTH];
    size_t depth = 0;
    for (; record && depth < CAIRN_COUNT(chain); record = image->records.items[record].parent) {
        chain[depth++] = record;
    }
    path->size = 0;
    while (depth--) {
        cairn_path_append(path, cairn_image_name(image, chain[depth]),
                          &image->records.items[chain[depth]].id);
    }
}

size_t cairn_image_order_size(const cairn_snapshot *image, size_t first) {
    const uint32_t *ordered = image->ordered.items;
    const cairn_record *records = image->records.items;
    size_t end = first + 1;
    while (end < image->ordered.count &&
           records[ordered[end]].parent == records[ordered[first]].parent) {
        end++;
    }
    return end - first;
}

static void name_place(cairn_error *error, void (*set)(cairn_error *error, cairn_bytes path),
                       const cairn_snapshot *image, uint32_t record) {
    cairn_buffer path = {.allocator = image->arena.allocator};
    cairn_image_path(image, error ? record : 0, &path);
    if (path.size && !path.failed) {
        set(error, cairn_buffer_bytes(&path));
    }
    cairn_buffer_free(&path);
}

cairn_status cairn_error_in_record(cairn_error *error, cairn_status status,
                                   const cairn_snapshot *image, uint32_t record) {
    if (status != CAIRN_OK) {
        name_place(error, cairn_error_in_entity, image, record);
    }
    return status;
}

cairn_status cairn_error_in_type(cairn_error *error, cairn_status status,
                                 const cairn_snapshot *image, uint32_t record) {
    if (status != CAIRN_OK) {
        name_place(error, cairn_error_in_component, image, record);
    }
    return status;
}

static cairn_bytes path_at(void *paths, uint32_t record) {
    return ((const cairn_bytes *)paths)[record];
}

/* Each is spelled once, since a sort asks for a key again for every few bytes that it shares. */
bool cairn_image_sort_by_path(const cairn_snapshot *image, const cairn_allocator *allocator,
                              uint32_t *records, size_t count) {
    cairn_arena arena = {.allocator = *allocator};
    cairn_buffer path = {.allocator = *allocator};
    cairn_bytes *paths = cairn_arena_allocate(&arena, image->records.count, sizeof *paths);
    bool ok = paths != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        cairn_image_path(image, records[i], &path);
        paths[records[i]] =
            cairn_bytes_at(cairn_arena_copy(&arena, cairn_buffer_bytes(&path)), path.size);
        ok = paths[records[i]].data && !path.failed;
    }
    ok = ok && cairn_sort_by_key(allocator, records, count, path_at, paths);
    cairn_buffer_free(&path);
    cairn_arena_free(&arena);
    return ok;
}
