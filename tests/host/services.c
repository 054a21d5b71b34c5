/* All that is built on the host interface, under random edits. $CAIRN_TEST_SEEDS runs more. */
#include "stage.h"

#include "cairn/history.h"
#include "cairn/patch.h"
#include "cairn/rollback.h"
#include "cairn/tracker.h"
#include "cairn/undo.h"
#include "cairn/world.h"

#include <stdlib.h>
#include <string.h>

static const host_subject *subject;
static const cairn_restore_desc in_place = {sizeof in_place, .mode = CAIRN_RESTORE_IN_PLACE};

typedef void scenario_fn(stage *self, uint64_t *random);

static void run_scenario(void **state) {
    const char *wanted = getenv("CAIRN_TEST_SEEDS");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : 1;
    for (uint64_t seed = 1; seed <= count; seed++) {
        stage self;
        uint64_t random = seed;
        stage_open(&self, subject, 7);
        stage_edit(&self, &random, 60);
        (**(scenario_fn **)*state)(&self, &random);
        stage_close(&self);
    }
}

static void a_tracker_gives_the_whole_root(stage *self, uint64_t *random) {
    cairn_tracker *tracker = NULL;
    must(self, cairn_tracker_new(self->host, NULL, &tracker, &self->error));
    for (size_t frame = 0; frame < 60; frame++) {
        cairn_cid root;
        stage_edit(self, random, random_below(random, 5));
        must(self, cairn_tracker_root(tracker, NULL, &root, &self->error));
        assert_same_root(root, stage_root(self));
    }
    cairn_tracker_free(tracker);
}

/* Through the built-in world, and then into worlds with and without the types. */
static void a_save_has_one_root_in_every_world(stage *self, uint64_t *random) {
    stage_edit(self, random, 100);
    cairn_buffer file = stage_save(self);
    cairn_world *reference = NULL;
    cairn_cid root;
    must(self, cairn_world_new(NULL, &reference, &self->error));
    must(self, restore_file(cairn_world_host(reference), &file, NULL, &self->error));
    file.size = 0;
    must(self, cairn_save(cairn_world_host(reference), NULL, &file, &root, &self->error));
    cairn_world_free(reference);
    assert_same_root(root, stage_root(self));

    stage copies[2] = {{.subject = subject}};
    copies[0].world = subject->open(8, &copies[0].host);
    stage_open(&copies[1], subject, 9);
    for (stage *copy = copies; copy < copies + 2; copy++) {
        must(copy, restore_file(copy->host, &file, NULL, &copy->error));
        assert_same_root(stage_root(copy), root);
        stage_close(copy);
    }
    cairn_buffer_free(&file);
}

static void a_restore_in_place_gives_the_saved_root(stage *self, uint64_t *random) {
    cairn_tracker *tracker = NULL;
    must(self, cairn_tracker_new(self->host, NULL, &tracker, &self->error));
    for (size_t round = 0; round < 5; round++) {
        cairn_cid saved = stage_root(self);
        cairn_buffer file = stage_save(self);
        cairn_cid root;
        stage_edit(self, random, 25);
        must(self, cairn_tracker_root(tracker, NULL, &root, &self->error));
        must(self, restore_file(self->host, &file, &in_place, &self->error));
        must(self, cairn_tracker_verify(tracker, NULL, NULL, NULL, &root, &self->error));
        assert_same_root(stage_root(self), saved);
        assert_same_root(root, saved);
        cairn_buffer_free(&file);
        stage_edit(self, random, 10);
    }
    cairn_tracker_free(tracker);
}

static void ignore(void *context, const cairn_error *finding) {
    (void)context;
    (void)finding;
}

static void a_restore_that_fails_changes_nothing(stage *self, uint64_t *random) {
    for (size_t round = 0; round < 4; round++) {
        cairn_entity broken = stage_spawn(self, 0, NULL, -5000);
        stage_set(self, broken, self->sparse, 1);
        cairn_buffer file = {0};
        cairn_rule_desc lenient = CAIRN_DESC(cairn_rule_desc, .on_broken = ignore);
        must(self, cairn_save(self->host, &CAIRN_DESC(cairn_save_desc, .rules = &lenient), &file,
                              NULL, &self->error));
        subject->destroy(self->world, broken);
        stage_edit(self, random, 30);
        cairn_entity before[MOST_ENTITIES];
        cairn_entity after[MOST_ENTITIES];
        size_t count = stage_content(self, before);
        cairn_cid root = stage_root(self);
        assert_int_equal(restore_file(self->host, &file, &in_place, NULL), CAIRN_ERROR_RULE);
        assert_same_root(stage_root(self), root);
        assert_int_equal(stage_content(self, after), count);
        assert_memory_equal(before, after, count * sizeof *before);
        cairn_buffer_free(&file);
    }
}

static void a_patch_goes_both_ways(stage *self, uint64_t *random) {
    cairn_store *store = NULL;
    must(self, cairn_memory_store_new(NULL, &store, &self->error));
    for (size_t round = 0; round < 5; round++) {
        cairn_cid roots[2];
        must(self, cairn_root(self->host, NULL, store, &roots[0], &self->error));
        assert_same_root(stage_root(self), roots[0]);
        stage_edit(self, random, 20);
        must(self, cairn_root(self->host, NULL, store, &roots[1], &self->error));
        for (size_t to = 0; to < 2; to++) {
            cairn_patch *patch = NULL;
            must(self,
                 cairn_patch_new(store, &roots[1 - to], &roots[to], NULL, &patch, &self->error));
            must(self, cairn_patch_apply(self->host, patch, NULL, &self->error));
            assert_same_root(stage_root(self), roots[to]);
            cairn_patch_free(patch);
        }
    }
    cairn_memory_store_free(store);
}

static void steps_are_undone_and_redone(stage *self, uint64_t *random) {
    enum {
        STEPS = 12
    };
    cairn_registry *registry = NULL;
    cairn_bus *bus = NULL;
    cairn_undo_stack *stack = NULL;
    cairn_error *error = &self->error;
    must(self, cairn_registry_new(self->host, &registry, error));
    must(self, cairn_registry_add(
                   registry, &CAIRN_DESC(cairn_component_desc, .component = self->point), error));
    must(self, cairn_preset_add(registry, "Marker", (const char *[]){"game.Point"}, 1, error));
    must(self, cairn_bus_new(self->host, registry, &bus, error));
    must(self, cairn_undo_new(bus, NULL, &stack, error));
    cairn_cid roots[STEPS + 1] = {stage_root(self)};
    for (size_t step = 1; step <= STEPS; step++) {
        must(self, cairn_bus_begin_group(bus, NULL, error));
        stage_edit(self, random, 6);
        must(self, cairn_preset_spawn(registry, "Marker", 0, NULL, NULL, error));
        must(self, cairn_bus_end_group(bus, error));
        roots[step] = stage_root(self);
    }
    assert_int_equal(cairn_undo_count(stack), STEPS);
    for (size_t step = STEPS; step-- > 0;) {
        must(self, cairn_undo(stack, error));
        assert_same_root(stage_root(self), roots[step]);
    }
    for (size_t step = 1; step <= STEPS; step++) {
        must(self, cairn_redo(stack, error));
        assert_same_root(stage_root(self), roots[step]);
    }
    cairn_undo_free(stack);
    cairn_bus_free(bus);
    cairn_registry_free(registry);
}

static void simulate(stage *self, cairn_rollback *ring, uint64_t frame, uint64_t input) {
    must(self, cairn_rollback_checkpoint(ring, frame, &self->error));
    stage_edit(self, &input, 4);
}

/* The first peer guesses wrongly again and again. The second joins it, and never does. */
static void two_peers_agree_after_rollbacks(stage *self, uint64_t *random) {
    stage other;
    cairn_rollback *rings[2] = {NULL, NULL};
    cairn_buffer bytes = {0};
    cairn_error *error = &self->error;
    uint64_t frame = 0;
    stage_open(&other, subject, 99);
    must(self, cairn_rollback_new(self->host, NULL, &rings[0], error));
    must(self, cairn_rollback_new(other.host, NULL, &rings[1], error));
    must(self, cairn_rollback_checkpoint(rings[0], frame, error));
    must(self, cairn_rollback_export(rings[0], frame, &bytes, error));
    must(self,
         cairn_rollback_import(rings[1], (cairn_bytes){bytes.data, bytes.size}, &frame, error));
    for (; frame < 16; frame++) {
        cairn_entity before[MOST_ENTITIES];
        cairn_entity after[MOST_ENTITIES];
        size_t count = stage_content(self, before);
        cairn_cid root = stage_root(self);
        assert_same_root(stage_root(&other), root);
        for (uint64_t guess = 0, guesses = 1 + random_below(random, 3); guess < guesses; guess++) {
            simulate(self, rings[0], frame + guess, random_next(random));
        }
        cairn_cid viewed;
        must(self, cairn_rollback_root(rings[0], frame, NULL, &viewed, error));
        assert_same_root(viewed, root);
        must(self, cairn_rollback_rewind(rings[0], frame, error));
        assert_same_root(stage_root(self), root);
        assert_int_equal(stage_content(self, after), count);
        assert_memory_equal(before, after, count * sizeof *before);
        uint64_t input = random_next(random);
        simulate(self, rings[0], frame, input);
        simulate(&other, rings[1], frame, input);
    }
    cairn_buffer_free(&bytes);
    cairn_rollback_free(rings[0]);
    cairn_rollback_free(rings[1]);
    stage_close(&other);
}

static void send_changes(stage *self, cairn_history *from, cairn_history *to) {
    cairn_buffer bytes = {0};
    must(self, cairn_history_export(
                   from, &CAIRN_DESC(cairn_history_export_desc, .since = cairn_history_heads(to)),
                   &bytes, NULL, &self->error));
    must(self, cairn_history_import(to, (cairn_bytes){bytes.data, bytes.size}, NULL, &self->error));
    cairn_buffer_free(&bytes);
}

/* Edits that collide leave conflicts, which the worlds must hold too. */
static void two_replicas_merge_their_edits(stage *self, uint64_t *random) {
    stage other;
    stage *stages[] = {self, &other};
    cairn_history *histories[2] = {NULL, NULL};
    cairn_error *error = &self->error;
    stage_open(&other, subject, 99);
    for (uint8_t i = 0; i < 2; i++) {
        must(self, cairn_history_new(
                       &CAIRN_DESC(cairn_history_desc, .host = stages[i]->host, .actor = {{i, 1}}),
                       &histories[i], error));
    }
    cairn_entity contested = stage_spawn(self, 0, "contested", 0);
    cairn_cid first_root = stage_root(self);
    cairn_cid first;
    must(self, cairn_history_commit(histories[0], NULL, &first, error));
    send_changes(self, histories[0], histories[1]);
    must(self, cairn_history_checkout(histories[1], NULL, NULL, error));
    stage_point(self, contested)->x = 1;
    stage_point(&other, stage_find(&other, "contested"))->x = 2;
    for (size_t round = 0; round < 4; round++) {
        for (size_t i = 0; i < 2; i++) {
            stage_edit(stages[i], random, round ? 12 : 0);
            must(self, cairn_history_commit(histories[i], NULL, NULL, error));
        }
        send_changes(self, histories[0], histories[1]);
        send_changes(self, histories[1], histories[0]);
        cairn_cid merged;
        must(self, cairn_history_root(histories[0], NULL, &merged, error));
        stage_keep_blocks(self, cairn_history_blocks(histories[0]), merged);
        for (size_t i = 0; i < 2; i++) {
            must(self, cairn_history_checkout(histories[i], NULL, NULL, error));
            assert_same_root(stage_root(stages[i]), merged);
        }
        assert_true(round || stage_owns(self, contested,
                                        (cairn_part){stage_find(self, "sync.Conflicts"), 0}));
    }
    must(self, cairn_history_checkout(histories[0], &(cairn_heads){&first, 1}, NULL, error));
    assert_same_root(stage_root(self), first_root);
    cairn_history_free(histories[0]);
    cairn_history_free(histories[1]);
    stage_close(&other);
}

static void a_live_world_is_migrated(stage *self, uint64_t *random) {
    stage_edit(self, random, 10);
    static const char rules[] = "game.Point: rename to game.Shared";
    cairn_migrations *migrations = NULL;
    cairn_entity content[MOST_ENTITIES];
    for (size_t i = 0, count = stage_content(self, content); i < count; i++) {
        subject->remove(self->world, content[i], (cairn_part){self->shared, 0});
    }
    cairn_entity ship = stage_spawn(self, 0, NULL, 41);
    must(self, cairn_migrations_new(NULL, &migrations, &self->error));
    must(self, cairn_migrations_add(migrations, "rules", rules, strlen(rules), &self->error));
    must(self, cairn_migrate(self->host, migrations, &self->error));
    assert_null(stage_point(self, ship));
    assert_int_equal(((Point *)subject->lend(self->world, ship, (cairn_part){self->shared, 0}))->x,
                     41);
    cairn_migrations_free(migrations);
}

#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, run_scenario, NULL, NULL, (void *)&(scenario_fn *) {                                \
            name                                                                                   \
        }                                                                                          \
    }

int services_run(const host_subject *given) {
    const struct CMUnitTest tests[] = {
        SCENARIO(a_tracker_gives_the_whole_root),
        SCENARIO(a_save_has_one_root_in_every_world),
        SCENARIO(a_restore_in_place_gives_the_saved_root),
        SCENARIO(a_restore_that_fails_changes_nothing),
        SCENARIO(a_patch_goes_both_ways),
        SCENARIO(steps_are_undone_and_redone),
        SCENARIO(two_peers_agree_after_rollbacks),
        SCENARIO(two_replicas_merge_their_edits),
        SCENARIO(a_live_world_is_migrated),
    };
    subject = given;
    return cmocka_run_group_tests_name(given->name, tests, NULL, NULL);
}
