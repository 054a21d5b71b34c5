/* Whether a tag, relationship or type is state, as its Sync mode says. */
#ifndef CAIRN_EDITOR_SYNC_MODE_H
#define CAIRN_EDITOR_SYNC_MODE_H

#include "cairn/host.h"

/* The world's `Sync` relationship and its targets, each zero if it has none. */
typedef struct cairn_sync_entities {
    cairn_entity sync;
    cairn_entity modes[CAIRN_SYNC_EPHEMERAL + 1];
} cairn_sync_entities;

cairn_sync_entities cairn_sync_entities_find(const cairn_host *host);

/* The mode of the parts that a living entity is first in. A type that cannot be saved is Ephemeral.
 */
cairn_status cairn_sync_mode_of(const cairn_host *host, const cairn_sync_entities *known,
                                cairn_entity entity, cairn_sync_mode *mode, cairn_error *error);

#endif
