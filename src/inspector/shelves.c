/* One store over all the places where an inspector's blocks may be. */
#include "inspector/shelves.h"

#include "ipld/store.h"

/* A running game makes new blocks for as long as it is watched. They may take this much more than
 * twice the world before they are dropped and the world's are made again. */
#define PASSING_ALLOWANCE ((size_t)32 << 20)

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    const cairn_inspector *self = context;
    const cairn_store *stores[] = {self->shelves.kept, self->shelves.passing, self->desc.store,
                                   self->desc.history ? cairn_history_blocks(self->desc.history)
                                                      : NULL};
    cairn_status status = CAIRN_ERROR_NOT_FOUND;
    for (size_t i = 0; i < CAIRN_COUNT(stores) && status == CAIRN_ERROR_NOT_FOUND; i++) {
        status = stores[i] ? cairn_store_get(stores[i], cid, bytes, error) : status;
    }
    return status;
}

static bool has(const cairn_store *store, const cairn_cid *cid) {
    cairn_bytes bytes;
    return store->get(store->context, cid, &bytes, NULL) == CAIRN_OK;
}

static cairn_status put_blocks(void *context, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    cairn_inspector *self = context;
    cairn_shelves *shelves = &self->shelves;
    if (!shelves->passing) {
        CAIRN_TRY(cairn_memory_store_new(&self->host.allocator, &shelves->passing, error));
    }
    for (size_t i = 0; i < count; i++) {
        if (!has(shelves->kept, &blocks[i].cid) && !has(shelves->passing, &blocks[i].cid)) {
            CAIRN_TRY(shelves->passing->put(shelves->passing->context, &blocks[i], 1, error));
            shelves->passing_size += blocks[i].bytes.size;
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_shelves_open(cairn_inspector *inspector, cairn_error *error) {
    inspector->shelves.all =
        CAIRN_DESC(cairn_store, .context = inspector, .get = get_block, .put = put_blocks);
    return cairn_memory_store_new(&inspector->host.allocator, &inspector->shelves.kept, error);
}

void cairn_shelves_close(cairn_shelves *shelves) {
    cairn_memory_store_free(shelves->kept);
    cairn_memory_store_free(shelves->passing);
}

void cairn_shelves_tidy(cairn_shelves *shelves) {
    if (shelves->passing_size > 2 * shelves->first_size + PASSING_ALLOWANCE) {
        cairn_memory_store_free(shelves->passing);
        *shelves = (cairn_shelves){.all = shelves->all, .kept = shelves->kept};
    }
}
