/* Between a piece and the bytes that are stored for it. No other file calls zstd. */
#ifndef CAIRN_ARCHIVE_COMPRESSION_H
#define CAIRN_ARCHIVE_COMPRESSION_H

#include "archive/frame.h"

/* Start from `{.planes.allocator = ...}`, with a level if there is one. zstd itself uses malloc. */
typedef struct cairn_compressor {
    int level;
    struct ZSTD_CCtx_s *packer;
    struct ZSTD_DCtx_s *unpacker;
    cairn_buffer planes;
} cairn_compressor;

void cairn_compressor_free(cairn_compressor *compressor);

/* Appends what is stored for a piece, which is never more than its size. */
cairn_status cairn_compress(cairn_compressor *compressor, const cairn_piece *piece,
                            const uint8_t *bytes, cairn_method *method, cairn_buffer *stored,
                            cairn_error *error);

/* Whether so many stored bytes could give the piece. It needs none of them. */
bool cairn_method_fits(unsigned method, size_t stored_size, const cairn_piece *piece);

/* Fills `bytes` with the piece, whose method fits. */
cairn_status cairn_decompress(cairn_compressor *compressor, cairn_method method, cairn_bytes stored,
                              const cairn_piece *piece, uint8_t *bytes, cairn_error *error);

/* Appends what any zstd frames hold, whose size is not known beforehand but is at most `limit`. */
cairn_status cairn_decompress_frames(cairn_compressor *compressor, cairn_bytes frames, size_t limit,
                                     cairn_buffer *bytes, cairn_error *error);

#endif
