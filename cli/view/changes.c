/* Printing a diff. */
#include "view/view.h"

#include "console.h"

#include <string.h>

static const struct {
    const char *name;
    style colour;
} kinds[] = {[CAIRN_DIFFERENCE_ADDED] = {"added", STYLE_GREEN},
             [CAIRN_DIFFERENCE_REMOVED] = {"removed", STYLE_RED},
             [CAIRN_DIFFERENCE_CHANGED] = {"changed", STYLE_YELLOW},
             [CAIRN_DIFFERENCE_MOVED] = {"moved", STYLE_CYAN},
             [CAIRN_DIFFERENCE_RENAMED] = {"renamed", STYLE_CYAN},
             [CAIRN_DIFFERENCE_REORDERED] = {"reordered", STYLE_CYAN}};

/* "Title.text", "Route[2].x" or "Title". */
static const char *field_name(const cairn_field_difference *field, text *name) {
    bool needs_dot = field->part[0] && field->member[0] && field->member[0] != '[';
    name->size = 0;
    text_add_format(name, "%s%s%s", field->part, needs_dot ? "." : "", field->member);
    return text_string(name);
}

static void add_field(text *out, const cairn_field_difference *field, const char *name) {
    if (field->before && field->after) {
        text_add(out, "    ");
    } else {
        console_add_styled(out, field->after ? STYLE_GREEN : STYLE_RED,
                           field->after ? "  + " : "  - ");
    }
    text_add_visible(out, name);
    text_add(out, ": ");
    if (field->before) {
        console_add_styled(out, STYLE_RED, field->before);
    }
    text_add(out, field->before && field->after ? " -> " : "");
    if (field->after) {
        console_add_styled(out, STYLE_GREEN, field->after);
    }
    text_add(out, "\n");
}

void view_add_change(text *out, const cairn_difference *change, text *name) {
    console_add_styled(out, kinds[change->kind].colour, kinds[change->kind].name);
    text_add(out, " ");
    if (change->old_path) {
        text_add_visible(out, change->old_path);
        text_add(out, " -> ");
    }
    console_add_styled(out, STYLE_BOLD, change->path);
    text_add(out, "\n");
    for (size_t i = 0; i < change->field_count; i++) {
        add_field(out, &change->fields[i], field_name(&change->fields[i], name));
    }
}

void view_add_content(text *out, const cairn_difference *added, text *name) {
    text_add_visible(out, added->path);
    text_add(out, " holds\n");
    for (size_t i = 0; i < added->field_count; i++) {
        if (strcmp(added->fields[i].part, "sync.Conflicts") != 0) {
            text_add(out, "    ");
            text_add_visible(out, field_name(&added->fields[i], name));
            text_add(out, ": ");
            text_add_visible(out, added->fields[i].after);
            text_add(out, "\n");
        }
    }
}

static void add_json_field(text *out, const cairn_field_difference *field, const char *name) {
    text_add(out, "{\"field\": ");
    text_add_quoted(out, name);
    text_add(out, ", \"part\": ");
    text_add_quoted(out, field->part);
    text_add(out, ", \"member\": ");
    text_add_quoted(out, field->member);
    if (field->before) {
        text_add(out, ", \"old\": ");
        text_add_visible(out, field->before);
    }
    if (field->after) {
        text_add(out, ", \"new\": ");
        text_add_visible(out, field->after);
    }
    text_add(out, "}");
}

static void add_json_change(text *out, const cairn_difference *change, text *name) {
    char id[CAIRN_ID_TEXT_SIZE];
    text_add(out, "{\"path\": ");
    text_add_quoted(out, change->path);
    text_add_format(out, ", \"kind\": \"%s\", \"id\": \"%s\"", kinds[change->kind].name,
                    cairn_id_format(&change->id, id));
    if (change->old_path) {
        text_add(out, ", \"from\": ");
        text_add_quoted(out, change->old_path);
    }
    text_add(out, ", \"fields\": [");
    for (size_t i = 0; i < change->field_count; i++) {
        text_add(out, i ? ", " : "");
        add_json_field(out, &change->fields[i], field_name(&change->fields[i], name));
    }
    text_add(out, "]}");
}

void view_print_changes(const cairn_diff *diff, bool as_json) {
    text out = {0};
    text name = {0};
    size_t count = cairn_diff_count(diff);
    for (size_t i = 0; i < count && console_print(&out); i++) {
        if (as_json) {
            text_add(&out, i ? ",\n" : "[\n");
            add_json_change(&out, cairn_diff_at(diff, i), &name);
        } else {
            view_add_change(&out, cairn_diff_at(diff, i), &name);
        }
    }
    if (as_json) {
        text_add(&out, count ? "\n]\n" : "[]\n");
    }
    (void)console_print(&out);
    text_free(&out);
    text_free(&name);
}
