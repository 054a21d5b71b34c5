/* Reading a caller's descriptor, whichever release it was compiled against. */
#ifndef CAIRN_BASE_DESCRIPTOR_H
#define CAIRN_BASE_DESCRIPTOR_H

#include "cairn/core.h"

/* Copies the fields that `given` has into `local` and zeroes the rest. `given` may be NULL, and
 * has `first_release_size` bytes if its own size is zero. One that sets a field past `local_size`
 * asks for something that this release lacks, and is refused. */
cairn_status cairn_descriptor_read(const void *given, size_t first_release_size, void *local,
                                   size_t local_size, cairn_error *error);

/* For a descriptor that has not grown since the first release. */
#define CAIRN_READ_DESC(given, local, error)                                                       \
    cairn_descriptor_read((given), sizeof *(local), (local), sizeof *(local), (error))

#endif
