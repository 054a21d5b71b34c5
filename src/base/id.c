/* Stable ids as text. */
#include "base/number.h"
#include "cairn/core.h"

char *cairn_id_format(const cairn_id *id, char text[CAIRN_ID_TEXT_SIZE]) {
    for (size_t i = 0; i < sizeof id->bytes; i++) {
        text[2 * i] = cairn_hex_digit(id->bytes[i] >> 4);
        text[2 * i + 1] = cairn_hex_digit(id->bytes[i] & 15U);
    }
    text[CAIRN_ID_TEXT_SIZE - 1] = '\0';
    return text;
}

bool cairn_id_parse(const char *text, cairn_id *id) {
    if (!text) {
        return false;
    }
    cairn_id parsed = {{0}};
    for (size_t i = 0; i < CAIRN_ID_TEXT_SIZE - 1; i++) {
        int value = cairn_hex_value(text[i]);
        if (value < 0) {
            return false;
        }
        parsed.bytes[i / 2] = (uint8_t)(parsed.bytes[i / 2] << 4 | value);
    }
    if (text[CAIRN_ID_TEXT_SIZE - 1] != '\0') {
        return false;
    }
    *id = parsed;
    return true;
}
