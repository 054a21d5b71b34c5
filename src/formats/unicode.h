/* Text files in the encodings that editors save, as UTF-8. */
#ifndef CAIRN_FORMATS_UNICODE_H
#define CAIRN_FORMATS_UNICODE_H

#include "cairn/core.h"

static inline bool cairn_is_surrogate(uint32_t unit) {
    return (unit & ~0x7ffU) == 0xd800;
}

/* The character that two UTF-16 units stand for, or zero if they are no pair. */
uint32_t cairn_join_surrogates(uint32_t high, uint32_t low);

void cairn_append_character(cairn_buffer *text, uint32_t character);

/* Gives a file's text as valid UTF-8 without a byte order mark. That is part of the file, or lies
 * in the empty buffer `room` if the file is UTF-16, which needs a mark or an ASCII start. */
cairn_status cairn_unicode_decode(cairn_bytes file, cairn_buffer *room, cairn_bytes *text,
                                  cairn_error *error);

/* Whether the byte is a newline, or a carriage return that none follows. */
static inline bool cairn_ends_line(cairn_bytes text, size_t at) {
    return text.data[at] == '\n' ||
           (text.data[at] == '\r' && (at + 1 == text.size || text.data[at + 1] != '\n'));
}

/* Gives the error the line and column of an offset in UTF-8 text. */
void cairn_error_at_offset(cairn_error *error, cairn_bytes text, size_t offset);

#endif
