/* Taking apart and rewriting values as they are saved, once they have been checked.
 *
 * A value that is absent has no bytes. A path is encoded steps, end to end, as in
 * snapshot/patch/steps.h, and leads only through the containers that merge entry by entry. */
#ifndef CAIRN_HISTORY_STATE_ENCODED_H
#define CAIRN_HISTORY_STATE_ENCODED_H

#include "snapshot/patch/steps.h"

static inline bool cairn_encoded_divides(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_STRUCT || layout->kind == CAIRN_KIND_ARRAY ||
           layout->kind == CAIRN_KIND_MAP;
}

static inline void cairn_encoded_append(cairn_buffer *out, cairn_bytes value) {
    cairn_buffer_append(out, value.data, value.size);
}

/* What has been appended since the buffer had `start` bytes. */
static inline cairn_bytes cairn_encoded_since(const cairn_buffer *out, size_t start) {
    return out->size > start ? cairn_bytes_at(out->data + start, out->size - start)
                             : (cairn_bytes){0};
}

static inline bool cairn_encoded_is_text(cairn_bytes value) {
    return value.size && (value.data[0] & 0xe0U) == CAIRN_CBOR_TEXT;
}

/* Whether splices can start from it: it is text, or a string that is not set. */
static inline bool cairn_encoded_takes_splices(cairn_bytes value) {
    return cairn_encoded_is_text(value) || (value.size && value.data[0] == CAIRN_CBOR_NULL);
}

/* The characters of a text. Any other value has none. */
cairn_bytes cairn_encoded_text(cairn_bytes value);

/* The member of a struct or union that a step names, or NULL. */
const cairn_member *cairn_encoded_member(const cairn_layout *container, cairn_bytes step);

/* What a step of a container leads to, or NULL. */
const cairn_layout *cairn_encoded_inner(const cairn_layout *container, cairn_bytes step);

/* Goes through up to three values of one container side by side. It stays where it was opened. */
typedef struct cairn_zip {
    cairn_steps sides[3];
    cairn_bytes step;
    cairn_bytes values[3];
} cairn_zip;

void cairn_zip_open(cairn_zip *zip, const cairn_layout *container, cairn_bytes first,
                    cairn_bytes second, cairn_bytes third);
bool cairn_zip_next(cairn_zip *zip);

/* A container that is being appended. Start from the first three fields. */
typedef struct cairn_filling {
    const cairn_layout *layout;
    cairn_buffer *out;
    size_t start;
    size_t count;
    size_t entry_start;
    size_t value_start;
} cairn_filling;

/* The caller appends an entry's value between these two. If it appends none, there is no entry. */
void cairn_filling_enter(cairn_filling *filling, cairn_bytes step);
void cairn_filling_leave(cairn_filling *filling);
void cairn_filling_add(cairn_filling *filling, cairn_bytes step, cairn_bytes value);
void cairn_filling_close(const cairn_filling *filling);

/* Puts a head in front of what has been appended since the buffer had `start` bytes. */
void cairn_encoded_enclose(cairn_buffer *out, size_t start, unsigned major, size_t count);

/* Appends a decimal integer. False unless all of `text` is one, and DAG-CBOR can hold it. */
bool cairn_encoded_write_integer(cairn_bytes text, cairn_buffer *out);

/* Follows a path. `*layout` becomes NULL if the layout has no such place. */
cairn_bytes cairn_encoded_get(const cairn_layout **layout, cairn_bytes value, cairn_bytes path);

/* Appends `value` with `inner` at the path, unless it lacks the container that the path ends in.
 * Where the path leads to a struct, `inner` may have only some of its members. */
void cairn_encoded_put(const cairn_layout *layout, cairn_bytes value, cairn_bytes path,
                       cairn_bytes inner, cairn_buffer *out);

/* Gives the id that takes the place of another: itself, a new one, or none. */
typedef cairn_id cairn_id_mapping_fn(void *context, const cairn_id *id);

typedef struct cairn_id_mapping {
    cairn_id_mapping_fn *map;
    void *context;
} cairn_id_mapping;

/* Appends the value with its references mapped. One to none is null, as in a world. */
void cairn_encoded_map_ids(const cairn_layout *layout, cairn_bytes value, cairn_id_mapping mapping,
                           cairn_buffer *out);

#endif
