/* Revisions as a change holds them. docs/change-format.md has the bytes.
 *
 *     write.c   revisions to operations      edit.c     the edit of one value, both ways
 *     read.c    operations to revisions      member.c   a member's name to its path */
#ifndef CAIRN_HISTORY_CHANGE_OPERATIONS_H
#define CAIRN_HISTORY_CHANGE_OPERATIONS_H

#include "history/rules.h"
#include "history/state/revision.h"
#include "history/state/walk.h"

/* The codes from CAIRN_OPERATION_PART on stand for the entries of the change's table of parts. */
typedef enum cairn_operation {
    CAIRN_OPERATION_STANDING,
    CAIRN_OPERATION_PARENT,
    CAIRN_OPERATION_NAME,
    CAIRN_OPERATION_LAYOUT,
    CAIRN_OPERATION_ORDER,
    CAIRN_OPERATION_RESOLVE,
    CAIRN_OPERATION_CONFLICT,
    CAIRN_OPERATION_PART
} cairn_operation;

/* The bytes are in the space's arena. No revisions have no bytes. */
cairn_bytes cairn_operations_write(cairn_space *space, cairn_revisions revisions);

/* `operations` are valid DAG-CBOR, and must last as the revisions do. The overlay has the state
 * that they start from, and is only read. */
cairn_revisions cairn_operations_read(cairn_overlay *overlay, cairn_bytes operations);

/* A member of a part, a part, or all about an entity. */
typedef struct cairn_place {
    cairn_id entity;
    cairn_diff_part key; /* Its `first` is none for the whole entity. */
    cairn_bytes path;
} cairn_place;

/* Whether checked operations write the place. It needs no state. */
bool cairn_operations_touch(cairn_space *space, cairn_bytes operations, const cairn_place *place);

/* Whether checked operations do more than edit values, or edit those of an entity in the set. With
 * `adds`, their entities join it. This needs no state either. */
bool cairn_operations_meet(cairn_space *space, cairn_bytes operations, cairn_id_set *entities,
                           bool adds);

/* ---- edit.c ---- */

/* The work on one part's value. Start from the first three fields, and free `path`. */
typedef struct cairn_editor {
    cairn_space *space;
    cairn_revision *revision; /* Reading adds to its texts. */
    cairn_buffer path;
    const cairn_diff_part *part;
} cairn_editor;

/* In each, `before` may be absent. What reading appends has yet to be checked. */
void cairn_edit_write(cairn_editor *editor, const cairn_rule_place *place, cairn_bytes before,
                      cairn_bytes after, cairn_buffer *out);
void cairn_edit_read(cairn_editor *editor, const cairn_layout *layout, cairn_bytes before,
                     cairn_cursor *in, cairn_buffer *out);

/* Whether the edit that the cursor is at writes what the path leads to. */
bool cairn_edit_touches(const cairn_layout *layout, cairn_cursor in, cairn_bytes path);

void cairn_edit_write_splices(cairn_splice_unit unit, cairn_splice_list splices, cairn_buffer *out);

/* Appends what the splices make of `before`, and returns them. */
cairn_splice_list cairn_edit_read_splices(cairn_space *space, cairn_splice_unit unit,
                                          cairn_bytes before, cairn_cursor *in, cairn_buffer *out);

/* ---- member.c ---- */

/* The entity at a path, which must exist. */
cairn_overlay_entity *cairn_overlay_find_path(cairn_overlay *overlay, const char *path);

/* Gives the path, in the space's arena, of a member such as "route[2].x". It stops at a value that
 * merges whole, and `*place` becomes that value's. Returns whether it went all the way. */
bool cairn_member_path(cairn_overlay *overlay, const char *member, cairn_rule_place *place,
                       cairn_bytes *path);

#endif
