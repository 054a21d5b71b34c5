/* Turning a short edit of a text into the one that a person would have made.
 *
 * Either gives the same text. They differ in a merge, where an insertion that starts in the middle
 * of a word, or is scattered around letters that match by chance, takes in the other side's edits.
 */
#include "history/sequence/hunks.h"

enum {
    MAX_CHANCE_MATCH = 4, /* Bytes. */
    MIN_PASSAGE = 4
};

static bool is_pure(cairn_hunk hunk) {
    return hunk.old_start == hunk.old_end || hunk.new_start == hunk.new_end;
}

static cairn_hunk joined(cairn_hunk first, cairn_hunk last) {
    return (cairn_hunk){first.old_start, last.old_end, first.new_start, last.new_end};
}

/* A pure insertion or deletion, as a stretch of the text that has it. */
typedef struct stretch {
    cairn_bytes text;
    size_t start;
    size_t end;
} stretch;

static stretch stretch_of(const cairn_hunks *hunks, cairn_hunk hunk) {
    return hunk.old_start == hunk.old_end ? (stretch){hunks->after, hunk.new_start, hunk.new_end}
                                          : (stretch){hunks->before, hunk.old_start, hunk.old_end};
}

static cairn_hunk shifted(cairn_hunk hunk, size_t back, size_t forward) {
    return (cairn_hunk){hunk.old_start - back + forward, hunk.old_end - back + forward,
                        hunk.new_start - back + forward, hunk.new_end - back + forward};
}

static size_t room_behind(stretch at, size_t most) {
    size_t room = 0;
    while (room < most && at.text.data[at.start - room - 1] == at.text.data[at.end - room - 1]) {
        room++;
    }
    return room;
}

static size_t room_ahead(stretch at, size_t most) {
    size_t room = 0;
    while (room < most && at.text.data[at.start + room] == at.text.data[at.end + room]) {
        room++;
    }
    return room;
}

static bool is_in_word(uint8_t byte) {
    return byte >= 0x80 || byte == '_' || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static int edge_score(cairn_bytes text, size_t at) {
    if (at == 0 || at == text.size || text.data[at - 1] == '\n') {
        return 4;
    }
    if (text.data[at] == '\n' || text.data[at] == '\r') {
        return 3;
    }
    if (text.data[at - 1] == ' ' || text.data[at] == ' ') {
        return 2;
    }
    return !is_in_word(text.data[at - 1]) || !is_in_word(text.data[at]);
}

/* Negative for a place that cuts a character. */
static int place_score(const cairn_hunks *hunks, cairn_hunk hunk) {
    if (!cairn_splice_may_cut(hunks->unit, hunks->before, hunk.old_start) ||
        !cairn_splice_may_cut(hunks->unit, hunks->before, hunk.old_end) ||
        !cairn_splice_may_cut(hunks->unit, hunks->after, hunk.new_start) ||
        !cairn_splice_may_cut(hunks->unit, hunks->after, hunk.new_end)) {
        return -1;
    }
    stretch at = stretch_of(hunks, hunk);
    return edge_score(at.text, at.start) + edge_score(at.text, at.end);
}

/* Of equally good places it takes the last, so that the result does not depend on where the search
 * happened to leave the hunk. */
static cairn_hunk best_place(const cairn_hunks *hunks, cairn_hunk hunk, size_t behind,
                             size_t ahead) {
    cairn_hunk best = hunk;
    int best_score = 0;
    for (size_t step = 0; step <= behind + ahead; step++) {
        cairn_hunk place = shifted(hunk, behind, step);
        int score = place_score(hunks, place);
        if (score >= best_score) {
            best = place;
            best_score = score;
        }
    }
    return best;
}

void cairn_hunks_slide(cairn_hunks *hunks) {
    cairn_hunk *list = hunks->list.items;
    size_t count = hunks->list.count;
    size_t kept = 0;
    for (size_t next = 0; next < count;) {
        cairn_hunk hunk = list[next++];
        while (is_pure(hunk)) {
            size_t gap_behind = hunk.old_start - (kept ? list[kept - 1].old_end : 0);
            size_t gap_ahead =
                (next < count ? list[next].old_start : hunks->before.size) - hunk.old_end;
            size_t behind = room_behind(stretch_of(hunks, hunk), gap_behind);
            size_t ahead = room_ahead(stretch_of(hunks, hunk), gap_ahead);
            if (kept && behind == gap_behind && place_score(hunks, shifted(hunk, behind, 0)) >= 0) {
                hunk = joined(list[--kept], shifted(hunk, behind, 0));
            } else if (next < count && ahead == gap_ahead &&
                       place_score(hunks, shifted(hunk, 0, ahead)) >= 0) {
                hunk = joined(shifted(hunk, 0, ahead), list[next++]);
            } else {
                hunk = best_place(hunks, hunk, behind, ahead);
                break;
            }
        }
        list[kept++] = hunk;
    }
    hunks->list.count = kept;
}

size_t cairn_hunks_passage(const cairn_hunks *hunks, size_t first, size_t *examined,
                           cairn_hunk *passage) {
    const cairn_hunk *list = hunks->list.items;
    *passage = list[first];
    if (hunks->unit != CAIRN_SPLICE_TEXT || first < *examined) {
        return first + 1;
    }
    size_t end = first + 1;
    size_t matched = 0;
    while (end < hunks->list.count &&
           list[end].old_start - list[end - 1].old_end <= MAX_CHANCE_MATCH) {
        matched += list[end].old_start - list[end - 1].old_end;
        end++;
    }
    *examined = end;
    cairn_hunk all = joined(list[first], list[end - 1]);
    size_t replaced =
        cairn_smaller(all.old_end - all.old_start, all.new_end - all.new_start) - matched;
    if (replaced < MIN_PASSAGE || replaced < matched) {
        return first + 1;
    }
    *passage = all;
    return end;
}
