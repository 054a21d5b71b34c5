/* Writes and reads the edit that turns one value into another. Each recursion is as deep as the
 * layout. */
#include "history/change/operations.h"
#include "schema/migration/likeness.h"
#include "schema/real.h"

enum {
    SINGLE_SIZE = 4,
    SHORTEST_KEPT = 64 /* Fewer common bytes than this are not worth leaving out. */
};

/* An array is named entry by entry only where it is edited. */
static bool is_by_entry(const cairn_layout *layout, cairn_bytes before) {
    return cairn_encoded_divides(layout) && (before.size || layout->kind != CAIRN_KIND_ARRAY);
}

/* Links to blobs must stay in sight. */
static bool may_be_trimmed(const cairn_layout *layout) {
    return (layout->kind == CAIRN_KIND_VECTOR || layout->kind == CAIRN_KIND_BYTES) &&
           !cairn_layout_holds(layout, CAIRN_KIND_BIT(CAIRN_KIND_BLOB));
}

static unsigned major_of(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_BYTES ? CAIRN_CBOR_BYTES : CAIRN_CBOR_LIST;
}

/* What follows the head of a vector or of bytes. */
static cairn_bytes body_of(const cairn_layout *layout, cairn_bytes value, size_t *count) {
    cairn_cursor in = cairn_cursor_over(value, NULL);
    *count = cairn_cbor_read_count(&in, major_of(layout), 1);
    return cairn_bytes_at(in.at, (size_t)(in.end - in.at));
}

static size_t unit_size(cairn_splice_unit unit) {
    return unit == CAIRN_SPLICE_TEXT ? 1 : sizeof(cairn_id);
}

/* ---- Writing ---- */

void cairn_edit_write_splices(cairn_splice_unit unit, cairn_splice_list splices,
                              cairn_buffer *out) {
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 3 * (uint64_t)splices.count);
    for (size_t i = 0; i < splices.count; i++) {
        const cairn_splice *splice = &splices.items[i];
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, splice->at / unit_size(unit));
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, splice->removed / unit_size(unit));
        (unit == CAIRN_SPLICE_TEXT ? cairn_cbor_write_text
                                   : cairn_cbor_write_bytes)(out, splice->inserted);
    }
}

static void write_entries(cairn_editor *editor, const cairn_rule_place *place, cairn_bytes before,
                          cairn_bytes after, cairn_buffer *out) {
    size_t start = out->size;
    size_t path_size = editor->path.size;
    size_t count = 0;
    cairn_zip zip;
    for (cairn_zip_open(&zip, place->layout, before, after, (cairn_bytes){0});
         cairn_zip_next(&zip);) {
        if (cairn_bytes_equal(zip.values[0], zip.values[1])) {
            continue;
        }
        count += 2;
        cairn_encoded_append(out, zip.step);
        if (place->layout->kind == CAIRN_KIND_MAP) {
            cairn_cbor_write_head(out, CAIRN_CBOR_LIST, zip.values[1].size != 0);
        }
        if (zip.values[1].size) {
            cairn_rule_place inner = cairn_rule_enter(place, zip.step);
            cairn_encoded_append(&editor->path, zip.step);
            cairn_edit_write(editor, &inner, zip.values[0], zip.values[1], out);
            cairn_buffer_roll_back(&editor->path, path_size);
        }
    }
    cairn_encoded_enclose(out, start, CAIRN_CBOR_LIST, count);
}

static void write_trimmed(const cairn_layout *layout, cairn_bytes before, cairn_bytes after,
                          cairn_buffer *out) {
    size_t count;
    cairn_bytes old = body_of(layout, before, &count);
    cairn_bytes body = body_of(layout, after, &count);
    size_t most = cairn_smaller(old.size, body.size);
    size_t front = 0;
    size_t back = 0;
    while (front < most && old.data[front] == body.data[front]) {
        front++;
    }
    while (front + back < most &&
           old.data[old.size - 1 - back] == body.data[body.size - 1 - back]) {
        back++;
    }
    if (front + back < SHORTEST_KEPT) {
        cairn_encoded_append(out, after);
        return;
    }
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 1);
    cairn_cbor_write_key(out, "trim");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 4);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, count);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, front);
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, back);
    cairn_cbor_write_bytes(out, cairn_bytes_at(body.data + front, body.size - front - back));
}

void cairn_edit_write(cairn_editor *editor, const cairn_rule_place *place, cairn_bytes before,
                      cairn_bytes after, cairn_buffer *out) {
    const cairn_layout *layout = place->layout;
    cairn_space *space = editor->space;
    if (is_by_entry(layout, before)) {
        write_entries(editor, place, before, after, out);
    } else if (layout->kind == CAIRN_KIND_F32 && after.data[0] == CAIRN_CBOR_FLOAT) {
        uint8_t bits[sizeof(uint64_t)];
        cairn_store_big_endian(
            bits, cairn_real_narrow(CAIRN_KIND_F32, cairn_load_big_endian(after.data + 1)));
        cairn_cbor_write_bytes(out, cairn_bytes_at(bits + sizeof bits - SINGLE_SIZE, SINGLE_SIZE));
    } else if (cairn_rule_strategy(place) == CAIRN_STRATEGY_TEXT &&
               cairn_encoded_takes_splices(before) && cairn_encoded_is_text(after)) {
        cairn_edit_write_splices(
            CAIRN_SPLICE_TEXT,
            cairn_revision_splices(space, &space->run.arena, editor->revision, editor->part,
                                   cairn_buffer_bytes(&editor->path), cairn_encoded_text(before),
                                   cairn_encoded_text(after)),
            out);
    } else if (before.size && may_be_trimmed(layout)) {
        write_trimmed(layout, before, after, out);
    } else {
        cairn_encoded_append(out, after);
    }
}

/* ---- Reading ---- */

static size_t read_size(cairn_cursor *in, size_t most) {
    uint64_t size = cairn_cbor_read_unsigned(in);
    if (size > most) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "an edit goes past the end of its value");
        return 0;
    }
    return (size_t)size;
}

cairn_splice_list cairn_edit_read_splices(cairn_space *space, cairn_splice_unit unit,
                                          cairn_bytes before, cairn_cursor *in, cairn_buffer *out) {
    size_t count = cairn_cbor_read_list(in);
    if (count % 3) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a splice is not three items");
        count = 0;
    }
    count /= 3;
    size_t size = unit_size(unit);
    cairn_splice *splices = cairn_space_allocate(space, &space->run.arena, count, sizeof *splices);
    for (size_t i = 0; splices && i < count; i++) {
        splices[i].at = read_size(in, before.size / size) * size;
        splices[i].removed = read_size(in, before.size / size) * size;
        splices[i].inserted =
            unit == CAIRN_SPLICE_TEXT ? cairn_cbor_read_text(in) : cairn_cbor_read_bytes(in);
    }
    bool is_sound = splices && in->status == CAIRN_OK &&
                    cairn_space_check(space, cairn_splices_apply(unit, before, splices, count, out,
                                                                 space->run.error));
    return (cairn_splice_list){splices, is_sound ? count : 0};
}

static void read_text(cairn_editor *editor, cairn_bytes before, cairn_cursor *in,
                      cairn_buffer *out) {
    cairn_space *space = editor->space;
    size_t start = out->size;
    cairn_text_edit *text = cairn_space_allocate(space, &space->run.arena, 1, sizeof *text);
    if (text) {
        *text = (cairn_text_edit){
            *editor->part, cairn_space_keep(space, &space->run.arena, &editor->path),
            cairn_edit_read_splices(space, CAIRN_SPLICE_TEXT, cairn_encoded_text(before), in, out),
            editor->revision->texts};
        editor->revision->texts = text;
    }
    cairn_encoded_enclose(out, start, CAIRN_CBOR_TEXT, out->size - start);
}

static void read_trimmed(const cairn_layout *layout, cairn_bytes before, cairn_cursor *in,
                         cairn_buffer *out) {
    size_t count;
    cairn_bytes old = body_of(layout, before, &count);
    cairn_fields fields = cairn_fields_open(in);
    cairn_fields_require(&fields, "trim");
    if (cairn_cbor_read_list(in) != 4) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "'trim' is not four items");
    }
    cairn_cbor_write_head(out, major_of(layout), cairn_cbor_read_unsigned(in));
    size_t front = read_size(in, old.size);
    size_t back = read_size(in, old.size - front);
    cairn_buffer_append(out, old.data, front);
    cairn_encoded_append(out, cairn_cbor_read_bytes(in));
    cairn_buffer_append(out, old.data + old.size - back, back);
    cairn_fields_close(&fields);
}

static void read_single(cairn_cursor *in, cairn_buffer *out) {
    cairn_bytes given = cairn_cbor_read_bytes(in);
    uint8_t bits[sizeof(uint64_t)] = {0};
    if (given.size != SINGLE_SIZE) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "an f32 is not four bytes");
        return;
    }
    memcpy(bits + sizeof bits - SINGLE_SIZE, given.data, SINGLE_SIZE);
    cairn_store_big_endian(bits, cairn_real_widen(CAIRN_KIND_F32, cairn_load_big_endian(bits)));
    cairn_buffer_append_byte(out, CAIRN_CBOR_FLOAT);
    cairn_buffer_append(out, bits, sizeof bits);
}

static void read_entry(cairn_editor *editor, cairn_filling *filling, cairn_bytes step,
                       cairn_bytes before, cairn_cursor *in) {
    const cairn_layout *inner = cairn_encoded_inner(filling->layout, step);
    size_t count = filling->layout->kind == CAIRN_KIND_MAP ? cairn_cbor_read_list(in) : 1;
    if (!inner || count > 1 || (filling->layout->kind == CAIRN_KIND_ARRAY && !before.size)) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "an edit names no member of its value");
    } else if (count) {
        size_t path_size = editor->path.size;
        cairn_encoded_append(&editor->path, step);
        cairn_filling_enter(filling, step);
        cairn_edit_read(editor, inner, before, in, filling->out);
        cairn_filling_leave(filling);
        cairn_buffer_roll_back(&editor->path, path_size);
    }
}

/* Steps that are out of order make a value that its check refuses. */
static void read_entries(cairn_editor *editor, const cairn_layout *layout, cairn_bytes before,
                         cairn_cursor *in, cairn_buffer *out) {
    size_t left = cairn_cbor_read_list(in);
    if (left % 2) {
        cairn_cursor_fail(in, CAIRN_ERROR_FORMAT, "a member has no edit");
    }
    cairn_filling filling = {layout, out, .start = out->size};
    cairn_steps old;
    cairn_steps_open(&old, layout, before);
    for (left = left / 2 + 1; left-- && in->status == CAIRN_OK && cairn_space_ok(editor->space);) {
        cairn_bytes step = left ? cairn_cbor_skip_value(in) : (cairn_bytes){0};
        for (; cairn_steps_compare(old.step, step) < 0; cairn_steps_advance(&old)) {
            cairn_filling_add(&filling, old.step, old.value);
        }
        bool is_there = step.size && cairn_bytes_equal(old.step, step);
        if (step.size) {
            read_entry(editor, &filling, step, is_there ? old.value : (cairn_bytes){0}, in);
        }
        if (is_there) {
            cairn_steps_advance(&old);
        }
    }
    cairn_filling_close(&filling);
}

void cairn_edit_read(cairn_editor *editor, const cairn_layout *layout, cairn_bytes before,
                     cairn_cursor *in, cairn_buffer *out) {
    if (is_by_entry(layout, before)) {
        read_entries(editor, layout, before, in, out);
    } else if (layout->kind == CAIRN_KIND_F32 && cairn_cbor_next_is(in, CAIRN_CBOR_BYTES)) {
        read_single(in, out);
    } else if (layout->kind == CAIRN_KIND_STRING && cairn_cbor_next_is(in, CAIRN_CBOR_LIST) &&
               cairn_encoded_takes_splices(before)) {
        read_text(editor, before, in, out);
    } else if (cairn_cbor_next_is(in, CAIRN_CBOR_MAP) && before.size && may_be_trimmed(layout)) {
        read_trimmed(layout, before, in, out);
    } else {
        cairn_encoded_append(out, cairn_cbor_skip_value(in));
    }
}

/* An edit that does not have the layout's shape was made under another, and counts as a write. */
bool cairn_edit_touches(const cairn_layout *layout, cairn_cursor in, cairn_bytes path) {
    for (cairn_cursor rest = cairn_cursor_over(path, NULL); layout && rest.at != rest.end;) {
        cairn_bytes step = cairn_cbor_skip_value(&rest);
        size_t left = cairn_cbor_read_list(&in) / 2;
        for (; left && !cairn_bytes_equal(cairn_cbor_skip_value(&in), step); left--) {
            (void)cairn_cbor_skip_value(&in);
        }
        if (!left) {
            return in.status != CAIRN_OK;
        }
        bool is_removed = layout->kind == CAIRN_KIND_MAP && !cairn_cbor_read_list(&in);
        layout = is_removed ? NULL : cairn_encoded_inner(layout, step);
    }
    return true;
}
