/* Entities with many parts, and transactions of many entities. */
#include "ecs/fixture.h"
#include "support/sweep.h"

enum {
    TARGETS = 160,
    HOLDERS = 3
};

static cairn_entity targets[TARGETS];
static cairn_entity holders[HOLDERS];

/* The `x` of each holder's pair with each target. Zero if it has no such pair. */
typedef struct model {
    int32_t values[HOLDERS][TARGETS];
} model;

static void assert_targets(const model *expected, cairn_query *const *queries) {
    for (size_t target = 0; target < TARGETS; target++) {
        int64_t sum = 0;
        for (size_t holder = 0; holder < HOLDERS; holder++) {
            const point *found =
                cairn_get_pair(world, holders[holder], point_type, targets[target]);
            assert_int_equal(found ? found->x : 0, expected->values[holder][target]);
            sum += expected->values[holder][target];
        }
        CAIRN_EACH(it, cairn_query_iterate(queries[target])) {
            const point *points = cairn_field(&it, 0, sizeof *points);
            for (size_t i = 0; i < it.count; i++) {
                sum -= points[i].x;
            }
        }
        assert_int_equal(sum, 0);
    }
}

/* Some of the sets run out of memory. */
static void change_a_pair(model *expected, uint64_t *random, bool may_fail) {
    size_t holder = random_below(random, HOLDERS);
    size_t target = random_below(random, TARGETS);
    if (random_below(random, 6) == 0) {
        must(cairn_remove_pair(world, holders[holder], point_type, targets[target]));
        expected->values[holder][target] = 0;
        return;
    }
    point value = {1 + (int32_t)random_below(random, 99), 0};
    heap.fail_at = may_fail ? heap.requests + 1 + random_below(random, 8) : 0;
    if (cairn_set_pair(world, holders[holder], point_type, targets[target], &value, sizeof value) ==
        CAIRN_OK) {
        expected->values[holder][target] = value.x;
    }
    heap.fail_at = 0;
}

static void many_pairs_come_and_go_in_any_order(void **state) {
    (void)state;
    must(cairn_entity_new_many(world, 0, NULL, 0, TARGETS, targets));
    must(cairn_entity_new_many(world, 0, &(cairn_part){label_type, 0}, 1, HOLDERS, holders));
    cairn_query *queries[TARGETS];
    for (size_t i = 0; i < TARGETS; i++) {
        cairn_query_desc desc = {.terms = {{.component = point_type, .target = targets[i]}}};
        must(cairn_query_new(world, &desc, &queries[i]));
    }
    static change_auditor auditor;
    start_audit(&auditor);
    model expected = {0};
    uint64_t random = 1;
    for (int round = 0; round < 150; round++) {
        bool is_taken_back = round % 3 == 2;
        model changed = expected;
        must(is_taken_back ? cairn_world_begin(world) : CAIRN_OK);
        for (int i = 0; i < 8; i++) {
            change_a_pair(&changed, &random, round % 3 == 0);
        }
        assert_targets(&changed, queries);
        cairn_world_end(world, false);
        expected = is_taken_back ? expected : changed;
        assert_targets(&expected, queries);
        if (round % 10 == 0) {
            audit_changes(&auditor);
        }
    }
    for (size_t i = 0; i < TARGETS; i++) {
        cairn_query_free(queries[i]);
    }
}

static void count_event(void *context, cairn_world *where, const cairn_event *event) {
    (void)where;
    *(size_t *)context += event->kind == CAIRN_EVENT_ADD;
}

static void gaining_many_pairs_makes_few_tables_and_ends_in_a_shared_one(void **state) {
    (void)state;
    static cairn_entity many[5000];
    must(cairn_entity_new_many(world, 0, NULL, 0, CAIRN_COUNT(many), many));
    cairn_entity likes = make(0, "Likes");
    size_t heard = 0;
    must(cairn_observe(world,
                       &CAIRN_DESC(cairn_observer_desc, .part = {likes, CAIRN_WILDCARD},
                                   .callback = count_event, .context = &heard),
                       NULL));
    cairn_entity fans[] = {make(0, NULL), make(0, NULL)};
    for (size_t fan = 0; fan < 2; fan++) {
        for (size_t i = 0; i < CAIRN_COUNT(many); i++) {
            must(cairn_add_pair(world, fans[fan], likes, many[i]));
        }
        assert_int_equal(cairn_targets(world, fans[fan], likes, NULL, 0), CAIRN_COUNT(many));
    }
    assert_int_equal(heard, 2 * CAIRN_COUNT(many));
    cairn_location last = cairn_entity_location(world, fans[1]);
    assert_int_equal(last.table, cairn_entity_location(world, fans[0]).table);
    assert_in_range(last.table, 1, 200);
}

static void deleting_a_dont_fragment_target_takes_no_memory_for_the_others(void **state) {
    (void)state;
    static cairn_entity many[2000];
    must(cairn_entity_new_many(world, 0, NULL, 0, CAIRN_COUNT(many), many));
    must(cairn_add(world, label_type, CAIRN_DONT_FRAGMENT));
    cairn_entity holder = make(0, NULL);
    for (size_t i = 0; i < CAIRN_COUNT(many); i++) {
        must(cairn_set_pair(world, holder, label_type, many[i], &(label){"a"}, sizeof(label)));
    }
    heap.largest = 0;
    for (size_t left = CAIRN_COUNT(many); left > CAIRN_COUNT(many) - 10;) {
        must(cairn_entity_delete(world, many[--left]));
        assert_int_equal(cairn_targets(world, holder, label_type, NULL, 0), left);
    }
    assert_in_range(heap.largest, 0, 4096);
}

static void losing_many_pairs_makes_no_table_for_each(void **state) {
    (void)state;
    enum {
        MANY = 1009, /* A prime, so that a stride visits each. */
        LEFT = 100
    };
    static cairn_entity many[MANY];
    must(cairn_entity_new_many(world, 0, NULL, 0, MANY, many));
    cairn_entity fans[] = {make(0, NULL), make(0, NULL)};
    for (size_t fan = 0; fan < 2; fan++) {
        must(cairn_add(world, fans[fan], make(0, NULL)));
        for (int32_t i = 0; i < MANY; i++) {
            must(cairn_set_pair(world, fans[fan], point_type, many[i], &(point){i, 0},
                                sizeof(point)));
        }
    }
    static change_auditor auditor;
    start_audit(&auditor);
    uint64_t table = cairn_entity_location(world, fans[0]).table;
    size_t moves = 0;
    for (size_t i = 0; i < MANY - LEFT; i++) {
        cairn_entity target = many[i * 389 % MANY];
        must(i % 3 ? CAIRN_OK : cairn_remove_pair(world, fans[0], point_type, target));
        must(cairn_entity_delete(world, target));
        assert_int_equal(cairn_targets(world, fans[i % 2], point_type, NULL, 0), MANY - i - 1);
        moves += cairn_entity_location(world, fans[0]).table != table;
        table = cairn_entity_location(world, fans[0]).table;
    }
    audit_changes(&auditor);
    /* The narrow tables that the fans once passed through still name the first targets. */
    assert_in_range(moves, 0, 50);
    for (size_t i = MANY - LEFT; i < MANY; i++) {
        const point *found = cairn_get_pair(world, fans[i % 2], point_type, many[i * 389 % MANY]);
        assert_int_equal(found->x, i * 389 % MANY);
    }
}

static void many_pairs_that_own_memory_come_and_go_and_come_back(void **state) {
    (void)state;
    must(cairn_entity_new_many(world, 0, NULL, 0, TARGETS, targets));
    cairn_entity holder = make(0, NULL);
    for (size_t i = 0; i < TARGETS; i++) {
        must(cairn_set_pair(world, holder, label_type, targets[i], &(label){"a"}, sizeof(label)));
    }
    assert_in_range(cairn_entity_location(world, holder).table, 1, TARGETS - 50);

    must(cairn_world_begin(world));
    for (size_t i = 0; i < TARGETS / 2; i++) {
        must(cairn_remove_pair(world, holder, label_type, targets[i]));
    }
    for (size_t i = 0; i < TARGETS; i += 3) {
        must(cairn_set_pair(world, holder, label_type, targets[i], &(label){"b"}, sizeof(label)));
    }
    cairn_world_end(world, false);

    for (size_t i = TARGETS; i-- > 0;) {
        const label *found = cairn_get_pair(world, holder, label_type, targets[i]);
        assert_string_equal(found->text, "a");
        must(cairn_entity_delete(world, targets[i]));
    }
}

static void reorder_in_a_transaction(const cairn_entity *entities, size_t count) {
    must(cairn_world_begin(world));
    for (size_t i = 0; i < count; i++) {
        must(cairn_entity_reorder(world, entities[i], 0));
    }
    cairn_world_end(world, true);
}

static void only_large_transactions_that_recur_keep_their_memory(void **state) {
    (void)state;
    static cairn_entity many[5000];
    for (size_t i = 0; i < CAIRN_COUNT(many); i++) {
        many[i] = make(0, NULL);
    }
    reorder_in_a_transaction(many, CAIRN_COUNT(many));
    size_t after_one = heap.live;
    reorder_in_a_transaction(many, CAIRN_COUNT(many));
    assert_true(heap.live > after_one);

    size_t requests = heap.requests;
    reorder_in_a_transaction(many, 1);
    reorder_in_a_transaction(many, CAIRN_COUNT(many));
    assert_int_equal(heap.requests, requests);

    for (int i = 0; i < 2000; i++) {
        reorder_in_a_transaction(many, 0);
    }
    assert_int_equal(heap.live, after_one);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(many_pairs_come_and_go_in_any_order),
        world_test(gaining_many_pairs_makes_few_tables_and_ends_in_a_shared_one),
        world_test(deleting_a_dont_fragment_target_takes_no_memory_for_the_others),
        world_test(losing_many_pairs_makes_no_table_for_each),
        world_test(many_pairs_that_own_memory_come_and_go_and_come_back),
        world_test(only_large_transactions_that_recur_keep_their_memory),
    };
    spare_calls(true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
