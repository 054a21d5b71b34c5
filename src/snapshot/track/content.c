/* Writing the queued entities a level at a time, deepest first, so that hash batches stay full. */
#include "base/copy.h"
#include "snapshot/track/family.h"
#include "snapshot/track/lane.h"
#include "snapshot/track/queue.h"
#include "snapshot/track/uses.h"

/* A level goes in waves whose nodes stay in cache from one step to the next: the host says where
 * their values are, lanes write their blocks, and what lies above them is queued. */
enum {
    AHEAD = 8
};

typedef struct level_wave {
    cairn_tracker *tracker;
    const uint32_t *nodes;
    size_t count;
    size_t read_count;
} level_wave;

/* ---- Reading ---- */

static void prepare_detail(cairn_tracker *tracker, uint32_t node, const cairn_plan *plan) {
    uint32_t edges = cairn_edges_take(tracker, node);
    if (edges) {
        (void)CAIRN_TRACKER_PUSH(tracker, &tracker->numbers, edges);
    }
    cairn_node_detail *detail = cairn_node_detail_of(tracker, node);
    if (plan->is_ordered && detail->children.count) {
        cairn_family_update_order(tracker, node);
    } else {
        cairn_family_forget_order(tracker, detail);
    }
}

/* Takes the rows of a batch from `first` up to `end`, which share a plan. */
static void take_rows(level_wave *wave, const cairn_batch *batch, size_t first, size_t end,
                      uint32_t number) {
    cairn_tracker *tracker = wave->tracker;
    const cairn_plan *plan = cairn_plan_at(tracker, number);
    const uint32_t *nodes = wave->nodes + wave->read_count;
    size_t count = end - first;
    wave->read_count += count;
    for (size_t i = 0; i < count && tracker->outline.status == CAIRN_OK; i++) {
        if (cairn_node_at(tracker, nodes[i])->plan != number) {
            cairn_plan_assign(tracker, nodes[i], number);
        }
        if (cairn_node_at(tracker, nodes[i])->detail) {
            prepare_detail(tracker, nodes[i], plan);
        }
        i += count > 1 ? cairn_plan_assign_new(tracker, nodes + i + 1, count - i - 1, number) : 0;
    }
    (void)CAIRN_TRACKER_PUSH(
        tracker, &tracker->runs,
        (cairn_run){wave->read_count, tracker->columns.count - batch->column_count, first});
}

static cairn_status take_batch(void *context, const cairn_batch *batch) {
    level_wave *wave = context;
    cairn_tracker *tracker = wave->tracker;
    if (!CAIRN_TRACKER_RESERVE(tracker, &tracker->columns, batch->column_count + 1)) {
        return tracker->outline.status;
    }
    for (size_t i = 0; i < batch->column_count; i++) {
        tracker->columns.items[tracker->columns.count++] = batch->columns[i];
    }
    for (size_t first = 0, end = 0; first < batch->count; first = end) {
        uint32_t plan = cairn_plan_find(tracker, batch, first);
        CAIRN_TRY(tracker->outline.status);
        end = cairn_plan_at(tracker, plan)->has_rules ? first + 1 : batch->count;
        take_rows(wave, batch, first, end, plan);
    }
    return tracker->outline.status;
}

static void list_entities(void *job, cairn_lane *lane, size_t first, size_t end) {
    const level_wave *wave = job;
    cairn_entity *entities = lane->tracker->entities.items;
    for (size_t i = first; i < end; i++) {
        entities[i] = cairn_node_at(lane->tracker, wave->nodes[i])->entity;
    }
}

static bool read_wave(level_wave *wave) {
    cairn_tracker *tracker = wave->tracker;
    tracker->entities.count = 0;
    tracker->runs.count = 0;
    tracker->columns.count = 0;
    tracker->numbers.count = 0;
    if (!CAIRN_TRACKER_RESERVE(tracker, &tracker->entities, wave->count)) {
        return false;
    }
    cairn_lanes_run(tracker, list_entities, wave, wave->count);
    return tracker->outline.status == CAIRN_OK &&
           cairn_tracker_check(tracker,
                               tracker->host.read(tracker->host.world, tracker->entities.items,
                                                  wave->count, take_batch, wave, tracker->error));
}

/* ---- Writing ---- */

/* The run that has the wave's node at `position`. */
static const cairn_run *run_at(const cairn_tracker *tracker, size_t position) {
    const cairn_run *runs = tracker->runs.items;
    size_t low = 0;
    for (size_t high = tracker->runs.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (runs[middle].end <= position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &runs[low];
}

static cairn_row row_at(const level_wave *wave, const cairn_run *run, size_t position) {
    const cairn_tracker *tracker = wave->tracker;
    size_t start = run == tracker->runs.items ? 0 : run[-1].end;
    return (cairn_row){cairn_plan_at(tracker, cairn_node_at(tracker, wave->nodes[position])->plan),
                       tracker->columns.items + run->columns, run->row + position - start};
}

CAIRN_INLINE void start_block(cairn_lane *lane, uint32_t node, cairn_entity_block *block) {
    block->parent = NULL;
    block->layout = NULL;
    block->path = block->order = block->children = (cairn_bytes){0};
    if (cairn_node_at(lane->tracker, node)->detail) {
        const cairn_node_detail *detail = cairn_node_detail_of(lane->tracker, node);
        lane->children.size = 0;
        cairn_family_write_children(lane->tracker, node, &lane->children);
        lane->failed |= lane->children.failed;
        block->children = cairn_buffer_bytes(&lane->children);
        block->layout = detail->type ? &detail->type->hash : NULL;
        block->order = detail->order ? cairn_buffer_bytes(&detail->order->encoded) : block->order;
    }
}

static void keep_shadow(const cairn_node *node, cairn_row row) {
    uint8_t *shadow = cairn_plan_shadow(row.plan, node);
    for (size_t i = 0; i < row.plan->step_count; i++) {
        const cairn_plan_step *step = &row.plan->steps[i];
        cairn_copy_value(shadow, cairn_column_value(&row.columns[step->column], row.index),
                         step->size);
        shadow += step->size;
    }
}

static void write_node(cairn_lane *lane, uint32_t node, cairn_row row, size_t position) {
    cairn_node *written = cairn_node_at(lane->tracker, node);
    if (written->detail || written->item.has_long_key ||
        !cairn_lane_try_plain_block(lane, written, row)) {
        cairn_entity_block block;
        start_block(lane, node, &block);
        if (!cairn_lane_try_block(lane, node, row, &block)) {
            lane->failed |=
                !CAIRN_PUSH(&lane->tracker->host.allocator, &lane->deferred, (uint32_t)position);
        }
    }
    if (row.plan->shadow_size) {
        keep_shadow(written, row);
    }
    cairn_node_flag(lane->tracker, node, CAIRN_NODE_QUEUED, false);
}

/* Asks for what the first node of a run will need. */
CAIRN_INLINE void prefetch_run(const level_wave *wave, const cairn_run *run) {
    cairn_row row = row_at(wave, run, run[-1].end);
    const cairn_node *node = cairn_node_at(wave->tracker, wave->nodes[run[-1].end]);
    for (size_t i = 0; i < row.plan->step_count; i++) {
        const cairn_plan_step *step = &row.plan->steps[i];
        const uint8_t *value = cairn_column_value(&row.columns[step->column], row.index);
        CAIRN_PREFETCH(value);
        CAIRN_PREFETCH(value + step->size - 1);
    }
    if (row.plan->shadow_size) {
        CAIRN_PREFETCH(cairn_plan_shadow(row.plan, node));
        CAIRN_PREFETCH(cairn_plan_shadow(row.plan, node) + row.plan->shadow_size - 1);
    }
    CAIRN_PREFETCH(node);
}

static void write_share(void *job, cairn_lane *lane, size_t first, size_t end) {
    const level_wave *wave = job;
    const cairn_run *last = run_at(lane->tracker, end - 1);
    size_t position = first;
    for (const cairn_run *run = run_at(lane->tracker, first); position < end; run++) {
        if (last - run >= AHEAD) {
            prefetch_run(wave, run + AHEAD);
        }
        cairn_row row = row_at(wave, run, position);
        for (size_t stop = cairn_smaller(run->end, end); position < stop; position++) {
            write_node(lane, wave->nodes[position], row, position);
            row.index++;
        }
    }
}

static void write_deferred(const level_wave *wave) {
    cairn_tracker *tracker = wave->tracker;
    for (size_t i = 0; i < tracker->lane_count; i++) {
        cairn_number_list *deferred = &tracker->lanes[i].deferred;
        (void)cairn_tracker_got_memory(tracker, !tracker->lanes[i].failed);
        for (size_t at = 0; at < deferred->count && !tracker->outline.status; at++) {
            size_t position = deferred->items[at];
            uint32_t node = wave->nodes[position];
            cairn_entity_block block;
            start_block(tracker->lanes, node, &block);
            cairn_lane_write_block(tracker->lanes, node,
                                   row_at(wave, run_at(tracker, position), position), &block, NULL);
        }
        deferred->count = 0;
    }
    if (tracker->outline.status == CAIRN_OK) {
        (void)cairn_tracker_check(tracker, cairn_block_writer_flush(&tracker->lanes->writer));
    }
}

/* The old edges go last, so that what is still mentioned never looks unmentioned. */
static void replace_edges(cairn_tracker *tracker) {
    for (cairn_lane *lane = tracker->lanes; lane < tracker->lanes + tracker->lane_count; lane++) {
        for (size_t i = 0; i < lane->sightings.count; i++) {
            const cairn_sighting *seen = &lane->sightings.items[i];
            cairn_edge_add(tracker, seen->referrer, cairn_node_for_index(tracker, seen->entity),
                           seen->is_mention);
        }
        lane->sightings.count = 0;
    }
    for (size_t i = 0; i < tracker->numbers.count; i++) {
        cairn_edges_drop(tracker, tracker->numbers.items[i]);
    }
}

static void queue_holders(const level_wave *wave) {
    cairn_tracker *tracker = wave->tracker;
    cairn_forest *forest = &tracker->outline.forest;
    for (size_t i = 0; i < wave->count; i++) {
        uint32_t node = wave->nodes[i];
        if (forest->nodes.count && i + 3 * AHEAD < wave->count) {
            const cairn_forest_node *all = forest->nodes.items;
            uint32_t soon = cairn_node_at(tracker, wave->nodes[i + AHEAD])->item.node;
            uint32_t later = cairn_node_at(tracker, wave->nodes[i + 2 * AHEAD])->item.node;
            CAIRN_PREFETCH(&cairn_node_at(tracker, wave->nodes[i + 3 * AHEAD])->item.node);
            CAIRN_PREFETCH(&all[later].is_stale);
            CAIRN_PREFETCH(&all[all[soon].parent].is_stale);
        }
        cairn_forest_touch(forest, cairn_node_at(tracker, node)->item.node);
        cairn_queue(tracker, cairn_family_holder(tracker, node));
    }
}

static void write_wave(level_wave *wave) {
    cairn_tracker *tracker = wave->tracker;
    if (!read_wave(wave)) {
        return;
    }
    cairn_lanes_run(tracker, write_share, wave, wave->count);
    if (tracker->outline.status == CAIRN_OK) {
        write_deferred(wave);
    }
    if (tracker->outline.status == CAIRN_OK) {
        replace_edges(tracker);
    }
    /* At first there are no trees, and all is queued. */
    if (tracker->outline.status == CAIRN_OK && tracker->outline.is_built) {
        queue_holders(wave);
    }
}

static void write_level(cairn_tracker *tracker, size_t depth, bool has_families) {
    cairn_number_list level = tracker->outline.queues.items[depth];
    for (size_t i = 0; has_families && i < level.count && !tracker->outline.status; i++) {
        if (cairn_node_at(tracker, level.items[i])->detail) {
            cairn_family_settle(tracker, level.items[i]);
        }
    }
    cairn_families_hash(tracker);
    size_t size = cairn_lanes_wave_size(tracker);
    for (size_t first = 0; first < level.count && !tracker->outline.status; first += size) {
        write_wave(&(level_wave){tracker, level.items + first,
                                 cairn_smaller(level.count - first, size), 0});
    }
    /* The first queue has every entity, which later ones seldom do. */
    if (!tracker->outline.is_built) {
        cairn_deallocate(&tracker->host.allocator, level.items);
        tracker->outline.queues.items[depth] = (cairn_number_list){0};
    }
    tracker->outline.queues.items[depth].count = 0;
}

void cairn_content_write(cairn_tracker *tracker) {
    cairn_outline *outline = &tracker->outline;
    for (size_t depth = outline->queues.count; depth-- > 1 && outline->status == CAIRN_OK;) {
        if (outline->queues.items[depth].count) {
            /* When all is queued, the deepest level has no children. */
            write_level(tracker, depth, outline->is_built || depth + 1 < outline->queues.count);
        }
    }
    if (outline->status == CAIRN_OK && cairn_node_is(tracker, 0, CAIRN_NODE_QUEUED)) {
        cairn_family_settle(tracker, 0);
        cairn_families_hash(tracker);
    }
}
