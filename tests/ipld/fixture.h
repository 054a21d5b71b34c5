/* What the tests of blocks share: vectors, and a store that counts its use. */
#ifndef CAIRN_TESTS_IPLD_FIXTURE_H
#define CAIRN_TESTS_IPLD_FIXTURE_H

#include "support/support.h"

#include "ipld/block_reader.h"
#include "ipld/block_writer.h"
#include "ipld/cbor.h"

#include <json-c/json.h>
#include <stdlib.h>

/* A JSON list of cases under $CAIRN_TEST_DATA, to give to json_object_put. */
json_object *read_vectors(const char *relative_path);
const char *text_of(json_object *object, const char *key);

/* Appends the bytes that `hex` spells. Spaces are skipped. */
void append_hex(cairn_buffer *out, const char *hex);

void assert_same_bytes(cairn_bytes found, cairn_bytes expected);

/* It points into itself, so it stays where it was opened. */
typedef struct fixture {
    cairn_store *memory;
    cairn_store store; /* `memory`, counted. */
    size_t gets;
    size_t new_blocks;
    cairn_arena copies;
    cairn_block_reader reader;
    cairn_block_writer writer;
    cairn_buffer block; /* For put_block. */
    cairn_error error;
} fixture;

/* cmocka's setup and teardown. */
int open_fixture(void **state);
int close_fixture(void **state);

#define fixture_test(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)

/* Stores `f->block` as a DAG-CBOR block, and empties it. */
cairn_digest put_block(fixture *f);

/* The digest of `bytes`, by way of the public interface. */
cairn_digest digest_of(const void *bytes, size_t size);

/* Runs `attempt` with each of its allocations refused in turn, and then with none refused. It must
 * fail for want of memory or succeed, and leak nothing. */
typedef cairn_status attempt_fn(fixture *f, const cairn_allocator *allocator, void *context);
void sweep_allocations(fixture *f, attempt_fn *attempt, void *context);

#endif
