/* CIDs in their binary and base32 forms. */
#include "ipld/cid.h"

#include "ipld/sha256.h"

enum {
    VERSION_0_SIZE = 34
};

static const char base32_digits[] = "abcdefghijklmnopqrstuvwxyz234567";

cairn_cid cairn_cid_of(uint8_t codec, cairn_bytes block) {
    cairn_digest digest = cairn_sha256(cairn_sha256_select(), block);
    cairn_cid cid = {.codec = codec};
    memcpy(cid.digest, &digest, sizeof digest);
    return cid;
}

size_t cairn_cid_measure(cairn_bytes bytes) {
    /* Version 0 is a bare SHA-256 multihash. */
    if (bytes.size >= VERSION_0_SIZE && bytes.data[0] == CAIRN_MULTIHASH_SHA256) {
        return bytes.data[1] == sizeof(cairn_digest) ? VERSION_0_SIZE : 0;
    }
    if (bytes.size == 0 || bytes.data[0] != CAIRN_CID_VERSION) {
        return 0;
    }
    /* Three varints follow: the codec, the hash function, and the size of the digest. */
    size_t used = 1;
    uint64_t value = 0;
    for (int field = 0; field < 3; field++) {
        size_t size =
            cairn_varint_read(cairn_bytes_at(bytes.data + used, bytes.size - used), &value);
        if (size == 0) {
            return 0;
        }
        used += size;
    }
    return value <= bytes.size - used ? used + (size_t)value : 0;
}

char *cairn_cid_format(const cairn_cid *cid, char text[CAIRN_CID_TEXT_SIZE]) {
    /* The spare byte pads the last digit with zeroes. */
    uint8_t binary[CAIRN_CID_SIZE + 1] = {0};
    cairn_cid_put(binary, cid);
    char *at = text;
    *at++ = 'b';
    for (size_t bit = 0; bit < (size_t)CAIRN_CID_SIZE * 8; bit += 5) {
        unsigned window = (unsigned)binary[bit / 8] << 8 | binary[bit / 8 + 1];
        *at++ = base32_digits[window >> (11 - bit % 8) & 31];
    }
    *at = '\0';
    return text;
}

bool cairn_cid_parse(const char *text, cairn_cid *cid) {
    if (!text || text[0] != 'b' || strlen(text) != CAIRN_CID_TEXT_SIZE - 1) {
        return false;
    }
    uint8_t binary[CAIRN_CID_SIZE + 1] = {0};
    for (size_t bit = 0; *++text; bit += 5) {
        const char *digit = strchr(base32_digits, *text);
        if (!digit) {
            return false;
        }
        unsigned window = (unsigned)(digit - base32_digits) << (11 - bit % 8);
        binary[bit / 8] |= (uint8_t)(window >> 8);
        binary[bit / 8 + 1] |= (uint8_t)window;
    }
    if (binary[CAIRN_CID_SIZE] || !cairn_cid_is_supported(cairn_bytes_at(binary, CAIRN_CID_SIZE))) {
        return false;
    }
    *cid = cairn_cid_at(binary);
    return true;
}
