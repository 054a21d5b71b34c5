/* Telling the user what went wrong. */
#include "report.h"

#include "console.h"
#include "platform.h"

#include <stdarg.h>
#include <string.h>

/* Of a long line, so many characters are shown. */
enum {
    EXCERPT_BEFORE = 60,
    EXCERPT_SIZE = 100,
    TAB_WIDTH = 4
};

static text *copied_to;

void report_copy_to(text *copy) {
    copied_to = copy;
}

/* A user's own escapes have been made visible, so each that is left starts a colour. */
static void copy_plainly(const char *lines) {
    text_add(copied_to, copied_to->size ? "\n" : "");
    while (*lines) {
        size_t size = strcspn(lines, "\x1b");
        text_add_bytes(copied_to, lines, size);
        lines += size + strcspn(lines + size, "m");
        lines += *lines != '\0';
    }
}

static void print_and_free(text *lines) {
    if (copied_to) {
        copy_plainly(text_string(lines));
    }
    fprintf(stderr, "%s\n", text_string(lines));
    text_free(lines);
}

void report(const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    text line = {0};
    text_add(&line, "cairn: ");
    text_add_visible(&line, message);
    print_and_free(&line);
}

void report_unknown(const char *what, const char *typed, const char *nearest,
                    const char *otherwise) {
    if (nearest) {
        report("unknown %s '%s'; did you mean '%s'?", what, typed, nearest);
    } else {
        report("unknown %s '%s'; %s", what, typed, otherwise);
    }
}

void report_add_error(text *line, const cairn_error *error, const char *file) {
    cairn_error placed = *error;
    if (file && !placed.file[0]) {
        snprintf(placed.file, sizeof placed.file, "%s", file);
    }
    char message[CAIRN_ERROR_TEXT_SIZE];
    text_add(line, placed.file[0] ? "" : "cairn: ");
    text_add_visible(line, cairn_error_format(&placed, message, sizeof message));
}

void report_error(const cairn_error *error, const char *file) {
    text line = {0};
    report_add_error(&line, error, file);
    print_and_free(&line);
}

void report_warning(void *context, const cairn_error *warning) {
    (void)context;
    char message[CAIRN_ERROR_TEXT_SIZE];
    report("warning: %s", cairn_error_format(warning, message, sizeof message));
}

/* ---- Excerpts ---- */

/* A line, counted from 1, without its ending. Empty past the end. */
static cairn_bytes line_of(cairn_bytes code, uint32_t number) {
    size_t start = code.size >= 3 && memcmp(code.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (;;) {
        size_t end = start;
        while (end < code.size && code.data[end] != '\n' && code.data[end] != '\r') {
            end++;
        }
        if (--number == 0 || end == code.size) {
            return (cairn_bytes){code.data + start, number ? 0 : end - start};
        }
        bool is_pair = code.data[end] == '\r' && end + 1 < code.size && code.data[end + 1] == '\n';
        start = end + (is_pair ? 2 : 1);
    }
}

/* Moves a character from `line` to `shown`, and returns the columns that it takes there. */
static size_t show_character(text *shown, cairn_bytes *line) {
    const uint8_t *start = line->data;
    uint32_t character = character_take(line);
    if (character == '\t') {
        text_add_format(shown, "%*s", TAB_WIDTH, "");
        return TAB_WIDTH;
    }
    if (character_is_control(character) || character == REPLACEMENT_CHARACTER) {
        text_add(shown, "\xef\xbf\xbd");
        return 1;
    }
    text_add_bytes(shown, start, (size_t)(line->data - start));
    return platform_character_width(character);
}

/* Adds the part of the line around a column, and returns the width of what precedes the column. */
static size_t add_excerpt(text *shown, cairn_bytes line, size_t column) {
    size_t before = column ? column - 1 : 0;
    size_t indent = 0;
    if (before > EXCERPT_SIZE - EXCERPT_BEFORE / 4) {
        for (; before > EXCERPT_BEFORE && line.size; before--) {
            (void)character_take(&line);
        }
        text_add(shown, "...");
        indent = strlen("...");
    }
    for (size_t i = 0; i < EXCERPT_SIZE && line.size; i++) {
        size_t width = show_character(shown, &line);
        indent += i < before ? width : 0;
    }
    text_add(shown, line.size ? "..." : "");
    return indent;
}

void report_script_error(const cairn_error *error, const char *file, cairn_bytes code) {
    text lines = {0};
    text_add(&lines, console_style(stderr, STYLE_BOLD));
    report_add_error(&lines, error, file);
    text_add(&lines, console_style(stderr, STYLE_PLAIN));
    if (error->line) {
        int margin = snprintf(NULL, 0, " %4u", (unsigned)error->line);
        text_add_format(&lines, "\n %4u | ", (unsigned)error->line);
        size_t indent = add_excerpt(&lines, line_of(code, error->line), error->column);
        text_add_format(&lines, "\n%*s | %*s%s^%s", margin, "", (int)indent, "",
                        console_style(stderr, STYLE_RED), console_style(stderr, STYLE_PLAIN));
    }
    print_and_free(&lines);
}
