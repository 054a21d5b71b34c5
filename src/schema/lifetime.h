/* Making, copying, moving and destroying values.
 *
 * An option owns its value only while it is present, and a union only the member in use.
 *
 * Memory that these leave zero holds no value, and needs no destroying. It may also be taken for an
 * empty value, unless the layout has a `construct` hook in it: then it must be constructed first.
 */
#ifndef CAIRN_SCHEMA_LIFETIME_H
#define CAIRN_SCHEMA_LIFETIME_H

#include "cairn/layout.h"

/* True if values own nothing, so that memcpy copies one. It walks the layout: keep the answer. */
bool cairn_layout_is_plain(const cairn_layout *layout);

/* What cairn_layout_lifetime tells of a layout, nested ones included. */
enum {
    CAIRN_LIFETIME_CONSTRUCTS = 1 << 0, /* A new value is not all zero. */
    CAIRN_LIFETIME_MOVES = 1 << 1,      /* A value cannot be moved as bytes. */
    CAIRN_LIFETIME_UNCOPYABLE = 1 << 2,
    CAIRN_LIFETIME_HOOKED = 1 << 3 /* There are hooks in it, of any sort. */
};

/* They walk the layout: keep the answer. The second is for the items of a VECTOR or MAP. */
unsigned cairn_layout_lifetime(const cairn_layout *layout);
unsigned cairn_layout_item_lifetime(const cairn_layout *layout);

/* Makes a new value in zeroed memory, by its hooks and defaults. False if there is no memory for a
 * default; the value is valid even then, but lacks some of it. */
bool cairn_value_construct(const cairn_allocator *allocator, const cairn_layout *layout,
                           void *value);

/* The same for a value that is about to be assigned: it skips the defaults that are slow to give,
 * those that a layout has only as `saved_default`. */
bool cairn_value_prepare(const cairn_allocator *allocator, const cairn_layout *layout, void *value);

/* Moves a value into memory that holds none. `from` then holds none, and is not zeroed. */
void cairn_value_move(const cairn_layout *layout, void *to, void *from);

/* Copies into memory that holds no value. If there is no memory, a `copy` hook fails, or the value
 * holds something that cannot be copied, it leaves `to` zero and returns false. */
bool cairn_value_copy(const cairn_allocator *allocator, const cairn_layout *layout, void *to,
                      const void *from);

/* Frees what the value owns, and leaves it zero. */
void cairn_value_destroy(const cairn_allocator *allocator, const cairn_layout *layout, void *value);

/* Replaces a value with a new one. False as for cairn_value_construct. */
static inline bool cairn_value_reset(const cairn_allocator *allocator, const cairn_layout *layout,
                                     void *value) {
    cairn_value_destroy(allocator, layout, value);
    return cairn_value_construct(allocator, layout, value);
}

/* Destroys the items of a VECTOR or MAP past the first `count`, and keeps their room. */
void cairn_vector_truncate(const cairn_allocator *allocator, const cairn_layout *layout,
                           cairn_vector *vector, size_t count);

/* Prepares items in a VECTOR, MAP, BYTES or ANY until it has `count`, which is no fewer than it
 * has. `lifetime` is that of the items. False when there is no memory; it is valid even then. */
bool cairn_vector_extend(const cairn_allocator *allocator, const cairn_layout *layout,
                         unsigned lifetime, cairn_vector *vector, size_t count);

/* Sets the count of a vector whose items are `item_size` bytes and have no hooks, zeroing new ones.
 * The caller first destroys any that fall away. False when there is no memory. */
bool cairn_vector_resize(const cairn_allocator *allocator, cairn_vector *vector, size_t item_size,
                         size_t count);

#endif
