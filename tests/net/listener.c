/* What a server pushes to a C program. */
#include "net/team.h"

#include <stdio.h>

enum {
    MAX_POLLS = 2000,
    WAIT = 10
};

typedef struct watcher {
    person self;
    cairn_remote *remote;
    cairn_listener *listener;
    cairn_actor sharer;
    int shown; /* The last byte of what was last shared, or -1. */
} watcher;

static void note_value(void *context, const cairn_peer *peer, cairn_bytes value) {
    watcher *self = context;
    self->sharer = peer->actor;
    self->shown = value.size ? value.data[value.size - 1] : -1;
}

static cairn_status poll_once(watcher *who) {
    bool changed = false;
    cairn_error failure;
    cairn_status status = cairn_listener_poll(who->listener, WAIT, &changed, &failure);
    if (changed) {
        catch_up(&who->self);
    }
    if (status != CAIRN_OK) {
        who->self.error = failure;
    }
    return status;
}

#define poll_until(who, condition)                                                                 \
    for (int polls = 0; !(condition); polls++) {                                                   \
        assert_true(polls < MAX_POLLS);                                                            \
        (void)poll_once(who);                                                                      \
    }

static void start_watching(watcher *who, const char *path, uint8_t seed, const char *url) {
    person_open(&who->self, path, seed, (cairn_repo_desc){.create = true});
    who->remote = remote_for(&who->self, url);
    who->shown = -1;
    cairn_listener_desc desc =
        CAIRN_DESC(cairn_listener_desc, .on_ephemeral = note_value, .context = who);
    assert_ok(
        cairn_listener_new(who->self.repo, who->remote, &desc, &who->listener, &who->self.error),
        &who->self.error);
    assert_ok(poll_once(who), &who->self.error);
}

static void stop_watching(watcher *who) {
    cairn_listener_free(who->listener);
    cairn_remote_free(who->remote);
    person_close(&who->self);
}

static cairn_server *start_serving(person *ada) {
    person_create(ada, REPO);
    (void)commit_points(ada, "ada", 1);
    grant(ada, 2, CAIRN_GRANT_WRITE, NULL);
    grant(ada, 3, CAIRN_GRANT_READ, NULL);
    return serve(REPO, (cairn_server_desc){0});
}

static void changes_come_from_a_push_from_the_file_and_after_a_restart(void **state) {
    (void)state;
    person ada;
    person bob;
    watcher cy;
    cairn_server *server = start_serving(&ada);
    char url[64];
    (void)snprintf(url, sizeof url, "%s", cairn_server_url(server));
    start_watching(&cy, "cy.repo", 3, url);
    assert_int_equal(points_of(&cy.self, "ada"), 1);

    person_clone(&bob, "bob.repo", 2, url);
    (void)commit_points(&bob, "bob", 2);
    (void)sync_with(&bob, url);
    poll_until(&cy, points_of(&cy.self, "bob") == 2);

    (void)commit_ballast(&ada, "too large to push", 300000);
    (void)commit_points(&ada, "ada", 3);
    poll_until(&cy, points_of(&cy.self, "ada") == 3);

    cairn_server_free(server);
    poll_until(&cy, poll_once(&cy) == CAIRN_ERROR_IO);
    (void)commit_points(&ada, "ada", 4);
    server = serve(REPO, (cairn_server_desc){.listen = url + strlen("http://")});
    poll_until(&cy, points_of(&cy.self, "ada") == 4);

    stop_watching(&cy);
    cairn_server_free(server);
    person_close(&bob);
    person_close(&ada);
}

static void a_value_reaches_present_and_later_peers_until_its_sharer_leaves(void **state) {
    (void)state;
    person ada;
    watcher bob;
    watcher cy;
    cairn_server *server = start_serving(&ada);
    start_watching(&bob, "bob.repo", 2, cairn_server_url(server));
    cairn_error *error = &bob.self.error;
    assert_ok(cairn_listener_share(bob.listener, (cairn_bytes){(uint8_t[]){5}, 1}, error), error);
    assert_refused(cairn_listener_share(bob.listener, (cairn_bytes){(uint8_t[]){5, 5}, 2}, error),
                   error, CAIRN_ERROR_FORMAT, "trailing");

    start_watching(&cy, "cy.repo", 3, cairn_server_url(server));
    poll_until(&cy, poll_once(&bob) == CAIRN_OK && cy.shown == 5);
    cairn_actor sharer = cairn_key_actor(bob.self.key);
    assert_memory_equal(&cy.sharer, &sharer, sizeof sharer);
    assert_ok(cairn_listener_share(bob.listener, (cairn_bytes){(uint8_t[]){6}, 1}, error), error);
    poll_until(&cy, cy.shown == 6);
    assert_int_equal(bob.shown, -1);
    stop_watching(&bob);
    poll_until(&cy, cy.shown == -1);

    stop_watching(&cy);
    cairn_server_free(server);
    person_close(&ada);
}

static void a_revoked_listener_hears_no_more(void **state) {
    (void)state;
    person ada;
    watcher cy;
    cairn_server *server = start_serving(&ada);
    start_watching(&cy, "cy.repo", 3, cairn_server_url(server));
    revoke_all(&ada, 3);
    (void)commit_points(&ada, "ada", 99);
    poll_until(&cy, poll_once(&cy) == CAIRN_ERROR_DENIED);
    assert_non_null(strstr(cy.self.error.message, "has no grant"));
    assert_int_equal(points_of(&cy.self, "ada"), 1);
    stop_watching(&cy);
    cairn_server_free(server);
    person_close(&ada);
}

int run_listener_tests(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(changes_come_from_a_push_from_the_file_and_after_a_restart),
        test_in_folder(a_value_reaches_present_and_later_peers_until_its_sharer_leaves),
        test_in_folder(a_revoked_listener_hears_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
