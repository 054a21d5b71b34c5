/* Bringing tables into a host, which manifests and sheets both do within one transaction.
 *
 * A run takes some tables through these steps: their rows are identified, then placed, their
 * columns are bound to types, and each row's parts are written. */
#ifndef CAIRN_FORMATS_LOAD_LOAD_H
#define CAIRN_FORMATS_LOAD_LOAD_H

#include "base/index.h"
#include "base/suggest.h"
#include "formats/loose/infer.h"
#include "formats/loose/read.h"
#include "formats/table/cell.h"
#include "formats/table/headers.h"
#include "formats/table/names.h"
#include "host/access.h"
#include "schema/codec.h"
#include "snapshot/rules.h"

/* One manifest or sheet. */
typedef struct cairn_segment {
    const char *file;
    cairn_bytes name;
    cairn_id namespace_id;
    cairn_loose needs;   /* A list of names. */
    cairn_loose adds;    /* If a patch lists these numbers, the world must have its other rows. */
    cairn_loose labels;  /* From a label to a stable id, sorted. */
    cairn_loose layouts; /* From a stable id to a layout record as JSON. */
    cairn_names names;   /* Those that it was written with. */
    bool is_patch;
    bool is_sheet;
    bool may_infer;
    struct cairn_load_table *first_table;
    struct cairn_load_table *last_table;
} cairn_segment;

typedef struct cairn_load_type {
    cairn_entity entity;
    const cairn_layout *layout;
    const cairn_codec *codec;
    const cairn_validation *validation;
} cairn_load_type;

typedef struct cairn_load_column {
    size_t index;
    cairn_bytes member;         /* What follows the label and its dot. */
    const cairn_layout *layout; /* Of its cells. NULL unless they are members of a struct. */
    const char **steps;         /* The members that lead to them. */
    const cairn_member *bound;  /* The last of those. */
    size_t depth;
    cairn_merge_rule rule;
    cairn_loose *slot; /* Its place in its group's `shape`, or else `whole_value`. */
    bool has_warned;
    struct cairn_load_column *next;
} cairn_load_column;

/* The columns of one tag, type or relationship. */
typedef struct cairn_load_group {
    cairn_bytes label;
    cairn_entity entity;
    const cairn_load_type *type; /* NULL for a tag or relationship. */
    bool is_relationship;
    bool is_sparse;
    cairn_load_column *first; /* NULL if the manifest only lists it. */
    cairn_load_column *whole; /* The one without a member, if there is one. */
    size_t column_count;
    cairn_loose shape; /* A map of the members that have columns, to be filled for each row. */
    cairn_loose whole_value;
} cairn_load_group;

typedef struct cairn_load_row {
    struct cairn_load_table *table;
    size_t index;
    cairn_id id;
    cairn_entity entity; /* Zero until it is placed, unless the world had it. */
    const char *name;    /* The one that it had, while it gives that up for another row. */
    uint32_t pass;       /* The last of placing that took it up. */
    struct cairn_load_row *waiter; /* The one to go back to once it is placed. */
    bool has_key;                  /* Its `id` cell is not blank. */
    bool is_content;
    bool is_unloaded; /* It was content, and is to be so no longer. */
    bool is_new;
    bool is_placed;
    bool is_deleted;
} cairn_load_row;

typedef struct cairn_load_table {
    cairn_grid grid;
    cairn_segment *segment;
    cairn_loose components; /* Lists, as the manifest has them. */
    cairn_loose storage;
    bool is_resource; /* Its one row is the entity of its one type. */

    size_t topics[CAIRN_TOPIC_PART]; /* The column of each, or CAIRN_NOWHERE. */
    cairn_load_group *groups;
    size_t group_count;
    cairn_load_row *rows;
    struct cairn_load_table *next;
} cairn_load_table;

/* What an integer in an `id` column stands for. */
typedef struct cairn_load_key {
    const cairn_segment *segment; /* NULL for the number that saving the world would give. */
    uint32_t number;
    cairn_id id;
    cairn_load_row *row;
    bool is_added;
} cairn_load_key;

/* A part that the row in hand is about to get. */
typedef struct cairn_load_write {
    const cairn_load_group *group;
    const cairn_load_type *type;
    cairn_bytes value;
} cairn_load_write;

/* A tag or type that is being inferred. */
typedef struct cairn_load_part {
    cairn_bytes label;
    cairn_entity entity;
    cairn_guess *guess;
    const cairn_load_table *table;
    bool is_sparse;
} cairn_load_part;

typedef struct cairn_load {
    cairn_host host;
    cairn_judge judge;
    cairn_error *error;
    cairn_finding_fn *on_warning;
    void *context;
    cairn_names names;
    cairn_arena arena;
    cairn_arena scratch; /* Emptied for each row. */
    cairn_buffer text;

    CAIRN_ARRAY(cairn_load_key) keys;
    cairn_index keys_by_number;
    bool has_world_keys;

    /* Those of the run. */
    CAIRN_ARRAY(cairn_load_table *) tables;
    CAIRN_ARRAY(cairn_load_row *) rows;
    cairn_index rows_by_id;
    CAIRN_ARRAY(cairn_load_part) parts;
    cairn_index parts_by_entity;
    cairn_load_row *awaited; /* The row that a reference last found not to be placed yet. */
    cairn_entity_list named; /* What a label may mean, listed when one is first not a path. */
    cairn_index named_by_name;

    CAIRN_ARRAY(const cairn_load_type *) types;
    cairn_index types_by_entity;

    /* The row in hand. */
    cairn_segment *segment;
    cairn_entity owner;
    CAIRN_ARRAY(cairn_column) held; /* `values` points to the owner's own. */
    CAIRN_ARRAY(cairn_column) added;
    CAIRN_ARRAY(cairn_load_write) writes; /* One for each of `added`. */
    CAIRN_ARRAY(cairn_column) removed;
} cairn_load;

/* ---- load.c ---- */

/* `self` starts all zero but for its error and warnings, and is closed even if this fails. */
cairn_status cairn_load_open(cairn_load *self, const cairn_host *host, const cairn_rule_desc *rules,
                             const cairn_text_file *names);
void cairn_load_close(cairn_load *self);

/* A table at the end of the segment's, for the caller to give a grid. NULL if there is no memory.
 */
cairn_load_table *cairn_load_new_table(cairn_load *self, cairn_segment *segment);

/* Forgets the last run. */
void cairn_load_start_run(cairn_load *self);

/* Adds a segment's tables to the run, and sorts their columns into topics and groups. */
cairn_status cairn_load_add_segment(cairn_load *self, cairn_segment *segment);

/* Tells the caller of a warning, whose cause has been set, with its place. */
void cairn_load_warn(const cairn_load *self, cairn_error *warning, const cairn_grid *grid,
                     size_t row, size_t column);

static inline cairn_status cairn_error_in_row(cairn_error *error, cairn_status status,
                                              const cairn_load_row *row, size_t column) {
    return cairn_error_in_grid(error, status, &row->table->grid, row->index, column);
}

/* Reads a row's cell in the column of a topic. It is ABSENT if the table has none. */
cairn_status cairn_load_topic(cairn_load *self, const cairn_load_row *row, cairn_topic topic,
                              cairn_loose *value);

/* A copy in `scratch` of what `text` holds, which is then emptied. */
cairn_status cairn_load_keep_text(cairn_load *self, cairn_bytes *kept);

/* ---- references.c ---- */

cairn_load_key *cairn_load_find_key(const cairn_load *self, const cairn_segment *segment,
                                    uint32_t number);
cairn_status cairn_load_add_key(cairn_load *self, cairn_load_key key);

/* Numbers the world's entities as saving it would, unless that has been done. */
cairn_status cairn_load_number_world(cairn_load *self);

/* Whether a value is an integer that an `id` column can hold. */
bool cairn_loose_to_number(const cairn_loose *value, uint32_t *number);

/* Whether text is '#' and a stable id, or just the id. */
bool cairn_text_to_id(cairn_bytes text, cairn_id *id);

/* Zero if the world has none. */
cairn_entity cairn_load_entity_of(const cairn_load *self, const cairn_id *id);

/* What a number means that its own segment does not define. The id is none if it means nothing. */
cairn_status cairn_load_borrow_key(cairn_load *self, const cairn_segment *segment, uint32_t number,
                                   cairn_load_key *key, cairn_error *error);

/* The entity for a number or a path in `self->segment`. It fails with CAIRN_ERROR_STATE for a row
 * that is not placed yet. */
cairn_status cairn_load_find(cairn_load *self, const cairn_loose *reference, cairn_entity *entity,
                             cairn_error *error);

/* For the values of `self->segment`. */
cairn_loose_reader cairn_load_reader(cairn_load *self);

/* ---- rows.c and places.c ---- */

/* Gives each row of the run its id and, if the world has it, its entity. A sheet's row is left
 * without an entity, and counts as placed, if the world lacks the id that it states. */
cairn_status cairn_load_identify(cairn_load *self);

/* NULL if the run has none. */
cairn_load_row *cairn_load_row_of(const cairn_load *self, const cairn_id *id);

/* Makes, names and moves the entities of the rows that are not placed. */
cairn_status cairn_load_place(cairn_load *self);

/* Deletes the entities of the rows that say so, with all below them. */
cairn_status cairn_load_delete(cairn_load *self);

/* ---- labels.c and types.c ---- */

/* The entity that a label means in a segment. Zero if there is none, and `self->text` then has the
 * path at which to make one. */
cairn_status cairn_load_find_label(cairn_load *self, const cairn_segment *segment,
                                   cairn_bytes label, cairn_entity *entity);

/* Among the types that the world had before any was inferred. */
cairn_suggestion cairn_load_nearest_type(const cairn_load *self, cairn_bytes label);

/* Fails over a label that means nothing, with the nearest one as a hint. */
cairn_status cairn_load_refuse_label(cairn_load *self, cairn_bytes label);

/* Declares the types that the run's segments describe and the world lacks, and infers the rest. */
cairn_status cairn_load_declare_types(cairn_load *self);

/* ---- columns.c ---- */

/* Binds each column of the run to its member. */
cairn_status cairn_load_bind_columns(cairn_load *self);

/* NULL if the entity is no type. */
cairn_status cairn_load_type_of(cairn_load *self, cairn_entity entity,
                                const cairn_load_type **type);

/* ---- parts.c. What these give lies in `scratch`. ---- */

/* Takes a row in hand. If it has no entity, it holds nothing and nothing may be written. */
cairn_status cairn_load_take_row(cairn_load *self, const cairn_load_row *row);

/* NULL if the row in hand lacks the part. */
const cairn_column *cairn_load_held(const cairn_load *self, cairn_part part, cairn_mark mark);

/* The saved value that the row in hand has for a type, or nothing. */
cairn_status cairn_load_held_value(cairn_load *self, const cairn_load_type *type,
                                   cairn_bytes *value);

/* A relationship's pairs as one value: a sorted list of [target] or [target, value], or nothing. */
cairn_status cairn_load_held_pairs(cairn_load *self, cairn_entity relationship, cairn_bytes *pairs);
cairn_status cairn_load_read_pairs(cairn_load *self, cairn_entity relationship,
                                   const cairn_loose *cell, cairn_bytes *pairs);

/* A loose value as its layout saves it. */
cairn_status cairn_load_read_value(cairn_load *self, const cairn_layout *layout,
                                   const cairn_loose *value, cairn_bytes base, cairn_bytes *saved);

/* These change nothing until cairn_load_commit, and nothing that is as wanted already. */
cairn_status cairn_load_stage_part(cairn_load *self, cairn_part part, cairn_mark mark, bool has);
cairn_status cairn_load_stage_pairs(cairn_load *self, const cairn_load_group *group,
                                    cairn_bytes pairs, bool keeps_others);
/* `value` is read on top of what the row holds. */
cairn_status cairn_load_stage_value(cairn_load *self, const cairn_load_group *group,
                                    const cairn_loose *value);

cairn_status cairn_load_commit(cairn_load *self, const cairn_load_row *row);

/* For a host's `write` of parts that have no values. */
cairn_status cairn_load_fill_nothing(void *context, const cairn_batch *batch);

/* The column of the member that an error names, or else the group's first. Both may be NULL. */
size_t cairn_load_column_at_fault(const cairn_load_group *group, const cairn_error *error);

/* Whether an entity has the tag at this path. */
bool cairn_load_has_trait(const cairn_load *self, cairn_entity entity, const char *path);

/* ---- apply.c ---- */

/* Writes the parts of each row of the run as a manifest means them. */
cairn_status cairn_load_apply(cairn_load *self);

#endif
