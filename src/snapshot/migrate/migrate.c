/* Bringing a snapshot's types up to those of a world. */
#include "snapshot/migrate/migrate.h"

#include "host/access.h"
#include "schema/record.h"
#include "snapshot/read/image.h"

static cairn_status check_type(const cairn_host *host, const cairn_stored_layout *saved,
                               cairn_buffer *record, cairn_error *error) {
    cairn_entity type = 0;
    CAIRN_TRY(host->find_ids(host->world, &saved->layout->id, 1, &type, error));
    const cairn_layout *layout = type ? cairn_host_describe(host, type).layout : NULL;
    if (!layout) {
        return CAIRN_OK;
    }
    record->size = 0;
    cairn_layout_write_record(layout, record);
    CAIRN_TRY(cairn_buffer_status(record, error));
    if (!cairn_bytes_equal(cairn_buffer_bytes(record), saved->record)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "the world's layout of this type is not the saved one");
    }
    return CAIRN_OK;
}

cairn_status cairn_image_migrate(const cairn_snapshot *image, const cairn_host *host,
                                 const cairn_migrations *migrations, cairn_snapshot **migrated,
                                 cairn_error *error) {
    (void)migrations;
    *migrated = NULL;
    cairn_buffer record = {.allocator = host->allocator};
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < image->types.count; i++) {
        const cairn_stored_type *type = &image->types.items[i];
        status = cairn_error_in_type(error, check_type(host, type->layout, &record, error), image,
                                     type->record);
    }
    cairn_buffer_free(&record);
    return status;
}
