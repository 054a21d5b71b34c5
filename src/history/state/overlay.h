/* A state that is being edited: the entities that have been asked for, over one that is stored.
 *
 * Editing is literal, and may leave what no snapshot can hold: a child of a deleted parent, a
 * cycle, two siblings with one name. Settling repairs that, and each repair is a conflict. An
 * entity that is deleted, or no longer shows its parts, is only hidden, so that a repair can bring
 * it back.
 *
 *     overlay.c   loading and editing      repair.c       settling
 *     convert.c   values to new layouts    references.c   definitions and outside entities
 *     write.c     the new state */
#ifndef CAIRN_HISTORY_STATE_OVERLAY_H
#define CAIRN_HISTORY_STATE_OVERLAY_H

#include "history/state/clash.h"
#include "history/state/outline.h"
#include "schema/migration/converter.h"

/* What settling has to look at, in the order in which it does. */
typedef enum cairn_doubt {
    CAIRN_DOUBT_CYCLE = 1 << 0,
    CAIRN_DOUBT_LAYOUTS = 1 << 1,
    CAIRN_DOUBT_PARTS = 1 << 2,
    CAIRN_DOUBT_REFERENCES = 1 << 3,
    CAIRN_DOUBT_NAME = 1 << 4,
    CAIRN_DOUBT_ORDER = 1 << 5
} cairn_doubt;

typedef struct cairn_overlay_entity cairn_overlay_entity;

typedef struct cairn_kin {
    cairn_overlay_entity *child;
    struct cairn_kin *next;
} cairn_kin;

typedef struct cairn_new_pair {
    cairn_id first;
    cairn_id second;
    struct cairn_new_pair *next;
} cairn_new_pair;

struct cairn_overlay_entity {
    cairn_id id;
    cairn_facts facts;
    cairn_overlay_entity *parent; /* The overlay's `root` if it has none. */
    uint32_t needs[CAIRN_NEED_COUNT];
    uint32_t number;

    /* As it is stored. */
    cairn_standing stored_standing;
    cairn_outline_entry stored;
    const cairn_digest *stored_block; /* NULL unless it is content. */
    cairn_overlay_entity *stored_parent;
    const cairn_stored_layout *stored_layout;
    cairn_bytes stored_children;
    cairn_tree *children;

    /* While it is hidden. */
    cairn_standing last_standing; /* Before it was absent. */
    cairn_standing last_shown;    /* While it showed its parts. */
    uint32_t hidden_by;

    /* Once `has_order` is set, these replace `facts.order`. Both are ids, end to end. */
    cairn_bytes wanted_order; /* It may list what is no child, and lack what is. */
    cairn_bytes order;
    cairn_kin *kin; /* The entities of the overlay that have been its children. */

    /* Since the overlay was last settled. */
    cairn_overlay_entity *moved_from;
    cairn_new_pair *new_pairs; /* Those that it has gained, or shows again. */
    uint8_t doubts;
    bool has_order;
    bool is_queued;
    bool is_changed;
    bool is_reference; /* It is in the overlay's list of those. */
    bool is_defined;

    /* For whichever pass is under way. */
    uint32_t visit;
    uint32_t tally;
    cairn_overlay_entity *next;
    cairn_digest digest;

    struct cairn_fold_notes *notes; /* The fold's. */
};

typedef CAIRN_ARRAY(cairn_overlay_entity *) cairn_overlay_entities;

/* It points into itself, so it stays where it was opened. */
typedef struct cairn_overlay {
    cairn_space *space;
    cairn_arena arena;
    cairn_state base;
    cairn_root_block root_block;
    cairn_tree *outline;
    cairn_overlay_entity
        root; /* The parent of the root entities, and any entity after a failure. */
    cairn_overlay_entities all;
    cairn_index by_id;
    cairn_index by_name; /* Those that have been placed, and the references. Entries go stale. */
    cairn_overlay_entities references; /* Those that have, had or may need a reference block. */
    cairn_overlay_entities doubted;
    unsigned doubts;
    uint32_t visit;
    bool has_loaded_references;
    bool rewrites_references;

    /* An overlay that needs a conflict fails with this status, unless it is CAIRN_OK. With
     * CAIRN_ERROR_FORMAT, so does one that needs any repair. */
    cairn_status refusal;
    uint32_t change;        /* The number, in a fold, of the change that is being applied. */
    unsigned kinds_flagged; /* A bit for each kind of conflict that it has made. */
    void (*on_revived)(void *context, cairn_overlay_entity *entity);
    void *context;

    const cairn_migrations *migrations;
    struct cairn_conversions_made *conversions;
} cairn_overlay;

/* ---- overlay.c ---- */

void cairn_overlay_open(cairn_overlay *overlay, cairn_space *space, const cairn_state *base);
void cairn_overlay_close(cairn_overlay *overlay);

/* Never NULL: an id that the state lacks gives an entity that is absent, and none gives `root`. */
cairn_overlay_entity *cairn_overlay_get(cairn_overlay *overlay, const cairn_id *id);

/* Whether it pays to say in advance which entities will be asked for. */
static inline bool cairn_overlay_is_large(const cairn_overlay *overlay) {
    return overlay->base.size > 20000;
}

/* Says so of up to CAIRN_MAX_FORESEEN, in order to have their blocks in the cache by then. */
void cairn_overlay_foresee(cairn_overlay *overlay, const cairn_id *ids, size_t count);

/* NULL unless it has been asked for. */
cairn_overlay_entity *cairn_overlay_peek(const cairn_overlay *overlay, const cairn_id *id);

/* The entity other than `except`, which may be NULL, that has this place. NULL if there is none. */
cairn_overlay_entity *cairn_overlay_find_child(cairn_overlay *overlay, cairn_overlay_entity *parent,
                                               cairn_bytes name,
                                               const cairn_overlay_entity *except);

void cairn_overlay_load_references(cairn_overlay *overlay);
void cairn_overlay_load_all(cairn_overlay *overlay);

/* Visits the ids of the content that is stored under a parent. */
void cairn_overlay_visit_stored_children(cairn_overlay *overlay, cairn_overlay_entity *parent,
                                         void (*visit)(void *context, const cairn_id *id),
                                         void *context);

/* Gives the tree that lists the content with this place, or did if `as_stored`, and its key there,
 * which is in the space's scratch. */
cairn_tree *cairn_overlay_listing(cairn_overlay *overlay, cairn_overlay_entity *parent,
                                  cairn_bytes name, const cairn_id *id, bool as_stored,
                                  cairn_bytes *key);

static inline bool cairn_overlay_is_content(const cairn_overlay_entity *entity) {
    return entity->facts.standing == CAIRN_STANDING_CONTENT;
}

static inline bool cairn_overlay_shows_parts(const cairn_overlay_entity *entity) {
    return cairn_standing_shows_parts(entity->facts.standing);
}

/* The ids of its order, end to end. */
cairn_bytes cairn_overlay_order(cairn_overlay *overlay, cairn_overlay_entity *entity);

void cairn_overlay_write_path(cairn_overlay *overlay, const cairn_overlay_entity *entity,
                              cairn_buffer *path);

/* Fails, naming the entity. */
CAIRN_COLD void cairn_overlay_fail(cairn_overlay *overlay, const cairn_overlay_entity *entity,
                                   cairn_status status, const char *cause);

/* `entity` may be NULL for a doubt that is about them all. */
void cairn_overlay_doubt(cairn_overlay *overlay, cairn_overlay_entity *entity, unsigned doubts);

/* These keep what they are given, which must last as the overlay does. */
void cairn_overlay_set_standing(cairn_overlay *overlay, cairn_overlay_entity *entity,
                                cairn_standing standing);
void cairn_overlay_set_parent(cairn_overlay *overlay, cairn_overlay_entity *entity,
                              const cairn_id *parent);
void cairn_overlay_set_name(cairn_overlay *overlay, cairn_overlay_entity *entity, cairn_bytes name);
void cairn_overlay_set_layout(cairn_overlay *overlay, cairn_overlay_entity *entity,
                              const cairn_stored_layout *layout);
void cairn_overlay_set_order(cairn_overlay *overlay, cairn_overlay_entity *entity, cairn_bytes ids);
void cairn_overlay_put_part(cairn_overlay *overlay, cairn_overlay_entity *entity,
                            cairn_diff_part part);
void cairn_overlay_remove_part(cairn_overlay *overlay, cairn_overlay_entity *entity,
                               cairn_diff_part key);
void cairn_overlay_put_conflict(cairn_overlay *overlay, cairn_overlay_entity *entity,
                                cairn_clash_entry entry);
void cairn_overlay_remove_conflict(cairn_overlay *overlay, cairn_overlay_entity *entity,
                                   cairn_bytes entry);

/* Forgets what a hidden entity showed. */
void cairn_overlay_clear(cairn_overlay_entity *entity);

/* Gives an entity all of these facts but the order. */
void cairn_overlay_assign(cairn_overlay *overlay, cairn_overlay_entity *entity,
                          const cairn_facts *facts);

/* Adds a conflict that the change `loser` lost, or refuses to. */
void cairn_overlay_flag(cairn_overlay *overlay, cairn_overlay_entity *entity,
                        const cairn_clash *clash, uint32_t loser);

/* ---- convert.c ---- */

/* Gives a part another layout, which may be NULL. False if its value does not convert. */
bool cairn_overlay_convert(cairn_overlay *overlay, cairn_diff_part *part,
                           const cairn_stored_layout *layout);

/* The layout that a part must have. */
const cairn_stored_layout *cairn_overlay_layout_for(cairn_overlay *overlay,
                                                    const cairn_diff_part *part);

/* Call it whenever the migrations have changed. */
void cairn_overlay_forget_conversions(cairn_overlay *overlay);

/* Gives the id that a layout, or one nested in it, is to have. None makes it anonymous. */
typedef cairn_id cairn_layout_id_fn(void *context, const cairn_layout *layout);

/* The layout with those ids. NULL on failure. */
const cairn_stored_layout *cairn_overlay_relabel(cairn_overlay *overlay,
                                                 const cairn_stored_layout *layout,
                                                 cairn_layout_id_fn *new_id, void *context);

/* ---- references.c ---- */

/* Gives each entity that is not content the standing that the format demands. */
void cairn_overlay_settle_references(cairn_overlay *overlay);

/* Makes a hidden entity what it last was, as far as it must be to have this standing. */
void cairn_overlay_revive(cairn_overlay *overlay, cairn_overlay_entity *entity,
                          cairn_standing needed);

/* ---- repair.c ---- */

void cairn_overlay_settle(cairn_overlay *overlay);

/* ---- write.c ---- */

/* Settles the overlay and writes its blocks. It can then only be closed. */
cairn_state cairn_overlay_write(cairn_overlay *overlay);

#endif
