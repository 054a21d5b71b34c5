/* A simulation that spawns and deletes through stages ends the same on any number of threads. */
#include "support/support.h"

#include <pthread.h>

#include "cairn/ecs.h"
#include "cairn/snapshot.h"

enum {
    MOST_THREADS = 7,
    FIRST_CELLS = 1500,
    FRAMES = 6
};

typedef struct cell {
    uint64_t genes;
    cairn_entity mother;
    char *motto;
} cell;

static const cairn_member cell_members[] = {{.name = "genes", .kind = CAIRN_KIND_U64},
                                            {.name = "mother", .kind = CAIRN_KIND_ENTITY},
                                            {.name = "motto", .kind = CAIRN_KIND_STRING}};
static const cairn_layout cell_layout = {CAIRN_LAYOUT_SIZES, .path = "Cell",
                                         .kind = CAIRN_KIND_STRUCT, .members = cell_members,
                                         .member_count = 3};

typedef struct dish {
    cairn_world *world;
    cairn_entity cell;
    cairn_entity eats;
    cairn_entity foods[2];
    cairn_query *queries[2]; /* The second visits a cell once for each food that it eats. */
    cairn_stage *stages[MOST_THREADS];
} dish;

typedef struct worker {
    const dish *dish;
    cairn_iterator *share;
    cairn_stage *stage;
} worker;

typedef struct outcome {
    cairn_cid root;
    uint64_t handles; /* A hash of them in the order of visiting. */
    size_t count;
} outcome;

#define must(call) assert_ok((call), cairn_world_error(self->world))

static void divide(const worker *self, cairn_entity entity, cell *own) {
    cairn_entity_desc desc = {.parent = own->genes % 64 < 8 ? entity : 0};
    cairn_entity daughter = cairn_stage_spawn(self->stage, &desc);
    cell value = {random_next(&own->genes), entity, (char *)"divide"};
    cairn_stage_set(self->stage, daughter, self->dish->cell, &value, sizeof value);
    value = (cell){own->genes, daughter, (char *)"rest"};
    cairn_stage_set(self->stage, entity, self->dish->cell, &value, sizeof value);
}

static void live(const worker *self, cairn_entity entity, cell *own) {
    uint64_t fate = random_next(&own->genes) % 8;
    if (fate == 0) {
        cairn_stage_delete(self->stage, entity);
    } else if (fate < 3) {
        divide(self, entity, own);
    } else if (fate < 5) {
        cairn_stage_add_pair(self->stage, entity, self->dish->eats, self->dish->foods[fate % 2]);
    } else if (fate == 5) {
        cairn_stage_remove(self->stage, own->mother, self->dish->eats);
    }
}

static void *work(void *context) {
    const worker *self = context;
    while (cairn_iterator_next(self->share)) {
        cell *cells = cairn_field_mutable(self->share, 0, sizeof *cells);
        for (size_t i = 0; i < self->share->count; i++) {
            live(self, self->share->entities[i], &cells[i]);
        }
    }
    return NULL;
}

/* With no threads, it is an ordinary loop. */
static void run_query(dish *self, cairn_query *query, size_t thread_count) {
    cairn_iterator shares[MOST_THREADS];
    if (thread_count == 0) {
        shares[0] = cairn_query_iterate(query);
        work(&(worker){self, &shares[0], self->stages[0]});
        must(cairn_stage_merge(self->stages[0]));
        return;
    }
    worker workers[MOST_THREADS];
    pthread_t threads[MOST_THREADS];
    must(cairn_query_split(query, thread_count, shares));
    for (size_t i = 0; i < thread_count; i++) {
        workers[i] = (worker){self, &shares[i], self->stages[i]};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < thread_count; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    must(cairn_query_join(query));
    must(cairn_stage_merge_all(self->stages, thread_count));
}

static void fill(dish *self) {
    assert_int_equal(cairn_world_new(&(cairn_world_desc){.id_seed = 5}, &self->world, NULL), 0);
    must(cairn_type_register(self->world, &cell_layout, &self->cell));
    must(cairn_entity_new(self->world, NULL, &self->eats));
    must(cairn_entity_new_many(self->world, 0, NULL, 0, 2, self->foods));
    for (uint64_t i = 0; i < FIRST_CELLS; i++) {
        cairn_entity entity = 0;
        must(cairn_entity_new(self->world, NULL, &entity));
        must(cairn_set(self->world, entity, self->cell, &(cell){.genes = i}, sizeof(cell)));
    }
    cairn_query_desc desc = {.terms = {{self->cell, .flags = CAIRN_TERM_WRITE}}};
    must(cairn_query_new(self->world, &desc, &self->queries[0]));
    desc.terms[1] = (cairn_term){self->eats, .target = CAIRN_WILDCARD};
    must(cairn_query_new(self->world, &desc, &self->queries[1]));
    for (size_t i = 0; i < MOST_THREADS; i++) {
        must(cairn_stage_new(self->world, &self->stages[i]));
    }
}

static outcome simulate(size_t thread_count) {
    dish self = {0};
    fill(&self);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        run_query(&self, self.queries[frame % 2], thread_count);
    }
    outcome end = {0};
    cairn_error error;
    assert_ok(cairn_root(cairn_world_host(self.world), NULL, NULL, &end.root, &error), &error);
    CAIRN_EACH(it, cairn_query_iterate(self.queries[0])) {
        for (size_t i = 0; i < it.count; i++) {
            end.handles = (end.handles * 31) + it.entities[i];
        }
        end.count += it.count;
    }
    cairn_world_free(self.world);
    cairn_query_free(self.queries[0]);
    cairn_query_free(self.queries[1]);
    for (size_t i = 0; i < MOST_THREADS; i++) {
        cairn_stage_free(self.stages[i]);
    }
    return end;
}

static void one_root_on_one_thread_and_on_several(void **state) {
    (void)state;
    outcome alone = simulate(0);
    assert_true(alone.count > FIRST_CELLS);
    for (size_t thread_count = 1; thread_count <= MOST_THREADS; thread_count += 3) {
        outcome together = simulate(thread_count);
        assert_memory_equal(&together.root, &alone.root, sizeof alone.root);
        assert_int_equal(together.handles, alone.handles);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_root_on_one_thread_and_on_several),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
