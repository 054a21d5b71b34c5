/* The result of an expression, on its way between values in memory. */
#ifndef CAIRN_SCRIPT_OPERAND_H
#define CAIRN_SCRIPT_OPERAND_H

#include "base/number.h"
#include "schema/kind.h"
#include "schema/primitives.h"
#include "script/run.h"

#include <float.h>

/* It owns nothing: what it points to is in the tree, a variable or a temporary. */
typedef struct cairn_operand {
    const cairn_layout *layout;
    bool is_literal; /* A number as written, which may take a narrower type. */
    union {
        uint64_t bits; /* Bools, integers, enums and bitmasks, as cairn_integer_load gives them. */
        double real;
        const char *text;
        cairn_part part; /* An id, or an entity in `component`. */
        const void *data;
    } as;
} cairn_operand;

static inline bool cairn_kind_is_number(cairn_kind kind) {
    return cairn_kind_is_integer(kind) || cairn_kind_is_real(kind);
}

static inline bool cairn_layout_has_constants(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_ENUM || layout->kind == CAIRN_KIND_BITMASK;
}

/* The base of an enum or bitmask, and otherwise the layout's own kind. */
static inline cairn_kind cairn_layout_scalar_kind(const cairn_layout *layout) {
    return cairn_layout_has_constants(layout) ? layout->base : layout->kind;
}

static inline cairn_operand cairn_operand_of_bits(cairn_kind kind, uint64_t bits) {
    return (cairn_operand){.layout = &cairn_primitives[kind], .as.bits = bits};
}

/* What to call a type in a message. */
const char *cairn_layout_label(const cairn_run *run, const cairn_layout *layout);

bool cairn_layout_same_type(const cairn_layout *a, const cairn_layout *b);

cairn_operand cairn_operand_load_any(const cairn_layout *layout, const void *from);

/* Literals and arithmetic give these two kinds, so most variables have them. */
static inline bool cairn_kind_is_wide(cairn_kind kind) {
    return kind == CAIRN_KIND_F64 || kind == CAIRN_KIND_I64;
}

static inline cairn_operand cairn_operand_load(const cairn_layout *layout, const void *from) {
    if (CAIRN_SHORT_CUTS && layout->kind == CAIRN_KIND_F32) {
        float real = 0;
        memcpy(&real, from, sizeof real);
        /* The general way keeps the bits of a NaN. */
        if (real >= -FLT_MAX && real <= FLT_MAX) {
            return (cairn_operand){.layout = layout, .as.real = real};
        }
    }
    if (CAIRN_SHORT_CUTS && layout->kind == CAIRN_KIND_I32) {
        int32_t integer = 0;
        memcpy(&integer, from, sizeof integer);
        return (cairn_operand){.layout = layout, .as.bits = (uint64_t)(int64_t)integer};
    }
    if (!cairn_kind_is_wide(layout->kind)) {
        return cairn_operand_load_any(layout, from);
    }
    uint64_t bits = 0;
    memcpy(&bits, from, sizeof bits);
    return (cairn_operand){.layout = layout, .as.bits = bits};
}

/* A bool, integer or real as a script would spell it, which may be in `text`. */
const char *cairn_operand_spell(const cairn_operand *operand, char text[CAIRN_NUMBER_TEXT_SIZE]);

/* The entity of the type that a layout describes. */
cairn_status cairn_type_of_layout(cairn_run *run, const cairn_layout *layout, cairn_entity *type);

cairn_status cairn_operand_store_any(cairn_run *run, const cairn_operand *operand,
                                     const cairn_layout *layout, void *to);

/* Assigns to a valid value, converting as Flecs does. The operand does not point into that value.
 */
static inline cairn_status cairn_operand_store(cairn_run *run, const cairn_operand *operand,
                                               const cairn_layout *layout, void *to) {
    cairn_kind from = operand->layout->kind;
    if (cairn_kind_is_wide(from) && from == layout->kind) {
        memcpy(to, &operand->as.bits, sizeof operand->as.bits);
        return CAIRN_OK;
    }
    if (CAIRN_SHORT_CUTS && from == CAIRN_KIND_I64 && layout->kind == CAIRN_KIND_F64) {
        memcpy(to, &(double){(double)(int64_t)operand->as.bits}, sizeof(double));
        return CAIRN_OK;
    }
    if (CAIRN_SHORT_CUTS && (cairn_kind_is_wide(from) || from == CAIRN_KIND_F32) &&
        layout->kind == CAIRN_KIND_F32) {
        double real = from == CAIRN_KIND_I64 ? (double)(int64_t)operand->as.bits : operand->as.real;
        if (real >= -FLT_MAX && real <= FLT_MAX) {
            memcpy(to, &(float){(float)real}, sizeof(float));
            return CAIRN_OK;
        }
    }
    return cairn_operand_store_any(run, operand, layout, to);
}

cairn_status cairn_operand_cast_any(cairn_run *run, cairn_operand *operand, cairn_kind kind);

/* Converts in place to a bool or a number. */
static inline cairn_status cairn_operand_cast(cairn_run *run, cairn_operand *operand,
                                              cairn_kind kind) {
    cairn_kind from = operand->layout->kind;
    bool is_signed = cairn_kind_is_signed(from);
    if ((kind == CAIRN_KIND_F64 || kind == CAIRN_KIND_F32) &&
        (is_signed || cairn_kind_is_real(from))) {
        double real = is_signed ? (double)(int64_t)operand->as.bits : operand->as.real;
        if (kind == CAIRN_KIND_F32 && !(real >= -FLT_MAX && real <= FLT_MAX)) {
            return cairn_operand_cast_any(run, operand, kind);
        }
        /* An f32 may be waiting to be rounded, even if it has that kind already. */
        operand->as.real = kind == CAIRN_KIND_F32 ? (float)real : real;
    } else if (from != kind && !(is_signed && kind == CAIRN_KIND_I64)) {
        return cairn_operand_cast_any(run, operand, kind);
    }
    operand->layout = &cairn_primitives[kind];
    operand->is_literal = false;
    return CAIRN_OK;
}

#endif
