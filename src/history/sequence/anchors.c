/* Lining two sequences up by the ids, or short stretches of text, that each has exactly once. */
#include "history/sequence/hunks.h"
#include "history/sequence/windows.h"

enum {
    /* Bytes of text that seldom match by chance. */
    TEXT_WINDOW = 12
};

#define UNMATCHED UINT32_MAX
#define REPEATED (UINT32_MAX - 1)

typedef struct matching {
    const cairn_hunks *hunks;
    cairn_hunk region;
    size_t step;
    cairn_windows windows;
    uint32_t *partners; /* For each step of the old side, the offset on the new one. */
} matching;

static uint32_t *partner_of(const matching *match, size_t old_at) {
    return &match->partners[(old_at - match->region.old_start) / match->step];
}

static void pair_windows(matching *match) {
    const cairn_hunks *hunks = match->hunks;
    cairn_hunk region = match->region;
    size_t size = match->windows.size;
    for (size_t at = region.old_start; at + size <= region.old_end; at += match->step) {
        if (cairn_splice_may_cut(hunks->unit, hunks->before, at)) {
            uint32_t first = cairn_windows_add(&match->windows, (uint32_t)at);
            *partner_of(match, first) = first == at ? UNMATCHED : REPEATED;
        }
    }
    for (size_t at = region.new_start; at + size <= region.new_end; at += match->step) {
        uint32_t old_at = cairn_splice_may_cut(hunks->unit, hunks->after, at)
                              ? cairn_windows_find(&match->windows, hunks->after.data + at)
                              : CAIRN_NO_WINDOW;
        if (old_at != CAIRN_NO_WINDOW) {
            uint32_t *partner = partner_of(match, old_at);
            *partner = *partner == UNMATCHED ? (uint32_t)at : REPEATED;
        }
    }
}

/* Patience sorting. `ends[n]` is the step that ends the best rising run of n + 1. */
static bool keep_longest_rise(const matching *match, size_t steps, uint32_t *ends,
                              uint32_t *previous, cairn_anchors *anchors) {
    const uint32_t *partners = match->partners;
    size_t longest = 0;
    for (size_t step = 0; step < steps; step++) {
        if (partners[step] >= REPEATED) {
            continue;
        }
        size_t low = longest && partners[ends[longest - 1]] < partners[step] ? longest : 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (partners[ends[middle]] < partners[step]) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        previous[step] = low ? ends[low - 1] : 0;
        ends[low] = (uint32_t)step;
        longest += low == longest;
    }
    if (!CAIRN_RESERVE(match->hunks->allocator, anchors, longest)) {
        return false;
    }
    anchors->count = longest;
    for (size_t step = longest ? ends[longest - 1] : 0; longest-- > 0; step = previous[step]) {
        anchors->items[longest] = (cairn_anchor){
            (uint32_t)(match->region.old_start + (step * match->step)), partners[step]};
    }
    return true;
}

bool cairn_anchors_find(const cairn_hunks *hunks, cairn_hunk region, cairn_anchors *anchors) {
    bool is_text = hunks->unit == CAIRN_SPLICE_TEXT;
    matching match = {
        .hunks = hunks,
        .region = region,
        .step = is_text ? 1 : sizeof(cairn_id),
        .windows = {.data = hunks->before.data, .size = is_text ? TEXT_WINDOW : sizeof(cairn_id)}};
    size_t steps = (region.old_end - region.old_start) / match.step;
    match.partners = cairn_allocate(hunks->allocator, steps, 3 * sizeof(uint32_t));
    bool ok = match.partners && cairn_index_reserve(hunks->allocator, &match.windows.index, steps);
    if (ok) {
        memset(match.partners, 0xff, steps * sizeof(uint32_t));
        pair_windows(&match);
        ok = keep_longest_rise(&match, steps, match.partners + steps, match.partners + (2 * steps),
                               anchors);
    }
    cairn_index_free(hunks->allocator, &match.windows.index);
    cairn_deallocate(hunks->allocator, match.partners);
    return ok;
}
