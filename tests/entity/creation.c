/* Chosen handles, bulk creation and locations. */
#include "ecs/entity.h"
#include "support/sweep.h"

#include "ecs/fixture.h"

#ifdef TEST_AT_FULL_SIZE
#define PARENT_COUNT 100000
#else
#define PARENT_COUNT 5000
#endif

static cairn_entity handle_of(uint32_t index, uint32_t generation) {
    return (cairn_entity)generation << 32 | index;
}

static cairn_status choose(cairn_entity handle) {
    cairn_entity made = 0;
    cairn_status status = cairn_entity_new(world, &(cairn_entity_desc){.handle = handle}, &made);
    assert_int_equal(made, status == CAIRN_OK ? handle : 0);
    return status;
}

static cairn_entity bring_back(cairn_entity handle, cairn_id id) {
    uint32_t index = 0;
    must(cairn_spawn_again(world, &(cairn_spawn_desc){.id = &id}, handle, false, &index));
    return cairn_handle_of(world, index);
}

/* ---- Chosen handles ---- */

static void low_indexes_are_kept_for_chosen_handles(void **state) {
    (void)state;
    for (uint32_t index = CAIRN_WILDCARD + 1; index < CAIRN_FIRST_AUTOMATIC_INDEX; index++) {
        must(choose(index));
        set_point(index, 3);
        must(cairn_entity_rename(world, index, "chosen"));
        must(cairn_entity_delete(world, index));
        assert_true(cairn_entity_index(make(0, NULL)) >= CAIRN_FIRST_AUTOMATIC_INDEX);
    }
}

static void a_chosen_handle_must_be_free_near_and_new(void **state) {
    (void)state;
    spare_calls(true);
    must(choose(handle_of(42, 5)));
    must(cairn_entity_delete(world, handle_of(42, 5)));
    cairn_entity last = make(0, "last");
    uint64_t before = fingerprint();
    heap.largest = 0;
    must_refuse(choose(last), CAIRN_ERROR_EXISTS, "last");
    must_refuse(choose(CAIRN_IS_A), CAIRN_ERROR_EXISTS, "taken");
    must_refuse(choose(handle_of(0, 1)), CAIRN_ERROR_ARGUMENT, "zero");
    must_refuse(choose(handle_of(42, 5)), CAIRN_ERROR_ARGUMENT, "6 or more");
    must_refuse(choose(last + CAIRN_MAX_INDEX_GAP + 1), CAIRN_ERROR_LIMIT, "beyond");
    must_refuse(choose(UINT32_MAX), CAIRN_ERROR_LIMIT, "beyond");
    assert_true(heap.largest < 4096);
    assert_int_equal(fingerprint(), before);
    spare_calls(false);
}

static void an_index_retires_with_its_last_generation(void **state) {
    (void)state;
    cairn_entity last = handle_of(cairn_entity_index(make(0, NULL)) + 1, UINT32_MAX);
    must(choose(last));
    must(cairn_entity_delete(world, last));
    assert_int_not_equal(cairn_entity_index(make(0, NULL)), cairn_entity_index(last));
    must_refuse(choose(cairn_entity_index(last)), CAIRN_ERROR_EXISTS, "taken");
}

static void a_rollback_forgets_chosen_handles(void **state) {
    (void)state;
    cairn_entity last = make(0, NULL);
    must(cairn_world_begin(world));
    must(choose(handle_of(42, 9)));
    must(choose(last + 5000));
    assert_int_equal(make(0, NULL), last + 1);
    cairn_world_end(world, false);
    must(choose(42));
    for (cairn_entity next = last + 1; next < last + 10; next++) {
        assert_int_equal(make(0, NULL), next);
    }
}

enum {
    INDEX_SPAN = 4096,
    HANDLE_COUNT = 1500
};

/* Every handle that was ever given out. */
typedef struct ledger {
    cairn_entity handles[HANDLE_COUNT];
    cairn_id ids[HANDLE_COUNT];
    bool is_alive[HANDLE_COUNT];
    size_t count;
    bool is_taken[INDEX_SPAN];
    uint32_t due[INDEX_SPAN];
} ledger;

static void enter_new(ledger *book, cairn_entity handle) {
    uint32_t index = cairn_entity_index(handle);
    assert_true(index < INDEX_SPAN && !book->is_taken[index]);
    assert_true(cairn_entity_generation(handle) >= book->due[index]);
    book->is_taken[index] = true;
    book->due[index] = cairn_entity_generation(handle) + 1;
    book->ids[book->count] = cairn_entity_id(world, handle);
    book->is_alive[book->count] = true;
    book->handles[book->count++] = handle;
}

static void choose_at_random(ledger *book, uint32_t lowest, uint64_t *random) {
    uint32_t index = lowest + (uint32_t)random_below(random, 300);
    uint32_t generation = (uint32_t)random_below(random, book->due[index] + 3);
    bool is_allowed = !book->is_taken[index] && generation >= book->due[index];
    assert_int_equal(choose(handle_of(index, generation)) == CAIRN_OK, is_allowed);
    if (is_allowed) {
        enter_new(book, handle_of(index, generation));
    }
}

static void delete_or_bring_back(ledger *book, size_t entry) {
    cairn_entity handle = book->handles[entry];
    bool *is_taken = &book->is_taken[cairn_entity_index(handle)];
    if (book->is_alive[entry]) {
        must(cairn_entity_delete(world, handle));
        book->is_alive[entry] = *is_taken = false;
    } else if (*is_taken) {
        cairn_entity other = bring_back(handle, book->ids[entry]);
        must(cairn_entity_delete(world, other));
        enter_new(book, other);
        book->is_alive[--book->count] = book->is_taken[cairn_entity_index(other)] = false;
    } else {
        assert_int_equal(bring_back(handle, book->ids[entry]), handle);
        book->is_alive[entry] = *is_taken = true;
    }
}

static void no_handle_lives_again_unless_it_is_brought_back(void **state) {
    (void)state;
    static ledger book;
    uint64_t random = 1;
    enter_new(&book, make(0, NULL));
    while (book.count < HANDLE_COUNT) {
        size_t action = random_below(&random, 8);
        if (action == 0) {
            enter_new(&book, make(0, NULL));
        } else if (action == 1) {
            choose_at_random(&book, cairn_entity_index(book.handles[0]), &random);
        } else {
            delete_or_bring_back(&book, random_below(&random, book.count));
        }
        for (size_t i = 0; action == 0 && i < book.count; i++) {
            assert_int_equal(cairn_entity_is_alive(world, book.handles[i]), book.is_alive[i]);
        }
    }
}

/* ---- Bulk creation ---- */

typedef struct recipe {
    cairn_entity parent;
    cairn_part parts[3];
    size_t part_count;
} recipe;

enum {
    RECIPE_COUNT = 10,
    BATCH = 5
};

static cairn_entity make_with(const char *name, cairn_entity first, cairn_entity second) {
    cairn_entity entity = make(0, name);
    must(cairn_add_pair(world, entity, first, second));
    return entity;
}

/* The ways in which traits, prefabs and storage can bear on a new entity. */
static recipe prepare_recipe(size_t number) {
    cairn_entity plain = make_prefab("plain");
    set_point(plain, 4);
    cairn_entity labelled = make_instance("labelled", plain);
    set_label(labelled, "text");
    cairn_entity ship = make_prefab("ship");
    must(cairn_add_pair(world, make(ship, "engine"), CAIRN_SLOT_OF, ship));
    cairn_entity placed = make_with("Placed", CAIRN_WITH, point_type);
    cairn_entity near = make_with("Near", CAIRN_SYMMETRIC, 0);
    cairn_entity in = make_with("In", CAIRN_EXCLUSIVE, 0);
    cairn_entity loose = make_with("Loose", CAIRN_DONT_FRAGMENT, 0);
    cairn_entity gone[] = {make(0, NULL), make(0, NULL)};
    must(cairn_entity_delete(world, gone[0]));
    must(cairn_entity_delete(world, gone[1]));
    const recipe recipes[RECIPE_COUNT] = {
        {0},
        {in, {{point_type, 0}, {label_type, 0}, {point_type, 0}}, 3},
        {0, {{placed, 0}}, 1},
        {plain, {{point_type, 0}}, 1},
        {0, {{CAIRN_IS_A, plain}}, 1},
        {0, {{CAIRN_IS_A, labelled}}, 1},
        {0, {{CAIRN_IS_A, ship}, {point_type, 0}}, 2},
        {0, {{near, in}}, 1},
        {0, {{in, near}, {in, ship}}, 2},
        {0, {{loose, 0}, {point_type, 0}, {loose, ship}}, 3},
    };
    return recipes[number];
}

static cairn_status make_many(const recipe *how, size_t count, cairn_entity *entities) {
    return cairn_entity_new_many(world, how->parent, how->parts, how->part_count, count, entities);
}

static void many_at_once_are_as_if_made_one_by_one(void **state) {
    for (size_t number = 0; number < RECIPE_COUNT; number++) {
        open_world(state);
        recipe how = prepare_recipe(number);
        cairn_entity singly[BATCH];
        for (size_t i = 0; i < BATCH; i++) {
            singly[i] = make(how.parent, NULL);
            for (size_t part = 0; part < how.part_count; part++) {
                must(cairn_add_pair(world, singly[i], how.parts[part].component,
                                    how.parts[part].target));
            }
        }
        uint64_t expected = fingerprint();
        close_world(state);

        open_world(state);
        how = prepare_recipe(number);
        uint64_t before = fingerprint();
        cairn_entity together[BATCH];
        for (sweep turns = SWEEP_OF(&heap);
             !sweep_try(&turns, make_many(&how, BATCH, together), NULL);) {
            assert_int_equal(fingerprint(), before);
        }
        assert_memory_equal(together, singly, sizeof singly);
        assert_int_equal(fingerprint(), expected);
        close_world(state);
    }
}

static void a_bad_batch_makes_nothing(void **state) {
    (void)state;
    cairn_entity dead = make(0, NULL);
    must(cairn_entity_delete(world, dead));
    uint64_t before = fingerprint();
    heap.largest = 0;
    must_refuse(make_many(&(recipe){.parent = dead}, 2, NULL), CAIRN_ERROR_ARGUMENT, "parent");
    must_refuse(make_many(&(recipe){0, {{dead, 0}}, 1}, 2, NULL), CAIRN_ERROR_ARGUMENT, "alive");
    must_refuse(
        make_many(&(recipe){0, {{point_type, 0}, {point_type, CAIRN_WILDCARD}}, 2}, 2, NULL),
        CAIRN_ERROR_ARGUMENT, "wildcard");
    must_refuse(cairn_entity_new_many(world, 0, NULL, 1, 2, NULL), CAIRN_ERROR_ARGUMENT, "NULL");
    must_refuse(make_many(&(recipe){0}, SIZE_MAX, NULL), CAIRN_ERROR_LIMIT, "at most");
    must(make_many(&(recipe){0}, 0, NULL));
    assert_true(heap.largest < 65536);
    assert_int_equal(fingerprint(), before);
}

/* ---- Locations ---- */

static void a_location_follows_the_entity(void **state) {
    (void)state;
    cairn_entity first = make(0, NULL);
    cairn_entity second = make(0, NULL);
    cairn_location bare = cairn_entity_location(world, first);
    set_point(first, 1);
    set_point(second, 2);
    cairn_location at = cairn_entity_location(world, second);
    assert_true(bare.table && at.table != bare.table);
    assert_true(at.row == 1 && at.row_count == 2 && at.row_capacity >= 2);
    must(cairn_entity_delete(world, first));
    cairn_location moved = cairn_entity_location(world, second);
    assert_true(moved.table == at.table && moved.row == 0 && moved.row_count == 1);
    assert_int_equal(cairn_entity_location(world, first).table, 0);
}

static void parents_make_no_tables(void **state) {
    (void)state;
    size_t allocations = heap.live;
    cairn_entity root = make(0, NULL);
    cairn_entity children[10];
    for (size_t i = 0; i < PARENT_COUNT; i++) {
        recipe how = {make(root, NULL), {{point_type, 0}}, 1};
        must(make_many(&how, 9, children));
        children[9] = make(how.parent, NULL);
        set_point(children[9], 1);
    }
    assert_int_equal(cairn_entity_location(world, children[0]).row_count, PARENT_COUNT * 10);
    assert_true(heap.live - allocations < 50);
    must(cairn_entity_delete(world, root));
    assert_false(cairn_entity_is_alive(world, children[0]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(low_indexes_are_kept_for_chosen_handles),
        world_test(a_chosen_handle_must_be_free_near_and_new),
        world_test(an_index_retires_with_its_last_generation),
        world_test(a_rollback_forgets_chosen_handles),
        world_test(no_handle_lives_again_unless_it_is_brought_back),
        cmocka_unit_test(many_at_once_are_as_if_made_one_by_one),
        world_test(a_bad_batch_makes_nothing),
        world_test(a_location_follows_the_entity),
        world_test(parents_make_no_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
