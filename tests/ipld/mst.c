/* Merkle search trees, against public vectors, a recursive model and malformed trees. */
#include "fixture.h"

#include "ipld/mst.h"
#include "ipld/mst_key.h"

enum {
    MAX_ITEMS = 12000,
    KEY_ROOM = 40
};

typedef struct item {
    uint8_t key[KEY_ROOM];
    size_t size;
    cairn_digest value;
} item;

typedef struct table {
    size_t count;
    item items[MAX_ITEMS];
} table;

static table first_table;
static table second_table;

static cairn_bytes key_of(const item *entry) {
    return cairn_bytes_at(entry->key, entry->size);
}

static int compare_items(const void *a, const void *b) {
    return cairn_bytes_compare(key_of(a), key_of(b));
}

static void add_item(table *to, cairn_bytes key, cairn_digest value) {
    item *added = &to->items[to->count++];
    *added = (item){.size = key.size, .value = value};
    memcpy(added->key, key.data, key.size);
}

static void sort_and_drop_repeats(table *entries) {
    qsort(entries->items, entries->count, sizeof(item), compare_items);
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        if (kept == 0 || compare_items(&entries->items[kept - 1], &entries->items[i]) != 0) {
            entries->items[kept++] = entries->items[i];
        }
    }
    entries->count = kept;
}

/* Few letters, so that keys share prefixes of every size, and some are prefixes of others. */
static void add_random(table *to, uint64_t *seed, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint8_t key[KEY_ROOM];
        size_t size = random_below(seed, KEY_ROOM + 1);
        for (size_t at = 0; at < size; at++) {
            key[at] = random_below(seed, 4) ? 0 : 0xff;
        }
        add_item(to, cairn_bytes_at(key, size), digest_of(seed, sizeof *seed));
    }
    sort_and_drop_repeats(to);
}

static table *random_table(uint64_t seed, size_t count) {
    first_table.count = 0;
    add_random(&first_table, &seed, count);
    return &first_table;
}

/* ---- The model ---- */

static unsigned model_height(cairn_bytes key) {
    cairn_digest digest = digest_of(key.data, key.size);
    unsigned zeroes = 0;
    while (!(digest.bytes[zeroes / 8] & 0x80 >> zeroes % 8)) {
        zeroes++;
    }
    return zeroes / 2;
}

static void write_subtree(cairn_buffer *out, const char *key, const cairn_digest *link) {
    cairn_cbor_write_key(out, key);
    if (link) {
        cairn_cbor_write_link(out, link);
    } else {
        cairn_buffer_append_byte(out, CAIRN_CBOR_NULL);
    }
}

static void write_entry(cairn_buffer *out, cairn_bytes rest, size_t shared,
                        const cairn_digest *right, const cairn_digest *value) {
    cairn_cbor_write_head(out, CAIRN_CBOR_MAP, 4);
    cairn_cbor_write_key(out, "k");
    cairn_cbor_write_bytes(out, rest);
    cairn_cbor_write_key(out, "p");
    cairn_cbor_write_head(out, CAIRN_CBOR_UNSIGNED, shared);
    write_subtree(out, "t", right);
    write_subtree(out, "v", value);
}

static void begin_node(cairn_buffer *out, size_t entry_count) {
    append_hex(out, "a2 6165");
    cairn_cbor_write_head(out, CAIRN_CBOR_LIST, entry_count);
}

static size_t next_of_height(const item *items, size_t at, size_t end, unsigned height) {
    while (at < end && model_height(key_of(&items[at])) != height) {
        at++;
    }
    return at;
}

static cairn_digest model_node(const item *items, size_t first, size_t end, unsigned height);

static const cairn_digest *model_subtree(const item *items, size_t first, size_t end,
                                         unsigned height, cairn_digest *digest) {
    if (first == end) {
        return NULL;
    }
    *digest = model_node(items, first, end, height - 1);
    return digest;
}

static cairn_digest model_node(const item *items, size_t first, size_t end, unsigned height) {
    cairn_buffer entries = {0};
    cairn_digest below;
    item previous = {0};
    size_t count = 0;
    size_t first_entry = next_of_height(items, first, end, height);
    for (size_t at = first_entry; at < end; count++) {
        const item *entry = &items[at];
        size_t next = next_of_height(items, at + 1, end, height);
        size_t shared = 0;
        while (shared < previous.size && previous.key[shared] == entry->key[shared]) {
            shared++;
        }
        write_entry(&entries, cairn_bytes_at(entry->key + shared, entry->size - shared), shared,
                    model_subtree(items, at + 1, next, height, &below), &entry->value);
        previous = *entry;
        at = next;
    }
    cairn_buffer node = {0};
    begin_node(&node, count);
    cairn_buffer_append(&node, entries.data, entries.size);
    write_subtree(&node, "l", model_subtree(items, first, first_entry, height, &below));
    cairn_digest digest = digest_of(node.data, node.size);
    cairn_buffer_free(&entries);
    cairn_buffer_free(&node);
    return digest;
}

static cairn_digest model_root(const table *entries) {
    unsigned top = 0;
    for (size_t i = 0; i < entries->count; i++) {
        unsigned height = model_height(key_of(&entries->items[i]));
        top = height > top ? height : top;
    }
    return model_node(entries->items, 0, entries->count, top);
}

/* ---- Building, walking and finding ---- */

/* Each window overwrites the last, as the builder must allow. */
static void supply(void *context, size_t first, size_t count, cairn_mst_entry *entries) {
    static item window[CAIRN_MST_WINDOW];
    const table *source = context;
    for (size_t i = 0; i < count; i++) {
        window[i] = source->items[first + i];
        entries[i] = (cairn_mst_entry){key_of(&window[i]), &window[i].value};
    }
}

static cairn_digest build(fixture *f, table *entries) {
    cairn_digest root;
    assert_ok(cairn_mst_build(&f->writer, supply, entries, entries->count, &root), &f->error);
    return root;
}

static cairn_status collect(void *context, cairn_mst_entry entry) {
    if (entry.key.size > KEY_ROOM) {
        return CAIRN_ERROR_LIMIT;
    }
    add_item(context, entry.key, *entry.value);
    return CAIRN_OK;
}

static void assert_tree_holds(fixture *f, table *entries) {
    cairn_digest root = build(f, entries);
    cairn_digest expected = model_root(entries);
    assert_memory_equal(&root, &expected, sizeof root);

    second_table.count = 0;
    assert_ok(cairn_mst_walk(&f->reader, NULL, &root, collect, &second_table, &f->error),
              &f->error);
    assert_int_equal(second_table.count, entries->count);
    assert_memory_equal(second_table.items, entries->items, entries->count * sizeof(item));

    const cairn_digest *value;
    for (size_t i = 0; i < entries->count; i += 1 + entries->count / 20) {
        item wanted = entries->items[i];
        assert_ok(cairn_mst_find(&f->reader, &root, key_of(&wanted), &value, &f->error), &f->error);
        assert_memory_equal(value, &wanted.value, sizeof *value);
        wanted.size += wanted.size == 0;
        wanted.key[wanted.size - 1] = '?';
        assert_ok(cairn_mst_find(&f->reader, &root, key_of(&wanted), &value, &f->error), &f->error);
        assert_null(value);
    }
}

static void trees_of_every_size_match_the_model(void **state) {
    for (size_t count = 0; count < 80; count++) {
        assert_tree_holds(*state, random_table(count, count));
    }
    static const size_t counts[] = {350, 700, 1500, MAX_ITEMS};
    for (size_t i = 0; i < CAIRN_COUNT(counts); i++) {
        assert_tree_holds(*state, random_table(i, counts[i]));
    }
}

static void keys_of_one_height_make_one_long_node(void **state) {
    for (unsigned height = 0; height < 3; height++) {
        table *entries = random_table(height, height ? MAX_ITEMS : 2000);
        size_t kept = 0;
        for (size_t i = 0; i < entries->count; i++) {
            entries->items[kept] = entries->items[i];
            kept += model_height(key_of(&entries->items[i])) == height;
        }
        entries->count = kept;
        assert_tree_holds(*state, entries);
    }
}

/* ---- Public vectors ---- */

static cairn_bytes bytes_of(json_object *text) {
    return cairn_bytes_at(json_object_get_string(text), (size_t)json_object_get_string_len(text));
}

static void keys_have_the_public_heights(void **state) {
    (void)state;
    json_object *cases = read_vectors("mst/key_heights.json");
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *vector = json_object_array_get_idx(cases, i);
        cairn_bytes key = bytes_of(json_object_object_get(vector, "key"));
        cairn_digest digest = digest_of(key.data, key.size);
        assert_int_equal(cairn_mst_height(&digest),
                         json_object_get_int(json_object_object_get(vector, "height")));
    }
    json_object_put(cases);
}

static void keys_share_the_public_prefixes(void **state) {
    (void)state;
    json_object *cases = read_vectors("mst/common_prefix.json");
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *vector = json_object_array_get_idx(cases, i);
        assert_int_equal(cairn_mst_shared_size(bytes_of(json_object_object_get(vector, "left")),
                                               bytes_of(json_object_object_get(vector, "right"))),
                         json_object_get_int(json_object_object_get(vector, "len")));
    }
    json_object_put(cases);
}

static void add_listed(table *entries, json_object *vector, const char *list) {
    cairn_cid leaf;
    assert_true(cairn_cid_parse(text_of(vector, "leafValue"), &leaf));
    json_object *keys = json_object_object_get(vector, list);
    for (size_t i = 0; i < json_object_array_length(keys); i++) {
        add_item(entries, bytes_of(json_object_array_get_idx(keys, i)),
                 *(const cairn_digest *)leaf.digest);
    }
    sort_and_drop_repeats(entries);
}

static void remove_item(table *entries, size_t at) {
    entries->count--;
    memmove(&entries->items[at], &entries->items[at + 1], (entries->count - at) * sizeof(item));
}

static const item *look_up(const table *entries, const item *wanted) {
    return bsearch(wanted, entries->items, entries->count, sizeof(item), compare_items);
}

static void assert_root_is(fixture *f, table *entries, const char *expected) {
    cairn_digest root = build(f, entries);
    cairn_cid cid = cairn_cid_from_digest(&root);
    char text[CAIRN_CID_TEXT_SIZE];
    assert_string_equal(cairn_cid_format(&cid, text), expected);
}

static void trees_have_the_public_roots(void **state) {
    json_object *cases = read_vectors("mst/commit-proof-fixtures.json");
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *vector = json_object_array_get_idx(cases, i);
        table *entries = &first_table;
        entries->count = second_table.count = 0;
        add_listed(entries, vector, "keys");
        assert_root_is(*state, entries, text_of(vector, "rootBeforeCommit"));
        add_listed(entries, vector, "adds");
        add_listed(&second_table, vector, "dels");
        for (size_t at = entries->count; at-- > 0;) {
            if (look_up(&second_table, &entries->items[at])) {
                remove_item(entries, at);
            }
        }
        assert_root_is(*state, entries, text_of(vector, "rootAfterCommit"));
    }
    json_object_put(cases);
}

/* ---- Diff ---- */

static cairn_status log_difference(void *context, cairn_bytes key, const cairn_digest *before,
                                   const cairn_digest *after) {
    cairn_cbor_write_bytes(context, key);
    write_subtree(context, "before", before);
    write_subtree(context, "after", after);
    return CAIRN_OK;
}

static void plain_merge(const table *before, const table *after, cairn_buffer *log) {
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        const item *a = &before->items[i];
        const item *b = &after->items[j];
        int order = i == before->count ? 1 : j == after->count ? -1 : compare_items(a, b);
        if (order != 0 || memcmp(&a->value, &b->value, sizeof a->value) != 0) {
            log_difference(log, key_of(order < 0 ? a : b), order <= 0 ? &a->value : NULL,
                           order >= 0 ? &b->value : NULL);
        }
        i += order <= 0;
        j += order >= 0;
    }
}

/* Returns how many blocks the diff fetched. */
static size_t assert_diff_is_merge(fixture *f, table *before, table *after) {
    cairn_digest roots[] = {build(f, before), build(f, after)};
    cairn_buffer expected = {0};
    cairn_buffer found = {0};
    plain_merge(before, after, &expected);
    f->gets = 0;
    assert_ok(
        cairn_mst_diff(&f->reader, NULL, &roots[0], &roots[1], log_difference, &found, &f->error),
        &f->error);
    assert_same_bytes(cairn_buffer_bytes(&found), cairn_buffer_bytes(&expected));
    cairn_buffer_free(&expected);
    cairn_buffer_free(&found);
    return f->gets;
}

static table *edited_copy(const table *original, uint64_t seed, size_t edits) {
    table *copy = &second_table;
    copy->count = original->count;
    memcpy(copy->items, original->items, original->count * sizeof(item));
    size_t additions = 0;
    for (size_t i = 0; i < edits; i++) {
        size_t kind = copy->count ? random_below(&seed, 3) : 0;
        if (kind == 0) {
            additions++;
        } else if (kind == 1) {
            remove_item(copy, random_below(&seed, copy->count));
        } else {
            copy->items[random_below(&seed, copy->count)].value.bytes[0]++;
        }
    }
    add_random(copy, &seed, additions);
    return copy;
}

static void diff_agrees_with_a_plain_merge(void **state) {
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        table *before = random_table(round, random_below(&seed, round % 2 ? 8 : 150));
        table *after = edited_copy(before, ~round, random_below(&seed, round % 3 ? 4 : 100));
        assert_diff_is_merge(*state, before, after);
        assert_diff_is_merge(*state, after, before);
    }
}

static void diff_fetches_only_the_paths_to_what_changed(void **state) {
    table *before = random_table(7, 6000);
    assert_int_equal(assert_diff_is_merge(*state, before, before), 0);
    for (uint64_t seed = 0; seed < 6; seed++) {
        /* Each tree has over a thousand nodes, in about seven levels. */
        assert_in_range(assert_diff_is_merge(*state, before, edited_copy(before, seed, 2)), 2, 50);
    }
}

/* ---- Malformed trees ---- */

/* Keys whose heights are their names. */
#define HEIGHT_0 "asdf"
#define HEIGHT_1 "blue"
#define HEIGHT_8 "app.bsky.feed.post/9adeb165882c"

static const cairn_digest any_value = {{1}};

static cairn_digest end_node(fixture *f, const cairn_digest *left) {
    write_subtree(&f->block, "l", left);
    return put_block(f);
}

/* A node with one entry, or none if `key` is NULL. */
static cairn_digest put_node(fixture *f, const cairn_digest *left, const char *key,
                             const cairn_digest *right) {
    begin_node(&f->block, key != NULL);
    if (key) {
        write_entry(&f->block, cairn_text(key), 0, right, &any_value);
    }
    return end_node(f, left);
}

static cairn_status ignore(void *context, cairn_mst_entry entry) {
    (void)context;
    (void)entry;
    return CAIRN_OK;
}

static void assert_walks_refuse(fixture *f, cairn_digest root, cairn_status status,
                                const char *words) {
    f->gets = 0;
    assert_refused(cairn_mst_walk(&f->reader, NULL, &root, ignore, NULL, &f->error), &f->error,
                   status, words);
    assert_non_null(strstr(f->error.message, "block bafyrei"));
    cairn_digest empty = put_node(f, NULL, NULL, NULL);
    assert_refused(
        cairn_mst_diff(&f->reader, NULL, &empty, &root, log_difference, &f->block, &f->error),
        &f->error, status, words);
    f->block.size = 0;
    assert_in_range(f->gets, 1, 40);
}

/* The fault lies on the way to the key HEIGHT_0. */
static void assert_all_refuse(fixture *f, cairn_digest root, cairn_status status,
                              const char *words) {
    assert_walks_refuse(f, root, status, words);
    const cairn_digest *value;
    assert_refused(cairn_mst_find(&f->reader, &root, cairn_text(HEIGHT_0), &value, &f->error),
                   &f->error, status, words);
}

static void malformed_keys_are_refused(void **state) {
    fixture *f = *state;
    static char long_key[CAIRN_MST_MAX_KEY_SIZE];
    memset(long_key, 'z', sizeof long_key - 1);
    const struct {
        const char *rest;
        size_t shared;
        cairn_status status;
        const char *words;
    } cases[] = {
        {"A", 0, CAIRN_ERROR_FORMAT, "out of order"},
        {"", 4, CAIRN_ERROR_FORMAT, "out of order"},
        {"", 2, CAIRN_ERROR_FORMAT, "out of order"},
        {"sz", 1, CAIRN_ERROR_FORMAT, "fewer bytes than it could"},
        {"z", 5, CAIRN_ERROR_FORMAT, "more bytes than the key before"},
        {long_key, 2, CAIRN_ERROR_LIMIT, "4114 bytes"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        begin_node(&f->block, 2);
        write_entry(&f->block, cairn_text(HEIGHT_0), 0, NULL, &any_value);
        write_entry(&f->block, cairn_text(cases[i].rest), cases[i].shared, NULL, &any_value);
        assert_all_refuse(f, end_node(f, NULL), cases[i].status, cases[i].words);
    }
}

static void malformed_shapes_are_refused(void **state) {
    fixture *f = *state;
    cairn_status format = CAIRN_ERROR_FORMAT;
    cairn_digest empty = put_node(f, NULL, NULL, NULL);
    cairn_digest leaf = put_node(f, NULL, HEIGHT_0, NULL);
    assert_all_refuse(f, put_node(f, &leaf, NULL, NULL), format, "top node of a tree has no");
    assert_all_refuse(f, put_node(f, &empty, HEIGHT_1, NULL), format, "empty subtree");
    assert_all_refuse(f, put_node(f, NULL, HEIGHT_0, &leaf), format, "height 0 has a subtree");
    assert_all_refuse(f, put_node(f, NULL, HEIGHT_8, &leaf), format, "0 is in a node of height 7");
    assert_all_refuse(f, put_node(f, &any_value, HEIGHT_1, NULL), CAIRN_ERROR_NOT_FOUND, "missing");
    assert_walks_refuse(f, put_node(f, NULL, HEIGHT_1, &leaf), format, "out of order");

    append_hex(&f->block, "a3 6165 80 616c f6 6178 00");
    assert_all_refuse(f, put_block(f), format, "unknown key 'x'");
    append_hex(&f->block, "a2 6165 81 a1 616b 40 616c f6");
    assert_all_refuse(f, put_block(f), format, "missing key 'p'");
}

/* Whatever the walk accepts must be what the builder makes of the entries that it visited. */
static void no_edit_of_a_node_gives_a_second_encoding(void **state) {
    fixture *f = *state;
    cairn_digest root = build(f, random_table(11, 30));
    cairn_bytes node;
    assert_ok(cairn_block_fetch(&f->reader, &root, &node, &f->error), &f->error);
    size_t accepted = 0;
    for (size_t edit = 0; edit < node.size * 9; edit++) {
        cairn_buffer_append(&f->block, node.data, node.size);
        if (edit % 9 == 8) {
            f->block.size = edit / 9;
        } else {
            f->block.data[edit / 9] ^= (uint8_t)(1U << edit % 9);
        }
        cairn_digest edited = put_block(f);
        second_table.count = 0;
        if (cairn_mst_walk(&f->reader, NULL, &edited, collect, &second_table, NULL) == CAIRN_OK) {
            cairn_digest rebuilt = build(f, &second_table);
            assert_memory_equal(&rebuilt, &edited, sizeof edited);
            accepted++;
        }
    }
    assert_in_range(accepted, 256, node.size * 8 - 256);
}

static void long_chains_are_refused_early(void **state) {
    fixture *f = *state;
    cairn_digest chain = put_node(f, NULL, HEIGHT_0, NULL);
    for (int i = 0; i < 500; i++) {
        chain = put_node(f, &chain, NULL, NULL);
    }
    assert_all_refuse(f, put_node(f, &chain, HEIGHT_1, NULL), CAIRN_ERROR_FORMAT, "height 0 has");
}

static void shared_nodes_cannot_multiply_the_work(void **state) {
    fixture *f = *state;
    cairn_digest below = put_node(f, NULL, HEIGHT_0, NULL);
    for (int height = 1; height <= 8; height++) {
        begin_node(&f->block, 50);
        write_entry(&f->block, cairn_text(HEIGHT_8), 0, &below, &any_value);
        for (size_t i = 0; i < 49; i++) {
            write_entry(&f->block, cairn_text("z"), strlen(HEIGHT_8) + i, &below, &any_value);
        }
        below = end_node(f, &below);
    }
    assert_walks_refuse(f, below, CAIRN_ERROR_FORMAT, "out of order");
}

static void supply_one(void *context, size_t first, size_t count, cairn_mst_entry *entries) {
    assert_true(first == 0 && count == 1);
    *entries = (cairn_mst_entry){*(const cairn_bytes *)context, &any_value};
}

static void the_builder_takes_the_keys_that_readers_take(void **state) {
    fixture *f = *state;
    static const uint8_t zeroes[CAIRN_MST_MAX_KEY_SIZE + 1] = {0};
    cairn_bytes key = {zeroes, CAIRN_MST_MAX_KEY_SIZE};
    cairn_digest root;
    assert_ok(cairn_mst_build(&f->writer, supply_one, &key, 1, &root), &f->error);
    assert_ok(cairn_mst_walk(&f->reader, NULL, &root, ignore, NULL, &f->error), &f->error);
    key.size++;
    assert_refused(cairn_mst_build(&f->writer, supply_one, &key, 1, &root), &f->error,
                   CAIRN_ERROR_LIMIT, "4114 bytes");
}

/* ---- Memory ---- */

static cairn_status build_walk_and_diff(fixture *f, const cairn_allocator *allocator,
                                        void *context) {
    const cairn_digest *expected = context;
    cairn_block_writer writer;
    cairn_block_writer_init(&writer, allocator, NULL, &f->error);
    cairn_digest root;
    cairn_status status = cairn_mst_build(&writer, supply, &first_table, first_table.count, &root);
    cairn_block_writer_free(&writer);
    CAIRN_TRY(status);
    assert_memory_equal(&root, expected, sizeof root);
    CAIRN_TRY(cairn_mst_walk(&f->reader, allocator, &root, ignore, NULL, &f->error));
    cairn_digest empty = put_node(f, NULL, NULL, NULL);
    status =
        cairn_mst_diff(&f->reader, allocator, &root, &empty, log_difference, &f->block, &f->error);
    f->block.size = 0;
    return status;
}

static void every_failed_allocation_is_reported(void **state) {
    cairn_digest root = build(*state, random_table(3, 1800));
    sweep_allocations(*state, build_walk_and_diff, &root);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_have_the_public_heights),
        cmocka_unit_test(keys_share_the_public_prefixes),
        fixture_test(trees_have_the_public_roots),
        fixture_test(trees_of_every_size_match_the_model),
        fixture_test(keys_of_one_height_make_one_long_node),
        fixture_test(diff_agrees_with_a_plain_merge),
        fixture_test(diff_fetches_only_the_paths_to_what_changed),
        fixture_test(malformed_keys_are_refused),
        fixture_test(malformed_shapes_are_refused),
        fixture_test(no_edit_of_a_node_gives_a_second_encoding),
        fixture_test(long_chains_are_refused_early),
        fixture_test(shared_nodes_cannot_multiply_the_work),
        fixture_test(the_builder_takes_the_keys_that_readers_take),
        fixture_test(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
