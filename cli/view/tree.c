/* Printing a world as a tree. */
#include "view/view.h"

#include "console.h"
#include "view/outline.h"
#include "view/shape.h"
#include "view/spell.h"

#include "cairn/ecs.h"

#include <stdlib.h>
#include <string.h>

typedef struct tree {
    outline outline;
    speller speller;
    cairn_entity conflicts; /* The component, whose bytes would tell a reader nothing. */
    text out;
    text margin; /* The lines that run down to later siblings of the entity and its ancestors. */

    /* Of the entity that was last read. */
    text_list bases;
    text_list labels; /* The parts that have no value. */
    text_list values;
    bool is_ordered;
} tree;

static cairn_status gather_parts(void *context, const cairn_batch *batch) {
    static const char *const marks[] = {[CAIRN_MARK_NONE] = "",
                                        [CAIRN_MARK_OVERRIDE] = "auto_override | ",
                                        [CAIRN_MARK_OFF] = "off | "};
    tree *self = context;
    self->is_ordered = outline_batch_has(batch, CAIRN_ORDERED_CHILDREN);
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (column->mark == CAIRN_MARK_NONE && column->type) {
            text *line = text_list_next(&self->values);
            text_add(line, console_style(stdout, STYLE_CYAN));
            spell_part(&self->speller, line, "", column->part);
            text_add(line, console_style(stdout, STYLE_PLAIN));
            text_add(line, ": ");
            if (column->part.component == self->conflicts) {
                text_add(line, "see 'cairn conflicts'");
            } else {
                spell_column(&self->speller, line, column);
            }
        } else if (column->mark == CAIRN_MARK_NONE && column->part.component == CAIRN_IS_A &&
                   column->part.target) {
            spell_entity(&self->speller, text_list_next(&self->bases), column->part.target);
        } else {
            spell_part(&self->speller, text_list_next(&self->labels), marks[column->mark],
                       column->part);
        }
    }
    return CAIRN_OK;
}

static cairn_status count_parts(void *context, const cairn_batch *batch) {
    *(size_t *)context = batch->column_count;
    return CAIRN_OK;
}

/* Drops the children of a type that say no more than its shape does. */
static void drop_implied(tree *self, const outline_entry *type) {
    const cairn_host *host = self->outline.host;
    const cairn_layout *layout = type->info.layout;
    for (size_t i = 0; i < layout->member_count + layout->constant_count; i++) {
        const char *name = i < layout->member_count
                               ? layout->members[i].name
                               : layout->constants[i - layout->member_count].name;
        cairn_entity child = host->find_child(host->world, type->entity,
                                              (cairn_bytes){(const uint8_t *)name, strlen(name)});
        size_t parts = 0;
        if (child && !outline_describe(host, child).layout &&
            !host->children(host->world, child, NULL, 0) &&
            outline_read(&self->outline, child, count_parts, &parts) && !parts) {
            outline_drop(&self->outline, child);
        }
    }
}

static void add_heading(tree *self, const cairn_entity_info *info) {
    enum {
        SHORT_ID_SIZE = 8
    };
    text *out = &self->out;
    /* The ids that a world counts out, or an import, differ only at their ends. */
    char digits[CAIRN_ID_TEXT_SIZE];
    char *unnamed = digits + sizeof digits - 2 - SHORT_ID_SIZE;
    (void)cairn_id_format(&info->id, digits);
    unnamed[0] = '#';
    console_add_styled(out, info->origin == CAIRN_ORIGIN_CONTENT ? STYLE_BOLD : STYLE_FAINT,
                       info->name ? info->name : unnamed);
    if (self->bases.count) {
        text_add(out, " : ");
        text_add_sorted(out, &self->bases, ", ");
    }
    if (info->layout && info->origin == CAIRN_ORIGIN_CONTENT) {
        text_add_format(out, " = %s", console_style(stdout, STYLE_GREEN));
        shape_add(out, info->layout);
        text_add(out, console_style(stdout, STYLE_PLAIN));
    }
    if (self->labels.count) {
        text_add_format(out, "  %s[", console_style(stdout, STYLE_YELLOW));
        text_add_sorted(out, &self->labels, ", ");
        text_add_format(out, "]%s", console_style(stdout, STYLE_PLAIN));
    }
}

static void add_values(tree *self, bool has_children) {
    if (self->values.count) {
        text line_start = {0};
        text_add_format(&line_start, "\n%s%s", text_string(&self->margin),
                        has_children ? "│ " : "  ");
        text_add(&self->out, text_string(&line_start));
        text_add_sorted(&self->out, &self->values, text_string(&line_start));
        text_free(&line_start);
    }
}

/* Goes on from the branch that leads to the entity. */
static bool print_entity(tree *self, const outline_entry *entry) {
    self->is_ordered = false;
    if (entry->info.origin == CAIRN_ORIGIN_CONTENT &&
        !outline_read(&self->outline, entry->entity, gather_parts, self)) {
        return false;
    }
    if (entry->info.layout) {
        drop_implied(self, entry);
    }
    outline_entries children = outline_children(&self->outline, entry->entity, self->is_ordered);
    add_heading(self, &entry->info);
    add_values(self, children.count > 0);
    text_add(&self->out, "\n");
    bool ok = console_print(&self->out);

    size_t margin_size = self->margin.size;
    for (size_t i = 0; ok && i < children.count; i++) {
        bool is_last = i + 1 == children.count;
        text_add(&self->out, text_string(&self->margin));
        text_add(&self->out, is_last ? "└─ " : "├─ ");
        text_add(&self->margin, is_last ? "   " : "│  ");
        ok = print_entity(self, &children.items[i]);
        self->margin.size = margin_size;
    }
    free(children.items);
    return ok;
}

bool view_print_tree(const cairn_host *host) {
    tree self = {.outline = outline_new(host),
                 .speller = {.host = host},
                 .conflicts = outline_find(host, "sync.Conflicts")};
    outline_entries roots = outline_children(&self.outline, 0, false);
    bool ok = true;
    for (size_t i = 0; ok && i < roots.count; i++) {
        ok = print_entity(&self, &roots.items[i]);
    }

    free(roots.items);
    text_free(&self.bases.pieces);
    text_free(&self.labels.pieces);
    text_free(&self.values.pieces);
    text_free(&self.margin);
    text_free(&self.out);
    text_free(&self.speller.scratch);
    outline_free(&self.outline);
    return ok;
}
