/* Comparing what an entity holds on the two sides. */
#ifndef CAIRN_SNAPSHOT_DIFF_COMPARE_H
#define CAIRN_SNAPSHOT_DIFF_COMPARE_H

#include "snapshot/diff/fields.h"
#include "snapshot/diff/order.h"
#include "snapshot/diff/parts.h"

/* Each function below appends to `fields.list`. */
typedef struct cairn_diff_comparer {
    cairn_diff_fields fields;
    cairn_diff_parts parts[CAIRN_DIFF_SIDES];
    cairn_diff_shifts shifts;
} cairn_diff_comparer;

/* Open it once pairing is over. */
cairn_diff_comparer cairn_diff_comparer_open(cairn_diff_run *run, cairn_arena *results,
                                             bool may_scan);
void cairn_diff_comparer_close(cairn_diff_comparer *comparer);

cairn_status cairn_diff_append_path(cairn_diff_fields *fields, cairn_diff_side side,
                                    const cairn_id *id, cairn_buffer *out);

/* Makes a part the current place. A NULL target is spelled as a wildcard. */
cairn_status cairn_diff_enter_named_part(cairn_diff_fields *fields, cairn_diff_side side,
                                         const cairn_diff_part *part, const cairn_id *target);

/* The parts and the layout. The block of a side that lacks the entity is empty. */
cairn_status cairn_diff_compare_parts(cairn_diff_comparer *comparer,
                                      const cairn_entity_block *before,
                                      const cairn_entity_block *after);

/* The part "order", with a member for each child of `parent`, a later node, that changed places. */
cairn_status cairn_diff_compare_orders(cairn_diff_comparer *comparer, const cairn_diff_node *parent,
                                       cairn_bytes before, cairn_bytes after);

/* The part "id". */
cairn_status cairn_diff_compare_ids(cairn_diff_comparer *comparer, const cairn_id *before,
                                    const cairn_id *after);

#endif
