/* The text of a script, in which a place is a byte offset until an error needs its line. */
#include "script/source.h"

#include "base/bytes.h"
#include "base/utf8.h"
#include "cairn/script.h"

static bool starts_with(cairn_bytes text, const char *prefix) {
    size_t size = strlen(prefix);
    return text.size >= size && memcmp(text.data, prefix, size) == 0;
}

/* Without a byte order mark, UTF-16 shows by the NUL in each ASCII character. */
static bool looks_like_utf16(cairn_bytes text) {
    const uint8_t *at = text.data;
    return starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff") ||
           (text.size >= 4 && !at[0] != !at[1] && !at[0] == !at[2] && !at[1] == !at[3]);
}

cairn_status cairn_source_check(cairn_source *source) {
    cairn_bytes *text = &source->text;
    if (text->size > CAIRN_MAX_SCRIPT_SIZE) {
        return CAIRN_SOURCE_FAIL(source, 0, CAIRN_ERROR_LIMIT,
                                 "the script is longer than the limit of %u bytes",
                                 CAIRN_MAX_SCRIPT_SIZE);
    }
    if (looks_like_utf16(*text)) {
        return CAIRN_SOURCE_FAIL(source, 0, CAIRN_ERROR_SCRIPT,
                                 "the script is UTF-16; save it as UTF-8");
    }
    if (starts_with(*text, "\xef\xbb\xbf")) {
        *text = cairn_bytes_at(text->data + 3, text->size - 3);
    }
    size_t valid = cairn_utf8_valid_size(*text);
    const uint8_t *nul = memchr(text->data, 0, valid);
    if (nul) {
        return CAIRN_SOURCE_FAIL(source, (size_t)(nul - text->data), CAIRN_ERROR_SCRIPT,
                                 "the script has a NUL byte");
    }
    if (valid < text->size) {
        return CAIRN_SOURCE_FAIL(source, valid, CAIRN_ERROR_SCRIPT,
                                 "the byte 0x%x is not valid UTF-8; save the script as UTF-8",
                                 (unsigned)text->data[valid]);
    }
    return CAIRN_OK;
}

void cairn_source_advance(const cairn_source *source, cairn_text_place *place, size_t offset) {
    const uint8_t *text = source->text.data;
    for (size_t i = place->offset; i < offset; i = ++place->offset) {
        if (cairn_is_line_break(text[i])) {
            bool ends_crlf = text[i] == '\n' && i > 0 && text[i - 1] == '\r';
            place->line += !ends_crlf;
            place->column = 1;
        } else {
            place->column += (text[i] & 0xc0) != 0x80;
        }
    }
}

void cairn_source_locate(const cairn_source *source, size_t offset) {
    if (source->error->file[0]) {
        return;
    }
    cairn_text_place place = CAIRN_TEXT_START;
    cairn_source_advance(source, &place, offset < source->text.size ? offset : source->text.size);
    cairn_error_in_file(source->error, source->name, place.line, place.column);
}
