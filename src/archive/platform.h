/* All that archives in files ask of the operating system. Each call gives zero or an errno. */
#ifndef CAIRN_ARCHIVE_PLATFORM_H
#define CAIRN_ARCHIVE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum {
    CAIRN_PATH_SIZE = 4096
};

/* A new file that is to take the place of `target`. */
typedef struct cairn_replacement {
    FILE *file;
    char target[CAIRN_PATH_SIZE];
    char temporary[CAIRN_PATH_SIZE];
} cairn_replacement;

int cairn_open_for_reading(const char *path, FILE **file);

int cairn_replacement_open(const char *path, cairn_replacement *replacement);

/* Either puts the file in place and on the disk, or deletes it. */
int cairn_replacement_close(cairn_replacement *replacement, bool keep);

void cairn_describe_errno(int failure, char *text, size_t capacity);

#endif
