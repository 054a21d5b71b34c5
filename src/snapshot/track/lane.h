/* Sharing work among threads. A lane is one thread's means of writing blocks. While lanes run, each
 * changes only its own share of the nodes, and the host is not called. */
#ifndef CAIRN_SNAPSHOT_TRACK_LANE_H
#define CAIRN_SNAPSHOT_TRACK_LANE_H

#include "snapshot/track/plan.h"

/* A handle that a lane met in a value. */
typedef struct cairn_sighting {
    cairn_entity entity;
    uint32_t referrer;
    bool is_mention;
} cairn_sighting;

/* Some rows of a batch, whose columns have been copied. */
typedef struct cairn_run {
    size_t end;     /* Of its nodes, among those of the wave. */
    size_t columns; /* The first of them, in the tracker's. */
    size_t row;     /* Of its first node. */
} cairn_run;

struct cairn_lane {
    cairn_tracker *tracker;
    cairn_block_writer writer;
    cairn_buffer outbox; /* Blocks for the store, which only the caller's thread may call. */

    cairn_codec_env env;
    uint32_t node; /* The one being written. */
    bool may_ask_host;
    bool is_unsure;
    CAIRN_ARRAY(cairn_sighting) sightings;
    cairn_entity_list strangers; /* Handles that need nodes. */
    cairn_number_list deferred;  /* Rows that need the host. */
    bool failed;                 /* For want of memory. */

    cairn_buffer pairs;
    cairn_buffer children;
    cairn_error error; /* Seldom written, so it also keeps lanes out of each other's cache lines. */
};

/* Makes the lanes if need be, and readies them for a call. */
bool cairn_lanes_start(cairn_tracker *tracker);
void cairn_lanes_free(cairn_tracker *tracker);

typedef void cairn_share_fn(void *job, cairn_lane *lane, size_t first, size_t end);

/* Has lanes work through the numbers below `count`, then flushes them. It does nothing after a
 * failure. Outside this call, the first lane writes straight to the store. */
void cairn_lanes_run(cairn_tracker *tracker, cairn_share_fn *work, void *job, size_t count);

/* How many numbers the lanes take on at a time. */
size_t cairn_lanes_wave_size(const cairn_tracker *tracker);

/* Has the threads, if there are any, write to memory that holds nothing yet and is about to be
 * filled, so that the filler does not wait alone for each fresh page. */
void cairn_lanes_warm(const cairn_tracker *tracker, void *memory, size_t size);

/* The values of one entity. */
typedef struct cairn_row {
    const cairn_plan *plan;
    const cairn_column *columns;
    size_t index;
} cairn_row;

/* Completes `block` with the node's id and name and the row's parts, and writes it. Its digest goes
 * to `digest`, or to the node if that is NULL. For the caller's thread, outside cairn_lanes_run. */
void cairn_lane_write_block(cairn_lane *lane, uint32_t node, cairn_row row,
                            cairn_entity_block *block, cairn_digest *digest);

/* The same on any thread. Returns false, having written nothing, if it needs the host: to judge a
 * handle, or to name a fault. */
bool cairn_lane_try_block(cairn_lane *lane, uint32_t node, cairn_row row,
                          cairn_entity_block *block);

/* Writes the block of a node with no name and no detail, if its plan has an opening and each value
 * is one for the codecs' inner loop. Otherwise it returns false, having written nothing. */
bool cairn_lane_try_plain_block(cairn_lane *lane, cairn_node *node, cairn_row row);

void cairn_lane_start_codec(cairn_lane *lane);

#endif
