/* The remote that is a repository's file, which is also what a server answers from. */
#ifndef CAIRN_NET_FILE_REMOTE_H
#define CAIRN_NET_FILE_REMOTE_H

#include "net/remote.h"

/* Gives the file on a branch, refreshed, until the next call on the remote; or
 * CAIRN_ERROR_NOT_FOUND. NULL is the branch that it was opened on, whose handle lasts. */
cairn_status cairn_file_remote_branch(cairn_remote *remote, const char *branch, cairn_repo **repo,
                                      cairn_error *error);

/* Has deliveries refuse a change of more bytes. */
void cairn_file_remote_limit(cairn_remote *remote, size_t max_change_size);

#endif
