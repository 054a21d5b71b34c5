/* Random edits to a peer's world, each of which is noted in the model. */
#ifndef CAIRN_TESTS_PEERS_EDITOR_H
#define CAIRN_TESTS_PEERS_EDITOR_H

#include "model.h"

typedef struct editor {
    model *model; /* The edits belong to its next change. */
    cairn_world *world;
    uint64_t *random;
} editor;

/* Declares the types, and makes a level with a few things. */
void editor_start(const editor *self);

/* Tries an edit of any kind but EDIT_LAYOUT. One that would change nothing is not made. */
void editor_edit(const editor *self, edit_kind kind);

/* Puts into `store` the world as it would be if Stats had one more member. */
cairn_cid editor_grow_layout(const editor *self, const cairn_store *store);

#endif
