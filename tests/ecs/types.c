/* Types and their layouts. */
#include "ecs/fixture.h"

#include <stdlib.h>

static const cairn_member line_members[] = {
    {.name = "ends", .layout = &point_layout, .count = 2},
    {.name = "hits", .kind = CAIRN_KIND_I32, .merge = CAIRN_MERGE_COUNTER}};
static const cairn_layout line_layout = {CAIRN_LAYOUT_SIZES, .path = "shapes.Line",
                                         .kind = CAIRN_KIND_STRUCT, .members = line_members,
                                         .member_count = 2};

static cairn_entity register_type(const cairn_layout *layout) {
    cairn_entity type = 0;
    must(cairn_type_register(world, layout, &type));
    return type;
}

static void registering_again_finds_the_type_unless_it_differs(void **state) {
    (void)state;
    cairn_entity line = register_type(&line_layout);
    uint64_t before = fingerprint();
    assert_int_equal(register_type(&line_layout), find("shapes.Line"));
    must(cairn_type_declare(world, line, cairn_type_layout(world, line)));
    cairn_layout other = label_layout;
    other.path = "shapes.Line";
    must_refuse(cairn_type_register(world, &other, &line), CAIRN_ERROR_LAYOUT, "different layout");
    assert_int_equal(fingerprint(), before);
}

static void a_nested_layout_is_the_other_types_own(void **state) {
    (void)state;
    const cairn_layout *line = cairn_type_layout(world, register_type(&line_layout));
    const cairn_layout *nested = line->members[0].layout->element;
    assert_ptr_equal(nested, cairn_type_layout(world, point_type));
    must(cairn_entity_set_id(world, point_type, &(cairn_id){{9}}));
    must(cairn_add_pair(world, point_type, CAIRN_SYNC, CAIRN_LATEST_ONLY));
    assert_int_equal(nested->id.bytes[0], 9);
    assert_int_equal(nested->sync, CAIRN_SYNC_LATEST_ONLY);
}

static void a_built_in_primitive_nests_anonymously(void **state) {
    (void)state;
    cairn_layout vector = {CAIRN_LAYOUT_SIZES, .path = "Floats", .kind = CAIRN_KIND_VECTOR,
                           .element = cairn_type_layout(world, find("flecs.meta.f32"))};
    assert_ptr_equal(cairn_type_layout(world, register_type(&vector))->element,
                     cairn_layout_of_kind(CAIRN_KIND_F32));
}

static void a_member_has_the_rule_of_the_entity_that_has_its_name(void **state) {
    (void)state;
    cairn_entity line = register_type(&line_layout);
    const cairn_member *member = &cairn_type_layout(world, line)->members[1];
    cairn_entity hits = find("shapes.Line.hits");
    assert_true(owns(hits, CAIRN_MERGE, CAIRN_COUNTER));
    assert_int_equal(member->merge, CAIRN_MERGE_COUNTER);
    must(cairn_add_pair(world, hits, CAIRN_MERGE, CAIRN_LAST_WRITER));
    assert_int_equal(member->merge, CAIRN_MERGE_LAST_WRITER);
    must(cairn_entity_rename(world, hits, "misses"));
    assert_int_equal(member->merge, CAIRN_MERGE_UNSTATED);
    must(cairn_entity_rename(world, hits, "hits"));
    assert_int_equal(member->merge, CAIRN_MERGE_LAST_WRITER);
    must_refuse(cairn_add_pair(world, hits, CAIRN_MERGE, CAIRN_SYNCED), CAIRN_ERROR_ARGUMENT,
                "KeepBoth");
    must_refuse(cairn_add_pair(world, hits, CAIRN_SYNC, line), CAIRN_ERROR_ARGUMENT, "LatestOnly");
    must(cairn_entity_delete(world, hits));
    assert_int_equal(member->merge, CAIRN_MERGE_UNSTATED);
}

static void a_type_that_is_in_use_keeps_its_shape(void **state) {
    (void)state;
    cairn_entity user = make(0, "user");
    cairn_entity later = make(0, "Later");
    must(cairn_add(world, user, later));
    must_refuse(cairn_type_declare(world, later, &point_layout), CAIRN_ERROR_STATE, "as a tag");
    must(cairn_remove(world, user, later));
    must(cairn_type_declare(world, later, &point_layout));
    must(cairn_set(world, user, later, &(point){1, 2}, sizeof(point)));
    must_refuse(cairn_type_declare(world, later, &line_layout), CAIRN_ERROR_STATE, "a value");
    must(cairn_remove(world, user, later));
    const cairn_layout *address = cairn_type_layout(world, later);
    must(cairn_type_declare(world, later, &line_layout));
    assert_ptr_equal(cairn_type_layout(world, later), address);
    assert_int_equal(address->size, 20);

    must_refuse(cairn_type_declare(world, point_type, &label_layout), CAIRN_ERROR_STATE,
                "another type");
    must_refuse(cairn_entity_delete(world, point_type), CAIRN_ERROR_STATE, "another type");
    must(cairn_entity_reparent(world, later, user));
    must(cairn_entity_reparent(world, point_type, user));
    must(cairn_entity_delete(world, user));
}

static void a_type_cannot_contain_itself(void **state) {
    (void)state;
    cairn_layout loop = {CAIRN_LAYOUT_SIZES, .path = "a.Loop", .kind = CAIRN_KIND_VECTOR};
    loop.element = &loop;
    cairn_entity type = 0;
    must_refuse(cairn_type_register(world, &loop, &type), CAIRN_ERROR_LAYOUT, "itself");
    assert_int_equal(cairn_lookup(world, "a"), 0);
    loop.element = cairn_type_layout(world, point_type);
    must_refuse(cairn_type_declare(world, point_type, &loop), CAIRN_ERROR_LAYOUT, "itself");
}

static void an_enum_is_an_exclusive_relationship_without_values(void **state) {
    (void)state;
    const cairn_constant constants[] = {{"Spring", 0}, {"Autumn", 1}};
    cairn_entity season =
        register_type(&(cairn_layout){CAIRN_LAYOUT_SIZES, .path = "Season", .kind = CAIRN_KIND_ENUM,
                                      .constants = constants, .constant_count = 2});
    cairn_entity field = make(0, "field");
    must(cairn_add_pair(world, field, season, find("Season.Spring")));
    must(cairn_add_pair(world, field, season, find("Season.Autumn")));
    assert_false(owns(field, season, find("Season.Spring")));
    assert_true(owns(field, season, find("Season.Autumn")));
    assert_null(cairn_get_pair(world, field, season, find("Season.Autumn")));
    assert_false(owns(season, CAIRN_EXCLUSIVE, 0));
}

/* Aligns to 8 bytes and never to 16, as a 32-bit C library may. */
static void *resize_askew(void *context, void *memory, size_t size) {
    (void)context;
    uint8_t *block = memory ? (uint8_t *)memory - 8 : NULL;
    if (size == 0) {
        free(block);
        return NULL;
    }
    uint8_t *resized = realloc(block, size + 8);
    return resized ? resized + 8 : NULL;
}

static void large_over_aligned_values_stay_aligned_as_tables_grow(void **state) {
    (void)state;
    enum {
        ALIGNMENT = CAIRN_MAX_ALIGNMENT,
        SIZE = 384,
        COUNT = 200
    };
    cairn_world_free(world);
    cairn_error error;
    cairn_world_desc desc = {.allocator = {resize_askew, NULL}};
    assert_ok(cairn_world_new(&desc, &world, &error), &error);
    const cairn_member member = {.name = "bytes", .kind = CAIRN_KIND_U8, .count = SIZE};
    cairn_entity wide = register_type(
        &(cairn_layout){CAIRN_LAYOUT_SIZES, .path = "Wide", .kind = CAIRN_KIND_STRUCT, .size = SIZE,
                        .alignment = ALIGNMENT, .members = &member, .member_count = 1});
    cairn_entity entities[COUNT];
    uint8_t bytes[SIZE];
    for (int i = 0; i < COUNT; i++) {
        entities[i] = make(0, NULL);
        memset(bytes, i, SIZE);
        must(cairn_set(world, entities[i], wide, bytes, SIZE));
    }
    for (int i = 0; i < COUNT; i++) {
        const void *value = cairn_get(world, entities[i], wide);
        memset(bytes, i, SIZE);
        assert_int_equal((uintptr_t)value % ALIGNMENT, 0);
        assert_memory_equal(value, bytes, SIZE);
    }
}

static void a_layout_leads_to_its_type_for_as_long_as_that_lives(void **state) {
    (void)state;
    static const cairn_member members[] = {{.name = "x", .kind = CAIRN_KIND_F32},
                                           {.name = "y", .kind = CAIRN_KIND_F32}};
    static const cairn_layout impostor = {CAIRN_LAYOUT_SIZES, .path = "Point",
                                          .kind = CAIRN_KIND_STRUCT, .members = members,
                                          .member_count = 2};
    assert_int_equal(cairn_type_find(world, &point_layout), point_type);
    assert_int_equal(cairn_type_find(world, &impostor), 0);
    assert_int_equal(cairn_type_for(world, &impostor), 0);
    assert_int_equal(cairn_type_for(world, &point_layout), point_type);
    must(cairn_entity_rename(world, point_type, "Renamed"));
    assert_int_equal(cairn_type_find(world, &point_layout), point_type);
    must(cairn_entity_delete(world, point_type));
    assert_int_equal(cairn_type_find(world, &point_layout), 0);
    must(cairn_world_begin(world));
    assert_int_not_equal(cairn_type_for(world, &point_layout), 0);
    cairn_world_end(world, false);
    assert_int_equal(cairn_type_find(world, &point_layout), 0);
}

static void a_redescribed_type_keeps_its_values(void **state) {
    (void)state;
    const cairn_host *host = cairn_world_host(world);
    cairn_entity entity = make(0, NULL);
    set_point(entity, 3);
    cairn_member both = {.name = "both", .kind = CAIRN_KIND_I32, .count = 3};
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRUCT, .members = &both,
                           .member_count = 1};
    for (int keep = 0; keep < 2; keep++) {
        must(host->begin(world, NULL));
        both.count = 3;
        must_refuse(host->redescribe(world, point_type, &layout, NULL), CAIRN_ERROR_LAYOUT, "size");
        both.count = 2;
        must(host->redescribe(world, point_type, &layout, NULL));
        host->end(world, keep);
        assert_string_equal(cairn_type_layout(world, point_type)->members[0].name,
                            keep ? "both" : "x");
        assert_int_equal(point_of(entity), 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(a_layout_leads_to_its_type_for_as_long_as_that_lives),
        world_test(a_redescribed_type_keeps_its_values),
        world_test(registering_again_finds_the_type_unless_it_differs),
        world_test(a_nested_layout_is_the_other_types_own),
        world_test(a_built_in_primitive_nests_anonymously),
        world_test(a_member_has_the_rule_of_the_entity_that_has_its_name),
        world_test(a_type_that_is_in_use_keeps_its_shape),
        world_test(a_type_cannot_contain_itself),
        world_test(an_enum_is_an_exclusive_relationship_without_values),
        world_test(large_over_aligned_values_stay_aligned_as_tables_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
