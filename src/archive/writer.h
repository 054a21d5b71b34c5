/* Writing an archive's header and frames to a sink. */
#ifndef CAIRN_ARCHIVE_WRITER_H
#define CAIRN_ARCHIVE_WRITER_H

#include "archive/compression.h"

typedef struct cairn_archive_writer {
    cairn_archive_sink sink;
    cairn_compressor compressor;
    cairn_buffer frame;
    uint64_t checksum; /* The last, which is the seed of the next. */
} cairn_archive_writer;

/* Reads a caller's descriptor and host, and checks what is the archive's own business. */
cairn_status cairn_archive_read_save_desc(const cairn_host *host,
                                          const cairn_archive_save_desc *given,
                                          cairn_archive_save_desc *desc, cairn_allocator *allocator,
                                          cairn_error *error);

/* Writes the header. The writer is to be freed even if this fails. */
cairn_status cairn_archive_writer_start(cairn_archive_writer *writer, cairn_archive_sink sink,
                                        const cairn_allocator *allocator, int level,
                                        const cairn_cid *root, cairn_error *error);
void cairn_archive_writer_free(cairn_archive_writer *writer);

/* The `write` of a cairn_pieces_write_desc, whose context is the writer. */
cairn_status cairn_archive_write_piece(void *context, const cairn_piece *piece,
                                       const uint8_t *bytes, cairn_error *error);

#endif
