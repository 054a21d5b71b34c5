/* The work in progress of rewriting a snapshot, shared by its passes. */
#ifndef CAIRN_SNAPSHOT_MIGRATE_REWRITE_H
#define CAIRN_SNAPSHOT_MIGRATE_REWRITE_H

#include "snapshot/migrate/fate.h"
#include "snapshot/read/image.h"

/* The fate of a type, or of another entity that rules may name. */
typedef struct cairn_subject {
    cairn_fate fate; /* The `number` of each heir is its node. */
    uint32_t record;
    cairn_entity own; /* The world's entity with its id or path. */
    bool is_current;  /* Its values are as the new snapshot has them. */
    bool is_unknown;
    bool has_references;
} cairn_subject;

/* The layout of a type in the new snapshot. */
typedef struct cairn_new_layout {
    const cairn_layout *layout;
    cairn_bytes record;
    cairn_digest hash;
    const cairn_codec *codec; /* NULL unless values can have references. */
    cairn_bytes blank;        /* A new value, once a tag has needed one. */
} cairn_new_layout;

/* A record whose parts go to a node that is not its own. */
typedef struct cairn_donor {
    uint32_t record;
    bool gives_only_singleton;
    const struct cairn_donor *next;
} cairn_donor;

/* What only a few nodes have. */
typedef struct cairn_node_detail {
    cairn_subject *subject;
    cairn_id id; /* These two are for a node that is no record. */
    cairn_bytes name;
    cairn_new_layout *layout;
    const cairn_donor *donors;
    size_t dropped_count;
} cairn_node_detail;

enum {
    CAIRN_NODE_LEAVES = 1 << 0,    /* A record whose `heir` is another node. */
    CAIRN_NODE_DISCARDED = 1 << 1, /* Its parts go, as do those that name it. */
    CAIRN_NODE_USED = 1 << 2,
    CAIRN_NODE_MENTIONED = 1 << 3,
    CAIRN_NODE_ORDERED = 1 << 4 /* It waits for its place in a saved `order`. */
};

/* An entity of the new snapshot. Each record has the node of its number, and others follow. */
typedef struct cairn_node {
    cairn_node_detail *detail; /* May be NULL. */
    uint32_t heir;
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
    uint8_t role; /* The most that it can be: one that is no content must also be needed. */
    uint8_t flags;
} cairn_node;

/* A part of the node that is being written. */
typedef struct cairn_new_part {
    cairn_id ids[2]; /* The second is none unless it is a pair or a base. */
    cairn_section section;
    const cairn_new_layout *layout;
    size_t value_start;
    size_t value_size;
} cairn_new_part;

typedef struct cairn_rewrite {
    const cairn_snapshot *image;
    const cairn_host *host;
    cairn_error *error;
    cairn_migrator migrator; /* Its arena holds whatever needs no freeing. */
    CAIRN_ARRAY(cairn_subject *) subjects;

    CAIRN_ARRAY(cairn_node) nodes;
    cairn_index added_by_id;
    CAIRN_ARRAY(uint32_t) definitions; /* Used nodes that are no content. */

    /* The node that is being written. */
    CAIRN_ARRAY(cairn_new_part) parts;
    CAIRN_ARRAY(cairn_key) sorted_parts;
    cairn_buffer values;
    const uint8_t *original; /* The value that `patched` is a copy of. */
    cairn_buffer patched;
    cairn_buffer sections[CAIRN_SECTION_COUNT];
    bool is_prefab;
    bool is_ordered;
} cairn_rewrite;

static inline cairn_node *cairn_node_at(const cairn_rewrite *self, uint32_t node) {
    return &self->nodes.items[node];
}

static inline bool cairn_node_is_record(const cairn_rewrite *self, uint32_t node) {
    return node < self->image->records.count;
}

static inline const cairn_id *cairn_node_id(const cairn_rewrite *self, uint32_t node) {
    return cairn_node_is_record(self, node) ? &self->image->records.items[node].id
                                            : &cairn_node_at(self, node)->detail->id;
}

static inline cairn_bytes cairn_node_name(const cairn_rewrite *self, uint32_t node) {
    return cairn_node_is_record(self, node) ? cairn_image_name(self->image, node)
                                            : cairn_node_at(self, node)->detail->name;
}

static inline cairn_subject *cairn_node_subject(const cairn_rewrite *self, uint32_t node) {
    const cairn_node_detail *detail = cairn_node_at(self, node)->detail;
    return detail ? detail->subject : NULL;
}

static inline cairn_new_layout *cairn_node_layout(const cairn_rewrite *self, uint32_t node) {
    const cairn_node_detail *detail = cairn_node_at(self, node)->detail;
    return detail ? detail->layout : NULL;
}

/* The node that has this id in the new snapshot, or zero. */
uint32_t cairn_rewrite_find(const cairn_rewrite *self, const cairn_id *id);

/* These make what they do not find. */
cairn_status cairn_rewrite_detail(cairn_rewrite *self, uint32_t node, cairn_node_detail **detail);
cairn_status cairn_rewrite_node_for(cairn_rewrite *self, cairn_entity entity, uint32_t *node);

/* Notes that the new snapshot refers to a node. */
void cairn_rewrite_mention(cairn_rewrite *self, uint32_t node);
cairn_status cairn_rewrite_use(cairn_rewrite *self, uint32_t node);

/* Replaces `sections` with the node's parts, and notes what they refer to. */
cairn_status cairn_rewrite_parts(cairn_rewrite *self, uint32_t node);

/* The passes that follow the choice of subjects, in their order. */
cairn_status cairn_rewrite_nodes(cairn_rewrite *self);
cairn_status cairn_rewrite_layouts(cairn_rewrite *self);

/* Writes a document that is just enough for cairn_document_to_blocks, and gives its bytes. */
cairn_status cairn_rewrite_document(cairn_rewrite *self, cairn_buffer *room, cairn_bytes *document);

#endif
