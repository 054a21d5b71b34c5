/* The layout record: a layout as a DAG-CBOR block, whose digest is the layout hash. */
#ifndef CAIRN_SCHEMA_RECORD_H
#define CAIRN_SCHEMA_RECORD_H

#include "base/arena.h"
#include "cairn/layout.h"

void cairn_layout_write_record(const cairn_layout *layout, cairn_buffer *out);

/* Reads a record into a normal layout with natural offsets. It accepts only the bytes that
 * cairn_layout_write_record would write for that layout. */
cairn_status cairn_layout_read_record(cairn_arena *arena, cairn_bytes record,
                                      const cairn_layout **layout, cairn_error *error);

#endif
