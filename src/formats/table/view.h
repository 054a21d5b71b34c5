/* A snapshot's entities seen as rows: each part under a label, and each relationship as one value.
 */
#ifndef CAIRN_FORMATS_TABLE_VIEW_H
#define CAIRN_FORMATS_TABLE_VIEW_H

#include "formats/loose/spell.h"
#include "formats/table/headers.h"
#include "formats/table/names.h"
#include "snapshot/read/image.h"
#include "snapshot/sorted_list.h"

/* A snapshot of a host, for cairn_snapshot_free. */
cairn_status cairn_image_of_host(const cairn_host *host, const cairn_selection *selection,
                                 cairn_snapshot **image, cairn_error *error);

/* The merge rule of a member, within a value that has the rule `outer`. */
static inline cairn_merge_rule cairn_rule_of_member(cairn_merge_rule outer,
                                                    const cairn_member *member) {
    if (member->merge != CAIRN_MERGE_UNSTATED) {
        return member->merge;
    }
    return outer != CAIRN_MERGE_UNSTATED ? outer : member->layout->merge;
}

/* Whether a struct's saved members can each have a column, as those of other kinds cannot. */
bool cairn_layout_has_columns(const cairn_layout *layout);

/* The pairs of one relationship are a sorted list of [target] or [target, value]. */
void cairn_pair_list_add(cairn_sorted_list *list, const cairn_id *target, cairn_bytes value);
const cairn_id *cairn_pair_list_next(cairn_cursor *in, cairn_bytes *value);

/* What a row has of one tag, type or relationship. */
typedef struct cairn_view_part {
    cairn_topic topic; /* PART or RELATIONSHIP */
    const cairn_id *id;
    cairn_bytes label;
    const cairn_layout *layout; /* NULL unless it is a component. */
    cairn_bytes value;          /* A component's, or the list of pairs. */
} cairn_view_part;

typedef CAIRN_ARRAY(cairn_view_part) cairn_view_parts;

typedef struct cairn_view_label {
    cairn_id id;
    cairn_bytes text;
} cairn_view_label;

/* Start from the first three fields. It is closed even if opening it fails. */
typedef struct cairn_view {
    const cairn_snapshot *images[2]; /* The second, which may be NULL, has what the first lost. */
    bool is_sheet; /* Its labels are found again by path, where a manifest lists them. */
    cairn_loose_speller speller; /* The caller's `spell_entity` is given the view. */
    cairn_arena arena;
    cairn_arena scratch;
    cairn_buffer path;
    cairn_names names;
    CAIRN_ARRAY(cairn_view_label) labels;
    cairn_index labels_by_id;
    cairn_index rivals[2]; /* The records of each image that a label might be taken for, by name. */
} cairn_view;

cairn_status cairn_view_open(cairn_view *view, const cairn_text_file *names, cairn_error *error);
void cairn_view_close(cairn_view *view);

/* Each returns false, or nothing, when there is no memory. */

/* For a tag, type or relationship among the definitions, or IsA. */
cairn_bytes cairn_view_label_of(cairn_view *view, const cairn_id *id);

/* Replaces `parts` with those of a record, in the order of their labels. They last until `scratch`
 * is next emptied. */
bool cairn_view_read(cairn_view *view, const cairn_snapshot *image, uint32_t record,
                     cairn_view_parts *parts);

/* The one among `parts` of the same tag, type or relationship, or NULL. */
const cairn_view_part *cairn_view_find(const cairn_view_parts *parts, const cairn_view_part *like);

/* Appends the JSON for a relationship's pairs: a target, or a list of them, each of which is a map
 * of `target` and `value` if it has one. */
void cairn_view_spell_pairs(const cairn_view *view, const cairn_view_part *part, cairn_buffer *out);

#endif
