/* Types that C declares: verdicts, logical rules, functions, living worlds, failed allocations. */
#include "fixture.h"
#include "support/sweep.h"

#include <stdio.h>
#include <string.h>

/* ---- Verdicts ---- */

static void note_difference(void *context, const cairn_layout_difference *difference) {
    char *text = context;
    size_t size = strlen(text);
    (void)snprintf(text + size, 256 - size, "%s: %s; ", difference->member, difference->reason);
}

static void judge(cairn_member before, cairn_member after, cairn_verdict expected,
                  const char *reasons) {
    cairn_layout old = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRUCT, .members = &before,
                        .member_count = 1};
    cairn_layout now = old;
    now.members = &after;
    before.name = before.name ? before.name : "m";
    after.name = after.name ? after.name : "m";
    char text[256] = "";
    cairn_compare_desc desc =
        CAIRN_DESC(cairn_compare_desc, .on_difference = note_difference, .context = text);
    cairn_verdict verdict;
    cairn_error error;
    assert_ok(cairn_layout_compare(&old, &now, &desc, &verdict, &error), &error);
    assert_string_equal(text, reasons);
    assert_int_equal(verdict, expected);
}

#define OF(name) .kind = CAIRN_KIND_##name
#define M(...) ((cairn_member){__VA_ARGS__})

static void each_change_has_its_verdict_and_reason(void **state) {
    (void)state;
    const cairn_verdict safe = CAIRN_VERDICT_SAFE;
    const cairn_verdict check = CAIRN_VERDICT_NEEDS_CHECK;
    const cairn_verdict migrate = CAIRN_VERDICT_NEEDS_MIGRATION;
    judge(M(OF(U8)), M(OF(U8)), CAIRN_VERDICT_SAME, "");
    judge(M(OF(U32)), M(OF(I64)), safe, "m: widened from u32 to i64; ");
    judge(M(OF(I16)), M(OF(F32)), safe, "m: widened from i16 to f32; ");
    judge(M(OF(I8)), M(OF(U64)), check, "m: narrowed from i8 to u64; ");
    judge(M(OF(F16)), M(OF(BF16)), check, "m: narrowed from f16 to bf16; ");
    judge(M(OF(I32)), M(OF(F32)), migrate, "m: changed from i32 to f32; ");
    judge(M(OF(I8), .count = 2), M(OF(I16), .count = 1), check,
          "m: the array shrank from 2 to 1; m[]: widened from i8 to i16; ");
    judge(M(OF(I8), .max = CAIRN_BOUND(5)), M(OF(I8), .max = CAIRN_BOUND(6)), safe,
          "m: max changed from 5 to 6; ");
    judge(M(OF(F32)), M(OF(F32), .min = CAIRN_BOUND(0.5)), check,
          "m: min tightened from none to 0.5; ");
    judge(M(OF(U8)), M(OF(I16), .min = CAIRN_BOUND(0)), safe,
          "m: widened from u8 to i16; m: min changed from none to 0; ");
    judge(M(OF(U8)), M(OF(U8), .non_zero = true), check, "m: must now be non-zero; ");
    judge(M(OF(U8), .catalogue = "items"), M(OF(U8)), safe,
          "m: need no longer pass the catalogue 'items'; ");
    judge(M(OF(U8)), M(OF(U8), .validator.name = "even"), check,
          "m: must now pass the validator 'even'; ");
    judge(M(OF(U8)), M(OF(U8), .unit = "kg"), safe, "m: the unit changed from none to kg; ");
    judge(M(OF(U8), .unit = "g"), M(OF(U8), .unit = "kg"), migrate,
          "m: the unit changed from g to kg; ");
    judge(M(OF(U8)), M(OF(U8), .merge = CAIRN_MERGE_COUNTER), safe, "m: the merge rule changed; ");
    judge(M(OF(U8)), M(OF(U8), .sync = CAIRN_SYNC_EPHEMERAL), migrate, "m: no longer saved; ");
    judge(M(OF(U8), .sync = CAIRN_SYNC_EPHEMERAL), M(OF(U8), .name = "n", .non_zero = true), check,
          "m: removed, but it was never saved; n: added with no default, and zero may break a "
          "rule; ");
}

/* ---- Restoring ---- */

CAIRN_UNION((OldShape, "Shape"), u8, (f32, round), (i8, box), (string, mesh));
CAIRN_STRUCT((OldInner, NULL), (i32, a));
CAIRN_STRUCT((OldUnit, "Unit"), (i32, mass, .unit = "g"), (entity, target), (OldShape, shape),
             (OldInner, inner));

CAIRN_UNION(Shape, u8, (i32, box), (f64, circle));
CAIRN_OPTION_OF((MaybeEntity, NULL), entity);
CAIRN_STRUCT((Inner, NULL), (i32, b));
CAIRN_STRUCT((Unit, "Unit", .default_value = CAIRN_VALUE(Unit, {.level = 7})),
             (f32, mass, .unit = "kg", .max = CAIRN_BOUND(10)), (MaybeEntity, target),
             (Shape, shape), (Inner, inner), (u8, level));

static const char unit_rules[] =
    "Shape: rename round to circle\nShape: drop mesh\nUnit.inner: rename a to b\n"
    "Unit: scale mass by 1/1000 from g to kg\n"
    "Unit: convert target from entity to option\n";

static cairn_status carry_units(int32_t grams, const char *text, cairn_error *error) {
    cairn_world *old = world_of("", "a {}\nb {}", NULL);
    cairn_world *world = world_of("", "", NULL);
    cairn_entity b = cairn_lookup(old, "b");
    assert_ok(CAIRN_SET(old, cairn_lookup(old, "a"), OldUnit,
                        {grams, b, {OldShape_round, .round = 0.5F}, {4}}),
              cairn_world_error(old));
    assert_ok(CAIRN_SET(old, b, OldUnit, {.shape = {OldShape_mesh, .mesh = "rock"}}),
              cairn_world_error(old));
    assert_true(CAIRN_TYPE(world, Unit));
    rule_set rules;
    rule_set_open(&rules, text, CAIRN_UNKNOWN_KEEP);
    cairn_status status = carry_over(old, world, rules.migrations, error);
    if (status == CAIRN_OK) {
        const Unit *first = CAIRN_GET(world, cairn_lookup(world, "a"), Unit);
        const Unit *second = CAIRN_GET(world, cairn_lookup(world, "b"), Unit);
        assert_true(first->mass == 1.5F && first->level == 7 && first->inner.b == 4);
        assert_true(first->target.present && first->target.value == cairn_lookup(world, "b"));
        assert_true(first->shape.tag == Shape_circle && first->shape.circle == 0.5);
        assert_true(!second->target.present && second->shape.tag == Shape_box);
        assert_string_equal(rules.dropped, "Shape.mesh 1; ");
    }
    cairn_migrations_free(rules.migrations);
    cairn_world_free(world);
    cairn_world_free(old);
    return status;
}

static void unions_options_units_and_defaults_are_migrated(void **state) {
    (void)state;
    spare_calls(true);
    cairn_error error;
    assert_ok(carry_units(1500, unit_rules, &error), &error);
    assert_refused(carry_units(1500, "", &error), &error, CAIRN_ERROR_LAYOUT,
                   "`Unit: scale mass by FACTOR from g to kg`");
    assert_refused(carry_units(11000, unit_rules, &error), &error, CAIRN_ERROR_RULE,
                   "entity a, component Unit, member mass");
    spare_calls(false);
}

CAIRN_STRUCT((OldPoint, "Point", .default_value = CAIRN_VALUE(OldPoint, {1})), (i8, x));
CAIRN_STRUCT((OldMod, "Mod", .default_value = CAIRN_VALUE(OldMod, {{2}, 3})), (OldPoint, at),
             (u8, n));
CAIRN_STRUCT((Point, "Point", .default_value = CAIRN_VALUE(Point, {1, 5})), (i32, x), (i32, y));
CAIRN_STRUCT((Mod, "Mod", .default_value = CAIRN_VALUE(Mod, {{2, 5}, 3})), (Point, at), (u8, n));

static void the_default_of_a_kept_type_follows_the_types_in_it(void **state) {
    (void)state;
    cairn_world *worlds[] = {world_of("", "a {}", NULL), world_of("", "", NULL),
                             world_of("", "a {}", NULL)};
    cairn_error error;
    assert_int_equal(CAIRN_SET(worlds[0], cairn_lookup(worlds[0], "a"), OldMod, {{8}, 9}),
                     CAIRN_OK);
    assert_int_equal(CAIRN_SET(worlds[2], cairn_lookup(worlds[2], "a"), Mod, {{8, 5}, 9}),
                     CAIRN_OK);
    assert_true(CAIRN_TYPE(worlds[1], Point));
    assert_ok(carry_over(worlds[0], worlds[1], NULL, &error), &error);
    assert_same_root(worlds[1], root_of(worlds[2]));
    for (size_t i = 0; i < 3; i++) {
        cairn_world_free(worlds[i]);
    }
}

CAIRN_STRUCT((OldMap, "Map"), (blob, heights), (u8, side));
CAIRN_STRUCT(Map, (u32, side), (blob, heights), (blob, normals));

static void a_blob_keeps_its_link(void **state) {
    (void)state;
    cairn_world *old = world_of("", "a {}", NULL);
    cairn_world *world = world_of("", "", NULL);
    cairn_blob blob = {cairn_cid_of(CAIRN_CODEC_DAG_CBOR, (cairn_bytes){0})};
    cairn_error error;
    assert_int_equal(CAIRN_SET(old, cairn_lookup(old, "a"), OldMap, {blob, 9}), CAIRN_OK);
    assert_true(CAIRN_TYPE(world, Map));
    assert_ok(carry_over(old, world, NULL, &error), &error);
    const Map *map = CAIRN_GET(world, cairn_lookup(world, "a"), Map);
    assert_memory_equal(&map->heights, &blob, sizeof blob);
    assert_true(map->side == 9 && !map->normals.chunks.codec);
    cairn_world_free(world);
    cairn_world_free(old);
}

/* ---- Functions ---- */

static void make_span(void *context, const cairn_value_node *in, cairn_value_writer *out) {
    (void)context;
    int64_t length = cairn_read_signed(cairn_read_member(in, "end"), 0) -
                     cairn_read_signed(cairn_read_member(in, "start"), 0);
    if (length < 0) {
        cairn_read_fail(cairn_read_member(in, "end"), "it ends before it starts");
    }
    cairn_write_map(out, NULL);
    cairn_write_signed(out, "length", length);
    cairn_write_list(out, "owners");
    cairn_write_entity(out, NULL, cairn_read_entity(cairn_read_member(in, "owner")));
    cairn_write_end(out);
    cairn_write_end(out);
}

static void make_level(void *context, const cairn_value_node *in, cairn_value_writer *out) {
    (void)context;
    cairn_write_map(out, NULL);
    cairn_write_unsigned(out, "letters", strlen(cairn_read_text(in, "")));
    cairn_write_end(out);
}

static const char old_types[] =
    "enum Rank { Private, Major }\nenum Hue(Grey)\nFoe {}\nstruct Junk(n: i32)\n"
    "struct Span(start: i32, end: i32, owner: entity, name: string, rank: Rank)\n";
static const char new_types[] =
    "struct Level(letters: u8)\nenum Tint(Gray)\nEnemy {}\nvector Owners(entity)\n"
    "struct Label(name: string)\n"
    "struct Range(start: i64, size: f32, owners: Owners, rank: Level)\n";
static const char old_scene[] =
    "b { Junk: {1} }\nprefab p { auto_override | Span }\n"
    "a {\nFoe\n(Hue, Grey)\n(Foe, b)\nSpan: {2, 5, b, \"x\", Major}\n}\n"
    "c { (Span, b): {1, 1, a, \"y\", Private} }";
static const char new_scene[] =
    "b {}\nprefab p {\nauto_override | Range\nauto_override | Label\n}\n"
    "a {\nEnemy\n(Tint, Gray)\n(Enemy, b)\nRange: {2, 3, [b], {5}}\nLabel: {\"x\"}\n}\n"
    "c {\n(Range, b): {1, 0, [a], {7}}\n(Label, b): {\"y\"}\n}";
static const char span_rules[] =
    "Span: call span from end, owner to length, owners\n"
    "Rank: call level if is enum\nRank: rename to Level\n"
    "Span: split name into Label\nSpan: rename to Range\nRange: rename length to size\n"
    "Hue: rename Grey to Gray\nHue: rename to Tint\nFoe: rename to Enemy\nJunk: drop";

static void open_span_rules(rule_set *rules) {
    cairn_error error;
    rule_set_open(rules, span_rules, CAIRN_UNKNOWN_KEEP);
    assert_ok(cairn_migrations_add_function(rules->migrations, "span", make_span, NULL, &error),
              &error);
    assert_ok(cairn_migrations_add_function(rules->migrations, "level", make_level, NULL, &error),
              &error);
}

static cairn_cid new_root(void) {
    cairn_world *expected = world_of(new_types, new_scene, NULL);
    cairn_cid root = root_of(expected);
    cairn_world_free(expected);
    return root;
}

static cairn_world *world_with_both(const char *scene, test_heap *heap) {
    char types[sizeof old_types + sizeof new_types];
    (void)snprintf(types, sizeof types, "%s%s", old_types, new_types);
    return world_of(types, scene, heap);
}

static void functions_chain_with_rules_whatever_allocation_fails(void **state) {
    (void)state;
    cairn_world *old = world_of(old_types, old_scene, NULL);
    test_heap heap = {0};
    cairn_world *world = world_of(new_types, "", &heap);
    cairn_cid before = root_of(world);
    rule_set rules;
    cairn_error error;
    open_span_rules(&rules);
    for (sweep turns = SWEEP_OF(&heap);
         !sweep_try(&turns, carry_over(old, world, rules.migrations, &error), &error);) {
        rules.dropped[0] = '\0';
        assert_same_root(world, before);
    }
    assert_same_root(world, new_root());
    assert_string_equal(rules.dropped, "Junk 1; ");
    cairn_migrations_free(rules.migrations);
    cairn_world_free(world);
    cairn_world_free(old);
    assert_int_equal(heap.live, 0);
}

static void a_living_world_keeps_its_handles_whatever_allocation_fails(void **state) {
    (void)state;
    test_heap heap = {0};
    cairn_world *world = world_with_both(old_scene, &heap);
    cairn_entity a = cairn_lookup(world, "a");
    cairn_cid before = root_of(world);
    rule_set rules;
    cairn_error error;
    open_span_rules(&rules);
    const cairn_host *host = cairn_world_host(world);
    for (sweep turns = SWEEP_OF(&heap);
         !sweep_try(&turns, cairn_migrate(host, rules.migrations, &error), &error);) {
        assert_same_root(world, before);
    }
    assert_same_root(world, new_root());
    assert_int_equal(cairn_lookup(world, "a"), a);
    assert_ok(cairn_migrate(cairn_world_host(world), rules.migrations, &error), &error);
    assert_same_root(world, new_root());
    assert_string_equal(rules.dropped, "Junk 1; ");
    cairn_migrations_free(rules.migrations);
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
}

static void a_living_world_is_migrated_whole_or_not_at_all(void **state) {
    (void)state;
    static const struct {
        const char *scene;
        cairn_status status;
        const char *words;
    } cases[] = {{"a { Span: {1, 2} }\nb { Span: {2, 1} }", CAIRN_ERROR_LAYOUT,
                  "entity b, component Span, member end: span: it ends before it starts"},
                 {"a { Foe }\nb {\nSpan: {1, 2}\nLabel: {\"mine\"}\n}", CAIRN_ERROR_EXISTS,
                  "entity b, component Label: it has a value already"}};
    rule_set rules;
    cairn_error error;
    open_span_rules(&rules);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cairn_world *world = world_with_both(cases[i].scene, NULL);
        cairn_cid before = root_of(world);
        assert_refused(cairn_migrate(cairn_world_host(world), rules.migrations, &error), &error,
                       cases[i].status, cases[i].words);
        assert_same_root(world, before);
        cairn_world_free(world);
    }
    cairn_migrations_free(rules.migrations);
}

static void a_living_singleton_follows_its_type(void **state) {
    (void)state;
    cairn_world *world = world_of("struct Old(x: i8)", "$ { Old: {3} }", NULL);
    rule_set rules;
    cairn_error error;
    rule_set_open(&rules, "Old: rename to Point", CAIRN_UNKNOWN_KEEP);
    assert_refused(cairn_migrate(cairn_world_host(world), rules.migrations, &error), &error,
                   CAIRN_ERROR_NOT_FOUND, "rules:1:16");
    assert_true(CAIRN_TYPE(world, Point));
    assert_ok(cairn_migrate(cairn_world_host(world), rules.migrations, &error), &error);
    const Point *point = CAIRN_GET_SINGLETON(world, Point);
    assert_true(point && point->x == 3 && point->y == 5);
    cairn_migrations_free(rules.migrations);
    cairn_world_free(world);
}

static void a_living_world_reports_the_pairs_of_a_dropped_constant(void **state) {
    (void)state;
    cairn_world *world =
        world_of("enum Old { A, B }\nenum New(A)", "a { (Old, A) }\nb { (Old, B) }", NULL);
    cairn_world *expected = world_of("enum New(A)", "a { (New, A) }\nb {}", NULL);
    rule_set rules;
    cairn_error error;
    rule_set_open(&rules, "Old: drop B\nOld: rename to New", CAIRN_UNKNOWN_KEEP);
    assert_ok(cairn_migrate(cairn_world_host(world), rules.migrations, &error), &error);
    assert_same_root(world, root_of(expected));
    assert_string_equal(rules.dropped, "Old.B 1; ");
    cairn_migrations_free(rules.migrations);
    cairn_world_free(expected);
    cairn_world_free(world);
}

static void reading_rules_survives_any_failed_allocation(void **state) {
    (void)state;
    static const char text[] =
        "P: default v = {y: [1, \"a\"], x: 2} if has a and b is i8 or u8\nP: split a, b into Q";
    test_heap heap = {0};
    for (sweep turns = SWEEP_OF(&heap, .is_strict = true); !turns.is_over;) {
        cairn_migrations *migrations = NULL;
        sweep_arm(&turns);
        cairn_status status = cairn_migrations_new(
            &CAIRN_DESC(cairn_migrations_desc, .allocator = test_heap_allocator(&heap)),
            &migrations, NULL);
        status = status == CAIRN_OK
                     ? cairn_migrations_add(migrations, NULL, text, strlen(text), NULL)
                     : status;
        (void)sweep_judge(&turns, status, NULL);
        cairn_migrations_free(migrations);
        assert_int_equal(heap.live, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_has_its_verdict_and_reason),
        cmocka_unit_test(unions_options_units_and_defaults_are_migrated),
        cmocka_unit_test(the_default_of_a_kept_type_follows_the_types_in_it),
        cmocka_unit_test(a_blob_keeps_its_link),
        cmocka_unit_test(functions_chain_with_rules_whatever_allocation_fails),
        cmocka_unit_test(a_living_world_keeps_its_handles_whatever_allocation_fails),
        cmocka_unit_test(a_living_world_is_migrated_whole_or_not_at_all),
        cmocka_unit_test(a_living_singleton_follows_its_type),
        cmocka_unit_test(a_living_world_reports_the_pairs_of_a_dropped_constant),
        cmocka_unit_test(reading_rules_survives_any_failed_allocation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
