/* Questions about a layout in normal form. */
#include "schema/layout.h"

#include "base/bytes.h"
#include "base/error.h"
#include "schema/placement.h"
#include "schema/real.h"

static bool same_text(const char *a, const char *b) {
    return cairn_bytes_equal(cairn_text(a), cairn_text(b));
}

static bool same_nested(const cairn_layout *a, const cairn_layout *b) {
    if (!a || !b) {
        return a == b;
    }
    bool same_type = cairn_id_equal(&a->id, &b->id) &&
                     (!cairn_id_is_none(&a->id) || same_text(a->path, b->path));
    return same_type && cairn_layout_same_shape(a, b);
}

static bool same_bound(const cairn_bound *a, const cairn_bound *b) {
    return a->kind == b->kind && a->integer == b->integer &&
           cairn_real_bits(a->real) == cairn_real_bits(b->real);
}

static bool same_rules(const cairn_member *a, const cairn_member *b) {
    return same_bound(&a->min, &b->min) && same_bound(&a->max, &b->max) &&
           a->non_zero == b->non_zero && same_text(a->catalogue, b->catalogue) &&
           same_text(a->validator.name, b->validator.name);
}

static bool same_member(const cairn_member *a, const cairn_member *b) {
    return a->offset == b->offset && same_text(a->name, b->name) && same_text(a->unit, b->unit) &&
           same_rules(a, b) && same_nested(a->layout, b->layout);
}

bool cairn_layout_same_shape(const cairn_layout *a, const cairn_layout *b) {
    if (a == b) {
        return true;
    }
    if (a->kind != b->kind || a->size != b->size || a->alignment != b->alignment ||
        a->base != b->base || a->count != b->count || a->member_count != b->member_count ||
        a->constant_count != b->constant_count ||
        !cairn_bytes_equal(a->saved_default, b->saved_default) ||
        !same_text(a->validator.name, b->validator.name)) {
        return false;
    }
    for (size_t i = 0; i < a->member_count; i++) {
        if (!same_member(&a->members[i], &b->members[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < a->constant_count; i++) {
        if (a->constants[i].value != b->constants[i].value ||
            !same_text(a->constants[i].name, b->constants[i].name)) {
            return false;
        }
    }
    return same_nested(a->key, b->key) && same_nested(a->element, b->element);
}

/* The position of the name among `count`, or `count` if it is not there. */
static size_t find_name(const cairn_layout *layout, size_t count, cairn_bytes name) {
    if (!layout->name_order) {
        size_t at = 0;
        while (at < count && !cairn_bytes_equal(cairn_layout_name_at(layout, at), name)) {
            at++;
        }
        return at;
    }
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + ((high - low) / 2);
        cairn_bytes found = cairn_layout_name_at(layout, layout->name_order[middle]);
        if (cairn_bytes_equal(found, name)) {
            return layout->name_order[middle];
        }
        if (found.size == name.size ? cairn_bytes_compare(found, name) < 0
                                    : found.size < name.size) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return count;
}

const cairn_member *cairn_layout_find_member(const cairn_layout *layout, cairn_bytes name) {
    size_t at = find_name(layout, layout->member_count, name);
    return at < layout->member_count ? &layout->members[at] : NULL;
}

const cairn_constant *cairn_layout_find_constant(const cairn_layout *layout, cairn_bytes name) {
    size_t at = find_name(layout, layout->constant_count, name);
    return at < layout->constant_count ? &layout->constants[at] : NULL;
}

typedef cairn_status visit_fn(void *context, const cairn_layout *nested);

static cairn_status visit_nested(const cairn_layout *nested, visit_fn *visit, void *context) {
    if (!nested) {
        return CAIRN_OK;
    }
    return cairn_id_is_none(&nested->id) ? cairn_layout_visit_types(nested, visit, context)
                                         : visit(context, nested);
}

cairn_status cairn_layout_visit_types(const cairn_layout *layout, visit_fn *visit, void *context) {
    for (size_t i = 0; i < layout->member_count; i++) {
        CAIRN_TRY(visit_nested(layout->members[i].layout, visit, context));
    }
    CAIRN_TRY(visit_nested(layout->key, visit, context));
    return visit_nested(layout->element, visit, context);
}

size_t cairn_layout_value_offset(const cairn_layout *layout) {
    size_t before = layout->key ? layout->key->size : sizeof(bool);
    return cairn_round_up(before, layout->element->alignment);
}

size_t cairn_layout_entry_size(const cairn_layout *map) {
    size_t end = cairn_layout_value_offset(map) + map->element->size;
    return cairn_round_up(cairn_round_up(end, map->key->alignment), map->element->alignment);
}

size_t cairn_layout_item_size(const cairn_layout *layout) {
    if (layout->key) {
        return cairn_layout_entry_size(layout);
    }
    return layout->element ? layout->element->size : 1;
}
