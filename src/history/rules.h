/* The merge rules for one value, as functions of the values alone. docs/merging.md states them.
 *
 * An edit turned `before` into `after`, and meets `current`. All are checked, encoded values. */
#ifndef CAIRN_HISTORY_RULES_H
#define CAIRN_HISTORY_RULES_H

#include "history/state/encoded.h"

/* A place in a type, with the rule that is in force there. */
typedef struct cairn_rule_place {
    const cairn_layout *layout;
    const cairn_member *member; /* The innermost, whose logical rules apply. May be NULL. */
    cairn_merge_rule rule;
    bool states_rule; /* It does not merely inherit it. */
    bool is_latest_only;
} cairn_rule_place;

cairn_rule_place cairn_rule_of_type(const cairn_layout *type);

/* `step` is one that the container has. */
cairn_rule_place cairn_rule_enter(const cairn_rule_place *container, cairn_bytes step);

typedef enum cairn_strategy {
    CAIRN_STRATEGY_REGISTER, /* One value is live. */
    CAIRN_STRATEGY_COUNTER,
    CAIRN_STRATEGY_SET,
    CAIRN_STRATEGY_TEXT,
    CAIRN_STRATEGY_ENTRIES, /* Each member, element or entry has its own. */
    CAIRN_STRATEGY_MIXED    /* The members that state a rule have; the rest are one register. */
} cairn_strategy;

cairn_strategy cairn_rule_strategy(const cairn_rule_place *place);

/* Which of two concurrent values of a register is live. With a clock it is the later, `after`.
 * Without one it is the greater in byte order. */
static inline cairn_bytes cairn_rule_pick(bool has_clock, cairn_bytes current, cairn_bytes after) {
    return has_clock || cairn_bytes_compare(after, current) > 0 ? after : current;
}

typedef enum cairn_count_result {
    CAIRN_COUNT_EXACT,
    CAIRN_COUNT_SATURATED,
    CAIRN_COUNT_IMPOSSIBLE /* A value is not finite. Nothing was appended. */
} cairn_count_result;

/* Appends current + after - before, for an integer or float kind. */
cairn_count_result cairn_rule_count(cairn_kind kind, cairn_bytes before, cairn_bytes after,
                                    cairn_bytes current, cairn_buffer *out);

/* Whether an element is in a set after an edit. `is_added_unseen` tells of an add that the edit's
 * author had not seen. */
static inline bool cairn_rule_set_keeps(bool in_before, bool in_after, bool in_current,
                                        bool is_added_unseen) {
    return in_before == in_after ? in_current : in_after || (in_current && is_added_unseen);
}

/* Told once of each element that the edit adds or removes. Returns `is_added_unseen`. */
typedef bool cairn_set_edit_fn(void *context, cairn_bytes element, bool is_added);

/* Appends the elements of `current` that stay, then the new ones of `after`. An absent vector is
 * empty. `on_edit` may be NULL. */
void cairn_rule_merge_set(const cairn_layout *vector, cairn_bytes before, cairn_bytes after,
                          cairn_bytes current, cairn_set_edit_fn *on_edit, void *context,
                          cairn_buffer *out);

/* Whether a value, or anything in it, is out of its range, or zero where it may not be. */
bool cairn_rule_is_broken(const cairn_rule_place *place, cairn_bytes value);

#endif
