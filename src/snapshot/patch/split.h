/* Turning an edit into those of the leaves that differ. */
#ifndef CAIRN_SNAPSHOT_PATCH_SPLIT_H
#define CAIRN_SNAPSHOT_PATCH_SPLIT_H

#include "snapshot/patch/delta.h"

typedef struct cairn_splitter {
    cairn_delta *delta;
    cairn_diff_members members;
    cairn_buffer path;
} cairn_splitter;

cairn_splitter cairn_splitter_open(cairn_diff_run *run, cairn_delta *delta);
void cairn_splitter_close(cairn_splitter *splitter);

/* Adds no edit if the two values are the same. New paths are made in the run's arena. */
cairn_status cairn_splitter_add(cairn_splitter *splitter, const cairn_delta_edit *edit);

#endif
