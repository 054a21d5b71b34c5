/* The bytes for a late joiner. */
#include "peer.h"
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GOLDEN CAIRN_SOURCE_DIR "/tests/golden/frame.join"

enum {
    FRAME = 9
};

/* Indexes: ship, a spare one, and three rocks, of which the last has filled the first row. */
static void start_sender(test_peer *peer) {
    peer_start(peer, 7, NULL);
    cairn_entity ship = peer_spawn(peer, "ship", 0, false);
    peer_set_label(peer, ship, "tug", 2);
    cairn_entity rocks[4];
    for (int32_t i = 0; i < 4; i++) {
        rocks[i] = peer_spawn(peer, NULL, ship, false);
        peer_set(peer, rocks[i], peer->position, i);
    }
    must(peer, cairn_entity_delete(peer->world, rocks[0]));
    must(peer, cairn_entity_reorder(peer->world, rocks[2], rocks[1]));
    peer_checkpoint(peer, FRAME);
}

static cairn_status try_join(test_peer *peer, const void *bytes, size_t size) {
    uint64_t frame = 0;
    cairn_status status =
        cairn_rollback_import(peer->ring, (cairn_bytes){bytes, size}, &frame, &peer->error);
    assert_int_equal(frame, status == CAIRN_OK ? FRAME : 0);
    return status;
}

/* Written from docs/rollback.md. */
static const char head[] = "\xa8"
                           "\x64join\x01"
                           "\x64rows\x82\x81\x00\x83\x04\x02\x03"
                           "\x65"
                           "frame\x09"
                           "\x66prefix\x48\0\0\0\0\0\0\0\x07"
                           "\x67"
                           "counter\x05"
                           "\x68"
                           "entities\x85"
                           "\x50\0\0\0\0\0\0\0\x07\0\0\0\0\0\0\0\x01"
                           "\xf6"
                           "\x50\0\0\0\0\0\0\0\x07\0\0\0\0\0\0\0\x03"
                           "\x50\0\0\0\0\0\0\0\x07\0\0\0\0\0\0\0\x04"
                           "\x50\0\0\0\0\0\0\0\x07\0\0\0\0\0\0\0\x05"
                           "\x68siblings\x84\x00\x03\x02\x04"
                           "\x68snapshot";

static void the_bytes_are_those_of_the_golden_file(void **state) {
    (void)state;
    test_peer sender;
    start_sender(&sender);
    peer_simulate(&sender, 1, 30, false);
    peer_checkpoint(&sender, FRAME + 1);
    cairn_buffer bytes = {0};
    assert_ok(cairn_rollback_export(sender.ring, FRAME, &bytes, &sender.error), &sender.error);
    assert_memory_equal(bytes.data, head, sizeof head - 1);
    size_t size = 0;
    char *golden = read_whole_file(GOLDEN, &size);
    assert_int_equal(bytes.size, size);
    assert_memory_equal(bytes.data, golden, size);
    free(golden);
    cairn_buffer_free(&bytes);
    peer_stop(&sender);
}

static void a_view_saves_what_the_world_did(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    peer_simulate(&peer, 3, 60, false);
    peer_simulate(&peer, 4, 60, false);
    cairn_buffer files[2] = {{0}, {0}};
    assert_ok(cairn_save(peer.host, NULL, &files[0], NULL, &peer.error), &peer.error);
    peer_checkpoint(&peer, 0);
    peer_simulate(&peer, 5, 60, false);
    peer_checkpoint(&peer, 1);
    const cairn_host *view = NULL;
    assert_ok(cairn_rollback_view(peer.ring, 0, &view, &peer.error), &peer.error);
    assert_ok(cairn_save(view, NULL, &files[1], NULL, &peer.error), &peer.error);
    assert_int_equal(files[0].size, files[1].size);
    assert_memory_equal(files[0].data, files[1].data, files[0].size);
    cairn_buffer_free(&files[0]);
    cairn_buffer_free(&files[1]);
    peer_stop(&peer);
}

static void a_join_is_all_or_nothing(void **state) {
    (void)state;
    test_peer sender;
    test_peer late;
    start_sender(&sender);
    peer_start(&late, 99, NULL);
    test_state empty = peer_state(&late);
    size_t size = 0;
    char *golden = read_whole_file(GOLDEN, &size);
    for (sweep turns = SWEEP_OF(&late.heap);
         !sweep_try(&turns, try_join(&late, golden, size), &late.error);) {
        assert_in_step(peer_state(&late), empty);
    }
    assert_refused(try_join(&late, golden, size), &late.error, CAIRN_ERROR_EXISTS, "ship");
    peer_simulate(&sender, 1, 50, false);
    peer_simulate(&late, 1, 50, false);
    assert_in_step(peer_state(&late), peer_state(&sender));
    free(golden);
    peer_stop(&late);
    peer_stop(&sender);
}

static void a_blob_reaches_the_joiner_as_a_link(void **state) {
    (void)state;
    test_peer sender;
    test_peer late;
    start_sender(&sender);
    peer_start(&late, 99, NULL);
    cairn_store *store = NULL;
    assert_ok(cairn_memory_store_new(NULL, &store, &sender.error), &sender.error);
    cairn_blob blob;
    assert_ok(cairn_blob_write(store, (cairn_bytes){(const uint8_t *)"hills", 5}, NULL, &blob,
                               &sender.error),
              &sender.error);
    must(&sender, cairn_set(sender.world, cairn_lookup(sender.world, "ship"),
                            cairn_lookup(sender.world, "sync.Blob"), &blob, sizeof blob));
    peer_checkpoint(&sender, FRAME);
    cairn_buffer bytes = {0};
    assert_ok(cairn_rollback_export(sender.ring, FRAME, &bytes, &sender.error), &sender.error);
    assert_ok(try_join(&late, bytes.data, bytes.size), &late.error);
    assert_in_step(peer_state(&late), peer_state(&sender));
    const void *link = cairn_get(late.world, cairn_lookup(late.world, "ship"),
                                 cairn_lookup(late.world, "sync.Blob"));
    assert_non_null(link);
    assert_memory_equal(link, &blob, sizeof blob);
    cairn_buffer_free(&bytes);
    cairn_memory_store_free(store);
    peer_stop(&late);
    peer_stop(&sender);
}

static void an_export_without_memory_appends_nothing(void **state) {
    (void)state;
    test_peer sender;
    start_sender(&sender);
    cairn_buffer bytes = {.allocator = test_heap_allocator(&sender.heap)};
    for (sweep turns = SWEEP_OF(&sender.heap);
         !sweep_try(&turns, cairn_rollback_export(sender.ring, FRAME, &bytes, &sender.error),
                    &sender.error);) {
        assert_int_equal(bytes.size, 0);
        bytes.failed = false;
    }
    cairn_buffer_free(&bytes);
    peer_stop(&sender);
}

/* The position of the byte that comes `offset` after a key. */
static size_t after(const char *key, size_t offset) {
    size_t at = 0;
    while (memcmp(head + at, key, strlen(key)) != 0) {
        at++;
    }
    return at + strlen(key) + offset;
}

static void bad_bytes_are_refused_with_their_fault(void **state) {
    (void)state;
    const struct {
        size_t at;
        char byte;
        cairn_status status;
        const char *words;
    } faults[] = {
        {after("join", 0), 2, CAIRN_ERROR_VERSION, "version 2"},
        {after("rows", 4), 9, CAIRN_ERROR_FORMAT, "names no entity"},
        {after("rows", 4), 1, CAIRN_ERROR_FORMAT, "names no entity"},
        {after("rows", 4), 2, CAIRN_ERROR_FORMAT, "twice"},
        {after("fram", 0), 'x', CAIRN_ERROR_FORMAT, "frame"},
        {after("prefix", 8), 0, CAIRN_ERROR_FORMAT, "not all zero"},
        {after("counter", 0), 4, CAIRN_ERROR_FORMAT, "beyond the counter"},
        {after("entities", 17), 2, CAIRN_ERROR_FORMAT, "not in the snapshot"},
        {after("entities", 17), 3, CAIRN_ERROR_FORMAT, "listed twice"},
        {after("siblings", 1), 3, CAIRN_ERROR_FORMAT, "twice"},
    };
    test_peer late;
    peer_start(&late, 99, NULL);
    test_state empty = peer_state(&late);
    size_t size = 0;
    char *bytes = read_whole_file(GOLDEN, &size);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        bytes[faults[i].at] = faults[i].byte;
        assert_refused(try_join(&late, bytes, size), &late.error, faults[i].status,
                       faults[i].words);
        bytes[faults[i].at] = head[faults[i].at];
    }
    for (size_t cut = 0; cut < size; cut++) {
        assert_int_equal(try_join(&late, bytes, cut), CAIRN_ERROR_FORMAT);
    }
    assert_int_equal(try_join(&late, bytes, size + 1), CAIRN_ERROR_FORMAT);
    bytes[size - 1] ^= 1;
    assert_int_equal(try_join(&late, bytes, size), CAIRN_ERROR_DAMAGED);
    assert_in_step(peer_state(&late), empty);
    free(bytes);
    peer_stop(&late);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_are_those_of_the_golden_file),
        cmocka_unit_test(a_view_saves_what_the_world_did),
        cmocka_unit_test(a_join_is_all_or_nothing),
        cmocka_unit_test(a_blob_reaches_the_joiner_as_a_link),
        cmocka_unit_test(an_export_without_memory_appends_nothing),
        cmocka_unit_test(bad_bytes_are_refused_with_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
