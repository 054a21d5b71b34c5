/* Chunked sequences, against a recursive model and malformed trees. */
#include "fixture.h"

#include "ipld/sequence.h"

enum {
    MAX_IDS = 40000
};

static cairn_id ids[MAX_IDS + 1];

static uint8_t cut_byte_of(const cairn_id *id) {
    return digest_of(id, sizeof *id).bytes[0];
}

/* Fills `ids` with random ones whose cut bytes lie in a range. */
static void make_ids(uint64_t seed, size_t count, unsigned least, unsigned most) {
    for (size_t i = 0; i < count;) {
        cairn_store_big_endian(ids[i].bytes, random_next(&seed));
        unsigned cut = cut_byte_of(&ids[i]);
        i += cut >= least && cut <= most;
    }
}

/* `items` are encoded ids or links, of one size. */
static cairn_digest model_root(cairn_bytes items, size_t item_size) {
    cairn_buffer links = {0};
    cairn_buffer chunk = {0};
    cairn_digest digest = {{0}};
    for (size_t start = 0, at = 0; at < items.size;) {
        const uint8_t *item = items.data + at;
        uint8_t cut = item_size == CAIRN_CBOR_ID_SIZE ? cut_byte_of((const cairn_id *)(item + 1))
                                                      : item[CAIRN_CBOR_LINK_PREFIX_SIZE];
        at += item_size;
        size_t count = (at - start) / item_size;
        if ((cut < 8 && count >= 2) || count == 1024 || at == items.size) {
            chunk.size = 0;
            cairn_cbor_write_head(&chunk, CAIRN_CBOR_LIST, count);
            cairn_buffer_append(&chunk, items.data + start, at - start);
            digest = digest_of(chunk.data, chunk.size);
            cairn_cbor_write_link(&links, &digest);
            start = at;
        }
    }
    if (links.size > CAIRN_CBOR_LINK_SIZE) {
        digest = model_root(cairn_buffer_bytes(&links), CAIRN_CBOR_LINK_SIZE);
    }
    cairn_buffer_free(&links);
    cairn_buffer_free(&chunk);
    return digest;
}

static cairn_digest build(fixture *f, size_t count) {
    cairn_digest root;
    assert_ok(cairn_sequence_build(&f->writer, ids, count, &root), &f->error);
    return root;
}

static void assert_round_trip(fixture *f, size_t count) {
    cairn_buffer buffer = {0};
    for (size_t i = 0; i < count; i++) {
        cairn_cbor_write_id(&buffer, &ids[i]);
    }
    cairn_digest expected = model_root(cairn_buffer_bytes(&buffer), CAIRN_CBOR_ID_SIZE);
    cairn_digest root = build(f, count);
    assert_memory_equal(&root, &expected, sizeof root);

    buffer.size = 3;
    assert_ok(cairn_sequence_read(&f->reader, &root, count, &buffer, &f->error), &f->error);
    assert_int_equal(buffer.size, 3 + count * sizeof *ids);
    assert_memory_equal(buffer.data + 3, ids, count * sizeof *ids);
    cairn_buffer_free(&buffer);
}

static void sequences_match_the_model(void **state) {
    static const size_t counts[] = {1, 2, 33, 64, 65, 200, 3000, MAX_IDS};
    for (size_t i = 0; i < CAIRN_COUNT(counts); i++) {
        make_ids(i, counts[i], 0, 255);
        assert_round_trip(*state, counts[i]);
    }
}

static void chunks_keep_to_their_least_and_greatest_sizes(void **state) {
    make_ids(1, 301, 0, 7);
    assert_round_trip(*state, 301);
    make_ids(2, 2049, 8, 255);
    assert_round_trip(*state, 2049);
}

static void one_insertion_rewrites_few_chunks(void **state) {
    fixture *f = *state;
    make_ids(5, MAX_IDS + 1, 0, 255);
    build(f, MAX_IDS);
    assert_true(f->new_blocks > 1000);
    cairn_id inserted = ids[MAX_IDS];
    memmove(&ids[101], &ids[100], (MAX_IDS - 100) * sizeof *ids);
    ids[100] = inserted;
    f->new_blocks = 0;
    build(f, MAX_IDS + 1);
    assert_in_range(f->new_blocks, 2, 8);
}

static void assert_read_refuses(fixture *f, cairn_digest root, size_t max_count,
                                const char *words) {
    cairn_buffer out = {0};
    cairn_buffer_append_byte(&out, 0);
    f->gets = 0;
    assert_refused(cairn_sequence_read(&f->reader, &root, max_count, &out, &f->error), &f->error,
                   CAIRN_ERROR_FORMAT, words);
    assert_int_equal(out.size, 1);
    assert_in_range(f->gets, 1, 70);
    cairn_buffer_free(&out);
}

static cairn_digest stack_chunks(fixture *f, cairn_digest below, size_t width, size_t depth) {
    for (; depth; depth--) {
        cairn_cbor_write_head(&f->block, CAIRN_CBOR_LIST, width);
        for (size_t i = 0; i < width; i++) {
            cairn_cbor_write_link(&f->block, &below);
        }
        below = put_block(f);
    }
    return below;
}

static void malformed_sequences_are_refused_early(void **state) {
    fixture *f = *state;
    make_ids(9, 9000, 0, 255);
    assert_read_refuses(f, build(f, 9000), 100, "too many ids");
    cairn_digest leaf = build(f, 2);
    assert_read_refuses(f, stack_chunks(f, leaf, 1, 1), SIZE_MAX, "cut in the wrong places");
    assert_read_refuses(f, stack_chunks(f, leaf, 1, 500), SIZE_MAX, "more than 64 chunks deep");
    assert_read_refuses(f, stack_chunks(f, leaf, 100, 20), SIZE_MAX, "this chunk twice");
    assert_read_refuses(f, stack_chunks(f, leaf, 0, 1), SIZE_MAX, "1 to 1024 items, found 0");
    assert_read_refuses(f, stack_chunks(f, leaf, 1025, 1), SIZE_MAX, "found 1025");
    append_hex(&f->block, "82");
    cairn_cbor_write_link(&f->block, &leaf);
    cairn_cbor_write_id(&f->block, &ids[2]);
    assert_read_refuses(f, put_block(f), SIZE_MAX, "expected a link, found bytes");
}

static cairn_status read_back(fixture *f, const cairn_allocator *allocator, void *root) {
    cairn_buffer out = {.allocator = *allocator};
    cairn_status status = cairn_sequence_read(&f->reader, root, 3000, &out, &f->error);
    assert_int_equal(out.size, status == CAIRN_OK ? 3000 * sizeof *ids : 0);
    cairn_buffer_free(&out);
    return status;
}

/* Reading builds the tree again, so this covers both. */
static void every_failed_allocation_is_reported(void **state) {
    make_ids(4, 3000, 0, 255);
    cairn_digest root = build(*state, 3000);
    sweep_allocations(*state, read_back, &root);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(sequences_match_the_model),
        fixture_test(chunks_keep_to_their_least_and_greatest_sizes),
        fixture_test(one_insertion_rewrites_few_chunks),
        fixture_test(malformed_sequences_are_refused_early),
        fixture_test(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
