/* Running Flecs Script in the built-in world. */
#ifndef CAIRN_SCRIPT_H
#define CAIRN_SCRIPT_H

#include "cairn/ecs.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAIRN_MAX_SCRIPT_SIZE (1U << 30) /* Bytes. */
#define CAIRN_MAX_SCRIPT_DEPTH 256       /* Scopes and expressions within each other. */
#define CAIRN_MAX_SCRIPT_USINGS 4096     /* Namespaces that `using` has in scope at once. */

typedef struct cairn_script_desc {
    size_t struct_size;
    const char *name; /* The file that errors name. */
    const char *code; /* UTF-8, with or without a byte order mark, with any line endings. */
    size_t code_size; /* Zero if `code` ends in a NUL. */
} cairn_script_desc;

/* A script that fails leaves the world as it was, and the error has its file, line and column. */
CAIRN_API cairn_status cairn_script_run(cairn_world *world, const cairn_script_desc *desc,
                                        cairn_error *error);

/* ---- What a program offers to scripts. These are in no snapshot. ---- */

#define CAIRN_MAX_SCRIPT_PARAMETERS 16

/* In place of a type: a number, or a struct of numbers of one kind. In one call, all that are so
 * declared have the type of the first such argument. */
#define CAIRN_SCRIPT_VECTOR ((cairn_entity)CAIRN_WILDCARD)

typedef struct cairn_script_call {
    cairn_world *world; /* To read, not to change. */
    void *context;
    /* Each has its parameter's type. A method's first is the value that it is called on: if that is
     * a variable, the variable itself. */
    void *const *arguments;
    void *result;                     /* A new value, to be filled in. */
    const cairn_allocator *allocator; /* For the result's strings and vectors. */
    cairn_kind element_kind;          /* Each CAIRN_SCRIPT_VECTOR is an array of this kind, */
    size_t element_count;             /* with so many elements. */
} cairn_script_call;

/* Returns NULL, or why the call fails, which fails the script. */
typedef const char *cairn_script_fn(const cairn_script_call *call);

typedef struct cairn_script_function_desc {
    size_t struct_size;
    const char *name;
    cairn_entity parent; /* A namespace or zero; for a method, its type. */
    bool is_method;
    /* Types, such as cairn_lookup(world, "flecs.meta.f64"), up to the first zero. They do not
     * include the value that a method is called on. */
    cairn_entity parameters[CAIRN_MAX_SCRIPT_PARAMETERS];
    cairn_entity result;
    cairn_script_fn *callback;
    void *context;
} cairn_script_function_desc;

/* Makes an entity that scripts can call until it is deleted. `function` may be NULL. */
CAIRN_API cairn_status cairn_script_add_function(cairn_world *world,
                                                 const cairn_script_function_desc *desc,
                                                 cairn_entity *function, cairn_error *error);

typedef struct cairn_script_constant_desc {
    size_t struct_size;
    const char *name;
    cairn_entity parent;
    cairn_entity type;
    const void *value; /* It is copied. */
} cairn_script_constant_desc;

/* As `export const` does. cairn_get(world, constant, type) reads either. `constant` may be NULL. */
CAIRN_API cairn_status cairn_script_add_constant(cairn_world *world,
                                                 const cairn_script_constant_desc *desc,
                                                 cairn_entity *constant, cairn_error *error);

#ifdef __cplusplus
}
#endif

#endif
