/* The judgements on layouts that comparing and converting must agree on. */
#include "schema/migration/likeness.h"

#include "base/bytes.h"

/* Every integer up to this magnitude is a value of the float kind. */
static uint64_t exact_limit(cairn_kind real) {
    switch (real) {
    case CAIRN_KIND_BF16:
        return UINT64_C(1) << 8;
    case CAIRN_KIND_F16:
        return UINT64_C(1) << 11;
    case CAIRN_KIND_F32:
        return UINT64_C(1) << 24;
    default:
        return UINT64_C(1) << 53;
    }
}

static cairn_verdict compare_integer(cairn_kind before, cairn_kind after) {
    uint64_t greatest = cairn_integer_saved_max(before);
    if (cairn_kind_is_real(after) && greatest < exact_limit(after)) {
        return CAIRN_VERDICT_SAFE;
    }
    if (!cairn_kind_is_integer(after)) {
        return CAIRN_VERDICT_NEEDS_MIGRATION;
    }
    bool loses_sign = cairn_kind_is_signed(before) && !cairn_kind_is_signed(after);
    return loses_sign || greatest > cairn_integer_saved_max(after) ? CAIRN_VERDICT_NEEDS_CHECK
                                                                   : CAIRN_VERDICT_SAFE;
}

cairn_verdict cairn_kind_compare(cairn_kind before, cairn_kind after) {
    if (before == after) {
        return CAIRN_VERDICT_SAME;
    }
    if (cairn_kind_is_integer(before)) {
        return compare_integer(before, after);
    }
    if (cairn_kind_is_real(before) && cairn_kind_is_real(after)) {
        /* Each 16-bit kind has values that the other lacks. */
        return after >= CAIRN_KIND_F32 && after > before ? CAIRN_VERDICT_SAFE
                                                         : CAIRN_VERDICT_NEEDS_CHECK;
    }
    if (before == CAIRN_KIND_ARRAY && after == CAIRN_KIND_VECTOR) {
        return CAIRN_VERDICT_SAFE;
    }
    return before == CAIRN_KIND_VECTOR && after == CAIRN_KIND_ARRAY ? CAIRN_VERDICT_NEEDS_CHECK
                                                                    : CAIRN_VERDICT_NEEDS_MIGRATION;
}

bool cairn_layout_holds(const cairn_layout *layout, uint64_t kinds) {
    if (!layout) {
        return false;
    }
    const cairn_layout *shape = cairn_layout_saved_as(layout);
    bool holds = (kinds & CAIRN_KIND_BIT(cairn_saved_kind(shape))) != 0;
    for (size_t i = 0; !holds && i < shape->member_count; i++) {
        holds = cairn_layout_holds(shape->members[i].layout, kinds);
    }
    return holds || cairn_layout_holds(shape->key, kinds) ||
           cairn_layout_holds(shape->element, kinds);
}

bool cairn_name_table_make(cairn_arena *arena, const cairn_layout *shape, cairn_name_table *table) {
    table->count = shape->member_count + shape->constant_count;
    table->keys = cairn_arena_allocate(arena, table->count, sizeof *table->keys);
    if (!table->keys) {
        return false;
    }
    for (size_t i = 0; i < table->count; i++) {
        const char *name = shape->member_count ? shape->members[i].name : shape->constants[i].name;
        table->keys[i] = cairn_key_of_name(cairn_text(name), i);
    }
    cairn_keys_sort(table->keys, table->count);
    return true;
}
