/* Making each edit one step of the undo history. */
#ifndef CAIRN_INSPECTOR_STEPS_H
#define CAIRN_INSPECTOR_STEPS_H

#include "inspector/inspector.h"

/* Comes before every edit. It ends a drag that this request is no part of. */
cairn_status cairn_steps_prepare(cairn_ask *ask);

/* Opens a step, labelled with the verb and the name of `subject`, which may be zero. A drag keeps
 * the one that it has. */
cairn_status cairn_step_begin(cairn_ask *ask, const char *verb, cairn_entity subject);

/* Follows a begin that succeeded, and returns `status`, which is that of the edit. */
cairn_status cairn_step_end(const cairn_ask *ask, cairn_status status);

/* Writes the mode, and the labels of the next undo and redo. */
void cairn_steps_reply(const cairn_ask *ask);

#endif
