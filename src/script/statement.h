/* Running statements. */
#ifndef CAIRN_SCRIPT_STATEMENT_H
#define CAIRN_SCRIPT_STATEMENT_H

#include "script/run.h"

/* Runs a list in the current scope. */
cairn_status cairn_run_statements(cairn_run *run, const cairn_statement *statements);

#endif
