/* What the tests of blocks share: vectors, and a store that counts its use. */
#include "fixture.h"
#include "support/sweep.h"

#include "base/number.h"

json_object *read_vectors(const char *relative_path) {
    char *text = read_test_data(relative_path, NULL);
    json_object *cases = json_tokener_parse(text);
    free(text);
    assert_true(json_object_is_type(cases, json_type_array));
    assert_true(json_object_array_length(cases) > 0);
    return cases;
}

const char *text_of(json_object *object, const char *key) {
    return json_object_get_string(json_object_object_get(object, key));
}

void append_hex(cairn_buffer *out, const char *hex) {
    while (*hex) {
        if (*hex == ' ') {
            hex++;
            continue;
        }
        int byte = cairn_hex_value(hex[0]) * 16 + cairn_hex_value(hex[1]);
        cairn_buffer_append_byte(out, (uint8_t)byte);
        hex += 2;
    }
}

void assert_same_bytes(cairn_bytes found, cairn_bytes expected) {
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.data, expected.data, expected.size);
}

static cairn_status counted_get(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                                cairn_error *error) {
    fixture *f = context;
    f->gets++;
    return f->memory->get(f->memory->context, cid, bytes, error);
}

static cairn_status counted_put(void *context, const cairn_block *blocks, size_t count,
                                cairn_error *error) {
    fixture *f = context;
    for (size_t i = 0; i < count; i++) {
        cairn_bytes known;
        f->new_blocks +=
            f->memory->get(f->memory->context, &blocks[i].cid, &known, error) != CAIRN_OK;
    }
    return f->memory->put(f->memory->context, blocks, count, error);
}

int open_fixture(void **state) {
    fixture *f = calloc(1, sizeof *f);
    *state = f;
    if (!f) {
        return -1;
    }
    assert_ok(cairn_memory_store_new(NULL, &f->memory, &f->error), &f->error);
    f->store = CAIRN_DESC(cairn_store, .context = f, .get = counted_get, .put = counted_put);
    assert_ok(cairn_block_reader_init(&f->reader, &f->store, &f->copies, &f->error), &f->error);
    cairn_block_writer_init(&f->writer, NULL, &f->store, &f->error);
    return 0;
}

int close_fixture(void **state) {
    fixture *f = *state;
    cairn_block_writer_free(&f->writer);
    cairn_arena_free(&f->copies);
    cairn_buffer_free(&f->block);
    cairn_memory_store_free(f->memory);
    free(f);
    return 0;
}

cairn_digest digest_of(const void *bytes, size_t size) {
    cairn_cid cid = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, cairn_bytes_at(bytes, size));
    cairn_digest digest;
    memcpy(&digest, cid.digest, sizeof digest);
    return digest;
}

cairn_digest put_block(fixture *f) {
    cairn_digest digest = digest_of(f->block.data, f->block.size);
    cairn_block block = {cairn_cid_from_digest(&digest), cairn_buffer_bytes(&f->block)};
    assert_int_equal(counted_put(f, &block, 1, NULL), CAIRN_OK);
    f->block.size = 0;
    return digest;
}

void sweep_allocations(fixture *f, attempt_fn *attempt, void *context) {
    test_heap heap = {0};
    cairn_allocator allocator = test_heap_allocator(&heap);
    sweep turns = SWEEP_OF(&heap, .is_strict = true);
    while (!turns.is_over) {
        (void)sweep_try(&turns, attempt(f, &allocator, context), &f->error);
        assert_int_equal(heap.live, 0);
    }
    assert_true(turns.failures > 0);
}
