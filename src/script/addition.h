/* What Cairn adds to the language so that a script can hold any world: docs/writing-scripts.md.
 *
 * These forms are known by their spelling. None of them is an entity. */
#ifndef CAIRN_SCRIPT_ADDITION_H
#define CAIRN_SCRIPT_ADDITION_H

#include "script/operand.h"

static inline bool cairn_is_spelled(const cairn_expression *expression, const char *spelling) {
    return expression && expression->kind == CAIRN_EXPRESSION_NAME && expression->as.name &&
           expression->as.name->spelling.data[0] == (uint8_t)spelling[0] &&
           cairn_bytes_equal(expression->as.name->spelling, cairn_text(spelling));
}

/* Whether the expression is `#` and an id or a number. No other rooted path starts so. */
static inline bool cairn_is_id_reference(const cairn_expression *expression) {
    return expression->kind == CAIRN_EXPRESSION_ROOTED &&
           expression->as.name->spelling.data[0] == '#';
}

static inline bool cairn_is_number_name(const cairn_name *name) {
    return name->word.size < CAIRN_ID_TEXT_SIZE;
}

/* Whether an ENTITY statement declares one whose id comes from its content. */
static inline bool cairn_declares_unnamed(const cairn_statement *statement) {
    const cairn_expression *subject = statement->subject;
    return !subject || (cairn_is_id_reference(subject) && cairn_is_number_name(subject->as.name) &&
                        !subject->as.name->rest);
}

/* ---- addition.c ---- */

/* The entity that has stated this id so far, or else the one that holds it. A number stands for the
 * entity that the file has declared with it, and a path may follow. */
cairn_status cairn_find_by_id(cairn_run *run, const cairn_expression *reference,
                              cairn_entity *entity);

/* The same, or a new unnamed child of the scope that has the id; or a new root for a number. */
cairn_status cairn_declare_by_id(cairn_run *run, const cairn_expression *reference,
                                 cairn_entity *entity);

/* Makes an entity content, in a way that `sync.Outside` can take back. */
cairn_status cairn_claim(cairn_run *run, cairn_entity entity);

bool cairn_is_added_subject(const cairn_statement *statement);

static inline bool cairn_is_added_statement(const cairn_statement *statement) {
    const cairn_expression *subject = statement->subject;
    return subject && subject->kind == CAIRN_EXPRESSION_NAME && subject->as.name &&
           subject->as.name->rest && cairn_is_added_subject(statement);
}

cairn_status cairn_run_added_statement(cairn_run *run, const cairn_statement *statement);

/* Applies `sync.Outside`, once no statement can come back to its entities. */
cairn_status cairn_additions_finish(cairn_run *run);
void cairn_additions_free(cairn_run *run);

/* ---- addition_value.c ---- */

/* Whether this is an added spelling for a value of the layout, which is no proxy. */
bool cairn_is_added_value(const cairn_expression *expression, const cairn_layout *layout);
cairn_status cairn_assign_added(cairn_run *run, const cairn_expression *expression, cairn_typed to);

/* Puts a bool, number, string or entity into a value of the kind `any`. */
cairn_status cairn_any_wrap(cairn_run *run, const cairn_operand *operand, cairn_typed to);

/* Replaces an operand of that kind with what it holds, if that is one of those. */
cairn_status cairn_any_unwrap(cairn_run *run, cairn_operand *operand);

/* ---- addition_data.c ---- */

/* The argument of `function(argument)`, or NULL for any other expression. */
const cairn_expression *cairn_argument_of(const cairn_expression *expression, const char *function);

/* Appends the bytes that a string of hexadecimal digits spells. */
cairn_status cairn_evaluate_hex(cairn_run *run, const cairn_expression *digits, cairn_buffer *out);

/* Appends the DAG-CBOR of a bool, number, string or entity. */
cairn_status cairn_operand_encode(cairn_run *run, const cairn_operand *operand, cairn_buffer *out);

/* Appends the DAG-CBOR of a value of the kind `any`, as a snapshot has it. With a `type`, it is
 * that type's layout record instead, in which an entity stands for its own. */
cairn_status cairn_evaluate_data(cairn_run *run, const cairn_expression *expression,
                                 cairn_entity type, cairn_buffer *out);

#endif
