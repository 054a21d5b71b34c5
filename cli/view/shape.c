/* Spelling the shape of a type. */
#include "view/shape.h"

#include <inttypes.h>

static const char *const kind_names[] = {
    [CAIRN_KIND_NONE] = "none",       [CAIRN_KIND_BOOL] = "bool",
    [CAIRN_KIND_CHAR] = "char",       [CAIRN_KIND_BYTE] = "byte",
    [CAIRN_KIND_U8] = "u8",           [CAIRN_KIND_U16] = "u16",
    [CAIRN_KIND_U32] = "u32",         [CAIRN_KIND_U64] = "u64",
    [CAIRN_KIND_UPTR] = "uptr",       [CAIRN_KIND_I8] = "i8",
    [CAIRN_KIND_I16] = "i16",         [CAIRN_KIND_I32] = "i32",
    [CAIRN_KIND_I64] = "i64",         [CAIRN_KIND_IPTR] = "iptr",
    [CAIRN_KIND_F16] = "f16",         [CAIRN_KIND_BF16] = "bf16",
    [CAIRN_KIND_F32] = "f32",         [CAIRN_KIND_F64] = "f64",
    [CAIRN_KIND_STRING] = "string",   [CAIRN_KIND_ENTITY] = "entity",
    [CAIRN_KIND_ID] = "id",           [CAIRN_KIND_BYTES] = "bytes",
    [CAIRN_KIND_BLOB] = "blob",       [CAIRN_KIND_ANY] = "any",
    [CAIRN_KIND_STRUCT] = "struct",   [CAIRN_KIND_ENUM] = "enum",
    [CAIRN_KIND_BITMASK] = "bitmask", [CAIRN_KIND_ARRAY] = "array",
    [CAIRN_KIND_VECTOR] = "vector",   [CAIRN_KIND_OPTION] = "option",
    [CAIRN_KIND_UNION] = "union",     [CAIRN_KIND_MAP] = "map",
    [CAIRN_KIND_RUNTIME] = "runtime", [CAIRN_KIND_PROXY] = "proxy",
    [CAIRN_KIND_CUSTOM] = "custom"};

static void add_nested(text *out, const cairn_layout *layout) {
    if (layout->path && layout->kind > CAIRN_KIND_ANY) {
        text_add_visible(out, layout->path);
    } else {
        shape_add(out, layout);
    }
}

static void add_members(text *out, const cairn_layout *layout) {
    text_add(out, " {");
    for (size_t i = 0; i < layout->member_count; i++) {
        text_add(out, i ? ", " : "");
        text_add_visible(out, layout->members[i].name);
        text_add(out, ": ");
        add_nested(out, layout->members[i].layout);
    }
    text_add(out, "}");
}

static void add_constants(text *out, const cairn_layout *layout) {
    bool is_unsigned = layout->base >= CAIRN_KIND_BYTE && layout->base <= CAIRN_KIND_UPTR;
    text_add(out, " {");
    for (size_t i = 0; i < layout->constant_count; i++) {
        text_add(out, i ? ", " : "");
        text_add_visible(out, layout->constants[i].name);
        if (is_unsigned) {
            text_add_format(out, ": %" PRIu64, (uint64_t)layout->constants[i].value);
        } else {
            text_add_format(out, ": %" PRId64, layout->constants[i].value);
        }
    }
    text_add(out, "}");
}

void shape_add(text *out, const cairn_layout *layout) {
    if (layout->kind == CAIRN_KIND_ARRAY) {
        add_nested(out, layout->element);
        text_add_format(out, "[%" PRIu32 "]", layout->count);
        return;
    }
    text_add(out, kind_names[layout->kind]);
    if (layout->kind == CAIRN_KIND_STRUCT || layout->kind == CAIRN_KIND_UNION) {
        add_members(out, layout);
    } else if (layout->kind == CAIRN_KIND_ENUM || layout->kind == CAIRN_KIND_BITMASK) {
        add_constants(out, layout);
    } else if (layout->element) {
        text_add(out, "<");
        if (layout->key) {
            add_nested(out, layout->key);
            text_add(out, ", ");
        }
        add_nested(out, layout->element);
        text_add(out, ">");
    }
}
