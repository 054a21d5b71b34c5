/* One value or one entity in the encoding of snapshots, for bindings and tools that need no more.
 */
#ifndef CAIRN_INSPECT_H
#define CAIRN_INSPECT_H

#include "cairn/host.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Appends a value of the host's `type` as DAG-CBOR, with its Ephemeral members, so that
 * cairn_set_checked takes it back. `owner` is the entity that has it, or zero. */
CAIRN_API cairn_status cairn_inspect_value(const cairn_host *host, cairn_entity type,
                                           const void *value, cairn_entity owner,
                                           cairn_buffer *encoded, cairn_error *error);

/* Checks the form of an entity block, a reference block or a document's record. Whether its values
 * fit their layouts, and what its ids and links lead to, only a whole snapshot can show. */
CAIRN_API cairn_status cairn_inspect_entity(cairn_bytes encoded, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
