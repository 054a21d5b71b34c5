/* What a loop over a query lends, locks, marks and refuses. */
#include "ecs/fixture.h"
#include "support/sweep.h"

#define TERMS(...) (&(cairn_query_desc){.terms = {__VA_ARGS__}})

static cairn_query *make_query(const cairn_query_desc *desc) {
    cairn_query *query = NULL;
    must(cairn_query_new(world, desc, &query));
    return query;
}

static cairn_entity make_point(cairn_entity parent, int32_t x) {
    cairn_entity entity = make(parent, NULL);
    set_point(entity, x);
    return entity;
}

static size_t count_visits(cairn_iterator it) {
    size_t count = 0;
    while (cairn_iterator_next(&it)) {
        count += it.count;
    }
    must(it.status);
    return count;
}

/* ---- Fields ---- */

static void a_table_is_one_step_of_whole_columns(void **state) {
    (void)state;
    cairn_entity entities[100];
    for (int32_t i = 0; i < 100; i++) {
        entities[i] = make_point(0, i);
    }
    cairn_iterator it = cairn_query_once(world, TERMS({point_type, .flags = CAIRN_TERM_WRITE}));
    assert_true(cairn_iterator_next(&it));
    assert_int_equal(it.count, 100);
    assert_memory_equal(it.entities, entities, sizeof entities);
    point *points = cairn_field_mutable(&it, 0, sizeof *points);
    points[42] = (point){7, -7};
    assert_false(cairn_iterator_next(&it));
    assert_false(cairn_iterator_next(&it));
    assert_null(cairn_field(&it, 0, sizeof(point)));
    must(it.status);
    assert_int_equal(point_of(entities[42]), 7);
}

static void a_misused_field_is_null_and_fails_the_loop(void **state) {
    (void)state;
    cairn_entity tag = make(0, "Tag");
    cairn_entity entity = make_point(0, 1);
    set_label(entity, "a");
    must(cairn_add(world, entity, tag));
    static const struct {
        size_t term;
        size_t size;
        bool writes;
        size_t row;
        const char *words;
    } cases[] = {
        {0, 4, false, 0, "Point: term 0: the field's size is 4 bytes, and the type's is 8"},
        {0, sizeof(point), true, 0, "lacks CAIRN_TERM_WRITE"},
        {0, sizeof(point), false, 1, "no such row"},
        {1, sizeof(label), false, 0, "reads no value"},
        {2, 0, false, 0, "has no value"},
        {3, 8, false, 0, "no such term"}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_iterator it = cairn_query_once(world, TERMS({.component = point_type},
                                                          {label_type, .flags = CAIRN_TERM_FILTER},
                                                          {.component = tag}));
        assert_true(cairn_iterator_next(&it));
        assert_null(cases[i].writes
                        ? cairn_field_mutable(&it, cases[i].term, cases[i].size)
                        : cairn_field_at(&it, cases[i].term, cases[i].size, cases[i].row));
        assert_false(cairn_iterator_next(&it));
        must_refuse(it.status, CAIRN_ERROR_ARGUMENT, cases[i].words);
    }
}

static void senseless_terms_are_refused(void **state) {
    (void)state;
    cairn_entity dead = make(0, NULL);
    must(cairn_entity_delete(world, dead));
    const struct {
        cairn_term term;
        const char *words;
    } cases[] = {
        {{.component = dead}, "term 1: the component is not alive"},
        {{.flags = CAIRN_TERM_WRITE}, "the component is not alive"},
        {{point_type, .target = dead}, "the target is not alive"},
        {{point_type, .source = dead}, "the source is not alive"},
        {{point_type, .flags = CAIRN_TERM_WRITE | CAIRN_TERM_INHERITED}, "cannot be written"},
        {{point_type, .flags = CAIRN_TERM_PARENT | CAIRN_TERM_ANCESTOR}, "both"},
        {{point_type, .source = point_type, .flags = CAIRN_TERM_PARENT}, "has a source"},
        {{point_type, .flags = CAIRN_TERM_OR}, "no alternative follows"},
        {{point_type, .flags = 1U << 20}, "unknown flag"}};
    cairn_query *query = NULL;
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        must_refuse(cairn_query_new(world, TERMS({.component = label_type}, cases[i].term), &query),
                    CAIRN_ERROR_ARGUMENT, cases[i].words);
    }
    must_refuse(cairn_query_new(world, TERMS({0}, {.component = point_type}), &query),
                CAIRN_ERROR_ARGUMENT, "term 0");
    must_refuse(cairn_query_once(world, NULL).status, CAIRN_ERROR_ARGUMENT, "needs a term");
}

static void the_most_terms_all_count(void **state) {
    (void)state;
    cairn_query_desc desc = {0};
    cairn_entity entity = make(0, NULL);
    for (size_t i = 0; i < CAIRN_MAX_TERMS; i++) {
        desc.terms[i].component = make(0, NULL);
    }
    for (size_t i = 0; i < CAIRN_MAX_TERMS; i++) {
        assert_int_equal(count_visits(cairn_query_once(world, &desc)), 0);
        must(cairn_add(world, entity, desc.terms[i].component));
    }
    assert_int_equal(count_visits(cairn_query_once(world, &desc)), 1);
}

static void values_flow_down_the_deepest_hierarchy_in_one_loop(void **state) {
    (void)state;
    cairn_entity chain[CAIRN_MAX_HIERARCHY_DEPTH];
    for (size_t i = 0; i < CAIRN_COUNT(chain); i++) {
        chain[i] = make(i ? chain[i - 1] : 0, NULL);
    }
    for (size_t i = CAIRN_COUNT(chain); i-- > 0;) {
        set_point(chain[i], 1);
    }
    cairn_query_desc desc = {.terms = {{point_type, .flags = CAIRN_TERM_WRITE},
                                       {point_type, .flags = CAIRN_TERM_PARENT}},
                             .flags = CAIRN_QUERY_PARENTS_FIRST};
    CAIRN_EACH(it, cairn_query_once(world, &desc)) {
        point *own = cairn_field_mutable(&it, 0, sizeof *own);
        const point *above = cairn_field(&it, 1, sizeof *above);
        assert_int_equal(cairn_field_source(&it, 1), cairn_entity_parent(world, it.entities[0]));
        *own = (point){own->x + above->x, own->y + above->y};
    }
    assert_int_equal(point_of(chain[CAIRN_COUNT(chain) - 1]), CAIRN_COUNT(chain));
}

static void a_query_tells_what_it_reads_and_writes(void **state) {
    (void)state;
    cairn_entity target = make(0, NULL);
    cairn_query *mover = make_query(
        TERMS({point_type, .flags = CAIRN_TERM_WRITE}, {label_type, .target = CAIRN_WILDCARD}));
    cairn_query *reader = make_query(TERMS({point_type, .flags = CAIRN_TERM_PARENT}));
    cairn_query *namer = make_query(
        TERMS({point_type, .flags = CAIRN_TERM_FILTER}, {label_type, .flags = CAIRN_TERM_WRITE}));
    assert_int_equal(cairn_query_access(mover, point_type, 0), CAIRN_ACCESS_WRITE);
    assert_int_equal(cairn_query_access(mover, CAIRN_WILDCARD, target), CAIRN_ACCESS_READ);
    assert_int_equal(cairn_query_access(mover, label_type, 0), CAIRN_ACCESS_NONE);
    assert_int_equal(cairn_query_access(namer, point_type, 0), CAIRN_ACCESS_NONE);
    assert_true(cairn_query_conflicts(mover, reader) && cairn_query_conflicts(reader, mover));
    assert_false(cairn_query_conflicts(mover, namer) || cairn_query_conflicts(reader, reader));
    cairn_query_free(mover);
    cairn_query_free(reader);
    cairn_query_free(namer);
}

/* ---- Locks ---- */

static void a_loop_refuses_changes_to_the_tables_that_it_uses(void **state) {
    (void)state;
    cairn_entity parent = make(0, "parent");
    cairn_entity bystander = make(0, "bystander");
    set_label(parent, "a");
    cairn_entity child = make_point(parent, 1);
    cairn_iterator it = cairn_query_once(
        world, TERMS({.component = point_type}, {label_type, .flags = CAIRN_TERM_PARENT}));
    assert_true(cairn_iterator_next(&it));
    uint64_t before = fingerprint();
    must_refuse(cairn_entity_delete(world, child), CAIRN_ERROR_STATE, "use a stage");
    must_refuse(cairn_entity_delete(world, parent), CAIRN_ERROR_STATE, "use a stage");
    must_refuse(cairn_entity_delete(world, point_type), CAIRN_ERROR_STATE, "use a stage");
    must_refuse(cairn_add(world, child, label_type), CAIRN_ERROR_STATE, "use a stage");
    must_refuse(cairn_add(world, bystander, point_type), CAIRN_ERROR_STATE, "use a stage");
    must_refuse(cairn_remove(world, parent, label_type), CAIRN_ERROR_STATE, "use a stage");
    assert_int_equal(fingerprint(), before);
    set_point(child, 2);
    must(cairn_add(world, bystander, CAIRN_MODULE));
    cairn_iterator_stop(&it);
    must(cairn_entity_delete(world, parent));
}

static void break_and_nested_loops_leave_no_lock(void **state) {
    (void)state;
    cairn_entity entity = make_point(0, 1);
    set_label(make_point(0, 2), "a");
    cairn_query *query = make_query(TERMS({.component = point_type}));
    size_t steps = 0;
    CAIRN_EACH(it, cairn_query_iterate(query)) {
        assert_int_equal(count_visits(cairn_query_iterate(query)), 2);
        must_refuse(cairn_entity_delete(world, entity), CAIRN_ERROR_STATE, "use a stage");
        if (++steps == 1) {
            break;
        }
    }
    assert_int_equal(steps, 1);
    set_label(entity, "b");

    cairn_iterator forgotten = cairn_query_iterate(query);
    assert_true(cairn_iterator_next(&forgotten));
    cairn_query_free(query);
    must(cairn_entity_delete(world, entity));
}

static void values_kept_apart_come_one_by_one_and_stay_put(void **state) {
    (void)state;
    must(cairn_add(world, point_type, CAIRN_SPARSE));
    must(cairn_add(world, label_type, CAIRN_DONT_FRAGMENT));
    make_point(0, 0);
    set_label(make_point(0, 1), "a");
    set_label(make_point(0, 2), "b");
    size_t steps = 0;
    CAIRN_EACH(
        it, cairn_query_once(world, TERMS({.component = point_type}, {.component = label_type}))) {
        assert_int_equal(it.count, 1);
        assert_ptr_equal(cairn_field(&it, 0, sizeof(point)),
                         cairn_get(world, it.entities[0], point_type));
        assert_ptr_equal(cairn_field(&it, 1, sizeof(label)),
                         cairn_get(world, it.entities[0], label_type));
        must_refuse(cairn_remove(world, it.entities[0], label_type), CAIRN_ERROR_STATE,
                    "use a stage");
        steps++;
    }
    assert_int_equal(steps, 2);
}

/* A script is one transaction, and taking it back must not move the rows under a loop. */
static void a_failed_transaction_leaves_a_loops_rows_alone(void **state) {
    (void)state;
    cairn_entity entities[] = {make_point(0, 0), make_point(0, 1), make_point(0, 2)};
    CAIRN_EACH(it, cairn_query_once(world, TERMS({.component = point_type}))) {
        must(cairn_world_begin(world));
        (void)cairn_set(world, entities[0], point_type, &(point){5, -5}, sizeof(point));
        cairn_world_end(world, false);
        assert_memory_equal(it.entities, entities, sizeof entities);
    }
    assert_int_equal(point_of(entities[0]), 0);
}

static void a_loop_ends_with_the_transaction_that_it_began_in(void **state) {
    (void)state;
    cairn_query *query = make_query(TERMS({.component = point_type}));
    for (int keep = 0; keep < 2; keep++) {
        must(cairn_world_begin(world));
        set_label(make_point(0, 1), "a");
        (void)make_point(0, 2);
        cairn_iterator once = cairn_query_once(world, TERMS({.component = point_type}));
        assert_true(cairn_iterator_next(&once));
        cairn_iterator share;
        must(cairn_query_split(query, 1, &share));
        cairn_world_end(world, keep);

        assert_null(cairn_field(&once, 0, sizeof(point)));
        assert_false(cairn_iterator_next(&once));
        must_refuse(once.status, CAIRN_ERROR_STATE, "ended with the transaction");
        assert_false(cairn_iterator_next(&share));
        assert_int_equal(count_visits(cairn_query_iterate(query)), keep ? 2 : 0);
    }
    (void)make_point(0, 3);
    cairn_query_free(query);
}

static void a_loop_ends_with_the_transaction_whose_value_it_lends(void **state) {
    (void)state;
    cairn_entity source = make(0, NULL);
    (void)make_point(0, 1);
    cairn_iterator it = cairn_query_once(
        world, TERMS({.component = point_type}, {.component = label_type, .source = source}));
    must(cairn_world_begin(world));
    set_label(source, "a");
    assert_true(cairn_iterator_next(&it));
    cairn_world_end(world, false);
    assert_null(cairn_field(&it, 1, sizeof(label)));
    assert_false(cairn_iterator_next(&it));
    assert_int_equal(it.status, CAIRN_ERROR_STATE);
}

static void a_query_that_was_refused_has_a_loop_that_fails(void **state) {
    (void)state;
    cairn_query *query = NULL;
    must_refuse(cairn_query_new(world, NULL, &query), CAIRN_ERROR_ARGUMENT, "needs a term");
    cairn_iterator it = cairn_query_iterate(query);
    assert_false(cairn_iterator_next(&it));
    assert_int_equal(it.status, CAIRN_ERROR_ARGUMENT);
}

/* ---- Lifetimes ---- */

static void a_deleted_term_is_a_part_that_nothing_has(void **state) {
    (void)state;
    cairn_entity tag = make(0, NULL);
    cairn_entity entity = make_point(0, 1);
    must(cairn_add(world, entity, tag));
    cairn_query *with = make_query(TERMS({.component = tag}));
    cairn_query *without =
        make_query(TERMS({.component = point_type}, {tag, .flags = CAIRN_TERM_NOT}));
    assert_int_equal(count_visits(cairn_query_iterate(with)), 1);
    assert_int_equal(count_visits(cairn_query_iterate(without)), 0);
    must(cairn_entity_delete(world, tag));
    cairn_entity successor = make(0, NULL);
    assert_int_equal(cairn_entity_index(successor), cairn_entity_index(tag));
    must(cairn_add(world, entity, successor));
    assert_int_equal(count_visits(cairn_query_iterate(with)), 0);
    assert_int_equal(count_visits(cairn_query_iterate(without)), 1);
    cairn_query_free(with);
    cairn_query_free(without);
}

static void the_world_may_be_freed_first(void **state) {
    (void)state;
    make_point(0, 1);
    cairn_query *query = make_query(TERMS({.component = point_type}));
    cairn_iterator loops[3] = {cairn_query_iterate(query),
                               cairn_query_once(world, TERMS({.component = point_type}))};
    must(cairn_query_split(query, 1, &loops[2]));
    for (size_t i = 0; i < CAIRN_COUNT(loops); i++) {
        assert_true(cairn_iterator_next(&loops[i]));
    }
    cairn_world_free(world);
    world = NULL;
    for (size_t i = 0; i < CAIRN_COUNT(loops); i++) {
        assert_null(cairn_field(&loops[i], 0, sizeof(point)));
        assert_false(cairn_iterator_next(&loops[i]));
        assert_int_equal(loops[i].status, CAIRN_ERROR_STATE);
    }
    assert_int_equal(cairn_query_iterate(query).status, CAIRN_ERROR_STATE);
    assert_int_equal(cairn_query_join(query), CAIRN_ERROR_STATE);
    cairn_query_free(query);
}

static cairn_status count_through_shares(const cairn_query_desc *desc, size_t *count) {
    cairn_query *query = NULL;
    cairn_iterator shares[2];
    cairn_status status = cairn_query_new(world, desc, &query);
    if (status == CAIRN_OK) {
        status = cairn_query_split(query, 2, shares);
    }
    if (status == CAIRN_OK) {
        *count = count_visits(shares[0]) + count_visits(shares[1]);
        status = cairn_query_join(query);
    }
    cairn_query_free(query);
    return status;
}

static void running_out_of_memory_leaves_no_lock(void **state) {
    (void)state;
    cairn_entity parent = make_point(0, 1);
    for (int i = 0; i < 40; i++) {
        must(cairn_add(world, make(parent, NULL), make(parent, NULL)));
    }
    cairn_query_desc desc = {.terms = {{point_type, .flags = CAIRN_TERM_PARENT}},
                             .flags = CAIRN_QUERY_PARENTS_FIRST};
    size_t live = heap.live;
    size_t count = 0;
    sweep turns = SWEEP_OF(&heap);
    while (count == 0) {
        bool passed = sweep_try(&turns, count_through_shares(&desc, &count), NULL);
        assert_int_equal(passed, count != 0);
        assert_int_equal(heap.live, live);
    }
    assert_true(turns.failures > 7);
    assert_int_equal(count, 80);
    must(cairn_entity_delete(world, parent));
}

/* ---- Shares ---- */

static void shares_are_even_and_freeze_the_world(void **state) {
    (void)state;
    cairn_entity entity = 0;
    for (int32_t i = 0; i < 1001; i++) {
        entity = make_point(0, i);
    }
    cairn_query *query = make_query(TERMS({point_type, .flags = CAIRN_TERM_WRITE}));
    cairn_iterator shares[4];
    must_refuse(cairn_query_join(query), CAIRN_ERROR_STATE, "not split");
    must_refuse(cairn_query_split(query, 0, shares), CAIRN_ERROR_ARGUMENT, "not 0");
    must(cairn_query_split(query, 4, shares));
    assert_int_equal(cairn_entity_delete(world, entity), CAIRN_ERROR_STATE);
    assert_int_equal(cairn_query_iterate(query).status, CAIRN_ERROR_STATE);
    for (size_t i = 0; i < 3; i++) {
        assert_in_range(count_visits(shares[i]), 250, 251);
    }
    assert_true(cairn_iterator_next(&shares[3]));
    assert_null(cairn_field(&shares[3], 0, 3));
    cairn_status joined = cairn_query_join(query);
    must_refuse(joined, CAIRN_ERROR_ARGUMENT, "size is 3 bytes");
    must(cairn_entity_delete(world, entity));
    cairn_query_free(query);
}

static void shares_that_would_race_are_refused(void **state) {
    (void)state;
    cairn_query *query = make_query(
        TERMS({point_type, .flags = CAIRN_TERM_WRITE}, {point_type, .flags = CAIRN_TERM_PARENT}));
    cairn_iterator shares[2];
    must_refuse(cairn_query_split(query, 2, shares), CAIRN_ERROR_ARGUMENT, "cannot be split");
    assert_false(cairn_iterator_next(&shares[1]));
    cairn_query_free(query);
}

/* ---- Watches ---- */

static cairn_status look_for(void *context, const cairn_entity *entities, size_t count,
                             bool values_only) {
    (void)values_only;
    cairn_entity *wanted = context;
    for (size_t i = 0; i < count; i++) {
        *wanted = cairn_entity_index(entities[i]) == cairn_entity_index(*wanted) ? 0 : *wanted;
    }
    return CAIRN_OK;
}

static bool is_reported(cairn_watch *watch, cairn_entity entity) {
    must(cairn_world_host(world)->changes(world, watch, look_for, &entity, NULL));
    return entity == 0;
}

static void what_is_lent_for_writing_is_suspect_until_the_loop_ends(void **state) {
    (void)state;
    const cairn_host *host = cairn_world_host(world);
    cairn_entity parent = make_point(0, 1);
    cairn_entity child = make(parent, NULL);
    set_label(child, "a");
    cairn_watch *watch = NULL;
    must(host->watch(world, &watch, NULL));
    CAIRN_EACH(it, cairn_query_once(world, TERMS({.component = point_type}))) {
        assert_non_null(cairn_field(&it, 0, sizeof(point)));
    }
    assert_false(is_reported(watch, parent));

    cairn_query_desc desc = {
        .terms = {{.component = label_type},
                  {point_type, .flags = CAIRN_TERM_WRITE | CAIRN_TERM_PARENT}}};
    CAIRN_EACH(it, cairn_query_once(world, &desc)) {
        assert_non_null(cairn_field_mutable(&it, 1, sizeof(point)));
        assert_true(is_reported(watch, parent));
        assert_true(is_reported(watch, parent));
        assert_false(is_reported(watch, child));
    }
    assert_true(is_reported(watch, parent));
    assert_false(is_reported(watch, parent));

    size_t count = 0;
    must(count_through_shares(TERMS({point_type, .flags = CAIRN_TERM_WRITE}), &count));
    assert_true(is_reported(watch, parent));
    host->unwatch(world, watch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(a_table_is_one_step_of_whole_columns),
        world_test(a_misused_field_is_null_and_fails_the_loop),
        world_test(senseless_terms_are_refused),
        world_test(the_most_terms_all_count),
        world_test(values_flow_down_the_deepest_hierarchy_in_one_loop),
        world_test(a_query_tells_what_it_reads_and_writes),
        world_test(a_loop_refuses_changes_to_the_tables_that_it_uses),
        world_test(break_and_nested_loops_leave_no_lock),
        world_test(values_kept_apart_come_one_by_one_and_stay_put),
        world_test(a_failed_transaction_leaves_a_loops_rows_alone),
        world_test(a_loop_ends_with_the_transaction_that_it_began_in),
        world_test(a_loop_ends_with_the_transaction_whose_value_it_lends),
        world_test(a_query_that_was_refused_has_a_loop_that_fails),
        world_test(a_deleted_term_is_a_part_that_nothing_has),
        world_test(the_world_may_be_freed_first),
        world_test(running_out_of_memory_leaves_no_lock),
        world_test(shares_are_even_and_freeze_the_world),
        world_test(shares_that_would_race_are_refused),
        world_test(what_is_lent_for_writing_is_suspect_until_the_loop_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
