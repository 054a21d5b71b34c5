/* Comparisons that cannot finish: blocks that are missing, damaged or forged, and lack of memory.
 */
#include "diff/harness.h"
#include "support/sweep.h"

#include "ipld/block_reader.h"
#include "ipld/cbor.h"
#include "schema/record.h"

#include <stdio.h>

/* ---- Failures at every step ---- */

static void load_scene(harness *test, const char *types, const char *name, int turn) {
    harness_new_world(test);
    harness_run(test, types);
    char code[512];
    snprintf(code, sizeof code,
             "Likes {}\nfar { a {}\n b {} }\nlist { OrderedChildren }\n"
             "%s {\n OrderedChildren; { S: {x: 1} }\n { S: {x: 1} }\n { S: {x: 5, y: %d} }\n"
             " gun { S: {at: %s} }\n}\n"
             "e { (Likes, far.%c) }\nonly%d { inner%d {} }\n",
             name, turn, name, 'a' + turn, turn, turn);
    harness_run(test, code);
    for (int i = 0; i < 40; i++) {
        snprintf(code, sizeof code, "list { item%d { S: {x: %d} } }", (i + turn) % 40, !i);
        harness_run(test, code);
    }
    harness_take_root(test);
}

/* An edit that takes every stage of the comparison. Returns the number of its changes. */
static size_t load_rich_edit(harness *test) {
    load_scene(test, "struct S(x: i32, y: i32, at: entity)", "ship", 0);
    load_scene(test, "struct S(y: i32, x: i32, at: entity, z: f32)", "boat", 1);
    test->desc.find_all_paths = true;
    assert_ok(harness_compare(test), &test->error);
    return cairn_diff_count(test->diff);
}

static void each_missing_or_damaged_block_is_refused_by_name(void **state) {
    spare_calls(true);
    harness *test = *state;
    load_rich_edit(test);
    for (size_t read = test->reads; read; read--) {
        test->lose_read = read;
        assert_refused(harness_compare(test), &test->error, CAIRN_ERROR_NOT_FOUND, "bafyrei");
        test->lose_read = 0;
        test->damage_read = read;
        assert_refused(harness_compare(test), &test->error, CAIRN_ERROR_DAMAGED, "bafyrei");
        test->damage_read = 0;
        assert_null(test->diff);
    }
    spare_calls(false);
}

static void each_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    harness *test = *state;
    size_t changes = load_rich_edit(test);
    test_heap heap = {0};
    test->desc.allocator = test_heap_allocator(&heap);
    for (sweep turns = SWEEP_OF(&heap, .is_strict = true);
         !sweep_try(&turns, harness_compare(test), &test->error);) {
        assert_int_equal(heap.live, 0);
    }
    assert_int_equal(cairn_diff_count(test->diff), changes);
    cairn_diff_free(test->diff);
    test->diff = NULL;
    assert_int_equal(heap.live, 0);
}

/* ---- Forged blocks ---- */

/* Stores the buffer as a block, and frees it. */
static cairn_digest put(harness *test, cairn_buffer *out) {
    cairn_block block = {.bytes = cairn_buffer_bytes(out)};
    block.cid = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, block.bytes);
    assert_int_equal(test->blocks->put(test->blocks->context, &block, 1, NULL), CAIRN_OK);
    cairn_buffer_free(out);
    cairn_digest digest;
    memcpy(&digest, block.cid.digest, sizeof digest);
    return digest;
}

/* Starts an entity whose block has `more` keys after its name. */
static cairn_buffer start_entity(size_t number, const char *name, size_t more) {
    cairn_id id = {{1}};
    cairn_store_big_endian(id.bytes + 8, number);
    cairn_buffer out = {0};
    cairn_cbor_write_head(&out, CAIRN_CBOR_MAP, 2 + more);
    cairn_cbor_write_key(&out, "id");
    cairn_cbor_write_id(&out, &id);
    cairn_cbor_write_key(&out, "name");
    cairn_cbor_write_key(&out, name);
    return out;
}

/* Each letter of `names` is the key of one child. */
static void write_children(cairn_buffer *out, const char *names, const cairn_digest *children) {
    cairn_cbor_write_key(out, "children");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, strlen(names));
    for (size_t i = 0; names[i]; i++) {
        cairn_cbor_write_head(out, CAIRN_CBOR_LIST, 2);
        cairn_cbor_write_bytes(out, cairn_bytes_at(&names[i], 1));
        cairn_cbor_write_link(out, &children[i]);
    }
}

/* Makes the next root, whose one top entity is listed as "a". */
static void forge_root(harness *test, cairn_digest top) {
    static const uint8_t empty_tree[] = {0xa2, 0x61, 'e', 0x80, 0x61, 'l', 0xf6};
    cairn_buffer out = {0};
    cairn_buffer_append(&out, empty_tree, sizeof empty_tree);
    cairn_digest empty = put(test, &out);
    cairn_cbor_write_head(&out, CAIRN_CBOR_MAP, 4);
    cairn_cbor_write_key(&out, "outside");
    cairn_cbor_write_link(&out, &empty);
    cairn_cbor_write_key(&out, "version");
    cairn_cbor_write_signed(&out, 1);
    write_children(&out, "a", &top);
    cairn_cbor_write_key(&out, "definitions");
    cairn_cbor_write_link(&out, &empty);
    cairn_digest root = put(test, &out);
    test->roots[0] = test->roots[1];
    test->roots[1] = cairn_cid_from_digest(&root);
}

static cairn_digest forge_entity(harness *test, size_t number, const char *name, const char *keys,
                                 const cairn_digest *children) {
    cairn_buffer out = start_entity(number, name, *keys != '\0');
    if (*keys) {
        write_children(&out, keys, children);
    }
    return put(test, &out);
}

static void forge_chain(harness *test, size_t depth) {
    cairn_digest below = forge_entity(test, depth, "a", "", NULL);
    while (--depth) {
        below = forge_entity(test, depth, "a", "a", &below);
    }
    forge_root(test, below);
}

static void depth_is_limited(void **state) {
    harness *test = *state;
    forge_chain(test, CAIRN_MAX_HIERARCHY_DEPTH - 1);
    forge_chain(test, CAIRN_MAX_HIERARCHY_DEPTH);
    assert_ok(harness_compare(test), &test->error);
    assert_int_equal(cairn_diff_count(test->diff), 1);
    forge_chain(test, CAIRN_MAX_HIERARCHY_DEPTH + 1);
    assert_refused(harness_compare(test), &test->error, CAIRN_ERROR_LIMIT, "1024 deep");
}

static void a_small_graph_cannot_stand_for_a_vast_tree(void **state) {
    harness *test = *state;
    harness_take_root(test);
    cairn_digest level[2] = {forge_entity(test, 1, "a", "", NULL),
                             forge_entity(test, 2, "b", "", NULL)};
    for (size_t number = 3; number < 200; number += 2) {
        cairn_digest a = forge_entity(test, number, "a", "ab", level);
        level[1] = forge_entity(test, number + 1, "b", "ab", level);
        level[0] = a;
    }
    forge_root(test, level[0]);
    assert_refused(harness_compare(test), &test->error, CAIRN_ERROR_FORMAT, "two entities");
    assert_in_range(test->reads, 1, 20);
}

static void forge_order(harness *test, uint8_t first_byte) {
    cairn_buffer out = {0};
    cairn_cbor_write_head(&out, CAIRN_CBOR_LIST, 1);
    cairn_cbor_write_id(&out, &(cairn_id){{first_byte}});
    cairn_digest chunk = put(test, &out);
    for (size_t level = 0; level < 50; level++) {
        cairn_cbor_write_head(&out, CAIRN_CBOR_LIST, 2);
        cairn_cbor_write_link(&out, &chunk);
        cairn_cbor_write_link(&out, &chunk);
        chunk = put(test, &out);
    }
    out = start_entity(1, "a", 1);
    cairn_cbor_write_key(&out, "order");
    cairn_cbor_write_link(&out, &chunk);
    forge_root(test, put(test, &out));
}

static void a_few_chunks_cannot_stand_for_a_vast_order(void **state) {
    harness *test = *state;
    forge_order(test, 1);
    forge_order(test, 2);
    assert_refused(harness_compare(test), &test->error, CAIRN_ERROR_FORMAT,
                   "entity a: an order has a child twice");
}

static void a_child_under_the_wrong_key_is_refused(void **state) {
    harness *test = *state;
    harness_take_root(test);
    forge_root(test, forge_entity(test, 1, "b", "", NULL));
    assert_refused(harness_compare(test), &test->error, CAIRN_ERROR_FORMAT, "bafyrei");
}

static void a_value_that_does_not_fit_its_layout_names_its_place(void **state) {
    harness *test = *state;
    harness_take_root(test);
    harness_run(test, "struct S(x: u8)");
    cairn_buffer out = {0};
    cairn_layout_write_record(cairn_type_layout(test->world, cairn_lookup(test->world, "S")), &out);
    cairn_digest layout = put(test, &out);
    out = start_entity(1, "a", 1);
    cairn_cbor_write_key(&out, "components");
    cairn_cbor_write_head(&out, CAIRN_CBOR_LIST, 1);
    cairn_cbor_write_head(&out, CAIRN_CBOR_LIST, 2);
    cairn_cbor_write_link(&out, &layout);
    cairn_cbor_write_head(&out, CAIRN_CBOR_MAP, 1);
    cairn_cbor_write_key(&out, "x");
    cairn_cbor_write_signed(&out, 256);
    forge_root(test, put(test, &out));
    assert_int_not_equal(harness_compare(test), CAIRN_OK);
    assert_string_equal(test->error.entity, "a");
    assert_string_equal(test->error.member, "x");
}

static void a_root_must_be_a_snapshot(void **state) {
    harness *test = *state;
    harness_take_root(test);
    cairn_digest entity = forge_entity(test, 1, "a", "", NULL);
    test->roots[0] = cairn_cid_from_digest(&entity);
    assert_refused(harness_compare(test), &test->error, CAIRN_ERROR_FORMAT, "not a Cairn snapshot");
    test->roots[0].codec = CAIRN_CODEC_RAW;
    assert_refused(harness_compare(test), &test->error, CAIRN_ERROR_FORMAT, "not a DAG-CBOR");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(each_missing_or_damaged_block_is_refused_by_name),
        HARNESS_TEST(each_failed_allocation_is_reported_and_leaks_nothing),
        HARNESS_TEST(depth_is_limited),
        HARNESS_TEST(a_small_graph_cannot_stand_for_a_vast_tree),
        HARNESS_TEST(a_few_chunks_cannot_stand_for_a_vast_order),
        HARNESS_TEST(a_child_under_the_wrong_key_is_refused),
        HARNESS_TEST(a_value_that_does_not_fit_its_layout_names_its_place),
        HARNESS_TEST(a_root_must_be_a_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
