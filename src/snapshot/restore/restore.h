/* The work in progress of a restore, shared by its passes. */
#ifndef CAIRN_SNAPSHOT_RESTORE_RESTORE_H
#define CAIRN_SNAPSHOT_RESTORE_RESTORE_H

#include "host/access.h"
#include "snapshot/read/image.h"

enum {
    CAIRN_RESTORE_BATCH = 256
};

typedef enum cairn_binding {
    CAIRN_BINDING_MADE,    /* The restore made the entity. */
    CAIRN_BINDING_ADOPTED, /* The world had it as outside, and it is now the snapshot's content. */
    CAIRN_BINDING_FOUND    /* The world had it, and keeps its own version. */
} cairn_binding;

/* The arrays are indexed by record. */
typedef struct cairn_restorer {
    const cairn_snapshot *image;
    cairn_host host;
    cairn_restore_desc desc;
    cairn_error *error;
    cairn_arena arena;
    cairn_entity *entities;
    uint8_t *bindings;
    cairn_entity is_a;
} cairn_restorer;

/* The passes, in their order. */
cairn_status cairn_restore_entities(cairn_restorer *restorer);
cairn_status cairn_restore_types(cairn_restorer *restorer);
cairn_status cairn_restore_parts(cairn_restorer *restorer);

#endif
