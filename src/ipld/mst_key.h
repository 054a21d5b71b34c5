/* The two measures of a key that give a Merkle search tree its shape. */
#ifndef CAIRN_IPLD_MST_KEY_H
#define CAIRN_IPLD_MST_KEY_H

#include "ipld/sha256.h"

#include <string.h>

enum {
    CAIRN_MST_MAX_HEIGHT = 128
};

/* The height of the key that has this digest. */
static inline unsigned cairn_mst_height(const cairn_digest *digest) {
    unsigned zeroes = 0;
    while (zeroes < sizeof digest->bytes - 1 && digest->bytes[zeroes] == 0) {
        zeroes++;
    }
    unsigned byte = digest->bytes[zeroes];
    return 4 * zeroes + (byte < 0x40) + (byte < 0x10) + (byte < 0x04) + (byte == 0);
}

/* The number of bytes that two keys share at the front. */
static inline size_t cairn_mst_shared_size(cairn_bytes a, cairn_bytes b) {
    size_t limit = a.size < b.size ? a.size : b.size;
    size_t shared = 0;
    while (limit - shared >= sizeof(uint64_t) &&
           memcmp(a.data + shared, b.data + shared, sizeof(uint64_t)) == 0) {
        shared += sizeof(uint64_t);
    }
    while (shared < limit && a.data[shared] == b.data[shared]) {
        shared++;
    }
    return shared;
}

#endif
