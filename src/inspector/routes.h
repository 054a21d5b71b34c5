/* What answers each route. docs/inspector.md says what they take and give. */
#ifndef CAIRN_INSPECTOR_ROUTES_H
#define CAIRN_INSPECTOR_ROUTES_H

#include "inspector/inspector.h"

/* entities.c, entity.c, components.c, storage.c, references.c */
cairn_route_fn cairn_route_entities, cairn_route_query;
cairn_route_fn cairn_route_entity;
cairn_route_fn cairn_route_components;
cairn_route_fn cairn_route_storage;
cairn_route_fn cairn_route_references;

/* set.c, edits.c, steps.c, saving.c */
cairn_route_fn cairn_route_set;
cairn_route_fn cairn_route_add, cairn_route_remove, cairn_route_create, cairn_route_delete,
    cairn_route_rename, cairn_route_move;
cairn_route_fn cairn_route_release, cairn_route_undo, cairn_route_redo, cairn_route_mode;
cairn_route_fn cairn_route_save;

/* versions.c, diff.c, merge.c, history.c, scripts.c */
cairn_route_fn cairn_route_root, cairn_route_block, cairn_route_versions, cairn_route_keep;
cairn_route_fn cairn_route_diff;
cairn_route_fn cairn_route_merge, cairn_route_conflicts, cairn_route_resolve;
cairn_route_fn cairn_route_history, cairn_route_blame;
cairn_route_fn cairn_route_scripts, cairn_route_try, cairn_route_apply;

#endif
