/* Opening a remote for a command. Each function reports its own failure, and returns false. */
#ifndef CAIRN_CLI_NET_CONNECTION_H
#define CAIRN_CLI_NET_CONNECTION_H

#include "arguments.h"

#include "cairn/sync.h"

/* All zero is closed. */
typedef struct connection {
    text address; /* A path is made absolute. */
    text ca_file;
    cairn_key *key;
    cairn_remote *remote;
} connection;

bool connection_is_to_server(const char *address);

/* With a NULL address it is to where `repo` was cloned from. `repo` and `given` may be NULL. Either
 * way, connection_close must follow. */
bool connection_open(connection *self, const char *address, cairn_repo *repo,
                     const arguments *given);
void connection_close(connection *self);

/* Notes in the repository that this is where it was cloned from. */
bool connection_keep_as_origin(connection *self, cairn_repo *repo);

/* Whether that is where the repository was cloned from. It reports nothing. */
bool connection_is_origin(connection *self, cairn_repo *repo);

/* Appends a CAR of what the user may read at SERVER or SERVER@BRANCH. */
bool connection_read_snapshot(const char *word, text *car);

/* A repository's `more_blobs`, which calls its origin when a chunk is first needed. Start from all
 * zero, and close `link` at the end. */
typedef struct origin_blobs {
    cairn_store store;
    cairn_repo *const *repo;
    connection link;
    bool has_tried;
} origin_blobs;

const cairn_store *origin_blobs_start(origin_blobs *self, cairn_repo *const *repo);

#define CONNECTION_OPTIONS (TAKES(OPTION_BRANCH) | TAKES(OPTION_KEY) | TAKES(OPTION_CA))

#endif
