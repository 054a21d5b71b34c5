/* Hands a delta's pieces to the diff's own spelling. */
#include "snapshot/patch/spell.h"

#include "snapshot/diff/compare.h"
#include "snapshot/patch/steps.h"

static cairn_status meet(cairn_diff_run *run, const cairn_delta_record *record,
                         cairn_diff_side side) {
    const cairn_delta_head *head = &record->heads[side];
    if (head->role == CAIRN_DELTA_ABSENT) {
        return CAIRN_OK;
    }
    cairn_diff_node *node = cairn_arena_allocate(&run->arena, 1, sizeof *node);
    if (!node) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    *node = (cairn_diff_node){.id = &record->id, .parent = &head->parent, .name = head->name};
    return cairn_diff_meet(run, side, node);
}

cairn_status cairn_spell_meet(cairn_diff_run *run, const cairn_delta *delta) {
    for (size_t i = 0; i < delta->records.count; i++) {
        CAIRN_TRY(meet(run, &delta->records.items[i], CAIRN_DIFF_BEFORE));
        CAIRN_TRY(meet(run, &delta->records.items[i], CAIRN_DIFF_AFTER));
    }
    return CAIRN_OK;
}

static cairn_status enter_step(cairn_diff_fields *fields, cairn_diff_side side,
                               const cairn_layout *container, cairn_bytes step) {
    cairn_cursor in = cairn_cursor_over(step, NULL);
    if (container->kind == CAIRN_KIND_MAP) {
        return cairn_diff_enter_key(fields, side, (cairn_diff_value){container->key, step});
    }
    if (cairn_steps_are_names(container)) {
        cairn_diff_enter_member(fields, cairn_cbor_read_text(&in));
    } else if (container->kind != CAIRN_KIND_OPTION) {
        cairn_diff_enter_element(fields, (size_t)cairn_cbor_read_unsigned(&in));
    }
    return CAIRN_OK;
}

cairn_status cairn_spell_place(cairn_diff_fields *fields, const cairn_delta_edit *edit) {
    cairn_diff_side side =
        edit->values[CAIRN_DIFF_AFTER].bytes.size ? CAIRN_DIFF_AFTER : CAIRN_DIFF_BEFORE;
    if (edit->key.aspect == CAIRN_DELTA_ORDER) {
        cairn_diff_enter_part(fields, "order");
        return cairn_diff_append_path(fields, side, &edit->key.first, &fields->member);
    }
    cairn_diff_part part = {
        .mark = (cairn_mark)edit->key.aspect, .first = edit->key.first, .second = edit->key.second};
    CAIRN_TRY(cairn_diff_enter_named_part(fields, side, &part, &part.second));
    const cairn_layout *layout = edit->path.size ? edit->values[side].type->layout : NULL;
    for (cairn_cursor in = cairn_cursor_over(edit->path, NULL); layout && in.at != in.end;) {
        cairn_bytes step = cairn_cbor_read_value(&in);
        CAIRN_TRY(enter_step(fields, side, layout, step));
        CAIRN_TRY(cairn_steps_follow(&fields->members, layout, step, &layout));
    }
    return CAIRN_OK;
}

cairn_diff_value cairn_spell_value(const cairn_delta_edit *edit, cairn_diff_side side,
                                   cairn_bytes bytes) {
    return (cairn_diff_value){cairn_delta_layout(edit, side), bytes};
}

cairn_status cairn_spell_edit(cairn_diff_fields *fields, const cairn_delta_edit *edit) {
    CAIRN_TRY(cairn_spell_place(fields, edit));
    return cairn_diff_add_field(
        fields, cairn_spell_value(edit, CAIRN_DIFF_BEFORE, edit->values[CAIRN_DIFF_BEFORE].bytes),
        cairn_spell_value(edit, CAIRN_DIFF_AFTER, edit->values[CAIRN_DIFF_AFTER].bytes));
}
