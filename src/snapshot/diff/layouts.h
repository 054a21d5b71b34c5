/* Comparing the layouts of a type. */
#ifndef CAIRN_SNAPSHOT_DIFF_LAYOUTS_H
#define CAIRN_SNAPSHOT_DIFF_LAYOUTS_H

#include "snapshot/diff/fields.h"

/* Adds the fields of the part "layout". A hash is NULL where the entity is no type. */
cairn_status cairn_diff_compare_layouts(cairn_diff_fields *fields, const cairn_digest *before,
                                        const cairn_digest *after);

/* The same for layouts that have been read. */
cairn_status cairn_diff_compare_records(cairn_diff_fields *fields,
                                        const cairn_stored_layout *before,
                                        const cairn_stored_layout *after);

#endif
