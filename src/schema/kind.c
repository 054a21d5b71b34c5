/* What each kind of layout is made of. */
#include "schema/kind.h"

#include "schema/primitives.h"

#include "base/bytes.h"
#include "base/compiler.h"
#include "schema/layout.h"

static const struct {
    const char *name;
    unsigned fields;
} kinds[] = {
    [CAIRN_KIND_NONE] = {"none", 0},
    [CAIRN_KIND_BOOL] = {"bool", 0},
    [CAIRN_KIND_CHAR] = {"char", 0},
    [CAIRN_KIND_BYTE] = {"byte", 0},
    [CAIRN_KIND_U8] = {"u8", 0},
    [CAIRN_KIND_U16] = {"u16", 0},
    [CAIRN_KIND_U32] = {"u32", 0},
    [CAIRN_KIND_U64] = {"u64", 0},
    [CAIRN_KIND_UPTR] = {"uptr", 0},
    [CAIRN_KIND_I8] = {"i8", 0},
    [CAIRN_KIND_I16] = {"i16", 0},
    [CAIRN_KIND_I32] = {"i32", 0},
    [CAIRN_KIND_I64] = {"i64", 0},
    [CAIRN_KIND_IPTR] = {"iptr", 0},
    [CAIRN_KIND_F16] = {"f16", 0},
    [CAIRN_KIND_BF16] = {"bf16", 0},
    [CAIRN_KIND_F32] = {"f32", 0},
    [CAIRN_KIND_F64] = {"f64", 0},
    [CAIRN_KIND_STRING] = {"string", 0},
    [CAIRN_KIND_ENTITY] = {"entity", 0},
    [CAIRN_KIND_ID] = {"id", 0},
    [CAIRN_KIND_BYTES] = {"bytes", 0},
    [CAIRN_KIND_BLOB] = {"blob", 0},
    [CAIRN_KIND_ANY] = {"any", 0},
    [CAIRN_KIND_STRUCT] = {"struct", CAIRN_HAS_MEMBERS},
    [CAIRN_KIND_ENUM] = {"enum", CAIRN_HAS_BASE | CAIRN_HAS_CONSTANTS},
    [CAIRN_KIND_BITMASK] = {"bitmask", CAIRN_HAS_BASE | CAIRN_HAS_CONSTANTS},
    [CAIRN_KIND_ARRAY] = {"array", CAIRN_HAS_ELEMENT | CAIRN_HAS_COUNT},
    [CAIRN_KIND_VECTOR] = {"vector", CAIRN_HAS_ELEMENT},
    [CAIRN_KIND_OPTION] = {"option", CAIRN_HAS_ELEMENT},
    [CAIRN_KIND_UNION] = {"union", CAIRN_HAS_MEMBERS},
    [CAIRN_KIND_MAP] = {"map", CAIRN_HAS_KEY | CAIRN_HAS_ELEMENT},
    [CAIRN_KIND_RUNTIME] = {"runtime", 0},
    [CAIRN_KIND_PROXY] = {"proxy", CAIRN_HAS_ELEMENT},
    [CAIRN_KIND_CUSTOM] = {"custom", 0},
};

#define PRIMITIVE(name, type)                                                                      \
    [name] = {CAIRN_LAYOUT_SIZES, .kind = (name), .size = sizeof(type), .alignment = _Alignof(type)}

/* A build in which no layout describes a C type can give these room for all that a file holds. */
#ifdef CAIRN_WIDE_POINTER_KINDS
typedef uint64_t pointer_sized;
#else
typedef uintptr_t pointer_sized;
#endif

const cairn_layout cairn_primitives[] = {
    PRIMITIVE(CAIRN_KIND_BOOL, bool),           PRIMITIVE(CAIRN_KIND_CHAR, char),
    PRIMITIVE(CAIRN_KIND_BYTE, uint8_t),        PRIMITIVE(CAIRN_KIND_U8, uint8_t),
    PRIMITIVE(CAIRN_KIND_U16, uint16_t),        PRIMITIVE(CAIRN_KIND_U32, uint32_t),
    PRIMITIVE(CAIRN_KIND_U64, uint64_t),        PRIMITIVE(CAIRN_KIND_UPTR, pointer_sized),
    PRIMITIVE(CAIRN_KIND_I8, int8_t),           PRIMITIVE(CAIRN_KIND_I16, int16_t),
    PRIMITIVE(CAIRN_KIND_I32, int32_t),         PRIMITIVE(CAIRN_KIND_I64, int64_t),
    PRIMITIVE(CAIRN_KIND_IPTR, pointer_sized),  PRIMITIVE(CAIRN_KIND_F16, uint16_t),
    PRIMITIVE(CAIRN_KIND_BF16, uint16_t),       PRIMITIVE(CAIRN_KIND_F32, float),
    PRIMITIVE(CAIRN_KIND_F64, double),          PRIMITIVE(CAIRN_KIND_STRING, char *),
    PRIMITIVE(CAIRN_KIND_ENTITY, cairn_entity), PRIMITIVE(CAIRN_KIND_ID, cairn_part),
    PRIMITIVE(CAIRN_KIND_BYTES, cairn_vector),  PRIMITIVE(CAIRN_KIND_BLOB, cairn_blob),
    PRIMITIVE(CAIRN_KIND_ANY, cairn_vector),
};

const cairn_layout *cairn_layout_of_kind(cairn_kind kind) {
    return cairn_kind_is_primitive(kind) ? &cairn_primitives[kind] : NULL;
}

const char *cairn_kind_name(cairn_kind kind) {
    return (size_t)kind < CAIRN_COUNT(kinds) ? kinds[kind].name : "unknown";
}

unsigned cairn_kind_fields(cairn_kind kind) {
    return (size_t)kind < CAIRN_COUNT(kinds) ? kinds[kind].fields : 0;
}

cairn_kind cairn_kind_named(cairn_bytes name) {
    for (size_t kind = 0; kind <= CAIRN_KIND_RUNTIME; kind++) {
        if (cairn_bytes_equal(name, cairn_text(kinds[kind].name))) {
            return (cairn_kind)kind;
        }
    }
    return CAIRN_KIND_NONE;
}

typedef union any_width {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} any_width;

static uint64_t load_unsigned(const void *from, size_t size) {
    any_width value;
    switch (size) {
    case sizeof value.u8:
        return *(const uint8_t *)from;
    case sizeof value.u16:
        memcpy(&value, from, sizeof value.u16);
        return value.u16;
    case sizeof value.u32:
        memcpy(&value, from, sizeof value.u32);
        return value.u32;
    default:
        memcpy(&value, from, sizeof value.u64);
        return value.u64;
    }
}

uint64_t cairn_integer_load(cairn_kind kind, const void *from) {
    uint64_t sign = cairn_kind_is_signed(kind) ? cairn_integer_max(kind) + 1 : 0;
    return (load_unsigned(from, cairn_primitives[kind].size) ^ sign) - sign;
}

void cairn_integer_store(cairn_kind kind, void *to, uint64_t bits) {
    switch (cairn_primitives[kind].size) {
    case sizeof(uint8_t):
        *(uint8_t *)to = (uint8_t)bits;
        break;
    case sizeof(uint16_t):
        memcpy(to, &(uint16_t){(uint16_t)bits}, sizeof(uint16_t));
        break;
    case sizeof(uint32_t):
        memcpy(to, &(uint32_t){(uint32_t)bits}, sizeof(uint32_t));
        break;
    default:
        memcpy(to, &bits, sizeof bits);
        break;
    }
}

uint64_t cairn_integer_max(cairn_kind kind) {
    return UINT64_MAX >> (64 - 8 * cairn_primitives[kind].size + cairn_kind_is_signed(kind));
}

uint64_t cairn_integer_saved_max(cairn_kind kind) {
    if (kind == CAIRN_KIND_UPTR) {
        return UINT64_MAX;
    }
    return kind == CAIRN_KIND_IPTR ? INT64_MAX : cairn_integer_max(kind);
}

bool cairn_integer_fits(cairn_kind kind, uint64_t bits) {
    bool negative = cairn_kind_is_signed(kind) && bits > INT64_MAX;
    return (negative ? ~bits : bits) <= cairn_integer_max(kind);
}
