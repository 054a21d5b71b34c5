/* Putting children in their saved order, moving as few as the host's `reorder` allows. */
#include "snapshot/restore/restore.h"

typedef struct order_pass {
    cairn_restorer *restorer;
    cairn_entity_list wanted;
    cairn_entity_list present;
} order_pass;

static cairn_status order_family(order_pass *pass, cairn_entity parent, const uint32_t *records,
                                 size_t count) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    cairn_entity_list *wanted = &pass->wanted;
    wanted->count = 0;
    pass->present.count = 0;
    if (!CAIRN_RESERVE(&host->allocator, wanted, count)) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    /* One that the world had, or that copies share, may have another parent. */
    for (size_t i = 0; i < count; i++) {
        cairn_entity child = restorer->entities[records[i]];
        wanted->items[wanted->count] = child;
        wanted->count += cairn_host_describe(host, child).parent == parent;
    }
    CAIRN_TRY(cairn_host_append_children(host, parent, &pass->present, restorer->error));
    size_t in_order = 0;
    for (size_t i = 0; i < pass->present.count && in_order < wanted->count; i++) {
        in_order += pass->present.items[i] == wanted->items[in_order];
    }
    return in_order < wanted->count ? host->reorder(host->world, parent, wanted->items + in_order,
                                                    wanted->count - in_order, restorer->error)
                                    : CAIRN_OK;
}

cairn_status cairn_restore_orders(cairn_restorer *restorer) {
    const cairn_snapshot *image = restorer->image;
    order_pass pass = {.restorer = restorer};
    cairn_status status = CAIRN_OK;
    for (size_t first = 0, count = 0; status == CAIRN_OK && first < image->ordered.count;
         first += count) {
        const uint32_t *records = image->ordered.items + first;
        uint32_t parent = image->records.items[*records].parent;
        count = cairn_image_order_size(image, first);
        if (restorer->duties[parent] & CAIRN_DUTY_ORDER) {
            status = order_family(&pass, restorer->entities[parent], records, count);
        }
    }
    cairn_deallocate(&restorer->host.allocator, pass.present.items);
    cairn_deallocate(&restorer->host.allocator, pass.wanted.items);
    return status;
}
