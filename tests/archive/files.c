/* Archives in files: a save replaces all of the old file or none. */
#define _XOPEN_SOURCE 700

#include "archive/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

CAIRN_STRUCT(Fuel, (i32, litres, .min = CAIRN_BOUND(0)));

typedef struct desk {
    char folder[32];
    char path[64];
    char link[64];
    cairn_world *world;
    const cairn_host *host;
    cairn_entity tank;
    cairn_error error;
} desk;

static int open_desk(void **state) {
    desk *self = *state = test_calloc(1, sizeof *self);
    (void)snprintf(self->folder, sizeof self->folder, "files-XXXXXX");
    assert_non_null(mkdtemp(self->folder));
    (void)snprintf(self->path, sizeof self->path, "%s/sävé.cairn", self->folder);
    (void)snprintf(self->link, sizeof self->link, "%s/link", self->folder);
    self->world = world_with(CAIRN_LAYOUT(Fuel), NULL);
    self->host = cairn_world_host(self->world);
    self->tank = spawn_with(self->world, CAIRN_TYPE(self->world, Fuel), &(Fuel){7}, sizeof(Fuel));
    assert_ok(cairn_archive_save_file(self->host, self->path, NULL, NULL, &self->error),
              &self->error);
    return 0;
}

/* The folder can be removed only if no temporary file was left in it. */
static int close_desk(void **state) {
    desk *self = *state;
    (void)unlink(self->link);
    assert_int_equal(unlink(self->path), 0);
    assert_int_equal(rmdir(self->folder), 0);
    cairn_world_free(self->world);
    test_free(self);
    return 0;
}

static cairn_status load_from(desk *self, const char *path) {
    cairn_restore_desc in_place = CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE);
    return cairn_archive_load_file(self->host, path, LOADING(.restore = &in_place), NULL,
                                   &self->error);
}

static cairn_status save_to(desk *self, const char *path) {
    return cairn_archive_save_file(self->host, path, NULL, NULL, &self->error);
}

static void assert_saved(desk *self, int32_t litres) {
    CAIRN_SET(self->world, self->tank, Fuel, {1000});
    assert_ok(load_from(self, self->path), &self->error);
    assert_int_equal(CAIRN_GET(self->world, self->tank, Fuel)->litres, litres);
}

static void a_file_has_the_bytes_that_a_sink_gets(void **state) {
    desk *self = *state;
    size_t size = 0;
    char *bytes = read_whole_file(self->path, &size);
    cairn_buffer expected = archive_of(self->world, NULL);
    assert_int_equal(size, expected.size);
    assert_memory_equal(bytes, expected.data, size);
    cairn_buffer_free(&expected);
    free(bytes);
    assert_saved(self, 7);
}

static void a_capture_replaces_a_file_through_a_link_and_keeps_its_mode(void **state) {
    desk *self = *state;
    assert_int_equal(chmod(self->path, 0640), 0);
    assert_int_equal(symlink("sävé.cairn", self->link), 0);
    cairn_archive_capture *capture = NULL;
    CAIRN_SET(self->world, self->tank, Fuel, {8});
    assert_ok(cairn_archive_capture_new(self->host, NULL, &capture, &self->error), &self->error);
    assert_ok(cairn_archive_capture_write_file(capture, self->link, NULL, &self->error),
              &self->error);
    cairn_archive_capture_free(capture);
    struct stat about;
    assert_int_equal(stat(self->path, &about), 0);
    assert_int_equal(about.st_mode & 0777, 0640);
    assert_saved(self, 8);
}

static void a_save_that_fails_leaves_the_old_one(void **state) {
    desk *self = *state;
    CAIRN_SET(self->world, self->tank, Fuel, {-1});
    assert_refused(save_to(self, self->path), &self->error, CAIRN_ERROR_RULE, "sävé.cairn: ");
    assert_saved(self, 7);

    /* As on a full disk. */
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    CAIRN_SET(self->world, self->tank, Fuel, {9});
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, usual.rlim_max}), 0);
    cairn_status status = save_to(self, self->path);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, handler);
    assert_refused(status, &self->error, CAIRN_ERROR_IO, "cannot write it: File too large");
    assert_saved(self, 7);
}

static void what_is_no_archive_file_is_refused_by_name(void **state) {
    desk *self = *state;
    cairn_error *error = &self->error;
    assert_refused(load_from(self, self->link), error, CAIRN_ERROR_NOT_FOUND, "link: cannot read");
    assert_refused(load_from(self, self->folder), error, CAIRN_ERROR_IO, "Is a directory");
    assert_refused(save_to(self, self->folder), error, CAIRN_ERROR_IO, "Is a directory");
    assert_refused(save_to(self, "no/such/folder"), error, CAIRN_ERROR_NOT_FOUND, "cannot write");
    assert_refused(save_to(self, ""), error, CAIRN_ERROR_ARGUMENT, "the path is empty");
    assert_refused(load_from(self, NULL), error, CAIRN_ERROR_ARGUMENT, "the path is empty");
    assert_int_equal(mkfifo(self->link, 0600), 0);
    assert_refused(save_to(self, self->link), error, CAIRN_ERROR_IO, "link: cannot write");
    assert_int_equal(truncate(self->path, 70), 0);
    assert_refused(load_from(self, self->path), error, CAIRN_ERROR_FORMAT, "sävé.cairn: ");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_desk, close_desk)

int run_files(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_file_has_the_bytes_that_a_sink_gets),
        TEST(a_capture_replaces_a_file_through_a_link_and_keeps_its_mode),
        TEST(a_save_that_fails_leaves_the_old_one),
        TEST(what_is_no_archive_file_is_refused_by_name)};
    return cmocka_run_group_tests_name("files", tests, NULL, NULL);
}
