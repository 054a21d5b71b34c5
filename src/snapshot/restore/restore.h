/* The work in progress of a restore, shared by its passes. */
#ifndef CAIRN_SNAPSHOT_RESTORE_RESTORE_H
#define CAIRN_SNAPSHOT_RESTORE_RESTORE_H

#include "snapshot/read/slice.h"
#include "snapshot/restore/departures.h"
#include "snapshot/rules.h"

enum {
    CAIRN_RESTORE_BATCH = 256
};

/* What is done to a record's entity. One that the world keeps as it is has none of these. */
enum {
    CAIRN_DUTY_MAKE = 1 << 0,
    CAIRN_DUTY_PLACE = 1 << 1,  /* It takes the saved id, name and parent. */
    CAIRN_DUTY_ADD = 1 << 2,    /* It gains the saved parts that it lacks. */
    CAIRN_DUTY_ASSIGN = 1 << 3, /* It takes the saved values. */
    CAIRN_DUTY_STRIP = 1 << 4,  /* It loses the parts that were not saved, and would be now. */
    CAIRN_DUTY_ORDER = 1 << 5   /* Its children take the saved order. */
};

/* How a record stands before any entity is touched. */
enum {
    CAIRN_STANDING_SELECTED = 1 << 0, /* In place: its entity is in the selection. */
    CAIRN_STANDING_COPIED = 1 << 1,   /* Fresh ids: it is not shared. */
    CAIRN_STANDING_HOUSES = 1 << 2    /* Fresh ids: a shared record is below it. */
};

/* The world's version of a saved type. */
typedef struct cairn_restored_type {
    const cairn_codec *codec;
    const cairn_validation *validation;
    cairn_packing packing;
} cairn_restored_type;

typedef struct cairn_restorer {
    const cairn_snapshot *image;
    cairn_snapshot *migrated;         /* The image, if it is not the caller's. */
    const cairn_value_supply *supply; /* That of the caller's image. */
    cairn_host host;
    cairn_restore_desc desc;
    cairn_judge judge;
    cairn_scope scope;
    cairn_departures departures;
    cairn_error *error;
    cairn_arena arena;
    cairn_entity is_a;
    bool has_superseded;
    cairn_restored_type *types; /* As the image numbers them. */

    /* By record. */
    cairn_entity *entities;
    uint8_t *duties;
    uint8_t *standings;

    /* The records by shape: see cairn_sort_into_groups. Those of an image that streams are so
     * already, and it has no starts. */
    uint32_t *by_shape;
    uint32_t *shape_starts;

    /* The shape that is in hand, as the world names its parts. */
    const cairn_shape *shape;
    CAIRN_ARRAY(cairn_column) columns;
    cairn_index columns_by_part;
} cairn_restorer;

/* The passes, in their order. Not every mode has them all. */
cairn_status cairn_restore_supersede_types(cairn_restorer *restorer);
cairn_status cairn_restore_survey_selection(cairn_restorer *restorer);
void cairn_restore_choose_copies(cairn_restorer *restorer);
cairn_status cairn_restore_entities(cairn_restorer *restorer);
cairn_status cairn_restore_strip(cairn_restorer *restorer);
cairn_status cairn_restore_types(cairn_restorer *restorer);
cairn_status cairn_restore_parts(cairn_restorer *restorer);
cairn_status cairn_restore_delete_rest(cairn_restorer *restorer);
cairn_status cairn_restore_orders(cairn_restorer *restorer);

/* Whether a record's entity is a copy, and its parent's is not. */
static inline bool cairn_restore_is_top_copy(const cairn_restorer *restorer, uint32_t record) {
    uint32_t parent = restorer->image->records.items[record].parent;
    return restorer->standings[record] & ~restorer->standings[parent] & CAIRN_STANDING_COPIED;
}

/* Tells the host of work that is large enough for it to gain by knowing. */
static inline cairn_status cairn_restore_reserve(const cairn_restorer *restorer, size_t count,
                                                 const cairn_column *columns, size_t column_count) {
    const cairn_host *host = &restorer->host;
    return host->reserve && count > 4 * CAIRN_RESTORE_BATCH
               ? host->reserve(host->world, count, columns, column_count, restorer->error)
               : CAIRN_OK;
}

/* Takes a record's shape in hand, once every record has its entity. */
cairn_status cairn_restore_take_shape(cairn_restorer *restorer, uint32_t record);

/* The place of a column in the shape that is in hand, or the shape's number of parts. */
size_t cairn_restore_find_column(const cairn_restorer *restorer, const cairn_column *column);

/* Replaces a saved layout with a copy that a host can declare. False when there is no memory. */
bool cairn_restore_forget_places(cairn_arena *arena, const cairn_layout **layout);

#endif
