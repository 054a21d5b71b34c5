/* What a snapshot of a world would hold, as a tree in an order that depends only on that.
 *
 * Nodes are numbered depth first, so a subtree is a range of numbers. Node zero stands for the
 * root, and for no entity. Failure is sticky: the first one stays in `status`. */
#ifndef CAIRN_SCRIPT_WRITE_MODEL_H
#define CAIRN_SCRIPT_WRITE_MODEL_H

#include "base/index.h"
#include "host/access.h"
#include "schema/codec.h"

/* As in docs/format.md. Each holds more of its entity than the one before. */
typedef enum cairn_model_role {
    CAIRN_MODEL_UNUSED,
    CAIRN_MODEL_OUTSIDE,
    CAIRN_MODEL_DEFINITION,
    CAIRN_MODEL_CONTENT
} cairn_model_role;

/* In the order that a script lists them. */
typedef enum cairn_model_section {
    CAIRN_MODEL_TAG,
    CAIRN_MODEL_BASE,
    CAIRN_MODEL_PAIR,
    CAIRN_MODEL_COMPONENT,
    CAIRN_MODEL_OVERRIDE,
    CAIRN_MODEL_OFF
} cairn_model_section;

/* The built-in entities that bear on how a world is written. */
typedef enum cairn_model_word {
    CAIRN_MODEL_CORE,
    CAIRN_MODEL_META,
    CAIRN_MODEL_SYNC_MODULE,
    CAIRN_MODEL_IS_A,
    CAIRN_MODEL_PREFAB,
    CAIRN_MODEL_ORDERED,
    CAIRN_MODEL_SLOT_OF,
    CAIRN_MODEL_ONE_OF,
    CAIRN_MODEL_EXPORTED,
    CAIRN_MODEL_MERGE,
    CAIRN_MODEL_SYNC,
    CAIRN_MODEL_EPHEMERAL,
    CAIRN_MODEL_WORD_COUNT
} cairn_model_word;

typedef struct cairn_model_part {
    cairn_model_section section;
    uint32_t first;
    uint32_t second;
    uint32_t type;
    const void *value;
    /* In the model's `references`: all the nodes that the part names, in its value too. */
    size_t first_reference;
    size_t reference_end;
} cairn_model_part;

typedef struct cairn_model_node {
    cairn_entity entity;
    cairn_id id;
    const char *name;
    const cairn_layout *layout; /* NULL for an entity that is only outside. */
    const cairn_codec *codec;   /* If any part has a value of this type. */
    size_t first_part;
    uint32_t part_count;
    uint32_t parent;
    uint32_t end;    /* One past the last node below. */
    uint32_t anchor; /* The nearest unnamed node at or above this one. */
    uint16_t depth;  /* One for a root entity. */
    uint8_t role;
    bool is_built_in : 1;
    bool is_prefab : 1;
    bool is_ordered : 1;  /* It has the tag OrderedChildren. */
    bool keeps_place : 1; /* Its place among its siblings is content. */
    bool has_bases : 1;
    bool is_examined : 1; /* The next field is filled in. */
    bool is_ephemeral : 1;
} cairn_model_node;

/* A name that is taken below a node: by a child, or by a member or constant of its layout. */
typedef struct cairn_model_name {
    const char *name;
    uint32_t parent;
    uint32_t node; /* Zero if it is only in the layout. */
    bool is_field;
} cairn_model_name;

typedef struct cairn_model {
    cairn_host host;
    cairn_error *error;
    cairn_status status;
    cairn_arena codecs;
    cairn_entity words[CAIRN_MODEL_WORD_COUNT];

    CAIRN_ARRAY(cairn_model_node) nodes;
    CAIRN_ARRAY(cairn_model_part) parts;
    CAIRN_ARRAY(uint32_t) references;
    CAIRN_ARRAY(cairn_model_name) names;
    cairn_index nodes_by_entity;
    cairn_index nodes_by_id;
    cairn_index names_by_place;
} cairn_model;

/* Fills in a zeroed model, which lasts until the world changes. Free it even if this fails. */
cairn_status cairn_model_build(cairn_model *model, const cairn_host *host,
                               const cairn_selection *selection, cairn_error *error);
void cairn_model_free(cairn_model *model);

/* The second half of cairn_model_build: drops the unused nodes and numbers the others. */
cairn_status cairn_model_arrange(cairn_model *model);

/* These keep the first failure, and return whether all is well so far. */
bool cairn_model_check(cairn_model *model, cairn_status status);
bool cairn_model_got_memory(cairn_model *model, bool got);

#define CAIRN_MODEL_PUSH(model, array, ...)                                                        \
    cairn_model_got_memory((model), CAIRN_PUSH(&(model)->host.allocator, array, __VA_ARGS__))

/* These give zero or NULL where there is none. */
uint32_t cairn_model_find_entity(const cairn_model *model, cairn_entity entity);
uint32_t cairn_model_find_id(const cairn_model *model, const cairn_id *id);
const cairn_model_name *cairn_model_find_name(const cairn_model *model, uint32_t parent,
                                              cairn_bytes name);
const cairn_model_part *cairn_model_find_part(const cairn_model *model, uint32_t owner,
                                              cairn_model_part wanted);

bool cairn_model_has_tag(const cairn_model *model, uint32_t node, cairn_model_word tag);

/* Appends a part's value in DAG-CBOR. `env` may be NULL, or say which references to keep. */
void cairn_model_encode(cairn_model *model, uint32_t owner, const cairn_model_part *part,
                        const cairn_codec_env *env, cairn_buffer *out);

static inline cairn_model_node *cairn_model_at(const cairn_model *model, uint32_t node) {
    return &model->nodes.items[node];
}

static inline const cairn_model_part *cairn_model_part_at(const cairn_model *model, uint32_t node,
                                                          size_t index) {
    return &model->parts.items[cairn_model_at(model, node)->first_part + index];
}

static inline bool cairn_model_is(const cairn_model *model, uint32_t node, cairn_model_word word) {
    return node && cairn_model_at(model, node)->entity == model->words[word];
}

/* Whether `inner` is `outer` or lies below it. */
static inline bool cairn_model_contains(const cairn_model *model, uint32_t outer, uint32_t inner) {
    return outer <= inner && inner < cairn_model_at(model, outer)->end;
}

#define CAIRN_EACH_CHILD(model, child, parent)                                                     \
    for (uint32_t child = (parent) + 1; (child) < cairn_model_at((model), (parent))->end;          \
         (child) = cairn_model_at((model), (child))->end)

#endif
