/* Sharing work among threads. */
#include "snapshot/track/lane.h"

#include "ipld/store.h"

enum {
    LEAST_SHARE = 512,     /* Less is not worth waking a thread for. */
    SHARES_PER_THREAD = 8, /* So that a slow thread holds up little. */
    SMALL_SHARE = 2048,
    LARGE_SHARE = 8192,
    LARGEST_WAVE = 1 << 18,
    PAGE_SIZE = 4 << 10,
    HUGE_PAGE_SIZE = 2 << 20
};

/* The WebAssembly modules have no way to be lent threads, and so leave out the code for them. */
#ifdef CAIRN_WITHOUT_THREADS
#define HAS_THREADS false
#else
#define HAS_THREADS true
#endif

static cairn_status put_in_outbox(void *context, const cairn_block *blocks, size_t count,
                                  cairn_error *error) {
    cairn_buffer *outbox = context;
    for (size_t i = 0; i < count; i++) {
        cairn_buffer_append(outbox, &blocks[i], sizeof blocks[i]);
        cairn_buffer_append(outbox, blocks[i].bytes.data, blocks[i].bytes.size);
    }
    return cairn_buffer_status(outbox, error);
}

static void empty_outbox(cairn_tracker *tracker, cairn_buffer *outbox) {
    for (size_t at = 0; at < outbox->size && tracker->outline.status == CAIRN_OK;) {
        cairn_block blocks[CAIRN_BLOCK_BATCH];
        size_t count = 0;
        for (; count < CAIRN_COUNT(blocks) && at < outbox->size; count++) {
            memcpy(&blocks[count], outbox->data + at, sizeof *blocks);
            blocks[count].bytes.data = outbox->data + at + sizeof *blocks;
            at += sizeof *blocks + blocks[count].bytes.size;
        }
        (void)cairn_tracker_check(tracker,
                                  cairn_store_put(&tracker->store, blocks, count, tracker->error));
    }
    outbox->size = 0;
}

static void aim_at_store(cairn_lane *lane) {
    lane->writer.store = lane->tracker->store;
    lane->writer.error = lane->tracker->error;
}

static void aim_at_outbox(cairn_lane *lane) {
    lane->writer.store = (cairn_store){.context = &lane->outbox,
                                       .put = lane->tracker->store.put ? put_in_outbox : NULL};
    lane->writer.error = &lane->error;
}

bool cairn_lanes_start(cairn_tracker *tracker) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    if (!tracker->lanes) {
        size_t threads = tracker->parallel.thread_count;
        size_t count = threads > 1 ? threads * SHARES_PER_THREAD : 1;
        tracker->lanes = cairn_allocate_zeroed(allocator, count, sizeof *tracker->lanes);
        if (!cairn_tracker_got_memory(tracker, tracker->lanes != NULL)) {
            return false;
        }
        tracker->lane_count = count;
        for (cairn_lane *lane = tracker->lanes; lane < tracker->lanes + count; lane++) {
            cairn_buffer empty = {.allocator = *allocator};
            lane->tracker = tracker;
            lane->writer = (cairn_block_writer){.pending = empty, .kernel = tracker->kernel};
            lane->outbox = lane->pairs = lane->children = empty;
            cairn_lane_start_codec(lane);
        }
    }
    aim_at_store(tracker->lanes);
    return true;
}

void cairn_lanes_free(cairn_tracker *tracker) {
    const cairn_allocator *allocator = &tracker->host.allocator;
    for (size_t i = 0; i < tracker->lane_count; i++) {
        cairn_lane *lane = &tracker->lanes[i];
        cairn_block_writer_free(&lane->writer);
        cairn_buffer_free(&lane->outbox);
        cairn_buffer_free(&lane->pairs);
        cairn_buffer_free(&lane->children);
        cairn_deallocate(allocator, lane->sightings.items);
        cairn_deallocate(allocator, lane->strangers.items);
        cairn_deallocate(allocator, lane->deferred.items);
    }
    cairn_deallocate(allocator, tracker->lanes);
    tracker->lanes = NULL;
    tracker->lane_count = 0;
}

typedef struct shared_work {
    cairn_lane *lanes;
    cairn_share_fn *work;
    void *job;
    size_t first;
    size_t count;
    size_t share_count;
    size_t thread_count; /* It divides `share_count`. */
} shared_work;

static void do_share(void *context, size_t index) {
    const shared_work *shared = context;
    /* Shares that run at once lie far apart, so that two threads do not wait for one fresh page. */
    index = index % shared->thread_count * (shared->share_count / shared->thread_count) +
            index / shared->thread_count;
    cairn_lane *lane = &shared->lanes[index];
    shared->work(shared->job, lane, shared->first + shared->count * index / shared->share_count,
                 shared->first + shared->count * (index + 1) / shared->share_count);
    (void)cairn_block_writer_flush(&lane->writer);
}

static void run_on_threads(cairn_tracker *tracker, shared_work *shared) {
    for (size_t i = 0; i < shared->share_count; i++) {
        aim_at_outbox(&tracker->lanes[i]);
    }
    tracker->parallel.run(tracker->parallel.context, do_share, shared, shared->share_count);
    for (size_t i = 0; i < shared->share_count; i++) {
        cairn_lane *lane = &tracker->lanes[i];
        if (lane->writer.status != CAIRN_OK && tracker->error) {
            *tracker->error = lane->error;
        }
        (void)cairn_tracker_check(tracker, lane->writer.status);
        empty_outbox(tracker, &lane->outbox);
    }
    aim_at_store(tracker->lanes);
}

/* One thread does best on what its cache can hold, and blocks that wait for the store take memory.
 * Otherwise, the fewer times that threads must be woken and waited for, the better. */
size_t cairn_lanes_wave_size(const cairn_tracker *tracker) {
    bool is_small = tracker->lane_count == 1 || tracker->store.put;
    return cairn_smaller(tracker->lane_count * (is_small ? SMALL_SHARE : LARGE_SHARE),
                         LARGEST_WAVE);
}

void cairn_lanes_run(cairn_tracker *tracker, cairn_share_fn *work, void *job, size_t count) {
    size_t size = cairn_lanes_wave_size(tracker);
    for (size_t first = 0; first < count && tracker->outline.status == CAIRN_OK; first += size) {
        shared_work shared = {
            tracker->lanes, work, job, first, cairn_smaller(count - first, size), 1, 1};
        size_t most = cairn_smaller(tracker->lane_count, shared.count / LEAST_SHARE);
        if (HAS_THREADS && most > 1) {
            shared.thread_count = cairn_smaller(tracker->parallel.thread_count, most);
            shared.share_count = most - most % shared.thread_count;
            run_on_threads(tracker, &shared);
        } else {
            do_share(&shared, 0);
            (void)cairn_tracker_check(tracker, tracker->lanes->writer.status);
        }
    }
}

static void warm_huge_page(void *job, size_t index) {
    uint8_t *start = (uint8_t *)job + index * HUGE_PAGE_SIZE;
    for (size_t at = 0; at < HUGE_PAGE_SIZE; at += PAGE_SIZE) {
        start[at] = 0;
    }
}

void cairn_lanes_warm(const cairn_tracker *tracker, void *memory, size_t size) {
    size_t lead = (0 - (uintptr_t)memory) % HUGE_PAGE_SIZE;
    if (HAS_THREADS && tracker->parallel.thread_count > 1 &&
        size >= lead + 2 * (size_t)HUGE_PAGE_SIZE) {
        tracker->parallel.run(tracker->parallel.context, warm_huge_page, (uint8_t *)memory + lead,
                              (size - lead) / HUGE_PAGE_SIZE);
    }
}
