/* A Flecs table as Cairn sees it. */
#ifndef CAIRN_FLECS_MIRROR_H
#define CAIRN_FLECS_MIRROR_H

#include "adapter.h"

/* What a table's rows had for one id when they were last looked at. */
typedef struct shadow {
    ecs_id_t id;
    size_t item_size;
    LIST(uint8_t) bytes;
} shadow;

/* A part of the table's entities. */
typedef struct field {
    cairn_column column; /* Without values. */
    int32_t index;       /* Of Flecs's column, or -1. */
    shadow values;
} field;

typedef struct mirror {
    ecs_table_t *table; /* NULL once it is known to be gone. */
    entity_list ids;
    int32_t column_count;
    int64_t deletions; /* How many tables the world had deleted when this was last found valid. */
    uint64_t number;   /* A hash of its ids with their generations. */

    LIST(field) fields;
    LIST(shadow) toggles;
    LIST(shadow) identity; /* The columns that hold names, parents, ids and constants. */
    ecs_entity_t parent;   /* Through ChildOf. */

    bool is_named;
    bool is_flat; /* Its entities have `Parent`. */
    bool is_ordered;
    bool is_uneven; /* Each row is read by itself. */
    bool is_component;
    bool is_constant;
    bool is_field;     /* Members or constants of a type. */
    bool is_machinery; /* Systems, observers, timers and the like. */
    bool is_programs;  /* The program's code keeps these handles. */
    bool is_local;
    bool has_tag;
    bool has_state; /* Some part is not one of Flecs's own. */

    entity_list rows;
    uint64_t seen_at;
    uint64_t suspect_at; /* When most of its values last changed. */
} mirror;

mirror *cairn_flecs_mirror(adapter *self, ecs_table_t *table);
void cairn_flecs_free_mirror(mirror *gone);

/* For when ids have come to mean something else. The next survey makes new ones. */
void cairn_flecs_forget_mirrors(adapter *self);

/* Whether it is Flecs's own, or under `sync`. */
bool cairn_flecs_is_built_in(const adapter *self, ecs_entity_t entity);

/* Whether a component is a C++ module's object, which is neither a type nor a part to Cairn. */
bool cairn_flecs_is_module_object(const adapter *self, ecs_entity_t type);

/* The column for an id without flags. False if it is a value of Flecs's own that is never saved. */
bool cairn_flecs_column_of(const adapter *self, ecs_id_t id, cairn_column *column);

#endif
