/* Between stable ids and the integers that a manifest's `id` column has. */
#include "formats/table/numbers.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "base/index.h"
#include "cairn/blocks.h"

enum {
    HALF = sizeof(cairn_id) / 2,
    IMPORT_MARK = 0x6175726f, /* "auro" */
    LEAST_RANGE = 1024
};

cairn_id cairn_namespace_of(cairn_bytes name) {
    cairn_id id = {{0}};
    memcpy(id.bytes, cairn_cid_of(CAIRN_CODEC_RAW, name.size ? name : cairn_text("")).digest, HALF);
    return id;
}

cairn_id cairn_id_import(const cairn_id *namespace_id, uint32_t number) {
    cairn_id id = *namespace_id;
    cairn_store_big_endian(id.bytes + HALF, (uint64_t)IMPORT_MARK << 32 | number);
    return id;
}

/* False if another item has the number. The index has room. */
static bool take(cairn_index *taken, const uint32_t *numbers, size_t item, uint32_t number) {
    uint32_t hash = cairn_hash_integer(number);
    cairn_index_search search = cairn_index_find(taken, hash);
    for (uint32_t other; cairn_index_next(taken, &search, &other);) {
        if (numbers[other] == number) {
            return false;
        }
    }
    return cairn_index_add(NULL, taken, hash, (uint32_t)item);
}

static bool has_own(const cairn_index *taken, const uint32_t *numbers, size_t item) {
    cairn_index_search search = cairn_index_find(taken, cairn_hash_integer(numbers[item]));
    for (uint32_t other; cairn_index_next(taken, &search, &other);) {
        if (other == item) {
            return true;
        }
    }
    return false;
}

bool cairn_numbers_assign(const cairn_allocator *allocator, const cairn_id *ids, size_t stride,
                          size_t count, uint32_t *numbers) {
    cairn_index taken = {0};
    if (count > INT32_MAX || !cairn_index_reserve(allocator, &taken, count)) {
        return false;
    }
    const uint8_t *id = ids->bytes;
    for (size_t i = 0; i < count; i++) {
        uint64_t low = cairn_load_big_endian(id + (i * stride) + HALF);
        numbers[i] = (uint32_t)low;
        (void)(low >> 32 == IMPORT_MARK && take(&taken, numbers, i, numbers[i]));
    }
    /* bevy_archive makes room for every number up to the greatest, so they are kept small. */
    uint64_t range = LEAST_RANGE;
    while (range < 2 * (uint64_t)count) {
        range *= 2;
    }
    for (size_t i = 0; i < count; i++) {
        if (has_own(&taken, numbers, i)) {
            continue;
        }
        cairn_cid hash =
            cairn_cid_of(CAIRN_CODEC_RAW, cairn_bytes_at(id + (i * stride), sizeof *ids));
        uint64_t number = cairn_load_big_endian(hash.digest) % range;
        while (!take(&taken, numbers, i, (uint32_t)number)) {
            number = (number * 5 + 1) % range;
        }
        numbers[i] = (uint32_t)number;
    }
    cairn_index_free(allocator, &taken);
    return true;
}
