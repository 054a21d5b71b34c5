/* Spelling a value as JSON text. */
#ifndef CAIRN_SNAPSHOT_DIFF_JSON_H
#define CAIRN_SNAPSHOT_DIFF_JSON_H

#include "snapshot/diff/members.h"
#include "snapshot/diff/paths.h"

/* An encoded value that has been checked. It has no bytes where a side lacks it. */
typedef struct cairn_diff_value {
    const cairn_layout *layout; /* NULL for a piece of a layout record, whose bytes are ids. */
    cairn_bytes bytes;
} cairn_diff_value;

/* Appends the value. A lack of memory may show only in `out->failed`. */
cairn_status cairn_diff_write_json(cairn_diff_paths *paths, cairn_diff_members *members,
                                   cairn_diff_side side, cairn_diff_value value, cairn_buffer *out);

#endif
