/* The functions, methods and constants that every script has. */
#include "script/library.h"

#include "base/compiler.h"
#include "base/maths.h"
#include "ecs/rng.h"

const char cairn_script_no_memory[] = "out of memory";

/* ---- flecs.script.core ---- */

static const char *make_pair(const cairn_script_call *call) {
    cairn_part pair = {*(const cairn_entity *)call->arguments[0],
                       *(const cairn_entity *)call->arguments[1]};
    *(cairn_part *)call->result = pair;
    return pair.component && pair.target ? NULL : "a pair needs two entities";
}

static const cairn_built_in core[] = {
    {"pair", CAIRN_KIND_ID, {CAIRN_KIND_ENTITY, CAIRN_KIND_ENTITY}, make_pair, {0}},
};

/* ---- flecs.script.math ---- */

static const char *call_unary(const cairn_script_call *call) {
    const cairn_built_in *entry = call->context;
    return cairn_return_real(call, entry->as.unary(cairn_real_argument(call, 0)));
}

static const char *call_binary(const cairn_script_call *call) {
    const cairn_built_in *entry = call->context;
    return cairn_return_real(
        call, entry->as.binary(cairn_real_argument(call, 0), cairn_real_argument(call, 1)));
}

static double square(double x) {
    return x * x;
}

static double least(double a, double b) {
    return a < b ? a : b;
}

static double greatest(double a, double b) {
    return a > b ? a : b;
}

/* The exponent loses its fraction. */
static double scale(double x, double exponent) {
    return cairn_ldexp(x, (int32_t)least(greatest(exponent, INT32_MIN), INT32_MAX));
}

#define REAL CAIRN_KIND_F64
#define VECTOR CAIRN_ANY_VECTOR
#define CONSTANT(name, value)                                                                      \
    {                                                                                              \
        name, REAL, {CAIRN_KIND_NONE}, NULL, {                                                     \
            .real = (value)                                                                        \
        }                                                                                          \
    }
#define UNARY(name, function)                                                                      \
    {                                                                                              \
        name, REAL, {REAL}, call_unary, {                                                          \
            .unary = (function)                                                                    \
        }                                                                                          \
    }
#define BINARY(name, function)                                                                     \
    {                                                                                              \
        name, REAL, {REAL, REAL}, call_binary, {                                                   \
            .binary = (function)                                                                   \
        }                                                                                          \
    }

static const cairn_built_in math[] = {
    CONSTANT("E", 2.718281828459045),
    CONSTANT("PI", 3.141592653589793),
    UNARY("abs", cairn_abs),
    UNARY("acos", cairn_acos),
    UNARY("acosh", cairn_acosh),
    UNARY("asin", cairn_asin),
    UNARY("asinh", cairn_asinh),
    UNARY("atan", cairn_atan),
    BINARY("atan2", cairn_atan2),
    UNARY("atanh", cairn_atanh),
    UNARY("ceil", cairn_ceil),
    {"clamp", VECTOR, {VECTOR, REAL, REAL}, cairn_library_clamp, {0}},
    UNARY("cos", cairn_cos),
    UNARY("cosh", cairn_cosh),
    {"dot", REAL, {VECTOR, VECTOR}, cairn_library_dot, {0}},
    UNARY("exp", cairn_exp),
    UNARY("exp2", cairn_exp2),
    UNARY("floor", cairn_floor),
    BINARY("ldexp", scale),
    {"length", REAL, {VECTOR}, cairn_library_length, {0}},
    {"length_sq", REAL, {VECTOR}, cairn_library_length_squared, {0}},
    {"lerp", VECTOR, {VECTOR, VECTOR, REAL}, cairn_library_lerp, {.wants_reals = true}},
    UNARY("log", cairn_log),
    UNARY("log10", cairn_log10),
    UNARY("log2", cairn_log2),
    BINARY("max", greatest),
    BINARY("min", least),
    {"normalize", VECTOR, {VECTOR}, cairn_library_normalize, {.wants_reals = true}},
    BINARY("perlin2", cairn_library_perlin2),
    BINARY("pow", cairn_pow),
    UNARY("round", cairn_round),
    UNARY("sin", cairn_sin),
    UNARY("sinh", cairn_sinh),
    {"smoothstep", VECTOR, {VECTOR, VECTOR, REAL}, cairn_library_smoothstep, {.wants_reals = true}},
    UNARY("sqr", square),
    UNARY("sqrt", cairn_sqrt),
    UNARY("tan", cairn_tan),
    UNARY("tanh", cairn_tanh),
};

/* ---- flecs.script.math.Rng. A bound of zero gives zero, and still uses up a number. ---- */

static const char *draw_real(const cairn_script_call *call) {
    uint64_t number = 0;
    if (!cairn_rng_draw(call->arguments[0], &number)) {
        return cairn_script_no_memory;
    }
    double bound = cairn_real_argument(call, 1);
    return cairn_return_real(call, bound == 0 ? 0 : (double)number / (0x1p64 / bound));
}

static const char *draw_unsigned(const cairn_script_call *call) {
    uint64_t number = 0;
    if (!cairn_rng_draw(call->arguments[0], &number)) {
        return cairn_script_no_memory;
    }
    uint64_t bound = *(const uint64_t *)call->arguments[1];
    *(uint64_t *)call->result = bound ? number % bound : 0;
    return NULL;
}

static const cairn_built_in rng_methods[] = {
    {"f", REAL, {REAL}, draw_real, {0}},
    {"u", CAIRN_KIND_U64, {CAIRN_KIND_U64}, draw_unsigned, {0}},
};

const cairn_built_in *cairn_library_list(cairn_home home, size_t *count) {
    switch (home) {
    case CAIRN_HOME_CORE:
        *count = CAIRN_COUNT(core);
        return core;
    case CAIRN_HOME_MATH:
        *count = CAIRN_COUNT(math);
        return math;
    case CAIRN_HOME_PLATFORM:
        return cairn_library_platform(count);
    case CAIRN_HOME_ENTITY:
        return cairn_library_entity_methods(count);
    default:
        *count = CAIRN_COUNT(rng_methods);
        return rng_methods;
    }
}
