/* Text that grows, with spellings that are safe to send to a terminal. */
#ifndef CAIRN_CLI_TEXT_H
#define CAIRN_CLI_TEXT_H

#include "cairn/core.h"

#if defined(__GNUC__)
#define PRINTF_LIKE(format_at, rest_at) __attribute__((format(printf, format_at, rest_at)))
#else
#define PRINTF_LIKE(format_at, rest_at)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Acts as realloc does, but ends the program with an error when there is no memory. */
void *resize_or_exit(void *memory, size_t count, size_t size);

/* All zero is empty. */
typedef struct text {
    char *data;
    size_t size;
    size_t capacity;
} text;

void text_free(text *self);

/* The contents with a terminator, until the text next changes. */
const char *text_string(text *self);

void text_add(text *self, const char *string);
void text_add_bytes(text *self, const void *bytes, size_t size);
void text_add_format(text *self, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds a user's text with JSON's escapes for control characters, and U+FFFD for each byte that is
 * not UTF-8. */
void text_add_visible(text *self, const char *string);

/* The same as a JSON string. */
void text_add_quoted(text *self, const char *string);
void text_add_quoted_bytes(text *self, cairn_bytes bytes);

/* Pieces of text, to be joined in byte order. All zero is empty. */
typedef struct text_list {
    text pieces; /* Each ends in a NUL. */
    size_t count;
} text_list;

/* Starts a piece, and returns the text to add it to. */
text *text_list_next(text_list *list);

/* Adds the pieces with `separator` between them, and empties the list. */
void text_add_sorted(text *self, text_list *list, const char *separator);

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

/* Takes a character off the front of `bytes`, which is not empty. A byte that is not UTF-8 is
 * REPLACEMENT_CHARACTER. */
uint32_t character_take(cairn_bytes *bytes);

/* True for a character that a terminal acts on, such as an escape or a change of direction. */
bool character_is_control(uint32_t character);

#endif
