/* The shortest edit between two texts, by Myers's greedy search along diagonals. */
#include "history/sequence/hunks.h"

enum {
    /* Time and memory go with the square of this. */
    MAX_EDITS = 256
};

/* The offset of each character, and of the end. */
typedef struct characters {
    cairn_bytes text;
    uint32_t *starts;
    size_t count;
} characters;

/* After `edits` edits of which `deleted` are deletions, a path has passed some number of old
 * characters. `reach` holds the most for each such pair, as a triangle. */
typedef struct search {
    characters old_side;
    characters new_side;
    uint32_t *reach;
} search;

static void split(cairn_bytes text, size_t start, size_t end, characters *into) {
    into->text = text;
    for (size_t at = start; at < end; at++) {
        if (cairn_splice_may_cut(CAIRN_SPLICE_TEXT, text, at)) {
            into->starts[into->count++] = (uint32_t)at;
        }
    }
    into->starts[into->count] = (uint32_t)end;
}

static cairn_bytes character_at(const characters *side, size_t number) {
    return cairn_bytes_at(side->text.data + side->starts[number],
                          side->starts[number + 1] - side->starts[number]);
}

static bool is_match(const search *paths, size_t x, size_t y) {
    if (x >= paths->old_side.count || y >= paths->new_side.count) {
        return false;
    }
    cairn_bytes a = character_at(&paths->old_side, x);
    cairn_bytes b = character_at(&paths->new_side, y);
    return a.data[0] == b.data[0] && (a.size + b.size == 2 || cairn_bytes_equal(a, b));
}

static size_t triangle(size_t rows) {
    return rows * (rows + 1) / 2;
}

static bool ends_in_deletion(const search *paths, size_t edits, size_t deleted) {
    const uint32_t *row = paths->reach + triangle(edits - 1);
    return deleted == edits || (deleted && row[deleted - 1] >= row[deleted]);
}

/* The old characters that the path has passed just after its last edit. */
static size_t after_last_edit(const search *paths, size_t edits, size_t deleted) {
    if (!edits) {
        return 0;
    }
    const uint32_t *row = paths->reach + triangle(edits - 1);
    return ends_in_deletion(paths, edits, deleted) ? row[deleted - 1] + 1 : row[deleted];
}

static bool add_path(cairn_hunks *hunks, const search *paths, size_t edits, size_t deleted) {
    if (!edits) {
        return true;
    }
    size_t is_deletion = ends_in_deletion(paths, edits, deleted);
    size_t x = after_last_edit(paths, edits, deleted);
    size_t y = x + edits - (2 * deleted);
    const uint32_t *olds = paths->old_side.starts;
    const uint32_t *news = paths->new_side.starts;
    return add_path(hunks, paths, edits - 1, deleted - is_deletion) &&
           cairn_hunks_add(hunks, (cairn_hunk){olds[x - is_deletion], olds[x],
                                               news[y - (1 - is_deletion)], news[y]});
}

static bool explore(cairn_hunks *hunks, const search *paths, size_t most_edits, bool *found) {
    for (size_t edits = 0; edits <= most_edits; edits++) {
        for (size_t deleted = 0; deleted <= edits; deleted++) {
            size_t x = after_last_edit(paths, edits, deleted);
            size_t y = x + edits - (2 * deleted);
            while (is_match(paths, x, y)) {
                x++;
                y++;
            }
            paths->reach[triangle(edits) + deleted] = (uint32_t)x;
            if (x == paths->old_side.count && y == paths->new_side.count) {
                *found = true;
                return add_path(hunks, paths, edits, deleted);
            }
        }
    }
    return true;
}

bool cairn_hunks_add_shortest(cairn_hunks *hunks, cairn_hunk region, bool *found) {
    size_t old_room = region.old_end - region.old_start + 1;
    size_t new_room = region.new_end - region.new_start + 1;
    size_t most_edits = cairn_smaller(old_room + new_room, MAX_EDITS);
    uint32_t *memory = cairn_allocate(
        hunks->allocator, old_room + new_room + triangle(most_edits + 1), sizeof(uint32_t));
    if (!memory) {
        return false;
    }
    search paths = {.old_side.starts = memory,
                    .new_side.starts = memory + old_room,
                    .reach = memory + old_room + new_room};
    split(hunks->before, region.old_start, region.old_end, &paths.old_side);
    split(hunks->after, region.new_start, region.new_end, &paths.new_side);
    bool ok = explore(hunks, &paths, most_edits, found);
    cairn_deallocate(hunks->allocator, memory);
    return ok;
}
