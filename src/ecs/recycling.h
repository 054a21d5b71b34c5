/* Letting a transaction that builds something again use the entities of the last time. */
#ifndef CAIRN_ECS_RECYCLING_H
#define CAIRN_ECS_RECYCLING_H

#include "base/memory.h"
#include "ecs/authoring.h"

typedef struct cairn_recycler {
    /* Asked before each entity is made. It may give a root entity to use
     * in place of a new one, which keeps its handle, parts and children. `name.data` may be NULL.
     * False when there is no memory. */
    bool (*choose)(void *context, cairn_entity parent, cairn_bytes name, cairn_entity *entity);
    void *context;
    /* An entry for each time that it was asked, from the world's allocator. These are the entities
     * that count as created. */
    CAIRN_ARRAY(cairn_entity) made;
} cairn_recycler;

/* Holds until the open transaction ends. */
void cairn_world_recycle(cairn_world *world, cairn_recycler *recycler);

/* A part, or a mark on one, that an entity owns. */
typedef struct cairn_holding {
    cairn_entity entity;
    cairn_part part;
    cairn_mark mark;
} cairn_holding;

typedef cairn_status cairn_holding_fn(void *context, cairn_holding holding);

/* False too if any of its entities is dead. */
bool cairn_world_has_holding(const cairn_world *world, cairn_holding holding);

/* Visits those that did not exist when the open transaction began, each entity's together. */
cairn_status cairn_world_visit_gained(cairn_world *world, cairn_holding_fn *visit, void *context);

/* Whether a table has a column for the entity as a tag, a relationship or a type. */
bool cairn_entity_has_columns(const cairn_world *world, cairn_entity entity);

/* An entity that has a row in such a column, or zero. */
cairn_entity cairn_entity_find_user(const cairn_world *world, cairn_entity entity);

#endif
