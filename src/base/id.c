/* Stable ids and keys as hexadecimal text. */
#include "base/number.h"
#include "cairn/core.h"

char *cairn_hex_format(const uint8_t *bytes, size_t size, char *text) {
    for (size_t i = 0; i < size; i++) {
        text[2 * i] = cairn_hex_digit(bytes[i] >> 4);
        text[2 * i + 1] = cairn_hex_digit(bytes[i] & 15U);
    }
    text[2 * size] = '\0';
    return text;
}

bool cairn_hex_parse(const char *text, uint8_t *bytes, size_t size) {
    size_t digits = 0;
    while (text && digits < 2 * size && cairn_hex_value(text[digits]) >= 0) {
        digits++;
    }
    if (!text || digits < 2 * size || text[digits] != '\0') {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        unsigned high = (unsigned)cairn_hex_value(text[2 * i]);
        bytes[i] = (uint8_t)(high << 4 | (unsigned)cairn_hex_value(text[2 * i + 1]));
    }
    return true;
}

char *cairn_id_format(const cairn_id *id, char text[CAIRN_ID_TEXT_SIZE]) {
    return cairn_hex_format(id->bytes, sizeof id->bytes, text);
}

bool cairn_id_parse(const char *text, cairn_id *id) {
    return cairn_hex_parse(text, id->bytes, sizeof id->bytes);
}
