/* Building DAG-CBOR from JSON's values as they come, with keys in any order. */
#ifndef CAIRN_FORMATS_JSON_BUILDER_H
#define CAIRN_FORMATS_JSON_BUILDER_H

#include "base/memory.h"
#include "formats/json_token.h"

typedef struct cairn_json_entry {
    size_t place; /* Of its key in the text. */
    size_t start; /* Of its key, its value and its end in the output. */
    size_t value;
    size_t end;
    cairn_bytes key;   /* Set as the map ends, since the output may move until then. */
    bool holds_base64; /* The value is a map in which the key "bytes" has text. */
} cairn_json_entry;

typedef struct cairn_json_builder {
    cairn_buffer *output;
    cairn_json_cursor *cursor; /* For errors. */
    cairn_buffer scratch;
    CAIRN_ARRAY(cairn_json_entry) entries; /* Of every map that is open. */
    bool last_map_has_base64;
} cairn_json_builder;

/* How far a builder has come, and so where a list or map starts. */
typedef struct cairn_json_mark {
    size_t size;
    size_t entry_count;
} cairn_json_mark;

void cairn_json_builder_free(cairn_json_builder *builder);

cairn_json_mark cairn_json_mark_now(const cairn_json_builder *builder);
void cairn_json_rewind(cairn_json_builder *builder, cairn_json_mark mark);

cairn_status cairn_json_add_item(cairn_json_builder *builder, cairn_item item);

/* An entry of a map is a key, then any value, then the end of the entry. */
cairn_status cairn_json_add_key(cairn_json_builder *builder, cairn_bytes key, size_t place);
void cairn_json_end_entry(cairn_json_builder *builder);

/* Each makes one value of all since `start`. A map may become a link or bytes. */
cairn_status cairn_json_end_list(cairn_json_builder *builder, cairn_json_mark start, size_t count);
cairn_status cairn_json_end_map(cairn_json_builder *builder, cairn_json_mark start);

#endif
