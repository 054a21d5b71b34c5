/* A straight run of operations on numbered cells, each of which holds a saved value or nothing. */
#ifndef CAIRN_SCHEMA_MIGRATION_RECIPE_H
#define CAIRN_SCHEMA_MIGRATION_RECIPE_H

#include "schema/migration/converter.h"

/* An entry of a map. */
typedef struct cairn_recipe_field {
    const char *name;
    uint32_t cell;
    const cairn_converter *converter; /* PACK */
    cairn_bytes fallback;             /* PACK: for an empty cell. */
} cairn_recipe_field;

typedef enum cairn_action {
    CAIRN_ACTION_UNPACK, /* The entries of the map in `from` go to the fields' cells. */
    CAIRN_ACTION_PACK,   /* `to` is a map of the fields that have a value. */
    CAIRN_ACTION_CHOOSE, /* The same for a union: one field, or else `value`. */
    CAIRN_ACTION_CONVERT,
    CAIRN_ACTION_LITERAL, /* `to` is `value`. */
    CAIRN_ACTION_CALL,
    CAIRN_ACTION_DROP /* Counts `from` as dropped by `rule`. */
} cairn_action;

/* One that reads `from` does nothing if that is empty. */
typedef struct cairn_recipe_step {
    cairn_action action;
    uint32_t from;
    uint32_t to;
    const cairn_recipe_field *fields; /* In the order of DAG-CBOR's map keys. */
    size_t field_count;
    const cairn_converter *converter;
    cairn_bytes value;
    const cairn_migration *rule;
    const cairn_migration_function *function;
    const char *member; /* For errors. May be NULL. */
} cairn_recipe_step;

/* Cell zero is the old value. */
struct cairn_recipe {
    CAIRN_ARRAY(cairn_recipe_step) steps;
    CAIRN_ARRAY(cairn_bytes) cells;
    uint32_t result; /* For a nested value. */
};

/* Fills the cells, which last until the migrator's scratch is reset. It borrows the end of `room`.
 */
void cairn_recipe_run(cairn_migrator *self, cairn_recipe *recipe, cairn_cursor *in,
                      cairn_buffer *room);

#endif
