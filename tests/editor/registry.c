/* The component registry and its presets. */
#include "fixture.h"
#include "support/sweep.h"

#define COMPONENT(...) (&CAIRN_DESC(cairn_component_desc, __VA_ARGS__))
#define add_component(...) must(cairn_registry_add(registry, COMPONENT(__VA_ARGS__), &error))

static const cairn_layout opaque_layout = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_RUNTIME,
                                           .size = sizeof(aim), .alignment = sizeof(cairn_entity)};

static cairn_status set_seven(void *context, cairn_entity entity, cairn_entity component) {
    return cairn_set(context, entity, component, &(point){7, 0}, sizeof(point));
}

static cairn_status refuse(void *context, cairn_entity entity, cairn_entity component) {
    (void)context;
    (void)entity;
    (void)component;
    return CAIRN_ERROR_RULE;
}

static cairn_status construct_quietly(void *name, cairn_entity entity, cairn_entity component) {
    (void)component;
    (void)cairn_registry_construct(registry, entity, name, NULL);
    return CAIRN_OK;
}

static void save_aim(void *context, const void *value, cairn_value_writer *out) {
    (void)context;
    cairn_write_map(out, NULL);
    cairn_write_entity(out, "at", ((const aim *)value)->target);
    cairn_write_end(out);
}

static void load_aim(void *context, const cairn_value_node *in, void *value) {
    (void)context;
    ((aim *)value)->target = cairn_read_entity(cairn_read_member(in, "at"));
}

static cairn_entity add_opaque_aim(void) {
    cairn_entity type = make_type(opaque_layout, "Opaque", CAIRN_SYNC_SYNCED);
    add_component(.component = type, .serialize = save_aim, .deserialize = load_aim);
    return type;
}

static void entries_are_found_by_index_id_and_name(void **state) {
    (void)state;
    char name[] = "Place";
    add_component(.component = point_type, .name = name, .size = sizeof(point));
    name[0] = 'X';
    const cairn_component *first = cairn_registry_at(registry, 0);
    for (size_t i = 0; i < 100; i++) {
        add_component(.component = make(0, NULL));
    }
    add_component(.component = label_type);

    assert_int_equal(cairn_registry_count(registry), 102);
    assert_ptr_equal(cairn_registry_find(registry, point_type), first);
    assert_ptr_equal(cairn_registry_find_by_name(registry, "Place"), first);
    assert_true(first->serializable);
    assert_int_equal(cairn_registry_find_by_name(registry, "Label")->desc.size, sizeof(label));
    assert_null(cairn_registry_at(registry, 102));
    assert_null(cairn_registry_find(registry, aim_type));
    assert_null(cairn_registry_find_by_name(registry, "Point"));
    assert_null(cairn_registry_find_by_name(registry, NULL));
}

static void bad_entries_are_refused(void **state) {
    (void)state;
    add_component(.component = point_type);
    const struct {
        const cairn_component_desc *desc;
        cairn_status status;
        const char *words;
    } cases[] = {
        {NULL, CAIRN_ERROR_ARGUMENT, "not alive"},
        {COMPONENT(.component = point_type, .name = "Other"), CAIRN_ERROR_EXISTS, "as 'Point'"},
        {COMPONENT(.component = aim_type, .name = "Point"), CAIRN_ERROR_EXISTS, "as 'Point'"},
        {COMPONENT(.component = aim_type, .name = ""), CAIRN_ERROR_ARGUMENT, "needs a name"},
        {COMPONENT(.component = aim_type, .size = 3), CAIRN_ERROR_ARGUMENT, "size is 3 bytes"},
        {COMPONENT(.component = aim_type, .serialize = save_aim), CAIRN_ERROR_ARGUMENT,
         "its layout"}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        must_refuse(cairn_registry_add(registry, cases[i].desc, &error), cases[i].status,
                    cases[i].words);
    }
    assert_int_equal(cairn_registry_count(registry), 1);
}

static void constructing_gives_the_default_or_zeroes(void **state) {
    (void)state;
    add_component(.component = point_type, .set_default = set_seven, .context = world);
    add_component(.component = aim_type);
    cairn_entity ship = make(0, "ship");
    assert_true(cairn_registry_construct(registry, ship, "Point", &error));
    assert_true(cairn_registry_construct(registry, ship, "Aim", &error));
    assert_int_equal(point_of(ship, point_type), 7);
    assert_memory_equal(cairn_get(world, ship, aim_type), &(aim){0}, sizeof(aim));

    assert_false(cairn_registry_construct(registry, ship, "Pont", &error));
    must_refuse(error.status, CAIRN_ERROR_NOT_FOUND, "did you mean 'Point'");
    edit(cairn_entity_delete(world, ship));
    assert_false(cairn_registry_construct(registry, ship, "Point", &error));
    assert_int_equal(error.status, CAIRN_ERROR_ARGUMENT);
}

static void a_preset_is_one_edit_in_which_traits_act(void **state) {
    (void)state;
    spare_calls(true);
    cairn_entity visible = make(0, "Visible");
    cairn_entity prefab = make(0, "kit");
    edit(cairn_add(world, prefab, CAIRN_PREFAB));
    edit(cairn_add_pair(world, point_type, CAIRN_WITH, visible));
    add_component(.component = point_type, .set_default = set_seven, .context = world);
    add_component(.component = label_type);
    must(cairn_preset_add(registry, "Sign", (const char *[]){"Point", "Label"}, 2, &error));
    assert_int_equal(cairn_preset_count(registry), 1);
    assert_string_equal(cairn_preset_name(registry, 0), "Sign");
    assert_null(cairn_preset_name(registry, 1));

    start_history(0);
    cairn_entity sign = 0;
    must(cairn_preset_spawn(registry, "Sign", prefab, "sign", &sign, &error));
    assert_int_equal(cairn_lookup(world, "kit.sign"), sign);
    assert_int_equal(point_of(sign, point_type), 7);
    assert_true(cairn_has(world, sign, label_type));
    assert_true(cairn_has(world, sign, visible));
    assert_true(cairn_has(world, sign, CAIRN_PREFAB));
    assert_int_equal(cairn_undo_count(stack), 1);
    spare_calls(false);
}

static void a_preset_that_fails_leaves_nothing(void **state) {
    (void)state;
    char inner[] = "Label";
    add_component(.component = point_type, .set_default = set_seven, .context = world);
    add_component(.component = label_type, .set_default = refuse);
    add_component(.component = aim_type, .set_default = construct_quietly, .context = inner);
    must(cairn_preset_add(registry, "Sign", (const char *[]){"Point", "Label"}, 2, &error));
    must(cairn_preset_add(registry, "Gun", (const char *[]){"Aim"}, 1, &error));
    must_refuse(cairn_preset_add(registry, "Gun", NULL, 0, &error), CAIRN_ERROR_EXISTS, "'Gun'");
    must_refuse(cairn_preset_add(registry, "Odd", (const char *[]){"None"}, 1, &error),
                CAIRN_ERROR_NOT_FOUND, "'None'");
    make(0, "taken");
    cairn_cid before = root();

    must_refuse(cairn_preset_spawn(registry, "Sign", 0, "sign", NULL, &error), CAIRN_ERROR_RULE,
                "component Label");
    must_refuse(cairn_preset_spawn(registry, "Gun", 0, NULL, NULL, &error), CAIRN_ERROR_RULE,
                "another component");
    must_refuse(cairn_preset_spawn(registry, "Gun", 0, "taken", NULL, &error), CAIRN_ERROR_EXISTS,
                "taken");
    must_refuse(cairn_preset_spawn(registry, "Odd", 0, NULL, NULL, &error), CAIRN_ERROR_NOT_FOUND,
                "no preset");
    assert_root(before);
}

static void what_is_not_serializable_is_in_no_root(void **state) {
    (void)state;
    cairn_entity tag = make(0, "Selected");
    cairn_entity opaque = make_type(opaque_layout, "Opaque", CAIRN_SYNC_SYNCED);
    add_component(.component = point_type, .not_serializable = true);
    add_component(.component = tag, .not_serializable = true);
    add_component(.component = opaque);
    cairn_entity ship = make(0, "ship");
    cairn_cid before = root();
    for (size_t i = 0; i < cairn_registry_count(registry); i++) {
        const cairn_component *component = cairn_registry_at(registry, i);
        assert_false(component->serializable);
        assert_true(cairn_registry_construct(registry, ship, component->desc.name, &error));
    }
    assert_root(before);
}

static void callbacks_carry_a_type_through_each_form(void **state) {
    for (cairn_form form = CAIRN_FORM_CAR; form <= CAIRN_FORM_DOCUMENT; form++) {
        cairn_entity type = add_opaque_aim();
        edit(cairn_set(world, make(0, "gun"), type, &(aim){make(0, "foe")}, sizeof(aim)));
        cairn_buffer file = {0};
        cairn_cid saved;
        must(cairn_save(host, &CAIRN_DESC(cairn_save_desc, .form = form), &file, &saved, &error));
        close_editor(state);
        open_bus(state);

        type = add_opaque_aim();
        cairn_snapshot *snapshot = NULL;
        must(cairn_snapshot_open((cairn_bytes){file.data, file.size}, NULL, &snapshot, &error));
        must(cairn_restore(host, snapshot, NULL, &error));
        assert_memory_equal(cairn_get(world, cairn_lookup(world, "gun"), type),
                            &(aim){cairn_lookup(world, "foe")}, sizeof(aim));
        assert_root(saved);
        cairn_snapshot_free(snapshot);
        cairn_buffer_free(&file);
        close_editor(state);
        open_bus(state);
    }
}

static void undo_goes_through_callbacks(void **state) {
    (void)state;
    cairn_entity type = add_opaque_aim();
    cairn_entity gun = make(0, "gun");
    cairn_entity foe = make(0, "foe");
    edit(cairn_set(world, gun, type, &(aim){foe}, sizeof(aim)));
    edit(cairn_set(world, gun, type, &(aim){gun}, sizeof(aim)));
    edit(cairn_entity_delete(world, type));
    undo();
    undo();
    assert_memory_equal(cairn_get(world, gun, type), &(aim){foe}, sizeof(aim));
}

static void changing_how_a_type_is_saved_empties_the_history(void **state) {
    (void)state;
    set_point(make(0, "ship"), point_type, 1);
    add_component(.component = label_type);
    assert_int_equal(cairn_undo_count(stack), 2);

    begin_group(NULL);
    must_refuse(cairn_registry_add(
                    registry, COMPONENT(.component = aim_type, .not_serializable = true), &error),
                CAIRN_ERROR_STATE, "while a group is open");
    end_group();
    add_component(.component = point_type, .not_serializable = true);
    must_refuse(cairn_undo(stack, &error), CAIRN_ERROR_STATE, "nothing to undo");
}

int run_registry_tests(void) {
    const struct CMUnitTest tests[] = {
        bus_test(entries_are_found_by_index_id_and_name),
        bus_test(bad_entries_are_refused),
        bus_test(constructing_gives_the_default_or_zeroes),
        bus_test(a_preset_is_one_edit_in_which_traits_act),
        bus_test(a_preset_that_fails_leaves_nothing),
        bus_test(what_is_not_serializable_is_in_no_root),
        bus_test(callbacks_carry_a_type_through_each_form),
        editor_test(undo_goes_through_callbacks),
        editor_test(changing_how_a_type_is_saved_empties_the_history)};
    return cmocka_run_group_tests_name("registry", tests, NULL, NULL);
}
