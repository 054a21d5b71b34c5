/* Giving an entity the tags, pairs and values that a script states. */
#ifndef CAIRN_SCRIPT_PART_H
#define CAIRN_SCRIPT_PART_H

#include "script/run.h"

/* The tag or pair that a PART or OVERRIDE statement names. */
cairn_status cairn_part_evaluate(cairn_run *run, const cairn_statement *statement,
                                 cairn_part *part);

/* Whether the language takes the part in, so that the world never holds it. */
bool cairn_part_is_consumed(const cairn_run *run, cairn_part part);

/* Evaluates a value for a part that is not consumed, into a temporary. If the expression names
 * members, the others are as `entity` has them, or zero if `entity` is. */
cairn_status cairn_part_prepare(cairn_run *run, cairn_entity entity, cairn_part part,
                                const cairn_expression *expression, cairn_typed *value);

/* Adds the part, stated at `offset`, and assigns `value` unless that is NULL. */
cairn_status cairn_part_apply(cairn_run *run, cairn_entity entity, cairn_part part,
                              const cairn_expression *value, uint32_t offset);

/* Moves a temporary into the world. */
cairn_status cairn_part_move(cairn_run *run, cairn_entity entity, cairn_part part,
                             cairn_typed value);

/* Sets the part to a copy of the value. */
cairn_status cairn_part_copy(cairn_run *run, cairn_entity entity, cairn_part part,
                             cairn_typed value);

#endif
