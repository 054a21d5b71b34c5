/* Copies of layouts that outlive their types. */
#include "editor/undo/kept_layouts.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "schema/layout.h"
#include "schema/record.h"

typedef struct cairn_kept_layout {
    cairn_bytes record;
    cairn_layout layout;
} kept_layout;

static void append_callbacks(cairn_buffer *out, const void *callbacks, size_t size) {
    cairn_buffer_append(out, callbacks, callbacks ? size : 0);
}

/* The layout's record, then what a record leaves out and a shape does not cover. */
static void write_identity(const cairn_layout *layout, cairn_buffer *out) {
    cairn_layout_write_record(layout, out);
    append_callbacks(out, layout->hooks, sizeof *layout->hooks);
    append_callbacks(out, layout->conversions, sizeof *layout->conversions);
    append_callbacks(out, layout->serializer, sizeof *layout->serializer);
}

static cairn_status add_copy(cairn_kept_layouts *layouts, const cairn_layout *layout, uint32_t hash,
                             const cairn_layout **kept, cairn_error *error) {
    const cairn_allocator *allocator = &layouts->arena.allocator;
    kept_layout *copy = cairn_arena_allocate(&layouts->arena, 1, sizeof *copy);
    const char *record = cairn_arena_copy(&layouts->arena, cairn_buffer_bytes(&layouts->record));
    if (!copy || !record) {
        return CAIRN_FAIL_MEMORY(error);
    }
    copy->record = cairn_bytes_at(record, layouts->record.size);
    CAIRN_TRY(cairn_layout_normalize(&layouts->arena, layout, NULL, NULL, &copy->layout, error));
    if (!CAIRN_PUSH(allocator, &layouts->all, copy) ||
        !cairn_index_add(allocator, &layouts->by_record, hash, (uint32_t)layouts->all.count - 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *kept = &copy->layout;
    return CAIRN_OK;
}

cairn_status cairn_kept_layouts_add(cairn_kept_layouts *layouts, const cairn_layout *layout,
                                    const cairn_layout **kept, cairn_error *error) {
    layouts->record.size = 0;
    write_identity(layout, &layouts->record);
    cairn_bytes record = cairn_buffer_bytes(&layouts->record);
    if (layouts->record.failed || !record.data) {
        cairn_buffer_free(&layouts->record);
        return CAIRN_FAIL_MEMORY(error);
    }
    uint32_t hash = cairn_hash_bytes(0, record);
    cairn_index_search search = cairn_index_find(&layouts->by_record, hash);
    for (uint32_t item; cairn_index_next(&layouts->by_record, &search, &item);) {
        const kept_layout *copy = layouts->all.items[item];
        if (cairn_bytes_equal(copy->record, record) &&
            cairn_layout_same_shape(&copy->layout, layout)) {
            *kept = &copy->layout;
            return CAIRN_OK;
        }
    }
    return add_copy(layouts, layout, hash, kept, error);
}

void cairn_kept_layouts_free(cairn_kept_layouts *layouts) {
    cairn_deallocate(&layouts->arena.allocator, (void *)layouts->all.items);
    cairn_index_free(&layouts->arena.allocator, &layouts->by_record);
    cairn_buffer_free(&layouts->record);
    cairn_arena_free(&layouts->arena);
}
