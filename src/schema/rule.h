/* What the logical rules on a member may say. */
#ifndef CAIRN_SCHEMA_RULE_H
#define CAIRN_SCHEMA_RULE_H

#include "base/number.h"
#include "cairn/layout.h"

/* What a member's rules hold for: the layout inside any proxies, arrays, vectors and options. */
const cairn_layout *cairn_rule_subject(const cairn_layout *layout);

/* Whether it has any rule but a validator. */
static inline bool cairn_member_has_rules(const cairn_member *member) {
    return member->min.kind || member->max.kind || member->non_zero || member->catalogue;
}

/* Checks the rules of a member whose layout is normal, and gives each bound the form that
 * cairn_bound_of would. */
cairn_status cairn_member_settle_rules(cairn_member *member, cairn_error *error);

/* Fails over a rule whose subject cannot be of the kind. */
cairn_status cairn_rule_refuse(const char *rule, cairn_kind kind, cairn_error *error);

/* A value of an integer or float kind, from the 64 bits that cairn_integer_read or cairn_real_read
 * give. */
cairn_bound cairn_bound_of(cairn_kind kind, uint64_t bits);

/* For two of one kind. False if either is NaN. */
static inline bool cairn_bound_at_most(const cairn_bound *a, const cairn_bound *b) {
    if (a->kind == CAIRN_KIND_F64) {
        return a->real <= b->real;
    }
    return a->kind == CAIRN_KIND_I64 ? (int64_t)a->integer <= (int64_t)b->integer
                                     : a->integer <= b->integer;
}

/* Writes the number as a value of `kind`, and returns `text`. */
const char *cairn_bound_format(const cairn_bound *bound, cairn_kind kind,
                               char text[CAIRN_NUMBER_TEXT_SIZE]);

#endif
