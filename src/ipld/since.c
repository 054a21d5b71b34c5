/* Finding the blocks that one root leads to and another does not.
 *
 * Both are walked breadth first, in step, and neither goes on below a block that both have met. So
 * the work follows the difference, even where it has shifted a subtree by a level or two. */
#include "base/index.h"
#include "base/memory.h"
#include "ipld/cbor.h"
#include "ipld/cid.h"
#include "ipld/store.h"

enum {
    BEFORE = 1,
    AFTER = 2,
    BOTH = BEFORE | AFTER
};

typedef struct met_block {
    cairn_cid cid;
    uint8_t sides;
    uint32_t parent; /* The block that it was first met in. A root is its own. */
} met_block;

typedef struct twin_walk {
    cairn_store source;
    const cairn_allocator *allocator;
    cairn_error *error;
    CAIRN_ARRAY(met_block) blocks; /* Also the queue. */
    cairn_index by_cid;
} twin_walk;

static cairn_status meet(twin_walk *walk, const cairn_cid *cid, uint8_t side, uint32_t parent) {
    cairn_index_search search = cairn_index_find(&walk->by_cid, cairn_cid_hash(cid));
    for (uint32_t item; cairn_index_next(&walk->by_cid, &search, &item);) {
        if (cairn_cid_equal(&walk->blocks.items[item].cid, cid)) {
            walk->blocks.items[item].sides |= side;
            return CAIRN_OK;
        }
    }
    uint32_t item = (uint32_t)walk->blocks.count;
    return CAIRN_PUSH(walk->allocator, &walk->blocks, (met_block){*cid, side, parent}) &&
                   cairn_index_add(walk->allocator, &walk->by_cid, cairn_cid_hash(cid), item)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(walk->error);
}

static bool is_shared(const twin_walk *walk, uint32_t item) {
    met_block *blocks = walk->blocks.items;
    uint32_t above = item;
    while (blocks[above].sides != BOTH && blocks[above].parent != above) {
        above = blocks[above].parent;
    }
    return blocks[above].sides == BOTH;
}

static cairn_status follow_links(twin_walk *walk, uint32_t item) {
    met_block block = walk->blocks.items[item];
    cairn_bytes bytes;
    CAIRN_TRY(cairn_store_fetch(&walk->source, &block.cid, &bytes, walk->error));
    cairn_cursor in = cairn_cursor_over(bytes, walk->error);
    for (cairn_cid link; cairn_cbor_next_link(&in, &link);) {
        CAIRN_TRY(meet(walk, &link, block.sides, item));
    }
    if (in.status != CAIRN_OK) {
        cairn_error_in_cid(walk->error, &block.cid);
    }
    return in.status;
}

static cairn_status copy_new(twin_walk *walk, const cairn_cid *before, const cairn_cid *after,
                             const cairn_store *target) {
    CAIRN_TRY(meet(walk, before, BEFORE, 0));
    CAIRN_TRY(meet(walk, after, AFTER, 1));
    for (uint32_t item = 0; item < walk->blocks.count; item++) {
        if (walk->blocks.items[item].cid.codec == CAIRN_CODEC_DAG_CBOR && !is_shared(walk, item)) {
            CAIRN_TRY(follow_links(walk, item));
        }
    }
    for (uint32_t item = 0; item < walk->blocks.count; item++) {
        cairn_block block = {.cid = walk->blocks.items[item].cid};
        if (walk->blocks.items[item].sides == AFTER && !is_shared(walk, item)) {
            CAIRN_TRY(cairn_store_fetch(&walk->source, &block.cid, &block.bytes, walk->error));
            CAIRN_TRY(cairn_store_put(target, &block, 1, walk->error));
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_blocks_since(const cairn_store *store, const cairn_cid *before,
                                const cairn_cid *after, const cairn_allocator *allocator,
                                const cairn_store *target, cairn_error *error) {
    twin_walk walk = {.allocator = allocator, .error = error};
    cairn_store receiver;
    CAIRN_TRY(cairn_store_for_reading(store, &walk.source, error));
    CAIRN_TRY(cairn_store_for_writing(target, &receiver, error));
    if (!before || !after) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "a root is NULL");
    }
    cairn_status status = copy_new(&walk, before, after, &receiver);
    cairn_index_free(allocator, &walk.by_cid);
    cairn_deallocate(allocator, walk.blocks.items);
    return status;
}
