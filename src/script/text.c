/* Turning values into text. Each piece of work builds its text at the end of `run->text`. */
#include "script/text.h"

#include "base/number.h"
#include "script/decimal.h"
#include "script/expression.h"
#include "script/library.h"

enum {
    MAX_FORMAT_AMOUNT = 1024
};

/* Names are made from such strings, so unnamed entities must differ in them. Their handles depend
 * on the world, so they are numbered in the order that a run first spells them. */
static cairn_status append_entity(cairn_run *run, cairn_entity entity) {
    cairn_library_write_path(run->world, entity, &run->text);
    if (cairn_entity_name(run->world, entity)) {
        return CAIRN_OK;
    }
    cairn_index *numbers = &run->spelled_unnamed;
    uint32_t hash = cairn_entity_index(entity) * 0x9e3779b1U; /* No two indices have the same. */
    cairn_index_search search = cairn_index_find(numbers, hash);
    uint32_t number = numbers->count + 1;
    if (!cairn_index_next(numbers, &search, &number) &&
        !cairn_index_add(run->allocator, numbers, hash, number)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    char digits[CAIRN_NUMBER_TEXT_SIZE];
    cairn_unsigned_format(number, digits);
    cairn_buffer_append_text(&run->text, digits);
    return CAIRN_OK;
}

static cairn_status append_operand(cairn_run *run, const cairn_operand *operand) {
    char number[CAIRN_NUMBER_TEXT_SIZE];
    cairn_kind kind = operand->layout->kind;
    if (kind == CAIRN_KIND_STRING) {
        cairn_bytes text = cairn_text(operand->as.text);
        CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, text.size));
        cairn_buffer_append(&run->text, text.data, text.size);
    } else if (kind == CAIRN_KIND_CHAR) {
        cairn_buffer_append(&run->text, &(uint8_t){(uint8_t)operand->as.bits},
                            operand->as.bits != 0);
    } else if (kind == CAIRN_KIND_BOOL || cairn_kind_is_integer(kind)) {
        cairn_buffer_append_text(&run->text, cairn_operand_spell(operand, number));
    } else if (cairn_kind_is_real(kind)) {
        CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_ENTITY));
        cairn_decimal_append(&run->text, operand->as.real, CAIRN_USUAL_PRECISION, 0);
    } else if (kind == CAIRN_KIND_ID && operand->as.part.target) {
        cairn_buffer_append_byte(&run->text, '(');
        CAIRN_TRY(append_entity(run, operand->as.part.component));
        cairn_buffer_append_byte(&run->text, ',');
        CAIRN_TRY(append_entity(run, operand->as.part.target));
        cairn_buffer_append_byte(&run->text, ')');
    } else if (kind != CAIRN_KIND_ENTITY && kind != CAIRN_KIND_ID) {
        return CAIRN_RUN_FAIL(run, "a value of type %s cannot be turned into a string",
                              cairn_layout_label(run, operand->layout));
    } else if (operand->as.part.component) {
        return append_entity(run, operand->as.part.component);
    } else {
        cairn_buffer_append_text(&run->text, "#0");
    }
    return CAIRN_OK;
}

/* Moves the text from `start` on into a string. */
static cairn_status take_text(cairn_run *run, size_t start, void *to) {
    const char *text = cairn_buffer_terminate(&run->text);
    CAIRN_TRY(cairn_buffer_status(&run->text, run->error));
    text += start;
    run->text.size = start;
    return cairn_run_copy(run, (cairn_typed){cairn_layout_of_kind(CAIRN_KIND_STRING), to},
                          (const void *)&text);
}

cairn_status cairn_text_store(cairn_run *run, const cairn_operand *operand, void *to) {
    size_t start = run->text.size;
    CAIRN_TRY(append_operand(run, operand));
    return take_text(run, start, to);
}

/* ---- Format specifiers ---- */

static cairn_status evaluate_amount(cairn_run *run, const cairn_expression *expression,
                                    size_t *amount) {
    if (!expression) {
        return CAIRN_OK;
    }
    cairn_operand value;
    CAIRN_TRY(cairn_evaluate(run, expression, NULL, &value));
    CAIRN_TRY(cairn_operand_cast(run, &value, CAIRN_KIND_I64));
    if (value.as.bits > MAX_FORMAT_AMOUNT) {
        return CAIRN_RUN_FAIL(run, "a width or precision is from 0 to %d, not %lld",
                              MAX_FORMAT_AMOUNT, (long long)value.as.bits);
    }
    *amount = (size_t)value.as.bits;
    return CAIRN_OK;
}

static void insert(cairn_buffer *text, size_t at, uint8_t byte, size_t count) {
    if (cairn_buffer_reserve(text, count)) {
        memmove(text->data + at + count, text->data + at, text->size - at);
        memset(text->data + at, byte, count);
        text->size += count;
    }
}

static void pad(cairn_buffer *text, size_t start, const cairn_format *format, size_t width) {
    bool is_negative = text->data[start] == '-';
    insert(text, start, '+', format->plus && !is_negative);
    size_t size = text->size - start;
    size_t room = width > size ? width - size : 0;
    if (format->zeroes) {
        insert(text, start + (is_negative || format->plus), '0', room);
        return;
    }
    size_t before = format->align == '^' ? room / 2 : room;
    before = format->align == '<' ? 0 : before;
    uint8_t fill = format->fill ? format->fill : ' ';
    insert(text, start, fill, before);
    insert(text, text->size, fill, room - before);
}

static cairn_status append_formatted(cairn_run *run, const cairn_format *format) {
    cairn_operand value;
    size_t width = 0;
    size_t precision = CAIRN_USUAL_PRECISION;
    CAIRN_TRY(cairn_evaluate(run, format->value, NULL, &value));
    if (!cairn_kind_is_real(value.layout->kind)) {
        return CAIRN_RUN_FAIL(run, "a format specifier needs a float, not a value of type %s",
                              cairn_layout_label(run, value.layout));
    }
    CAIRN_TRY(evaluate_amount(run, format->width, &width));
    CAIRN_TRY(evaluate_amount(run, format->precision, &precision));
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_ENTITY + precision));
    size_t start = run->text.size;
    cairn_decimal_append(&run->text, value.as.real, (int)precision, format->exponent);
    CAIRN_TRY(cairn_buffer_status(&run->text, run->error));
    pad(&run->text, start, format, width);
    return CAIRN_OK;
}

/* ---- Interpolation ---- */

static cairn_status append_piece(cairn_run *run, const cairn_expression *piece) {
    if (piece->kind == CAIRN_EXPRESSION_FORMATTED) {
        return append_formatted(run, piece->as.format);
    }
    cairn_operand value;
    CAIRN_TRY(cairn_evaluate(run, piece, NULL, &value));
    return append_operand(run, &value);
}

static cairn_status append_pieces(cairn_run *run, const cairn_expression *expression) {
    for (const cairn_expression *piece = expression->as.first; piece; piece = piece->next) {
        size_t temporaries = run->temporaries.count;
        CAIRN_TRY_AT(run, piece->offset, append_piece(run, piece));
        cairn_run_release(run, temporaries);
    }
    return cairn_buffer_status(&run->text, run->error);
}

cairn_status cairn_evaluate_interpolated(cairn_run *run, const cairn_expression *expression,
                                         cairn_operand *result) {
    size_t start = run->text.size;
    cairn_typed text;
    CAIRN_TRY(append_pieces(run, expression));
    CAIRN_TRY(cairn_run_temporary(run, cairn_layout_of_kind(CAIRN_KIND_STRING), &text));
    CAIRN_TRY(take_text(run, start, text.data));
    *result = cairn_operand_load(text.layout, text.data);
    return CAIRN_OK;
}

cairn_status cairn_evaluate_path(cairn_run *run, const cairn_expression *expression,
                                 const cairn_name **path) {
    size_t start = run->text.size;
    CAIRN_TRY(append_pieces(run, expression));
    size_t size = run->text.size - start;
    run->text.size = start;
    cairn_arena_reset(&run->path_memory);
    *path = NULL;
    return size ? cairn_path_split(&run->path_memory, cairn_bytes_at(run->text.data + start, size),
                                   path, run->error)
                : CAIRN_OK;
}
