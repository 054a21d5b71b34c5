/* What a sync asks of a remote, whether that is a file, a server or a bucket.
 *
 * A pack is what cairn_history_export writes, less blobs. Nothing that a remote gives is trusted:
 * the caller imports each pack, which checks it, and checks each block against its CID. */
#ifndef CAIRN_NET_REMOTE_H
#define CAIRN_NET_REMOTE_H

#include "cairn/sync.h"
#include "ipld/cid_set.h"
#include "net/blobs.h"
#include "net/http_client.h"

enum {
    CAIRN_PACK_SIZE = 1 << 20, /* A pack ends with the change that takes it past this. */
    CAIRN_MAX_BATCH = 4096     /* Ids in one call. */
};

/* The sync on whose behalf a call is made. */
typedef struct cairn_session {
    const char *branch;
    cairn_cid first; /* Names the repository. All zero while it is empty. */
    /* For notes, its replica id and cairn_history_find. NULL on a server's side. */
    cairn_repo *repo;
    /* May be NULL. Says how much of one large pack has moved. Pass on a failure: it is a stop. */
    cairn_status (*on_bytes)(void *context, uint64_t done, uint64_t size, cairn_error *error);
    void *context;
} cairn_session;

typedef struct cairn_fetch {
    /* Heads and older changes that the caller has. With none, it needs a snapshot to start from. */
    cairn_heads have;
    bool is_shallow;
    bool wants_no_pack; /* The caller only wants to know what to send. */
    bool is_sequel;     /* It follows a fetch that said `has_more`. */
} cairn_fetch;

/* It starts empty. The sets take the remote's allocator. */
typedef struct cairn_fetched {
    cairn_cid first; /* All zero if the remote is empty. */
    /* Confirmed changes that it has: the branch's heads, if there is such a branch, and any of
     * `have`. What the caller then sends is what these do not lead to. */
    cairn_cid_set heads;
    cairn_cid_set known;

    cairn_buffer pack;     /* May be empty. Its changes' parents came earlier, or are in `have`. */
    cairn_cid_set reached; /* For the sequel's `have`. It may be left empty. */
    bool has_more;
    size_t left; /* Changes still to come, as far as is known. */
} cairn_fetched;

typedef struct cairn_delivery {
    cairn_bytes pack;    /* Empty if only the heads are news. */
    cairn_heads since;   /* What it was exported against. With none, it starts with a snapshot. */
    cairn_heads reached; /* The latest changes of this pack and of those before it in the sync. */
    cairn_heads heads;   /* The sender's confirmed heads, in the last delivery. Otherwise none. */
    /* A refusal does not fail the call. */
    void (*on_refused)(void *context, const cairn_cid *change, const cairn_error *reason);
    void *context;
} cairn_delivery;

/* Their errors need not name the remote. */
typedef struct cairn_remote_calls {
    cairn_status (*fetch)(cairn_remote *remote, const cairn_session *session,
                          const cairn_fetch *fetch, cairn_fetched *fetched, cairn_error *error);
    /* Once it succeeds, what was not refused is durable there. Its blobs were put beforehand. */
    cairn_status (*deliver)(cairn_remote *remote, const cairn_session *session,
                            const cairn_delivery *delivery, cairn_error *error);

    /* The blocks of blobs. `get_blocks` puts in `target` those that the remote has. */
    cairn_status (*lacks_blocks)(cairn_remote *remote, const cairn_cid *cids, size_t count,
                                 bool *lacks, cairn_error *error);
    cairn_status (*get_blocks)(cairn_remote *remote, const cairn_cid *cids, size_t count,
                               const cairn_store *target, cairn_error *error);
    cairn_status (*put_blocks)(cairn_remote *remote, const cairn_block *blocks, size_t count,
                               cairn_error *error);

    /* Frees what the kind of remote has added, but not the remote's own memory. */
    void (*close)(cairn_remote *remote);
} cairn_remote_calls;

/* Each kind of remote has this as its first member. */
struct cairn_remote {
    const cairn_remote_calls *calls;
    cairn_remote_desc desc; /* Its `ca_file` lasts only while the remote is being opened. */
    char *address;
    cairn_traffic traffic;
    cairn_blob_source blobs;
};

/* A kind of remote is a size and a function. The function gets zeroed memory of that size with
 * `desc` and `address` filled in, and sets `calls` first: `close` is called even if it fails. */
typedef struct cairn_remote_kind {
    size_t size;
    cairn_status (*open)(cairn_remote *remote, cairn_error *error);
} cairn_remote_kind;

extern const cairn_remote_kind cairn_file_remote;
extern const cairn_remote_kind cairn_http_remote;
extern const cairn_remote_kind cairn_s3_remote;

void cairn_fetched_free(const cairn_allocator *allocator, cairn_fetched *fetched);

/* Names the remote as the place of a failure, and returns `status`. */
cairn_status cairn_remote_blame(const cairn_remote *remote, cairn_status status,
                                cairn_error *error);

/* Fails if both have a first change, and it is not the same. */
cairn_status cairn_check_related(const cairn_cid *one, const cairn_cid *other, cairn_error *error);

#endif
