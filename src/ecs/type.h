/* Entities that are types. */
#ifndef CAIRN_ECS_TYPE_H
#define CAIRN_ECS_TYPE_H

#include "ecs/world.h"
#include "schema/lifetime.h"

struct cairn_type {
    /* First, so that a nested layout with an id leads to its type. Its `path` is NULL, since a type
     * can be renamed. */
    cairn_layout layout;
    cairn_arena memory; /* All that the layout points to, except other types' layouts. */
    uint32_t entity;
    bool owns_memory;   /* Its values cannot be copied, moved and dropped as mere bytes. */
    bool was_outside;   /* Its entity is content only because it has a singleton. */
    bool is_known;      /* It may be in `world->known_layouts`. */
    bool is_registered; /* The program has given its layout. */
    unsigned lifetime;  /* From cairn_layout_lifetime. */
    int64_t nested_in;  /* How often other types' layouts point at this one. */
    cairn_type *next_dead;
};

/* NULL unless the entity is a type. */
static inline cairn_type *cairn_type_of(const cairn_world *world, uint32_t entity) {
    return cairn_detail_of(world, entity)->type;
}

static inline bool cairn_is_enum(const cairn_world *world, uint32_t entity) {
    const cairn_type *type = cairn_type_of(world, entity);
    return type && type->layout.kind == CAIRN_KIND_ENUM;
}

/* To be called after an entity may have gained or lost itself as a part. An outside type is content
 * for as long as it has a singleton that is saved. Outside a transaction it cannot fail. */
cairn_status cairn_type_follow_singleton(cairn_world *world, uint32_t entity);

/* Adds `change` to the `nested_in` of each type that this one nests. */
void cairn_type_count_nested(const cairn_type *type, int change);

/* Frees it once no event is waiting. */
void cairn_type_free(cairn_world *world, cairn_type *type);

/* Gives a type back the shape that it had. `kept_values` says how it lost that. */
void cairn_type_restore(cairn_world *world, cairn_type *type, const cairn_type *before,
                        bool kept_values);

/* Whether any entity has a value of the type itself. */
bool cairn_type_is_in_use(cairn_world *world, const cairn_type *type);

/* Brings all that depends on a type's hooks up to date, after it or a nested one has gained some.
 */
void cairn_type_note_hooks(cairn_world *world, cairn_type *type);

/* As the host's `redescribe`. A transaction is open. */
cairn_status cairn_type_redescribe(cairn_world *world, cairn_entity type,
                                   const cairn_layout *layout);

/* Has cairn_type_for and cairn_type_find forget the layouts that led to the type. */
void cairn_type_forget(cairn_world *world, cairn_type *type);

void cairn_known_layouts_free(cairn_world *world);

/* Makes a named built-in entity a type with the layout of a primitive kind. */
cairn_status cairn_type_adopt(cairn_world *world, uint32_t entity, const cairn_layout *layout);

/* ---- Values ---- */

/* What any allocator's results are aligned to, on every platform. */
enum {
    CAIRN_SURE_ALIGNMENT = 8
};

/* How many more bytes to allocate, so that cairn_type_align finds room in them. */
static inline size_t cairn_type_slack(const cairn_type *type) {
    return type->layout.alignment > CAIRN_SURE_ALIGNMENT ? type->layout.alignment : 0;
}

static inline uint8_t *cairn_type_align(const cairn_type *type, uint8_t *memory) {
    size_t slack = cairn_type_slack(type);
    return slack ? memory + ((0 - (uintptr_t)memory) & (slack - 1)) : memory;
}

/* Room for one value, or NULL. */
static inline void *cairn_type_room(const cairn_type *type, cairn_arena *arena) {
    uint8_t *memory = cairn_arena_allocate(arena, 1, type->layout.size + cairn_type_slack(type));
    return memory ? cairn_type_align(type, memory) : NULL;
}

static inline void cairn_type_move(const cairn_type *type, void *to, void *from) {
    if (type->lifetime & CAIRN_LIFETIME_MOVES) {
        cairn_value_move(&type->layout, to, from);
    } else {
        memcpy(to, from, type->layout.size);
    }
}

static inline void cairn_type_destroy(cairn_world *world, const cairn_type *type, void *value) {
    if (type->owns_memory) {
        cairn_value_destroy(&world->allocator, &type->layout, value);
    }
}

#endif
