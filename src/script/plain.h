/* A short cut for small structs of numbers, which most of a scene's parts are. */
#ifndef CAIRN_SCRIPT_PLAIN_H
#define CAIRN_SCRIPT_PLAIN_H

#include "script/run.h"

/* Whether the statement may be one for cairn_run_plain. */
static inline bool cairn_may_be_plain(const cairn_statement *statement) {
    return statement->is_arithmetic ||
           (statement->kind == CAIRN_STATEMENT_ENTITY && !statement->subject && statement->body &&
            statement->body->is_arithmetic);
}

/* Runs a row of statements that set such structs, or an unnamed entity that has nothing else, and
 * moves `*statement` past them. There may be none. The entity changes its table once for all. */
cairn_status cairn_run_plain(cairn_run *run, const cairn_statement **statement);

#endif
