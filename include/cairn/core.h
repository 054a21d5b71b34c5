/* The vocabulary that every other header shares.
 *
 * Conventions:
 * - Parameters come as: the object, inputs, a descriptor or an allocator, a callback with its
 *   context, outputs, then a `cairn_error *`, which may be NULL.
 * - The object of a call and the place for a new one are never NULL, unless a function says so.
 * - A call that fails changes nothing, its outputs aside.
 * - A function named `_new` or `_open` makes an object that the caller gives to the matching
 *   `_free`, which accepts NULL. `_open` reads it from bytes, a file or an address. Every other
 *   pointer is borrowed.
 * - A descriptor may be NULL or all zero for the defaults. See CAIRN_DESC. A NULL allocator is the
 *   C library's.
 * - A list has `_count` and `_at`. A `visit` callback returns false to stop.
 * - Text is UTF-8. The library has no mutable global state: separate objects may be used on
 *   separate threads, and one object on one thread at a time.
 * - Names that end in an underscore, and the headers in cairn/detail, are not for programs. */
#ifndef CAIRN_CORE_H
#define CAIRN_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CAIRN_VERSION "1.0.0"
#define CAIRN_VERSION_MAJOR 1
#define CAIRN_VERSION_MINOR 0
#define CAIRN_VERSION_PATCH 0

#if defined(_WIN32) && defined(CAIRN_EXPORTS)
#define CAIRN_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define CAIRN_API __attribute__((visibility("default")))
#else
#define CAIRN_API
#endif

/* A descriptor starts with its own size, so that later releases can append fields. A size of zero
 * stands for the fields of the first release.
 *
 *     C:    cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = 7), &world, &error);
 *     Both: cairn_world_desc desc = CAIRN_DEFAULTS(cairn_world_desc); desc.id_seed = 7; */
#ifdef __cplusplus
template <typename Desc> constexpr Desc cairn_defaults() {
    Desc desc{};
    desc.struct_size = sizeof(Desc);
    return desc;
}
#define CAIRN_DEFAULTS(type) cairn_defaults<type>()
#else
#define CAIRN_DEFAULTS(type) ((type){.struct_size = sizeof(type)})
#define CAIRN_DESC(type, ...) ((type){.struct_size = sizeof(type), __VA_ARGS__})
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is linked, which may be newer than CAIRN_VERSION. */
CAIRN_API const char *cairn_version(void);

/* ---- Errors ---- */

typedef enum cairn_status {
    CAIRN_OK = 0,
    CAIRN_ERROR_MEMORY,    /* An allocation failed. */
    CAIRN_ERROR_ARGUMENT,  /* The call makes no sense: a dead handle, a wrong size, a cycle. */
    CAIRN_ERROR_NOT_FOUND, /* No such entity, path or block. */
    CAIRN_ERROR_EXISTS,    /* The name or id is taken. */
    CAIRN_ERROR_STATE,     /* The object cannot do this now. */
    CAIRN_ERROR_LIMIT,     /* A size or depth is past its stated limit. */
    CAIRN_ERROR_SCRIPT,    /* A script does not parse or run. */
    CAIRN_ERROR_FORMAT,    /* The bytes are not in the format, or are cut short. */
    CAIRN_ERROR_VERSION,   /* The data or descriptor comes from a later release. */
    CAIRN_ERROR_DAMAGED,   /* A block does not match its CID. */
    CAIRN_ERROR_LAYOUT,    /* A layout is invalid or unexpected, or a value does not fit it. */
    CAIRN_ERROR_RULE,      /* A value breaks a logical rule, such as a range. */
    CAIRN_ERROR_IO,        /* A callback of the caller's could not read or write. */
    CAIRN_ERROR_DENIED     /* The actor may not do this. */
} cairn_status;

/* What went wrong, and where. A place that does not apply is empty or zero. Text that does not fit
 * is cut at a character and ends in "...". */
typedef struct cairn_error {
    cairn_status status;
    uint32_t line;   /* From 1. */
    uint32_t column; /* From 1, in characters. */
    char file[1024];
    char entity[256];
    char component[256];
    char member[256];
    char message[512]; /* The cause alone. */
} cairn_error;

/* Room for the longest result of cairn_error_format. */
#define CAIRN_ERROR_TEXT_SIZE 2400

/* Writes the place and the cause as one line, and returns `text`:
 *     "scene.flecs:3:9: unresolved identifier 'bob'"
 *     "entity ship, component Position, member x: expected a number, found text" */
CAIRN_API char *cairn_error_format(const cairn_error *error, char *text, size_t capacity);

/* Told of a fault or a warning that need not end the call. The finding lasts for the callback. */
typedef void cairn_finding_fn(void *context, const cairn_error *finding);

/* ---- Memory ---- */

/* `resize` acts as realloc does, except that a size of zero frees `memory` and returns NULL. Its
 * results are aligned for any standard type. An all-zero allocator is the C library's. */
typedef struct cairn_allocator {
    void *(*resize)(void *context, void *memory, size_t size);
    void *context;
} cairn_allocator;

/* Bytes that belong to someone else. */
typedef struct cairn_bytes {
    const uint8_t *data;
    size_t size;
} cairn_bytes;

/* Bytes that grow. Start from all zero, with an allocator if you have one. Calls append, so set
 * `size` to zero to use the memory again. */
typedef struct cairn_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    cairn_allocator allocator;
    bool failed; /* An append found no memory. Later ones do nothing until this is cleared. */
} cairn_buffer;

/* Frees the bytes and leaves the buffer empty, ready for use. */
CAIRN_API void cairn_buffer_free(cairn_buffer *buffer);

/* ---- Entities ---- */

/* An entity in one living world. Zero is no entity. The low 32 bits are an index that no other
 * living entity has; the rest tell it from earlier holders of that index. Handles are never saved.
 */
typedef uint64_t cairn_entity;

/* An entity in any world or file: its stable id, kept through rename and move. All zero is none. */
typedef struct cairn_id {
    uint8_t bytes[16];
} cairn_id;

/* 32 lowercase hexadecimal digits and a terminator. */
#define CAIRN_ID_TEXT_SIZE 33

/* Writes the id in hexadecimal, and returns `text`. */
CAIRN_API char *cairn_id_format(const cairn_id *id, char text[CAIRN_ID_TEXT_SIZE]);

/* Reads 32 hexadecimal digits of either case. Returns false for any other text. */
CAIRN_API bool cairn_id_parse(const char *text, cairn_id *id);

/* Something that an entity can have: a tag or a type, or if `target` is not zero, the pair of the
 * relationship `component` with that target. */
typedef struct cairn_part {
    cairn_entity component;
    cairn_entity target;
} cairn_part;

/* ---- Limits ---- */

#define CAIRN_MAX_NAME_SIZE 4096          /* Bytes in the name of an entity, member or constant. */
#define CAIRN_MAX_HIERARCHY_DEPTH 1024    /* Entities on the path from a root, both ends counted. */
#define CAIRN_MAX_LAYOUT_DEPTH 32         /* Types within types. */
#define CAIRN_MAX_VALUE_DEPTH 128         /* Lists and maps within each other, in DAG-CBOR. */
#define CAIRN_MAX_TYPE_SIZE (16U << 20)   /* Bytes in one value, less what it points to. */
#define CAIRN_MAX_BLOCK_SIZE (256U << 20) /* Bytes in one block, and so in one entity. */

#ifdef __cplusplus
}
#endif

#endif
