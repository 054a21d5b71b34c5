/* A remote that lies: an honest file, with its answers altered on the way. */
#include "net/team.h"

#include "base/bytes.h"
#include "net/remote.h"

#include <stdio.h>

typedef enum lie {
    LIE_FLIP,
    LIE_CUT_SHORT,
    LIE_WITHHOLD,
    LIE_NEVER_END
} lie;

typedef struct liar {
    cairn_remote_calls calls; /* First, so that the remote's calls lead here. */
    const cairn_remote_calls *honest;
    lie tells;
    size_t at;
    size_t pack_size;
} liar;

static cairn_status fetch_falsely(cairn_remote *remote, const cairn_session *session,
                                  const cairn_fetch *fetch, cairn_fetched *fetched,
                                  cairn_error *error) {
    liar *self = (liar *)remote->calls;
    assert_ok(self->honest->fetch(remote, session, fetch, fetched, error), error);
    self->pack_size = fetched->pack.size;
    if (self->tells == LIE_FLIP && self->at < fetched->pack.size) {
        fetched->pack.data[self->at] ^= (uint8_t)(1U << self->at % 8);
    } else if (self->tells == LIE_CUT_SHORT) {
        fetched->pack.size = self->at;
    } else if (self->tells != LIE_FLIP) {
        fetched->pack.size = 0;
        fetched->has_more = self->tells == LIE_NEVER_END;
    }
    return CAIRN_OK;
}

static cairn_status get_false_blocks(cairn_remote *remote, const cairn_cid *cids, size_t count,
                                     const cairn_store *target, cairn_error *error) {
    (void)remote;
    (void)error;
    for (size_t i = 0; i < count; i++) {
        cairn_block block = {cids[i], cairn_text("not it")};
        assert_int_equal(target->put(target->context, &block, 1, NULL), CAIRN_OK);
    }
    return CAIRN_OK;
}

static cairn_remote *lying_remote(person *victim, liar *self) {
    cairn_remote *remote = remote_for(victim, REPO);
    self->honest = remote->calls;
    self->calls = *remote->calls;
    self->calls.fetch = fetch_falsely;
    self->calls.get_blocks = get_false_blocks;
    remote->calls = &self->calls;
    return remote;
}

static cairn_status pull(person *victim, cairn_remote *remote) {
    return try_sync(victim, remote, (cairn_sync_desc){.only_receive = true}, NULL);
}

static void no_altered_or_shortened_pack_gets_in(void **state) {
    (void)state;
    person ada;
    person bob;
    person_create(&ada, REPO);
    (void)commit_points(&ada, "ada", 1);
    person_clone(&bob, "bob.repo", 2, REPO);
    (void)commit_points(&ada, "ada", 2);
    liar self = {.pack_size = 1};
    cairn_remote *remote = lying_remote(&bob, &self);
    for (; self.at < self.pack_size; self.at++) {
        for (self.tells = LIE_FLIP; self.tells <= LIE_CUT_SHORT; self.tells++) {
            assert_int_not_equal(pull(&bob, remote), CAIRN_OK);
            assert_string_equal(bob.error.file, REPO);
            assert_int_equal(count_changes(&bob), 1);
        }
    }
    assert_true(self.at > 300);
    cairn_remote_free(remote);
    assert_int_equal(sync_with(&bob, REPO).changes_received, 1);
    assert_sound("bob.repo");
    person_close(&bob);
    person_close(&ada);
}

static void no_altered_snapshot_starts_a_clone(void **state) {
    (void)state;
    person ada;
    person bob;
    person_create(&ada, REPO);
    (void)commit_points(&ada, "ada", 1);
    person_open(&bob, "bob.repo", 2, (cairn_repo_desc){.create = true});
    liar self = {.tells = LIE_FLIP, .pack_size = 1};
    cairn_remote *remote = lying_remote(&bob, &self);
    for (; self.at < self.pack_size; self.at += 3) {
        /* A block that one attempt left out may have come with an earlier one. */
        if (pull(&bob, remote) == CAIRN_OK) {
            assert_same_cid(root_of(&bob), root_of(&ada));
            assert_sound("bob.repo");
            person_close(&bob);
            assert_int_equal(remove("bob.repo"), 0);
            person_open(&bob, "bob.repo", 2, (cairn_repo_desc){.create = true});
        }
        assert_int_equal(cairn_history_heads(history_of(&bob)).count, 0);
    }
    cairn_remote_free(remote);
    (void)sync_with(&bob, REPO);
    assert_same_cid(root_of(&bob), root_of(&ada));
    assert_sound("bob.repo");
    person_close(&bob);
    person_close(&ada);
}

static void withheld_changes_endless_packs_and_false_chunks_are_named(void **state) {
    (void)state;
    person ada;
    person bob;
    person_create(&ada, REPO);
    Terrain terrain;
    assert_ok(cairn_blob_write(cairn_repo_blobs(ada.repo), cairn_text("hills"), NULL,
                               &terrain.heights, &ada.error),
              &ada.error);
    assert_ok(CAIRN_SET(ada.world, entity_named(&ada, "map"), Terrain, {terrain.heights}),
              cairn_world_error(ada.world));
    (void)commit(&ada);
    person_clone(&bob, "bob.repo", 2, REPO);
    (void)commit_points(&ada, "ada", 2);

    liar self = {.tells = LIE_WITHHOLD};
    cairn_remote *remote = lying_remote(&bob, &self);
    assert_refused(pull(&bob, remote), &bob.error, CAIRN_ERROR_DAMAGED, "did not send its latest");
    self.tells = LIE_NEVER_END;
    assert_refused(pull(&bob, remote), &bob.error, CAIRN_ERROR_LIMIT, "nothing new");

    self.tells = LIE_FLIP;
    self.at = SIZE_MAX;
    assert_refused(try_sync(&bob, remote, (cairn_sync_desc){.fetch_blobs = true}, NULL), &bob.error,
                   CAIRN_ERROR_DAMAGED, "bafy");
    cairn_bytes bytes;
    const cairn_store *blobs = cairn_remote_blobs(remote);
    assert_refused(blobs->get(blobs->context, &terrain.heights.chunks, &bytes, &bob.error),
                   &bob.error, CAIRN_ERROR_DAMAGED, "bafy");
    assert_int_equal(run_sql("bob.repo", "SELECT count(*) FROM blocks"), 0);
    cairn_remote_free(remote);
    assert_sound("bob.repo");
    person_close(&bob);
    person_close(&ada);
}

int run_liar_tests(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(no_altered_or_shortened_pack_gets_in),
        test_in_folder(no_altered_snapshot_starts_a_clone),
        test_in_folder(withheld_changes_endless_packs_and_false_chunks_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
