/* The rules that hold in both directions of a codec. */
#include "schema/program.h"

const cairn_label *cairn_labels_find_value(const cairn_labels *labels, uint64_t value) {
    /* Most enums count up from zero. */
    if (value < labels->count && labels->declared[value].value == value &&
        !labels->declared[value].is_alias) {
        return &labels->declared[value];
    }
    const cairn_key *key =
        cairn_keys_find(labels->by_value, labels->count, (cairn_key){.number = value});
    return key ? &labels->declared[key->item] : NULL;
}

size_t cairn_labels_count_set(const cairn_labels *labels, uint64_t bits, uint64_t *unnamed) {
    size_t count = 0;
    *unnamed = bits;
    for (size_t i = 0; bits && i < labels->count; i++) {
        if (cairn_label_is_set(&labels->declared[i], bits)) {
            *unnamed &= ~labels->declared[i].value;
            count++;
        }
    }
    return count;
}

void cairn_error_in_place(cairn_error *error, const cairn_place *place) {
    for (; place->name; place = place->parent) {
        cairn_error_in_member(error, place->name);
    }
}

cairn_status cairn_expansion_check(uint64_t item_bytes, size_t encoded_size, cairn_error *error) {
    if (item_bytes > CAIRN_MAX_TYPE_SIZE + (uint64_t)CAIRN_MAX_EXPANSION * encoded_size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                          "the value's vectors and maps take more memory than the limit of %u MiB "
                          "and %d bytes for each saved byte",
                          CAIRN_MAX_TYPE_SIZE >> 20, CAIRN_MAX_EXPANSION);
    }
    return CAIRN_OK;
}
