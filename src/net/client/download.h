/* Putting a large pack together from slices, which a repository's notes keep until it is whole. */
#ifndef CAIRN_NET_CLIENT_DOWNLOAD_H
#define CAIRN_NET_CLIENT_DOWNLOAD_H

#include "cairn/repo.h"
#include "net/wire.h"

/* Start from `{.repo = ..., .pack = ...}`. With no repository, it cannot be resumed. */
typedef struct cairn_download {
    cairn_repo *repo;
    cairn_buffer *pack; /* Empty at first. */
    cairn_slice next;   /* What to ask for, unless its offset is zero. */
    size_t slices;
    unsigned restarts;
} cairn_download;

/* Picks up what an earlier download left. */
cairn_status cairn_download_resume(cairn_download *download, cairn_error *error);

/* Takes a reply's `part`, if it had one, and its `pack`. */
cairn_status cairn_download_take(cairn_download *download, const cairn_slice *slice,
                                 cairn_bytes bytes, bool *is_whole, cairn_error *error);

#endif
