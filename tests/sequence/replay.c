/* Weaves, against a tree of single characters that keeps every tombstone since the first change. */
#include "sequence.h"
#include "support/sweep.h"

#include <stdlib.h>

enum {
    MAX_CHANGES = 64, /* A set of changes is one word. */
    MAX_NODES = 1 + (MAX_CHANGES * 6),
    PEERS = 6,
    ID = sizeof(cairn_id)
};

static cairn_error error;

/* ---- The model: FugueMax as its paper gives it. Node 0 is the root, and stands for the end. ----
 */

typedef struct node {
    uint64_t made_by;
    uint64_t deleted_by;
    size_t children[2]; /* The first on the left and on the right. */
    size_t next_sibling;
    size_t right_origin;
    size_t rank;
    size_t label;
} node;

typedef struct tree {
    node nodes[MAX_NODES];
    size_t count;
    size_t order[MAX_NODES + 1];
} tree;

static size_t rank_nodes(tree *model, size_t at, size_t rank) {
    for (size_t side = 0; side < 2; side++) {
        if (side) {
            model->order[rank] = at;
            model->nodes[at].rank = rank++;
        }
        for (size_t child = model->nodes[at].children[side]; child;
             child = model->nodes[child].next_sibling) {
            rank = rank_nodes(model, child, rank);
        }
    }
    return rank;
}

static size_t origin_rank(const tree *model, size_t origin) {
    return origin ? model->nodes[origin].rank : SIZE_MAX;
}

static size_t insert_node(tree *model, size_t left, uint64_t seen, uint64_t change, size_t label) {
    node *nodes = model->nodes;
    size_t rank = nodes[left].rank + 1;
    while (rank < model->count && !(nodes[model->order[rank]].made_by & seen)) {
        rank++;
    }
    size_t right = rank < model->count ? model->order[rank] : 0;
    bool goes_left = false;
    for (size_t child = nodes[left].children[1]; child; child = nodes[child].next_sibling) {
        goes_left |= (nodes[child].made_by & seen) != 0;
    }
    size_t *link = goes_left ? &nodes[right].children[0] : &nodes[left].children[1];
    while (*link && (goes_left ||
                     origin_rank(model, nodes[*link].right_origin) >= origin_rank(model, right))) {
        link = &nodes[*link].next_sibling;
    }
    size_t added = model->count++;
    nodes[added] =
        (node){.made_by = change, .next_sibling = *link, .right_origin = right, .label = label};
    *link = added;
    (void)rank_nodes(model, 0, 0);
    return added;
}

/* In an order, several nodes may have one label, and the latest stands for that child. */
static size_t list_nodes(const tree *model, uint64_t seen, size_t *listed) {
    size_t latest[MAX_NODES] = {0};
    for (size_t at = 1; at < model->count; at++) {
        if (model->nodes[at].made_by & seen) {
            latest[model->nodes[at].label] = at;
        }
    }
    size_t count = 0;
    for (size_t rank = 1; rank < model->count; rank++) {
        const node *at = &model->nodes[model->order[rank]];
        if (latest[at->label] == model->order[rank] && !(at->deleted_by & seen)) {
            listed[count++] = model->order[rank];
        }
    }
    return count;
}

/* ---- Random histories ---- */

typedef struct change {
    uint64_t seen;
    size_t parents[2];
    cairn_buffer before;
    cairn_buffer inserted[2];
    cairn_splice splices[2];
    size_t splice_count;
} change;

typedef struct history {
    cairn_splice_unit unit;
    size_t item_size;
    uint64_t random;
    tree model;
    change changes[MAX_CHANGES];
} history;

static void append_label(const history *story, size_t label, cairn_buffer *into) {
    uint8_t item[ID] = {(uint8_t)(0xc4 + (label / 64)), (uint8_t)(0x80 + (label % 64))};
    cairn_buffer_append(into, item, story->item_size);
}

static cairn_buffer model_at(const history *story, uint64_t seen) {
    size_t listed[MAX_NODES];
    cairn_buffer sequence = {0};
    for (size_t i = 0, count = list_nodes(&story->model, seen, listed); i < count; i++) {
        append_label(story, story->model.nodes[listed[i]].label, &sequence);
    }
    return sequence;
}

/* Mostly near the start, so that edits meet. */
static size_t random_place(history *story, size_t bound) {
    return random_below(&story->random,
                        random_below(&story->random, 3) ? cairn_smaller(bound, 3) : bound);
}

static void insert_run(history *story, change *made, size_t left, size_t count, uint64_t bit) {
    for (; count; count--) {
        size_t label = story->model.count;
        left = insert_node(&story->model, left, made->seen, bit, label);
        append_label(story, label, &made->inserted[made->splice_count]);
    }
}

static void end_splice(const history *story, change *made, size_t at, size_t removed) {
    made->splices[made->splice_count] =
        (cairn_splice){at * story->item_size, removed * story->item_size,
                       cairn_buffer_bytes(&made->inserted[made->splice_count])};
    made->splice_count++;
}

static void edit_text(history *story, change *made, const size_t *listed, size_t count,
                      uint64_t bit) {
    for (size_t at = 0, left = 1 + random_below(&story->random, 2); left && at <= count; left--) {
        at += random_place(story, count - at + 1);
        size_t removed = cairn_smaller(random_below(&story->random, 5) / 2, count - at);
        insert_run(story, made, at ? listed[at - 1] : 0, random_below(&story->random, 4), bit);
        for (size_t i = at; i < at + removed; i++) {
            story->model.nodes[listed[i]].deleted_by |= bit;
        }
        end_splice(story, made, at, removed);
        at += removed + 1;
    }
}

static void edit_order(history *story, change *made, const size_t *listed, size_t count,
                       uint64_t bit) {
    size_t to = random_place(story, count + 1);
    size_t from = random_below(&story->random, (2 * count) + 1);
    if (from >= count || from == to || from + 1 == to) {
        insert_run(story, made, to ? listed[to - 1] : 0, 1 + random_below(&story->random, 3), bit);
        end_splice(story, made, to, 0);
        return;
    }
    if (from < to) {
        end_splice(story, made, from, 1);
    }
    size_t label = story->model.nodes[listed[from]].label;
    (void)insert_node(&story->model, to ? listed[to - 1] : 0, made->seen, bit, label);
    append_label(story, label, &made->inserted[made->splice_count]);
    end_splice(story, made, to, 0);
    if (from > to) {
        end_splice(story, made, from, 1);
    }
}

/* Changes up to `fork` follow each other, and then the peers work apart and meet now and then. */
static void invent(history *story, size_t fork) {
    size_t heads[PEERS] = {0};
    size_t peers = 2 + random_below(&story->random, PEERS - 1);
    size_t shyness = 1 + random_below(&story->random, 8);
    story->model.count = 1;
    for (size_t number = 1; number < MAX_CHANGES; number++) {
        change *made = &story->changes[number];
        size_t peer = random_below(&story->random, peers);
        size_t other =
            random_below(&story->random, shyness) ? peer : random_below(&story->random, peers);
        made->parents[0] = heads[peer];
        made->parents[1] = heads[other];
        uint64_t bit = (uint64_t)1 << number;
        made->seen = story->changes[heads[peer]].seen | story->changes[heads[other]].seen | bit;
        made->before = model_at(story, made->seen);
        size_t listed[MAX_NODES];
        size_t count = list_nodes(&story->model, made->seen, listed);
        (story->unit == CAIRN_SPLICE_TEXT ? edit_text : edit_order)(story, made, listed, count,
                                                                    bit);
        for (size_t i = 0; i < peers; i++) {
            heads[i] = number <= fork || i == peer ? number : heads[i];
        }
    }
}

/* Folds the changes of `wanted` that come after `start`. */
static cairn_status fold(const history *story, size_t start, uint64_t wanted,
                         cairn_ancestry *ancestry, cairn_buffer *merged) {
    uint32_t numbers[MAX_CHANGES] = {0};
    cairn_weave *weave;
    cairn_status status =
        cairn_weave_new(ancestry, story->unit,
                        cairn_buffer_bytes(&story->changes[start + 1].before), &weave, &error);
    for (size_t i = start + 1; status == CAIRN_OK && i < MAX_CHANGES; i++) {
        const change *next = &story->changes[i];
        if (!(wanted >> i & 1)) {
            continue;
        }
        uint32_t parents[] = {numbers[next->parents[0]], numbers[next->parents[1]]};
        status = cairn_ancestry_add(ancestry, parents, parents[0] == parents[1] ? 1 : 2,
                                    &numbers[i], &error);
        for (size_t k = start + 1; status == CAIRN_OK && k <= i; k++) {
            assert_true(!numbers[k] || cairn_ancestry_saw(ancestry, numbers[i], numbers[k]) ==
                                           (next->seen >> k & 1));
        }
        cairn_weave_edit edit = {numbers[i], cairn_buffer_bytes(&next->before), next->splices,
                                 next->splice_count, 0};
        status = status == CAIRN_OK ? cairn_weave_apply(weave, &edit, &error) : status;
    }
    status = status == CAIRN_OK ? cairn_weave_read(weave, merged, &error) : status;
    cairn_weave_free(weave);
    cairn_ancestry_free(ancestry);
    return status;
}

static history *new_history(cairn_splice_unit unit, uint64_t seed, size_t fork) {
    history *story = calloc(1, sizeof *story);
    assert_non_null(story);
    story->unit = unit;
    story->item_size = unit == CAIRN_SPLICE_TEXT ? 2 : ID;
    story->random = seed;
    invent(story, fork);
    return story;
}

static void free_history(history *story) {
    for (size_t i = 0; i < MAX_CHANGES; i++) {
        cairn_buffer_free(&story->changes[i].before);
        cairn_buffer_free(&story->changes[i].inserted[0]);
        cairn_buffer_free(&story->changes[i].inserted[1]);
    }
    free(story);
}

static void any_history_from_any_start_agrees_with_the_model(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 240; seed++) {
        size_t fork = seed % 23;
        history *story = new_history(seed % 4 ? CAIRN_SPLICE_TEXT : CAIRN_SPLICE_ORDER, seed, fork);
        size_t starts[] = {0, fork / 2, fork, fork};
        for (size_t i = 0; i < CAIRN_COUNT(starts); i++) {
            uint64_t wanted = i == 3 ? story->changes[MAX_CHANGES - 1].seen : UINT64_MAX;
            cairn_buffer expected = model_at(story, wanted);
            cairn_buffer merged = {0};
            assert_ok(fold(story, starts[i], wanted, &(cairn_ancestry){0}, &merged), &error);
            assert_holds(&merged, cairn_buffer_bytes(&expected));
            cairn_buffer_free(&merged);
            cairn_buffer_free(&expected);
        }
        free_history(story);
    }
}

static void a_fold_survives_each_failed_allocation(void **state) {
    (void)state;
    for (size_t is_text = 0; is_text < 2; is_text++) {
        history *story = new_history(is_text ? CAIRN_SPLICE_TEXT : CAIRN_SPLICE_ORDER, 1, 0);
        test_heap heap = {0};
        for (sweep turns = SWEEP_OF(&heap, .is_strict = true); !turns.is_over;) {
            cairn_buffer merged = {.allocator = test_heap_allocator(&heap)};
            sweep_arm(&turns);
            cairn_status status = fold(story, 0, is_text ? UINT64_MAX : 0xff,
                                       &(cairn_ancestry){.allocator = merged.allocator}, &merged);
            (void)sweep_judge(&turns, status, NULL);
            cairn_buffer_free(&merged);
            assert_int_equal(heap.live, 0);
        }
        free_history(story);
    }
}

/* ---- Stories ---- */

/* Change n is step n - 1. */
typedef struct step {
    uint32_t parents[2];
    const char *before;
    const char *after;
    uint32_t voided_by;
} step;

static cairn_buffer spell(cairn_splice_unit unit, const char *letters) {
    cairn_buffer text = {0};
    if (unit == CAIRN_SPLICE_ORDER) {
        return order_of(letters);
    }
    cairn_buffer_append_text(&text, letters);
    return text;
}

static void assert_replays(cairn_splice_unit unit, const step *steps, const char *expected) {
    cairn_ancestry ancestry = {0};
    cairn_weave *weave;
    cairn_buffer text = spell(unit, steps->before);
    assert_ok(cairn_weave_new(&ancestry, unit, cairn_buffer_bytes(&text), &weave, &error), &error);
    for (; steps->before; steps++) {
        cairn_buffer before = spell(unit, steps->before);
        cairn_buffer after = spell(unit, steps->after);
        cairn_splices splices = {0};
        cairn_weave_edit edit = {.before = cairn_buffer_bytes(&before),
                                 .voided_by = steps->voided_by};
        assert_ok(cairn_ancestry_add(&ancestry, steps->parents, steps->parents[1] ? 2 : 1,
                                     &edit.change, &error),
                  &error);
        assert_ok(cairn_splices_find(NULL, unit, edit.before, cairn_buffer_bytes(&after), &splices,
                                     &error),
                  &error);
        edit.splices = splices.items;
        edit.splice_count = splices.count;
        assert_ok(cairn_weave_apply(weave, &edit, &error), &error);
        cairn_deallocate(NULL, splices.items);
        cairn_buffer_free(&before);
        cairn_buffer_free(&after);
    }
    text.size = 0;
    assert_ok(cairn_weave_read(weave, &text, &error), &error);
    if (unit == CAIRN_SPLICE_ORDER) {
        assert_order(&text, expected);
    } else {
        assert_holds(&text, cairn_text(expected));
    }
    cairn_buffer_free(&text);
    cairn_weave_free(weave);
    cairn_ancestry_free(&ancestry);
}

static void runs_typed_at_one_place_stay_whole(void **state) {
    (void)state;
    static const step forwards[] = {{{0}, "[]", "[a]", 0},     {{0}, "[]", "[x]", 0},
                                    {{1}, "[a]", "[ab]", 0},   {{2}, "[x]", "[xy]", 0},
                                    {{4}, "[xy]", "[xyz]", 0}, {{3}, "[ab]", "[abc]", 0},
                                    {{0}, NULL, NULL, 0}};
    static const step backwards[] = {{{0}, "[]", "[c]", 0},     {{0}, "[]", "[z]", 0},
                                     {{1}, "[c]", "[bc]", 0},   {{2}, "[z]", "[yz]", 0},
                                     {{4}, "[yz]", "[xyz]", 0}, {{3}, "[bc]", "[abc]", 0},
                                     {{0}, NULL, NULL, 0}};
    assert_replays(CAIRN_SPLICE_TEXT, forwards, "[abcxyz]");
    assert_replays(CAIRN_SPLICE_TEXT, backwards, "[abcxyz]");
    assert_replays(CAIRN_SPLICE_ORDER, backwards, "[abcxyz]");
}

static void a_void_edit_keeps_only_its_positions(void **state) {
    (void)state;
    static const step steps[] = {{{0}, "keep this", "SPAM this", 3},
                                 {{1}, "SPAM this", "SPAM this one", 0},
                                 {{0}, "keep this", "keep this", 0},
                                 {{2, 3}, "keep this one", "keep just this one", 0},
                                 {{0}, NULL, NULL, 0}};
    assert_replays(CAIRN_SPLICE_TEXT, steps, "keep just this one");
}

static void an_edit_brings_along_what_other_rules_did(void **state) {
    (void)state;
    static const step text[] = {{{0}, "one two", "one two three", 0},
                                {{0}, "zero one two", "zero, one two", 0},
                                {{0}, NULL, NULL, 0}};
    static const step same_size[] = {
        {{0}, "中", "中.", 0}, {{0}, "abc", "aXbc", 0}, {{0}, NULL, NULL, 0}};
    static const step order[] = {
        {{0}, "abcd", "axbcd", 0}, {{0}, "acdz", "acdzy", 0}, {{0}, NULL, NULL, 0}};
    assert_replays(CAIRN_SPLICE_TEXT, text, "zero, one two three");
    assert_replays(CAIRN_SPLICE_TEXT, same_size, "aXbc.");
    assert_replays(CAIRN_SPLICE_ORDER, order, "axbcdzy");
}

int run_replay_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_history_from_any_start_agrees_with_the_model),
        cmocka_unit_test(a_fold_survives_each_failed_allocation),
        cmocka_unit_test(runs_typed_at_one_place_stay_whole),
        cmocka_unit_test(a_void_edit_keeps_only_its_positions),
        cmocka_unit_test(an_edit_brings_along_what_other_rules_did)};
    return cmocka_run_group_tests_name("replay", tests, NULL, NULL);
}
