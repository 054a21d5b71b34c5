/* Evaluating expressions. */
#ifndef CAIRN_SCRIPT_EXPRESSION_H
#define CAIRN_SCRIPT_EXPRESSION_H

#include "script/operand.h"

/* `expected` is the type that the result will be assigned to, or NULL. It gives meaning to
 * initialisers and to the names of constants, but the result may have another type. */
cairn_status cairn_evaluate(cairn_run *run, const cairn_expression *expression,
                            const cairn_layout *expected, cairn_operand *result);

/* Replaces a struct with its member at the steps from `path` up to `end`, which may be NULL. */
cairn_status cairn_select_members(cairn_run *run, const cairn_name *path, const cairn_name *end,
                                  const cairn_layout *expected, cairn_operand *value);

/* Evaluates a NAME or VARIABLE up to its last step, `method`. */
cairn_status cairn_evaluate_receiver(cairn_run *run, const cairn_expression *callee,
                                     const cairn_name *method, cairn_operand *result);

/* The entity that a reference in a statement stands for. There, an entity's name wins over a
 * variable's. */
cairn_status cairn_evaluate_reference(cairn_run *run, const cairn_expression *reference,
                                      cairn_entity *entity);

/* The layout of the type that a reference stands for. */
cairn_status cairn_evaluate_type(cairn_run *run, const cairn_expression *reference,
                                 cairn_entity *type, const cairn_layout **layout);

#endif
