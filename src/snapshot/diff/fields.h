/* Collecting the differences within one entity as the text of cairn_field_difference. */
#ifndef CAIRN_SNAPSHOT_DIFF_FIELDS_H
#define CAIRN_SNAPSHOT_DIFF_FIELDS_H

#include "cairn/diff.h"
#include "snapshot/diff/json.h"

typedef struct cairn_diff_fields {
    cairn_diff_run *run;
    cairn_diff_paths paths;
    cairn_diff_members members;
    cairn_arena *results;
    CAIRN_ARRAY(cairn_field_difference) list;
    /* Where the comparison is. To leave a step, put back the size that `member` had. */
    cairn_buffer part;
    cairn_buffer member;
    cairn_buffer text;
} cairn_diff_fields;

/* The text of the fields is made in `results`. */
cairn_diff_fields cairn_diff_fields_open(cairn_diff_run *run, cairn_arena *results, bool may_scan);
void cairn_diff_fields_close(cairn_diff_fields *fields);

/* Starts the name of another part, at no member. */
void cairn_diff_enter_part(cairn_diff_fields *fields, const char *name);

/* Each adds a step to the member path: ".name", "[2]", or a map's key as JSON in brackets. */
void cairn_diff_enter_member(cairn_diff_fields *fields, cairn_bytes name);
void cairn_diff_enter_element(cairn_diff_fields *fields, size_t index);
cairn_status cairn_diff_enter_key(cairn_diff_fields *fields, cairn_diff_side side,
                                  cairn_diff_value key);

/* Adds a field at the current place. */
cairn_status cairn_diff_add_field(cairn_diff_fields *fields, cairn_diff_value before,
                                  cairn_diff_value after);

/* Copies text into the results. */
cairn_status cairn_diff_keep_text(cairn_diff_fields *fields, cairn_bytes text, const char **kept);

#endif
