/* A first look at a caller's layout, which allocates nothing and trusts no count in it. */
#ifndef CAIRN_SCHEMA_SURVEY_H
#define CAIRN_SCHEMA_SURVEY_H

#include "cairn/layout.h"

/* These copy a descriptor of any release into one of this release. */
cairn_status cairn_layout_read_desc(const cairn_layout *given, cairn_layout *local,
                                    cairn_error *error);
cairn_status cairn_member_read_desc(const cairn_layout *local, size_t index, cairn_member *member,
                                    cairn_error *error);

/* Refuses a layout that has a bad name, contains itself or is past a limit on depth, parts or text.
 * Its time is bounded by those limits, however often a nested layout is shared. */
cairn_status cairn_layout_survey(const cairn_layout *given, cairn_error *error);

/* Adds `count` to `*parts`, unless that would pass CAIRN_MAX_LAYOUT_PARTS. */
cairn_status cairn_layout_count_parts(size_t *parts, size_t count, cairn_error *error);

/* Fails over a layout that is past CAIRN_MAX_LAYOUT_DEPTH. */
cairn_status cairn_layout_refuse_depth(cairn_error *error);

#endif
