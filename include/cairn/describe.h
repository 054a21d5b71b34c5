/* Declaring a C or C++ type together with its layout, or describing one that exists.
 *
 *     CAIRN_STRUCT(Position, (f32, x), (f32, y));
 *     CAIRN_STRUCT((Health, "game.Health", .default_value = CAIRN_VALUE(Health, {100})),
 *                  (i32, points, .min = CAIRN_BOUND(0), .merge = CAIRN_MERGE_COUNTER));
 *
 * - A `head` is the type's name, which is then its path too, or `(Name, path, options...)`. With a
 *   NULL path the type has no entity, and can only be nested in others.
 * - A member is `(type, name, options...)`, and `((type, count), name, options...)` is an array.
 * - A type is a primitive from the end of this file, or one that these macros have described.
 * - An option sets a field of the cairn_layout or cairn_member, also in C++17: `.sync = ...`,
 *   `.validator.name = ...`. It has no comma outside parentheses.
 *
 * Use them at file or namespace scope, in a header or not. All that they define is static and
 * constant. One takes up to 64 members or constants. MSVC needs /Zc:preprocessor. */
#ifndef CAIRN_DESCRIBE_H
#define CAIRN_DESCRIBE_H

#include "cairn/detail/describe.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and lists. */

/* The `const cairn_layout *` of a described type. */
#define CAIRN_LAYOUT(Type) CAIRN_LAYOUT_(Type)

/* A pointer to a static constant, for an option. */
#define CAIRN_VALUE(Type, ...) CAIRN_STATIC_VALUE_(Type, __VA_ARGS__)

/* ---- Declaring a type ---- */

#define CAIRN_STRUCT(head, ...)                                                                    \
    CAIRN_DECLARE_(head, CAIRN_MEMBERS_(CAIRN_DECLARE_MEMBER_, head, __VA_ARGS__))                 \
    CAIRN_LIST_MEMBERS_(head, __VA_ARGS__)                                                         \
    CAIRN_DESCRIBE_(head, CAIRN_MEMBER_FIELDS_(head, CAIRN_KIND_STRUCT))

/* A struct of an `integer tag` and an unnamed union of the members. Name_member is each one's tag.
 * Here and below, `integer` is one of u8 to u64 or i8 to i64. */
#define CAIRN_UNION(head, integer, ...)                                                            \
    enum {                                                                                         \
        CAIRN_MEMBERS_(CAIRN_NUMBER_MEMBER_, head, __VA_ARGS__)                                    \
    };                                                                                             \
    CAIRN_DECLARE_(head, CAIRN_C_TYPE_(integer) tag;                                               \
                   union {CAIRN_MEMBERS_(CAIRN_DECLARE_MEMBER_, head, __VA_ARGS__)};)              \
    CAIRN_LIST_MEMBERS_(head, __VA_ARGS__)                                                         \
    CAIRN_DESCRIBE_(head, CAIRN_MEMBER_FIELDS_(head, CAIRN_KIND_UNION),                            \
                    .base = CAIRN_BASE_##integer##_)

/* A constant is `(Red, 4)`, or just `Red` for one more than the last. Its C name is Name_Red. In C
 * its value must fit an int; CAIRN_DESCRIBE_ENUM takes any. */
#define CAIRN_ENUM(head, integer, ...)                                                             \
    CAIRN_ENUM_TYPE_(CAIRN_NAME_(head), CAIRN_C_TYPE_(integer)){                                   \
        CAIRN_MAP_(CAIRN_DECLARE_CONSTANT_, CAIRN_NAME_(head), __VA_ARGS__)};                      \
    CAIRN_DESCRIBE_CONSTANTS_(head, CAIRN_KIND_ENUM, integer, CAIRN_LIST_DECLARED_, __VA_ARGS__)

/* The same, but a constant without a value is twice the last, or 1. */
#define CAIRN_BITMASK(head, integer, ...)                                                          \
    typedef CAIRN_C_TYPE_(integer) CAIRN_NAME_(head);                                              \
    enum {                                                                                         \
        CAIRN_MAP_(CAIRN_DECLARE_FLAG_, CAIRN_NAME_(head), __VA_ARGS__)                            \
    };                                                                                             \
    CAIRN_DESCRIBE_CONSTANTS_(head, CAIRN_KIND_BITMASK, integer, CAIRN_LIST_DECLARED_, __VA_ARGS__)

/* struct { Element items[length]; } */
#define CAIRN_ARRAY_OF(head, Element, length)                                                      \
    CAIRN_DECLARE_(head, CAIRN_C_TYPE_(Element) items[length];)                                    \
    CAIRN_DESCRIBE_(head, .kind = CAIRN_KIND_ARRAY, .element = CAIRN_LAYOUT(Element),              \
                    .count = (length))

/* struct { Element *items; uint32_t count; uint32_t capacity; } */
#define CAIRN_VECTOR_OF(head, Element)                                                             \
    CAIRN_DECLARE_(head, CAIRN_ITEMS_(CAIRN_C_TYPE_(Element)))                                     \
    CAIRN_DESCRIBE_(head, .kind = CAIRN_KIND_VECTOR, .element = CAIRN_LAYOUT(Element))

/* struct { bool present; Element value; } */
#define CAIRN_OPTION_OF(head, Element)                                                             \
    CAIRN_DECLARE_(head, bool present; CAIRN_C_TYPE_(Element) value;)                              \
    CAIRN_DESCRIBE_(head, .kind = CAIRN_KIND_OPTION, .element = CAIRN_LAYOUT(Element))

/* A vector of Name_entry, which is struct { Key key; Element value; } */
#define CAIRN_MAP_OF(head, Key, Element)                                                           \
    CAIRN_DECLARE_(CAIRN_ENTRY_(head), CAIRN_C_TYPE_(Key) key; CAIRN_C_TYPE_(Element) value;)      \
    CAIRN_DECLARE_(head, CAIRN_ITEMS_(CAIRN_ENTRY_(head)))                                         \
    CAIRN_DESCRIBE_(head, .kind = CAIRN_KIND_MAP, .key = CAIRN_LAYOUT(Key),                        \
                    .element = CAIRN_LAYOUT(Element))

/* A tag or relationship. It has no C type, so setting or getting it fails to compile. */
#define CAIRN_TAG(head) CAIRN_DEFINE_(head, .kind = CAIRN_KIND_NONE)

/* ---- Describing a type that exists ----
 *
 * Its name is one identifier: a typedef in C. In C++ its constructors and destructor become its
 * hooks, unless they are trivial. */

/* A member of another type than stated fails to compile. One that is left out is never saved. */
#define CAIRN_DESCRIBE_STRUCT(head, ...)                                                           \
    CAIRN_MEMBERS_(CAIRN_CHECK_MEMBER_, head, __VA_ARGS__)                                         \
    CAIRN_LIST_MEMBERS_(head, __VA_ARGS__)                                                         \
    CAIRN_DESCRIBE_AS(head, CAIRN_MEMBER_FIELDS_(head, CAIRN_KIND_STRUCT))

/* A struct that starts with its tag, which counts the members from zero as they are listed. */
#define CAIRN_DESCRIBE_UNION(head, integer, ...)                                                   \
    CAIRN_MEMBERS_(CAIRN_CHECK_MEMBER_, head, __VA_ARGS__)                                         \
    CAIRN_LIST_MEMBERS_(head, __VA_ARGS__)                                                         \
    CAIRN_DESCRIBE_AS(head, CAIRN_MEMBER_FIELDS_(head, CAIRN_KIND_UNION),                          \
                      .base = CAIRN_BASE_##integer##_)

/* A constant is `(Red, COLOUR_RED)`, or just `Red` if the enum has an enumerator of that name. */
#define CAIRN_DESCRIBE_ENUM(head, integer, ...)                                                    \
    CAIRN_DESCRIBE_CONSTANTS_(head, CAIRN_KIND_ENUM, integer, CAIRN_LIST_EXISTING_, __VA_ARGS__)
#define CAIRN_DESCRIBE_BITMASK(head, integer, ...)                                                 \
    CAIRN_DESCRIBE_CONSTANTS_(head, CAIRN_KIND_BITMASK, integer, CAIRN_LIST_EXISTING_, __VA_ARGS__)

/* Any other type, by the fields of its layout. The size and the alignment are filled in.
 *
 *     CAIRN_DESCRIBE_AS((Texture, NULL), .kind = CAIRN_KIND_RUNTIME);
 *     CAIRN_DESCRIBE_AS(Angle, .kind = CAIRN_KIND_PROXY, .element = CAIRN_LAYOUT(f32),
 *                       .conversions = &degrees);
 *     CAIRN_DESCRIBE_AS(Mesh, .kind = CAIRN_KIND_CUSTOM, .serializer = &mesh_serializer); */
#define CAIRN_DESCRIBE_AS(head, ...)                                                               \
    CAIRN_DESCRIBE_(head, CAIRN_OWN_HOOKS_(CAIRN_NAME_(head)) __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Primitives: the name, the C type and the kind ---- */

CAIRN_PRIMITIVE_(bool, bool, BOOL);
CAIRN_PRIMITIVE_(char, char, CHAR);
CAIRN_PRIMITIVE_(byte, uint8_t, BYTE);
CAIRN_PRIMITIVE_(u8, uint8_t, U8);
CAIRN_PRIMITIVE_(u16, uint16_t, U16);
CAIRN_PRIMITIVE_(u32, uint32_t, U32);
CAIRN_PRIMITIVE_(u64, uint64_t, U64);
CAIRN_PRIMITIVE_(uptr, uintptr_t, UPTR);
CAIRN_PRIMITIVE_(i8, int8_t, I8);
CAIRN_PRIMITIVE_(i16, int16_t, I16);
CAIRN_PRIMITIVE_(i32, int32_t, I32);
CAIRN_PRIMITIVE_(i64, int64_t, I64);
CAIRN_PRIMITIVE_(iptr, intptr_t, IPTR);
CAIRN_PRIMITIVE_(f16, uint16_t, F16);
CAIRN_PRIMITIVE_(bf16, uint16_t, BF16);
CAIRN_PRIMITIVE_(f32, float, F32);
CAIRN_PRIMITIVE_(f64, double, F64);
CAIRN_PRIMITIVE_(string, const char *, STRING); /* A struct that exists may have `char *`. */
CAIRN_PRIMITIVE_(entity, cairn_entity, ENTITY);
CAIRN_PRIMITIVE_(id, cairn_part, ID);
CAIRN_PRIMITIVE_(bytes, cairn_vector, BYTES);
CAIRN_PRIMITIVE_(blob, cairn_blob, BLOB);
CAIRN_PRIMITIVE_(any, cairn_vector, ANY);
CAIRN_PRIMITIVE_(pointer, void *, RUNTIME);

#endif
