/* The AVX-512 kernel's own source, built on SIMDe so that a CPU without AVX-512 can run it. */
#ifndef CAIRN_TESTS_EMULATED_AVX512_H
#define CAIRN_TESTS_EMULATED_AVX512_H

#include "ipld/sha256_kernel.h"

/* NULL unless this is x86-64 and SIMDe is installed. */
extern cairn_sha256_hash *const emulated_avx512;

#endif
