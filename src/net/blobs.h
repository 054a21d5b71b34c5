/* Moving the blocks of blobs between a repository and a remote. */
#ifndef CAIRN_NET_BLOBS_H
#define CAIRN_NET_BLOBS_H

#include "cairn/sync.h"
#include "ipld/cid_set.h"

/* A remote as a store. One who reads a blob's chunks in order gets ever more of them at a time. */
typedef struct cairn_blob_source {
    cairn_store store;
    cairn_store *fetched; /* What the last request brought. */
    cairn_cid_set chunks; /* Those of the last list that came. */
    size_t expected;      /* The place of the first that the last request left out. */
    size_t batch;
    bool is_paused; /* It claims to have nothing, so that a repository tells what it lacks. */
} cairn_blob_source;

void cairn_blob_source_start(cairn_remote *remote);
void cairn_blob_source_free(cairn_remote *remote);

struct cairn_session;

/* Each gives one side what it lacks of the blobs with these lists, as far as the other has it. */
cairn_status cairn_blobs_send(cairn_remote *remote, const struct cairn_session *session,
                              cairn_heads lists, cairn_error *error);
cairn_status cairn_blobs_fetch(cairn_remote *remote, const struct cairn_session *session,
                               cairn_heads lists, cairn_error *error);

#endif
