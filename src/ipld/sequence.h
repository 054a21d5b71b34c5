/* A long list of ids as a tree of content-defined chunks, so that one insertion rewrites few. */
#ifndef CAIRN_IPLD_SEQUENCE_H
#define CAIRN_IPLD_SEQUENCE_H

#include "ipld/block_reader.h"
#include "ipld/block_writer.h"

/* Writes the chunks of one or more ids, and flushes the writer. */
cairn_status cairn_sequence_build(cairn_block_writer *writer, const cairn_id *ids, size_t count,
                                  cairn_digest *root);

/* Appends the ids to `ids`, 16 bytes each. It fails at once past `max_count` of them, or on a chunk
 * that it has met before, and fails unless the tree is what cairn_sequence_build makes. */
cairn_status cairn_sequence_read(cairn_block_reader *reader, const cairn_digest *root,
                                 size_t max_count, cairn_buffer *ids, cairn_error *error);

#endif
