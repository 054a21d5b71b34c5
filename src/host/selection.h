/* Finding the entities that lie under some roots or own a tag. */
#ifndef CAIRN_HOST_SELECTION_H
#define CAIRN_HOST_SELECTION_H

#include "host/access.h"

/* Lists, once each and whatever their origin, the entities at or below `roots`, or all if there are
 * none. */
cairn_status cairn_select_below(const cairn_host *host, const cairn_entity *roots,
                                size_t root_count, cairn_entity_list *selected, cairn_error *error);

/* Keeps those that own `tag`, or all if that is zero. */
cairn_status cairn_select_tagged(const cairn_host *host, cairn_entity tag,
                                 cairn_entity_list *selected, cairn_error *error);

#endif
