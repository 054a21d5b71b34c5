/* A DAG-CBOR list whose items come out in byte order. */
#include "snapshot/sorted_list.h"

#include "base/sort.h"
#include "ipld/cbor.h"

static void fail(cairn_buffer *buffer) {
    buffer->failed = true;
    cairn_buffer_roll_back(buffer, buffer->size);
}

void cairn_sorted_list_end_item(cairn_sorted_list *list) {
    if (!CAIRN_PUSH(&list->items.allocator, &list->ends, list->items.size)) {
        fail(&list->items);
    }
}

static cairn_bytes item_at(void *context, uint32_t item) {
    const cairn_sorted_list *list = context;
    size_t start = item ? list->ends.items[item - 1] : 0;
    return cairn_bytes_at(list->items.data + start, list->ends.items[item] - start);
}

void cairn_sorted_list_write(cairn_sorted_list *list, cairn_buffer *out) {
    const cairn_allocator *allocator = &list->items.allocator;
    size_t count = list->ends.count;
    uint32_t *order = list->items.failed ? NULL : cairn_allocate(allocator, count, sizeof *order);
    if (order && cairn_sort_numbers_by_key(allocator, order, count, item_at, list)) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
        for (size_t i = 0; i < count; i++) {
            cairn_bytes item = item_at(list, order[i]);
            cairn_buffer_append(out, item.data, item.size);
        }
    } else {
        fail(out);
    }
    cairn_deallocate(allocator, order);
    cairn_buffer_roll_back(&list->items, 0);
    list->ends.count = 0;
}

void cairn_sorted_list_free(cairn_sorted_list *list) {
    cairn_deallocate(&list->items.allocator, list->ends.items);
    cairn_buffer_free(&list->items);
}
