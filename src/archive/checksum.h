/* XXH64, which zstd uses for its own frames but does not export. */
#ifndef CAIRN_ARCHIVE_CHECKSUM_H
#define CAIRN_ARCHIVE_CHECKSUM_H

#include "cairn/core.h"

uint64_t cairn_checksum(uint64_t seed, const uint8_t *data, size_t size);

#endif
