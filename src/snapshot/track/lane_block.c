/* Writing the block of one entity in a lane. */
#include "base/copy.h"
#include "host/path.h"
#include "snapshot/track/lane.h"

static bool is_alive(const cairn_host *host, cairn_entity entity) {
    cairn_id id = cairn_host_describe(host, entity).id;
    return !cairn_id_is_none(&id);
}

/* The node of a handle, or zero if it is dead. Where no node has its index, or that stands for no
 * entity, only the host knows. */
static uint32_t sight(cairn_lane *lane, cairn_entity entity, bool mentions) {
    const cairn_tracker *tracker = lane->tracker;
    const cairn_allocator *allocator = &tracker->host.allocator;
    uint32_t node = cairn_node_for_index(tracker, entity);
    cairn_entity living = cairn_node_at(tracker, node)->entity;
    if (!living && (!lane->may_ask_host || !node || is_alive(&tracker->host, entity))) {
        lane->is_unsure = true;
        lane->failed |= lane->may_ask_host && !CAIRN_PUSH(allocator, &lane->strangers, entity);
        return 0;
    }
    lane->failed |= !CAIRN_PUSH(allocator, &lane->sightings,
                                (cairn_sighting){entity, lane->node, mentions && living == entity});
    return living == entity ? node : 0;
}

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    cairn_lane *lane = context;
    uint32_t node = sight(lane, entity, true);
    *id = *cairn_node_id(cairn_node_at(lane->tracker, node));
    return node != 0;
}

static bool has_id(void *context, cairn_entity entity) {
    return sight(context, entity, false) != 0;
}

void cairn_lane_start_codec(cairn_lane *lane) {
    lane->env = (cairn_codec_env){.id_of = id_of,
                                  .has_id = has_id,
                                  .context = lane,
                                  .allocator = &lane->tracker->host.allocator};
}

/* Appends all of a section that follows its head. */
CAIRN_INLINE cairn_status write_values(cairn_lane *lane, cairn_row row, cairn_section section,
                                       cairn_buffer *out, cairn_error *error) {
    const cairn_section_plan *plan = &row.plan->sections[section];
    for (size_t i = 0; i < plan->step_count; i++) {
        const cairn_plan_step *step = &plan->steps[i];
        const cairn_column *column = &row.columns[step->column];
        cairn_status status = cairn_codec_encode(step->codec, cairn_column_value(column, row.index),
                                                 &lane->env, out, error);
        if (CAIRN_UNLIKELY(status != CAIRN_OK)) {
            cairn_error_in_host_part(error, &lane->tracker->host, column->part);
            return status;
        }
        if (step->after.size) {
            cairn_buffer_append(out, step->after.data, step->after.size);
        }
    }
    return CAIRN_OK;
}

/* Without an error to fill, it does not call the host. */
CAIRN_INLINE cairn_status write_block(cairn_lane *lane, uint32_t node, cairn_row row,
                                      cairn_entity_block *block, cairn_error *error) {
    const cairn_node *written = cairn_node_at(lane->tracker, node);
    cairn_buffer *out = &lane->writer.pending;
    size_t start = out->size;
    lane->node = node;
    lane->env.owner = written->entity;
    block->id = cairn_node_id(written);
    block->name = cairn_node_name(written);
    for (int section = 0; section < CAIRN_SECTION_COUNT; section++) {
        block->sections[section] = row.plan->sections[section].head;
    }
    if (row.plan->sections[CAIRN_SECTION_PAIRS].step_count) {
        cairn_bytes *pairs = &block->sections[CAIRN_SECTION_PAIRS];
        lane->pairs.size = 0;
        cairn_buffer_append(&lane->pairs, pairs->data, pairs->size);
        CAIRN_TRY(write_values(lane, row, CAIRN_SECTION_PAIRS, &lane->pairs, error));
        CAIRN_TRY(cairn_buffer_status(&lane->pairs, error));
        *pairs = cairn_buffer_bytes(&lane->pairs);
    }
    cairn_entity_block_write(block, out);
    CAIRN_TRY(write_values(lane, row, CAIRN_SECTION_COMPONENTS, out, error));
    if (CAIRN_UNLIKELY(out->size - start > CAIRN_MAX_BLOCK_SIZE)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_LIMIT, "its block is past the limit of %u bytes",
                          CAIRN_MAX_BLOCK_SIZE);
    }
    return CAIRN_OK;
}

/* A block that is not sure of its references leaves no trace. */
CAIRN_INLINE cairn_status attempt(cairn_lane *lane, uint32_t node, cairn_row row,
                                  cairn_entity_block *block, cairn_digest *digest,
                                  cairn_error *error) {
    size_t start = lane->writer.pending.size;
    size_t sighting_count = lane->sightings.count;
    lane->is_unsure = false;
    cairn_status status = write_block(lane, node, row, block, error);
    if (CAIRN_UNLIKELY(status != CAIRN_OK || lane->is_unsure)) {
        cairn_buffer_roll_back(&lane->writer.pending, start);
        lane->sightings.count = sighting_count;
    } else {
        cairn_block_writer_end_rewrite(
            &lane->writer, digest ? digest : &cairn_node_at(lane->tracker, node)->item.value);
    }
    return status;
}

bool cairn_lane_try_block(cairn_lane *lane, uint32_t node, cairn_row row,
                          cairn_entity_block *block) {
    return attempt(lane, node, row, block, NULL, NULL) == CAIRN_OK && !lane->is_unsure;
}

bool cairn_lane_try_plain_block(cairn_lane *lane, cairn_node *node, cairn_row row) {
    const cairn_plan *plan = row.plan;
    cairn_buffer *out = &lane->writer.pending;
    uint8_t *start = plan->opening.size ? cairn_buffer_reserve(out, plan->room) : NULL;
    if (!start) {
        return false;
    }
    uint8_t *at = cairn_put_padded(start, cairn_buffer_bytes(&plan->opening));
    memcpy(start + CAIRN_ENTITY_BLOCK_ID_OFFSET, &node->item.key.id, sizeof(cairn_id));
    for (const cairn_plan_step *step = plan->steps, *end = step + plan->step_count; step < end;
         step++) {
        at = cairn_codec_put(step->codec, cairn_column_value(&row.columns[step->column], row.index),
                             at);
        if (CAIRN_UNLIKELY(!at)) {
            return false;
        }
        at = cairn_put_padded(at, step->after);
    }
    out->size += (size_t)(at - start);
    cairn_block_writer_end_rewrite(&lane->writer, &node->item.value);
    return true;
}

/* The writer must first let go of the nodes, which may move. */
static bool meet_strangers(cairn_lane *lane) {
    cairn_tracker *tracker = lane->tracker;
    (void)cairn_tracker_check(tracker, cairn_block_writer_flush(&lane->writer));
    for (; lane->strangers.count; lane->strangers.count--) {
        (void)cairn_node_find(tracker, lane->strangers.items[lane->strangers.count - 1]);
    }
    return cairn_tracker_got_memory(tracker, !lane->failed) && tracker->outline.status == CAIRN_OK;
}

void cairn_lane_write_block(cairn_lane *lane, uint32_t node, cairn_row row,
                            cairn_entity_block *block, cairn_digest *digest) {
    cairn_tracker *tracker = lane->tracker;
    cairn_status status = CAIRN_OK;
    lane->may_ask_host = true;
    do {
        status = attempt(lane, node, row, block, digest, tracker->error);
    } while (lane->is_unsure && meet_strangers(lane));
    lane->may_ask_host = false;
    if (status != CAIRN_OK) {
        cairn_error_in_host_entity(tracker->error, &tracker->host,
                                   cairn_node_at(tracker, node)->entity);
    }
    (void)(cairn_tracker_check(tracker, status) &&
           cairn_tracker_got_memory(tracker, !lane->failed));
}
