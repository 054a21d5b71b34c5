/* Entities: their handles, ids, names and places. */
#include "ecs/fixture.h"
#include "support/sweep.h"

#include <pthread.h>
#include <stdio.h>

static cairn_id counter_id(uint64_t count) {
    cairn_id id;
    cairn_store_big_endian(id.bytes, FIXTURE_SEED);
    cairn_store_big_endian(id.bytes + 8, count);
    return id;
}

static void assert_id(cairn_entity entity, cairn_id expected) {
    cairn_id id = cairn_entity_id(world, entity);
    assert_memory_equal(&id, &expected, sizeof id);
}

static void built_ins_have_their_constants_and_derived_ids(void **state) {
    (void)state;
    static const char *const paths[] = {"flecs.core.Prefab",
                                        "flecs.core.IsA",
                                        "flecs.core.SlotOf",
                                        "flecs.core.Disabled",
                                        "flecs.core.Module",
                                        "flecs.core.OrderedChildren",
                                        "flecs.core.Exclusive",
                                        "flecs.core.Symmetric",
                                        "flecs.core.With",
                                        "flecs.core.PairIsTag",
                                        "flecs.core.OnInstantiate",
                                        "flecs.core.Override",
                                        "flecs.core.Inherit",
                                        "flecs.core.DontInherit",
                                        "sync.Merge",
                                        "sync.KeepBoth",
                                        "sync.LastWriter",
                                        "sync.Counter",
                                        "sync.AddWins",
                                        "sync.Text",
                                        "sync.Sync",
                                        "sync.Synced",
                                        "sync.LatestOnly",
                                        "sync.Ephemeral",
                                        "sync.Local",
                                        "flecs.core.Sparse",
                                        "flecs.core.DontFragment",
                                        "flecs.core.Acyclic",
                                        "flecs.core.OnDelete",
                                        "flecs.core.OnDeleteTarget",
                                        "flecs.core.Remove",
                                        "flecs.core.Delete",
                                        "flecs.core.Panic",
                                        "flecs.core.*"};
    assert_int_equal(CAIRN_COUNT(paths), CAIRN_WILDCARD);
    for (size_t i = 0; i < CAIRN_COUNT(paths); i++) {
        assert_int_equal(find(paths[i]), i + 1);
    }
    cairn_id flecs = cairn_id_derive(NULL, cairn_text("flecs"), 0);
    cairn_id core = cairn_id_derive(&flecs, cairn_text("core"), 0);
    assert_id(CAIRN_IS_A, cairn_id_derive(&core, cairn_text("IsA"), 0));
    assert_int_equal(cairn_type_layout(world, find("flecs.units.Data.KibiBytes"))->kind,
                     CAIRN_KIND_U64);
}

static void built_ins_cannot_be_deleted_renamed_or_moved(void **state) {
    (void)state;
    cairn_entity other = make(0, "other");
    must_refuse(cairn_entity_delete(world, find("flecs")), CAIRN_ERROR_ARGUMENT, "built-in");
    must_refuse(cairn_entity_rename(world, CAIRN_IS_A, "Is"), CAIRN_ERROR_ARGUMENT, "built-in");
    must_refuse(cairn_entity_reparent(world, CAIRN_IS_A, other), CAIRN_ERROR_ARGUMENT, "built-in");
    must_refuse(cairn_type_declare(world, CAIRN_TEXT, &point_layout), CAIRN_ERROR_ARGUMENT,
                "built-in");
}

static void a_dead_handle_stays_dead_when_its_index_returns(void **state) {
    (void)state;
    cairn_entity old = make(0, "a");
    must(cairn_entity_delete(world, old));
    cairn_entity heir = make(0, "a");
    set_point(heir, 1);
    assert_int_equal((uint32_t)heir, (uint32_t)old);
    assert_false(cairn_entity_is_alive(world, old));
    assert_null(cairn_get(world, old, point_type));
    assert_null(cairn_entity_name(world, old));
    must_refuse(cairn_add(world, old, point_type), CAIRN_ERROR_ARGUMENT, "entity is not alive");
    must_refuse(cairn_add(world, heir, old), CAIRN_ERROR_ARGUMENT, "component is not alive");
    must_refuse(cairn_entity_delete(world, UINT32_MAX), CAIRN_ERROR_ARGUMENT, "not alive");
    must_refuse(cairn_entity_delete(world, 0), CAIRN_ERROR_ARGUMENT, "not alive");
}

static void the_counter_avoids_given_ids_with_its_seed(void **state) {
    (void)state;
    assert_id(make(0, NULL), counter_id(1));
    const uint64_t half = UINT64_C(1) << 63;
    const uint64_t given[] = {2, UINT64_MAX, half, half - 1};
    const uint64_t next[] = {3, 4, 5, half + 1};
    cairn_entity entity = 0;
    for (size_t i = 0; i < CAIRN_COUNT(given); i++) {
        must(cairn_entity_new(world, &(cairn_entity_desc){.id = counter_id(given[i])}, &entity));
        assert_id(make(0, NULL), counter_id(next[i]));
    }
    must_refuse(cairn_entity_new(world, &(cairn_entity_desc){.id = counter_id(3)}, &entity),
                CAIRN_ERROR_EXISTS, "is taken");
}

static void a_derived_id_that_is_taken_gives_way_to_the_next(void **state) {
    (void)state;
    cairn_entity first = 0;
    cairn_entity second = 0;
    must(cairn_entity_ensure_child(world, 0, cairn_text("a"), &first));
    must(cairn_entity_rename(world, first, "b"));
    must(cairn_entity_ensure_child(world, 0, cairn_text("a"), &second));
    assert_id(first, cairn_id_derive(NULL, cairn_text("a"), 0));
    assert_id(second, cairn_id_derive(NULL, cairn_text("a"), 1));
}

static void bad_names_are_refused(void **state) {
    (void)state;
    cairn_entity entity = make(0, "a");
    must_refuse(cairn_entity_rename(world, entity, ""), CAIRN_ERROR_ARGUMENT, "name");
    must_refuse(cairn_entity_rename(world, entity, "\xff"), CAIRN_ERROR_ARGUMENT, "UTF-8");
    must_refuse(cairn_entity_rename(world, entity, "Point"), CAIRN_ERROR_EXISTS, "'Point'");
    must_refuse(cairn_entity_new(world, &(cairn_entity_desc){.name = ""}, &entity),
                CAIRN_ERROR_ARGUMENT, "name");
    cairn_entity dotted = make(find("a"), "b.c");
    assert_int_equal(cairn_lookup(world, "a.b\\.c"), dotted);

    cairn_id id = cairn_entity_id(world, dotted);
    assert_int_equal(cairn_entity_find(world, &id), dotted);
    assert_int_equal(cairn_entity_delete(world, dotted), CAIRN_OK);
    assert_int_equal(cairn_entity_find(world, &id), 0);
    assert_int_equal(cairn_entity_find(world, &(cairn_id){{0}}), 0);
}

static void the_hierarchy_works_down_to_its_limit(void **state) {
    (void)state;
    cairn_entity top = make(0, "top");
    cairn_entity bottom = top;
    for (int depth = 1; depth < CAIRN_MAX_HIERARCHY_DEPTH; depth++) {
        bottom = make(bottom, "n");
    }
    cairn_entity other = make(0, "other");
    cairn_entity refused = 0;
    must_refuse(cairn_entity_new(world, &(cairn_entity_desc){.parent = bottom}, &refused),
                CAIRN_ERROR_LIMIT, "deep");
    must_refuse(cairn_entity_reparent(world, top, other), CAIRN_ERROR_LIMIT, "deep");
    must_refuse(cairn_entity_reparent(world, top, bottom), CAIRN_ERROR_ARGUMENT, "cycle");

    must(cairn_add(world, top, CAIRN_PREFAB));
    assert_true(cairn_has(world, bottom, CAIRN_PREFAB));
    cairn_entity too_low = make(other, NULL);
    must_refuse(cairn_add_pair(world, too_low, CAIRN_IS_A, top), CAIRN_ERROR_LIMIT, "deep");
    assert_int_equal(cairn_entity_children(world, too_low, NULL, 0), 0);
    make_instance("copy", top);
    find("copy.n.n.n");
    must(cairn_entity_delete(world, top));
    assert_false(cairn_entity_is_alive(world, bottom));
}

static size_t depth_by_climbing(cairn_entity entity) {
    size_t depth = 0;
    for (; entity; entity = cairn_entity_parent(world, entity)) {
        depth++;
    }
    return depth;
}

/* Each round moves, deletes or takes back a move, and then grows a chain until it is refused. */
static void the_limit_follows_entities_that_move(void **state) {
    (void)state;
    const cairn_host *host = cairn_world_host(world);
    cairn_entity trunk[CAIRN_MAX_HIERARCHY_DEPTH - 8];
    for (size_t i = 0; i < CAIRN_COUNT(trunk); i++) {
        trunk[i] = make(i ? trunk[i - 1] : 0, NULL);
    }
    uint64_t random = 1;
    cairn_entity twig = make(trunk[CAIRN_COUNT(trunk) - 1], NULL);
    for (size_t round = 0; round < 60; round++) {
        cairn_entity tip = random_below(&random, 2) ? make(twig, NULL) : twig;
        must(cairn_entity_delete(world, make(tip, NULL)));
        cairn_entity_info info = {.id = cairn_entity_id(world, twig),
                                  .parent =
                                      trunk[CAIRN_COUNT(trunk) - 1 - random_below(&random, 6)]};
        must(host->begin(host->world, NULL));
        must(host->place(host->world, twig, &info, NULL));
        cairn_entity made = 0;
        must(host->spawn(host->world, tip, NULL, &made, NULL));
        must(host->destroy(host->world, &made, 1, NULL));
        host->end(host->world, random_below(&random, 2));
        while (cairn_entity_new(world, &(cairn_entity_desc){.parent = tip}, &made) == CAIRN_OK) {
            tip = made;
        }
        assert_int_equal(depth_by_climbing(tip), CAIRN_MAX_HIERARCHY_DEPTH);
        assert_int_equal(cairn_entity_children(world, twig, &made, 1), 1);
        must(cairn_entity_delete(world, made));
    }
}

static void many_children_and_targets_leave_nothing_behind(void **state) {
    (void)state;
    cairn_entity likes = make(0, "Likes");
    cairn_entity parent = make(0, "parent");
    size_t live = heap.live;
    cairn_entity previous = parent;
    for (int i = 0; i < 20000; i++) {
        char name[16];
        snprintf(name, sizeof name, "c%d", i);
        cairn_entity child = make(parent, name);
        must(cairn_add_pair(world, child, likes, previous));
        previous = child;
    }
    assert_true(cairn_has_pair(world, find("parent.c19999"), likes, find("parent.c19998")));
    must(cairn_entity_delete(world, parent));
    assert_in_range(heap.live, 0, live + 8);
}

static void an_entity_with_many_parts_leaves_few_tables_behind(void **state) {
    (void)state;
    cairn_entity hub = make(0, "hub");
    size_t live = heap.live;
    enum {
        PARTS = 1000
    };
    for (int i = 0; i < PARTS; i++) {
        must(cairn_add(world, hub, make(0, NULL)));
    }
    /* Each part in use takes one allocation, and each table a few. */
    assert_in_range(heap.live - live, PARTS, PARTS + 300);
}

static void a_prelude_is_outside_until_it_is_claimed(void **state) {
    (void)state;
    cairn_entity entities[] = {make(0, "kept"), make(0, "claimed"), point_type, CAIRN_PREFAB};
    must(cairn_world_end_prelude(world));
    must(cairn_entity_claim(world, entities[1]));
    set_point(point_type, 1);
    cairn_entity_info infos[4];
    cairn_world_host(world)->describe(world, entities, 4, infos);
    assert_int_equal(infos[0].origin, CAIRN_ORIGIN_OUTSIDE);
    assert_int_equal(infos[1].origin, CAIRN_ORIGIN_CONTENT);
    assert_int_equal(infos[2].origin, CAIRN_ORIGIN_CONTENT);
    assert_int_equal(infos[3].origin, CAIRN_ORIGIN_BUILT_IN);
}

/* Sums the values that are left in a world of its own after a third of them are deleted. */
static void *sum_in_own_world(void *result) {
    cairn_world *own = NULL;
    cairn_entity type = 0;
    cairn_entity entities[3000] = {0};
    if (cairn_world_new(NULL, &own, NULL) != CAIRN_OK) {
        return NULL;
    }
    cairn_type_register(own, &point_layout, &type);
    for (int32_t i = 0; i < 3000; i++) {
        cairn_entity_new(own, NULL, &entities[i]);
        cairn_set(own, entities[i], type, &(point){i, 0}, sizeof(point));
        if (i % 3 == 2) {
            cairn_entity_delete(own, entities[i - 2]);
        }
    }
    for (size_t i = 0; i < 3000; i++) {
        const point *value = cairn_get(own, entities[i], type);
        *(int64_t *)result += value ? value->x : 0;
    }
    cairn_world_free(own);
    return NULL;
}

static void worlds_on_several_threads_are_independent(void **state) {
    (void)state;
    pthread_t threads[4];
    int64_t sums[4] = {0};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, sum_in_own_world, &sums[i]), 0);
    }
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_int_equal(sums[i], (2999 * 3000 / 2) - (3 * 999 * 1000 / 2));
    }
}

static void a_new_world_survives_any_failed_allocation(void **state) {
    (void)state;
    test_heap own = {0};
    cairn_world_desc desc = {.allocator = test_heap_allocator(&own)};
    for (sweep turns = SWEEP_OF(&own, .is_strict = true); !turns.is_over;) {
        cairn_world *made = NULL;
        (void)sweep_try(&turns, cairn_world_new(&desc, &made, NULL), NULL);
        cairn_world_free(made);
        assert_int_equal(own.live, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(built_ins_have_their_constants_and_derived_ids),
        world_test(built_ins_cannot_be_deleted_renamed_or_moved),
        world_test(a_dead_handle_stays_dead_when_its_index_returns),
        world_test(the_counter_avoids_given_ids_with_its_seed),
        world_test(a_derived_id_that_is_taken_gives_way_to_the_next),
        world_test(bad_names_are_refused),
        world_test(the_hierarchy_works_down_to_its_limit),
        world_test(the_limit_follows_entities_that_move),
        world_test(many_children_and_targets_leave_nothing_behind),
        world_test(an_entity_with_many_parts_leaves_few_tables_behind),
        world_test(a_prelude_is_outside_until_it_is_claimed),
        cmocka_unit_test(worlds_on_several_threads_are_independent),
        cmocka_unit_test(a_new_world_survives_any_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
