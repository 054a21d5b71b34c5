/* Finding the first few entities that differ between two roots. */
#ifndef CAIRN_SNAPSHOT_DESYNC_SEARCH_H
#define CAIRN_SNAPSHOT_DESYNC_SEARCH_H

#include "snapshot/diff/run.h"

/* Meets entities until `run->limit` of them differ. */
cairn_status cairn_desync_search(cairn_diff_run *run);

#endif
