/* Entities that are types. */
#ifndef CAIRN_ECS_TYPE_H
#define CAIRN_ECS_TYPE_H

#include "ecs/world.h"

struct cairn_type {
    /* First, so that a nested layout with an id leads to its type. Its `path` is NULL, since a type
     * can be renamed. */
    cairn_layout layout;
    cairn_arena memory; /* All that the layout points to, except other types' layouts. */
    uint32_t entity;
    bool owns_memory;  /* Its values have strings or vectors. */
    int64_t nested_in; /* How often other types' layouts point at this one. */
};

/* NULL unless the entity is a type. */
static inline cairn_type *cairn_type_of(const cairn_world *world, uint32_t entity) {
    return cairn_detail_of(world, entity)->type;
}

static inline bool cairn_is_enum(const cairn_world *world, uint32_t entity) {
    const cairn_type *type = cairn_type_of(world, entity);
    return type && type->layout.kind == CAIRN_KIND_ENUM;
}

/* Adds `change` to the `nested_in` of each type that this one nests. */
void cairn_type_count_nested(const cairn_type *type, int change);

void cairn_type_free(cairn_world *world, cairn_type *type);

/* Makes a named built-in entity a type with the layout of a primitive kind. */
cairn_status cairn_type_adopt(cairn_world *world, uint32_t entity, const cairn_layout *layout);

#endif
