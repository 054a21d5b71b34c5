/* What the logical rules on a member may say. */
#include "schema/rule.h"

#include "base/error.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/real.h"

const cairn_layout *cairn_rule_subject(const cairn_layout *layout) {
    while (layout->element && !layout->key) {
        layout = layout->element;
    }
    return layout;
}

cairn_bound cairn_bound_of(cairn_kind kind, uint64_t bits) {
    if (cairn_kind_is_real(kind)) {
        return (cairn_bound){.real = cairn_real_value(cairn_real_widen(kind, bits)),
                             .kind = CAIRN_KIND_F64};
    }
    return cairn_kind_is_signed(kind) ? (cairn_bound){(double)(int64_t)bits, bits, CAIRN_KIND_I64}
                                      : (cairn_bound){(double)bits, bits, CAIRN_KIND_U64};
}

const char *cairn_bound_format(const cairn_bound *bound, cairn_kind kind,
                               char text[CAIRN_NUMBER_TEXT_SIZE]) {
    if (bound->kind == CAIRN_KIND_I64) {
        cairn_signed_format((int64_t)bound->integer, text);
    } else if (bound->kind == CAIRN_KIND_U64) {
        cairn_unsigned_format(bound->integer, text);
    } else if (kind == CAIRN_KIND_F32) {
        cairn_float_format((float)bound->real, text);
    } else {
        cairn_double_format(bound->real, text);
    }
    return text;
}

/* Whether the integer kind holds the bound exactly, and if so its 64 bits. */
static bool to_integer(const cairn_bound *bound, cairn_kind kind, uint64_t *bits) {
    bool is_negative = bound->kind == CAIRN_KIND_I64 && bound->integer > INT64_MAX;
    *bits = bound->integer;
    if (bound->kind == CAIRN_KIND_F64) {
        double real = bound->real;
        if (!(real >= -0x1p63 && real < 0x1p64)) {
            return false;
        }
        is_negative = real < 0;
        double size = is_negative ? -real : real;
        uint64_t magnitude = (uint64_t)size;
        if ((double)magnitude < size) {
            return false;
        }
        *bits = is_negative ? 0 - magnitude : magnitude;
    }
    return is_negative ? cairn_kind_is_signed(kind) && ~*bits <= cairn_integer_saved_max(kind)
                       : *bits <= cairn_integer_saved_max(kind);
}

/* Whether the bound is a number, and if so the nearest value of the float kind. */
static bool to_real(const cairn_bound *bound, cairn_kind kind, uint64_t *bits) {
    double real = bound->kind == CAIRN_KIND_F64 ? bound->real
                                                : cairn_bound_of(bound->kind, bound->integer).real;
    *bits = cairn_real_narrow(kind, cairn_real_bits(real));
    return cairn_real_widen(kind, *bits) != CAIRN_REAL_NAN;
}

static cairn_status settle_bound(cairn_bound *bound, const char *rule, cairn_kind kind,
                                 cairn_error *error) {
    if (bound->kind == CAIRN_KIND_NONE) {
        *bound = (cairn_bound){0};
        return CAIRN_OK;
    }
    if (bound->kind != CAIRN_KIND_I64 && bound->kind != CAIRN_KIND_U64 &&
        bound->kind != CAIRN_KIND_F64) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "%s is not made by CAIRN_BOUND", rule);
    }
    uint64_t bits;
    if (!(cairn_kind_is_real(kind) ? to_real(bound, kind, &bits)
                                   : to_integer(bound, kind, &bits))) {
        char text[CAIRN_NUMBER_TEXT_SIZE];
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "%s is %s, which cannot bound %s", rule,
                          cairn_bound_format(bound, CAIRN_KIND_F64, text), cairn_kind_name(kind));
    }
    *bound = cairn_bound_of(kind, bits);
    return CAIRN_OK;
}

cairn_status cairn_rule_refuse(const char *rule, cairn_kind kind, cairn_error *error) {
    return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "the rule %s does not apply to the kind %s", rule,
                      cairn_kind_name(kind));
}

static cairn_status check_subject(const cairn_member *member, cairn_kind kind, cairn_error *error) {
    bool is_number = cairn_kind_is_integer(kind) || cairn_kind_is_real(kind);
    if ((member->min.kind || member->max.kind) && !is_number) {
        return cairn_rule_refuse(member->min.kind ? "min" : "max", kind, error);
    }
    if (member->catalogue && !cairn_kind_is_integer(kind) && kind != CAIRN_KIND_STRING) {
        return cairn_rule_refuse("catalogue", kind, error);
    }
    bool has_zero = is_number || kind == CAIRN_KIND_STRING || kind == CAIRN_KIND_ENTITY ||
                    kind == CAIRN_KIND_ID || kind == CAIRN_KIND_ENUM || kind == CAIRN_KIND_BITMASK;
    return member->non_zero && !has_zero ? cairn_rule_refuse("nonZero", kind, error) : CAIRN_OK;
}

cairn_status cairn_member_settle_rules(cairn_member *member, cairn_error *error) {
    cairn_kind kind = cairn_rule_subject(member->layout)->kind;
    CAIRN_TRY(check_subject(member, kind, error));
    CAIRN_TRY(settle_bound(&member->min, "min", kind, error));
    CAIRN_TRY(settle_bound(&member->max, "max", kind, error));
    if (member->min.kind && member->max.kind && !cairn_bound_at_most(&member->min, &member->max)) {
        char texts[2][CAIRN_NUMBER_TEXT_SIZE];
        return CAIRN_FAIL(error, CAIRN_ERROR_LAYOUT, "min is %s, which is above the max of %s",
                          cairn_bound_format(&member->min, kind, texts[0]),
                          cairn_bound_format(&member->max, kind, texts[1]));
    }
    return CAIRN_OK;
}
