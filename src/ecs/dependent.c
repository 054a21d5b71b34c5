/* The objects that use a world but may outlive it. */
#include "ecs/dependent.h"

void cairn_dependent_attach(cairn_world *world, cairn_dependent *dependent,
                            const cairn_dependent_events *events) {
    *dependent =
        (cairn_dependent){.world = world, .events = events, .next = world->dependents.first};
    if (dependent->next) {
        dependent->next->previous = dependent;
    }
    world->dependents.first = dependent;
}

void cairn_dependent_detach(cairn_dependent *dependent) {
    if (dependent->next) {
        dependent->next->previous = dependent->previous;
    }
    if (dependent->previous) {
        dependent->previous->next = dependent->next;
    } else {
        dependent->world->dependents.first = dependent->next;
    }
    *dependent = (cairn_dependent){0};
}

void cairn_dependents_end_world(cairn_world *world) {
    while (world->dependents.first) {
        world->dependents.first->events->world_ends(world->dependents.first);
    }
}

void cairn_dependents_end_type(cairn_world *world, const cairn_type *type) {
    for (cairn_dependent *at = world->dependents.first; at; at = at->next) {
        if (at->events->type_ends) {
            at->events->type_ends(at, type);
        }
    }
}

void cairn_dependents_end_transaction(cairn_world *world) {
    for (cairn_dependent *at = world->dependents.first; at && world->dependents.open_loops;
         at = at->next) {
        if (at->events->transaction_ends) {
            at->events->transaction_ends(at);
        }
    }
}
