/* The inner loop of checking and decoding.
 *
 * It takes only the common encodings, and explains nothing: each reader returns the end of its
 * item, or NULL to leave that item to the readers of scalar.h. `to` is NULL when checking. */
#ifndef CAIRN_SCHEMA_QUICK_H
#define CAIRN_SCHEMA_QUICK_H

#include "schema/program.h"
#include "schema/real.h"

CAIRN_INLINE void cairn_quick_store(uint8_t *to, const void *value, size_t size) {
    if (to) {
        memcpy(to, value, size);
    }
}

/* Compares from `width` to twice as many bytes as two words, which may overlap. */
CAIRN_INLINE bool cairn_quick_same(const uint8_t *a, const uint8_t *b, size_t size, size_t width) {
    return memcmp(a, b, width) == 0 && memcmp(a + size - width, b + size - width, width) == 0;
}

/* The input has as many bytes as the prefix. Its branches depend on the step alone. */
CAIRN_INLINE bool cairn_quick_has_prefix(const cairn_step *step, const uint8_t *at) {
    size_t size = step->prefix_size;
    if (size - 2 <= 2) {
        return cairn_quick_same(at, step->prefix, size, 2);
    }
    if (size > 8) {
        return cairn_quick_same(at, step->prefix, size, 8);
    }
    if (size > 4) {
        return cairn_quick_same(at, step->prefix, size, 4);
    }
    return size == 0 || *at == *step->prefix;
}

/* Reads an integer from -1 - `max`, or from zero if it is not signed, up to `max`. */
CAIRN_INLINE const uint8_t *cairn_quick_integer(const uint8_t *at, size_t left, bool is_signed,
                                                uint64_t max, uint64_t *bits) {
    uint64_t is_negative = is_signed ? *at >> 5 & 1U : 0;
    size_t info = *at ^ (size_t)(is_negative << 5);
    uint64_t value = 0;
    size_t width;
    if (info <= 24) {
        /* Small numbers fall on either side of 24 at random, so no branch depends on that. */
        width = info == 24;
        if (CAIRN_UNLIKELY(width >= left)) {
            return NULL;
        }
        value = at[width] & (0x1fU | (0 - width));
        if (CAIRN_UNLIKELY(value < info)) {
            return NULL;
        }
    } else {
        width = (size_t)1 << (info & 3);
        if (CAIRN_UNLIKELY(info > 27 || width >= left)) {
            return NULL;
        }
        for (size_t i = 1; i <= width; i++) {
            value = value << 8 | at[i];
        }
        if (CAIRN_UNLIKELY(value >> 4 * width == 0)) {
            return NULL;
        }
    }
    *bits = value ^ (0 - is_negative);
    return CAIRN_LIKELY(value <= max) ? at + 1 + width : NULL;
}

CAIRN_INLINE const uint8_t *cairn_quick_sized(const uint8_t *at, size_t left, bool is_signed,
                                              size_t size, uint8_t *to) {
    uint64_t bits;
    at = cairn_quick_integer(at, left, is_signed, UINT64_MAX >> (64 - 8 * size + is_signed), &bits);
    if (!at) {
        return NULL;
    }
    if (size == sizeof(uint8_t)) {
        cairn_quick_store(to, &(uint8_t){(uint8_t)bits}, sizeof(uint8_t));
    } else if (size == sizeof(uint16_t)) {
        cairn_quick_store(to, &(uint16_t){(uint16_t)bits}, sizeof(uint16_t));
    } else if (size == sizeof(uint32_t)) {
        cairn_quick_store(to, &(uint32_t){(uint32_t)bits}, sizeof(uint32_t));
    } else {
        cairn_quick_store(to, &bits, sizeof bits);
    }
    return at;
}

CAIRN_INLINE const uint8_t *cairn_quick_f32(const uint8_t *at, size_t left, uint8_t *to) {
    if (CAIRN_UNLIKELY(*at != CAIRN_CBOR_FLOAT || left <= sizeof(double))) {
        uint64_t whole;
        at = cairn_quick_integer(at, left, true, (1U << 24) - 1, &whole);
        if (at) {
            cairn_quick_store(to, &(float){(float)(int32_t)whole}, sizeof(float));
        }
        return at;
    }
    /* The exponent is that of a normal float below 2^23, and the 29 bits that it lacks are zero. */
    uint64_t bits = cairn_load_big_endian(at + 1);
    if (CAIRN_UNLIKELY((bits >> 52 & 0x7ff) - (1023 - 126) >= 126 + 23 || bits << (64 - 29))) {
        return NULL;
    }
    double real;
    memcpy(&real, &bits, sizeof real);
    if (CAIRN_UNLIKELY(cairn_real_has_no_fraction(bits))) {
        return NULL;
    }
    cairn_quick_store(to, &(float){(float)real}, sizeof(float));
    return at + 1 + sizeof real;
}

CAIRN_INLINE const uint8_t *cairn_quick_f64(const uint8_t *at, size_t left, uint8_t *to) {
    uint64_t whole;
    if (*at != CAIRN_CBOR_FLOAT || left <= sizeof(double)) {
        at = cairn_quick_integer(at, left, true, INT32_MAX, &whole);
        if (at) {
            cairn_quick_store(to, &(double){(int32_t)whole}, sizeof(double));
        }
        return at;
    }
    uint64_t bits = cairn_load_big_endian(at + 1);
    if (CAIRN_UNLIKELY((bits & ~CAIRN_REAL_SIGN) >= CAIRN_REAL_INFINITY ||
                       cairn_real_is_whole(bits, &whole))) {
        return NULL;
    }
    cairn_quick_store(to, &bits, sizeof bits);
    return at + 1 + sizeof bits;
}

CAIRN_INLINE const uint8_t *cairn_quick_bool(const uint8_t *at, uint8_t *to) {
    if ((*at | 1) != CAIRN_CBOR_TRUE) {
        return NULL;
    }
    cairn_quick_store(to, &(bool){*at == CAIRN_CBOR_TRUE}, sizeof(bool));
    return at + 1;
}

/* `left` is not zero. */
CAIRN_INLINE const uint8_t *cairn_quick_scalar(unsigned operation, const uint8_t *at, size_t left,
                                               uint8_t *to) {
    if (CAIRN_LIKELY(operation == CAIRN_DO_F32)) {
        return cairn_quick_f32(at, left, to);
    }
    switch (operation) {
    case CAIRN_DO_F64:
        return cairn_quick_f64(at, left, to);
    case CAIRN_DO_U8:
        return cairn_quick_sized(at, left, false, sizeof(uint8_t), to);
    case CAIRN_DO_U16:
        return cairn_quick_sized(at, left, false, sizeof(uint16_t), to);
    case CAIRN_DO_U32:
        return cairn_quick_sized(at, left, false, sizeof(uint32_t), to);
    case CAIRN_DO_U64:
        return cairn_quick_sized(at, left, false, sizeof(uint64_t), to);
    case CAIRN_DO_I8:
        return cairn_quick_sized(at, left, true, sizeof(int8_t), to);
    case CAIRN_DO_I16:
        return cairn_quick_sized(at, left, true, sizeof(int16_t), to);
    case CAIRN_DO_I32:
        return cairn_quick_sized(at, left, true, sizeof(int32_t), to);
    case CAIRN_DO_I64:
        return cairn_quick_sized(at, left, true, sizeof(int64_t), to);
    case CAIRN_DO_BOOL:
        return cairn_quick_bool(at, to);
    default:
        return at;
    }
}

/* Runs steps up to the first that it cannot. It returns that one, with the cursor at its prefix. */
CAIRN_INLINE const cairn_step *cairn_quick_run(const cairn_step *step, cairn_cursor *in,
                                               uint8_t *value) {
    const uint8_t *at = in->at;
    const uint8_t *end = in->end;
    for (; step->operation < CAIRN_DO_KIND; step++) {
        size_t left = (size_t)(end - at);
        size_t skip = step->prefix_size;
        if (CAIRN_UNLIKELY(left <= skip || !cairn_quick_has_prefix(step, at))) {
            break;
        }
        const uint8_t *next = cairn_quick_scalar(step->operation, at + skip, left - skip,
                                                 value ? value + step->offset : NULL);
        if (CAIRN_UNLIKELY(!next)) {
            break;
        }
        at = next;
    }
    in->at = at;
    return step;
}

#endif
