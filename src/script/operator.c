/* The operators, with the typing rules of Flecs's manual. */
#include "script/operator.h"

#include "script/arithmetic.h"

/* The manual's two scores. A kind without them takes no part in arithmetic. */
static const struct score {
    uint8_t expressiveness;
    uint8_t storage;
} scores[CAIRN_KIND_F64 + 1] = {
    [CAIRN_KIND_BOOL] = {1, 1}, [CAIRN_KIND_CHAR] = {2, 1}, [CAIRN_KIND_BYTE] = {2, 2},
    [CAIRN_KIND_U8] = {2, 2},   [CAIRN_KIND_U16] = {3, 3},  [CAIRN_KIND_U32] = {4, 4},
    [CAIRN_KIND_UPTR] = {5, 6}, [CAIRN_KIND_U64] = {6, 7},  [CAIRN_KIND_I8] = {7, 1},
    [CAIRN_KIND_I16] = {8, 2},  [CAIRN_KIND_I32] = {9, 3},  [CAIRN_KIND_IPTR] = {10, 5},
    [CAIRN_KIND_I64] = {11, 6}, [CAIRN_KIND_F32] = {12, 3}, [CAIRN_KIND_F64] = {13, 4},
};

static bool is_equality(uint8_t operation) {
    return operation == CAIRN_TOKEN_EQUAL || operation == CAIRN_TOKEN_UNEQUAL;
}

static bool is_comparison(uint8_t operation) {
    return is_equality(operation) || operation == '<' || operation == '>' ||
           operation == CAIRN_TOKEN_AT_MOST || operation == CAIRN_TOKEN_AT_LEAST;
}

static bool is_logical(uint8_t operation) {
    return operation == CAIRN_TOKEN_AND || operation == CAIRN_TOKEN_OR;
}

bool cairn_operator_passes_type(uint8_t operation) {
    return !is_comparison(operation) && !is_logical(operation);
}

static cairn_status fail_types(cairn_run *run, const cairn_operand *left,
                               const cairn_operand *right) {
    return CAIRN_RUN_FAIL(run, "this operator does not take the types %s and %s",
                          cairn_layout_label(run, left->layout),
                          cairn_layout_label(run, right->layout));
}

/* ---- Types ---- */

/* Sixteen-bit floats are for storage, and pointer-sized integers are 64 bits wide on every target,
 * so that a script gives the same values on each. */
static cairn_kind working_kind(const cairn_layout *layout) {
    cairn_kind kind = cairn_layout_scalar_kind(layout);
    switch (kind) {
    case CAIRN_KIND_F16:
    case CAIRN_KIND_BF16:
        return CAIRN_KIND_F32;
    case CAIRN_KIND_UPTR:
        return CAIRN_KIND_U64;
    case CAIRN_KIND_IPTR:
        return CAIRN_KIND_I64;
    default:
        return kind;
    }
}

static cairn_kind narrowest_kind(const cairn_operand *operand) {
    static const cairn_kind widths[] = {CAIRN_KIND_I8, CAIRN_KIND_I16, CAIRN_KIND_I32};
    bool narrows = operand->is_literal && operand->layout->kind == CAIRN_KIND_I64;
    for (size_t i = 0; narrows && i < CAIRN_COUNT(widths); i++) {
        if (cairn_integer_fits(widths[i], operand->as.bits)) {
            return widths[i];
        }
    }
    return working_kind(operand->layout);
}

static bool widens_to(cairn_kind from, cairn_kind to) {
    return scores[to].expressiveness >= scores[from].expressiveness &&
           scores[to].storage >= scores[from].storage;
}

/* Where two types differ, each first becomes the type that the result is for, if it can. */
static cairn_kind promote(const cairn_operand *operand, const cairn_layout *expected) {
    cairn_kind kind = narrowest_kind(operand);
    if (!expected || !cairn_kind_is_number(expected->kind)) {
        return kind;
    }
    cairn_kind wanted = working_kind(expected);
    bool are_reals = cairn_kind_is_real(kind) && cairn_kind_is_real(wanted);
    return widens_to(kind, wanted) || (operand->is_literal && are_reals) ? wanted : kind;
}

/* The type in which two bools or numbers meet. */
static cairn_kind common_kind(const cairn_operand *left, const cairn_operand *right,
                              const cairn_layout *expected) {
    if (working_kind(left->layout) == working_kind(right->layout)) {
        return working_kind(left->layout);
    }
    cairn_kind a = promote(left, expected);
    cairn_kind b = promote(right, expected);
    if (widens_to(a, b)) {
        return b;
    }
    if (widens_to(b, a)) {
        return a;
    }
    return cairn_kind_is_real(a) || cairn_kind_is_real(b) ? CAIRN_KIND_F64 : CAIRN_KIND_I64;
}

static cairn_kind operand_kind(uint8_t operation, const cairn_operand *left,
                               const cairn_operand *right, const cairn_layout *expected) {
    bool has_bool = left->layout->kind == CAIRN_KIND_BOOL || right->layout->kind == CAIRN_KIND_BOOL;
    if (is_logical(operation) || (is_equality(operation) && has_bool)) {
        return CAIRN_KIND_BOOL;
    }
    if (operation == '%') {
        return CAIRN_KIND_I64;
    }
    /* The manual has every quotient as an f64, but Flecs keeps an f32 on the left. */
    if (operation == '/') {
        return working_kind(left->layout) == CAIRN_KIND_F32 ? CAIRN_KIND_F32 : CAIRN_KIND_F64;
    }
    bool takes_reals = operation == '+' || operation == '-' || operation == '*';
    bool is_for_real = expected && cairn_kind_is_real(expected->kind);
    cairn_kind kind = common_kind(left, right, is_for_real && !takes_reals ? NULL : expected);
    /* A difference may be negative. */
    return operation == '-' && kind == CAIRN_KIND_U64 ? CAIRN_KIND_I64 : kind;
}

/* ---- Numbers of one type ---- */

static bool compare(uint8_t operation, const cairn_operand *left, const cairn_operand *right) {
    cairn_kind kind = left->layout->kind;
    uint64_t sign = cairn_kind_is_signed(kind) ? (uint64_t)INT64_MIN : 0;
    bool less = (left->as.bits ^ sign) < (right->as.bits ^ sign);
    bool equal = left->as.bits == right->as.bits;
    bool greater = !less && !equal;
    if (cairn_kind_is_real(kind)) {
        less = left->as.real < right->as.real;
        equal = left->as.real == right->as.real;
        greater = left->as.real > right->as.real;
    }
    switch (operation) {
    case '<':
        return less;
    case '>':
        return greater;
    case CAIRN_TOKEN_AT_MOST:
        return less || equal;
    case CAIRN_TOKEN_AT_LEAST:
        return greater || equal;
    default:
        return equal == (operation == CAIRN_TOKEN_EQUAL);
    }
}

/* A double has over twice the bits of a float, so rounding its result once more gives what
 * arithmetic on floats gives. */
static bool apply_to_reals(uint8_t operation, double *left, double right) {
    switch (operation) {
    case '+':
        *left += right;
        return true;
    case '-':
        *left -= right;
        return true;
    case '*':
        *left *= right;
        return true;
    case '/':
        *left /= right;
        return true;
    default:
        return false;
    }
}

/* Results wrap around. A shift uses the low bits of its count, as Flecs does on x86 and ARM. */
static uint64_t apply_to_bits(uint8_t operation, const cairn_layout *layout, uint64_t a,
                              uint64_t b) {
    uint64_t shift = b & (layout->size == 8 ? 63 : 31);
    bool negative = cairn_kind_is_signed(layout->kind) && a > INT64_MAX;
    switch (operation) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '%':
        return b == UINT64_MAX ? 0 : (uint64_t)((int64_t)a % (int64_t)b);
    case CAIRN_TOKEN_SHIFT_LEFT:
        return a << shift;
    case CAIRN_TOKEN_SHIFT_RIGHT:
        return negative ? ~(~a >> shift) : a >> shift;
    case '&':
    case CAIRN_TOKEN_AND:
        return a & b;
    default:
        return a | b;
    }
}

static cairn_status calculate(cairn_run *run, uint8_t operation, cairn_operand *left,
                              const cairn_operand *right) {
    cairn_kind kind = left->layout->kind;
    if ((operation == '/' && right->as.real == 0) || (operation == '%' && right->as.bits == 0)) {
        return CAIRN_RUN_FAIL(run, "division by zero");
    }
    if (cairn_kind_is_real(kind)) {
        return apply_to_reals(operation, &left->as.real, right->as.real)
                   ? cairn_operand_cast(run, left, kind)
                   : fail_types(run, left, right);
    }
    if (kind == CAIRN_KIND_BOOL && !is_logical(operation)) {
        return fail_types(run, left, right);
    }
    left->as.bits = apply_to_bits(operation, left->layout, left->as.bits, right->as.bits);
    if (kind != CAIRN_KIND_BOOL) {
        uint64_t room = 0;
        cairn_integer_store(kind, &room, left->as.bits);
        left->as.bits = cairn_integer_load(kind, &room);
    }
    return CAIRN_OK;
}

/* ---- Operands of any type ---- */

static cairn_status apply_to_scalars(cairn_run *run, uint8_t operation,
                                     const cairn_layout *expected, cairn_operand *left,
                                     cairn_operand right) {
    const cairn_layout *named = cairn_layout_has_constants(left->layout) ? left->layout : NULL;
    cairn_kind kind = operand_kind(operation, left, &right, expected);
    if (is_equality(operation) && cairn_kind_is_real(kind)) {
        return CAIRN_RUN_FAIL(run, "floats cannot be compared with == or !=");
    }
    CAIRN_TRY(cairn_operand_cast(run, left, kind));
    CAIRN_TRY(cairn_operand_cast(run, &right, kind));
    if (is_comparison(operation)) {
        *left = cairn_operand_of_bits(CAIRN_KIND_BOOL, compare(operation, left, &right));
        return CAIRN_OK;
    }
    CAIRN_TRY(calculate(run, operation, left, &right));
    if (named && named->base == kind) {
        left->layout = named;
    }
    return CAIRN_OK;
}

static bool is_scalar(const cairn_layout *layout) {
    return cairn_layout_scalar_kind(layout) <= CAIRN_KIND_F64;
}

bool cairn_layout_is_vector(const cairn_layout *layout) {
    for (size_t i = 0; i < layout->member_count; i++) {
        cairn_kind kind = layout->members[i].kind;
        if (!cairn_kind_is_number(kind) || kind != layout->members[0].kind) {
            return false;
        }
    }
    return layout->kind == CAIRN_KIND_STRUCT && layout->member_count;
}

static cairn_status apply_to_members(cairn_run *run, uint8_t operation, cairn_operand *left,
                                     const cairn_operand *right) {
    cairn_typed result;
    CAIRN_TRY(cairn_run_temporary(run, left->layout, &result));
    for (size_t i = 0; i < left->layout->member_count; i++) {
        const cairn_layout *layout = left->layout->members[i].layout;
        size_t offset = left->layout->members[i].offset;
        cairn_operand a = cairn_operand_load(layout, (const uint8_t *)left->as.data + offset);
        cairn_operand b = *right;
        if (!is_scalar(right->layout)) {
            b = cairn_operand_load(layout, (const uint8_t *)right->as.data + offset);
        }
        CAIRN_TRY(apply_to_scalars(run, operation, layout, &a, b));
        CAIRN_TRY(cairn_operand_store(run, &a, layout, (uint8_t *)result.data + offset));
    }
    left->as.data = result.data;
    return CAIRN_OK;
}

static bool is_reference(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_ENTITY || layout->kind == CAIRN_KIND_ID;
}

cairn_status cairn_operand_test(cairn_run *run, cairn_operand *operand) {
    if (is_reference(operand->layout)) {
        *operand = cairn_operand_of_bits(CAIRN_KIND_BOOL, operand->as.part.component != 0);
    }
    return cairn_operand_cast(run, operand, CAIRN_KIND_BOOL);
}

/* Beside a reference, the integer zero stands for an unset one. No other number names an entity. */
static void take_zero_as_reference(cairn_operand *number, const cairn_operand *other) {
    if (is_reference(other->layout) && cairn_kind_is_integer(number->layout->kind) &&
        number->as.bits == 0) {
        number->layout = other->layout;
        number->as.part = (cairn_part){0};
    }
}

cairn_status cairn_operator_apply(cairn_run *run, uint8_t operation, const cairn_layout *expected,
                                  cairn_operand *left, cairn_operand right) {
    if (CAIRN_SHORT_CUTS && cairn_number_try_operator(operation, left, &right)) {
        return CAIRN_OK;
    }
    if (is_scalar(left->layout) && is_scalar(right.layout)) {
        return apply_to_scalars(run, operation, expected, left, right);
    }
    if (is_logical(operation)) {
        CAIRN_TRY(cairn_operand_test(run, left));
        CAIRN_TRY(cairn_operand_test(run, &right));
        return calculate(run, operation, left, &right);
    }
    if (cairn_operator_passes_type(operation) && cairn_layout_is_vector(left->layout) &&
        (is_scalar(right.layout) || cairn_layout_same_type(left->layout, right.layout))) {
        return apply_to_members(run, operation, left, &right);
    }
    if (is_equality(operation)) {
        take_zero_as_reference(left, &right);
        take_zero_as_reference(&right, left);
    }
    bool are_strings =
        left->layout->kind == CAIRN_KIND_STRING && right.layout->kind == CAIRN_KIND_STRING;
    bool are_references = is_reference(left->layout) && is_reference(right.layout);
    if (!is_equality(operation) || (!are_strings && !are_references)) {
        return fail_types(run, left, &right);
    }
    bool equal = are_strings
                     ? cairn_bytes_equal(cairn_text(left->as.text), cairn_text(right.as.text))
                     : memcmp(&left->as.part, &right.as.part, sizeof right.as.part) == 0;
    *left = cairn_operand_of_bits(CAIRN_KIND_BOOL, equal == (operation == CAIRN_TOKEN_EQUAL));
    return CAIRN_OK;
}
