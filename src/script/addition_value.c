/* The spellings that Cairn adds for values. */
#include "script/addition.h"

#include "schema/any.h"
#include "schema/layout.h"
#include "schema/lifetime.h"
#include "schema/real.h"
#include "script/expression.h"
#include "script/initializer.h"

static cairn_typed value_at(cairn_typed whole, const cairn_layout *layout, size_t offset) {
    return (cairn_typed){layout, (uint8_t *)whole.data + offset};
}

static bool is_initializer(const cairn_expression *expression) {
    return expression->kind == CAIRN_EXPRESSION_OBJECT ||
           expression->kind == CAIRN_EXPRESSION_COLLECTION;
}

static bool has_keys(const cairn_expression *expression) {
    return is_initializer(expression) && expression->as.first &&
           expression->as.first->kind == CAIRN_EXPRESSION_KEYED;
}

static cairn_status fail_for(cairn_run *run, const char *what, cairn_typed to) {
    return CAIRN_RUN_FAIL(run, "%s is no value of type %s", what,
                          cairn_layout_label(run, to.layout));
}

static cairn_status construct(cairn_run *run, cairn_typed value) {
    memset(value.data, 0, value.layout->size);
    return cairn_value_construct(run->allocator, value.layout, value.data)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

/* ---- Scalars ---- */

/* The bits of a double that has no digits, or zero. */
static uint64_t named_real(const cairn_expression *expression) {
    bool is_negative = expression->kind == CAIRN_EXPRESSION_UNARY && expression->operation == '-';
    if (cairn_is_spelled(is_negative ? expression->as.first : expression, "sync.Infinity")) {
        return CAIRN_REAL_INFINITY | (is_negative ? CAIRN_REAL_SIGN : 0);
    }
    return cairn_is_spelled(expression, "sync.NaN") ? CAIRN_REAL_NAN : 0;
}

static cairn_status assign_null(cairn_run *run, cairn_typed to) {
    switch (to.layout->kind) {
    case CAIRN_KIND_STRING:
        return cairn_run_copy(run, to, (const void *)&(const char *){NULL});
    case CAIRN_KIND_ENTITY:
    case CAIRN_KIND_ID:
    case CAIRN_KIND_BLOB:
        memset(to.data, 0, to.layout->size);
        return CAIRN_OK;
    case CAIRN_KIND_BYTES:
    case CAIRN_KIND_VECTOR:
    case CAIRN_KIND_MAP:
        cairn_vector_truncate(run->allocator, to.layout, to.data, 0);
        return CAIRN_OK;
    default:
        return fail_for(run, "sync.Null", to);
    }
}

static cairn_status assign_hex(cairn_run *run, const cairn_expression *digits, cairn_typed to,
                               cairn_buffer *bytes) {
    CAIRN_TRY(cairn_evaluate_hex(run, digits, bytes));
    const char *text = cairn_buffer_terminate(bytes);
    CAIRN_TRY(cairn_buffer_status(bytes, run->error));
    if (to.layout->kind == CAIRN_KIND_BYTES) {
        uint32_t count = (uint32_t)bytes->size;
        return cairn_run_copy(run, to, &(cairn_vector){bytes->data, count, count});
    }
    if (to.layout->kind != CAIRN_KIND_STRING) {
        return fail_for(run, "sync.Hex", to);
    }
    return strlen(text) == bytes->size ? cairn_run_copy(run, to, (const void *)&text)
                                       : CAIRN_RUN_FAIL(run, "a string cannot hold the byte 00");
}

static cairn_status assign_blob(cairn_run *run, const char *text, cairn_blob *blob) {
    cairn_cid chunks;
    if (!cairn_cid_parse(text, &chunks) || chunks.codec != CAIRN_CODEC_DAG_CBOR) {
        return CAIRN_RUN_FAIL(run, "a blob is written as the CID of its list of chunks");
    }
    blob->chunks = chunks;
    return CAIRN_OK;
}

static cairn_status assign_pair(cairn_run *run, const cairn_expression *first, cairn_part *pair) {
    if (!first->next || first->next->next) {
        return CAIRN_RUN_FAIL(run, "a pair is written [relationship, target]");
    }
    const cairn_layout *entity = cairn_layout_of_kind(CAIRN_KIND_ENTITY);
    CAIRN_TRY(cairn_assign(run, first, (cairn_typed){entity, &pair->component}));
    CAIRN_TRY(cairn_assign(run, first->next, (cairn_typed){entity, &pair->target}));
    return pair->component && pair->target ? CAIRN_OK
                                           : CAIRN_RUN_FAIL(run, "a pair needs two entities");
}

/* ---- Options, unions, and structs whose members have odd names ---- */

static cairn_status assign_option(cairn_run *run, const cairn_expression *element, cairn_typed to) {
    if (element && element->next) {
        return CAIRN_RUN_FAIL(run, "an option is written [] or [value]");
    }
    uint8_t *is_present = to.data;
    cairn_typed value = value_at(to, to.layout->element, cairn_layout_value_offset(to.layout));
    if (*is_present) {
        cairn_value_destroy(run->allocator, value.layout, value.data);
    }
    *is_present = element != NULL;
    if (!element) {
        return CAIRN_OK;
    }
    CAIRN_TRY(construct(run, value));
    return cairn_assign(run, element, value);
}

static cairn_status find_member(cairn_run *run, const cairn_expression *keyed,
                                const cairn_layout *layout, const cairn_member **member) {
    const cairn_expression *key = keyed->as.first;
    if (keyed->kind != CAIRN_EXPRESSION_KEYED || keyed->operation != ':' ||
        (key->kind != CAIRN_EXPRESSION_STRING &&
         (key->kind != CAIRN_EXPRESSION_NAME || !key->as.name || key->as.name->rest))) {
        return CAIRN_RUN_FAIL(run, "expected the name of a member, a colon and a value");
    }
    cairn_bytes name =
        key->kind == CAIRN_EXPRESSION_STRING ? cairn_text(key->as.text) : key->as.name->word;
    /* Members mostly come in their order. */
    const cairn_member *next = *member ? *member + 1 : layout->members;
    bool is_next = layout->member_count && next < layout->members + layout->member_count &&
                   cairn_bytes_equal(cairn_text(next->name), name);
    *member = is_next ? next : cairn_layout_find_member(layout, name);
    return *member ? CAIRN_OK : cairn_member_find(run, layout, name, member);
}

static cairn_status assign_members(cairn_run *run, const cairn_expression *keyed, cairn_typed to) {
    for (const cairn_member *member = NULL; keyed; keyed = keyed->next) {
        CAIRN_TRY_AT(run, keyed->offset, find_member(run, keyed, to.layout, &member));
        CAIRN_TRY(
            cairn_assign(run, keyed->as.first->next, value_at(to, member->layout, member->offset)));
    }
    return CAIRN_OK;
}

static cairn_status assign_union(cairn_run *run, const cairn_expression *keyed, cairn_typed to) {
    if (keyed->next) {
        return CAIRN_RUN_FAIL(run, "a union has one of its members at a time");
    }
    const cairn_layout *layout = to.layout;
    const cairn_member *member = NULL;
    CAIRN_TRY(find_member(run, keyed, layout, &member));
    uint64_t tag = cairn_integer_load(layout->base, to.data);
    if (tag < layout->member_count) {
        cairn_typed old = value_at(to, layout->members[tag].layout, layout->members[tag].offset);
        cairn_value_destroy(run->allocator, old.layout, old.data);
    }
    cairn_integer_store(layout->base, to.data, (uint64_t)(member - layout->members));
    cairn_typed value = value_at(to, member->layout, member->offset);
    CAIRN_TRY(construct(run, value));
    return cairn_assign(run, keyed->as.first->next, value);
}

/* ---- Values of the kind any, which go through their codec as those of a snapshot do ---- */

typedef struct decoder {
    cairn_run *run;
    cairn_status status;
} decoder;

static cairn_entity entity_of(void *context, const cairn_id *id) {
    decoder *self = context;
    cairn_entity entity = 0;
    if (self->status == CAIRN_OK) {
        self->status =
            self->run->host->find_ids(self->run->world, id, 1, &entity, self->run->error);
    }
    return entity;
}

static cairn_status decode(cairn_run *run, cairn_bytes data, cairn_typed to, cairn_arena *arena) {
    const cairn_codec *codec = NULL;
    CAIRN_TRY(cairn_codec_compile_whole(arena, to.layout, &codec, run->error));
    decoder self = {run, CAIRN_OK};
    cairn_codec_env env = {.entity_of = entity_of,
                           .context = &self,
                           .allocator = run->allocator,
                           .owner = run->scope.owner};
    cairn_cursor in = cairn_cursor_over(data, run->error);
    cairn_codec_check(codec, &in, &env);
    CAIRN_TRY(cairn_cbor_finish(&in));
    in = cairn_cursor_over(data, run->error);
    cairn_codec_decode(codec, &in, &env, to.data);
    return self.status == CAIRN_OK ? in.status : self.status;
}

static cairn_status assign_data(cairn_run *run, const cairn_buffer *data, cairn_typed to) {
    cairn_arena arena = {.allocator = *run->allocator};
    cairn_status status = decode(run, cairn_buffer_bytes(data), to, &arena);
    cairn_arena_free(&arena);
    return status;
}

cairn_status cairn_any_wrap(cairn_run *run, const cairn_operand *operand, cairn_typed to) {
    cairn_buffer data = {.allocator = *run->allocator};
    cairn_status status = cairn_operand_encode(run, operand, &data);
    status = status == CAIRN_OK ? assign_data(run, &data, to) : status;
    cairn_buffer_free(&data);
    return status;
}

static cairn_status unwrap_text(cairn_run *run, cairn_bytes text, cairn_operand *operand) {
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, text.size));
    const char *copy = cairn_arena_copy(&run->arena, text);
    *operand = cairn_operand_load_any(cairn_layout_of_kind(CAIRN_KIND_STRING), (const void *)&copy);
    return copy ? CAIRN_OK : CAIRN_FAIL_MEMORY(run->error);
}

cairn_status cairn_any_unwrap(cairn_run *run, cairn_operand *operand) {
    const cairn_vector *value = operand->as.data;
    cairn_cursor in = cairn_cursor_over(cairn_bytes_at(value->items, value->count), NULL);
    bool is_reference = cairn_any_accept_reference(&in);
    cairn_item item = cairn_cbor_read_item(&in);
    if (item.kind == CAIRN_ITEM_TEXT) {
        return unwrap_text(run, item.as.bytes, operand);
    }
    if (is_reference) {
        *operand = cairn_operand_load(cairn_layout_of_kind(CAIRN_KIND_ENTITY), &item.as.integer);
    } else if (item.kind == CAIRN_ITEM_BOOL) {
        *operand = cairn_operand_of_bits(CAIRN_KIND_BOOL, item.as.boolean);
    } else if (item.kind == CAIRN_ITEM_FLOAT) {
        *operand = cairn_operand_of_bits(CAIRN_KIND_F64, cairn_real_bits(item.as.real));
    } else if (item.kind == CAIRN_ITEM_UNSIGNED) {
        *operand = cairn_operand_of_bits(
            item.as.integer > INT64_MAX ? CAIRN_KIND_U64 : CAIRN_KIND_I64, item.as.integer);
    } else if (item.kind == CAIRN_ITEM_NEGATIVE && item.as.integer <= INT64_MAX) {
        *operand = cairn_operand_of_bits(CAIRN_KIND_I64, ~item.as.integer);
    }
    return CAIRN_OK;
}

/* ---- Any of them ---- */

static bool is_any(const cairn_layout *layout) {
    return layout->kind == CAIRN_KIND_ANY || layout->kind == CAIRN_KIND_CUSTOM;
}

/* Empty braces make a new value, and what may hold a value of the same type is copied as usual. */
static bool is_data(const cairn_expression *expression) {
    if (expression->kind == CAIRN_EXPRESSION_OBJECT) {
        return expression->as.first != NULL;
    }
    return expression->kind != CAIRN_EXPRESSION_VARIABLE &&
           expression->kind != CAIRN_EXPRESSION_MEMBER &&
           expression->kind != CAIRN_EXPRESSION_INDEX;
}

bool cairn_is_added_value(const cairn_expression *expression, const cairn_layout *layout) {
    bool is_list = expression->kind == CAIRN_EXPRESSION_COLLECTION;
    if (is_any(layout)) {
        return is_data(expression);
    }
    if (is_initializer(expression)) {
        return (layout->kind == CAIRN_KIND_OPTION && is_list) ||
               (layout->kind == CAIRN_KIND_ID && is_list && expression->as.first) ||
               (layout->kind == CAIRN_KIND_STRUCT && is_list && has_keys(expression)) ||
               (layout->kind == CAIRN_KIND_UNION && has_keys(expression));
    }
    if (expression->kind <= CAIRN_EXPRESSION_STRING) {
        return layout->kind == CAIRN_KIND_BLOB && expression->kind == CAIRN_EXPRESSION_STRING;
    }
    return (cairn_kind_is_real(layout->kind) && named_real(expression)) ||
           cairn_is_spelled(expression, "sync.Null") || cairn_argument_of(expression, "sync.Hex");
}

static cairn_status assign_initializer(cairn_run *run, const cairn_expression *first,
                                       cairn_typed to) {
    switch (to.layout->kind) {
    case CAIRN_KIND_OPTION:
        return assign_option(run, first, to);
    case CAIRN_KIND_ID:
        return assign_pair(run, first, to.data);
    case CAIRN_KIND_STRUCT:
        return assign_members(run, first, to);
    default:
        return assign_union(run, first, to);
    }
}

static cairn_status assign_with(cairn_run *run, const cairn_expression *expression, cairn_typed to,
                                cairn_buffer *scratch) {
    if (is_any(to.layout)) {
        CAIRN_TRY(cairn_evaluate_data(run, expression, 0, scratch));
        return assign_data(run, scratch, to);
    }
    if (is_initializer(expression)) {
        return assign_initializer(run, expression->as.first, to);
    }
    if (expression->kind == CAIRN_EXPRESSION_STRING) {
        return assign_blob(run, expression->as.text, to.data);
    }
    if (expression->kind == CAIRN_EXPRESSION_CALL) {
        return assign_hex(run, cairn_argument_of(expression, "sync.Hex"), to, scratch);
    }
    if (!named_real(expression)) {
        return assign_null(run, to);
    }
    cairn_integer_store(cairn_real_storage(to.layout->kind), to.data,
                        cairn_real_narrow(to.layout->kind, named_real(expression)));
    return CAIRN_OK;
}

cairn_status cairn_assign_added(cairn_run *run, const cairn_expression *expression,
                                cairn_typed to) {
    cairn_buffer scratch = {.allocator = *run->allocator};
    cairn_status status = assign_with(run, expression, to, &scratch);
    cairn_buffer_free(&scratch);
    return status;
}
