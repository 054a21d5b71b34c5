/* Tells of a conflict in words, with its place and values spelled as a diff spells them. */
#include "snapshot/patch/spell.h"
#include "history/merge/three_way.h"
#include "history/state/revision.h"
#include "snapshot/diff/compare.h"

static const struct wording {
    char name[12];
    char part[8]; /* For a conflict that is about the entity. */
    const char *cause;
} wordings[] = {
    [CAIRN_CONFLICT_VALUE] = {"value", "", "it was given two values"},
    [CAIRN_CONFLICT_OVERFLOW] = {"overflow", "", "the counter overflowed"},
    [CAIRN_CONFLICT_RULE] = {"rule", "", "together the edits break a logical rule"},
    [CAIRN_CONFLICT_TARGET] = {"target", "", "the exclusive relationship got two targets"},
    [CAIRN_CONFLICT_NAME] = {"name", "name", "it was given two names"},
    [CAIRN_CONFLICT_PARENT] = {"parent", "parent", "it was given two parents"},
    [CAIRN_CONFLICT_CYCLE] = {"cycle", "parent", "an edit was skipped to avoid a cycle"},
    [CAIRN_CONFLICT_NAME_TAKEN] = {"name-taken", "name", "a sibling was given its name too"},
    [CAIRN_CONFLICT_DELETED] = {"deleted", "", "it was deleted, but also edited or used"},
    [CAIRN_CONFLICT_REMOVED] = {"removed", "", "it was removed, but also edited"},
    [CAIRN_CONFLICT_LAYOUT] = {"layout", "layout", "the type was given two layouts"},
    [CAIRN_CONFLICT_UNCONVERTED] = {"unconverted", "",
                                    "a value does not convert to its type's new layout"},
    [CAIRN_CONFLICT_DUPLICATE] = {"duplicate", "",
                                  "it and a sibling may be two edits of one entity"}};

void cairn_speller_open(cairn_speller *speller, cairn_space *space, const cairn_digest *root,
                        cairn_arena *results) {
    speller->space = space;
    cairn_comparison_open(space, root, root, &speller->run);
    speller->fields = cairn_diff_fields_open(&speller->run, results, true);
}

void cairn_speller_close(cairn_speller *speller) {
    cairn_diff_fields_close(&speller->fields);
    cairn_diff_run_close(&speller->run);
}

static cairn_status enter_place(cairn_diff_fields *fields, const cairn_clash *clash,
                                const cairn_stored_layout *type) {
    if (cairn_id_is_none(&clash->first)) {
        cairn_diff_enter_part(fields, wordings[clash->kind].part);
        return CAIRN_OK;
    }
    if (clash->kind == CAIRN_CONFLICT_TARGET) {
        cairn_diff_part key = cairn_clash_key(clash);
        return cairn_diff_enter_named_part(fields, CAIRN_DIFF_AFTER, &key, NULL);
    }
    cairn_delta_edit edit = {.key = {.first = clash->first, .second = clash->second},
                             .path = clash->path};
    edit.values[CAIRN_DIFF_AFTER] = (cairn_delta_value){cairn_delta_presence(), type};
    return cairn_spell_place(fields, &edit);
}

static cairn_status write_message(cairn_diff_fields *fields, cairn_conflict *conflict) {
    cairn_buffer *text = &fields->text;
    text->size = 0;
    cairn_buffer_append_text(text, wordings[conflict->kind].cause);
    if (conflict->other && conflict->kind != CAIRN_CONFLICT_LAYOUT) {
        cairn_buffer_append_text(text, ": ");
        cairn_buffer_append_text(text, conflict->live ? conflict->live : "nothing");
        cairn_buffer_append_text(text, " is live, and the other is ");
        cairn_buffer_append_text(text, conflict->other);
    }
    CAIRN_TRY(cairn_buffer_status(text, fields->run->error));
    return cairn_diff_keep_text(fields, cairn_buffer_bytes(text), &conflict->message);
}

static cairn_status spell(cairn_diff_fields *fields, const cairn_clash *clash,
                          const cairn_stored_layout *type, cairn_diff_value live,
                          cairn_conflict *conflict) {
    uint8_t target[CAIRN_CBOR_ID_SIZE];
    cairn_diff_value other = {type ? type->layout : live.layout, clash->other};
    (void)cairn_encoded_get(&other.layout, (cairn_bytes){0}, clash->path);
    if (clash->kind == CAIRN_CONFLICT_TARGET) {
        (void)cairn_cbor_put_id(target, &clash->second);
        other = (cairn_diff_value){live.layout, {target, sizeof target}};
    }
    fields->list.count = 0;
    CAIRN_TRY(enter_place(fields, clash, type));
    CAIRN_TRY(cairn_diff_add_field(fields, live, other));
    const cairn_field_difference *field = fields->list.items;
    conflict->part = field->part;
    conflict->member = field->member;
    conflict->live = field->before;
    conflict->other = field->after;
    cairn_bytes path;
    CAIRN_TRY(cairn_diff_path(&fields->paths, CAIRN_DIFF_AFTER, &conflict->id, &path));
    CAIRN_TRY(cairn_diff_keep_text(fields, path, &conflict->path));
    return write_message(fields, conflict);
}

cairn_conflict cairn_speller_spell(cairn_speller *speller, const cairn_id *id,
                                   const cairn_facts *facts, cairn_bytes conflict) {
    cairn_space *space = speller->space;
    cairn_clash clash = {0};
    (void)cairn_clash_read(conflict, &clash);
    cairn_conflict spelled = {clash.kind, wordings[clash.kind].name, *id, .path = ""};
    const cairn_stored_layout *type =
        clash.layout.size ? cairn_space_layout_of(space, clash.layout) : NULL;
    cairn_buffer bytes = cairn_space_buffer(space);
    const cairn_layout *layout = cairn_clash_write_live(&clash, facts, &bytes);
    if (cairn_space_got_memory(space, !bytes.failed) && cairn_space_ok(space)) {
        cairn_diff_value live = {layout, cairn_buffer_bytes(&bytes)};
        (void)cairn_space_check(space, spell(&speller->fields, &clash, type, live, &spelled));
    }
    cairn_buffer_free(&bytes);
    return spelled;
}
