/* Applying patches to a world. */
#ifndef CAIRN_EDITOR_UNDO_REPLAY_H
#define CAIRN_EDITOR_UNDO_REPLAY_H

#include "editor/undo/patch.h"
#include "host/access.h"

/* Applies each patch in turn. A transaction is open, which must be taken back after a failure. */
cairn_status cairn_replay(const cairn_host *host, cairn_bytes patches, cairn_error *error);

/* ---- The passes over one patch ---- */

typedef struct cairn_replay_target {
    cairn_patch_record record;
    cairn_entity entity; /* The one that has the record's id now, or zero. */
    size_t order_start;  /* Where its children are listed, if the record has an order. */
} cairn_replay_target;

typedef struct cairn_replayer {
    const cairn_host *host;
    cairn_error *error;
    CAIRN_ARRAY(cairn_replay_target) targets;
} cairn_replayer;

/* Gives zero for an id of none. */
static inline cairn_status cairn_replay_find(const cairn_replayer *replayer, const cairn_id *id,
                                             cairn_entity *entity) {
    *entity = 0;
    return cairn_id_is_none(id)
               ? CAIRN_OK
               : replayer->host->find_ids(replayer->host->world, id, 1, entity, replayer->error);
}

/* A trait can be added or removed only while nothing uses the entity that has it. So the parts
 * whose first entity is built in, as traits are, have passes of their own. */
typedef enum cairn_part_class {
    CAIRN_PARTS_BUILT_IN,
    CAIRN_PARTS_ORDINARY
} cairn_part_class;

cairn_status cairn_replay_removals(const cairn_replayer *replayer, cairn_part_class which);
cairn_status cairn_replay_writes(const cairn_replayer *replayer, cairn_part_class which);

/* The first also takes the entities that will move out of the way, and the second places them. */
cairn_status cairn_replay_deletions(cairn_replayer *replayer);
cairn_status cairn_replay_creations(cairn_replayer *replayer);

#endif
