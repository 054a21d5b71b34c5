/* What the page is served on: a world, where it came from, and where it is saved. */
#ifndef CAIRN_CLI_INSPECT_SESSION_H
#define CAIRN_CLI_INSPECT_SESSION_H

#include "merging.h"
#include "repo/repository.h"

#include "cairn/inspector.h"

/* Start from `given`, which has the options. */
typedef struct session {
    const arguments *given;
    cairn_world *world;
    bool is_read_only;
    text title;
    text failure; /* Why the world is empty, if it could not be loaded. */

    inputs files;
    bool has_scripts; /* All the files are scripts that the page can edit. */
    output target;    /* Where the world is saved. It has no path if the user must be asked. */
    text target_path;
    bool may_overwrite;
    repository from; /* Open if the source is one. */

    cairn_store *store;
    cairn_inspector_version versions[VERSION_COUNT];
    size_t version_count;
    bool is_merge;  /* The versions are base, ours and theirs. The world starts as their merge. */
    bool is_merged; /* It has been saved without conflicts. */
} session;

/* Serves until it is interrupted, or a merge is finished. An unfinished one is OUTCOME_FOUND. */
outcome session_serve(session *self);

/* For cairn_inspector_desc. */
cairn_status session_save(void *context, const cairn_inspector_saving *saving, cairn_error *error);

/* Starts a merge of the three roots that are in `versions`. Reports a failure. */
bool session_start_merge(session *self, const char *title);

void session_free(session *self);

#endif
