/* Ordering a batch by length, so that messages hashed side by side end at about the same time. */
#ifndef CAIRN_IPLD_SHA256_ORDER_H
#define CAIRN_IPLD_SHA256_ORDER_H

#include "cairn/core.h"

/* The most messages that are ordered at once. */
#define CAIRN_SHA256_WINDOW 64

/* Writes the indexes of the messages, those with the most blocks first. */
void cairn_sha256_order(const cairn_bytes *messages, size_t count,
                        uint8_t order[CAIRN_SHA256_WINDOW]);

#endif
