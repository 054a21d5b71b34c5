/* Between a piece and the bytes that are stored for it. */
#include "archive/compression.h"

#include "archive/planes.h"
#include "base/buffer.h"

#include <zstd.h>
#include <zstd_errors.h>

enum {
    LEAST_COMPRESSED = 32, /* Bytes. Fewer cannot pay for a zstd frame. */
    LEAST_SPLIT = 32,      /* Values. Fewer are not split into planes. */
    LEAST_OWN_FRAME = 512, /* Bytes in a plane that is worth code tables of its own. */
    /* A block of zstd takes at least 4 bytes, and gives at most ZSTD_BLOCKSIZE_MAX. */
    GREATEST_RATIO = ZSTD_BLOCKSIZE_MAX / 4
};

void cairn_compressor_free(cairn_compressor *compressor) {
    ZSTD_freeCCtx(compressor->packer);
    ZSTD_freeDCtx(compressor->unpacker);
    cairn_buffer_free(&compressor->planes);
}

/* Matches in a plane are mostly chance, and slow to find. A tiny table of long ones still finds the
 * repeats that matter, and leaves the rest to Huffman codes: thrice as fast, and smaller. */
static void tune(const cairn_compressor *compressor, bool is_for_plane) {
    bool is_hasty = is_for_plane && !compressor->level;
    (void)ZSTD_CCtx_reset(compressor->packer, ZSTD_reset_session_only);
    (void)ZSTD_CCtx_setParameter(compressor->packer, ZSTD_c_compressionLevel,
                                 compressor->level ? compressor->level : 1);
    (void)ZSTD_CCtx_setParameter(compressor->packer, ZSTD_c_hashLog, is_hasty ? 6 : 0);
    (void)ZSTD_CCtx_setParameter(compressor->packer, ZSTD_c_minMatch, is_hasty ? 7 : 0);
}

/* Appends a frame for each `step` bytes, unless they would be no smaller than the bytes. */
static cairn_status add_frames(const cairn_compressor *compressor, cairn_bytes bytes, size_t step,
                               cairn_buffer *stored, cairn_error *error) {
    uint8_t *out = stored->data + stored->size;
    size_t size = 0;
    for (size_t at = 0; at < bytes.size; at += step) {
        size_t result = ZSTD_compress2(compressor->packer, out + size, bytes.size - 1 - size,
                                       bytes.data + at, step);
        if (ZSTD_isError(result)) {
            return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation
                       ? CAIRN_FAIL_MEMORY(error)
                       : CAIRN_OK;
        }
        size += result;
    }
    stored->size += size;
    return CAIRN_OK;
}

cairn_status cairn_compress(cairn_compressor *compressor, const cairn_piece *piece,
                            const uint8_t *bytes, cairn_method *method, cairn_buffer *stored,
                            cairn_error *error) {
    size_t start = stored->size;
    size_t count = piece->width > 1 ? piece->size / piece->width : 0;
    bool is_split = count >= LEAST_SPLIT;
    uint8_t *planes = cairn_buffer_reserve(&compressor->planes, is_split ? piece->size : 0);
    compressor->packer = compressor->packer ? compressor->packer : ZSTD_createCCtx();
    if (!planes || !compressor->packer || !cairn_buffer_reserve(stored, piece->size)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    if (is_split) {
        cairn_planes_split(bytes, piece->width, count, planes);
    }
    if (piece->size >= LEAST_COMPRESSED) {
        tune(compressor, count >= LEAST_OWN_FRAME);
        CAIRN_TRY(add_frames(compressor, cairn_bytes_at(is_split ? planes : bytes, piece->size),
                             count >= LEAST_OWN_FRAME ? count : piece->size, stored, error));
    }
    *method = is_split ? CAIRN_METHOD_ZSTD_PLANES : CAIRN_METHOD_ZSTD;
    if (stored->size == start) {
        *method = CAIRN_METHOD_PLAIN;
        cairn_buffer_append(stored, bytes, piece->size);
    }
    return CAIRN_OK;
}

bool cairn_method_fits(unsigned method, size_t stored_size, const cairn_piece *piece) {
    if (method == CAIRN_METHOD_PLAIN) {
        return stored_size == piece->size;
    }
    bool has_planes = piece->width && piece->size % piece->width == 0;
    return (method == CAIRN_METHOD_ZSTD || (method == CAIRN_METHOD_ZSTD_PLANES && has_planes)) &&
           stored_size < piece->size && piece->size / GREATEST_RATIO < stored_size;
}

cairn_status cairn_decompress(cairn_compressor *compressor, cairn_method method, cairn_bytes stored,
                              const cairn_piece *piece, uint8_t *bytes, cairn_error *error) {
    if (method == CAIRN_METHOD_PLAIN) {
        memcpy(bytes, stored.data, stored.size);
        return CAIRN_OK;
    }
    bool is_split = method == CAIRN_METHOD_ZSTD_PLANES;
    uint8_t *out = is_split ? cairn_buffer_reserve(&compressor->planes, piece->size) : bytes;
    compressor->unpacker = compressor->unpacker ? compressor->unpacker : ZSTD_createDCtx();
    if (!out || !compressor->unpacker) {
        return CAIRN_FAIL_MEMORY(error);
    }
    size_t size =
        ZSTD_decompressDCtx(compressor->unpacker, out, piece->size, stored.data, stored.size);
    if (size != piece->size) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "it does not unpack to %u bytes: %s",
                          (unsigned)piece->size,
                          ZSTD_isError(size) ? ZSTD_getErrorName(size) : "it has fewer");
    }
    if (is_split) {
        cairn_planes_join(out, piece->width, piece->size / piece->width, bytes);
    }
    return CAIRN_OK;
}

cairn_status cairn_decompress_frames(cairn_compressor *compressor, cairn_bytes frames, size_t limit,
                                     cairn_buffer *bytes, cairn_error *error) {
    /* A lone frame usually says its size. */
    unsigned long long stated = ZSTD_getFrameContentSize(frames.data, frames.size);
    bool is_alone = ZSTD_findFrameCompressedSize(frames.data, frames.size) == frames.size;
    size_t room = is_alone && stated < limit ? (size_t)stated : limit;
    uint8_t *out = cairn_buffer_reserve(bytes, room);
    compressor->unpacker = compressor->unpacker ? compressor->unpacker : ZSTD_createDCtx();
    if (!out || !compressor->unpacker) {
        return CAIRN_FAIL_MEMORY(error);
    }
    size_t size = ZSTD_decompressDCtx(compressor->unpacker, out, room, frames.data, frames.size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "it unpacks to over %zu bytes", limit);
    }
    if (ZSTD_isError(size)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_FORMAT, "it does not unpack: %s",
                          ZSTD_getErrorName(size));
    }
    bytes->size += size;
    return CAIRN_OK;
}
