/* The bytes around an archive's pieces, as docs/archive.md has them. */
#ifndef CAIRN_ARCHIVE_FRAME_H
#define CAIRN_ARCHIVE_FRAME_H

#include "cairn/archive.h"
#include "cairn/detail/pieces.h"

enum {
    CAIRN_ARCHIVE_VERSION = 1,
    CAIRN_CHECKSUM_SIZE = 8,

    /* The header: the magic, the version, the root's digest and a checksum. */
    CAIRN_HEADER_VERSION = sizeof CAIRN_ARCHIVE_MAGIC - 1,
    CAIRN_HEADER_ROOT = CAIRN_HEADER_VERSION + 4,
    CAIRN_HEADER_CHECKSUM = CAIRN_HEADER_ROOT + 32,
    CAIRN_HEADER_SIZE = CAIRN_HEADER_CHECKSUM + CAIRN_CHECKSUM_SIZE,

    /* The head of a frame, which its stored bytes and a checksum follow. */
    CAIRN_FRAME_KIND = 0,
    CAIRN_FRAME_METHOD = 1,
    CAIRN_FRAME_WIDTH = 2,
    CAIRN_FRAME_SIZE = 6,
    CAIRN_FRAME_STORED_SIZE = 10,
    CAIRN_FRAME_HEAD_SIZE = 14
};

typedef enum cairn_method {
    CAIRN_METHOD_PLAIN,
    CAIRN_METHOD_ZSTD,
    CAIRN_METHOD_ZSTD_PLANES
} cairn_method;

#endif
