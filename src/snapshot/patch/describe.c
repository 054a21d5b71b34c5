/* Telling a patch as a diff. */
#include "snapshot/diff/layouts.h"
#include "snapshot/diff/result.h"
#include "snapshot/diff/values.h"
#include "snapshot/patch/spell.h"

typedef struct describer {
    cairn_diff_run run;
    cairn_diff_fields fields;
    const cairn_delta *delta;
    cairn_diff *diff;
} describer;

static bool has_both_sides(const cairn_delta_edit *edit) {
    return edit->values[CAIRN_DIFF_BEFORE].bytes.size && edit->values[CAIRN_DIFF_AFTER].bytes.size;
}

/* A value whose layout changed is told member by member, as one whose layout did not. */
static cairn_status add_part_edit(describer *self, const cairn_delta_edit *edit) {
    const cairn_delta_value *before = &edit->values[CAIRN_DIFF_BEFORE];
    const cairn_delta_value *after = &edit->values[CAIRN_DIFF_AFTER];
    if (edit->path.size || !before->type || !after->type) {
        return cairn_spell_edit(&self->fields, edit);
    }
    CAIRN_TRY(cairn_spell_place(&self->fields, edit));
    return cairn_diff_compare_values(&self->fields,
                                     cairn_spell_value(edit, CAIRN_DIFF_BEFORE, before->bytes),
                                     cairn_spell_value(edit, CAIRN_DIFF_AFTER, after->bytes));
}

static cairn_status add_fields(describer *self, const cairn_delta_record *record,
                               cairn_difference_kind *kind) {
    cairn_delta_edits edits = cairn_delta_edits_of(self->delta, record);
    self->fields.list.count = 0;
    CAIRN_TRY(cairn_diff_compare_records(&self->fields, record->heads[CAIRN_DIFF_BEFORE].layout,
                                         record->heads[CAIRN_DIFF_AFTER].layout));
    size_t i = 0;
    for (; i < edits.count && edits.items[i].key.aspect != CAIRN_DELTA_ORDER; i++) {
        CAIRN_TRY(add_part_edit(self, &edits.items[i]));
    }
    *kind = self->fields.list.count ? CAIRN_DIFFERENCE_CHANGED : CAIRN_DIFFERENCE_REORDERED;
    for (; i < edits.count; i++) {
        if (has_both_sides(&edits.items[i])) {
            CAIRN_TRY(cairn_spell_edit(&self->fields, &edits.items[i]));
        }
    }
    return CAIRN_OK;
}

/* That a root starts or stops mentioning an entity says nothing of the entity itself, unless it is
 * the child of a definition that stays. */
static bool is_incidental(const describer *self, const cairn_delta_record *record,
                          cairn_diff_side side) {
    const cairn_delta_head *head = &record->heads[side];
    const cairn_delta_record *parent = cairn_delta_find(self->delta, &head->parent);
    return head->role != CAIRN_DELTA_CONTENT &&
           !(head->role == CAIRN_DELTA_DEFINITION && parent &&
             parent->heads[CAIRN_DIFF_BEFORE].role == CAIRN_DELTA_DEFINITION &&
             parent->heads[CAIRN_DIFF_AFTER].role == CAIRN_DELTA_DEFINITION);
}

static cairn_status add_change(describer *self, const cairn_delta_record *record, bool exhaustive) {
    const cairn_delta_head *before = &record->heads[CAIRN_DIFF_BEFORE];
    const cairn_delta_head *after = &record->heads[CAIRN_DIFF_AFTER];
    /* Of two roles, the one that says more of the entity is the one that came or went. */
    bool is_removed = !after->role || (before->role && before->role < after->role);
    cairn_diff_side side = is_removed ? CAIRN_DIFF_BEFORE : CAIRN_DIFF_AFTER;
    if (before->role != after->role && !exhaustive && is_incidental(self, record, side)) {
        return CAIRN_OK;
    }
    cairn_difference_kind kind;
    CAIRN_TRY(add_fields(self, record, &kind));
    if (before->role != after->role) {
        kind = is_removed ? CAIRN_DIFFERENCE_REMOVED : CAIRN_DIFFERENCE_ADDED;
    } else if (!cairn_id_equal(&before->parent, &after->parent)) {
        kind = CAIRN_DIFFERENCE_MOVED;
    } else if (!cairn_bytes_equal(before->name, after->name)) {
        kind = CAIRN_DIFFERENCE_RENAMED;
    } else if (!self->fields.list.count && !exhaustive) {
        return CAIRN_OK;
    }
    return cairn_diff_add_change(self->diff, &self->fields, kind, side,
                                 cairn_diff_nodes_find(&self->run.met[side], &record->id));
}

static cairn_status add_changes(describer *self, bool exhaustive) {
    for (size_t i = 0; i < self->delta->records.count; i++) {
        const cairn_delta_record *record = &self->delta->records.items[i];
        CAIRN_TRY(cairn_delta_changes(record) ? add_change(self, record, exhaustive) : CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_status describe(describer *self) {
    CAIRN_TRY(cairn_spell_meet(&self->run, self->delta));
    CAIRN_TRY(add_changes(self, false));
    CAIRN_TRY(self->diff->changes.count ? CAIRN_OK : add_changes(self, true));
    return cairn_diff_sort_changes(&self->run, self->diff);
}

cairn_status cairn_patch_describe(const cairn_patch *patch, cairn_diff **diff, cairn_error *error) {
    if (!patch || !diff) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "the patch or the place for its diff is NULL");
    }
    CAIRN_TRY(cairn_diff_new_empty(&patch->arena.allocator, diff, error));
    describer self = {.delta = &patch->delta, .diff = *diff};
    cairn_diff_run_init(&self.run, &patch->arena.allocator, error);
    self.fields = cairn_diff_fields_open(&self.run, &self.diff->arena, false);
    cairn_status status = describe(&self);
    cairn_diff_fields_close(&self.fields);
    cairn_diff_run_close(&self.run);
    if (status != CAIRN_OK) {
        cairn_diff_free(*diff);
        *diff = NULL;
    }
    return status;
}
