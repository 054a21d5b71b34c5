/* Finding stretches of one size, such as ids, by their content. */
#ifndef CAIRN_HISTORY_SEQUENCE_WINDOWS_H
#define CAIRN_HISTORY_SEQUENCE_WINDOWS_H

#include "base/index.h"

#define CAIRN_NO_WINDOW UINT32_MAX

/* Windows are known by their offsets in `data`. Start with an empty index, and free that. */
typedef struct cairn_windows {
    const uint8_t *data;
    size_t size;
    cairn_index index;
} cairn_windows;

/* The offset of the window with the same bytes as `key`, or CAIRN_NO_WINDOW. */
uint32_t cairn_windows_find(const cairn_windows *windows, const uint8_t *key);

/* Adds a window unless an equal one is there, and returns the offset of whichever is kept. The
 * index must have room. */
uint32_t cairn_windows_add(cairn_windows *windows, uint32_t offset);

/* Indexes each id of `ids`. False when there is no memory. */
bool cairn_windows_of_ids(const cairn_allocator *allocator, cairn_bytes ids,
                          cairn_windows *windows);

#endif
