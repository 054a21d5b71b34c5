/* What the merge rules promise of a set of edits, worked out from the edits alone.
 *
 * It shares nothing with the library's fold: it asks only which edit had seen which. */
#ifndef CAIRN_TESTS_PEERS_MODEL_H
#define CAIRN_TESTS_PEERS_MODEL_H

#include "support/support.h"

#include "cairn/ecs.h"
#include "cairn/merge.h"

enum {
    MAX_CHANGES = 64,
    MAX_EDITS = 1024,
    MAX_THINGS = 64,
    MAX_LETTERS = 256,
    FIRST_LETTER = 0x4e00, /* Each that is typed is new, and takes three bytes. */
    TAG_COUNT = 2,
    ITEM_COUNT = 3,
    NAME_COUNT = 6,
    NO_THING = -1
};

/* The types of the world, as C sees them. Later layouts of Stats only add members. */
typedef struct stats {
    int32_t kept;
    int32_t latest;
    int32_t count;
} stats;

typedef enum edit_kind {
    EDIT_KEPT,    /* value */
    EDIT_LATEST,  /* value */
    EDIT_COUNT,   /* value: the difference */
    EDIT_MOOD,    /* value, or zero to remove the component */
    EDIT_TAG,     /* key: the tag; value: whether it is added */
    EDIT_ITEM,    /* key: the element of a set; value: the same */
    EDIT_LETTER,  /* key: the letter; value: the same */
    EDIT_NAME,    /* value: the name's number */
    EDIT_PARENT,  /* value: a thing, or NO_THING for the level */
    EDIT_OWNER,   /* value: a thing, the target of an exclusive relationship */
    EDIT_LINK,    /* value: a thing, in a member */
    EDIT_REORDER, /* The rules promise only that the child is kept. */
    EDIT_CREATE,
    EDIT_DELETE,
    EDIT_LAYOUT,
    EDIT_KIND_COUNT
} edit_kind;

typedef uint64_t change_set; /* A bit for each change. */

typedef struct model_change {
    change_set seen;
    uint64_t clock;
    unsigned actor;
    int grants;  /* The peer that it gives a grant, or zero. */
    int revokes; /* The same for taking one. */
} model_change;

typedef struct edit {
    size_t change;
    edit_kind kind;
    int thing;
    int key;
    int value;
    /* For a letter that is added: those before and after it then, or zero. */
    int neighbours[2];
    bool is_add; /* For a mood: the entity had none. */
} edit;

typedef struct model {
    uint64_t seed;
    model_change changes[MAX_CHANGES];
    size_t change_count;
    edit edits[MAX_EDITS];
    size_t edit_count;
    cairn_id things[MAX_THINGS];
    int thing_count;
} model;

extern const char *const tag_names[TAG_COUNT];
extern const char *const thing_names[NAME_COUNT];

static inline bool has_change(change_set set, size_t change) {
    return set >> change & 1;
}

/* Prints what was done to a thing, by which change, to explain a failure. */
void model_print(const model *self, int thing);

/* Zero if the world lacks it. */
cairn_entity model_find(const model *self, cairn_world *world, int thing);

/* The letters of an entity's text, and how many. */
size_t letters_of(cairn_world *world, cairn_entity entity, int letters[MAX_LETTERS]);

/* Fails the test if the world, which has every change, lacks an edit that the rules keep, or has
 * one that they drop. */
void model_check(const model *self, cairn_world *world, const cairn_conflicts *conflicts);

#endif
