/* Writing a delta in the one form that docs/diffs.md allows. */
#include "ipld/cid_set.h"
#include "snapshot/diff/sort.h"
#include "snapshot/patch/delta.h"

typedef struct writer {
    cairn_diff_run *run;
    const cairn_delta *delta;
    bool *is_kept;
    CAIRN_ARRAY(const cairn_delta_record *) kept;
    cairn_cid_set numbered; /* The layouts, in the order of their first use. */
    cairn_buffer layouts;
    cairn_buffer body;
} writer;

/* ---- Choosing the records ---- */

static cairn_status keep(writer *self, const cairn_delta_record *record) {
    bool *is_kept = &self->is_kept[record - self->delta->records.items];
    if (!*is_kept && !CAIRN_PUSH(&self->run->allocator, &self->kept, record)) {
        return CAIRN_FAIL_MEMORY(self->run->error);
    }
    *is_kept = true;
    return CAIRN_OK;
}

static cairn_status keep_needed(void *context, const cairn_id *id, bool is_target) {
    writer *self = context;
    const cairn_delta_record *record = cairn_delta_find(self->delta, id);
    cairn_delta_role before = record ? record->heads[CAIRN_DIFF_BEFORE].role : CAIRN_DELTA_ABSENT;
    cairn_delta_role after = record ? record->heads[CAIRN_DIFF_AFTER].role : CAIRN_DELTA_ABSENT;
    if (is_target && !cairn_delta_is_reference(before) && !cairn_delta_is_reference(after)) {
        return CAIRN_OK;
    }
    if (before == CAIRN_DELTA_ABSENT && after == CAIRN_DELTA_ABSENT) {
        char text[CAIRN_ID_TEXT_SIZE];
        return CAIRN_FAIL(self->run->error, CAIRN_ERROR_FORMAT,
                          "the entity #%s is needed, but nothing describes it",
                          cairn_id_format(id, text));
    }
    return keep(self, record);
}

static cairn_bytes id_of(const void *item, cairn_diff_key *room) {
    (void)room;
    const cairn_delta_record *record = *(const cairn_delta_record *const *)item;
    return cairn_bytes_at(&record->id, sizeof record->id);
}

static cairn_status choose_records(writer *self) {
    const cairn_delta *delta = self->delta;
    for (size_t i = 0; i < delta->records.count; i++) {
        if (cairn_delta_changes(&delta->records.items[i])) {
            CAIRN_TRY(keep(self, &delta->records.items[i]));
        }
    }
    for (size_t i = 0; i < self->kept.count; i++) {
        size_t record = (size_t)(self->kept.items[i] - delta->records.items);
        CAIRN_TRY(cairn_delta_visit_needs(self->run, delta, record, keep_needed, self));
    }
    return CAIRN_DIFF_SORT(self->run, &self->kept, id_of);
}

/* ---- Bytes ---- */

static void append(cairn_buffer *out, cairn_bytes bytes) {
    cairn_buffer_append(out, bytes.data, bytes.size);
}

static void write_layout_number(writer *self, const cairn_stored_layout *layout) {
    cairn_cid cid = cairn_cid_from_digest(&layout->hash);
    const cairn_cid_set *numbered = &self->numbered;
    size_t number = cairn_cid_set_find(numbered, &cid);
    if (number == numbered->members.count) {
        self->layouts.failed |= !cairn_cid_set_add(&self->run->allocator, &self->numbered, &cid);
        append(&self->layouts, layout->record);
    }
    cairn_cbor_write_head(&self->body, CAIRN_CBOR_UNSIGNED, number);
}

static void write_head(writer *self, const char *key, const cairn_delta_head *head) {
    cairn_buffer *out = &self->body;
    bool has_parent = !cairn_id_is_none(&head->parent);
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP,
                          1U + (head->name.size != 0) + (head->layout != NULL) + has_parent);
    if (head->name.size) {
        cairn_cbor_write_key(out, "name");
        cairn_cbor_write_text(out, head->name);
    }
    cairn_cbor_write_key(out, "role");
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, head->role);
    if (head->layout) {
        cairn_cbor_write_key(out, "layout");
        write_layout_number(self, head->layout);
    }
    if (has_parent) {
        cairn_cbor_write_key(out, "parent");
        cairn_cbor_write_id(out, &head->parent);
    }
}

/* The two sides of a field leave the layout to their part. */
static void write_sides(writer *self, const cairn_delta_edit *edit) {
    for (size_t side = 0; side < CAIRN_DIFF_SIDES; side++) {
        const cairn_delta_value *value = &edit->values[side];
        bool has_layout = value->type && !edit->path.size;
        cairn_cbor_write_head(&self->body, CAIRN_CBOR_LIST,
                              (value->bytes.size ? 1U : 0U) + has_layout);
        if (has_layout) {
            write_layout_number(self, value->type);
        }
        append(&self->body, value->bytes);
    }
}

static void write_field(writer *self, const cairn_delta_edit *edit) {
    size_t steps = 0;
    for (cairn_cursor in = cairn_cursor_over(edit->path, NULL); in.at != in.end; steps++) {
        (void)cairn_cbor_read_value(&in);
    }
    cairn_cbor_write_head(&self->body, CAIRN_CBOR_LIST, 3);
    cairn_cbor_write_head(&self->body, CAIRN_CBOR_LIST, steps);
    append(&self->body, edit->path);
    write_sides(self, edit);
}

static cairn_delta_edits take_part(cairn_delta_edits *rest) {
    return cairn_delta_take(rest, &rest->items->key, cairn_bytes_at(NULL, 0));
}

static void write_part(writer *self, cairn_delta_edits edits) {
    cairn_buffer *out = &self->body;
    const cairn_delta_edit *first = edits.items;
    bool is_pair = !cairn_id_is_none(&first->key.second);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 4);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, first->key.aspect);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, is_pair ? 2 : 1);
    cairn_cbor_write_id(out, &first->key.first);
    if (is_pair) {
        cairn_cbor_write_id(out, &first->key.second);
    }
    if (!first->path.size) {
        write_sides(self, first);
        return;
    }
    write_layout_number(self, first->values[CAIRN_DIFF_AFTER].type);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, edits.count);
    for (size_t i = 0; i < edits.count; i++) {
        write_field(self, &edits.items[i]);
    }
}

static void write_edits(writer *self, cairn_delta_edits edits) {
    size_t parts = 0;
    for (cairn_delta_edits rest = edits; rest.count; parts++) {
        (void)take_part(&rest);
    }
    cairn_cbor_write_key(&self->body, "changes");
    cairn_cbor_write_head(&self->body, CAIRN_CBOR_LIST, parts);
    while (edits.count) {
        write_part(self, take_part(&edits));
    }
}

static void write_record(writer *self, const cairn_delta_record *record) {
    const cairn_delta_head *before = &record->heads[CAIRN_DIFF_BEFORE];
    const cairn_delta_head *after = &record->heads[CAIRN_DIFF_AFTER];
    bool has_before = before->role && !cairn_delta_same_head(before, after);
    cairn_cbor_write_head(&self->body, CAIRN_CBOR_MAP,
                          1U + (after->role != 0) + has_before + (record->edit_count != 0));
    cairn_cbor_write_key(&self->body, "id");
    cairn_cbor_write_id(&self->body, &record->id);
    if (after->role) {
        write_head(self, before->role && !has_before ? "both" : "after", after);
    }
    if (has_before) {
        write_head(self, "before", before);
    }
    if (record->edit_count) {
        write_edits(self, cairn_delta_edits_of(self->delta, record));
    }
}

static void write_root(cairn_buffer *out, const char *key, const cairn_cid *root) {
    cairn_digest digest;
    memcpy(&digest, root->digest, sizeof digest);
    cairn_cbor_write_key(out, key);
    cairn_cbor_write_link(out, &digest);
}

static cairn_status write_patch(writer *self, cairn_buffer *out) {
    CAIRN_TRY(choose_records(self));
    for (size_t i = 0; i < self->kept.count; i++) {
        write_record(self, self->kept.items[i]);
    }
    CAIRN_TRY(cairn_buffer_status(&self->layouts, self->run->error));
    CAIRN_TRY(cairn_buffer_status(&self->body, self->run->error));
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 5);
    write_root(out, "after", &self->delta->roots[CAIRN_DIFF_AFTER]);
    write_root(out, "before", &self->delta->roots[CAIRN_DIFF_BEFORE]);
    cairn_cbor_write_key(out, "layouts");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, self->numbered.members.count);
    append(out, cairn_buffer_bytes(&self->layouts));
    cairn_cbor_write_key(out, "version");
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, CAIRN_FORMAT_VERSION);
    cairn_cbor_write_key(out, "entities");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, self->kept.count);
    append(out, cairn_buffer_bytes(&self->body));
    return cairn_buffer_status(out, self->run->error);
}

cairn_status cairn_delta_write(cairn_diff_run *run, const cairn_delta *delta, cairn_buffer *out) {
    writer self = {.run = run,
                   .delta = delta,
                   .is_kept = cairn_arena_allocate(&run->arena, delta->records.count, sizeof(bool)),
                   .layouts.allocator = run->allocator,
                   .body.allocator = run->allocator};
    cairn_status status = self.is_kept ? write_patch(&self, out) : CAIRN_FAIL_MEMORY(run->error);
    cairn_deallocate(&run->allocator, (void *)self.kept.items);
    cairn_cid_set_free(&run->allocator, &self.numbered);
    cairn_buffer_free(&self.layouts);
    cairn_buffer_free(&self.body);
    return status;
}
