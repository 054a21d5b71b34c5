/* Where a layout's data lies in memory. */
#ifndef CAIRN_SCHEMA_PLACEMENT_H
#define CAIRN_SCHEMA_PLACEMENT_H

#include "cairn/layout.h"
#include "schema/keys.h"

/* `alignment` is a power of two. */
static inline size_t cairn_round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

/* Works out the size, alignment and offsets of a layout that is otherwise normal, or checks those
 * that it states. `members` are its own, and `scratch` has room for a key for each. */
cairn_status cairn_layout_place(cairn_layout *layout, cairn_member *members, cairn_key *scratch,
                                cairn_error *error);

#endif
