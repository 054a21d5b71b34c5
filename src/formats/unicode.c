/* Text files in the encodings that editors save, as UTF-8. */
#include "formats/unicode.h"

#include "base/buffer.h"
#include "base/utf8.h"

uint32_t cairn_join_surrogates(uint32_t high, uint32_t low) {
    bool is_pair = (high & ~0x3ffU) == 0xd800 && (low & ~0x3ffU) == 0xdc00;
    return is_pair ? 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)) : 0;
}

void cairn_append_character(cairn_buffer *text, uint32_t character) {
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    unsigned more = (unsigned)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    cairn_buffer_append_byte(text, (uint8_t)(leads[more] | character >> (6 * more)));
    while (more--) {
        cairn_buffer_append_byte(text, (uint8_t)(0x80 | (character >> (6 * more) & 0x3f)));
    }
}

void cairn_error_at_offset(cairn_error *error, cairn_bytes text, size_t offset) {
    if (!error) {
        return;
    }
    error->line = 1;
    error->column = 1;
    for (size_t i = 0; i < offset; i++) {
        if (cairn_ends_line(text, i)) {
            error->line += error->line < UINT32_MAX;
            error->column = 1;
        } else if ((text.data[i] & 0xc0) != 0x80) {
            error->column += error->column < UINT32_MAX;
        }
    }
}

static bool starts_with(cairn_bytes text, const char *mark) {
    return text.size >= strlen(mark) && memcmp(text.data, mark, strlen(mark)) == 0;
}

/* Zero past the end. */
static uint32_t unit_at(cairn_bytes file, size_t at, bool is_big_endian) {
    if (at + 1 >= file.size) {
        return 0;
    }
    return (uint32_t)file.data[at + !is_big_endian] << 8 | file.data[at + is_big_endian];
}

/* Returns false where it meets a lone surrogate or half a unit. */
static bool append_utf16(cairn_buffer *text, cairn_bytes file, bool is_big_endian) {
    for (size_t at = 0; at + 1 < file.size; at += 2) {
        uint32_t character = unit_at(file, at, is_big_endian);
        if (cairn_is_surrogate(character)) {
            at += 2;
            character = cairn_join_surrogates(character, unit_at(file, at, is_big_endian));
            if (!character) {
                return false;
            }
        }
        cairn_append_character(text, character);
    }
    return file.size % 2 == 0;
}

cairn_status cairn_unicode_decode(cairn_bytes file, cairn_buffer *room, cairn_bytes *text,
                                  cairn_error *error) {
    static const char mark[] = "\xef\xbb\xbf";
    bool is_wide = file.size >= 4;
    bool is_big_endian =
        starts_with(file, "\xfe\xff") || (is_wide && !file.data[0] && !file.data[2]);
    bool is_utf16 = is_big_endian || starts_with(file, "\xff\xfe") ||
                    (is_wide && !file.data[1] && !file.data[3]);
    bool is_whole = !is_utf16 || append_utf16(room, file, is_big_endian);
    CAIRN_TRY(cairn_buffer_status(room, error));

    *text = is_utf16 ? cairn_buffer_bytes(room) : file;
    if (starts_with(*text, mark)) {
        *text = cairn_bytes_at(text->data + strlen(mark), text->size - strlen(mark));
    }
    size_t valid_size = cairn_utf8_valid_size(*text);
    if (is_whole && valid_size == text->size) {
        return CAIRN_OK;
    }
    cairn_error_set(error, CAIRN_ERROR_FORMAT, "the text is not valid %s, or is cut short",
                    is_utf16 ? "UTF-16" : "UTF-8");
    cairn_error_at_offset(error, *text, valid_size);
    return CAIRN_ERROR_FORMAT;
}
