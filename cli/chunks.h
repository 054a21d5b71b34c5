/* The chunks of blobs, on their way from the files that a command reads to one that it writes.
 */
#ifndef CAIRN_CLI_CHUNKS_H
#define CAIRN_CLI_CHUNKS_H

#include "cairn/snapshot.h"

/* Keeps the chunks of a CAR file until the program ends, if its snapshot has blobs. */
cairn_status chunks_keep(const cairn_snapshot *snapshot, cairn_bytes car, cairn_error *error);

/* A store that keeps the chunks that are put in it likewise. */
const cairn_store *chunks_keeper(void);

/* Makes a store's chunks count as kept. It must last until the program ends. */
void chunks_add_store(const cairn_store *store);

bool chunks_are_kept(void);

/* Those that have been kept. */
const cairn_store *chunks_store(void);

/* Warns if a document has blobs whose chunks a source had. */
cairn_status chunks_warn_if_left(cairn_bytes document, cairn_error *error);

/* Tells `desc->on_finding` of each blob that a CAR file does not hold in full. */
cairn_status chunks_check(const cairn_snapshot *snapshot, cairn_bytes car,
                          const cairn_snapshot_desc *desc, cairn_error *error);

#endif
