/* Comparing two sequences: exactly where they differ little, and otherwise between anchors. */
#include "history/sequence/hunks.h"

#include "base/error.h"

enum {
    /* Each round of anchors costs a pass over the text, and seldom leaves much for the next. */
    MAX_ROUNDS = 4,
    STRIDE = 64
};

bool cairn_hunks_add(cairn_hunks *hunks, cairn_hunk hunk) {
    size_t count = hunks->list.count;
    if (count && hunks->list.items[count - 1].old_end == hunk.old_start) {
        cairn_hunk *last = &hunks->list.items[count - 1];
        last->old_end = hunk.old_end;
        last->new_end = hunk.new_end;
        return true;
    }
    return CAIRN_PUSH(hunks->allocator, &hunks->list, hunk);
}

static bool may_cut_both(const cairn_hunks *hunks, size_t old_at, size_t new_at) {
    return cairn_splice_may_cut(hunks->unit, hunks->before, old_at) &&
           cairn_splice_may_cut(hunks->unit, hunks->after, new_at);
}

static size_t shorter_side(cairn_hunk region) {
    return cairn_smaller(region.old_end - region.old_start, region.new_end - region.new_start);
}

static size_t shared_start(const cairn_hunks *hunks, cairn_hunk region) {
    const uint8_t *a = hunks->before.data + region.old_start;
    const uint8_t *b = hunks->after.data + region.new_start;
    size_t most = shorter_side(region);
    size_t size = 0;
    while (most - size >= STRIDE && memcmp(a + size, b + size, STRIDE) == 0) {
        size += STRIDE;
    }
    while (size < most && a[size] == b[size]) {
        size++;
    }
    while (size && !may_cut_both(hunks, region.old_start + size, region.new_start + size)) {
        size--;
    }
    return size;
}

static size_t shared_end(const cairn_hunks *hunks, cairn_hunk region) {
    const uint8_t *a = hunks->before.data + region.old_end;
    const uint8_t *b = hunks->after.data + region.new_end;
    size_t most = shorter_side(region);
    size_t size = 0;
    while (most - size >= STRIDE && memcmp(a - size - STRIDE, b - size - STRIDE, STRIDE) == 0) {
        size += STRIDE;
    }
    while (size < most && *(a - size - 1) == *(b - size - 1)) {
        size++;
    }
    while (size && !may_cut_both(hunks, region.old_end - size, region.new_end - size)) {
        size--;
    }
    return size;
}

static cairn_hunk trim(const cairn_hunks *hunks, cairn_hunk region) {
    size_t start = shorter_side(region) ? shared_start(hunks, region) : 0;
    region.old_start += start;
    region.new_start += start;
    size_t end = shorter_side(region) ? shared_end(hunks, region) : 0;
    region.old_end -= end;
    region.new_end -= end;
    return region;
}

static bool compare(cairn_hunks *hunks, cairn_hunk region, int rounds);

static bool compare_between_anchors(cairn_hunks *hunks, cairn_hunk region, int rounds) {
    cairn_anchors anchors = {0};
    bool ok = cairn_anchors_find(hunks, region, &anchors);
    for (size_t i = 0; ok && i < anchors.count; i++) {
        cairn_anchor anchor = anchors.items[i];
        ok = compare(hunks,
                     (cairn_hunk){region.old_start, anchor.old_at, region.new_start, anchor.new_at},
                     rounds);
        region.old_start = anchor.old_at;
        region.new_start = anchor.new_at;
    }
    cairn_deallocate(hunks->allocator, anchors.items);
    return ok && (anchors.count ? compare(hunks, region, rounds) : cairn_hunks_add(hunks, region));
}

static bool compare(cairn_hunks *hunks, cairn_hunk region, int rounds) {
    region = trim(hunks, region);
    if (!shorter_side(region)) {
        return (region.old_start == region.old_end && region.new_start == region.new_end) ||
               cairn_hunks_add(hunks, region);
    }
    bool found = false;
    if (hunks->unit == CAIRN_SPLICE_TEXT && !cairn_hunks_add_shortest(hunks, region, &found)) {
        return false;
    }
    return found || (rounds ? compare_between_anchors(hunks, region, rounds - 1)
                            : cairn_hunks_add(hunks, region));
}

cairn_status cairn_hunks_find(cairn_hunks *hunks, cairn_error *error) {
    CAIRN_TRY(cairn_splice_check_size(hunks->unit, hunks->before.size, error));
    CAIRN_TRY(cairn_splice_check_size(hunks->unit, hunks->after.size, error));
    bool is_text = hunks->unit == CAIRN_SPLICE_TEXT;
    if (!compare(hunks, (cairn_hunk){0, hunks->before.size, 0, hunks->after.size},
                 is_text ? MAX_ROUNDS : 1)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    if (is_text) {
        cairn_hunks_slide(hunks);
    }
    return CAIRN_OK;
}
