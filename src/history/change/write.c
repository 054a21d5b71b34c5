/* Encodes revisions as the operations of a change. */
#include "base/hash.h"
#include "history/change/operations.h"

/* An entry of the table of parts. It has no padding, so that it can be hashed. */
typedef struct part_entry {
    cairn_id first;
    cairn_id second;
    cairn_digest layout;
    uint8_t mark;
    uint8_t verb; /* The first byte of what says how the part changes. */
} part_entry;

typedef struct writer {
    cairn_space *space;
    cairn_editor editor;
    CAIRN_ARRAY(part_entry) parts;
    cairn_index parts_by_key;
    cairn_buffer layouts;
    size_t layout_count;
    cairn_buffer out;
    size_t item_count; /* Of the entity under way. */
} writer;

/* The caller appends the argument. */
static cairn_buffer *begin(writer *self, size_t code) {
    cairn_cbor_write_head(&self->out, CAIRN_CBOR_UNSIGNED, code);
    self->item_count += 2;
    return &self->out;
}

static size_t number_of(writer *self, const part_entry *entry) {
    uint32_t hash = cairn_hash_pair(cairn_hash_id(&entry->first), cairn_hash_id(&entry->second));
    cairn_index_search search = cairn_index_find(&self->parts_by_key, hash);
    for (uint32_t item; cairn_index_next(&self->parts_by_key, &search, &item);) {
        if (memcmp(&self->parts.items[item], entry, sizeof *entry) == 0) {
            return item;
        }
    }
    const cairn_allocator *allocator = &self->space->run.allocator;
    size_t number = self->parts.count;
    (void)cairn_space_got_memory(
        self->space, CAIRN_PUSH(allocator, &self->parts, *entry) &&
                         cairn_index_add(allocator, &self->parts_by_key, hash, (uint32_t)number));
    return number;
}

static void write_part(writer *self, const cairn_part_changes *change) {
    const cairn_diff_part *after = change->after;
    const cairn_stored_layout *layout = after ? after->layout : NULL;
    bool is_edit = layout && change->before && change->before->layout == layout;
    part_entry entry = {change->key->first, change->key->second, .mark = (uint8_t)change->key->mark,
                        .verb = after ? CAIRN_CBOR_TRUE : CAIRN_CBOR_NULL};
    if (is_edit) {
        entry.verb = CAIRN_CBOR_FALSE;
    } else if (layout) {
        entry.verb = CAIRN_CBOR_BYTES;
        entry.layout = layout->hash;
    }
    cairn_buffer *out = begin(self, CAIRN_OPERATION_PART + number_of(self, &entry));
    if (layout) {
        cairn_rule_place place = cairn_rule_of_type(layout->layout);
        self->editor.part = after;
        cairn_edit_write(&self->editor, &place, is_edit ? change->before->value : (cairn_bytes){0},
                         after->value, out);
    } else {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
}

static void write_layout(writer *self, const cairn_stored_layout *layout) {
    cairn_buffer *out = begin(self, CAIRN_OPERATION_LAYOUT);
    if (layout) {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, self->layout_count++);
        cairn_cbor_write_bytes(&self->layouts, layout->record);
    } else {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
}

static void write_body(writer *self, const cairn_revision *revision) {
    const cairn_facts *before = &revision->before;
    const cairn_facts *after = &revision->after;
    if (before->layout != after->layout) {
        write_layout(self, after->layout);
    }
    if (revision->reordering.count) {
        cairn_edit_write_splices(CAIRN_SPLICE_ORDER, revision->reordering,
                                 begin(self, CAIRN_OPERATION_ORDER));
    }
    for (size_t i = 0; i < before->conflicts.count; i++) {
        if (!cairn_facts_have_conflict(after, before->conflicts.items[i].bytes)) {
            cairn_cbor_write_head(begin(self, CAIRN_OPERATION_RESOLVE), CAIRN_CBOR_UNSIGNED, i);
        }
    }
    for (size_t i = 0; i < after->conflicts.count; i++) {
        cairn_bytes entry = after->conflicts.items[i].bytes;
        if (!cairn_facts_have_conflict(before, entry)) {
            cairn_encoded_append(begin(self, CAIRN_OPERATION_CONFLICT), entry);
        }
    }
    for (cairn_part_changes part = {.earlier = before, .later = after};
         cairn_part_changes_next(&part);) {
        write_part(self, &part);
    }
}

static void write_entity(writer *self, cairn_revision *revision, const cairn_id *previous) {
    const cairn_facts *before = &revision->before;
    const cairn_facts *after = &revision->after;
    size_t start = self->out.size;
    size_t shared = 0;
    while (shared + 1 < sizeof *previous && previous->bytes[shared] == revision->id.bytes[shared]) {
        shared++;
    }
    cairn_cbor_write_bytes(&self->out,
                           cairn_bytes_at(revision->id.bytes + shared, sizeof *previous - shared));
    self->item_count = 1;
    self->editor.revision = revision;
    if (before->standing != after->standing) {
        cairn_cbor_write_head(begin(self, CAIRN_OPERATION_STANDING), CAIRN_CBOR_UNSIGNED,
                              after->standing);
    }
    if (after->standing && !cairn_id_equal(&before->parent, &after->parent)) {
        cairn_clash_write_parent(&after->parent, begin(self, CAIRN_OPERATION_PARENT));
    }
    if (after->standing && !cairn_bytes_equal(before->name, after->name)) {
        cairn_clash_write_name(after->name, begin(self, CAIRN_OPERATION_NAME));
    }
    if (cairn_standing_shows_parts(after->standing)) {
        write_body(self, revision);
    }
    cairn_encoded_enclose(&self->out, start, CAIRN_CBOR_LIST, self->item_count);
}

static void write_tables(const writer *self, cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, self->layout_count);
    cairn_encoded_append(out, cairn_buffer_bytes(&self->layouts));
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, self->parts.count);
    for (size_t i = 0; i < self->parts.count; i++) {
        const part_entry *entry = &self->parts.items[i];
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 4);
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, entry->mark);
        cairn_cbor_write_id(out, &entry->first);
        cairn_clash_write_parent(&entry->second, out);
        if (entry->verb == CAIRN_CBOR_BYTES) {
            cairn_cbor_write_bytes(out, cairn_bytes_at(&entry->layout, sizeof entry->layout));
        } else {
            cairn_buffer_append_byte(out, entry->verb);
        }
    }
}

cairn_bytes cairn_operations_write(cairn_space *space, cairn_revisions revisions) {
    if (!revisions.count || !cairn_space_ok(space)) {
        return (cairn_bytes){0};
    }
    cairn_buffer all = cairn_space_buffer(space);
    writer self = {space, {space, .path = all}, .layouts = all, .out = all};
    for (size_t i = 0; i < revisions.count; i++) {
        write_entity(&self, &revisions.items[i], i ? &revisions.items[i - 1].id : &(cairn_id){{0}});
    }
    cairn_cbor_write_head(&all, CAIRN_CBOR_LIST, 2 + (uint64_t)revisions.count);
    write_tables(&self, &all);
    cairn_encoded_append(&all, cairn_buffer_bytes(&self.out));
    cairn_space_release(space, &self.editor.path);
    cairn_space_release(space, &self.layouts);
    cairn_space_release(space, &self.out);
    cairn_deallocate(&space->run.allocator, self.parts.items);
    cairn_index_free(&space->run.allocator, &self.parts_by_key);
    cairn_bytes kept = cairn_space_keep(space, &space->run.arena, &all);
    cairn_buffer_free(&all);
    return kept;
}
