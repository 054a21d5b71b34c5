/* Stores and CAR files, against files that are put together here byte by byte. */
#include "fixture.h"

#include "ipld/car.h"
#include "ipld/store.h"

#include <stdio.h>

#define DIGEST "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
#define ROOTS "65726f6f7473"
#define VERSION "6776657273696f6e"
#define LINK "d82a5825 0001711220" DIGEST
#define HEADER "3a a2" ROOTS "81" LINK VERSION "01"

static cairn_cid put_as(fixture *f, cairn_cid cid, cairn_bytes bytes) {
    assert_int_equal(f->store.put(f, &(cairn_block){cid, bytes}, 1, NULL), CAIRN_OK);
    return cid;
}

static cairn_cid put_raw(fixture *f, cairn_bytes bytes) {
    return put_as(f, cairn_cid_of(CAIRN_CODEC_RAW, bytes), bytes);
}

static cairn_cid put_links(fixture *f, const cairn_cid *links, size_t count) {
    cairn_cbor_write_head(&f->block, CAIRN_CBOR_LIST, count + 2);
    /* A float and a byte string that look like the start of a link. */
    append_hex(&f->block, "fb d82a582500017112 44 d82a5825");
    for (size_t i = 0; i < count; i++) {
        cairn_item link = {CAIRN_ITEM_LINK, {.link = links[i]}};
        assert_ok(cairn_item_write(&f->block, &link, &f->error), &f->error);
    }
    cairn_digest digest = put_block(f);
    return cairn_cid_from_digest(&digest);
}

static cairn_bytes get(const cairn_store *store, const cairn_cid *cid) {
    cairn_bytes bytes = {0};
    assert_int_equal(store->get(store->context, cid, &bytes, NULL), CAIRN_OK);
    return bytes;
}

static void append_cid(cairn_buffer *out, const cairn_cid *cid) {
    append_hex(out, cid->codec == CAIRN_CODEC_RAW ? "01551220" : "01711220");
    cairn_buffer_append(out, cid->digest, sizeof cid->digest);
}

static cairn_buffer model_car(fixture *f, cairn_cid root, const cairn_cid *blocks, size_t count) {
    cairn_buffer car = {0};
    append_hex(&car, "3a a2" ROOTS "81 d82a5825 00");
    append_cid(&car, &root);
    append_hex(&car, VERSION "01");
    for (size_t i = 0; i < count; i++) {
        cairn_bytes bytes = get(f->memory, &blocks[i]);
        size_t size = 36 + bytes.size;
        for (; size > 127; size /= 128) {
            cairn_buffer_append_byte(&car, (uint8_t)(128 + size % 128));
        }
        cairn_buffer_append_byte(&car, (uint8_t)size);
        append_cid(&car, &blocks[i]);
        cairn_buffer_append(&car, bytes.data, bytes.size);
    }
    return car;
}

enum {
    SAMPLE_BLOCKS = 5
};

/* Lists a small graph with shared and raw blocks depth first, and returns its file. */
static cairn_buffer sample(fixture *f, cairn_cid order[SAMPLE_BLOCKS]) {
    order[4] = put_raw(f, cairn_text(""));
    order[3] = put_raw(f, cairn_text("\xd8\x2a is no link in a raw block"));
    order[2] = put_links(f, NULL, 0);
    order[1] = put_links(f, (cairn_cid[]){order[2], order[3]}, 2);
    order[0] = put_links(f, (cairn_cid[]){order[1], order[4], order[2], order[1]}, 4);
    return model_car(f, order[0], order, SAMPLE_BLOCKS);
}

/* Returns the status on which both readers must agree. */
static cairn_status read_both_ways(fixture *f, cairn_bytes car) {
    test_heap heap = {0};
    cairn_allocator allocator = test_heap_allocator(&heap);
    cairn_car_index *index;
    cairn_status status = cairn_car_index_open(&allocator, car, NULL, NULL, &index, NULL);
    cairn_car_index_free(index);
    assert_true(heap.live == 0 && heap.largest < 4096);
    cairn_cid root;
    assert_int_equal(cairn_car_read(&f->store, car, &root, &f->error), status);
    return status;
}

static void a_file_has_each_block_once_and_depth_first(void **state) {
    fixture *f = *state;
    cairn_cid order[SAMPLE_BLOCKS];
    cairn_buffer expected = sample(f, order);
    append_hex(&f->block, "ff");
    assert_ok(cairn_car_write(&f->store, &order[0], &f->block, &f->error), &f->error);
    assert_int_equal(f->block.size, 1 + expected.size);
    assert_memory_equal(f->block.data + 1, expected.data, expected.size);
    cairn_buffer_free(&expected);
}

static void a_long_chain_needs_no_deep_stack(void **state) {
    fixture *f = *state;
    cairn_cid root = put_links(f, NULL, 0);
    for (int i = 1; i < 50000; i++) {
        root = put_links(f, (cairn_cid[]){root, root}, 2);
    }
    assert_ok(cairn_car_write(&f->store, &root, &f->block, &f->error), &f->error);
    cairn_car_index *index;
    assert_ok(
        cairn_car_index_open(NULL, cairn_buffer_bytes(&f->block), NULL, NULL, &index, &f->error),
        &f->error);
    assert_int_equal(cairn_car_index_block_count(index), 50000);
    cairn_car_index_free(index);
}

static void assert_write_refuses(fixture *f, cairn_cid culprit, cairn_status status,
                                 const char *words) {
    cairn_cid root = put_links(f, &culprit, 1);
    append_hex(&f->block, "ff");
    assert_refused(cairn_car_write(&f->store, &root, &f->block, &f->error), &f->error, status,
                   words);
    char text[CAIRN_CID_TEXT_SIZE];
    assert_non_null(strstr(f->error.message, cairn_cid_format(&culprit, text)));
    assert_int_equal(f->block.size, 1);
    f->block.size = 0;
}

static void bad_blocks_in_a_store_are_named(void **state) {
    fixture *f = *state;
    cairn_cid cid = {CAIRN_CODEC_DAG_CBOR, {1}};
    assert_write_refuses(f, cid, CAIRN_ERROR_NOT_FOUND, "missing block bafyrei");

    /* The damage is reported, and not the link to nowhere that came of it. */
    cairn_cid dangling = put_links(f, &(cairn_cid){CAIRN_CODEC_RAW, {2}}, 1);
    put_as(f, cid, get(f->memory, &dangling));
    assert_write_refuses(f, cid, CAIRN_ERROR_DAMAGED, "damaged block");
    cairn_bytes bytes;
    assert_refused(cairn_block_fetch(&f->reader, &(cairn_digest){{1}}, &bytes, &f->error),
                   &f->error, CAIRN_ERROR_DAMAGED, "damaged block bafyrei");
    cairn_block_reader in_place;
    assert_ok(cairn_block_reader_init(&in_place, f->memory, &f->copies, &f->error), &f->error);
    assert_refused(cairn_block_fetch(&in_place, &(cairn_digest){{1}}, &bytes, &f->error), &f->error,
                   CAIRN_ERROR_DAMAGED, "damaged block bafyrei");

    append_hex(&f->block, "d82a5823 001220" DIGEST);
    cairn_digest foreign = put_block(f);
    assert_write_refuses(f, cairn_cid_from_digest(&foreign), CAIRN_ERROR_FORMAT, "unsupported CID");
}

static cairn_status get_oversized(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                  cairn_error *error) {
    (void)cid;
    (void)error;
    *bytes = cairn_bytes_at(context, CAIRN_MAX_BLOCK_SIZE + 1);
    return CAIRN_OK;
}

static cairn_status refuse_put(void *context, const cairn_block *blocks, size_t count,
                               cairn_error *error) {
    (void)context;
    (void)blocks;
    (void)count;
    (void)error;
    return CAIRN_ERROR_IO;
}

static cairn_status get_from_a_bad_disk(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                        cairn_error *error) {
    (void)context;
    (void)cid;
    (void)bytes;
    strcpy(error->file, "blocks.db");
    strcpy(error->message, "bad sector");
    return CAIRN_ERROR_IO;
}

static cairn_status put_on_a_bad_disk(void *context, const cairn_block *blocks, size_t count,
                                      cairn_error *error) {
    (void)count;
    return get_from_a_bad_disk(context, &blocks->cid, NULL, error);
}

static void a_store_may_say_why_it_fails(void **state) {
    fixture *f = *state;
    cairn_cid order[SAMPLE_BLOCKS];
    cairn_buffer car = sample(f, order);
    cairn_store store = {.get = get_from_a_bad_disk, .put = put_on_a_bad_disk};
    char text[CAIRN_ERROR_TEXT_SIZE];
    for (int is_read = 0; is_read < 2; is_read++) {
        memset(&f->error, 'x', sizeof f->error);
        cairn_status status =
            is_read ? cairn_car_write(&store, order, &f->block, &f->error)
                    : cairn_car_read(&store, cairn_buffer_bytes(&car), order, &f->error);
        assert_refused(status, &f->error, CAIRN_ERROR_IO, "bad sector");
        assert_string_equal(cairn_error_format(&f->error, text, sizeof text),
                            "blocks.db: bad sector");
    }
    cairn_buffer_free(&car);
}

static void the_faults_of_a_store_are_passed_on(void **state) {
    fixture *f = *state;
    cairn_cid order[SAMPLE_BLOCKS];
    cairn_buffer car = sample(f, order);
    cairn_store reading = {.context = f, .get = get_oversized};
    cairn_store writing = {.put = refuse_put};
    cairn_error *error = &f->error;
    assert_refused(cairn_car_write(&reading, order, &f->block, error), error, CAIRN_ERROR_LIMIT,
                   "past the limit");
    assert_refused(cairn_car_write(&writing, order, &f->block, error), error, CAIRN_ERROR_ARGUMENT,
                   "no 'get'");
    assert_refused(cairn_car_read(&writing, cairn_buffer_bytes(&car), order, error), error,
                   CAIRN_ERROR_IO, "could not write");
    assert_refused(cairn_car_read(&reading, cairn_buffer_bytes(&car), order, error), error,
                   CAIRN_ERROR_ARGUMENT, "no 'put'");
    cairn_buffer_free(&car);
}

static void a_file_cut_within_a_section_is_truncated(void **state) {
    fixture *f = *state;
    cairn_cid order[SAMPLE_BLOCKS];
    cairn_buffer car = sample(f, order);
    size_t whole_prefixes = 0;
    size_t section = 0;
    for (size_t size = 0; size < car.size; size++) {
        cairn_bytes prefix = {car.data, size};
        assert_int_equal(cairn_car_is_likely(prefix), size > 1);
        cairn_status status = read_both_ways(f, prefix);
        if (status == CAIRN_OK) {
            whole_prefixes++;
            section = size;
            continue;
        }
        char offset[40];
        snprintf(offset, sizeof offset, "offset %zu", section);
        assert_refused(status, &f->error, CAIRN_ERROR_FORMAT, "truncated");
        assert_refused(status, &f->error, CAIRN_ERROR_FORMAT, offset);
    }
    assert_int_equal(whole_prefixes, SAMPLE_BLOCKS);
    cairn_buffer_free(&car);
}

static void count_finding(void *context, const cairn_error *finding) {
    *(int *)context += finding->status == CAIRN_ERROR_DAMAGED;
}

static void altered_blocks_are_named_and_nothing_is_stored(void **state) {
    fixture *f = *state;
    cairn_cid order[SAMPLE_BLOCKS];
    cairn_buffer car = sample(f, order);
    cairn_bytes bytes = cairn_buffer_bytes(&car);
    car.data[100] ^= 1;
    car.data[car.size - 1] ^= 1;
    char text[CAIRN_CID_TEXT_SIZE];
    cairn_cid_format(&order[0], text);
    f->new_blocks = 0;
    assert_refused(read_both_ways(f, bytes), &f->error, CAIRN_ERROR_DAMAGED, text);
    assert_int_equal(f->new_blocks, 0);

    int findings = 0;
    cairn_car_index *index;
    assert_refused(cairn_car_index_open(NULL, bytes, count_finding, &findings, &index, &f->error),
                   &f->error, CAIRN_ERROR_DAMAGED, text);
    assert_int_equal(findings, 2);
    cairn_buffer_free(&car);
}

static void malformed_files_are_refused_by_name(void **state) {
    fixture *f = *state;
    static const struct {
        const char *hex;
        cairn_status status;
        const char *words;
    } cases[] = {
        {"0a a1" VERSION "02 0000", CAIRN_ERROR_VERSION, "CARv2"},
        {"0d a2 6178 00" VERSION "03", CAIRN_ERROR_VERSION, "version 3"},
        {"0a a1" VERSION "01", CAIRN_ERROR_FORMAT, "CAR header: missing key 'roots'"},
        {"31 a1" ROOTS "81" LINK, CAIRN_ERROR_FORMAT, "missing key 'version'"},
        {"3d a3 6178 00" ROOTS "81" LINK VERSION "01", CAIRN_ERROR_FORMAT, "unknown key 'x'"},
        {"3a a2" VERSION "01" ROOTS "81" LINK, CAIRN_ERROR_FORMAT, "keys out of order"},
        {"11 a2" ROOTS "80" VERSION "01", CAIRN_ERROR_FORMAT, "expected one root, found 0"},
        {"38 a2" ROOTS "81 d82a5823 001220" DIGEST VERSION "01", CAIRN_ERROR_FORMAT,
         "unsupported CID"},
        {"ffffffffffffffff7f", CAIRN_ERROR_LIMIT, "header at offset 0"},
        {HEADER "8080808002", CAIRN_ERROR_LIMIT, "offset 59 claims 536870912 bytes"},
        {HEADER "80808040", CAIRN_ERROR_FORMAT, "truncated"},
        {HEADER "a400", CAIRN_ERROR_FORMAT, "malformed length at offset 59"},
        {HEADER "ffffffffffffffffff01", CAIRN_ERROR_FORMAT, "malformed length"},
        {HEADER "00", CAIRN_ERROR_FORMAT, "malformed CID"},
        {HEADER "22 1220" DIGEST, CAIRN_ERROR_FORMAT, "offset 59 has an unsupported CID"},
    };
    for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
        f->block.size = 0;
        append_hex(&f->block, cases[i].hex);
        assert_refused(read_both_ways(f, cairn_buffer_bytes(&f->block)), &f->error, cases[i].status,
                       cases[i].words);
    }
}

static void documents_are_not_taken_for_car_files(void **state) {
    fixture *f = *state;
    append_hex(&f->block, "a3" VERSION "01");
    assert_false(cairn_car_is_likely(cairn_buffer_bytes(&f->block)));
    assert_false(cairn_car_is_likely(cairn_text("{\"version\":1}")));
    assert_true(cairn_car_is_likely(cairn_text("\x0a\xa1\x67version\x02")));
}

/* Enough that reading them at random outlasts the index's search and brings on its hash table. */
enum {
    MANY = 4000
};

static cairn_cid many[MANY];

static cairn_buffer car_of_many(fixture *f) {
    for (uint64_t i = 0, seed = 1; i < MANY; i++) {
        uint64_t content = random_below(&seed, MANY * 4);
        many[i] = put_raw(f, cairn_bytes_at(&content, sizeof content));
    }
    return model_car(f, many[7], many, MANY);
}

static void assert_holds_many(fixture *f, const cairn_store *store, size_t step) {
    for (size_t i = 0; i < MANY; i++) {
        const cairn_cid *cid = &many[i * step % MANY];
        assert_same_bytes(get(store, cid), get(f->memory, cid));
    }
    cairn_cid other_codec = many[0];
    other_codec.codec = CAIRN_CODEC_DAG_CBOR;
    cairn_bytes bytes;
    assert_int_equal(store->get(store->context, &other_codec, &bytes, NULL), CAIRN_ERROR_NOT_FOUND);
}

static void blocks_are_found_in_any_order_and_may_repeat(void **state) {
    fixture *f = *state;
    cairn_buffer car = car_of_many(f);
    cairn_car_index *index;
    assert_ok(cairn_car_index_open(NULL, cairn_buffer_bytes(&car), NULL, NULL, &index, &f->error),
              &f->error);
    static const size_t steps[] = {1, MANY - 1, 1777, 1};
    for (size_t i = 0; i < CAIRN_COUNT(steps); i++) {
        assert_holds_many(f, cairn_car_index_store(index), steps[i]);
    }
    cairn_cid root = cairn_car_index_root(index);
    assert_memory_equal(&root, &many[7], sizeof root);
    cairn_car_index_free(index);

    cairn_store *copy;
    assert_ok(cairn_memory_store_new(NULL, &copy, &f->error), &f->error);
    assert_ok(cairn_car_read(copy, cairn_buffer_bytes(&car), &root, &f->error), &f->error);
    assert_holds_many(f, copy, 1);
    cairn_memory_store_free(copy);
    cairn_buffer_free(&car);
}

static cairn_status read_at_random(fixture *f, const cairn_allocator *allocator, void *context) {
    cairn_car_index *index;
    CAIRN_TRY(cairn_car_index_open(allocator, cairn_buffer_bytes(context), NULL, NULL, &index,
                                   &f->error));
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < MANY && status == CAIRN_OK; i++) {
        cairn_bytes bytes;
        status = cairn_store_get(cairn_car_index_store(index), &many[i * 1777 % MANY], &bytes,
                                 &f->error);
    }
    cairn_car_index_free(index);
    return status;
}

static void a_large_index_reports_every_failed_allocation(void **state) {
    cairn_buffer car = car_of_many(*state);
    sweep_allocations(*state, read_at_random, &car);
    cairn_buffer_free(&car);
}

static void the_memory_store_keeps_one_copy_of_blocks_of_any_size(void **state) {
    fixture *f = *state;
    static uint8_t bytes[3 << 20];
    static const size_t sizes[] = {0, 5000, 1 << 19, sizeof bytes, 1, (1 << 20) - 40, 2, 700000};
    cairn_cid cids[CAIRN_COUNT(sizes)];
    for (size_t i = 0; i < CAIRN_COUNT(sizes); i++) {
        memset(bytes, (int)i, sizes[i]);
        cids[i] = put_raw(f, cairn_bytes_at(bytes, sizes[i]));
    }
    for (size_t i = 0; i < CAIRN_COUNT(sizes); i++) {
        cairn_bytes kept = get(f->memory, &cids[i]);
        memset(bytes, (int)i, sizes[i]);
        assert_same_bytes(kept, cairn_bytes_at(bytes, sizes[i]));
        put_as(f, cids[i], cairn_bytes_at(bytes, sizes[i]));
        assert_ptr_equal(get(f->memory, &cids[i]).data, kept.data);
    }
}

/* Takes a file through an index into a new file, and that into a new store. */
static cairn_status copy_file(fixture *f, const cairn_allocator *allocator, void *context) {
    cairn_bytes car = cairn_buffer_bytes(context);
    cairn_car_index *index;
    CAIRN_TRY(cairn_car_index_open(allocator, car, NULL, NULL, &index, &f->error));
    cairn_cid root = cairn_car_index_root(index);
    cairn_buffer again = {.allocator = *allocator};
    cairn_status status = cairn_car_write(cairn_car_index_store(index), &root, &again, &f->error);
    assert_int_equal(again.size, status == CAIRN_OK ? car.size : 0);
    cairn_buffer_free(&again);
    cairn_car_index_free(index);
    CAIRN_TRY(status);

    cairn_store *store;
    CAIRN_TRY(cairn_memory_store_new(allocator, &store, &f->error));
    status = cairn_car_read(store, car, &root, &f->error);
    cairn_memory_store_free(store);
    return status;
}

static void every_failed_allocation_is_reported(void **state) {
    cairn_cid order[SAMPLE_BLOCKS];
    cairn_buffer car = sample(*state, order);
    sweep_allocations(*state, copy_file, &car);
    cairn_buffer_free(&car);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(a_file_has_each_block_once_and_depth_first),
        fixture_test(a_long_chain_needs_no_deep_stack),
        fixture_test(bad_blocks_in_a_store_are_named),
        fixture_test(the_faults_of_a_store_are_passed_on),
        fixture_test(a_store_may_say_why_it_fails),
        fixture_test(a_file_cut_within_a_section_is_truncated),
        fixture_test(altered_blocks_are_named_and_nothing_is_stored),
        fixture_test(malformed_files_are_refused_by_name),
        fixture_test(documents_are_not_taken_for_car_files),
        fixture_test(blocks_are_found_in_any_order_and_may_repeat),
        fixture_test(a_large_index_reports_every_failed_allocation),
        fixture_test(the_memory_store_keeps_one_copy_of_blocks_of_any_size),
        fixture_test(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
