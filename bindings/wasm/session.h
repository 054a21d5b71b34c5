/* A world as the package holds it, with all that has to be freed before it. */
#ifndef CAIRN_WASM_SESSION_H
#define CAIRN_WASM_SESSION_H

#include "call.h"

#include "cairn/ecs.h"
#include "cairn/tracker.h"
#include "cairn/undo.h"

/* Something else that needs the world. */
typedef struct attachment {
    struct attachment *next;
    void (*free)(struct attachment *self);
} attachment;

typedef struct session {
    cairn_allocator allocator;
    size_t memory_used;
    size_t memory_limit;

    cairn_world *world;
    const cairn_host *host;
    cairn_store *blobs;

    /* These are made when first needed. */
    cairn_tracker *tracker;
    cairn_bus *bus;
    cairn_undo_stack *undo;
    attachment *attachments;
} session;

/* What a save, a restore or a migration may mention in its reply, each before its fields. */
enum {
    NOTE_BROKEN_RULE,
    NOTE_COPY,
    NOTE_DROPPED
};

/* Passes on the status of a call on the world, with the world's error. */
cairn_status session_check(const session *self, cairn_status status);

/* The same after an edit, which may have run a template that failed. */
cairn_status session_check_edit(const session *self, cairn_status status);

/* For several edits that are one undo step. The second passes on `status`, or its own failure. */
cairn_status session_begin_step(const session *self, const char *label);
cairn_status session_end_step(const session *self, cairn_status status);

/* A NULL path gives zero. */
cairn_status session_find(const session *self, const char *path, cairn_entity *entity);

typedef struct place {
    cairn_entity entity;
    cairn_part part;
} place;

cairn_status session_find_place(const session *self, const char *entity, const char *component,
                                const char *target, place *found);

/* Puts the part's value in the output, which stays empty if there is none. */
cairn_status session_get(const session *self, place at);

/* `value` is DAG-CBOR. */
cairn_status session_set(const session *self, const char *path, const char *component,
                         const char *target, cairn_bytes value);

/* `paths` has a terminator after each. They last until the call is over, as does every list here.
 */
cairn_status session_select(const session *self, const char *paths, size_t size, const char *tag,
                            cairn_selection *selection);

cairn_status session_list_entities(const session *self, cairn_entity **entities, size_t *count);

cairn_status session_reply_path(const session *self, cairn_entity entity);

void session_stop_undo(session *self);

#endif
