/* Implements the merge rules for one value. */
#include "history/rules.h"

#include "base/hash.h"
#include "schema/migration/likeness.h"
#include "schema/real.h"
#include "schema/rule.h"
#include "schema/scalar.h"

/* ---- Which rule is in force ---- */

static void state_rule(cairn_rule_place *place, cairn_merge_rule rule, cairn_sync_mode mode) {
    place->is_latest_only |= mode == CAIRN_SYNC_LATEST_ONLY;
    if (rule || mode == CAIRN_SYNC_LATEST_ONLY) {
        place->rule = place->is_latest_only ? CAIRN_MERGE_LAST_WRITER : rule;
        place->states_rule = true;
    }
}

cairn_rule_place cairn_rule_of_type(const cairn_layout *type) {
    cairn_rule_place place = {.layout = type};
    state_rule(&place, type->merge, type->sync);
    return place;
}

static cairn_rule_place enter(const cairn_rule_place *container, const cairn_member *member) {
    cairn_rule_place place = {member ? member->layout : container->layout->element, member,
                              container->rule, false, container->is_latest_only};
    if (place.layout) {
        state_rule(&place, place.layout->merge, place.layout->sync);
    }
    if (member) {
        state_rule(&place, member->merge, member->sync);
    } else if (container->layout->kind != CAIRN_KIND_MAP) {
        place.member = container->member;
    }
    return place;
}

cairn_rule_place cairn_rule_enter(const cairn_rule_place *container, cairn_bytes step) {
    return enter(container, cairn_encoded_member(container->layout, step));
}

cairn_strategy cairn_rule_strategy(const cairn_rule_place *place) {
    const cairn_layout *layout = place->layout;
    switch (place->rule) {
    case CAIRN_MERGE_KEEP_BOTH:
    case CAIRN_MERGE_LAST_WRITER:
        for (size_t i = 0; layout->kind == CAIRN_KIND_STRUCT && i < layout->member_count; i++) {
            if (enter(place, &layout->members[i]).states_rule) {
                return CAIRN_STRATEGY_MIXED;
            }
        }
        return CAIRN_STRATEGY_REGISTER;
    case CAIRN_MERGE_COUNTER:
        if (cairn_kind_is_number(layout->kind)) {
            return CAIRN_STRATEGY_COUNTER;
        }
        break;
    case CAIRN_MERGE_ADD_WINS:
        if (layout->kind == CAIRN_KIND_VECTOR) {
            return CAIRN_STRATEGY_SET;
        }
        break;
    case CAIRN_MERGE_TEXT:
        if (layout->kind == CAIRN_KIND_STRING) {
            return CAIRN_STRATEGY_TEXT;
        }
        break;
    default:
        break;
    }
    return cairn_encoded_divides(layout) ? CAIRN_STRATEGY_ENTRIES : CAIRN_STRATEGY_REGISTER;
}

/* ---- Counters ---- */

static cairn_bound number_of(cairn_kind kind, cairn_bytes value) {
    cairn_cursor in = cairn_cursor_over(value, NULL);
    return cairn_bound_of(kind, cairn_kind_is_real(kind) ? cairn_real_read(&in, kind)
                                                         : cairn_integer_read(&in, kind));
}

static cairn_count_result count_integers(cairn_kind kind, const cairn_bound *numbers,
                                         cairn_buffer *out) {
    /* From the least value of the kind, so that signed and unsigned ones are alike. */
    uint64_t max = cairn_integer_saved_max(kind);
    uint64_t offset = cairn_kind_is_signed(kind) ? max + 1 : 0;
    uint64_t before = numbers[0].integer + offset;
    uint64_t after = numbers[1].integer + offset;
    uint64_t sum = numbers[2].integer + offset;
    bool rises = after > before;
    uint64_t step = rises ? after - before : before - after;
    uint64_t room = rises ? max + offset - sum : sum;
    uint64_t taken = step < room ? step : room;
    sum = (rises ? sum + taken : sum - taken) - offset;
    if (offset) {
        cairn_cbor_write_signed(out, (int64_t)sum);
    } else {
        cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, sum);
    }
    return step > room ? CAIRN_COUNT_SATURATED : CAIRN_COUNT_EXACT;
}

static bool is_finite(uint64_t real) {
    return (real & CAIRN_REAL_INFINITY) != CAIRN_REAL_INFINITY;
}

static cairn_count_result count_reals(cairn_kind kind, const cairn_bound *numbers,
                                      cairn_buffer *out) {
    for (size_t i = 0; i < 3; i++) {
        if (!is_finite(cairn_real_bits(numbers[i].real))) {
            return CAIRN_COUNT_IMPOSSIBLE;
        }
    }
    double step = numbers[1].real - numbers[0].real;
    uint64_t bits = cairn_real_narrow(kind, cairn_real_bits(numbers[2].real + step));
    bool overflows = !is_finite(cairn_real_widen(kind, bits));
    uint64_t value = 0;
    /* The greatest finite magnitude comes just before infinity. */
    cairn_integer_store(cairn_real_storage(kind), &value, bits - overflows);
    cairn_real_write(out, kind, &value);
    return overflows ? CAIRN_COUNT_SATURATED : CAIRN_COUNT_EXACT;
}

cairn_count_result cairn_rule_count(cairn_kind kind, cairn_bytes before, cairn_bytes after,
                                    cairn_bytes current, cairn_buffer *out) {
    if (cairn_bytes_equal(before, current)) {
        cairn_encoded_append(out, after);
        return CAIRN_COUNT_EXACT;
    }
    cairn_bound numbers[] = {number_of(kind, before), number_of(kind, after),
                             number_of(kind, current)};
    return (cairn_kind_is_real(kind) ? count_reals : count_integers)(kind, numbers, out);
}

/* ---- Sets ---- */

enum {
    BEFORE,
    AFTER,
    CURRENT,
    SIDES
};

typedef struct element {
    cairn_bytes value;
    bool is_in[SIDES];
} element;

typedef struct element_set {
    const cairn_allocator *allocator;
    CAIRN_ARRAY(element) elements;
    cairn_index index;
} element_set;

/* NULL when there is no memory. */
static element *element_for(element_set *set, cairn_bytes value) {
    uint32_t hash = cairn_hash_bytes(0, value);
    cairn_index_search search = cairn_index_find(&set->index, hash);
    for (uint32_t item; set->elements.items && cairn_index_next(&set->index, &search, &item);) {
        if (cairn_bytes_equal(set->elements.items[item].value, value)) {
            return &set->elements.items[item];
        }
    }
    uint32_t item = (uint32_t)set->elements.count;
    return CAIRN_PUSH(set->allocator, &set->elements, (element){.value = value}) &&
                   cairn_index_add(set->allocator, &set->index, hash, item)
               ? &set->elements.items[item]
               : NULL;
}

void cairn_rule_merge_set(const cairn_layout *vector, cairn_bytes before, cairn_bytes after,
                          cairn_bytes current, cairn_set_edit_fn *on_edit, void *context,
                          cairn_buffer *out) {
    const cairn_bytes values[SIDES] = {before, after, current};
    element_set set = {.allocator = &out->allocator};
    bool has_memory = true;
    /* In this order the elements are listed as the result has them. */
    for (size_t side = SIDES; side--;) {
        cairn_steps steps;
        for (cairn_steps_open(&steps, vector, values[side]); steps.step.size && has_memory;
             cairn_steps_advance(&steps)) {
            element *found = element_for(&set, steps.value);
            has_memory = found != NULL;
            if (found) {
                found->is_in[side] = true;
            }
        }
    }
    cairn_filling filling = {vector, out, .start = out->size};
    bool is_alone = !current.size || cairn_bytes_equal(before, current);
    for (size_t i = 0; set.elements.items && i < set.elements.count; i++) {
        const element *next = &set.elements.items[i];
        const bool *is_in = next->is_in;
        bool is_added_unseen =
            is_in[BEFORE] != is_in[AFTER] && on_edit && on_edit(context, next->value, is_in[AFTER]);
        bool stays =
            cairn_rule_set_keeps(is_in[BEFORE], is_in[AFTER], is_in[CURRENT], is_added_unseen);
        is_alone &= stays == is_in[AFTER];
        cairn_filling_add(&filling, (cairn_bytes){0}, stays ? next->value : (cairn_bytes){0});
    }
    cairn_filling_close(&filling);
    if (is_alone) {
        /* An edit that meets no other keeps its own order, and any repeats. */
        cairn_buffer_roll_back(out, filling.start);
        cairn_encoded_append(out, after);
    }
    if (!has_memory) {
        out->failed = true;
        cairn_buffer_roll_back(out, out->size);
    }
    cairn_deallocate(set.allocator, set.elements.items);
    cairn_index_free(set.allocator, &set.index);
}

/* ---- Logical rules ---- */

static bool is_zero(const cairn_layout *layout, cairn_bytes value) {
    if (layout->kind == CAIRN_KIND_ENUM && cairn_encoded_is_text(value)) {
        const cairn_constant *constant =
            cairn_layout_find_constant(layout, cairn_encoded_text(value));
        return constant && constant->value == 0;
    }
    if (cairn_kind_is_real(layout->kind)) {
        return number_of(layout->kind, value).real == 0;
    }
    return value.size == 1 && (value.data[0] == CAIRN_CBOR_NULL || !(value.data[0] & 0x1fU));
}

bool cairn_rule_is_broken(const cairn_rule_place *place, cairn_bytes value) {
    const cairn_layout *layout = place->layout;
    const cairn_member *rules = place->member;
    if (!layout) {
        return false;
    }
    if (layout->element || layout->member_count) {
        cairn_steps steps;
        bool is_broken = false;
        for (cairn_steps_open(&steps, layout, value); steps.step.size && !is_broken;
             cairn_steps_advance(&steps)) {
            cairn_rule_place inner = cairn_rule_enter(place, steps.step);
            is_broken = cairn_rule_is_broken(&inner, steps.value);
        }
        return is_broken;
    }
    if (rules && (rules->min.kind || rules->max.kind)) {
        cairn_bound number = number_of(layout->kind, value);
        if ((rules->min.kind && !cairn_bound_at_most(&rules->min, &number)) ||
            (rules->max.kind && !cairn_bound_at_most(&number, &rules->max))) {
            return true;
        }
    }
    return rules && rules->non_zero && is_zero(layout, value);
}
