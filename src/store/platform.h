/* All that the store asks of the operating system. Each `int` is zero or an errno value. */
#ifndef CAIRN_STORE_PLATFORM_H
#define CAIRN_STORE_PLATFORM_H

#include "cairn/core.h"

/* Fills `error` with "DOING: the cause" in the file `path`, and returns its status. */
cairn_status cairn_file_fail(int failure, const char *doing, const char *path, cairn_error *error);

/* Appends where a user's key is kept by default. False if there is no such place. */
bool cairn_file_default_key(cairn_buffer *path);

/* Reads up to `*size` bytes of a file, and sets that to how many it read. */
int cairn_file_read_secret(const char *path, char *bytes, size_t *size, bool *is_exposed);

/* Makes a file, and the folders above it, for their owner alone. It appears whole and synced, or
 * not at all. EEXIST if there is one. */
int cairn_file_create_secret(const char *path, cairn_bytes contents);

/* Makes an empty file. EEXIST if there is one. */
int cairn_file_create(const char *path);

void cairn_file_remove(const char *path);

/* Zero if there is no such file. */
uint64_t cairn_file_size(const char *path);

/* Appends bytes that tell a regular file from its copies, on this machine or another. */
int cairn_file_identify(const char *path, cairn_buffer *identity);

#endif
