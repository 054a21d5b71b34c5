/* Which changes a branch has, found by walking back from its heads only as far as is asked. */
#ifndef CAIRN_NET_S3_LINEAGE_H
#define CAIRN_NET_S3_LINEAGE_H

#include "cairn/repo.h"
#include "ipld/cid_set.h"

typedef struct cairn_lineage_edge {
    size_t member;
    uint64_t clock;
} cairn_lineage_edge;

typedef struct cairn_lineage {
    const cairn_allocator *allocator;
    cairn_repo *repo;
    cairn_cid_set seen;
    size_t dated;                          /* How many of those have been given a place below. */
    CAIRN_ARRAY(cairn_lineage_edge) edges; /* Those whose parents are yet to be seen. */
    uint64_t cut_clock;                    /* The base's if the history is cut, or else zero. */
} cairn_lineage;

/* Either way, cairn_lineage_free must follow. */
cairn_status cairn_lineage_start(cairn_lineage *lineage, const cairn_allocator *allocator,
                                 cairn_repo *repo, cairn_error *error);
void cairn_lineage_free(cairn_lineage *lineage);

/* Whether the confirmed heads lead to each of these changes. */
cairn_status cairn_lineage_has(cairn_lineage *lineage, cairn_heads ids, bool *has,
                               cairn_error *error);

#endif
