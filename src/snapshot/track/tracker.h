/* The state of a tracker, which every file of this folder shares.
 *
 * A root is brought up to date in four steps:
 *   membership.c  learns which entities changed, with suspects.c, and where each now belongs;
 *   content.c     writes their blocks and the trees above them, deepest first;
 *   references.c  writes the definitions and outside entities, if those may have changed;
 *   tracker.c     writes the root block.
 * A single root is the same, by a tracker that has no watch and keeps nothing for next time.
 *
 * Failure is sticky, and nothing is undone: the next root starts again from nothing. So does one
 * after a change that is too rare to be worth following, such as to a layout. */
#ifndef CAIRN_SNAPSHOT_TRACK_TRACKER_H
#define CAIRN_SNAPSHOT_TRACK_TRACKER_H

#include "base/index.h"
#include "cairn/tracker.h"
#include "host/access.h"
#include "ipld/forest.h"
#include "schema/codec.h"
#include "snapshot/compose.h"

/* The flags of a node. */
enum {
    CAIRN_NODE_SELECTED = 1 << 0,
    CAIRN_NODE_ATTACHED = 1 << 1, /* It is in a family, or among its arrivals. */
    CAIRN_NODE_TOP = 1 << 2,      /* That family is node zero's, not its parent's. */
    CAIRN_NODE_QUEUED = 1 << 3,   /* Its block is to be written again. */
    CAIRN_NODE_UNDER_ROOTS = 1 << 4,
    CAIRN_NODE_BUILT_IN = 1 << 5,
    CAIRN_NODE_EXAMINED = 1 << 6, /* The next flag is known. */
    CAIRN_NODE_EPHEMERAL = 1 << 7,
    CAIRN_NODE_LISTED = 1 << 8, /* It is in `wanted`. */
    /* What the last pass over the references made of it. */
    CAIRN_NODE_DEFINED = 1 << 9,
    CAIRN_NODE_MENTIONED = 1 << 10,
    CAIRN_NODE_CONSULTED = 1 << 11 /* Those blocks depend on its life, role, name or parent. */
};

/* Each index of a handle that the tracker meets gets a node for good, which stands for whichever
 * entity has that index. Node zero is no entity, and holds the top entities. */
typedef struct cairn_node {
    /* The digest of its block, and its key, with which the id is kept. A short key is that of an
     * unnamed entity. */
    cairn_forest_item item;
    cairn_entity entity; /* Zero if it is dead, or alive and of no interest. */
    uint32_t parent;
    uint32_t plan;   /* Of its block, while it is selected. */
    uint32_t shadow; /* Its row in the plan's shadows. */
    uint32_t detail;
} cairn_node;

typedef struct cairn_saved_type {
    const cairn_layout *layout;
    cairn_layout as_seen; /* A copy, to notice a change by. */
    cairn_digest hash;
    const cairn_codec *codec; /* NULL until it is used. */
} cairn_saved_type;

typedef struct cairn_saved_order {
    cairn_buffer ids;
    cairn_buffer encoded;
    bool is_stale;
} cairn_saved_order;

/* What most nodes do without. Detail zero is all zero, and stands in for theirs. */
typedef struct cairn_node_detail {
    cairn_forest_tree children;
    cairn_number_list arrivals; /* Children that are not yet in that tree. */
    bool arrivals_are_unsorted;
    cairn_digest *streamed; /* The root of their tree, if it was written without being kept. */
    cairn_saved_order *order;
    cairn_saved_type *type;
    uint32_t depth;
    uint32_t depth_epoch;
    /* How often the content uses it as a definition, and mentions it. */
    uint32_t uses;
    uint32_t mentions;
    uint32_t plan_count; /* The plans that have its id. */
    uint32_t edges_out;
    uint32_t edges_in;
} cairn_node_detail;

/* A handle in a value of `referrer`, whose index is that of `target`. */
typedef struct cairn_edge {
    uint32_t referrer;
    uint32_t target;
    uint32_t next_out;
    uint32_t next_in;
    uint32_t previous_in;
    bool is_mention; /* It was written as an id, not as null. */
} cairn_edge;

/* The handles of the built-in entities that the format knows. Zero where a host lacks one. */
typedef struct cairn_known_entities {
    cairn_entity is_a;
    cairn_entity prefab;
    cairn_entity ordered_children;
    cairn_entity merge;
    cairn_entity sync;
    cairn_entity ephemeral;
} cairn_known_entities;

typedef struct cairn_plan cairn_plan;
typedef struct cairn_lane cairn_lane;

/* All that starting again forgets. */
typedef struct cairn_outline {
    cairn_status status;
    bool is_built;
    bool must_restart;
    cairn_arena arena;
    cairn_known_entities known;
    cairn_entity_list roots;
    cairn_index roots_by_handle;

    CAIRN_ARRAY(cairn_node) nodes;
    CAIRN_ARRAY(cairn_node_detail) details;
    CAIRN_ARRAY(uint32_t *) pages; /* From the index of a handle to its node. */
    uint32_t depth_epoch;
    size_t long_key_count;
    cairn_forest forest;
    CAIRN_ARRAY(cairn_number_list) queues; /* By depth. */

    CAIRN_ARRAY(cairn_plan *) plans; /* Plan zero is none. */
    cairn_index plans_by_columns;
    cairn_number_list free_plans;
    cairn_number_list idle_plans;
    uint32_t last_plan;

    CAIRN_ARRAY(cairn_edge) edges; /* Edge zero is none. */
    uint32_t free_edge;

    bool references_are_stale;
    cairn_number_list wanted;    /* Has each node that is used, or unselected and mentioned. */
    cairn_number_list consulted; /* Each node with that flag. */
    cairn_digest definitions;
    cairn_digest outside;
    cairn_digest root;
} cairn_outline;

struct cairn_tracker {
    cairn_host host;
    cairn_watch *watch; /* NULL for a single root. */
    cairn_selection selection;
    cairn_arena selection_memory;
    cairn_parallel parallel;
    const cairn_sha256_kernel *kernel;

    /* For a tracker without membership, which gives few of the selected entities a node. */
    CAIRN_ZERO_UNTIL_SET bool (*selects)(void *context, cairn_entity entity,
                                         const cairn_entity_info *info);
    void *selects_context;

    cairn_outline outline;

    /* The rest is of the call that is under way, or scratch memory. */
    cairn_error *error;
    cairn_store store; /* Without `put` if there is none. */
    cairn_lane *lanes;
    size_t lane_count;
    cairn_buffer key;
    cairn_entity_list entities;
    cairn_entity_list changed;
    cairn_number_list suspects;
    cairn_number_list numbers;
    CAIRN_ARRAY(cairn_number_list) stale_nodes; /* Of the forest, by height. */
    CAIRN_ARRAY(struct cairn_run) runs;
    CAIRN_ARRAY(cairn_column) columns;
    CAIRN_ARRAY(uint8_t) heights;
};

/* Returns false, having kept the first failure. */
static inline bool cairn_tracker_fail(cairn_tracker *tracker, cairn_status status) {
    if (tracker->outline.status == CAIRN_OK) {
        tracker->outline.status = status;
    }
    return false;
}

/* Each returns whether all is still well. */
static inline bool cairn_tracker_check(cairn_tracker *tracker, cairn_status status) {
    return (status == CAIRN_OK || cairn_tracker_fail(tracker, status)) &&
           tracker->outline.status == CAIRN_OK;
}

static inline bool cairn_tracker_got_memory(cairn_tracker *tracker, bool got_it) {
    return CAIRN_LIKELY(got_it) || cairn_tracker_fail(tracker, CAIRN_FAIL_MEMORY(tracker->error));
}

#define CAIRN_TRACKER_PUSH(tracker, array, ...)                                                    \
    cairn_tracker_got_memory((tracker),                                                            \
                             CAIRN_PUSH(&(tracker)->host.allocator, (array), __VA_ARGS__))
#define CAIRN_TRACKER_RESERVE(tracker, array, extra)                                               \
    cairn_tracker_got_memory((tracker), CAIRN_RESERVE(&(tracker)->host.allocator, (array), (extra)))

/* A tracker on the stack, for a single root. It starts all zero, and is closed even if this fails.
 */
cairn_status cairn_tracker_open(cairn_tracker *tracker, const cairn_host *host,
                                const cairn_tracker_desc *desc, cairn_error *error);
void cairn_tracker_close(cairn_tracker *tracker);

/* The steps. Each leaves any failure in the outline's status. */
void cairn_membership_build(cairn_tracker *tracker);
void cairn_membership_update(cairn_tracker *tracker);
void cairn_suspects_check(cairn_tracker *tracker);
void cairn_content_write(cairn_tracker *tracker);
void cairn_references_write(cairn_tracker *tracker);

/* Has the tracker treat an entity as changed, whatever the host says. */
void cairn_membership_doubt(cairn_tracker *tracker, cairn_entity entity);

#endif
