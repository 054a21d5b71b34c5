/* Separate worlds on separate threads share nothing but what they only read. */
#include "history/fixture.h"
#include "threads/together.h"

#include "base/buffer.h"
#include "cairn/archive.h"

#include <stdlib.h>

enum {
    THREADS = 4,
    RESULTS = 6
};

#define must(call) assert_ok((call), &error)

typedef struct library {
    char *script;
    cairn_migrations *migrations;
    cairn_cid results[THREADS + 1][RESULTS];
} library;

static cairn_cid digest_and_free(cairn_buffer *bytes) {
    cairn_cid digest = cairn_cid_of(CAIRN_CODEC_RAW, cairn_buffer_bytes(bytes));
    cairn_buffer_free(bytes);
    return digest;
}

/* Merges two lines of edits, which leaves the world at the result. */
static cairn_cid keep_history(cairn_world *world) {
    cairn_error error;
    cairn_history *history = NULL;
    cairn_cid first;
    must(cairn_history_new(&CAIRN_DESC(cairn_history_desc, .host = cairn_world_host(world)),
                           &history, &error));
    must(cairn_history_commit(history, NULL, &first, &error));
    for (int side = 0; side < 2; side++) {
        must(cairn_history_checkout(history, &(cairn_heads){&first, 1}, NULL, &error));
        edit(world, side ? "hero { Health: {2} }" : "hero { Health: {3}; sword {} }");
        must(cairn_history_commit(history, NULL, NULL, &error));
    }
    must(cairn_history_checkout(history, NULL, NULL, &error));
    cairn_history_free(history);
    return root_of(world, NULL);
}

static cairn_cid roll_back(cairn_world *world) {
    cairn_error error;
    cairn_rollback *ring = NULL;
    must(cairn_rollback_new(cairn_world_host(world), NULL, &ring, &error));
    must(cairn_rollback_checkpoint(ring, 1, &error));
    edit(world, "!delete hero");
    must(cairn_rollback_rewind(ring, 1, &error));
    cairn_rollback_free(ring);
    return root_of(world, NULL);
}

static cairn_cid migrate(cairn_world *world, const cairn_migrations *migrations) {
    cairn_error error;
    cairn_buffer file = {0};
    cairn_world *later = new_world(2);
    edit(later, "struct Health(points: i64)");
    must(cairn_archive_save(cairn_world_host(world), NULL, cairn_archive_to_buffer(&file), NULL,
                            &error));
    cairn_bytes rest = cairn_buffer_bytes(&file);
    cairn_restore_desc restore =
        CAIRN_DESC(cairn_restore_desc, .migrations = migrations, .mode = CAIRN_RESTORE_IN_PLACE);
    must(cairn_archive_load(cairn_world_host(later), cairn_archive_from_bytes(&rest),
                            &CAIRN_DESC(cairn_archive_load_desc, .restore = &restore), NULL,
                            &error));
    cairn_cid root = root_of(later, NULL);
    cairn_buffer_free(&file);
    cairn_world_free(later);
    return root;
}

static void live_a_life(void *job, size_t index) {
    library *shared = job;
    cairn_cid *result = shared->results[index];
    cairn_error error;
    cairn_buffer bytes = {0};
    cairn_world *world = new_world(1);
    must(cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = shared->script), &error));
    edit(world, "struct Health(hp: i32)\nhero { Health: {1} }");
    must(cairn_script_write(cairn_world_host(world), NULL, &bytes, &error));
    *result++ = digest_and_free(&bytes);
    must(cairn_save(cairn_world_host(world), NULL, &bytes, NULL, &error));
    *result++ = digest_and_free(&bytes);
    *result++ = roll_back(world);
    *result++ = migrate(world, shared->migrations);
    *result++ = keep_history(world);

    cairn_inspector *inspector = NULL;
    cairn_inspector_request request = CAIRN_DESC(cairn_inspector_request, .route = "entities");
    must(cairn_inspector_new(cairn_world_host(world), NULL, &inspector, &error));
    assert_int_equal(cairn_inspector_answer(inspector, &request, &bytes), 200);
    *result = digest_and_free(&bytes);
    cairn_inspector_free(inspector);
    cairn_world_free(world);
}

/* The threads come first, so that they would meet in anything that is set up on first use. */
static void worlds_side_by_side_give_what_one_alone_does(void **state) {
    (void)state;
    static const char rules[] = "Health: rename hp to points";
    cairn_error error;
    library shared = {.script =
                          read_whole_file(CAIRN_SOURCE_DIR "/tests/inspector/kinds.flecs", NULL)};
    must(cairn_migrations_new(NULL, &shared.migrations, &error));
    must(cairn_migrations_add(shared.migrations, "rules", rules, sizeof rules - 1, &error));
    run_together(live_a_life, &shared, THREADS);
    live_a_life(&shared, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        assert_memory_equal(shared.results[i], shared.results[THREADS], sizeof shared.results[i]);
    }
    cairn_migrations_free(shared.migrations);
    free(shared.script);
}

typedef struct game {
    cairn_world *world;
    cairn_archive_capture *capture;
    cairn_buffer file;
} game;

static void play_or_write(void *job, size_t index) {
    game *self = job;
    cairn_error error;
    if (index) {
        must(cairn_archive_capture_write(self->capture, cairn_archive_to_buffer(&self->file), NULL,
                                         &error));
    } else {
        edit(self->world,
             "for i in 0..300 { \"e$i\" { Name: {\"later\"} } }~!delete e1~!delete Name");
    }
}

static void a_capture_is_written_while_its_world_goes_on(void **state) {
    (void)state;
    cairn_error error;
    game self = {.world = new_world(1)};
    edit(self.world, "struct Name(text: string)\nfor i in 0..300 { \"e$i\" { Name: {\"$i\"} } }");
    cairn_cid captured = root_of(self.world, NULL);
    must(cairn_archive_capture_new(cairn_world_host(self.world), NULL, &self.capture, &error));
    run_together(play_or_write, &self, 2);

    cairn_world *loaded = new_world(2);
    cairn_bytes rest = cairn_buffer_bytes(&self.file);
    must(cairn_archive_load(cairn_world_host(loaded), cairn_archive_from_bytes(&rest), NULL, NULL,
                            &error));
    cairn_cid root = root_of(loaded, NULL);
    assert_same_root(&root, &captured);
    cairn_world_free(loaded);
    cairn_buffer_free(&self.file);
    cairn_archive_capture_free(self.capture);
    cairn_world_free(self.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worlds_side_by_side_give_what_one_alone_does),
        cmocka_unit_test(a_capture_is_written_while_its_world_goes_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
