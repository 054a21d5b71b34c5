/* The table of file formats. */
#ifndef CAIRN_CLI_FORMAT_H
#define CAIRN_CLI_FORMAT_H

#include "cairn/snapshot.h"

/* How far the start of a file speaks for a format. */
typedef enum likeness {
    LIKENESS_NONE,
    LIKENESS_POSSIBLE, /* It could be a damaged file, so the extension decides. */
    LIKENESS_LIKELY,   /* Enough unless the extension names a format that is possible. */
    LIKENESS_CERTAIN
} likeness;

/* A file on its way into a world. */
typedef struct load_request {
    const cairn_host *host;
    const char *name; /* For warnings. */
    cairn_bytes file;
    const cairn_rule_desc *rules;
    cairn_cid *root; /* NULL, or all zero. It gets the root that the file states, if it has one. */
    /* The same file and, if it is a manifest, those that follow it and load along with it. */
    const struct input *inputs;
    size_t input_count;
} load_request;

typedef struct format {
    const char *name;
    const char *extension; /* NULL if it has none of its own. */
    bool is_binary;
    likeness (*recognise)(cairn_bytes file);

    /* Gives what cairn_snapshot_open takes: the file itself, or bytes that it puts in `room`. NULL
     * for scripts, and for a format that has `load`. */
    cairn_status (*unpack)(cairn_bytes file, cairn_buffer *room, cairn_bytes *snapshot,
                           cairn_error *error);

    /* Adds the line to an error about what `unpack` gave. NULL if the format has no lines. */
    void (*locate)(cairn_bytes file, const cairn_allocator *allocator, cairn_error *error);
    /* NULL if the format is only read. */
    cairn_status (*save)(const cairn_host *host, const cairn_selection *selection,
                         cairn_buffer *file, cairn_cid *root, cairn_error *error);

    /* For a format that goes straight into a world. */
    cairn_status (*load)(const load_request *request, cairn_error *error);

    /* Whether the file leaves its types to --with, as a script does. NULL if no file does. */
    bool (*needs_types)(cairn_bytes file);
} format;

extern const format car_format;
extern const format script_format;
extern const format patch_format; /* It holds no world, so it is only recognised. */

/* NULL, after a report, if there is none. */
const format *format_named(const char *name);

/* By the extension, in either case. NULL if there is none. */
const format *format_of_path(const char *path);

/* By the contents, and where they leave doubt by the extension. NULL if there is none. */
const format *format_of_file(const char *path, cairn_bytes contents);

#endif
