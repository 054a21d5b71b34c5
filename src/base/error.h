/* Filling in a cairn_error. Every function here accepts a NULL error. */
#ifndef CAIRN_BASE_ERROR_H
#define CAIRN_BASE_ERROR_H

#include "base/compiler.h"
#include "cairn/core.h"

/* Returns from the calling function when `call` fails. */
#define CAIRN_TRY(call)                                                                            \
    do {                                                                                           \
        cairn_status tried_ = (call);                                                              \
        if (CAIRN_UNLIKELY(tried_ != CAIRN_OK)) {                                                  \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* Sets the status and the cause, and clears the place. The format knows %s, %.*s, %c, %%, and
 * %d, %u and %x with the sizes ll and z. It reads no locale; for a float use base/number.h. */
CAIRN_COLD void cairn_error_set(cairn_error *error, cairn_status status, const char *format, ...)
    CAIRN_PRINTF(3, 4);

/* The same as an expression whose value is `status`, which compilers and analysers can then see. */
#define CAIRN_FAIL(error, status, ...)                                                             \
    (cairn_error_set((error), (status), __VA_ARGS__), (cairn_status)(status))
#define CAIRN_FAIL_MEMORY(error) CAIRN_FAIL((error), CAIRN_ERROR_MEMORY, "out of memory")

/* The callers on the way out add what they know of the place. The innermost one wins. */
CAIRN_COLD void cairn_error_in_file(cairn_error *error, const char *file, uint32_t line,
                                    uint32_t column);
CAIRN_COLD void cairn_error_in_entity(cairn_error *error, cairn_bytes path);
CAIRN_COLD void cairn_error_in_component(cairn_error *error, cairn_bytes path);

/* These put a step in front of the member path, which so becomes "route[2].x". */
CAIRN_COLD void cairn_error_in_member(cairn_error *error, const char *name);
CAIRN_COLD void cairn_error_in_element(cairn_error *error, size_t index);

/* Puts text in front of the cause, such as "block bafyrei...: ". */
CAIRN_COLD void cairn_error_prefix(cairn_error *error, const char *format, ...) CAIRN_PRINTF(2, 3);

#endif
