/* Elementary functions that give the same bits on every target.
 *
 * They use only the operations that IEEE 754 defines exactly. Each works with about 70 bits and
 * rounds once, so it is within one unit in the last place, nearly always the nearest double, and
 * exact where a double can be. Special cases are those of C's Annex F. A NaN has no sign or
 * payload. */
#ifndef CAIRN_BASE_MATHS_H
#define CAIRN_BASE_MATHS_H

#include <float.h>
#include <stdint.h>

#if FLT_EVAL_METHOD == 2
#error "The x87 rounds twice, and would give other roots. Compile with -msse2 -mfpmath=sse."
#endif

double cairn_abs(double x);
double cairn_floor(double x);
double cairn_ceil(double x);
double cairn_round(double x); /* Halves go away from zero. */
double cairn_sqrt(double x);
double cairn_ldexp(double x, int32_t exponent);

double cairn_exp(double x);
double cairn_exp2(double x);
double cairn_log(double x);
double cairn_log2(double x);
double cairn_log10(double x);
double cairn_pow(double x, double y);

double cairn_sinh(double x);
double cairn_cosh(double x);
double cairn_tanh(double x);
double cairn_asinh(double x);
double cairn_acosh(double x);
double cairn_atanh(double x);

double cairn_sin(double x);
double cairn_cos(double x);
double cairn_tan(double x);
double cairn_asin(double x);
double cairn_acos(double x);
double cairn_atan(double x);
double cairn_atan2(double y, double x);

#endif
