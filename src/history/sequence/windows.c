/* Finding stretches of one size by their content. */
#include "history/sequence/windows.h"

#include "base/bytes.h"
#include "base/hash.h"

static uint32_t hash_of(const cairn_windows *windows, const uint8_t *key) {
    return cairn_hash_bytes(0, cairn_bytes_at(key, windows->size));
}

static uint32_t find(const cairn_windows *windows, const uint8_t *key, uint32_t hash) {
    cairn_index_search search = cairn_index_find(&windows->index, hash);
    for (uint32_t offset; cairn_index_next(&windows->index, &search, &offset);) {
        if (memcmp(windows->data + offset, key, windows->size) == 0) {
            return offset;
        }
    }
    return CAIRN_NO_WINDOW;
}

uint32_t cairn_windows_find(const cairn_windows *windows, const uint8_t *key) {
    return find(windows, key, hash_of(windows, key));
}

uint32_t cairn_windows_add(cairn_windows *windows, uint32_t offset) {
    uint32_t hash = hash_of(windows, windows->data + offset);
    uint32_t found = find(windows, windows->data + offset, hash);
    if (found != CAIRN_NO_WINDOW) {
        return found;
    }
    (void)cairn_index_add(NULL, &windows->index, hash, offset);
    return offset;
}

bool cairn_windows_of_ids(const cairn_allocator *allocator, cairn_bytes ids,
                          cairn_windows *windows) {
    *windows = (cairn_windows){.data = ids.data, .size = sizeof(cairn_id)};
    if (!cairn_index_reserve(allocator, &windows->index, ids.size / sizeof(cairn_id))) {
        return false;
    }
    for (size_t at = 0; at < ids.size; at += sizeof(cairn_id)) {
        (void)cairn_windows_add(windows, (uint32_t)at);
    }
    return true;
}
