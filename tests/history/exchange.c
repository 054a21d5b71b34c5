/* Changes on their way between replicas: late, twice, malformed, or from before a cut. */
#include "history/peer.h"
#include "support/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "history/change/block.h"
#include "history/state/encoded.h"

#define START                                                                                      \
    "struct P(x: f32, y: f32)\nstruct T(s: string)\nT { s { (Merge, Text) } }\n"                   \
    "vector V(type: i32)\nmap M(key_type: i32, type: i32)\nX {}\n"                                 \
    "l { OrderedChildren\n a { P: {1, 1}\n T: {\"héllo\"}\n M: [1: 1] }\n b { X } }"
#define EVERY_KIND_OF_EDIT                                                                         \
    "struct N(n: u8)\nl { a { P: {0.1, 1}\n T: {\"héllo!\"}\n M: [2: 2]\n (X, l) }\n"             \
    " c { N: {1} } }~!before l.c l.a~!remove l.b X~!rename l.b d~!move l.d l.a"

static peer a;
static peer b;

static int set_up(void **state) {
    (void)state;
    a = peer_start(START);
    b = peer_clone(a, 2);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    peer_free(a);
    peer_free(b);
    return 0;
}

/* Commits on the only head, and exports that. */
static cairn_buffer step(peer self, const char *steps) {
    cairn_cid parent = cairn_history_heads(self.history).ids[0];
    (void)commit(self, steps);
    return export_since(self, &parent);
}

static void changes_come_in_any_order_twice_and_with_gaps(void **state) {
    (void)state;
    spare_calls(true);
    cairn_buffer packs[] = {export_since(a, NULL), step(a, "e {}"), step(a, "f {}"),
                            step(a, "g {}")};
    peer c = peer_new(3, NULL);
    cairn_cid missing[2];
    must(import(c, &packs[3]));
    must(import(c, &packs[3]));
    must(import(c, &packs[1]));
    assert_int_equal(cairn_history_missing(c.history, missing, 2), 2);
    must_fail(cairn_history_checkout(c.history, NULL, NULL, &failure), CAIRN_ERROR_STATE,
              "the history has no changes");
    must(import(c, &packs[0]));
    assert_state(c, START, "e {}");
    assert_int_equal(cairn_history_missing(c.history, missing, 2), 1);
    must(cairn_history_find(a.history, missing, NULL, NULL, &failure));
    must_fail(cairn_history_find(c.history, missing, NULL, NULL, &failure), CAIRN_ERROR_NOT_FOUND,
              "there is no change bafy");
    for (size_t i = 0; i < 8; i++) {
        must(import(c, &packs[i % 4]));
    }
    assert_state(c, START, "e {}\nf {}\ng {}");
    assert_int_equal(cairn_history_missing(c.history, NULL, 0), 0);

    must_fail(cairn_history_import(b.history, cairn_buffer_bytes(&packs[2]),
                                   &CAIRN_DESC(cairn_history_import_desc, .refuse_orphans = true),
                                   &failure),
              CAIRN_ERROR_NOT_FOUND, "is missing");
    must_fail(cairn_history_import(b.history, cairn_buffer_bytes(&packs[1]),
                                   &CAIRN_DESC(cairn_history_import_desc, .max_change_size = 99),
                                   &failure),
              CAIRN_ERROR_LIMIT, "larger than 99 bytes");
    for (size_t i = 0; i < 4; i++) {
        cairn_buffer_free(&packs[i]);
    }
    peer_free(c);
    spare_calls(false);
}

static void note_last(void *context, const cairn_change *change) {
    *(cairn_cid *)context = change->id;
}

static void an_export_can_be_had_in_parts(void **state) {
    (void)state;
    (void)commit(a, "e {}");
    (void)commit(a, "f {}");
    peer c = peer_new(3, NULL);
    cairn_cid last;
    cairn_history_export_desc desc =
        CAIRN_DESC(cairn_history_export_desc, .since.ids = &last, .max_size = 1,
                   .on_change = note_last, .context = &last);
    for (size_t expected = 3; expected--; desc.since.count = 1) {
        cairn_buffer pack = {0};
        size_t left;
        must(cairn_history_export(a.history, &desc, &pack, &left, &failure));
        assert_int_equal(left, expected);
        must(import(c, &pack));
        cairn_buffer_free(&pack);
    }
    assert_state(c, START, "e {}\nf {}");
    peer_free(c);
}

static void a_change_costs_what_it_edits(void **state) {
    (void)state;
    char script[4096] = "big { V: [0";
    for (int i = 0; i < 500; i++) {
        snprintf(script + strlen(script), sizeof script - strlen(script), ", %d", 1000 + i);
    }
    snprintf(script + strlen(script), sizeof script - strlen(script), "] }");
    (void)commit(a, script);
    cairn_vector *vector =
        cairn_get_mutable(a.world, cairn_lookup(a.world, "big"), cairn_lookup(a.world, "V"));
    assert_non_null(vector);
    ((int32_t *)vector->items)[250] = -1;
    cairn_buffer pack = step(a, "");
    assert_true(pack.size < 320);
    cairn_buffer_free(&pack);
    (void)converge(a, b);
}

static void blobs_travel_with_the_changes_that_name_them(void **state) {
    (void)state;
    cairn_store *stores[2];
    peer peers[2];
    for (size_t i = 0; i < 2; i++) {
        must(cairn_memory_store_new(NULL, &stores[i], &failure));
        peers[i] = peer_new((uint8_t)(i + 1), &CAIRN_DESC(cairn_history_desc, .blobs = stores[i]));
    }
    const char *texts[] = {"in the snapshot", "in a change"};
    for (size_t i = 0; i < 2; i++) {
        cairn_blob blob;
        cairn_world *world = peers[0].world;
        must(cairn_blob_write(stores[0], cairn_text(texts[i]), NULL, &blob, &failure));
        edit(world, "e {}");
        assert_done(world, cairn_set(world, cairn_lookup(world, "e"),
                                     cairn_lookup(world, "sync.Blob"), &blob, sizeof blob));
        (void)commit(peers[0], "");
        pull(peers[1], peers[0]);
        cairn_buffer data = {0};
        must(cairn_blob_read(stores[1], &blob, 0, 99, &data, &failure));
        assert_string_equal(cairn_buffer_terminate(&data), texts[i]);
        cairn_buffer_free(&data);
    }
    for (size_t i = 0; i < 2; i++) {
        peer_free(peers[i]);
        cairn_memory_store_free(stores[i]);
    }
}

/* ---- Bad changes ---- */

typedef struct forgery {
    cairn_buffer block;
    cairn_cid parents[2];
    cairn_change_block change;
} forgery;

static bool copy_block(void *context, const cairn_change *change) {
    cairn_encoded_append(context, change->block);
    return true;
}

static void start_from(forgery *self, cairn_cid id) {
    self->block = (cairn_buffer){0};
    must(cairn_history_find(a.history, &id, copy_block, &self->block, &failure));
    must(cairn_change_block_read(cairn_buffer_bytes(&self->block), self->parents, &self->change,
                                 &failure));
}

static cairn_status import_blocks(peer to, const cairn_bytes *blocks, size_t count) {
    cairn_buffer pack = {0};
    cairn_cbor_write_head(&pack, CAIRN_CBOR_MAP, 2);
    cairn_cbor_write_key(&pack, "changes");
    cairn_cbor_write_head(&pack, CAIRN_CBOR_LIST, count);
    for (size_t i = 0; i < count; i++) {
        cairn_cbor_write_head(&pack, CAIRN_CBOR_LIST, 2);
        cairn_cbor_write_bytes(&pack, blocks[i]);
        cairn_cbor_write_bytes(&pack, (cairn_bytes){0});
    }
    cairn_cbor_write_key(&pack, "version");
    cairn_cbor_write_head(&pack, CAIRN_CBOR_UNSIGNED, 1);
    cairn_status status = import(to, &pack);
    cairn_buffer_free(&pack);
    return status;
}

static cairn_status import_change(const cairn_change_block *change, cairn_cid *id) {
    cairn_buffer block = {0};
    cairn_change_block_write(change, &block);
    cairn_bytes bytes = cairn_buffer_bytes(&block);
    *id = cairn_cid_of(CAIRN_CODEC_DAG_CBOR, bytes);
    cairn_status status = import_blocks(b, &bytes, 1);
    cairn_buffer_free(&block);
    return status;
}

static void assert_change_refused(cairn_change_block change, cairn_status status,
                                  const char *words) {
    cairn_cid before = head_root(b);
    cairn_cid id;
    char name[CAIRN_CID_TEXT_SIZE];
    must_fail(import_change(&change, &id), status, words);
    assert_non_null(strstr(failure.message, cairn_cid_format(&id, name)));
    cairn_cid after = head_root(b);
    assert_same_root(&before, &after);
    assert_int_equal(cairn_history_find(b.history, &id, NULL, NULL, NULL), CAIRN_ERROR_NOT_FOUND);
}

#define FORGE(field, value, status, words)                                                         \
    do {                                                                                           \
        cairn_change_block change = real.change;                                                   \
        change.field = (value);                                                                    \
        assert_change_refused(change, (status), (words));                                          \
    } while (0)
#define BYTES(text) cairn_bytes_at((text), sizeof(text) - 1)

static void a_bad_change_is_refused_by_name(void **state) {
    (void)state;
    static const cairn_digest other = {{1}};
    forgery real;
    start_from(&real, commit(a, EVERY_KIND_OF_EDIT));
    FORGE(root, &other, CAIRN_ERROR_DAMAGED, "wrong root: it states");
    FORGE(clock, 0, CAIRN_ERROR_FORMAT, "its clock is not after that of its parent bafy");
    FORGE(clock, UINT64_MAX, CAIRN_ERROR_LIMIT, "its clock is past");
    FORGE(first, &other, CAIRN_ERROR_STATE, "it is of another repository");
    FORGE(first, NULL, CAIRN_ERROR_FORMAT, "'first' must be in every change");
    FORGE(revokes, true, CAIRN_ERROR_FORMAT, "not what its operations make it");
    FORGE(is_guarded, true, CAIRN_ERROR_FORMAT, "only for the first change");
    FORGE(migration, BYTES("P: wobble"), CAIRN_ERROR_FORMAT, "wobble");
    FORGE(operations, BYTES("\x01"), CAIRN_ERROR_FORMAT, "malformed operations: expected a list");
    FORGE(operations, BYTES("\x83\x80\x80\x83\x41\x07\x02\x61n"), CAIRN_ERROR_FORMAT,
          "entity #00000000000000000000000000000007: change");
    assert_non_null(strstr(failure.message, "it is edited, but is not in the snapshot"));
    FORGE(operations, BYTES("\x83\x80\x80\x85\x41\x07\x00\x03\x09\xf6"), CAIRN_ERROR_FORMAT,
          "an operation is unknown");
    FORGE(operations, BYTES("\x83\x80\x80\x85\x41\x07\x00\x03\x02\x61l"), CAIRN_ERROR_FORMAT,
          "a sibling has that name");
    cairn_buffer_free(&real.block);

    (void)commit(b, "e {}");
    pull(a, b);
    cairn_cid merge = commit(a, "f {}");
    start_from(&real, merge);
    must(cairn_history_checkout(a.history, &(cairn_heads){real.parents, 1}, NULL, &failure));
    cairn_buffer parents[2] = {{0}, {0}};
    for (size_t i = 0; i < 2; i++) {
        must(cairn_history_find(a.history, &real.parents[i], copy_block, &parents[i], &failure));
        must(import_blocks(b, &(cairn_bytes){parents[i].data, parents[i].size}, 1));
        cairn_buffer_free(&parents[i]);
    }
    FORGE(merged, &other, CAIRN_ERROR_DAMAGED, "but its parents merge to");

    /* A good change beside a bad one still lands. */
    cairn_bytes both[] = {BYTES("\xa1\x67version\x02"), cairn_buffer_bytes(&real.block)};
    must_fail(import_blocks(b, both, 2), CAIRN_ERROR_VERSION, "unknown format version 2");
    assert_memory_equal(cairn_history_heads(b.history).ids, &merge, sizeof merge);
    cairn_buffer_free(&real.block);
    must_fail(cairn_history_import(b.history, BYTES("\xa0"), NULL, &failure), CAIRN_ERROR_FORMAT,
              "reading exported changes");
}

/* Each is given the root that its operations come to, if they come to any. */
static void altered_operations_are_refused_or_give_a_sound_state(void **state) {
    (void)state;
    forgery real;
    start_from(&real, commit(a, EVERY_KIND_OF_EDIT));
    uint8_t *bytes = real.block.data + (real.change.operations.data - real.block.data);
    uint64_t random = 1;
    size_t accepted = 0;
    for (size_t i = 0; i < 6 * real.change.operations.size; i++) {
        uint8_t kept = bytes[i / 6];
        bytes[i / 6] = (uint8_t)(i % 6 < 3 ? kept ^ (1U << i % 6) : random_next(&random));
        cairn_change_block change = real.change;
        cairn_cid id;
        cairn_cid root;
        const char *given =
            import_change(&change, &id) ? strstr(failure.message, "operations give ") : NULL;
        if (given && cairn_cid_parse(strrchr(given, ' ') + 1, &root)) {
            change.root = cairn_digest_in(&root);
            must(import_change(&change, &id));
            cairn_world_free(restored(cairn_history_blocks(b.history), &root, 3));
            accepted++;
        }
        bytes[i / 6] = kept;
    }
    assert_true(accepted > 10);
    (void)head_root(b);
    cairn_buffer_free(&real.block);
}

/* ---- Cuts ---- */

static void a_replica_behind_a_cut_is_told_so(void **state) {
    (void)state;
    cairn_cid first = cairn_history_first(a.history);
    cairn_cid early = commit(a, "e {}");
    peer c = peer_clone(a, 3);
    cairn_cid side = commit(c, "g {}");
    (void)commit(a, "f {}");
    pull(a, c);
    must_fail(cairn_history_cut(a.history, &side, &failure), CAIRN_ERROR_STATE,
              "neither before nor after it");
    cairn_cid base = commit(a, "h {}");
    (void)commit(a, "i {}");
    pull(c, a);
    must(cairn_history_cut(a.history, &base, &failure));
    must(cairn_history_verify(a.history, &failure));
    messages log = {""};
    must(cairn_history_log(a.history, NULL, note_message, &log, &failure));
    assert_string_equal(log.text, "i {};h {};");
    must_fail(cairn_history_checkout(a.history, &(cairn_heads){&early, 1}, NULL, &failure),
              CAIRN_ERROR_NOT_FOUND, "since the history was cut");

    cairn_buffer pack = export_since(a, &first);
    must_fail(import(b, &pack), CAIRN_ERROR_STATE, "this one is behind that point");
    cairn_buffer_free(&pack);
    pack = step(b, "late {}");
    must_fail(import(a, &pack), CAIRN_ERROR_STATE, "this history was cut at bafy");
    cairn_buffer_free(&pack);

    /* One that has come further may send all that it has, and a new one starts at the cut. */
    (void)commit(c, "j {}");
    (void)converge(a, c);
    peer d = peer_clone(a, 4);
    (void)converge(d, c);
    cairn_cid same = cairn_history_first(d.history);
    assert_memory_equal(&same, &first, sizeof first);
    peer_free(c);
    peer_free(d);
}

static void a_shallow_export_starts_where_the_forks_do(void **state) {
    (void)state;
    (void)commit(a, "e {}");
    pull(b, a);
    (void)commit_at(a, "f {}", 5);
    (void)commit_at(b, "g {}", 6);
    pull(a, b);
    cairn_buffer pack = {0};
    must(cairn_history_export(a.history, &CAIRN_DESC(cairn_history_export_desc, .is_shallow = true),
                              &pack, NULL, &failure));
    peer c = peer_new(3, NULL);
    must(import(c, &pack));
    messages log = {""};
    must(cairn_history_log(c.history, NULL, note_message, &log, &failure));
    assert_string_equal(log.text, "g {};f {};e {};");
    (void)converge(c, b);
    cairn_buffer_free(&pack);
    peer_free(c);
}

static void the_bytes_of_a_pack_never_change(void **state) {
    (void)state;
    (void)commit_at(a, EVERY_KIND_OF_EDIT, 1000);
    (void)commit_at(b, "l.a { P: {5, 1}\n T: {\"oh, héllo\"} }", 2000);
    pull(a, b);
    must(cairn_history_undo(a.history, NULL, NULL, &failure));
    cairn_buffer pack = export_since(a, NULL);
    size_t size;
    char *golden = read_whole_file(CAIRN_SOURCE_DIR "/tests/golden/history.pack", &size);
    assert_int_equal(pack.size, size);
    assert_memory_equal(pack.data, golden, size);
    peer c = peer_new(3, NULL);
    must(cairn_history_import(c.history, cairn_bytes_at(golden, size), NULL, &failure));
    assert_state(c, START, "l.a { P: {5, 1}\n T: {\"oh, héllo\"} }");
    peer_free(c);
    free(golden);
    cairn_buffer_free(&pack);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(changes_come_in_any_order_twice_and_with_gaps),
        TEST(an_export_can_be_had_in_parts),
        TEST(a_change_costs_what_it_edits),
        TEST(blobs_travel_with_the_changes_that_name_them),
        TEST(a_bad_change_is_refused_by_name),
        TEST(altered_operations_are_refused_or_give_a_sound_state),
        TEST(a_replica_behind_a_cut_is_told_so),
        TEST(a_shallow_export_starts_where_the_forks_do),
        TEST(the_bytes_of_a_pack_never_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
