/* Turning values into text, which is what interpolation does. */
#ifndef CAIRN_SCRIPT_TEXT_H
#define CAIRN_SCRIPT_TEXT_H

#include "script/operand.h"

/* Replaces the string at `to` with the operand as text. */
cairn_status cairn_text_store(cairn_run *run, const cairn_operand *operand, void *to);

cairn_status cairn_evaluate_interpolated(cairn_run *run, const cairn_expression *expression,
                                         cairn_operand *result);

/* The path that an INTERPOLATED name spells, until the next call. NULL if it is empty. */
cairn_status cairn_evaluate_path(cairn_run *run, const cairn_expression *expression,
                                 const cairn_name **path);

#endif
