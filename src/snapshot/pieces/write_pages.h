/* Writing the values of the selected entities, a page of rows at a time. */
#ifndef CAIRN_SNAPSHOT_PIECES_WRITE_PAGES_H
#define CAIRN_SNAPSHOT_PIECES_WRITE_PAGES_H

#include "snapshot/pieces/outlet.h"
#include "snapshot/pieces/survey.h"

cairn_status cairn_pages_write(cairn_survey *survey, cairn_outlet *outlet);

#endif
