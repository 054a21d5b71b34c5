/* What a root's blocks cannot answer quickly: where the entity with an id is, and how much of the
 * content needs it.
 *
 * An outline is blocks too, so that versions share it as they share the rest: a `children` from id
 * to entry. It is derived, and never leaves the space. Content without a name or a parent, which
 * nothing needs, has no entry, so a flat world has almost none. */
#ifndef CAIRN_HISTORY_STATE_OUTLINE_H
#define CAIRN_HISTORY_STATE_OUTLINE_H

#include "history/state/facts.h"
#include "history/state/tree.h"

/* A state that can be edited at the cost of the edit. It never changes. */
typedef struct cairn_state {
    cairn_digest root;
    cairn_digest outline;
    size_t size; /* Its content entities. */
} cairn_state;

typedef struct cairn_outline_entry {
    uint32_t needs[CAIRN_NEED_COUNT];
    cairn_id parent; /* These two are only for content. */
    cairn_bytes name;
} cairn_outline_entry;

/* Reads the whole root. */
cairn_state cairn_state_survey(cairn_space *space, const cairn_digest *root);

cairn_tree *cairn_outline_open(cairn_space *space, cairn_arena *arena, const cairn_state *state);

/* All zero if there is none. */
cairn_outline_entry cairn_outline_get(cairn_tree *outline, const cairn_id *id);
void cairn_outline_set(cairn_tree *outline, cairn_block_writer *writer, const cairn_id *id,
                       const cairn_outline_entry *entry);

bool cairn_outline_entry_same(const cairn_outline_entry *a, const cairn_outline_entry *b);
cairn_digest cairn_outline_write(cairn_tree *outline, cairn_block_writer *writer);

#endif
