/* Writing the block of one entity of a host, for the passes over content and over references. */
#ifndef CAIRN_SNAPSHOT_WRITE_ENCODER_H
#define CAIRN_SNAPSHOT_WRITE_ENCODER_H

#include "snapshot/write/compose.h"
#include "snapshot/write/plan.h"

typedef struct cairn_encoder {
    cairn_outline outline;
    cairn_block_writer writer;
    cairn_planner planner;
    cairn_codec_env env;

    /* Scratch memory, kept from one entity to the next. */
    cairn_buffer pairs;
    cairn_buffer order;
    cairn_entity_list children;
    CAIRN_ARRAY(cairn_id) ids;
} cairn_encoder;

/* The encoder starts all zero, does not move, and is freed even if this fails. */
cairn_status cairn_encoder_open(cairn_encoder *encoder, const cairn_host *host,
                                const cairn_selection *selection, const cairn_store *store,
                                cairn_error *error);
void cairn_encoder_free(cairn_encoder *encoder);

/* One entity of a batch. */
typedef struct cairn_row {
    const cairn_batch *batch;
    size_t index;
    const cairn_plan *plan;
} cairn_row;

/* Whether the entities of a batch can need different plans. */
bool cairn_encoder_plans_vary(const cairn_encoder *encoder, const cairn_batch *batch);

/* Sets the row's plan. */
cairn_status cairn_encoder_plan(cairn_encoder *encoder, cairn_row *row);

/* Sets `block->order` to the order of a node's children for which `is_listed` holds. It is asked
 * once for each child, so it may record that the child is in the snapshot. */
cairn_status cairn_encoder_order(cairn_encoder *encoder, uint32_t node,
                                 bool (*is_listed)(cairn_encoder *encoder, uint32_t child),
                                 cairn_entity_block *block);

/* Completes `block` with the node's id and name, and with the row's parts unless that is NULL, and
 * writes it. Its digest arrives with the writer's next flush. */
cairn_status cairn_encoder_write(cairn_encoder *encoder, uint32_t node, const cairn_row *row,
                                 cairn_entity_block *block, cairn_digest *digest);

/* Writes the selected entities, and leaves the root block's `children` in `tops`. */
cairn_status cairn_encode_content(cairn_encoder *encoder, cairn_buffer *tops);

/* Writes the reference blocks for all that the content used or mentioned, then the root block. */
cairn_status cairn_encode_references(cairn_encoder *encoder, cairn_bytes tops, cairn_digest *root);

#endif
