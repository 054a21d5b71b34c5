/* Finding a member of a struct or union by name, in constant time however many it has. */
#ifndef CAIRN_SNAPSHOT_DIFF_MEMBERS_H
#define CAIRN_SNAPSHOT_DIFF_MEMBERS_H

#include "snapshot/diff/run.h"

typedef struct cairn_diff_member {
    const cairn_layout *owner;
    const cairn_member *member;
} cairn_diff_member;

/* Start from `{.run = ...}`. */
typedef struct cairn_diff_members {
    cairn_diff_run *run;
    CAIRN_ARRAY(cairn_diff_member) all;
    cairn_index by_name;
} cairn_diff_members;

/* Gives the layout of the member, or NULL if there is none. */
cairn_status cairn_diff_members_find(cairn_diff_members *members, const cairn_layout *owner,
                                     cairn_bytes name, const cairn_layout **layout);

void cairn_diff_members_free(cairn_diff_members *members);

#endif
