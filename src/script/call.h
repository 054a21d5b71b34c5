/* Functions and methods: those of scripts, of the program and of the library. */
#ifndef CAIRN_SCRIPT_CALL_H
#define CAIRN_SCRIPT_CALL_H

#include "script/operand.h"

cairn_status cairn_function_define(cairn_run *run, const cairn_statement *statement);

cairn_status cairn_evaluate_call(cairn_run *run, const cairn_expression *expression,
                                 cairn_operand *result);

#endif
