/* People who sync. */
#include "net/team.h"

#include <stdlib.h>

CAIRN_STRUCT(Ballast, (bytes, load));

cairn_server *serve(const char *path, cairn_server_desc desc) {
    cairn_server *server = NULL;
    cairn_error error;
    desc.max_connections = 8;
    assert_ok(cairn_server_new(path, &desc, &server, &error), &error);
    return server;
}

cairn_remote *remote_for(person *self, const char *address) {
    cairn_remote *remote = NULL;
    assert_ok(cairn_remote_open(address, &CAIRN_DESC(cairn_remote_desc, .key = self->key), &remote,
                                &self->error),
              &self->error);
    return remote;
}

cairn_status try_sync(person *self, cairn_remote *remote, cairn_sync_desc desc,
                      cairn_sync_report *report) {
    cairn_status status = cairn_sync(self->repo, remote, &desc, report, &self->error);
    if (status == CAIRN_OK && cairn_history_heads(history_of(self)).count) {
        catch_up(self);
    }
    return status;
}

cairn_sync_report sync_with(person *self, const char *address) {
    cairn_sync_report report;
    cairn_remote *remote = remote_for(self, address);
    assert_ok(try_sync(self, remote, (cairn_sync_desc){0}, &report), &self->error);
    cairn_remote_free(remote);
    return report;
}

void person_clone(person *self, const char *path, uint8_t seed, const char *address) {
    person_open(self, path, seed, (cairn_repo_desc){.create = true});
    (void)sync_with(self, address);
}

static const char *name_of(uint8_t seed, char name[CAIRN_ACTOR_TEXT_SIZE]) {
    cairn_key *key = key_from(seed);
    cairn_actor actor = cairn_key_actor(key);
    cairn_key_free(key);
    return cairn_actor_format(&actor, name);
}

void grant(person *admin, uint8_t seed, cairn_grant_level level, const char *path) {
    char name[CAIRN_ACTOR_TEXT_SIZE];
    cairn_grant given = {.holder = name_of(seed, name), .level = level, .path = path};
    assert_ok(cairn_history_grant(history_of(admin), &given, NULL, NULL, &admin->error),
              &admin->error);
    catch_up(admin);
}

void revoke_all(person *admin, uint8_t seed) {
    char name[CAIRN_ACTOR_TEXT_SIZE];
    cairn_grant taken = {.holder = name_of(seed, name)};
    assert_ok(cairn_history_revoke(history_of(admin), &taken, NULL, NULL, &admin->error),
              &admin->error);
    catch_up(admin);
}

uint8_t *noise(size_t size, uint64_t seed) {
    uint8_t *bytes = malloc(size + sizeof seed);
    assert_non_null(bytes);
    for (size_t at = 0; at < size; at += sizeof seed) {
        uint64_t word = random_next(&seed);
        memcpy(bytes + at, &word, sizeof word);
    }
    return bytes;
}

cairn_cid commit_ballast(person *self, const char *name, size_t size) {
    uint8_t *bytes = noise(size, (uint64_t)name[0]);
    cairn_vector load = {bytes, (uint32_t)size, (uint32_t)size};
    assert_ok(CAIRN_SET(self->world, entity_named(self, name), Ballast, {load}),
              cairn_world_error(self->world));
    free(bytes);
    return commit(self);
}
