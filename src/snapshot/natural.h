/* From a value as people write it to the one encoding that its layout accepts. */
#ifndef CAIRN_SNAPSHOT_NATURAL_H
#define CAIRN_SNAPSHOT_NATURAL_H

#include "cairn/host.h"
#include "ipld/cbor.h"

typedef struct cairn_natural_reader {
    const cairn_host *host;
    const cairn_store *blobs; /* May be NULL. */
    cairn_cursor in;          /* Over one valid DAG-CBOR value. */
    bool saw_ephemeral_member;
} cairn_natural_reader;

/* Rewrites numbers, constants, paths, maps and the bytes of blobs, or fails the cursor, naming the
 * member. What it cannot make sense of it copies, for the codec to refuse. */
void cairn_natural_read(cairn_natural_reader *reader, const cairn_layout *layout,
                        cairn_buffer *out);

#endif
