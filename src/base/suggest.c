/* Choosing the known name that a mistyped one is nearest to. */
#include "base/suggest.h"

#include "base/bytes.h"
#include "base/error.h"

/* Longer names get no suggestion, which bounds the work for each one offered. */
#define MAX_COMPARED_SIZE 64
#define MAX_DISTANCE 3

static uint8_t lowercase(uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

static bool same_letter(uint8_t a, uint8_t b) {
    return lowercase(a) == lowercase(b);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The fewest insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(cairn_bytes a, cairn_bytes b) {
    uint8_t rows[3][MAX_COMPARED_SIZE + 1] = {{0}};
    for (size_t j = 0; j <= b.size; j++) {
        rows[0][j] = (uint8_t)j;
    }
    for (size_t i = 1; i <= a.size; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i + 2) % 3];
        const uint8_t *two_above = rows[(i + 1) % 3];
        row[0] = (uint8_t)i;
        for (size_t j = 1; j <= b.size; j++) {
            size_t cost = above[j - 1] + (same_letter(a.data[i - 1], b.data[j - 1]) ? 0U : 1U);
            cost = smaller(cost, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1])) {
                cost = smaller(cost, two_above[j - 2] + 1U);
            }
            row[j] = (uint8_t)cost;
        }
    }
    return rows[a.size % 3][b.size];
}

void cairn_suggestion_offer(cairn_suggestion *suggestion, const char *name) {
    cairn_bytes typed = suggestion->typed;
    cairn_bytes known = cairn_text(name);
    size_t shorter = smaller(typed.size, known.size);
    size_t longer = typed.size + known.size - shorter;
    /* Past one edit in three letters, a name is more likely another word than a slip. */
    size_t allowed = smaller(longer / 3, MAX_DISTANCE);
    if (shorter == 0 || longer > MAX_COMPARED_SIZE || longer - shorter > allowed ||
        cairn_bytes_equal(typed, known)) {
        return;
    }
    size_t distance = edit_distance(typed, known);
    if (distance > allowed) {
        return;
    }
    /* Ties go by byte order, so that the order of the offers does not matter. */
    if (!suggestion->best || distance < suggestion->distance ||
        (distance == suggestion->distance && strcmp(name, suggestion->best) < 0)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

void cairn_suggestion_add_to(const cairn_suggestion *suggestion, cairn_error *error) {
    if (!error || !suggestion->best) {
        return;
    }
    cairn_error extended;
    cairn_error_set(&extended, error->status, "%s; did you mean '%s'?", error->message,
                    suggestion->best);
    memcpy(error->message, extended.message, sizeof error->message);
}
