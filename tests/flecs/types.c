/* Layouts from Flecs's reflection and the reverse, the audit, and the script of types. */
#include "game.h"

#include "cairn/describe.h"
#include "cairn/script.h"
#include "host/stage.h"

#include <stdio.h>
#include <string.h>

static const cairn_layout *layout_of(ecs_world_t *world, ecs_entity_t type) {
    return stage_describe(&(stage){.host = flecs_host(world)}, type).layout;
}

static cairn_status try_save(ecs_world_t *world) {
    cairn_buffer file = {0};
    cairn_status status = cairn_save(flecs_host(world), NULL, &file, NULL, &last_error);
    cairn_buffer_free(&file);
    return status;
}

static void units_and_ranges_are_read_and_enforced(void **state) {
    (void)state;
    ecs_world_t *world = flecs_open(NULL);
    ecs_entity_t tank = ecs_struct(
        world, {.entity = ecs_entity(world, {.name = "Tank"}),
                .members = {{"fuel", ecs_id(ecs_i32_t), .unit = EcsKiloGrams, .range = {0, 50}}}});
    const cairn_member *fuel = layout_of(world, tank)->members;
    assert_string_equal(fuel->unit, "flecs.units.Mass.KiloGrams");
    ecs_entity_t car = ecs_entity(world, {.name = "car"});
    game_set_amount(world, car, tank, 50);
    ok(try_save(world));
    game_set_amount(world, car, tank, 51);
    refused(try_save(world), CAIRN_ERROR_RULE, "fuel");
    ecs_fini(world);
}

typedef struct Money {
    int32_t cents;
} Money;

static int write_money(const ecs_serializer_t *out, const void *value) {
    return out->member(out, "cents") || out->value(out, ecs_id(ecs_i32_t), value);
}

static void *find_cents(void *value, const char *member) {
    return strcmp(member, "cents") == 0 ? value : NULL;
}

static ecs_entity_t describe_money(ecs_world_t *world, bool is_assignable) {
    ECS_COMPONENT(world, Money);
    ecs_entity_t shape = ecs_struct(world, {.members = {{"cents", ecs_id(ecs_i32_t)}}});
    return ecs_opaque(world, {.entity = ecs_id(Money),
                              .type = {.as_type = shape,
                                       .serialize = write_money,
                                       .ensure_member = is_assignable ? find_cents : NULL}});
}

static void an_opaque_type_goes_through_its_callbacks(void **state) {
    (void)state;
    ecs_world_t *worlds[] = {game_open(NULL), game_open(NULL), game_open(NULL)};
    for (size_t i = 0; i < 3; i++) {
        game_set_amount(worlds[i], game_spawn(worlds[i], 0, "ann", 0),
                        describe_money(worlds[i], i < 2), 100 + (int32_t)i);
    }
    assert_travels(worlds[0], worlds[1]);
    assert_int_equal(game_amount(worlds[1], "ann", game_find(worlds[1], "Money")), 100);
    refused(cairn_flecs_audit(worlds[2], NULL, NULL, NULL, &last_error), CAIRN_ERROR_LAYOUT,
            "lacks the callbacks");
    for (size_t i = 0; i < 3; i++) {
        ecs_fini(worlds[i]);
    }
}

CAIRN_ENUM(Mood, u8, Calm, (Angry, 200));
CAIRN_STRUCT((Pilot, "crew.Pilot", .default_value = CAIRN_VALUE(Pilot, {.rank = 3})),
             (string, name), (Mood, mood), (i32, rank), (Numbers, scores));

static ecs_entity_t register_pilot(ecs_world_t *world) {
    cairn_entity type = 0;
    ok(cairn_flecs_register(world, CAIRN_LAYOUT(Pilot), &type, &last_error));
    return type;
}

static void a_type_of_the_macros_is_flecs_reflection_too(void **state) {
    (void)state;
    ecs_world_t *from = game_open(NULL);
    ecs_world_t *to = game_open(NULL);
    (void)register_pilot(from);
    ecs_entity_t pilot = register_pilot(to);
    assert_int_equal(register_pilot(to), pilot);
    assert_int_equal(
        ecs_script_run(from, "", "ann { crew.Pilot: {name: \"Ann\", mood: Angry, scores: [4, 5]} }",
                       NULL),
        0);
    assert_travels(from, to);
    ecs_entity_t clone = ecs_clone(to, 0, game_find(to, "ann"), true);
    ecs_delete(to, game_find(to, "ann"));
    char *json = ecs_ptr_to_json(to, pilot, ecs_get_id(to, clone, pilot));
    assert_string_equal(json,
                        "{\"name\":\"Ann\", \"mood\":\"Angry\", \"rank\":3, \"scores\":[4, 5]}");
    ecs_os_free(json);
    ecs_fini(from);
    ecs_fini(to);
}

/* ---- The first hour ---- */

typedef struct Texture {
    void *handle;
} Texture;

typedef struct Ship {
    int8_t crew;
    int32_t hull;
    int64_t forgotten;
} Ship;

static void list_finding(void *context, const cairn_flecs_finding *finding) {
    char *all = context;
    snprintf(all + strlen(all), 1024 - strlen(all), "%d %zu+%zu %s\n", (int)finding->kind,
             finding->offset, finding->size, finding->text);
}

static void a_component_without_reflection_is_named_unless_excluded(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ECS_COMPONENT(world, Texture);
    ecs_entity_t ann = game_spawn(world, 0, "ann", 1);
    cairn_buffer file = save_of(flecs_host(world));
    cairn_cid root = root_of(flecs_host(world));
    ecs_set(world, ann, Texture, {world});
    refused(try_save(world), CAIRN_ERROR_LAYOUT, "Texture");
    ok(cairn_flecs_exclude(world, ecs_id(Texture), &last_error));
    assert_root(flecs_host(world), root);
    load_into(flecs_host(world), &file, CAIRN_RESTORE_IN_PLACE);
    assert_ptr_equal(ecs_get(world, ann, Texture)->handle, world);
    cairn_buffer_free(&file);
    ecs_fini(world);
}

static void the_audit_lists_all_that_would_be_lost(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ECS_COMPONENT(world, Texture);
    ECS_COMPONENT(world, Money);
    ECS_COMPONENT(world, Ship);
    ecs_struct(world, {.entity = ecs_id(Ship),
                       .members = {{"crew", ecs_id(ecs_i8_t)},
                                   {"hull", ecs_id(ecs_i32_t), .offset = offsetof(Ship, hull)}}});
    ecs_entity_t ann = game_spawn(world, 0, "ann", 1);
    ecs_entity_t bob = game_spawn(world, 0, "bob", 1);
    ecs_add(world, ann, Ship);
    ecs_add(world, bob, Texture);
    ecs_add(world, ecs_new_w_parent(world, bob, "purse"), Money);
    char found[1024] = "";
    refused(cairn_flecs_audit(world, NULL, list_finding, found, &last_error), CAIRN_ERROR_LAYOUT,
            "Texture");
    assert_non_null(strstr(found, "Texture: it has no reflection"));
    assert_non_null(strstr(found, "Money: it has no reflection"));
    assert_non_null(strstr(found, "bob.purse: it has the component Parent"));

    found[0] = '\0';
    cairn_selection selection =
        CAIRN_DESC(cairn_selection, .roots = (const char *[]){"ann"}, .root_count = 1);
    ok(cairn_flecs_audit(world, &selection, list_finding, found, &last_error));
    assert_string_equal(
        found,
        "2 1+3 Ship: bytes 1 to 3, after the member 'crew', are not described, and may be padding\n"
        "1 8+8 Ship: bytes 8 to 15, after the member 'hull', are not described\n");
    ecs_fini(world);
}

static void run_prelude(cairn_world *world, const char *code) {
    ok(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = code), &last_error));
    assert_int_equal(cairn_world_end_prelude(world), CAIRN_OK);
}

static void the_script_of_types_lets_a_scene_run_without_the_program(void **state) {
    (void)state;
    static const char scene[] = "ann { Position: {1, 2}; Red; (Likes, ann); Shared: {3}\n"
                                "  crew.Pilot: {name: \"Ann\", mood: Angry} }\n";
    ecs_world_t *world = game_open(NULL);
    (void)register_pilot(world);
    (void)game_amount_type(world, "Shared", ecs_pair(EcsOnInstantiate, EcsInherit));
    ecs_add_id(world, Likes, EcsExclusive);
    ok(cairn_flecs_set_rules(world, ecs_id(Position), "x", CAIRN_MERGE_LAST_WRITER,
                             CAIRN_SYNC_LATEST_ONLY, &last_error));
    ok(cairn_flecs_end_prelude(world, &last_error));
    assert_int_equal(ecs_script_run(world, "scene", scene, NULL), 0);
    cairn_buffer types = {0};
    ok(cairn_flecs_write_types(world, &types, &last_error));
    assert_null(strstr((const char *)types.data, "ann"));

    cairn_world *tool = NULL;
    ok(cairn_world_new(NULL, &tool, &last_error));
    run_prelude(tool, (const char *)types.data);
    ok(cairn_script_run(tool, &CAIRN_DESC(cairn_script_desc, .code = scene), &last_error));
    assert_root(cairn_world_host(tool), root_of(flecs_host(world)));
    cairn_world_free(tool);
    cairn_buffer_free(&types);
    ecs_fini(world);
}

static void rules_are_set_on_types_and_members(void **state) {
    (void)state;
    ecs_world_t *world = game_open(NULL);
    ecs_entity_t ann = game_spawn(world, 0, "ann", 1);
    ok(cairn_flecs_set_rules(world, ecs_id(Amount), "value", CAIRN_MERGE_COUNTER, CAIRN_SYNC_SYNCED,
                             &last_error));
    assert_int_equal(layout_of(world, ecs_id(Amount))->members->merge, CAIRN_MERGE_COUNTER);
    ok(cairn_flecs_set_rules(world, ecs_id(Amount), "value", CAIRN_MERGE_UNSTATED,
                             CAIRN_SYNC_SYNCED, &last_error));
    assert_int_equal(layout_of(world, ecs_id(Amount))->members->merge, CAIRN_MERGE_UNSTATED);
    refused(cairn_flecs_set_rules(world, ecs_id(Amount), "valve", CAIRN_MERGE_COUNTER,
                                  CAIRN_SYNC_SYNCED, &last_error),
            CAIRN_ERROR_NOT_FOUND, "valve");

    ok(cairn_flecs_set_rules(world, ecs_id(Position), "y", CAIRN_MERGE_UNSTATED,
                             CAIRN_SYNC_EPHEMERAL, &last_error));
    cairn_cid root = root_of(flecs_host(world));
    ecs_set(world, ann, Position, {1, 5});
    assert_root(flecs_host(world), root);
    ecs_fini(world);
}

static void an_old_save_is_migrated_into_the_programs_types(void **state) {
    (void)state;
    static const char rules[] = "Amount: rename count to value";
    cairn_world *old = NULL;
    ok(cairn_world_new(NULL, &old, &last_error));
    run_prelude(old, "struct Amount { count { member: {type: i16} } }");
    ok(cairn_script_run(old, &CAIRN_DESC(cairn_script_desc, .code = "ann { Amount: {7} }"),
                        &last_error));
    cairn_buffer file = save_of(cairn_world_host(old));
    cairn_migrations *migrations = NULL;
    ok(cairn_migrations_new(NULL, &migrations, &last_error));
    ok(cairn_migrations_add(migrations, "rules", rules, strlen(rules), &last_error));
    ecs_world_t *world = game_open(NULL);
    ok(restore_file(flecs_host(world), &file,
                    &CAIRN_DESC(cairn_restore_desc, .migrations = migrations), &last_error));
    assert_int_equal(game_amount(world, "ann", ecs_id(Amount)), 7);
    ecs_fini(world);
    cairn_migrations_free(migrations);
    cairn_buffer_free(&file);
    cairn_world_free(old);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_and_ranges_are_read_and_enforced),
        cmocka_unit_test(an_opaque_type_goes_through_its_callbacks),
        cmocka_unit_test(a_type_of_the_macros_is_flecs_reflection_too),
        cmocka_unit_test(a_component_without_reflection_is_named_unless_excluded),
        cmocka_unit_test(the_audit_lists_all_that_would_be_lost),
        cmocka_unit_test(the_script_of_types_lets_a_scene_run_without_the_program),
        cmocka_unit_test(rules_are_set_on_types_and_members),
        cmocka_unit_test(an_old_save_is_migrated_into_the_programs_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
