/* Callbacks that save a type which no layout can describe, as a tree of lists, maps and scalars.
 *
 *     static void save_path(void *context, const void *value, cairn_value_writer *out) {
 *         const Path *path = value;
 *         cairn_write_map(out, NULL);
 *         cairn_write_number(out, "speed", path->speed);
 *         cairn_write_entity(out, "goal", path->goal);
 *         cairn_write_end(out);
 *     }
 *     static void load_path(void *context, const cairn_value_node *in, void *value) {
 *         Path *path = value;
 *         path->speed = cairn_read_number(cairn_read_member(in, "speed"), 1.0);
 *         path->goal = cairn_read_entity(cairn_read_member(in, "goal"));
 *     }
 *
 * No call here needs checking. The first failure is kept, and fails the save or the restore with
 * the place in the tree that it happened at. */
#ifndef CAIRN_SERIALIZER_H
#define CAIRN_SERIALIZER_H

#include "cairn/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Both last until the callback returns, as does all that is read from a node. */
typedef struct cairn_value_writer cairn_value_writer;
typedef struct cairn_value_node cairn_value_node;

/* For a layout of CAIRN_KIND_CUSTOM. `serialize` must write the same for equal values, and may be
 * called for different values on several threads at once. */
typedef struct cairn_serializer {
    size_t struct_size;
    void *context;
    /* Writes one value, or nothing for null. */
    void (*serialize)(void *context, const void *value, cairn_value_writer *out);
    /* `value` is valid before, and must be after, even on failure. */
    void (*deserialize)(void *context, const cairn_value_node *in, void *value);
} cairn_serializer;

/* ---- Writing ---- */

/* `key` names the value in a map, and is ignored elsewhere. A map's keys may come in any order, but
 * must differ, and CAIRN_ENTITY_KEY cannot be its only one. */
CAIRN_API void cairn_write_null(cairn_value_writer *out, const char *key);
CAIRN_API void cairn_write_bool(cairn_value_writer *out, const char *key, bool value);
CAIRN_API void cairn_write_signed(cairn_value_writer *out, const char *key, int64_t value);
CAIRN_API void cairn_write_unsigned(cairn_value_writer *out, const char *key, uint64_t value);
CAIRN_API void cairn_write_number(cairn_value_writer *out, const char *key, double value);
CAIRN_API void cairn_write_bytes(cairn_value_writer *out, const char *key, cairn_bytes value);

/* NULL is written as null, and text that is not UTF-8 as bytes. */
CAIRN_API void cairn_write_text(cairn_value_writer *out, const char *key, const char *value);

/* A reference like any other: it is saved by id, or as null if it is zero or deleted. */
CAIRN_API void cairn_write_entity(cairn_value_writer *out, const char *key, cairn_entity value);

/* Each opens a list or map, which holds what is written until the matching cairn_write_end. */
CAIRN_API void cairn_write_list(cairn_value_writer *out, const char *key);
CAIRN_API void cairn_write_map(cairn_value_writer *out, const char *key);
CAIRN_API void cairn_write_end(cairn_value_writer *out);

/* Fails the save with CAIRN_ERROR_LAYOUT. */
CAIRN_API void cairn_write_fail(cairn_value_writer *out, const char *reason);

/* The entity that has the value, or zero if there is none, as for a default. */
CAIRN_API cairn_entity cairn_write_owner(const cairn_value_writer *out);

/* ---- Reading. Every function accepts NULL, the node that is missing. ---- */

typedef enum cairn_node_kind {
    CAIRN_NODE_MISSING,
    CAIRN_NODE_NULL,
    CAIRN_NODE_BOOL,
    CAIRN_NODE_INTEGER, /* Also any whole number below 2^53 from cairn_write_number. */
    CAIRN_NODE_FLOAT,
    CAIRN_NODE_TEXT, /* Also "NaN", "Infinity", "-Infinity" and "-0" from cairn_write_number. */
    CAIRN_NODE_BYTES,
    CAIRN_NODE_ENTITY,
    CAIRN_NODE_LIST,
    CAIRN_NODE_MAP
} cairn_node_kind;

CAIRN_API cairn_node_kind cairn_read_kind(const cairn_value_node *node);

/* The values in a list or map, each in constant time. Any other node has none. A map's are in the
 * order of their keys: shorter ones first, then by bytes. */
CAIRN_API size_t cairn_read_count(const cairn_value_node *node);
CAIRN_API const cairn_value_node *cairn_read_at(const cairn_value_node *node, size_t index);

/* The node's key in its map, or NULL. */
CAIRN_API const char *cairn_read_key(const cairn_value_node *node);

/* For a node that is missing or null, each of these gives the fallback, or else nothing. It does so
 * too for one that it cannot give exactly, and then fails the restore. */
CAIRN_API const cairn_value_node *cairn_read_member(const cairn_value_node *map, const char *key);
CAIRN_API bool cairn_read_bool(const cairn_value_node *node, bool fallback);
CAIRN_API int64_t cairn_read_signed(const cairn_value_node *node, int64_t fallback);
CAIRN_API uint64_t cairn_read_unsigned(const cairn_value_node *node, uint64_t fallback);
CAIRN_API double cairn_read_number(const cairn_value_node *node,
                                   double fallback); /* It may round. */
CAIRN_API const char *cairn_read_text(const cairn_value_node *node, const char *fallback);
CAIRN_API cairn_bytes cairn_read_bytes(const cairn_value_node *node);
CAIRN_API cairn_entity cairn_read_entity(const cairn_value_node *node);

/* Fails the restore with CAIRN_ERROR_LAYOUT, at a node that is not missing. */
CAIRN_API void cairn_read_fail(const cairn_value_node *node, const char *reason);

/* The entity that has the value, or zero if there is none. */
CAIRN_API cairn_entity cairn_read_owner(const cairn_value_node *node);

#ifdef __cplusplus
}
#endif

#endif
