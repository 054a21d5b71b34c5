/* Giving a script's entities their final ids, once all their content is known. */
#ifndef CAIRN_SCRIPT_SETTLE_H
#define CAIRN_SCRIPT_SETTLE_H

#include "script/run.h"

cairn_status cairn_ids_settle(cairn_run *run);

#endif
