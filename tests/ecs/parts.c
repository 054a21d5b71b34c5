/* Values, traits and prefabs. What is expected of the last two is what Flecs 4.1 does. */
#include "ecs/fixture.h"

#include "host/identity.h"

static cairn_entity make_with_trait(const char *name, cairn_entity trait, cairn_entity target) {
    cairn_entity entity = make(0, name);
    must(cairn_add_pair(world, entity, trait, target));
    return entity;
}

static void a_value_may_come_from_the_world_itself(void **state) {
    (void)state;
    cairn_entity first = make(0, NULL);
    set_point(first, 5);
    set_label(first, "hello");
    must(cairn_set(world, first, label_type, cairn_get(world, first, label_type), sizeof(label)));
    for (int i = 0; i < 100; i++) {
        cairn_entity next = make(0, NULL);
        must(
            cairn_set(world, next, label_type, cairn_get(world, first, label_type), sizeof(label)));
        must(
            cairn_set(world, next, point_type, cairn_get(world, first, point_type), sizeof(point)));
        assert_int_equal(point_of(next), 5);
        assert_string_equal(label_of(next), "hello");
        assert_ptr_not_equal(label_of(next), label_of(first));
    }
}

static void a_value_that_does_not_fit_is_refused(void **state) {
    (void)state;
    cairn_entity ship = make(0, "ship");
    point value = {0};
    must_refuse(cairn_set(world, ship, point_type, &value, 4), CAIRN_ERROR_ARGUMENT,
                "entity ship, component Point");
    must_refuse(cairn_set(world, ship, point_type, NULL, 8), CAIRN_ERROR_ARGUMENT, "NULL");
    must_refuse(cairn_set(world, ship, CAIRN_DISABLED, &value, 0), CAIRN_ERROR_ARGUMENT, "no type");
    assert_false(cairn_has(world, ship, point_type));
}

static void a_pair_has_the_type_of_its_relationship_or_else_its_target(void **state) {
    (void)state;
    cairn_entity plain = make(0, "Plain");
    cairn_entity tagging = make_with_trait("Tagging", CAIRN_PAIR_IS_TAG, 0);
    assert_int_equal(cairn_part_type(world, (cairn_part){point_type, label_type}), point_type);
    assert_int_equal(cairn_part_type(world, (cairn_part){plain, label_type}), label_type);
    assert_int_equal(cairn_part_type(world, (cairn_part){plain, tagging}), 0);
    assert_int_equal(cairn_part_type(world, (cairn_part){tagging, point_type}), 0);
    assert_int_equal(cairn_part_type(world, (cairn_part){CAIRN_WITH, point_type}), 0);

    must(cairn_add_pair(world, tagging, plain, point_type));
    must(cairn_remove_pair(world, tagging, plain, point_type));
    must(cairn_add(world, plain, CAIRN_PAIR_IS_TAG));
    assert_int_equal(cairn_part_type(world, (cairn_part){plain, point_type}), 0);
}

static void an_exclusive_symmetric_pair_frees_both_old_partners(void **state) {
    (void)state;
    cairn_entity married = make_with_trait("Married", CAIRN_EXCLUSIVE, 0);
    must(cairn_add(world, married, CAIRN_SYMMETRIC));
    cairn_entity b = make(0, "b");
    cairn_entity a = make_with_trait("a", married, b);
    cairn_entity d = make(0, "d");
    cairn_entity c = make_with_trait("c", married, d);
    assert_true(owns(b, married, a));
    must(cairn_add_pair(world, a, married, c));
    assert_true(owns(a, married, c) && owns(c, married, a));
    assert_false(owns(a, married, b) || owns(b, married, a));
    assert_false(owns(c, married, d) || owns(d, married, c));
    must(cairn_remove_pair(world, c, married, a));
    assert_false(owns(a, married, c));
}

static void a_symmetric_pair_reaches_back_to_instances_but_not_prefabs(void **state) {
    (void)state;
    cairn_entity knows = make_with_trait("Knows", CAIRN_SYMMETRIC, 0);
    cairn_entity bob = make(0, "bob");
    cairn_entity prefab = make_prefab("Friend");
    must(cairn_add_pair(world, prefab, knows, bob));
    assert_false(owns(bob, knows, prefab));
    cairn_entity instance = make_instance("friend", prefab);
    assert_true(owns(bob, knows, instance));
}

static void with_follows_chains_and_cycles(void **state) {
    (void)state;
    cairn_entity a = make_with_trait("A", CAIRN_WITH, point_type);
    cairn_entity b = make_with_trait("B", CAIRN_WITH, a);
    must(cairn_add_pair(world, a, CAIRN_WITH, b));
    cairn_entity tagged = make_with_trait("tagged", b, 0);
    assert_true(owns(tagged, a, 0));
    assert_int_equal(point_of(tagged), 0);
    cairn_entity related = make_with_trait("related", b, tagged);
    assert_true(owns(related, a, tagged) && owns(related, point_type, tagged));
    assert_false(owns(related, a, 0));
}

static void on_instantiate_decides_what_an_instance_owns(void **state) {
    (void)state;
    must(cairn_add_pair(world, label_type, CAIRN_ON_INSTANTIATE, CAIRN_INHERIT));
    cairn_entity secret = make_with_trait("Secret", CAIRN_ON_INSTANTIATE, CAIRN_DONT_INHERIT);
    cairn_entity base = make_prefab("Base");
    set_point(base, 1);
    set_label(base, "old");
    must(cairn_add(world, base, secret));
    cairn_entity instance = make_instance("instance", base);
    set_point(base, 2);
    set_label(base, "new");
    assert_int_equal(point_of(instance), 1);
    assert_string_equal(label_of(instance), "new");
    assert_false(owns(instance, label_type, 0));
    assert_false(cairn_has(world, instance, secret) || cairn_has(world, instance, CAIRN_PREFAB));

    must(cairn_add(world, instance, label_type));
    must(cairn_auto_override(world, base, (cairn_part){label_type, 0}));
    cairn_entity later = make_instance("later", base);
    set_label(base, "newest");
    assert_string_equal(label_of(instance), "new");
    assert_string_equal(label_of(later), "new");
}

static void an_instance_keeps_what_it_has(void **state) {
    (void)state;
    cairn_entity lives = make_with_trait("Lives", CAIRN_EXCLUSIVE, 0);
    cairn_entity base = make_prefab("Base");
    set_point(base, 1);
    must(cairn_add_pair(world, base, lives, make(0, "hill")));
    set_label(make(base, "door"), "oak");
    cairn_entity own = make_with_trait("own", lives, make(0, "lake"));
    set_point(own, 2);
    cairn_entity door = make(own, "door");
    must(cairn_add_pair(world, own, CAIRN_IS_A, base));
    assert_int_equal(point_of(own), 2);
    assert_true(owns(own, lives, find("lake")) && !owns(own, lives, find("hill")));
    assert_string_equal(label_of(door), "oak");
}

static void inherited_values_come_breadth_first_in_order_of_ids(void **state) {
    (void)state;
    must(cairn_add_pair(world, point_type, CAIRN_ON_INSTANTIATE, CAIRN_INHERIT));
    cairn_entity far = make_prefab("Far");
    cairn_entity left = make_instance("Left", far);
    cairn_entity right = make_instance("Right", far);
    cairn_entity both = make_instance("both", right);
    must(cairn_add_pair(world, both, CAIRN_IS_A, left));
    set_point(far, 1);
    assert_int_equal(point_of(both), 1);
    set_point(right, 3);
    assert_int_equal(point_of(both), 3);
    set_point(left, 2);
    assert_int_equal(point_of(both), 2);
    must(cairn_entity_set_id(world, left, &(cairn_id){{0xff}}));
    assert_int_equal(point_of(both), 3);
    assert_true(cairn_has_pair(world, both, CAIRN_IS_A, far));
}

static cairn_status keep_last(void *context, cairn_creation made) {
    *(cairn_creation *)context = made;
    return CAIRN_OK;
}

static void children_are_copied_in_order_with_derived_ids(void **state) {
    (void)state;
    cairn_entity wheel = make_prefab("Wheel");
    set_point(make(wheel, "hub"), 4);
    cairn_entity cart = make_prefab("Cart");
    must(cairn_add_pair(world, make(cart, "z"), CAIRN_IS_A, wheel));
    cairn_entity unnamed = make(cart, NULL);

    must(cairn_world_begin(world));
    cairn_entity instance = make_instance("cart", cart);
    cairn_creation last = {0};
    must(cairn_world_visit_created(world, keep_last, &last));
    cairn_world_end(world, true);

    cairn_entity children[2];
    assert_int_equal(cairn_entity_children(world, instance, children, 2), 2);
    assert_int_equal(children[0], find("cart.z"));
    assert_true(last.entity == children[1] && last.prefab_child == unnamed);
    assert_true(owns(children[0], CAIRN_IS_A, wheel) && !owns(children[0], CAIRN_PREFAB, 0));
    assert_int_equal(point_of(find("cart.z.hub")), 4);

    cairn_id parent = cairn_entity_id(world, instance);
    cairn_id source = cairn_entity_id(world, unnamed);
    cairn_id expected[] = {cairn_id_derive(&parent, cairn_text("z"), 0),
                           cairn_id_derive_from(cairn_sha256_select(), &parent,
                                                CAIRN_ID_FROM_PREFAB,
                                                cairn_bytes_at(&source, sizeof source), 0)};
    cairn_id got[] = {cairn_entity_id(world, children[0]), cairn_entity_id(world, children[1])};
    assert_memory_equal(got, expected, sizeof got);
}

static void slots_lead_to_copies_through_variants_and_nesting(void **state) {
    (void)state;
    cairn_entity ship = make_prefab("Ship");
    cairn_entity wheel = make(make(ship, "Helm"), "Wheel");
    must(cairn_add_pair(world, wheel, CAIRN_SLOT_OF, ship));
    cairn_entity gull = make_instance("gull", ship);
    assert_true(owns(gull, wheel, find("gull.Helm.Wheel")));
    assert_false(owns(find("gull.Helm.Wheel"), CAIRN_SLOT_OF, ship));

    cairn_entity sloop = make_prefab("Sloop");
    must(cairn_add_pair(world, sloop, CAIRN_IS_A, ship));
    assert_true(owns(find("Sloop.Helm.Wheel"), CAIRN_SLOT_OF, ship));
    cairn_entity tern = make_instance("tern", sloop);
    assert_true(owns(tern, wheel, find("tern.Helm.Wheel")));

    must(cairn_add_pair(world, make(make_prefab("Fleet"), "lead"), CAIRN_IS_A, ship));
    make_instance("fleet", find("Fleet"));
    assert_true(owns(find("fleet.lead"), wheel, find("fleet.lead.Helm.Wheel")));

    must(cairn_add_pair(world, gull, wheel, tern));
    assert_false(owns(gull, wheel, find("gull.Helm.Wheel")));
}

static void cycles_and_endless_chains_of_bases_are_refused(void **state) {
    (void)state;
    cairn_entity first = make_prefab("First");
    cairn_entity last = first;
    for (int i = 0; i < CAIRN_MAX_BASES; i++) {
        last = make_instance(NULL, last);
    }
    cairn_entity child = make(first, "child");
    uint64_t before = fingerprint();
    must_refuse(cairn_add_pair(world, first, CAIRN_IS_A, first), CAIRN_ERROR_ARGUMENT, "cycle");
    must_refuse(cairn_add_pair(world, first, CAIRN_IS_A, last), CAIRN_ERROR_ARGUMENT, "cycle");
    must_refuse(cairn_add_pair(world, child, CAIRN_IS_A, first), CAIRN_ERROR_ARGUMENT, "cycle");
    must_refuse(cairn_add_pair(world, point_type, CAIRN_IS_A, last), CAIRN_ERROR_LIMIT, "bases");
    assert_int_equal(fingerprint(), before);
}

static cairn_status number_points(void *context, const cairn_batch *batch) {
    assert_int_equal(batch->column_count, 2);
    assert_null(batch->columns[0].values);
    for (size_t i = 0; i < batch->count; i++) {
        int32_t x = ++*(int32_t *)context;
        ((point *)batch->columns[1].values)[i] = (point){x, -x};
    }
    return CAIRN_OK;
}

static void the_host_writes_literally(void **state) {
    (void)state;
    const cairn_host *host = cairn_world_host(world);
    cairn_entity base = make_prefab("Base");
    make(base, "child");
    cairn_entity_info infos[] = {{.id = {{1}}, .name = "a"}, {.id = {{2}}}, {.id = {{3}}}};
    cairn_entity made[3];
    cairn_column columns[] = {{.part = {CAIRN_IS_A, base}},
                              {.part = {point_type, 0}, .type = point_type}};
    int32_t count = 0;
    must(host->begin(world, NULL));
    must(host->create(world, infos, 3, made, NULL));
    set_label(made[1], "in another table");
    must(host->write(world, made, 3, columns, 2, number_points, &count, NULL));
    host->end(world, true);
    for (int32_t i = 0; i < 3; i++) {
        assert_int_equal(point_of(made[i]), i + 1);
        assert_int_equal(cairn_entity_children(world, made[i], NULL, 0), 0);
    }
}

static void the_host_puts_children_last_in_the_order_given(void **state) {
    (void)state;
    const cairn_host *host = cairn_world_host(world);
    cairn_entity parent = make(0, "parent");
    cairn_entity made[3];
    for (size_t i = 0; i < 3; i++) {
        made[i] = make(parent, NULL);
    }
    must(host->begin(world, NULL));
    must(host->reorder(world, parent, made + 1, 2, NULL));
    must(host->reorder(world, parent, made, 2, NULL));
    must_refuse(host->reorder(world, 0, made + 1, 1, NULL), CAIRN_ERROR_ARGUMENT, "not a child");
    host->end(world, true);
    cairn_entity expected[] = {made[2], made[0], made[1]};
    cairn_entity_children(world, parent, made, 3);
    assert_memory_equal(made, expected, sizeof made);
}

static cairn_status write_column(cairn_entity entity, cairn_column column) {
    must(cairn_world_begin(world));
    cairn_status status =
        cairn_world_host(world)->write(world, &entity, 1, &column, 1, NULL, NULL, NULL);
    cairn_world_end(world, status == CAIRN_OK);
    return status;
}

static void the_host_takes_a_pair_with_the_type_given_unless_it_has_another(void **state) {
    (void)state;
    cairn_entity a = make(0, "a");
    cairn_part pair = {point_type, label_type};
    must(write_column(a, (cairn_column){.part = pair, .type = label_type}));
    assert_int_equal(cairn_part_type(world, pair), label_type);
    cairn_entity b = make_instance("b", a);
    must_refuse(write_column(b, (cairn_column){.part = pair}), CAIRN_ERROR_LAYOUT, "in use");
    must_refuse(write_column(b, (cairn_column){.part = {point_type, 0}}), CAIRN_ERROR_LAYOUT,
                "cannot be a tag");
    must_refuse(write_column(a, (cairn_column){.part = {CAIRN_IS_A, b}}), CAIRN_ERROR_ARGUMENT,
                "cycle");
    must(cairn_entity_delete(world, a));
    must(cairn_remove_pair(world, b, point_type, label_type));
    must(write_column(b, (cairn_column){.part = pair}));
    assert_int_equal(cairn_part_type(world, pair), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(a_value_may_come_from_the_world_itself),
        world_test(a_value_that_does_not_fit_is_refused),
        world_test(a_pair_has_the_type_of_its_relationship_or_else_its_target),
        world_test(an_exclusive_symmetric_pair_frees_both_old_partners),
        world_test(a_symmetric_pair_reaches_back_to_instances_but_not_prefabs),
        world_test(with_follows_chains_and_cycles),
        world_test(on_instantiate_decides_what_an_instance_owns),
        world_test(an_instance_keeps_what_it_has),
        world_test(inherited_values_come_breadth_first_in_order_of_ids),
        world_test(children_are_copied_in_order_with_derived_ids),
        world_test(slots_lead_to_copies_through_variants_and_nesting),
        world_test(cycles_and_endless_chains_of_bases_are_refused),
        world_test(the_host_writes_literally),
        world_test(the_host_puts_children_last_in_the_order_given),
        world_test(the_host_takes_a_pair_with_the_type_given_unless_it_has_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
