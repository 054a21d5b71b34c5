/* Turning a document into the blocks that it stands for. */
#ifndef CAIRN_SNAPSHOT_DOCUMENT_BLOCKS_H
#define CAIRN_SNAPSHOT_DOCUMENT_BLOCKS_H

#include "cairn/blocks.h"

/* It checks only what it needs to build the blocks. Reading them back judges the rest. */
cairn_status cairn_document_to_blocks(const cairn_allocator *allocator, cairn_bytes document,
                                      const cairn_store *store, cairn_cid *root,
                                      cairn_error *error);

#endif
