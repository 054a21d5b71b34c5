/* A short cut through arithmetic, for the cases of script/operator.c that need no promotion. */
#include "script/arithmetic.h"

_Static_assert(CAIRN_KIND_I64 < CAIRN_KIND_F32 && CAIRN_KIND_I32 < CAIRN_KIND_F32 &&
                   CAIRN_KIND_F32 < CAIRN_KIND_F64,
               "cairn_number_real tells floats by their order");

/* Whether `a` makes an f64 of whatever meets it in `b`. A literal may take a narrower type. */
static bool forces_f64(cairn_number a, cairn_number b) {
    return !a.is_literal &&
           (a.kind == CAIRN_KIND_F64 || (a.kind == CAIRN_KIND_I64 && b.kind >= CAIRN_KIND_F32));
}

CAIRN_INLINE cairn_number apply_to_integers(uint8_t operation, cairn_number left,
                                            cairn_number right) {
    if (operation == '+') {
        left.as.bits += right.as.bits;
    } else if (operation == '-') {
        left.as.bits -= right.as.bits;
    } else {
        left.as.bits *= right.as.bits;
    }
    return left;
}

CAIRN_INLINE cairn_number apply(uint8_t operation, cairn_number left, cairn_number right) {
    const cairn_number none = {.kind = CAIRN_KIND_NONE};
    double a = cairn_number_real(left);
    double b = cairn_number_real(right);
    cairn_number result = {.steps = left.steps + right.steps, .kind = CAIRN_KIND_F64};
    if (operation == '/') {
        result.as.real = a / (b != 0 ? b : 1);
        return b != 0 && left.kind != CAIRN_KIND_F32 ? result : none;
    }
    if (operation != '+' && operation != '-' && operation != '*') {
        return none;
    }
    if (left.kind == CAIRN_KIND_I64 && right.kind == CAIRN_KIND_I64) {
        result.as = apply_to_integers(operation, left, right).as;
        result.kind = CAIRN_KIND_I64;
        return result;
    }
    if (operation == '*') {
        result.as.real = a * b;
    } else {
        result.as.real = operation == '+' ? a + b : a - b;
    }
    bool are_f64 = left.kind == CAIRN_KIND_F64 && right.kind == CAIRN_KIND_F64;
    return are_f64 || forces_f64(left, right) || forces_f64(right, left) ? result : none;
}

cairn_number cairn_number_of_operators(const cairn_run *run, const cairn_expression *expression) {
    const cairn_expression *first = expression->as.first;
    cairn_number result = cairn_number_of(run, first);
    result.steps++;
    if (expression->kind == CAIRN_EXPRESSION_UNARY) {
        cairn_number minus_one = {{.bits = UINT64_MAX}, 0, CAIRN_KIND_I64, true};
        return result.kind && expression->operation == '-'
                   ? apply('*', result, minus_one)
                   : (cairn_number){.kind = CAIRN_KIND_NONE};
    }
    for (const cairn_expression *link = first->next; link && result.kind; link = link->next) {
        cairn_number right = cairn_number_of(run, link);
        result = right.kind ? apply(link->joined_by, result, right) : right;
    }
    return result;
}

static cairn_number number_of_operand(const cairn_operand *operand) {
    cairn_kind kind = operand->layout->kind;
    bool is_taken = cairn_kind_is_wide(kind) || kind == CAIRN_KIND_I32 || kind == CAIRN_KIND_F32;
    return (cairn_number){
        {.bits = operand->as.bits}, 0, is_taken ? (uint8_t)kind : 0, operand->is_literal};
}

bool cairn_number_try_operator(uint8_t operation, cairn_operand *left, const cairn_operand *right) {
    cairn_number a = number_of_operand(left);
    cairn_number b = number_of_operand(right);
    cairn_number result = a.kind && b.kind ? apply(operation, a, b) : (cairn_number){.kind = 0};
    if (result.kind) {
        *left = cairn_operand_of_bits(result.kind, result.as.bits);
    }
    return result.kind != CAIRN_KIND_NONE;
}
