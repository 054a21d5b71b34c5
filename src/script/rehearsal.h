/* Going through the body of a template or function once, when it is defined. */
#ifndef CAIRN_SCRIPT_REHEARSAL_H
#define CAIRN_SCRIPT_REHEARSAL_H

#include "script/code.h"

/* Each fails on a name or member that no run of the body could find. The caller opens a scope, in
 * which a template leaves the default of each prop and mutable bound. */
cairn_status cairn_rehearse_template(cairn_run *run, cairn_definition *definition);
cairn_status cairn_rehearse_function(cairn_run *run, cairn_definition *definition);

#endif
