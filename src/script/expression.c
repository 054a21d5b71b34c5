/* Evaluating expressions. */
#include "script/expression.h"

#include "schema/layout.h"
#include "script/addition.h"
#include "script/arithmetic.h"
#include "script/call.h"
#include "script/control.h"
#include "script/draft.h"
#include "script/initializer.h"
#include "script/lookup.h"
#include "script/operator.h"
#include "script/statement.h"
#include "script/text.h"

static cairn_operand operand_of_entity(cairn_entity entity) {
    return (cairn_operand){.layout = cairn_layout_of_kind(CAIRN_KIND_ENTITY),
                           .as.part = {entity, 0}};
}

/* ---- Members and elements ---- */

/* Whether the word picks members by their one-letter names, one for each member of `expected`. */
static bool is_swizzle(const cairn_layout *layout, cairn_bytes word, const cairn_layout *expected) {
    if (expected->kind != CAIRN_KIND_STRUCT || expected->member_count != word.size) {
        return false;
    }
    for (size_t i = 0; i < word.size; i++) {
        if (!cairn_layout_find_member(layout, cairn_bytes_at(word.data + i, 1))) {
            return false;
        }
    }
    return true;
}

static cairn_operand load_member(const cairn_operand *value, const cairn_member *member) {
    return cairn_operand_load(member->layout, (const uint8_t *)value->as.data + member->offset);
}

static cairn_status swizzle(cairn_run *run, cairn_bytes word, const cairn_layout *expected,
                            cairn_operand *value) {
    cairn_typed result;
    CAIRN_TRY(cairn_run_temporary(run, expected, &result));
    for (size_t i = 0; i < word.size; i++) {
        cairn_bytes letter = cairn_bytes_at(word.data + i, 1);
        cairn_operand picked = load_member(value, cairn_layout_find_member(value->layout, letter));
        const cairn_member *to = &expected->members[i];
        CAIRN_TRY(
            cairn_operand_store(run, &picked, to->layout, (uint8_t *)result.data + to->offset));
    }
    *value = cairn_operand_load(expected, result.data);
    return CAIRN_OK;
}

cairn_status cairn_select_members(cairn_run *run, const cairn_name *path, const cairn_name *end,
                                  const cairn_layout *expected, cairn_operand *value) {
    for (; path && path != end; path = path->rest) {
        const cairn_layout *swizzled = expected ? expected : value->layout;
        if (!path->rest && value->layout->kind == CAIRN_KIND_STRUCT &&
            !cairn_layout_find_member(value->layout, path->word) &&
            is_swizzle(value->layout, path->word, swizzled)) {
            return swizzle(run, path->word, swizzled, value);
        }
        const cairn_member *member = NULL;
        CAIRN_TRY(cairn_member_find(run, value->layout, path->word, &member));
        *value = load_member(value, member);
    }
    return CAIRN_OK;
}

/* The value is copied, since the world may change while it is in use. */
static cairn_status read_component(cairn_run *run, cairn_entity entity, cairn_entity type,
                                   cairn_operand *result) {
    const void *value = cairn_get(run->world, entity, type);
    if (!value) {
        return CAIRN_RUN_FAIL(run, "the entity '%s' has no component '%s'",
                              cairn_run_name_of(run, entity), cairn_run_name_of(run, type));
    }
    cairn_typed copy;
    CAIRN_TRY(cairn_run_temporary_copy(run, cairn_type_layout(run->world, type), value, &copy));
    *result = cairn_operand_load(copy.layout, copy.data);
    return CAIRN_OK;
}

static cairn_status select_entry(cairn_run *run, const cairn_expression *key,
                                 cairn_operand *value) {
    const cairn_layout *layout = value->layout;
    cairn_typed wanted;
    CAIRN_TRY(cairn_run_temporary(run, layout->key, &wanted));
    CAIRN_TRY(cairn_assign(run, key, wanted));
    cairn_vector entries;
    memcpy(&entries, value->as.data, sizeof entries);
    cairn_bytes sought = cairn_map_key_bytes(layout, wanted.data);
    size_t size = cairn_layout_entry_size(layout);
    for (size_t i = 0; i < entries.count; i++) {
        const uint8_t *entry = (uint8_t *)entries.items + (i * size);
        if (cairn_bytes_equal(cairn_map_key_bytes(layout, entry), sought)) {
            *value = cairn_operand_load(layout->element, entry + cairn_layout_value_offset(layout));
            return cairn_run_spend(run, CAIRN_BUDGET_STEPS, i);
        }
    }
    return CAIRN_RUN_FAIL(run, "the map has no entry with this key");
}

static cairn_status select_element(cairn_run *run, const cairn_expression *position,
                                   cairn_operand *value) {
    const cairn_layout *layout = value->layout;
    const uint8_t *elements = value->as.data;
    uint32_t count = layout->count;
    if (layout->kind == CAIRN_KIND_VECTOR) {
        cairn_vector vector;
        memcpy(&vector, value->as.data, sizeof vector);
        elements = vector.items;
        count = vector.count;
    }
    cairn_operand index;
    CAIRN_TRY(cairn_evaluate(run, position, NULL, &index));
    CAIRN_TRY(cairn_operand_cast(run, &index, CAIRN_KIND_I64));
    if (index.as.bits >= count) {
        return CAIRN_RUN_FAIL(run, "the index %lld is out of range for %u elements",
                              (long long)index.as.bits, (unsigned)count);
    }
    *value = cairn_operand_load(layout->element,
                                elements + ((size_t)index.as.bits * layout->element->size));
    return CAIRN_OK;
}

static cairn_status evaluate_index(cairn_run *run, const cairn_expression *indexed,
                                   cairn_operand *result) {
    CAIRN_TRY(cairn_evaluate(run, indexed, NULL, result));
    cairn_entity type = 0;
    const cairn_layout *layout = NULL;
    switch (result->layout->kind) {
    case CAIRN_KIND_ENTITY:
        CAIRN_TRY(cairn_evaluate_type(run, indexed->next, &type, &layout));
        return read_component(run, result->as.part.component, type, result);
    case CAIRN_KIND_MAP:
        return select_entry(run, indexed->next, result);
    case CAIRN_KIND_ARRAY:
    case CAIRN_KIND_VECTOR:
        return select_element(run, indexed->next, result);
    default:
        return CAIRN_RUN_FAIL(run, "a value of type %s has no elements",
                              cairn_layout_label(run, result->layout));
    }
}

/* ---- Names ---- */

static cairn_status note_component(void *context, const cairn_batch *batch) {
    for (size_t i = 0; i < batch->column_count; i++) {
        if (batch->columns[i].type && !batch->columns[i].part.target) {
            *(cairn_entity *)context = batch->columns[i].type;
        }
    }
    return CAIRN_OK;
}

/* An exported constant is an entity whose one component is the value. */
static cairn_status read_exported(cairn_run *run, cairn_entity entity, cairn_operand *result) {
    cairn_entity type = 0;
    CAIRN_TRY(run->host->read(run->host->world, &entity, 1, note_component, &type, run->error));
    return read_component(run, entity, type, result);
}

static bool load_constant(const cairn_layout *layout, cairn_bytes name, cairn_operand *result) {
    const cairn_constant *constant = layout && cairn_layout_has_constants(layout)
                                         ? cairn_layout_find_constant(layout, name)
                                         : NULL;
    if (constant) {
        *result = (cairn_operand){.layout = layout, .as.bits = (uint64_t)constant->value};
    }
    return constant != NULL;
}

/* Where an enum is expected, its constants may also be named in full. */
static bool load_constant_entity(cairn_run *run, cairn_entity entity, const cairn_layout *expected,
                                 cairn_operand *result) {
    if (!expected || !cairn_layout_has_constants(expected)) {
        return false;
    }
    cairn_id parent = cairn_entity_id(run->world, cairn_entity_parent(run->world, entity));
    return cairn_id_equal(&parent, &expected->id) &&
           load_constant(expected, cairn_text(cairn_entity_name(run->world, entity)), result);
}

static bool load_built_in(cairn_run *run, const cairn_name *name, cairn_operand *result) {
    const cairn_built_in *built_in = cairn_find_callee(run, name).built_in;
    if (!built_in || built_in->callback) {
        return false;
    }
    *result = cairn_operand_load(cairn_layout_of_kind(built_in->result), &built_in->as);
    return true;
}

/* In order: a constant of the expected enum, a variable, then an exported constant or an entity. */
static cairn_status evaluate_name(cairn_run *run, const cairn_expression *expression,
                                  const cairn_layout *expected, cairn_operand *result) {
    const cairn_name *name = expression->as.name;
    bool is_bare = expression->kind == CAIRN_EXPRESSION_NAME;
    bool is_rooted = expression->kind == CAIRN_EXPRESSION_ROOTED;
    if (!name) {
        *result = operand_of_entity(0);
        return CAIRN_OK;
    }
    if (cairn_is_id_reference(expression)) {
        *result = operand_of_entity(0);
        return cairn_find_by_id(run, expression, &result->as.part.component);
    }
    if (is_bare && !name->rest && load_constant(expected, name->word, result)) {
        return CAIRN_OK;
    }
    const cairn_variable *variable = is_rooted ? NULL : cairn_run_variable(run, name);
    const cairn_name *members = NULL;
    cairn_entity entity = 0;
    if (!variable || (name->rest && variable->value.layout->kind != CAIRN_KIND_STRUCT)) {
        entity =
            is_rooted ? cairn_find_below(run, 0, name) : cairn_find_in_scope(run, name, &members);
    }
    /* After `using flecs.script.math`, its PI comes before one of the script's own scopes. */
    if (entity && !is_rooted && !name->rest && cairn_built_in_find(CAIRN_HOME_MATH, name->word) &&
        load_built_in(run, name, result)) {
        return CAIRN_OK;
    }
    if (entity && cairn_has(run->world, entity, run->words[CAIRN_WORD_EXPORTED])) {
        CAIRN_TRY(read_exported(run, entity, result));
    } else if (entity && (is_bare || is_rooted)) {
        if (!load_constant_entity(run, entity, expected, result)) {
            *result = operand_of_entity(entity);
        }
    } else if (variable) {
        *result = cairn_operand_load(variable->value.layout, variable->value.data);
        members = name->rest;
    } else if (!load_built_in(run, name, result)) {
        cairn_report_unresolved(run, expression, expected);
        return CAIRN_ERROR_SCRIPT;
    }
    return cairn_select_members(run, members, NULL, expected, result);
}

cairn_status cairn_evaluate_receiver(cairn_run *run, const cairn_expression *callee,
                                     const cairn_name *method, cairn_operand *result) {
    const cairn_name *path = callee->as.name;
    const cairn_variable *variable =
        callee->kind == CAIRN_EXPRESSION_ROOTED ? NULL : cairn_run_variable(run, path);
    if (variable) {
        *result = cairn_operand_load(variable->value.layout, variable->value.data);
        return cairn_select_members(run, path->rest, method, NULL, result);
    }
    cairn_expression receiver = *callee;
    const cairn_name **link = &receiver.as.name;
    *link = NULL;
    cairn_arena_reset(&run->path_memory);
    for (; path != method; path = path->rest) {
        cairn_name *step = cairn_arena_allocate(&run->path_memory, 1, sizeof *step);
        if (!step) {
            return CAIRN_FAIL_MEMORY(run->error);
        }
        *step = (cairn_name){path->spelling, path->word, path->head, NULL, CAIRN_COMPUTED_NAME, 0};
        *link = step;
        link = &step->rest;
    }
    return cairn_evaluate(run, &receiver, NULL, result);
}

/* ---- Operators ---- */

static cairn_status evaluate_hinted(cairn_run *run, const cairn_expression *expression,
                                    const cairn_layout **hint, cairn_operand *result);

static cairn_status evaluate_unary(cairn_run *run, const cairn_expression *expression,
                                   const cairn_layout *expected, cairn_operand *result) {
    if (expression->operation == '!') {
        CAIRN_TRY(cairn_evaluate(run, expression->as.first, NULL, result));
        CAIRN_TRY(cairn_operand_test(run, result));
        result->as.bits = !result->as.bits;
        return CAIRN_OK;
    }
    /* Flecs negates by multiplying, which gives an unsigned operand a signed type. */
    cairn_operand minus_one = cairn_operand_of_bits(CAIRN_KIND_I64, UINT64_MAX);
    minus_one.is_literal = true;
    CAIRN_TRY(cairn_evaluate(run, expression->as.first, expected, result));
    return cairn_operator_apply(run, '*', expected, result, minus_one);
}

static cairn_status evaluate_chain(cairn_run *run, const cairn_expression *first,
                                   const cairn_layout **hint, cairn_operand *result) {
    /* Comparisons bind loosely, so once one has come, all before it was its operand. */
    for (const cairn_expression *link = first->next; link; link = link->next) {
        *hint = cairn_operator_passes_type(link->joined_by) ? *hint : NULL;
    }
    const cairn_layout *expected = *hint;
    CAIRN_TRY(evaluate_hinted(run, first, hint, result));
    for (const cairn_expression *link = first->next; link; link = link->next) {
        cairn_operand right;
        const cairn_layout *own =
            cairn_kind_is_number(result->layout->kind) ? *hint : result->layout;
        CAIRN_TRY(evaluate_hinted(run, link, &own, &right));
        CAIRN_TRY_AT(run, link->offset,
                     cairn_operator_apply(run, link->joined_by, expected, result, right));
    }
    return CAIRN_OK;
}

/* In Flecs, the operators on the right of a chain work for the type of its leftmost operand, if
 * that is a variable, and otherwise for the type that the chain does. `hint` carries that type. */
static cairn_status evaluate_hinted(cairn_run *run, const cairn_expression *expression,
                                    const cairn_layout **hint, cairn_operand *result) {
    uint8_t kind = expression->kind;
    if (kind == CAIRN_EXPRESSION_CHAIN) {
        CAIRN_TRY(cairn_run_descend(run));
        CAIRN_TRY(evaluate_chain(run, expression->as.first, hint, result));
        run->depth--;
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_evaluate(run, expression, *hint, result));
    bool is_read = kind == CAIRN_EXPRESSION_NAME || kind == CAIRN_EXPRESSION_VARIABLE ||
                   kind == CAIRN_EXPRESSION_MEMBER;
    if (is_read && !(*hint && cairn_layout_has_constants(*hint))) {
        *hint = result->layout;
    }
    return CAIRN_OK;
}

/* ---- Any expression ---- */

static cairn_status evaluate_initializer(cairn_run *run, const cairn_expression *expression,
                                         const cairn_layout *expected, cairn_operand *result) {
    if (!expected && expression->kind == CAIRN_EXPRESSION_COLLECTION && expression->as.first) {
        return cairn_evaluate_list(run, expression, result);
    }
    if (!expected) {
        return CAIRN_RUN_FAIL(run, "an initialiser needs a type, as in 'const p = Position: {1}'");
    }
    cairn_typed value;
    CAIRN_TRY(cairn_run_temporary(run, expected, &value));
    CAIRN_TRY(cairn_assign(run, expression, value));
    *result = cairn_operand_load(expected, value.data);
    return CAIRN_OK;
}

static cairn_status evaluate_kind(cairn_run *run, const cairn_expression *expression,
                                  const cairn_layout *expected, cairn_operand *result) {
    switch (expression->kind) {
    case CAIRN_EXPRESSION_BOOL:
        *result = cairn_operand_of_bits(CAIRN_KIND_BOOL, expression->as.integer);
        return CAIRN_OK;
    case CAIRN_EXPRESSION_CHARACTER:
        *result = cairn_operand_of_bits(CAIRN_KIND_CHAR, expression->as.integer);
        return CAIRN_OK;
    case CAIRN_EXPRESSION_UNSIGNED:
        *result = cairn_operand_of_bits(CAIRN_KIND_U64, expression->as.integer);
        return CAIRN_OK;
    case CAIRN_EXPRESSION_STRING:
        *result = cairn_operand_load(cairn_layout_of_kind(CAIRN_KIND_STRING), &expression->as);
        return CAIRN_OK;
    case CAIRN_EXPRESSION_NAME:
    case CAIRN_EXPRESSION_ROOTED:
    case CAIRN_EXPRESSION_VARIABLE:
        return evaluate_name(run, expression, expected, result);
    case CAIRN_EXPRESSION_UNARY:
        return evaluate_unary(run, expression, expected, result);
    case CAIRN_EXPRESSION_CHAIN:
        return evaluate_chain(run, expression->as.first, &expected, result);
    case CAIRN_EXPRESSION_MEMBER:
        CAIRN_TRY(cairn_evaluate(run, expression->as.first, NULL, result));
        return cairn_select_members(run, expression->as.first->next->as.name, NULL, expected,
                                    result);
    case CAIRN_EXPRESSION_INDEX:
        return evaluate_index(run, expression->as.first, result);
    case CAIRN_EXPRESSION_OBJECT:
    case CAIRN_EXPRESSION_COLLECTION:
        return evaluate_initializer(run, expression, expected, result);
    case CAIRN_EXPRESSION_KEYED:
        return CAIRN_RUN_FAIL(run, "only the members of a struct and a map's entries have keys");
    case CAIRN_EXPRESSION_CALL:
        return cairn_evaluate_call(run, expression, result);
    case CAIRN_EXPRESSION_RANGE:
        return CAIRN_RUN_FAIL(run, "a range belongs in a 'for' statement");
    case CAIRN_EXPRESSION_MATCH:
        return cairn_evaluate_match(run, expression, expected, result);
    case CAIRN_EXPRESSION_NEW:
        *result = operand_of_entity(0);
        return cairn_run_new(run, expression->as.statement, &result->as.part.component);
    default:
        return cairn_evaluate_interpolated(run, expression, result);
    }
}

static CAIRN_NOINLINE cairn_status evaluate_deeper(cairn_run *run,
                                                   const cairn_expression *expression,
                                                   const cairn_layout *expected,
                                                   cairn_operand *result) {
    CAIRN_TRY_AT(run, expression->offset, cairn_run_descend(run));
    CAIRN_TRY_AT(run, expression->offset, evaluate_kind(run, expression, expected, result));
    run->depth--;
    bool keeps_any = expected && expected->kind == CAIRN_KIND_ANY;
    return result->layout->kind == CAIRN_KIND_ANY && !keeps_any ? cairn_any_unwrap(run, result)
                                                                : CAIRN_OK;
}

/* Numbers and variables go no deeper. */
cairn_status cairn_evaluate(cairn_run *run, const cairn_expression *expression,
                            const cairn_layout *expected, cairn_operand *result) {
    uint8_t kind = expression->kind;
    bool has_constants = expected && cairn_layout_has_constants(expected);
    if (kind == CAIRN_EXPRESSION_SIGNED || kind == CAIRN_EXPRESSION_REAL) {
        *result =
            cairn_operand_of_bits(kind == CAIRN_EXPRESSION_REAL ? CAIRN_KIND_F64 : CAIRN_KIND_I64,
                                  expression->as.integer);
        result->is_literal = true;
        return cairn_run_spend(run, CAIRN_BUDGET_STEPS, 1);
    }
    if (CAIRN_SHORT_CUTS && !has_constants &&
        (kind == CAIRN_EXPRESSION_CHAIN || kind == CAIRN_EXPRESSION_UNARY)) {
        cairn_number number = cairn_number_of_operators(run, expression);
        if (number.kind) {
            *result = cairn_operand_of_bits(number.kind, number.as.bits);
            return cairn_run_spend(run, CAIRN_BUDGET_STEPS, number.steps);
        }
    }
    bool is_word = (kind == CAIRN_EXPRESSION_NAME || kind == CAIRN_EXPRESSION_VARIABLE) &&
                   expression->as.name && !expression->as.name->rest && !has_constants;
    const cairn_variable *variable = is_word ? cairn_run_variable(run, expression->as.name) : NULL;
    if (!variable || variable->value.layout->kind == CAIRN_KIND_ANY) {
        return evaluate_deeper(run, expression, expected, result);
    }
    *result = cairn_operand_load(variable->value.layout, variable->value.data);
    return cairn_run_spend(run, CAIRN_BUDGET_STEPS, 1);
}

static cairn_status find_computed(cairn_run *run, const cairn_expression *reference,
                                  cairn_entity *entity) {
    cairn_expression name = {.kind = CAIRN_EXPRESSION_NAME, .offset = reference->offset};
    CAIRN_TRY(cairn_evaluate_path(run, reference, &name.as.name));
    if (!name.as.name) {
        return CAIRN_RUN_FAIL(run, "expected an entity, found an empty name");
    }
    *entity = cairn_find_in_scope(run, name.as.name, NULL);
    if (!*entity) {
        cairn_report_unresolved(run, &name, NULL);
    }
    return *entity ? CAIRN_OK : CAIRN_ERROR_SCRIPT;
}

cairn_status cairn_evaluate_reference(cairn_run *run, const cairn_expression *reference,
                                      cairn_entity *entity) {
    if (reference->kind == CAIRN_EXPRESSION_NAME && reference->as.name) {
        *entity = cairn_find_in_scope(run, reference->as.name, NULL);
        if (*entity) {
            return CAIRN_OK;
        }
    }
    if (reference->kind == CAIRN_EXPRESSION_INTERPOLATED) {
        return find_computed(run, reference, entity);
    }
    cairn_operand value = operand_of_entity(0);
    CAIRN_TRY(cairn_evaluate(run, reference, NULL, &value));
    if (value.layout->kind != CAIRN_KIND_ENTITY || !value.as.part.component) {
        return CAIRN_SOURCE_FAIL(run->source, reference->offset, CAIRN_ERROR_SCRIPT,
                                 "expected an entity, found %s value of type %s",
                                 value.layout->kind == CAIRN_KIND_ENTITY ? "an unset" : "a",
                                 cairn_layout_label(run, value.layout));
    }
    *entity = value.as.part.component;
    return CAIRN_OK;
}

cairn_status cairn_evaluate_type(cairn_run *run, const cairn_expression *reference,
                                 cairn_entity *type, const cairn_layout **layout) {
    CAIRN_TRY(cairn_evaluate_reference(run, reference, type));
    CAIRN_TRY_AT(run, reference->offset, cairn_draft_layout(run, *type, layout));
    return CAIRN_OK;
}
