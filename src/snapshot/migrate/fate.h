/* What the rules make of one type or tag, among the types of a world. */
#ifndef CAIRN_SNAPSHOT_MIGRATE_FATE_H
#define CAIRN_SNAPSHOT_MIGRATE_FATE_H

#include "host/access.h"
#include "schema/migration/trace.h"

/* A type or tag that takes over some or all of the old one's data. */
typedef struct cairn_heir {
    cairn_branch *branch;
    cairn_entity entity;        /* Zero if the world lacks it. */
    const cairn_layout *layout; /* NULL for a tag. */
    uint32_t number;            /* The caller's. */
} cairn_heir;

typedef struct cairn_fate {
    const char *path;
    const cairn_layout *saved; /* NULL unless it is a type. */
    cairn_trace *trace;
    cairn_heir *heirs;
    size_t heir_count;
    cairn_name_table names; /* Of `saved`. */
    bool is_compiled;
} cairn_fate;

/* Fills in the rest of a fate that has its `path` and `saved`. `own` is the world's entity for it,
 * or zero. Without `follows_rules` that is its one heir. */
cairn_status cairn_fate_settle(cairn_fate *fate, cairn_migrator *migrator, const cairn_host *host,
                               cairn_entity own, bool follows_rules);

/* The heir that is the old entity itself, perhaps renamed. NULL if that is gone. */
static inline cairn_heir *cairn_fate_successor(const cairn_fate *fate) {
    return fate->heir_count && fate->heirs->branch == &fate->trace->first ? fate->heirs : NULL;
}

/* The rule to blame if there is no successor. */
static inline const cairn_migration *cairn_fate_ended_by(const cairn_fate *fate) {
    const cairn_branch *first = &fate->trace->first;
    return first->dropped_by || !first->next ? first->dropped_by : first->next->moved_by;
}

/* Fails, at the rule that names it, over an heir that is no type of the world's. */
cairn_status cairn_fate_refuse_heir(const cairn_heir *heir, const cairn_host *host,
                                    cairn_error *error);

/* What becomes of the child entity with a name. */
typedef struct cairn_member_fate {
    const cairn_heir *heir; /* Its new parent. NULL if it is dropped. */
    cairn_bytes name;
    const cairn_migration *ended_by; /* The rule to blame if it is dropped. */
} cairn_member_fate;

cairn_member_fate cairn_fate_of_member(const cairn_fate *fate, cairn_bytes name);

/* Converts a value, which `cairn_fate_value` then gives for each heir until the next call. Each
 * heir has its layout by now. It borrows the end of `room`. */
cairn_status cairn_fate_convert(cairn_fate *fate, cairn_bytes value, cairn_buffer *room);

static inline cairn_bytes cairn_fate_value(const cairn_fate *fate, const cairn_heir *heir) {
    return fate->trace->recipe.cells.items[heir->branch->result];
}

#endif
