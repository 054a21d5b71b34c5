/* The routes that only read. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>

static void an_entity_gives_each_kind_of_value(void **state) {
    fixture *self = *state;
    ask(self, "entity?entity=harbour.tug", "");
    expect(self, "parent", "'harbour'");
    expect(
        self, "parts/component=Log/value",
        "{'note': 'smörgås', 'berth': 'South', 'signals': ['Horn', 'Flag'], 'at': {'x': 1, 'y': 2},"
        " 'crew': ['Ada', 'Bo'], 'fares': [[1, 2.5]], 'follows': 'harbour.pier',"
        " 'tonnes': {'$integer': '18446744073709551615'},"
        " 'debt': {'$integer': '-9007199254740993'}, 'seal': {'$bytes': '01ff'}}");
    expect(self, "parts/component=Extras/value",
           "{'spare': [5], 'cargo': {'label': 'tea'}, 'memo': {'seen': [1, 'two']},"
           " 'part': ['Moored', 'harbour.pier'], 'chart': null}");
    expect(self, "parts/component=Extras/layout/default/cargo", "{'crates': 7}");
    expect(self, "parts/component=Moored", "{'component': 'Moored', 'target': 'harbour.pier'}");
    expect(self, "parts/component=Engine/layout/members/0",
           "{'name': 'speed', 'layout': {'kind': 'f32'}, 'unit': 'Knots', 'symbol': 'kn',"
           " 'min': '0', 'max': '30'}");

    ask(self, "entity?entity=harbour.pier", "");
    expect(self, "parts/0/value/x", "0.1");
}

static void inherited_and_overriding_values_name_their_base(void **state) {
    fixture *self = *state;
    ask(self, "entity?entity=harbour.tug", "");
    expect(self, "parts/component=Paint/inherited", "'Boat'");
    expect(self, "parts/component=Paint/value/gloss", "true");
    expect(self, "parts/component=Engine/inherited", NULL);
    expect(self, "parts/component=Engine/overrides",
           "{'base': 'Boat', 'value': {'speed': 12, 'gear': 1}}");
    expect(self, "parts/component=flecs.core.Prefab", NULL);
}

static void the_tree_lists_what_is_open(void **state) {
    fixture *self = *state;
    ask(self, "entities?parent=harbour&offset=1&limit=1", "");
    expect(self, "total", "3");
    expect(self, "entities/0/path", "'harbour.tug'");
    expect(self, "entities/0/base", "'Boat'");
    expect(self, "entities/1", NULL);

    ask(self, "entities", "");
    int closed = found_at(self, "total")->valueint;
    expect(self, "entities/name=flecs", NULL);
    expect(self, "entities/name=Boat/role", "'prefab'");
    expect(self, "entities/name=Spot/role", "'type'");
    ask(self, "entities?open=harbour,gone&locate=harbour.barge", "");
    assert_int_equal(found_at(self, "total")->valueint, closed + 3);
    assert_int_equal(found_at(self, "located")->valueint, closed + 2);
    expect(self, "entities/name=barge/depth", "1");
    ask(self, "entities?all", "");
    expect(self, "entities/name=flecs/role", "'outside'");
}

static void a_list_follows_the_world(void **state) {
    fixture *self = *state;
    ask(self, "entities?search=AR", "");
    expect(self, "entities/name=barge/path", "'harbour.barge'");
    cairn_entity barge = cairn_lookup(self->world, "harbour.barge");
    assert_int_equal(cairn_entity_rename(self->world, barge, "punt"), CAIRN_OK);
    ask(self, "entities?search=AR", "");
    expect(self, "entities/path=harbour.punt", NULL);

    char route[64];
    char digits[CAIRN_ID_TEXT_SIZE];
    cairn_id id = cairn_entity_id(self->world, barge);
    snprintf(route, sizeof route, "entities?search=%%23%s", cairn_id_format(&id, digits) + 25);
    ask(self, route, "");
    expect(self, "total", "1");
    expect(self, "entities/0/name", "'punt'");
}

static void a_query_gives_the_values_that_it_names(void **state) {
    fixture *self = *state;
    ask(self, "query", "{'terms': ' Engine, !Prefab, ( Moored , * ), '}");
    expect(self, "total", "1");
    expect(self, "entities/0/parts/component=Engine/value/speed", "20");
    expect(self, "entities/0/parts/component=Moored/target", "'harbour.pier'");
    expect(self, "entities/0/parts/component=Log", NULL);
    ask(self, "query?terms=Afloat,+!(*,%22harbour.pier%22)", "");
    expect(self, "entities/0/name", "'barge'");
    refused(self, "query?terms=Engin", "", 404, "did you mean 'Engine'");
    refused(self, "query?terms=(Moored", "", 400, "needs ',' after \"(Moored\"");
    refused(self, "query?terms=Afloat,,Log", "", 400, "has no name");
}

static void the_revision_moves_only_with_the_world(void **state) {
    fixture *self = *state;
    ask(self, "state", "");
    int revision = found_at(self, "revision")->valueint;
    ask(self, "storage", "");
    ask(self, "state", "");
    assert_int_equal(found_at(self, "revision")->valueint, revision);
    cairn_entity pier = cairn_lookup(self->world, "harbour.pier");
    float spot[] = {5, 5};
    assert_int_equal(
        cairn_set(self->world, pier, cairn_lookup(self->world, "Spot"), spot, sizeof spot),
        CAIRN_OK);
    ask(self, "state", "");
    assert_true(found_at(self, "revision")->valueint > revision);
}

static void a_block_is_what_its_cid_says(void **state) {
    fixture *self = *state;
    char route[96];
    char spelled[CAIRN_CID_TEXT_SIZE];
    cairn_cid root = root_of(self);
    ask(self, "root", "");
    assert_string_equal(found_at(self, "root")->valuestring, cairn_cid_format(&root, spelled));

    snprintf(route, sizeof route, "block?cid=%s", spelled);
    ask(self, route, "");
    expect(self, "value/version", "1");
    uint8_t bytes[4096];
    const char *digits = found_at(self, "bytes")->valuestring;
    size_t size = strlen(digits) / 2;
    assert_true(size <= sizeof bytes);
    for (size_t i = 0; i < size; i++) {
        const char *high = strchr("0123456789abcdef", digits[2 * i]);
        const char *low = strchr("0123456789abcdef", digits[2 * i + 1]);
        bytes[i] = (uint8_t)((16 - strlen(high)) << 4 | (16 - strlen(low)));
    }
    assert_memory_equal(cairn_cid_of(CAIRN_CODEC_DAG_CBOR, (cairn_bytes){bytes, size}).digest,
                        root.digest, sizeof root.digest);

    snprintf(route, sizeof route, "block?cid=%s",
             found_at(self, "value/definitions/$link")->valuestring);
    ask(self, route, "");
    root.digest[0] ^= 1;
    snprintf(route, sizeof route, "block?cid=%s", cairn_cid_format(&root, spelled));
    refused(self, route, "", 404, "there is no block");
    refused(self, "block?cid=xyz", "", 400, "not a CID");
}

static size_t size_of_save(const fixture *self) {
    cairn_buffer file = {0};
    assert_int_equal(cairn_save(self->host, NULL, &file, NULL, NULL), CAIRN_OK);
    size_t size = file.size;
    cairn_buffer_free(&file);
    return size;
}

static void storage_agrees_with_the_tables_and_a_save(void **state) {
    fixture *self = *state;
    cairn_entity spot = cairn_lookup(self->world, "Spot");
    cairn_entity made[100];
    assert_int_equal(cairn_entity_new_many(self->world, 0, &(cairn_part){spot, 0}, 1, 100, made),
                     CAIRN_OK);
    ask(self, "storage", "");
    expect(self, "tables/0/parts", "[{'component': 'Spot', 'size': 8}]");
    expect(self, "tables/0/rows", "101");
    assert_int_equal(found_at(self, "tables/0/capacity")->valueint,
                     cairn_entity_location(self->world, made[0]).row_capacity);
    expect(self, "save/0/component", "'Spot'");
    expect(self, "entities", "118");

    /* A second component adds its own share to the file, and at most a byte to each block's length.
     */
    size_t before = size_of_save(self);
    int share = found_at(self, "save/component=Paint/bytes")->valueint;
    for (size_t i = 0; i < 100; i++) {
        assert_int_equal(cairn_add(self->world, made[i], cairn_lookup(self->world, "Paint")),
                         CAIRN_OK);
    }
    ask(self, "storage", "");
    share = found_at(self, "save/component=Paint/bytes")->valueint - share;
    assert_in_range(size_of_save(self) - before, share, share + 100);
}

#define LESSON                                                                                     \
    "{'steps': ['spawn Ship 1', 'spawn Tree 10', 'point p Ship', 'ref r Ship', 'add Ship'"

static void the_lesson_runs_on_real_pointers(void **state) {
    fixture *self = *state;
    ask(self, "references", LESSON ", 'write p 50']}");
    expect(self, "plain/uses/0", "{'step': 5, 'good': false, 'reached': 'Tree', 'x': '50'}");
    expect(self, "plain/tables/0/rows", "[{'entity': 'Tree', 'x': '50'}]");
    expect(self, "plain/holders/name=p/state", "'changed-table'");
    expect(self, "plain/holders/name=p/badSince", "4");
    expect(self, "plain/holders/name=r/table", "1");
    expect(self, "sparse/uses/0", "{'step': 5, 'good': true, 'reached': 'Ship', 'x': '50'}");

    ask(self, "references",
        LESSON ", 'point q Ship', 'launch A 1', 'launch B 1', 'launch C 1',"
               " 'launch D 1', 'read q', 'delete Ship', 'read r']}");
    expect(self, "plain/holders/name=q/state", "'table-grew'");
    expect(self, "plain/holders/name=q/freed", "true");
    expect(self, "plain/uses",
           "[{'step': 10, 'good': false, 'reached': null},"
           " {'step': 12, 'good': true, 'reached': null}]");
    expect(self, "sparse/uses/0/reached", "'Ship'");
    expect(self, "sparse/holders/name=q/state", "'deleted'");

    refused(self, "references?steps=spawn+A+1,add+B", "", 404, "step 2: there is no entity 'B'");
    refused(self, "references?steps=spawn+A+1+2", "", 400, "not an operation");
    refused(self, "references?steps=spawn+A+1e99", "", 400, "not a number");
}

static void names_of_any_bytes_come_back_as_they_are(void **state) {
    fixture *self = *state;
    const char *name = "<b>\"a.b\\\n\x01\xf0\x9f\xaa\xa8";
    cairn_entity entity = 0;
    assert_int_equal(
        cairn_entity_new(self->world, &CAIRN_DESC(cairn_entity_desc, .name = name), &entity),
        CAIRN_OK);
    ask(self, "entities", "{'search': '\\u0001\\ud83e\\udea8'}");
    assert_string_equal(found_at(self, "entities/0/name")->valuestring, name);
}

static void bad_requests_are_refused_by_name(void **state) {
    fixture *self = *state;
    refused(self, "entitys", "", 404, "did you mean 'entity'");
    refused(self, "entity", "", 400, "'entity' is missing");
    refused(self, "entity?entity=harbor", "", 404, "did you mean 'harbour'");
    refused(self, "entities?limt=1", "", 400, "did you mean 'limit'");
    refused(self, "entities?limit=ten", "", 400, "the parameter 'limit'");
    refused(self, "entities?limit=1001", "", 413, "at most 1000");
    refused(self, "entities?search=%00", "", 400, "cannot hold a NUL");
    refused(self, "entities?search=%ff", "", 400, "the parameter 'search'");
    refused(self, "entities?search=a&parent=harbour", "", 400, "takes no 'parent'");
    refused(self, "entities", "[]", 400, "must be a JSON object");
    refused(self, "entities", "{'limit': 1,}", 400, "expected a string at byte 13");
    refused(self, "entities", "{'limit': 1} 2", 400, "expected the end");
    refused(self, "entities", "{'limit': 1e999}", 400, "a smaller number");
    refused(self, "entities", "{'search': '\\ud800'}", 400, "surrogate");
    refused(self, "entities", "{'all': true, 'all': true}", 400, "");
    char deep[1000] = "{'open':";
    memset(deep + strlen(deep), '[', 900);
    refused(self, "entities", deep, 413, "nested deeper");
    ask(self, "entities?offset=18446744073709551615", "\xef\xbb\xbf{\r\n\t'limit': null}");
    expect(self, "entities", "[]");
}

static void a_damaged_body_gets_an_answer(void **state) {
    fixture *self = *state;
    static const char sound[] = "{'entity': 'harbour.tug', 'component': 'Log', 'at': ['crew', 0],"
                                " 'value': [{'$bytes': '00'}, -1.5e3, '\\u00e9', true, {}]}";
    uint64_t seed = 1;
    for (size_t round = 0; round < 3000; round++) {
        char body[sizeof sound];
        memcpy(body, sound, sizeof body);
        body[random_below(&seed, sizeof body - 1)] = (char)random_next(&seed);
        body[random_below(&seed, sizeof body - 1)] = sound[random_below(&seed, sizeof sound)];
        assert_in_range(send_request(self, "set", body, true), 400, 422);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        INSPECTOR_TEST(an_entity_gives_each_kind_of_value),
        INSPECTOR_TEST(inherited_and_overriding_values_name_their_base),
        INSPECTOR_TEST(the_tree_lists_what_is_open),
        INSPECTOR_TEST(a_list_follows_the_world),
        INSPECTOR_TEST(a_query_gives_the_values_that_it_names),
        INSPECTOR_TEST(the_revision_moves_only_with_the_world),
        INSPECTOR_TEST(a_block_is_what_its_cid_says),
        INSPECTOR_TEST(storage_agrees_with_the_tables_and_a_save),
        INSPECTOR_TEST(the_lesson_runs_on_real_pointers),
        INSPECTOR_TEST(names_of_any_bytes_come_back_as_they_are),
        INSPECTOR_TEST(bad_requests_are_refused_by_name),
        INSPECTOR_TEST(a_damaged_body_gets_an_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
