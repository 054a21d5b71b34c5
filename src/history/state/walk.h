/* Visiting every entity under a root. */
#ifndef CAIRN_HISTORY_STATE_WALK_H
#define CAIRN_HISTORY_STATE_WALK_H

#include "history/state/facts.h"

/* The facts' arrays last for the visit, and all else as the space's blocks do. */
typedef void cairn_walk_fn(void *context, const cairn_id *id, const cairn_facts *facts);

/* The content comes first, parents before children. Content is not visited again as a definition.
 */
void cairn_walk_entities(cairn_space *space, const cairn_digest *root, cairn_walk_fn *visit,
                         void *context);

/* All zero on failure. */
cairn_root_block cairn_walk_read_root(cairn_space *space, const cairn_digest *root);

/* Reads an entity block if the standing is content, and otherwise a reference block. */
bool cairn_walk_read_block(cairn_space *space, const cairn_digest *digest, cairn_standing standing,
                           cairn_entity_block *block);

/* Numbers for ids, from 0 in the order in which they are added. All zero is empty. */
typedef struct cairn_id_set {
    CAIRN_ARRAY(cairn_id) ids;
    cairn_index index;
} cairn_id_set;

/* Each gives the count of the set if the id is not there, or cannot be added. */
size_t cairn_id_set_find(const cairn_id_set *set, const cairn_id *id);
size_t cairn_id_set_add(cairn_space *space, cairn_id_set *set, const cairn_id *id);

static inline bool cairn_id_set_has(const cairn_id_set *set, const cairn_id *id) {
    return cairn_id_set_find(set, id) < set->ids.count;
}

void cairn_id_set_free(cairn_space *space, cairn_id_set *set);

#endif
