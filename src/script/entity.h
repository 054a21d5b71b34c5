/* Making the entity that a statement declares, with all that its first line gives it. */
#ifndef CAIRN_SCRIPT_ENTITY_H
#define CAIRN_SCRIPT_ENTITY_H

#include "script/run.h"

/* Finds the entity at a path below `parent`, making the steps that are missing. */
cairn_status cairn_ensure_path(cairn_run *run, cairn_entity parent, const cairn_name *path,
                               cairn_entity *entity);

/* Finds or makes the entity that `name` declares in the current scope, as content, and gives it the
 * shared parts. A NULL name makes an unnamed entity. */
cairn_status cairn_declare_entity(cairn_run *run, const cairn_expression *name, uint32_t offset,
                                  cairn_entity *entity);

/* The same without the shared parts. */
cairn_status cairn_declare_bare_entity(cairn_run *run, const cairn_expression *name,
                                       cairn_entity *entity);

/* Applies the annotations from the first up to the statement. */
cairn_status cairn_annotate(cairn_run *run, cairn_entity entity, const cairn_statement *annotations,
                            const cairn_statement *statement);

/* Does all of an ENTITY statement but its body, for which it fills in `inside`. `annotations` is
 * the first of those before the statement, or else the statement. */
cairn_status cairn_open_entity(cairn_run *run, const cairn_statement *annotations,
                               const cairn_statement *statement, cairn_scope *inside);

/* The part that the word before an entity's name stands for. With none, the scope's default. */
cairn_status cairn_evaluate_kind(cairn_run *run, const cairn_expression *name, cairn_part *kind);

#endif
