/* A short cut through sums, differences, products and quotients of numbers and variables.
 *
 * It takes only those whose type does not depend on what they are assigned to, and reports no
 * fault. It has no effects, so the usual way can start afresh wherever it gives up. */
#ifndef CAIRN_SCRIPT_ARITHMETIC_H
#define CAIRN_SCRIPT_ARITHMETIC_H

#include "script/operand.h"

/* Small enough to come back in registers. */
typedef struct cairn_number {
    union {
        double real;
        uint64_t bits;
    } as;
    uint32_t steps; /* What the usual way would spend. */
    uint8_t kind;   /* I32, I64, F32, F64, or none if it gave up. */
    bool is_literal;
} cairn_number;

cairn_number cairn_number_of_operators(const cairn_run *run, const cairn_expression *expression);

/* As cairn_operator_apply, or false. */
bool cairn_number_try_operator(uint8_t operation, cairn_operand *left, const cairn_operand *right);

CAIRN_INLINE cairn_number cairn_number_of_variable(const cairn_variable *variable) {
    if (!variable) {
        return (cairn_number){.kind = CAIRN_KIND_NONE};
    }
    cairn_kind kind = variable->value.layout->kind;
    cairn_number number = {.steps = 1, .kind = (uint8_t)kind};
    if (cairn_kind_is_wide(kind)) {
        memcpy(&number.as, variable->value.data, sizeof number.as);
    } else if (kind == CAIRN_KIND_I32 || kind == CAIRN_KIND_F32) {
        number.as.bits = cairn_operand_load(variable->value.layout, variable->value.data).as.bits;
    } else {
        number.kind = CAIRN_KIND_NONE;
    }
    return number;
}

/* No enum is expected, whose constants would hide variables. */
CAIRN_INLINE cairn_number cairn_number_of(const cairn_run *run,
                                          const cairn_expression *expression) {
    uint8_t kind = expression->kind;
    if (kind == CAIRN_EXPRESSION_REAL || kind == CAIRN_EXPRESSION_SIGNED) {
        return (cairn_number){{.bits = expression->as.integer},
                              1,
                              kind == CAIRN_EXPRESSION_REAL ? CAIRN_KIND_F64 : CAIRN_KIND_I64,
                              true};
    }
    if (kind == CAIRN_EXPRESSION_NAME || kind == CAIRN_EXPRESSION_VARIABLE) {
        const cairn_name *name = expression->as.name;
        return cairn_number_of_variable(name && !name->rest ? cairn_run_variable(run, name) : NULL);
    }
    return kind == CAIRN_EXPRESSION_CHAIN || kind == CAIRN_EXPRESSION_UNARY
               ? cairn_number_of_operators(run, expression)
               : (cairn_number){.kind = CAIRN_KIND_NONE};
}

static inline double cairn_number_real(cairn_number number) {
    return number.kind >= CAIRN_KIND_F32 ? number.as.real : (double)(int64_t)number.as.bits;
}

#endif
