/* The data of a ring of checkpoints, which every file of this folder shares.
 *
 * The ring mirrors the world, less its local entities. Each table is a group, cut into pages, and a
 * page has one sheet of entities and one of each column whose values are mere bytes. All else about
 * an entity is in its record. Records and sheets never change once their checkpoint is taken: a
 * later one puts a new version in front, so a checkpoint is just a stamp, with the list of the
 * versions that it added. */
#ifndef CAIRN_SNAPSHOT_ROLLBACK_RING_H
#define CAIRN_SNAPSHOT_ROLLBACK_RING_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/index.h"
#include "cairn/rollback.h"
#include "cairn/tracker.h"
#include "host/access.h"
#include "snapshot/rollback/chains.h"
#include "snapshot/rollback/recycler.h"

/* The first field of a record and of a sheet. */
typedef struct cairn_ring_version {
    struct cairn_ring_version *older;
    struct cairn_ring_version *next; /* In its checkpoint's list. */
    struct cairn_ring_version **newest;
    uint64_t stamp;
} cairn_ring_version;

/* The ring's copy of a layout, which lasts as long as the ring. */
typedef struct cairn_ring_type {
    cairn_layout layout;
    cairn_entity entity;
    unsigned lifetime;
    bool is_bytes;
    const cairn_allocator *allocator; /* For what the ring's copies own. */
} cairn_ring_type;

typedef enum cairn_ring_keeping {
    CAIRN_KEPT_NOWHERE, /* It has no value, or an Ephemeral one that cannot be copied. */
    CAIRN_KEPT_IN_SHEET,
    CAIRN_KEPT_IN_BODY
} cairn_ring_keeping;

typedef struct cairn_ring_column {
    cairn_column column; /* As the host gave it, less the values. */
    const cairn_ring_type *type;
    cairn_ring_keeping keeping;
    size_t at; /* The number of the sheet, or the offset in the body. */
} cairn_ring_column;

/* The parts that some entities own. */
typedef struct cairn_ring_shape {
    cairn_chain_link link;
    size_t users;
    uint64_t serial;
    size_t sheet_count; /* That of the entities is number zero. */
    size_t body_size;   /* Zero if no value is kept there. */
    size_t alignment;
    bool has_tag; /* That of the selection. */
    size_t count;
    cairn_ring_column columns[];
} cairn_ring_shape;

/* An entity's name, after those of its values that no sheet has. Records of one shape share it. */
typedef struct cairn_ring_body {
    size_t users;
    size_t size;
    char *name;
} cairn_ring_body;

typedef struct cairn_ring_group cairn_ring_group;

typedef struct cairn_ring_page {
    cairn_ring_group *group;
    size_t first_row;
    struct cairn_ring_page *next_dirty;
    bool is_dirty;
    bool has_doubtful_rows; /* Otherwise only its values can differ. */
    cairn_ring_version *sheets[];
} cairn_ring_page;

/* Its items start CAIRN_BLOCK_LINE bytes in. */
typedef struct cairn_ring_sheet {
    cairn_ring_version version;
    cairn_ring_page *page;
    size_t count;
    size_t size;
} cairn_ring_sheet;

struct cairn_ring_group {
    cairn_chain_link link;
    uint64_t table; /* Zero if another group stands for it now. */
    /* The records that name it, and its sheets that a checkpoint lists. */
    size_t users;
    size_t members;    /* Of those records: the selected ones, */
    size_t bystanders; /* the others, */
    size_t bodied;     /* and those with values in their bodies. */
    cairn_ring_group *next_idle;
    cairn_ring_group *next_dirty;
    bool is_idle;
    bool is_dirty;
    bool is_disordered;   /* In a rewind: its rows could not be put back page by page. */
    size_t dirty_count;   /* Of its pages. */
    cairn_entity witness; /* One that was in the table when last seen. */
    cairn_position found; /* In a capture or a rewind: where the table's rows are. */
    unsigned page_shift;
    CAIRN_ARRAY(cairn_ring_page *) pages;
    size_t sheet_count;
    size_t item_sizes[];
};

/* That of a dead entity has no shape. Index zero has one, for its `first_child`. */
typedef struct cairn_ring_record {
    cairn_ring_version version;
    cairn_entity entity;
    cairn_id id;
    cairn_entity parent;
    cairn_ring_shape *shape;
    cairn_ring_body *body;   /* May be NULL. */
    cairn_ring_group *group; /* May be NULL. */
    uint32_t row;
    uint32_t previous; /* These three are indexes. */
    uint32_t next;
    uint32_t first_child;
    uint8_t origin;
    bool is_type;
    bool is_under_roots;
    bool is_selected;
} cairn_ring_record;

/* What the ring has for an entity index. A position counts only if the list there points back. */
typedef struct cairn_ring_slot {
    cairn_ring_version *newest;
    const cairn_ring_type *type;
    uint32_t doubted_at;
    uint32_t rewound_at;
} cairn_ring_slot;

enum {
    CAIRN_RING_CHUNK = 1024 /* Slots, which never move. */
};

typedef struct cairn_checkpoint {
    uint64_t frame;
    uint64_t stamp;
    cairn_allocation allocation;
    /* The oldest checkpoint lists nothing, since it is never taken back. */
    cairn_ring_version *records;
    cairn_ring_version *sheets;
} cairn_checkpoint;

/* The working memory of a rewind. */
typedef struct cairn_rewind_lists {
    CAIRN_ARRAY(struct cairn_rewound) rewound;
    CAIRN_ARRAY(struct cairn_assignment) assignments;
    CAIRN_ARRAY(cairn_column) columns;
    cairn_index columns_by_part;
    cairn_entity_list doomed;
    cairn_entity_list strays;
    cairn_entity_list stack;
} cairn_rewind_lists;

/* A function that fails leaves the details in `error`. */
struct cairn_rollback {
    cairn_host host;
    cairn_rewinding rewinding;
    cairn_watch *watch;
    cairn_error *error;
    bool is_started;
    bool is_observed;
    bool is_outdated; /* A type is no longer as the checkpoints have it. */

    cairn_selection selection;
    cairn_entity *roots;
    cairn_index roots_by_handle;

    cairn_checkpoint *checkpoints; /* A circle, with room for one more than `capacity`. */
    size_t capacity;
    size_t oldest;
    size_t count;
    uint64_t last_stamp;
    uint64_t last_serial;

    cairn_arena arena; /* For the selection, the types and the slots. */
    cairn_recycler recycler;
    cairn_allocator recycling;
    CAIRN_ARRAY(cairn_ring_slot *) chunks;
    cairn_chains shapes;
    cairn_chains groups;
    cairn_ring_group *idle_groups;
    cairn_index by_id; /* Both have an entry for each version of a record. */
    cairn_index by_name;

    /* Where the world may differ from the newest checkpoint. */
    cairn_entity_list doubted;
    cairn_ring_group *dirty_groups;
    cairn_ring_page *dirty_pages;

    cairn_rewind_lists lists;

    cairn_host view;
    uint64_t viewed_stamp; /* That of a checkpoint, or zero if there is none. */
    struct cairn_view_watch *view_watches;
    cairn_tracker *tracker;
};

/* ---- Looking things up ---- */

static inline cairn_checkpoint *cairn_ring_checkpoint(const cairn_rollback *ring, size_t number) {
    return &ring->checkpoints[(ring->oldest + number) % (ring->capacity + 1)];
}

/* In the world, now. */
static inline bool cairn_ring_is_alive(const cairn_rollback *ring, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(&ring->host, entity);
    return !cairn_id_is_none(&info.id);
}

#define CAIRN_RING_NEWEST UINT64_MAX

static inline cairn_ring_version *cairn_ring_version_at(cairn_ring_version *version,
                                                        uint64_t stamp) {
    while (version && version->stamp > stamp) {
        version = version->older;
    }
    return version;
}

static inline size_t cairn_ring_slot_count(const cairn_rollback *ring) {
    return ring->chunks.count * CAIRN_RING_CHUNK;
}

/* Only the handle's index counts. NULL if the ring has no room for it yet. */
static inline cairn_ring_slot *cairn_ring_slot_of(const cairn_rollback *ring, cairn_entity entity) {
    size_t chunk = (uint32_t)entity / CAIRN_RING_CHUNK;
    cairn_ring_slot *slots = chunk < ring->chunks.count ? ring->chunks.items[chunk] : NULL;
    return slots ? &slots[entity % CAIRN_RING_CHUNK] : NULL;
}

/* The record of whichever entity had the handle's index, or NULL. */
static inline cairn_ring_record *cairn_ring_holder(const cairn_rollback *ring, cairn_entity entity,
                                                   uint64_t stamp) {
    const cairn_ring_slot *slot = cairn_ring_slot_of(ring, entity);
    cairn_ring_record *record =
        slot ? (cairn_ring_record *)cairn_ring_version_at(slot->newest, stamp) : NULL;
    return record && (record->shape || !record->entity) ? record : NULL;
}

/* NULL unless the entity was alive. */
static inline cairn_ring_record *cairn_ring_record_of(const cairn_rollback *ring,
                                                      cairn_entity entity, uint64_t stamp) {
    cairn_ring_record *record = cairn_ring_holder(ring, entity, stamp);
    return record && entity && record->entity == entity ? record : NULL;
}

static inline const char *cairn_ring_name(const cairn_ring_record *record) {
    return record->body ? record->body->name : NULL;
}

static inline bool cairn_ring_has_name(const cairn_ring_record *record, const char *name) {
    const char *own = cairn_ring_name(record);
    return own && name ? strcmp(own, name) == 0 : own == name;
}

/* NULL if the page had no rows. */
static inline cairn_ring_sheet *cairn_ring_sheet_of(const cairn_ring_page *page, size_t number,
                                                    uint64_t stamp) {
    cairn_ring_sheet *sheet =
        (cairn_ring_sheet *)cairn_ring_version_at(page->sheets[number], stamp);
    return sheet && sheet->count ? sheet : NULL;
}

static inline void *cairn_ring_items(cairn_ring_sheet *sheet) {
    return (uint8_t *)sheet + CAIRN_BLOCK_LINE;
}

static inline cairn_ring_page *cairn_ring_page_of(const cairn_ring_record *record) {
    return record->group->pages.items[record->row >> record->group->page_shift];
}

/* ---- checkpoints.c ---- */

/* Puts a version in front of `*newest`, as part of the checkpoint that is being taken. */
void cairn_ring_add_version(cairn_rollback *ring, cairn_ring_version *version,
                            cairn_ring_version **newest, cairn_ring_version **list);

/* Finds the checkpoint of a frame, for a public function whose error this is. */
cairn_status cairn_ring_enter(cairn_rollback *ring, uint64_t frame, size_t *number,
                              cairn_error *error);

/* Forgets all but the first `count` checkpoints. */
void cairn_ring_truncate(cairn_rollback *ring, size_t count);

/* Forgets all that the ring knows of the world. */
void cairn_ring_clear(cairn_rollback *ring);

/* ---- shapes.c ---- */

/* Sets `is_outdated` and fails if the ring has a type at this index that is not as `info` says. */
cairn_status cairn_ring_check_type(cairn_rollback *ring, cairn_entity entity,
                                   const cairn_entity_info *info);

cairn_status cairn_ring_find_type(cairn_rollback *ring, cairn_entity entity,
                                  const cairn_ring_type **type);

bool cairn_ring_shape_fits(const cairn_ring_shape *shape, const cairn_batch *batch);

/* The caller is counted as a user. */
cairn_status cairn_ring_find_shape(cairn_rollback *ring, const cairn_batch *batch,
                                   cairn_ring_shape **shape);
void cairn_ring_release_shape(cairn_rollback *ring, cairn_ring_shape *shape);

/* ---- records.c ---- */

cairn_status cairn_ring_make_slot(cairn_rollback *ring, cairn_entity entity,
                                  cairn_ring_slot **slot);

/* Gives a record that has a shape its body, with the values of a batch of one. */
cairn_status cairn_ring_make_body(cairn_rollback *ring, cairn_ring_record *record,
                                  const cairn_batch *batch, const char *name);

/* Lets go of the shape and the body. */
void cairn_ring_release_parts(cairn_rollback *ring, const cairn_ring_record *record);

/* Adds a copy of `draft` to the checkpoint that is being taken. */
cairn_status cairn_ring_add_record(cairn_rollback *ring, const cairn_ring_record *draft);
void cairn_ring_free_record(cairn_rollback *ring, cairn_ring_record *record);

/* Where the ring has a value of the entity, which is kept somewhere. */
void *cairn_ring_value(const cairn_ring_record *record, const cairn_ring_column *column,
                       uint64_t stamp);

/* ---- pages.c ---- */

/* NULL if the table has no group. */
cairn_ring_group *cairn_ring_group_for(const cairn_rollback *ring, uint64_t table);
cairn_status cairn_ring_find_group(cairn_rollback *ring, uint64_t table,
                                   const cairn_ring_shape *shape, cairn_ring_group **group);

/* Has a group stand for a table that has been made again. */
void cairn_ring_bind_group(cairn_rollback *ring, cairn_ring_group *group, uint64_t table);
void cairn_ring_release_group(cairn_rollback *ring, cairn_ring_group *group);

void cairn_ring_doubt_page(cairn_rollback *ring, cairn_ring_page *page, bool values_only);

/* These two leave out the pages that the group does not have. */
void cairn_ring_doubt_row(cairn_rollback *ring, const cairn_ring_group *group, size_t row);
void cairn_ring_doubt_rows_from(cairn_rollback *ring, const cairn_ring_group *group, size_t row,
                                bool values_only);

/* Gives the group the pages for all rows up to this one. */
cairn_status cairn_ring_reach_row(cairn_rollback *ring, cairn_ring_group *group, size_t row);

/* Adds the sheets that differ in the dirty pages. Every record is up to date, but for its row. */
cairn_status cairn_ring_capture_pages(cairn_rollback *ring);

/* Has no page dirty, and frees the groups that nothing uses. */
void cairn_ring_settle_groups(cairn_rollback *ring);

/* ---- gather.c ---- */

/* Lists an index among the doubted. A handle that is listed already stays. */
cairn_status cairn_ring_doubt(cairn_rollback *ring, cairn_entity entity);

/* Doubts what the host says may have changed, or everything if the ring is empty. */
cairn_status cairn_ring_gather(cairn_rollback *ring);

/* Describes the entity that has a doubted index now. A local one counts as dead. */
cairn_status cairn_ring_describe(cairn_rollback *ring, cairn_entity *entity,
                                 cairn_entity_info *info);

bool cairn_ring_is_under_roots(const cairn_rollback *ring, cairn_entity entity);

/* ---- capture.c ---- */

/* Adds a record for each doubted entity that differs from its newest. */
cairn_status cairn_ring_capture_records(cairn_rollback *ring);

/* ---- view.c, view_watch.c ---- */

void cairn_view_offer_reading(cairn_host *view);
void cairn_view_offer_watching(cairn_host *view);

/* Has the view show the checkpoint with this number. */
void cairn_view_move(cairn_rollback *ring, size_t number);

/* Has it show nothing. */
void cairn_view_clear(cairn_rollback *ring);

#endif
