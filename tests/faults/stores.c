/* Each call to a store, a sink, a source or a history's storage fails in turn. */
#include "history/peer.h"
#include "support/sweep.h"

#include "base/buffer.h"
#include "cairn/archive.h"

#include <stdlib.h>

static const char start[] =
    "struct P(x: i32, y: i32)\nstruct Map { heights = sync.Blob }\n"
    "prefab hull { P: {1, 1}; mast {} }\nland { OrderedChildren; a {}; b : hull {}; c { P } }\n"
    "crowd { for i in 0..40 { \"e$i\" { P: {i, 0} } } }\nhorde { for i in 0..40 { _ { P: {i} } } }";
static const char our_edit[] =
    "crowd.e7 { P: {7, 1} }\nland.d {}~!delete crowd.e9~!move land.a crowd";
static const char their_edit[] =
    "crowd.e7 { P: {7, 2} }\ncrowd.e9 { (hull, land.c) }~!rename land.c e";

/* What a job starts from, and what it must leave alone if it fails. */
typedef struct trial {
    peer self;
    cairn_store *blocks;
    cairn_cid result;
} trial;

static sweep turns;
static bool is_of_reads;
static cairn_store *inner; /* It has the three roots, and the chunks of their blobs. */
static cairn_cid base, ours, theirs, merged;
static cairn_buffer car, archive, pack;
static uint8_t heights[200000];
static cairn_blob blob;
static shelf kept;

static bool refuses(bool is_read) {
    return is_read == is_of_reads && sweep_refuses(&turns);
}

/* What is put goes to the trial's own store, so that a block that was dropped is missed. */
static cairn_store *written;

static cairn_status get(void *context, const cairn_cid *cid, cairn_bytes *bytes,
                        cairn_error *error) {
    (void)context;
    if (refuses(true)) {
        return CAIRN_ERROR_IO;
    }
    cairn_status status = written->get(written->context, cid, bytes, error);
    return status == CAIRN_OK ? status : inner->get(inner->context, cid, bytes, error);
}

static cairn_status put(void *context, const cairn_block *blocks, size_t count,
                        cairn_error *error) {
    (void)context;
    return refuses(false) ? CAIRN_ERROR_IO : written->put(written->context, blocks, count, error);
}

static const cairn_store flaky = {sizeof flaky, NULL, get, put};

static bool write_stream(void *buffer, const void *data, size_t size) {
    return !refuses(false) && cairn_archive_to_buffer(buffer).write(buffer, data, size);
}

static bool read_stream(void *bytes, void *data, size_t *size) {
    return !refuses(true) && cairn_archive_from_bytes(bytes).read(bytes, data, size);
}

static cairn_history_storage storage;

static cairn_status get_change(void *context, const cairn_cid *id, cairn_bytes *block,
                               cairn_bytes *signature, cairn_error *error) {
    return refuses(true) ? CAIRN_ERROR_IO
                         : kept.storage.get_change(context, id, block, signature, error);
}

static cairn_status put_changes(void *context, const cairn_change *changes, size_t count,
                                cairn_heads heads, cairn_heads tentative, cairn_error *error) {
    return refuses(false)
               ? CAIRN_ERROR_IO
               : kept.storage.put_changes(context, changes, count, heads, tentative, error);
}

static cairn_status get_checkpoint(void *context, const cairn_cid *root, const cairn_store *blocks,
                                   cairn_error *error) {
    return refuses(true) ? CAIRN_ERROR_IO
                         : kept.storage.get_checkpoint(context, root, blocks, error);
}

static cairn_status put_checkpoint(void *context, const cairn_change *change, const cairn_cid *root,
                                   const cairn_store *blocks, cairn_error *error) {
    return refuses(false) ? CAIRN_ERROR_IO
                          : kept.storage.put_checkpoint(context, change, root, blocks, error);
}

/* ---- Jobs. Each leaves a digest of what it made. ---- */

static const cairn_host *host_in(const trial *test) {
    return cairn_world_host(test->self.world);
}

static cairn_status digest_buffer(trial *test, cairn_status status, cairn_buffer *made) {
    test->result = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(made));
    cairn_buffer_free(made);
    return status;
}

/* Reads back all that the root leads to. */
static cairn_status digest_root(trial *test, cairn_status status, const cairn_cid *root) {
    cairn_buffer made = {0};
    if (status == CAIRN_OK) {
        status = cairn_car_write(&flaky, root, &made, &failure);
    }
    return digest_buffer(test, status, &made);
}

static cairn_status take_root(trial *test) {
    cairn_cid root;
    return digest_root(test, cairn_root(host_in(test), NULL, &flaky, &root, &failure), &root);
}

static cairn_status track_root(trial *test) {
    cairn_tracker *tracker = NULL;
    cairn_cid root;
    must(cairn_tracker_new(host_in(test), NULL, &tracker, &failure));
    cairn_status status = cairn_tracker_root(tracker, &flaky, &root, &failure);
    if (status == CAIRN_OK) {
        status = cairn_tracker_verify(tracker, &flaky, NULL, NULL, &root, &failure);
    }
    cairn_tracker_free(tracker);
    return digest_root(test, status, &root);
}

static cairn_status save(trial *test) {
    cairn_buffer made = {0};
    cairn_save_desc desc = CAIRN_DESC(cairn_save_desc, .blobs = &flaky);
    cairn_status status = cairn_save(host_in(test), &desc, &made, NULL, &failure);
    assert_true(status == CAIRN_OK || made.size == 0);
    return digest_buffer(test, status, &made);
}

static cairn_status read_car(trial *test) {
    return cairn_car_read(&flaky, cairn_buffer_bytes(&car), &test->result, &failure);
}

static cairn_status send_blocks(trial *test) {
    return digest_root(test, cairn_blocks_since(&flaky, &base, &ours, NULL, &flaky, &failure),
                       &ours);
}

static cairn_status restore(trial *test) {
    cairn_snapshot *snapshot = NULL;
    cairn_restore_desc desc = CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE);
    cairn_status status = cairn_snapshot_new(&flaky, &theirs, NULL, &snapshot, &failure);
    status = status == CAIRN_OK ? cairn_restore(host_in(test), snapshot, &desc, &failure) : status;
    cairn_snapshot_free(snapshot);
    return status;
}

static cairn_status write_blob(trial *test) {
    cairn_blob made;
    cairn_buffer bytes = {0};
    cairn_status status = cairn_blob_write(&flaky, cairn_bytes_at(heights + 1, sizeof heights / 2),
                                           NULL, &made, &failure);
    if (status == CAIRN_OK) {
        status = cairn_blob_read(&flaky, &made, 0, UINT64_MAX, &bytes, &failure);
    }
    return digest_buffer(test, status, &bytes);
}

static cairn_status set_blob(trial *test) {
    cairn_set_desc desc = CAIRN_DESC(cairn_set_desc, .entity = "land", .component = "Map",
                                     .value = cairn_text("\xa1\x67heights\x42xy"), .blobs = &flaky);
    return cairn_set_checked(host_in(test), &desc, &failure);
}

static cairn_status save_archive(trial *test) {
    cairn_buffer made = {0};
    cairn_archive_save_desc desc = CAIRN_DESC(cairn_archive_save_desc, .blobs = &flaky);
    cairn_archive_sink sink = {write_stream, &made};
    cairn_status status = cairn_archive_save(host_in(test), &desc, sink, NULL, &failure);
    cairn_bytes rest = cairn_buffer_bytes(&made);
    if (status != CAIRN_OK) {
        cairn_world *world = new_world(3);
        assert_int_equal(cairn_archive_load(cairn_world_host(world),
                                            cairn_archive_from_bytes(&rest), NULL, NULL, NULL),
                         CAIRN_ERROR_FORMAT);
        cairn_world_free(world);
    }
    return digest_buffer(test, status, &made);
}

static cairn_status write_capture(trial *test) {
    cairn_buffer made = {0};
    cairn_archive_capture *capture = NULL;
    cairn_archive_save_desc desc = CAIRN_DESC(cairn_archive_save_desc, .blobs = &flaky);
    cairn_status status = cairn_archive_capture_new(host_in(test), &desc, &capture, &failure);
    if (status == CAIRN_OK) {
        cairn_archive_sink sink = {write_stream, &made};
        status = cairn_archive_capture_write(capture, sink, NULL, &failure);
    }
    cairn_archive_capture_free(capture);
    return digest_buffer(test, status, &made);
}

static cairn_status load_archive(trial *test) {
    cairn_bytes rest = cairn_buffer_bytes(&archive);
    cairn_restore_desc in_place = CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE);
    cairn_archive_load_desc desc =
        CAIRN_DESC(cairn_archive_load_desc, .restore = &in_place, .blobs = &flaky);
    return cairn_archive_load(host_in(test), (cairn_archive_source){read_stream, &rest}, &desc,
                              &test->result, &failure);
}

static cairn_status compare(trial *test) {
    cairn_diff *diff = NULL;
    cairn_buffer paths = {0};
    cairn_diff_desc desc = CAIRN_DESC(cairn_diff_desc, .find_all_paths = true);
    cairn_status status = cairn_diff_new(&flaky, &ours, &theirs, &desc, &diff, &failure);
    for (size_t i = 0; status == CAIRN_OK && i < cairn_diff_count(diff); i++) {
        cairn_buffer_append_text(&paths, cairn_diff_at(diff, i)->path);
    }
    cairn_diff_free(diff);
    return digest_buffer(test, status, &paths);
}

static cairn_status make_patch(trial *test) {
    cairn_patch *patch = NULL;
    cairn_status status = cairn_patch_new(&flaky, &ours, &theirs, NULL, &patch, &failure);
    if (status == CAIRN_OK) {
        test->result = cairn_cid_of(CAIRN_CODEC_RAW, cairn_patch_bytes(patch));
    }
    cairn_patch_free(patch);
    return status;
}

static cairn_status merge(trial *test) {
    return cairn_merge(&flaky, &base, &ours, &theirs, NULL, &test->result, &failure);
}

static cairn_status resolve(trial *test) {
    cairn_conflicts *conflicts = NULL;
    cairn_resolution taken[8] = {CAIRN_RESOLVE_TAKE_OTHER, CAIRN_RESOLVE_TAKE_OTHER};
    cairn_status status = cairn_conflicts_new(&flaky, &merged, NULL, &conflicts, &failure);
    if (status == CAIRN_OK) {
        assert_in_range(cairn_conflicts_count(conflicts), 2, CAIRN_COUNT(taken));
        status = cairn_conflicts_resolve(conflicts, &flaky, taken, &test->result, &failure);
    }
    cairn_conflicts_free(conflicts);
    return status;
}

/* ---- Jobs for a history, which has been opened anew on its storage ---- */

static cairn_status commit_world(trial *test) {
    return cairn_history_commit(test->self.history,
                                &CAIRN_DESC(cairn_commit_desc, .allow_empty = true), &test->result,
                                &failure);
}

static cairn_status commit_snapshot(trial *test) {
    cairn_commit_desc desc =
        CAIRN_DESC(cairn_commit_desc, .store = &flaky, .root = &theirs, .pair_ids = true);
    return cairn_history_commit(test->self.history, &desc, &test->result, &failure);
}

static cairn_status import_pack(trial *test) {
    return import(test->self, &pack);
}

static cairn_status export_pack(trial *test) {
    cairn_buffer made = {0};
    return digest_buffer(
        test, cairn_history_export(test->self.history, NULL, &made, NULL, &failure), &made);
}

static cairn_status check_out_base(trial *test) {
    return cairn_history_checkout(test->self.history, &(cairn_heads){&kept.base, 1}, NULL,
                                  &failure);
}

static cairn_status undo(trial *test) {
    return cairn_history_undo(test->self.history, NULL, &test->result, &failure);
}

static cairn_status blame(trial *test) {
    messages seen = {""};
    cairn_blame_desc desc = CAIRN_DESC(cairn_blame_desc, .entity = "crowd.e7");
    cairn_status status =
        cairn_history_blame(test->self.history, &desc, note_message, &seen, &failure);
    test->result = cairn_cid_of(CAIRN_CODEC_RAW, cairn_text(seen.text));
    return status;
}

static cairn_status verify(trial *test) {
    return cairn_history_verify(test->self.history, &failure);
}

/* ---- Sweeping them ---- */

static void set_heights(cairn_world *world) {
    assert_done(world, cairn_set(world, cairn_lookup(world, "land"), cairn_lookup(world, "Map"),
                                 &blob, sizeof blob));
}

static peer open_history(void) {
    cairn_history_desc desc = shelf_desc(&kept);
    storage = CAIRN_DESC(cairn_history_storage, .context = &kept, .get_change = get_change,
                         .put_changes = put_changes, .get_checkpoint = get_checkpoint,
                         .put_checkpoint = put_checkpoint);
    desc.storage = &storage;
    desc.blobs = &flaky;
    return peer_new(1, &desc);
}

static trial start_trial(bool has_history) {
    trial test = {0};
    must(cairn_memory_store_new(NULL, &test.blocks, &failure));
    written = test.blocks;
    if (!has_history) {
        test.self.world = new_world(1);
        edit(test.self.world, start);
        set_heights(test.self.world);
        edit(test.self.world, "land.own { P: {5} }");
        return test;
    }
    test.self = open_history();
    edit(test.self.world, start);
    (void)commit(test.self, "");
    (void)commit(test.self, our_edit);
    peer_free(test.self);
    test.self = open_history();
    must(cairn_history_checkout(test.self.history, NULL, NULL, &failure));
    return test;
}

static void end_trial(trial *test) {
    if (test->self.history) {
        shelf_empty(&kept);
    }
    peer_free(test->self);
    cairn_memory_store_free(test->blocks);
}

static cairn_cid state_of(const trial *test) {
    cairn_cid parts[3] = {root_of(test->self.world, NULL)};
    cairn_heads heads =
        test->self.history ? cairn_history_heads(test->self.history) : (cairn_heads){0};
    for (size_t i = 0; i < heads.count; i++) {
        assert_in_range(i, 0, 1);
        parts[1 + i] = heads.ids[i];
    }
    return cairn_cid_of(CAIRN_CODEC_RAW, cairn_bytes_at(parts, sizeof parts));
}

/* Returns how many turns failed. Each goes on from the failure before it. */
static size_t sweep_job(cairn_status (*job)(trial *test), bool has_history) {
    trial model = start_trial(has_history);
    cairn_cid before = state_of(&model);
    must(job(&model));
    cairn_cid after = state_of(&model);
    end_trial(&model);
    size_t failures = 0;
    for (int kind = 0; kind < 2; kind++) {
        is_of_reads = kind;
        turns = SWEEP_OF(NULL, .is_of_reads = is_of_reads, .is_slow = is_of_reads);
        while (!turns.is_over) {
            trial test = start_trial(has_history);
            while (!sweep_try(&turns, job(&test), &failure)) {
                cairn_cid now = state_of(&test);
                assert_same_root(&now, &before);
            }
            cairn_cid now = state_of(&test);
            assert_same_root(&now, &after);
            assert_same_root(&test.result, &model.result);
            end_trial(&test);
        }
        failures += turns.failures;
    }
    return failures;
}

static void a_failing_store_or_stream_changes_nothing(void **state) {
    (void)state;
    cairn_status (*const jobs[])(trial * test) = {
        take_root,    track_root, save,       read_car,     send_blocks,
        restore,      write_blob, set_blob,   save_archive, write_capture,
        load_archive, compare,    make_patch, merge,        resolve};
    for (size_t i = 0; i < CAIRN_COUNT(jobs); i++) {
        assert_int_not_equal(sweep_job(jobs[i], false), 0);
    }
}

static void a_failing_storage_changes_nothing(void **state) {
    (void)state;
    cairn_status (*const jobs[])(trial * test) = {commit_world, commit_snapshot, import_pack,
                                                  export_pack,  check_out_base,  undo,
                                                  blame,        verify};
    size_t failures = 0;
    for (size_t i = 0; i < CAIRN_COUNT(jobs); i++) {
        failures += sweep_job(jobs[i], true);
    }
    assert_true(failures > CAIRN_COUNT(jobs));
}

static int make_versions(void **state) {
    (void)state;
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof heights; i++) {
        heights[i] = (uint8_t)random_next(&random);
    }
    must(cairn_memory_store_new(NULL, &inner, &failure));
    must(cairn_blob_write(inner, cairn_bytes_at(heights, sizeof heights / 4), NULL, &blob,
                          &failure));
    peer ada = peer_new(1, &CAIRN_DESC(cairn_history_desc, .blobs = inner));
    edit(ada.world, start);
    cairn_cid first = commit(ada, "");
    set_heights(ada.world);
    base = root_of(ada.world, inner);
    cairn_world *other = restored(inner, &base, 2);
    edit(other, our_edit);
    ours = root_of(other, inner);
    cairn_world_free(other);

    (void)commit(ada, their_edit);
    theirs = root_of(ada.world, inner);
    pack = export_since(ada, &first);
    must(cairn_merge(inner, &base, &ours, &theirs, NULL, &merged, &failure));
    must(cairn_car_write(inner, &theirs, &car, &failure));
    must(cairn_archive_save(cairn_world_host(ada.world),
                            &CAIRN_DESC(cairn_archive_save_desc, .blobs = inner),
                            cairn_archive_to_buffer(&archive), NULL, &failure));
    peer_free(ada);
    return 0;
}

static int free_versions(void **state) {
    (void)state;
    cairn_buffer_free(&car);
    cairn_buffer_free(&archive);
    cairn_buffer_free(&pack);
    cairn_memory_store_free(inner);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failing_store_or_stream_changes_nothing),
                                       cmocka_unit_test(a_failing_storage_changes_nothing)};
    return cmocka_run_group_tests(tests, make_versions, free_versions);
}
