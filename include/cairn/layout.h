/* The description of a type: where its data lies in memory, and what it means.
 *
 * A layout is plain data that names no world, so it can be a static constant:
 *
 *     static const cairn_member position_members[] = {
 *         {.name = "x", .kind = CAIRN_KIND_F32, .offset = offsetof(Position, x)},
 *         {.name = "y", .kind = CAIRN_KIND_F32, .offset = offsetof(Position, y)}};
 *     static const cairn_layout position = {
 *         CAIRN_LAYOUT_SIZES, .path = "Position", .kind = CAIRN_KIND_STRUCT,
 *         .size = sizeof(Position), .alignment = alignof(Position),
 *         .members = position_members, .member_count = 2};
 *
 * All-zero bytes are a valid, empty value of every layout. */
#ifndef CAIRN_LAYOUT_H
#define CAIRN_LAYOUT_H

#include "cairn/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each comment gives the C type of a value. */
typedef enum cairn_kind {
    CAIRN_KIND_NONE,
    CAIRN_KIND_BOOL,    /* bool */
    CAIRN_KIND_CHAR,    /* char, saved as signed on every platform */
    CAIRN_KIND_BYTE,    /* uint8_t */
    CAIRN_KIND_U8,      /* uint8_t */
    CAIRN_KIND_U16,     /* uint16_t */
    CAIRN_KIND_U32,     /* uint32_t */
    CAIRN_KIND_U64,     /* uint64_t */
    CAIRN_KIND_UPTR,    /* uintptr_t */
    CAIRN_KIND_I8,      /* int8_t */
    CAIRN_KIND_I16,     /* int16_t */
    CAIRN_KIND_I32,     /* int32_t */
    CAIRN_KIND_I64,     /* int64_t */
    CAIRN_KIND_IPTR,    /* intptr_t */
    CAIRN_KIND_F16,     /* uint16_t, the bits of an IEEE binary16 */
    CAIRN_KIND_BF16,    /* uint16_t, the top half of a float */
    CAIRN_KIND_F32,     /* float */
    CAIRN_KIND_F64,     /* double */
    CAIRN_KIND_STRING,  /* char *, which may be NULL */
    CAIRN_KIND_ENTITY,  /* cairn_entity */
    CAIRN_KIND_ID,      /* cairn_part */
    CAIRN_KIND_BYTES,   /* cairn_vector of uint8_t */
    CAIRN_KIND_ANY,     /* cairn_vector of uint8_t: one DAG-CBOR value, or empty for null */
    CAIRN_KIND_STRUCT,  /* its members */
    CAIRN_KIND_ENUM,    /* the integer kind `base` */
    CAIRN_KIND_BITMASK, /* the unsigned integer kind `base` */
    CAIRN_KIND_ARRAY,   /* element[count] */
    CAIRN_KIND_VECTOR,  /* cairn_vector of element */
    CAIRN_KIND_OPTION,  /* struct { bool present; element value; } */
    CAIRN_KIND_UNION,   /* the integer kind `base` at offset 0, the index of the member in use */
    CAIRN_KIND_MAP,     /* cairn_vector of struct { key key; element value; }, in any order */
    CAIRN_KIND_RUNTIME  /* `size` bytes that are never saved */
} cairn_kind;

/* A world owns the strings and vectors in its values, and gets their memory from its allocator. */
typedef struct cairn_vector {
    void *items;
    uint32_t count;
    uint32_t capacity;
} cairn_vector;

/* How concurrent edits combine: `(Merge, Rule)` in a script. */
typedef enum cairn_merge_rule {
    CAIRN_MERGE_UNSTATED,
    CAIRN_MERGE_KEEP_BOTH,
    CAIRN_MERGE_LAST_WRITER,
    CAIRN_MERGE_COUNTER,
    CAIRN_MERGE_ADD_WINS,
    CAIRN_MERGE_TEXT
} cairn_merge_rule;

/* Whether a value is state: `(Sync, Mode)` in a script. */
typedef enum cairn_sync_mode {
    CAIRN_SYNC_SYNCED,
    CAIRN_SYNC_LATEST_ONLY,
    CAIRN_SYNC_EPHEMERAL /* In no snapshot and no hash. */
} cairn_sync_mode;

typedef struct cairn_layout cairn_layout;

/* For a type whose values own something that Cairn does not know of. Any function may be NULL. A
 * type that has `destroy` and no `copy` cannot be copied, so its values are made in place. */
typedef struct cairn_hooks {
    size_t struct_size;
    void *context;
    void (*construct)(void *context, void *value); /* It is zero before. */
    void (*destroy)(void *context, void *value);
    /* `to` holds no value before these. A copy that fails leaves it so, and returns false. After a
     * move `from` holds none, and is not destroyed. Without `move`, values move as bytes. */
    bool (*copy)(void *context, void *to, const void *from);
    void (*move)(void *context, void *to, void *from);
} cairn_hooks;

/* A member of a struct, or an alternative of a union. */
typedef struct cairn_member {
    const char *name;
    cairn_kind kind;            /* Enough for the kinds up to CAIRN_KIND_ANY. */
    const cairn_layout *layout; /* For any kind; it overrules `kind`. */
    size_t offset;
    uint32_t count; /* Not zero: the member is an array of so many. */
    cairn_merge_rule merge;
    cairn_sync_mode sync;
    const char *unit; /* A path, such as "flecs.units.Mass.KiloGrams". */
} cairn_member;

typedef struct cairn_constant {
    const char *name;
    int64_t value; /* For an unsigned base, the same 64 bits. */
} cairn_constant;

struct cairn_layout {
    size_t struct_size;
    size_t member_size; /* sizeof(cairn_member), which may grow too. */

    /* The type's entity. A program gives the path and a world fills in the id. A layout with
     * neither is anonymous, and can only be nested in another. */
    const char *path;
    cairn_id id;

    cairn_kind kind;

    /* Leave `size` zero to have it, the alignment and the offsets worked out as a C compiler would.
     * None of them is saved or hashed. */
    size_t size;
    size_t alignment;

    const cairn_member *members; /* STRUCT, UNION */
    size_t member_count;
    const cairn_constant *constants; /* ENUM, BITMASK */
    size_t constant_count;
    cairn_kind base;             /* ENUM and UNION: I32 if none. BITMASK: U32 if none. */
    const cairn_layout *element; /* ARRAY, VECTOR, OPTION, MAP */
    const cairn_layout *key;     /* MAP */
    uint32_t count;              /* ARRAY */

    cairn_merge_rule merge;
    cairn_sync_mode sync;

    /* If set, they alone manage a value, with all that is in it. */
    const cairn_hooks *hooks;
};

/* The start of a layout's initialiser. */
#define CAIRN_LAYOUT_SIZES .struct_size = sizeof(cairn_layout), .member_size = sizeof(cairn_member)

/* Limits on a layout, in which a nested one counts each time that it is used. */
#define CAIRN_MAX_LAYOUT_PARTS 65536      /* Members, constants, elements and keys. */
#define CAIRN_MAX_LAYOUT_TEXT (16U << 20) /* Bytes in all names and units. */
#define CAIRN_MAX_ALIGNMENT 16            /* What an allocator can be relied on for. */

/* Lists and maps within each other, in a value of CAIRN_KIND_ANY. */
#define CAIRN_MAX_ANY_DEPTH 58

/* The items of a value's vectors and maps take at most CAIRN_MAX_TYPE_SIZE bytes of memory, and
 * this many more for each byte that the value is saved in. */
#define CAIRN_MAX_EXPANSION 256

/* The anonymous layout of a kind up to CAIRN_KIND_ANY, or NULL. */
CAIRN_API const cairn_layout *cairn_layout_of_kind(cairn_kind kind);

#ifdef __cplusplus
}
#endif

#endif
