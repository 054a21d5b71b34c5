/* The code of docs/queries.md. It checks outcomes rather than statuses, to be short on the page. */
#include "describe/fixture.h"

#include "cairn/cairn.h"

CAIRN_STRUCT(Salvage, (i32, worth));

static void moving_things(void **state) {
    (void)state;
    cairn_entity position = CAIRN_TYPE(world, Position);
    cairn_entity velocity = CAIRN_TYPE(world, Velocity);
    cairn_entity ship = make("ship");
    CAIRN_SET(world, ship, Position, {1, 2});
    CAIRN_SET(world, ship, Velocity, {3, 0});

    /* clang-format off */
    cairn_query *moving;
    cairn_query_new(world, &CAIRN_DESC(cairn_query_desc, .terms = {
        {.component = position, .flags = CAIRN_TERM_WRITE},
        {.component = velocity}}), &moving);
    /* clang-format on */

    cairn_iterator it = cairn_query_iterate(moving);
    while (cairn_iterator_next(&it)) {
        Position *p = cairn_field_mutable(&it, 0, sizeof *p);
        const Velocity *v = cairn_field(&it, 1, sizeof *v);
        for (size_t i = 0; i < it.count; i++) {
            p[i].x += v[i].x;
        }
    }
    assert_true(CAIRN_GET(world, ship, Position)->x == 4);
    cairn_query_free(moving);
}

static void parents_first(void **state) {
    (void)state;
    cairn_entity global = CAIRN_TYPE(world, Position);
    cairn_entity local = CAIRN_TYPE(world, Velocity);
    cairn_entity gun = make("gun");
    cairn_entity ship = make("ship");
    cairn_entity_reparent(world, gun, ship);
    CAIRN_SET(world, gun, Velocity, {1, 0});
    CAIRN_SET(world, ship, Velocity, {10, 0});
    cairn_add(world, gun, global);
    cairn_add(world, ship, global);

    /* clang-format off */
    cairn_query_desc desc = CAIRN_DESC(cairn_query_desc, .flags = CAIRN_QUERY_PARENTS_FIRST, .terms = {
        {.component = global, .flags = CAIRN_TERM_WRITE},
        {.component = local},
        {.component = global, .flags = CAIRN_TERM_ANCESTOR | CAIRN_TERM_OPTIONAL}});
    /* clang-format on */

    CAIRN_EACH(it, cairn_query_once(world, &desc)) {
        Position *out = cairn_field_mutable(&it, 0, sizeof *out);
        const Position *own = cairn_field(&it, 1, sizeof *own);
        const Position *above = cairn_field(&it, 2, sizeof *above);
        for (size_t i = 0; i < it.count; i++) {
            out[i].x = own[i].x + (above ? above->x : 0);
        }
    }
    assert_true(CAIRN_GET(world, gun, Position)->x == 11);
}

static void wrecks(void **state) {
    (void)state;
    cairn_entity salvage = CAIRN_TYPE(world, Salvage);
    cairn_entity ship = make("ship");
    CAIRN_ADD(world, ship, Enemy);
    cairn_query_desc desc = {.terms = {{.component = CAIRN_TYPE(world, Enemy)}}};
    cairn_query *dying = NULL;
    cairn_stage *stage = NULL;
    must(cairn_query_new(world, &desc, &dying));
    must(cairn_stage_new(world, &stage));

    CAIRN_EACH(it, cairn_query_iterate(dying)) {
        for (size_t i = 0; i < it.count; i++) {
            cairn_entity wreck = cairn_stage_spawn(stage, NULL);
            cairn_stage_set(stage, wreck, salvage, &(Salvage){10}, sizeof(Salvage));
            cairn_stage_delete(stage, it.entities[i]);
        }
    }
    cairn_status status = cairn_stage_merge(stage);
    must(status);
    assert_false(cairn_entity_is_alive(world, ship));
    int32_t worth = 0;
    desc.terms[0].component = salvage;
    CAIRN_EACH(it, cairn_query_once(world, &desc)) {
        worth += CAIRN_FIELD(&it, 0, Salvage)->worth;
    }
    assert_int_equal(worth, 10);
    cairn_stage_free(stage);
    cairn_query_free(dying);
}

/* The shares need not run at once. */
static void run_threads(cairn_iterator *shares, cairn_stage *const *stages, size_t count) {
    for (size_t i = 0; i < count; i++) {
        while (cairn_iterator_next(&shares[i])) {
            cairn_stage_delete(stages[i], shares[i].entities[0]);
        }
    }
}

static void threads(void **state) {
    (void)state;
    cairn_part part = {CAIRN_TYPE(world, Position), 0};
    cairn_entity rocks[4];
    must(cairn_entity_new_many(world, 0, &part, 1, 4, rocks));
    cairn_query *query = NULL;
    must(cairn_query_new(world, &(cairn_query_desc){.terms = {{.component = part.component}}},
                         &query));
    cairn_stage *stages[4];
    for (size_t i = 0; i < 4; i++) {
        must(cairn_stage_new(world, &stages[i]));
    }

    cairn_iterator shares[4];
    cairn_query_split(query, 4, shares);
    run_threads(shares, stages, 4); /* Yours: thread i has shares[i] and stages[i]. It waits. */
    cairn_query_join(query);
    cairn_stage_merge_all(stages, 4);
    for (size_t i = 0; i < 4; i++) {
        assert_false(cairn_entity_is_alive(world, rocks[i]));
        cairn_stage_free(stages[i]);
    }
    cairn_query_free(query);
}

int main(void) {
    const struct CMUnitTest tests[] = {world_test(moving_things), world_test(parents_first),
                                       world_test(wrecks), world_test(threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
