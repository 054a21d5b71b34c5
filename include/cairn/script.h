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

#ifdef __cplusplus
}
#endif

#endif
