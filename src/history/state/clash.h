/* One conflict as sync.Conflicts holds it. docs/change-format.md has the bytes. */
#ifndef CAIRN_HISTORY_STATE_CLASH_H
#define CAIRN_HISTORY_STATE_CLASH_H

#include "cairn/merge.h"
#include "history/state/facts.h"

typedef struct cairn_clash {
    cairn_conflict_kind kind;
    cairn_id first; /* The part, or none if the conflict is about the entity. */
    cairn_id second;
    cairn_bytes path;
    cairn_bytes layout; /* The record that the part's other value has, or the other layout. */
    cairn_bytes other;  /* Encoded. A part without a value is `true`. */
} cairn_clash;

/* A conflict over a whole part, whose value is the other. */
cairn_clash cairn_clash_of_part(cairn_conflict_kind kind, const cairn_diff_part *part);

static inline cairn_diff_part cairn_clash_key(const cairn_clash *clash) {
    return (cairn_diff_part){.first = clash->first, .second = clash->second};
}

void cairn_clash_write(const cairn_clash *clash, cairn_buffer *out);

/* False if `entry`, which is valid DAG-CBOR, is no conflict. It does not judge the other value. */
bool cairn_clash_read(cairn_bytes entry, cairn_clash *clash);

/* Appends the value that is live where the conflict is, and returns its layout if it has one. */
const cairn_layout *cairn_clash_write_live(const cairn_clash *clash, const cairn_facts *facts,
                                           cairn_buffer *out);

/* Each appends what a conflict holds for a name or a parent, which is null if there is none. */
void cairn_clash_write_name(cairn_bytes name, cairn_buffer *out);
void cairn_clash_write_parent(const cairn_id *parent, cairn_buffer *out);

/* The parent that such a value stands for. */
cairn_id cairn_clash_read_parent(cairn_bytes value);

/* Drops from `after` each conflict that `before` has too, if the value that is live there differs.
 */
void cairn_clashes_drop_overwritten(cairn_space *space, const cairn_facts *before,
                                    cairn_facts *after);

#endif
