/* Memory for one value that never moves. */
#include "ecs/box.h"

#include "ecs/pin_board.h"

_Static_assert(sizeof(cairn_box) % CAIRN_SURE_ALIGNMENT == 0, "a value can follow its header");

void *cairn_box_new(cairn_world *world, const cairn_type *type) {
    size_t size = sizeof(cairn_box) + cairn_type_slack(type) + type->layout.size;
    uint8_t *memory = cairn_allocate_zeroed(&world->allocator, 1, size);
    if (!memory) {
        return NULL;
    }
    uint8_t *value = cairn_type_align(type, memory + sizeof(cairn_box));
    cairn_box_of(value)->offset = (uint32_t)(value - memory);
    return value;
}

void cairn_box_free(cairn_world *world, void *value) {
    if (world->pins) {
        cairn_pins_value_ends(world, value);
    }
    const cairn_box *box = cairn_box_of(value);
    if (box->lent_link) {
        *box->lent_link = box->next_lent;
        if (box->next_lent) {
            box->next_lent->lent_link = box->lent_link;
        }
    }
    cairn_deallocate(&world->allocator, (uint8_t *)value - box->offset);
}
