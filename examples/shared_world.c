/* One program serves a repository and edits it. Another clones it, listens, and shows its cursor.
 * Both are here, and take turns. They make their files in the current folder. */
#include "check.h"

#include <cairn/access.h>
#include <cairn/cairn.h>
#include <cairn/sync.h>

CAIRN_STRUCT(Lamp, (i32, brightness));

typedef struct editor {
    cairn_key *key;
    cairn_world *world;
    cairn_repo *repo;
    cairn_remote *remote;
    cairn_listener *listener;
    size_t cursor_size;
} editor;

static void start(editor *self, const char *path) {
    (void)remove(path);
    CHECK(cairn_key_new(NULL, &self->key, NULL) == CAIRN_OK); /* A real one uses cairn_key_open. */
    CHECK(cairn_world_new(NULL, &self->world, NULL) == CAIRN_OK);
    cairn_repo_desc desc = CAIRN_DESC(cairn_repo_desc, .create = true, .key = self->key,
                                      .host = cairn_world_host(self->world));
    CHECK(cairn_repo_open(path, &desc, &self->repo, NULL) == CAIRN_OK);
}

static void show_cursor(void *context, const cairn_peer *peer, cairn_bytes value) {
    (void)peer;
    ((editor *)context)->cursor_size = value.size;
}

/* What an editor does once a frame. */
static void take_news(editor *self, uint32_t wait_ms) {
    bool changed = false;
    CHECK(cairn_listener_poll(self->listener, wait_ms, &changed, NULL) == CAIRN_OK);
    if (changed) {
        CHECK(cairn_history_checkout(cairn_repo_history(self->repo), NULL, NULL, NULL) == CAIRN_OK);
    }
}

static void join(editor *self, const char *url) {
    cairn_remote_desc remote = CAIRN_DESC(cairn_remote_desc, .key = self->key);
    CHECK(cairn_remote_open(url, &remote, &self->remote, NULL) == CAIRN_OK);
    CHECK(cairn_sync(self->repo, self->remote, NULL, NULL, NULL) == CAIRN_OK);
    CHECK(cairn_history_checkout(cairn_repo_history(self->repo), NULL, NULL, NULL) == CAIRN_OK);
    cairn_listener_desc listener =
        CAIRN_DESC(cairn_listener_desc, .on_ephemeral = show_cursor, .context = self);
    CHECK(cairn_listener_new(self->repo, self->remote, &listener, &self->listener, NULL) ==
          CAIRN_OK);
    take_news(self, 0);
}

static void set_lamp(editor *self, int32_t brightness) {
    CHECK(CAIRN_SET(self->world, cairn_lookup(self->world, "lamp"), Lamp, {brightness}) ==
          CAIRN_OK);
    CHECK(cairn_history_commit(cairn_repo_history(self->repo), NULL, NULL, NULL) == CAIRN_OK);
}

static void leave(editor *self) {
    cairn_listener_free(self->listener);
    cairn_remote_free(self->remote);
    cairn_repo_free(self->repo);
    cairn_world_free(self->world);
    cairn_key_free(self->key);
}

int main(void) {
    editor ada = {0};
    editor bob = {0};
    start(&ada, "ada.repo");
    start(&bob, "bob.repo");
    cairn_entity lamp = 0;
    CHECK(cairn_entity_new(ada.world, &CAIRN_DESC(cairn_entity_desc, .name = "lamp"), &lamp) ==
          CAIRN_OK);
    set_lamp(&ada, 1);

    char name[CAIRN_ACTOR_TEXT_SIZE];
    cairn_actor actor = cairn_key_actor(bob.key);
    cairn_grant grant = {.holder = cairn_actor_format(&actor, name), .level = CAIRN_GRANT_WRITE};
    CHECK(cairn_history_grant(cairn_repo_history(ada.repo), &grant, NULL, NULL, NULL) == CAIRN_OK);

    cairn_server *server = NULL;
    CHECK(cairn_server_new("ada.repo", NULL, &server, NULL) == CAIRN_OK);
    join(&ada, cairn_server_url(server));
    join(&bob, cairn_server_url(server));

    set_lamp(&bob, 7);
    CHECK(cairn_sync(bob.repo, bob.remote, NULL, NULL, NULL) == CAIRN_OK);
    static const uint8_t cursor[] = {0x82, 3, 4}; /* [3, 4] in DAG-CBOR. */
    CHECK(cairn_listener_share(bob.listener, (cairn_bytes){cursor, sizeof cursor}, NULL) ==
          CAIRN_OK);

    for (int frame = 0; frame < 1000 && !ada.cursor_size; frame++) {
        take_news(&ada, 16);
    }
    CHECK(ada.cursor_size == sizeof cursor);
    CHECK(CAIRN_GET(ada.world, lamp, Lamp)->brightness == 7);

    cairn_server_free(server);
    leave(&ada);
    leave(&bob);
    return 0;
}
