/* The text of a script, in which a place is a byte offset until an error needs its line. */
#ifndef CAIRN_SCRIPT_SOURCE_H
#define CAIRN_SCRIPT_SOURCE_H

#include "base/error.h"

typedef struct cairn_source {
    const char *name;
    cairn_bytes text; /* Without a byte order mark, once cairn_source_check has passed. */
    cairn_error *error;
} cairn_source;

/* Drops a byte order mark, and refuses text that is too long, is not UTF-8 or has a NUL. */
cairn_status cairn_source_check(cairn_source *source);

typedef struct cairn_text_place {
    size_t offset;
    uint32_t line;
    uint32_t column;
} cairn_text_place;

#define CAIRN_TEXT_START                                                                           \
    { 0, 1, 1 }

/* Moves a place on to `offset`, unless it is past that. */
void cairn_source_advance(const cairn_source *source, cairn_text_place *place, size_t offset);

/* Gives the error the file, line and column of `offset`, unless it has a place already. */
CAIRN_COLD void cairn_source_locate(const cairn_source *source, size_t offset);

/* CAIRN_FAIL at a place in the source. */
#define CAIRN_SOURCE_FAIL(source, offset, status, ...)                                             \
    (cairn_error_set((source)->error, (status), __VA_ARGS__),                                      \
     cairn_source_locate((source), (offset)), (status))

/* The arguments that "%.*s" takes for some bytes. */
#define CAIRN_SPELL(bytes) (int)(bytes).size, (const char *)(bytes).data

static inline bool cairn_is_line_break(uint8_t byte) {
    return byte == '\n' || byte == '\r';
}

static inline bool cairn_is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

static inline bool cairn_is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

/* Whether the byte can start a variable's name. */
static inline bool cairn_is_letter(uint8_t byte) {
    return (uint8_t)((byte | 0x20) - 'a') < 26 || byte == '_';
}

#endif
