/* The values of records that have none in their blocks, which come a few records at a time. */
#ifndef CAIRN_SNAPSHOT_READ_SLICE_H
#define CAIRN_SNAPSHOT_READ_SLICE_H

#include "schema/packing.h"
#include "snapshot/read/image.h"

/* The values of one part, which have been checked: either all packed or all encoded. */
typedef struct cairn_cells {
    const cairn_packing *packing; /* Of the saved layout. NULL if they are encoded. */
    cairn_strided packed;
    const cairn_bytes *encoded;
    size_t encoded_step; /* From one record's to the next one's. */
} cairn_cells;

enum {
    CAIRN_SLICE_SIZE = 256
};

/* Up to that many consecutive records with one shape. */
typedef struct cairn_slice {
    uint32_t first;
    size_t count;
    size_t expected; /* In the first slice of a run with this shape: how many it has. Else zero. */
    const cairn_cells *cells; /* By part of the shape. Only those with a value count. */
} cairn_slice;

typedef struct cairn_value_supply {
    void *context;
    /* Gives each record that is CAIRN_RECORD_APART once, and after them a slice of none. */
    cairn_status (*next)(void *context, cairn_slice *slice);
    /* Puts the values in blocks instead, so that no record is apart. It comes before any `next`. */
    cairn_status (*gather)(void *context);
    bool is_gathered;

    /* If this is not NULL, the values of the world's other types were left out on purpose. */
    const cairn_entity *chosen_types;
    size_t chosen_type_count;
} cairn_value_supply;

static inline bool cairn_image_streams(const cairn_snapshot *image) {
    return image->supply && !image->supply->is_gathered;
}

static inline uint8_t *cairn_cells_packed(const cairn_cells *cells, size_t row) {
    return cells->packed.first + row * cells->packed.stride;
}

/* Appends a value in DAG-CBOR. `scratch` is for unpacking it. */
cairn_status cairn_cells_encode(const cairn_cells *cells, const cairn_stored_layout *layout,
                                size_t row, cairn_buffer *scratch, cairn_buffer *out,
                                cairn_error *error);

#endif
