/* The entities of a host that a snapshot holds or mentions, without their parts. */
#ifndef CAIRN_SNAPSHOT_WRITE_OUTLINE_H
#define CAIRN_SNAPSHOT_WRITE_OUTLINE_H

#include "cairn/snapshot.h"
#include "host/access.h"
#include "host/identity.h"

enum {
    CAIRN_NODE_TYPE = 1 << 0,
    CAIRN_NODE_BUILT_IN = 1 << 1,
    CAIRN_NODE_HAS_PARENT = 1 << 2,
    CAIRN_NODE_MENTIONED = 1 << 3,
    CAIRN_NODE_DEFINED = 1 << 4,
    CAIRN_NODE_EXAMINED = 1 << 5, /* The next flag is known. */
    CAIRN_NODE_EPHEMERAL = 1 << 6
};

typedef struct cairn_node {
    cairn_id id;
    cairn_entity entity;
    const char *name;
    uint32_t parent; /* A node, or zero. */
    uint32_t flags;
} cairn_node;

/* The handles of the built-in entities that the format knows. Zero where a host lacks one. */
typedef struct cairn_known_entities {
    cairn_entity is_a;
    cairn_entity prefab;
    cairn_entity ordered_children;
    cairn_entity merge;
    cairn_entity sync;
    cairn_entity ephemeral;
} cairn_known_entities;

/* Node zero stands for no entity. The selected ones follow, up to `selected_end`, and then the
 * others as they are met. */
typedef struct cairn_outline {
    cairn_host host;
    cairn_known_entities known;
    CAIRN_ARRAY(cairn_node) nodes;
    uint32_t selected_end;
    CAIRN_ARRAY(uint32_t) definitions;
    CAIRN_ARRAY(uint32_t *) pages; /* From the index of a handle to its node. */
    cairn_status status;           /* Sticky, for the calls that return a node. */
    cairn_error *error;
} cairn_outline;

/* The outline starts with only its host, and is freed even if this fails. */
cairn_status cairn_outline_select(cairn_outline *outline, const cairn_selection *selection,
                                  const cairn_sha256_kernel *kernel, cairn_error *error);
void cairn_outline_free(cairn_outline *outline);

static inline bool cairn_outline_is_selected(const cairn_outline *outline, uint32_t node) {
    return node != 0 && node < outline->selected_end;
}

/* An entity's node, which is added if need be. Zero if it is dead, or on failure. */
uint32_t cairn_outline_find(cairn_outline *outline, cairn_entity entity);

/* Records that a block mentions the node, or uses it as a definition. */
void cairn_outline_mention(cairn_outline *outline, uint32_t node);
void cairn_outline_define(cairn_outline *outline, uint32_t node);

/* Whether parts that the node's entity is the tag, relationship or type of are left out. */
bool cairn_outline_is_ephemeral(cairn_outline *outline, uint32_t node);

/* Whether a column is a (Merge, Rule) or (Sync, Mode) pair. */
bool cairn_outline_is_rule(const cairn_outline *outline, const cairn_column *column);

/* Whether an entity is a type or a member of one, whose layout holds such pairs. */
bool cairn_outline_has_rules_in_layout(const cairn_outline *outline, cairn_entity entity);

/* Whether an entity is a member or constant that its type's layout says all about. */
bool cairn_outline_is_implied(cairn_outline *outline, cairn_entity entity);

#endif
