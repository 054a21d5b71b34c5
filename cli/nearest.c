/* Choosing the known word that a mistyped one is nearest to. */
#include "nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
    MAX_EDITS = 2,
    MIN_ABBREVIATION = 3
};

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Whether so many insertions, deletions, replacements and swaps of neighbours turn `a` into `b`. */
static bool is_within(const char *a, const char *b, size_t edits) {
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b) {
        return strlen(a) + strlen(b) <= edits;
    }
    if (!edits) {
        return false;
    }
    bool swapped = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return (swapped && is_within(a + 2, b + 2, edits - 1)) || is_within(a + 1, b + 1, edits - 1) ||
           is_within(a + 1, b, edits - 1) || is_within(a, b + 1, edits - 1);
}

void nearest_offer(nearest *search, const char *word) {
    const char *typed = search->typed + strspn(search->typed, "-");
    const char *known = word + strspn(word, "-");
    size_t size = strlen(typed);
    size_t allowed = size > 4 ? MAX_EDITS : 1;
    size_t distance = 0;
    while (distance <= allowed && !is_within(typed, known, distance)) {
        distance++;
    }
    bool abbreviates = size >= MIN_ABBREVIATION && strncmp(typed, known, size) == 0;
    if ((distance <= allowed || abbreviates) && (!search->best || distance < search->distance)) {
        search->best = word;
        search->distance = distance;
    }
}
