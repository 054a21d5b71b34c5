/* One store over all the places where an inspector's blocks may be. */
#ifndef CAIRN_INSPECTOR_SHELVES_H
#define CAIRN_INSPECTOR_SHELVES_H

#include "inspector/inspector.h"

cairn_status cairn_shelves_open(cairn_inspector *inspector, cairn_error *error);
void cairn_shelves_close(cairn_shelves *shelves);

/* Drops the passing blocks if they have outgrown their use. Call it between requests. */
void cairn_shelves_tidy(cairn_shelves *shelves);

#endif
