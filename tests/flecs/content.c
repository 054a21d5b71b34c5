/* All that a Flecs world holds comes back, as Flecs's own calls see it. */
#include "game.h"

#include "cairn/archive.h"
#include "cairn/ecs.h"

#include <string.h>

typedef struct worlds {
    ecs_world_t *from;
    ecs_world_t *to;
} worlds;

static worlds open_worlds(const cairn_flecs_desc *desc) {
    return (worlds){game_open(desc), game_open(desc)};
}

static void close_worlds(worlds both) {
    ecs_fini(both.from);
    ecs_fini(both.to);
}

/* Has each world register the type, and gives the first one's handle. */
static ecs_entity_t add_type(worlds both, const char *name, ecs_id_t trait) {
    (void)game_amount_type(both.to, name, trait);
    return game_amount_type(both.from, name, trait);
}

static int count_children(const ecs_world_t *world, const char *path) {
    int count = 0;
    for (ecs_iter_t it = ecs_children(world, game_find(world, path)); ecs_children_next(&it);) {
        count += it.count;
    }
    return count;
}

static void assert_order(const ecs_world_t *world, const char *path, const char *initials) {
    ecs_entities_t children = ecs_get_ordered_children(world, game_find(world, path));
    assert_int_equal(children.count, strlen(initials));
    for (int32_t i = 0; i < children.count; i++) {
        assert_int_equal(ecs_get_name(world, children.ids[i])[0], initials[i]);
    }
}

static void pairs_keep_their_values_and_members_their_entities(void **state) {
    (void)state;
    worlds both = open_worlds(NULL);
    ecs_entity_t ann = game_spawn(both.from, 0, "ann", 1);
    ecs_entity_t stranger = game_spawn(both.from, 0, NULL, 2);
    ecs_add_pair(both.from, ann, Likes, stranger);
    game_set_amount(both.from, ann, ecs_pair(ecs_id(Amount), stranger), 3);
    game_set_amount(both.from, ann, ecs_pair(Red, ecs_id(Amount)), 4);
    ecs_set(both.from, ann, Aim, {stranger});
    ecs_set(both.from, stranger, Aim, {ann});
    (void)ecs_new_w_id(both.to, Red); /* So that the handles differ. */
    assert_travels(both.from, both.to);

    ann = game_find(both.to, "ann");
    stranger = ecs_get_target(both.to, ann, Likes, 0);
    assert_int_equal(ecs_get(both.to, ann, Aim)->target, stranger);
    assert_int_equal(ecs_get(both.to, stranger, Aim)->target, ann);
    assert_int_equal(game_amount(both.to, "ann", ecs_pair(ecs_id(Amount), stranger)), 3);
    assert_int_equal(game_amount(both.to, "ann", ecs_pair(Red, ecs_id(Amount))), 4);
    close_worlds(both);
}

static void instances_inherit_override_and_get_no_second_children(void **state) {
    (void)state;
    worlds both = open_worlds(NULL);
    ecs_entity_t armour = add_type(both, "Armour", ecs_pair(EcsOnInstantiate, EcsInherit));
    ecs_entity_t tank = ecs_entity(both.from, {.name = "Tank", .add = ecs_ids(EcsPrefab)});
    game_set_amount(both.from, tank, armour, 10);
    ecs_set(both.from, tank, Position, {1, 0});
    (void)game_spawn(both.from, game_spawn(both.from, tank, "turret", 2), "barrel", 3);
    (void)game_spawn(both.from, tank, NULL, 4);
    ecs_add_pair(both.from, ecs_entity(both.from, {.name = "plain"}), EcsIsA, tank);
    ecs_entity_t heavy = ecs_entity(both.from, {.name = "heavy", .add = ecs_ids(ecs_isa(tank))});
    game_set_amount(both.from, heavy, armour, 30);
    ecs_delete(both.from, game_find(both.from, "heavy.turret.barrel"));
    assert_travels(both.from, both.to);
    assert_moves(flecs_host(both.from), flecs_host(both.to), CAIRN_RESTORE_IN_PLACE);

    armour = game_find(both.to, "Armour");
    assert_int_equal(game_amount(both.to, "plain", armour), 10);
    assert_false(ecs_owns_id(both.to, game_find(both.to, "plain"), armour));
    assert_int_equal(game_amount(both.to, "heavy", armour), 30);
    assert_int_equal(count_children(both.to, "plain"), 2);
    assert_int_equal(count_children(both.to, "heavy.turret"), 0);

    /* The prefab still works. */
    (void)ecs_entity(both.to, {.name = "new", .add = ecs_ids(ecs_isa(game_find(both.to, "Tank")))});
    assert_int_equal(game_x(both.to, "new.turret.barrel"), 3);
    assert_int_equal(count_children(both.to, "new"), 2);
    close_worlds(both);
}

static void a_prefab_with_flat_children_is_not_instantiated_again(void **state) {
    (void)state;
    worlds both = open_worlds(&CAIRN_DESC(cairn_flecs_desc, .save_parent_storage = true));
    ecs_entity_t cart = ecs_entity(both.from, {.name = "Cart", .add = ecs_ids(EcsPrefab)});
    ecs_set(both.from, ecs_new_w_parent(both.from, cart, "wheel"), Position, {7, 0});
    (void)ecs_entity(both.from, {.name = "old", .add = ecs_ids(ecs_isa(cart))});
    assert_travels(both.from, both.to);
    (void)ecs_entity(both.to, {.name = "new", .add = ecs_ids(ecs_isa(game_find(both.to, "Cart")))});
    assert_int_equal(count_children(both.to, "old"), 1);
    assert_int_equal(count_children(both.to, "new"), 1);
    assert_moves(flecs_host(both.from), flecs_host(both.to), CAIRN_RESTORE_IN_PLACE);
    assert_int_equal(count_children(both.to, "old"), 1);
    close_worlds(both);
}

static void both_hierarchies_keep_their_storage_and_order(void **state) {
    (void)state;
    worlds both = open_worlds(&CAIRN_DESC(cairn_flecs_desc, .save_parent_storage = true));
    ecs_entity_t list = ecs_entity(both.from, {.name = "list", .add = ecs_ids(EcsOrderedChildren)});
    ecs_entity_t flat = ecs_entity(both.from, {.name = "flat"});
    for (const char *const *name = (const char *const[]){"m", "z", "a", NULL}; *name; name++) {
        (void)game_spawn(both.from, list, *name, 1);
        (void)ecs_new_w_parent(both.from, flat, *name);
    }
    assert_travels(both.from, both.to);
    assert_order(both.to, "list", "mza");
    assert_true(ecs_has_pair(both.to, game_find(both.to, "list.a"), EcsChildOf, EcsWildcard));
    assert_order(both.to, "flat", "mza");
    assert_true(ecs_has(both.to, game_find(both.to, "flat.a"), EcsParent));
    close_worlds(both);
}

static void sparse_toggled_disabled_and_singleton_parts_come_back(void **state) {
    (void)state;
    worlds both = open_worlds(NULL);
    ecs_entity_t ann = game_spawn(both.from, 0, "ann", 1);
    ecs_entity_t bob = game_spawn(both.from, 0, "bob", 2);
    ecs_entity_t toggled = add_type(both, "Toggled", EcsCanToggle);
    ecs_entity_t apart = add_type(both, "Apart", EcsDontFragment);
    ecs_entity_t score = add_type(both, "Score", EcsSingleton);
    game_set_amount(both.from, ann, add_type(both, "Pinned", EcsSparse), 3);
    game_set_amount(both.from, ann, apart, 4);
    game_set_amount(both.from, bob, ecs_pair(apart, ann), 5);
    game_set_amount(both.from, ann, toggled, 6);
    game_set_amount(both.from, bob, toggled, 7);
    game_set_amount(both.from, score, score, 8);
    ecs_enable_id(both.from, ann, toggled, false);
    ecs_enable(both.from, bob, false);
    assert_travels(both.from, both.to);

    ann = game_find(both.to, "ann");
    bob = game_find(both.to, "bob");
    toggled = game_find(both.to, "Toggled");
    apart = game_find(both.to, "Apart");
    assert_int_equal(game_amount(both.to, "ann", game_find(both.to, "Pinned")), 3);
    assert_int_equal(game_amount(both.to, "ann", apart), 4);
    assert_int_equal(game_amount(both.to, "bob", ecs_pair(apart, ann)), 5);
    assert_int_equal(game_amount(both.to, "ann", toggled), 6);
    assert_int_equal(game_amount(both.to, "Score", game_find(both.to, "Score")), 8);
    assert_false(ecs_is_enabled_id(both.to, ann, toggled));
    assert_true(ecs_is_enabled_id(both.to, bob, toggled));
    assert_true(ecs_has_id(both.to, bob, EcsDisabled));
    close_worlds(both);
}

static void a_tag_that_is_toggled_or_overridden_can_be_restored_away(void **state) {
    (void)state;
    worlds both = open_worlds(NULL);
    (void)game_spawn(both.from, 0, "ann", 1);
    ecs_entity_t ann = game_spawn(both.to, 0, "ann", 1);
    ecs_entity_t bob = game_spawn(both.to, ann, "bob", 2);
    ecs_entity_t lit = ecs_entity(both.to, {.name = "Lit", .add = ecs_ids(EcsCanToggle)});
    for (int i = 0; i < 2; i++) {
        ecs_add_id(both.to, i ? ann : bob, lit);
        ecs_enable_id(both.to, i ? ann : bob, lit, i);
        ecs_auto_override_id(both.to, i ? ann : bob, lit);
    }
    assert_travels(both.from, both.to);
    assert_false(ecs_is_alive(both.to, lit));
    assert_int_equal(game_find(both.to, "ann"), ann);
    close_worlds(both);
}

static void count_runs(ecs_iter_t *it) {
    *(int *)it->ctx += 1;
}

static void WeatherImport(ecs_world_t *world) {
    ECS_MODULE(world, Weather);
    (void)game_amount_type(world, "Rain", 0);
}

static void modules_systems_observers_and_queries_are_left_alone(void **state) {
    (void)state;
    worlds both = open_worlds(NULL);
    int runs = 0;
    int sets = 0;
    (void)game_spawn(both.from, 0, "ann", 1);
    (void)game_spawn(both.to, 0, "ann", 1);
    ECS_IMPORT(both.to, FlecsUnits);
    ECS_IMPORT(both.to, Weather);
    ecs_entity_t phase = ecs_new_w_id(both.to, EcsPhase);
    ecs_add_pair(both.to, phase, EcsDependsOn, EcsOnUpdate);
    ecs_system(both.to, {.entity = ecs_entity(
                             both.to, {.name = "Run", .add = ecs_ids(ecs_dependson(phase))}),
                         .query.terms = {{ecs_id(Position)}},
                         .callback = count_runs,
                         .ctx = &runs,
                         .tick_source = ecs_set_interval(both.to, 0, 0.5F)});
    game_count_events(both.to, ecs_id(Position), EcsOnSet, &sets);
    ecs_query_t *query =
        ecs_query(both.to, {.terms = {{ecs_id(Position)}}, .cache_kind = EcsQueryCacheAuto});
    assert_root(flecs_host(both.to), root_of(flecs_host(both.from)));

    (void)game_spawn(both.from, 0, "bob", 2);
    assert_travels(both.from, both.to);
    (void)ecs_progress(both.to, 1);
    assert_int_equal(runs, 1);
    assert_int_equal(sets, 1);
    assert_int_equal(ecs_query_count(query).entities, 2);
    (void)game_find(both.to, "weather.Rain");
    close_worlds(both);
}

static int hook_counts[3];

static void on_add(ecs_iter_t *it) {
    hook_counts[0] += it->count;
}

/* Its target has its value already, whichever was restored first. */
static void on_set(ecs_iter_t *it) {
    for (int32_t i = 0; i < it->count; i++) {
        ecs_entity_t target = ecs_field(it, Aim, 0)[i].target;
        hook_counts[1] += (int)ecs_get(it->world, target, Position)->x;
    }
}

static void on_remove(ecs_iter_t *it) {
    hook_counts[2] += it->count;
}

static void a_restore_runs_hooks_and_observers_for_what_differs(void **state) {
    (void)state;
    worlds both = open_worlds(NULL);
    int adds = 0;
    int sets = 0;
    int removes = 0;
    ecs_set_hooks(both.to, Aim, {.on_add = on_add, .on_set = on_set, .on_remove = on_remove});
    game_count_events(both.to, ecs_id(Position), EcsOnAdd, &adds);
    game_count_events(both.to, ecs_id(Position), EcsOnSet, &sets);
    game_count_events(both.to, ecs_id(Position), EcsOnRemove, &removes);
    ecs_entity_t ann = game_spawn(both.from, 0, "ann", 1);
    ecs_entity_t bob = game_spawn(both.from, 0, "bob", 20);
    (void)game_spawn(both.from, 0, "same", 0);
    ecs_set(both.from, ann, Aim, {bob});
    ecs_set(both.from, bob, Aim, {ann});
    assert_travels(both.from, both.to);
    assert_memory_equal(((int[]){adds, sets, removes}), ((int[]){3, 3, 0}), sizeof hook_counts);
    assert_memory_equal(hook_counts, ((int[]){2, 21, 0}), sizeof hook_counts);

    ecs_delete(both.from, bob);
    ecs_remove(both.from, ann, Aim);
    ecs_set(both.from, ann, Position, {2, 0});
    assert_travels(both.from, both.to);
    assert_memory_equal(((int[]){adds, sets, removes}), ((int[]){3, 4, 1}), sizeof hook_counts);
    assert_memory_equal(hook_counts, ((int[]){2, 21, 2}), sizeof hook_counts);
    close_worlds(both);
}

static void a_tag_selects_what_persists(void **state) {
    (void)state;
    ecs_fini(game_new());
    worlds both = open_worlds(&CAIRN_DESC(cairn_flecs_desc, .tag = Persists));
    ecs_entity_t hero = game_spawn(both.from, 0, "hero", 1);
    ecs_add_id(both.from, hero, Persists);
    (void)game_spawn(both.from, hero, "sword", 2);
    (void)game_spawn(both.from, 0, "spark", 3);
    (void)game_spawn(both.to, 0, "camera", 4);
    ecs_add_id(both.to, game_spawn(both.to, 0, "ghost", 5), Persists);
    assert_travels(both.from, both.to);
    assert_int_equal(game_x(both.to, "hero.sword"), 2);
    assert_int_equal(game_x(both.to, "camera"), 4);
    assert_int_equal(ecs_lookup(both.to, "spark"), 0);
    assert_int_equal(ecs_lookup(both.to, "ghost"), 0);
    close_worlds(both);
}

static void a_prelude_is_not_saved_but_its_singletons_are(void **state) {
    (void)state;
    worlds both = open_worlds(NULL);
    for (int32_t i = 0; i < 2; i++) {
        ecs_world_t *world = i ? both.to : both.from;
        ecs_add_id(world, game_spawn(world, 0, i ? "New" : "Old", 1), EcsPrefab);
        ecs_singleton_set(world, Amount, {i});
        ok(cairn_flecs_end_prelude(world, &last_error));
    }
    ecs_singleton_set(both.from, Amount, {7});
    assert_travels(both.from, both.to);
    assert_int_equal(game_amount(both.to, "Amount", ecs_id(Amount)), 7);
    assert_int_equal(game_x(both.to, "New"), 1);
    assert_int_equal(ecs_lookup(both.to, "Old"), 0);
    close_worlds(both);
}

static void an_archive_loads_over_the_running_world(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    const cairn_host *host = flecs_host(world);
    ecs_entity_t ann = game_spawn(world, 0, "ann", 1);
    for (int i = 0; i < 300; i++) {
        ecs_set(world, game_spawn(world, i % 3 ? ann : 0, NULL, (float)i), Aim, {ann});
    }
    cairn_buffer file = {0};
    cairn_cid root;
    ok(cairn_archive_save(host, NULL, cairn_archive_to_buffer(&file), &root, &last_error));
    ecs_delete_with(world, ecs_childof(ann));
    ecs_set(world, ann, Position, {9, 9});
    cairn_restore_desc in_place = CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE);
    ok(cairn_archive_load(host, cairn_archive_from_bytes(&(cairn_bytes){file.data, file.size}),
                          &CAIRN_DESC(cairn_archive_load_desc, .restore = &in_place), NULL,
                          &last_error));
    assert_root(host, root);
    assert_int_equal(game_find(world, "ann"), ann);
    assert_int_equal(count_children(world, "ann"), 200);
    cairn_buffer_free(&file);
    ecs_fini(world);
}

/* Each is given to an entity as a tag or a zero value, and as a relationship. */
static void every_built_in_of_the_library_restores(void **state) {
    (void)state;
    cairn_world *model = NULL;
    ok(cairn_world_new(NULL, &model, &last_error));
    const cairn_host *host = cairn_world_host(model);
    cairn_entity all[128];
    size_t count = host->children(host->world, cairn_lookup(model, "sync"), all, 128);
    assert_in_range(count, 10, 128);
    cairn_entity id = cairn_lookup(model, "sync.Id");
    cairn_entity whole = cairn_lookup(model, "flecs.core.World");
    size_t added = 0;
    for (size_t i = 0; i < count; i++) {
        cairn_entity holder = 0;
        assert_int_equal(cairn_entity_new(model, NULL, &holder), CAIRN_OK);
        added += all[i] != id && cairn_add(model, holder, all[i]) == CAIRN_OK;
        added += all[i] != id && cairn_add_pair(model, holder, all[i], whole) == CAIRN_OK;
    }
    assert_true(added >= 2 * (count - 3));
    ecs_world_t *world = game_open(NULL);
    assert_moves(host, flecs_host(world), CAIRN_RESTORE_IN_PLACE);
    ecs_fini(world);
    cairn_world_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_keep_their_values_and_members_their_entities),
        cmocka_unit_test(instances_inherit_override_and_get_no_second_children),
        cmocka_unit_test(a_prefab_with_flat_children_is_not_instantiated_again),
        cmocka_unit_test(both_hierarchies_keep_their_storage_and_order),
        cmocka_unit_test(sparse_toggled_disabled_and_singleton_parts_come_back),
        cmocka_unit_test(a_tag_that_is_toggled_or_overridden_can_be_restored_away),
        cmocka_unit_test(modules_systems_observers_and_queries_are_left_alone),
        cmocka_unit_test(a_restore_runs_hooks_and_observers_for_what_differs),
        cmocka_unit_test(a_tag_selects_what_persists),
        cmocka_unit_test(a_prelude_is_not_saved_but_its_singletons_are),
        cmocka_unit_test(an_archive_loads_over_the_running_world),
        cmocka_unit_test(every_built_in_of_the_library_restores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
