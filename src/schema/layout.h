/* Checking a layout and bringing it to normal form, which all else in this folder takes.
 *
 * In normal form, sizes, alignments, offsets and bases are filled in, and each member has a
 * `layout`, the same `kind` as that layout, and no `count`. A proxy's `element` is anonymous, and
 * has handed its merge rule and sync mode to the proxy. Defaults are as default.h says.
 * `name_order`, unless it is NULL, has the positions of the members or constants as
 * cairn_key_of_name orders them. */
#ifndef CAIRN_SCHEMA_LAYOUT_H
#define CAIRN_SCHEMA_LAYOUT_H

#include "base/arena.h"
#include "base/bytes.h"
#include "cairn/layout.h"

/* Gives the normal layout to use for a nested one that has a path or an id. */
typedef cairn_status cairn_nested_layout_fn(void *context, const cairn_layout *nested,
                                            const cairn_layout **normal, cairn_error *error);

/* Writes the normal form of `given` to `normal`, with all that it points to copied into the arena.
 * Nested layouts that have a path or an id go through `resolve`, or are copied too if it is NULL.
 */
cairn_status cairn_layout_normalize(cairn_arena *arena, const cairn_layout *given,
                                    cairn_nested_layout_fn *resolve, void *context,
                                    cairn_layout *normal, cairn_error *error);

/* Whether two layouts have the same members, constants, units, logical rules and saved defaults, at
 * the same places in memory. Callbacks, hooks, merge rules, sync modes, and the ids and paths of
 * the two themselves do not count. */
bool cairn_layout_same_shape(const cairn_layout *a, const cairn_layout *b);

/* The layout whose shape the record has: the innermost proxy, or the layout itself. */
static inline const cairn_layout *cairn_layout_saved_as(const cairn_layout *layout) {
    while (layout->kind == CAIRN_KIND_PROXY) {
        layout = layout->element;
    }
    return layout;
}

/* Whether a saved struct has this member. */
static inline bool cairn_member_is_saved(const cairn_member *member) {
    return member->kind != CAIRN_KIND_RUNTIME && member->sync != CAIRN_SYNC_EPHEMERAL;
}

/* The name of a member, or else of a constant. */
static inline cairn_bytes cairn_layout_name_at(const cairn_layout *layout, size_t position) {
    return cairn_text(layout->member_count ? layout->members[position].name
                                           : layout->constants[position].name);
}

/* NULL if there is none of that name. They take logarithmic time. */
const cairn_member *cairn_layout_find_member(const cairn_layout *layout, cairn_bytes name);
const cairn_constant *cairn_layout_find_constant(const cairn_layout *layout, cairn_bytes name);

/* Calls `visit` for each nested layout with an id that no other such layout encloses. */
cairn_status cairn_layout_visit_types(const cairn_layout *layout,
                                      cairn_status (*visit)(void *context,
                                                            const cairn_layout *nested),
                                      void *context);

/* Where the value lies in an OPTION or in an entry of a MAP, and the size of such an entry. */
size_t cairn_layout_value_offset(const cairn_layout *layout);
size_t cairn_layout_entry_size(const cairn_layout *map);

/* The size of an item in the cairn_vector of a VECTOR, MAP, BYTES or ANY. */
size_t cairn_layout_item_size(const cairn_layout *layout);

/* The kind's name in a layout record: "f32", "struct". */
const char *cairn_kind_name(cairn_kind kind);

#endif
