/* Having AddressSanitizer report the use of rows that hold no value. */
#ifndef CAIRN_ECS_POISON_H
#define CAIRN_ECS_POISON_H

#if defined(__SANITIZE_ADDRESS__)
#define CAIRN_POISONS_ROWS 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CAIRN_POISONS_ROWS 1
#endif
#endif

#ifdef CAIRN_POISONS_ROWS
#include <sanitizer/asan_interface.h>
#define CAIRN_POISON(memory, size) __asan_poison_memory_region((memory), (size))
#define CAIRN_UNPOISON(memory, size) __asan_unpoison_memory_region((memory), (size))
#else
#define CAIRN_POISON(memory, size) ((void)0)
#define CAIRN_UNPOISON(memory, size) ((void)0)
#endif

#endif
