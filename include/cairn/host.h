/* The host interface: all that snapshots know of an ECS. The built-in world offers one through
 * cairn_world_host. Fill one in to use Cairn with another ECS. */
#ifndef CAIRN_HOST_H
#define CAIRN_HOST_H

#include "cairn/layout.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whether an entity is the world's own content. */
typedef enum cairn_origin {
    CAIRN_ORIGIN_CONTENT,
    /* Supplied from elsewhere: a type that the program registered, or a prelude's entity. A
     * snapshot holds it only as far as the content uses it. */
    CAIRN_ORIGIN_OUTSIDE,
    /* Outside, and the same in every world, so a snapshot holds none of its parts. */
    CAIRN_ORIGIN_BUILT_IN,
    /* Outside, and left by a restore or an unload to stand for an entity that is not loaded. */
    CAIRN_ORIGIN_PLACEHOLDER,
    /* Outside, and one peer's own, as a particle is. It takes none of the ids and handles that
     * content takes, shares no table with other origins, and is in no checkpoint. */
    CAIRN_ORIGIN_LOCAL
} cairn_origin;

/* All about an entity except its parts. Pointers last until the world next changes. */
typedef struct cairn_entity_info {
    cairn_id id; /* None if the entity is not alive. */
    cairn_entity parent;
    const char *name; /* NULL if unnamed. */
    /* Not NULL for a type. Sizes, offsets, bases and ids are filled in throughout, and each member
     * has a `layout` and no `count`. */
    const cairn_layout *layout;
    cairn_origin origin;
    bool is_registered; /* A type that the program's code uses, so a restore never deletes it. */
} cairn_entity_info;

/* A column stands for a part, or for a statement about one. */
typedef enum cairn_mark {
    CAIRN_MARK_NONE,     /* The entity has the part. */
    CAIRN_MARK_OVERRIDE, /* Its instances get their own copy of the part. */
    CAIRN_MARK_OFF       /* The part is toggled off. */
} cairn_mark;

typedef struct cairn_column {
    cairn_part part;
    cairn_mark mark;
    cairn_entity type; /* One of the two in `part` if there are values, else zero. */
    void *values;
    size_t stride;
    bool is_indirect; /* `values` holds a pointer to each value, not the value itself. */
} cairn_column;

static inline void *cairn_column_value(const cairn_column *column, size_t row) {
    uint8_t *at = (uint8_t *)column->values + (row * column->stride);
    return column->is_indirect ? *(void **)(void *)at : at;
}

/* A run of entities that own the same parts. Names and parents are not parts; bases are pairs with
 * the relationship flecs.core.IsA. */
typedef struct cairn_batch {
    const cairn_entity *entities;
    size_t count;
    const cairn_column *columns;
    size_t column_count;
    /* While the world is unchanged, batches with the same shape have the same columns in the same
     * order. Zero promises nothing. */
    uint64_t shape;
} cairn_batch;

/* A status other than CAIRN_OK ends the host's call, which returns it. */
typedef cairn_status cairn_batch_fn(void *context, const cairn_batch *batch);

/* A record of which entities may have changed. Each host defines its own. */
typedef struct cairn_watch cairn_watch;

/* Only the index of each handle counts, since its entity may have died or been replaced. With
 * `values_only`, nothing but the values of their parts can differ, and those may well not. */
typedef cairn_status cairn_watch_fn(void *context, const cairn_entity *entities, size_t count,
                                    bool values_only);

typedef void cairn_set_fn(void *context, cairn_entity entity, cairn_part part);

/* Where an entity stands in the orders that a program can see. Local entities count in none, and
 * have only their table and row. */
typedef struct cairn_position {
    uint64_t table;           /* The same for as long as the table lasts. Zero if it has none. */
    const cairn_entity *rows; /* The table's entities, until the world next changes. */
    size_t row_count;
    size_t row;
    cairn_entity previous; /* Among its siblings. */
    cairn_entity next;
    cairn_entity first_child;
    size_t row_capacity; /* The rows that the table has room for, or zero if that is not known. */
} cairn_position;

/* What decides the ids and handles of the content that is made next. */
typedef struct cairn_allocation {
    uint64_t id_prefix;
    uint64_t id_counter;
    uint64_t handle_state; /* The host's own. */
} cairn_allocation;

/* What cairn/rollback.h needs of a host. A table gains rows at its end, and fills a gap from there.
 * If its rows move in any other way, `changes` reports each of their entities, without
 * `values_only`. Where any value in it may have changed, it is quickest to report the array `rows`.
 */
typedef struct cairn_rewinding {
    size_t struct_size;

    /* From `start` to `stop`, only content takes an index that content has had, and the host keeps
     * its order of iteration as free of its past as it can. It refuses a second start. */
    cairn_status (*start)(void *world, cairn_error *error);
    void (*stop)(void *world);

    void (*get_allocation)(void *world, cairn_allocation *allocation);
    void (*set_allocation)(void *world, const cairn_allocation *allocation);

    /* For a living entity, or for zero, which has the root entities as its children. The
     * inspector asks it about tables without a `start`. */
    void (*locate)(void *world, cairn_entity entity, cairn_position *position);

    /* Points `column`, whose part is given, at the entity's own value. False if it has none or is
     * dead. Unless the column is indirect, the values of the later rows follow without gaps. */
    bool (*find_value)(void *world, cairn_entity entity, cairn_column *column);

    /* Has the watches report entities whose values were written through `find_value`. */
    void (*touch)(void *world, const cairn_entity *entities, size_t count);

    /* Follows `begin`, and holds until `end`. `create` then gives back any handle whose index no
     * living entity has. With `is_silent`, observers hear of nothing. */
    cairn_status (*prepare)(void *world, bool is_silent, cairn_error *error);

    /* ---- These may be NULL, and the order that they stand for is then not restored. ---- */

    /* Moves an entity in front of a sibling, or to the end if that is zero. It writes. */
    cairn_status (*insert)(void *world, cairn_entity entity, cairn_entity before,
                           cairn_error *error);

    /* Swaps those of the entities that are in `table` into its rows from `row` on, and returns the
     * row after them. It follows `prepare`, and `end` does not take it back. */
    size_t (*arrange)(void *world, uint64_t table, size_t row, const cairn_entity *entities,
                      size_t count);

    /* Whether the handle's index is one that only content takes. Content takes the lowest. */
    bool (*is_shared)(void *world, cairn_entity entity);

    /* For a host that is not alone in charge of its tables: an entity whose parts are put back may
     * be left in another table than it had, and a write may move any rows. A table that is made
     * again must then get its old number. */
    bool has_loose_tables;

    /* May be NULL. Told after each checkpoint what `get_allocation` gave for the oldest that is
     * left, so that the host can let go of handles that no rewind will ask for. */
    void (*forget)(void *world, const cairn_allocation *oldest);
} cairn_rewinding;

typedef struct cairn_host {
    size_t struct_size;
    void *world; /* The first argument of every function. */

    /* For the strings and vectors in values, and for working memory. */
    cairn_allocator allocator;

    /* ---- Reading. A callback may use these too. ---- */

    /* Each returns how many there are, and writes as many as fit. `entities` gives every living
     * one, in the order that `read` is quickest in. `children` gives them in their order, and the
     * root entities for a parent of zero. */
    size_t (*entities)(void *world, cairn_entity *entities, size_t capacity);
    size_t (*children)(void *world, cairn_entity parent, cairn_entity *children, size_t capacity);

    /* Takes any handles, dead ones too. */
    void (*describe)(void *world, const cairn_entity *entities, size_t count,
                     cairn_entity_info *infos);

    /* Visits these living entities in the order given, in runs as long as the storage allows. The
     * values stay in place until the world next changes; the rest of a batch lasts for the visit.
     */
    cairn_status (*read)(void *world, const cairn_entity *entities, size_t count,
                         cairn_batch_fn *visit, void *context, cairn_error *error);

    /* These give zero where there is no such entity. */
    cairn_entity (*find_child)(void *world, cairn_entity parent, cairn_bytes name);
    cairn_status (*find_ids)(void *world, const cairn_id *ids, size_t count, cairn_entity *entities,
                             cairn_error *error);

    /* ---- Writing, only between `begin` and `end`. It is literal: no prefab or trait acts, except
     * that a new tag or component brings the Ephemeral ones that its `With` names. ---- */

    /* `end` without `keep` puts the world back as it was at `begin`, and cannot fail. */
    cairn_status (*begin)(void *world, cairn_error *error);
    void (*end)(void *world, bool keep);

    /* Makes entities with no parts, each the last child of its parent, which exists already. The
     * caller has checked that the ids are free, and the host hands one out for each that is none.
     * An entry of `entities` that is not zero asks for that handle, of a deleted entity, back: the
     * host obliges if it can. `layout` tells at most that the entity is about to become a type. */
    cairn_status (*create)(void *world, const cairn_entity_info *infos, size_t count,
                           cairn_entity *entities, cairn_error *error);

    /* Gives an entity the id, parent, name and origin in `info`. */
    cairn_status (*place)(void *world, cairn_entity entity, const cairn_entity_info *info,
                          cairn_error *error);

    /* Puts these children of `parent` after its others, in this order. */
    cairn_status (*reorder)(void *world, cairn_entity parent, const cairn_entity *children,
                            size_t count, cairn_error *error);

    /* Makes an entity a type. The types nested in the layout exist already, and are found by id.
     * The host copies the layout, and chooses the sizes and offsets where they are zero. */
    cairn_status (*declare)(void *world, cairn_entity entity, const cairn_layout *layout,
                            cairn_error *error);

    /* Adds the parts that `columns` name to each entity, then has `fill` assign the values. It gets
     * the entities in the order given, with just these columns in this order. New values are zero
     * or constructed. */
    cairn_status (*write)(void *world, const cairn_entity *entities, size_t count,
                          const cairn_column *columns, size_t column_count, cairn_batch_fn *fill,
                          void *context, cairn_error *error);

    /* Takes the parts that `columns` name from each entity that has them. */
    cairn_status (*remove)(void *world, const cairn_entity *entities, size_t count,
                           const cairn_column *columns, size_t column_count, cairn_error *error);

    /* Deletes entities in the order given, each of which has no children by its turn. Parts that
     * name one of them go too, but no other entity does. */
    cairn_status (*destroy)(void *world, const cairn_entity *entities, size_t count,
                            cairn_error *error);

    /* Has a type saved as `layout` says, which has the type's size, alignment and hooks. Its values
     * stay as they are. */
    cairn_status (*redescribe)(void *world, cairn_entity type, const cairn_layout *layout,
                               cairn_error *error);

    /* ---- Watching ---- */

    cairn_status (*watch)(void *world, cairn_watch **watch, cairn_error *error);
    void (*unwatch)(void *world, cairn_watch *watch);

    /* Visits each entity that may have changed since `watch` or the last call that succeeded,
     * perhaps more than once. Any change counts: to its life, id, name, parent, origin, layout,
     * parts or values, or, under OrderedChildren, to the order of its children. `visit` may only
     * read. */
    cairn_status (*changes)(void *world, cairn_watch *watch, cairn_watch_fn *visit, void *context,
                            cairn_error *error);

    /* Has `on_set` called after each value that is set, `write` included, until `unobserve` is
     * given the same context. It may change the world. */
    cairn_status (*observe)(void *world, cairn_set_fn *on_set, void *context, cairn_error *error);
    void (*unobserve)(void *world, void *context);

    /* Has `on_edit` called after each call or transaction that may have changed the world, once its
     * observers have run, until it is given NULL with the same context. It may only read. Without
     * this function, undo can end a step outside a group only at a set or a frame. */
    cairn_status (*observe_edits)(void *world, void (*on_edit)(void *context), void *context,
                                  cairn_error *error);

    /* ---- Editing, between `begin` and `end`. These act as the world's own calls do: it hands out
     * the id, and its traits apply. ---- */

    /* `parent` may be zero, and `name` NULL. */
    cairn_status (*spawn)(void *world, cairn_entity parent, const char *name, cairn_entity *entity,
                          cairn_error *error);
    cairn_status (*add)(void *world, cairn_entity entity, cairn_part part, cairn_error *error);

    const cairn_rewinding *rewinding; /* NULL if the world cannot be rewound. */

    /* For a host that is not told of changes as they happen; NULL otherwise. Each call that is
     * given the host, except those on paths, starts with this, so that the host can catch up with
     * its world or refuse. It may come within a transaction or a visit. `changes` and `begin` catch
     * up by themselves. */
    cairn_status (*refresh)(void *world, cairn_error *error);

    /* A hint that may be NULL, between `begin` and `end`: about so many entities are about to be
     * made or, if there are columns, to be given these as their first parts. */
    cairn_status (*reserve)(void *world, size_t count, const cairn_column *columns,
                            size_t column_count, cairn_error *error);
} cairn_host;

/* Which entities a snapshot is of. By default it is all whose origin is CAIRN_ORIGIN_CONTENT, and
 * each field narrows that. */
typedef struct cairn_selection {
    size_t struct_size;
    const char *const *roots; /* Paths: these entities, and all below them. */
    size_t root_count;
    cairn_entity tag; /* The entities that own this tag or component. */
} cairn_selection;

/* ---- Paths ----
 *
 * A path joins names with dots. A backslash stands before a dot or backslash in a name, and before
 * a '#' that starts one. An unnamed entity is '#' and its id: `level.#00ff...9a.lamp`. */

/* Fails with CAIRN_ERROR_NOT_FOUND, and the nearest name as a hint, if there is no such entity. */
CAIRN_API cairn_status cairn_path_find(const cairn_host *host, const char *path,
                                       cairn_entity *entity, cairn_error *error);

/* Appends an entity's path, with a terminator that `size` does not count. */
CAIRN_API cairn_status cairn_path_write(const cairn_host *host, cairn_entity entity,
                                        cairn_buffer *path, cairn_error *error);

/* Calls `on_path` with the path of each named root entity that is content, in byte order of names.
 */
CAIRN_API cairn_status cairn_path_roots(const cairn_host *host,
                                        void (*on_path)(void *context, const char *path),
                                        void *context, cairn_error *error);

/* The id that a named entity derives from its parent's id, which is NULL for a root. `attempt` is
 * zero, and goes up by one while a living entity holds the result. A name that is too long gives
 * none. */
CAIRN_API cairn_id cairn_id_derive(const cairn_id *parent, cairn_bytes name, uint64_t attempt);

#ifdef __cplusplus
}
#endif

#endif
