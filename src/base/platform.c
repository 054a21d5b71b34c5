/* The defaults that come from the operating system. */

#if defined(__linux__) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE
#elif defined(_WIN32) && !defined(_CRT_RAND_S)
#define _CRT_RAND_S
#endif

#include "base/platform.h"

#include "base/memory.h"

#include <stdlib.h>

#if defined(__linux__)
#include <errno.h>
#include <malloc.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>
#endif

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#elif (defined(__unix__) || defined(__APPLE__)) && !defined(__wasm__)
#define HAS_PTHREADS
#include <pthread.h>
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

bool cairn_platform_has_arm_sha2(void) {
#if defined(__ARM_FEATURE_SHA2)
    return true;
#elif defined(__linux__) && defined(__aarch64__)
    return (getauxval(AT_HWCAP) & 1U << 6) != 0; /* HWCAP_SHA2, which not every C library names. */
#elif defined(_WIN32)
    return IsProcessorFeaturePresent(PF_ARM_V8_CRYPTO_INSTRUCTIONS_AVAILABLE);
#else
    return false;
#endif
}

/* ---- Threads ---- */

struct cairn_monitor {
#if defined(_WIN32)
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
#elif defined(HAS_PTHREADS)
    pthread_mutex_t lock;
    pthread_cond_t condition;
#else
    char unused;
#endif
};

struct cairn_thread {
    void (*run)(void *context);
    void *context;
#if defined(_WIN32)
    HANDLE handle;
#elif defined(HAS_PTHREADS)
    pthread_t handle;
#endif
};

#if defined(_WIN32)
#define ON_THREADS(windows, posix) (void)(windows)
#elif defined(HAS_PTHREADS)
#define ON_THREADS(windows, posix) (void)(posix)
#else
#define ON_THREADS(windows, posix) (void)0
#endif

cairn_monitor *cairn_monitor_new(const cairn_allocator *allocator) {
    /* All zero is a fresh lock and condition on Windows. */
    cairn_monitor *monitor = cairn_allocate_zeroed(allocator, 1, sizeof *monitor);
#if defined(HAS_PTHREADS)
    bool has_lock = monitor && pthread_mutex_init(&monitor->lock, NULL) == 0;
    if (has_lock && pthread_cond_init(&monitor->condition, NULL) == 0) {
        return monitor;
    }
    if (has_lock) {
        (void)pthread_mutex_destroy(&monitor->lock);
    }
    cairn_deallocate(allocator, monitor);
    return NULL;
#else
    return monitor;
#endif
}

void cairn_monitor_free(const cairn_allocator *allocator, cairn_monitor *monitor) {
    ON_THREADS(0, pthread_cond_destroy(&monitor->condition));
    ON_THREADS(0, pthread_mutex_destroy(&monitor->lock));
    cairn_deallocate(allocator, monitor);
}

void cairn_monitor_enter(cairn_monitor *monitor) {
    (void)monitor;
    ON_THREADS(AcquireSRWLockExclusive(&monitor->lock), pthread_mutex_lock(&monitor->lock));
}

void cairn_monitor_leave(cairn_monitor *monitor) {
    (void)monitor;
    ON_THREADS(ReleaseSRWLockExclusive(&monitor->lock), pthread_mutex_unlock(&monitor->lock));
}

void cairn_monitor_wait(cairn_monitor *monitor) {
    (void)monitor;
    ON_THREADS(SleepConditionVariableSRW(&monitor->condition, &monitor->lock, INFINITE, 0),
               pthread_cond_wait(&monitor->condition, &monitor->lock));
}

void cairn_monitor_wake_all(cairn_monitor *monitor) {
    (void)monitor;
    ON_THREADS(WakeAllConditionVariable(&monitor->condition),
               pthread_cond_broadcast(&monitor->condition));
}

#if defined(_WIN32)
static DWORD WINAPI run_thread(void *context) {
    const cairn_thread *thread = context;
    thread->run(thread->context);
    return 0;
}

static bool start_thread(cairn_thread *thread) {
    thread->handle = CreateThread(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle != NULL;
}
#elif defined(HAS_PTHREADS)
static void *run_thread(void *context) {
    const cairn_thread *thread = context;
    thread->run(thread->context);
    return NULL;
}

static bool start_thread(cairn_thread *thread) {
    return pthread_create(&thread->handle, NULL, run_thread, thread) == 0;
}
#else
static bool start_thread(cairn_thread *thread) {
    (void)thread;
    return false;
}
#endif

cairn_thread *cairn_thread_start(const cairn_allocator *allocator, void (*run)(void *context),
                                 void *context) {
    cairn_thread *thread = cairn_allocate(allocator, 1, sizeof *thread);
    if (thread) {
        thread->run = run;
        thread->context = context;
    }
    if (thread && !start_thread(thread)) {
        cairn_deallocate(allocator, thread);
        return NULL;
    }
    return thread;
}

void cairn_thread_join(const cairn_allocator *allocator, cairn_thread *thread) {
    ON_THREADS(WaitForSingleObject(thread->handle, INFINITE), pthread_join(thread->handle, NULL));
    ON_THREADS(CloseHandle(thread->handle), 0);
    cairn_deallocate(allocator, thread);
}
