/* Hints to the compiler, each with a fallback in standard C. */
#ifndef CAIRN_BASE_COMPILER_H
#define CAIRN_BASE_COMPILER_H

#if defined(__GNUC__)
#define CAIRN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CAIRN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CAIRN_PREFETCH(address) __builtin_prefetch(address)
#if defined(__OPTIMIZE_SIZE__) && defined(__wasm__)
#define CAIRN_INLINE static inline
#else
#define CAIRN_INLINE static inline __attribute__((always_inline))
#endif
#define CAIRN_NOINLINE __attribute__((noinline))
#define CAIRN_COLD __attribute__((cold))
#if defined(__MINGW32__) &&                                                                        \
    !defined(__clang__) /* There `printf` is Microsoft's, which lacks %zu. */
#define CAIRN_PRINTF(format_at, rest_at) __attribute__((format(gnu_printf, format_at, rest_at)))
#else
#define CAIRN_PRINTF(format_at, rest_at) __attribute__((format(printf, format_at, rest_at)))
#endif
#else
#define CAIRN_LIKELY(condition) (condition)
#define CAIRN_UNLIKELY(condition) (condition)
#define CAIRN_PREFETCH(address) ((void)(address))
#define CAIRN_INLINE static inline
#define CAIRN_NOINLINE
#define CAIRN_COLD
#define CAIRN_PRINTF(format_at, rest_at)
#endif

#define CAIRN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Marks a field that starts as zero, and changes only where it is assigned by name. A WebAssembly
 * module in which nothing assigns it leaves out the code that depends on it: see js/tools/ir.js. */
#ifdef CAIRN_FOLDS_UNSET_FIELDS
#define CAIRN_ZERO_UNTIL_SET __attribute__((annotate("zero until set")))
#else
#define CAIRN_ZERO_UNTIL_SET
#endif

#endif
