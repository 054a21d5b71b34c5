/* Making way for the types whose layouts a restore of the whole world changes.
 *
 * A type that is content, and that the program has not registered, is data like any other. An
 * entity cannot gain, lose or change a layout while it is in use, so it loses its name and takes an
 * id that the snapshot lacks. The later passes then delete it, and make the saved one. */
#include "schema/record.h"
#include "snapshot/restore/restore.h"

typedef struct supersede_pass {
    cairn_restorer *restorer;
    cairn_buffer record;
    cairn_entity_list children;
    uint64_t last_count;
} supersede_pass;

static cairn_status disown(supersede_pass *pass, cairn_entity entity) {
    const cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    cairn_entity_info info = cairn_host_describe(host, entity);
    cairn_entity holder = 0;
    info.name = NULL;
    memset(&info.id, 0xff, sizeof info.id);
    do {
        cairn_store_big_endian(info.id.bytes, ++pass->last_count);
        CAIRN_TRY(host->find_ids(host->world, &info.id, 1, &holder, restorer->error));
    } while (holder || cairn_image_find(restorer->image, &info.id));
    return host->place(host->world, entity, &info, restorer->error);
}

static cairn_status supersede(supersede_pass *pass, cairn_entity type) {
    const cairn_host *host = &pass->restorer->host;
    pass->children.count = 0;
    CAIRN_TRY(cairn_host_append_children(host, type, &pass->children, pass->restorer->error));
    for (size_t i = 0; i < pass->children.count; i++) {
        cairn_entity_info info = cairn_host_describe(host, pass->children.items[i]);
        CAIRN_TRY(cairn_host_is_member(host, &info) ? disown(pass, pass->children.items[i])
                                                    : CAIRN_OK);
    }
    return disown(pass, type);
}

static cairn_status consider(supersede_pass *pass, uint32_t record) {
    cairn_restorer *restorer = pass->restorer;
    cairn_entity entity = restorer->entities[record];
    cairn_entity_info info = cairn_host_describe(&restorer->host, entity);
    if (!entity || info.is_registered || info.origin != CAIRN_ORIGIN_CONTENT) {
        return CAIRN_OK;
    }
    pass->record.size = 0;
    if (info.layout) {
        cairn_layout_write_record(info.layout, &pass->record);
    }
    CAIRN_TRY(cairn_buffer_status(&pass->record, restorer->error));
    const cairn_stored_layout *saved = cairn_image_layout(restorer->image, record);
    if (restorer->image->records.items[record].role != CAIRN_ROLE_CONTENT ||
        cairn_bytes_equal(saved ? saved->record : (cairn_bytes){0},
                          cairn_buffer_bytes(&pass->record))) {
        return CAIRN_OK;
    }
    restorer->has_superseded = true;
    return supersede(pass, entity);
}

cairn_status cairn_restore_supersede_types(cairn_restorer *restorer) {
    supersede_pass pass = {.restorer = restorer, .record.allocator = restorer->host.allocator};
    cairn_status status = CAIRN_OK;
    for (uint32_t record = 1; status == CAIRN_OK && record < restorer->image->records.count;
         record++) {
        status =
            cairn_error_in_type(restorer->error, consider(&pass, record), restorer->image, record);
    }
    cairn_deallocate(&restorer->host.allocator, pass.children.items);
    cairn_buffer_free(&pass.record);
    return status;
}
