/* The blocks and layouts that states are made of, with the failure of the call under way.
 *
 * Failure is sticky throughout src/history. The first one fills the caller's error; after it every
 * function does nothing, or nothing of consequence, and gives something harmless. So a caller
 * checks once, and only loops that could otherwise go on for ever check as they go. */
#ifndef CAIRN_HISTORY_STATE_SPACE_H
#define CAIRN_HISTORY_STATE_SPACE_H

#include "ipld/cid_set.h"
#include "snapshot/diff/parts.h"

/* The built-in entities that merging knows, besides those of the snapshot format. */
typedef struct cairn_merge_ids {
    cairn_id sync;
    cairn_id conflicts;
    cairn_id exclusive;
    cairn_id acyclic;
    cairn_id exclusives[6]; /* They have that trait, though no snapshot shows it. */
} cairn_merge_ids;

/* From this size on, it pays to compare a block with a likely twin before hashing it. */
#define CAIRN_LARGE_BLOCK 2048

/* It points into itself, so it stays where it was opened. */
typedef struct cairn_space {
    cairn_diff_run run; /* Its arena lasts as the blocks do. Its error is NULL after a failure. */
    cairn_status status;
    cairn_store *own;   /* Checked blocks, which never move. */
    cairn_store outer;  /* If it has `get`, a block that `own` lacks is copied from here. */
    cairn_store blocks; /* Both of those. */
    size_t growth;      /* About the bytes that were added since the last collection. */
    cairn_block large;  /* The last block of CAIRN_LARGE_BLOCK bytes or more that was added. */
    cairn_merge_ids ids;
    const cairn_stored_layout *conflicts_layout; /* Once it has been asked for. */
    cairn_diff_parts parts;
    cairn_buffer scratch; /* For functions that call no other that uses it. */
} cairn_space;

/* Close the space even if this fails. `allocator` may be NULL. */
void cairn_space_open(cairn_space *space, const cairn_allocator *allocator, cairn_error *error);
void cairn_space_close(cairn_space *space);

/* Starts a call, forgetting any failure and the outer store. */
void cairn_space_begin(cairn_space *space, cairn_error *error);

/* Makes a caller's store the outer one for the rest of the call. */
void cairn_space_borrow(cairn_space *space, const cairn_store *store);

/* Replaces the blocks with those of `kept`, a memory store that the space takes over, and forgets
 * all that was in its arena. */
void cairn_space_replace(cairn_space *space, cairn_store *kept);

static inline bool cairn_space_ok(const cairn_space *space) {
    return space->status == CAIRN_OK;
}

/* Notes the status of a call that was given the space's error. True if nothing has failed. */
static inline bool cairn_space_check(cairn_space *space, cairn_status status) {
    if (CAIRN_UNLIKELY(status != CAIRN_OK) && space->status == CAIRN_OK) {
        space->status = status;
        space->run.error = NULL;
    }
    return status == CAIRN_OK && space->status == CAIRN_OK;
}

#define CAIRN_SPACE_FAIL(space, status, ...)                                                       \
    ((void)cairn_space_check((space), CAIRN_FAIL((space)->run.error, (status), __VA_ARGS__)))

CAIRN_COLD void cairn_space_out_of_memory(cairn_space *space);

/* Returns `got`, and fails if it is false. */
static inline bool cairn_space_got_memory(cairn_space *space, bool got) {
    if (CAIRN_UNLIKELY(!got)) {
        cairn_space_out_of_memory(space);
    }
    return got;
}

/* Appends to a CAIRN_ARRAY that has the space's allocator. */
#define CAIRN_SPACE_PUSH(space, array, ...)                                                        \
    ((void)cairn_space_got_memory((space), CAIRN_PUSH(&(space)->run.allocator, array, __VA_ARGS__)))

/* Zeroed memory, or NULL. */
void *cairn_space_allocate(cairn_space *space, cairn_arena *arena, size_t count, size_t size);

/* Each gives a copy in the arena, or no bytes. */
cairn_bytes cairn_space_copy(cairn_space *space, cairn_arena *arena, cairn_bytes bytes);
cairn_bytes cairn_space_keep(cairn_space *space, cairn_arena *arena, const cairn_buffer *buffer);

static inline cairn_buffer cairn_space_buffer(const cairn_space *space) {
    return (cairn_buffer){.allocator = space->run.allocator};
}

/* Frees a buffer, and fails if that ever lacked memory. */
void cairn_space_release(cairn_space *space, cairn_buffer *buffer);

/* Opens a gap for one item at `at` in a CAIRN_ARRAY that lives in an arena. NULL on failure. */
void *cairn_space_insert(cairn_space *space, cairn_arena *arena, void *items, size_t *count,
                         size_t *capacity, size_t at, size_t size);
#define CAIRN_ARENA_INSERT(space, arena, array, at)                                                \
    cairn_space_insert((space), (arena), (void *)&(array)->items, &(array)->count,                 \
                       &(array)->capacity, (at), sizeof *(array)->items)
#define CAIRN_ARENA_APPEND(space, arena, array)                                                    \
    CAIRN_ARENA_INSERT(space, arena, array, (array)->count)

#define CAIRN_ARRAY_ERASE(array, at)                                                               \
    ((void)memmove((array)->items + (at), (array)->items + (at) + 1,                               \
                   (--(array)->count - (at)) * sizeof *(array)->items))

/* No bytes on failure. */
cairn_bytes cairn_space_fetch(cairn_space *space, const cairn_digest *digest);
cairn_digest cairn_space_put(cairn_space *space, cairn_bytes block);

/* The digest of a root, which must be a DAG-CBOR block. */
cairn_digest cairn_space_digest(cairn_space *space, const cairn_cid *root);

/* Equal layouts have one address. NULL on failure. */
const cairn_stored_layout *cairn_space_layout(cairn_space *space, const cairn_digest *hash);
const cairn_stored_layout *cairn_space_layout_of(cairn_space *space, cairn_bytes record);

/* That of sync.Conflicts. */
const cairn_stored_layout *cairn_space_conflicts_layout(cairn_space *space);

/* Puts in `target` the blocks that `start` leads to, less those in `seen`, which it adds to. One
 * that `source` lacks is passed over, since it is a blob's. Returns their size. */
size_t cairn_space_send(cairn_space *space, const cairn_store *source, const cairn_cid *start,
                        cairn_cid_set *seen, const cairn_store *target);

#endif
