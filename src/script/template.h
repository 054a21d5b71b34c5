/* Defining templates: types whose values run a body on the entity that gets them. */
#ifndef CAIRN_SCRIPT_TEMPLATE_H
#define CAIRN_SCRIPT_TEMPLATE_H

#include "script/code.h"

/* `annotations` is the first of those before the statement, or else the statement. */
cairn_status cairn_template_define(cairn_run *run, const cairn_statement *annotations,
                                   const cairn_statement *statement);

/* As cairn_template_of, without its memory. */
const cairn_definition *cairn_template_find(cairn_run *run, cairn_entity type);

/* The definition if the part is a template's props or mutables, and otherwise NULL. */
static inline const cairn_definition *cairn_template_of(cairn_run *run, cairn_part part) {
    if (!run->code->template_count || part.target) {
        return NULL;
    }
    return CAIRN_SHORT_CUTS && run->found_type == part.component &&
                   run->found_epoch == run->code->epoch
               ? run->found_template
               : cairn_template_find(run, part.component);
}

#endif
