/* The inside of a codec, which compile.c builds for encode.c and decode.c to run.
 *
 * A program is a flat run of steps. Structs, however nested, leave no step of their own: their map
 * heads and keys become the constant prefixes of the steps for their members. Whatever repeats or
 * may be absent is one step, with further programs for what it holds. */
#ifndef CAIRN_SCHEMA_PROGRAM_H
#define CAIRN_SCHEMA_PROGRAM_H

#include "schema/codec.h"
#include "schema/keys.h"
#include "schema/layout.h"

/* Constant bytes are copied this many at a time, whatever their length. */
#define CAIRN_PREFIX_SIZE 16

typedef enum cairn_operation {
    /* Those that the inner loops run. */
    CAIRN_DO_F32,
    CAIRN_DO_F64,
    CAIRN_DO_U8,
    CAIRN_DO_U16,
    CAIRN_DO_U32,
    CAIRN_DO_U64,
    CAIRN_DO_I8,
    CAIRN_DO_I16,
    CAIRN_DO_I32,
    CAIRN_DO_I64,
    CAIRN_DO_BOOL,
    CAIRN_DO_PREFIX, /* Only the prefix: the constant bytes go on in the next step. */

    CAIRN_DO_KIND, /* Whatever the kind of the step's layout calls for. */
    CAIRN_DO_END
} cairn_operation;

/* A constant of an enum or bitmask, or a member of a union. */
typedef struct cairn_label {
    cairn_bytes encoded; /* The name as a text item, with CAIRN_PREFIX_SIZE bytes to spare. */
    uint64_t value;
    bool is_alias; /* An earlier one has the same value. */
} cairn_label;

typedef struct cairn_labels {
    cairn_label *declared;
    cairn_key *by_name;
    cairn_key *by_value;
    size_t count;
} cairn_labels;

/* The tree of members that a program flattens. */
typedef struct cairn_place {
    const struct cairn_place *parent;
    const char *name; /* NULL at the root. */
    const cairn_layout *layout;
    struct cairn_place *members; /* STRUCT: those that are saved, in the order of their keys. */
    size_t member_count;

    cairn_labels labels;
    cairn_codec *inner;     /* For the element, then any key; or for each member of a union. */
    size_t item_size;       /* VECTOR, MAP */
    size_t value_offset;    /* OPTION, MAP */
    unsigned item_lifetime; /* VECTOR, MAP */
} cairn_place;

typedef struct cairn_step {
    uint8_t prefix[CAIRN_PREFIX_SIZE];
    uint32_t offset;
    uint8_t prefix_size;
    uint8_t operation;
    const cairn_place *place;
} cairn_step;

struct cairn_codec {
    const cairn_step *steps;
    size_t room; /* Enough for the prefixes and the steps of the inner loop, with bytes to spare. */
    cairn_place root;
};

/* Puts the path from the program's root to the place in front of the error's member. */
CAIRN_COLD void cairn_error_in_place(cairn_error *error, const cairn_place *place);

/* The first constant with the value, or NULL. */
const cairn_label *cairn_labels_find_value(const cairn_labels *labels, uint64_t value);

/* Whether a bitmask's list has the constant. */
static inline bool cairn_label_is_set(const cairn_label *label, uint64_t bits) {
    return label->value && (bits & label->value) == label->value;
}

/* How many constants a bitmask's list has, and the bits that none of them covers. */
size_t cairn_labels_count_set(const cairn_labels *labels, uint64_t bits, uint64_t *unnamed);

/* Whether a map leaves out the entry whose encoded key starts with this byte. */
static inline bool cairn_map_drops_key(const cairn_layout *map, int first_byte) {
    cairn_kind key = cairn_layout_saved_as(map->key)->kind;
    return first_byte == CAIRN_CBOR_NULL && (key == CAIRN_KIND_ENTITY || key == CAIRN_KIND_ID);
}

/* Refuses a value whose vectors and maps take more memory than its encoded size warrants. */
cairn_status cairn_expansion_check(uint64_t item_bytes, size_t encoded_size, cairn_error *error);

#endif
