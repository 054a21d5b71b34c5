/* Taking apart the blocks of docs/format.md. What these functions return points into the block. */
#ifndef CAIRN_SNAPSHOT_BLOCK_H
#define CAIRN_SNAPSHOT_BLOCK_H

#include "cairn/host.h"
#include "ipld/cbor.h"
#include "ipld/mst.h"

enum {
    CAIRN_FORMAT_VERSION = 1,
    CAIRN_MAX_INLINE = 32, /* Children, or ids of an order, that a block lists itself. */
    CAIRN_KEY_UNDER_PARENT = 0xfe,
    CAIRN_KEY_UNNAMED = 0xff
};

typedef struct cairn_root_block {
    cairn_bytes children; /* Encoded; empty if there are none. */
    const cairn_digest *definitions;
    const cairn_digest *outside;
} cairn_root_block;

/* Refuses another version by number, whatever else the block holds. */
cairn_status cairn_root_block_read(cairn_bytes bytes, cairn_root_block *block, cairn_error *error);

/* The same check for any map that should have a `version`. */
cairn_status cairn_version_check(cairn_bytes bytes, cairn_error *error);

/* The lists that hold an entity's parts, in the order of their keys. */
typedef enum cairn_section {
    CAIRN_SECTION_OFF,
    CAIRN_SECTION_TAGS,
    CAIRN_SECTION_BASES,
    CAIRN_SECTION_PAIRS,
    CAIRN_SECTION_OVERRIDES,
    CAIRN_SECTION_COMPONENTS,
    CAIRN_SECTION_COUNT
} cairn_section;

const char *cairn_section_key(cairn_section section);

/* An entity block or a reference block. What it leaves out is NULL or empty. */
typedef struct cairn_entity_block {
    const cairn_id *id;
    const cairn_id *parent;
    const cairn_digest *layout;
    cairn_bytes name;
    cairn_bytes path;
    /* These are encoded values. The last section is not checked until its parts are read. */
    cairn_bytes order;
    cairn_bytes children;
    cairn_bytes sections[CAIRN_SECTION_COUNT];
} cairn_entity_block;

cairn_status cairn_entity_block_read(cairn_bytes bytes, cairn_entity_block *block,
                                     cairn_error *error);
cairn_status cairn_reference_block_read(cairn_bytes bytes, cairn_entity_block *block,
                                        cairn_error *error);

/* The name in a block that has been read before, without reading the rest again. */
cairn_bytes cairn_block_name(cairn_bytes bytes);

/* One entry of a section. */
typedef struct cairn_stored_part {
    const cairn_id *first;      /* NULL for a component, whose layout names it, and for a base. */
    const cairn_id *second;     /* NULL unless it is a pair or a base. */
    const cairn_digest *layout; /* NULL unless there is a value. */
} cairn_stored_part;

/* Reads the head of a section that is not empty, and returns its number of entries. */
static inline size_t cairn_section_open(cairn_cursor *in) {
    return cairn_cbor_read_list(in);
}

/* Reads an entry up to its value. If it has one, the caller reads that next. */
cairn_stored_part cairn_section_next(cairn_cursor *in, cairn_section section);

static inline cairn_mark cairn_section_mark(cairn_section section) {
    if (section == CAIRN_SECTION_OFF) {
        return CAIRN_MARK_OFF;
    }
    return section == CAIRN_SECTION_OVERRIDES ? CAIRN_MARK_OVERRIDE : CAIRN_MARK_NONE;
}

/* Visits the entries of an encoded `children` in key order, whether listed or in a tree, and
 * refuses the wrong one of those two forms. */
cairn_status cairn_children_walk(cairn_block_reader *reader, const cairn_allocator *allocator,
                                 cairn_bytes children, cairn_mst_visit_fn *visit, void *context,
                                 cairn_error *error);

/* Appends the ids of an encoded `order`, 16 bytes each, refusing more than `max_count`. */
cairn_status cairn_order_read(cairn_block_reader *reader, cairn_bytes order, size_t max_count,
                              cairn_buffer *ids, cairn_error *error);

CAIRN_COLD cairn_status cairn_fail_repeated_id(cairn_error *error, const cairn_id *id);

/* Checks that `key` is the one that the block's entity is listed under. A top entity's key may name
 * a parent, which is copied to `*parent`, or else none is. Pass NULL for any other entity. */
cairn_status cairn_child_key_check(cairn_bytes key, const cairn_entity_block *block,
                                   cairn_id *parent, cairn_error *error);

#endif
