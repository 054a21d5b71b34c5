/* The defaults that come from the operating system. */

#if defined(__linux__) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE
#elif defined(_WIN32) && !defined(_CRT_RAND_S)
#define _CRT_RAND_S
#endif

#include "base/platform.h"

#include <stdlib.h>

#if defined(__linux__)
#include <errno.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>
#endif

#define HUGE_PAGE_THRESHOLD ((size_t)4 << 20)

/* Touching fresh memory costs a fault per page, so large allocations ask for large pages. */
static void advise_huge_pages(void *memory) {
#if defined(__linux__) && defined(MADV_HUGEPAGE)
    /* Advice for part of a mapping splits it, after which realloc must copy where it could have
     * remapped. The range therefore covers every page that the allocation touches. */
    size_t offset = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)memory - offset, offset + malloc_usable_size(memory), MADV_HUGEPAGE);
#else
    (void)memory;
#endif
}

void *cairn_platform_resize(void *memory, size_t size) {
    if (size == 0) {
        free(memory);
        return NULL;
    }
    void *resized = realloc(memory, size);
    if (resized && size >= HUGE_PAGE_THRESHOLD) {
        advise_huge_pages(resized);
    }
    return resized;
}

bool cairn_platform_random(uint64_t *value) {
#if defined(__linux__)
    ssize_t size;
    do {
        size = getrandom(value, sizeof *value, 0);
    } while (size < 0 && errno == EINTR);
    return size == (ssize_t)sizeof *value;
#elif defined(__APPLE__) || defined(__FreeBSD__) || defined(__NetBSD__) || defined(__OpenBSD__) || \
    defined(__DragonFly__)
    arc4random_buf(value, sizeof *value);
    return true;
#elif defined(_WIN32)
    unsigned int high;
    unsigned int low;
    if (rand_s(&high) != 0 || rand_s(&low) != 0) {
        return false;
    }
    *value = (uint64_t)high << 32 | low;
    return true;
#else
    (void)value;
    return false;
#endif
}
