/* A folder for each test, and people who edit a world in a repository there. */
#include "store/fixture.h"

#include <ftw.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int enter_folder(void **state) {
    static char name[32];
    (void)snprintf(name, sizeof name, "scratch-XXXXXX");
    *state = mkdtemp(name);
    return *state ? chdir(name) : -1;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about;
    (void)kind;
    (void)place;
    return remove(path);
}

int leave_folder(void **state) {
    return chdir("..") == 0 ? nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;
}

cairn_key *key_from(uint8_t seed) {
    cairn_key *key = NULL;
    cairn_error error;
    assert_ok(cairn_key_new((uint8_t[32]){seed}, &key, &error), &error);
    return key;
}

void person_open(person *self, const char *path, uint8_t seed, cairn_repo_desc desc) {
    self->key = key_from(seed);
    assert_ok(cairn_world_new(NULL, &self->world, &self->error), &self->error);
    desc.key = self->key;
    desc.host = cairn_world_host(self->world);
    assert_ok(cairn_repo_open(path, &desc, &self->repo, &self->error), &self->error);
    if (cairn_history_heads(history_of(self)).count) {
        catch_up(self);
    }
}

void person_create(person *self, const char *path) {
    person_open(self, path, 1, (cairn_repo_desc){.create = true});
}

void person_close(person *self) {
    cairn_repo_free(self->repo);
    cairn_world_free(self->world);
    cairn_key_free(self->key);
}

cairn_history *history_of(person *self) {
    return cairn_repo_history(self->repo);
}

cairn_entity entity_named(person *self, const char *name) {
    cairn_entity entity = cairn_lookup(self->world, name);
    if (!entity) {
        assert_ok(
            cairn_entity_new(self->world, &CAIRN_DESC(cairn_entity_desc, .name = name), &entity),
            cairn_world_error(self->world));
    }
    return entity;
}

void set_points(person *self, const char *name, int32_t points) {
    assert_ok(CAIRN_SET(self->world, entity_named(self, name), Score, {points, 3}),
              cairn_world_error(self->world));
}

int32_t points_of(person *self, const char *name) {
    const Score *score = CAIRN_GET(self->world, cairn_lookup(self->world, name), Score);
    return score ? score->points : -1;
}

cairn_status try_commit(person *self, cairn_cid *id) {
    return cairn_history_commit(history_of(self), NULL, id, &self->error);
}

cairn_cid commit(person *self) {
    cairn_cid id;
    assert_ok(try_commit(self, &id), &self->error);
    assert_int_not_equal(id.codec, 0);
    return id;
}

cairn_cid commit_points(person *self, const char *name, int32_t points) {
    set_points(self, name, points);
    return commit(self);
}

void catch_up(person *self) {
    assert_ok(cairn_repo_refresh(self->repo, NULL, &self->error), &self->error);
    assert_ok(cairn_history_checkout(history_of(self), NULL, NULL, &self->error), &self->error);
}

static bool count_change(void *count, const cairn_change *change) {
    (void)change;
    ++*(size_t *)count;
    return true;
}

size_t count_changes(person *self) {
    size_t count = 0;
    assert_ok(cairn_history_log(history_of(self), NULL, count_change, &count, &self->error),
              &self->error);
    return count;
}

cairn_cid root_of(person *self) {
    cairn_cid root;
    assert_ok(cairn_root(cairn_world_host(self->world), NULL, NULL, &root, &self->error),
              &self->error);
    return root;
}

void assert_sound(const char *path) {
    cairn_repo *repo = NULL;
    cairn_error error;
    assert_ok(cairn_repo_open(path, NULL, &repo, &error), &error);
    assert_ok(cairn_repo_verify(repo, NULL, &error), &error);
    cairn_repo_free(repo);
}

static int take_value(void *value, int count, char **texts, char **names) {
    (void)names;
    *(int64_t *)value = count && texts[0] ? strtoll(texts[0], NULL, 10) : 0;
    return 0;
}

int64_t run_sql(const char *path, const char *statements) {
    sqlite3 *connection = NULL;
    int64_t value = 0;
    assert_int_equal(sqlite3_open(path, &connection), SQLITE_OK);
    assert_int_equal(sqlite3_exec(connection, statements, take_value, &value, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_close(connection), SQLITE_OK);
    return value;
}

void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

size_t size_of_file(const char *path) {
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return (size_t)about.st_size;
}
