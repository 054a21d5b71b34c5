/* Where a writer's pieces go, with the blocks that some of them hold. */
#ifndef CAIRN_SNAPSHOT_PIECES_OUTLET_H
#define CAIRN_SNAPSHOT_PIECES_OUTLET_H

#include "ipld/cid_set.h"
#include "snapshot/pieces/format.h"

/* What a piece, or a page of them, is filled to: little enough to stay in cache. */
enum {
    CAIRN_PIECE_FILL = 1 << 20
};

typedef struct cairn_outlet {
    cairn_pieces_write_desc desc;
    cairn_error *error;
    cairn_buffer pending; /* The piece that is being filled. */

    /* Kept only if blobs are saved. What is linked to and not written is a blob. */
    cairn_cid_set linked;
    cairn_cid_set written;
} cairn_outlet;

void cairn_outlet_free(cairn_outlet *outlet);

/* Sends the bytes as a piece, and empties the buffer. */
cairn_status cairn_outlet_send(cairn_outlet *outlet, cairn_piece_kind kind, size_t width,
                               cairn_buffer *bytes);

/* Sends what is pending, if there are at least `least` bytes of it. */
static inline cairn_status cairn_outlet_flush(cairn_outlet *outlet, cairn_piece_kind kind,
                                              size_t least) {
    return outlet->pending.size >= least || outlet->pending.failed
               ? cairn_outlet_send(outlet, kind, 0, &outlet->pending)
               : CAIRN_OK;
}

/* A store that makes pieces of the blocks that it is given. */
cairn_store cairn_outlet_store(cairn_outlet *outlet);

/* Remembers the links in some DAG-CBOR values, if blobs are saved. */
cairn_status cairn_outlet_note_links(cairn_outlet *outlet, cairn_bytes values);

/* Sends the lists and chunks of all the blobs that were linked to. */
cairn_status cairn_outlet_send_blobs(cairn_outlet *outlet);

#endif
