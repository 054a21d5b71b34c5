/* A world's observers, by what they observe. */
#ifndef CAIRN_ECS_OBSERVERS_H
#define CAIRN_ECS_OBSERVERS_H

#include "ecs/events.h"

bool cairn_observers_want(const cairn_world *world, const cairn_queued_event *event);
void cairn_observers_notify(cairn_world *world, const cairn_queued_event *event);

/* Frees the observers that were ended while callbacks ran. */
void cairn_observers_sweep(cairn_world *world);

void cairn_observers_free(cairn_world *world);

#endif
