/* Values of fixed size as bytes that are the same on every platform: their saved leaves in the
 * order of declaration, little-endian, without padding. */
#ifndef CAIRN_SCHEMA_PACKING_H
#define CAIRN_SCHEMA_PACKING_H

#include "cairn/layout.h"

typedef struct cairn_packing {
    const cairn_layout *layout;
    size_t size;   /* Of a packed value. Zero if the layout's values cannot be packed. */
    bool is_dense; /* Its memory is its packed form. */
    bool has_bool;
} cairn_packing;

/* Structs and arrays can be packed, and bools, floats, enums, bitmasks and integers of fixed width.
 * The layout is normal, and must outlive the packing. */
cairn_packing cairn_packing_of(const cairn_layout *layout);

/* Some values, or packed values, that lie `stride` bytes apart. */
typedef struct cairn_strided {
    uint8_t *first;
    size_t stride;
} cairn_strided;

void cairn_pack(const cairn_packing *packing, cairn_strided values, cairn_strided packed,
                size_t count);

/* Assigns checked values. Runtime and Ephemeral members keep what they hold. */
void cairn_unpack(const cairn_packing *packing, cairn_strided packed, cairn_strided values,
                  size_t count);

/* Whether packing some value gives these bytes, which only a bool can fail. */
bool cairn_packed_is_valid(const cairn_packing *packing, const uint8_t *packed);

#endif
