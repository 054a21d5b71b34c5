/* Proposing partners for entities by how much of their content they share. */
#ifndef CAIRN_SNAPSHOT_DIFF_LIKENESS_H
#define CAIRN_SNAPSHOT_DIFF_LIKENESS_H

#include "snapshot/diff/run.h"

/* A node as pairing sees it. */
typedef struct cairn_diff_candidate {
    cairn_diff_node *node;
    struct cairn_diff_candidate *next_sibling;
    struct cairn_diff_candidate *proposal; /* Mutual. */
    bool eligible;
    uint32_t position; /* In its parent's order, if that has been read. */

    /* Its sketch: a hash of each part, of each leaf of a value, and of each child. */
    const uint64_t *features; /* Ascending. */
    size_t feature_count;
    uint64_t content; /* The sum of the features. */
    uint64_t shape;   /* The sum of those that no value goes into. */
} cairn_diff_candidate;

typedef CAIRN_ARRAY(cairn_diff_candidate *) cairn_diff_candidates;

typedef uint64_t cairn_diff_hash_fn(const cairn_diff_run *run, cairn_diff_side side,
                                    const cairn_diff_candidate *candidate);

typedef enum cairn_diff_ties {
    CAIRN_DIFF_LEAVE_TIES,
    CAIRN_DIFF_PAIR_TIES_IN_ORDER
} cairn_diff_ties;

/* Both pass over the candidates that have a proposal already. */

/* Proposes candidates whose hashes are equal. */
cairn_status cairn_diff_propose_equal(cairn_diff_run *run,
                                      const cairn_diff_candidates lists[CAIRN_DIFF_SIDES],
                                      cairn_diff_hash_fn *hash, cairn_diff_ties ties);

/* Proposes candidates that share at least `percent` of their features, and more with each other
 * than with any rival. Each is weighed against a bounded number, found by its rarest traits. */
cairn_status cairn_diff_propose_alike(cairn_diff_run *run,
                                      const cairn_diff_candidates lists[CAIRN_DIFF_SIDES],
                                      unsigned percent);

#endif
