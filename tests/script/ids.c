/* The ids that scripts give to entities. */
#include "scripts.h"

#include "host/identity.h"

#include <stdlib.h>
#include <string.h>

#define ID "000102030405060708090a0b0c0d0e0f"

static void assert_id(cairn_world *world, cairn_entity entity, cairn_id expected) {
    cairn_id id = cairn_entity_id(world, entity);
    assert_memory_equal(&id, &expected, sizeof id);
}

/* The digest is worked out from the bytes that docs/format.md gives. */
static void identical_siblings_take_successive_attempts(void **state) {
    (void)state;
    enum {
        COUNT = 3000
    };
    static const uint8_t no_content[] = {0x82, 0x80, 0x80};
    const cairn_sha256_kernel *kernel = cairn_sha256_select();
    cairn_digest digest = cairn_sha256(kernel, (cairn_bytes){no_content, sizeof no_content});
    char *code = repeat("p {", "{}", COUNT, "}");
    cairn_world *world = world_of(code);
    cairn_entity children[COUNT];
    cairn_entity parent = cairn_lookup(world, "p");
    cairn_id parent_id = cairn_entity_id(world, parent);
    assert_int_equal(cairn_entity_children(world, parent, children, COUNT), COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        assert_id(world, children[i],
                  cairn_id_derive_from(kernel, &parent_id, CAIRN_ID_FROM_CONTENT,
                                       (cairn_bytes){digest.bytes, sizeof digest}, i));
    }
    cairn_world_free(world);
    free(code);
}

static void neither_order_nor_seed_reaches_the_root(void **state) {
    (void)state;
    assert_true(same_root("A, B\n{ A; B; x {}; { i32: 1 }; entity: x }\n{ u8: 2 }",
                          "B, A\n{ u8: 2 }\n{ { i32: 1 }; x {}; entity: x; B; A }"));
    assert_true(same_root("E { (Sync, Ephemeral) }\n{ E }", "E { (Sync, Ephemeral) }\n{}"));
    /* Both targets are unsettled, so only the values tell the two pairs apart. */
    assert_true(same_root("const a: new { u8: 1 }\nconst b: new { u8: 2 }\n"
                          "{ (i32, $a): 1; (i32, $b): 2 }",
                          "const b: new { u8: 2 }\nconst a: new { u8: 1 }\n"
                          "{ (i32, $a): 1; (i32, $b): 2 }"));
    static const char *const scripts[] = {
        "prefab p { { i32: 1; c { {} } } }\na : p {}\n_ : p {}",
        "{ prefab p { {} }; a : p {}; struct S(x: u8)\n struct T(s: S)\n b { T: {{1}} } }",
        "home {}\n{ a { (ChildOf, home); b {} } }",
    };
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        assert_true(same_root(scripts[i], scripts[i]));
    }
}

static void adding_an_unnamed_entity_renumbers_no_other(void **state) {
    (void)state;
    cairn_world *before = world_of("p { { i32: 1 }; { i32: 2 } }");
    cairn_world *after = world_of("p { { i32: 0 }; { i32: 1 }; { i32: 2 } }");
    cairn_entity old[2];
    cairn_entity now[3];
    cairn_entity_children(before, cairn_lookup(before, "p"), old, 2);
    cairn_entity_children(after, cairn_lookup(after, "p"), now, 3);
    assert_id(after, now[1], cairn_entity_id(before, old[0]));
    assert_id(after, now[2], cairn_entity_id(before, old[1]));
    cairn_world_free(before);
    cairn_world_free(after);
}

static void children_derive_from_a_stated_id(void **state) {
    (void)state;
    cairn_id id;
    cairn_error error;
    assert_true(cairn_id_parse(ID, &id));
    cairn_world *world = world_of("a { b {}; sync.Id: {\"" ID "\"} }");
    assert_id(world, cairn_lookup(world, "a"), id);
    assert_id(world, cairn_lookup(world, "a.b"),
              cairn_id_derive(&id, (cairn_bytes){(const uint8_t *)"b", 1}, 0));
    assert_false(cairn_has(world, cairn_lookup(world, "a"), cairn_lookup(world, "sync.Id")));
    assert_refused(run_script(world, "c { Id: \"" ID "\" }", &error), &error, CAIRN_ERROR_SCRIPT,
                   "belongs to the entity 'a'");
    cairn_world_free(world);
}

static void a_stated_id_wins_over_a_derived_one(void **state) {
    (void)state;
    cairn_bytes name = {(const uint8_t *)"old", 3};
    cairn_id first = cairn_id_derive(NULL, name, 0);
    char text[CAIRN_ID_TEXT_SIZE];
    char *code = repeat("old {}\nrenamed { sync.Id: \"", cairn_id_format(&first, text), 1, "\" }");
    cairn_world *world = world_of(code);
    assert_id(world, cairn_lookup(world, "renamed"), first);
    assert_id(world, cairn_lookup(world, "old"), cairn_id_derive(NULL, name, 1));
    cairn_world_free(world);
    free(code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_siblings_take_successive_attempts),
        cmocka_unit_test(neither_order_nor_seed_reaches_the_root),
        cmocka_unit_test(adding_an_unnamed_entity_renumbers_no_other),
        cmocka_unit_test(children_derive_from_a_stated_id),
        cmocka_unit_test(a_stated_id_wins_over_a_derived_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
