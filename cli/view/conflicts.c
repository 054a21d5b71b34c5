/* Printing the conflicts of a merge. */
#include "view/conflicts.h"

#include "console.h"

void view_add_conflict_field(text *out, const cairn_conflict *conflict) {
    bool needs_dot = conflict->part[0] && conflict->member[0] && conflict->member[0] != '[';
    text_add_format(out, "%s%s%s", conflict->part, needs_dot ? "." : "", conflict->member);
}

void view_add_conflict(text *out, const cairn_conflict *conflict) {
    text line = {0};
    text_add_format(&line, "%s: ", conflict->path);
    view_add_conflict_field(&line, conflict);
    text_add_format(&line, "%s%s", conflict->part[0] ? ": " : "", conflict->message);
    text_add_visible(out, text_string(&line));
    text_free(&line);
}

void view_report_conflicts(const cairn_conflicts *conflicts) {
    text line = {0};
    for (size_t i = 0; i < cairn_conflicts_count(conflicts); i++) {
        line.size = 0;
        view_add_conflict(&line, cairn_conflicts_at(conflicts, i));
        fprintf(stderr, "cairn: conflict at %s\n", text_string(&line));
    }
    text_free(&line);
}

static void add_value(text *out, const char *label, style colour, const char *value) {
    text_add(out, label);
    console_add_styled(out, value ? colour : STYLE_FAINT, value ? value : "absent");
    text_add(out, "\n");
}

static void add_entry(text *out, size_t number, const cairn_conflict *conflict, const char *field) {
    text_add_format(out, "%zu ", number);
    console_add_styled(out, STYLE_YELLOW, conflict->kind_name);
    text_add(out, " ");
    console_add_styled(out, STYLE_BOLD, conflict->path);
    text_add(out, *field ? ":" : "");
    text_add_visible(out, field);
    text_add(out, "\n");
    add_value(out, "    live:  ", STYLE_GREEN, conflict->live);
    add_value(out, "    other: ", STYLE_RED, conflict->other);
}

static void add_json_entry(text *out, size_t number, const cairn_conflict *conflict,
                           const char *field) {
    char id[CAIRN_ID_TEXT_SIZE];
    const char *const texts[][2] = {{"kind", conflict->kind_name},
                                    {"path", conflict->path},
                                    {"id", cairn_id_format(&conflict->id, id)},
                                    {"field", field},
                                    {"part", conflict->part},
                                    {"member", conflict->member},
                                    {"message", conflict->message}};
    const char *const values[][2] = {{"live", conflict->live}, {"other", conflict->other}};
    text_add_format(out, "%s{\"number\": %zu", number == 1 ? "[\n" : ",\n", number);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        text_add_format(out, ", \"%s\": ", texts[i][0]);
        text_add_quoted(out, texts[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i][1]) {
            text_add_format(out, ", \"%s\": ", values[i][0]);
            text_add_visible(out, values[i][1]);
        }
    }
    text_add(out, "}");
}

void view_print_conflicts(const cairn_conflicts *conflicts, bool as_json) {
    text out = {0};
    text field = {0};
    size_t count = cairn_conflicts_count(conflicts);
    for (size_t i = 0; i < count && console_print(&out); i++) {
        const cairn_conflict *conflict = cairn_conflicts_at(conflicts, i);
        field.size = 0;
        view_add_conflict_field(&field, conflict);
        (as_json ? add_json_entry : add_entry)(&out, i + 1, conflict, text_string(&field));
    }
    if (as_json) {
        text_add(&out, count ? "\n]\n" : "[]\n");
    }
    (void)console_print(&out);
    text_free(&out);
    text_free(&field);
}
