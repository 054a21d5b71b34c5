/* Spelling a delta's entities, places and values as a diff spells them. */
#ifndef CAIRN_SNAPSHOT_PATCH_SPELL_H
#define CAIRN_SNAPSHOT_PATCH_SPELL_H

#include "snapshot/diff/fields.h"
#include "snapshot/patch/delta.h"

/* Has a run without roots meet the delta's entities, so that it knows their paths. */
cairn_status cairn_spell_meet(cairn_diff_run *run, const cairn_delta *delta);

/* Makes the edit's part and member the current place. */
cairn_status cairn_spell_place(cairn_diff_fields *fields, const cairn_delta_edit *edit);

/* Bytes that stand where the edit has its value on one side. */
cairn_diff_value cairn_spell_value(const cairn_delta_edit *edit, cairn_diff_side side,
                                   cairn_bytes bytes);

/* Adds the edit as a field. */
cairn_status cairn_spell_edit(cairn_diff_fields *fields, const cairn_delta_edit *edit);

#endif
