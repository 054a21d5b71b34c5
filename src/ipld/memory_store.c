/* A store that keeps each block once, packed into large chunks of memory. */
#include "base/error.h"
#include "base/index.h"
#include "base/memory.h"
#include "ipld/block_reader.h"
#include "ipld/cid.h"
#include "ipld/prefetch.h"
#include "ipld/store.h"

/* An item of the index is the place of a record: a chunk's number above an offset in units. A read
 * so costs two cache misses, where a table of pointers between them would make it three. Chunks
 * grow large enough to be given huge pages, which spares a third in the page tables; but not where
 * addresses are scarce, and such chunks would leave gaps. */
enum {
    UNIT = 16,
    OFFSET_BITS = SIZE_MAX > UINT32_MAX ? 20 : 16,
    MAX_CHUNK_SIZE = UNIT << OFFSET_BITS,
    MIN_CHUNK_SIZE = 4096,
    MAX_CHUNK_COUNT = UINT32_MAX >> OFFSET_BITS,
    PREFETCH_DISTANCE = 16,
    PREFETCHED_SIZE = 2048,
    USUAL_RECORD_SIZE = 512 /* Prefetched before the size is known, so a chunk has this to spare. */
};

typedef struct record {
    uint32_t size;
    cairn_cid cid;
    uint8_t bytes[];
} record;

typedef struct memory_store {
    cairn_store store;
    cairn_allocator allocator;
    cairn_index index;
    CAIRN_ARRAY(uint8_t *) chunks;
    size_t chunk_size; /* Of the last chunk, as is `chunk_used`. */
    size_t chunk_used;
} memory_store;

static record *record_at(const memory_store *memory, uint32_t place) {
    size_t offset = (size_t)(place & ((1U << OFFSET_BITS) - 1)) * UNIT;
    return (record *)(void *)(memory->chunks.items[place >> OFFSET_BITS] + offset);
}

static const record *find_record(const memory_store *memory, const cairn_cid *cid) {
    cairn_index_search search = cairn_index_find(&memory->index, cairn_cid_hash(cid));
    for (uint32_t place; cairn_index_next(&memory->index, &search, &place);) {
        const record *found = record_at(memory, place);
        if (cairn_cid_equal(&found->cid, cid)) {
            return found;
        }
    }
    return NULL;
}

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    const record *found = find_record(context, cid);
    if (!found) {
        return cairn_fail_missing(error, cid);
    }
    *bytes = cairn_bytes_at(found->bytes, found->size);
    cairn_prefetch_range(*bytes, 0, PREFETCHED_SIZE);
    return CAIRN_OK;
}

static uint32_t hash_of(const cairn_digest *digest) {
    cairn_cid cid = cairn_cid_from_digest(digest);
    return cairn_cid_hash(&cid);
}

void cairn_memory_store_prefetch(const cairn_store *store, const cairn_digest *const *digests,
                                 size_t count) {
    const memory_store *memory = store->context;
    for (size_t i = 0; i < count; i++) {
        cairn_index_prefetch(&memory->index, hash_of(digests[i]));
    }
    for (size_t i = 0; i < count; i++) {
        cairn_index_search search = cairn_index_find(&memory->index, hash_of(digests[i]));
        uint32_t place;
        if (cairn_index_next(&memory->index, &search, &place)) {
            cairn_prefetch_range(cairn_bytes_at(record_at(memory, place), USUAL_RECORD_SIZE), 0,
                                 USUAL_RECORD_SIZE);
        }
    }
}

bool cairn_store_is_in_memory(const cairn_store *store) {
    return store->get == get_block;
}

/* A record that is larger than MAX_CHUNK_SIZE fills its chunk, so every offset fits its bits. */
static bool add_chunk(memory_store *memory, size_t needed) {
    size_t size = memory->chunk_size < MAX_CHUNK_SIZE / 2 ? memory->chunk_size * 2 : MAX_CHUNK_SIZE;
    size = size < MIN_CHUNK_SIZE ? MIN_CHUNK_SIZE : size;
    size = size < needed ? needed : size;
    if (memory->chunks.count == MAX_CHUNK_COUNT ||
        !CAIRN_RESERVE(&memory->allocator, &memory->chunks, 1)) {
        return false;
    }
    uint8_t *chunk = cairn_allocate(&memory->allocator, size + USUAL_RECORD_SIZE, 1);
    if (!chunk) {
        return false;
    }
    memory->chunks.items[memory->chunks.count++] = chunk;
    memory->chunk_size = size;
    memory->chunk_used = 0;
    return true;
}

static cairn_status add_block(memory_store *memory, const cairn_block *block, cairn_error *error) {
    if (block->bytes.size > CAIRN_MAX_BLOCK_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a block is larger than 256 MiB");
    }
    size_t size = (sizeof(record) + block->bytes.size + UNIT - 1) / UNIT * UNIT;
    if (memory->chunk_size - memory->chunk_used < size && !add_chunk(memory, size)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    uint32_t place =
        (uint32_t)((memory->chunks.count - 1) << OFFSET_BITS | memory->chunk_used / UNIT);
    if (!cairn_index_add(&memory->allocator, &memory->index, cairn_cid_hash(&block->cid), place)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    memory->chunk_used += size;
    record *added = record_at(memory, place);
    added->size = (uint32_t)block->bytes.size;
    added->cid = block->cid;
    if (block->bytes.size) {
        memcpy(added->bytes, block->bytes.data, block->bytes.size);
    }
    return CAIRN_OK;
}

static cairn_status put_blocks(void *context, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    memory_store *memory = context;
    size_t prefetched = 0;
    for (size_t i = 0; i < count; i++) {
        for (; prefetched < count && prefetched < i + PREFETCH_DISTANCE; prefetched++) {
            cairn_index_prefetch(&memory->index, cairn_cid_hash(&blocks[prefetched].cid));
        }
        if (!find_record(memory, &blocks[i].cid)) {
            CAIRN_TRY(add_block(memory, &blocks[i], error));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_memory_store_new(const cairn_allocator *allocator, cairn_store **store,
                                    cairn_error *error) {
    *store = NULL;
    memory_store *memory = cairn_allocate_zeroed(allocator, 1, sizeof *memory);
    if (!memory) {
        return CAIRN_FAIL_MEMORY(error);
    }
    if (allocator) {
        memory->allocator = *allocator;
    }
    memory->store = CAIRN_DESC(cairn_store, .context = memory, .get = get_block, .put = put_blocks);
    *store = &memory->store;
    return CAIRN_OK;
}

void cairn_memory_store_free(cairn_store *store) {
    if (!store) {
        return;
    }
    memory_store *memory = store->context;
    cairn_allocator allocator = memory->allocator;
    for (size_t i = 0; i < memory->chunks.count; i++) {
        cairn_deallocate(&allocator, memory->chunks.items[i]);
    }
    cairn_deallocate(&allocator, (void *)memory->chunks.items);
    cairn_index_free(&allocator, &memory->index);
    cairn_deallocate(&allocator, memory);
}
