/* Rewrites checked values. Each recursion is as deep as the value. */
#include "history/state/encoded.h"

#include "schema/any.h"
#include "schema/migration/likeness.h"
#include "snapshot/sorted_list.h"

cairn_bytes cairn_encoded_text(cairn_bytes value) {
    if (!cairn_encoded_is_text(value)) {
        return (cairn_bytes){0};
    }
    cairn_cursor in = cairn_cursor_over(value, NULL);
    size_t size = cairn_cbor_read_count(&in, CAIRN_CBOR_TEXT, 1);
    return cairn_bytes_at(in.at, size);
}

const cairn_member *cairn_encoded_member(const cairn_layout *container, cairn_bytes step) {
    return cairn_steps_are_names(container)
               ? cairn_layout_find_member(container, cairn_encoded_text(step))
               : NULL;
}

const cairn_layout *cairn_encoded_inner(const cairn_layout *container, cairn_bytes step) {
    const cairn_member *member = cairn_encoded_member(container, step);
    return member ? member->layout : container->element;
}

void cairn_zip_open(cairn_zip *zip, const cairn_layout *container, cairn_bytes first,
                    cairn_bytes second, cairn_bytes third) {
    const cairn_bytes values[] = {first, second, third};
    for (size_t i = 0; i < CAIRN_COUNT(values); i++) {
        zip->values[i] = zip->sides[i].step = (cairn_bytes){0};
        if (values[i].size) {
            cairn_steps_open(&zip->sides[i], container, values[i]);
        }
    }
}

bool cairn_zip_next(cairn_zip *zip) {
    zip->step = (cairn_bytes){0};
    for (size_t i = 0; i < CAIRN_COUNT(zip->sides); i++) {
        if (zip->values[i].size) {
            cairn_steps_advance(&zip->sides[i]);
        }
        if (cairn_steps_compare(zip->sides[i].step, zip->step) < 0) {
            zip->step = zip->sides[i].step;
        }
    }
    for (size_t i = 0; i < CAIRN_COUNT(zip->sides); i++) {
        bool has = zip->step.size && cairn_bytes_equal(zip->sides[i].step, zip->step);
        zip->values[i] = has ? zip->sides[i].value : (cairn_bytes){0};
    }
    return zip->step.size != 0;
}

void cairn_filling_enter(cairn_filling *filling, cairn_bytes step) {
    filling->entry_start = filling->out->size;
    if (filling->layout->kind == CAIRN_KIND_MAP) {
        cairn_cbor_write_head(filling->out, CAIRN_CBOR_LIST, 2);
    }
    if (filling->layout->kind == CAIRN_KIND_MAP || cairn_steps_are_names(filling->layout)) {
        cairn_encoded_append(filling->out, step);
    }
    filling->value_start = filling->out->size;
}

void cairn_filling_leave(cairn_filling *filling) {
    if (filling->out->size > filling->value_start) {
        filling->count++;
    } else {
        cairn_buffer_roll_back(filling->out, filling->entry_start);
    }
}

void cairn_filling_add(cairn_filling *filling, cairn_bytes step, cairn_bytes value) {
    cairn_filling_enter(filling, step);
    cairn_encoded_append(filling->out, value);
    cairn_filling_leave(filling);
}

void cairn_filling_close(const cairn_filling *filling) {
    cairn_encoded_enclose(filling->out, filling->start,
                          cairn_steps_are_names(filling->layout) ? CAIRN_CBOR_MAP : CAIRN_CBOR_LIST,
                          filling->count);
}

void cairn_encoded_enclose(cairn_buffer *out, size_t start, unsigned major, size_t count) {
    uint8_t head[CAIRN_CBOR_MAX_HEAD_SIZE];
    size_t size = (size_t)(cairn_cbor_put_head(head, major, count) - head);
    if (cairn_buffer_reserve(out, size)) {
        memmove(out->data + start + size, out->data + start, out->size - start);
        memcpy(out->data + start, head, size);
        out->size += size;
    }
}

/* ---- Paths ---- */

static cairn_bytes take_step(cairn_bytes *path) {
    cairn_cursor in = cairn_cursor_over(*path, NULL);
    cairn_bytes step = cairn_cbor_skip_value(&in);
    *path = cairn_bytes_at(in.at, (size_t)(in.end - in.at));
    return step;
}

cairn_bytes cairn_encoded_get(const cairn_layout **layout, cairn_bytes value, cairn_bytes path) {
    while (path.size && *layout) {
        cairn_bytes step = take_step(&path);
        const cairn_layout *container = *layout;
        *layout = cairn_encoded_divides(container) ? cairn_encoded_inner(container, step) : NULL;
        cairn_steps steps;
        cairn_steps_open(&steps, container, *layout ? value : (cairn_bytes){0});
        while (cairn_steps_compare(steps.step, step) < 0) {
            cairn_steps_advance(&steps);
        }
        value = cairn_bytes_equal(steps.step, step) ? steps.value : (cairn_bytes){0};
    }
    return value;
}

static void put_members(const cairn_layout *layout, cairn_bytes value, cairn_bytes some,
                        cairn_buffer *out) {
    cairn_filling filling = {layout, out, .start = out->size};
    cairn_zip zip;
    for (cairn_zip_open(&zip, layout, value, some, (cairn_bytes){0}); cairn_zip_next(&zip);) {
        cairn_filling_add(&filling, zip.step, zip.values[zip.values[1].size != 0]);
    }
    cairn_filling_close(&filling);
}

void cairn_encoded_put(const cairn_layout *layout, cairn_bytes value, cairn_bytes path,
                       cairn_bytes inner, cairn_buffer *out) {
    if (!path.size && layout && layout->kind == CAIRN_KIND_STRUCT && inner.size) {
        put_members(layout, value, inner, out);
        return;
    }
    if (!path.size || !value.size || !layout || !cairn_encoded_divides(layout)) {
        cairn_encoded_append(out, path.size ? value : inner);
        return;
    }
    cairn_bytes step = take_step(&path);
    cairn_filling filling = {layout, out, .start = out->size};
    cairn_steps steps;
    for (cairn_steps_open(&steps, layout, value); cairn_steps_compare(steps.step, step) < 0;
         cairn_steps_advance(&steps)) {
        cairn_filling_add(&filling, steps.step, steps.value);
    }
    bool has_step = cairn_bytes_equal(steps.step, step);
    cairn_filling_enter(&filling, step);
    cairn_encoded_put(cairn_encoded_inner(layout, step), has_step ? steps.value : (cairn_bytes){0},
                      path, inner, out);
    cairn_filling_leave(&filling);
    for (; steps.step.size; cairn_steps_advance(&steps), has_step = false) {
        cairn_filling_add(&filling, steps.step, has_step ? (cairn_bytes){0} : steps.value);
    }
    cairn_filling_close(&filling);
}

/* ---- References ---- */

/* Copies the next `size` bytes and then `count` ids, or writes null if one of those is gone. */
static void map_reference(cairn_cursor *in, size_t size, size_t count, cairn_id_mapping mapping,
                          cairn_buffer *out) {
    size_t start = out->size;
    bool is_gone = false;
    cairn_buffer_append(out, in->at, size);
    in->at += size;
    for (size_t i = 0; i < count; i++) {
        cairn_id id = mapping.map(mapping.context, cairn_cbor_read_id(in));
        is_gone |= cairn_id_is_none(&id);
        cairn_cbor_write_id(out, &id);
    }
    if (is_gone) {
        cairn_buffer_roll_back(out, start);
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
}

static void map_any(cairn_cursor *in, cairn_id_mapping mapping, cairn_buffer *out) {
    while (in->at != in->end) {
        const uint8_t *start = in->at;
        if (cairn_any_accept_reference(in)) {
            in->at = start;
            map_reference(in, CAIRN_ANY_REFERENCE_SIZE, 1, mapping, out);
        } else {
            (void)cairn_cbor_read_item(in);
            cairn_buffer_append(out, start, (size_t)(in->at - start));
        }
    }
}

static void map_entries(const cairn_layout *map, cairn_bytes value, cairn_id_mapping mapping,
                        cairn_buffer *out) {
    bool has_reference_keys =
        map->key->kind == CAIRN_KIND_ENTITY || map->key->kind == CAIRN_KIND_ID;
    cairn_sorted_list list = {.items.allocator = out->allocator};
    cairn_buffer *items = &list.items;
    cairn_steps steps;
    for (cairn_steps_open(&steps, map, value); steps.step.size; cairn_steps_advance(&steps)) {
        size_t start = items->size;
        cairn_cbor_write_head(items, CAIRN_CBOR_LIST, 2);
        cairn_encoded_map_ids(map->key, steps.step, mapping, items);
        if (has_reference_keys && items->size == start + 2) {
            cairn_buffer_roll_back(items, start);
        } else {
            cairn_encoded_map_ids(map->element, steps.value, mapping, items);
            cairn_sorted_list_end_item(&list);
        }
    }
    cairn_sorted_list_write(&list, out);
    cairn_sorted_list_free(&list);
}

void cairn_encoded_map_ids(const cairn_layout *layout, cairn_bytes value, cairn_id_mapping mapping,
                           cairn_buffer *out) {
    cairn_cursor in = cairn_cursor_over(value, NULL);
    if (value.size <= 1 || !cairn_layout_holds(layout, CAIRN_REFERENCE_KINDS)) {
        cairn_encoded_append(out, value);
    } else if (layout->kind == CAIRN_KIND_ENTITY || layout->kind == CAIRN_KIND_ID) {
        map_reference(&in, layout->kind == CAIRN_KIND_ID, value.size / CAIRN_CBOR_ID_SIZE, mapping,
                      out);
    } else if (layout->kind == CAIRN_KIND_ANY) {
        map_any(&in, mapping, out);
    } else if (layout->kind == CAIRN_KIND_MAP) {
        map_entries(layout, value, mapping, out);
    } else {
        cairn_filling filling = {layout, out, .start = out->size};
        cairn_steps steps;
        for (cairn_steps_open(&steps, layout, value); steps.step.size;
             cairn_steps_advance(&steps)) {
            cairn_filling_enter(&filling, steps.step);
            cairn_encoded_map_ids(cairn_encoded_inner(layout, steps.step), steps.value, mapping,
                                  out);
            cairn_filling_leave(&filling);
        }
        cairn_filling_close(&filling);
    }
}

bool cairn_encoded_write_integer(cairn_bytes text, cairn_buffer *out) {
    size_t sign = text.size && text.data[0] == '-';
    if (cairn_bytes_equal(text, cairn_text("-18446744073709551616"))) {
        cairn_cbor_write_head(out, CAIRN_CBOR_NEGATIVE, UINT64_MAX);
        return true;
    }
    uint64_t magnitude = 0;
    for (size_t i = sign; i < text.size; i++) {
        unsigned digit = (unsigned)text.data[i] - '0';
        if (digit > 9 || magnitude > (UINT64_MAX - digit) / 10) {
            return false;
        }
        magnitude = magnitude * 10 + digit;
    }
    if (text.size == sign || (sign && !magnitude)) {
        return false;
    }
    cairn_cbor_write_head(out, sign ? CAIRN_CBOR_NEGATIVE : CAIRN_CBOR_UNSIGNED, magnitude - sign);
    return true;
}
