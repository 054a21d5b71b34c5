/* The logical rules of a layout, compiled into a pass over its values in memory. */
#ifndef CAIRN_SCHEMA_VALIDATION_H
#define CAIRN_SCHEMA_VALIDATION_H

#include "base/arena.h"
#include "cairn/layout.h"
#include "cairn/value.h"

typedef struct cairn_validation cairn_validation;

/* Gives NULL if there is nothing to enforce. Runtime and Ephemeral members are not judged, since no
 * restore gives them a value. The pass lives in the arena, and the layout must outlive it. */
cairn_status cairn_validation_compile(cairn_arena *arena, const cairn_layout *layout,
                                      const cairn_validation **validation, cairn_error *error);

/* Any function may be NULL. */
typedef struct cairn_validation_env {
    /* True only if the program has the catalogue, and the key is not in it. The key is UNSIGNED,
     * NEGATIVE or TEXT, which has a terminator after it and need not be UTF-8. */
    bool (*lacks_key)(void *context, const char *catalogue, const cairn_item *key);
    /* False for a handle that would be saved as null, and so breaks `non_zero`. */
    bool (*is_alive)(void *context, cairn_entity entity);
    /* Told of each broken rule. It returns true to let that pass and go on. */
    bool (*on_finding)(void *context, const cairn_error *finding);
    void *context;
    const cairn_allocator *allocator; /* For proxies. */
} cairn_validation_env;

/* Fails with CAIRN_ERROR_RULE, naming the member, the rule and the value, at the first finding that
 * is not let pass. It also fails as a conversion to a proxy does. `validation` may be NULL. */
cairn_status cairn_validation_run(const cairn_validation *validation, const void *value,
                                  const cairn_validation_env *env, cairn_error *error);

#endif
