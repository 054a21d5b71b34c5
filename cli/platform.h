/* All that the command asks of the operating system beyond standard C. */
#ifndef CAIRN_CLI_PLATFORM_H
#define CAIRN_CLI_PLATFORM_H

#include "text.h"

#include <stdio.h>

/* Call it first. A closed pipe or a file size limit then fails a write, not the program. */
void platform_start(void);

/* From the first call on, an interrupt or a request to end only makes the second true. */
void platform_catch_stop(void);
bool platform_should_stop(void);

/* An interrupt ends it early. */
void platform_sleep(unsigned milliseconds);

enum {
    PLATFORM_TIME_SIZE = 32
};

/* Writes the time in UTC, as ISO 8601 spells it, and returns `now`. Any thread may call it. */
char *platform_time(char now[PLATFORM_TIME_SIZE]);

/* Has $BROWSER, or else the desktop, open a URL. It does not wait, or tell of a failure. */
void platform_open_url(const char *url);

bool platform_is_terminal(FILE *stream);

/* The columns that a terminal gives a character: 0, 1 or 2. */
size_t platform_character_width(uint32_t character);

/* Whether this is a regular file that is not empty. */
bool platform_has_contents(const char *path);

/* Whether both paths lead to one file that exists. */
bool platform_is_same_file(const char *path, const char *other);

/* Runs the program `words[0]` from the search path, without a shell, and appends what it prints.
 * `words` ends in NULL. Returns its exit status, or -1 with errno set if it did not run to an end.
 */
int platform_run(const char *const *words, bool hides_errors, text *printed);

/* Appends the rest of the name of the first environment variable whose name starts with `start`. */
bool platform_find_variable(const char *start, text *rest);

/* Appends the absolute path of a file that exists. Returns zero or an errno value. */
int platform_real_path(const char *path, text *real);

/* Renames a file durably. Returns zero or an errno value. */
int platform_rename(const char *path, const char *new_path);

/* New contents for a file, safely on disk but not yet in its place. */
typedef struct staged_file {
    text target;
    text temporary; /* Empty for a device or a pipe, which is written directly. */
    text old;       /* A second name for the old file, while others may still fail. */
} staged_file;

/* Writes and syncs a temporary file, with the mode and owner of the one that it will replace. A
 * symbolic link is followed. Returns zero, and then platform_finish_file must follow, or an errno
 * value. */
int platform_stage_file(const char *path, cairn_bytes contents, staged_file *staged);

/* Puts the file in its place, or else deletes it. Returns zero or an errno value. */
int platform_finish_file(staged_file *staged, bool keep);

/* The same for several: all of them, or none. `failed` is the one that the errno value is about. */
int platform_finish_files(staged_file *files, size_t count, bool keep, size_t *failed);

#endif
