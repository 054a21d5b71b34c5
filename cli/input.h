/* The files that a command line names, read into memory. */
#ifndef CAIRN_CLI_INPUT_H
#define CAIRN_CLI_INPUT_H

#include "arguments.h"
#include "format.h"

typedef struct input {
    const char *name; /* For messages. */
    const format *format;
    text contents; /* With a terminator. */
    /* If set, it stands in for input_read_file where a script includes another. */
    int (*read_included)(void *context, const char *path, text *contents);
    void *context;
} input;

typedef struct input_list {
    input *items;
    size_t count;
} input_list;

typedef struct inputs {
    input_list prelude; /* Those of --with, which are scripts. */
    input_list sources; /* The operands. */
} inputs;

/* Reports what is wrong, findings too under --strict, and returns false. Either way, inputs_free
 * must follow. */
bool inputs_read(inputs *files, const arguments *given);
void inputs_free(inputs *files);

/* Reports a snapshot that was given to `taker`, a command or an option, and returns false. */
bool inputs_are_scripts(input_list files, const char *taker);

/* Appends a file, which is never standard input. Returns zero or an errno value. */
int input_read_file(const char *path, text *contents);

/* Reads a file that is no source, and so has no `format`. Either way, free its `contents`. */
bool input_read_text(input *file, const char *path);

cairn_bytes input_bytes(const input *file);

#endif
