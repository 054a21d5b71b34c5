/* The binary form of a CID. */
#ifndef CAIRN_IPLD_CID_H
#define CAIRN_IPLD_CID_H

#include "base/bytes.h"
#include "base/compiler.h"
#include "cairn/blocks.h"

enum {
    CAIRN_CID_PREFIX_SIZE = 4,
    CAIRN_CID_SIZE = 36,
    CAIRN_CID_VERSION = 1,
    CAIRN_MULTIHASH_SHA256 = 0x12,
    CAIRN_VARINT_MAX_SIZE = 9
};

/* The cause to give for a valid CID that a cairn_cid cannot hold. */
#define CAIRN_UNSUPPORTED_CID "unsupported CID (not version 1 with SHA-256, dag-cbor or raw)"

static inline bool cairn_codec_is_supported(uint8_t codec) {
    return codec == CAIRN_CODEC_DAG_CBOR || codec == CAIRN_CODEC_RAW;
}

/* Writes CAIRN_CID_SIZE bytes, and returns their end. */
static inline uint8_t *cairn_cid_put(uint8_t *at, const cairn_cid *cid) {
    at[0] = CAIRN_CID_VERSION;
    at[1] = cid->codec;
    at[2] = CAIRN_MULTIHASH_SHA256;
    at[3] = sizeof cid->digest;
    memcpy(at + CAIRN_CID_PREFIX_SIZE, cid->digest, sizeof cid->digest);
    return at + CAIRN_CID_SIZE;
}

/* True if `bytes` start with a CID that a cairn_cid can hold. */
static inline bool cairn_cid_is_supported(cairn_bytes bytes) {
    return bytes.size >= CAIRN_CID_SIZE && bytes.data[0] == CAIRN_CID_VERSION &&
           cairn_codec_is_supported(bytes.data[1]) && bytes.data[2] == CAIRN_MULTIHASH_SHA256 &&
           bytes.data[3] == CAIRN_CID_SIZE - CAIRN_CID_PREFIX_SIZE;
}

/* Reads a CID that cairn_cid_is_supported has accepted. */
static inline cairn_cid cairn_cid_at(const uint8_t *at) {
    cairn_cid cid;
    cid.codec = at[1];
    memcpy(cid.digest, at + CAIRN_CID_PREFIX_SIZE, sizeof cid.digest);
    return cid;
}

static inline bool cairn_cid_equal(const cairn_cid *a, const cairn_cid *b) {
    /* By parts, as they are usually stored: a load that straddles two fresh stores stalls. */
    return a->codec == b->codec && memcmp(a->digest, b->digest, sizeof a->digest) == 0;
}

/* For in-memory indexes. A digest is as good as random already. */
static inline uint32_t cairn_cid_hash(const cairn_cid *cid) {
    uint32_t word;
    memcpy(&word, cid->digest + sizeof word, sizeof word);
    return word ^ cid->codec;
}

/* The size of the CID, of any version, codec or hash, that `bytes` start with. Zero if none. */
size_t cairn_cid_measure(cairn_bytes bytes);

/* Reads a multiformats varint from the front of `bytes`, and returns its size: zero if it is cut
 * short, padded, or longer than CAIRN_VARINT_MAX_SIZE. */
static inline size_t cairn_varint_read(cairn_bytes bytes, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < bytes.size && i < CAIRN_VARINT_MAX_SIZE; i++) {
        *value |= (uint64_t)(bytes.data[i] & 0x7f) << (7 * i);
        if (bytes.data[i] < 0x80) {
            return i > 0 && bytes.data[i] == 0 ? 0 : i + 1;
        }
    }
    return 0;
}

/* Writes a value below 2^63, and returns its end. */
static inline uint8_t *cairn_varint_put(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        *at++ = (uint8_t)(value | 0x80);
    }
    *at = (uint8_t)value;
    return at + 1;
}

#endif
