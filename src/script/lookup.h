/* Finding what a name in a script stands for. */
#ifndef CAIRN_SCRIPT_LOOKUP_H
#define CAIRN_SCRIPT_LOOKUP_H

#include "base/suggest.h"
#include "script/run.h"

/* The entity at a path below `parent`, or zero. */
cairn_entity cairn_find_below(const cairn_run *run, cairn_entity parent, const cairn_name *path);

/* The entity that a name stands for in the current scope, or zero. With `members`, the path may go
 * on past an exported constant, and the steps that are left come back there. */
cairn_entity cairn_find_in_scope(const cairn_run *run, const cairn_name *path,
                                 const cairn_name **members);

/* One of the two, or neither. */
typedef struct cairn_callee {
    cairn_entity entity;
    const cairn_built_in *built_in;
} cairn_callee;

/* As cairn_find_in_scope, for a name that may be a built-in function or constant. */
cairn_callee cairn_find_callee(const cairn_run *run, const cairn_name *path);

/* These three have CAIRN_HOME_COUNT for no home. */
cairn_home cairn_home_of(const cairn_run *run, cairn_entity entity);
const cairn_built_in *cairn_built_in_find(cairn_home home, cairn_bytes word);
void cairn_offer_built_ins(cairn_home home, cairn_suggestion *hint);

/* Fails with "unresolved identifier", and the nearest name in scope or constant of `expected`,
 * which may be NULL, as a hint. */
CAIRN_COLD void cairn_report_unresolved(cairn_run *run, const cairn_expression *reference,
                                        const cairn_layout *expected);

/* The children of an entity, in an array to free through the run's allocator. */
cairn_status cairn_list_children(cairn_run *run, cairn_entity parent, cairn_entity **children,
                                 size_t *count);

#endif
