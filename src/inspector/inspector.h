/* The data of an inspector, and of the request that it is answering. */
#ifndef CAIRN_INSPECTOR_INSPECTOR_H
#define CAIRN_INSPECTOR_INSPECTOR_H

#include "cairn/diff.h"
#include "cairn/tracker.h"
#include "host/access.h"
#include "inspector/parameters.h"
#include "inspector/reply.h"

/* The last list of entities, so that paging through it does not work it out again. */
typedef struct cairn_listing {
    cairn_buffer key; /* All that it was worked out from. Empty if there is none. */
    cairn_entity_list entities;
    CAIRN_ARRAY(uint16_t) depths; /* For a tree. */
} cairn_listing;

/* Where the blocks of versions are. `all` reads each store in turn, and writes to `passing`. */
typedef struct cairn_shelves {
    cairn_store all;
    cairn_store *kept;
    cairn_store *passing; /* Those of roots that were only looked at. NULL until one is. */
    size_t passing_size;
    bool has_world;    /* They have the blocks of the tracker's last root. */
    size_t first_size; /* The passing size when they came to. */
} cairn_shelves;

/* Which side's value a merge left live at a conflict. */
typedef struct cairn_merge_note {
    cairn_id id;
    cairn_conflict_kind kind;
    const char *part;
    const char *member;
    cairn_merge_side live;
} cairn_merge_note;

/* The last merge that was put in the world. */
typedef struct cairn_last_merge {
    cairn_arena arena;
    CAIRN_ARRAY(cairn_merge_note) notes;
    cairn_diff *sides[2]; /* From the base to ours and to theirs. NULL if there was no merge. */
} cairn_last_merge;

struct cairn_inspector {
    cairn_host host;
    cairn_inspector_desc desc; /* Its text is in the arena, and its arrays are those below. */
    cairn_arena arena;

    cairn_watch *watch;
    uint64_t revision;  /* Goes up when anything may have changed, */
    uint64_t structure; /* and this when more than values may have. */
    cairn_listing listing;
    uint64_t gesture; /* Not zero while the bus has a group open for a drag. */

    cairn_tracker *tracker;
    cairn_shelves shelves;
    CAIRN_ARRAY(cairn_inspector_version) versions;
    bool has_baseline;
    cairn_cid baseline; /* The root when it was last saved, or else first compared or edited. */
    cairn_world *past;  /* The last version that was looked into. */
    cairn_cid past_root;
    cairn_last_merge merge;

    cairn_arena script_arena;
    cairn_inspector_script *scripts; /* As last applied. */
};

typedef struct cairn_ask {
    cairn_inspector *inspector;
    const cairn_host *host; /* The live world, or the version that was asked for. */
    cairn_parameters given;
    bool is_trusted;
    cairn_arena arena; /* It lasts for the request. */
    cairn_buffer *out; /* Within the object that is the answer. */
    cairn_error *error;
} cairn_ask;

typedef cairn_status cairn_route_fn(cairn_ask *ask);

/* Brings `revision` and `structure` up to date. */
cairn_status cairn_inspector_catch_up(cairn_inspector *inspector, cairn_error *error);

typedef struct cairn_page {
    size_t start;
    size_t end;
} cairn_page;

/* The part of `count` items that `offset` and `limit` ask for. */
cairn_page cairn_ask_page_within(const cairn_ask *ask, size_t count);

/* The same, after writing the count as `total`. */
static inline cairn_page cairn_ask_page(const cairn_ask *ask, size_t count) {
    cairn_reply_number(ask->out, "total", count);
    return cairn_ask_page_within(ask, count);
}

#endif
