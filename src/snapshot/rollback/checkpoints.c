/* Keeping the circle of checkpoints, with the versions that each needs. */
#include "snapshot/rollback/ring.h"

void cairn_ring_add_version(cairn_rollback *ring, cairn_ring_version *version,
                            cairn_ring_version **newest, cairn_ring_version **list) {
    *version = (cairn_ring_version){*newest, *list, newest, ring->last_stamp};
    *newest = version;
    *list = version;
}

/* ---- Forgetting ---- */

/* What records and sheets differ in. */
typedef struct kind {
    void (*unlist)(cairn_rollback *ring, cairn_ring_version *version); /* May be NULL. */
    void (*free)(cairn_rollback *ring, cairn_ring_version *version);
} kind;

static void free_record(cairn_rollback *ring, cairn_ring_version *version) {
    cairn_ring_free_record(ring, (cairn_ring_record *)version);
}

static void unlist_sheet(cairn_rollback *ring, cairn_ring_version *version) {
    cairn_ring_release_group(ring, ((cairn_ring_sheet *)version)->page->group);
}

static void free_sheet(cairn_rollback *ring, cairn_ring_version *version) {
    cairn_recycler_give(&ring->recycler, version, ((cairn_ring_sheet *)version)->size);
}

static const kind records = {NULL, free_record};
static const kind sheets = {unlist_sheet, free_sheet};

static cairn_ring_version *take_first(cairn_rollback *ring, const kind *of,
                                      cairn_ring_version **list) {
    cairn_ring_version *version = *list;
    *list = version->next;
    if (of->unlist) {
        of->unlist(ring, version);
    }
    return version;
}

/* Each version is the newest of its own. */
static void take_back(cairn_rollback *ring, const kind *of, cairn_ring_version **list) {
    while (*list) {
        cairn_ring_version *version = take_first(ring, of, list);
        *version->newest = version->older;
        of->free(ring, version);
    }
}

static void forget_older(cairn_rollback *ring, const kind *of, cairn_ring_version **list) {
    while (*list) {
        cairn_ring_version *version = take_first(ring, of, list);
        if (version->older) {
            of->free(ring, version->older);
            version->older = NULL;
        }
    }
}

/* Gives the newest checkpoint's list those versions of the one before that it has not replaced. */
static void hand_on(cairn_rollback *ring, const kind *of, cairn_ring_version **from,
                    cairn_ring_version **to) {
    while (*from) {
        cairn_ring_version *version = *from;
        if (*version->newest == version) {
            *from = version->next;
            version->next = *to;
            *to = version;
        } else {
            (*version->newest)->older = version->older;
            of->free(ring, take_first(ring, of, from));
        }
    }
}

static void take_back_checkpoint(cairn_rollback *ring, cairn_checkpoint *checkpoint) {
    take_back(ring, &records, &checkpoint->records);
    take_back(ring, &sheets, &checkpoint->sheets);
}

static void make_oldest(cairn_rollback *ring, cairn_checkpoint *checkpoint) {
    forget_older(ring, &records, &checkpoint->records);
    forget_older(ring, &sheets, &checkpoint->sheets);
}

/* It is the oldest, or the one before the newest. */
static void forget_checkpoint(cairn_rollback *ring, size_t number) {
    cairn_checkpoint *checkpoint = cairn_ring_checkpoint(ring, number);
    cairn_checkpoint *next = cairn_ring_checkpoint(ring, number + 1);
    if (ring->viewed_stamp == checkpoint->stamp) {
        cairn_view_move(ring, number + 1);
    }
    if (number == 0) {
        make_oldest(ring, next);
        ring->oldest = (ring->oldest + 1) % (ring->capacity + 1);
    } else {
        hand_on(ring, &records, &checkpoint->records, &next->records);
        hand_on(ring, &sheets, &checkpoint->sheets, &next->sheets);
        *checkpoint = *next;
    }
    ring->count--;
}

void cairn_ring_truncate(cairn_rollback *ring, size_t count) {
    if (ring->viewed_stamp > cairn_ring_checkpoint(ring, count - 1)->stamp) {
        cairn_view_move(ring, count - 1);
    }
    while (ring->count > count) {
        take_back_checkpoint(ring, cairn_ring_checkpoint(ring, --ring->count));
    }
}

void cairn_ring_clear(cairn_rollback *ring) {
    cairn_view_clear(ring);
    if (ring->count) {
        cairn_ring_truncate(ring, 1);
    }
    for (size_t index = 0; index < cairn_ring_slot_count(ring); index++) {
        cairn_ring_slot *slot = cairn_ring_slot_of(ring, index);
        if (slot && slot->newest) {
            free_record(ring, slot->newest);
        }
        if (slot) {
            *slot = (cairn_ring_slot){0};
        }
    }
    cairn_ring_settle_groups(ring);
    ring->doubted.count = 0;
    ring->count = 0;
    ring->is_outdated = false;
}

/* ---- Taking ---- */

static cairn_status capture(cairn_rollback *ring, uint64_t frame) {
    CAIRN_TRY(cairn_ring_gather(ring));
    cairn_checkpoint *checkpoint = cairn_ring_checkpoint(ring, ring->count);
    *checkpoint = (cairn_checkpoint){.frame = frame, .stamp = ++ring->last_stamp};
    ring->rewinding.get_allocation(ring->host.world, &checkpoint->allocation);
    cairn_status status = cairn_ring_capture_records(ring);
    status = status == CAIRN_OK ? cairn_ring_capture_pages(ring) : status;
    if (status != CAIRN_OK) {
        take_back_checkpoint(ring, checkpoint);
    }
    return status;
}

static uint64_t newest_frame(const cairn_rollback *ring) {
    return cairn_ring_checkpoint(ring, ring->count - 1)->frame;
}

cairn_status cairn_rollback_checkpoint(cairn_rollback *ring, uint64_t frame, cairn_error *error) {
    if (!ring) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the ring is NULL");
    }
    if (ring->count && frame < newest_frame(ring)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT,
                          "frame %llu comes before the newest checkpoint, %llu: rewind first",
                          (unsigned long long)frame, (unsigned long long)newest_frame(ring));
    }
    ring->error = error;
    ring->is_outdated = false;
    cairn_status status = capture(ring, frame);
    if (ring->is_outdated) {
        cairn_ring_clear(ring);
        status = capture(ring, frame);
    }
    CAIRN_TRY(status);

    bool replaces = ring->count && frame == newest_frame(ring);
    ring->count++;
    if (ring->count == 1) {
        make_oldest(ring, cairn_ring_checkpoint(ring, 0));
    } else if (replaces || ring->count > ring->capacity) {
        forget_checkpoint(ring, replaces ? ring->count - 2 : 0);
    }
    if (ring->rewinding.forget) {
        ring->rewinding.forget(ring->host.world, &cairn_ring_checkpoint(ring, 0)->allocation);
    }
    ring->doubted.count = 0;
    cairn_ring_settle_groups(ring);
    return CAIRN_OK;
}

/* ---- Finding ---- */

static bool find(const cairn_rollback *ring, uint64_t frame, size_t *number) {
    *number = 0;
    for (size_t high = ring->count; *number < high;) {
        size_t middle = *number + ((high - *number) / 2);
        if (cairn_ring_checkpoint(ring, middle)->frame < frame) {
            *number = middle + 1;
        } else {
            high = middle;
        }
    }
    return *number < ring->count && cairn_ring_checkpoint(ring, *number)->frame == frame;
}

bool cairn_rollback_has(const cairn_rollback *ring, uint64_t frame) {
    size_t number = 0;
    return ring && find(ring, frame, &number);
}

cairn_status cairn_ring_enter(cairn_rollback *ring, uint64_t frame, size_t *number,
                              cairn_error *error) {
    if (!ring) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the ring is NULL");
    }
    ring->error = error;
    if (ring->count == 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND, "the ring has no checkpoint yet");
    }
    if (!find(ring, frame, number)) {
        return CAIRN_FAIL(error, CAIRN_ERROR_NOT_FOUND,
                          "frame %llu has no checkpoint: the oldest is %llu and the newest %llu",
                          (unsigned long long)frame,
                          (unsigned long long)cairn_ring_checkpoint(ring, 0)->frame,
                          (unsigned long long)newest_frame(ring));
    }
    return CAIRN_OK;
}
