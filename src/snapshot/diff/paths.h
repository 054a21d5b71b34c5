/* Spelling the path that an entity has on one side. */
#ifndef CAIRN_SNAPSHOT_DIFF_PATHS_H
#define CAIRN_SNAPSHOT_DIFF_PATHS_H

#include "snapshot/diff/run.h"

/* Start from `{.run = ...}`, once the run has met all that it will. */
typedef struct cairn_diff_paths {
    cairn_diff_run *run;
    bool may_scan;          /* Reading a whole snapshot is a fair price for a path. */
    const cairn_host *host; /* If set, an entity that it has goes by its path there. */
    cairn_diff_nodes looked_up[CAIRN_DIFF_SIDES];
    cairn_diff_nodes scanned;
    CAIRN_ARRAY(const cairn_diff_node *) chain;
    cairn_buffer text;
} cairn_diff_paths;

/* The path, or '#' and the id if it is not known. It lasts until the next call. On the earlier side
 * an entity may also be given by the id that it has later. */
cairn_status cairn_diff_path(cairn_diff_paths *paths, cairn_diff_side side, const cairn_id *id,
                             cairn_bytes *path);

/* Makes the children of a node of the later side known, if they are few. */
cairn_status cairn_diff_paths_learn_children(cairn_diff_paths *paths,
                                             const cairn_diff_node *parent);

/* Names an entity, and a type unless it is NULL, as the place of the run's error. */
void cairn_diff_paths_blame(cairn_diff_paths *paths, cairn_diff_side side, const cairn_id *entity,
                            const cairn_id *type);

void cairn_diff_paths_free(cairn_diff_paths *paths);

#endif
