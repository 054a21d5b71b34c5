/* Moves many values a leaf at a time, so that walking the layout costs next to nothing for each. */
#include "schema/packing.h"

#include "base/compiler.h"
#include "schema/kind.h"
#include "schema/layout.h"

static bool is_little_endian(void) {
    const uint16_t one = 1;
    return *(const uint8_t *)&one;
}

static bool is_leaf(const cairn_layout *layout) {
    cairn_kind kind = layout->kind;
    kind = kind == CAIRN_KIND_ENUM || kind == CAIRN_KIND_BITMASK ? layout->base : kind;
    return kind == CAIRN_KIND_BOOL || cairn_kind_is_real(kind) ||
           (cairn_kind_is_integer(kind) && kind != CAIRN_KIND_UPTR && kind != CAIRN_KIND_IPTR);
}

/* Adds to `packing` a value that lies at `offset`. False if it cannot be packed. */
static bool measure(const cairn_layout *layout, size_t offset, cairn_packing *packing) {
    if (is_leaf(layout)) {
        packing->has_bool |= layout->kind == CAIRN_KIND_BOOL;
        packing->is_dense &= offset == packing->size;
        packing->size += layout->size;
        return true;
    }
    if (layout->kind == CAIRN_KIND_ARRAY) {
        size_t start = packing->size;
        if (!measure(layout->element, offset, packing) || packing->size == start) {
            return false;
        }
        packing->size = start + (packing->size - start) * layout->count;
        return true;
    }
    bool can = layout->kind == CAIRN_KIND_STRUCT;
    for (size_t i = 0; can && i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[i];
        can = !cairn_member_is_saved(member) ||
              measure(member->layout, offset + member->offset, packing);
    }
    return can;
}

cairn_packing cairn_packing_of(const cairn_layout *layout) {
    cairn_packing packing = {.layout = layout, .is_dense = is_little_endian()};
    packing.size = measure(layout, 0, &packing) ? packing.size : 0;
    packing.is_dense &= packing.size == layout->size && !packing.has_bool;
    return packing;
}

/* ---- Moving ---- */

CAIRN_INLINE void copy_each(cairn_strided from, cairn_strided to, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to.first + i * to.stride, from.first + i * from.stride, size);
    }
}

static void copy(cairn_strided from, cairn_strided to, size_t count, size_t size) {
    if (from.stride == size && to.stride == size) {
        memcpy(to.first, from.first, count * size);
    } else if (size == sizeof(uint32_t)) {
        copy_each(from, to, count, sizeof(uint32_t));
    } else if (size == sizeof(uint64_t)) {
        copy_each(from, to, count, sizeof(uint64_t));
    } else {
        copy_each(from, to, count, size);
    }
}

static void move_leaf(const cairn_layout *leaf, cairn_strided from, cairn_strided to,
                      size_t count) {
    if (leaf->kind == CAIRN_KIND_BOOL) {
        for (size_t i = 0; i < count; i++) {
            to.first[i * to.stride] = from.first[i * from.stride] != 0;
        }
    } else if (is_little_endian()) {
        copy(from, to, count, leaf->size);
    } else {
        for (size_t byte = 0; byte < leaf->size; byte++) {
            copy_each((cairn_strided){from.first + byte, from.stride},
                      (cairn_strided){to.first + leaf->size - 1 - byte, to.stride}, count, 1);
        }
    }
}

typedef struct leaf_walk leaf_walk;
struct leaf_walk {
    void (*visit)(leaf_walk *walk, const cairn_layout *leaf, size_t offset);
    size_t packed_offset;
    cairn_strided values;
    cairn_strided packed;
    size_t count;
    const uint8_t *checked;
    bool is_valid;
};

static void walk_leaves(leaf_walk *walk, const cairn_layout *layout, size_t offset) {
    if (layout->kind == CAIRN_KIND_ARRAY) {
        for (size_t i = 0; i < layout->count; i++) {
            walk_leaves(walk, layout->element, offset + i * layout->element->size);
        }
    } else if (layout->kind == CAIRN_KIND_STRUCT) {
        for (size_t i = 0; i < layout->member_count; i++) {
            if (cairn_member_is_saved(&layout->members[i])) {
                walk_leaves(walk, layout->members[i].layout, offset + layout->members[i].offset);
            }
        }
    } else {
        walk->visit(walk, layout, offset);
        walk->packed_offset += layout->size;
    }
}

static cairn_strided moved_by(cairn_strided items, size_t offset) {
    return (cairn_strided){items.first + offset, items.stride};
}

static void pack_leaf(leaf_walk *walk, const cairn_layout *leaf, size_t offset) {
    move_leaf(leaf, moved_by(walk->values, offset), moved_by(walk->packed, walk->packed_offset),
              walk->count);
}

static void unpack_leaf(leaf_walk *walk, const cairn_layout *leaf, size_t offset) {
    move_leaf(leaf, moved_by(walk->packed, walk->packed_offset), moved_by(walk->values, offset),
              walk->count);
}

static void check_leaf(leaf_walk *walk, const cairn_layout *leaf, size_t offset) {
    (void)offset;
    walk->is_valid &= leaf->kind != CAIRN_KIND_BOOL || walk->checked[walk->packed_offset] <= 1;
}

void cairn_pack(const cairn_packing *packing, cairn_strided values, cairn_strided packed,
                size_t count) {
    if (packing->is_dense) {
        copy(values, packed, count, packing->size);
    } else {
        leaf_walk walk = {.visit = pack_leaf, .values = values, .packed = packed, .count = count};
        walk_leaves(&walk, packing->layout, 0);
    }
}

void cairn_unpack(const cairn_packing *packing, cairn_strided packed, cairn_strided values,
                  size_t count) {
    if (packing->is_dense) {
        copy(packed, values, count, packing->size);
    } else {
        leaf_walk walk = {.visit = unpack_leaf, .values = values, .packed = packed, .count = count};
        walk_leaves(&walk, packing->layout, 0);
    }
}

bool cairn_packed_is_valid(const cairn_packing *packing, const uint8_t *packed) {
    leaf_walk walk = {.visit = check_leaf, .checked = packed, .is_valid = true};
    if (packing->has_bool) {
        walk_leaves(&walk, packing->layout, 0);
    }
    return walk.is_valid;
}
