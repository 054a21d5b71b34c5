/* Several clients at once, of the sync server and of the inspector's. */
#include "net/team.h"
#include "threads/together.h"

#include "base/buffer.h"
#include "cairn/inspector_server.h"
#include "net/http_client.h"

#include <stdatomic.h>
#include <stdio.h>

enum {
    CLIENTS = 3,
    ROUNDS = 4,
    MAX_POLLS = 6000,
    WAIT = 10
};

#define must(call) assert_ok((call), &error)

/* ---- Syncing ---- */

typedef struct project {
    const char *url;
    cairn_cid roots[CLIENTS + 1];
} project;

static bool has_all_work(person *self) {
    for (size_t i = 0; i <= CLIENTS; i++) {
        if (points_of(self, (char[]){(char)('a' + i), '\0'}) != ROUNDS) {
            return false;
        }
    }
    return true;
}

static void listen_until_all_is_done(person *self, cairn_listener *listener) {
    for (int polls = 0; !has_all_work(self); polls++) {
        assert_true(polls < MAX_POLLS);
        assert_ok(cairn_listener_poll(listener, WAIT, NULL, &self->error), &self->error);
        catch_up(self);
    }
}

/* The last one commits to the server's own file, as another process might. */
static void work(void *job, size_t index) {
    project *shared = job;
    char name[] = {(char)('a' + index), '\0'};
    person self;
    cairn_error error;
    if (index == CLIENTS) {
        person_open(&self, REPO, OWNER, (cairn_repo_desc){0});
        for (int32_t round = 1; round <= ROUNDS; round++) {
            (void)commit_points(&self, name, round);
        }
        person_close(&self);
        return;
    }
    person_clone(&self, name, (uint8_t)(2 + index), shared->url);
    cairn_remote *remote = remote_for(&self, shared->url);
    cairn_listener *listener = NULL;
    must(cairn_listener_new(self.repo, remote, NULL, &listener, &error));
    for (int32_t round = 1; round <= ROUNDS; round++) {
        cairn_buffer car = {0};
        (void)commit_points(&self, name, round);
        assert_ok(try_sync(&self, remote, (cairn_sync_desc){0}, NULL), &self.error);
        must(cairn_listener_poll(listener, 0, NULL, &error));
        must(cairn_listener_share(listener, (cairn_bytes){&(uint8_t){(uint8_t)round}, 1}, &error));
        must(cairn_remote_snapshot(remote, NULL, &car, &error));
        cairn_buffer_free(&car);
        catch_up(&self);
    }
    listen_until_all_is_done(&self, listener);
    shared->roots[index] = root_of(&self);
    cairn_listener_free(listener);
    cairn_remote_free(remote);
    person_close(&self);
}

static void count_line(void *count, const char *line) {
    atomic_fetch_add_explicit((atomic_size_t *)count, *line != '\0', memory_order_relaxed);
}

static void clients_that_sync_and_listen_at_once_converge(void **state) {
    (void)state;
    person ada;
    person_create(&ada, REPO);
    (void)commit_points(&ada, "start", 0);
    for (size_t i = 0; i < CLIENTS; i++) {
        grant(&ada, (uint8_t)(2 + i), CAIRN_GRANT_WRITE, NULL);
    }
    atomic_size_t lines = 0;
    cairn_server *server = serve(REPO, (cairn_server_desc){.log = count_line, .context = &lines});
    project shared = {.url = cairn_server_url(server)};
    run_together(work, &shared, CLIENTS + 1);
    cairn_server_free(server);

    catch_up(&ada);
    assert_true(has_all_work(&ada));
    for (size_t i = 0; i < CLIENTS; i++) {
        assert_same_cid(shared.roots[i], root_of(&ada));
    }
    assert_true(lines > (size_t)CLIENTS * ROUNDS);
    person_close(&ada);
    assert_sound(REPO);
}

/* ---- Inspecting ---- */

typedef struct session {
    person game;
    cairn_inspector_server *server;
    char address[64];
    char token[64];
    atomic_int finished;
} session;

static void request(const session *shared, cairn_http_client *client, const char *method,
                    const char *route, const char *words) {
    char url[256];
    cairn_error error;
    cairn_buffer reply = {0};
    int status = 0;
    (void)snprintf(url, sizeof url, "http://%s/api/%s&token=%s", shared->address, route,
                   shared->token);
    cairn_http_call call = {.method = method, .url = url, .max_reply = 1 << 20};
    must(cairn_http_send(client, &call, &status, &reply, &error));
    assert_int_equal(status, 200);
    assert_non_null(strstr(cairn_buffer_terminate(&reply), words));
    cairn_buffer_free(&reply);
}

/* The last one is the game. */
static void play_or_browse(void *job, size_t index) {
    session *shared = job;
    if (index == CLIENTS) {
        for (int frame = 0; atomic_load_explicit(&shared->finished, memory_order_relaxed) < CLIENTS;
             frame++) {
            assert_true(frame < MAX_POLLS);
            set_points(&shared->game, "hero", frame);
            (void)cairn_inspector_server_poll(shared->server, WAIT);
        }
        return;
    }
    cairn_error error;
    cairn_http_client *client = NULL;
    must(cairn_http_client_new(&(cairn_http_client_desc){0}, &client, &error));
    for (int round = 0; round < ROUNDS; round++) {
        char route[64];
        (void)snprintf(route, sizeof route, "create?name=made%zu_%d", index, round);
        request(shared, client, "POST", route, "id");
        request(shared, client, "GET", "entities?limit=100", strchr(route, '=') + 1);
        request(shared, client, "GET", "entity?entity=hero", "points");
    }
    cairn_http_client_free(client);
    atomic_fetch_add_explicit(&shared->finished, 1, memory_order_relaxed);
}

static void pages_read_and_edit_a_world_while_it_is_played(void **state) {
    (void)state;
    cairn_error error;
    session shared = {0};
    must(cairn_world_new(NULL, &shared.game.world, &error));
    set_points(&shared.game, "hero", 0);
    must(cairn_inspector_server_new(cairn_world_host(shared.game.world), NULL,
                                    &CAIRN_DESC(cairn_inspector_desc, .allow_edits = true),
                                    &shared.server, &error));
    assert_int_equal(sscanf(cairn_inspector_server_url(shared.server), "http://%50[^/]%*[^=]=%63s",
                            shared.address, shared.token),
                     2);
    run_together(play_or_browse, &shared, CLIENTS + 1);
    assert_int_not_equal(cairn_lookup(shared.game.world, "made2_3"), 0);
    cairn_inspector_server_free(shared.server);
    person_close(&shared.game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(clients_that_sync_and_listen_at_once_converge),
        cmocka_unit_test(pages_read_and_edit_a_world_while_it_is_played)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
