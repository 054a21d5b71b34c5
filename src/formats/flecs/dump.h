/* A dump: one file of Flecs's JSON on its way into a host.
 *
 * The file is first gathered into nodes, one for each entity that it lists or mentions. Then the
 * entities are made, the types are declared, the parts are written and the ids are settled. */
#ifndef CAIRN_FORMATS_FLECS_DUMP_H
#define CAIRN_FORMATS_FLECS_DUMP_H

#include "base/index.h"
#include "cairn/flecs_json.h"
#include "formats/loose/infer.h"
#include "host/access.h"
#include "ipld/sha256.h"
#include "schema/codec.h"
#include "snapshot/rules.h"

/* The entities whose meaning the reader knows. */
typedef enum cairn_dump_word {
    CAIRN_DUMP_NO_WORD,

    /* As parts, these are Flecs's bookkeeping or describe a type. */
    CAIRN_DUMP_CHILD_OF,
    CAIRN_DUMP_PARENT,
    CAIRN_DUMP_PARENT_DEPTH,
    CAIRN_DUMP_TREE_SPAWNER,
    CAIRN_DUMP_IDENTIFIER,
    CAIRN_DUMP_POLY,
    CAIRN_DUMP_SCRIPT,
    CAIRN_DUMP_TEMPLATE,
    CAIRN_DUMP_FUNCTION,
    CAIRN_DUMP_METHOD,
    CAIRN_DUMP_SERIALIZER,
    CAIRN_DUMP_TYPE,
    CAIRN_DUMP_PRIMITIVE,
    CAIRN_DUMP_STRUCT,
    CAIRN_DUMP_MEMBER,
    CAIRN_DUMP_ENUM,
    CAIRN_DUMP_BITMASK,
    CAIRN_DUMP_CONSTANT,
    CAIRN_DUMP_CONSTANTS,
    CAIRN_DUMP_ARRAY,
    CAIRN_DUMP_VECTOR,
    CAIRN_DUMP_MAP,
    CAIRN_DUMP_OPAQUE,
    CAIRN_DUMP_STABLE_ID,
    CAIRN_DUMP_LAST_BOOKKEEPING = CAIRN_DUMP_STABLE_ID,

    CAIRN_DUMP_COMPONENT,
    CAIRN_DUMP_EXPORTED,
    CAIRN_DUMP_RANGES,
    CAIRN_DUMP_DESCRIPTION,
    CAIRN_DUMP_IS_A,
    CAIRN_DUMP_PREFAB,
    CAIRN_DUMP_MODULE,
    CAIRN_DUMP_ORDERED,
    CAIRN_DUMP_SLOT_OF,
    CAIRN_DUMP_SPARSE,
    CAIRN_DUMP_DONT_FRAGMENT,
    CAIRN_DUMP_EXCLUSIVE,
    CAIRN_DUMP_ONE_OF,
    CAIRN_DUMP_PAIR_IS_TAG,
    CAIRN_DUMP_SINGLETON,
    CAIRN_DUMP_WITH,
    CAIRN_DUMP_OVERRIDE,
    CAIRN_DUMP_WORD_COUNT
} cairn_dump_word;

typedef struct cairn_dump_node cairn_dump_node;

typedef struct cairn_dump_part {
    cairn_dump_node *owner;
    cairn_dump_node *first;
    cairn_dump_node *second;
    cairn_mark mark;
    const cairn_loose *value; /* NULL for a tag. It is null where the file gives none. */
    cairn_dump_node *type;    /* The end that has the value, once the types are chosen. */
    struct cairn_dump_part *next;
} cairn_dump_part;

/* A type, as far as it has been worked out. */
typedef struct cairn_dump_type {
    const cairn_loose *schema; /* Its `type_info`. */
    cairn_layout *outline;     /* The schema as a layout. */
    cairn_guess guess;
    const cairn_layout *reflected;
    bool is_visited; /* Its reflection has been read, or is being read. */
    bool is_decided;
    bool has_warned;
    const cairn_layout *layout; /* The world's, once the next two are compiled. */
    const cairn_codec *codec;
    const cairn_validation *validation;
} cairn_dump_type;

struct cairn_dump_node {
    cairn_dump_node *parent;
    cairn_bytes name;  /* With a terminator. Empty if it is unnamed. */
    cairn_bytes label; /* Its doc name, which stands for it where paths are short. */
    uint64_t number;   /* Flecs's id, or zero if that is not known. */
    uint32_t line;
    cairn_entity entity; /* Zero until the world has it. */

    cairn_dump_word word;
    uint64_t words; /* A bit for each word that is the first entity of one of its parts. */
    cairn_dump_part *first_part;
    cairn_dump_part *last_part;
    cairn_dump_type *type; /* NULL unless it is a component. */

    /* The listed children, in the order that Flecs made them. */
    cairn_dump_node *first_child;
    cairn_dump_node *next;

    bool is_listed;    /* The file has it as a result, not just by its path. */
    bool is_built_in;  /* It is, or lies in, one of Flecs's own modules. */
    bool is_hidden;    /* A system, an observer, a function or the like, or below one. */
    bool was_in_world; /* Before the load. */
    bool was_type;
    bool is_unsettled; /* Its id waits for the digests. */
    bool is_digested;
    cairn_dump_node *original; /* The prefab's child that it seems to be a copy of. */
    cairn_digest digest;
};

typedef CAIRN_ARRAY(cairn_dump_node *) cairn_dump_nodes;

/* The ways of looking for an entity that the file names without its path. */
typedef enum cairn_dump_naming {
    CAIRN_DUMP_FULL_PATHS,
    CAIRN_DUMP_MAYBE_SHORT, /* Only the types that the world has. */
    CAIRN_DUMP_SHORT
} cairn_dump_naming;

typedef struct cairn_dump {
    cairn_host host;
    cairn_judge judge;
    cairn_flecs_json_desc desc;
    const char *file;
    cairn_error *error;
    cairn_arena arena;
    cairn_buffer text;
    cairn_buffer mended; /* The file, if it had to be changed to be JSON. */

    cairn_dump_nodes nodes;
    cairn_index nodes_by_key;
    cairn_dump_node *words[CAIRN_DUMP_WORD_COUNT];
    cairn_dump_nodes listed; /* In the end, in the order that Flecs made them. */
    CAIRN_ARRAY(cairn_dump_part *) parts;
    cairn_index parts_by_key;

    cairn_dump_naming naming;
    cairn_index nodes_by_name; /* Empty until a short name is looked for. */
    bool has_warned_of_toggles;
    size_t nesting; /* Of the types whose reflection is being read. */
} cairn_dump;

static inline bool cairn_dump_has(const cairn_dump_node *node, cairn_dump_word word) {
    return node->words >> word & 1;
}

static inline bool cairn_dump_is_template(const cairn_dump_node *node) {
    return cairn_dump_has(node, CAIRN_DUMP_SCRIPT) && cairn_dump_has(node, CAIRN_DUMP_COMPONENT);
}

/* The items of a list or a map, and zero for anything else. */
static inline size_t cairn_dump_count(const cairn_loose *value) {
    return value->kind == CAIRN_LOOSE_LIST || value->kind == CAIRN_LOOSE_MAP ? value->as.list.count
                                                                             : 0;
}

/* ---- nodes.c ---- */

/* Makes the nodes of the words. */
cairn_status cairn_dump_start(cairn_dump *self);

/* `step` is a name, or '#' and a number. */
cairn_status cairn_dump_child(cairn_dump *self, cairn_dump_node *parent, cairn_bytes step,
                              cairn_dump_node **node);

/* NULL if there is none. */
cairn_dump_node *cairn_dump_look_up(const cairn_dump *self, cairn_dump_node *parent,
                                    cairn_bytes name);

/* The node at a path as Flecs spells it, which is made if need be. NULL for "#0". */
cairn_status cairn_dump_find(cairn_dump *self, cairn_bytes path, cairn_dump_node **node);
cairn_status cairn_dump_find_value(cairn_dump *self, const cairn_loose *path,
                                   cairn_dump_node **node);

/* Whether the file lists, or the world has, an entity at the path. It makes no node. */
bool cairn_dump_knows(cairn_dump *self, cairn_bytes path);

/* Gives a node to every named entity that the world has. */
cairn_status cairn_dump_add_world(cairn_dump *self);

/* Makes the node a component. */
cairn_status cairn_dump_add_type(cairn_dump *self, cairn_dump_node *node);

/* Adds what is known of the place to an error, and returns `status`. `part` may be NULL. */
cairn_status cairn_dump_blame(cairn_dump *self, cairn_error *error, cairn_status status,
                              const cairn_dump_node *node, const cairn_dump_part *part);

/* Tells the caller of a warning, whose cause has been set. `type` may be NULL. */
void cairn_dump_warn(cairn_dump *self, cairn_error *warning, const cairn_dump_node *type);

/* ---- labels.c ---- */

/* Looks at one tag, relationship or component of the file to see how it spells them. */
void cairn_dump_note_naming(cairn_dump *self, cairn_bytes label);

/* As cairn_dump_find, for an end of a part. `within` is its relationship, or NULL. */
cairn_status cairn_dump_find_end(cairn_dump *self, cairn_bytes label, const cairn_dump_node *within,
                                 cairn_dump_node **node);

/* Reads "Path", "(Path,Path)" or either after a flag. `first` is left NULL for what is no part. */
cairn_status cairn_dump_read_label(cairn_dump *self, cairn_bytes label, cairn_dump_part *part);

/* ---- records.c and fields.c ---- */

/* Gathers the nodes and their parts from the whole file. */
cairn_status cairn_dump_gather(cairn_dump *self, const cairn_loose *file);

cairn_status cairn_dump_list(cairn_dump *self, cairn_dump_node *node, uint32_t line);

/* A part that the owner has already is only given the value. */
cairn_status cairn_dump_add_part(cairn_dump *self, cairn_dump_part part);

/* The value of the node's component, which is ABSENT if it has none. */
const cairn_loose *cairn_dump_value(const cairn_dump_node *node, cairn_dump_word word);

/* Fails unless the value is of that kind or ABSENT. */
cairn_status cairn_dump_expect(cairn_dump *self, const cairn_loose *value, cairn_loose_kind kind);

/* Gathers the `fields` of a query's results. `owners` has the node of each result, or NULL. */
cairn_status cairn_dump_gather_fields(cairn_dump *self, const cairn_loose *file,
                                      const cairn_loose *results, cairn_dump_node *const *owners);

/* ---- entities.c ---- */

/* Makes the listed entities that are content, and tells those that are not. */
cairn_status cairn_dump_make_entities(cairn_dump *self);

/* Gives the node an entity, which is a placeholder unless the node is content. */
cairn_status cairn_dump_ensure(cairn_dump *self, cairn_dump_node *node);

static inline bool cairn_dump_is_content(const cairn_dump_node *node) {
    return node->is_listed && !node->is_hidden && !node->is_built_in;
}

/* ---- reflection.c, schema.c and types.c ---- */

/* The layout that the node's own components describe. NULL if they leave anything open. */
cairn_status cairn_dump_reflect(cairn_dump *self, cairn_dump_node *node,
                                const cairn_layout **layout);

/* The layout that a `type_info` describes, with the widest numbers. NULL if it describes none. */
cairn_status cairn_dump_outline(cairn_dump *self, const cairn_loose *schema, cairn_layout **layout);

/* Changes the kinds of an outline where a value shows that they are others. */
void cairn_dump_refine(cairn_layout *outline, const cairn_loose *value);

/* Declares a node as its reflection says, if that is complete and has not been done. */
cairn_status cairn_dump_declare_reflected(cairn_dump *self, cairn_dump_node *node);

/* Declares every type, and gives each part that has a value its `type`. */
cairn_status cairn_dump_declare_types(cairn_dump *self);

/* Compiles the codec of a node that the world has as a type. */
cairn_status cairn_dump_compile(cairn_dump *self, cairn_dump_node *node);

/* ---- parts.c and ids.c ---- */

/* False for what Flecs adds by itself. */
bool cairn_dump_is_kept(const cairn_dump_part *part);

cairn_status cairn_dump_write_parts(cairn_dump *self);

/* Gives the unnamed entities, and all below them, the ids that a script would. */
cairn_status cairn_dump_settle_ids(cairn_dump *self);

#endif
