/* Telling the view's watches what differs between the checkpoints that it shows. */
#include "snapshot/rollback/ring.h"

enum {
    BATCH = 256,
    /* Each index has these two bits. */
    RECORD_CHANGED = 1,
    PAGE_CHANGED = 2, /* That whose first row it has. A page that gets another is marked again. */
    INDEXES_PER_WORD = 32
};

typedef struct cairn_view_watch {
    struct cairn_view_watch *next;
    bool doubts_all;
    CAIRN_ARRAY(uint64_t) marks;
} view_watch;

/* ---- Marking ---- */

static void make_room(const cairn_rollback *ring, view_watch *watch) {
    size_t extra = (cairn_ring_slot_count(ring) / INDEXES_PER_WORD) - watch->marks.count;
    if (!CAIRN_RESERVE(&ring->host.allocator, &watch->marks, extra)) {
        watch->doubts_all = true;
    } else if (extra) {
        memset(watch->marks.items + watch->marks.count, 0, extra * sizeof(uint64_t));
        watch->marks.count += extra;
    }
}

static void mark(view_watch *watch, cairn_entity entity, uint64_t bit) {
    uint32_t index = (uint32_t)entity;
    watch->marks.items[index / INDEXES_PER_WORD] |= bit << 2 * (index % INDEXES_PER_WORD);
}

static void mark_checkpoint(view_watch *watch, const cairn_checkpoint *checkpoint, uint64_t stamp) {
    for (cairn_ring_version *at = checkpoint->records; at; at = at->next) {
        mark(watch, ((const cairn_ring_record *)at)->entity, RECORD_CHANGED);
    }
    for (cairn_ring_version *at = checkpoint->sheets; at; at = at->next) {
        cairn_ring_sheet *rows = cairn_ring_sheet_of(((cairn_ring_sheet *)at)->page, 0, stamp);
        if (rows) {
            mark(watch, *(const cairn_entity *)cairn_ring_items(rows), PAGE_CHANGED);
        }
    }
}

/* Marks what lies between the checkpoint that is shown and this one. */
static void mark_between(const cairn_rollback *ring, view_watch *watch, size_t number) {
    uint64_t stamp = cairn_ring_checkpoint(ring, number)->stamp;
    for (size_t i = number; cairn_ring_checkpoint(ring, i)->stamp > ring->viewed_stamp; i--) {
        mark_checkpoint(watch, cairn_ring_checkpoint(ring, i), stamp);
    }
    for (size_t i = number; cairn_ring_checkpoint(ring, i)->stamp < ring->viewed_stamp; i++) {
        mark_checkpoint(watch, cairn_ring_checkpoint(ring, i + 1), stamp);
    }
}

void cairn_view_move(cairn_rollback *ring, size_t number) {
    for (view_watch *watch = ring->view_watches; watch; watch = watch->next) {
        watch->doubts_all |= ring->viewed_stamp == 0;
        make_room(ring, watch);
        if (!watch->doubts_all) {
            mark_between(ring, watch, number);
        }
    }
    ring->viewed_stamp = cairn_ring_checkpoint(ring, number)->stamp;
}

void cairn_view_clear(cairn_rollback *ring) {
    for (view_watch *watch = ring->view_watches; watch; watch = watch->next) {
        watch->doubts_all = true;
    }
    ring->viewed_stamp = 0;
}

/* ---- Reporting ---- */

typedef struct report {
    const cairn_rollback *ring;
    cairn_watch_fn *visit;
    void *context;
    size_t count;
    cairn_entity entities[BATCH];
} report;

static cairn_status flush(report *self) {
    size_t count = self->count;
    self->count = 0;
    return count ? self->visit(self->context, self->entities, count, false) : CAIRN_OK;
}

static cairn_status report_index(report *self, size_t index, uint64_t bits) {
    uint64_t stamp = self->ring->viewed_stamp;
    const cairn_ring_record *record = cairn_ring_holder(self->ring, index, stamp);
    if ((bits & PAGE_CHANGED) && record && record->group) {
        cairn_ring_sheet *rows = cairn_ring_sheet_of(cairn_ring_page_of(record), 0, stamp);
        CAIRN_TRY(self->visit(self->context, cairn_ring_items(rows), rows->count, true));
    }
    if ((bits & RECORD_CHANGED) && index) {
        self->entities[self->count++] = record ? record->entity : index;
    }
    return self->count == BATCH ? flush(self) : CAIRN_OK;
}

static cairn_status changes(void *world, cairn_watch *given, cairn_watch_fn *visit, void *context,
                            cairn_error *error) {
    (void)error;
    view_watch *watch = (view_watch *)(void *)given;
    report self = {.ring = world, .visit = visit, .context = context};
    for (size_t index = 0; watch->doubts_all && index < cairn_ring_slot_count(world); index++) {
        CAIRN_TRY(report_index(&self, index, RECORD_CHANGED));
    }
    for (size_t word = 0; word < watch->marks.count; word++) {
        uint64_t bits = watch->marks.items[word];
        for (size_t index = word * INDEXES_PER_WORD; bits; index++, bits >>= 2) {
            CAIRN_TRY(bits & 3 ? report_index(&self, index, bits) : CAIRN_OK);
        }
    }
    CAIRN_TRY(flush(&self));
    watch->doubts_all = false;
    watch->marks.count = 0;
    return CAIRN_OK;
}

/* ---- Starting and ending ---- */

static cairn_status start_watch(void *world, cairn_watch **made, cairn_error *error) {
    cairn_rollback *ring = world;
    view_watch *watch = cairn_allocate_zeroed(&ring->host.allocator, 1, sizeof *watch);
    *made = (cairn_watch *)(void *)watch;
    if (!watch) {
        return CAIRN_FAIL_MEMORY(error);
    }
    watch->next = ring->view_watches;
    ring->view_watches = watch;
    return CAIRN_OK;
}

static void end_watch(void *world, cairn_watch *given) {
    cairn_rollback *ring = world;
    view_watch *watch = (view_watch *)(void *)given;
    view_watch **link = &ring->view_watches;
    while (*link != watch) {
        link = &(*link)->next;
    }
    *link = watch->next;
    cairn_deallocate(&ring->host.allocator, watch->marks.items);
    cairn_deallocate(&ring->host.allocator, watch);
}

void cairn_view_offer_watching(cairn_host *view) {
    view->watch = start_watch;
    view->unwatch = end_watch;
    view->changes = changes;
}
