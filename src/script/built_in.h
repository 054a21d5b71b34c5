/* The form of the functions, methods and constants that every script has.
 *
 * They are constant tables and no entities, so they cost a world nothing. Only their homes are
 * entities. */
#ifndef CAIRN_SCRIPT_BUILT_IN_H
#define CAIRN_SCRIPT_BUILT_IN_H

#include "cairn/script.h"

typedef enum cairn_home {
    CAIRN_HOME_CORE,     /* Functions in flecs.script.core. */
    CAIRN_HOME_MATH,     /* Functions and constants in flecs.script.math. */
    CAIRN_HOME_PLATFORM, /* Constants in flecs.script.platform, which need not be an entity. */
    CAIRN_HOME_ENTITY,   /* Methods of flecs.meta.entity. */
    CAIRN_HOME_RNG,      /* Methods of flecs.script.math.Rng. */
    CAIRN_HOME_COUNT
} cairn_home;

/* In a signature, what CAIRN_SCRIPT_VECTOR is in a program's. */
#define CAIRN_ANY_VECTOR CAIRN_KIND_STRUCT

typedef struct cairn_built_in {
    const char *name;
    cairn_kind result;
    /* Up to the first none, without the value that a method is called on. */
    cairn_kind parameters[3];
    /* NULL for a constant. The call's `context` is this entry, so one callback can serve many. It
     * returns cairn_script_no_memory if an allocation fails. */
    cairn_script_fn *callback;
    /* A constant's value, or whatever the callback wants. */
    union {
        bool wants_reals; /* An integer for a vector becomes an f64. */
        bool truth;
        double real;
        const char *text;
        double (*unary)(double);
        double (*binary)(double, double);
    } as;
} cairn_built_in;

extern const char cairn_script_no_memory[];

/* The table of a home, in the order of strcmp on the names. */
const cairn_built_in *cairn_library_list(cairn_home home, size_t *count);

#endif
