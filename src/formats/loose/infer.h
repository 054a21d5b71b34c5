/* Inferring the layout of a type that nobody described, from all the values that it has.
 *
 * The layout holds each of them exactly: bool; i64, or u64 if need be; f64 once any number has a
 * point; string; a vector for lists; a struct for maps; an option where some are null; and `any`
 * where they are of mixed kinds. A reference cannot be told from a number or a string. */
#ifndef CAIRN_FORMATS_LOOSE_INFER_H
#define CAIRN_FORMATS_LOOSE_INFER_H

#include "cairn/layout.h"
#include "formats/loose/value.h"

/* What the values so far have in common. All zero has seen none. */
typedef struct cairn_guess {
    unsigned seen;
    size_t count; /* Of the values that were maps. */
    size_t uses;  /* For a member, of the maps that had it. */
    const char *name;
    struct cairn_guess *element;
    struct cairn_guess *first_member; /* In the order that they were first seen in. */
    struct cairn_guess *next;
} cairn_guess;

/* The guess keeps nothing of the value. False when there is no memory. */
bool cairn_guess_add(cairn_arena *arena, cairn_guess *guess, const cairn_loose *value);

/* False if every value was null, as those of a tag are. */
bool cairn_guess_has_values(const cairn_guess *guess);

/* Puts the members in byte order of their names, for a source whose own order means nothing. */
void cairn_guess_sort(cairn_guess *guess);

/* For a source that writes a whole float as an integer, and quotes those that JSON has no room for:
 * makes f64 of all the numbers that it can hold. */
void cairn_guess_prefer_floats(cairn_guess *guess);

/* An anonymous layout with no sizes, for a host to declare. NULL when there is no memory. */
cairn_layout *cairn_guess_layout(cairn_arena *arena, const cairn_guess *guess);

/* Appends such a layout for a warning: "{x: f64, names: vector of string}". */
void cairn_guess_describe(const cairn_layout *layout, cairn_buffer *text);

#endif
