/* Treats every kind of container as entries under steps. */
#include "snapshot/patch/steps.h"

void cairn_steps_open(cairn_steps *steps, const cairn_layout *layout, cairn_bytes container) {
    *steps = (cairn_steps){.layout = layout, .in = cairn_cursor_over(container, NULL)};
    steps->count = cairn_steps_are_names(layout) ? cairn_cbor_read_map(&steps->in)
                                                 : cairn_cbor_read_list(&steps->in);
    cairn_steps_advance(steps);
}

void cairn_steps_advance(cairn_steps *steps) {
    if (steps->next == steps->count) {
        steps->step = steps->value = cairn_bytes_at(NULL, 0);
        return;
    }
    if (steps->layout->kind == CAIRN_KIND_MAP) {
        (void)cairn_cbor_read_list(&steps->in);
    }
    if (steps->layout->kind == CAIRN_KIND_MAP || cairn_steps_are_names(steps->layout)) {
        steps->step = cairn_cbor_skip_value(&steps->in);
    } else {
        uint8_t *end = cairn_cbor_put_head(steps->index, CAIRN_CBOR_UNSIGNED, steps->next);
        steps->step = cairn_bytes_at(steps->index, (size_t)(end - steps->index));
    }
    steps->value = cairn_cbor_skip_value(&steps->in);
    steps->next++;
}

int cairn_steps_compare(cairn_bytes a, cairn_bytes b) {
    return a.size && b.size ? cairn_bytes_compare(a, b) : (b.size != 0) - (a.size != 0);
}

bool cairn_steps_divide(const cairn_layout *layout, cairn_bytes before, cairn_bytes after) {
    if (!layout || !before.size || !after.size) {
        return false;
    }
    if (layout->kind != CAIRN_KIND_UNION && layout->kind != CAIRN_KIND_OPTION) {
        return layout->kind == CAIRN_KIND_STRUCT || layout->kind == CAIRN_KIND_ARRAY ||
               cairn_steps_may_vary(layout);
    }
    cairn_steps earlier;
    cairn_steps later;
    cairn_steps_open(&earlier, layout, before);
    cairn_steps_open(&later, layout, after);
    return cairn_bytes_equal(earlier.step, later.step);
}

static bool has_index(const cairn_layout *container, uint64_t index) {
    return container->kind == CAIRN_KIND_VECTOR ||
           (container->kind == CAIRN_KIND_ARRAY && index < container->count) ||
           (container->kind == CAIRN_KIND_OPTION && index == 0);
}

cairn_status cairn_steps_follow(cairn_diff_members *members, const cairn_layout *container,
                                cairn_bytes step, const cairn_layout **layout) {
    *layout = NULL;
    cairn_cursor in = cairn_cursor_over(step, NULL);
    cairn_item item = cairn_cbor_read_item(&in);
    if (cairn_steps_are_names(container) && item.kind == CAIRN_ITEM_TEXT) {
        CAIRN_TRY(cairn_diff_members_find(members, container, item.as.bytes, layout));
    } else if (container->kind == CAIRN_KIND_MAP ||
               (item.kind == CAIRN_ITEM_UNSIGNED && has_index(container, item.as.integer))) {
        *layout = container->element;
    }
    return CAIRN_OK;
}
