/* What the files of the writer share.
 *
 * A script's evaluation adds much by itself: instances, traits, defaults. The writer does not
 * predict all that. It writes plain declarations, runs them in a scratch world, and writes again
 * with `sync.Literal` on the entities that came out differently.
 *
 * An *island* is an unnamed entity whose id is not stated. A script can neither come back to it nor
 * name it, so it is written in one piece, with all that lies below it. */
#ifndef CAIRN_SCRIPT_WRITE_WRITER_H
#define CAIRN_SCRIPT_WRITE_WRITER_H

#include "cairn/ecs.h"
#include "script/write/model.h"

/* No id from a scratch world's counter is ever written, so it needs no randomness. */
#define CAIRN_SCRATCH_SEED UINT64_C(0x7363726174636800)

/* What is settled about a node. */
enum {
    /* By the world alone. */
    CAIRN_PLAN_KNOWN = 1 << 0,       /* Every world has it. */
    CAIRN_PLAN_IMPLIED = 1 << 1,     /* Its parent's layout makes it. */
    CAIRN_PLAN_ODD_ID = 1 << 2,      /* Its id does not derive from its name. */
    CAIRN_PLAN_VOCABULARY = 1 << 3,  /* A type, or a tag or relationship with traits. */
    CAIRN_PLAN_HAS_DEFAULT = 1 << 4, /* A type whose new values are not all zero. */

    /* By earlier drafts. */
    CAIRN_PLAN_PINNED = 1 << 5, /* The script must be able to name it by its id. */
    CAIRN_PLAN_LITERAL = 1 << 6,
    CAIRN_PLAN_LASTING = (1 << 7) - 1,

    /* Before a draft. */
    CAIRN_PLAN_REOPENED = 1 << 7,    /* It, or something below it, cannot lie in an island. */
    CAIRN_PLAN_COUNTERPART = 1 << 8, /* Instantiation makes it. */
    CAIRN_PLAN_COPY = 1 << 9,        /* The same for an unnamed one, which is then not written. */
    CAIRN_PLAN_STATED = 1 << 10,     /* Its id is in the script. */
    CAIRN_PLAN_UNSETTLED = 1 << 11,  /* Its id rests on a digest. */
    CAIRN_PLAN_DERIVES = 1 << 12,    /* An island whose content gives its id. */
    CAIRN_PLAN_RANKED = 1 << 13,     /* Its id is the first of a series that has been followed. */
    CAIRN_PLAN_BLOCKED = 1 << 14,    /* It must be made after an island. */
    CAIRN_PLAN_EARLY = 1 << 15,      /* In an island, something before it refers to it. */

    /* As a draft is written. */
    CAIRN_PLAN_OPENED = 1 << 16,
    CAIRN_PLAN_HAS_LAYOUT = 1 << 17,
    CAIRN_PLAN_HAS_TRAITS = 1 << 18,
    CAIRN_PLAN_HAS_PREFAB = 1 << 19,
    CAIRN_PLAN_HAS_BASES = 1 << 20,
    CAIRN_PLAN_PREPARED = 1 << 21, /* What should come before it has been written. */
    CAIRN_PLAN_STARTED = 1 << 22,
    CAIRN_PLAN_DONE = 1 << 23, /* With all below it. */

    /* After a trial. */
    CAIRN_PLAN_TROUBLED = 1 << 24 /* It, or something below it, came out differently. */
};

typedef struct cairn_node_plan {
    cairn_entity built_in; /* The same entity in the blank world, if it is known. */
    uint32_t flags;
    uint32_t island;     /* The nearest one at or above the node. */
    uint32_t next_child; /* The ordered children before this one exist. */
} cairn_node_plan;

enum {
    /* Past this depth, entities are named by their ids, so no line grows with the hierarchy. */
    CAIRN_WRITER_PATH_DEPTH = 100,
    /* It leaves room within CAIRN_MAX_SCRIPT_DEPTH for the deepest value or layout. */
    CAIRN_WRITER_SCOPE_DEPTH = 120
};

/* An entry of a map in DAG-CBOR. */
typedef struct cairn_encoded_entry {
    cairn_bytes key;
    cairn_bytes value;
} cairn_encoded_entry;

typedef struct cairn_script_writer {
    cairn_model model;
    cairn_node_plan *plans;
    cairn_world *blank; /* What a script finds before its first line. */
    cairn_entity blank_meta;
    bool has_new_pins; /* The draft names by id an entity that it has not given one. */

    cairn_buffer text;
    uint32_t scopes[CAIRN_WRITER_SCOPE_DEPTH]; /* The nodes whose braces are open. */
    unsigned scope_count;
    unsigned indent;
    bool is_block_empty;
    bool wants_gap;

    cairn_buffer encoded;
    CAIRN_ARRAY(cairn_encoded_entry) entries; /* A stack, with a stretch for each open map. */
    CAIRN_ARRAY(uint32_t) wanted;
} cairn_script_writer;

static inline const cairn_model_node *cairn_writer_node(const cairn_script_writer *writer,
                                                        uint32_t node) {
    return cairn_model_at(&writer->model, node);
}

/* Whether the node has any of the flags. */
static inline bool cairn_writer_is(const cairn_script_writer *writer, uint32_t node,
                                   uint32_t flags) {
    return (writer->plans[node].flags & flags) != 0;
}

static inline void cairn_writer_flag(cairn_script_writer *writer, uint32_t node, uint32_t flags) {
    writer->plans[node].flags |= flags;
}

static inline bool cairn_writer_is_island(const cairn_script_writer *writer, uint32_t node) {
    return node && writer->plans[node].island == node;
}

static inline void cairn_emit(cairn_script_writer *writer, const char *text) {
    cairn_buffer_append_text(&writer->text, text);
}

/* ---- plan.c ---- */

/* Settles what follows from the world alone. */
void cairn_writer_survey(cairn_script_writer *writer);

/* Settles which ids the next draft states. */
void cairn_writer_plan(cairn_script_writer *writer);

/* Whether the part says how its owner acts as a tag, relationship or type. */
bool cairn_writer_is_trait(const cairn_script_writer *writer, const cairn_model_part *part);

/* ---- islands.c ---- */

/* Flags the islands whose content gives their ids. */
void cairn_writer_derive_islands(cairn_script_writer *writer);

/* ---- declarations.c ---- */

/* Replaces the text with a draft. */
void cairn_writer_draft(cairn_script_writer *writer);

/* ---- trial.c ---- */

/* Runs the draft, and fails with CAIRN_ERROR_SCRIPT unless it gives the world. If it has run at
 * all, the plans are then changed for the next. */
cairn_status cairn_writer_try(cairn_script_writer *writer, bool *has_run);

/* ---- scope.c ---- */

/* Starts a line at the current depth. */
void cairn_emit_line(cairn_script_writer *writer);

/* Open and close a block that is no entity's scope, such as " {" and "}". */
void cairn_emit_block(cairn_script_writer *writer, const char *opener);
void cairn_emit_block_end(cairn_script_writer *writer, const char *closer);

/* Whether the text so far lets a statement refer to the node. */
bool cairn_writer_has_declared(const cairn_script_writer *writer, uint32_t node);

/* Closes and opens scopes until the node's is the innermost. */
void cairn_emit_move_to(cairn_script_writer *writer, uint32_t node);

/* Opens a new scope for the node with `kind name(arguments)`. Either may be NULL. */
void cairn_emit_open(cairn_script_writer *writer, uint32_t node, const char *kind,
                     const char *arguments);
void cairn_emit_close(cairn_script_writer *writer);

/* ---- names.c ---- */

/* Where a reference stands, which decides the spellings that it may have. */
typedef enum cairn_reference_place {
    CAIRN_IN_PART,
    CAIRN_IN_BARE_PART, /* After `auto_override |`, or as a base: Flecs takes no quotes there. */
    CAIRN_IN_VALUE,
    CAIRN_IN_ANY /* A value in which a string is no path. */
} cairn_reference_place;

bool cairn_is_identifier(cairn_bytes name);

/* The same, unless the language gives the word a meaning. */
bool cairn_is_plain_name(cairn_bytes name);

/* A name as it is declared. */
void cairn_emit_name(cairn_script_writer *writer, const char *name);

/* `#` and the node's id, which is then pinned. */
void cairn_emit_id(cairn_script_writer *writer, uint32_t node);

/* Spells `target` so that it is found from the scope of `scope`. */
void cairn_emit_reference(cairn_script_writer *writer, uint32_t scope, uint32_t target,
                          cairn_reference_place place);

/* A tag, or a pair in parentheses. */
void cairn_emit_part_name(cairn_script_writer *writer, uint32_t scope,
                          const cairn_model_part *part);

/* The same for the path of a built-in entity, which need not be in the model. */
void cairn_emit_built_in(cairn_script_writer *writer, uint32_t scope, const char *path);

/* ---- literals.c ---- */

/* Text that is UTF-8 and has no NUL. */
void cairn_emit_string(cairn_script_writer *writer, cairn_bytes text);

/* `function("hexadecimal")`. */
void cairn_emit_hex(cairn_script_writer *writer, const char *function, cairn_bytes bytes);

/* The bits are as cairn_integer_load gives them, or as the float kind has them in memory. */
void cairn_emit_integer(cairn_script_writer *writer, cairn_kind kind, uint64_t bits);
void cairn_emit_real(cairn_script_writer *writer, cairn_kind kind, uint64_t bits);

/* ---- values.c ---- */

void cairn_emit_value(cairn_script_writer *writer, uint32_t owner, const cairn_model_part *part);

/* Takes one value of the kind `any`. With a scope of zero, no map in it is a reference. */
void cairn_emit_any(cairn_script_writer *writer, uint32_t scope, cairn_cursor *in);

/* Takes a map, and pushes its entries. Returns where they start, to cut the stack back to. */
size_t cairn_writer_push_entries(cairn_script_writer *writer, cairn_cursor *in);

/* The value of a key among the last entries, from `first` on. It is empty if there is none. */
cairn_bytes cairn_writer_find_entry(const cairn_script_writer *writer, size_t first,
                                    const char *key);

/* ---- types.c ---- */

/* Gives the node its layout, in a scope that it leaves open for the caller to close. */
void cairn_emit_type(cairn_script_writer *writer, uint32_t type);

#endif
