/* Reading an archive's header and frames from a source. No claimed size is believed before its
 * bytes have come, and none of them is used before its checksum is verified. */
#include "archive/checksum.h"
#include "archive/compression.h"
#include "archive/little_endian.h"
#include "base/buffer.h"
#include "base/descriptor.h"
#include "base/memory.h"

enum {
    READ_STEP = 1 << 20
};

typedef struct archive_reader {
    cairn_archive_source source;
    uint64_t offset;   /* Of the next byte. */
    uint64_t checksum; /* The last, which is the seed of the next. */
    cairn_compressor compressor;

    cairn_buffer frame;
    cairn_piece piece;
} archive_reader;

/* Gives fewer than `*size` bytes only at the end. */
static cairn_status read_some(archive_reader *reader, uint8_t *bytes, size_t *size,
                              cairn_error *error) {
    size_t done = 0;
    for (size_t step = 1; step && done < *size; done += step) {
        step = *size - done;
        if (!reader->source.read(reader->source.context, bytes + done, &step) ||
            step > *size - done) {
            return CAIRN_FAIL(error, CAIRN_ERROR_IO, "the archive could not be read at byte %llu",
                              (unsigned long long)reader->offset);
        }
        reader->offset += step;
    }
    *size = done;
    return CAIRN_OK;
}

static cairn_status refuse_end(const archive_reader *reader, cairn_error *error) {
    return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "the archive is cut short after %llu bytes",
                      (unsigned long long)reader->offset);
}

/* The checksum is at the end of the bytes, which were the last to be read. */
static cairn_status verify(archive_reader *reader, const uint8_t *bytes, size_t size,
                           cairn_error *error) {
    reader->checksum = cairn_checksum(reader->checksum, bytes, size - CAIRN_CHECKSUM_SIZE);
    if (reader->checksum != cairn_load_64(bytes + size - CAIRN_CHECKSUM_SIZE)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_DAMAGED,
                          "the archive is damaged: bytes %llu to %llu do not match their checksum",
                          (unsigned long long)(reader->offset - size),
                          (unsigned long long)reader->offset - 1);
    }
    return CAIRN_OK;
}

static cairn_status read_header(archive_reader *reader, cairn_cid *root, cairn_error *error) {
    uint8_t header[CAIRN_HEADER_SIZE];
    size_t size = sizeof header;
    if (!reader->source.read) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the source has no 'read'");
    }
    CAIRN_TRY(read_some(reader, header, &size, error));
    if (!size ||
        memcmp(header, CAIRN_ARCHIVE_MAGIC, cairn_smaller(size, CAIRN_HEADER_VERSION)) != 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "not a Cairn archive: %s",
                          size ? "it does not start as one does" : "it is empty");
    }
    if (size < sizeof header) {
        return refuse_end(reader, error);
    }
    CAIRN_TRY(verify(reader, header, size, error));
    uint32_t version = cairn_load_32(header + CAIRN_HEADER_VERSION);
    if (version != CAIRN_ARCHIVE_VERSION) {
        return CAIRN_FAIL(error, CAIRN_ERROR_VERSION,
                          "the archive has version %u, and this release reads version %d",
                          (unsigned)version, CAIRN_ARCHIVE_VERSION);
    }
    root->codec = CAIRN_CODEC_DAG_CBOR;
    memcpy(root->digest, header + CAIRN_HEADER_ROOT, sizeof root->digest);
    return CAIRN_OK;
}

static cairn_status extend_frame(archive_reader *reader, size_t size, cairn_error *error) {
    while (size) {
        size_t step = cairn_smaller(size, READ_STEP);
        uint8_t *room = cairn_buffer_reserve(&reader->frame, step);
        if (!room) {
            return CAIRN_FAIL_MEMORY(error);
        }
        CAIRN_TRY(read_some(reader, room, &step, error));
        if (!step) {
            return refuse_end(reader, error);
        }
        reader->frame.size += step;
        size -= step;
    }
    return CAIRN_OK;
}

static cairn_status next_piece(void *context, cairn_piece *piece, cairn_error *error) {
    archive_reader *reader = context;
    unsigned long long start = reader->offset;
    reader->frame.size = 0;
    CAIRN_TRY(extend_frame(reader, CAIRN_FRAME_HEAD_SIZE, error));
    const uint8_t *head = reader->frame.data;
    uint32_t stored_size = cairn_load_32(head + CAIRN_FRAME_STORED_SIZE);
    reader->piece = (cairn_piece){head[CAIRN_FRAME_KIND], cairn_load_32(head + CAIRN_FRAME_WIDTH),
                                  cairn_load_32(head + CAIRN_FRAME_SIZE)};
    *piece = reader->piece;
    if (piece->size > CAIRN_MAX_PIECE_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT,
                          "the frame at byte %llu claims %u bytes, past the limit of %u", start,
                          (unsigned)piece->size, CAIRN_MAX_PIECE_SIZE);
    }
    if (!cairn_method_fits(head[CAIRN_FRAME_METHOD], stored_size, piece)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT,
                          "the frame at byte %llu claims %u bytes, which its %u cannot give by "
                          "method %u",
                          start, (unsigned)piece->size, (unsigned)stored_size,
                          (unsigned)head[CAIRN_FRAME_METHOD]);
    }
    CAIRN_TRY(extend_frame(reader, (size_t)stored_size + CAIRN_CHECKSUM_SIZE, error));
    return verify(reader, reader->frame.data, reader->frame.size, error);
}

static cairn_status read_piece(void *context, uint8_t *bytes, cairn_error *error) {
    archive_reader *reader = context;
    const cairn_buffer *frame = &reader->frame;
    cairn_bytes stored = cairn_bytes_at(frame->data + CAIRN_FRAME_HEAD_SIZE,
                                        frame->size - CAIRN_FRAME_HEAD_SIZE - CAIRN_CHECKSUM_SIZE);
    cairn_status status =
        cairn_decompress(&reader->compressor, (cairn_method)frame->data[CAIRN_FRAME_METHOD], stored,
                         &reader->piece, bytes, error);
    if (status == CAIRN_ERROR_FORMAT) {
        cairn_error_prefix(
            error, "the frame at byte %llu: ", (unsigned long long)(reader->offset - frame->size));
    }
    return status;
}

cairn_status cairn_archive_root(cairn_archive_source source, cairn_cid *root, cairn_error *error) {
    return root ? read_header(&(archive_reader){.source = source}, root, error)
                : CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the root is NULL");
}

cairn_status cairn_archive_load(const cairn_host *host, cairn_archive_source source,
                                const cairn_archive_load_desc *desc, cairn_cid *root,
                                cairn_error *error) {
    cairn_archive_load_desc wanted;
    cairn_cid stated;
    CAIRN_TRY(CAIRN_READ_DESC(desc, &wanted, error));
    if (!host) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the host is NULL");
    }
    cairn_buffer empty = {.allocator = host->allocator};
    archive_reader reader = {.source = source, .compressor.planes = empty, .frame = empty};
    CAIRN_TRY(read_header(&reader, &stated, error));
    cairn_status status = cairn_pieces_restore(
        host,
        &CAIRN_DESC(cairn_pieces_restore_desc, .restore = wanted.restore, .roots = wanted.roots,
                    .root_count = wanted.root_count, .components = wanted.components,
                    .component_count = wanted.component_count, .blobs = wanted.blobs,
                    .max_size = wanted.max_size ? wanted.max_size : CAIRN_DEFAULT_ARCHIVE_MAX_SIZE,
                    .next = next_piece, .read = read_piece, .context = &reader),
        error);
    cairn_compressor_free(&reader.compressor);
    cairn_buffer_free(&reader.frame);
    if (status == CAIRN_OK && root) {
        *root = stated;
    }
    return status;
}
