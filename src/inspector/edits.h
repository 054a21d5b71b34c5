/* What the routes that edit share. */
#ifndef CAIRN_INSPECTOR_EDITS_H
#define CAIRN_INSPECTOR_EDITS_H

#include "inspector/inspector.h"

/* Finds what `entity`, `component` and `target` name. */
cairn_status cairn_edit_find_part(const cairn_ask *ask, cairn_entity *entity, cairn_part *part);

/* A host's write is literal. This has the body run, if the part is a template. If that fails, the
 * value stays and the answer has a `warning`. */
void cairn_edit_run_template(const cairn_ask *ask, cairn_entity entity, cairn_part part);

#endif
