/* Compares layout records key by key, so that no key of the format can be overlooked. */
#include "snapshot/diff/layouts.h"

#include "snapshot/diff/entries.h"
#include "snapshot/diff/sort.h"

static cairn_status compare_key(void *context, cairn_bytes key, cairn_bytes before,
                                cairn_bytes after);

static cairn_status compare_named(void *context, cairn_bytes name, cairn_bytes before,
                                  cairn_bytes after);

static cairn_status add_field(cairn_diff_fields *fields, cairn_bytes before, cairn_bytes after) {
    return cairn_diff_add_field(fields, (cairn_diff_value){NULL, before},
                                (cairn_diff_value){NULL, after});
}

/* A member or a constant, under its name. */
static cairn_diff_entry read_named(cairn_cursor *in) {
    cairn_diff_entry named = {.value = cairn_cbor_read_value(in)};
    cairn_cursor record = cairn_cursor_over(named.value, NULL);
    for (size_t left = cairn_cbor_read_map(&record); left && !named.key.size; left--) {
        cairn_diff_entry field = cairn_diff_read_field(&record);
        if (cairn_bytes_equal(field.key, cairn_text("name"))) {
            cairn_cursor name = cairn_cursor_over(field.value, NULL);
            named.key = cairn_cbor_read_text(&name);
        }
    }
    return named;
}

/* Whether the entries that both lists have lie in another order. */
typedef struct order_check {
    cairn_diff_run *run;
    CAIRN_ARRAY(cairn_diff_entry) shared; /* The earlier record as key, the later as value. */
} order_check;

static cairn_status keep_shared(void *context, cairn_bytes name, cairn_bytes before,
                                cairn_bytes after) {
    (void)name;
    order_check *check = context;
    if (before.size && after.size &&
        !CAIRN_PUSH(&check->run->allocator, &check->shared, (cairn_diff_entry){before, after})) {
        return CAIRN_FAIL_MEMORY(check->run->error);
    }
    return CAIRN_OK;
}

static cairn_bytes earlier_place_of(const void *item, cairn_diff_key *room) {
    const cairn_diff_entry *shared = item;
    return cairn_diff_number_key((uintptr_t)shared->key.data, room);
}

static cairn_status check_order(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                bool *reordered) {
    order_check check = {.run = run};
    cairn_status status =
        cairn_diff_visit_keys(run, before, after, read_named, keep_shared, &check);
    if (status == CAIRN_OK) {
        status = CAIRN_DIFF_SORT(run, &check.shared, earlier_place_of);
    }
    *reordered = false;
    for (size_t i = 1; i < check.shared.count; i++) {
        *reordered |= check.shared.items[i].value.data < check.shared.items[i - 1].value.data;
    }
    cairn_deallocate(&run->allocator, check.shared.items);
    return status;
}

static void write_names(cairn_bytes list, cairn_buffer *out) {
    cairn_cursor in = cairn_cursor_over(list, NULL);
    size_t count = cairn_cbor_read_list(&in);
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        cairn_cbor_write_text(out, read_named(&in).key);
    }
}

static cairn_status add_names(cairn_diff_fields *fields, cairn_bytes before, cairn_bytes after) {
    cairn_buffer names = {.allocator = fields->run->allocator};
    write_names(before, &names);
    size_t split = names.size;
    write_names(after, &names);
    cairn_status status = cairn_buffer_status(&names, fields->run->error);
    if (status == CAIRN_OK) {
        status = add_field(fields, cairn_bytes_at(names.data, split),
                           cairn_bytes_at(names.data + split, names.size - split));
    }
    cairn_buffer_free(&names);
    return status;
}

static cairn_status compare_named_lists(cairn_diff_fields *fields, cairn_bytes before,
                                        cairn_bytes after) {
    bool reordered;
    CAIRN_TRY(check_order(fields->run, before, after, &reordered));
    if (reordered) {
        CAIRN_TRY(add_names(fields, before, after));
    }
    return cairn_diff_visit_keys(fields->run, before, after, read_named, compare_named, fields);
}

static cairn_status compare_records(cairn_diff_fields *fields, cairn_bytes before,
                                    cairn_bytes after) {
    cairn_cursor earlier = cairn_cursor_over(before, NULL);
    cairn_cursor later = cairn_cursor_over(after, NULL);
    if (!before.size || !after.size) {
        return add_field(fields, before, after);
    }
    if (cairn_cbor_next_is(&later, CAIRN_CBOR_MAP)) {
        return cairn_diff_visit_keys(fields->run, before, after, cairn_diff_read_field, compare_key,
                                     fields);
    }
    if (cairn_cbor_next_is(&later, CAIRN_CBOR_LIST)) {
        return compare_named_lists(fields, before, after);
    }
    bool same_type = cairn_cbor_next_is(&later, CAIRN_CBOR_BYTES) &&
                     cairn_id_equal(cairn_diff_later_id(fields->run, cairn_cbor_read_id(&earlier)),
                                    cairn_cbor_read_id(&later));
    return same_type ? CAIRN_OK : add_field(fields, before, after);
}

/* A default is a value, not a record, and its bytes are no ids. */
static cairn_status compare_defaults(cairn_diff_fields *fields, cairn_bytes before,
                                     cairn_bytes after) {
    const cairn_layout *bytes = cairn_layout_of_kind(CAIRN_KIND_BYTES);
    return cairn_diff_add_field(fields, (cairn_diff_value){bytes, before},
                                (cairn_diff_value){bytes, after});
}

static cairn_status compare_under(cairn_diff_fields *fields, cairn_bytes name, bool is_default,
                                  cairn_bytes before, cairn_bytes after) {
    if (cairn_bytes_equal(before, after)) {
        return CAIRN_OK;
    }
    size_t place = fields->member.size;
    cairn_diff_enter_member(fields, name);
    CAIRN_TRY(is_default ? compare_defaults(fields, before, after)
                         : compare_records(fields, before, after));
    fields->member.size = place;
    return CAIRN_OK;
}

static cairn_status compare_key(void *context, cairn_bytes key, cairn_bytes before,
                                cairn_bytes after) {
    return compare_under(context, key, cairn_bytes_equal(key, cairn_text("default")), before,
                         after);
}

static cairn_status compare_named(void *context, cairn_bytes name, cairn_bytes before,
                                  cairn_bytes after) {
    return compare_under(context, name, false, before, after);
}

cairn_status cairn_diff_compare_records(cairn_diff_fields *fields,
                                        const cairn_stored_layout *before,
                                        const cairn_stored_layout *after) {
    cairn_bytes earlier = before ? before->record : cairn_bytes_at(NULL, 0);
    cairn_bytes later = after ? after->record : cairn_bytes_at(NULL, 0);
    if (cairn_bytes_equal(earlier, later)) {
        return CAIRN_OK;
    }
    cairn_diff_enter_part(fields, "layout");
    return compare_records(fields, earlier, later);
}

static cairn_status read_layout(cairn_diff_run *run, const cairn_digest *hash,
                                const cairn_stored_layout **layout) {
    *layout = NULL;
    return hash ? cairn_stored_layouts_get(&run->layouts, &run->reader, hash, layout, run->error)
                : CAIRN_OK;
}

cairn_status cairn_diff_compare_layouts(cairn_diff_fields *fields, const cairn_digest *before,
                                        const cairn_digest *after) {
    if (before == after || (before && after && memcmp(before, after, sizeof *after) == 0)) {
        return CAIRN_OK;
    }
    const cairn_stored_layout *earlier;
    const cairn_stored_layout *later;
    CAIRN_TRY(read_layout(fields->run, before, &earlier));
    CAIRN_TRY(read_layout(fields->run, after, &later));
    return cairn_diff_compare_records(fields, earlier, later);
}
