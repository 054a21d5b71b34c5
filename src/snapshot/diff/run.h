/* The state that the stages of one comparison share.
 *
 * The stages, each of which needs only those before it:
 *
 *     walk.h, references.h   find the entities that differ, and match them by stable id
 *     pairing.h              pairs ids that a script's edit replaced
 *     compare.h              says how two entities differ, spelled by paths.h and json.h */
#ifndef CAIRN_SNAPSHOT_DIFF_RUN_H
#define CAIRN_SNAPSHOT_DIFF_RUN_H

#include "host/identity.h"
#include "snapshot/block.h"
#include "snapshot/stored_layouts.h"

typedef enum cairn_diff_side {
    CAIRN_DIFF_BEFORE,
    CAIRN_DIFF_AFTER,
    CAIRN_DIFF_SIDES
} cairn_diff_side;

typedef enum cairn_diff_role {
    CAIRN_DIFF_CONTENT,
    CAIRN_DIFF_DEFINITION,
    CAIRN_DIFF_OUTSIDE
} cairn_diff_role;

/* An entity as one side has it. */
typedef struct cairn_diff_node {
    cairn_bytes block;
    const cairn_id *id;
    const cairn_id *parent; /* Never NULL: the id is none for a root. */
    cairn_bytes name;
    cairn_bytes path;                /* Empty for content, whose path follows from its parent's. */
    struct cairn_diff_node *partner; /* The same entity on the other side. */
    cairn_diff_role role;
    uint16_t depth;
    bool has_children;
    bool opened;     /* Every child has been met. */
    bool incidental; /* Only one side mentions it, which says nothing of the entity itself. */
} cairn_diff_node;

/* Nodes by id. */
typedef struct cairn_diff_nodes {
    CAIRN_ARRAY(cairn_diff_node *) all;
    cairn_index by_id;
} cairn_diff_nodes;

/* It points into itself, so it stays where it was opened. */
typedef struct cairn_diff_run {
    cairn_allocator allocator;
    cairn_error *error;
    cairn_arena arena; /* Blocks, layouts, nodes. */
    cairn_block_reader reader;
    cairn_stored_layouts layouts;
    cairn_known_ids known;
    cairn_root_block roots[CAIRN_DIFF_SIDES];
    /* Content that is not here is the same on both sides. Children follow their parents. */
    cairn_diff_nodes met[CAIRN_DIFF_SIDES];
    bool ids_changed; /* Some node's partner has another id. */
    /* If not zero, the stages read no more than it takes to find about this many differences. */
    size_t limit;
    bool is_cut_short; /* There were more. */
} cairn_diff_run;

/* A run without roots or a store, which knows only the nodes that it is given. */
void cairn_diff_run_init(cairn_diff_run *run, const cairn_allocator *allocator, cairn_error *error);

/* Reads both root blocks. Close the run whether or not this succeeds. */
cairn_status cairn_diff_run_open(cairn_diff_run *run, const cairn_allocator *allocator,
                                 const cairn_store *store, const cairn_cid *before,
                                 const cairn_cid *after, cairn_error *error);
/* Its second half, for a run that has been given a reader. */
cairn_status cairn_diff_run_read_roots(cairn_diff_run *run, const cairn_cid *before,
                                       const cairn_cid *after);
void cairn_diff_run_close(cairn_diff_run *run);

static inline cairn_diff_side cairn_diff_other(cairn_diff_side side) {
    return side == CAIRN_DIFF_BEFORE ? CAIRN_DIFF_AFTER : CAIRN_DIFF_BEFORE;
}

/* Fetches a block as a new node. A content node is a root until its caller says otherwise. */
cairn_status cairn_diff_node_read(cairn_diff_run *run, cairn_diff_role role,
                                  const cairn_digest *digest, cairn_diff_node **node,
                                  cairn_entity_block *block);

/* Takes the node's block apart again, since keeping the pieces would triple a node's size. A NULL
 * node has an empty block. */
cairn_entity_block cairn_diff_node_block(const cairn_diff_node *node);

/* NULL if there is none. */
cairn_diff_node *cairn_diff_nodes_find(const cairn_diff_nodes *nodes, const cairn_id *id);

/* Refuses an id that is there already. */
cairn_status cairn_diff_nodes_add(cairn_diff_run *run, cairn_diff_nodes *nodes,
                                  cairn_diff_node *node);
void cairn_diff_nodes_free(const cairn_diff_run *run, cairn_diff_nodes *nodes);

/* Adds a node to those met on its side, as the partner of any with its id on the other. */
cairn_status cairn_diff_meet(cairn_diff_run *run, cairn_diff_side side, cairn_diff_node *node);

static inline cairn_status cairn_diff_refuse_same_content(const cairn_diff_run *run) {
    return CAIRN_FAIL(run->error, CAIRN_ERROR_FORMAT,
                      "the roots differ but their content does not, so one of them is not in "
                      "its only valid encoding");
}

/* The id that an entity of the earlier side has on the later one. */
const cairn_id *cairn_diff_later_id(const cairn_diff_run *run, const cairn_id *id);

#endif
