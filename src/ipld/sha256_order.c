/* Ordering a batch by length, so that messages hashed side by side end at about the same time. */
#include "ipld/sha256_order.h"

#include "ipld/sha256_kernel.h"

/* Each count of blocks below this has a bucket of its own. Longer messages share bucket zero. */
enum {
    BUCKETS = 32
};

static size_t blocks_of(cairn_bytes message) {
    return cairn_sha256_block_count(message.size);
}

static size_t bucket_of(cairn_bytes message) {
    size_t blocks = blocks_of(message);
    return blocks < BUCKETS ? BUCKETS - blocks : 0;
}

static bool is_longest_first(const cairn_bytes *messages, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (blocks_of(messages[i]) > blocks_of(messages[i - 1])) {
            return false;
        }
    }
    return true;
}

static void sort_by_insertion(const cairn_bytes *messages, uint8_t *order, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint8_t moving = order[i];
        size_t at = i;
        for (; at > 0 && messages[order[at - 1]].size < messages[moving].size; at--) {
            order[at] = order[at - 1];
        }
        order[at] = moving;
    }
}

void cairn_sha256_order(const cairn_bytes *messages, size_t count,
                        uint8_t order[CAIRN_SHA256_WINDOW]) {
    for (size_t i = 0; i < CAIRN_SHA256_WINDOW; i++) {
        order[i] = (uint8_t)i;
    }
    if (is_longest_first(messages, count)) {
        return;
    }
    uint8_t places[BUCKETS] = {0};
    for (size_t i = 0; i < count; i++) {
        places[bucket_of(messages[i])]++;
    }
    size_t place = 0;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        size_t size = places[bucket];
        places[bucket] = (uint8_t)place;
        place += size;
    }
    for (size_t i = 0; i < count; i++) {
        order[places[bucket_of(messages[i])]++] = (uint8_t)i;
    }
    sort_by_insertion(messages, order, places[0]);
}
