/* What a selection takes in of a world, by the rules that the encoder follows. */
#ifndef CAIRN_SNAPSHOT_SCOPE_H
#define CAIRN_SNAPSHOT_SCOPE_H

#include "snapshot/track/tracker.h"

/* A tracker that computes no root, and is only asked what is content. */
typedef struct cairn_scope {
    cairn_tracker tracker;
} cairn_scope;

/* The scope starts all zero, and is closed even if this fails. Later failures go to `error` too. */
cairn_status cairn_scope_open(cairn_scope *scope, const cairn_host *host,
                              const cairn_selection *selection, cairn_error *error);
void cairn_scope_close(cairn_scope *scope);

static inline const cairn_selection *cairn_scope_selection(const cairn_scope *scope) {
    return &scope->tracker.selection;
}

static inline const cairn_known_entities *cairn_scope_known(const cairn_scope *scope) {
    return &scope->tracker.outline.known;
}

/* The first failure of a function here that returns no status. */
static inline cairn_status cairn_scope_status(const cairn_scope *scope) {
    return scope->tracker.outline.status;
}

/* These fill an empty list, before the world first changes. The second lists what would be selected
 * if these were the roots. */
cairn_status cairn_scope_list(cairn_scope *scope, bool needs_roots, cairn_entity_list *selected);
cairn_status cairn_scope_list_below(cairn_scope *scope, const cairn_entity_list *roots,
                                    cairn_entity_list *selected);

/* The same as the first, with those that are not content too. */
cairn_status cairn_scope_list_candidates(cairn_scope *scope, cairn_entity_list *candidates);

bool cairn_scope_is_ephemeral(cairn_scope *scope, const cairn_column *column);

/* Whether a column is a Merge or Sync pair that a layout stands for. */
bool cairn_scope_is_in_layout(const cairn_scope *scope, cairn_entity entity,
                              const cairn_column *column);

/* Whether an entity has the tag of this name under flecs.core. */
bool cairn_scope_has_trait(cairn_scope *scope, cairn_entity entity, const char *name);

#endif
