/* Choosing the SHA-256 kernel for this CPU. */
#include "ipld/sha256_kernel.h"

/* Each counts only if the operating system also saves the registers that it uses. */
enum {
    HAS_SHA = 1,
    HAS_AVX2 = 2,
    HAS_AVX512 = 4
};

/* Best first. Two streams of SHA-NI outrun eight lanes of AVX2, so the two are never paired. */
static const cairn_sha256_kernel kernels[] = {
#ifdef CAIRN_SHA256_X86
    {"AVX-512 with SHA-NI", HAS_AVX512 | HAS_SHA, cairn_sha256_avx512, 10,
     cairn_sha256_shani_finish},
    {"SHA-NI", HAS_SHA, cairn_sha256_shani, 0, cairn_sha256_shani_finish},
    {"AVX-512", HAS_AVX512, cairn_sha256_avx512, 2, cairn_sha256_portable_finish},
    {"AVX2", HAS_AVX2, cairn_sha256_avx2, 2, cairn_sha256_portable_finish},
#endif
#ifdef CAIRN_SHA256_ARMV8
    {"ARMv8 SHA-2", HAS_SHA, cairn_sha256_armv8, 0, cairn_sha256_portable_finish},
#endif
#ifdef __wasm_simd128__
    {"WebAssembly SIMD", 0, cairn_sha256_wasm, 3, cairn_sha256_portable_finish},
#endif
    {"portable", 0, cairn_sha256_portable, 0, cairn_sha256_portable_finish},
};

#if defined(CAIRN_SHA256_X86) && defined(__GNUC__)

#include <cpuid.h>

/* CPUID traps in a virtual machine, at a cost of many hashes. The compiler's runtime has asked
 * once, XGETBV included, but older compilers have no name for the SHA extensions. */
static bool has_sha(void) {
#if __GNUC__ >= 11 || (defined(__clang__) && __clang_major__ >= 19 && !defined(__APPLE__))
    return __builtin_cpu_supports("sha");
#else
    /* AVX2 is reported in leaf 7, so a CPU with it need not be asked whether it has that leaf. */
    if (!__builtin_cpu_supports("avx2") && __get_cpuid_max(0, NULL) < 7) {
        return false;
    }
    unsigned leaf[4];
    __cpuid_count(7, 0, leaf[0], leaf[1], leaf[2], leaf[3]);
    return (leaf[1] & bit_SHA) != 0;
#endif
}

static unsigned cpu_features(void) {
    __builtin_cpu_init(); /* The caller may be a constructor that runs before the runtime's. */
    bool sha = __builtin_cpu_supports("ssse3") && has_sha();
    bool avx2 = __builtin_cpu_supports("avx2");
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
    return (sha ? HAS_SHA : 0U) | (avx2 ? HAS_AVX2 : 0U) | (avx512 ? HAS_AVX512 : 0U);
}

#elif defined(CAIRN_SHA256_X86)

#include <intrin.h>

static bool has_all(uint64_t bits, uint64_t wanted) {
    return (bits & wanted) == wanted;
}

static unsigned cpu_features(void) {
    enum {
        LEAF_1_SSSE3 = 1 << 9,
        LEAF_1_OSXSAVE = 1 << 27,
        LEAF_7_AVX2 = 1 << 5,
        LEAF_7_AVX512_F_BW = 1 << 16 | 1 << 30,
        LEAF_7_SHA = 1 << 29,
        SAVES_YMM = 0x06,
        SAVES_ZMM = 0xe6
    };
    int leaf[4];
    __cpuidex(leaf, 0, 0);
    if (leaf[0] < 7) {
        return 0;
    }
    __cpuidex(leaf, 1, 0);
    unsigned basic = (unsigned)leaf[2];
    __cpuidex(leaf, 7, 0);
    unsigned extended = (unsigned)leaf[1];
    uint64_t saved = has_all(basic, LEAF_1_OSXSAVE) ? _xgetbv(0) : 0;

    bool sha = has_all(basic, LEAF_1_SSSE3) && has_all(extended, LEAF_7_SHA);
    bool avx2 = has_all(saved, SAVES_YMM) && has_all(extended, LEAF_7_AVX2);
    bool avx512 = has_all(saved, SAVES_ZMM) && has_all(extended, LEAF_7_AVX512_F_BW);
    return (sha ? HAS_SHA : 0U) | (avx2 ? HAS_AVX2 : 0U) | (avx512 ? HAS_AVX512 : 0U);
}

#elif defined(CAIRN_SHA256_ARMV8)

#include "base/platform.h"

static unsigned cpu_features(void) {
    return cairn_platform_has_arm_sha2() ? HAS_SHA : 0U;
}

#else

static unsigned cpu_features(void) {
    return 0;
}

#endif

const cairn_sha256_kernel *cairn_sha256_kernel_at(size_t index) {
    unsigned features = cpu_features();
    for (size_t i = 0; i < CAIRN_COUNT(kernels); i++) {
        if ((kernels[i].needs & ~features) == 0 && index-- == 0) {
            return &kernels[i];
        }
    }
    return NULL;
}

const cairn_sha256_kernel *cairn_sha256_select(void) {
    return cairn_sha256_kernel_at(0);
}

const char *cairn_sha256_kernel_name(const cairn_sha256_kernel *kernel) {
    return kernel->name;
}

cairn_digest cairn_sha256(const cairn_sha256_kernel *kernel, cairn_bytes message) {
    cairn_digest digest;
    kernel->hash(kernel, &message, 1, &digest);
    return digest;
}

void cairn_sha256_batch(const cairn_sha256_kernel *kernel, const cairn_bytes *messages,
                        size_t count, cairn_digest *digests) {
    kernel->hash(kernel, messages, count, digests);
}
