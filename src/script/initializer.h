/* Assigning expressions, initialisers above all, to values in memory. */
#ifndef CAIRN_SCRIPT_INITIALIZER_H
#define CAIRN_SCRIPT_INITIALIZER_H

#include "script/operand.h"

/* Assigns to a valid value that is not in the world. What an initialiser leaves out is kept, unless
 * the initialiser is empty. */
cairn_status cairn_assign(cairn_run *run, const cairn_expression *expression, cairn_typed to);

/* The same for an OBJECT and a struct, except that an empty one changes nothing. */
cairn_status cairn_assign_members(cairn_run *run, const cairn_expression *object, cairn_typed to);

/* Makes a vector of a collection that has elements but is assigned to no type. */
cairn_status cairn_evaluate_list(cairn_run *run, const cairn_expression *list,
                                 cairn_operand *result);

/* Fails, with the nearest name as a hint, unless the layout is a struct that has the member. */
cairn_status cairn_member_find(cairn_run *run, const cairn_layout *layout, cairn_bytes name,
                               const cairn_member **member);

/* Bytes that are equal where two keys of a map are. */
cairn_bytes cairn_map_key_bytes(const cairn_layout *map, const void *key);

#endif
