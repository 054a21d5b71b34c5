/* An order of children, told as runs of another order, so that a small change is small.
 *
 * A run is a child's id and a count: that child, and those that follow it in the other order. */
#ifndef CAIRN_EDITOR_UNDO_ORDER_H
#define CAIRN_EDITOR_UNDO_ORDER_H

#include "editor/undo/shadow.h"
#include "host/access.h"

/* Appends the runs that lead from `current`, which may be NULL, to `wanted`. There are none if
 * taking the last children away is enough. A lack of memory shows in `runs->failed`. */
void cairn_order_compare(const cairn_shadow *shadow, const cairn_child_order *wanted,
                         const cairn_child_order *current, cairn_buffer *runs);

/* Following runs has two halves. The first comes before the world changes, and appends the children
 * to `list`. The second comes once every child is in place, and is given what was appended. */
cairn_status cairn_order_expand(const cairn_host *host, cairn_entity parent, cairn_bytes runs,
                                cairn_entity_list *list, cairn_error *error);
cairn_status cairn_order_impose(const cairn_host *host, cairn_entity parent, cairn_bytes runs,
                                cairn_entity *children, cairn_error *error);

#endif
