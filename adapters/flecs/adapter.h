/* The state of an attached world, which every file of this folder shares.
 *
 * Flecs says nothing of what changes, so the adapter keeps its own picture of the world and brings
 * that up to date by comparing:
 *   mirror.h   a table: its parts as Cairn sees them, and its rows when last seen;
 *   record.h   an entity: its id, its origin and its place among its siblings;
 *   type.h     a component: the layout that its reflection gives;
 *   survey.h   the comparing, whose findings go to the watches;
 *   journal.h  the way back from a transaction. */
#ifndef CAIRN_FLECS_ADAPTER_H
#define CAIRN_FLECS_ADAPTER_H

#include "cairn/flecs.h"
#include "support.h"

/* The entities that the adapter itself needs. Most are under `sync`. */
typedef struct known_entities {
    ecs_entity_t module;
    ecs_entity_t id;
    ecs_entity_t local;
    ecs_entity_t optional;
    ecs_entity_t implied_order;
    ecs_entity_t helper; /* A tag for the unnamed types that only Flecs's reflection needs. */
    ecs_entity_t flag;   /* flecs.core.Flag, by which Flecs finds overrides and toggles. */
    ecs_entity_t
        constant; /* flecs.script.ConstVar. This and the next are zero without that module. */
    ecs_entity_t script;
    ecs_entity_t merge;
    ecs_entity_t sync;
    ecs_entity_t rules[CAIRN_MERGE_TEXT + 1];
    ecs_entity_t modes[CAIRN_SYNC_EPHEMERAL + 1];
} known_entities;

typedef struct id_store {
    uint64_t prefix;
    uint64_t counter;
    uint64_t local_prefix; /* For what is not content, so that it takes no shared id. */
    uint64_t local_counter;

    /* Open addressing over the indexes of records. Ids with `prefix` cannot clash when they are
     * handed out, so they enter only once one of them is looked for. */
    uint32_t *slots;
    size_t mask;
    size_t count;
    bool indexes_counted;
    bool lacks_counted;

    ecs_entity_t component; /* The program's own. */
    size_t component_size;
    cairn_kind component_kind; /* None for 16 bytes. */

    entity_list newcomers;   /* They have no id yet. */
    entity_list restated;    /* Their sync.Id has been set. */
    entity_list unpublished; /* Their sync.Id is yet to be written. */
} id_store;

typedef struct keeper {
    ecs_entity_t entity;
    uint64_t checkpoint; /* The last that may have the entity whose index it holds. */
} keeper;

typedef struct keeper_store {
    ecs_entity_t home; /* Their parent, and the event that has them made. */
    LIST(keeper) all;
    entity_list bereft; /* They have lost their sync.Id, most by being deleted. */
    uint64_t newest_checkpoint;
    uint64_t oldest_checkpoint;
} keeper_store;

typedef struct listener {
    cairn_set_fn *on_set;
    void *context;
} listener;

typedef struct transaction transaction;

typedef struct adapter {
    ecs_world_t *world;
    cairn_host host;
    cairn_flecs_desc desc;
    known_entities known;
    size_t users; /* The components whose hooks need it, sync.Id among them. */

    pointer_list record_pages;
    entity_list strays; /* Met between surveys, so perhaps in the rows of no mirror. */
    id_store ids;
    ecs_map_t prelude;        /* Those that would be content but for cairn_flecs_end_prelude. */
    ecs_map_t families;       /* From each parent whose children Flecs orders to their hash. */
    ecs_map_t flat_memory[2]; /* The hashed ids of children that had `Parent`: newer, older. */

    LIST(struct mirror *) mirrors;
    ecs_map_t mirrors_by_table;

    entity_list side_traits; /* The entities that are DontFragment. */
    entity_list side_owners; /* Those that had such a part at the last survey. */
    pointer_list side_pages;

    ecs_map_t types;
    uint64_t type_epoch;  /* Layouts are checked against their reflection once in each. */
    pointer_list layouts; /* All that there have been, since callers keep pointers into them. */
    arena type_memory;
    ecs_map_t strings; /* Restored into types that cannot free them. */

    uint64_t clock; /* Counts surveys, and each time that a watch asks. */
    LIST(cairn_watch *) watches;
    LIST(listener) listeners;
    void (*on_edit)(void *context);
    void *edit_context;
    ecs_entity_t set_observers[2];
    bool has_ring;
    keeper_store keepers;

    ecs_map_t queried; /* Indexes. It holds for one transaction. */
    transaction *open; /* NULL outside one. */
    bool is_announcing;
    size_t visit_depth;
    arena cells; /* What indirect columns point to. */
    arena scratch;
} adapter;

static inline place at(const adapter *self, ecs_entity_t entity, ecs_id_t part) {
    return (place){self->world, entity, part};
}

static inline bool is_template(const adapter *self, ecs_entity_t type) {
    return self->known.script && ecs_owns_id(self->world, type, self->known.script);
}

/* The adapter of a world or of one of its stages. */
cairn_status cairn_flecs_find(const ecs_world_t *world, adapter **found, cairn_error *error);

/* Frees the adapter with its last user. */
void cairn_flecs_release(adapter *self);

/* Fails, naming the world's state, unless its structure can be changed at once. */
cairn_status cairn_flecs_require_immediate(const ecs_world_t *world, cairn_error *error);

/* Makes the entities under `sync`, as `model` has them. The world then owns the adapter. */
cairn_status cairn_flecs_make_module(adapter *self, const cairn_host *model, cairn_error *error);

/* Each fills in its share of the functions. */
void cairn_flecs_offer_reading(cairn_host *host);
void cairn_flecs_offer_transactions(cairn_host *host);
void cairn_flecs_offer_entities(cairn_host *host);
void cairn_flecs_offer_parts(cairn_host *host);
void cairn_flecs_offer_declaring(cairn_host *host);
void cairn_flecs_offer_watching(cairn_host *host);
void cairn_flecs_offer_observing(cairn_host *host);
void cairn_flecs_offer_rewinding(cairn_host *host);

#endif
