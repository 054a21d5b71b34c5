/* An input as several files or messages: a line of words that choose what is done, and then parts
 * with a line "@@" between them. */
#ifndef CAIRN_TESTS_FUZZ_OUTER_PARTS_H
#define CAIRN_TESTS_FUZZ_OUTER_PARTS_H

#include "base/buffer.h"

enum {
    MAX_PARTS = 10
};

/* Each part has memory of its own, so that reading past its end is caught. */
typedef struct parts {
    char words[64];
    cairn_bytes items[MAX_PARTS];
    size_t count;
} parts;

/* Where a part has "@N" and 30 full stops, it gets the SHA-256 of the later part N, counted from
 * zero. So a link stays true while what it leads to is changed. */
parts parts_split(cairn_bytes input);
void parts_free(parts *self);

bool parts_say(const parts *self, const char *word);

/* Gives what comes before the mark, and leaves what follows it. Without one it takes all. */
cairn_bytes take_until(cairn_bytes *rest, const char *mark);

/* Seeds the words and these parts, which end with one that is all zero. */
void seed_parts(const char *words, const cairn_bytes *items);

/* Seeds the words and a file as the only part. */
void seed_file(const char *words, const char *path);

/* Seeds each input of a file, in which a line "====" lies between them. */
void seed_each_in(const char *path);

#endif
