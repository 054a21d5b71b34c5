/* Copying and destroying values that own strings and vectors. Values can be moved with memcpy.
 *
 * An option owns its value only while it is present, and a union only the member in use. */
#ifndef CAIRN_SCHEMA_LIFETIME_H
#define CAIRN_SCHEMA_LIFETIME_H

#include "cairn/layout.h"

/* True if values own no memory, so that memcpy copies one. It walks the layout: keep the answer. */
bool cairn_layout_is_plain(const cairn_layout *layout);

/* What cairn_layout_lifetime tells of a layout, nested ones included. */
enum {
    CAIRN_LIFETIME_CONSTRUCTS = 1 << 0, /* A new value is not all zero. */
    CAIRN_LIFETIME_MOVES = 1 << 1,      /* A value cannot be moved as bytes. */
    CAIRN_LIFETIME_UNCOPYABLE = 1 << 2
};

/* It walks the layout: keep the answer. */
unsigned cairn_layout_lifetime(const cairn_layout *layout);

/* Makes a new value in zeroed memory. */
void cairn_value_construct(const cairn_layout *layout, void *value);

/* Moves a value into memory that holds none. `from` then holds none. */
void cairn_value_move(const cairn_layout *layout, void *to, void *from);

/* Copies into memory that holds no value. Without memory it leaves `to` zero and returns false. */
bool cairn_value_copy(const cairn_allocator *allocator, const cairn_layout *layout, void *to,
                      const void *from);

/* Frees what the value owns, and leaves it zero. */
void cairn_value_destroy(const cairn_allocator *allocator, const cairn_layout *layout, void *value);

/* Destroys the items of a VECTOR or MAP past the first `count`, and keeps their room. */
void cairn_vector_truncate(const cairn_allocator *allocator, const cairn_layout *layout,
                           cairn_vector *vector, size_t count);

/* Sets the count of a vector whose items are `item_size` bytes, zeroing new ones. The caller first
 * destroys any that fall away. False when there is no memory. */
bool cairn_vector_resize(const cairn_allocator *allocator, cairn_vector *vector, size_t item_size,
                         size_t count);

#endif
