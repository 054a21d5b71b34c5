/* A row's base: what its cells held when the sheet was exported, as one cell of plain text.
 *
 * Cells are known by a key that follows from their type and member, so columns may be moved or
 * dropped. docs/spreadsheets.md gives the bytes. */
#ifndef CAIRN_FORMATS_SHEET_BASE_H
#define CAIRN_FORMATS_SHEET_BASE_H

#include "base/arena.h"
#include "cairn/layout.h"
#include "formats/table/headers.h"

/* What a tag's cell holds, as a saved value. */
#define CAIRN_BASE_TAG "\xf5"

/* `id` is that of the type, tag or relationship, and is NULL for the path. */
uint32_t cairn_base_key(const cairn_id *id, cairn_topic topic, const char *const *steps,
                        size_t depth);

/* The key of an entry which says that the entity had more of a part than the sheet showed. */
uint32_t cairn_base_key_of_rest(const cairn_id *id, cairn_topic topic);

/* Appends the saved value that stands for a path. `parent` is none for a root. */
void cairn_base_write_place(const cairn_id *parent, cairn_bytes name, cairn_buffer *out);

/* Appends an entry. `text` is the cell's, or nothing if it has no path that could go stale. The
 * value itself is kept only if the rule needs it to merge. */
void cairn_base_add(cairn_buffer *entries, uint32_t key, cairn_bytes value, cairn_bytes text,
                    cairn_merge_rule rule);

/* Appends the cell for a row's entries, and uses them up. */
void cairn_base_spell(const cairn_id *row, cairn_buffer *entries, cairn_buffer *cell);

/* The entries of a cell, which is refused unless it is whole and of this row. */
cairn_status cairn_base_read(cairn_arena *arena, const cairn_id *row, cairn_bytes cell,
                             cairn_bytes *entries, cairn_error *error);

/* All zero for a cell that was empty. */
typedef struct cairn_base_entry {
    bool is_present;
    cairn_bytes value_digest;
    cairn_bytes text_digest;
    cairn_bytes value;
} cairn_base_entry;

cairn_base_entry cairn_base_find(cairn_bytes entries, uint32_t key);

/* An empty cell has the value nothing. */
bool cairn_base_has_value(const cairn_base_entry *entry, cairn_bytes value);
bool cairn_base_has_text(const cairn_base_entry *entry, cairn_bytes text);

#endif
