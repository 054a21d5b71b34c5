/* Printing changes, a line for each. */
#include "repo/entries.h"

#include "console.h"
#include "report.h"

#include "cairn/access.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LAST_SECOND_OF_9999 UINT64_C(253402300799)

enum {
    SHORT_ACTOR_SIZE = 8
};

bool entries_start(entry_printer *printer, const arguments *given) {
    const char *limit = arguments_value(given, OPTION_LIMIT);
    *printer = (entry_printer){.as_json = arguments_have(given, OPTION_JSON), .limit = SIZE_MAX};
    if (limit) {
        printer->limit = limit[strspn(limit, "0123456789")] ? 0 : strtoul(limit, NULL, 10);
    }
    if (!printer->limit) {
        report("--limit takes a whole number from 1, not '%s'", limit);
    }
    return printer->limit != 0;
}

static void add_time(text *out, uint64_t clock) {
    uint64_t count = clock / 1000;
    time_t seconds = (time_t)(count < LAST_SECOND_OF_9999 ? count : LAST_SECOND_OF_9999);
    const struct tm *parts = gmtime(&seconds);
    char spelled[32];
    text_add_bytes(out, spelled,
                   parts ? strftime(spelled, sizeof spelled, "%Y-%m-%dT%H:%M:%SZ", parts) : 0);
}

void entries_add_ids(text *out, cairn_heads ids) {
    char spelled[CAIRN_CID_TEXT_SIZE];
    text_add(out, "[");
    for (size_t i = 0; i < ids.count; i++) {
        text_add_format(out, "%s\"%s\"", i ? ", " : "", cairn_cid_format(&ids.ids[i], spelled));
    }
    text_add(out, "]");
}

int entries_compare_ids(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cairn_cid));
}

static void add_json(text *out, const cairn_change *change, const void_change *voided) {
    char spelled[CAIRN_ACTOR_TEXT_SIZE];
    text_add_format(out, "{\"id\": \"%s\", \"parents\": ", cairn_cid_format(&change->id, spelled));
    entries_add_ids(out, change->parents);
    text_add_format(out, ", \"actor\": \"%s\", \"clock\": %" PRIu64 ", \"time\": \"",
                    cairn_actor_format(&change->actor, spelled), change->clock);
    add_time(out, change->clock);
    text_add(out, "\", \"message\": ");
    text_add_quoted_bytes(out, change->message);
    text_add_format(out, ", \"root\": \"%s\"", cairn_cid_format(&change->root, spelled));
    if (voided) {
        text_add_format(out, ", \"voided_by\": \"%s\"",
                        cairn_cid_format(&voided->revocation, spelled));
    }
    text_add(out, "}");
}

static void add_line(text *out, const cairn_change *change, bool is_void) {
    char spelled[CAIRN_ACTOR_TEXT_SIZE];
    console_add_styled(out, STYLE_YELLOW, cairn_cid_format(&change->id, spelled));
    text_add(out, "  ");
    add_time(out, change->clock);
    text_add_format(out, "  %.*s  ", SHORT_ACTOR_SIZE, cairn_actor_format(&change->actor, spelled));
    if (is_void) {
        console_add_styled(out, STYLE_RED, "(void)");
        text_add(out, " ");
    }
    text message = {0};
    text_add_bytes(&message, change->message.data, change->message.size);
    message.size = strcspn(text_string(&message), "\r\n");
    text_add_visible(out, text_string(&message));
    text_add(out, "\n");
    text_free(&message);
}

bool entries_print(void *printer, const cairn_change *change) {
    entry_printer *self = printer;
    const void_change *voided = self->void_count
                                    ? bsearch(&change->id, self->voids, self->void_count,
                                              sizeof *self->voids, entries_compare_ids)
                                    : NULL;
    text line = {0};
    if (self->as_json) {
        text_add(&line, self->count ? ",\n" : "[\n");
        add_json(&line, change, voided);
    } else {
        add_line(&line, change, voided != NULL);
    }
    bool is_printed = console_print(&line);
    text_free(&line);
    return ++self->count < self->limit && is_printed;
}

void entries_end(const entry_printer *printer) {
    if (printer->as_json) {
        fputs(printer->count ? "\n]\n" : "[]\n", stdout);
    }
}
