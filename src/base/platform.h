/* The defaults that come from the operating system. No other file of libcairn calls it. */
#ifndef CAIRN_BASE_PLATFORM_H
#define CAIRN_BASE_PLATFORM_H

#include "cairn/core.h"

/* The default allocator's `resize`. */
void *cairn_platform_resize(void *memory, size_t size);

/* False on a platform that has no source of randomness, such as bare WebAssembly. */
bool cairn_platform_random(uint64_t *value);

/* On 64-bit ARM only the operating system may ask the processor what it has. */
bool cairn_platform_has_arm_sha2(void);

/* A lock with one condition to wait on. */
typedef struct cairn_monitor cairn_monitor;
typedef struct cairn_thread cairn_thread;

/* NULL without memory. */
cairn_monitor *cairn_monitor_new(const cairn_allocator *allocator);
void cairn_monitor_free(const cairn_allocator *allocator, cairn_monitor *monitor);
void cairn_monitor_enter(cairn_monitor *monitor);
void cairn_monitor_leave(cairn_monitor *monitor);
void cairn_monitor_wait(cairn_monitor *monitor);
void cairn_monitor_wake_all(cairn_monitor *monitor);

/* NULL if it could not be started, as on a platform that has none. Joining frees it. */
cairn_thread *cairn_thread_start(const cairn_allocator *allocator, void (*run)(void *context),
                                 void *context);
void cairn_thread_join(const cairn_allocator *allocator, cairn_thread *thread);

#endif
