/* A type that needs every hook: it keeps another value on the heap, and is saved as that. */
#ifndef CAIRN_TESTS_SCHEMA_BOX_H
#define CAIRN_TESTS_SCHEMA_BOX_H

#include "fixture.h"

/* Its hooks fail the test unless `self` is right, as it is not after a move by bytes. */
typedef struct box {
    const struct box *self;
    void *contents;
} box;

/* A layout, in the arena, with the id of `contents`, which is normal and has no default. The
 * strings and vectors in a box come from the arena's allocator. */
const cairn_layout *box_layout(cairn_arena *arena, const cairn_layout *contents);

/* Makes a box around zeroed memory, which it returns. */
void *box_open(box *self, size_t size);

#endif
