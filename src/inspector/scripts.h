/* The scripts that the page edits. */
#ifndef CAIRN_INSPECTOR_SCRIPTS_H
#define CAIRN_INSPECTOR_SCRIPTS_H

#include "inspector/inspector.h"

/* Copies those of the descriptor. */
cairn_status cairn_scripts_open(cairn_inspector *inspector, cairn_error *error);

/* Whether the caller's scripts, as last applied, give exactly the live world. */
cairn_status cairn_scripts_give_world(cairn_ask *ask, bool *gives_world);

#endif
