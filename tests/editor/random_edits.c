/* Long seeded sequences of every kind of edit, against the root that each step was left with. */
#include "fixture.h"

#include "base/bytes.h"

#include <stdlib.h>

enum {
    SEEDS = 2,
    ROUNDS = 300,
    POOL_SIZE = 24
};

/* A state of the history. */
typedef struct moment {
    cairn_cid root;
    cairn_id ids[POOL_SIZE]; /* None for the dead. */
    cairn_entity pool[POOL_SIZE];
} moment;

static uint64_t random_state;
static bool vocabulary_changes;      /* Then an undeleted entity may not get its handle back. */
static cairn_entity pool[POOL_SIZE]; /* Living or not. */
static cairn_entity point_types[4];
static cairn_entity tags[5];
static cairn_entity relationships[6];
static moment moments[ROUNDS + 1];

static size_t below(size_t bound) {
    return random_below(&random_state, bound);
}

#define PICK(array) ((array)[below(CAIRN_COUNT(array))])

static const char *any_name(void) {
    static const char *const names[] = {NULL, NULL, "a", "b", "c", "d"};
    return PICK(names);
}

static cairn_entity with_trait(cairn_entity entity, cairn_entity trait, cairn_entity target) {
    edit(cairn_add_pair(world, entity, trait, target));
    return entity;
}

static cairn_entity make_point_type(const char *path, cairn_entity trait, cairn_entity target) {
    return with_trait(make_type(point_layout, path, CAIRN_SYNC_SYNCED), trait, target);
}

static void make_vocabulary(void) {
    point_types[0] = point_type;
    point_types[1] = make_point_type("Sparse", CAIRN_SPARSE, 0);
    point_types[2] = make_point_type("Loose", CAIRN_DONT_FRAGMENT, 0);
    point_types[3] = make_point_type("Shared", CAIRN_ON_INSTANTIATE, CAIRN_INHERIT);
    tags[0] = CAIRN_PREFAB;
    tags[1] = CAIRN_ORDERED_CHILDREN;
    tags[2] = CAIRN_ORDERED_CHILDREN;
    tags[3] = with_trait(make(0, "Flag"), CAIRN_DONT_FRAGMENT, 0);
    tags[4] = with_trait(make(0, "Solid"), CAIRN_WITH, point_type);
    relationships[0] = CAIRN_IS_A;
    relationships[1] = with_trait(make(0, "Faces"), CAIRN_EXCLUSIVE, 0);
    relationships[2] = with_trait(make(0, "Knows"), CAIRN_SYMMETRIC, 0);
    relationships[3] = with_trait(make(0, "Needs"), CAIRN_ON_DELETE_TARGET, CAIRN_CLEANUP_DELETE);
    relationships[4] = with_trait(make(0, "Feeds"), CAIRN_ACYCLIC, 0);
    relationships[5] = with_trait(make(0, "Near"), CAIRN_DONT_FRAGMENT, 0);
}

/* ---- Edits. The world refuses many, which must then leave no trace. ---- */

static void spawn(void) {
    size_t place = below(POOL_SIZE);
    cairn_entity_desc desc = CAIRN_DESC(cairn_entity_desc, .name = any_name());
    cairn_entity parent = pool[below(POOL_SIZE / 3)];
    desc.parent = below(3) && cairn_entity_is_alive(world, parent) ? parent : 0;
    if (!cairn_entity_is_alive(world, pool[place])) {
        (void)cairn_entity_new(world, &desc, &pool[place]);
    }
}

static cairn_entity any_child(cairn_entity parent) {
    cairn_entity children[8] = {0};
    size_t count = cairn_entity_children(world, parent, children, CAIRN_COUNT(children));
    return children[below(count && count < CAIRN_COUNT(children) ? count : CAIRN_COUNT(children))];
}

/* Children reach the copies that instantiation makes. */
static cairn_entity any_entity(void) {
    cairn_entity entity = PICK(pool);
    return entity && below(4) == 0 ? any_child(entity) : entity;
}

static void change_hierarchy(cairn_entity entity) {
    switch (below(6)) {
    case 0:
        (void)cairn_entity_delete(world, entity);
        break;
    case 1:
        (void)cairn_entity_rename(world, entity, any_name());
        break;
    case 2:
        (void)cairn_entity_reparent(world, entity, below(4) ? any_entity() : 0);
        break;
    default:
        (void)cairn_entity_reorder(world, entity, any_child(cairn_entity_parent(world, entity)));
        break;
    }
}

static void change_parts(cairn_entity entity) {
    cairn_entity tag = vocabulary_changes && below(4) == 0 ? any_entity() : PICK(tags);
    cairn_entity relationship = PICK(relationships);
    switch (below(10)) {
    case 0:
        (void)cairn_remove(world, entity, below(2) ? tag : PICK(point_types));
        break;
    case 1:
        (void)cairn_remove_pair(world, entity, relationship, CAIRN_WILDCARD);
        break;
    case 2:
        (void)(below(2) ? cairn_entity_clear(world, entity)
                        : cairn_auto_override(world, entity, (cairn_part){point_types[3], 0}));
        break;
    case 3:
    case 4:
    case 5:
        (void)cairn_add(world, entity, tag);
        break;
    default:
        (void)cairn_add_pair(world, entity, relationship, any_entity());
        break;
    }
}

static void write_through_query(cairn_entity type, int32_t x) {
    cairn_query_desc desc =
        CAIRN_DESC(cairn_query_desc, .terms = {{.component = type, .flags = CAIRN_TERM_WRITE}});
    CAIRN_EACH(it, cairn_query_once(world, &desc)) {
        point *points = cairn_field_mutable(&it, 0, sizeof *points);
        points[below(it.count)].y = x;
    }
}

static void change_values(cairn_entity entity) {
    point value = {(int32_t)below(1000), 0};
    cairn_entity type = PICK(point_types);
    char text[] = {(char)('a' + below(26)), 0};
    point *lent = NULL;
    switch (below(7)) {
    case 0:
        (void)cairn_set(world, entity, label_type, &(label){text}, sizeof(label));
        break;
    case 1:
    case 2:
        (void)cairn_set(world, entity, aim_type, &(aim){any_entity()}, sizeof(aim));
        break;
    case 3:
        (void)cairn_set_pair(world, entity, type, any_entity(), &value, sizeof value);
        break;
    case 4:
        write_through_query(type, value.x);
        break;
    case 5:
        lent = cairn_ensure(world, entity, type);
        *(lent ? lent : &value) = (point){value.x, 1};
        break;
    default:
        (void)cairn_set(world, below(8) ? entity : type, type, &value, sizeof value);
        break;
    }
}

static void change_through_stage(cairn_entity entity) {
    cairn_stage *stage = NULL;
    edit(cairn_stage_new(world, &stage));
    cairn_entity made = cairn_stage_spawn(stage, &CAIRN_DESC(cairn_entity_desc, .parent = entity));
    (void)cairn_stage_set(stage, made, aim_type, &(aim){made}, sizeof(aim));
    (void)cairn_stage_delete(stage, any_entity());
    (void)cairn_stage_merge(stage);
    cairn_stage_free(stage);
}

/* Makes, changes or deletes a type of the content's own, which another nests. */
static void change_types(void) {
    static const char *const scripts[] = {"struct Size { w = f32 }\nstruct Box { size = Size }",
                                          "struct Size { w = i32\n h = i32 }",
                                          "crate { Box: {{2}} }", "crate { Size: {3} }",
                                          "prefab Kit { Size: {4}\n lid {} }\nbox : Kit {}"};
    static const char *const paths[] = {"Box", "Size", "crate", "box", "Kit", "Size.w"};
    const char *script = PICK(scripts);
    if (below(3)) {
        (void)cairn_script_run(world, &CAIRN_DESC(cairn_script_desc, .code = script), NULL);
    } else {
        (void)cairn_entity_delete(world, cairn_lookup(world, PICK(paths)));
    }
}

static void change_traits(void) {
    static const cairn_part traits[] = {{CAIRN_SPARSE, 0},    {CAIRN_DONT_FRAGMENT, 0},
                                        {CAIRN_EXCLUSIVE, 0}, {CAIRN_PAIR_IS_TAG, 0},
                                        {CAIRN_ACYCLIC, 0},   {CAIRN_MERGE, CAIRN_LAST_WRITER}};
    cairn_entity owners[4] = {cairn_lookup(world, "Size.w"), any_entity()};
    owners[2] = PICK(point_types);
    owners[3] = relationships[1 + below(CAIRN_COUNT(relationships) - 1)];
    cairn_part trait = PICK(traits);
    (void)(below(2) ? cairn_add_pair : cairn_remove_pair)(world, PICK(owners), trait.component,
                                                          trait.target);
}

static void edit_at_random(void) {
    size_t kind = below(23);
    if (kind < 6) {
        spawn();
    } else if (kind < 10) {
        change_hierarchy(any_entity());
    } else if (kind < 15) {
        change_parts(any_entity());
    } else if (kind < 19) {
        change_values(any_entity());
    } else if (kind < 21 && vocabulary_changes) {
        change_types();
    } else if (kind < 22 && vocabulary_changes) {
        change_traits();
    } else {
        change_through_stage(any_entity());
    }
}

/* ---- The history ---- */

static void remember(void) {
    moment *now = &moments[cairn_undo_count(stack)];
    now->root = root();
    for (size_t i = 0; i < POOL_SIZE; i++) {
        now->pool[i] = pool[i];
        now->ids[i] = cairn_entity_id(world, pool[i]);
    }
}

static void assert_as_remembered(void) {
    const moment *now = &moments[cairn_undo_count(stack)];
    assert_root(now->root);
    for (size_t i = 0; i < POOL_SIZE; i++) {
        cairn_id id = cairn_entity_id(world, now->pool[i]);
        assert_true(vocabulary_changes || cairn_id_equal(&id, &now->ids[i]));
        pool[i] = now->pool[i];
        if (!cairn_id_is_none(&now->ids[i])) {
            must(host->find_ids(world, &now->ids[i], 1, &pool[i], &error));
        }
    }
}

/* Some replays run out of memory at first, which must leave the world where it was. */
static void replay(cairn_status (*take_step)(cairn_undo_stack *, cairn_error *)) {
    heap.fail_at = below(3) ? 0 : heap.requests + 1 + below(80);
    cairn_status status = take_step(stack, &error);
    heap.fail_at = 0;
    assert_as_remembered();
    if (status != CAIRN_OK) {
        must_refuse(status, CAIRN_ERROR_MEMORY, "memory");
        must(take_step(stack, &error));
        assert_as_remembered();
    }
}

static void travel(size_t back, size_t forward) {
    for (; back && cairn_undo_count(stack); back--) {
        replay(cairn_undo);
    }
    for (; forward && cairn_redo_count(stack); forward--) {
        replay(cairn_redo);
    }
}

static void edit_many(void) {
    for (size_t count = below(12); count > 0; count--) {
        edit_at_random();
    }
}

static void play_round(void) {
    size_t count = cairn_undo_count(stack);
    size_t kind = below(20);
    if (kind < 2) {
        travel(below(6), below(6));
    } else if (kind < 4) {
        must(cairn_bus_set_mode(bus, CAIRN_MODE_PLAY, &error));
        edit_many();
        if (kind == 2) {
            must(cairn_undo_discard(stack, &error));
            assert_as_remembered();
        }
        must(cairn_bus_set_mode(bus, CAIRN_MODE_EDIT, &error));
    } else if (kind < 14) {
        begin_group(NULL);
        edit_many();
        end_group();
    } else {
        edit_at_random();
        must(cairn_bus_next_frame(bus, &error));
    }
    if (kind >= 3 && cairn_undo_count(stack) != count) {
        assert_int_equal(cairn_undo_count(stack), count + 1);
        remember();
    } else {
        assert_as_remembered();
    }
}

/* CAIRN_TEST_SEEDS asks for a longer run. */
static void every_step_leads_to_the_root_that_it_was_left_with(void **state) {
    const char *asked = getenv("CAIRN_TEST_SEEDS");
    uint64_t seeds = asked ? strtoull(asked, NULL, 10) : SEEDS;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        open_bus(state);
        random_state = seed;
        vocabulary_changes = seed % 2;
        memset(pool, 0, sizeof pool);
        make_vocabulary();
        start_history(0);
        remember();
        for (size_t round = 0; round < ROUNDS; round++) {
            play_round();
        }
        size_t total = cairn_undo_count(stack) + cairn_redo_count(stack);
        assert_true(total > ROUNDS / 10);
        travel(ROUNDS, 0);
        assert_root(moments[0].root);
        travel(0, ROUNDS);
        assert_root(moments[total].root);
        close_editor(state);
    }
}

int run_random_edit_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_step_leads_to_the_root_that_it_was_left_with)};
    return cmocka_run_group_tests_name("random edits", tests, NULL, NULL);
}
