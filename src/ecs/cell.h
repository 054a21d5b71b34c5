/* The life of one value that an entity owns. Each cell here has a type, and the journal has saved
 * the entity's row if it needs to. */
#ifndef CAIRN_ECS_CELL_H
#define CAIRN_ECS_CELL_H

#include "ecs/events.h"

/* Makes a new value, and its box if need be, in the row that a table is about to gain. */
cairn_status cairn_cell_start(cairn_world *world, cairn_cell cell);

/* Destroys the value and frees its box, whoever may want them. */
void cairn_cell_discard(cairn_world *world, cairn_cell cell);

/* Makes a new value where cairn_cell_vacate left none. It is valid even if this fails. */
cairn_status cairn_cell_renew(cairn_world *world, cairn_cell cell);

/* Comes before a write to the value in place. A transaction needs a copy of it for that. */
cairn_status cairn_cell_save(cairn_world *world, uint32_t entity, cairn_cell cell);

/* Ends the value so that another can take its place, which it returns. */
void *cairn_cell_vacate(cairn_world *world, uint32_t entity, cairn_cell cell);

/* Ends the value with its box, leaving the slot holding nothing. It lasts on for as long as the
 * journal needs it, or `removal`, which may be NULL. */
void cairn_cell_end(cairn_world *world, uint32_t entity, cairn_cell cell,
                    cairn_queued_event *removal);

/* Copies a value of the type into memory that holds none, for the part of an entity. */
cairn_status cairn_copy_for_part(cairn_world *world, uint32_t entity, cairn_typed_key part,
                                 void *to, const void *from);

#endif
