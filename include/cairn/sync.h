/* Keeping a repository in step with another, in libcairn-net. docs/sync.md is the guide. */
#ifndef CAIRN_SYNC_H
#define CAIRN_SYNC_H

#include "cairn/repo.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAIRN_MAX_EPHEMERAL_SIZE (60U << 10)

/* ---- Remotes ---- */

/* Another repository's file, a server or a bucket. Nothing that it gives is taken on trust. */
typedef struct cairn_remote cairn_remote;

typedef struct cairn_remote_desc {
    size_t struct_size;
    cairn_allocator allocator;
    const cairn_key *key; /* A server needs one. It must outlive the remote. */
    const char *ca_file;  /* PEM certificates to trust in place of the system's. */
    uint32_t timeout_ms;  /* How long the other end may be silent. Zero is a minute. */
    /* How to open a remote that is a file, but for its branch. It must outlive the remote. */
    const cairn_repo_desc *repo;
} cairn_remote_desc;

/* `address` is a path, http(s)://HOST[:PORT][/PATH] or s3://BUCKET/PREFIX. Nothing is sent yet. */
CAIRN_API cairn_status cairn_remote_open(const char *address, const cairn_remote_desc *desc,
                                         cairn_remote **remote, cairn_error *error);
CAIRN_API void cairn_remote_free(cairn_remote *remote);

/* Fetches the blocks of blobs as they are asked for: it is a repository's `more_blobs`. */
CAIRN_API const cairn_store *cairn_remote_blobs(cairn_remote *remote);

/* Appends a CAR file of as much of a server's branch as the key may read. NULL is "main". */
CAIRN_API cairn_status cairn_remote_snapshot(cairn_remote *remote, const char *branch,
                                             cairn_buffer *car, cairn_error *error);

/* ---- Syncing ---- */

typedef struct cairn_sync_report {
    size_t changes_received;
    size_t changes_sent;     /* Those that the remote took, or had. */
    size_t changes_refused;  /* Here or there. */
    size_t changes_left;     /* In the direction that they are now going, as far as is known. */
    uint64_t bytes_received; /* For a server or a bucket, with HTTP's heads. */
    uint64_t bytes_sent;
    uint64_t bytes_left; /* Of a large snapshot or change that is on its way. */
    uint64_t requests;
} cairn_sync_report;

typedef struct cairn_sync_desc {
    size_t struct_size;
    bool only_receive;
    bool only_send;
    /* An empty repository starts at the latest change that every other is before or after. */
    bool is_shallow;
    bool fetch_blobs; /* All that the history has. Otherwise they come on demand. */

    /* Neither may call the repository. Return false to stop, with CAIRN_ERROR_STATE. */
    bool (*on_progress)(void *context, const cairn_sync_report *so_far);
    void (*on_refused)(void *context, const cairn_cid *change, bool by_remote,
                       const cairn_error *reason);
    void *context;
} cairn_sync_desc;

/* Exchanges what the repository's branch and the remote's of that name lack. On an empty repository
 * it is a clone. The live world is left alone: follow it with cairn_history_checkout.
 *
 * Unlike other calls, one that fails keeps the valid changes that it has moved, and the next goes
 * on from there. If any change is refused the rest still land, and it fails with the first reason.
 * `report` may be NULL. */
CAIRN_API cairn_status cairn_sync(cairn_repo *repo, cairn_remote *remote,
                                  const cairn_sync_desc *desc, cairn_sync_report *report,
                                  cairn_error *error);

/* ---- Listening to a server ---- */

/* A WebSocket on which a server pushes changes, and peers share Ephemeral values. It has no thread:
 * all happens within its calls. */
typedef struct cairn_listener cairn_listener;

typedef struct cairn_peer {
    uint64_t id; /* Tells one connection from the others to that server. */
    cairn_actor actor;
} cairn_peer;

typedef struct cairn_listener_desc {
    size_t struct_size;
    /* A peer has shared a value, or if that has no bytes, has left. */
    void (*on_ephemeral)(void *context, const cairn_peer *peer, cairn_bytes value);
    void (*on_refused)(void *context, const cairn_cid *change, const cairn_error *reason);
    void *context;
} cairn_listener_desc;

/* The repository and the remote must outlive it, and may still be used, on the same thread. */
CAIRN_API cairn_status cairn_listener_new(cairn_repo *repo, cairn_remote *remote,
                                          const cairn_listener_desc *desc,
                                          cairn_listener **listener, cairn_error *error);
CAIRN_API void cairn_listener_free(cairn_listener *listener);

/* Waits up to `wait_ms` for news, and takes in all that has come. Without a connection it first
 * makes one and catches up, so after a failure just go on calling it: it spaces out its attempts.
 * `changed`, which may be NULL, says whether the heads moved, even if the call fails. */
CAIRN_API cairn_status cairn_listener_poll(cairn_listener *listener, uint32_t wait_ms,
                                           bool *changed, cairn_error *error);

/* Shows the other listeners one DAG-CBOR value, such as what cairn_ephemeral_read gives. The
 * listener keeps the last for peers that come later. The server keeps none. */
CAIRN_API cairn_status cairn_listener_share(cairn_listener *listener, cairn_bytes value,
                                            cairn_error *error);

/* ---- Serving ---- */

typedef struct cairn_server cairn_server;

typedef struct cairn_server_desc {
    size_t struct_size;
    cairn_allocator allocator; /* It is called on many threads. */

    const char *listen;      /* "ADDRESS:PORT". By default 127.0.0.1, and any free port. */
    const char *certificate; /* PEM files, for TLS. The key may be in the certificate's. */
    const char *private_key;
    /* What clients call it, other than by loopback, its address, the machine's name or a name in
     * the certificate. A request that was signed for any other name is refused. */
    const char *const *names;
    size_t name_count;

    /* How to open the repository. The grants of its branch decide who may read and write any. */
    const cairn_repo_desc *repo;
    bool countersign; /* Confirms each valid change that waits for the key in `repo`. */

    /* docs/sync.md has the defaults. */
    uint32_t max_connections;
    uint32_t timeout_ms;
    uint32_t max_requests_per_second; /* For each actor, and for strangers at each address. */
    uint32_t max_change_size;

    /* Gets a line for each request, refused change and dropped client, on many threads. */
    void (*log)(void *context, const char *line);
    void *context;
} cairn_server_desc;

/* Serves a repository's file from threads of its own, and passes on what others commit to the file.
 * What the descriptor points to must outlive the server. */
CAIRN_API cairn_status cairn_server_new(const char *path, const cairn_server_desc *desc,
                                        cairn_server **server, cairn_error *error);
CAIRN_API void cairn_server_free(cairn_server *server);

/* "http://127.0.0.1:4000", with the port that it really has. */
CAIRN_API const char *cairn_server_url(const cairn_server *server);

#ifdef __cplusplus
}
#endif

#endif
