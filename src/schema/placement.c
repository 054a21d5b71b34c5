/* Where a layout's data lies in memory. */
#include "schema/placement.h"

#include "base/error.h"
#include "schema/layout.h"

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

/* What comes before the members: a union's tag. */
static size_t tag_size(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_UNION ? cairn_layout_of_kind(layout->base)->size : 0;
}

static size_t members_alignment(const cairn_layout *layout) {
    size_t alignment = 1;
    for (size_t i = 0; i < layout->member_count; i++) {
        alignment = larger(alignment, layout->members[i].layout->alignment);
    }
    return alignment;
}

static size_t natural_alignment(const cairn_layout *layout) {
    switch (layout->kind) {
    case CAIRN_KIND_STRUCT:
    case CAIRN_KIND_RUNTIME:
    case CAIRN_KIND_PROXY:
    case CAIRN_KIND_CUSTOM:
        return members_alignment(layout);
    case CAIRN_KIND_UNION:
    case CAIRN_KIND_ENUM:
    case CAIRN_KIND_BITMASK:
        return larger(cairn_layout_of_kind(layout->base)->alignment, members_alignment(layout));
    case CAIRN_KIND_ARRAY:
    case CAIRN_KIND_OPTION:
        return layout->element->alignment;
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        return _Alignof(cairn_vector);
    default:
        return cairn_layout_of_kind(layout->kind)->alignment;
    }
}

static cairn_status settle_alignment(cairn_layout *layout, cairn_error *error) {
    size_t natural = natural_alignment(layout);
    size_t stated = layout->alignment;
    if (stated & (stated - 1)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the alignment %zu is not a power of two",
                          stated);
    }
    if (stated > CAIRN_MAX_ALIGNMENT) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "the alignment %zu is past the limit of %d",
                          stated, CAIRN_MAX_ALIGNMENT);
    }
    if (stated && stated < natural) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "the alignment is %zu, but the contents need %zu", stated, natural);
    }
    layout->alignment = larger(stated, natural);
    return CAIRN_OK;
}

/* Returns the size, or stops early with one that is past the limit. */
static size_t assign_offsets(const cairn_layout *layout, cairn_member *members) {
    size_t union_start = cairn_round_up(tag_size(layout), members_alignment(layout));
    size_t end = 0;
    for (size_t i = 0; i < layout->member_count && end <= CAIRN_MAX_TYPE_SIZE; i++) {
        const cairn_layout *nested = members[i].layout;
        members[i].offset = union_start ? union_start : cairn_round_up(end, nested->alignment);
        end = larger(end, members[i].offset + nested->size);
    }
    return cairn_round_up(larger(end, 1), layout->alignment);
}

/* The size of a kind that leaves a program no choice of it. */
static uint64_t fixed_size(const cairn_layout *layout) {
    switch (layout->kind) {
    case CAIRN_KIND_ENUM:
    case CAIRN_KIND_BITMASK:
        return cairn_layout_of_kind(layout->base)->size;
    case CAIRN_KIND_ARRAY:
        return (uint64_t)layout->count * layout->element->size;
    case CAIRN_KIND_OPTION:
        return cairn_layout_value_offset(layout) + layout->element->size;
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        return sizeof(cairn_vector);
    default:
        return cairn_layout_of_kind(layout->kind)->size;
    }
}

static cairn_status set_size(cairn_layout *layout, uint64_t size, cairn_error *error) {
    if (size > CAIRN_MAX_TYPE_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a value is larger than the limit of %u MiB",
                          CAIRN_MAX_TYPE_SIZE >> 20);
    }
    if (layout->size && layout->size != size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the size is %zu, but this %s takes %zu",
                          layout->size, cairn_kind_name(layout->kind), (size_t)size);
    }
    layout->size = (size_t)size;
    if (layout->size & (layout->alignment - 1)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "the size %zu is not a multiple of the alignment %zu", layout->size,
                          layout->alignment);
    }
    return CAIRN_OK;
}

/* `before` is the member at the next lower offset, if any. */
static cairn_status check_offset(const cairn_layout *layout, const cairn_member *member,
                                 const cairn_member *before, cairn_error *error) {
    const cairn_layout *nested = member->layout;
    if (member->offset > layout->size || nested->size > layout->size - member->offset) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT,
                          "its %zu bytes at offset %zu lie outside the %zu of the %s", nested->size,
                          member->offset, layout->size, cairn_kind_name(layout->kind));
    }
    if (member->offset & (nested->alignment - 1)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "offset %zu is not aligned to %zu",
                          member->offset, nested->alignment);
    }
    if (member->offset < tag_size(layout)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "it overlaps the union's tag");
    }
    if (layout->kind == CAIRN_KIND_STRUCT && before &&
        member->offset < before->offset + before->layout->size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "it overlaps the member '%s'", before->name);
    }
    return CAIRN_OK;
}

static cairn_status check_offsets(const cairn_layout *layout, cairn_key *keys, cairn_error *error) {
    for (size_t i = 0; i < layout->member_count; i++) {
        keys[i] = (cairn_key){.number = layout->members[i].offset, .item = i};
    }
    cairn_keys_sort(keys, layout->member_count);
    const cairn_member *before = NULL;
    for (size_t i = 0; i < layout->member_count; i++) {
        const cairn_member *member = &layout->members[keys[i].item];
        cairn_status status = check_offset(layout, member, before, error);
        if (status != CAIRN_OK) {
            cairn_error_in_member(error, member->name);
            return status;
        }
        before = member;
    }
    return CAIRN_OK;
}

static cairn_status check_item(const cairn_layout *layout, const cairn_layout *item,
                               cairn_error *error) {
    if (item && item->alignment > CAIRN_MAX_ITEM_ALIGNMENT) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                          "a %s cannot hold %s, whose alignment %zu is past the limit of %d there",
                          cairn_kind_name(layout->kind), item->path ? item->path : "this type",
                          item->alignment, CAIRN_MAX_ITEM_ALIGNMENT);
    }
    return CAIRN_OK;
}

cairn_status cairn_layout_place(cairn_layout *layout, cairn_member *members, cairn_key *scratch,
                                cairn_error *error) {
    CAIRN_TRY(settle_alignment(layout, error));
    switch (layout->kind) {
    case CAIRN_KIND_STRUCT:
    case CAIRN_KIND_UNION:
        if (!layout->size) {
            return set_size(layout, assign_offsets(layout, members), error);
        }
        CAIRN_TRY(set_size(layout, layout->size, error));
        return check_offsets(layout, scratch, error);
    case CAIRN_KIND_RUNTIME:
    case CAIRN_KIND_PROXY:
    case CAIRN_KIND_CUSTOM:
        if (!layout->size) {
            return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the kind %s needs a size",
                              cairn_kind_name(layout->kind));
        }
        return set_size(layout, layout->size, error);
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        CAIRN_TRY(check_item(layout, layout->key, error));
        CAIRN_TRY(check_item(layout, layout->element, error));
        return set_size(layout, fixed_size(layout), error);
    default:
        return set_size(layout, fixed_size(layout), error);
    }
}
