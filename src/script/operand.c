/* The result of an expression, on its way between values in memory. */
#include "script/operand.h"

#include "base/number.h"
#include "schema/layout.h"
#include "schema/real.h"
#include "script/text.h"

const char *cairn_layout_label(const cairn_run *run, const cairn_layout *layout) {
    cairn_entity type = 0;
    bool has_entity =
        !cairn_id_is_none(&layout->id) &&
        run->host->find_ids(run->host->world, &layout->id, 1, &type, NULL) == CAIRN_OK && type;
    const char *name = has_entity ? cairn_entity_name(run->world, type) : NULL;
    return name ? name : cairn_kind_name(layout->kind);
}

bool cairn_layout_same_type(const cairn_layout *a, const cairn_layout *b) {
    if (a == b || cairn_kind_is_primitive(a->kind)) {
        return a->kind == b->kind;
    }
    bool may_match =
        cairn_id_equal(&a->id, &b->id) || cairn_id_is_none(&a->id) || cairn_id_is_none(&b->id);
    return may_match && cairn_layout_same_shape(a, b);
}

/* The integer kind that holds the bits of a float. */
static cairn_kind unsigned_of_size(const cairn_layout *real) {
    if (real->size == sizeof(uint16_t)) {
        return CAIRN_KIND_U16;
    }
    return real->size == sizeof(uint32_t) ? CAIRN_KIND_U32 : CAIRN_KIND_U64;
}

static double load_real(const cairn_layout *layout, const void *from) {
    uint64_t bits =
        cairn_real_widen(layout->kind, cairn_integer_load(unsigned_of_size(layout), from));
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

cairn_operand cairn_operand_load_any(const cairn_layout *layout, const void *from) {
    cairn_operand operand = {.layout = layout};
    cairn_kind kind = cairn_layout_scalar_kind(layout);
    if (cairn_kind_is_integer(kind)) {
        operand.as.bits = cairn_integer_load(kind, from);
    } else if (cairn_kind_is_real(kind)) {
        operand.as.real = load_real(layout, from);
    } else if (kind == CAIRN_KIND_BOOL) {
        operand.as.bits = *(const uint8_t *)from != 0;
    } else if (kind == CAIRN_KIND_STRING || kind == CAIRN_KIND_ENTITY || kind == CAIRN_KIND_ID) {
        operand.as.part = (cairn_part){0};
        memcpy(&operand.as, from, layout->size);
    } else {
        operand.as.data = from;
    }
    return operand;
}

static cairn_status fail_conversion(cairn_run *run, const cairn_operand *operand,
                                    const cairn_layout *layout) {
    return CAIRN_RUN_FAIL(run, "expected a value of type %s, found one of type %s",
                          cairn_layout_label(run, layout),
                          cairn_layout_label(run, operand->layout));
}

const char *cairn_operand_spell(const cairn_operand *operand, char text[CAIRN_NUMBER_TEXT_SIZE]) {
    cairn_kind kind = cairn_layout_scalar_kind(operand->layout);
    if (kind == CAIRN_KIND_BOOL) {
        return operand->as.bits ? "true" : "false";
    }
    if (cairn_kind_is_real(kind)) {
        cairn_double_format(operand->as.real, text);
    } else if (cairn_kind_is_signed(kind)) {
        cairn_signed_format((int64_t)operand->as.bits, text);
    } else {
        cairn_unsigned_format(operand->as.bits, text);
    }
    return text;
}

static cairn_status fail_range(cairn_run *run, const cairn_operand *operand, cairn_kind kind) {
    char text[CAIRN_NUMBER_TEXT_SIZE];
    return CAIRN_RUN_FAIL(run, "the value %s is out of range for %s",
                          cairn_operand_spell(operand, text), cairn_kind_name(kind));
}

static bool holds_bits(cairn_kind kind) {
    return kind == CAIRN_KIND_BOOL || cairn_kind_is_integer(kind);
}

/* Like Flecs, this reads the number that the text starts with, and ignores the rest. */
static cairn_status read_number(cairn_run *run, const char *text, double *real, uint64_t *bits) {
    if (cairn_double_parse(cairn_text(text), real) == 0) {
        return CAIRN_RUN_FAIL(run, "expected a number, found the string \"%s\"", text ? text : "");
    }
    bool negative = *text == '-';
    *bits = 0;
    for (text += negative; cairn_is_digit((uint8_t)*text); text++) {
        *bits = (*bits * 10) + (uint64_t)(*text - '0');
    }
    *bits = negative ? 0 - *bits : *bits;
    return CAIRN_OK;
}

/* The range is checked before the fraction is cut off, as in Flecs. */
static bool truncate_real(double real, cairn_kind kind, uint64_t *bits) {
    uint64_t most = cairn_integer_max(kind);
    uint64_t half_of_limit = (most / 2) + 1;
    double limit = 2 * (double)half_of_limit;
    double least = cairn_kind_is_signed(kind) ? -limit : 0;
    if (!(real >= least && real <= (double)most && real < limit)) {
        return false;
    }
    *bits = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
    return true;
}

static bool is_in_range(cairn_kind from, uint64_t bits, cairn_kind to) {
    if (cairn_kind_is_signed(from) && bits > INT64_MAX) {
        return cairn_kind_is_signed(to) && cairn_integer_fits(to, bits);
    }
    return bits <= cairn_integer_max(to);
}

/* A constant's name, or for a bitmask several with '|' between them. */
static cairn_status read_constants(cairn_run *run, const char *text, const cairn_layout *layout,
                                   uint64_t *bits) {
    *bits = 0;
    for (const char *at = text ? text : "";; at++) {
        cairn_bytes name =
            cairn_bytes_at(at, strcspn(at, layout->kind == CAIRN_KIND_ENUM ? "" : "|"));
        const cairn_constant *constant = cairn_layout_find_constant(layout, name);
        if (!constant) {
            return CAIRN_RUN_FAIL(run, "%s has no constant '%.*s'", cairn_layout_label(run, layout),
                                  CAIRN_SPELL(name));
        }
        *bits |= (uint64_t)constant->value;
        at += name.size;
        if (!*at) {
            return CAIRN_OK;
        }
    }
}

static cairn_status store_integer(cairn_run *run, const cairn_operand *operand,
                                  const cairn_layout *layout, void *to) {
    cairn_kind from = cairn_layout_scalar_kind(operand->layout);
    cairn_kind kind = cairn_layout_scalar_kind(layout);
    uint64_t bits = operand->as.bits;
    bool fits = true;
    double ignored = 0;
    if (holds_bits(from)) {
        fits = is_in_range(from, bits, kind);
    } else if (cairn_kind_is_real(from) && kind == layout->kind) {
        fits = truncate_real(operand->as.real, kind, &bits);
    } else if (from != CAIRN_KIND_STRING) {
        return fail_conversion(run, operand, layout);
    } else if (kind != layout->kind) {
        CAIRN_TRY(read_constants(run, operand->as.text, layout, &bits));
    } else if (kind == CAIRN_KIND_CHAR) {
        bits = operand->as.text ? (uint8_t)operand->as.text[0] : 0;
    } else {
        CAIRN_TRY(read_number(run, operand->as.text, &ignored, &bits));
    }
    if (!fits) {
        return fail_range(run, operand, kind);
    }
    cairn_integer_store(kind, to, bits);
    return CAIRN_OK;
}

static cairn_status store_real(cairn_run *run, const cairn_operand *operand,
                               const cairn_layout *layout, void *to) {
    cairn_kind from = cairn_layout_scalar_kind(operand->layout);
    double real = operand->as.real;
    uint64_t bits = operand->as.bits;
    if (holds_bits(from)) {
        real = cairn_kind_is_signed(from) ? (double)(int64_t)bits : (double)bits;
    } else if (from == CAIRN_KIND_STRING) {
        CAIRN_TRY(read_number(run, operand->as.text, &real, &bits));
    } else if (!cairn_kind_is_real(from)) {
        return fail_conversion(run, operand, layout);
    }
    memcpy(&bits, &real, sizeof bits);
    cairn_integer_store(unsigned_of_size(layout), to, cairn_real_narrow(layout->kind, bits));
    return CAIRN_OK;
}

static cairn_status store_bool(cairn_run *run, const cairn_operand *operand,
                               const cairn_layout *layout, bool *to) {
    cairn_kind from = cairn_layout_scalar_kind(operand->layout);
    if (holds_bits(from)) {
        *to = operand->as.bits != 0;
    } else if (cairn_kind_is_real(from)) {
        *to = operand->as.real != 0;
    } else if (from == CAIRN_KIND_STRING) {
        cairn_bytes text = cairn_text(operand->as.text);
        *to = cairn_bytes_equal(text, cairn_text("true"));
        if (!*to && !cairn_bytes_equal(text, cairn_text("false"))) {
            return fail_conversion(run, operand, layout);
        }
    } else {
        return fail_conversion(run, operand, layout);
    }
    return CAIRN_OK;
}

static cairn_status store_string(cairn_run *run, const cairn_operand *operand,
                                 const cairn_layout *layout, void *to) {
    return operand->layout->kind == CAIRN_KIND_STRING
               ? cairn_run_copy(run, (cairn_typed){layout, to}, (const void *)&operand->as.text)
               : cairn_text_store(run, operand, to);
}

static cairn_status store_reference(cairn_run *run, const cairn_operand *operand,
                                    const cairn_layout *layout, void *to) {
    cairn_kind from = operand->layout->kind;
    cairn_part part = {0};
    if (from == CAIRN_KIND_ENTITY || from == layout->kind ||
        (from == CAIRN_KIND_ID && !operand->as.part.target)) {
        part = operand->as.part;
    } else if (from == CAIRN_KIND_STRING && operand->as.text) {
        part.component = cairn_lookup(run->world, operand->as.text);
        part.component = part.component
                             ? part.component
                             : cairn_entity_find_child(run->world, run->words[CAIRN_WORD_CORE],
                                                       cairn_text(operand->as.text));
        if (!part.component && strcmp(operand->as.text, "#0") != 0) {
            return CAIRN_RUN_FAIL(run, "no entity has the path \"%s\"", operand->as.text);
        }
    } else if (!cairn_kind_is_integer(from) || operand->as.bits != 0) {
        return fail_conversion(run, operand, layout);
    }
    memcpy(to, &part, layout->size);
    return CAIRN_OK;
}

cairn_status cairn_operand_store_any(cairn_run *run, const cairn_operand *operand,
                                     const cairn_layout *layout, void *to) {
    cairn_kind kind = cairn_layout_scalar_kind(layout);
    if (cairn_kind_is_integer(kind)) {
        return store_integer(run, operand, layout, to);
    }
    if (cairn_kind_is_real(kind)) {
        return store_real(run, operand, layout, to);
    }
    switch (kind) {
    case CAIRN_KIND_BOOL:
        return store_bool(run, operand, layout, to);
    case CAIRN_KIND_STRING:
        return store_string(run, operand, layout, to);
    case CAIRN_KIND_ENTITY:
    case CAIRN_KIND_ID:
        return store_reference(run, operand, layout, to);
    default:
        /* As in Flecs, a lone number is an array's first element. */
        if (kind == CAIRN_KIND_ARRAY && cairn_kind_is_number(operand->layout->kind)) {
            return cairn_operand_store_any(run, operand, layout->element, to);
        }
        return cairn_layout_same_type(layout, operand->layout)
                   ? cairn_run_copy(run, (cairn_typed){layout, to}, operand->as.data)
                   : fail_conversion(run, operand, layout);
    }
}

cairn_status cairn_operand_cast_any(cairn_run *run, cairn_operand *operand, cairn_kind kind) {
    const cairn_layout *layout = &cairn_primitives[kind];
    union {
        bool truth;
        uint64_t bits;
    } room = {0};
    CAIRN_TRY(cairn_operand_store(run, operand, layout, &room));
    *operand = cairn_operand_load(layout, &room);
    return CAIRN_OK;
}

cairn_status cairn_type_of_layout(cairn_run *run, const cairn_layout *layout, cairn_entity *type) {
    *type = 0;
    if (!cairn_id_is_none(&layout->id)) {
        CAIRN_TRY(run->host->find_ids(run->host->world, &layout->id, 1, type, run->error));
    } else if (cairn_kind_is_primitive(layout->kind)) {
        *type = cairn_entity_find_child(run->world, run->words[CAIRN_WORD_META],
                                        cairn_text(cairn_kind_name(layout->kind)));
    }
    return *type ? CAIRN_OK
                 : CAIRN_RUN_FAIL(run, "this %s has no named type, so it cannot be a component",
                                  cairn_kind_name(layout->kind));
}
