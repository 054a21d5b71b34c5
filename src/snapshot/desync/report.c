/* Writes a line for each entity, and one below it for each member. */
#include "snapshot/desync/report.h"

#include "base/buffer.h"
#include "base/number.h"

/* Names and values come from the peer, and the report may go to a terminal. */
static void add_visible(cairn_buffer *out, const char *text) {
    for (; *text; text++) {
        uint8_t byte = (uint8_t)*text;
        cairn_buffer_append_byte(out, byte < ' ' || byte == 0x7f ? '?' : byte);
    }
}

static void add_field(cairn_buffer *out, const cairn_field_difference *field,
                      bool is_on_both_sides) {
    cairn_buffer_append_text(out, "    ");
    add_visible(out, field->part);
    cairn_buffer_append_text(out, field->member[0] && field->member[0] != '[' ? "." : "");
    add_visible(out, field->member);
    if (is_on_both_sides) {
        cairn_buffer_append_text(out, ": ours ");
        add_visible(out, field->before ? field->before : "absent");
        cairn_buffer_append_text(out, ", theirs ");
        add_visible(out, field->after ? field->after : "absent");
    } else {
        cairn_buffer_append_text(out, ": ");
        add_visible(out, field->before ? field->before : field->after);
    }
    cairn_buffer_append_byte(out, '\n');
}

static void add_change(cairn_buffer *out, const cairn_difference *change) {
    static const char *const verdicts[] = {[CAIRN_DIFFERENCE_ADDED] = " is only theirs",
                                           [CAIRN_DIFFERENCE_REMOVED] = " is only ours",
                                           [CAIRN_DIFFERENCE_CHANGED] = " differs",
                                           [CAIRN_DIFFERENCE_MOVED] = " is their ",
                                           [CAIRN_DIFFERENCE_RENAMED] = " is their ",
                                           [CAIRN_DIFFERENCE_REORDERED] =
                                               " has another order of children"};
    add_visible(out, change->old_path ? change->old_path : change->path);
    cairn_buffer_append_text(out, verdicts[change->kind]);
    add_visible(out, change->old_path ? change->path : "");
    cairn_buffer_append_byte(out, '\n');
    for (size_t i = 0; i < change->field_count; i++) {
        add_field(out, &change->fields[i],
                  change->kind != CAIRN_DIFFERENCE_ADDED &&
                      change->kind != CAIRN_DIFFERENCE_REMOVED);
    }
}

void cairn_desync_write_report(const cairn_diff *diff, bool is_partial, cairn_buffer *out) {
    size_t count = cairn_diff_count(diff);
    for (size_t i = 0; i < count; i++) {
        add_change(out, cairn_diff_at(diff, i));
    }
    if (is_partial) {
        char digits[CAIRN_NUMBER_TEXT_SIZE];
        cairn_buffer_append_text(out, "The search stopped after ");
        cairn_buffer_append(out, digits, cairn_unsigned_format(count, digits));
        cairn_buffer_append_text(out, "; more may differ.\n");
    } else if (!count) {
        cairn_buffer_append_text(out, "The worlds are the same.\n");
    }
    (void)cairn_buffer_terminate(out);
}
