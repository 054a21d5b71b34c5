/* Making one value equal to another without allocating. */
#include "snapshot/rollback/likeness.h"

#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/lifetime.h"

#include <string.h>

/* Judging and overwriting are one walk, so that they cannot disagree. */
typedef struct walk {
    bool writes;
    cairn_fit fit;
} walk;

static void visit(walk *self, const cairn_layout *layout, uint8_t *to, const uint8_t *from);

static void note(walk *self, cairn_fit fit) {
    self->fit = fit > self->fit ? fit : self->fit;
}

static void visit_bytes(walk *self, void *to, const void *from, size_t size) {
    if (size && self->writes) {
        memcpy(to, from, size);
    } else if (size && memcmp(to, from, size) != 0) {
        note(self, CAIRN_FIT_IN_PLACE);
    }
}

static bool is_bytes(const cairn_layout *layout) {
    return !layout || (cairn_layout_is_plain(layout) &&
                       !(cairn_layout_lifetime(layout) & CAIRN_LIFETIME_MOVES));
}

static void visit_string(walk *self, const uint8_t *to, const uint8_t *from) {
    char *text;
    const char *wanted;
    memcpy((void *)&text, to, sizeof text);
    memcpy((void *)&wanted, from, sizeof wanted);
    if (text && wanted && strlen(wanted) <= strlen(text)) {
        visit_bytes(self, text, wanted, strlen(wanted) + 1);
    } else if (text || wanted) {
        note(self, CAIRN_FIT_NONE);
    }
}

static void visit_each(walk *self, const cairn_layout *layout, uint8_t *to, const uint8_t *from,
                       size_t count, size_t stride) {
    for (size_t i = 0; i < count && self->fit != CAIRN_FIT_NONE; i++) {
        visit(self, layout, to + (i * stride), from + (i * stride));
    }
}

static void visit_vector(walk *self, const cairn_layout *layout, uint8_t *to, const uint8_t *from) {
    cairn_vector vector;
    cairn_vector wanted;
    memcpy(&vector, to, sizeof vector);
    memcpy(&wanted, from, sizeof wanted);
    size_t stride = cairn_layout_item_size(layout);
    if (is_bytes(layout->element) && is_bytes(layout->key) &&
        (wanted.count <= vector.count || wanted.count <= vector.capacity)) {
        visit_bytes(self, to + offsetof(cairn_vector, count), &wanted.count, sizeof wanted.count);
        if (self->writes || vector.count == wanted.count) {
            visit_bytes(self, vector.items, wanted.items, wanted.count * stride);
        }
    } else if (vector.count != wanted.count) {
        note(self, CAIRN_FIT_NONE);
    } else if (vector.count) {
        size_t offset = layout->key ? cairn_layout_value_offset(layout) : 0;
        visit_each(self, layout->key, vector.items, wanted.items, layout->key ? vector.count : 0,
                   stride);
        visit_each(self, layout->element, (uint8_t *)vector.items + offset,
                   (const uint8_t *)wanted.items + offset, vector.count, stride);
    }
}

/* The gaps count too, since a layout need not describe every member. */
static void visit_struct(walk *self, const cairn_layout *layout, uint8_t *to, const uint8_t *from) {
    size_t end = 0;
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        if (member->offset < end) {
            if (is_bytes(layout)) {
                break;
            }
            note(self, CAIRN_FIT_NONE);
            return;
        }
        visit_bytes(self, to + end, from + end, member->offset - end);
        visit(self, member->layout, to + member->offset, from + member->offset);
        end = member->offset + member->layout->size;
    }
    visit_bytes(self, to + end, from + end, layout->size - end);
}

/* An option is a union of nothing and its element. */
static void visit_choice(walk *self, const cairn_layout *layout, uint8_t *to, const uint8_t *from) {
    bool is_option = layout->kind == CAIRN_KIND_OPTION;
    uint64_t tag = is_option ? *to : cairn_integer_load(layout->base, to);
    if (tag != (is_option ? *from : cairn_integer_load(layout->base, from))) {
        note(self, CAIRN_FIT_NONE);
    } else if (is_option && tag) {
        size_t offset = cairn_layout_value_offset(layout);
        visit(self, layout->element, to + offset, from + offset);
    } else if (tag < layout->member_count) {
        const cairn_member *member = &layout->members[tag];
        visit(self, member->layout, to + member->offset, from + member->offset);
    }
}

static void visit(walk *self, const cairn_layout *layout, uint8_t *to, const uint8_t *from) {
    const cairn_hooks *hooks = layout->hooks;
    cairn_kind kind = layout->kind;
    if (hooks && (hooks->copy || hooks->destroy || hooks->move)) {
        note(self, CAIRN_FIT_NONE);
    } else if (kind == CAIRN_KIND_STRING) {
        visit_string(self, to, from);
    } else if (kind == CAIRN_KIND_VECTOR || kind == CAIRN_KIND_MAP || kind == CAIRN_KIND_BYTES ||
               kind == CAIRN_KIND_ANY) {
        visit_vector(self, layout, to, from);
    } else if (kind == CAIRN_KIND_STRUCT) {
        visit_struct(self, layout, to, from);
    } else if (kind == CAIRN_KIND_ARRAY && !is_bytes(layout)) {
        visit_each(self, layout->element, to, from, layout->count, layout->element->size);
    } else if ((kind == CAIRN_KIND_OPTION || kind == CAIRN_KIND_UNION) && !is_bytes(layout)) {
        visit_choice(self, layout, to, from);
    } else {
        visit_bytes(self, to, from, layout->size);
    }
}

cairn_fit cairn_value_fit(const cairn_layout *layout, void *value, const void *wanted) {
    walk self = {false, CAIRN_FIT_SAME};
    visit(&self, layout, value, wanted);
    return self.fit;
}

void cairn_value_overwrite(const cairn_layout *layout, void *value, const void *wanted) {
    visit(&(walk){true, CAIRN_FIT_SAME}, layout, value, wanted);
}
