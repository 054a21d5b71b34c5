/* Finding the entities that lie under some roots or own a tag. */
#ifndef CAIRN_HOST_SELECTION_H
#define CAIRN_HOST_SELECTION_H

#include "host/access.h"

/* Lists, whatever their origin, the entities at or below `roots`, or all if there are none, that
 * own `tag` unless it is zero. Each is listed once. */
cairn_status cairn_select(const cairn_host *host, const char *const *roots, size_t root_count,
                          cairn_entity tag, cairn_entity_list *selected, cairn_error *error);

#endif
