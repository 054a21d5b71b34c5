/* The layouts of a Flecs world's components. */
#ifndef CAIRN_FLECS_TYPE_H
#define CAIRN_FLECS_TYPE_H

#include "record.h"

/* A layout that Cairn was given, which overrules Flecs's reflection. It never changes, and lasts as
 * long as the adapter. */
typedef struct statement {
    const cairn_layout *layout;
    size_t nested_count;
    struct nested_type {
        const cairn_layout *layout; /* As `layout` points to it. */
        ecs_entity_t entity;
    } * nested;
} statement;

typedef struct type_record {
    const cairn_layout *layout; /* NULL for a component without a size. */
    const statement *stated;
    entity_list nested; /* At any depth. */
    const char *fault;  /* Why its reflection is of no use. NULL if it has none, or good. */
    uint64_t signature; /* Of all that the layout was made from. */
    uint64_t checked_in;
    bool is_built_in;
    bool has_pointers;
    bool has_hooks;
    bool has_callbacks;
} type_record;

/* How a change to a value can be noticed. */
typedef enum comparison {
    BY_BYTES,
    BY_HASH,
    NOT_AT_ALL
} comparison;

/* ---- type.c ---- */

void cairn_flecs_follow_type(adapter *self, ecs_entity_t entity, bool is_component);
void cairn_flecs_check_types(adapter *self);
void cairn_flecs_free_types(adapter *self);

/* These give NULL for an entity that is no component. */
type_record *cairn_flecs_type(adapter *self, ecs_entity_t entity);
const cairn_layout *cairn_flecs_layout(adapter *self, ecs_entity_t entity);

/* The same for a type that may be doomed. */
const cairn_layout *cairn_flecs_last_layout(adapter *self, ecs_entity_t entity);

comparison cairn_flecs_comparison(adapter *self, ecs_entity_t type);

const statement *cairn_flecs_statement(const adapter *self, ecs_entity_t entity);
void cairn_flecs_state(adapter *self, ecs_entity_t entity, const statement *stated);

/* Completes a layout, which the adapter then keeps. `resolving` may be NULL. */
cairn_status cairn_flecs_keep_layout(adapter *self, const cairn_layout *given,
                                     const cairn_layout_desc *resolving, cairn_layout **kept,
                                     cairn_error *error);

/* Adds a type, and those that it nests if `inner` is not NULL, to `nested`. */
void cairn_flecs_note_nested(type_record *type, ecs_entity_t entity, const type_record *inner);

static inline bool is_integer_kind(cairn_kind kind) {
    return kind >= CAIRN_KIND_CHAR && kind <= CAIRN_KIND_IPTR;
}

/* Whether it has members or constants of its own. */
static inline bool has_fields(cairn_kind kind) {
    return kind >= CAIRN_KIND_STRUCT && kind <= CAIRN_KIND_BITMASK;
}

static inline bool is_signed_kind(cairn_kind kind) {
    return kind == CAIRN_KIND_CHAR || (kind >= CAIRN_KIND_I8 && kind <= CAIRN_KIND_IPTR);
}

/* The bits of an integer, with its sign extended. */
uint64_t cairn_flecs_load_integer(cairn_kind kind, const void *value);
void cairn_flecs_store_integer(cairn_kind kind, uint64_t bits, void *value);

/* ---- rules.c ---- */

/* Reads the (sync.Merge, *) and (sync.Sync, *) pairs of an entity, which may be zero. */
void cairn_flecs_read_rules(const adapter *self, ecs_entity_t entity, cairn_merge_rule *merge,
                            cairn_sync_mode *sync);

/* Adds the pairs for the rules of a layout and of its members, in a transaction. */
cairn_status cairn_flecs_state_rules(adapter *self, ecs_entity_t entity, const cairn_layout *layout,
                                     cairn_error *error);

/* ---- reflection.c ---- */

/* Whether values of one of Flecs's own components are content. */
bool cairn_flecs_is_saved_built_in(const adapter *self, ecs_entity_t type);

cairn_kind cairn_flecs_kind_of(ecs_primitive_kind_t kind);

/* The layout that a component's reflection gives, yet to be completed. Without any that can be used
 * it is of the kind runtime. This fills in `nested` and `fault`. */
const cairn_layout *cairn_flecs_read_reflection(adapter *self, ecs_entity_t entity,
                                                type_record *type);

/* The complete layout, of the kind runtime, that has only the size and the hooks. */
cairn_layout *cairn_flecs_undescribed(adapter *self, ecs_entity_t entity);

/* ---- describe.c ---- */

/* Whether values of the layout need hooks, and the entity has none of the program's. */
bool cairn_flecs_lacks_hooks(const adapter *self, ecs_entity_t entity, const cairn_layout *layout);

/* Gives an entity what it lacks of a component's size, hooks and reflection, in a transaction. */
void cairn_flecs_write_reflection(adapter *self, ecs_entity_t entity, const cairn_layout *layout);

/* Makes a component a plain entity. No table has it. */
void cairn_flecs_erase_reflection(adapter *self, ecs_entity_t entity);

#endif
