/* A bucket as a remote: what the files of this folder share. */
#ifndef CAIRN_NET_S3_REMOTE_H
#define CAIRN_NET_S3_REMOTE_H

#include "archive/compression.h"
#include "net/remote.h"
#include "net/s3/bucket.h"
#include "net/s3/objects.h"

typedef CAIRN_ARRAY(cairn_s3_pointer) cairn_s3_pointers;

/* What one sync has learned of the bucket. All zero is nothing. */
typedef struct cairn_s3_survey {
    cairn_arena arena;
    uint64_t size; /* Bytes of the heads and records that were read. */
    cairn_cid first;
    CAIRN_ARRAY(cairn_s3_head) heads; /* The branch's or, if it has none, all the others'. */
    bool has_branch;
    cairn_s3_checkpoint checkpoint; /* The latest. */

    cairn_s3_pointers shared;            /* Records that the branch has here too. */
    CAIRN_ARRAY(cairn_s3_record) wanted; /* Parents first. */
    size_t given;                        /* How many of those the caller has had. */
    bool needs_plan;                     /* The two above are yet to be worked out. */
    cairn_cid_set packs;                 /* The hashes of those that were given. */
    cairn_error damage;                  /* The first. It is told once all the rest has landed. */
} cairn_s3_survey;

typedef struct cairn_s3 {
    cairn_remote base;
    const cairn_allocator *allocator;
    cairn_bucket bucket;
    cairn_compressor compressor;
    cairn_s3_survey survey;
} cairn_s3;

void cairn_s3_survey_free(cairn_s3 *self);

/* An object that its CID names, checked against that. It lasts until the next request. */
cairn_status cairn_s3_get(cairn_s3 *self, const char *folder, const cairn_cid *cid, size_t max_size,
                          cairn_bytes *bytes, cairn_error *error);
cairn_status cairn_s3_put(cairn_s3 *self, const char *folder, const cairn_block *block,
                          cairn_error *error);

/* The cairn_remote_calls. */
cairn_status cairn_s3_fetch(cairn_remote *remote, const cairn_session *session,
                            const cairn_fetch *fetch, cairn_fetched *fetched, cairn_error *error);
cairn_status cairn_s3_deliver(cairn_remote *remote, const cairn_session *session,
                              const cairn_delivery *delivery, cairn_error *error);
cairn_status cairn_s3_lacks_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                                   bool *lacks, cairn_error *error);
cairn_status cairn_s3_get_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                                 const cairn_store *target, cairn_error *error);
cairn_status cairn_s3_put_blocks(cairn_remote *remote, const cairn_block *blocks, size_t count,
                                 cairn_error *error);

#endif
