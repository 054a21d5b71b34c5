/* Reading each `order`, which must list its entity's children once each. */
#include "snapshot/read/loader.h"

/* `marks` holds each ordered parent's number of children, and this bit for a listed child. */
#define LISTED 0x80000000U

/* Gives at most `count` ids. */
static cairn_status list_order(cairn_loader *loader, uint32_t parent, size_t count,
                               cairn_bytes *ids) {
    if (loader->image->records.items[parent].flags & CAIRN_RECORD_APART) {
        cairn_bytes *all = &loader->orders;
        *ids = cairn_bytes_at(all->data, cairn_smaller(count * sizeof(cairn_id), all->size));
        *all = ids->size ? cairn_bytes_at(all->data + ids->size, all->size - ids->size) : *all;
        return CAIRN_OK;
    }
    cairn_entity_block block;
    cairn_image_block(loader->image, parent, &block);
    loader->scratch.size = 0;
    cairn_status status =
        cairn_order_read(&loader->reader, block.order, count, &loader->scratch, loader->error);
    *ids = cairn_buffer_bytes(&loader->scratch);
    return cairn_error_in_record(loader->error, status, loader->image, parent);
}

static cairn_status read_order(cairn_loader *loader, uint32_t parent, uint32_t *marks) {
    cairn_snapshot *image = loader->image;
    size_t child_count = marks[parent] & ~LISTED;
    cairn_bytes listed;
    CAIRN_TRY(list_order(loader, parent, child_count, &listed));
    if (listed.size != child_count * sizeof(cairn_id)) {
        return cairn_loader_refuse(loader, parent, "'order' lacks some of its children");
    }
    const cairn_id *ids = (const cairn_id *)listed.data;
    for (size_t i = 0; i < child_count; i++) {
        uint32_t child = cairn_image_find(image, &ids[i]);
        if (image->records.items[child].parent != parent || !cairn_image_is_held(image, child) ||
            marks[child] & LISTED) {
            return cairn_loader_refuse(loader, parent,
                                       "'order' repeats a child, or lists what is not its child");
        }
        marks[child] |= LISTED;
        if (!CAIRN_PUSH(&image->arena.allocator, &image->ordered, child)) {
            return CAIRN_FAIL_MEMORY(loader->error);
        }
    }
    return CAIRN_OK;
}

static bool lists_order(const cairn_snapshot *image, uint32_t record) {
    const cairn_record *entity = &image->records.items[record];
    return cairn_image_shape(image, record)->is_ordered &&
           (entity->role == CAIRN_ROLE_CONTENT || !entity->type);
}

static cairn_status read_orders(cairn_loader *loader, uint32_t *marks) {
    const cairn_snapshot *image = loader->image;
    for (uint32_t record = 1; record < image->records.count; record++) {
        uint32_t parent = image->records.items[record].parent;
        if (cairn_image_is_held(image, record) && lists_order(image, parent)) {
            marks[parent]++;
        }
    }
    for (uint32_t record = 1; record < image->records.count; record++) {
        bool has_order = image->records.items[record].flags & CAIRN_RECORD_HAS_ORDER;
        if (has_order && !cairn_image_shape(image, record)->is_ordered) {
            return cairn_loader_refuse(loader, record, "it has 'order' without OrderedChildren");
        }
        if (has_order || marks[record] & ~LISTED) {
            CAIRN_TRY(read_order(loader, record, marks));
        }
    }
    return loader->orders.size ? cairn_loader_refuse(loader, 0, "an order has too many children")
                               : CAIRN_OK;
}

cairn_status cairn_loader_read_orders(cairn_loader *loader) {
    if (!loader->has_orders && !loader->orders.size) {
        return CAIRN_OK;
    }
    const cairn_allocator *allocator = &loader->image->arena.allocator;
    uint32_t *marks = cairn_allocate_zeroed(allocator, loader->image->records.count, sizeof *marks);
    cairn_status status = marks ? read_orders(loader, marks) : CAIRN_FAIL_MEMORY(loader->error);
    cairn_deallocate(allocator, marks);
    return status;
}
