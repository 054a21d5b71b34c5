/* The AVX-512 kernel's own source, built on SIMDe so that a CPU without AVX-512 can run it. */
#include "emulated_avx512.h"

#if defined(CAIRN_SHA256_X86) && defined(__GNUC__) && __has_include(<simde/x86/avx512.h>)

#include "ipld/sha256_queue.h"

#define SIMDE_NO_INLINE /* Inlined and sanitised, it compiles very slowly. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* The compiler must not emit the instructions that are being emulated. */
#undef CAIRN_TARGET
#define CAIRN_TARGET(features) __attribute__((target("ssse3")))
#define _mm256_zeroupper() ((void)0) // NOLINT: SIMDe has no stand-in for it.

static cairn_sha256_hash hash_on_simde;
#define cairn_sha256_avx512 hash_on_simde
#include "ipld/sha256_avx512.c" // NOLINT(bugprone-suspicious-include)

cairn_sha256_hash *const emulated_avx512 = hash_on_simde;

#else

cairn_sha256_hash *const emulated_avx512 = NULL;

#endif
