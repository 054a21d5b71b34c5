/* Writing to standard output and standard error, in colour where that is wanted. */
#ifndef CAIRN_CLI_CONSOLE_H
#define CAIRN_CLI_CONSOLE_H

#include "text.h"

#include <stdio.h>

typedef enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_CYAN
} style;

/* Call it before the others. */
void console_start(void);

/* The escape sequence that starts a style on stdout or stderr, or "" if that has no colour. */
const char *console_style(FILE *stream, style wanted);

/* Adds a user's text as text_add_visible does, in a style for standard output. */
void console_add_styled(text *line, style wanted, const char *string);

/* Each writes to standard output, and returns false if any write there has failed. console_print
 * empties the text. */
bool console_write(cairn_bytes bytes);
bool console_print(text *lines);

/* Returns false if any write to standard output has failed, which it reports once. */
bool console_flush(void);

#endif
