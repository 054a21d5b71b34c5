/* Checking that text is UTF-8. */
#include "base/utf8.h"

#include "base/error.h"

#include <string.h>

size_t cairn_utf8_character_size(cairn_bytes text) {
    if (text.size == 0) {
        return 0;
    }
    uint8_t lead = text.data[0];
    if (lead < 0x80) {
        return 1;
    }
    size_t size = 2U + (lead >= 0xe0) + (lead >= 0xf0);
    if (lead < 0xc2 || lead > 0xf4 || size > text.size) {
        return 0;
    }
    uint32_t code = lead & (0x7fU >> size);
    for (size_t at = 1; at < size; at++) {
        if ((text.data[at] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text.data[at] & 0x3fU);
    }
    bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return overlong || surrogate || code > 0x10ffff ? 0 : size;
}

static size_t skip_ascii(cairn_bytes text, size_t at) {
    const uint64_t high_bits = 0x8080808080808080U;
    for (uint64_t words[4]; text.size - at >= sizeof words; at += sizeof words) {
        memcpy(words, text.data + at, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3]) & high_bits) {
            break;
        }
    }
    for (uint64_t word; text.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        if (word & high_bits) {
            break;
        }
    }
    while (at < text.size && text.data[at] < 0x80) {
        at++;
    }
    return at;
}

size_t cairn_utf8_valid_size(cairn_bytes text) {
    size_t at = skip_ascii(text, 0);
    while (at < text.size) {
        size_t size = cairn_utf8_character_size((cairn_bytes){text.data + at, text.size - at});
        if (size == 0) {
            break;
        }
        at = skip_ascii(text, at + size);
    }
    return at;
}

cairn_status cairn_name_check(cairn_bytes name, cairn_status status, cairn_error *error) {
    if (name.size == 0) {
        return CAIRN_FAIL(error, status, "a name is empty");
    }
    if (name.size > CAIRN_MAX_NAME_SIZE) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "a name has %zu bytes; the limit is %d",
                          name.size, CAIRN_MAX_NAME_SIZE);
    }
    if (memchr(name.data, 0, name.size)) {
        return CAIRN_FAIL(error, status, "a name contains a NUL byte");
    }
    if (!cairn_utf8_is_valid(name)) {
        return CAIRN_FAIL(error, status, "the name '%.*s' is not valid UTF-8", (int)name.size,
                          (const char *)name.data);
    }
    return CAIRN_OK;
}
