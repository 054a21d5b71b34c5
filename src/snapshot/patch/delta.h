/* A patch in memory: a record for each entity, with its edits.
 *
 * Think of a root as a map from (entity, part, member path) to value, and from (parent, child) to
 * the sibling before that child. An edit is one key of that map, with its value on each side. That
 * is why a patch can be inverted and composed without its roots, and has one form.
 *
 *     make.c      two roots to a delta         write.c   a delta to bytes
 *     compose.c   deltas to a delta            read.c    bytes to a delta
 *     describe.c  a delta to a cairn_diff      apply/    a delta to a world */
#ifndef CAIRN_SNAPSHOT_PATCH_DELTA_H
#define CAIRN_SNAPSHOT_PATCH_DELTA_H

#include "cairn/patch.h"
#include "snapshot/diff/members.h"

typedef enum cairn_delta_role {
    CAIRN_DELTA_ABSENT,
    CAIRN_DELTA_CONTENT,
    CAIRN_DELTA_DEFINITION,
    CAIRN_DELTA_OUTSIDE
} cairn_delta_role;

/* All that one side says of an entity but its parts and its order. All zero if it is absent. */
typedef struct cairn_delta_head {
    cairn_delta_role role;
    cairn_id parent;
    cairn_bytes name;
    const cairn_stored_layout *layout;
} cairn_delta_head;

enum {
    CAIRN_DELTA_ORDER = CAIRN_MARK_OFF + 1
};

typedef struct cairn_delta_key {
    uint8_t aspect;  /* A cairn_mark, or CAIRN_DELTA_ORDER. */
    cairn_id first;  /* In an order, the child. */
    cairn_id second; /* None unless it is a pair. */
} cairn_delta_key;

/* An encoded value, which has no bytes where it is absent. A part without a value is `true`, and a
 * child in an order is the id of the one before it, or `null`. */
typedef struct cairn_delta_value {
    cairn_bytes bytes;
    const cairn_stored_layout
        *type; /* Of the whole part. NULL if that is absent or has no value. */
} cairn_delta_value;

typedef struct cairn_delta_edit {
    cairn_delta_key key;
    cairn_bytes path;         /* Encoded steps, end to end. Empty for the whole part. */
    const cairn_layout *leaf; /* What a path that is not empty leads to. */
    cairn_delta_value values[CAIRN_DIFF_SIDES];
} cairn_delta_edit;

/* Sorted by key and then by path. No path is the start of another. */
typedef struct cairn_delta_edits {
    const cairn_delta_edit *items;
    size_t count;
} cairn_delta_edits;

/* A record that changes nothing describes an entity that others need. */
typedef struct cairn_delta_record {
    cairn_id id;
    cairn_delta_head heads[CAIRN_DIFF_SIDES];
    size_t first_edit;
    size_t edit_count;
} cairn_delta_record;

typedef struct cairn_delta {
    cairn_cid roots[CAIRN_DIFF_SIDES];
    CAIRN_ARRAY(cairn_delta_record) records;
    cairn_index by_id;
    CAIRN_ARRAY(cairn_delta_edit) edits;
} cairn_delta;

struct cairn_patch {
    cairn_buffer bytes;
    cairn_arena arena; /* Layouts. */
    cairn_delta delta; /* Its records are sorted by id. */
};

/* NULL if there is none. */
cairn_delta_record *cairn_delta_find(const cairn_delta *delta, const cairn_id *id);

/* Adds a record with a new id. The edits that are added next are its own. */
cairn_status cairn_delta_add_record(cairn_diff_run *run, cairn_delta *delta, const cairn_id *id,
                                    const cairn_delta_head *before, const cairn_delta_head *after);
cairn_status cairn_delta_add_edit(cairn_diff_run *run, cairn_delta *delta,
                                  const cairn_delta_edit *edit);
void cairn_delta_free(const cairn_allocator *allocator, cairn_delta *delta);

cairn_delta_edits cairn_delta_edits_of(const cairn_delta *delta, const cairn_delta_record *record);

/* Takes from the front of `*rest` the edits with this key whose paths start with `prefix`. */
cairn_delta_edits cairn_delta_take(cairn_delta_edits *rest, const cairn_delta_key *key,
                                   cairn_bytes prefix);

static inline int cairn_delta_compare_keys(const cairn_delta_key *a, const cairn_delta_key *b) {
    return memcmp(a, b, sizeof *a);
}

int cairn_delta_compare_edits(const cairn_delta_edit *a, const cairn_delta_edit *b);

/* Whether `outer` is an edit of the same place as `inner`, or of one that encloses it. */
bool cairn_delta_covers(const cairn_delta_edit *outer, const cairn_delta_edit *inner);

/* The layout of the edit's value on one side, or NULL if it has none. */
const cairn_layout *cairn_delta_layout(const cairn_delta_edit *edit, cairn_diff_side side);

/* The value of a part that is there and has none of its own. */
cairn_bytes cairn_delta_presence(void);

bool cairn_delta_same_type(const cairn_stored_layout *a, const cairn_stored_layout *b);
bool cairn_delta_same_head(const cairn_delta_head *a, const cairn_delta_head *b);
bool cairn_delta_changes(const cairn_delta_record *record);

static inline bool cairn_delta_is_reference(cairn_delta_role role) {
    return role == CAIRN_DELTA_DEFINITION || role == CAIRN_DELTA_OUTSIDE;
}

/* A target needs a record only if it is not content. */
typedef cairn_status cairn_delta_need_fn(void *context, const cairn_id *id, bool is_target);

/* Visits the entities that must have records if this one has. The visitor may add records. */
cairn_status cairn_delta_visit_needs(const cairn_diff_run *run, const cairn_delta *delta,
                                     size_t record, cairn_delta_need_fn *visit, void *context);

/* Appends the patch's bytes, leaving out the records that nothing needs. */
cairn_status cairn_delta_write(cairn_diff_run *run, const cairn_delta *delta, cairn_buffer *out);

/* As cairn_patch_new. A reader without `copies` is trusted, and hashes nothing. */
cairn_status cairn_patch_between(const cairn_block_reader *reader, const cairn_cid *before,
                                 const cairn_cid *after, const cairn_allocator *allocator,
                                 cairn_patch **patch, cairn_error *error);

/* Fills the patch's delta from its bytes. */
cairn_status cairn_delta_read(cairn_diff_run *run, cairn_patch *patch);

/* Makes the patch of a delta, with the run's allocator. */
cairn_status cairn_delta_finish(cairn_diff_run *run, const cairn_delta *delta, cairn_patch **patch);

#endif
