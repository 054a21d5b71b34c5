/* Seeded random worlds, layouts and values come back from their scripts. */
#include "writer/round_trip.h"

#include "schema/generate.h"
#include "snapshot/scene.h"

#include <stdio.h>
#include <stdlib.h>

static void round_trip(cairn_world *world, const cairn_selection *selection) {
    free(written(world, selection));
}

static void round_trip_selections(cairn_world *world, cairn_entity top, cairn_entity tag) {
    cairn_buffer path = {0};
    cairn_error error;
    assert_ok(cairn_path_write(cairn_world_host(world), top, &path, &error), &error);
    const char *root = (const char *)path.data;
    round_trip(world, &CAIRN_DESC(cairn_selection, .roots = &root, .root_count = 1));
    round_trip(world, &CAIRN_DESC(cairn_selection, .tag = tag));
    cairn_buffer_free(&path);
}

static void a_scene_gives_one_text_however_it_was_built(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 5; seed++) {
        uint64_t random = seed;
        cairn_entity entities[SCENE_MAX];
        scene *content = scene_random(&random, 20 + (int)random_below(&random, 100));
        cairn_world *worlds[] = {scene_build(content, &random, entities),
                                 scene_build(content, &random, entities)};
        char *texts[] = {written(worlds[0], NULL), written(worlds[1], NULL)};
        assert_string_equal(texts[0], texts[1]);
        round_trip_selections(worlds[1], entities[SCENE_FIRST_PLAIN], entities[0]);
        for (size_t i = 0; i < 2; i++) {
            free(texts[i]);
            cairn_world_free(worlds[i]);
        }
        free(content);
    }
}

/* ---- Edits among prefabs and traits ---- */

enum {
    PICKS = 14
};

static cairn_entity spawn(cairn_world *world, cairn_entity parent, uint64_t *random) {
    static const char *const names[] = {
        "a",      "b",        "Prefab", "sync", "map", "if",   "_",     "#5", "a.b", "x<y",
        "\"{$q}", "\xc3\xa9", "true",   "l\nm", "Ref", "Null", "flecs", NULL, NULL,  NULL};
    const char *name = names[random_below(random, sizeof names / sizeof *names)];
    cairn_entity entity = 0;
    (void)cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .parent = parent), &entity);
    (void)cairn_entity_rename(world, entity, name);
    return entity;
}

/* The world refuses many of these, such as a cycle of bases, and is then unchanged. */
static void edit(cairn_world *world, cairn_entity *picks, uint64_t *random) {
    static const cairn_entity traits[] = {CAIRN_PREFAB,    CAIRN_PREFAB,    CAIRN_ORDERED_CHILDREN,
                                          CAIRN_EXCLUSIVE, CAIRN_SYMMETRIC, CAIRN_SPARSE};
    static const cairn_entity relationships[] = {CAIRN_IS_A, CAIRN_IS_A, CAIRN_WITH, CAIRN_SLOT_OF};
    cairn_entity *pick = &picks[random_below(random, PICKS)];
    cairn_entity tag = picks[random_below(random, 4)];
    cairn_entity other = picks[random_below(random, PICKS)];
    cairn_entity child = 0;
    (void)cairn_entity_children(world, *pick, &child, 1);
    switch (random_below(random, 12)) {
    case 0:
    case 1:
        (void)cairn_add(world, *pick, traits[random_below(random, 6)]);
        break;
    case 2:
    case 3:
        (void)cairn_add_pair(world, *pick, relationships[random_below(random, 4)], other);
        break;
    case 4:
    case 5:
        (void)cairn_add_pair(world, *pick, tag, random_below(random, 2) ? other : 0);
        break;
    case 6:
        (void)cairn_remove(world, child, random_below(random, 2) ? tag : CAIRN_PREFAB);
        break;
    case 7:
        (void)cairn_set(world, *pick, cairn_lookup(world, "Ref"), &other, sizeof other);
        break;
    case 8:
        (void)cairn_auto_override(world, *pick, (cairn_part){tag, 0});
        break;
    case 9:
        (void)cairn_entity_reorder(world, child, 0);
        break;
    default:
        *pick = spawn(world, other, random);
    }
}

static void whatever_edits_leave_of_instances_and_traits_comes_back(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        uint64_t random = seed;
        cairn_world *world = world_of_script("struct Ref { to = entity }");
        cairn_entity picks[PICKS] = {0};
        for (size_t i = 0; i < PICKS; i++) {
            picks[i] = spawn(world, picks[random_below(&random, PICKS)], &random);
        }
        for (size_t i = 0; i < 60; i++) {
            edit(world, picks, &random);
        }
        round_trip(world, NULL);
        if (seed % 4 == 0) {
            round_trip_selections(world, picks[PICKS - 1], picks[0]);
        }
        cairn_world_free(world);
    }
}

/* ---- Layouts and values ---- */

/* The generator's ids are no entities'. Each such layout becomes a type of its own instead. */
static void give_paths(cairn_arena *arena, const cairn_layout *given, unsigned *count) {
    cairn_layout *layout = (cairn_layout *)given;
    if (!layout || layout->kind < CAIRN_KIND_STRUCT) {
        return;
    }
    if (layout->id.bytes[0]) {
        char path[16];
        (void)snprintf(path, sizeof path, "T%u", (*count)++);
        layout->path = cairn_arena_copy(arena, cairn_text(path));
        layout->id = (cairn_id){{0}};
    }
    for (size_t i = 0; i < layout->member_count; i++) {
        give_paths(arena, layout->members[i].layout, count);
    }
    give_paths(arena, layout->key, count);
    give_paths(arena, layout->element, count);
}

/* The values refer to the lowest handles, which are those of built-in entities. */
static void set_random_values(cairn_world *world, fixture *source, cairn_entity type,
                              uint64_t seed) {
    for (uint64_t i = 0; i < 4; i++) {
        void *value = random_value(source, (seed * 4) + i, 0);
        cairn_entity entity = 0;
        assert_done(world, cairn_entity_new(world, NULL, &entity));
        /* A map may have got one key twice. */
        if (fixture_encode(source, value) == CAIRN_OK) {
            assert_done(world, cairn_set(world, entity, type, value, source->layout.size));
        }
        free_value(source, value);
    }
}

static void every_layout_comes_back_with_its_values(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        fixture source;
        unsigned count = 0;
        fixture_open_random(&source, seed, seed % 2);
        give_paths(&source.arena, &source.layout, &count);
        cairn_layout layout = source.layout;
        layout.path = "Value";
        layout.id = (cairn_id){{0}};
        cairn_world *world = new_world();
        cairn_entity type = 0;
        assert_done(world, cairn_type_register(world, &layout, &type));
        set_random_values(world, &source, type, seed);
        round_trip(world, NULL);
        cairn_world_free(world);
        fixture_close(&source);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scene_gives_one_text_however_it_was_built),
        cmocka_unit_test(whatever_edits_leave_of_instances_and_traits_comes_back),
        cmocka_unit_test(every_layout_comes_back_with_its_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
