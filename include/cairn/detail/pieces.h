/* A world as a stream of uncompressed pieces, which libcairn-archive compresses and frames.
 * It lies between those two libraries, and is not for programs. docs/archive.md has the bytes. */
#ifndef CAIRN_DETAIL_PIECES_H
#define CAIRN_DETAIL_PIECES_H

#include "cairn/snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAIRN_MAX_PIECE_SIZE (CAIRN_MAX_BLOCK_SIZE + (4U << 20))

typedef struct cairn_piece {
    uint8_t kind;   /* Zero marks the end, and has no bytes. */
    uint32_t width; /* Not zero: the bytes are values of this size, one after another. */
    uint32_t size;
} cairn_piece;

typedef struct cairn_pieces_write_desc {
    size_t struct_size;
    const cairn_selection *selection;
    const cairn_rule_desc *rules;
    const cairn_store *blobs;
    cairn_status (*write)(void *context, const cairn_piece *piece, const uint8_t *bytes,
                          cairn_error *error);
    void *context;
} cairn_pieces_write_desc;

CAIRN_API cairn_status cairn_pieces_write(const cairn_host *host,
                                          const cairn_pieces_write_desc *desc, cairn_error *error);

/* The fields that cairn_archive_load_desc has too mean the same, but `max_size` has no default. */
typedef struct cairn_pieces_restore_desc {
    size_t struct_size;
    const cairn_restore_desc *restore;
    const char *const *roots;
    size_t root_count;
    const char *const *components;
    size_t component_count;
    const cairn_store *blobs;
    uint64_t max_size;

    /* `next` moves on to a piece. `read` follows at most once, and only if its bytes are needed. */
    cairn_status (*next)(void *context, cairn_piece *piece, cairn_error *error);
    cairn_status (*read)(void *context, uint8_t *bytes, cairn_error *error);
    void *context;
} cairn_pieces_restore_desc;

/* The world keeps nothing unless `next` has given the end. */
CAIRN_API cairn_status cairn_pieces_restore(const cairn_host *host,
                                            const cairn_pieces_restore_desc *desc,
                                            cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
