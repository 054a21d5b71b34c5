/* Printing a world as JSON, an entity a line. */
#include "view/view.h"

#include "console.h"
#include "view/outline.h"
#include "view/spell.h"

#include "cairn/ecs.h"

#include <stdlib.h>

/* The lists of an entity's record. */
typedef enum group {
    GROUP_TAGS,
    GROUP_PAIRS,
    GROUP_COMPONENTS,
    GROUP_BASES,
    GROUP_OFF,
    GROUP_COUNT
} group;

static const struct {
    const char *opening;
    const char *closing;
} group_spellings[GROUP_COUNT] = {[GROUP_TAGS] = {", \"tags\": [", "]"},
                                  [GROUP_PAIRS] = {", \"pairs\": [", "]"},
                                  [GROUP_COMPONENTS] = {", \"components\": {", "}"},
                                  [GROUP_BASES] = {", \"isa\": [", "]"},
                                  [GROUP_OFF] = {", \"off\": [", "]"}};

typedef struct listing {
    outline outline;
    speller speller;
    cairn_entity sparse;
    cairn_entity dont_fragment;
    cairn_entity singleton;
    cairn_entity exported;
    cairn_entity component;
    text out;
    size_t listed;
    text_list singletons;

    /* Of the entity that was last read. */
    text_list groups[GROUP_COUNT];
    bool is_ordered;
    bool is_definition; /* A script's constant or a struct without members, hidden as types are. */
} listing;

/* True for traits that only choose a storage, or that follow from being a module or a slot. */
static bool is_hidden(const listing *self, const cairn_batch *batch, cairn_entity first) {
    return first == self->sparse || first == self->dont_fragment ||
           (first == self->singleton && outline_batch_has(batch, CAIRN_MODULE)) ||
           (first == CAIRN_EXCLUSIVE && outline_batch_has(batch, CAIRN_SLOT_OF));
}

static void add_component(listing *self, text *out, const cairn_column *column) {
    spell_part(&self->speller, out, "", column->part);
    text_add(out, ": ");
    spell_column(&self->speller, out, column);
}

static void add_column(listing *self, const cairn_column *column) {
    speller *names = &self->speller;
    text_list *groups = self->groups;
    cairn_part part = column->part;
    if (column->mark == CAIRN_MARK_OFF) {
        spell_part(names, text_list_next(&groups[GROUP_OFF]), "", part);
    } else if (column->mark == CAIRN_MARK_OVERRIDE) {
        spell_part(names, text_list_next(&groups[GROUP_TAGS]), "auto_override|", part);
    } else if (column->type) {
        add_component(self, text_list_next(&groups[GROUP_COMPONENTS]), column);
    } else if (!part.target) {
        spell_entity(names, text_list_next(&groups[GROUP_TAGS]), part.component);
    } else if (part.component == CAIRN_IS_A) {
        spell_entity(names, text_list_next(&groups[GROUP_BASES]), part.target);
    } else {
        text *pair = text_list_next(&groups[GROUP_PAIRS]);
        text_add(pair, "[");
        spell_entity(names, pair, part.component);
        text_add(pair, ", ");
        spell_entity(names, pair, part.target);
        text_add(pair, "]");
    }
}

static cairn_status gather_parts(void *context, const cairn_batch *batch) {
    listing *self = context;
    self->is_ordered = outline_batch_has(batch, CAIRN_ORDERED_CHILDREN);
    self->is_definition =
        outline_batch_has(batch, self->exported) || outline_batch_has(batch, self->component);
    for (size_t i = 0; !self->is_definition && i < batch->column_count; i++) {
        if (!is_hidden(self, batch, batch->columns[i].part.component)) {
            add_column(self, &batch->columns[i]);
        }
    }
    return CAIRN_OK;
}

static cairn_status gather_singleton(void *context, const cairn_batch *batch) {
    listing *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (column->type == batch->entities[0] && !column->part.target) {
            add_component(self, text_list_next(&self->singletons), column);
        }
    }
    return CAIRN_OK;
}

static bool is_listed(const outline_entry *entry) {
    return entry->info.origin == CAIRN_ORIGIN_CONTENT && !entry->info.layout;
}

static void add_child_names(text *out, outline_entries children) {
    const char *separator = "";
    text_add(out, ", \"children\": [");
    for (size_t i = 0; i < children.count; i++) {
        const outline_entry *child = &children.items[i];
        if (is_listed(child)) {
            text_add(out, separator);
            text_add_quoted(out, child->info.name ? child->info.name : "#");
            separator = ", ";
        }
    }
    text_add(out, "]");
}

static bool print_record(listing *self, const outline_entry *entry, outline_entries children) {
    text *out = &self->out;
    char id[CAIRN_ID_TEXT_SIZE];
    text_add(out, self->listed++ ? ",\n{\"path\": " : "\n{\"path\": ");
    spell_entity(&self->speller, out, entry->entity);
    text_add_format(out, ", \"id\": \"%s\"", cairn_id_format(&entry->info.id, id));
    for (group i = 0; i < GROUP_COUNT; i++) {
        if (i != GROUP_OFF || self->groups[i].count) {
            text_add(out, group_spellings[i].opening);
            text_add_sorted(out, &self->groups[i], ", ");
            text_add(out, group_spellings[i].closing);
        }
    }
    if (self->is_ordered) {
        add_child_names(out, children);
    }
    text_add(out, "}");
    return console_print(out);
}

static bool visit_all(listing *self, outline_entries entries, bool is_below_type);

static bool visit(listing *self, const outline_entry *entry, bool is_below_type) {
    bool has_record = is_listed(entry) && !is_below_type;
    self->is_ordered = false;
    self->is_definition = false;
    if (entry->info.origin == CAIRN_ORIGIN_CONTENT &&
        !outline_read(&self->outline, entry->entity, has_record ? gather_parts : gather_singleton,
                      self)) {
        return false;
    }
    outline_entries children = outline_children(&self->outline, entry->entity, self->is_ordered);
    bool ok = (!has_record || self->is_definition || print_record(self, entry, children)) &&
              visit_all(self, children, is_below_type || entry->info.layout || self->is_definition);
    free(children.items);
    return ok;
}

static bool visit_all(listing *self, outline_entries entries, bool is_below_type) {
    for (size_t i = 0; i < entries.count; i++) {
        if (!visit(self, &entries.items[i], is_below_type)) {
            return false;
        }
    }
    return true;
}

static bool print_ending(listing *self) {
    text_add(&self->out, "\n]");
    if (self->singletons.count) {
        text_add(&self->out, ",\n\"singletons\": {\n");
        text_add_sorted(&self->out, &self->singletons, ",\n");
        text_add(&self->out, "\n}");
    }
    text_add(&self->out, "}\n");
    return console_print(&self->out);
}

bool view_print_listing(const cairn_host *host) {
    listing self = {.outline = outline_new(host),
                    .speller = {.host = host, .as_json = true},
                    .sparse = outline_find(host, "flecs.core.Sparse"),
                    .dont_fragment = outline_find(host, "flecs.core.DontFragment"),
                    .singleton = outline_find(host, "flecs.core.Singleton"),
                    .exported = outline_find(host, "flecs.script.ConstVar"),
                    .component = outline_find(host, "flecs.core.Component")};
    outline_entries roots = outline_children(&self.outline, 0, false);
    text_add(&self.out, "{\"entities\": [");
    bool ok = visit_all(&self, roots, false) && print_ending(&self);

    free(roots.items);
    for (group i = 0; i < GROUP_COUNT; i++) {
        text_free(&self.groups[i].pieces);
    }
    text_free(&self.singletons.pieces);
    text_free(&self.out);
    text_free(&self.speller.scratch);
    outline_free(&self.outline);
    return ok;
}
