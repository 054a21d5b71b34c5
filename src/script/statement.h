/* Running statements. */
#ifndef CAIRN_SCRIPT_STATEMENT_H
#define CAIRN_SCRIPT_STATEMENT_H

#include "script/run.h"

/* Runs a list in the current scope. */
cairn_status cairn_run_statements(cairn_run *run, const cairn_statement *statements);

/* `annotations` is the first of those before the statement, or else the statement. */
cairn_status cairn_run_statement(cairn_run *run, const cairn_statement *annotations,
                                 const cairn_statement *statement);

/* Binds the variable of a CONST, PROP or MUT to the value that it states. */
cairn_status cairn_run_const(cairn_run *run, const cairn_statement *statement);

/* Runs the ENTITY statement of a `new`. */
cairn_status cairn_run_new(cairn_run *run, const cairn_statement *statement, cairn_entity *entity);

#endif
