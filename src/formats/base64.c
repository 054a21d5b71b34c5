/* Base64 as DAG-JSON spells bytes: RFC 4648's first alphabet, without padding. */
#include "formats/base64.h"

#include "base/buffer.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void cairn_base64_encode(cairn_buffer *text, cairn_bytes bytes) {
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        bits = bits << 8 | bytes.data[i];
        for (count += 8; count >= 6; count -= 6) {
            cairn_buffer_append_byte(text, (uint8_t)alphabet[bits >> (count - 6) & 63]);
        }
    }
    if (count) {
        cairn_buffer_append_byte(text, (uint8_t)alphabet[bits << (6 - count) & 63]);
    }
}

static size_t size_without_padding(cairn_bytes text) {
    size_t size = text.size;
    while (text.size % 4 == 0 && size && text.size - size < 2 && text.data[size - 1] == '=') {
        size--;
    }
    return size;
}

bool cairn_base64_decode(cairn_buffer *bytes, cairn_bytes text) {
    uint32_t bits = 0;
    unsigned count = 0;
    size_t size = size_without_padding(text);
    for (size_t i = 0; i < size; i++) {
        const char *digit = memchr(alphabet, text.data[i], sizeof alphabet - 1);
        if (!digit) {
            return false;
        }
        bits = bits << 6 | (uint32_t)(digit - alphabet);
        count += 6;
        if (count >= 8) {
            count -= 8;
            cairn_buffer_append_byte(bytes, (uint8_t)(bits >> count));
        }
    }
    return count < 6 && (bits & ((1U << count) - 1)) == 0;
}
