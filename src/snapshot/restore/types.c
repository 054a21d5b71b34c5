/* Declaring the saved types that a world lacks, and checking those that it has. */
#include "base/sort.h"
#include "schema/record.h"
#include "snapshot/restore/restore.h"

typedef struct type_pass {
    cairn_restorer *restorer;
    cairn_buffer record;
    uint8_t key[8];
} type_pass;

/* A record is longer than any that it nests, so this order puts nested types first. */
static cairn_bytes record_size(void *context, uint32_t type) {
    type_pass *pass = context;
    cairn_store_big_endian(pass->key, pass->restorer->image->types.items[type].layout->record.size);
    return cairn_bytes_at(pass->key, sizeof pass->key);
}

/* Replaces a layout with a copy that has no sizes or offsets, since the types in it may have other
 * sizes in the world than a reader gave them. */
static bool forget_places(cairn_arena *arena, const cairn_layout **layout, bool is_outermost) {
    const cairn_layout *saved = *layout;
    if (!saved || saved->kind == CAIRN_KIND_RUNTIME ||
        (!is_outermost && !cairn_id_is_none(&saved->id))) {
        return true;
    }
    cairn_layout *copy = cairn_arena_allocate(arena, 1, sizeof *copy);
    cairn_member *members = cairn_arena_allocate(arena, saved->member_count, sizeof *members);
    if (!copy || !members) {
        return false;
    }
    *copy = *saved;
    *layout = copy;
    copy->size = 0;
    copy->alignment = 0;
    copy->default_value = NULL;
    copy->members = saved->member_count ? members : NULL;
    for (size_t i = 0; i < saved->member_count; i++) {
        members[i] = saved->members[i];
        members[i].offset = 0;
        if (!forget_places(arena, &members[i].layout, false)) {
            return false;
        }
    }
    return forget_places(arena, &copy->key, false) && forget_places(arena, &copy->element, false);
}

bool cairn_restore_forget_places(cairn_arena *arena, const cairn_layout **layout) {
    return forget_places(arena, layout, true);
}

static cairn_status restore_type(type_pass *pass, const cairn_stored_type *saved) {
    cairn_restorer *restorer = pass->restorer;
    const cairn_host *host = &restorer->host;
    cairn_entity entity = restorer->entities[saved->record];
    if (!cairn_host_describe(host, entity).layout) {
        const cairn_layout *shape = saved->layout->layout;
        if (!cairn_restore_forget_places(&restorer->arena, &shape)) {
            return CAIRN_FAIL_MEMORY(restorer->error);
        }
        CAIRN_TRY(host->declare(host->world, entity, shape, restorer->error));
    }
    const cairn_layout *layout = cairn_host_describe(host, entity).layout;
    pass->record.size = 0;
    if (layout) {
        cairn_layout_write_record(layout, &pass->record);
    }
    CAIRN_TRY(cairn_buffer_status(&pass->record, restorer->error));
    if (!cairn_bytes_equal(cairn_buffer_bytes(&pass->record), saved->layout->record)) {
        return CAIRN_FAIL(restorer->error, CAIRN_ERROR_LAYOUT,
                          "the world's layout of this type is not the saved one");
    }
    cairn_restored_type *type = &restorer->types[saved - restorer->image->types.items];
    if (layout && cairn_image_streams(restorer->image)) {
        type->packing = cairn_packing_of(layout);
    }
    CAIRN_TRY(cairn_codec_compile(&restorer->arena, layout, &type->codec, restorer->error));
    return cairn_validation_compile(&restorer->arena, layout, &type->validation, restorer->error);
}

cairn_status cairn_restore_types(cairn_restorer *restorer) {
    const cairn_snapshot *image = restorer->image;
    size_t count = image->types.count;
    type_pass pass = {restorer, {.allocator = restorer->host.allocator}, {0}};
    uint32_t *sorted = cairn_arena_allocate(&restorer->arena, count, sizeof *sorted);
    if (!sorted ||
        !cairn_sort_numbers_by_key(&restorer->host.allocator, sorted, count, record_size, &pass)) {
        return CAIRN_FAIL_MEMORY(restorer->error);
    }
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; status == CAIRN_OK && i < count; i++) {
        const cairn_stored_type *saved = &image->types.items[sorted[i]];
        status =
            cairn_error_in_type(restorer->error, restore_type(&pass, saved), image, saved->record);
    }
    cairn_buffer_free(&pass.record);
    return status;
}
