/* The objects that use a world but may outlive it: its queries and stages. */
#ifndef CAIRN_ECS_DEPENDENT_H
#define CAIRN_ECS_DEPENDENT_H

#include "ecs/world.h"

typedef struct cairn_dependent cairn_dependent;

/* Each comes just before its event. All but the first may be NULL. */
typedef struct cairn_dependent_events {
    void (*world_ends)(cairn_dependent *dependent); /* It detaches the dependent. */
    void (*type_ends)(cairn_dependent *dependent, const cairn_type *type);
    void (*transaction_ends)(cairn_dependent *dependent); /* Only while a loop is open. */
} cairn_dependent_events;

struct cairn_dependent {
    cairn_world *world; /* NULL once detached. */
    const cairn_dependent_events *events;
    cairn_dependent *previous;
    cairn_dependent *next;
};

void cairn_dependent_attach(cairn_world *world, cairn_dependent *dependent,
                            const cairn_dependent_events *events);
void cairn_dependent_detach(cairn_dependent *dependent);

void cairn_dependents_end_world(cairn_world *world);

/* The type is about to be freed or to change its shape. */
void cairn_dependents_end_type(cairn_world *world, const cairn_type *type);

void cairn_dependents_end_transaction(cairn_world *world);

#endif
