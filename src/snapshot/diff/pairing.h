/* Pairing an id that vanished with the one that an edit to a script put in its place.
 *
 * Only an id that looks derived is paired, and never with one from a counter. A named entity's id
 * is derived again to see. An unnamed one's cannot be, so it counts as derived unless its second
 * half is below 2^40: no counter gets that far, and one hash in 16 million stays that low. */
#ifndef CAIRN_SNAPSHOT_DIFF_PAIRING_H
#define CAIRN_SNAPSHOT_DIFF_PAIRING_H

#include "snapshot/diff/run.h"

/* Whether the id seems to come from a world's counter. */
bool cairn_id_looks_counted(const cairn_id *id);

/* Gives partners to the met nodes that it is sure of. */
cairn_status cairn_diff_pair(cairn_diff_run *run);

#endif
