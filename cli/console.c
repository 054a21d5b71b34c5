/* Writing to standard output and standard error, in colour where that is wanted. */
#include "console.h"

#include "platform.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct {
    bool output_has_colour;
    bool errors_have_colour;
    int failure; /* The errno value of the first write that failed. */
    bool failure_is_reported;
} console;

void console_start(void) {
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    bool allowed = !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    console.output_has_colour = allowed && platform_is_terminal(stdout);
    console.errors_have_colour = allowed && platform_is_terminal(stderr);
}

const char *console_style(FILE *stream, style wanted) {
    static const char *const sequences[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",   [STYLE_FAINT] = "\033[2m",
        [STYLE_RED] = "\033[31m",  [STYLE_GREEN] = "\033[32m", [STYLE_YELLOW] = "\033[33m",
        [STYLE_CYAN] = "\033[36m"};
    bool has_colour = stream == stdout ? console.output_has_colour : console.errors_have_colour;
    return has_colour ? sequences[wanted] : "";
}

void console_add_styled(text *line, style wanted, const char *string) {
    text_add(line, console_style(stdout, wanted));
    text_add_visible(line, string);
    text_add(line, console_style(stdout, STYLE_PLAIN));
}

static void note_failure(void) {
    console.failure = errno ? errno : EIO;
}

bool console_write(cairn_bytes bytes) {
    if (!console.failure && bytes.size && fwrite(bytes.data, 1, bytes.size, stdout) != bytes.size) {
        note_failure();
    }
    return !console.failure;
}

bool console_print(text *lines) {
    cairn_bytes bytes = {(const uint8_t *)lines->data, lines->size};
    lines->size = 0;
    return console_write(bytes);
}

bool console_flush(void) {
    if (!console.failure && (fflush(stdout) != 0 || ferror(stdout))) {
        note_failure();
    }
    /* A reader that has left, as `head` does, wants no message. */
    if (console.failure && console.failure != EPIPE && !console.failure_is_reported) {
        console.failure_is_reported = true;
        report("cannot write to standard output: %s", strerror(console.failure));
    }
    return !console.failure;
}
