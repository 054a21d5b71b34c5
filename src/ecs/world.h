/* The data of a world, which every file of this folder shares.
 *
 * Inside the folder an entity is its 32-bit index. Index zero is no entity, and stands as the
 * parent of the roots. A function that fails leaves the details in `world->error`. */
#ifndef CAIRN_ECS_WORLD_H
#define CAIRN_ECS_WORLD_H

#include "base/arena.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/index.h"
#include "base/memory.h"
#include "ecs/authoring.h"
#include "ecs/part_map.h"
#include "ipld/sha256.h"

typedef struct cairn_table cairn_table;
typedef struct cairn_type cairn_type;
typedef struct cairn_part_use cairn_part_use;
typedef struct cairn_table_column cairn_table_column;
typedef struct cairn_box cairn_box;

/* Where one part of one entity is. `column` is NULL if nowhere. */
typedef struct cairn_cell {
    cairn_table_column *column;
    uint32_t row;
} cairn_cell;

/* An entity's rows in side tables, in order of keys. It never shrinks, so a rollback finds room. */
typedef struct cairn_side_parts {
    uint32_t count;
    uint32_t capacity;
    cairn_cell cells[];
} cairn_side_parts;

/* Where an entity's parts are: all that getting or setting a value reads. */
typedef struct cairn_entity_record {
    cairn_table *table; /* NULL unless the entity is alive. */
    uint32_t row;       /* For a free index, the next free one. */
    uint32_t generation;
} cairn_entity_record;

/* An entity's place in the hierarchy. For a free index, see store.h. */
typedef struct cairn_entity_node {
    uint32_t parent;
    uint32_t previous; /* For a first child, the last one. */
    uint32_t next;
    uint32_t detail;
} cairn_entity_node;

/* What most entities do without. Detail zero is all zero, and stands in for theirs. An entity
 * keeps its detail until its index is freed, so a rollback never needs a new one. */
typedef struct cairn_entity_detail {
    char *name;
    cairn_type *type;
    cairn_side_parts *side_parts;
    cairn_part_use *uses[2]; /* The parts in which it is first, and those in which it is second. */
    uint32_t first_child;    /* For a free detail, the next free one. */
    uint32_t child_count;
    /* For a handle that was asked for: the generation that was due, less the one that it has. */
    uint32_t generation_offset;
    uint32_t next_base; /* These two belong to bases.c. */
    bool is_listed;
    uint16_t depth; /* Zero if it is not known. It holds only in the epoch of its measuring. */
    uint32_t depth_epoch;
} cairn_entity_detail;

/* The bits of an entity's flags. All but the origin are clear outside a transaction. */
enum {
    CAIRN_FLAG_ORIGIN = 7,
    CAIRN_FLAG_NEW = 1 << 3,       /* The transaction made it. */
    CAIRN_FLAG_SAVED = 1 << 4,     /* The journal has all but its parts. */
    CAIRN_FLAG_ROW_SAVED = 1 << 5, /* The journal has its parts. */
    CAIRN_FLAG_RENAMED = 1 << 6,   /* The journal owns the name that it had. */
    CAIRN_FLAG_REPLACED = 1 << 7   /* It was deleted, and another entity took its index. */
};

/* Arrays by entity index. They are apart so that each operation loads only what it needs. */
typedef struct cairn_entity_store {
    cairn_entity_record *records;
    cairn_entity_node *nodes;
    cairn_id *ids;
    uint8_t *flags;
    uint32_t count;
    uint32_t capacity;
    uint32_t first_free;
    uint32_t built_in_count; /* Indexes below this are the world's own, or set aside. */
    CAIRN_ARRAY(cairn_entity_detail) details;
    uint32_t first_free_detail;
} cairn_entity_store;

typedef struct cairn_id_store {
    uint64_t seed;
    uint64_t counter;    /* The last one handed out. */
    uint64_t local_seed; /* These two are for local entities. */
    uint64_t local_counter;
    cairn_index index;
    uint32_t indexed_count; /* A living entity is in `index` if its own index is below this. */
    const cairn_sha256_kernel *kernel;
    CAIRN_ZERO_UNTIL_SET cairn_entity component; /* See id_component.h. Zero for none. */
} cairn_id_store;

typedef struct cairn_hierarchy {
    cairn_index names; /* Named entities, by parent and name. */
    uint32_t depth_epoch;
} cairn_hierarchy;

enum {
    CAIRN_TABLE_VERSIONS = 256
};

typedef struct cairn_table_store {
    cairn_table *empty; /* The oldest, for entities without parts. It has no rows. */
    cairn_table *newest;
    cairn_part_map by_parts; /* From a hash of the keys to a chain of tables. */
    cairn_part_map uses;     /* From a key to its cairn_part_use. */
    uint64_t last_serial;
    uint64_t freed_count;   /* How many tables have been freed or reshaped, side tables included. */
    size_t side_count;      /* How many side tables there are. */
    bool has_stale_storage; /* Some part may not be stored as its traits now say. */
    CAIRN_ARRAY(struct cairn_typed_key) draft; /* The parts of the table being looked for. */
    CAIRN_ARRAY(struct cairn_ranked) ranked;
    CAIRN_ARRAY(uint8_t) swap_room; /* For any one value that has a move hook. */
    uint64_t versions[CAIRN_TABLE_VERSIONS];
} cairn_table_store;

typedef struct cairn_tracking {
    cairn_watch *watches;
    /* The entities that have changed since any watch last asked, as a set and as a list. Both have
     * room for every index while there is a watch, and are NULL while there is none. */
    uint64_t *recent_set;
    uint32_t *recent;
    uint32_t recent_count;
    uint32_t capacity;
    uint64_t clock;        /* Goes up each time that a watch asks. */
    cairn_table *suspects; /* The tables that were lent for writing, the latest first. */
    cairn_box *lent;       /* The boxes that were. */
} cairn_tracking;

typedef struct cairn_event_queue {
    unsigned observed; /* The kinds of event that anyone observes. */
    bool is_pending;   /* Something has been queued since the last delivery. */
    bool is_delivering;
    size_t delivered;
    size_t limit; /* On `events.count`, while delivering. */
    CAIRN_ARRAY(struct cairn_queued_event) events;
    cairn_arena values;     /* Those that were removed. */
    cairn_type *dead_types; /* Deleted ones, which such values may still need. */
} cairn_event_queue;

typedef struct cairn_observer_store {
    cairn_part_map by_key; /* To the oldest observer. */
    struct cairn_observer *ended;
    uint64_t last_serial;
    int64_t program_count; /* Of those from cairn_observe_program. */
    int64_t counts[3];     /* Of the observers of each kind of event. */
} cairn_observer_store;

typedef struct cairn_journal {
    bool is_open;
    bool is_authored;      /* cairn_world_begin opened it. */
    uint32_t patience;     /* How many more small transactions a large one is remembered for. */
    uint32_t entity_count; /* These four are as they were at the start. */
    uint64_t id_counter;
    uint64_t table_serial;
    size_t event_count;
    struct cairn_recycler *recycler; /* NULL unless a script is being run again. */
    CAIRN_ARRAY(uint32_t) created;
    CAIRN_ARRAY(struct cairn_saved_copy) copies;
    CAIRN_ARRAY(struct cairn_saved_entity) entities;
    CAIRN_ARRAY(struct cairn_saved_row) rows;
    CAIRN_ARRAY(struct cairn_saved_type) types;
    cairn_part_map kept; /* From an entity to its kept parts: see ecs/saved_row.h. */
    cairn_arena values;
} cairn_journal;

typedef struct cairn_dependents {
    struct cairn_dependent *first;
    size_t open_loops;
    uint32_t last_ticket; /* See ecs/stage/stage.h. */
} cairn_dependents;

typedef struct cairn_edit_observer {
    bool is_set;
    void (*on_edit)(void *context);
    void *context;
} cairn_edit_observer;

/* See ecs/sharing.h. */
typedef struct cairn_sharing {
    CAIRN_ZERO_UNTIL_SET bool is_on;
    CAIRN_ZERO_UNTIL_SET bool is_rewinding;     /* Until the open transaction ends. */
    CAIRN_ZERO_UNTIL_SET unsigned muted_events; /* Likewise. */
    uint32_t generation;                        /* The last one handed out. */
    uint32_t highest_generation;
    uint64_t *shared;      /* Sets of indexes: those that only content takes, */
    uint64_t *spare;       /* and those of them that are free. */
    uint64_t *spare_words; /* The words of `spare` that are not zero. */
    size_t word_count;
    size_t search_from; /* The words of `spare_words` before this are zero. */
} cairn_sharing;

struct cairn_world {
    /* While it is not zero, several threads are reading: every changing call fails, and no other
     * call writes anything. */
    CAIRN_ZERO_UNTIL_SET uint32_t readers;
    const char *call; /* The public function that is changing the world. */
    CAIRN_ZERO_UNTIL_SET struct cairn_pin_board *pins; /* NULL unless the pointer debugger is on. */
    cairn_entity_store entities;
    cairn_tracking tracking;
    cairn_event_queue queue;
    cairn_edit_observer edits;
    cairn_journal journal;
    uint64_t handed_down; /* As cairn_world_handed_down gives it. */
    cairn_id_store ids;
    cairn_sharing sharing;
    cairn_hierarchy hierarchy;
    cairn_table_store tables;
    cairn_observer_store observers;
    cairn_part_map known_layouts; /* From the address of a layout to its type. */
    cairn_part_map known_tags;
    CAIRN_ARRAY(struct cairn_addition) additions; /* What traits have yet to add. */
    cairn_dependents dependents;
    cairn_language *language;
    cairn_allocator allocator;
    cairn_host host;
    cairn_error error;
};

static inline uint32_t cairn_index_of(cairn_entity entity) {
    return (uint32_t)entity;
}

static inline cairn_entity cairn_handle_of(const cairn_world *world, uint32_t entity) {
    return (uint64_t)world->entities.records[entity].generation << 32 | entity;
}

static inline bool cairn_is_alive(const cairn_world *world, cairn_entity entity) {
    uint32_t index = cairn_index_of(entity);
    return index < world->entities.count && world->entities.records[index].table &&
           world->entities.records[index].generation == entity >> 32;
}

static inline bool cairn_part_is_alive(const cairn_world *world, cairn_part part) {
    return cairn_is_alive(world, part.component) &&
           (!part.target || cairn_is_alive(world, part.target));
}

static inline cairn_part_key cairn_key_of_part(cairn_part part) {
    return cairn_key_of(cairn_index_of(part.component), cairn_index_of(part.target));
}

static inline cairn_part cairn_part_of_key(const cairn_world *world, cairn_part_key key) {
    return (cairn_part){cairn_handle_of(world, cairn_key_first(key)),
                        cairn_handle_of(world, cairn_key_second(key))};
}

static inline bool cairn_is_built_in(const cairn_world *world, uint32_t entity) {
    return entity < world->entities.built_in_count &&
           (entity <= CAIRN_WILDCARD || entity >= CAIRN_FIRST_AUTOMATIC_INDEX);
}

static inline cairn_table *cairn_table_of(const cairn_world *world, uint32_t entity) {
    return world->entities.records[entity].table;
}

static inline uint32_t cairn_parent_of(const cairn_world *world, uint32_t entity) {
    return world->entities.nodes[entity].parent;
}

static inline cairn_origin cairn_origin_of(const cairn_world *world, uint32_t entity) {
    return (cairn_origin)(world->entities.flags[entity] & CAIRN_FLAG_ORIGIN);
}

static inline bool cairn_is_local(const cairn_world *world, uint32_t entity) {
    return entity && cairn_origin_of(world, entity) == CAIRN_ORIGIN_LOCAL;
}

/* That of a new child, unless it is asked to be local. */
static inline cairn_origin cairn_origin_under(const cairn_world *world, uint32_t parent) {
    return cairn_is_local(world, parent) ? CAIRN_ORIGIN_LOCAL : CAIRN_ORIGIN_CONTENT;
}

/* The pointer lasts until any entity gains a detail. Write only after cairn_detail_ensure. */
static inline cairn_entity_detail *cairn_detail_of(const cairn_world *world, uint32_t entity) {
    return &world->entities.details.items[world->entities.nodes[entity].detail];
}

static inline cairn_bytes cairn_name_of(const cairn_world *world, uint32_t entity) {
    return cairn_text(cairn_detail_of(world, entity)->name);
}

#endif
