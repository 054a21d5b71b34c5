/* How much memory a value takes. */
#include "schema/weight.h"

#include "base/bytes.h"
#include "schema/layout.h"

static uint64_t owned_size(const cairn_layout *layout, const uint8_t *value) {
    uint64_t size = 0;
    cairn_vector items = {.count = layout->count};
    const char *text = NULL;
    switch (layout->kind) {
    case CAIRN_KIND_STRING:
        memcpy((void *)&text, value, sizeof text);
        return cairn_text(text).size;
    case CAIRN_KIND_STRUCT:
        for (size_t i = 0; i < layout->member_count; i++) {
            const cairn_member *member = &layout->members[i];
            size += member->kind > CAIRN_KIND_F64
                        ? owned_size(member->layout, value + member->offset)
                        : 0;
        }
        return size;
    case CAIRN_KIND_BYTES:
    case CAIRN_KIND_MAP:
    case CAIRN_KIND_VECTOR:
        memcpy(&items, value, sizeof items);
        value = items.items;
        size = (uint64_t)items.count * (layout->element ? cairn_layout_item_size(layout) : 1);
        break;
    case CAIRN_KIND_ARRAY:
        break;
    default:
        return 0;
    }
    bool may_own = layout->key || (layout->element && layout->element->kind > CAIRN_KIND_F64);
    for (size_t i = 0; may_own && i < items.count; i++) {
        if (layout->key) {
            const uint8_t *entry = value + (i * cairn_layout_entry_size(layout));
            size += owned_size(layout->key, entry) +
                    owned_size(layout->element, entry + cairn_layout_value_offset(layout));
        } else {
            size += owned_size(layout->element, value + (i * layout->element->size));
        }
    }
    return size;
}

uint64_t cairn_value_weight(const cairn_layout *layout, const void *value) {
    return layout->size + owned_size(layout, value);
}
