/* Looking at the world: its values, and what has changed in it. */
#ifndef CAIRN_FLECS_SURVEY_H
#define CAIRN_FLECS_SURVEY_H

#include "record.h"

typedef LIST(cairn_column) column_list;

/* ---- read.c ---- */

static inline int32_t cairn_flecs_row(const adapter *self, ecs_entity_t entity) {
    return ECS_RECORD_TO_ROW(ecs_record_find(self->world, entity)->row);
}

/* The entity's own value, or NULL. Unlike ecs_get_mut_id, it takes types with `on_replace`. */
void *cairn_flecs_value(const adapter *self, ecs_entity_t entity, ecs_id_t id);

/* Points a column, whose part and type are given, at the entity's value. False if it has none. */
bool cairn_flecs_find_value(adapter *self, ecs_entity_t entity, cairn_column *column);

/* Replaces the list with all of the entity's columns. */
void cairn_flecs_list_columns(adapter *self, ecs_entity_t entity, column_list *columns);

/* How many of the entities, from the first on, follow each other in its table. */
size_t cairn_flecs_run_length(const adapter *self, const ecs_entity_t *entities, size_t count);

/* ---- survey.c ---- */

/* Brings mirrors, records and layouts up to date, and tells the watches. */
cairn_status cairn_flecs_survey(adapter *self, bool compares_values, cairn_error *error);

/* ---- shadow.c ---- */

/* Each brings a table's shadows up to date. The first appends the entities whose name, parent, id
 * or toggles differ, and the second tells the watches itself. */
void cairn_flecs_compare_identities(adapter *self, mirror *table, entity_list *changed);
void cairn_flecs_compare_values(adapter *self, mirror *table);

/* ---- side.c ---- */

void cairn_flecs_find_side_traits(adapter *self);

/* Appends the entity's DontFragment parts, without their values. */
void cairn_flecs_list_side_parts(adapter *self, ecs_entity_t entity, column_list *columns);

/* Appends those that have a DontFragment part that names the entity. */
void cairn_flecs_list_side_owners(adapter *self, ecs_entity_t named, entity_list *owners);

void cairn_flecs_survey_side_parts(adapter *self, bool compares_values);

/* ---- constant.c ---- */

/* The value of a script's exported constant. It is all zero for any other entity. */
ecs_value_t cairn_flecs_constant(const adapter *self, ecs_entity_t entity);

/* The first makes that value a component, and the second takes it back. */
void cairn_flecs_unpack_constant(adapter *self, ecs_entity_t entity);
void cairn_flecs_pack_constant(adapter *self, ecs_entity_t entity);

/* ---- hash.c ---- */

/* Of a value and all that it owns, to notice a change by. */
uint64_t cairn_flecs_hash_value(adapter *self, const cairn_layout *layout, const void *value);

/* Of what would be saved of an entity. It is the same on every peer. */
uint64_t cairn_flecs_hash_content(adapter *self, ecs_entity_t entity);

/* ---- watch.c ---- */

void cairn_flecs_note_for_watches(adapter *self, ecs_entity_t entity, bool values_only);

static inline void cairn_flecs_note(adapter *self, ecs_entity_t entity, bool values_only) {
    if (self->watches.count) {
        cairn_flecs_note_for_watches(self, entity, values_only);
    }
}

/* ---- observe.c ---- */

/* Makes an observer of the entities' own values, on prefabs and disabled entities too. */
ecs_entity_t cairn_flecs_observe_sets(adapter *self, ecs_id_t id, ecs_iter_action_t callback);

/* Starts or stops observing every set, which slows each, as the listeners and watches need. */
cairn_status cairn_flecs_follow_listeners(adapter *self, cairn_error *error);

#endif
