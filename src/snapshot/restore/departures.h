/* Entities that are leaving a world, of which those that are still needed stay as placeholders. */
#ifndef CAIRN_SNAPSHOT_RESTORE_DEPARTURES_H
#define CAIRN_SNAPSHOT_RESTORE_DEPARTURES_H

#include "snapshot/scope.h"

typedef enum cairn_fate {
    CAIRN_FATE_GONE,
    CAIRN_FATE_BARE, /* It keeps its id, name and parent, and the order of its children. */
    CAIRN_FATE_WHOLE /* It keeps its parts too. */
} cairn_fate;

typedef struct cairn_departure {
    cairn_entity entity;
    uint32_t parent; /* Its number, if that is leaving too. Known only at the end. */
    cairn_fate fate;
    bool has_loaded_child; /* As far as an unload has found. */
} cairn_departure;

/* Start from the first three fields. Number zero is no entity. */
typedef struct cairn_departures {
    const cairn_host *host;
    cairn_scope *scope;
    cairn_error *error;
    CAIRN_ARRAY(cairn_departure) all;
    cairn_index by_entity;
} cairn_departures;

/* The entity's number, or zero if it is not leaving. */
uint32_t cairn_departures_find(const cairn_departures *departures, cairn_entity entity);

/* Lists an entity as gone, unless it is listed already. */
cairn_status cairn_departures_add(cairn_departures *departures, cairn_entity entity);

/* Has an entity stay, with its ancestors, if it is leaving. */
void cairn_departures_keep(cairn_departures *departures, cairn_entity entity);

/* Gives each its fate, in an open transaction. Those that are gone have no children that stay. */
cairn_status cairn_departures_carry_out(cairn_departures *departures);

void cairn_departures_free(cairn_departures *departures);

/* Whether an entity stands for a member or constant of its parent's layout. */
bool cairn_host_is_member(const cairn_host *host, const cairn_entity_info *info);

#endif
