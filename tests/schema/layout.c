/* Normal forms and records of layouts, against the C compiler and docs/format.md. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

static cairn_status normalize(fixture *f, const cairn_layout *given) {
    return cairn_layout_normalize(&f->arena, given, NULL, NULL, &f->layout, &f->error);
}

static void refuses(const cairn_layout *layout, cairn_status status, const char *words) {
    fixture f;
    fixture_start(&f);
    assert_refused(normalize(&f, layout), &f.error, status, words);
    if (status == CAIRN_ERROR_LIMIT) {
        assert_true(f.heap.largest < 1 << 20);
    }
    fixture_close(&f);
}

static void refuses_member(const cairn_layout *nested, const char *words) {
    refuses(LAYOUT(STRUCT, MEMBERS(MEMBER("m", nested))), CAIRN_ERROR_LAYOUT, words);
}

static void natural_offsets_are_the_compilers(void **state) {
    (void)state;
    typedef struct {
        bool present;
        double value;
    } maybe;
    typedef struct {
        uint8_t tag;
        union {
            char text[5];
            int32_t number;
        } as;
    } either;
    typedef struct {
        int16_t key;
        char element;
    } entry;
    typedef struct {
        char a;
        maybe b;
        int16_t c[3];
        either d;
        cairn_vector e;
        char f;
    } whole;
    const cairn_layout *either_layout = LAYOUT(
        UNION, .base = CAIRN_KIND_U8,
        MEMBERS({.name = "text", .kind = CAIRN_KIND_CHAR, .count = 5}, MEMBER("number", OF(I32))));
    fixture f;
    fixture_open(
        &f, LAYOUT(STRUCT,
                   MEMBERS(MEMBER("a", OF(CHAR)), MEMBER("b", LAYOUT(OPTION, .element = OF(F64))),
                           {.name = "c", .kind = CAIRN_KIND_I16, .count = 3},
                           MEMBER("d", either_layout),
                           MEMBER("e", LAYOUT(MAP, .key = OF(I16), .element = OF(CHAR))),
                           MEMBER("f", LAYOUT(STRUCT, .size = 0)))));
    const cairn_member *members = f.layout.members;
    const size_t offsets[] = {offsetof(whole, a), offsetof(whole, b), offsetof(whole, c),
                              offsetof(whole, d), offsetof(whole, e), offsetof(whole, f)};
    for (size_t i = 0; i < CAIRN_COUNT(offsets); i++) {
        assert_int_equal(members[i].offset, offsets[i]);
    }
    assert_int_equal(f.layout.size, sizeof(whole));
    assert_int_equal(f.layout.alignment, _Alignof(whole));
    assert_int_equal(cairn_layout_value_offset(members[1].layout), offsetof(maybe, value));
    assert_int_equal(members[2].kind, CAIRN_KIND_ARRAY);
    assert_int_equal(members[2].count, 0);
    assert_int_equal(members[3].layout->members[0].offset, offsetof(either, as));
    assert_int_equal(cairn_layout_entry_size(members[4].layout), sizeof(entry));
    assert_int_equal(members[5].layout->size, 1);
    assert_ptr_equal(cairn_layout_find_member(&f.layout, cairn_text("d")), &members[3]);
    assert_null(cairn_layout_find_member(&f.layout, cairn_text("dd")));
    assert_false(cairn_layout_is_plain(&f.layout));
    assert_true(cairn_layout_is_plain(members[3].layout));
    fixture_close(&f);
}

static void nonsense_is_refused_by_member(void **state) {
    (void)state;
    refuses_member(NULL, "member m: a member of the kind none needs a layout");
    refuses_member(LAYOUT(STRUCT, MEMBERS(MEMBER("", OF(U8)))), "member m: member 0");
    refuses_member(LAYOUT(STRUCT, MEMBERS(MEMBER("\xff", OF(U8)))), "UTF-8");
    refuses_member(LAYOUT(STRUCT, .member_count = 1), "NULL");
    refuses_member(LAYOUT(STRUCT, MEMBERS(MEMBER("x", OF(U8)), MEMBER("x", OF(U8)))), "named 'x'");
    refuses_member(LAYOUT(ENUM, CONSTANTS({"A", 1}, {"A", 2})), "two constants are named 'A'");
    refuses_member(LAYOUT(ENUM, .base = CAIRN_KIND_I8, CONSTANTS({"A", 128})), "'A' is 128");
    refuses_member(LAYOUT(BITMASK, CONSTANTS({"A", -1})), "out of range for u32");
    refuses_member(LAYOUT(BITMASK, .base = CAIRN_KIND_I32), "not an unsigned integer");
    refuses_member(LAYOUT(ENUM, .base = CAIRN_KIND_F32), "not an integer");
    refuses_member(LAYOUT(ENUM, .size = 1), "takes 4");
    refuses_member(LAYOUT(UNION, .size = 0), "needs a member");
    refuses_member(LAYOUT(ARRAY, .element = OF(U8)), "count above zero");
    refuses_member(LAYOUT(MAP, .element = OF(U8)), "needs a key");
    refuses_member(LAYOUT(F32, .count = 3), "has no count");
    refuses_member(LAYOUT(RUNTIME, .size = 0), "needs a size");
    refuses_member(LAYOUT(VECTOR, .element = LAYOUT(RUNTIME, .size = 1)), "only a member");
    refuses_member(LAYOUT(UNION, MEMBERS(MEMBER("r", LAYOUT(RUNTIME, .size = 1)))), "m.r: within");
}

static void refuses_offset(cairn_kind kind, size_t offset, const char *words) {
    const cairn_member members[] = {{.name = "x", .kind = CAIRN_KIND_U32, .offset = 4},
                                    {.name = "y", .kind = CAIRN_KIND_U16, .offset = offset}};
    refuses(&(cairn_layout){.kind = kind, .size = 8, .members = members, .member_count = 2},
            CAIRN_ERROR_LAYOUT, words);
}

static void stated_offsets_are_checked(void **state) {
    (void)state;
    refuses_offset(CAIRN_KIND_STRUCT, 6, "member y: it overlaps the member 'x'");
    refuses_offset(CAIRN_KIND_STRUCT, 1, "member y: offset 1 is not aligned");
    refuses_offset(CAIRN_KIND_STRUCT, 8, "outside");
    refuses_offset(CAIRN_KIND_STRUCT, SIZE_MAX - 1, "outside");
    refuses_offset(CAIRN_KIND_UNION, 2, "member y: it overlaps the union's tag");
    refuses_member(LAYOUT(STRUCT, .size = 6, .alignment = 3), "power of two");
    refuses_member(LAYOUT(STRUCT, .size = 6, .alignment = 4), "multiple");
    refuses_member(LAYOUT(STRUCT, .alignment = 1, MEMBERS(MEMBER("x", OF(U32)))), "need 4");
}

static void descriptors_of_later_releases_are_read_safely(void **state) {
    (void)state;
    struct {
        cairn_member member;
        size_t later;
    } members[] = {{MEMBER("x", OF(U8)), 0}, {MEMBER("y", OF(U8)), 0}};
    cairn_layout layout = *LAYOUT(STRUCT, .member_size = sizeof *members,
                                  .members = &members->member, .member_count = 2);
    fixture f;
    fixture_open(&f, &layout);
    assert_string_equal(f.layout.members[1].name, "y");
    fixture_close(&f);
    members[1].later = 1;
    refuses(&layout, CAIRN_ERROR_VERSION, "later release");
    layout.member_size = 8;
    refuses(&layout, CAIRN_ERROR_ARGUMENT, "member_size");
}

static void cycles_and_blow_up_are_refused_early(void **state) {
    (void)state;
    cairn_layout node = {.kind = CAIRN_KIND_STRUCT, .member_count = 1};
    node.members = &(cairn_member)MEMBER("next", LAYOUT(VECTOR, .element = &node));
    refuses(&node, CAIRN_ERROR_LAYOUT, "member next: the layout contains itself");

    cairn_layout maps[CAIRN_MAX_LAYOUT_DEPTH];
    for (size_t i = 0; i < CAIRN_COUNT(maps); i++) {
        const cairn_layout *inner = i ? &maps[i - 1] : OF(U8);
        maps[i] = *LAYOUT(MAP, .key = inner, .element = inner);
    }
    refuses(&maps[CAIRN_COUNT(maps) - 1], CAIRN_ERROR_LIMIT, "more than 65536");
    refuses(LAYOUT(ARRAY, .element = OF(U64), .count = UINT32_MAX), CAIRN_ERROR_LIMIT, "16 MiB");
    refuses(LAYOUT(STRUCT, .alignment = 128), CAIRN_ERROR_LIMIT, "alignment");
    refuses(LAYOUT(VECTOR, .element = LAYOUT(STRUCT, .path = "Matrix", .alignment = 32)),
            CAIRN_ERROR_LIMIT, "a vector cannot hold Matrix, whose alignment 32");
}

static void the_deepest_record_fits_in_a_document(void **state) {
    (void)state;
    cairn_layout structs[CAIRN_MAX_LAYOUT_DEPTH + 1];
    cairn_member members[CAIRN_COUNT(structs)];
    for (size_t i = 0; i < CAIRN_COUNT(structs); i++) {
        members[i] = (cairn_member)MEMBER("m", i ? &structs[i - 1] : OF(U8));
        structs[i] = *LAYOUT(STRUCT, .id = {{1}}, .members = &members[i], .member_count = 1);
    }
    refuses(&structs[CAIRN_MAX_LAYOUT_DEPTH], CAIRN_ERROR_LIMIT, "more than 32 deep");
    fixture f;
    fixture_open(&f, &structs[CAIRN_MAX_LAYOUT_DEPTH - 1]);
    cairn_buffer_append(&f.out, "\x81\x81\x81\x81\x81\x81", 6);
    cairn_layout_write_record(&f.layout, &f.out);
    assert_ok(cairn_value_check(cairn_buffer_bytes(&f.out), &f.error), &f.error);
    const cairn_layout *read;
    cairn_bytes record = cairn_bytes_at(f.out.data + 6, f.out.size - 6);
    assert_ok(cairn_layout_read_record(&f.arena, record, &read, &f.error), &f.error);
    fixture_close(&f);
}

static void the_widest_struct_round_trips(void **state) {
    (void)state;
    cairn_member *members = calloc(CAIRN_MAX_LAYOUT_PARTS + 1, sizeof *members);
    char(*names)[8] = calloc(CAIRN_MAX_LAYOUT_PARTS + 1, sizeof *names);
    for (int i = 0; i <= CAIRN_MAX_LAYOUT_PARTS; i++) {
        snprintf(names[i], sizeof *names, "%d", i ^ 0x5555);
        members[i] = (cairn_member)MEMBER(names[i], OF(U8));
    }
    cairn_layout layout =
        *LAYOUT(STRUCT, .members = members, .member_count = CAIRN_MAX_LAYOUT_PARTS);
    fixture f;
    fixture_open(&f, &layout);
    for (size_t i = 0; i < CAIRN_MAX_LAYOUT_PARTS; i++) {
        assert_ptr_equal(cairn_layout_find_member(&f.layout, cairn_text(names[i])),
                         &f.layout.members[i]);
    }
    assert_null(cairn_layout_find_member(&f.layout, cairn_text("5x")));
    assert_null(cairn_layout_find_constant(&f.layout, cairn_text("5")));
    assert_ok(fixture_encode(&f, names), &f.error);
    fixture_round_trip(&f, cairn_buffer_bytes(&f.out));
    fixture_close(&f);
    layout.member_count++;
    refuses(&layout, CAIRN_ERROR_LIMIT, "more than 65536");
    free(names);
    free(members);
}

static void constants_are_found_among_few_or_many(void **state) {
    (void)state;
    char names[40][8];
    cairn_constant constants[40];
    for (size_t count = 1; count <= 40; count++) {
        snprintf(names[count - 1], sizeof *names, "%d", (int)count * 37 % 101);
        constants[count - 1] = (cairn_constant){names[count - 1], (int64_t)count};
        fixture f;
        fixture_open(&f, LAYOUT(ENUM, .constants = constants, .constant_count = count));
        for (size_t i = 0; i < count; i++) {
            assert_ptr_equal(cairn_layout_find_constant(&f.layout, cairn_text(names[i])),
                             &f.layout.constants[i]);
        }
        assert_null(cairn_layout_find_constant(&f.layout, cairn_text("0")));
        assert_null(cairn_layout_find_member(&f.layout, cairn_text(names[0])));
        fixture_close(&f);
    }
}

static cairn_status resolve_to(void *context, const cairn_layout *nested,
                               const cairn_layout **normal, cairn_error *error) {
    (void)error;
    assert_string_equal(nested->path, "Inner");
    *normal = context;
    return CAIRN_OK;
}

static cairn_status count_type(void *context, const cairn_layout *nested) {
    assert_int_equal(nested->id.bytes[0], 2);
    ++*(size_t *)context;
    return CAIRN_OK;
}

static void named_layouts_are_shared_with_their_owner(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f, LAYOUT(ENUM, .id = {{2}}, CONSTANTS({"A", 5})));
    const cairn_layout *named = &(cairn_layout){.path = "Inner"};
    const cairn_layout *given =
        LAYOUT(STRUCT, MEMBERS(MEMBER("a", named), {.name = "b", .layout = named, .count = 2}));
    cairn_layout outer;
    assert_ok(cairn_layout_normalize(&f.arena, given, resolve_to, &f.layout, &outer, &f.error),
              &f.error);
    assert_ptr_equal(outer.members[0].layout, &f.layout);
    assert_ptr_equal(outer.members[1].layout->element, &f.layout);
    size_t types = 0;
    assert_int_equal(cairn_layout_visit_types(&outer, count_type, &types), CAIRN_OK);
    assert_int_equal(types, 2);
    assert_int_equal(cairn_layout_find_constant(&f.layout, cairn_text("A"))->value, 5);

    cairn_layout copy;
    assert_ok(cairn_layout_normalize(&f.arena, &outer, NULL, NULL, &copy, &f.error), &f.error);
    copy.sync = CAIRN_SYNC_EPHEMERAL;
    assert_true(cairn_layout_same_shape(&outer, &copy));
    f.layout.id.bytes[0] = 3;
    assert_false(cairn_layout_same_shape(&outer, &copy));
    fixture_close(&f);
}

static void a_record_has_the_documented_bytes(void **state) {
    (void)state;
    cairn_layout layout = *LAYOUT(
        STRUCT, .path = "Ship", .merge = CAIRN_MERGE_LAST_WRITER, .sync = CAIRN_SYNC_LATEST_ONLY,
        MEMBERS(
            {.name = "mass",
             .kind = CAIRN_KIND_F32,
             .count = 2,
             .unit = "kg",
             .merge = CAIRN_MERGE_COUNTER,
             .sync = CAIRN_SYNC_EPHEMERAL},
            MEMBER("e", LAYOUT(MAP, .key = LAYOUT(ENUM, CONSTANTS({"B", -1})), .element = OF(ID))),
            MEMBER("u", LAYOUT(UNION, .base = CAIRN_KIND_U8, MEMBERS(MEMBER("s", OF(STRING))))),
            MEMBER("r", LAYOUT(RUNTIME, .size = 40))));
    memset(&layout.id, 7, sizeof layout.id);
    fixture f;
    fixture_open(&f, &layout);
    cairn_layout_write_record(&f.layout, &f.out);
    cairn_bytes expected = fixture_bytes(
        &f, "a5 'kind' 'struct' 'sync' 'LatestOnly' 'type' #07 'merge' 'LastWriter' 'members' 84"
            "a5 'name' 'mass' 'sync' 'Ephemeral' 'unit' 'kg' 'merge' 'Counter' 'layout'"
            "   a3 'kind' 'array' 'count' 02 'element' a1 'kind' 'f32'"
            "a2 'name' 'e' 'layout' a3 'key'"
            "   a3 'base' 'i32' 'kind' 'enum' 'constants' 81 a2 'name' 'B' 'value' 20"
            "   'kind' 'map' 'element' a1 'kind' 'id'"
            "a2 'name' 'u' 'layout' a2 'kind' 'union' 'members' 81"
            "   a2 'name' 's' 'layout' a1 'kind' 'string'"
            "a2 'name' 'r' 'layout' a1 'kind' 'runtime'");
    assert_same_bytes(cairn_buffer_bytes(&f.out), expected);
    const cairn_layout *read;
    assert_ok(cairn_layout_read_record(&f.arena, expected, &read, &f.error), &f.error);
    assert_int_equal(read->members[3].layout->size, 1);
    fixture_close(&f);
}

static void bad_records_are_refused_by_name(void **state) {
    (void)state;
#define WITH_MEMBER "a3 'kind' 'struct' 'type' #01 'members' 81"
    static const struct {
        const char *record;
        cairn_status status;
        const char *words;
    } cases[] = {
        {"a1 'kind' 'u8'", CAIRN_ERROR_FORMAT, "missing key 'type'"},
        {"a2 'kind' 'u8' 'type' #01 00", CAIRN_ERROR_FORMAT, "trailing"},
        {"a2 'kind' 'u7' 'type' #01", CAIRN_ERROR_FORMAT, "unknown kind 'u7'"},
        {"a2 'kind' 'proxy' 'type' #01", CAIRN_ERROR_FORMAT, "unknown kind 'proxy'"},
        {"a3 'kind' 'u8' 'type' #01 'default' 00", CAIRN_ERROR_FORMAT, "must be left out"},
        {"a3 'kind' 'u8' 'type' #01 'default' 20", CAIRN_ERROR_LAYOUT, "the default: -1 is out"},
        {"a3 'kind' 'entity' 'type' #01 'default' #01", CAIRN_ERROR_LAYOUT, "a reference"},
        {"a3 'kind' 'u8' 'type' #01 'count' 01", CAIRN_ERROR_FORMAT, "unknown key 'count'"},
        {"a3 'base' 'u8' 'kind' 'u8' 'type' #01", CAIRN_ERROR_FORMAT, "unknown key 'base'"},
        {"a3 'kind' 'u8' 'sync' 'Synced' 'type' #01", CAIRN_ERROR_FORMAT, "sync mode 'Synced'"},
        {"a2 'kind' 'struct' 'type' #01", CAIRN_ERROR_FORMAT, "missing key 'members'"},
        {"a3 'kind' 'array' 'type' #01 'count' 1b0000000100000001", CAIRN_ERROR_LIMIT, "16 MiB"},
        {WITH_MEMBER "a3 'min' 20 'name' 'x' 'layout' a1 'kind' 'u8'", CAIRN_ERROR_LAYOUT,
         "member x: min: -1 is out of range"},
        {WITH_MEMBER "a3 'max' 00 'name' 'x' 'layout' a1 'kind' 'id'", CAIRN_ERROR_LAYOUT,
         "the rule max does not apply to the kind id"},
        {WITH_MEMBER "a3 'name' 'x' 'layout' a1 'kind' 'u8' 'nonZero' f4", CAIRN_ERROR_FORMAT,
         "member x: 'nonZero' must be true"},
        {WITH_MEMBER "a3 'name' 'x' 'unit' '' 'layout' a1 'kind' 'u8'", CAIRN_ERROR_LAYOUT, "x:"}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        fixture f;
        fixture_start(&f);
        const cairn_layout *read;
        cairn_bytes record = fixture_bytes(&f, cases[i].record);
        assert_refused(cairn_layout_read_record(&f.arena, record, &read, &f.error), &f.error,
                       cases[i].status, cases[i].words);
        fixture_close(&f);
    }
}

static void refuses_repeated(const char *start, const char *unit, const char *words) {
    fixture f;
    fixture_start(&f);
    cairn_buffer record = {0};
    cairn_bytes piece = fixture_bytes(&f, start);
    cairn_buffer_append(&record, piece.data, piece.size);
    piece = fixture_bytes(&f, unit);
    for (size_t i = 0; i < 100000; i++) {
        cairn_buffer_append(&record, piece.data, piece.size);
    }
    const cairn_layout *read;
    assert_refused(cairn_layout_read_record(&f.arena, cairn_buffer_bytes(&record), &read, &f.error),
                   &f.error, CAIRN_ERROR_LIMIT, words);
    assert_true(f.heap.largest < 1 << 20);
    cairn_buffer_free(&record);
    fixture_close(&f);
}

static void limits_on_records_apply_before_allocation(void **state) {
    (void)state;
    refuses_repeated("", "a1 'key'", "more than 32 deep");
    refuses_repeated("a2 'kind' 'struct' 'members' 9a000186a0", "a0", "more than 65536");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(natural_offsets_are_the_compilers),
        cmocka_unit_test(nonsense_is_refused_by_member),
        cmocka_unit_test(stated_offsets_are_checked),
        cmocka_unit_test(descriptors_of_later_releases_are_read_safely),
        cmocka_unit_test(cycles_and_blow_up_are_refused_early),
        cmocka_unit_test(the_deepest_record_fits_in_a_document),
        cmocka_unit_test(constants_are_found_among_few_or_many),
        cmocka_unit_test(the_widest_struct_round_trips),
        cmocka_unit_test(named_layouts_are_shared_with_their_owner),
        cmocka_unit_test(a_record_has_the_documented_bytes),
        cmocka_unit_test(bad_records_are_refused_by_name),
        cmocka_unit_test(limits_on_records_apply_before_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
