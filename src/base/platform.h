/* The defaults that come from the operating system. No other file of libcairn calls it. */
#ifndef CAIRN_BASE_PLATFORM_H
#define CAIRN_BASE_PLATFORM_H

#include "cairn/core.h"

/* The default allocator's `resize`. */
void *cairn_platform_resize(void *memory, size_t size);

/* False on a platform that has no source of randomness, such as bare WebAssembly. */
bool cairn_platform_random(uint64_t *value);

#endif
