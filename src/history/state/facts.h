/* All that a root says of one entity, but for its children. */
#ifndef CAIRN_HISTORY_STATE_FACTS_H
#define CAIRN_HISTORY_STATE_FACTS_H

#include "history/state/encoded.h"
#include "history/state/space.h"

/* From the least that a root can say to the most. The values are those of the change format. */
typedef enum cairn_standing {
    CAIRN_STANDING_ABSENT,
    CAIRN_STANDING_OUTSIDE,
    CAIRN_STANDING_DEFINITION,
    CAIRN_STANDING_CONTENT
} cairn_standing;

static inline bool cairn_standing_shows_parts(cairn_standing standing) {
    return standing >= CAIRN_STANDING_DEFINITION;
}

/* One entry of sync.Conflicts. */
typedef struct cairn_clash_entry {
    cairn_bytes bytes;
    uint32_t loser; /* If the fold under way made it, the change that lost. Otherwise zero. */
} cairn_clash_entry;

typedef struct cairn_facts {
    cairn_standing standing;
    cairn_id parent;
    cairn_bytes name;
    const cairn_stored_layout *layout;
    CAIRN_ARRAY(cairn_diff_part) parts;       /* By key. sync.Conflicts is not among them. */
    CAIRN_ARRAY(cairn_clash_entry) conflicts; /* In byte order. */
    cairn_bytes order;                        /* Encoded. */
} cairn_facts;

/* Reads all but the standing and the parent. The arrays are made in the arena. */
void cairn_facts_read(cairn_space *space, cairn_arena *arena, const cairn_entity_block *block,
                      cairn_facts *facts);

/* A copy with arrays of its own. */
cairn_facts cairn_facts_copy(cairn_space *space, cairn_arena *arena, const cairn_facts *facts);

/* Whether they are the same but for their parts. */
bool cairn_facts_are_alike(const cairn_facts *a, const cairn_facts *b);

/* Replaces the contents of `room` with the sections, and points the block at them. */
void cairn_facts_write_sections(cairn_space *space, const cairn_facts *facts, cairn_buffer *room,
                                cairn_entity_block *block);

/* The ids of an encoded order, end to end. */
cairn_bytes cairn_facts_read_order(cairn_space *space, cairn_arena *arena, cairn_bytes order);

/* ---- Parts ---- */

int cairn_part_compare_keys(const cairn_diff_part *a, const cairn_diff_part *b);

/* Whether two parts with one key are the same. Either may be NULL. */
static inline bool cairn_part_same(const cairn_diff_part *a, const cairn_diff_part *b) {
    return a && b ? a->layout == b->layout &&
                        (a->value.data == b->value.data ? a->value.size == b->value.size
                                                        : cairn_bytes_equal(a->value, b->value))
                  : a == b;
}

static inline bool cairn_part_is_pair(const cairn_diff_part *part) {
    return !cairn_id_is_none(&part->second);
}

/* The entity whose layout the part must have: its type, or the tag itself. Otherwise NULL. */
const cairn_id *cairn_part_type_id(const cairn_diff_part *part);

/* The place of the first part whose key is not below that of `key`. */
size_t cairn_facts_seek(const cairn_facts *facts, const cairn_diff_part *key);

/* NULL if there is none with that key. */
cairn_diff_part *cairn_facts_find(const cairn_facts *facts, const cairn_diff_part *key);

static inline bool cairn_facts_have_tag(const cairn_facts *facts, const cairn_id *tag) {
    return cairn_facts_find(facts, &(cairn_diff_part){.first = *tag}) != NULL;
}

/* Goes through the parts that differ. Start from the first two fields. */
typedef struct cairn_part_changes {
    const cairn_facts *earlier;
    const cairn_facts *later;
    size_t next[2];
    const cairn_diff_part *before; /* Each is NULL on a side that lacks the part. */
    const cairn_diff_part *after;
    const cairn_diff_part *key; /* One of those that is not. */
} cairn_part_changes;

bool cairn_part_changes_next(cairn_part_changes *changes);

/* Maps the ids in a part's key and value. False if the part goes with one of them. */
bool cairn_part_map_ids(cairn_space *space, cairn_arena *arena, cairn_id_mapping mapping,
                        cairn_diff_part *part);

/* ---- Conflicts ---- */

/* Gives the place that an entry has or would have. True if it is there. */
bool cairn_facts_seek_conflict(const cairn_facts *facts, cairn_bytes entry, size_t *at);

static inline bool cairn_facts_have_conflict(const cairn_facts *facts, cairn_bytes entry) {
    size_t at;
    return cairn_facts_seek_conflict(facts, entry, &at);
}

/* ---- What an entity needs of others ---- */

typedef enum cairn_need {
    CAIRN_NEED_MENTION, /* It must be in the snapshot. */
    CAIRN_NEED_USE,     /* It must be among the definitions. */
    CAIRN_NEED_LAYOUT,  /* It must also keep its layout, or stay without one. */
    CAIRN_NEED_COUNT
} cairn_need;

typedef struct cairn_need_visitor {
    void (*visit)(void *context, const cairn_id *id, cairn_need need);
    void *context;
} cairn_need_visitor;

/* A type or a prefab uses itself. */
void cairn_part_visit_needs(cairn_space *space, const cairn_id *owner, const cairn_diff_part *part,
                            cairn_need_visitor visitor);
void cairn_layout_visit_needs(const cairn_stored_layout *layout, cairn_need_visitor visitor);

/* Those of its parent, layout, parts and conflicts. */
void cairn_facts_visit_needs(cairn_space *space, const cairn_id *owner, const cairn_facts *facts,
                             cairn_need_visitor visitor);

#endif
