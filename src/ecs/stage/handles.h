/* Finding the entity handles inside a value. */
#ifndef CAIRN_ECS_STAGE_HANDLES_H
#define CAIRN_ECS_STAGE_HANDLES_H

#include "cairn/layout.h"

/* It walks the layout: keep the answer. */
bool cairn_layout_holds_handles(const cairn_layout *layout);

typedef cairn_entity cairn_handle_map_fn(void *context, cairn_entity entity);

/* Replaces each handle in a value with what `map` gives for it. */
void cairn_value_map_handles(const cairn_layout *layout, void *value, cairn_handle_map_fn *map,
                             void *context);

#endif
