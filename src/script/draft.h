/* Types that a script is still describing.
 *
 * A script gives a type one member at a time, and may come back to it. So the members gather in a
 * draft, which goes to the world when its layout is first needed, or when the script ends. */
#ifndef CAIRN_SCRIPT_DRAFT_H
#define CAIRN_SCRIPT_DRAFT_H

#include "script/run.h"

/* As in Flecs, equal ends stand for no range. */
typedef struct cairn_range_spec {
    double min;
    double max;
} cairn_range_spec;

/* What `member: {...}` states. */
typedef struct cairn_member_spec {
    cairn_entity type; /* Zero: the member's own entity is its type. */
    int32_t count;
    cairn_entity unit;
    int32_t offset; /* Like the next, only a matter of memory, and ignored. */
    bool use_offset;
    cairn_range_spec range;
} cairn_member_spec;

/* A member or a constant. */
typedef struct cairn_drafted_field {
    cairn_entity entity;
    uint32_t offset;     /* In the source. */
    cairn_member member; /* With a layout, it is taken over as it is, and `spec` is not used. */
    cairn_member_spec spec;
    int64_t value;
    bool has_value;
} cairn_drafted_field;

typedef struct cairn_draft {
    cairn_entity type;
    uint32_t offset; /* In the source. */
    bool is_undeclared;
    bool is_being_declared;
    bool is_template; /* It is a type even without members. */
    cairn_kind kind;
    cairn_kind base;
    cairn_entity element;
    cairn_entity key;
    uint32_t count;
    CAIRN_ARRAY(cairn_drafted_field) fields;
    cairn_index fields_by_entity;
} cairn_draft;

/* The draft of a type, about to be changed by the statement at `offset`. It starts from the layout
 * that the type has, if any. A `kind` of none stands for an enum or bitmask that exists. */
cairn_status cairn_draft_open(cairn_run *run, cairn_entity type, cairn_kind kind, uint32_t offset,
                              cairn_draft **draft);

/* Finds or appends the field for a child of the type. It stays in place until the next one. */
cairn_status cairn_draft_field(cairn_run *run, cairn_draft *draft, cairn_entity child,
                               cairn_drafted_field **field);

/* Appends the members or constants of a layout. */
cairn_status cairn_draft_adopt(cairn_run *run, cairn_draft *draft, const cairn_layout *layout);

/* Declares the entity's draft, if it has one that has changed. */
cairn_status cairn_draft_declare(cairn_run *run, cairn_entity entity);

/* The same, and then fails unless the entity is a type. */
cairn_status cairn_draft_layout(cairn_run *run, cairn_entity type, const cairn_layout **layout);

cairn_status cairn_drafts_declare(cairn_run *run);
void cairn_drafts_free(cairn_run *run);

#endif
