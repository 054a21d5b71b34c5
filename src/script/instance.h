/* Running templates on the entities that get them.
 *
 * As in Flecs, a template that is set inside another runs after that one has ended, first come
 * first served. The order shows in what overwrites what, and in the numbers that an Rng gives. */
#ifndef CAIRN_SCRIPT_INSTANCE_H
#define CAIRN_SCRIPT_INSTANCE_H

#include "script/template.h"

/* Gives the entity the defaults of the type, and of a template's mutables, where it has none. */
cairn_status cairn_template_add(cairn_run *run, cairn_entity entity,
                                const cairn_definition *definition);

/* Deletes the children that the template made the last time that it ran on the entity. */
cairn_status cairn_template_delete_made(cairn_run *run, cairn_entity parent, cairn_entity props);

/* Follows each set of a part. If that is a template's, it runs the body, unless on a prefab. */
cairn_status cairn_template_follow_set(cairn_run *run, cairn_entity entity, cairn_part part);

/* Adds (IsA, base), and runs the templates that this hands to the entity and its new children. */
cairn_status cairn_add_base(cairn_run *run, cairn_entity entity, cairn_entity base);

/* The observer of the program's sets. Its context is the type's definition. */
void cairn_template_hear_set(void *context, cairn_world *world, const cairn_event *event);

#endif
