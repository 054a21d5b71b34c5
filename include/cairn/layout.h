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
 * All-zero bytes are a valid, empty value of every layout that has no `construct` hook in it. */
#ifndef CAIRN_LAYOUT_H
#define CAIRN_LAYOUT_H

#include "cairn/blob.h"
#include "cairn/serializer.h"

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
    CAIRN_KIND_ID,      /* cairn_part, which Flecs calls an id */
    CAIRN_KIND_BYTES,   /* cairn_vector of uint8_t */
    CAIRN_KIND_BLOB,    /* cairn_blob */
    CAIRN_KIND_ANY,     /* cairn_vector of uint8_t: see CAIRN_ENTITY_KEY */
    CAIRN_KIND_STRUCT,  /* its members */
    CAIRN_KIND_ENUM,    /* the integer kind `base` */
    CAIRN_KIND_BITMASK, /* the unsigned integer kind `base` */
    CAIRN_KIND_ARRAY,   /* element[count] */
    CAIRN_KIND_VECTOR,  /* cairn_vector of element */
    CAIRN_KIND_OPTION,  /* struct { bool present; element value; } */
    CAIRN_KIND_UNION,   /* the integer kind `base` at offset 0, the index of the member in use */
    CAIRN_KIND_MAP,     /* cairn_vector of struct { key key; element value; }, in any order */
    CAIRN_KIND_RUNTIME, /* `size` bytes that are never saved */
    CAIRN_KIND_PROXY,   /* `size` bytes that `conversions` save as an `element` */
    CAIRN_KIND_CUSTOM   /* `size` bytes that `serializer` saves as an `any` */
} cairn_kind;

/* A world owns the strings and vectors in its values, and gets their memory from its allocator. */
typedef struct cairn_vector {
    void *items;
    uint32_t count;
    uint32_t capacity;
} cairn_vector;

/* A value of CAIRN_KIND_ANY is one DAG-CBOR value without links, or empty for null. A map that has
 * only this key refers to an entity: by its handle, an integer, in memory, and by its id when
 * saved.
 */
#define CAIRN_ENTITY_KEY "$entity"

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

/* For a type whose values own something that Cairn does not know of. A function does its job for
 * the whole value, with all that is in it; one that is NULL leaves that job to Cairn. A type that
 * has `destroy` and no `copy` cannot be copied, so its values are made in place. Strings and
 * vectors that the layout describes still come from the world's allocator. */
typedef struct cairn_hooks {
    size_t struct_size;
    void *context;
    void (*construct)(void *context, void *value); /* It is zero before. */
    void (*destroy)(void *context, void *value);
    /* `to` holds no value before these. A copy that fails leaves it so, and returns false. After a
     * move `from` holds none, and is not destroyed. */
    bool (*copy)(void *context, void *to, const void *from);
    void (*move)(void *context, void *to, void *from);
} cairn_hooks;

/* Between a type and the proxy that it is saved as. Each returns NULL, or why it cannot convert.
 * `to_proxy` must give the same for equal values, and may be called on several threads at once. */
typedef struct cairn_conversions {
    size_t struct_size;
    void *context;
    /* `proxy` is zero before, and is never destroyed. It may point into `value`, or to memory from
     * `scratch`, which Cairn frees. */
    const char *(*to_proxy)(void *context, const void *value, void *proxy,
                            const cairn_allocator *scratch);
    /* `value` is valid before, and must be after, even on failure. `proxy` lasts for the call. */
    const char *(*from_proxy)(void *context, const void *proxy, void *value);
} cairn_conversions;

/* An inclusive end of a range: `.min = CAIRN_BOUND(0), .max = CAIRN_BOUND(0.5)`. A float member
 * takes the nearest value that it can hold. An integer member must hold it exactly. */
typedef struct cairn_bound {
    double real;      /* F64 */
    uint64_t integer; /* U64, or the same 64 bits for I64 */
    cairn_kind kind;  /* One of those three, or NONE for no bound. */
} cairn_bound;

/* The initialiser of a bound, from a constant of any arithmetic type. */
#ifdef __cplusplus
#define CAIRN_BOUND(number) (cairn_bound{CAIRN_BOUND_FIELDS_(number)})
#else
#define CAIRN_BOUND(number)                                                                        \
    { CAIRN_BOUND_FIELDS_(number) }
#endif
#define CAIRN_BOUND_FIELDS_(number)                                                                \
    (double)(number), (uint64_t)(CAIRN_IS_REAL_(number) ? 0 : (number)),                           \
        CAIRN_IS_REAL_(number) ? CAIRN_KIND_F64 : ((number) > 0 ? CAIRN_KIND_U64 : CAIRN_KIND_I64)
#define CAIRN_IS_REAL_(number) ((0 ? (number) : 1) / 2 > 0)

/* A predicate on values. Only its name is saved: a program that has no `check` does not enforce it.
 */
typedef struct cairn_validator {
    const char *name;
    const char *(*check)(void *context, const void *value); /* NULL, or what is wrong. */
    void *context;
} cairn_validator;

/* A member of a struct, or an alternative of a union. */
typedef struct cairn_member {
    const char *name;
    const cairn_layout *layout; /* For any kind; it overrules `kind`. */
    size_t offset;
    cairn_kind kind; /* Enough for the kinds up to CAIRN_KIND_ANY. */
    uint32_t count;  /* Not zero: the member is an array of so many. */
    cairn_merge_rule merge;
    cairn_sync_mode sync;
    const char *unit; /* A path, such as "flecs.units.Mass.KiloGrams". */

    /* Logical rules. The validator is given the member. The others look through proxies, and hold
     * for each element of an array, vector or option. */
    cairn_validator validator;
    cairn_bound min; /* Integers and floats. */
    cairn_bound max;
    const char *catalogue; /* An integer, or a string that is set, is a key of this catalogue. */
    bool non_zero;         /* Numbers, enums and bitmasks; references are set; strings not empty. */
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
    cairn_kind base; /* ENUM and UNION: I32 if none. BITMASK: U32 if none. */

    /* Leave `size` zero to have it, the alignment and the offsets worked out as a C compiler would.
     * RUNTIME, PROXY and CUSTOM need a size. None of them is saved or hashed. */
    size_t size;
    size_t alignment;

    const cairn_member *members; /* STRUCT, UNION */
    size_t member_count;
    const cairn_constant *constants; /* ENUM, BITMASK */
    size_t constant_count;
    const cairn_layout
        *element;            /* ARRAY, VECTOR, OPTION, MAP; PROXY, less its path, id and default */
    const cairn_layout *key; /* MAP */
    uint32_t count;          /* ARRAY */

    cairn_merge_rule merge;
    cairn_sync_mode sync;

    /* What a new value is, in place of zeroes and the defaults of nested layouts. It holds no
     * reference or blob, and is copied. Of a type with hooks in it, only what can be saved is. */
    const void *default_value;
    /* The same as a layout record has it, which counts only if `default_value` is NULL. */
    cairn_bytes saved_default;

    cairn_validator validator;

    /* These are copied, and are neither saved nor hashed. */
    const cairn_hooks *hooks;
    const cairn_conversions *conversions; /* PROXY */
    const cairn_serializer *serializer;   /* CUSTOM */

    /* The library's, to find members and constants by name. Leave it NULL. */
    const uint32_t *name_order;
};

/* The start of a layout's initialiser. */
#define CAIRN_LAYOUT_SIZES .struct_size = sizeof(cairn_layout), .member_size = sizeof(cairn_member)

/* Limits on a layout, in which a nested one counts each time that it is used. */
#define CAIRN_MAX_LAYOUT_PARTS 65536      /* Members, constants, elements and keys. */
#define CAIRN_MAX_LAYOUT_TEXT (16U << 20) /* Bytes in all names, units and saved defaults. */
#define CAIRN_MAX_ALIGNMENT 64
#define CAIRN_MAX_ITEM_ALIGNMENT                                                                   \
    16 /* In a vector or map: what an allocator can be relied on for. */

/* Lists and maps within each other, in a value of CAIRN_KIND_ANY. */
#define CAIRN_MAX_ANY_DEPTH 58
#define CAIRN_MAX_DEFAULT_DEPTH 24 /* The same in a saved default of any kind. */

/* The items of a value's vectors and maps take at most CAIRN_MAX_TYPE_SIZE bytes of memory, and
 * this many more for each byte that the value is saved in. */
#define CAIRN_MAX_EXPANSION 256

/* The anonymous layout of a kind up to CAIRN_KIND_ANY, or NULL. */
CAIRN_API const cairn_layout *cairn_layout_of_kind(cairn_kind kind);

#ifdef __cplusplus
}
#endif

#endif
