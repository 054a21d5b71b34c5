/* Writing an archive's header and frames to a sink. */
#include "archive/writer.h"

#include "archive/checksum.h"
#include "archive/little_endian.h"
#include "base/buffer.h"
#include "base/descriptor.h"

enum {
    GREATEST_LEVEL = 19 /* Those above it need windows that some readers refuse. */
};

cairn_status cairn_archive_read_save_desc(const cairn_host *host,
                                          const cairn_archive_save_desc *given,
                                          cairn_archive_save_desc *desc, cairn_allocator *allocator,
                                          cairn_error *error) {
    CAIRN_TRY(CAIRN_READ_DESC(given, desc, error));
    if (!host) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the host is NULL");
    }
    if (desc->level < 0 || desc->level > GREATEST_LEVEL) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the level %d is not from 0 to %d",
                          desc->level, GREATEST_LEVEL);
    }
    if (desc->root && desc->root->codec != CAIRN_CODEC_DAG_CBOR) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'root' is not the root of a world");
    }
    *allocator = host->allocator;
    return CAIRN_OK;
}

/* Fills in the checksum at the end of some bytes, and writes them. */
static cairn_status seal(cairn_archive_writer *writer, uint8_t *bytes, size_t size,
                         cairn_error *error) {
    writer->checksum = cairn_checksum(writer->checksum, bytes, size - CAIRN_CHECKSUM_SIZE);
    cairn_store_64(bytes + size - CAIRN_CHECKSUM_SIZE, writer->checksum);
    return writer->sink.write(writer->sink.context, bytes, size)
               ? CAIRN_OK
               : CAIRN_FAIL(error, CAIRN_ERROR_IO, "the archive could not be written");
}

cairn_status cairn_archive_writer_start(cairn_archive_writer *writer, cairn_archive_sink sink,
                                        const cairn_allocator *allocator, int level,
                                        const cairn_cid *root, cairn_error *error) {
    cairn_buffer empty = {.allocator = *allocator};
    *writer = (cairn_archive_writer){sink, {.level = level, .planes = empty}, empty, 0};
    if (!sink.write) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the sink has no 'write'");
    }
    uint8_t header[CAIRN_HEADER_SIZE] = CAIRN_ARCHIVE_MAGIC;
    cairn_store_32(header + CAIRN_HEADER_VERSION, CAIRN_ARCHIVE_VERSION);
    memcpy(header + CAIRN_HEADER_ROOT, root->digest, sizeof root->digest);
    return seal(writer, header, sizeof header, error);
}

void cairn_archive_writer_free(cairn_archive_writer *writer) {
    cairn_compressor_free(&writer->compressor);
    cairn_buffer_free(&writer->frame);
}

cairn_status cairn_archive_write_piece(void *context, const cairn_piece *piece,
                                       const uint8_t *bytes, cairn_error *error) {
    cairn_archive_writer *writer = context;
    cairn_buffer *frame = &writer->frame;
    cairn_method method = CAIRN_METHOD_PLAIN;
    frame->size = 0;
    if (!cairn_buffer_reserve(frame, CAIRN_FRAME_HEAD_SIZE + piece->size + CAIRN_CHECKSUM_SIZE)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    frame->size = CAIRN_FRAME_HEAD_SIZE;
    CAIRN_TRY(cairn_compress(&writer->compressor, piece, bytes, &method, frame, error));
    uint8_t *head = frame->data;
    head[CAIRN_FRAME_KIND] = piece->kind;
    head[CAIRN_FRAME_METHOD] = (uint8_t)method;
    cairn_store_32(head + CAIRN_FRAME_WIDTH, piece->width);
    cairn_store_32(head + CAIRN_FRAME_SIZE, piece->size);
    cairn_store_32(head + CAIRN_FRAME_STORED_SIZE, (uint32_t)frame->size - CAIRN_FRAME_HEAD_SIZE);
    return seal(writer, head, frame->size + CAIRN_CHECKSUM_SIZE, error);
}

cairn_status cairn_archive_save(const cairn_host *host, const cairn_archive_save_desc *desc,
                                cairn_archive_sink sink, cairn_cid *root, cairn_error *error) {
    cairn_archive_save_desc wanted;
    cairn_allocator allocator;
    cairn_cid computed;
    CAIRN_TRY(cairn_archive_read_save_desc(host, desc, &wanted, &allocator, error));
    CAIRN_TRY(wanted.root ? CAIRN_OK : cairn_root(host, wanted.selection, NULL, &computed, error));
    const cairn_cid *saved = wanted.root ? wanted.root : &computed;

    cairn_archive_writer writer;
    cairn_status status =
        cairn_archive_writer_start(&writer, sink, &allocator, wanted.level, saved, error);
    if (status == CAIRN_OK) {
        status =
            cairn_pieces_write(host,
                               &CAIRN_DESC(cairn_pieces_write_desc, .selection = wanted.selection,
                                           .rules = wanted.rules, .blobs = wanted.blobs,
                                           .write = cairn_archive_write_piece, .context = &writer),
                               error);
    }
    cairn_archive_writer_free(&writer);
    if (status == CAIRN_OK && root) {
        *root = *saved;
    }
    return status;
}
