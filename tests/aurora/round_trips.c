/* Random worlds keep their roots through manifests, patches, segments, sheets and snapshots. */
#include "archive/random_values.h"
#include "aurora/fixture.h"
#include "snapshot/scene.h"

#include "cairn/json.h"

#include <stdlib.h>
#include <string.h>

static cairn_error error;

/* CAIRN_TEST_ROUNDS multiplies the seeds, for a longer search. */
static uint64_t seeds(uint64_t usual) {
    const char *rounds = getenv("CAIRN_TEST_ROUNDS");
    return usual * (rounds ? strtoull(rounds, NULL, 10) : 1);
}

/* Frees the file and `target`. */
static void assert_arrives(cairn_buffer file, cairn_world *target, cairn_cid root) {
    assert_ok(try_manifest(target, bytes_of(&file), &error), &error);
    assert_same_root(root_of(target, NULL), root);
    cairn_world_free(target);
    cairn_buffer_free(&file);
}

static void assert_travels(cairn_world *world, const cairn_selection *selection, uint64_t style) {
    assert_arrives(manifest_of(world, selection, style), new_world(), root_of(world, selection));
}

/* ---- Scenes ---- */

typedef struct built {
    uint64_t random;
    scene *content;
    cairn_world *world;
    cairn_entity entities[SCENE_MAX];
} built;

static void build(built *self, uint64_t seed, int count) {
    self->random = seed;
    self->content = scene_random(&self->random, count);
    self->world = scene_build(self->content, &self->random, self->entities);
}

static void release(built *self) {
    cairn_world_free(self->world);
    free(self->content);
}

static void scenes_keep_their_content_whole_or_selected(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seeds(16); seed++) {
        built first;
        build(&first, seed, 20 + (8 * (int)(seed % 16)));
        cairn_world *copy = new_world();
        cairn_buffer file = manifest_of(first.world, NULL, seed);
        assert_ok(try_manifest(copy, bytes_of(&file), &error), &error);
        scene_assert_held(first.content, copy);
        cairn_buffer again = manifest_of(copy, NULL, seed);
        assert_same_bytes(bytes_of(&again), bytes_of(&file));
        assert_arrives(again, new_world(), root_of(first.world, NULL));

        cairn_buffer path = {0};
        cairn_entity top =
            first.entities[random_below(&first.random, (size_t)first.content->count)];
        assert_ok(cairn_path_write(cairn_world_host(first.world), top, &path, &error), &error);
        assert_travels(first.world, ROOTS((const char *)path.data), seed);
        assert_travels(first.world,
                       &CAIRN_DESC(cairn_selection, .tag = first.entities[seed % SCENE_TAGS]),
                       seed);
        cairn_buffer_free(&path);
        cairn_buffer_free(&file);
        cairn_world_free(copy);
        release(&first);
    }
}

static void an_empty_world_travels(void **state) {
    (void)state;
    cairn_world *empty = new_world();
    assert_travels(empty, NULL, 0);
    assert_travels(empty, NULL, AS_JSON);
    cairn_world_free(empty);
}

static void a_patch_makes_every_kind_of_change(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seeds((uint64_t)2 * SCENE_CHANGE_KINDS); seed++) {
        built first;
        build(&first, seed, 50);
        for (uint64_t i = 0; i < 1 + (seed % 5); i++) {
            (void)scene_change(first.content, (int)((seed + i) % SCENE_CHANGE_KINDS),
                               &first.random);
        }
        cairn_world *after = scene_build(first.content, &first.random, first.entities);
        assert_arrives(patch_between(first.world, after, seed),
                       copy_of(first.world, NULL, CAIRN_FORM_CAR), root_of(after, NULL));
        assert_arrives(patch_between(after, first.world, seed), after, root_of(first.world, NULL));
        release(&first);
    }
}

static void a_segment_for_each_root_entity_composes_in_any_order(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seeds(4); seed++) {
        built whole;
        build(&whole, seed, 40);
        const cairn_host *host = cairn_world_host(whole.world);
        cairn_entity tops[SCENE_MAX];
        cairn_buffer texts[SCENE_MAX];
        cairn_text_file files[SCENE_MAX];
        size_t count = 0;
        for (size_t i = 0, all = host->children(host->world, 0, tops, SCENE_MAX); i < all; i++) {
            cairn_buffer path = {0};
            assert_ok(cairn_path_write(host, tops[i], &path, &error), &error);
            if (origin_of(whole.world, tops[i]) == CAIRN_ORIGIN_CONTENT) {
                texts[count] = manifest_of(whole.world, ROOTS((const char *)path.data), i);
                size_t at = random_below(&whole.random, count + 1);
                memmove(&files[count], &files[at], (at < count) * sizeof *files);
                files[at] = (cairn_text_file){"part.toml", bytes_of(&texts[count++]), NULL};
            }
            cairn_buffer_free(&path);
        }
        cairn_world *joined = new_world();
        assert_true(count > 2);
        assert_ok(cairn_aurora_load(cairn_world_host(joined), files, count, NULL, &error), &error);
        assert_same_root(root_of(joined, NULL), root_of(whole.world, NULL));
        while (count) {
            cairn_buffer_free(&texts[--count]);
        }
        cairn_world_free(joined);
        release(&whole);
    }
}

static void a_stale_sheet_without_edits_reverts_no_change(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seeds(SCENE_CHANGE_KINDS); seed++) {
        built first;
        build(&first, seed, 50);
        cairn_buffer sheet = sheet_of(first.world, ",;\t"[seed % 3]);
        for (uint64_t i = 0; i < 6; i++) {
            (void)scene_change(first.content, (int)((seed + i) % SCENE_CHANGE_KINDS),
                               &first.random);
        }
        cairn_world *later = scene_build(first.content, &first.random, first.entities);
        cairn_cid root = root_of(later, NULL);
        assert_ok(try_sheet(later, bytes_of(&sheet), &error), &error);
        assert_same_root(root_of(later, NULL), root);
        cairn_buffer_free(&sheet);
        cairn_world_free(later);
        release(&first);
    }
}

/* ---- Layouts ---- */

/* Frees the file. */
static void assert_restores(cairn_buffer file, cairn_world *world) {
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = let_pass);
    cairn_snapshot *snapshot = NULL;
    assert_ok(cairn_snapshot_open(bytes_of(&file), NULL, &snapshot, &error), &error);
    cairn_world *copy = new_world();
    restore(copy, snapshot, &CAIRN_DESC(cairn_restore_desc, .rules = &rules));
    assert_same_root(root_of(copy, NULL), root_of(world, NULL));
    cairn_world_free(copy);
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&file);
}

/* A CAR file would need the chunks of a random blob, and there are none. */
static void assert_travels_as_snapshot(cairn_world *world) {
    const cairn_host *host = cairn_world_host(world);
    cairn_rule_desc rules = CAIRN_DESC(cairn_rule_desc, .on_broken = let_pass);
    cairn_save_desc saving = CAIRN_DESC(cairn_save_desc, .rules = &rules);
    cairn_buffer car = {0};
    if (cairn_save(host, &saving, &car, NULL, &error) == CAIRN_OK) {
        assert_restores(car, world);
    } else {
        assert_non_null(strstr(error.message, "chunks of its blobs"));
        cairn_buffer_free(&car);
    }
    cairn_buffer document = {0};
    cairn_buffer json = {0};
    saving.form = CAIRN_FORM_DOCUMENT;
    assert_ok(cairn_save(host, &saving, &document, NULL, &error), &error);
    assert_ok(cairn_json_from_cbor(bytes_of(&document), &json, &error), &error);
    document.size = 0;
    assert_ok(cairn_json_to_cbor(bytes_of(&json), &document, &error), &error);
    assert_restores(document, world);
    cairn_buffer_free(&json);
}

/* A scrambled layout has gaps, hooks and proxies, as another program's might. */
static void layouts_travel_to_a_world_with_or_without_them(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seeds(96); seed++) {
        fixture types[2];
        fixture_open_random(&types[0], seed, seed % 3);
        fixture_open_random(&types[1], seed, !(seed % 3));
        cairn_world *world = world_of_values(&types[0], seed, 4);
        assert_travels(world, NULL, seed);
        assert_arrives(manifest_of(world, NULL, ~seed), world_for(&types[1]), root_of(world, NULL));
        assert_travels_as_snapshot(world);

        cairn_world *other = world_of_values(&types[1], seed + 2, 4);
        assert_arrives(patch_between(other, world, seed), other, root_of(world, NULL));
        cairn_world_free(world);
        fixture_close(&types[0]);
        fixture_close(&types[1]);
    }
}

/* Gives each line of `edited` the last cell of that line of `exported`. */
static cairn_buffer with_bases_of(cairn_bytes exported, cairn_bytes edited, char separator) {
    cairn_buffer joined = {0};
    cairn_bytes rests[] = {edited, exported};
    while (rests[0].size) {
        for (size_t side = 0; side < 2; side++) {
            const uint8_t *line = rests[side].data;
            size_t size =
                (size_t)((const uint8_t *)memchr(line, '\n', rests[side].size) - line) + 1;
            size_t last = size;
            while (line[last - 1] != (uint8_t)separator) {
                last--;
            }
            cairn_buffer_append(&joined, side ? line + last : line, side ? size - last : last);
            rests[side] = (cairn_bytes){line + size, rests[side].size - size};
        }
    }
    return joined;
}

/* Clearing a component's only cell may just empty it, so no entity is to lose its value. */
static void drop_unmatched(cairn_world *world, cairn_world *other, size_t count) {
    for (char name[] = "e0"; count; count--, name[1]++) {
        if (!cairn_has(other, at_path(other, name), at_path(other, "Value"))) {
            assert_done(world, cairn_remove(world, at_path(world, name), at_path(world, "Value")));
        }
    }
}

static void a_sheet_edits_each_layout_to_any_other_value(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seeds(96); seed++) {
        char separator = ",;\t"[seed % 3];
        fixture type;
        fixture_open_random(&type, seed, seed % 2);
        cairn_world *worlds[] = {world_of_values(&type, seed, 6),
                                 world_of_values(&type, seed + 3, 6)};
        drop_unmatched(worlds[0], worlds[1], 6);
        cairn_buffer sheets[] = {sheet_of(worlds[0], separator), sheet_of(worlds[1], separator)};
        cairn_buffer edited = with_bases_of(bytes_of(&sheets[0]), bytes_of(&sheets[1]), separator);
        assert_ok(try_sheet(worlds[0], bytes_of(&edited), &error), &error);
        assert_same_root(root_of(worlds[0], NULL), root_of(worlds[1], NULL));
        for (size_t i = 0; i < 2; i++) {
            cairn_buffer_free(&sheets[i]);
            cairn_world_free(worlds[i]);
        }
        cairn_buffer_free(&edited);
        fixture_close(&type);
    }
}

int run_round_trips(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenes_keep_their_content_whole_or_selected),
        cmocka_unit_test(an_empty_world_travels),
        cmocka_unit_test(a_patch_makes_every_kind_of_change),
        cmocka_unit_test(a_segment_for_each_root_entity_composes_in_any_order),
        cmocka_unit_test(a_stale_sheet_without_edits_reverts_no_change),
        cmocka_unit_test(layouts_travel_to_a_world_with_or_without_them),
        cmocka_unit_test(a_sheet_edits_each_layout_to_any_other_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
