/* What the author of a host borrows from the library. docs/hosts.md is the manual. */
#ifndef CAIRN_ADAPTER_H
#define CAIRN_ADAPTER_H

#include "cairn/host.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Layouts as `describe` must give them ---- */

typedef struct cairn_layout_desc {
    size_t struct_size;
    cairn_allocator allocator;
    /* Gives the complete layout for a nested one that has a path or an id, which must outlive the
     * new one. Without it, nested layouts are copied too. */
    cairn_status (*resolve)(void *context, const cairn_layout *nested,
                            const cairn_layout **complete, cairn_error *error);
    void *context;
} cairn_layout_desc;

/* Checks a layout, and makes a complete copy: sizes, offsets and bases are filled in, and each
 * member has a `layout` and no `count`. The caller may set the copy's own `id` and `path`. */
CAIRN_API cairn_status cairn_layout_new(const cairn_layout *given, const cairn_layout_desc *desc,
                                        cairn_layout **layout, cairn_error *error);
CAIRN_API void cairn_layout_free(cairn_layout *layout);

/* ---- Values of a complete layout. The allocator is the host's. ---- */

/* Makes a new value in memory that holds none. Without memory for a default it returns false, and
 * the value is valid but lacks some of that. */
CAIRN_API bool cairn_layout_construct(const cairn_layout *layout, const cairn_allocator *allocator,
                                      void *value);

/* `to` holds no value before these two. It holds none after a copy that fails, for lack of memory
 * or of a `copy` hook; and `from` holds none after a move. */
CAIRN_API bool cairn_layout_copy(const cairn_layout *layout, const cairn_allocator *allocator,
                                 void *to, const void *from);
CAIRN_API void cairn_layout_move(const cairn_layout *layout, void *to, void *from);

CAIRN_API void cairn_layout_destroy(const cairn_layout *layout, const cairn_allocator *allocator,
                                    void *value);

/* ---- Ids ---- */

/* A random first half for the ids that a world hands out. Zero if the platform has no randomness.
 */
CAIRN_API uint64_t cairn_id_random_seed(void);

#ifdef __cplusplus
}
#endif

#endif
