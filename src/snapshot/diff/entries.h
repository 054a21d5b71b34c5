/* Going through two sets of keyed values side by side. */
#ifndef CAIRN_SNAPSHOT_DIFF_ENTRIES_H
#define CAIRN_SNAPSHOT_DIFF_ENTRIES_H

#include "snapshot/diff/run.h"

typedef struct cairn_diff_entry {
    cairn_bytes key;
    cairn_bytes value;
} cairn_diff_entry;

/* Reads one entry of a checked list or map. */
typedef cairn_diff_entry cairn_diff_entry_fn(cairn_cursor *in);

/* An entry of a DAG-CBOR map. Its key is the text itself. */
cairn_diff_entry cairn_diff_read_field(cairn_cursor *in);

/* A value has no bytes on a side that lacks the key. */
typedef cairn_status cairn_diff_key_fn(void *context, cairn_bytes key, cairn_bytes before,
                                       cairn_bytes after);

/* Visits each key of two checked lists or maps once, in byte order. */
cairn_status cairn_diff_visit_keys(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                   cairn_diff_entry_fn *read, cairn_diff_key_fn *visit,
                                   void *context);

#endif
