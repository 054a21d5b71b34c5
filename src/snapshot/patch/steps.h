/* The steps of a member path, each one encoded value: a member's name, an index, or a map's key.
 * A container holds its entries in the byte order of their steps. */
#ifndef CAIRN_SNAPSHOT_PATCH_STEPS_H
#define CAIRN_SNAPSHOT_PATCH_STEPS_H

#include "snapshot/diff/members.h"

/* Goes through a checked container. It points into itself, so it stays where it was opened. */
typedef struct cairn_steps {
    const cairn_layout *layout;
    cairn_cursor in;
    size_t count;
    size_t next;
    cairn_bytes step; /* Empty at the end. */
    cairn_bytes value;
    uint8_t index[CAIRN_CBOR_MAX_HEAD_SIZE];
} cairn_steps;

/* Stands at the first entry. */
void cairn_steps_open(cairn_steps *steps, const cairn_layout *layout, cairn_bytes container);
void cairn_steps_advance(cairn_steps *steps);

/* Byte order, in which the end comes last. */
int cairn_steps_compare(cairn_bytes a, cairn_bytes b);

static inline bool cairn_steps_are_names(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_STRUCT || layout->kind == CAIRN_KIND_UNION;
}

/* Whether entries may come and go while the container stays. */
static inline bool cairn_steps_may_vary(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_VECTOR || layout->kind == CAIRN_KIND_MAP;
}

/* Whether the difference of two values is told entry by entry. */
bool cairn_steps_divide(const cairn_layout *layout, cairn_bytes before, cairn_bytes after);

/* The layout that a step leads to, or NULL if the container can have no such step. The key of a map
 * is not checked. */
cairn_status cairn_steps_follow(cairn_diff_members *members, const cairn_layout *container,
                                cairn_bytes step, const cairn_layout **layout);

#endif
