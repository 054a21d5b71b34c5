/* Keeps the blocks and layouts of a merge or a history. */
#include "history/state/space.h"

#include "ipld/cid.h"
#include "ipld/store.h"
#include "schema/record.h"

static cairn_status put_blocks(void *context, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    cairn_space *space = context;
    const cairn_block *large = NULL;
    for (size_t i = 0; i < count; i++) {
        space->growth += sizeof blocks[i] + blocks[i].bytes.size;
        large = blocks[i].bytes.size >= CAIRN_LARGE_BLOCK ? &blocks[i] : large;
    }
    CAIRN_TRY(space->own->put(space->own->context, blocks, count, error));
    if (!large) {
        return CAIRN_OK;
    }
    space->large.cid = large->cid;
    return space->own->get(space->own->context, &large->cid, &space->large.bytes, error);
}

static cairn_status get_block(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                              cairn_error *error) {
    cairn_space *space = context;
    cairn_status status = space->own->get(space->own->context, cid, bytes, error);
    if (status != CAIRN_ERROR_NOT_FOUND || !space->outer.get) {
        return status;
    }
    cairn_block block = {.cid = *cid};
    CAIRN_TRY(cairn_store_fetch(&space->outer, cid, &block.bytes, error));
    CAIRN_TRY(put_blocks(space, &block, 1, error));
    return space->own->get(space->own->context, cid, bytes, error);
}

static cairn_id named(const cairn_id *parent, const char *name) {
    return cairn_id_derive(parent, cairn_text(name), 0);
}

static cairn_merge_ids derive_ids(const cairn_known_ids *known) {
    cairn_id flecs = named(NULL, "flecs");
    cairn_id core = named(&flecs, "core");
    cairn_id sync = named(NULL, "sync");
    return (cairn_merge_ids){.sync = sync,
                             .conflicts = named(&sync, "Conflicts"),
                             .exclusive = named(&core, "Exclusive"),
                             .acyclic = named(&core, "Acyclic"),
                             .exclusives = {known->on_instantiate, known->merge,
                                            named(&core, "SlotOf"), named(&core, "OnDelete"),
                                            named(&core, "OnDeleteTarget"), named(&core, "OneOf")}};
}

void cairn_space_open(cairn_space *space, const cairn_allocator *allocator, cairn_error *error) {
    *space = (cairn_space){
        .blocks = CAIRN_DESC(cairn_store, .context = space, .get = get_block, .put = put_blocks),
        .parts.run = &space->run};
    cairn_diff_run_init(&space->run, allocator ? allocator : &(cairn_allocator){0}, error);
    space->scratch = cairn_space_buffer(space);
    space->ids = derive_ids(&space->run.known);
    (void)cairn_space_check(
        space, cairn_block_reader_init(&space->run.reader, &space->blocks, NULL, error));
    (void)cairn_space_check(space, cairn_memory_store_new(allocator, &space->own, error));
}

void cairn_space_close(cairn_space *space) {
    cairn_diff_parts_free(&space->parts);
    cairn_diff_run_close(&space->run);
    cairn_memory_store_free(space->own);
    cairn_buffer_free(&space->scratch);
}

void cairn_space_begin(cairn_space *space, cairn_error *error) {
    space->status = CAIRN_OK;
    space->run.error = error;
    space->outer = (cairn_store){0};
    space->scratch.failed = false;
}

void cairn_space_borrow(cairn_space *space, const cairn_store *store) {
    if (!cairn_space_check(space,
                           cairn_store_for_reading(store, &space->outer, space->run.error))) {
        space->outer = (cairn_store){0};
    }
    if (space->outer.context == space) {
        space->outer.get = NULL;
    }
}

void cairn_space_replace(cairn_space *space, cairn_store *kept) {
    cairn_stored_layouts_free(&space->run.layouts);
    space->run.layouts = (cairn_stored_layouts){.arena = &space->run.arena};
    cairn_arena_reset(&space->run.arena);
    cairn_memory_store_free(space->own);
    space->own = kept;
    space->growth = 0;
    space->conflicts_layout = NULL;
    space->large = (cairn_block){0};
}

/* ---- Memory ---- */

void cairn_space_out_of_memory(cairn_space *space) {
    (void)cairn_space_check(space, CAIRN_FAIL_MEMORY(space->run.error));
}

void *cairn_space_allocate(cairn_space *space, cairn_arena *arena, size_t count, size_t size) {
    void *memory = cairn_arena_allocate(arena, count, size);
    space->growth += arena == &space->run.arena ? count * size : 0;
    return cairn_space_got_memory(space, memory != NULL) ? memory : NULL;
}

cairn_bytes cairn_space_copy(cairn_space *space, cairn_arena *arena, cairn_bytes bytes) {
    const char *copy = cairn_arena_copy(arena, bytes);
    space->growth += arena == &space->run.arena ? bytes.size : 0;
    return cairn_bytes_at(copy, cairn_space_got_memory(space, copy != NULL) ? bytes.size : 0);
}

cairn_bytes cairn_space_keep(cairn_space *space, cairn_arena *arena, const cairn_buffer *buffer) {
    return cairn_space_got_memory(space, !buffer->failed) && cairn_space_ok(space)
               ? cairn_space_copy(space, arena, cairn_buffer_bytes(buffer))
               : (cairn_bytes){0};
}

void cairn_space_release(cairn_space *space, cairn_buffer *buffer) {
    (void)cairn_space_got_memory(space, !buffer->failed);
    cairn_buffer_free(buffer);
}

void *cairn_space_insert(cairn_space *space, cairn_arena *arena, void *items, size_t *count,
                         size_t *capacity, size_t at, size_t size) {
    uint8_t *array;
    memcpy((void *)&array, items, sizeof array);
    if (*count >= *capacity) {
        uint8_t *grown = cairn_space_allocate(space, arena, 2 * *count + 1, size);
        if (!grown) {
            return NULL;
        }
        array = *count ? memcpy(grown, array, *count * size) : grown;
        memcpy(items, (const void *)&array, sizeof array);
        *capacity = 2 * *count + 1;
    }
    uint8_t *gap = array + at * size;
    memmove(gap + size, gap, ((*count)++ - at) * size);
    return memset(gap, 0, size);
}

/* ---- Blocks ---- */

cairn_bytes cairn_space_fetch(cairn_space *space, const cairn_digest *digest) {
    cairn_bytes bytes;
    return cairn_space_ok(space) &&
                   cairn_space_check(space, cairn_block_fetch(&space->run.reader, digest, &bytes,
                                                              space->run.error))
               ? bytes
               : (cairn_bytes){0};
}

cairn_digest cairn_space_put(cairn_space *space, cairn_bytes block) {
    cairn_digest digest = cairn_sha256(space->run.reader.kernel, block);
    cairn_block made = {cairn_cid_from_digest(&digest), block};
    if (cairn_space_ok(space)) {
        (void)cairn_space_check(space, cairn_store_put(&space->blocks, &made, 1, space->run.error));
    }
    return digest;
}

cairn_digest cairn_space_digest(cairn_space *space, const cairn_cid *root) {
    cairn_digest digest;
    memcpy(&digest, root->digest, sizeof digest);
    if (root->codec != CAIRN_CODEC_DAG_CBOR) {
        CAIRN_SPACE_FAIL(space, CAIRN_ERROR_FORMAT, "the root is not a DAG-CBOR block");
    }
    return digest;
}

const cairn_stored_layout *cairn_space_layout(cairn_space *space, const cairn_digest *hash) {
    cairn_diff_run *run = &space->run;
    const cairn_stored_layout *layout = NULL;
    return cairn_space_ok(space) &&
                   cairn_space_check(space, cairn_stored_layouts_get(&run->layouts, &run->reader,
                                                                     hash, &layout, run->error))
               ? layout
               : NULL;
}

const cairn_stored_layout *cairn_space_layout_of(cairn_space *space, cairn_bytes record) {
    cairn_digest hash = cairn_space_put(space, record);
    return cairn_space_layout(space, &hash);
}

const cairn_stored_layout *cairn_space_conflicts_layout(cairn_space *space) {
    if (space->conflicts_layout) {
        return space->conflicts_layout;
    }
    cairn_layout layout = *cairn_layout_of_kind(CAIRN_KIND_BYTES);
    layout.id = space->ids.conflicts;
    cairn_buffer record = cairn_space_buffer(space);
    cairn_layout_write_record(&layout, &record);
    (void)cairn_space_got_memory(space, !record.failed);
    space->conflicts_layout = cairn_space_layout_of(space, cairn_buffer_bytes(&record));
    cairn_buffer_free(&record);
    return space->conflicts_layout;
}

static void reach(cairn_space *space, cairn_cid_set *seen, const cairn_cid *cid) {
    (void)cairn_space_got_memory(space, cairn_cid_set_has(seen, cid) ||
                                            cairn_cid_set_add(&space->run.allocator, seen, cid));
}

size_t cairn_space_send(cairn_space *space, const cairn_store *source, const cairn_cid *start,
                        cairn_cid_set *seen, const cairn_store *target) {
    size_t size = 0;
    size_t next = seen->members.count;
    for (reach(space, seen, start); next < seen->members.count && cairn_space_ok(space); next++) {
        cairn_block block = {.cid = seen->members.items[next]};
        cairn_status status = cairn_store_get(source, &block.cid, &block.bytes, NULL);
        if (status == CAIRN_ERROR_NOT_FOUND) {
            continue;
        }
        if (status != CAIRN_OK) {
            CAIRN_SPACE_FAIL(space, status, "%s",
                             status == CAIRN_ERROR_MEMORY ? "out of memory"
                                                          : "the store could not read a block");
            break;
        }
        cairn_cursor in = cairn_cursor_over(block.bytes, NULL);
        for (cairn_cid link;
             block.cid.codec == CAIRN_CODEC_DAG_CBOR && cairn_cbor_next_link(&in, &link);) {
            reach(space, seen, &link);
        }
        size += sizeof block + block.bytes.size;
        (void)cairn_space_check(space, cairn_store_put(target, &block, 1, space->run.error));
    }
    return size;
}
