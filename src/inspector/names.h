/* How requests and answers name entities and parts. */
#ifndef CAIRN_INSPECTOR_NAMES_H
#define CAIRN_INSPECTOR_NAMES_H

#include "inspector/inspector.h"

/* Finds an entity by its path, or by '#' and its id wherever it is. NULL gives zero. */
cairn_status cairn_ask_find(const cairn_ask *ask, const char *name, cairn_entity *entity);

/* The same, or else in flecs.core, as a script finds Prefab. */
cairn_status cairn_ask_find_part(const cairn_ask *ask, const char *name, cairn_entity *entity);

/* The entity of that name in flecs.core, or zero. */
cairn_entity cairn_ask_core(const cairn_ask *ask, const char *name);

/* The path, in the request's arena. Zero gives NULL. */
cairn_status cairn_ask_path(cairn_ask *ask, cairn_entity entity, const char **path);

cairn_status cairn_ask_reply_path(cairn_ask *ask, const char *key, cairn_entity entity);

/* Writes `component` and, for a pair, `target`. */
cairn_status cairn_ask_reply_part(cairn_ask *ask, cairn_part part);

/* The columns of one entity, in the request's arena. Their values are good until the world changes.
 */
typedef struct cairn_owned {
    cairn_column *columns;
    size_t count;
} cairn_owned;

cairn_status cairn_ask_owned(cairn_ask *ask, cairn_entity entity, cairn_owned *owned);

/* NULL unless the entity owns the part. */
const cairn_column *cairn_owned_find(cairn_owned owned, cairn_part part);

/* Every living entity, in the request's arena. */
cairn_status cairn_ask_everyone(cairn_ask *ask, cairn_entity **entities, size_t *count);

#endif
