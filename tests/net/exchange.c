/* Syncing with a file and with a server. */
#include "net/team.h"
#include "support/sweep.h"

#include <stdlib.h>

enum {
    MIB = 1 << 20
};

/* Ada's repository, and a hub that is a clone of it: a file, or a server of that file. */
typedef struct site {
    person ada;
    person bob;
    cairn_server *server;
    const char *address;
} site;

static void open_site(site *at, bool is_served, cairn_server_desc desc) {
    *at = (site){.address = "hub.repo"};
    person_create(&at->ada, REPO);
    (void)commit_points(&at->ada, "ada", 1);
    grant(&at->ada, 2, CAIRN_GRANT_WRITE, NULL);
    person hub;
    person_clone(&hub, "hub.repo", OWNER, REPO);
    person_close(&hub);
    if (is_served) {
        at->server = serve("hub.repo", desc);
        at->address = cairn_server_url(at->server);
    }
    person_clone(&at->bob, "bob.repo", 2, at->address);
}

static void close_site(site *at) {
    person_close(&at->ada);
    person_close(&at->bob);
    cairn_server_free(at->server);
    assert_sound("hub.repo");
    assert_sound("bob.repo");
}

static void edit_apart_and_meet(bool is_served) {
    site at;
    open_site(&at, is_served, (cairn_server_desc){0});
    for (int32_t round = 1; round <= 2; round++) {
        for (int32_t i = 0; i < 5; i++) {
            (void)commit_points(&at.ada, "ada", round * 10 + i);
            (void)commit_points(&at.bob, "bob", round * 20 + i);
        }
        cairn_sync_report first = sync_with(&at.ada, at.address);
        cairn_sync_report second = sync_with(&at.bob, at.address);
        assert_int_equal(first.changes_sent, 5);
        assert_int_equal(first.changes_received, 0);
        assert_int_equal(second.changes_sent, 5);
        assert_int_equal(second.changes_received, 5);
        assert_int_equal(second.requests, is_served ? 3 : 0);
        assert_int_equal(sync_with(&at.ada, at.address).changes_received, 5);
        assert_same_cid(root_of(&at.ada), root_of(&at.bob));
        assert_int_equal(points_of(&at.ada, "bob"), round * 20 + 4);
    }
    cairn_sync_report idle = sync_with(&at.bob, at.address);
    assert_int_equal(idle.changes_received + idle.changes_sent, 0);
    assert_int_equal(idle.requests, is_served ? 2 : 0);
    close_site(&at);
}

static void edits_meet_through_a_file(void **state) {
    (void)state;
    edit_apart_and_meet(false);
}

static void edits_meet_through_a_server_in_three_requests(void **state) {
    (void)state;
    edit_apart_and_meet(true);
}

static void what_both_have_does_not_travel_again(void **state) {
    (void)state;
    site at;
    open_site(&at, true, (cairn_server_desc){0});
    (void)commit_ballast(&at.bob, "old", 100000);
    assert_in_range(sync_with(&at.bob, at.address).bytes_sent, 100000, 105000);
    for (int32_t i = 0; i < 11; i++) {
        (void)commit_points(&at.bob, "bob", i);
    }
    cairn_sync_report report = sync_with(&at.bob, at.address);
    assert_int_equal(report.changes_sent, 11);
    assert_in_range(report.bytes_received + report.bytes_sent, 1, 10000);
    close_site(&at);
}

static bool stop_in_a_pack(void *context, const cairn_sync_report *so_far) {
    (void)context;
    return so_far->bytes_received + so_far->bytes_sent < 2 * MIB;
}

static void an_interrupted_transfer_goes_on_where_it_stopped(void **state) {
    (void)state;
    site at;
    open_site(&at, true, (cairn_server_desc){0});
    (void)commit_ballast(&at.ada, "large", 3 * MIB);
    person *order[] = {&at.ada, &at.bob};
    for (size_t i = 0; i < 2; i++) {
        cairn_sync_report report;
        cairn_remote *remote = remote_for(order[i], at.address);
        assert_refused(
            try_sync(order[i], remote, (cairn_sync_desc){.on_progress = stop_in_a_pack}, &report),
            &order[i]->error, CAIRN_ERROR_STATE, "stopped");
        assert_in_range(report.bytes_left, MIB, MIB + 2000);
        cairn_remote_free(remote);
        if (order[i] == &at.bob) {
            /* A download outlasts both processes. */
            cairn_server_free(at.server);
            at.server = serve("hub.repo", (cairn_server_desc){0});
            at.address = cairn_server_url(at.server);
            person_close(&at.bob);
            person_open(&at.bob, "bob.repo", 2, (cairn_repo_desc){0});
        }
        report = sync_with(order[i], at.address);
        assert_in_range(report.bytes_received + report.bytes_sent, MIB, MIB + 10000);
    }
    assert_same_cid(root_of(&at.ada), root_of(&at.bob));
    assert_int_equal(run_sql("bob.repo", "SELECT count(*) FROM notes WHERE name LIKE 'download%'"),
                     0);
    close_site(&at);
}

static bool stop_after_a_pack(void *context, const cairn_sync_report *so_far) {
    (void)context;
    return !so_far->changes_left;
}

static void a_long_history_comes_in_packs_that_are_each_kept(void **state) {
    (void)state;
    site at;
    open_site(&at, true, (cairn_server_desc){0});
    (void)commit_ballast(&at.ada, "a", 600000);
    (void)commit_ballast(&at.ada, "b", 600000);
    (void)commit_points(&at.ada, "ada", 5);
    assert_int_equal(sync_with(&at.ada, at.address).requests, 4);
    cairn_sync_report report;
    cairn_remote *remote = remote_for(&at.bob, at.address);
    assert_int_equal(
        try_sync(&at.bob, remote, (cairn_sync_desc){.on_progress = stop_after_a_pack}, &report),
        CAIRN_ERROR_STATE);
    assert_int_equal(report.changes_received, 2);
    assert_int_equal(report.changes_left, 1);
    cairn_remote_free(remote);
    assert_in_range(sync_with(&at.bob, at.address).bytes_received, 1, 3000);
    assert_int_equal(points_of(&at.bob, "ada"), 5);
    close_site(&at);
}

static void an_oversized_change_is_refused_and_those_before_it_land(void **state) {
    (void)state;
    const size_t sizes[] = {20000, 2 * MIB + 20000}; /* In one request, and in slices. */
    site at;
    open_site(&at, true, (cairn_server_desc){.max_change_size = 10000});
    person *authors[] = {&at.ada, &at.bob};
    for (size_t i = 0; i < 2; i++) {
        (void)commit_points(authors[i], i ? "bob" : "ada", 9);
        (void)commit_ballast(authors[i], "large", sizes[i]);
        (void)commit_points(authors[i], "after", 9);
        cairn_sync_report report;
        cairn_remote *remote = remote_for(authors[i], at.address);
        assert_refused(try_sync(authors[i], remote, (cairn_sync_desc){0}, &report),
                       &authors[i]->error, CAIRN_ERROR_LIMIT, "10000");
        assert_int_equal(report.changes_sent, 1);
        assert_int_equal(report.changes_refused, 2);
        assert_in_range(report.bytes_sent, 1, 30000);
        cairn_remote_free(remote);
    }
    person hub;
    person_open(&hub, "hub.repo", OWNER, (cairn_repo_desc){0});
    assert_int_equal(points_of(&hub, "ada") + points_of(&hub, "bob"), 18);
    assert_int_equal(points_of(&hub, "after"), -1);
    person_close(&hub);
    close_site(&at);
}

static void the_snapshot_that_starts_a_server_may_be_larger_than_any_change(void **state) {
    (void)state;
    person ada;
    person hub;
    person_create(&ada, REPO);
    person_create(&hub, "hub.repo");
    (void)commit_ballast(&ada, "large", 2 * MIB + 20000);
    cairn_repo_desc served = {.key = hub.key};
    cairn_server *server =
        serve("hub.repo", (cairn_server_desc){.repo = &served, .max_change_size = 10000});
    assert_int_equal(sync_with(&ada, cairn_server_url(server)).changes_sent, 1);
    catch_up(&hub);
    assert_same_cid(root_of(&hub), root_of(&ada));
    cairn_server_free(server);
    person_close(&hub);
    person_close(&ada);
}

static void set_terrain(person *self, cairn_bytes heights) {
    Terrain terrain;
    assert_ok(cairn_blob_write(cairn_repo_blobs(self->repo), heights, NULL, &terrain.heights,
                               &self->error),
              &self->error);
    assert_ok(CAIRN_SET(self->world, entity_named(self, "map"), Terrain, {terrain.heights}),
              cairn_world_error(self->world));
    (void)commit(self);
}

static int64_t stored_chunks(const char *path) {
    return run_sql(path, "SELECT count(*) FROM blocks");
}

static void assert_terrain(person *self, const uint8_t *heights, size_t offset, size_t size) {
    cairn_buffer read = {0};
    const Terrain *terrain = CAIRN_GET(self->world, cairn_lookup(self->world, "map"), Terrain);
    assert_ok(cairn_blob_read(cairn_repo_blobs(self->repo), &terrain->heights, offset, size, &read,
                              &self->error),
              &self->error);
    assert_int_equal(read.size, size);
    assert_true(memcmp(read.data, heights + offset, size) == 0);
    cairn_buffer_free(&read);
}

static void chunks_go_up_once_and_come_down_on_demand(void **state) {
    (void)state;
    site at;
    open_site(&at, true, (cairn_server_desc){0});
    uint8_t *heights = noise(MIB, 5);
    set_terrain(&at.ada, (cairn_bytes){heights, MIB});
    assert_in_range(sync_with(&at.ada, at.address).bytes_sent, MIB, MIB + 10000);
    heights[MIB / 2]++;
    set_terrain(&at.ada, (cairn_bytes){heights, MIB});
    assert_in_range(sync_with(&at.ada, at.address).bytes_sent, 16000, 270000);

    person lazy;
    cairn_remote *remote = remote_for(&at.bob, at.address);
    person_open(&lazy, "lazy.repo", 2,
                (cairn_repo_desc){.create = true, .more_blobs = cairn_remote_blobs(remote)});
    assert_ok(try_sync(&lazy, remote, (cairn_sync_desc){0}, NULL), &lazy.error);
    assert_int_equal(stored_chunks("lazy.repo"), 0);
    assert_terrain(&lazy, heights, MIB / 2, 1);
    assert_int_equal(stored_chunks("lazy.repo"), 2);
    assert_terrain(&lazy, heights, 0, MIB);
    person_close(&lazy);

    assert_ok(try_sync(&at.bob, remote, (cairn_sync_desc){.fetch_blobs = true}, NULL),
              &at.bob.error);
    assert_int_equal(stored_chunks("bob.repo"), stored_chunks(REPO));
    assert_terrain(&at.bob, heights, 0, MIB);
    cairn_remote_free(remote);
    free(heights);
    close_site(&at);
}

static void a_shallow_clone_has_the_state_without_the_past(void **state) {
    (void)state;
    site at;
    open_site(&at, true, (cairn_server_desc){0});
    (void)commit_points(&at.ada, "ada", 2);
    (void)commit_points(&at.ada, "ada", 3);
    (void)sync_with(&at.ada, at.address);
    person late;
    person_open(&late, "late.repo", 2, (cairn_repo_desc){.create = true});
    cairn_remote *remote = remote_for(&late, at.address);
    assert_ok(try_sync(&late, remote, (cairn_sync_desc){.is_shallow = true}, NULL), &late.error);
    assert_int_equal(count_changes(&late), 1);
    assert_same_cid(root_of(&late), root_of(&at.ada));

    (void)commit_points(&late, "late", 3);
    assert_int_equal(sync_with(&late, at.address).changes_sent, 1);
    assert_int_equal(sync_with(&at.ada, at.address).changes_received, 1);
    assert_int_equal(points_of(&at.ada, "late"), 3);

    /* Bob is behind the point where it starts, so it cannot bring him up to date. */
    cairn_remote_free(remote);
    remote = remote_for(&at.bob, "late.repo");
    assert_refused(try_sync(&at.bob, remote, (cairn_sync_desc){0}, NULL), &at.bob.error,
                   CAIRN_ERROR_STATE, "behind that point");
    cairn_remote_free(remote);
    person_close(&late);
    assert_sound("late.repo");
    close_site(&at);
}

static void each_branch_syncs_with_its_namesake(void **state) {
    (void)state;
    site at;
    open_site(&at, true, (cairn_server_desc){0});
    person draft;
    assert_ok(cairn_repo_add_branch(at.ada.repo, "draft", NULL, &at.ada.error), &at.ada.error);
    person_open(&draft, REPO, OWNER, (cairn_repo_desc){.branch = "draft"});
    cairn_cid change = commit_points(&draft, "ada", 77);
    assert_int_equal(sync_with(&draft, at.address).changes_sent, 1);
    assert_int_equal(sync_with(&at.bob, at.address).changes_received, 0);

    person other;
    person_open(&other, "other.repo", 2, (cairn_repo_desc){.create = true, .branch = "draft"});
    (void)sync_with(&other, at.address);
    assert_int_equal(points_of(&other, "ada"), 77);
    person_close(&other);

    /* The server has the change, and only learns that the main branch now has it too. */
    assert_ok(cairn_history_join(history_of(&at.ada), &(cairn_heads){&change, 1}, &at.ada.error),
              &at.ada.error);
    assert_int_equal(sync_with(&at.ada, at.address).changes_sent, 0);
    (void)sync_with(&at.bob, at.address);
    assert_int_equal(points_of(&at.bob, "ada"), 77);

    person_open(&other, "none.repo", 2, (cairn_repo_desc){.create = true, .branch = "none"});
    cairn_remote *remote = remote_for(&other, at.address);
    assert_refused(try_sync(&other, remote, (cairn_sync_desc){0}, NULL), &other.error,
                   CAIRN_ERROR_NOT_FOUND, "no branch 'none'");
    cairn_remote_free(remote);
    person_close(&other);
    person_close(&draft);
    close_site(&at);
}

static void unrelated_repositories_do_not_mix(void **state) {
    (void)state;
    site at;
    open_site(&at, true, (cairn_server_desc){0});
    person other;
    person_create(&other, "other.repo");
    (void)commit_points(&other, "other", 1);
    const char *addresses[] = {at.address, "hub.repo"};
    for (size_t i = 0; i < 2; i++) {
        cairn_remote *remote = remote_for(&other, addresses[i]);
        assert_refused(try_sync(&other, remote, (cairn_sync_desc){0}, NULL), &other.error,
                       CAIRN_ERROR_STATE, "unrelated");
        cairn_remote_free(remote);
    }
    assert_int_equal(count_changes(&other), 1);
    person_close(&other);
    close_site(&at);
}

static void a_sync_that_runs_out_of_memory_can_be_run_again(void **state) {
    (void)state;
    site at;
    open_site(&at, true, (cairn_server_desc){0});
    (void)commit_points(&at.ada, "ada", 2);
    (void)sync_with(&at.ada, at.address);
    uint8_t heights[100] = {0};
    set_terrain(&at.bob, (cairn_bytes){heights, sizeof heights});
    cairn_status status = CAIRN_ERROR_MEMORY;
    test_heap heap = {0};
    sweep turns = SWEEP_OF(&heap);
    while (status != CAIRN_OK) {
        sweep_arm(&turns);
        cairn_remote_desc desc = CAIRN_DESC(cairn_remote_desc, .key = at.bob.key,
                                            .allocator = test_heap_allocator(&heap));
        cairn_remote *remote = NULL;
        status = cairn_remote_open(at.address, &desc, &remote, &at.bob.error);
        if (status == CAIRN_OK) {
            status = try_sync(&at.bob, remote, (cairn_sync_desc){0}, NULL);
        }
        cairn_remote_free(remote);
        (void)sweep_judge(&turns, status, &at.bob.error);
        assert_int_equal(heap.live, 0);
    }
    assert_true(turns.failures > 10);
    (void)sync_with(&at.ada, at.address);
    assert_same_cid(root_of(&at.ada), root_of(&at.bob));
    close_site(&at);
}

int run_exchange_tests(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(edits_meet_through_a_file),
        test_in_folder(edits_meet_through_a_server_in_three_requests),
        test_in_folder(what_both_have_does_not_travel_again),
        test_in_folder(an_interrupted_transfer_goes_on_where_it_stopped),
        test_in_folder(a_long_history_comes_in_packs_that_are_each_kept),
        test_in_folder(an_oversized_change_is_refused_and_those_before_it_land),
        test_in_folder(the_snapshot_that_starts_a_server_may_be_larger_than_any_change),
        test_in_folder(chunks_go_up_once_and_come_down_on_demand),
        test_in_folder(a_shallow_clone_has_the_state_without_the_past),
        test_in_folder(each_branch_syncs_with_its_namesake),
        test_in_folder(unrelated_repositories_do_not_mix),
        test_in_folder(a_sync_that_runs_out_of_memory_can_be_run_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
