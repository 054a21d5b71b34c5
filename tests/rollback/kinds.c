/* Values of every kind come back from a rewind, an undo and an inverted patch. */
#include "snapshot/worlds.h"

#include "base/compiler.h"

static const char start[] =
    "vector Words(string)\nmap Notes(i32, string)\nenum Mood(Calm, Wild)\n"
    "struct Bag(words: Words, notes: Notes, pair: {string, count: 2}, raw: sync.Bytes, mood: "
    "Mood)\n"
    "Odd { sync.Layout: {kind: \"struct\", members: [\n"
    "  {name: \"maybe\", layout: {kind: \"option\", element: {kind: \"string\"}}},\n"
    "  {name: \"either\", layout: {kind: \"union\", members: [\n"
    "    {name: \"n\", layout: {kind: \"u32\"}}, {name: \"s\", layout: {kind: \"string\"}},\n"
    "    {name: \"who\", layout: {kind: \"entity\"}}]}},\n"
    "  {name: \"memo\", layout: {kind: \"any\"}}, {name: \"part\", layout: {kind: \"id\"}}]} }\n"
    "Likes {}\nbob {}\n"
    "e { Bag: {[\"one\", \"two\"], [1: \"a\"], [\"left\", \"right\"], [1, 2]}\n"
    "    Odd: {maybe: [\"some\"], either: {s: \"text\"}, memo: {k: [1]}, part: [Likes, bob]} }\n"
    "blank { Bag; Odd }";

/* Some fit in the memory that the value has, and some do not. */
static const char *const edits[] = {
    "e { Bag: {words: [\"ONE!\", \"two\"]} }",
    "e { Bag: {words: [\"1\", \"two\"]} }",
    "e { Bag: {words: [\"one\", \"two\", \"three\"]} }",
    "e { Bag: {notes: [1: \"b\"]} }",
    "e { Bag: {notes: [2: \"a\", 3: \"c\"]} }",
    "e { Bag: {pair: [\"LEFT\", \"RIGHT\"]} }",
    "e { Bag: {pair: [\"l\", \"r\"]} }",
    "e { Bag: {raw: [3, 4, 5], mood: Wild} }",
    "e { Odd: {maybe: [\"SOME\"], either: {s: \"TEXT\"}} }",
    "e { Odd: {maybe: []} }",
    "e { Odd: {either: {n: 3}} }",
    "e { Odd: {either: {who: bob}, memo: {k: [2]}, part: [bob, Likes]} }",
    "blank { Odd: {maybe: [\"x\"], memo: \"m\"}; Bag: {pair: [\"a\", \"b\"]} }",
    "blank { Odd: {either: {n: 1}}; Bag: {mood: Wild} }"};

static void a_rewind_puts_each_back(void **state) {
    (void)state;
    cairn_error error;
    cairn_rollback *ring = NULL;
    cairn_world *world = world_of_script(start);
    cairn_cid first = root_of(world, NULL);
    assert_ok(cairn_rollback_new(cairn_world_host(world), NULL, &ring, &error), &error);
    assert_ok(cairn_rollback_checkpoint(ring, 0, &error), &error);
    for (size_t i = 0; i < CAIRN_COUNT(edits); i++) {
        cairn_cid kept;
        run_script(world, edits[i]);
        assert_false(same_root(root_of(world, NULL), first));
        assert_ok(cairn_rollback_checkpoint(ring, 1, &error), &error);
        assert_ok(cairn_rollback_root(ring, 1, NULL, &kept, &error), &error);
        assert_same_root(kept, root_of(world, NULL));
        assert_ok(cairn_rollback_rewind(ring, 0, &error), &error);
        assert_same_root(root_of(world, NULL), first);
    }
    cairn_rollback_free(ring);
    cairn_world_free(world);
}

static void a_view_finds_what_its_frame_had(void **state) {
    (void)state;
    cairn_error error;
    cairn_rollback *ring = NULL;
    const cairn_host *view = NULL;
    cairn_world *world = world_of_script(start);
    const cairn_host *host = cairn_world_host(world);
    cairn_entity bob = at_path(world, "bob");
    cairn_entity_info info;
    host->describe(host->world, &bob, 1, &info);
    assert_ok(cairn_rollback_new(host, NULL, &ring, &error), &error);
    assert_ok(cairn_rollback_checkpoint(ring, 0, &error), &error);
    assert_done(world, cairn_entity_delete(world, bob));
    run_script(world, "later {}");
    assert_ok(cairn_rollback_checkpoint(ring, 1, &error), &error);
    for (uint64_t frame = 0; frame < 2; frame++) {
        cairn_id ids[] = {info.id, {{9}}};
        cairn_entity found[2];
        assert_ok(cairn_rollback_view(ring, frame, &view, &error), &error);
        assert_ok(view->find_ids(view->world, ids, 2, found, &error), &error);
        assert_int_equal(found[0], frame ? 0 : bob);
        assert_int_equal(found[1], 0);
        assert_int_equal(cairn_path_find(view, frame ? "bob" : "later", found, &error),
                         CAIRN_ERROR_NOT_FOUND);
    }
    cairn_rollback_free(ring);
    cairn_world_free(world);
}

static void so_does_an_undo(void **state) {
    (void)state;
    cairn_error error;
    cairn_bus *bus = NULL;
    cairn_undo_stack *stack = NULL;
    cairn_world *world = world_of_script(start);
    cairn_cid first = root_of(world, NULL);
    assert_ok(cairn_bus_new(cairn_world_host(world), NULL, &bus, &error), &error);
    assert_ok(cairn_undo_new(bus, NULL, &stack, &error), &error);
    for (size_t i = 0; i < CAIRN_COUNT(edits); i++) {
        run_script(world, edits[i]);
        assert_ok(cairn_undo(stack, &error), &error);
        assert_same_root(root_of(world, NULL), first);
    }
    cairn_undo_free(stack);
    cairn_bus_free(bus);
    cairn_world_free(world);
}

static void so_does_a_patch_which_also_names_the_entity(void **state) {
    (void)state;
    cairn_error error;
    cairn_store *store = NULL;
    cairn_cid roots[2];
    cairn_world *world = world_of_script(start);
    const cairn_host *host = cairn_world_host(world);
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    assert_ok(cairn_root(host, NULL, store, &roots[0], &error), &error);
    for (size_t i = 0; i < CAIRN_COUNT(edits); i++) {
        cairn_patch *patch = NULL;
        cairn_diff *diff = NULL;
        run_script(world, edits[i]);
        assert_ok(cairn_root(host, NULL, store, &roots[1], &error), &error);
        assert_ok(cairn_patch_new(store, &roots[1], &roots[0], NULL, &patch, &error), &error);
        assert_ok(cairn_patch_describe(patch, &diff, &error), &error);
        assert_string_equal(cairn_diff_at(diff, 0)->path, *edits[i] == 'e' ? "e" : "blank");
        assert_ok(cairn_patch_apply(host, patch, NULL, &error), &error);
        assert_same_root(root_of(world, NULL), roots[0]);
        cairn_diff_free(diff);
        cairn_patch_free(patch);
    }
    cairn_memory_store_free(store);
    cairn_world_free(world);
}

static void concurrent_edits_merge_either_way_round(void **state) {
    (void)state;
    cairn_error error;
    cairn_store *store = NULL;
    cairn_cid roots[CAIRN_COUNT(edits) + 1];
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    for (size_t i = 0; i < CAIRN_COUNT(roots); i++) {
        cairn_world *world = world_of_script(start);
        run_script(world, i ? edits[i - 1] : "");
        assert_ok(cairn_root(cairn_world_host(world), NULL, store, &roots[i], &error), &error);
        cairn_world_free(world);
    }
    for (size_t i = 2; i < CAIRN_COUNT(roots); i++) {
        cairn_cid merged[2];
        cairn_snapshot *snapshot = NULL;
        assert_ok(cairn_merge(store, roots, &roots[i - 1], &roots[i], NULL, &merged[0], &error),
                  &error);
        assert_ok(cairn_merge(store, roots, &roots[i], &roots[i - 1], NULL, &merged[1], &error),
                  &error);
        assert_same_root(merged[0], merged[1]);
        assert_ok(cairn_snapshot_new(store, merged, NULL, &snapshot, &error), &error);
        cairn_snapshot_free(snapshot);
    }
    cairn_memory_store_free(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rewind_puts_each_back),
        cmocka_unit_test(a_view_finds_what_its_frame_had), cmocka_unit_test(so_does_an_undo),
        cmocka_unit_test(so_does_a_patch_which_also_names_the_entity),
        cmocka_unit_test(concurrent_edits_merge_either_way_round)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
