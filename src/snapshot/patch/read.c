/* Reading a patch's bytes, refusing all that later stages could not rely on. */
#include "base/hash.h"
#include "schema/record.h"
#include "snapshot/patch/delta.h"
#include "snapshot/patch/steps.h"

typedef struct compiled_leaf {
    const cairn_layout *layout;
    const cairn_codec *codec;
} compiled_leaf;

typedef struct reader {
    cairn_diff_run *run;
    cairn_patch *patch;
    cairn_cursor in;
    CAIRN_ARRAY(const cairn_stored_layout *) layouts;
    cairn_diff_members members;
    CAIRN_ARRAY(compiled_leaf) leaves;
    cairn_index leaves_by_layout;
} reader;

/* A failure of the cursor comes first, since what was read after it means nothing. */
static cairn_status require(reader *self, bool holds, const char *fault) {
    if (!holds) {
        cairn_cursor_fail(&self->in, CAIRN_ERROR_FORMAT, "%s", fault);
    }
    return self->in.status;
}

static cairn_status open_list(reader *self, size_t least, size_t most, size_t *count) {
    *count = cairn_cbor_read_list(&self->in);
    return require(self, *count >= least && *count <= most, "a list has the wrong number of items");
}

/* ---- Layouts ---- */

static cairn_status read_layout(reader *self) {
    cairn_arena *arena = &self->patch->arena;
    cairn_error *error = self->run->error;
    cairn_bytes record = cairn_cbor_read_value(&self->in);
    CAIRN_TRY(self->in.status);
    cairn_stored_layout *stored = cairn_arena_allocate(arena, 1, sizeof *stored);
    if (!stored || !CAIRN_PUSH(&self->run->allocator, &self->layouts, stored)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    stored->hash = cairn_sha256(cairn_sha256_select(), record);
    stored->record = record;
    CAIRN_TRY(cairn_layout_read_record(arena, record, &stored->layout, error));
    CAIRN_TRY(require(self, !cairn_id_is_none(&stored->layout->id), "a layout has no type"));
    return cairn_codec_compile(arena, stored->layout, &stored->codec, error);
}

static cairn_status read_layout_number(reader *self, const cairn_stored_layout **layout) {
    uint64_t number = cairn_cbor_read_unsigned(&self->in);
    if (number >= self->layouts.count) {
        return require(self, false, "there is no layout of this number");
    }
    *layout = self->layouts.items[number];
    return self->in.status;
}

static cairn_status find_codec(reader *self, const cairn_layout *layout,
                               const cairn_codec **codec) {
    cairn_diff_run *run = self->run;
    uint32_t hash = cairn_hash_integer((uintptr_t)layout);
    cairn_index_search search = cairn_index_find(&self->leaves_by_layout, hash);
    for (uint32_t item; cairn_index_next(&self->leaves_by_layout, &search, &item);) {
        if (self->leaves.items[item].layout == layout) {
            *codec = self->leaves.items[item].codec;
            return CAIRN_OK;
        }
    }
    CAIRN_TRY(cairn_codec_compile(&run->arena, layout, codec, run->error));
    return cairn_index_add(&run->allocator, &self->leaves_by_layout, hash,
                           (uint32_t)self->leaves.count) &&
                   CAIRN_PUSH(&run->allocator, &self->leaves, (compiled_leaf){layout, *codec})
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

static cairn_status read_value(reader *self, const cairn_layout *layout, cairn_bytes *value) {
    const cairn_codec *codec;
    CAIRN_TRY(find_codec(self, layout, &codec));
    const uint8_t *start = self->in.at;
    cairn_codec_check(codec, &self->in, &(cairn_codec_env){.allocator = &self->run->allocator});
    *value = cairn_bytes_at(start, (size_t)(self->in.at - start));
    return self->in.status;
}

/* ---- Edits ---- */

static cairn_status read_type(reader *self, const cairn_delta_key *key,
                              const cairn_stored_layout **type) {
    CAIRN_TRY(read_layout_number(self, type));
    const cairn_id *id = &(*type)->layout->id;
    return require(self,
                   key->aspect == CAIRN_MARK_NONE &&
                       (cairn_id_equal(id, &key->first) || cairn_id_equal(id, &key->second)),
                   "a part cannot have a value of this type");
}

static cairn_status read_whole_side(reader *self, const cairn_delta_key *key,
                                    cairn_delta_value *value) {
    size_t count;
    CAIRN_TRY(open_list(self, 0, 2, &count));
    if (count == 2) {
        CAIRN_TRY(read_type(self, key, &value->type));
        return read_value(self, value->type->layout, &value->bytes);
    }
    const uint8_t *start = self->in.at;
    if (count && key->aspect != CAIRN_DELTA_ORDER) {
        CAIRN_TRY(require(self, cairn_cbor_accept_byte(&self->in, CAIRN_CBOR_TRUE),
                          "a part without a layout must be true"));
    } else if (count && !cairn_cbor_accept_byte(&self->in, CAIRN_CBOR_NULL)) {
        (void)cairn_cbor_read_id(&self->in);
    }
    value->bytes = cairn_bytes_at(start, (size_t)(self->in.at - start));
    return self->in.status;
}

static bool may_hold_parts(cairn_delta_role role) {
    return role == CAIRN_DELTA_CONTENT || role == CAIRN_DELTA_DEFINITION;
}

static cairn_status add_edit(reader *self, const cairn_delta_edit *edit) {
    cairn_delta *delta = &self->patch->delta;
    const cairn_delta_record *record = &delta->records.items[delta->records.count - 1];
    if (record->edit_count) {
        const cairn_delta_edit *last = &delta->edits.items[delta->edits.count - 1];
        CAIRN_TRY(require(
            self, cairn_delta_compare_edits(last, edit) < 0 && !cairn_delta_covers(last, edit),
            "edits are out of order or overlap"));
    }
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        const cairn_delta_value *value = &edit->values[side];
        CAIRN_TRY(require(
            self, may_hold_parts(record->heads[side].role) || !(value->bytes.size || value->type),
            "an entity has a part on a side that does not hold it"));
    }
    const cairn_delta_value *before = &edit->values[CAIRN_DIFF_BEFORE];
    const cairn_delta_value *after = &edit->values[CAIRN_DIFF_AFTER];
    if (cairn_delta_same_type(before->type, after->type)) {
        CAIRN_TRY(require(self, !cairn_bytes_equal(before->bytes, after->bytes),
                          "an edit changes nothing"));
        CAIRN_TRY(require(self,
                          !cairn_steps_divide(cairn_delta_layout(edit, CAIRN_DIFF_AFTER),
                                              before->bytes, after->bytes),
                          "an edit stops short of the members that differ"));
    }
    return cairn_delta_add_edit(self->run, delta, edit);
}

/* Follows a path from `edit->leaf`. `*may_be_absent` speaks of where it leads. */
static cairn_status read_path(reader *self, cairn_delta_edit *edit, bool *may_be_absent) {
    size_t count;
    CAIRN_TRY(open_list(self, 1, CAIRN_MAX_VALUE_DEPTH, &count));
    const uint8_t *start = self->in.at;
    for (; count; count--) {
        const cairn_layout *container = edit->leaf;
        cairn_bytes step;
        if (container->kind == CAIRN_KIND_MAP) {
            CAIRN_TRY(read_value(self, container->key, &step));
        } else {
            step = cairn_cbor_read_value(&self->in);
            CAIRN_TRY(self->in.status);
        }
        CAIRN_TRY(cairn_steps_follow(&self->members, container, step, &edit->leaf));
        CAIRN_TRY(require(self, edit->leaf != NULL, "a path leads to no member of its type"));
        *may_be_absent = cairn_steps_may_vary(container);
    }
    edit->path = cairn_bytes_at(start, (size_t)(self->in.at - start));
    return CAIRN_OK;
}

static cairn_status read_field(reader *self, const cairn_delta_key *key,
                               const cairn_stored_layout *type) {
    cairn_delta_edit edit = {*key, {0}, type->layout, {{.type = type}, {.type = type}}};
    size_t count;
    bool may_be_absent = false;
    CAIRN_TRY(open_list(self, 3, 3, &count));
    CAIRN_TRY(read_path(self, &edit, &may_be_absent));
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        CAIRN_TRY(open_list(self, may_be_absent ? 0 : 1, 1, &count));
        CAIRN_TRY(count ? read_value(self, edit.leaf, &edit.values[side].bytes) : CAIRN_OK);
    }
    return add_edit(self, &edit);
}

static cairn_status read_key(reader *self, cairn_delta_key *key) {
    uint64_t aspect = cairn_cbor_read_unsigned(&self->in);
    size_t count;
    CAIRN_TRY(require(self, aspect <= CAIRN_DELTA_ORDER, "an edit is of an unknown kind"));
    CAIRN_TRY(open_list(self, 1, aspect == CAIRN_DELTA_ORDER ? 1 : 2, &count));
    *key = (cairn_delta_key){.aspect = (uint8_t)aspect, .first = *cairn_cbor_read_id(&self->in)};
    if (count == 2) {
        key->second = *cairn_cbor_read_id(&self->in);
    }
    return self->in.status;
}

static cairn_status read_part(reader *self, cairn_delta_key *previous) {
    cairn_delta_edit edit = {0};
    size_t count;
    CAIRN_TRY(open_list(self, 4, 4, &count));
    CAIRN_TRY(read_key(self, &edit.key));
    CAIRN_TRY(require(self, cairn_delta_compare_keys(previous, &edit.key) < 0,
                      "edits are out of order or overlap"));
    *previous = edit.key;
    if (cairn_cbor_next_is(&self->in, CAIRN_CBOR_LIST)) {
        CAIRN_TRY(read_whole_side(self, &edit.key, &edit.values[CAIRN_DIFF_BEFORE]));
        CAIRN_TRY(read_whole_side(self, &edit.key, &edit.values[CAIRN_DIFF_AFTER]));
        return add_edit(self, &edit);
    }
    const cairn_stored_layout *type = NULL;
    CAIRN_TRY(read_type(self, &edit.key, &type));
    CAIRN_TRY(open_list(self, 1, SIZE_MAX, &count));
    for (; count; count--) {
        CAIRN_TRY(read_field(self, &edit.key, type));
    }
    return CAIRN_OK;
}

/* ---- Records ---- */

static cairn_status read_head(reader *self, const cairn_id *id, cairn_delta_head *head) {
    cairn_fields fields = cairn_fields_open(&self->in);
    if (cairn_fields_has(&fields, "name")) {
        cairn_bytes name = cairn_cbor_read_text(&self->in);
        CAIRN_TRY(require(
            self, name.size && name.size <= CAIRN_MAX_NAME_SIZE && !memchr(name.data, 0, name.size),
            "a name is empty, is too long or has a NUL"));
        head->name = name;
    }
    cairn_fields_require(&fields, "role");
    uint64_t role = cairn_cbor_read_unsigned(&self->in);
    CAIRN_TRY(require(self, role && role <= CAIRN_DELTA_OUTSIDE, "a role is unknown"));
    head->role = (cairn_delta_role)role;
    if (cairn_fields_has(&fields, "layout")) {
        CAIRN_TRY(read_layout_number(self, &head->layout));
        CAIRN_TRY(require(self,
                          may_hold_parts(head->role) && head->layout &&
                              cairn_id_equal(&head->layout->layout->id, id),
                          "an entity has a layout that is not its own"));
    }
    if (cairn_fields_has(&fields, "parent")) {
        head->parent = *cairn_cbor_read_id(&self->in);
    }
    cairn_fields_close(&fields);
    return self->in.status;
}

static cairn_status read_edits(reader *self) {
    cairn_delta_key previous = {0};
    size_t count;
    CAIRN_TRY(open_list(self, 1, SIZE_MAX, &count));
    for (; count; count--) {
        CAIRN_TRY(read_part(self, &previous));
    }
    return CAIRN_OK;
}

static cairn_status read_record_fields(reader *self, cairn_fields *fields, const cairn_id *id) {
    cairn_delta_head before = {0};
    cairn_delta_head after = {0};
    if (cairn_fields_has(fields, "both")) {
        CAIRN_TRY(read_head(self, id, &after));
        before = after;
    } else if (cairn_fields_has(fields, "after")) {
        CAIRN_TRY(read_head(self, id, &after));
    }
    if (!before.role && cairn_fields_has(fields, "before")) {
        CAIRN_TRY(read_head(self, id, &before));
    }
    CAIRN_TRY(cairn_delta_add_record(self->run, &self->patch->delta, id, &before, &after));
    CAIRN_TRY(cairn_fields_has(fields, "changes") ? read_edits(self) : CAIRN_OK);
    cairn_fields_close(fields);
    return self->in.status;
}

static cairn_status read_record(reader *self, cairn_id *previous) {
    cairn_fields fields = cairn_fields_open(&self->in);
    cairn_fields_require(&fields, "id");
    cairn_id id = *cairn_cbor_read_id(&self->in);
    CAIRN_TRY(require(self, cairn_id_compare(previous, &id) < 0, "entities are out of order"));
    *previous = id;
    cairn_status status = read_record_fields(self, &fields, &id);
    if (status != CAIRN_OK) {
        char path[1 + CAIRN_ID_TEXT_SIZE] = "#";
        (void)cairn_id_format(&id, path + 1);
        cairn_error_in_entity(self->run->error, cairn_text(path));
    }
    return status;
}

static cairn_status read_patch(reader *self) {
    cairn_delta *delta = &self->patch->delta;
    cairn_fields fields = cairn_fields_open(&self->in);
    cairn_fields_require(&fields, "after");
    delta->roots[CAIRN_DIFF_AFTER] = cairn_cid_from_digest(cairn_cbor_read_link(&self->in));
    cairn_fields_require(&fields, "before");
    delta->roots[CAIRN_DIFF_BEFORE] = cairn_cid_from_digest(cairn_cbor_read_link(&self->in));
    cairn_fields_require(&fields, "layouts");
    for (size_t left = cairn_cbor_read_list(&self->in); left; left--) {
        CAIRN_TRY(read_layout(self));
    }
    cairn_fields_require(&fields, "version");
    (void)cairn_cbor_read_unsigned(&self->in);
    cairn_fields_require(&fields, "entities");
    cairn_id previous = {{0}};
    for (size_t left = cairn_cbor_read_list(&self->in); left; left--) {
        CAIRN_TRY(read_record(self, &previous));
    }
    cairn_fields_close(&fields);
    return cairn_cbor_finish(&self->in);
}

cairn_status cairn_delta_read(cairn_diff_run *run, cairn_patch *patch) {
    reader self = {.run = run,
                   .patch = patch,
                   .in = cairn_cursor_over(cairn_buffer_bytes(&patch->bytes), run->error),
                   .members = {.run = run}};
    cairn_status status = read_patch(&self);
    cairn_deallocate(&run->allocator, (void *)self.layouts.items);
    cairn_deallocate(&run->allocator, self.leaves.items);
    cairn_index_free(&run->allocator, &self.leaves_by_layout);
    cairn_diff_members_free(&self.members);
    return status;
}
