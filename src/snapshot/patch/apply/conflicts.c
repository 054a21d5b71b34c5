/* Spelling misfits as the conflicts that cairn/patch.h promises. */
#include "snapshot/diff/compare.h"
#include "snapshot/patch/apply/plan.h"
#include "snapshot/patch/spell.h"

static const struct {
    cairn_patch_conflict_kind kind;
    const char *part; /* Unless an edit names one. */
    const char
        *cause; /* The path of the misfit's other entity follows it. NULL if it has values. */
} troubles[] = {
    [CAIRN_TROUBLE_VALUE] = {CAIRN_PATCH_CONFLICT_VALUE, "", NULL},
    [CAIRN_TROUBLE_NO_ROOM] = {CAIRN_PATCH_CONFLICT_VALUE, "",
                               "what holds it is missing, or has another length"},
    [CAIRN_TROUBLE_NAME] = {CAIRN_PATCH_CONFLICT_VALUE, "name", NULL},
    [CAIRN_TROUBLE_PARENT] = {CAIRN_PATCH_CONFLICT_VALUE, "parent", NULL},
    [CAIRN_TROUBLE_NO_ENTITY] = {CAIRN_PATCH_CONFLICT_MISSING, "",
                                 "the patch changes it, but the world lacks it"},
    [CAIRN_TROUBLE_NO_PARENT] = {CAIRN_PATCH_CONFLICT_MISSING, "parent", "the world lacks "},
    [CAIRN_TROUBLE_NO_REFERENT] = {CAIRN_PATCH_CONFLICT_MISSING, "", "the world lacks "},
    [CAIRN_TROUBLE_NAME_TAKEN] = {CAIRN_PATCH_CONFLICT_PLACE, "name",
                                  "another entity has the path "},
    [CAIRN_TROUBLE_CYCLE] = {CAIRN_PATCH_CONFLICT_PLACE, "parent",
                             "it would be below itself, or too deep, under "},
    [CAIRN_TROUBLE_OTHER_PART] = {CAIRN_PATCH_CONFLICT_IN_USE, "",
                                  "the patch deletes the entity, and does not know of this part"},
    [CAIRN_TROUBLE_OTHER_CHILD] = {CAIRN_PATCH_CONFLICT_IN_USE, "",
                                   "the patch deletes it, but not "},
    [CAIRN_TROUBLE_OTHER_VALUES] =
        {CAIRN_PATCH_CONFLICT_IN_USE, "layout",
         "the world has values of this type that the patch would not replace"},
    [CAIRN_TROUBLE_LAYOUT] = {CAIRN_PATCH_CONFLICT_LAYOUT, "layout",
                              "the world's layout of the type is not the patch's"},
    [CAIRN_TROUBLE_REGISTERED] =
        {CAIRN_PATCH_CONFLICT_LAYOUT, "layout",
         "the program registered the type, and its code relies on that layout"},
    [CAIRN_TROUBLE_STAYS_TYPE] = {CAIRN_PATCH_CONFLICT_LAYOUT, "layout",
                                  "a living type cannot become a plain entity"}};

typedef struct teller {
    cairn_applier *applier;
    cairn_diff_fields fields;
    cairn_arena text;
    cairn_buffer encoded;
    cairn_buffer message;
} teller;

/* Expected, found and wanted. */
enum {
    VALUE_COUNT = 3
};

static cairn_status spell_value(teller *self, cairn_diff_value value, const char **text) {
    self->fields.list.count = 0;
    CAIRN_TRY(cairn_diff_add_field(&self->fields, (cairn_diff_value){0}, value));
    *text = self->fields.list.items->after;
    return CAIRN_OK;
}

static cairn_status spell_name_or_id(teller *self, cairn_bytes name, const cairn_id *id,
                                     const char **text) {
    self->encoded.size = 0;
    if (name.size) {
        cairn_cbor_write_text(&self->encoded, name);
    } else if (id && !cairn_id_is_none(id)) {
        cairn_cbor_write_id(&self->encoded, id);
    } else {
        cairn_buffer_append_byte(&self->encoded, CAIRN_CBOR_NULL);
    }
    CAIRN_TRY(cairn_buffer_status(&self->encoded, self->applier->run.error));
    return spell_value(self, (cairn_diff_value){NULL, cairn_buffer_bytes(&self->encoded)}, text);
}

static cairn_status spell_places(teller *self, const cairn_misfit *misfit, const char **texts) {
    const cairn_host *host = &self->applier->host;
    const cairn_delta_head *heads = misfit->subject->record->heads;
    cairn_entity_info info = cairn_host_describe(host, misfit->subject->entity);
    cairn_delta_head places[VALUE_COUNT] = {heads[CAIRN_DIFF_BEFORE],
                                            {CAIRN_DELTA_CONTENT,
                                             cairn_host_describe(host, info.parent).id,
                                             cairn_text(info.name), NULL},
                                            heads[CAIRN_DIFF_AFTER]};
    bool is_name = misfit->trouble == CAIRN_TROUBLE_NAME;
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        if (places[i].role) {
            CAIRN_TRY(spell_name_or_id(self, is_name ? places[i].name : (cairn_bytes){0},
                                       is_name ? NULL : &places[i].parent, &texts[i]));
        }
    }
    return CAIRN_OK;
}

static cairn_status spell_values(teller *self, const cairn_misfit *misfit, const char **texts) {
    const cairn_delta_edit *edit = &misfit->edit;
    for (cairn_diff_side side = CAIRN_DIFF_BEFORE; side < CAIRN_DIFF_SIDES; side++) {
        CAIRN_TRY(spell_value(self, cairn_spell_value(edit, side, edit->values[side].bytes),
                              &texts[side == CAIRN_DIFF_BEFORE ? 0 : 2]));
    }
    return edit->key.aspect == CAIRN_DELTA_ORDER
               ? spell_name_or_id(self, (cairn_bytes){0}, &misfit->other, &texts[1])
               : spell_value(self, cairn_spell_value(edit, misfit->found_as, misfit->found),
                             &texts[1]);
}

static cairn_status explain(teller *self, const cairn_misfit *misfit,
                            cairn_patch_conflict *conflict) {
    static const char *const labels[VALUE_COUNT] = {"expected ", ", found ", ", wanted "};
    const char *cause = troubles[misfit->trouble].cause;
    self->message.size = 0;
    if (cause) {
        cairn_buffer_append_text(&self->message, cause);
        return cairn_id_is_none(&misfit->other)
                   ? CAIRN_OK
                   : cairn_diff_append_path(&self->fields, CAIRN_DIFF_AFTER, &misfit->other,
                                            &self->message);
    }
    const char *texts[VALUE_COUNT] = {0};
    CAIRN_TRY(misfit->trouble == CAIRN_TROUBLE_VALUE ? spell_values(self, misfit, texts)
                                                     : spell_places(self, misfit, texts));
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        cairn_buffer_append_text(&self->message, labels[i]);
        cairn_buffer_append_text(&self->message, texts[i] ? texts[i] : "nothing");
    }
    conflict->expected = texts[0];
    conflict->found = texts[1];
    conflict->wanted = texts[2];
    return CAIRN_OK;
}

static cairn_status spell(teller *self, const cairn_misfit *misfit,
                          cairn_patch_conflict *conflict) {
    cairn_diff_fields *fields = &self->fields;
    cairn_error *error = self->applier->run.error;
    *conflict = (cairn_patch_conflict){.kind = troubles[misfit->trouble].kind,
                                       .id = misfit->subject->record->id};
    cairn_arena_reset(&self->text);
    cairn_bytes path;
    CAIRN_TRY(cairn_diff_path(&fields->paths, CAIRN_DIFF_AFTER, &conflict->id, &path));
    CAIRN_TRY(cairn_diff_keep_text(fields, path, &conflict->path));
    cairn_diff_enter_part(fields, troubles[misfit->trouble].part);
    if (!cairn_id_is_none(&misfit->edit.key.first)) {
        CAIRN_TRY(cairn_spell_place(fields, &misfit->edit));
    }
    CAIRN_TRY(explain(self, misfit, conflict));
    conflict->part = cairn_buffer_terminate(&fields->part);
    conflict->member = cairn_buffer_terminate(&fields->member);
    conflict->message = cairn_buffer_terminate(&self->message);
    return fields->part.failed || fields->member.failed || self->message.failed
               ? CAIRN_FAIL_MEMORY(error)
               : CAIRN_OK;
}

static cairn_status tell(teller *self, const cairn_patch_apply_desc *desc) {
    cairn_applier *applier = self->applier;
    cairn_error *error = applier->run.error;
    cairn_patch_conflict conflict;
    CAIRN_TRY(cairn_spell_meet(&applier->run, applier->delta));
    for (size_t i = 0; desc->on_conflict && i < applier->misfits.count; i++) {
        CAIRN_TRY(spell(self, &applier->misfits.items[i], &conflict));
        desc->on_conflict(desc->context, &conflict);
    }
    if (desc->apply_rest) {
        return CAIRN_OK;
    }
    /* No other state of the world would get past a registered layout, so that comes first. */
    size_t named = 0;
    cairn_status status = CAIRN_ERROR_STATE;
    for (size_t i = applier->misfits.count; i--;) {
        if (applier->misfits.items[i].trouble == CAIRN_TROUBLE_REGISTERED) {
            named = i;
            status = CAIRN_ERROR_LAYOUT;
        }
    }
    CAIRN_TRY(spell(self, &applier->misfits.items[named], &conflict));
    cairn_error_set(error, status, "the patch does not fit (conflict %zu of %zu): %s", named + 1,
                    applier->misfits.count, conflict.message);
    if (conflict.member[0]) {
        cairn_error_in_member(error, conflict.member);
    }
    cairn_error_in_component(error, cairn_text(conflict.part));
    cairn_error_in_entity(error, cairn_text(conflict.path));
    return status;
}

cairn_status cairn_applier_report(cairn_applier *applier, const cairn_patch_apply_desc *desc) {
    if (!applier->misfits.count) {
        return CAIRN_OK;
    }
    const cairn_allocator *allocator = &applier->host.allocator;
    teller self = {.applier = applier,
                   .text.allocator = *allocator,
                   .encoded.allocator = *allocator,
                   .message.allocator = *allocator};
    self.fields = cairn_diff_fields_open(&applier->run, &self.text, false);
    self.fields.paths.host = &applier->host;
    cairn_status status = tell(&self, desc);
    cairn_diff_fields_close(&self.fields);
    cairn_buffer_free(&self.message);
    cairn_buffer_free(&self.encoded);
    cairn_arena_free(&self.text);
    return status;
}
