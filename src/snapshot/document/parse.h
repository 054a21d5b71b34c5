/* Taking a document apart. What these functions return points into it. */
#ifndef CAIRN_SNAPSHOT_DOCUMENT_PARSE_H
#define CAIRN_SNAPSHOT_DOCUMENT_PARSE_H

#include "snapshot/read/image.h"

/* The encoded value under `key` in the map at the start of `map`. Empty if there is none. */
cairn_bytes cairn_document_value_under(cairn_bytes map, const char *key);

/* The same for the text under "path". */
cairn_bytes cairn_document_path_of(cairn_bytes map);

/* A record, as a reference block would hold it, except that `order` is always a list. */
typedef struct cairn_document_record {
    cairn_role role;
    cairn_entity_block block;
} cairn_document_record;

/* A failure names the record's path or, if it has none, its `index` in the list. */
cairn_status cairn_document_record_read(cairn_cursor *in, size_t index,
                                        cairn_document_record *record);

typedef struct cairn_document_layout {
    const cairn_digest *hash;
    cairn_bytes path;
    cairn_bytes record;
} cairn_document_layout;

cairn_status cairn_document_layout_read(cairn_cursor *in, size_t index,
                                        cairn_document_layout *layout);

#endif
