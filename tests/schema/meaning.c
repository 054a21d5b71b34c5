/* What a layout says beyond its shape: hooks, proxies, defaults and logical rules. */
#include "box.h"

#include "schema/validation.h"

#include <math.h>
#include <stdlib.h>

static void refuses(const cairn_layout *layout, cairn_status status, const char *words) {
    fixture f;
    fixture_start(&f);
    assert_refused(cairn_layout_normalize(&f.arena, layout, NULL, NULL, &f.layout, &f.error),
                   &f.error, status, words);
    fixture_close(&f);
}

static void assert_record(fixture *f, const char *notation) {
    f->out.size = 0;
    cairn_layout_write_record(&f->layout, &f->out);
    assert_same_bytes(cairn_buffer_bytes(&f->out), fixture_bytes(f, notation));
}

static void assert_encodes(fixture *f, const void *value, const char *notation) {
    assert_ok(fixture_encode(f, value), &f->error);
    assert_same_bytes(cairn_buffer_bytes(&f->out), fixture_bytes(f, notation));
}

/* ---- Hooks and undescribed types ---- */

static void count_call(void *context, void *value) {
    (void)value;
    ++*(int *)context;
}

static void a_destroy_hook_alone_forbids_copying(void **state) {
    (void)state;
    int destroyed = 0;
    cairn_hooks hooks = {.context = &destroyed, .destroy = count_call};
    fixture f;
    fixture_open(
        &f, LAYOUT(STRUCT,
                   MEMBERS({.name = "files", .layout = LAYOUT(U32, .hooks = &hooks), .count = 3})));
    hooks.destroy = NULL;
    assert_false(cairn_layout_is_plain(&f.layout));
    assert_int_equal(cairn_layout_lifetime(&f.layout),
                     CAIRN_LIFETIME_UNCOPYABLE | CAIRN_LIFETIME_HOOKED);
    uint32_t files[3] = {1, 2, 3};
    uint32_t copy[3];
    assert_false(cairn_value_copy(NULL, &f.layout, copy, files));
    destroyed = 0;
    cairn_value_destroy(NULL, &f.layout, files);
    assert_int_equal(destroyed, 3);
    assert_int_equal(files[2], 0);
    fixture_close(&f);
}

static void a_construct_hook_alone_leaves_strings_to_cairn(void **state) {
    (void)state;
    int constructed = 0;
    cairn_hooks hooks = {.context = &constructed, .construct = count_call};
    fixture f;
    fixture_open(&f, LAYOUT(VECTOR, .element = LAYOUT(STRUCT, .hooks = &hooks,
                                                      MEMBERS(MEMBER("s", OF(STRING))))));
    assert_int_equal(cairn_layout_lifetime(&f.layout), CAIRN_LIFETIME_HOOKED);
    fixture_round_trip(&f, fixture_bytes(&f, "82 a1 's' 'one' a1 's' 'two'"));
    assert_int_equal(constructed, 2);
    fixture_close(&f);
}

static void an_undescribed_type_is_saved_only_as_a_definition(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f, LAYOUT(RUNTIME, .size = 64, .alignment = 64, .sync = CAIRN_SYNC_EPHEMERAL));
    assert_record(&f, "a2 'kind' 'runtime' 'sync' 'Ephemeral'");
    f.layout.sync = CAIRN_SYNC_SYNCED;
    assert_refused(cairn_codec_compile(&f.arena, &f.layout, &f.codec, &f.error), &f.error,
                   CAIRN_ERROR_LAYOUT, "give it serializer callbacks, or make it Ephemeral");
    fixture_close(&f);
}

static void a_blob_is_a_link_or_null(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f, OF(BLOB));
    cairn_blob blob = {0};
    assert_encodes(&f, &blob, "f6");
    blob.chunks = (cairn_cid){CAIRN_CODEC_DAG_CBOR, {0xab}};
#define DIGEST "ab00000000000000000000000000000000000000000000000000000000000000"
    assert_encodes(&f, &blob, "d82a 5825 00 01 71 1220" DIGEST);
    assert_int_not_equal(fixture_check(&f, fixture_bytes(&f, "d82a 5825 00 01 55 1220" DIGEST)),
                         CAIRN_OK);
    refuses(LAYOUT(BLOB, .default_value = &blob), CAIRN_ERROR_LAYOUT, "cannot hold a blob");
    blob.chunks.codec = CAIRN_CODEC_RAW;
    assert_refused(fixture_encode(&f, &blob), &f.error, CAIRN_ERROR_LAYOUT, "DAG-CBOR block");
    fixture_close(&f);
}

/* ---- Proxies: a count, saved as so many strokes ---- */

static const char *to_strokes(void *context, const void *value, void *proxy,
                              const cairn_allocator *scratch) {
    (void)context;
    int count = *(const int *)value;
    char *strokes = NULL;
    for (int i = 0; i < count; i++) {
        strokes = scratch->resize(scratch->context, strokes, (size_t)i + 2);
        if (!strokes) {
            return "no memory";
        }
        memcpy(strokes + i, "|", 2);
    }
    *(char **)proxy = strokes;
    return count < 0 ? "it is negative" : NULL;
}

static const char *from_strokes(void *context, const void *proxy, void *value) {
    (void)context;
    const char *strokes = *(char *const *)proxy ? *(char *const *)proxy : "";
    *(int *)value = (int)strspn(strokes, "|");
    return strokes[*(int *)value] ? "it is no tally" : NULL;
}

static const cairn_conversions tally = {.to_proxy = to_strokes, .from_proxy = from_strokes};
#define TALLY .size = sizeof(int), .alignment = _Alignof(int), .conversions = &tally

static void a_proxy_lends_its_record_and_may_fail_either_way(void **state) {
    (void)state;
    cairn_layout text = *LAYOUT(STRING, .path = "Text", .id = {{9}}, .merge = CAIRN_MERGE_TEXT);
    cairn_layout count = *LAYOUT(PROXY, TALLY, .element = &text, .default_value = &(int){2});
    memset(&count.id, 7, sizeof count.id);
    fixture f;
    fixture_open(&f, LAYOUT(ARRAY, .count = 2, .element = &count));
    assert_record(&f, "a3 'kind' 'array' 'count' 02 'element'"
                      "a4 'kind' 'string' 'type' #07 'merge' 'Text' 'default' '||'");
    int counts[2] = {0};
    assert_true(cairn_value_construct(NULL, &f.layout, counts));
    counts[1] = 20;
    assert_encodes(&f, counts, "82 '||' '||||||||||||||||||||'");
    assert_refused(fixture_decode(&f, fixture_bytes(&f, "82 '|' '|x'"), counts), &f.error,
                   CAIRN_ERROR_LAYOUT,
                   "[1]: the value cannot be converted from its proxy: it is no");
    assert_int_equal(counts[0], 1);
    f.heap.fail_at = f.heap.requests + 1;
    assert_refused(fixture_encode(&f, counts), &f.error, CAIRN_ERROR_MEMORY, "out of memory");
    counts[1] = -1;
    assert_refused(fixture_encode(&f, counts), &f.error, CAIRN_ERROR_LAYOUT,
                   "[1]: the value cannot be converted to its proxy: it is negative");
    fixture_close(&f);
}

static void callbacks_must_suit_the_kind(void **state) {
    (void)state;
    refuses(LAYOUT(PROXY, .size = 4, .element = OF(U8)), CAIRN_ERROR_LAYOUT, "both conversions");
    refuses(LAYOUT(PROXY, TALLY), CAIRN_ERROR_LAYOUT, "needs an element");
    refuses(LAYOUT(I32, TALLY), CAIRN_ERROR_LAYOUT, "no other kind");
    refuses(LAYOUT(PROXY, .conversions = &tally, .element = OF(U8)), CAIRN_ERROR_LAYOUT, "a size");
    refuses(LAYOUT(CUSTOM, .size = 4, .serializer = &(cairn_serializer){0}), CAIRN_ERROR_LAYOUT,
            "both callbacks");
    refuses(LAYOUT(U8, .hooks = &(cairn_hooks){.struct_size = 1}), CAIRN_ERROR_ARGUMENT, "size");
}

/* ---- Defaults ---- */

typedef struct ship {
    const char *name;
    int32_t heat;
    int32_t cache;
} ship;

#define SHIP                                                                                       \
    MEMBERS(MEMBER("name", OF(STRING)),                                                            \
            {.name = "heat", .kind = CAIRN_KIND_I32, .sync = CAIRN_SYNC_EPHEMERAL},                \
            MEMBER("cache", LAYOUT(RUNTIME, .size = 4, .alignment = 4)))

static void a_default_is_copied_and_given_to_nested_values(void **state) {
    (void)state;
    char name[] = "new";
    fixture f;
    fixture_open(&f, LAYOUT(ARRAY, .count = 2,
                            .element = LAYOUT(STRUCT, SHIP, .default_value = &(ship){name, 3, 4})));
    name[0] = 'X';
    assert_same_bytes(f.layout.element->saved_default,
                      fixture_bytes(&f, "a2 'heat' 03 'name' 'new'"));
    for (size_t failing = 0; failing < 2; failing++) {
        ship ships[2] = {0};
        f.heap.fail_at = failing ? f.heap.requests + 1 : 0;
        assert_int_equal(cairn_value_construct(f.env.allocator, &f.layout, ships), !failing);
        assert_string_equal(ships[1].name, "new");
        assert_int_equal(ships[1].heat, 3);
        assert_int_equal(ships[1].cache, 4);
        cairn_value_destroy(f.env.allocator, &f.layout, ships);
    }
    fixture_close(&f);
}

static void a_type_with_hooks_has_a_default_too(void **state) {
    (void)state;
    fixture f;
    fixture_start(&f);
    cairn_layout boxed = *box_layout(&f.arena, OF(I32));
    boxed.default_value = &(box){.contents = &(int32_t){5}};
    fixture_compile(&f, &boxed);
    assert_record(&f, "a2 'kind' 'i32' 'default' 05");
    box value = {0};
    assert_true(cairn_value_construct(f.env.allocator, &f.layout, &value));
    assert_int_equal(*(int32_t *)value.contents, 5);
    cairn_value_destroy(f.env.allocator, &f.layout, &value);
    fixture_close(&f);
}

static void a_zero_default_is_saved_only_to_overrule_a_nested_one(void **state) {
    (void)state;
    fixture f;
    fixture_open(&f, LAYOUT(STRUCT, SHIP, .default_value = &(ship){.cache = 4}));
    assert_int_equal(f.layout.saved_default.size, 0);
    fixture_compile(&f, LAYOUT(ARRAY, .count = 1, .default_value = &(uint8_t){0},
                               .element = LAYOUT(U8, .default_value = &(uint8_t){1})));
    assert_record(&f, "a4 'kind' 'array' 'count' 01 'default' 8100"
                      "'element' a2 'kind' 'u8' 'default' 01");
    fixture_compile(&f, LAYOUT(ANY, .saved_default = fixture_bytes(&f, "00")));
    assert_record(&f, "a2 'kind' 'any' 'default' 00");
    fixture_close(&f);
}

static void bad_defaults_are_refused(void **state) {
    (void)state;
    refuses(LAYOUT(STRUCT, MEMBERS(MEMBER("to", OF(ENTITY))), .default_value = &(cairn_entity){5}),
            CAIRN_ERROR_LAYOUT, "member to: the default: it cannot hold a reference");
    refuses(LAYOUT(RUNTIME, .size = 1, .default_value = "", .hooks = &(cairn_hooks){0}),
            CAIRN_ERROR_LAYOUT, "use a construct hook");
    uint8_t deep[CAIRN_MAX_DEFAULT_DEPTH + 2] = {0};
    memset(deep, 0x81, sizeof deep - 1);
    refuses(LAYOUT(ANY, .saved_default = {deep, sizeof deep}), CAIRN_ERROR_LIMIT, "24 deep");
}

/* ---- Logical rules ---- */

static const char *check_odd(void *context, const void *value) {
    (void)context;
    return *(const uint8_t *)value % 2 ? NULL : "it is even";
}

static bool lacks_key(void *context, const char *catalogue, const cairn_item *key) {
    (void)context;
    return strcmp(catalogue, "tools") == 0 && !cairn_bytes_equal(key->as.bytes, cairn_text("axe"));
}

static bool is_alive(void *context, cairn_entity entity) {
    (void)context;
    return entity != DELETED;
}

/* Validates a struct that has only this member. `finding` is NULL if there should be none. */
static void judges(cairn_member member, const void *value, const char *finding) {
    member.name = "m";
    fixture f;
    fixture_open(&f, LAYOUT(STRUCT, .members = &member, .member_count = 1));
    const cairn_validation *validation;
    assert_ok(cairn_validation_compile(&f.arena, &f.layout, &validation, &f.error), &f.error);
    cairn_validation_env env = {.lacks_key = lacks_key, .is_alive = is_alive};
    cairn_status status = cairn_validation_run(validation, value, &env, &f.error);
    if (finding) {
        assert_refused(status, &f.error, CAIRN_ERROR_RULE, finding);
    } else {
        assert_ok(status, &f.error);
    }
    fixture_close(&f);
}

static void ranges_are_exact(void **state) {
    (void)state;
    cairn_member large = {.kind = CAIRN_KIND_U64, .max = CAIRN_BOUND(UINT64_MAX - 1)};
    judges(large, &(uint64_t){UINT64_MAX - 1}, NULL);
    judges(large, &(uint64_t){UINT64_MAX},
           "member m: the value 18446744073709551615 breaks the rule max = 18446744073709551614");
    cairn_member low = {.kind = CAIRN_KIND_I64, .min = CAIRN_BOUND(INT64_MIN + 1)};
    judges(low, &(int64_t){INT64_MIN + 1}, NULL);
    judges(low, &(int64_t){INT64_MIN}, "min = -9223372036854775807");
    cairn_member shares = {
        .kind = CAIRN_KIND_F32, .count = 2, .min = CAIRN_BOUND(0), .max = CAIRN_BOUND(0.1)};
    judges(shares, (float[]){-0.0F, 0.1F}, NULL);
    judges(shares, (float[]){0, 0.2F}, "member m[1]: the value 0.2 breaks the rule max = 0.1");
    judges(shares, (float[]){NAN, 0}, "the value NaN breaks the rule min = 0");
}

static void findings_name_the_member_the_rule_and_the_value(void **state) {
    (void)state;
    cairn_member tool = {.kind = CAIRN_KIND_STRING, .catalogue = "tools"};
    judges(tool, (const char *[]){"axe"}, NULL);
    judges(tool, (const char *[]){NULL}, NULL);
    judges(tool, (const char *[]){"saw"}, "the value 'saw' breaks the rule catalogue = tools");
    tool.catalogue = "unknown";
    judges(tool, (const char *[]){"saw"}, NULL);
    tool.non_zero = true;
    judges(tool, (const char *[]){""}, "the rule nonZero: it is empty");

    cairn_member target = {.kind = CAIRN_KIND_ID, .non_zero = true};
    judges(target, &(cairn_part){1, 0}, NULL);
    judges(target, &(cairn_part){1, DELETED}, "nonZero: it refers to a deleted entity");
    target.sync = CAIRN_SYNC_EPHEMERAL;
    judges(target, &(cairn_part){0}, NULL);

    cairn_validator odd = {.name = "odd", .check = check_odd};
    const char *even = "member m: the value 2 breaks the rule validate = odd: it is even";
    judges((cairn_member){.kind = CAIRN_KIND_U8, .validator = odd}, "\1", NULL);
    judges((cairn_member){.kind = CAIRN_KIND_U8, .validator = odd}, "\2", even);
    judges((cairn_member){.layout = LAYOUT(U8, .validator = odd)}, "\2", even);
    judges(
        (cairn_member){.layout = LAYOUT(PROXY, TALLY, .element = OF(STRING)), .catalogue = "tools"},
        &(int){2}, "member m: the value '||' breaks");
}

static void rules_are_in_the_record_and_the_shape_but_callbacks_are_not(void **state) {
    (void)state;
    cairn_member member = {.name = "m",
                           .kind = CAIRN_KIND_I8,
                           .min = CAIRN_BOUND(-2.0),
                           .max = CAIRN_BOUND(7U),
                           .non_zero = true,
                           .catalogue = "c",
                           .validator = {.name = "odd", .check = check_odd}};
    cairn_layout given = *LAYOUT(STRUCT, .members = &member, .member_count = 1,
                                 .validator = {.name = "whole"}, .hooks = &(cairn_hooks){0});
    fixture f;
    fixture_open(&f, &given);
    assert_record(&f, "a3 'kind' 'struct' 'members' 81 a7 'max' 07 'min' 21 'name' 'm'"
                      "'layout' a1 'kind' 'i8' 'nonZero' f5 'validate' 'odd' 'catalogue' 'c'"
                      "'validate' 'whole'");
    cairn_layout first = f.layout;
    given.hooks = NULL;
    member.validator.check = NULL;
    fixture_compile(&f, &given);
    assert_true(cairn_layout_same_shape(&first, &f.layout));
    member.max = (cairn_bound)CAIRN_BOUND(8);
    fixture_compile(&f, &given);
    assert_false(cairn_layout_same_shape(&first, &f.layout));

    member = (cairn_member){.name = "m", .kind = CAIRN_KIND_I8, .validator = {.name = "odd"}};
    fixture_compile(&f, &given);
    const cairn_validation *validation;
    assert_ok(cairn_validation_compile(&f.arena, &f.layout, &validation, &f.error), &f.error);
    assert_null(validation);
    fixture_close(&f);
}

static void rules_that_make_no_sense_are_refused(void **state) {
    (void)state;
    const struct {
        cairn_member member;
        const char *words;
    } cases[] = {
        {{.kind = CAIRN_KIND_U8, .max = CAIRN_BOUND(256)}, "m: max is 256, which cannot bound u8"},
        {{.kind = CAIRN_KIND_U64, .min = CAIRN_BOUND(-1)}, "min is -1"},
        {{.kind = CAIRN_KIND_I64, .max = CAIRN_BOUND(UINT64_MAX)}, "cannot bound i64"},
        {{.kind = CAIRN_KIND_I32, .max = CAIRN_BOUND(0.5)}, "max is 0.5"},
        {{.kind = CAIRN_KIND_F32, .max = CAIRN_BOUND(NAN)}, "max is NaN"},
        {{.kind = CAIRN_KIND_F64, .min = CAIRN_BOUND(2), .max = CAIRN_BOUND(1)}, "above the max"},
        {{.kind = CAIRN_KIND_STRING, .min = CAIRN_BOUND(1)},
         "min does not apply to the kind string"},
        {{.kind = CAIRN_KIND_F32, .catalogue = "c"}, "catalogue does not apply"},
        {{.kind = CAIRN_KIND_BYTES, .non_zero = true}, "nonZero does not apply"},
        {{.kind = CAIRN_KIND_U8, .catalogue = "\xff"}, "the catalogue: "},
        {{.kind = CAIRN_KIND_U8, .validator = {.check = check_odd}}, "needs a name"}};
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        cairn_member member = cases[i].member;
        member.name = "m";
        refuses(LAYOUT(STRUCT, .members = &member, .member_count = 1), CAIRN_ERROR_LAYOUT,
                cases[i].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_destroy_hook_alone_forbids_copying),
        cmocka_unit_test(a_construct_hook_alone_leaves_strings_to_cairn),
        cmocka_unit_test(an_undescribed_type_is_saved_only_as_a_definition),
        cmocka_unit_test(a_blob_is_a_link_or_null),
        cmocka_unit_test(a_proxy_lends_its_record_and_may_fail_either_way),
        cmocka_unit_test(callbacks_must_suit_the_kind),
        cmocka_unit_test(a_default_is_copied_and_given_to_nested_values),
        cmocka_unit_test(a_type_with_hooks_has_a_default_too),
        cmocka_unit_test(a_zero_default_is_saved_only_to_overrule_a_nested_one),
        cmocka_unit_test(bad_defaults_are_refused),
        cmocka_unit_test(ranges_are_exact),
        cmocka_unit_test(findings_name_the_member_the_rule_and_the_value),
        cmocka_unit_test(rules_are_in_the_record_and_the_shape_but_callbacks_are_not),
        cmocka_unit_test(rules_that_make_no_sense_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
