/* What the parts of a fold share: the notes of who wrote what. */
#ifndef CAIRN_HISTORY_FOLD_NOTES_H
#define CAIRN_HISTORY_FOLD_NOTES_H

#include "history/fold/fold.h"
#include "history/sequence/ancestry.h"

/* A write that no later one has seen. */
typedef struct cairn_writer {
    uint32_t change;
    cairn_bytes value;
    const cairn_stored_layout *layout;
    struct cairn_writer *next;
} cairn_writer;

/* One place that changes write. */
typedef struct cairn_cell {
    cairn_bytes key;
    cairn_writer *writers;
    uint32_t removed_by;

    /* For a text or an order. The weave serves the changes that have seen all of `floor`. */
    cairn_weave *weave;
    const cairn_writer *floor;
    cairn_splice_unit unit;
    bool is_listed;
    /* A text's weave is read only when that is needed. Until then the value has an empty text. */
    bool is_unread;
    cairn_overlay_entity *entity;
    struct cairn_cell *next_text;
} cairn_cell;

/* A part of another entity that lost a reference when this one was deleted. */
typedef struct cairn_loss {
    cairn_overlay_entity *holder;
    const cairn_diff_part *before;
    const cairn_diff_part *after; /* Its `first` is none if it went altogether. */
    const struct cairn_loss *next;
} cairn_loss;

typedef struct cairn_fold_notes {
    cairn_writer *editors;
    cairn_cell *texts;
    const cairn_loss *losses;
    uint32_t deleted_by;
    bool has_new_layout;
    /* Of the change under way. */
    bool is_edited;
    bool must_survive;
} cairn_fold_notes;

typedef enum cairn_aspect {
    CAIRN_ASPECT_VALUE,
    CAIRN_ASPECT_PRESENCE, /* Of a part or a map's entry. A writer with a value edited it. */
    CAIRN_ASPECT_ELEMENT,  /* Of a set. The path ends in the element. */
    CAIRN_ASPECT_NAME,
    CAIRN_ASPECT_PARENT,
    CAIRN_ASPECT_LAYOUT,
    CAIRN_ASPECT_ORDER
} cairn_aspect;

/* One revision as it meets its entity. */
typedef struct cairn_meeting {
    cairn_fold *fold;
    cairn_overlay_entity *entity;
    const cairn_revision *revision; /* NULL while lost references are restored. */
} cairn_meeting;

/* ---- notes.c ---- */

/* NULL on failure. */
cairn_fold_notes *cairn_notes_of(cairn_fold *fold, cairn_overlay_entity *entity);

/* Makes a part the fold's place, or the entity itself if that is NULL. A step is appended to
 * `fold->key`. */
void cairn_notes_enter(const cairn_meeting *at, const cairn_diff_part *part);
cairn_bytes cairn_notes_path(const cairn_fold *fold);

/* The cell for an aspect of the place. NULL on failure. */
cairn_cell *cairn_notes_cell(cairn_fold *fold, cairn_aspect aspect);

/* Forgets the writers that the change under way has seen. True if any are left. */
bool cairn_writers_rival(cairn_fold *fold, cairn_writer **writers);

/* Whether it has seen them all. */
bool cairn_writers_were_seen(const cairn_fold *fold, const cairn_writer *writers);

/* Adds the change under way, unless `writer` names another. */
void cairn_writers_add(cairn_fold *fold, cairn_writer **writers, cairn_writer writer);

/* A conflict at the fold's place. */
cairn_clash cairn_notes_clash(const cairn_fold *fold, cairn_conflict_kind kind,
                              const cairn_stored_layout *layout, cairn_bytes other);

/* Takes back the conflicts of these kinds, a bit for each, that the fold has made at its place, or
 * also below it. Those that the revision's author kept stay. True if there were any. */
bool cairn_notes_withdraw(const cairn_meeting *at, unsigned kinds, bool also_below);
#define CAIRN_KIND_OF_CONFLICT(name) (1U << CAIRN_CONFLICT_##name)

/* Writes `written` to a register that has `current`, and returns what is live. The other values are
 * conflicts of this kind, if `keeps_both`. */
cairn_bytes cairn_notes_write_register(const cairn_meeting *at, cairn_cell *cell,
                                       cairn_conflict_kind kind, bool keeps_both,
                                       cairn_bytes current, cairn_writer written);

/* Starts a weave on a cell that has none. */
void cairn_notes_start_weave(const cairn_meeting *at, cairn_cell *cell, cairn_splice_unit unit,
                             cairn_bytes base);
void cairn_notes_weave(cairn_fold *fold, cairn_cell *cell, cairn_bytes before,
                       cairn_splice_list splices);
void cairn_notes_drop_weave(cairn_cell *cell);

/* Whether a text's weave can take an edit of `before` by the change under way. */
bool cairn_notes_weave_serves(cairn_fold *fold, const cairn_cell *cell, cairn_bytes before);

/* Puts the revision's reordering in its entity's weave. NULL on failure. */
cairn_cell *cairn_notes_weave_order(const cairn_meeting *at);

/* Appends the text of a cell's weave as a value. */
void cairn_notes_read_text(cairn_fold *fold, cairn_cell *cell, cairn_buffer *out);

/* Brings the values of an entity up to date with its weaves. */
void cairn_notes_read_texts(cairn_fold *fold, cairn_overlay_entity *entity);

/* ---- value.c ---- */

/* Merges an edit of a part's value into the current one, and returns the result. Each has the
 * layout of `after`, and the others may be absent. `rival` is zero, or a change that the edit has
 * not seen and that wrote the part under another layout. */
cairn_bytes cairn_fold_value(const cairn_meeting *at, const cairn_diff_part *after,
                             cairn_bytes before, cairn_bytes current, uint32_t rival);

/* The same for what a delete did to references, or for undoing that. It yields to any other edit.
 */
cairn_bytes cairn_fold_effect(const cairn_meeting *at, const cairn_diff_part *after,
                              cairn_bytes before, cairn_bytes current);

/* ---- lone.c ---- */

/* Keeps a revision for the second of these, if it needs no merging. */
bool cairn_fold_set_aside(cairn_fold *fold, const cairn_revision *revision);
void cairn_fold_apply_lone(cairn_fold *fold);

/* ---- void.c ---- */

void cairn_fold_void(const cairn_meeting *at, cairn_fold_notes *notes);

/* ---- parts.c ---- */

/* Returns whether the revision does more to the parts than a delete or a new layout would. */
bool cairn_fold_parts(const cairn_meeting *at);

/* Gives back the references that an entity's deletion took. */
void cairn_fold_restore_losses(void *context, cairn_overlay_entity *entity);

#endif
