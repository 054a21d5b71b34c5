/* Text that grows, with spellings that are safe to send to a terminal. */
#include "text.h"

#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *resize_or_exit(void *memory, size_t count, size_t size) {
    void *resized = count < SIZE_MAX / size ? realloc(memory, (count ? count : 1) * size) : NULL;
    if (!resized) {
        fputs("cairn: out of memory\n", stderr);
        exit(OUTCOME_ERROR);
    }
    return resized;
}

/* The end of the text, with room there for `extra` bytes and a terminator. */
static char *reserve(text *self, size_t extra) {
    if (!self->data || self->capacity - self->size <= extra) {
        size_t half = self->size + extra + 32;
        self->data = resize_or_exit(self->data, half, 2);
        self->capacity = half * 2;
    }
    return self->data + self->size;
}

void text_free(text *self) {
    free(self->data);
    *self = (text){0};
}

const char *text_string(text *self) {
    *reserve(self, 0) = '\0';
    return self->data;
}

void text_add_bytes(text *self, const void *bytes, size_t size) {
    if (size) {
        memcpy(reserve(self, size), bytes, size);
        self->size += size;
    }
}

void text_add(text *self, const char *string) {
    text_add_bytes(self, string, strlen(string));
}

void text_add_format(text *self, const char *format, ...) {
    for (size_t room = 64;;) {
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf(reserve(self, room), room + 1, format, arguments);
        va_end(arguments);
        if (size <= 0) {
            return;
        }
        if ((size_t)size <= room) {
            self->size += (size_t)size;
            return;
        }
        room = (size_t)size;
    }
}

/* ---- Characters ---- */

uint32_t character_take(cairn_bytes *bytes) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = *bytes->data++;
    bytes->size--;
    if (lead < 0x80) {
        return lead;
    }
    size_t more = (size_t)(lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    if (!more || lead > 0xf4 || more > bytes->size) {
        return REPLACEMENT_CHARACTER;
    }
    uint32_t character = lead & (0x3fU >> more);
    for (size_t i = 0; i < more; i++) {
        if ((bytes->data[i] & 0xc0) != 0x80) {
            return REPLACEMENT_CHARACTER;
        }
        character = character << 6 | (bytes->data[i] & 0x3fU);
    }
    if (character < least[more] || character > 0x10ffff || (character & ~0x7ffU) == 0xd800) {
        return REPLACEMENT_CHARACTER;
    }
    bytes->data += more;
    bytes->size -= more;
    return character;
}

bool character_is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void add_escape(text *self, uint32_t character) {
    if (character == '\n') {
        text_add(self, "\\n");
    } else if (character == '\t') {
        text_add(self, "\\t");
    } else if (character == '"' || character == '\\') {
        text_add_format(self, "\\%c", (char)character);
    } else if (character == REPLACEMENT_CHARACTER) {
        text_add(self, "\xef\xbf\xbd");
    } else {
        text_add_format(self, "\\u%04x", (unsigned)character);
    }
}

static void add_escaped(text *self, cairn_bytes rest, bool in_quotes) {
    const uint8_t *pending = rest.data;
    while (rest.size) {
        const uint8_t *start = rest.data;
        uint32_t character = character_take(&rest);
        if (character_is_control(character) || character == REPLACEMENT_CHARACTER ||
            (in_quotes && (character == '"' || character == '\\'))) {
            text_add_bytes(self, pending, (size_t)(start - pending));
            add_escape(self, character);
            pending = rest.data;
        }
    }
    text_add_bytes(self, pending, (size_t)(rest.data - pending));
}

void text_add_visible(text *self, const char *string) {
    add_escaped(self, (cairn_bytes){(const uint8_t *)string, strlen(string)}, false);
}

void text_add_quoted_bytes(text *self, cairn_bytes bytes) {
    text_add(self, "\"");
    add_escaped(self, bytes, true);
    text_add(self, "\"");
}

void text_add_quoted(text *self, const char *string) {
    text_add_quoted_bytes(self, (cairn_bytes){(const uint8_t *)string, strlen(string)});
}

/* ---- Lists ---- */

text *text_list_next(text_list *list) {
    if (list->count++) {
        text_add_bytes(&list->pieces, "", 1);
    }
    return &list->pieces;
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void text_add_sorted(text *self, text_list *list, const char *separator) {
    if (!list->count) {
        return;
    }
    const char **pieces = (const char **)resize_or_exit(NULL, list->count, sizeof *pieces);
    const char *next = text_string(&list->pieces);
    for (size_t i = 0; i < list->count; i++) {
        pieces[i] = next;
        next += strlen(next) + 1;
    }
    qsort((void *)pieces, list->count, sizeof *pieces, compare_strings);
    for (size_t i = 0; i < list->count; i++) {
        text_add(self, i ? separator : "");
        text_add(self, pieces[i]);
    }
    free((void *)pieces);
    list->pieces.size = 0;
    list->count = 0;
}
