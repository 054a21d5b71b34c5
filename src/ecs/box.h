/* Memory for one value that never moves. A box is known by the address of its value. */
#ifndef CAIRN_ECS_BOX_H
#define CAIRN_ECS_BOX_H

#include "ecs/type.h"

/* It lies just before the value. */
struct cairn_box {
    cairn_box *next_lent;
    cairn_box **lent_link; /* What points to it in that list, or NULL if it was never lent. */
    uint32_t entity;       /* Set when it is lent. */
    uint32_t offset;       /* From the start of the allocation to the value. */
};

static inline cairn_box *cairn_box_of(void *value) {
    return (cairn_box *)value - 1;
}

/* Zeroed room for a value, or NULL. */
void *cairn_box_new(cairn_world *world, const cairn_type *type);

/* It holds no value. */
void cairn_box_free(cairn_world *world, void *value);

#endif
