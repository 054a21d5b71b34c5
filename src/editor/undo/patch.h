/* The bytes in which undo keeps parts and changes to entities. They never leave the process.
 *
 * A patch says how to reach another state of the world. It is a list of records, one for each
 * entity that differs. Both name entities by stable id. */
#ifndef CAIRN_EDITOR_UNDO_PATCH_H
#define CAIRN_EDITOR_UNDO_PATCH_H

#include "base/buffer.h"
#include "cairn/host.h"

/* ---- Parts ---- */

/* Its bytes give the order of an entity's parts. */
typedef struct cairn_part_name {
    cairn_id first;
    cairn_id second; /* None unless it is a pair. */
    uint8_t mark;
} cairn_part_name;

enum {
    CAIRN_HELD_FIRST_IS_TYPE = 1 << 0,
    CAIRN_HELD_SECOND_IS_TYPE = 1 << 1,
    CAIRN_HELD_VALUE = CAIRN_HELD_FIRST_IS_TYPE | CAIRN_HELD_SECOND_IS_TYPE,
    CAIRN_HELD_LATEST_ONLY = 1 << 2,
    CAIRN_HELD_EPHEMERAL = 1 << 3, /* Its value is not held. */
    /* Its value has LatestOnly members. In a patch, they are to stay as they are. */
    CAIRN_HELD_LATEST_MEMBERS = 1 << 4,
    /* It names a renewed entity, so equal bytes from before the renewal mean something else. */
    CAIRN_HELD_RENEWED = 1 << 5,
    CAIRN_HELD_ABSENT = 1 << 6 /* In a patch: it is to be removed. */
};

typedef struct cairn_held_part {
    cairn_part_name name;
    uint8_t flags;
    cairn_bytes value; /* As its codec writes it. */
} cairn_held_part;

void cairn_held_part_write(const cairn_held_part *part, cairn_buffer *out);

/* Takes the first part off `parts`, or returns false if there is none. */
bool cairn_held_part_take(cairn_bytes *parts, cairn_held_part *part);

static inline const cairn_id *cairn_held_part_type(const cairn_held_part *part) {
    return part->flags & CAIRN_HELD_FIRST_IS_TYPE ? &part->name.first : &part->name.second;
}

/* A value may hold the handle of a deleted entity, which undo may yet bring back. So that such a
 * value is put back as it was, the handle is kept in the place of an id. The second function gives
 * zero for any other id. */
cairn_id cairn_id_for_dead_handle(cairn_entity handle);
cairn_entity cairn_dead_handle_in(const cairn_id *id);

/* ---- Records ---- */

enum {
    CAIRN_PATCH_DELETE = 1 << 0,
    CAIRN_PATCH_CREATE = 1 << 1, /* After every deletion, which may be of the same id. */
    CAIRN_PATCH_MOVE = 1 << 2,   /* It gets another parent. */
    CAIRN_PATCH_RENAME = 1 << 3, /* It gets another name or origin. */
    CAIRN_PATCH_BREAK = 1 << 4   /* No entity: a patch ends here, and another follows. */
};

typedef struct cairn_patch_head {
    cairn_id id;
    cairn_id parent;
    cairn_entity handle;        /* The one to ask for. */
    const cairn_layout *layout; /* A kept one, or NULL. */
    uint8_t actions;
    uint8_t origin;
} cairn_patch_head;

typedef struct cairn_patch_record {
    cairn_patch_head head;
    cairn_bytes name; /* With its terminator, or empty. */
    cairn_bytes parts;
    cairn_bytes order; /* See order.h. */
} cairn_patch_record;

void cairn_patch_write(const cairn_patch_record *record, cairn_buffer *out);

/* Takes the first record off `patch`, or returns false if there is none. */
bool cairn_patch_take(cairn_bytes *patch, cairn_patch_record *record);

#endif
