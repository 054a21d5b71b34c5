/* The operators, with the typing rules of Flecs's manual. */
#ifndef CAIRN_SCRIPT_OPERATOR_H
#define CAIRN_SCRIPT_OPERATOR_H

#include "script/operand.h"

/* Whether the type that a result will be assigned to has a say in this operator's operands. */
bool cairn_operator_passes_type(uint8_t operation);

/* A struct whose members are numbers of one type. */
bool cairn_layout_is_vector(const cairn_layout *layout);

/* Converts to a bool in place. An entity or id is true if it is set. */
cairn_status cairn_operand_test(cairn_run *run, cairn_operand *operand);

/* Puts the result in `left`. `expected` is the type that it will be assigned to, or NULL. */
cairn_status cairn_operator_apply(cairn_run *run, uint8_t operation, const cairn_layout *expected,
                                  cairn_operand *left, cairn_operand right);

#endif
