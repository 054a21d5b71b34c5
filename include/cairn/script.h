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

/* The default budgets. All but the last grow with the script, so no plain declarations spend them.
 */
#define CAIRN_DEFAULT_SCRIPT_STEPS 200000000U
#define CAIRN_DEFAULT_SCRIPT_ENTITIES 4000000U
#define CAIRN_DEFAULT_SCRIPT_MEMORY (1U << 30)
#define CAIRN_DEFAULT_SCRIPT_DEPTH 1024U

/* What a run may spend, includes and templates and all, before it fails with CAIRN_ERROR_LIMIT.
 * Zero is the default. */
typedef struct cairn_script_budgets {
    uint64_t steps;    /* One for each operand, and more for a call, a statement or an entity. */
    uint64_t entities; /* Those that it makes, even if it deletes them again. */
    uint64_t memory;   /* The bytes of the values and files that it builds, in all. */
    uint64_t depth;    /* Expressions, scopes, calls, templates and includes within each other. */
} cairn_script_budgets;

/* What `include` reads through. `path` is the folder in the including script's name, then the path
 * as written, with ".flecs". The code must last until the next call. Returns NULL, or why not. */
typedef struct cairn_script_loader {
    const char *(*load)(void *context, const char *path, cairn_bytes *code);
    void *context;
} cairn_script_loader;

typedef struct cairn_script_desc {
    size_t struct_size;
    const char *name; /* The file that errors name. */
    const char *code; /* UTF-8, with or without a byte order mark, with any line endings. */
    size_t code_size; /* Zero if `code` ends in a NUL. */
    cairn_script_loader loader;
    cairn_script_budgets budgets;
    /* The run takes the place of the last managed one with this name: its entities are updated and
     * keep their handles, and what the script no longer gives is taken away. */
    bool is_managed;
} cairn_script_desc;

/* A script that fails leaves the world as it was, and the error has its file, line and column. */
CAIRN_API cairn_status cairn_script_run(cairn_world *world, const cairn_script_desc *desc,
                                        cairn_error *error);

/* ---- Templates ----
 *
 * A template is a type. When the program sets its value on an entity, by cairn_set, cairn_modified
 * or a prefab, the body runs as an observer would, in a transaction of its own. */

/* The default value of a template or of its `mut` type. NULL for any other entity. */
CAIRN_API const void *cairn_script_defaults(const cairn_world *world, cairn_entity type);

/* Reports the first such run to have failed since the last call, and forgets it. */
CAIRN_API cairn_status cairn_script_take_error(cairn_world *world, cairn_error *error);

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
