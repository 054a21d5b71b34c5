/* An entity's parts as one checked, sorted list, with its references renumbered as the caller asks.
 */
#ifndef CAIRN_SNAPSHOT_DIFF_PARTS_H
#define CAIRN_SNAPSHOT_DIFF_PARTS_H

#include "snapshot/diff/run.h"

/* A base is the pair (IsA, base), and a component's `first` is its type. */
typedef struct cairn_diff_part {
    cairn_mark mark;
    cairn_id first;
    cairn_id second;                   /* None unless it is a pair. */
    const cairn_stored_layout *layout; /* NULL unless there is a value. */
    cairn_bytes value;                 /* Renumbering may have put a map's entries out of order. */
} cairn_diff_part;

typedef cairn_id cairn_diff_renumber_fn(const void *context, const cairn_id *id);

/* Start from `{.run = ...}`, with `renumber` if ids are to change. Each read replaces the last. */
typedef struct cairn_diff_parts {
    cairn_diff_run *run;
    cairn_diff_renumber_fn *renumber;
    const void *context;
    CAIRN_ARRAY(cairn_diff_part) list;
    CAIRN_ARRAY(const cairn_id *) references;
    cairn_arena copies;
    const cairn_id *refused_type; /* After a failure, the type whose value caused it, or NULL. */
} cairn_diff_parts;

cairn_status cairn_diff_parts_read(cairn_diff_parts *parts, const cairn_entity_block *block);
void cairn_diff_parts_free(cairn_diff_parts *parts);

bool cairn_diff_same_sections(const cairn_entity_block *a, const cairn_entity_block *b);

/* By mark, then by `first`: the pairs of one relationship are equal. */
int cairn_diff_order_relationships(const cairn_diff_part *a, const cairn_diff_part *b);

#endif
