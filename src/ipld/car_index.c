/* Finds the blocks of a CAR file where they lie.
 *
 * A depth-first reader asks for a block near the last one: the next in the file, or one a subtree
 * away when it takes a node's links in another order, as a walk in key order does. So a search goes
 * outwards through the blocks' hashes, which are packed in the order of the file and stay in the
 * cache. Only when that has cost too much in all, as it does for a shuffled file, is a hash table
 * built. Either way the work is linear in the size of the file and the number of reads. */
#include "base/error.h"
#include "base/index.h"
#include "base/memory.h"
#include "ipld/car_scan.h"

enum {
    GROUP_SIZE = 16,
    /* The groups that searches may pass over, for each block of the file. */
    SEARCH_ALLOWANCE = 32
};

#define NO_BLOCK SIZE_MAX

typedef struct group {
    uint32_t hashes[GROUP_SIZE];
} group;

struct cairn_car_index {
    cairn_store store;
    cairn_allocator allocator;
    cairn_bytes car;
    cairn_cid root;
    CAIRN_ARRAY(size_t) offsets; /* Of each section, then of the end of the file. */
    CAIRN_ARRAY(group) groups;
    size_t count;
    size_t next; /* The block after the one that was read last. */
    uint64_t groups_searched;
    cairn_index table; /* Empty until the allowance is spent. */
};

static uint32_t hash_of(const cairn_car_index *index, size_t block) {
    return index->groups.items[block / GROUP_SIZE].hashes[block % GROUP_SIZE];
}

static const uint8_t *binary_cid_of(const cairn_car_index *index, size_t block) {
    const uint8_t *length = index->car.data + index->offsets.items[block];
    while (*length >= 0x80) {
        length++;
    }
    return length + 1;
}

static bool block_has_cid(const cairn_car_index *index, size_t block, const cairn_cid *cid) {
    const uint8_t *found = binary_cid_of(index, block);
    return found[1] == cid->codec &&
           memcmp(found + CAIRN_CID_PREFIX_SIZE, cid->digest, sizeof cid->digest) == 0;
}

/* ---- Searching outwards ---- */

static inline size_t search_group(const cairn_car_index *index, size_t number, const cairn_cid *cid,
                                  uint32_t hash) {
    /* With no early exit, compilers make a few vector instructions of this. */
    const uint32_t *hashes = index->groups.items[number].hashes;
    uint32_t matches = 0;
    for (size_t i = 0; i < GROUP_SIZE; i++) {
        matches += hashes[i] == hash;
    }
    for (size_t i = 0; matches && i < GROUP_SIZE; i++) {
        size_t block = number * GROUP_SIZE + i;
        if (hashes[i] == hash && block < index->count && block_has_cid(index, block, cid)) {
            return block;
        }
    }
    return NO_BLOCK;
}

static size_t search_outwards(cairn_car_index *index, const cairn_cid *cid, uint32_t hash) {
    size_t up = index->next / GROUP_SIZE;
    size_t down = up;
    size_t block = NO_BLOCK;
    while (block == NO_BLOCK && (up < index->groups.count || down > 0)) {
        if (up < index->groups.count) {
            block = search_group(index, up++, cid, hash);
        }
        if (block == NO_BLOCK && down > 0) {
            block = search_group(index, --down, cid, hash);
        }
    }
    index->groups_searched += up - down;
    return block;
}

/* ---- The hash table ---- */

static size_t search_table(const cairn_car_index *index, const cairn_cid *cid, uint32_t hash) {
    cairn_index_search search = cairn_index_find(&index->table, hash);
    for (uint32_t block; cairn_index_next(&index->table, &search, &block);) {
        if (block_has_cid(index, block, cid)) {
            return block;
        }
    }
    return NO_BLOCK;
}

static bool build_table(cairn_car_index *index) {
    if (!cairn_index_reserve(&index->allocator, &index->table, index->count)) {
        return false;
    }
    for (size_t block = 0; block < index->count; block++) {
        if (block + GROUP_SIZE < index->count) {
            cairn_index_prefetch(&index->table, hash_of(index, block + GROUP_SIZE));
        }
        /* Repeats stay out, since a long run of equal hashes would make probing quadratic. */
        cairn_cid cid = cairn_cid_at(binary_cid_of(index, block));
        uint32_t hash = hash_of(index, block);
        if (search_table(index, &cid, hash) == NO_BLOCK) {
            (void)cairn_index_add(&index->allocator, &index->table, hash, (uint32_t)block);
        }
    }
    return true;
}

/* ---- The store ---- */

static size_t find_block(cairn_car_index *index, const cairn_cid *cid) {
    uint32_t hash = cairn_cid_hash(cid);
    if (index->next < index->count && hash_of(index, index->next) == hash &&
        block_has_cid(index, index->next, cid)) {
        return index->next;
    }
    return index->table.count ? search_table(index, cid, hash) : search_outwards(index, cid, hash);
}

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes) {
    cairn_car_index *index = context;
    if (!index->table.count && index->groups_searched > (uint64_t)index->count * SEARCH_ALLOWANCE &&
        !build_table(index)) {
        return CAIRN_ERROR_MEMORY;
    }
    size_t block = find_block(index, cid);
    if (block == NO_BLOCK) {
        return CAIRN_ERROR_NOT_FOUND;
    }
    index->next = block + 1;
    const uint8_t *start = binary_cid_of(index, block) + CAIRN_CID_SIZE;
    const uint8_t *end = index->car.data + index->offsets.items[block + 1];
    *bytes = cairn_bytes_at(start, (size_t)(end - start));
    return CAIRN_OK;
}

/* ---- Opening ---- */

static cairn_status add_batch(cairn_car_index *index, const cairn_car_scan *scan,
                              cairn_error *error) {
    if (index->count + scan->count > INT32_MAX) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "CAR file has more than %d blocks", INT32_MAX);
    }
    if (!CAIRN_RESERVE(&index->allocator, &index->offsets, scan->count) ||
        !CAIRN_RESERVE(&index->allocator, &index->groups, scan->count / GROUP_SIZE + 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < scan->count; i++, index->count++) {
        cairn_bytes block = scan->blocks[i];
        cairn_cid cid = cairn_car_block_cid(block);
        if (index->count % GROUP_SIZE == 0) {
            index->groups.items[index->groups.count++] = (group){{0}};
        }
        index->groups.items[index->count / GROUP_SIZE].hashes[index->count % GROUP_SIZE] =
            cairn_cid_hash(&cid);
        index->offsets.items[index->offsets.count++] =
            (size_t)(block.data + block.size - index->car.data);
    }
    return CAIRN_OK;
}

static cairn_status add_blocks(cairn_car_index *index, cairn_car_scan *scan, cairn_error *error) {
    if (!CAIRN_PUSH(&index->allocator, &index->offsets, scan->at)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    while (!cairn_car_scan_is_done(scan)) {
        CAIRN_TRY(cairn_car_scan_next(scan, error));
        CAIRN_TRY(add_batch(index, scan, error));
    }
    return CAIRN_OK;
}

cairn_status cairn_car_index_open(const cairn_allocator *allocator, cairn_bytes car,
                                  cairn_car_damage_fn *on_damage, void *context,
                                  cairn_car_index **index, cairn_error *error) {
    *index = NULL;
    cairn_car_scan scan = {
        .car = car, .kernel = cairn_sha256_select(), .on_damage = on_damage, .context = context};
    cairn_cid root = {0};
    CAIRN_TRY(cairn_car_scan_header(&scan, &root, error));
    cairn_car_index *made = cairn_allocate(allocator, 1, sizeof *made);
    if (!made) {
        return CAIRN_FAIL_MEMORY(error);
    }
    *made = (cairn_car_index){.store = CAIRN_DESC(cairn_store, .context = made, .get = get_block),
                              .allocator = allocator ? *allocator : (cairn_allocator){0},
                              .car = car,
                              .root = root};
    cairn_status status = add_blocks(made, &scan, error);
    if (status != CAIRN_OK) {
        cairn_car_index_free(made);
        return status;
    }
    *index = made;
    return CAIRN_OK;
}

void cairn_car_index_free(cairn_car_index *index) {
    if (!index) {
        return;
    }
    cairn_allocator allocator = index->allocator;
    cairn_deallocate(&allocator, index->offsets.items);
    cairn_deallocate(&allocator, index->groups.items);
    cairn_index_free(&allocator, &index->table);
    cairn_deallocate(&allocator, index);
}

cairn_cid cairn_car_index_root(const cairn_car_index *index) {
    return index->root;
}

size_t cairn_car_index_block_count(const cairn_car_index *index) {
    return index->count;
}

const cairn_store *cairn_car_index_store(cairn_car_index *index) {
    return &index->store;
}
