/* Comparing two values down to their leaves. */
#ifndef CAIRN_SNAPSHOT_DIFF_VALUES_H
#define CAIRN_SNAPSHOT_DIFF_VALUES_H

#include "snapshot/diff/fields.h"

/* Adds a field for each leaf that differs, below the current place. The layouts may differ, and
 * either value may be absent. References in `before` have their later ids. */
cairn_status cairn_diff_compare_values(cairn_diff_fields *fields, cairn_diff_value before,
                                       cairn_diff_value after);

#endif
