/* Blobs share chunks between versions, and are read on demand. */
#include "support/support.h"

#include "base/buffer.h"
#include "cairn/blob.h"

#include <stdlib.h>

/* A memory store that counts what is new to it, and what is fetched. */
typedef struct counting_store {
    cairn_store store;
    cairn_store *inner;
    size_t new_bytes;
    size_t new_count;
    size_t fetched_count;
    bool corrupts_chunks;
} counting_store;

static cairn_status get_counted(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                cairn_error *error) {
    counting_store *counter = context;
    cairn_status status = counter->inner->get(counter->inner->context, cid, bytes, error);
    counter->fetched_count++;
    bytes->size -= counter->corrupts_chunks && cid->codec == CAIRN_CODEC_RAW;
    return status;
}

static cairn_status put_counted(void *context, const cairn_block *blocks, size_t count,
                                cairn_error *error) {
    counting_store *counter = context;
    for (size_t i = 0; i < count; i++) {
        cairn_bytes held;
        if (counter->inner->get(counter->inner->context, &blocks[i].cid, &held, error) !=
            CAIRN_OK) {
            counter->new_bytes += blocks[i].bytes.size;
            counter->new_count++;
        }
    }
    return counter->inner->put(counter->inner->context, blocks, count, error);
}

static void open_counter(counting_store *counter) {
    *counter = (counting_store){.store = CAIRN_DESC(cairn_store, .context = counter,
                                                    .get = get_counted, .put = put_counted)};
    assert_int_equal(cairn_memory_store_new(NULL, &counter->inner, NULL), CAIRN_OK);
}

static uint8_t *noise(size_t size) {
    uint64_t random = 1;
    uint8_t *data = malloc(size + sizeof random);
    assert_non_null(data);
    for (size_t at = 0; at < size; at += sizeof random) {
        cairn_store_big_endian(data + at, random_next(&random));
    }
    return data;
}

static cairn_blob blob_of(counting_store *counter, const uint8_t *data, size_t size) {
    cairn_error error;
    cairn_blob blob;
    counter->new_bytes = 0;
    counter->new_count = 0;
    assert_ok(cairn_blob_write(&counter->store, cairn_bytes_at(data, size), NULL, &blob, &error),
              &error);
    return blob;
}

static void an_edit_to_fifty_megabytes_stores_under_one_more(void **state) {
    (void)state;
    const size_t size = 50000000;
    uint8_t *data = noise(size);
    counting_store counter;
    open_counter(&counter);
    cairn_blob first = blob_of(&counter, data, size);
    assert_in_range(size / counter.new_count, 60 << 10, 80 << 10);

    data[size / 2] ^= 1;
    cairn_blob second = blob_of(&counter, data, size);
    assert_memory_not_equal(&first, &second, sizeof first);
    assert_in_range(counter.new_bytes, 16 << 10, 1000000);
    cairn_memory_store_free(counter.inner);
    free(data);
}

static void an_insertion_shifts_no_later_chunk(void **state) {
    (void)state;
    const size_t size = 2000000;
    uint8_t *data = noise(size);
    counting_store counter;
    open_counter(&counter);
    (void)blob_of(&counter, data + 3, size - 3);
    (void)blob_of(&counter, data, size);
    assert_in_range(counter.new_count, 2, 4);
    cairn_memory_store_free(counter.inner);
    free(data);
}

/* The CID comes from a separate program, written from docs/format.md. */
static void chunks_are_cut_as_the_format_says(void **state) {
    (void)state;
    char text[CAIRN_CID_TEXT_SIZE];
    uint8_t *data = noise(1000000);
    counting_store counter;
    memset(data + 400000, 0, 400000);
    open_counter(&counter);
    cairn_blob blob = blob_of(&counter, data, 1000000);
    assert_string_equal(cairn_cid_format(&blob.chunks, text),
                        "bafyreiblcaiajf76ecny5y2jih3u2t6tvmmmsg4cmhf35td6ohs3ctc7ae");
    cairn_memory_store_free(counter.inner);
    free(data);
}

static void any_range_is_read_from_just_its_chunks(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 1, 16 << 10, (16 << 10) + 1, 700000};
    uint64_t random = 3;
    uint8_t *data = noise(700000);
    counting_store counter;
    open_counter(&counter);
    for (size_t i = 0; i < 40; i++) {
        cairn_error error;
        size_t size = sizes[i < 4 ? i : 4];
        size_t offset = i < 5 ? 0 : random_below(&random, size + 9999);
        uint64_t wanted = i < 5 ? UINT64_MAX : random_below(&random, 15000);
        size_t left = offset < size ? size - offset : 0;
        cairn_blob blob = blob_of(&counter, data, size);
        cairn_buffer read = {0};
        uint64_t whole = 1;
        counter.fetched_count = 0;
        assert_ok(cairn_blob_size(&counter.store, &blob, &whole, &error), &error);
        assert_int_equal(whole, size);
        assert_ok(cairn_blob_read(&counter.store, &blob, offset, wanted, &read, &error), &error);
        assert_int_equal(read.size, wanted < left ? wanted : left);
        assert_true(read.size == 0 || memcmp(read.data, data + offset, read.size) == 0);
        assert_true(i < 5 || counter.fetched_count <= 4);
        cairn_buffer_free(&read);
    }
    cairn_memory_store_free(counter.inner);
    free(data);
}

static void damage_and_a_wrong_list_are_refused(void **state) {
    (void)state;
    cairn_error error;
    cairn_buffer read = {0};
    counting_store counter;
    open_counter(&counter);
    cairn_blob blob = blob_of(&counter, (const uint8_t *)"terrain", 7);
    counter.corrupts_chunks = true;
    assert_refused(cairn_blob_read(&counter.store, &blob, 0, 7, &read, &error), &error,
                   CAIRN_ERROR_DAMAGED, "bafkrei");
    assert_int_equal(read.size, 0);

    cairn_bytes wrong = cairn_bytes_at("\x81\x82\x07\x07", 4);
    cairn_block list = {cairn_cid_of(CAIRN_CODEC_DAG_CBOR, wrong), wrong};
    blob.chunks = list.cid;
    assert_refused(cairn_blob_read(&counter.store, &blob, 0, 7, &read, &error), &error,
                   CAIRN_ERROR_NOT_FOUND, "bafyrei");
    assert_int_equal(put_counted(&counter, &list, 1, NULL), CAIRN_OK);
    assert_refused(cairn_blob_read(&counter.store, &blob, 0, 7, &read, &error), &error,
                   CAIRN_ERROR_FORMAT, "list of chunks");
    cairn_buffer_free(&read);
    cairn_memory_store_free(counter.inner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_to_fifty_megabytes_stores_under_one_more),
        cmocka_unit_test(an_insertion_shifts_no_later_chunk),
        cmocka_unit_test(chunks_are_cut_as_the_format_says),
        cmocka_unit_test(any_range_is_read_from_just_its_chunks),
        cmocka_unit_test(damage_and_a_wrong_list_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
