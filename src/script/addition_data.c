/* Evaluating an expression to DAG-CBOR, with no layout to go by. */
#include "script/addition.h"

#include "base/number.h"
#include "schema/any.h"
#include "schema/keys.h"
#include "schema/real.h"
#include "schema/record.h"
#include "script/draft.h"
#include "script/expression.h"

typedef struct encoder {
    cairn_run *run;
    cairn_buffer *out;
    bool is_record;
    CAIRN_ARRAY(cairn_key) entries; /* A stack. Each has its offset in `out` as its `item`. */
} encoder;

static cairn_status encode(encoder *self, const cairn_expression *expression);

const cairn_expression *cairn_argument_of(const cairn_expression *expression,
                                          const char *function) {
    if (expression->kind != CAIRN_EXPRESSION_CALL ||
        !cairn_is_spelled(expression->as.first, function)) {
        return NULL;
    }
    const cairn_expression *argument = expression->as.first->next->as.first;
    return argument && !argument->next ? argument : NULL;
}

cairn_status cairn_evaluate_hex(cairn_run *run, const cairn_expression *digits, cairn_buffer *out) {
    const char *text = digits->kind == CAIRN_EXPRESSION_STRING ? digits->as.text : "?";
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, strlen(text) / 2));
    for (; *text; text += 2) {
        if (cairn_hex_value(text[0]) < 0 || cairn_hex_value(text[1]) < 0) {
            return CAIRN_RUN_FAIL(run, "expected a string of two hexadecimal digits for each byte");
        }
        cairn_buffer_append_byte(
            out, (uint8_t)((cairn_hex_value(text[0]) * 16) + cairn_hex_value(text[1])));
    }
    return cairn_buffer_status(out, run->error);
}

/* ---- Scalars ---- */

static cairn_status encode_hex(encoder *self, const cairn_expression *digits, unsigned major) {
    bool is_text = digits->kind == CAIRN_EXPRESSION_STRING;
    cairn_cbor_write_head(self->out, major, is_text ? strlen(digits->as.text) / 2 : 0);
    return cairn_evaluate_hex(self->run, digits, self->out);
}

/* The layouts of the built-in primitives are anonymous where they are nested. */
static cairn_status encode_entity(encoder *self, cairn_entity entity) {
    cairn_run *run = self->run;
    cairn_entity_info info;
    run->host->describe(run->host->world, &entity, 1, &info);
    if (self->is_record) {
        const cairn_layout *layout = NULL;
        CAIRN_TRY(cairn_draft_layout(run, entity, &layout));
        bool is_primitive = info.origin == CAIRN_ORIGIN_BUILT_IN && layout->kind <= CAIRN_KIND_ANY;
        cairn_layout_write_record(is_primitive ? cairn_layout_of_kind(layout->kind) : layout,
                                  self->out);
    } else if (cairn_id_is_none(&info.id)) {
        cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
    } else {
        cairn_buffer_append(self->out, CAIRN_ANY_REFERENCE, CAIRN_ANY_REFERENCE_SIZE);
        cairn_cbor_write_id(self->out, &info.id);
    }
    return CAIRN_OK;
}

static cairn_status encode_real(encoder *self, double real) {
    uint64_t bits = cairn_real_bits(real);
    if (bits == CAIRN_REAL_SIGN || (bits & ~CAIRN_REAL_SIGN) >= CAIRN_REAL_INFINITY) {
        return CAIRN_RUN_FAIL(self->run, "a float here must be finite, and not negative zero");
    }
    cairn_cbor_write_float(self->out, real);
    return CAIRN_OK;
}

static cairn_status encode_operand(encoder *self, const cairn_operand *operand) {
    cairn_kind kind = operand->layout->kind;
    if (kind == CAIRN_KIND_ENTITY) {
        return encode_entity(self, operand->as.part.component);
    }
    if (cairn_kind_is_real(kind)) {
        return encode_real(self, operand->as.real);
    }
    if (kind == CAIRN_KIND_BOOL) {
        cairn_buffer_append_byte(self->out, operand->as.bits ? CAIRN_CBOR_TRUE : CAIRN_CBOR_FALSE);
    } else if (cairn_kind_is_signed(kind)) {
        cairn_cbor_write_signed(self->out, (int64_t)operand->as.bits);
    } else if (cairn_kind_is_integer(kind)) {
        cairn_cbor_write_head(self->out, CAIRN_CBOR_UNSIGNED, operand->as.bits);
    } else if (kind == CAIRN_KIND_STRING && operand->as.text) {
        cairn_cbor_write_text(self->out, cairn_text(operand->as.text));
    } else {
        return CAIRN_RUN_FAIL(self->run, "expected a bool, number, string or entity, found %s",
                              cairn_layout_label(self->run, operand->layout));
    }
    return CAIRN_OK;
}

cairn_status cairn_operand_encode(cairn_run *run, const cairn_operand *operand, cairn_buffer *out) {
    CAIRN_TRY(encode_operand(&(encoder){.run = run, .out = out}, operand));
    return cairn_buffer_status(out, run->error);
}

static cairn_status encode_scalar(encoder *self, const cairn_expression *expression) {
    const cairn_expression *bytes = cairn_argument_of(expression, "sync.Hex");
    const cairn_expression *text = cairn_argument_of(expression, "sync.HexText");
    const cairn_expression *complement = cairn_argument_of(expression, "sync.Not");
    if (bytes || text) {
        return encode_hex(self, bytes ? bytes : text, bytes ? CAIRN_CBOR_BYTES : CAIRN_CBOR_TEXT);
    }
    if (cairn_is_spelled(expression, "sync.Null")) {
        cairn_buffer_append_byte(self->out, CAIRN_CBOR_NULL);
        return CAIRN_OK;
    }
    cairn_operand operand;
    size_t temporaries = self->run->temporaries.count;
    CAIRN_TRY(cairn_evaluate(self->run, complement ? complement : expression, NULL, &operand));
    if (complement) {
        CAIRN_TRY(cairn_operand_cast(self->run, &operand, CAIRN_KIND_U64));
        cairn_cbor_write_head(self->out, CAIRN_CBOR_NEGATIVE, operand.as.bits);
    } else {
        CAIRN_TRY(encode_operand(self, &operand));
    }
    cairn_run_release(self->run, temporaries);
    return CAIRN_OK;
}

/* ---- Lists and maps ---- */

static size_t count_from(const cairn_expression *element) {
    size_t count = 0;
    for (; element; element = element->next) {
        count++;
    }
    return count;
}

static cairn_status end_entry(encoder *self, size_t start) {
    return CAIRN_RUN_PUSH(self->run, &self->entries,
                          (cairn_key){0, {NULL, self->out->size - start}, start});
}

static cairn_status encode_entry(encoder *self, const cairn_expression *keyed) {
    if (keyed->kind != CAIRN_EXPRESSION_KEYED || keyed->operation != ':') {
        return CAIRN_RUN_FAIL(self->run, "an entry of a map is written 'key: value'");
    }
    size_t start = self->out->size;
    const cairn_expression *key = keyed->as.first;
    if (key->kind == CAIRN_EXPRESSION_NAME && key->as.name && !key->as.name->rest) {
        cairn_cbor_write_text(self->out, key->as.name->word);
    } else {
        CAIRN_TRY(encode(self, key));
    }
    CAIRN_TRY(encode(self, key->next));
    return end_entry(self, start);
}

/* Encoded keys of text have the order that DAG-CBOR wants. */
static cairn_status sort_entries(encoder *self, size_t first) {
    cairn_key *entries = self->entries.items + first;
    size_t count = self->entries.count - first;
    size_t start = entries->item;
    size_t size = self->out->size - start;
    uint8_t *sorted = cairn_buffer_reserve(self->out, size);
    if (!sorted || self->out->failed) {
        return CAIRN_FAIL_MEMORY(self->run->error);
    }
    for (size_t i = 0; i < count; i++) {
        entries[i].bytes.data = self->out->data + entries[i].item;
    }
    cairn_keys_sort(entries, count);
    for (size_t i = 0, at = 0; i < count; at += entries[i++].bytes.size) {
        memcpy(sorted + at, entries[i].bytes.data, entries[i].bytes.size);
    }
    memcpy(self->out->data + start, sorted, size);
    self->entries.count = first;
    return CAIRN_OK;
}

/* `type`, unless it is NULL, is one more entry. */
static cairn_status encode_map(encoder *self, const cairn_expression *keyed, const cairn_id *type) {
    size_t first = self->entries.count;
    cairn_cbor_write_head(self->out, CAIRN_CBOR_MAP, count_from(keyed) + (type != NULL));
    for (; keyed; keyed = keyed->next) {
        CAIRN_TRY_AT(self->run, keyed->offset, encode_entry(self, keyed));
    }
    if (type) {
        size_t start = self->out->size;
        cairn_cbor_write_key(self->out, "type");
        cairn_cbor_write_id(self->out, type);
        CAIRN_TRY(end_entry(self, start));
    }
    return self->entries.count > first ? sort_entries(self, first) : CAIRN_OK;
}

static cairn_status encode_kind(encoder *self, const cairn_expression *expression) {
    bool is_object = expression->kind == CAIRN_EXPRESSION_OBJECT;
    if (!is_object && expression->kind != CAIRN_EXPRESSION_COLLECTION) {
        return encode_scalar(self, expression);
    }
    const cairn_expression *element = expression->as.first;
    bool has_keys = element && element->kind == CAIRN_EXPRESSION_KEYED;
    if (is_object && element && !element->next && !has_keys) {
        return encode(self, element);
    }
    if (is_object || has_keys) {
        return encode_map(self, element, NULL);
    }
    cairn_cbor_write_head(self->out, CAIRN_CBOR_LIST, count_from(element));
    for (; element; element = element->next) {
        CAIRN_TRY(encode(self, element));
    }
    return CAIRN_OK;
}

static cairn_status encode(encoder *self, const cairn_expression *expression) {
    cairn_run *run = self->run;
    size_t start = self->out->size;
    CAIRN_TRY_AT(run, expression->offset, cairn_run_descend(run));
    CAIRN_TRY_AT(run, expression->offset, encode_kind(self, expression));
    run->depth--;
    return expression->kind < CAIRN_EXPRESSION_OBJECT
               ? cairn_run_spend(run, CAIRN_BUDGET_MEMORY, self->out->size - start)
               : CAIRN_OK;
}

cairn_status cairn_evaluate_data(cairn_run *run, const cairn_expression *expression,
                                 cairn_entity type, cairn_buffer *out) {
    if (type && expression->kind != CAIRN_EXPRESSION_OBJECT) {
        return CAIRN_RUN_FAIL(run, "a layout is written in braces, as in {kind: \"blob\"}");
    }
    encoder self = {.run = run, .out = out, .is_record = type != 0};
    cairn_id id = cairn_entity_id(run->world, type);
    cairn_status status =
        type ? encode_map(&self, expression->as.first, &id) : encode(&self, expression);
    cairn_deallocate(run->allocator, self.entries.items);
    return status == CAIRN_OK ? cairn_buffer_status(out, run->error) : status;
}
