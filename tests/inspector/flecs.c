/* The routes on an application's own Flecs world. */
#include "fixture.h"
#include "support/sweep.h"

#include "cairn/flecs.h"

#include <flecs.h>

static const char scene[] = "using flecs.meta\n"
                            "struct Spot {\n x = f32\n y = f32\n}\n"
                            "prefab Boat { Spot: {1, 2} }\n"
                            "harbour {\n tug : Boat {}\n pier { lamp {} }\n}\n";

typedef struct game {
    fixture with;
    ecs_world_t *world;
} game;

static int open_game(void **state) {
    game *self = test_calloc(1, sizeof *self);
    fixture *with = &self->with;
    cairn_error error;
    self->world = ecs_init();
    assert_ok(cairn_flecs_attach(self->world, NULL, &with->host, &error), &error);
    assert_int_equal(ecs_script_run(self->world, "scene", scene, NULL), 0);
    assert_ok(cairn_registry_new(with->host, &with->registry, &error), &error);
    assert_ok(cairn_bus_new(with->host, with->registry, &with->bus, &error), &error);
    assert_ok(cairn_undo_new(with->bus, NULL, &with->undo, &error), &error);
    reopen(with, &CAIRN_DESC(cairn_inspector_desc, .allow_edits = true, .bus = with->bus,
                             .undo = with->undo));
    *state = self;
    return 0;
}

static int close_game(void **state) {
    game *self = *state;
    close_editor(&self->with);
    ecs_fini(self->world);
    test_free(self);
    return 0;
}

static void an_unannounced_write_is_seen(void **state) {
    game *self = *state;
    fixture *with = &self->with;
    ask(with, "diff", "");
    ask(with, "state", "");
    int revision = found_at(with, "revision")->valueint;
    ecs_entity_t tug = ecs_lookup(self->world, "harbour.tug");
    *(float *)ecs_get_mut_id(self->world, tug, ecs_lookup(self->world, "Spot")) = 7;

    ask(with, "state", "");
    assert_true(found_at(with, "revision")->valueint > revision);
    ask(with, "entity?entity=harbour.tug", "");
    expect(with, "parts/component=Spot/value", "{'x': 7, 'y': 2}");
    expect(with, "parts/component=Spot/overrides/base", "'Boat'");
    ask(with, "diff", "");
    expect(with, "changes/0/fields",
           "[{'part': 'Spot', 'member': 'x', 'before': '1', 'after': '7'}]");
}

static void the_views_have_their_answers(void **state) {
    game *self = *state;
    fixture *with = &self->with;
    ask(with, "entities?open=harbour", "");
    expect(with, "entities/name=pier/children", "1");
    expect(with, "entities/name=flecs", NULL);
    ask(with, "query?terms=Spot,!Prefab", "");
    expect(with, "entities/0/path", "'harbour.tug'");
    ask(with, "components", "");
    expect(with, "components/name=Spot/kind", "'struct'");
    ask(with, "scripts", "");

    const ecs_entity_t *made = ecs_bulk_new_w_id(self->world, ecs_lookup(self->world, "Spot"), 100);
    ecs_table_t *table = ecs_get_table(self->world, made[0]);
    ask(with, "storage", "");
    expect(with, "tables/0/rows", "100");
    assert_int_equal(found_at(with, "tables/0/capacity")->valueint, ecs_table_size(table));
}

static void each_edit_is_one_step(void **state) {
    static const char *const edits[] = {"set?entity=harbour.tug&component=Spot&at=[\"y\"]&value=5",
                                        "add?entity=harbour&component=Spot",
                                        "remove?entity=harbour.tug&component=Spot",
                                        "create?parent=harbour&name=buoy",
                                        "rename?entity=harbour.tug&name=towboat",
                                        "move?entity=harbour.tug&parent=harbour.pier",
                                        "delete?entity=harbour"};
    fixture *with = &((game *)*state)->with;
    cairn_cid start = root_of(with);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        ask(with, edits[i], "");
        assert_memory_not_equal(root_of(with).digest, start.digest, sizeof start.digest);
        ask(with, "undo", "");
        assert_root(with, start);
    }
    refused(with, "move?entity=harbour&parent=harbour.pier.lamp", "", 400, "its own ancestor");
    refused(with, "rename?entity=harbour.tug&name=pier", "", 409, "a sibling has the name");
    assert_root(with, start);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_unannounced_write_is_seen, open_game, close_game),
        cmocka_unit_test_setup_teardown(the_views_have_their_answers, open_game, close_game),
        cmocka_unit_test_setup_teardown(each_edit_is_one_step, open_game, close_game)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
