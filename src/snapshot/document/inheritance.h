/* What the entities of a shape have through their bases: a record's `isa` and `inherited`. */
#ifndef CAIRN_SNAPSHOT_DOCUMENT_INHERITANCE_H
#define CAIRN_SNAPSHOT_DOCUMENT_INHERITANCE_H

#include "snapshot/read/image.h"

/* Both are encoded lists. */
typedef struct cairn_inheritance {
    cairn_bytes isa;
    cairn_bytes inherited;
} cairn_inheritance;

/* Works it out for every shape of the image, in the arena. NULL when there is no memory. */
const cairn_inheritance *cairn_inheritance_find(const cairn_snapshot *image, cairn_arena *arena);

#endif
