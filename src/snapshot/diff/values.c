/* Descends two values together. The recursion is as deep as their layouts. */
#include "snapshot/diff/values.h"

#include "snapshot/diff/entries.h"

typedef struct containers {
    cairn_diff_fields *fields;
    const cairn_layout *before;
    const cairn_layout *after;
} containers;

typedef struct list {
    const cairn_layout *element;
    cairn_cursor in;
    size_t count;
} list;

static bool is_list(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_ARRAY || layout->kind == CAIRN_KIND_VECTOR;
}

static bool is_float(const cairn_layout *layout) {
    return layout->kind >= CAIRN_KIND_F16 && layout->kind <= CAIRN_KIND_F64;
}

static list open_list(cairn_diff_value value) {
    list opened = {value.layout->element, cairn_cursor_over(value.bytes, NULL), 0};
    opened.count = cairn_cbor_read_list(&opened.in);
    return opened;
}

static cairn_diff_value no_element(const list *elements) {
    return (cairn_diff_value){elements->element, {NULL, 0}};
}

static cairn_diff_value next_element(list *elements) {
    return (cairn_diff_value){elements->element, cairn_cbor_read_value(&elements->in)};
}

/* ---- Zero values ---- */

static bool names_zero(const cairn_layout *enumeration, cairn_bytes name) {
    for (size_t i = 0; i < enumeration->constant_count; i++) {
        if (enumeration->constants[i].value == 0) {
            return cairn_bytes_equal(cairn_text(enumeration->constants[i].name), name);
        }
    }
    return false;
}

/* Clears `*zero` unless the next value is what all-zero memory encodes to. */
static cairn_status check_zero(cairn_diff_fields *fields, const cairn_layout *layout,
                               cairn_cursor *in, bool *zero) {
    int head = cairn_cbor_peek(in);
    cairn_item item = cairn_cbor_read_item(in);
    if (layout->kind == CAIRN_KIND_ARRAY) {
        for (size_t i = 0; i < item.as.count && *zero; i++) {
            CAIRN_TRY(check_zero(fields, layout->element, in, zero));
        }
    } else if (layout->kind == CAIRN_KIND_STRUCT || layout->kind == CAIRN_KIND_UNION) {
        for (size_t i = 0; i < item.as.count && *zero; i++) {
            cairn_bytes name = cairn_cbor_read_text(in);
            const cairn_layout *member;
            CAIRN_TRY(cairn_diff_members_find(&fields->members, layout, name, &member));
            *zero = layout->kind == CAIRN_KIND_STRUCT ||
                    cairn_bytes_equal(name, cairn_text(layout->members[0].name));
            CAIRN_TRY(check_zero(fields, member, in, zero));
        }
    } else if (item.kind == CAIRN_ITEM_TEXT) {
        *zero = *zero && names_zero(layout, item.as.bytes);
    } else if (head != CAIRN_CBOR_UNSIGNED && head != CAIRN_CBOR_BYTES && head != CAIRN_CBOR_LIST &&
               head != CAIRN_CBOR_FALSE && head != CAIRN_CBOR_NULL) {
        *zero = false;
    }
    return CAIRN_OK;
}

/* A member that only one layout has says nothing of the entity while it is zero. */
static cairn_status compare_lone_member(cairn_diff_fields *fields, cairn_diff_value before,
                                        cairn_diff_value after) {
    cairn_diff_value lone = before.bytes.size ? before : after;
    cairn_cursor in = cairn_cursor_over(lone.bytes, NULL);
    bool zero = true;
    CAIRN_TRY(check_zero(fields, lone.layout, &in, &zero));
    return zero ? CAIRN_OK : cairn_diff_add_field(fields, before, after);
}

/* ---- Structs, unions and maps ---- */

static cairn_status member_value(cairn_diff_fields *fields, const cairn_layout *owner,
                                 cairn_bytes name, cairn_bytes bytes, cairn_diff_value *value) {
    *value = (cairn_diff_value){owner, bytes};
    return bytes.size ? cairn_diff_members_find(&fields->members, owner, name, &value->layout)
                      : CAIRN_OK;
}

static cairn_status compare_member(void *context, cairn_bytes name, cairn_bytes before,
                                   cairn_bytes after) {
    const containers *owners = context;
    cairn_diff_fields *fields = owners->fields;
    if (cairn_bytes_equal(before, after)) {
        return CAIRN_OK;
    }
    cairn_diff_value earlier;
    cairn_diff_value later;
    CAIRN_TRY(member_value(fields, owners->before, name, before, &earlier));
    CAIRN_TRY(member_value(fields, owners->after, name, after, &later));
    size_t place = fields->member.size;
    cairn_diff_enter_member(fields, name);
    CAIRN_TRY(before.size && after.size ? cairn_diff_compare_values(fields, earlier, later)
                                        : compare_lone_member(fields, earlier, later));
    fields->member.size = place;
    return CAIRN_OK;
}

static cairn_bytes alternative_of(cairn_diff_value value) {
    cairn_cursor in = cairn_cursor_over(value.bytes, NULL);
    (void)cairn_cbor_read_map(&in);
    return cairn_cbor_read_text(&in);
}

static cairn_diff_entry read_map_entry(cairn_cursor *in) {
    (void)cairn_cbor_read_list(in);
    cairn_bytes key = cairn_cbor_read_value(in);
    return (cairn_diff_entry){key, cairn_cbor_read_value(in)};
}

static cairn_status compare_map_entry(void *context, cairn_bytes key, cairn_bytes before,
                                      cairn_bytes after) {
    const containers *maps = context;
    cairn_diff_fields *fields = maps->fields;
    if (cairn_bytes_equal(before, after)) {
        return CAIRN_OK;
    }
    size_t place = fields->member.size;
    CAIRN_TRY(cairn_diff_enter_key(
        fields, after.size ? CAIRN_DIFF_AFTER : CAIRN_DIFF_BEFORE,
        (cairn_diff_value){(after.size ? maps->after : maps->before)->key, key}));
    CAIRN_TRY(cairn_diff_compare_values(fields, (cairn_diff_value){maps->before->element, before},
                                        (cairn_diff_value){maps->after->element, after}));
    fields->member.size = place;
    return CAIRN_OK;
}

/* ---- Lists ---- */

static void skip_elements(list *elements, size_t count) {
    for (size_t i = 0; i < count; i++) {
        (void)next_element(elements);
    }
}

/* How many of the last `count` elements of each list are the same, counted from the end. */
static size_t shared_tail(list before, list after, size_t count) {
    skip_elements(&before, before.count - count);
    skip_elements(&after, after.count - count);
    size_t tail = 0;
    for (size_t i = 0; i < count; i++) {
        bool same = cairn_bytes_equal(next_element(&before).bytes, next_element(&after).bytes);
        tail = same ? tail + 1 : 0;
    }
    return tail;
}

/* Leaving out a shared tail makes an insertion one field, not one for each element after it. */
static cairn_status compare_lists(cairn_diff_fields *fields, list before, list after) {
    size_t shorter = before.count < after.count ? before.count : after.count;
    size_t longer = before.count + after.count - shorter;
    size_t tail = shorter == longer ? 0 : shared_tail(before, after, shorter);
    size_t place = fields->member.size;
    for (size_t i = 0; i < longer - tail; i++) {
        cairn_diff_value earlier =
            i < before.count - tail ? next_element(&before) : no_element(&before);
        cairn_diff_value later = i < after.count - tail ? next_element(&after) : no_element(&after);
        if (!cairn_bytes_equal(earlier.bytes, later.bytes)) {
            cairn_diff_enter_element(fields, i);
            CAIRN_TRY(cairn_diff_compare_values(fields, earlier, later));
            fields->member.size = place;
        }
    }
    return CAIRN_OK;
}

static cairn_status compare_options(cairn_diff_fields *fields, cairn_diff_value before,
                                    cairn_diff_value after) {
    list earlier = open_list(before);
    list later = open_list(after);
    if (!earlier.count || !later.count) {
        return cairn_diff_add_field(fields, before, after);
    }
    return cairn_diff_compare_values(fields, next_element(&earlier), next_element(&later));
}

/* ---- Any kind ---- */

/* 0.1 as an f32 and as an f64 are different bits, and the same value to whoever wrote it. */
static cairn_status compare_across_widths(cairn_diff_fields *fields, cairn_diff_value before,
                                          cairn_diff_value after) {
    CAIRN_TRY(cairn_diff_add_field(fields, before, after));
    const cairn_field_difference *field = &fields->list.items[fields->list.count - 1];
    if (strcmp(field->before, field->after) == 0) {
        fields->list.count--;
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_compare_values(cairn_diff_fields *fields, cairn_diff_value before,
                                       cairn_diff_value after) {
    if (cairn_bytes_equal(before.bytes, after.bytes)) {
        return CAIRN_OK;
    }
    if (!before.bytes.size || !after.bytes.size) {
        return cairn_diff_add_field(fields, before, after);
    }
    if (is_list(before.layout) && is_list(after.layout)) {
        return compare_lists(fields, open_list(before), open_list(after));
    }
    cairn_kind kind = after.layout->kind;
    if (before.layout->kind != kind) {
        return is_float(before.layout) && is_float(after.layout)
                   ? compare_across_widths(fields, before, after)
                   : cairn_diff_add_field(fields, before, after);
    }
    containers both = {fields, before.layout, after.layout};
    if (kind == CAIRN_KIND_STRUCT ||
        (kind == CAIRN_KIND_UNION &&
         cairn_bytes_equal(alternative_of(before), alternative_of(after)))) {
        return cairn_diff_visit_keys(fields->run, before.bytes, after.bytes, cairn_diff_read_field,
                                     compare_member, &both);
    }
    if (kind == CAIRN_KIND_MAP) {
        return cairn_diff_visit_keys(fields->run, before.bytes, after.bytes, read_map_entry,
                                     compare_map_entry, &both);
    }
    return kind == CAIRN_KIND_OPTION ? compare_options(fields, before, after)
                                     : cairn_diff_add_field(fields, before, after);
}
