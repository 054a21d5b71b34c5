/* Matches candidates through sorted hashes, so that no two lists are compared all against all. */
#include "snapshot/diff/likeness.h"

#include "base/sort.h"
#include "snapshot/diff/sort.h"

enum {
    MOST_HOLDERS = 8, /* A trait that more candidates have points to none of them. */
    MOST_RIVALS = 16,
    SCORE_BITS = 24
};

/* A candidate, by its place in its list, under a hash. */
typedef struct posting {
    uint64_t hash;
    size_t place;
} posting;

typedef CAIRN_ARRAY(posting) postings;

static cairn_bytes hash_of(const void *item, cairn_diff_key *room) {
    const posting *posted = item;
    return cairn_diff_number_key(posted->hash, room);
}

static cairn_status post(cairn_diff_run *run, postings *list, uint64_t hash, size_t place) {
    if (!CAIRN_PUSH(&run->allocator, list, (posting){hash, place})) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    return CAIRN_OK;
}

/* How many postings from `start` on have the hash, counting no further than `most`. */
static size_t count_run(const postings *list, size_t start, uint64_t hash, size_t most) {
    size_t count = 0;
    while (count < most && start + count < list->count && list->items[start + count].hash == hash) {
        count++;
    }
    return count;
}

static void propose(const cairn_diff_candidates lists[CAIRN_DIFF_SIDES], size_t before,
                    size_t after) {
    cairn_diff_candidate *earlier = lists[CAIRN_DIFF_BEFORE].items[before];
    cairn_diff_candidate *later = lists[CAIRN_DIFF_AFTER].items[after];
    earlier->proposal = later;
    later->proposal = earlier;
}

/* ---- Equal hashes ---- */

static cairn_status post_hashes(cairn_diff_run *run, cairn_diff_side side,
                                const cairn_diff_candidates *list, cairn_diff_hash_fn *hash,
                                postings *posted) {
    for (size_t i = 0; i < list->count; i++) {
        if (!list->items[i]->proposal) {
            CAIRN_TRY(post(run, posted, hash(run, side, list->items[i]), i));
        }
    }
    return CAIRN_DIFF_SORT(run, posted, hash_of);
}

static void propose_runs(const cairn_diff_candidates lists[CAIRN_DIFF_SIDES],
                         const postings *before, const postings *after, cairn_diff_ties ties) {
    for (size_t i = 0, j = 0; i < before->count && j < after->count;) {
        uint64_t earlier = before->items[i].hash;
        uint64_t later = after->items[j].hash;
        uint64_t lowest = earlier < later ? earlier : later;
        size_t lost = count_run(before, i, lowest, SIZE_MAX);
        size_t gained = count_run(after, j, lowest, SIZE_MAX);
        if (ties == CAIRN_DIFF_PAIR_TIES_IN_ORDER || (lost == 1 && gained == 1)) {
            for (size_t k = 0; k < lost && k < gained; k++) {
                propose(lists, before->items[i + k].place, after->items[j + k].place);
            }
        }
        i += lost;
        j += gained;
    }
}

cairn_status cairn_diff_propose_equal(cairn_diff_run *run,
                                      const cairn_diff_candidates lists[CAIRN_DIFF_SIDES],
                                      cairn_diff_hash_fn *hash, cairn_diff_ties ties) {
    postings before = {0};
    postings after = {0};
    cairn_status status =
        post_hashes(run, CAIRN_DIFF_BEFORE, &lists[CAIRN_DIFF_BEFORE], hash, &before);
    if (status == CAIRN_OK && before.count) {
        status = post_hashes(run, CAIRN_DIFF_AFTER, &lists[CAIRN_DIFF_AFTER], hash, &after);
    }
    if (status == CAIRN_OK) {
        propose_runs(lists, &before, &after, ties);
    }
    cairn_deallocate(&run->allocator, before.items);
    cairn_deallocate(&run->allocator, after.items);
    return status;
}

/* ---- Like content ---- */

typedef struct favourite {
    uint64_t score; /* Zero while there is none. */
    size_t place;
    bool tied;
} favourite;

typedef struct contest {
    cairn_diff_run *run;
    const cairn_diff_candidates *lists;
    uint64_t least_score;
    postings traits; /* Of the later side. */
    favourite *favourites[CAIRN_DIFF_SIDES];
} contest;

static size_t count_traits(const cairn_diff_candidate *candidate) {
    return candidate->proposal ? 0 : 2 * candidate->feature_count + 1;
}

/* The surest traits come first: the whole content, the content less each feature, then each feature
 * alone. The second kind finds one edited value even where every single feature is common. */
static uint64_t trait_of(const cairn_diff_candidate *candidate, size_t number) {
    if (number > candidate->feature_count) {
        return candidate->features[number - candidate->feature_count - 1];
    }
    return candidate->content - (number ? candidate->features[number - 1] : 0);
}

/* The share of all features that both have, or zero if their counts alone rule out the least. */
static uint64_t score_of(const cairn_diff_candidate *a, const cairn_diff_candidate *b,
                         uint64_t least) {
    uint64_t total = (uint64_t)a->feature_count + b->feature_count;
    uint64_t fewer = a->feature_count < b->feature_count ? a->feature_count : b->feature_count;
    if (!fewer || (2 * fewer << SCORE_BITS) / total < least) {
        return 0;
    }
    uint64_t shared =
        cairn_count_shared(a->features, a->feature_count, b->features, b->feature_count);
    return (2 * shared << SCORE_BITS) / total;
}

static void offer(favourite *best, uint64_t score, size_t place) {
    if (score > best->score) {
        *best = (favourite){score, place, false};
    } else if (score == best->score) {
        best->tied = true;
    }
}

static size_t first_posting(const postings *list, uint64_t hash) {
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].hash < hash) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool contains(const size_t *places, size_t count, size_t place) {
    while (count && places[count - 1] != place) {
        count--;
    }
    return count != 0;
}

static size_t find_rivals(const postings *traits, const cairn_diff_candidate *candidate,
                          size_t rivals[MOST_RIVALS]) {
    size_t count = 0;
    for (size_t number = 0; number < count_traits(candidate); number++) {
        uint64_t trait = trait_of(candidate, number);
        size_t start = first_posting(traits, trait);
        size_t holders = count_run(traits, start, trait, MOST_HOLDERS + 1);
        if (holders > MOST_HOLDERS) {
            continue;
        }
        /* Taking only some of a trait's holders would hide a tie. */
        if (count + holders > MOST_RIVALS) {
            break;
        }
        for (size_t i = start; i < start + holders; i++) {
            if (!contains(rivals, count, traits->items[i].place)) {
                rivals[count++] = traits->items[i].place;
            }
        }
    }
    return count;
}

static void weigh_rivals(contest *match, size_t place) {
    const cairn_diff_candidate *candidate = match->lists[CAIRN_DIFF_BEFORE].items[place];
    size_t rivals[MOST_RIVALS];
    size_t count = find_rivals(&match->traits, candidate, rivals);
    for (size_t i = 0; i < count; i++) {
        const cairn_diff_candidate *rival = match->lists[CAIRN_DIFF_AFTER].items[rivals[i]];
        uint64_t score = score_of(candidate, rival, match->least_score);
        if (score >= match->least_score) {
            offer(&match->favourites[CAIRN_DIFF_BEFORE][place], score, rivals[i]);
            offer(&match->favourites[CAIRN_DIFF_AFTER][rivals[i]], score, place);
        }
    }
}

static cairn_status hold_contest(contest *match) {
    const cairn_diff_candidates *before = &match->lists[CAIRN_DIFF_BEFORE];
    const cairn_diff_candidates *after = &match->lists[CAIRN_DIFF_AFTER];
    for (size_t i = 0; i < after->count; i++) {
        for (size_t number = 0; number < count_traits(after->items[i]); number++) {
            CAIRN_TRY(post(match->run, &match->traits, trait_of(after->items[i], number), i));
        }
    }
    CAIRN_TRY(CAIRN_DIFF_SORT(match->run, &match->traits, hash_of));
    for (size_t i = 0; i < before->count; i++) {
        weigh_rivals(match, i);
    }
    for (size_t i = 0; i < before->count; i++) {
        favourite choice = match->favourites[CAIRN_DIFF_BEFORE][i];
        if (!choice.score || choice.tied) {
            continue;
        }
        favourite answer = match->favourites[CAIRN_DIFF_AFTER][choice.place];
        if (answer.place == i && !answer.tied) {
            propose(match->lists, i, choice.place);
        }
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_propose_alike(cairn_diff_run *run,
                                      const cairn_diff_candidates lists[CAIRN_DIFF_SIDES],
                                      unsigned percent) {
    size_t earlier = lists[CAIRN_DIFF_BEFORE].count;
    favourite *favourites = cairn_allocate_zeroed(
        &run->allocator, earlier + lists[CAIRN_DIFF_AFTER].count, sizeof *favourites);
    if (!favourites) {
        return CAIRN_FAIL_MEMORY(run->error);
    }
    contest match = {.run = run,
                     .lists = lists,
                     .least_score = ((uint64_t)percent << SCORE_BITS) / 100,
                     .favourites = {favourites, favourites + earlier}};
    cairn_status status = hold_contest(&match);
    cairn_deallocate(&run->allocator, match.traits.items);
    cairn_deallocate(&run->allocator, favourites);
    return status;
}
