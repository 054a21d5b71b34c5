/* The life of one value that an entity owns. */
#include "ecs/cell.h"

#include "ecs/box.h"
#include "ecs/failure.h"
#include "ecs/poison.h"
#include "ecs/row.h"
#include "ecs/saved_row.h"

cairn_status cairn_cell_renew(cairn_world *world, cairn_cell cell) {
    const cairn_type *type = cell.column->type;
    void *value = memset(cairn_row_value(cell.column, cell.row), 0, type->layout.size);
    if ((type->lifetime & CAIRN_LIFETIME_CONSTRUCTS) &&
        !cairn_value_construct(&world->allocator, &type->layout, value)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    return CAIRN_OK;
}

cairn_status cairn_cell_start(cairn_world *world, cairn_cell cell) {
    void *slot = cairn_row_slot(cell.column, cell.row);
    void *box = cell.column->is_indirect ? cairn_box_new(world, cell.column->type) : NULL;
    if (cell.column->is_indirect && !box) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    CAIRN_UNPOISON(slot, cell.column->size);
    if (box) {
        *(void **)slot = box;
    }
    cairn_status status = cairn_cell_renew(world, cell);
    if (status != CAIRN_OK) {
        cairn_cell_discard(world, cell);
    }
    return status;
}

void cairn_cell_discard(cairn_world *world, cairn_cell cell) {
    void *value = cairn_row_value(cell.column, cell.row);
    cairn_type_destroy(world, cell.column->type, value);
    if (cell.column->is_indirect) {
        cairn_box_free(world, value);
    }
}

cairn_status cairn_copy_for_part(cairn_world *world, uint32_t entity, cairn_typed_key part,
                                 void *to, const void *from) {
    if (!part.type->owns_memory) {
        cairn_copy_value(to, from, part.type->layout.size);
        return CAIRN_OK;
    }
    if (part.type->lifetime & CAIRN_LIFETIME_UNCOPYABLE) {
        return CAIRN_WORLD_FAIL(
            world, entity, part.key, CAIRN_ERROR_LAYOUT,
            "this needs a copy of the value, but its type has a destroy hook and no copy hook");
    }
    if (!cairn_value_copy(&world->allocator, &part.type->layout, to, from)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    return CAIRN_OK;
}

cairn_status cairn_cell_save(cairn_world *world, uint32_t entity, cairn_cell cell) {
    cairn_kept_part *kept = cairn_kept_find(world, entity, cell.column);
    if (kept && cairn_kept_is_untouched(kept)) {
        cairn_typed_key part = {cell.column->key, cell.column->type};
        CAIRN_TRY(cairn_copy_for_part(world, entity, part, kept->room,
                                      cairn_row_value(cell.column, cell.row)));
        kept->original = kept->room;
    }
    return CAIRN_OK;
}

void *cairn_cell_vacate(cairn_world *world, uint32_t entity, cairn_cell cell) {
    void *value = cairn_row_value(cell.column, cell.row);
    cairn_kept_part *kept = cairn_kept_find(world, entity, cell.column);
    if (kept && cairn_kept_is_untouched(kept)) {
        cairn_type_move(cell.column->type, kept->room, value);
        kept->original = kept->room;
    } else {
        cairn_type_destroy(world, cell.column->type, value);
    }
    return value;
}

static void end_boxed(cairn_world *world, cairn_cell cell, cairn_kept_part *kept,
                      cairn_queued_event *removal) {
    void *value = cairn_row_value(cell.column, cell.row);
    bool is_kept = kept && !kept->box;
    if (is_kept) {
        kept->box = value;
        kept->is_shared = removal != NULL;
    }
    if (removal) {
        removal->value = value;
        removal->is_kept = is_kept;
    } else if (!is_kept) {
        cairn_cell_discard(world, cell);
    }
}

void cairn_cell_end(cairn_world *world, uint32_t entity, cairn_cell cell,
                    cairn_queued_event *removal) {
    cairn_kept_part *kept = cairn_kept_find(world, entity, cell.column);
    if (removal) {
        removal->type = cell.column->type;
    }
    if (cell.column->is_indirect) {
        end_boxed(world, cell, kept, removal);
    } else if (!removal) {
        (void)cairn_cell_vacate(world, entity, cell);
    } else {
        cairn_type_move(cell.column->type, removal->value, cairn_row_slot(cell.column, cell.row));
        if (kept && cairn_kept_is_untouched(kept)) {
            kept->original = removal->value;
            kept->is_shared = true;
            removal->is_kept = true;
        }
    }
}
