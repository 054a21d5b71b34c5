/* The set of tables, one for each combination of parts that entities have had.
 *
 * A DontFragment part is in no entity's own table. It has a side table instead, with that one
 * column and a row for each entity that has the part. Side tables are listed with the others. */
#ifndef CAIRN_ECS_TABLE_H
#define CAIRN_ECS_TABLE_H

#include "ecs/world.h"

typedef enum cairn_storage {
    CAIRN_STORAGE_DENSE,
    CAIRN_STORAGE_SPARSE, /* Its columns hold pointers to the values, if it has values. */
    CAIRN_STORAGE_SIDE    /* The same, but its only column is that of a side table. */
} cairn_storage;

/* A part that some table has. It lasts as long as one does, and fixes the part's type and storage.
 */
struct cairn_part_use {
    cairn_part_key key;
    cairn_type *type; /* NULL if the part has no value. */
    cairn_storage storage;
    cairn_table_column *columns;
    cairn_part_use *next[2]; /* In the lists of its first and its second entity. */
    cairn_part_use *previous[2];
};

struct cairn_table_column {
    cairn_part_key key;
    uint8_t *values;
    uint32_t size;      /* From one row to the next. */
    bool owns_memory;   /* As its type does. */
    bool has_move_hook; /* Rows cannot move as bytes. */
    bool is_indirect;   /* Each row holds a pointer to the value, which never moves. */
    cairn_type *type;
    void *allocation; /* `values` lies further in if the type is over-aligned. */
    size_t allocated;
    cairn_table *table;
    cairn_part_use *use;
    cairn_table_column *next; /* Among the columns of the same part. */
    cairn_table_column *previous;
};

/* The built-in parts that change how an entity behaves, as bits that its table keeps. */
enum {
    CAIRN_TRAIT_PREFAB = 1 << 0,
    CAIRN_TRAIT_DISABLED = 1 << 1,
    CAIRN_TRAIT_BASES = 1 << 2,
    CAIRN_TRAIT_SLOT = 1 << 3,
    CAIRN_TRAIT_EXCLUSIVE = 1 << 4,
    CAIRN_TRAIT_SYMMETRIC = 1 << 5,
    CAIRN_TRAIT_ACYCLIC = 1 << 16,
    CAIRN_TRAIT_WITH = 1 << 6,
    CAIRN_TRAIT_PAIR_IS_TAG = 1 << 7,
    CAIRN_TRAIT_INHERIT = 1 << 8,
    CAIRN_TRAIT_DONT_INHERIT = 1 << 9,
    CAIRN_TRAIT_SPARSE = 1 << 24,
    CAIRN_TRAIT_DONT_FRAGMENT = 1 << 25,
    CAIRN_TRAIT_RULES = 1 << 10 /* A Merge or Sync pair. */
};

#define CAIRN_STORAGE_TRAITS (CAIRN_TRAIT_SPARSE | CAIRN_TRAIT_DONT_FRAGMENT)

struct cairn_table {
    cairn_part_map by_key; /* To the columns. */
    cairn_part_map edges;  /* To the table that differs by just that part, which leads back. */
    cairn_entity *entities;
    uint32_t count;
    uint32_t capacity; /* It never shrinks, so a rollback finds room. */
    /* While there are any, a call that would add a row, take one away or free the table fails. */
    CAIRN_ZERO_UNTIL_SET uint32_t locks;
    bool needs_care; /* Moving a row in or out takes more than copying bytes. */
    bool is_side;
    bool is_lent;        /* Every box in it is listed as lent. */
    uint64_t suspect_at; /* One more than the tracking clock when it was last lent, or zero. */
    cairn_table *next_suspect;
    cairn_table **suspect_link; /* What points to it in that list. */
    uint32_t traits;
    uint32_t column_count;
    uint32_t valued_count;
    size_t plain_size;           /* Of the values of a row that are mere bytes. */
    uint32_t pins;               /* While there are any, it is not freed for being empty. */
    cairn_table_column **valued; /* The columns that have values, in the same order. */
    uint64_t serial;             /* From 1, in order of creation. */
    cairn_part_key hash;
    uint32_t column_capacity; /* Only a wide table has room for more. */
    cairn_table *same_hash;
    cairn_table *older;
    cairn_table *newer;
    cairn_table_column **columns; /* In order of keys, and then the places that are free. */
    cairn_table_column places[];  /* A column never moves. */
};

typedef struct cairn_typed_key {
    cairn_part_key key;
    cairn_type *type;
} cairn_typed_key;

/* Whether its rows are mere bytes. */
static inline bool cairn_column_is_plain(const cairn_table_column *column) {
    return !(column->owns_memory | column->is_indirect);
}

static inline cairn_table_column *cairn_table_find(const cairn_table *table, cairn_part_key key) {
    return cairn_part_map_get(&table->by_key, key);
}

static inline uint32_t cairn_traits_of(const cairn_world *world, uint32_t entity) {
    return cairn_table_of(world, entity)->traits;
}

/* It changes whenever a pointer to a value of an entity in the table with that serial may have gone
 * bad, its DontFragment values included, and at some other times. The table may have been freed. */
static inline uint64_t cairn_table_version(const cairn_world *world, uint64_t serial) {
    return world->tables.versions[serial % CAIRN_TABLE_VERSIONS];
}

static inline void cairn_table_bump_version(cairn_world *world, const cairn_table *table) {
    world->tables.versions[table->serial % CAIRN_TABLE_VERSIONS]++;
}

/* The side table of a DontFragment part, or NULL if it has none. */
static inline cairn_table *cairn_side_table_of(const cairn_world *world, cairn_part_key key) {
    const cairn_part_use *use = cairn_part_map_get(&world->tables.uses, key);
    return use && use->storage == CAIRN_STORAGE_SIDE ? use->columns->table : NULL;
}

/* The entity's DontFragment parts, or NULL if it has none. */
static inline const cairn_side_parts *cairn_side_parts_of(const cairn_world *world,
                                                          uint32_t entity) {
    const cairn_side_parts *parts =
        world->tables.side_count ? cairn_detail_of(world, entity)->side_parts : NULL;
    return parts && parts->count ? parts : NULL;
}

/* The position of the first part whose key is not below `key`. */
uint32_t cairn_columns_bound(cairn_table_column *const *columns, uint32_t count,
                             cairn_part_key key);
uint32_t cairn_side_parts_bound(const cairn_side_parts *parts, cairn_part_key key);

static inline uint32_t cairn_table_bound(const cairn_table *table, cairn_part_key key) {
    return cairn_columns_bound(table->columns, table->column_count, key);
}

cairn_cell cairn_side_find(const cairn_world *world, uint32_t entity, cairn_part_key key);

/* Where a living entity's own part is, however it is stored. */
static inline cairn_cell cairn_cell_find(const cairn_world *world, uint32_t entity,
                                         cairn_part_key key) {
    const cairn_entity_record *record = &world->entities.records[entity];
    cairn_cell cell = {cairn_table_find(record->table, key), record->row};
    return cell.column || !world->tables.side_count ? cell : cairn_side_find(world, entity, key);
}

/* The entity's own part with the lowest key above `after`, however it is stored. */
cairn_cell cairn_cell_after(const cairn_world *world, uint32_t entity, cairn_part_key after);

static inline bool cairn_owns(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    return cairn_cell_find(world, entity, key).column != NULL;
}

/* The lowest target above `after` among the entity's own pairs of a relationship, or zero. */
uint32_t cairn_next_target(const cairn_world *world, uint32_t entity, uint32_t relationship,
                           uint32_t after);

/* The same for a table's pairs. A built-in relationship has no others. */
uint32_t cairn_table_next_target(const cairn_table *table, uint32_t relationship, uint32_t after);

/* The type that the part has where it is in use, or else would get. NULL for none. */
cairn_type *cairn_key_type(const cairn_world *world, cairn_part_key key);

/* Works out what a table keeps about its columns, after one of them or its type has changed. */
void cairn_table_summarize(cairn_table *table);

cairn_storage cairn_storage_by_traits(const cairn_world *world, cairn_typed_key part);

/* The storage that the part has where it is in use, or else would get. */
cairn_storage cairn_key_storage(const cairn_world *world, cairn_part_key key);

/* Finds or makes the table whose parts are in `world->tables.draft`, in order of keys. A part that
 * is in use has the type there that it is used with. None is DontFragment. */
cairn_status cairn_table_from_draft(cairn_world *world, cairn_table **table);

/* Makes a side table for a part that has none. */
cairn_status cairn_table_make_side(cairn_world *world, cairn_typed_key part, cairn_table **table);

/* Starts the draft from a table's parts, with room for `extra` more. */
cairn_status cairn_table_start_draft(cairn_world *world, const cairn_table *table, size_t extra);

/* Puts the draft in order of keys, without repeats. */
void cairn_table_sort_draft(cairn_world *world);

cairn_status cairn_table_make_edge(cairn_world *world, cairn_table *from, cairn_part_key key,
                                   cairn_table **to);

/* The table that has the part if `from` lacks it, or lacks it if `from` has it. */
static inline cairn_status cairn_table_toggle(cairn_world *world, cairn_table *from,
                                              cairn_part_key key, cairn_table **to) {
    *to = cairn_part_map_get(&from->edges, key);
    return CAIRN_LIKELY(*to) ? CAIRN_OK : cairn_table_make_edge(world, from, key, to);
}

static inline bool cairn_table_is_unused(const cairn_table *table) {
    return table->count == 0 && table->pins == 0 && table->locks == 0;
}

/* Frees a table with any values in it, and the uses of parts that no other has. */
void cairn_table_free(cairn_world *world, cairn_table *table);

/* A table with more columns than this is freed as soon as it is unused. Otherwise an entity that
 * gains n parts one by one would leave n * n / 2 columns behind. */
enum {
    CAIRN_WIDE_TABLE = 48
};

static inline void cairn_table_drop_if_wide(cairn_world *world, cairn_table *table) {
    if (CAIRN_UNLIKELY(table->column_count > CAIRN_WIDE_TABLE) && cairn_table_is_unused(table)) {
        cairn_table_free(world, table);
    }
}

/* A wide table with one row would be copied and freed for each part that comes or goes. If
 * nothing else holds on to it, it can itself gain a column of zero bytes, or lose one. It keeps its
 * serial. */
bool cairn_table_can_reshape(const cairn_world *world, const cairn_table *table,
                             cairn_part_key key);
cairn_status cairn_table_widen(cairn_world *world, cairn_table *table, cairn_part_key key);
void cairn_table_narrow(cairn_world *world, cairn_table_column *column);

static inline void cairn_table_unpin(cairn_world *world, cairn_table *table) {
    table->pins--;
    cairn_table_drop_if_wide(world, table);
}

/* Frees the unused tables that have the part. Returns whether any other has it. */
bool cairn_tables_drop_part(cairn_world *world, cairn_part_key key);

/* Frees the unused tables that mention the entity. */
void cairn_tables_drop_unused(cairn_world *world, uint32_t entity);

void cairn_tables_free(cairn_world *world);

#endif
