/* Following the rules over a saved layout, to find what becomes of it and of its members. */
#ifndef CAIRN_SCHEMA_MIGRATION_TRACE_H
#define CAIRN_SCHEMA_MIGRATION_TRACE_H

#include "base/index.h"
#include "schema/migration/recipe.h"

/* A value, a member or a constant, as the rules so far have left it. */
typedef struct cairn_slot {
    const char *name;
    const cairn_layout *layout; /* That of the value in its cell. NULL for a constant. */
    cairn_kind kind;            /* What conditions take it for. NONE if a rule made it up. */
    const char *unit;
    uint32_t cell;
    const cairn_migration *licence;
    const cairn_migration *named_by;
    const cairn_migration *taken_by;    /* The rule that dropped, split off or consumed it. */
    const struct cairn_branch *went_to; /* After a split into a type, with its number there. */
    size_t went_at;
    bool is_default;    /* A rule supplied it, so it is no sign of old data. */
    bool is_spoken_for; /* A later rule knows of it. */
} cairn_slot;

/* One of the values that the saved one turns into. */
typedef struct cairn_branch {
    const char *path;
    const cairn_layout *saved; /* NULL for an entity that is no type. */
    char saved_cid[CAIRN_CID_TEXT_SIZE];
    cairn_slot whole;
    cairn_kind form; /* The kind that the slots are members or constants of, or NONE. */
    /* It starts with one for each member or constant of `saved`, in their order. */
    CAIRN_ARRAY(cairn_slot) slots;
    cairn_index slots_by_name;

    size_t next_rule;
    const cairn_migration *moved_by; /* The last rule that gave it a path. */
    const cairn_migration *dropped_by;
    bool is_split;
    uint32_t result; /* The cell of the new value. */
    struct cairn_branch *next;
} cairn_branch;

typedef struct cairn_trace {
    cairn_migrator *migrator;
    cairn_recipe recipe;
    cairn_branch first; /* The others are split off it. */
    cairn_branch *last;
} cairn_trace;

/* Makes a trace in the migrator's arena that no rule has touched. `path` is NULL if none may. */
cairn_status cairn_trace_new(cairn_migrator *migrator, const char *path, const cairn_layout *saved,
                             cairn_trace **trace);

/* Applies the rules. */
cairn_status cairn_trace_follow(cairn_trace *trace);

/* Whether splitting has left nothing of the branch. */
bool cairn_branch_is_spent(const cairn_branch *branch);

/* The next slot of that name that is still there, or NULL. Start with `*search` all zero. */
typedef struct cairn_slot_search {
    cairn_index_search search;
    bool has_started;
} cairn_slot_search;

cairn_slot *cairn_branch_next_slot(const cairn_branch *branch, const char *name,
                                   cairn_slot_search *search);

static inline cairn_slot *cairn_branch_find_slot(const cairn_branch *branch, const char *name) {
    return cairn_branch_next_slot(branch, name, &(cairn_slot_search){0});
}

/* Whether the rule would change a value of the branch. */
bool cairn_branch_matches(const cairn_branch *branch, const cairn_migration *rule);

/* Each is false when there is no memory. */
bool cairn_trace_add_cell(cairn_trace *trace, uint32_t *cell);
bool cairn_trace_add_step(cairn_trace *trace, cairn_recipe_step step);

/* Sorts the fields of a step into a copy. NULL when there is no memory. */
const cairn_recipe_field *cairn_trace_sort_fields(cairn_trace *trace,
                                                  const cairn_recipe_field *fields, size_t count);

/* Ends the recipe of a branch with what makes it a value of `to`, in the cell `result`. */
cairn_status cairn_trace_finish(cairn_trace *trace, cairn_branch *branch, const cairn_layout *to);

/* Refuses a rule that would take today's values of the type at `path` for old ones. `old` is the
 * layout that is being migrated, from which the error suggests a condition. */
cairn_status cairn_migrator_check_current(cairn_migrator *self, const char *path,
                                          const cairn_layout *old, const cairn_layout *current);

/* The subject by which rules know an anonymous layout. NULL if `subject` is, or memory is lacking:
 * then `lender.failed` is set. */
const char *cairn_migrator_join(cairn_migrator *self, const char *subject, const char *member);

#endif
