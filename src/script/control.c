/* Choosing and repeating. */
#include "script/control.h"

#include "schema/layout.h"
#include "script/call.h"
#include "script/expression.h"
#include "script/operator.h"
#include "script/statement.h"

static cairn_status run_block(cairn_run *run, const cairn_statement *body) {
    cairn_scope_mark mark = cairn_run_enter(run);
    CAIRN_TRY(cairn_run_statements(run, body));
    cairn_run_leave(run, &mark);
    return CAIRN_OK;
}

/* As in Flecs, a string is true if it is set, but only as a whole condition. */
static cairn_status test_condition(cairn_run *run, cairn_operand *condition) {
    if (condition->layout->kind == CAIRN_KIND_STRING) {
        *condition = cairn_operand_of_bits(CAIRN_KIND_BOOL, condition->as.text != NULL);
    }
    return cairn_operand_test(run, condition);
}

cairn_status cairn_run_if(cairn_run *run, const cairn_statement *statement) {
    for (const cairn_statement *branch = statement->others; branch; branch = branch->next) {
        cairn_operand condition = {.as.bits = true};
        if (branch->value) {
            size_t temporaries = run->temporaries.count;
            CAIRN_TRY(cairn_evaluate(run, branch->value, NULL, &condition));
            CAIRN_TRY_AT(run, branch->offset, test_condition(run, &condition));
            cairn_run_release(run, temporaries);
        }
        if (condition.as.bits) {
            return run_block(run, branch->body);
        }
    }
    return CAIRN_OK;
}

/* ---- Matches ---- */

static bool is_any(const cairn_expression *key) {
    return key->kind == CAIRN_EXPRESSION_NAME && key->as.name &&
           cairn_bytes_equal(key->as.name->spelling, cairn_text("_"));
}

cairn_status cairn_match_choose(cairn_run *run, const cairn_expression *match,
                                const cairn_expression **chosen) {
    cairn_operand input;
    CAIRN_TRY(cairn_evaluate(run, match->as.first, NULL, &input));
    for (const cairn_expression *entry = match->as.first->next; entry; entry = entry->next) {
        const cairn_expression *key = entry->as.first;
        cairn_operand equal = {.as.bits = true};
        if (!is_any(key)) {
            CAIRN_TRY(cairn_evaluate(run, key, input.layout, &equal));
            CAIRN_TRY_AT(run, key->offset,
                         cairn_operator_apply(run, CAIRN_TOKEN_EQUAL, NULL, &equal, input));
        } else if (entry->next) {
            return CAIRN_SOURCE_FAIL(run->source, key->offset, CAIRN_ERROR_SCRIPT,
                                     "the case '_' must come last");
        }
        if (equal.as.bits) {
            *chosen = key->next;
            return CAIRN_OK;
        }
    }
    return CAIRN_RUN_FAIL(run, "no case of this match fits the value; '_' would fit any");
}

static bool is_real_variable(const cairn_run *run, const cairn_name *name) {
    const cairn_variable *variable = name ? cairn_run_variable(run, name) : NULL;
    const cairn_layout *layout = variable ? variable->value.layout : NULL;
    while (layout && layout->kind == CAIRN_KIND_STRUCT && name->rest) {
        name = name->rest;
        const cairn_member *member = cairn_layout_find_member(layout, name->word);
        layout = member ? member->layout : NULL;
    }
    return layout && cairn_kind_is_real(layout->kind);
}

/* Whether an expression is a float, as far as can be told without evaluating it. */
static bool looks_real(const cairn_run *run, const cairn_expression *expression) {
    bool is_real = false;
    switch (expression->kind) {
    case CAIRN_EXPRESSION_NAME:
    case CAIRN_EXPRESSION_VARIABLE:
        return is_real_variable(run, expression->as.name);
    case CAIRN_EXPRESSION_CALL:
        return cairn_kind_is_real(cairn_result_kind(run, expression));
    case CAIRN_EXPRESSION_UNARY:
        return expression->operation == '-' && looks_real(run, expression->as.first);
    case CAIRN_EXPRESSION_CHAIN:
        for (const cairn_expression *link = expression->as.first; link; link = link->next) {
            bool takes_reals = link == expression->as.first || strchr("+-*/", link->joined_by);
            is_real = takes_reals && (is_real || link->joined_by == '/' || looks_real(run, link));
        }
        return is_real;
    default:
        return expression->kind == CAIRN_EXPRESSION_REAL;
    }
}

cairn_status cairn_evaluate_match(cairn_run *run, const cairn_expression *match,
                                  const cairn_layout *expected, cairn_operand *result) {
    const cairn_expression *chosen = NULL;
    CAIRN_TRY(cairn_match_choose(run, match, &chosen));
    CAIRN_TRY(cairn_evaluate(run, chosen, expected, result));
    result->is_literal = false;
    for (const cairn_expression *entry = match->as.first->next;
         entry && !expected && cairn_kind_is_integer(result->layout->kind); entry = entry->next) {
        if (looks_real(run, entry->as.first->next)) {
            return cairn_operand_cast(run, result, CAIRN_KIND_F64);
        }
    }
    return CAIRN_OK;
}

/* ---- Loops ---- */

enum {
    MOST_LOOP_VARIABLES = 3
};

/* The loop's variables take the last of the values: the position, a map's key, the element. */
static cairn_status run_turn(cairn_run *run, const cairn_statement *loop,
                             const cairn_operand *values, size_t count) {
    size_t wanted = 0;
    for (const cairn_expression *name = loop->subject; name; name = name->next) {
        wanted++;
    }
    if (wanted > count) {
        return CAIRN_RUN_FAIL(run, "this loop has values for at most %zu variables", count);
    }
    cairn_scope_mark mark = cairn_run_enter(run);
    values += count - wanted;
    for (const cairn_expression *name = loop->subject; name; name = name->next, values++) {
        cairn_typed value;
        CAIRN_TRY(cairn_run_temporary(run, values->layout, &value));
        CAIRN_TRY(cairn_operand_store(run, values, value.layout, value.data));
        CAIRN_TRY(cairn_run_bind(run, name->as.name, value));
    }
    CAIRN_TRY(cairn_run_spend(run, CAIRN_BUDGET_STEPS, CAIRN_STEPS_PER_STATEMENT));
    CAIRN_TRY(run_block(run, loop->body));
    run->is_continuing = false;
    cairn_run_leave(run, &mark);
    return CAIRN_OK;
}

static cairn_status run_element(cairn_run *run, const cairn_statement *loop, uint64_t *position,
                                cairn_operand element) {
    cairn_operand values[] = {cairn_operand_of_bits(CAIRN_KIND_I32, (*position)++), element};
    return run_turn(run, loop, values, CAIRN_COUNT(values));
}

static cairn_status evaluate_bound(cairn_run *run, const cairn_expression *expression,
                                   int64_t *bound) {
    cairn_operand value;
    CAIRN_TRY(cairn_evaluate(run, expression, cairn_layout_of_kind(CAIRN_KIND_I32), &value));
    CAIRN_TRY_AT(run, expression->offset, cairn_operand_cast(run, &value, CAIRN_KIND_I32));
    *bound = (int64_t)value.as.bits;
    return CAIRN_OK;
}

static cairn_status run_range(cairn_run *run, const cairn_statement *loop, uint64_t *position,
                              const cairn_expression *range) {
    int64_t from = 0;
    int64_t to = 0;
    CAIRN_TRY(evaluate_bound(run, range->as.first, &from));
    CAIRN_TRY(evaluate_bound(run, range->as.first->next, &to));
    for (; from < to; from++) {
        CAIRN_TRY(run_element(run, loop, position,
                              cairn_operand_of_bits(CAIRN_KIND_I32, (uint64_t)from)));
    }
    return CAIRN_OK;
}

static cairn_status run_list(cairn_run *run, const cairn_statement *loop, uint64_t *position) {
    for (const cairn_expression *element = loop->value->as.first; element;
         element = element->next) {
        cairn_operand value;
        if (element->kind == CAIRN_EXPRESSION_RANGE) {
            CAIRN_TRY(run_range(run, loop, position, element));
        } else {
            CAIRN_TRY(cairn_evaluate(run, element, NULL, &value));
            CAIRN_TRY(run_element(run, loop, position, value));
        }
    }
    return CAIRN_OK;
}

static cairn_status run_collection(cairn_run *run, const cairn_statement *loop) {
    cairn_operand collection;
    CAIRN_TRY(cairn_evaluate(run, loop->value, NULL, &collection));
    const cairn_layout *layout = collection.layout;
    const uint8_t *items = collection.as.data;
    uint32_t count = layout->count;
    if (layout->kind == CAIRN_KIND_VECTOR || layout->kind == CAIRN_KIND_MAP) {
        const cairn_vector *vector = collection.as.data;
        items = vector->items;
        count = vector->count;
    } else if (layout->kind != CAIRN_KIND_ARRAY) {
        return CAIRN_RUN_FAIL(run, "'for' takes a range, an array, a vector or a map, not %s",
                              cairn_layout_label(run, layout));
    }
    size_t size = layout->key ? cairn_layout_entry_size(layout) : layout->element->size;
    size_t offset = layout->key ? cairn_layout_value_offset(layout) : 0;
    for (uint32_t i = 0; i < count; i++, items += size) {
        cairn_operand element = cairn_operand_load(layout->element, items + offset);
        cairn_operand values[MOST_LOOP_VARIABLES] = {
            cairn_operand_of_bits(CAIRN_KIND_I32, i),
            layout->key ? cairn_operand_load(layout->key, items) : element, element};
        CAIRN_TRY(run_turn(run, loop, values, layout->key ? 3 : 2));
    }
    return CAIRN_OK;
}

cairn_status cairn_run_for(cairn_run *run, const cairn_statement *loop) {
    size_t temporaries = run->temporaries.count;
    uint64_t position = 0;
    if (loop->value->kind == CAIRN_EXPRESSION_RANGE) {
        CAIRN_TRY(run_range(run, loop, &position, loop->value));
    } else if (loop->value->kind == CAIRN_EXPRESSION_COLLECTION) {
        CAIRN_TRY(run_list(run, loop, &position));
    } else {
        CAIRN_TRY(run_collection(run, loop));
    }
    cairn_run_release(run, temporaries);
    return CAIRN_OK;
}
