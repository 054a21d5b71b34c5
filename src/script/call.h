/* Functions and methods: those of scripts, of the program and of the library. */
#ifndef CAIRN_SCRIPT_CALL_H
#define CAIRN_SCRIPT_CALL_H

#include "script/operand.h"

cairn_status cairn_function_define(cairn_run *run, const cairn_statement *statement);

/* The kind that a CALL gives, as far as can be told without making it. */
cairn_kind cairn_result_kind(const cairn_run *run, const cairn_expression *call);

cairn_status cairn_evaluate_call(cairn_run *run, const cairn_expression *expression,
                                 cairn_operand *result);

#endif
