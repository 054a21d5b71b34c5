/* What an inspector remembers of a merge. */
#ifndef CAIRN_INSPECTOR_MERGE_H
#define CAIRN_INSPECTOR_MERGE_H

#include "inspector/inspector.h"

void cairn_last_merge_free(cairn_last_merge *merge);

#endif
