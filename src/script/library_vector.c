/* The functions that take vectors. Each rounds where Flecs does, so as to give its bits. */
#include "base/maths.h"
#include "schema/kind.h"
#include "schema/layout.h"
#include "schema/real.h"
#include "script/library.h"

static const char needs_reals[] = "the members of the vector must be f32 or f64";

static bool has_reals(const cairn_script_call *call) {
    return call->element_kind == CAIRN_KIND_F32 || call->element_kind == CAIRN_KIND_F64;
}

static size_t offset_of(const cairn_script_call *call, size_t index) {
    return index * cairn_layout_of_kind(call->element_kind)->size;
}

static double element(const cairn_script_call *call, size_t argument, size_t index) {
    cairn_kind kind = call->element_kind;
    const void *at = (const uint8_t *)call->arguments[argument] + offset_of(call, index);
    if (has_reals(call)) {
        return kind == CAIRN_KIND_F32 ? *(const float *)at : *(const double *)at;
    }
    if (cairn_kind_is_real(kind)) {
        uint64_t bits = cairn_real_widen(kind, cairn_integer_load(CAIRN_KIND_U16, at));
        double real = 0;
        memcpy(&real, &bits, sizeof real);
        return real;
    }
    uint64_t bits = cairn_integer_load(kind, at);
    return cairn_kind_is_signed(kind) ? (double)(int64_t)bits : (double)bits;
}

/* Rounds to the elements' precision. After one operation on f32s, that is their own arithmetic. */
static double narrow(const cairn_script_call *call, double x) {
    return call->element_kind == CAIRN_KIND_F32 ? (float)x : x;
}

static void put_real(const cairn_script_call *call, size_t index, double x) {
    if (call->element_kind == CAIRN_KIND_F32) {
        ((float *)call->result)[index] = (float)x;
    } else {
        ((double *)call->result)[index] = x;
    }
}

/* The integer of a kind that is nearest to x, once that has lost its fraction. */
static uint64_t saturate(cairn_kind kind, double x) {
    uint64_t most = cairn_integer_max(kind);
    if (x >= (double)most) {
        return most;
    }
    if (!cairn_kind_is_signed(kind)) {
        return x > 0 ? (uint64_t)x : 0;
    }
    return x > -(double)most - 1 ? (uint64_t)(int64_t)x : ~most;
}

const char *cairn_library_clamp(const cairn_script_call *call) {
    cairn_kind kind = call->element_kind;
    if (!has_reals(call) && !cairn_kind_is_integer(kind)) {
        return needs_reals;
    }
    double low = cairn_real_argument(call, 1);
    double high = cairn_real_argument(call, 2);
    memcpy(call->result, call->arguments[0], offset_of(call, call->element_count));
    for (size_t i = 0; i < call->element_count; i++) {
        double x = element(call, 0, i);
        if (!(x < low || x > high)) {
            continue;
        }
        double bound = x < low ? low : high;
        if (has_reals(call)) {
            put_real(call, i, bound);
        } else {
            cairn_integer_store(kind, (uint8_t *)call->result + offset_of(call, i),
                                saturate(kind, bound));
        }
    }
    return NULL;
}

/* ---- Interpolation ---- */

static double lerp(const cairn_script_call *call, double from, double to, double t) {
    return from + narrow(call, t * narrow(call, to - from));
}

static double smoothstep(const cairn_script_call *call, double from, double to, double t) {
    double x = narrow(call, narrow(call, t - from) / narrow(call, to - from));
    if (x < 0 || x > 1) {
        return x > 1 ? 1 : 0;
    }
    return narrow(call, x * x) * narrow(call, 3 - (2 * x));
}

static const char *interpolate(const cairn_script_call *call,
                               double (*curve)(const cairn_script_call *, double, double, double)) {
    if (!has_reals(call)) {
        return needs_reals;
    }
    double t = narrow(call, cairn_real_argument(call, 2));
    for (size_t i = 0; i < call->element_count; i++) {
        put_real(call, i, curve(call, element(call, 0, i), element(call, 1, i), t));
    }
    return NULL;
}

const char *cairn_library_lerp(const cairn_script_call *call) {
    return interpolate(call, lerp);
}

const char *cairn_library_smoothstep(const cairn_script_call *call) {
    return interpolate(call, smoothstep);
}

/* ---- Lengths ---- */

/* Of the first argument with the argument `other`. */
static double dot_product(const cairn_script_call *call, size_t other) {
    double sum = 0;
    for (size_t i = 0; i < call->element_count; i++) {
        sum += element(call, 0, i) * element(call, other, i);
    }
    return sum;
}

const char *cairn_library_dot(const cairn_script_call *call) {
    return cairn_return_real(call, dot_product(call, 1));
}

const char *cairn_library_length_squared(const cairn_script_call *call) {
    return cairn_return_real(call, dot_product(call, 0));
}

const char *cairn_library_length(const cairn_script_call *call) {
    return cairn_return_real(call, cairn_sqrt(dot_product(call, 0)));
}

const char *cairn_library_normalize(const cairn_script_call *call) {
    if (!has_reals(call)) {
        return needs_reals;
    }
    double length = cairn_sqrt(dot_product(call, 0));
    for (size_t i = 0; i < call->element_count; i++) {
        put_real(call, i, length == 0 ? 0 : element(call, 0, i) * (1 / length));
    }
    return NULL;
}
