/* Assigning expressions, initialisers above all, to values in memory. */
#include "script/initializer.h"

#include "base/hash.h"
#include "base/suggest.h"
#include "schema/layout.h"
#include "schema/lifetime.h"
#include "schema/proxy.h"
#include "script/addition.h"
#include "script/arithmetic.h"
#include "script/control.h"
#include "script/expression.h"
#include "script/operator.h"

static cairn_typed value_at(const cairn_layout *layout, void *base, size_t offset) {
    return (cairn_typed){layout, (uint8_t *)base + offset};
}

static size_t count_elements(const cairn_expression *list) {
    size_t count = 0;
    for (const cairn_expression *element = list->as.first; element; element = element->next) {
        count++;
    }
    return count;
}

/* As cairn_assign, by a short cut for most members. */
CAIRN_INLINE cairn_status assign_element(cairn_run *run, const cairn_expression *expression,
                                         cairn_typed to) {
    if (CAIRN_SHORT_CUTS && to.layout->kind == CAIRN_KIND_F32) {
        cairn_number number = cairn_number_of(run, expression);
        double real = cairn_number_real(number);
        if (number.kind && real >= -FLT_MAX && real <= FLT_MAX) {
            memcpy(to.data, &(float){(float)real}, sizeof(float));
            return cairn_run_spend(run, CAIRN_BUDGET_STEPS, number.steps);
        }
    }
    return cairn_assign(run, expression, to);
}

/* ---- Structs ---- */

cairn_status cairn_member_find(cairn_run *run, const cairn_layout *layout, cairn_bytes name,
                               const cairn_member **member) {
    *member = layout->kind == CAIRN_KIND_STRUCT ? cairn_layout_find_member(layout, name) : NULL;
    if (*member) {
        return CAIRN_OK;
    }
    cairn_suggestion hint = {.typed = name};
    run->rehearsal.is_misnamed = true;
    for (size_t i = 0; layout->kind == CAIRN_KIND_STRUCT && i < layout->member_count; i++) {
        cairn_suggestion_offer(&hint, layout->members[i].name);
    }
    cairn_error_set(run->error, CAIRN_ERROR_SCRIPT, "unknown member '%.*s' of %s",
                    CAIRN_SPELL(name), cairn_layout_label(run, layout));
    cairn_suggestion_add_to(&hint, run->error);
    return CAIRN_ERROR_SCRIPT;
}

/* `+=` and `*=` work in the member's own type. */
static cairn_status update(cairn_run *run, uint8_t operation, const cairn_expression *expression,
                           cairn_typed to) {
    cairn_typed change;
    CAIRN_TRY(cairn_run_temporary(run, to.layout, &change));
    CAIRN_TRY(cairn_assign(run, expression, change));
    cairn_operand result = cairn_operand_load(to.layout, to.data);
    CAIRN_TRY(cairn_operator_apply(run, operation == CAIRN_TOKEN_ADD_ASSIGN ? '+' : '*', NULL,
                                   &result, cairn_operand_load(to.layout, change.data)));
    return cairn_operand_store(run, &result, to.layout, to.data);
}

/* Moves `*position` to the member that the key starts with, where it mostly is already. */
static cairn_status assign_keyed(cairn_run *run, const cairn_expression *keyed, cairn_typed to,
                                 size_t *position) {
    const cairn_name *path = keyed->as.first->as.name;
    const cairn_member *members = to.layout->members;
    const cairn_member *member = NULL;
    if (*position < to.layout->member_count &&
        strcmp(members[*position].name, (const char *)path->word.data) == 0) {
        member = &members[*position];
    } else {
        CAIRN_TRY(cairn_member_find(run, to.layout, path->word, &member));
        *position = (size_t)(member - members);
    }
    to = value_at(member->layout, to.data, member->offset);
    for (path = path->rest; path; path = path->rest) {
        CAIRN_TRY(cairn_member_find(run, to.layout, path->word, &member));
        to = value_at(member->layout, to.data, member->offset);
    }
    const cairn_expression *value = keyed->as.first->next;
    return keyed->operation == ':' ? assign_element(run, value, to)
                                   : update(run, keyed->operation, value, to);
}

static cairn_status assign_member(cairn_run *run, const cairn_expression *element, cairn_typed to,
                                  size_t *position) {
    if (element->kind == CAIRN_EXPRESSION_KEYED) {
        return assign_keyed(run, element, to, position);
    }
    if (*position >= to.layout->member_count) {
        return CAIRN_RUN_FAIL(run, "too many values: %s has no member after '%s'",
                              cairn_layout_label(run, to.layout),
                              *position ? to.layout->members[*position - 1].name : "");
    }
    const cairn_member *member = &to.layout->members[*position];
    return assign_element(run, element, value_at(member->layout, to.data, member->offset));
}

cairn_status cairn_assign_members(cairn_run *run, const cairn_expression *object, cairn_typed to) {
    const cairn_expression *element = object->as.first;
    for (size_t position = 0; element; element = element->next, position++) {
        CAIRN_TRY_AT(run, element->offset, assign_member(run, element, to, &position));
    }
    return CAIRN_OK;
}

/* Braces around the value of any other type. */
static cairn_status assign_enclosed(cairn_run *run, const cairn_expression *element,
                                    cairn_typed to) {
    bool is_list = to.layout->element && element->kind != CAIRN_EXPRESSION_COLLECTION;
    if (element->next || element->kind == CAIRN_EXPRESSION_KEYED) {
        return CAIRN_RUN_FAIL(run, "%s takes %s", cairn_layout_label(run, to.layout),
                              is_list ? "its elements in [brackets]" : "one value, unnamed");
    }
    return cairn_assign(run, element, to);
}

/* ---- Collections ---- */

static cairn_status assign_elements(cairn_run *run, const cairn_expression *list,
                                    const cairn_layout *layout, void *elements, size_t count) {
    size_t i = 0;
    for (const cairn_expression *element = list->as.first; element; element = element->next) {
        if (i == count) {
            return CAIRN_SOURCE_FAIL(run->source, element->offset, CAIRN_ERROR_SCRIPT,
                                     "too many values: the array has room for %zu", count);
        }
        CAIRN_TRY(cairn_assign(run, element, value_at(layout, elements, i++ * layout->size)));
    }
    return CAIRN_OK;
}

static cairn_status reset(cairn_run *run, cairn_typed value) {
    return cairn_value_reset(run->allocator, value.layout, value.data)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(run->error);
}

/* Gives a vector or map `count` items. New ones have their defaults. */
static cairn_status resize(cairn_run *run, cairn_typed to, size_t count) {
    cairn_vector *vector = to.data;
    cairn_vector_truncate(run->allocator, to.layout, vector, count);
    size_t first_new = vector->count;
    size_t size = cairn_layout_item_size(to.layout);
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_MEMORY, (uint64_t)(count - first_new) * size));
    unsigned lifetime = cairn_layout_item_lifetime(to.layout);
    if (!cairn_vector_extend(run->allocator, to.layout, lifetime, vector, count)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    size_t offset = to.layout->kind == CAIRN_KIND_MAP ? cairn_layout_value_offset(to.layout) : 0;
    for (size_t i = first_new; (lifetime & CAIRN_LIFETIME_CONSTRUCTS) && i < count; i++) {
        CAIRN_TRY(reset(run, value_at(to.layout->element, vector->items, (i * size) + offset)));
    }
    return CAIRN_OK;
}

static cairn_status assign_vector(cairn_run *run, const cairn_expression *list,
                                  const cairn_layout *element, cairn_typed to) {
    const cairn_vector *vector = to.data;
    CAIRN_TRY(resize(run, to, count_elements(list)));
    return assign_elements(run, list, element, vector->items, vector->count);
}

#define LIST_OF(element_kind)                                                                      \
    {                                                                                              \
        CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_VECTOR, .size = sizeof(cairn_vector),               \
                            .alignment = _Alignof(cairn_vector),                                   \
                            .element = &cairn_primitives[element_kind]                             \
    }

/* The vector that holds a value of this kind, or NULL. */
static const cairn_layout *list_layout(cairn_kind kind) {
    static const cairn_layout lists[] = {LIST_OF(CAIRN_KIND_I64), LIST_OF(CAIRN_KIND_F64),
                                         LIST_OF(CAIRN_KIND_BOOL), LIST_OF(CAIRN_KIND_STRING),
                                         LIST_OF(CAIRN_KIND_ENTITY)};
    if (cairn_kind_is_number(kind)) {
        return &lists[cairn_kind_is_real(kind)];
    }
    for (size_t i = 0; i < CAIRN_COUNT(lists); i++) {
        if (lists[i].element->kind == kind) {
            return &lists[i];
        }
    }
    return NULL;
}

cairn_status cairn_evaluate_list(cairn_run *run, const cairn_expression *list,
                                 cairn_operand *result) {
    cairn_typed made = {0};
    size_t count = 0;
    for (const cairn_expression *at = list->as.first; at; at = at->next, count++) {
        cairn_operand element;
        CAIRN_TRY(cairn_evaluate(run, at, NULL, &element));
        const cairn_layout *layout = list_layout(element.layout->kind);
        if (!layout) {
            return CAIRN_RUN_FAIL(run, "a list of %s needs a type, as in 'const a: List = [...]'",
                                  cairn_layout_label(run, element.layout));
        }
        if (!made.data) {
            CAIRN_TRY(cairn_run_temporary(run, layout, &made));
            CAIRN_TRY(resize(run, made, count_elements(list)));
        }
        void *items = ((cairn_vector *)made.data)->items;
        /* One float turns the integers before it into floats, which have the same size. */
        if (made.layout->element->kind == CAIRN_KIND_I64 &&
            cairn_kind_is_real(element.layout->kind)) {
            made.layout = layout;
            for (size_t i = 0; i < count; i++) {
                memcpy((int64_t *)items + i, &(double){(double)((int64_t *)items)[i]},
                       sizeof(double));
            }
        }
        cairn_typed to = value_at(made.layout->element, items, count * made.layout->element->size);
        CAIRN_TRY_AT(run, at->offset, cairn_operand_store(run, &element, to.layout, to.data));
    }
    *result = (cairn_operand){.layout = made.layout, .as.data = made.data};
    return CAIRN_OK;
}

cairn_bytes cairn_map_key_bytes(const cairn_layout *map, const void *key) {
    if (map->key->kind != CAIRN_KIND_STRING) {
        return cairn_bytes_at(key, map->key->size);
    }
    cairn_operand loaded = cairn_operand_load(map->key, key);
    /* The terminator tells an empty string from one that is unset. */
    return cairn_bytes_at(loaded.as.text, loaded.as.text ? strlen(loaded.as.text) + 1 : 0);
}

/* A key that comes again replaces its value. */
static cairn_status assign_entry(cairn_run *run, const cairn_expression *keyed, cairn_typed to,
                                 cairn_index *index) {
    if (keyed->kind != CAIRN_EXPRESSION_KEYED) {
        return CAIRN_RUN_FAIL(run, "an entry of a map is written 'key: value'");
    }
    const cairn_layout *map = to.layout;
    cairn_vector *entries = to.data;
    size_t size = cairn_layout_entry_size(map);
    uint32_t place = entries->count;
    CAIRN_TRY(resize(run, to, (size_t)place + 1));
    cairn_typed key = value_at(map->key, entries->items, place * size);
    CAIRN_TRY(cairn_assign(run, keyed->as.first, key));

    cairn_bytes wanted = cairn_map_key_bytes(map, key.data);
    uint32_t hash = cairn_hash_bytes(0, wanted);
    cairn_index_search search = cairn_index_find(index, hash);
    uint32_t earlier = 0;
    bool is_repeat = false;
    while (!is_repeat && cairn_index_next(index, &search, &earlier)) {
        const uint8_t *entry = (uint8_t *)entries->items + (earlier * size);
        is_repeat = cairn_bytes_equal(wanted, cairn_map_key_bytes(map, entry));
    }
    if (is_repeat) {
        cairn_vector_truncate(run->allocator, map, entries, place);
        place = earlier;
    } else if (!cairn_index_add(run->allocator, index, hash, place)) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    size_t offset = (place * size) + cairn_layout_value_offset(map);
    return cairn_assign(run, keyed->as.first->next, value_at(map->element, entries->items, offset));
}

static cairn_status assign_entries(cairn_run *run, const cairn_expression *list, cairn_typed to,
                                   cairn_index *index) {
    CAIRN_TRY(resize(run, to, 0));
    for (const cairn_expression *entry = list->as.first; entry; entry = entry->next) {
        CAIRN_TRY_AT(run, entry->offset, assign_entry(run, entry, to, index));
    }
    return CAIRN_OK;
}

static cairn_status assign_map(cairn_run *run, const cairn_expression *list, cairn_typed to) {
    cairn_index index = {0};
    cairn_status status = assign_entries(run, list, to, &index);
    cairn_index_free(run->allocator, &index);
    return status;
}

static cairn_status assign_collection(cairn_run *run, const cairn_expression *list,
                                      cairn_typed to) {
    switch (to.layout->kind) {
    case CAIRN_KIND_ARRAY:
        return assign_elements(run, list, to.layout->element, to.data, to.layout->count);
    case CAIRN_KIND_VECTOR:
        return assign_vector(run, list, to.layout->element, to);
    case CAIRN_KIND_BYTES:
        return assign_vector(run, list, cairn_layout_of_kind(CAIRN_KIND_U8), to);
    case CAIRN_KIND_MAP:
        return assign_map(run, list, to);
    default:
        return CAIRN_RUN_FAIL(run, "%s is not an array, vector or map, so it takes no [brackets]",
                              cairn_layout_label(run, to.layout));
    }
}

/* ---- Proxies, which a script writes in place of their types ---- */

static cairn_status assign_proxy(cairn_run *run, const cairn_expression *initializer,
                                 const cairn_operand *operand, cairn_typed to);

static cairn_status assign_operand(cairn_run *run, const cairn_operand *operand, cairn_typed to) {
    if (to.layout->kind == CAIRN_KIND_PROXY &&
        !cairn_layout_same_type(operand->layout, to.layout)) {
        return assign_proxy(run, NULL, operand, to);
    }
    if (to.layout->kind == CAIRN_KIND_ANY && operand->layout->kind != CAIRN_KIND_ANY) {
        return cairn_any_wrap(run, operand, to);
    }
    return cairn_operand_store(run, operand, to.layout, to.data);
}

/* A temporary with the value's proxy, or with a new one if the value cannot be converted. */
static cairn_status copy_proxy(cairn_run *run, cairn_typed value, cairn_typed *proxy) {
    cairn_scratch scratch;
    const uint8_t *borrowed = NULL;
    cairn_status status =
        cairn_proxy_from_value(&scratch, run->allocator, value.layout, value.data, &borrowed, NULL);
    status = status == CAIRN_ERROR_MEMORY
                 ? CAIRN_FAIL_MEMORY(run->error)
                 : cairn_run_temporary_copy(run, value.layout->element,
                                            status == CAIRN_OK ? borrowed : NULL, proxy);
    cairn_scratch_close(&scratch);
    return status;
}

/* Assigns the initialiser, or else the operand. */
static cairn_status assign_proxy(cairn_run *run, const cairn_expression *initializer,
                                 const cairn_operand *operand, cairn_typed to) {
    size_t temporaries = run->temporaries.count;
    cairn_typed proxy = {0};
    CAIRN_TRY(copy_proxy(run, to, &proxy));
    CAIRN_TRY(initializer ? cairn_assign(run, initializer, proxy)
                          : assign_operand(run, operand, proxy));
    CAIRN_TRY(cairn_proxy_to_value(to.layout, proxy.data, to.data, run->error));
    cairn_run_release(run, temporaries);
    return CAIRN_OK;
}

/* ---- Any value ---- */

static cairn_status assign_evaluated(cairn_run *run, const cairn_expression *expression,
                                     cairn_typed to) {
    cairn_operand operand;
    size_t temporaries = run->temporaries.count;
    CAIRN_TRY(cairn_evaluate(run, expression, cairn_layout_saved_as(to.layout), &operand));
    CAIRN_TRY(assign_operand(run, &operand, to));
    cairn_run_release(run, temporaries);
    return CAIRN_OK;
}

static cairn_status assign_kind(cairn_run *run, const cairn_expression *expression,
                                cairn_typed to) {
    if (expression->kind == CAIRN_EXPRESSION_OBJECT && expression->as.first &&
        to.layout->kind == CAIRN_KIND_STRUCT) {
        return cairn_assign_members(run, expression, to);
    }
    if (expression->kind == CAIRN_EXPRESSION_MATCH) {
        size_t temporaries = run->temporaries.count;
        CAIRN_TRY(cairn_match_choose(run, expression, &expression));
        cairn_run_release(run, temporaries);
        return cairn_assign(run, expression, to);
    }
    if (cairn_is_added_value(expression, cairn_layout_saved_as(to.layout))) {
        return to.layout->kind == CAIRN_KIND_PROXY ? assign_proxy(run, expression, NULL, to)
                                                   : cairn_assign_added(run, expression, to);
    }
    bool is_object = expression->kind == CAIRN_EXPRESSION_OBJECT;
    if (!is_object && expression->kind != CAIRN_EXPRESSION_COLLECTION) {
        return assign_evaluated(run, expression, to);
    }
    if (!expression->as.first) {
        return reset(run, to);
    }
    if (to.layout->kind == CAIRN_KIND_PROXY) {
        return assign_proxy(run, expression, NULL, to);
    }
    return is_object ? assign_enclosed(run, expression->as.first, to)
                     : assign_collection(run, expression, to);
}

/* Whether the expression is a number, a word or a chain of operators. None is an added value. */
static bool is_simple(const cairn_expression *expression) {
    uint8_t kind = expression->kind;
    if (kind == CAIRN_EXPRESSION_NAME || kind == CAIRN_EXPRESSION_VARIABLE) {
        return expression->as.name && !expression->as.name->rest;
    }
    return kind == CAIRN_EXPRESSION_REAL || kind == CAIRN_EXPRESSION_SIGNED ||
           kind == CAIRN_EXPRESSION_CHAIN;
}

cairn_status cairn_assign(cairn_run *run, const cairn_expression *expression, cairn_typed to) {
    if (to.layout->kind <= CAIRN_KIND_F64 && is_simple(expression)) {
        CAIRN_TRY_AT(run, expression->offset, assign_evaluated(run, expression, to));
        return CAIRN_OK;
    }
    CAIRN_TRY_AT(run, expression->offset, cairn_run_descend(run));
    CAIRN_TRY_AT(run, expression->offset, assign_kind(run, expression, to));
    run->depth--;
    return CAIRN_OK;
}
