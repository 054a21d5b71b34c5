/* Making one value equal to another without allocating, where the room that it has allows that. */
#ifndef CAIRN_SNAPSHOT_ROLLBACK_LIKENESS_H
#define CAIRN_SNAPSHOT_ROLLBACK_LIKENESS_H

#include "cairn/layout.h"

typedef enum cairn_fit {
    CAIRN_FIT_SAME,
    CAIRN_FIT_IN_PLACE, /* cairn_value_overwrite can make them the same. */
    CAIRN_FIT_NONE      /* That takes a new copy, as it always does where hooks hide the value. */
} cairn_fit;

cairn_fit cairn_value_fit(const cairn_layout *layout, void *value, const void *wanted);
void cairn_value_overwrite(const cairn_layout *layout, void *value, const void *wanted);

#endif
