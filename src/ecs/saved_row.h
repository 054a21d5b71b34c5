/* What the journal keeps of an entity's parts.
 *
 * Values that are mere bytes in a table are copied when the row is saved. Any other stays with the
 * entity until it is about to be lost, and is then moved, so that removing needs no copy hook. */
#ifndef CAIRN_ECS_SAVED_ROW_H
#define CAIRN_ECS_SAVED_ROW_H

#include "ecs/table.h"

/* A part that the entity had at the start, other than a tag or mere bytes in its own table. */
typedef struct cairn_kept_part {
    cairn_table_column *column; /* Its table is pinned. */
    void *room;                 /* For one value. */
    void *original;             /* The first value, once it has left its place. */
    void *box; /* The first box, with a value in it, once the entity has lost it. */
    /* An event has `box`, or `original` if there is no box, and ends it after a commit. */
    bool is_shared;
} cairn_kept_part;

static inline bool cairn_kept_is_untouched(const cairn_kept_part *kept) {
    return !kept->original && !kept->box;
}

/* NULL unless the journal keeps that part of the entity. */
cairn_kept_part *cairn_kept_find(const cairn_world *world, uint32_t entity,
                                 const cairn_table_column *column);

/* The entity of one of the journal's rows, and the table that it started in. */
const cairn_table *cairn_saved_row_table(const cairn_world *world, size_t row, uint32_t *entity);

/* Lets go of all that was saved. */
void cairn_saved_rows_commit(cairn_world *world);

/* A rollback takes out each living entity that is new or saved, then restores the rows. An entity
 * stays in place in a table that it had at the start, since a query may be going through that. */
void cairn_saved_rows_take_out(cairn_world *world);
void cairn_saved_rows_restore(cairn_world *world);

#endif
