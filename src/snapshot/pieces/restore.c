/* From pieces to a host: an ordinary restore, of an image whose values come as it needs them. */
#include "base/descriptor.h"
#include "host/access.h"
#include "snapshot/pieces/intake.h"

static cairn_status check_desc(const cairn_pieces_restore_desc *desc, cairn_error *error) {
    if (!desc->next || !desc->read) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'next' or 'read' is NULL");
    }
    if ((desc->root_count && !desc->roots) || (desc->component_count && !desc->components)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'roots' or 'components' is NULL");
    }
    return CAIRN_OK;
}

static cairn_status restore(cairn_intake *intake, const cairn_host *host) {
    cairn_restore_desc desc;
    CAIRN_TRY(CAIRN_READ_DESC(intake->desc.restore, &desc, intake->error));
    cairn_selection roots = CAIRN_DESC(cairn_selection, .roots = intake->desc.roots,
                                       .root_count = intake->desc.root_count);
    if (desc.mode == CAIRN_RESTORE_IN_PLACE && !desc.selection) {
        desc.selection = &roots;
    }
    CAIRN_TRY(cairn_intake_read_outline(intake));
    CAIRN_TRY(cairn_intake_choose(intake, host));
    intake->image->supply = &intake->supply;
    return cairn_restore(host, intake->image, &desc, intake->error);
}

static void free_intake(cairn_intake *intake, const cairn_allocator *allocator) {
    for (size_t i = 0; i < intake->column_count; i++) {
        cairn_buffer_free(&intake->columns[i].bytes);
    }
    cairn_deallocate(allocator, intake->encoded.items);
    cairn_deallocate(allocator, intake->cells.items);
    cairn_deallocate(allocator, (void *)intake->held.items);
    cairn_deallocate(allocator, intake->runs.items);
    cairn_index_free(allocator, &intake->columns_by_id);
    cairn_buffer_free(&intake->bytes);
    cairn_snapshot_free(intake->image);
}

cairn_status cairn_pieces_restore(const cairn_host *host, const cairn_pieces_restore_desc *desc,
                                  cairn_error *error) {
    cairn_host world;
    cairn_intake intake = {.error = error};
    CAIRN_TRY(cairn_host_open(host, &world, error));
    CAIRN_TRY(CAIRN_READ_DESC(desc, &intake.desc, error));
    CAIRN_TRY(check_desc(&intake.desc, error));
    intake.supply = (cairn_value_supply){
        .context = &intake, .next = cairn_intake_next_slice, .gather = cairn_intake_gather};
    intake.size_left = intake.desc.max_size ? intake.desc.max_size : UINT64_MAX;
    intake.bytes.allocator = world.allocator;
    intake.image = cairn_image_new(&world.allocator);
    cairn_status status = intake.image ? restore(&intake, &world) : CAIRN_FAIL_MEMORY(error);
    free_intake(&intake, &world.allocator);
    return status;
}
