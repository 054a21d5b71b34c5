/* Templates: types whose values run a body on the entity that gets them. */
#ifndef CAIRN_SCRIPT_TEMPLATE_H
#define CAIRN_SCRIPT_TEMPLATE_H

#include "script/code.h"

/* `annotations` is the first of those before the statement, or else the statement. */
cairn_status cairn_template_define(cairn_run *run, const cairn_statement *annotations,
                                   const cairn_statement *statement);

const cairn_definition *cairn_template_find(const cairn_code *code, cairn_entity type);

/* The definition if the part is a template's props or mutables, and otherwise NULL. */
static inline const cairn_definition *cairn_template_of(const cairn_run *run, cairn_part part) {
    return run->code->template_count && !part.second ? cairn_template_find(run->code, part.first)
                                                     : NULL;
}

/* Gives the entity the defaults of the type, and of a template's mutables, where it has none. */
cairn_status cairn_template_add(cairn_run *run, cairn_entity entity,
                                const cairn_definition *definition);

/* Follows each set of a part. If that is a template's, it runs the body, unless on a prefab. */
cairn_status cairn_template_follow_set(cairn_run *run, cairn_entity entity, cairn_part part);

/* Adds (IsA, base), and runs the templates that this hands to the entity and its new children. */
cairn_status cairn_template_add_base(cairn_run *run, cairn_entity entity, cairn_entity base);

#endif
