/* Writing a manifest: its rows are gathered into tables, and then the file is put around them. */
#ifndef CAIRN_FORMATS_AURORA_WRITER_H
#define CAIRN_FORMATS_AURORA_WRITER_H

#include "formats/table/view.h"

/* The rows that have the same columns. */
typedef struct cairn_aurora_table {
    /* 'D' among the definitions and otherwise 'A'; then for each column 'S' or 'T' for its storage,
     * its header and a newline. */
    cairn_bytes signature;
    size_t column_count;
    /* CSV has one, with the rows. JSON has one for the ids, and one for each column. */
    cairn_buffer *texts;
} cairn_aurora_table;

typedef struct cairn_aurora_cell {
    size_t start; /* In `json`. */
    const cairn_layout *layout;
} cairn_aurora_cell;

/* An entity that a manifest may mention. */
typedef struct cairn_aurora_entry {
    cairn_id id;
    bool is_mentioned;
    bool needs_layout;
    bool is_added; /* It is content, and was not in the earlier snapshot. */
} cairn_aurora_entry;

typedef struct cairn_aurora_writer {
    cairn_view view; /* First, so that its speller's context is the writer too. */
    cairn_aurora_save_desc desc;
    cairn_error *error;

    /* One for each record of the snapshot but the first, and then for those that it has lost. */
    CAIRN_ARRAY(cairn_aurora_entry) entries;
    uint32_t *numbers;
    uint32_t *lost_entries;    /* By record of the earlier snapshot. */
    uint32_t *order_starts[2]; /* By record, where its order is in `ordered`. */

    CAIRN_ARRAY(cairn_aurora_table) tables;
    cairn_index tables_by_signature;
    CAIRN_ARRAY(cairn_loose) resources;

    /* The row in hand. */
    cairn_view_parts parts[2];
    cairn_buffer signature;
    cairn_buffer json;
    cairn_buffer cell;
    CAIRN_ARRAY(cairn_aurora_cell) cells;
} cairn_aurora_writer;

/* Numbers the entities, and fills `tables` and `resources`. */
cairn_status cairn_aurora_gather(cairn_aurora_writer *self);

void cairn_aurora_spell_entity(void *context, const cairn_id *id, cairn_buffer *out);

#endif
