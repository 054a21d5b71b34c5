/* Choosing and repeating: `if`, `match` and `for`. */
#ifndef CAIRN_SCRIPT_CONTROL_H
#define CAIRN_SCRIPT_CONTROL_H

#include "script/operand.h"

cairn_status cairn_run_if(cairn_run *run, const cairn_statement *statement);
cairn_status cairn_run_for(cairn_run *run, const cairn_statement *loop);

/* The value of the case that the input picks, not yet evaluated. */
cairn_status cairn_match_choose(cairn_run *run, const cairn_expression *match,
                                const cairn_expression **chosen);

cairn_status cairn_evaluate_match(cairn_run *run, const cairn_expression *match,
                                  const cairn_layout *expected, cairn_operand *result);

#endif
