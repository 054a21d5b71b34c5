/* Finds the blocks of a CAR file where they lie.
 *
 * A depth-first reader asks for a block near the last one: the next in the file, or one a subtree
 * away when it takes a node's links in another order, as a walk in key order does. So a search goes
 * outwards through the blocks' fingerprints, which are packed in the order of the file and stay in
 * the cache. Only when that has cost too much in all, as it does for a shuffled file, is a hash
 * table built. Either way the work is linear in the size of the file and the number of reads. */
#include "base/error.h"
#include "base/index.h"
#include "base/memory.h"
#include "ipld/car_scan.h"
#include "ipld/prefetch.h"

enum {
    GROUP_SIZE = 32,
    /* The groups and false matches that searches may pass over, for each block of the file. */
    SEARCH_ALLOWANCE = 16,
    WINDOW_SIZE = 4096,
    WARM_WINDOWS = 64
};

#define NO_BLOCK SIZE_MAX

typedef struct group {
    uint16_t fingerprints[GROUP_SIZE];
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
    uint64_t search_cost;
    size_t warm[WARM_WINDOWS]; /* The numbers of windows that were prefetched lately. */
    cairn_index table;         /* Empty until the allowance is spent. */
};

static uint16_t fingerprint_of(const cairn_cid *cid) {
    return (uint16_t)cairn_cid_hash(cid);
}

static uint16_t *fingerprint_at(const cairn_car_index *index, size_t block) {
    return &index->groups.items[block / GROUP_SIZE].fingerprints[block % GROUP_SIZE];
}

static const uint8_t *binary_cid_of(const cairn_car_index *index, size_t block) {
    const uint8_t *length = index->car.data + index->offsets.items[block];
    while (*length >= 0x80) {
        length++;
    }
    return length + 1;
}

static inline bool block_has_cid(const cairn_car_index *index, size_t block, const cairn_cid *cid) {
    const uint8_t *found = binary_cid_of(index, block);
    return found[1] == cid->codec &&
           memcmp(found + CAIRN_CID_PREFIX_SIZE, cid->digest, sizeof cid->digest) == 0;
}

/* ---- Searching outwards ---- */

static inline size_t search_group(cairn_car_index *index, size_t number, const cairn_cid *cid,
                                  uint16_t wanted) {
    /* With no early exit, compilers make a few vector instructions of this. */
    const uint16_t *fingerprints = index->groups.items[number].fingerprints;
    int16_t end = 0;
    for (int i = 0; i < GROUP_SIZE; i++) {
        int16_t match = (int16_t)(-(fingerprints[i] == wanted) & (i + 1));
        end = (int16_t)(match > end ? match : end);
    }
    for (size_t i = (size_t)end; i-- > 0;) {
        size_t block = number * GROUP_SIZE + i;
        if (fingerprints[i] != wanted || block >= index->count) {
            continue;
        }
        if (block_has_cid(index, block, cid)) {
            return block;
        }
        index->search_cost++;
    }
    return NO_BLOCK;
}

static size_t search_outwards(cairn_car_index *index, const cairn_cid *cid) {
    uint16_t wanted = fingerprint_of(cid);
    if (index->next < index->count && *fingerprint_at(index, index->next) == wanted &&
        block_has_cid(index, index->next, cid)) {
        return index->next;
    }
    size_t up = index->next / GROUP_SIZE;
    size_t down = up;
    size_t block = NO_BLOCK;
    while (block == NO_BLOCK && (up < index->groups.count || down > 0)) {
        if (up < index->groups.count) {
            block = search_group(index, up++, cid, wanted);
        }
        if (block == NO_BLOCK && down > 0) {
            block = search_group(index, --down, cid, wanted);
        }
    }
    index->search_cost += up - down;
    return block;
}

/* ---- The hash table ---- */

static size_t search_table(const cairn_car_index *index, const cairn_cid *cid) {
    cairn_index_search search = cairn_index_find(&index->table, cairn_cid_hash(cid));
    for (uint32_t block; cairn_index_next(&index->table, &search, &block);) {
        if (block_has_cid(index, block, cid)) {
            return block;
        }
    }
    return NO_BLOCK;
}

static void add_to_table(cairn_car_index *index, size_t first, size_t count) {
    cairn_cid cids[GROUP_SIZE];
    for (size_t i = 0; i < count; i++) {
        cids[i] = cairn_cid_at(binary_cid_of(index, first + i));
        cairn_index_prefetch(&index->table, cairn_cid_hash(&cids[i]));
    }
    for (size_t i = 0; i < count; i++) {
        /* Repeats stay out, since a long run of equal hashes would make probing quadratic. */
        if (search_table(index, &cids[i]) == NO_BLOCK) {
            (void)cairn_index_add(&index->allocator, &index->table, cairn_cid_hash(&cids[i]),
                                  (uint32_t)(first + i));
        }
    }
}

static bool build_table(cairn_car_index *index) {
    if (!cairn_index_reserve(&index->allocator, &index->table, index->count)) {
        return false;
    }
    for (size_t first = 0; first < index->count; first += GROUP_SIZE) {
        size_t left = index->count - first;
        add_to_table(index, first, left < GROUP_SIZE ? left : GROUP_SIZE);
    }
    return true;
}

/* ---- The store ---- */

/* The CPU's own prefetcher cannot follow a reader that hops about, so the first read in a window of
 * the file brings in all of it. */
static void warm_window(cairn_car_index *index, size_t offset) {
    size_t window = offset / WINDOW_SIZE;
    if (index->warm[window % WARM_WINDOWS] != window) {
        index->warm[window % WARM_WINDOWS] = window;
        cairn_prefetch_range(index->car, window * WINDOW_SIZE, (window + 1) * WINDOW_SIZE);
    }
}

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    (void)error;
    cairn_car_index *index = context;
    if (!index->table.count && index->search_cost > (uint64_t)index->count * SEARCH_ALLOWANCE &&
        !build_table(index)) {
        return CAIRN_ERROR_MEMORY;
    }
    size_t block = index->table.count ? search_table(index, cid) : search_outwards(index, cid);
    if (block == NO_BLOCK) {
        return CAIRN_ERROR_NOT_FOUND;
    }
    index->next = block + 1;
    if (!index->table.count) {
        warm_window(index, index->offsets.items[block]);
        warm_window(index, index->offsets.items[block] + WINDOW_SIZE);
    }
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
        *fingerprint_at(index, index->count) = fingerprint_of(&cid);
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
