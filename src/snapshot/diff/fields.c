/* Spells the place and the two values of each field. */
#include "snapshot/diff/fields.h"

#include "base/number.h"

cairn_diff_fields cairn_diff_fields_open(cairn_diff_run *run, cairn_arena *results, bool may_scan) {
    cairn_buffer empty = {.allocator = run->allocator};
    return (cairn_diff_fields){.run = run,
                               .paths = {.run = run, .may_scan = may_scan},
                               .members = {.run = run},
                               .results = results,
                               .part = empty,
                               .member = empty,
                               .text = empty};
}

void cairn_diff_fields_close(cairn_diff_fields *fields) {
    cairn_diff_paths_free(&fields->paths);
    cairn_diff_members_free(&fields->members);
    cairn_deallocate(&fields->run->allocator, fields->list.items);
    cairn_buffer_free(&fields->part);
    cairn_buffer_free(&fields->member);
    cairn_buffer_free(&fields->text);
}

void cairn_diff_enter_part(cairn_diff_fields *fields, const char *name) {
    fields->part.size = 0;
    fields->member.size = 0;
    cairn_buffer_append_text(&fields->part, name);
}

void cairn_diff_enter_member(cairn_diff_fields *fields, cairn_bytes name) {
    if (fields->member.size) {
        cairn_buffer_append_byte(&fields->member, '.');
    }
    cairn_buffer_append(&fields->member, name.data, name.size);
}

void cairn_diff_enter_element(cairn_diff_fields *fields, size_t index) {
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    cairn_buffer_append_byte(&fields->member, '[');
    cairn_buffer_append(&fields->member, digits, cairn_unsigned_format(index, digits));
    cairn_buffer_append_byte(&fields->member, ']');
}

cairn_status cairn_diff_enter_key(cairn_diff_fields *fields, cairn_diff_side side,
                                  cairn_diff_value key) {
    cairn_buffer_append_byte(&fields->member, '[');
    CAIRN_TRY(cairn_diff_write_json(&fields->paths, &fields->members, side, key, &fields->member));
    cairn_buffer_append_byte(&fields->member, ']');
    return CAIRN_OK;
}

cairn_status cairn_diff_keep_text(cairn_diff_fields *fields, cairn_bytes text, const char **kept) {
    *kept = text.size ? cairn_arena_copy(fields->results, text) : "";
    return *kept ? CAIRN_OK : CAIRN_FAIL_MEMORY(fields->run->error);
}

static cairn_status keep_buffer(cairn_diff_fields *fields, const cairn_buffer *text,
                                const char **kept) {
    CAIRN_TRY(cairn_buffer_status(text, fields->run->error));
    return cairn_diff_keep_text(fields, cairn_buffer_bytes(text), kept);
}

static cairn_status keep_value(cairn_diff_fields *fields, cairn_diff_side side,
                               cairn_diff_value value, const char **kept) {
    if (!value.bytes.size) {
        *kept = NULL;
        return CAIRN_OK;
    }
    fields->text.size = 0;
    CAIRN_TRY(cairn_diff_write_json(&fields->paths, &fields->members, side, value, &fields->text));
    return keep_buffer(fields, &fields->text, kept);
}

cairn_status cairn_diff_add_field(cairn_diff_fields *fields, cairn_diff_value before,
                                  cairn_diff_value after) {
    cairn_field_difference field;
    CAIRN_TRY(keep_buffer(fields, &fields->part, &field.part));
    CAIRN_TRY(keep_buffer(fields, &fields->member, &field.member));
    CAIRN_TRY(keep_value(fields, CAIRN_DIFF_BEFORE, before, &field.before));
    CAIRN_TRY(keep_value(fields, CAIRN_DIFF_AFTER, after, &field.after));
    if (!CAIRN_PUSH(&fields->run->allocator, &fields->list, field)) {
        return CAIRN_FAIL_MEMORY(fields->run->error);
    }
    return CAIRN_OK;
}
