/* What a language needs of the world beyond its public functions. Failures are reported through
 * cairn_world_error. */
#ifndef CAIRN_ECS_AUTHORING_H
#define CAIRN_ECS_AUTHORING_H

#include "cairn/ecs.h"

/* ---- Transactions ---- */

/* Every change to the world until cairn_world_end can be taken back. Transactions do not nest. A
 * call that fails inside one may be half done, so the caller must then take all back. */
cairn_status cairn_world_begin(cairn_world *world);

/* Without `keep`, puts back every entity, handle, id, name, order, type and value. It cannot fail.
 */
void cairn_world_end(cairn_world *world, bool keep);

typedef struct cairn_creation {
    cairn_entity entity;
    cairn_entity prefab_child; /* What instantiation copied it from, or zero. */
} cairn_creation;

/* Calls `visit` for each living entity that the transaction has made, oldest first. */
cairn_status cairn_world_visit_created(cairn_world *world,
                                       cairn_status (*visit)(void *context, cairn_creation made),
                                       void *context);

/* How many entities the transaction has made, living or not. */
size_t cairn_world_created_count(const cairn_world *world);

/* The same for the copies of prefabs' children, and one of those. */
size_t cairn_world_copy_count(const cairn_world *world);
cairn_creation cairn_world_copy(const cairn_world *world, size_t position);

/* The bytes of all the values that instances have ever been given by their bases. */
uint64_t cairn_world_handed_down(const cairn_world *world);

/* As cairn_observe for CAIRN_EVENT_SET, but deaf to all after cairn_world_begin: scripts, restores,
 * undo. */
cairn_status cairn_observe_program(cairn_world *world, const cairn_observer_desc *desc,
                                   cairn_observer **observer);

/* ---- What a language keeps with a world ---- */

typedef struct cairn_language {
    void (*free)(struct cairn_language *language); /* Before anything else of the world goes. */
    /* What a new value of the type starts as, or NULL for the usual. It may be NULL itself. */
    const void *(*initial_value)(const cairn_world *world, cairn_entity type);
} cairn_language;

cairn_language *cairn_world_language(const cairn_world *world);
void cairn_world_set_language(cairn_world *world, cairn_language *language);

/* ---- Entities ---- */

cairn_entity cairn_entity_find_child(const cairn_world *world, cairn_entity parent,
                                     cairn_bytes name);

/* Makes an unnamed child, as cairn_entity_new does. Its id is only good until the transaction ends,
 * so the caller gives it another. */
cairn_status cairn_entity_new_child(cairn_world *world, cairn_entity parent, cairn_entity *child);

/* Finds the child of that name, or makes it as content with the id that derives from the name. */
cairn_status cairn_entity_ensure_child(cairn_world *world, cairn_entity parent, cairn_bytes name,
                                       cairn_entity *child);

/* Fails with CAIRN_ERROR_EXISTS if another entity has the id. No other entity's id changes. */
cairn_status cairn_entity_set_id(cairn_world *world, cairn_entity entity, const cairn_id *id);

/* The same for an entity that the transaction has made, but an id that is taken is no failure. */
cairn_status cairn_entity_try_id(cairn_world *world, cairn_entity entity, const cairn_id *id,
                                 bool *is_taken);

/* A hint that the id is soon to be tried. */
void cairn_world_expect_id(const cairn_world *world, const cairn_id *id);

/* Makes the entity CAIRN_ORIGIN_CONTENT. */
cairn_status cairn_entity_claim(cairn_world *world, cairn_entity entity);

/* Makes a living entity CAIRN_ORIGIN_OUTSIDE. */
cairn_status cairn_entity_disclaim(cairn_world *world, cairn_entity entity);

/* Makes the entity CAIRN_ORIGIN_OUTSIDE. */
cairn_status cairn_entity_disown(cairn_world *world, cairn_entity entity);

/* ---- Parts and types ---- */

/* The type of the part's value, or zero if it has none. */
cairn_entity cairn_part_type(const cairn_world *world, cairn_part part);

bool cairn_part_is_owned(const cairn_world *world, cairn_entity entity, cairn_part part);

/* Adds the part as cairn_add_pair does, and lends its value for writing: NULL if it has none. That
 * counts as a set. A transaction is open, and the pointer is not kept. */
cairn_status cairn_part_ensure(cairn_world *world, cairn_entity entity, cairn_part part,
                               void **value);

/* Sets a value that needs no care, as if it were copied into what cairn_part_ensure lends. */
cairn_status cairn_part_put(cairn_world *world, cairn_entity entity, cairn_part part,
                            const void *value, size_t size);

typedef struct cairn_plain_part {
    cairn_entity type;
    cairn_bytes value;
} cairn_plain_part;

/* As cairn_part_put for each of one or more living types, in one move. Where that would take more
 * than copying bytes into a table that has room, it does nothing and returns false. */
bool cairn_parts_try_gain(cairn_world *world, cairn_entity entity, const cairn_plain_part *parts,
                          size_t count);

/* Makes an entity a type, or gives a type another shape, which is refused while a value or another
 * type uses the old one. Nested layouts are those of cairn_type_layout, or anonymous. Each member
 * or constant gets a child entity unless it has one, and the (Merge, Rule) and (Sync, Mode) pairs
 * on these and on the type, then or later, set those fields of the layout. */
cairn_status cairn_type_declare(cairn_world *world, cairn_entity type, const cairn_layout *layout);

#endif
