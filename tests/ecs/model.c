/* Random sequences of calls: against a simple model, taken back, and short of memory. */
#include "ecs/fixture.h"
#include "support/sweep.h"

enum {
    SLOTS = 12,
    NONE = SLOTS
};

static const char *const names[] = {NULL, NULL, "a", "b", "c", "x", "y"};

/* ---- A model of entities without traits ---- */

typedef struct model_entity {
    cairn_entity handle;
    bool alive;
    size_t parent;
    const char *name;
    double rank;   /* Siblings are in order of this. */
    int32_t point; /* Zero for none. */
    const char *label;
    bool parts[SLOTS][SLOTS + 1];
} model_entity;

/* The last slot stands for no entity. */
typedef struct model {
    model_entity slots[SLOTS + 1];
    double last_rank;
} model;

static bool name_is_taken(const model *m, size_t parent, const char *name, size_t except) {
    for (size_t i = 0; name && i < SLOTS; i++) {
        const model_entity *other = &m->slots[i];
        if (i != except && other->alive && other->parent == parent && other->name == name) {
            return true;
        }
    }
    return false;
}

static bool is_within(const model *m, size_t top, size_t slot) {
    return slot == top || (slot != NONE && is_within(m, top, m->slots[slot].parent));
}

static void model_delete(model *m, size_t slot) {
    m->slots[slot].alive = false;
    for (size_t i = 0; i < SLOTS; i++) {
        memset(m->slots[i].parts[slot], 0, sizeof m->slots[i].parts[slot]);
        for (size_t first = 0; first < SLOTS; first++) {
            m->slots[i].parts[first][slot] = false;
        }
        if (m->slots[i].alive && m->slots[i].parent == slot) {
            model_delete(m, i);
        }
    }
}

static size_t pick_living(const model *m, uint64_t *random) {
    size_t slot = random_below(random, SLOTS + 1);
    return m->slots[slot].alive ? slot : NONE;
}

static void step_create(model *m, size_t slot, size_t parent, const char *name) {
    cairn_entity handle = 0;
    cairn_entity_desc desc = {.name = name, .parent = m->slots[parent].handle};
    bool taken = name_is_taken(m, parent, name, NONE);
    assert_int_equal(cairn_entity_new(world, &desc, &handle),
                     taken ? CAIRN_ERROR_EXISTS : CAIRN_OK);
    if (!taken) {
        m->slots[slot] = (model_entity){.handle = handle,
                                        .alive = true,
                                        .parent = parent,
                                        .name = name,
                                        .rank = ++m->last_rank};
    }
}

static void step_move(model *m, size_t slot, size_t parent) {
    model_entity *entity = &m->slots[slot];
    bool possible = !is_within(m, slot, parent) && !name_is_taken(m, parent, entity->name, slot);
    cairn_status status = cairn_entity_reparent(world, entity->handle, m->slots[parent].handle);
    assert_int_equal(status == CAIRN_OK, possible);
    if (possible && parent != entity->parent) {
        entity->parent = parent;
        entity->rank = ++m->last_rank;
    }
}

static void step_rename(model *m, size_t slot, const char *name) {
    model_entity *entity = &m->slots[slot];
    bool possible = !name_is_taken(m, entity->parent, name, slot);
    assert_int_equal(cairn_entity_rename(world, entity->handle, name) == CAIRN_OK, possible);
    entity->name = possible ? name : entity->name;
}

static void step_reorder(model *m, size_t slot, size_t before) {
    model_entity *entity = &m->slots[slot];
    bool possible = before == NONE || m->slots[before].parent == entity->parent;
    cairn_status status = cairn_entity_reorder(world, entity->handle, m->slots[before].handle);
    assert_int_equal(status == CAIRN_OK, possible);
    if (!possible || before == slot) {
        return;
    }
    double rank = before == NONE ? m->last_rank + 1 : m->slots[before].rank;
    for (size_t i = 0; i < SLOTS; i++) {
        m->slots[i].rank += m->slots[i].rank >= rank;
    }
    entity->rank = rank;
    m->last_rank++;
}

static void step_toggle(model *m, size_t slot, size_t first, size_t second) {
    if (first != NONE) {
        bool *has = &m->slots[slot].parts[first][second];
        must((*has ? cairn_remove_pair : cairn_add_pair)(
            world, m->slots[slot].handle, m->slots[first].handle, m->slots[second].handle));
        *has = !*has;
    }
}

static void step(model *m, uint64_t *random) {
    size_t slot = random_below(random, SLOTS);
    size_t other = pick_living(m, random);
    const char *name = names[random_below(random, CAIRN_COUNT(names))];
    model_entity *entity = &m->slots[slot];
    if (!entity->alive) {
        step_create(m, slot, other, name);
        return;
    }
    switch (random_below(random, 12)) {
    case 0:
        must(cairn_entity_delete(world, entity->handle));
        model_delete(m, slot);
        break;
    case 1:
        step_move(m, slot, other);
        break;
    case 2:
        step_rename(m, slot, name);
        break;
    case 3:
        step_reorder(m, slot, other);
        break;
    case 4:
    case 5:
        entity->point = (int32_t)random_below(random, 1000) + 1;
        set_point(entity->handle, entity->point);
        break;
    case 6:
    case 7:
        entity->label = name;
        must(name ? cairn_set(world, entity->handle, label_type, &(label){(char *)name},
                              sizeof(label))
                  : cairn_remove(world, entity->handle, label_type));
        break;
    default:
        step_toggle(m, slot, other, pick_living(m, random));
    }
}

static void check_place(const model *m, const model_entity *entity) {
    cairn_entity parent = m->slots[entity->parent].handle;
    assert_int_equal(cairn_entity_parent(world, entity->handle), parent);
    assert_true(cairn_bytes_equal(cairn_text(cairn_entity_name(world, entity->handle)),
                                  cairn_text(entity->name)));
    size_t later = 0;
    for (size_t i = 0; i < SLOTS; i++) {
        const model_entity *other = &m->slots[i];
        later += other->alive && other->parent == entity->parent && other->rank > entity->rank;
    }
    cairn_entity siblings[SLOTS + 4];
    size_t count = cairn_entity_children(world, parent, siblings, CAIRN_COUNT(siblings));
    assert_int_equal(siblings[count - 1 - later], entity->handle);
}

static void check_parts(const model *m, const model_entity *entity) {
    assert_int_equal(cairn_has(world, entity->handle, point_type) ? point_of(entity->handle) : 0,
                     entity->point);
    assert_int_equal(cairn_has(world, entity->handle, label_type), entity->label != NULL);
    if (entity->label) {
        assert_string_equal(label_of(entity->handle), entity->label);
    }
    for (size_t first = 0; first < SLOTS; first++) {
        for (size_t second = 0; second <= SLOTS; second++) {
            if (second == NONE || m->slots[second].alive) {
                assert_int_equal(
                    owns(entity->handle, m->slots[first].handle, m->slots[second].handle),
                    entity->parts[first][second]);
            }
        }
    }
}

static void check(const model *m) {
    for (size_t i = 0; i < SLOTS; i++) {
        assert_int_equal(cairn_entity_is_alive(world, m->slots[i].handle), m->slots[i].alive);
        if (m->slots[i].alive) {
            check_place(m, &m->slots[i]);
            check_parts(m, &m->slots[i]);
        }
    }
}

static void the_world_agrees_with_a_simple_model(void **state) {
    (void)state;
    uint64_t random = 1;
    model m = {0};
    for (int round = 0; round < 600; round++) {
        model before = m;
        bool in_transaction = round % 3 != 0;
        must(in_transaction ? cairn_world_begin(world) : CAIRN_OK);
        for (size_t steps = random_below(&random, 30); steps > 0; steps--) {
            step(&m, &random);
        }
        check(&m);
        if (in_transaction) {
            cairn_world_end(world, round % 3 == 1);
            m = round % 3 == 1 ? m : before;
            check(&m);
        }
    }
}

/* ---- Any call at all, whether or not it is refused ---- */

typedef struct cast {
    uint64_t random;
    cairn_entity entities[SLOTS];
} cast;

static cairn_entity pick(cast *c) {
    cairn_entity entity = c->entities[random_below(&c->random, SLOTS)];
    return cairn_entity_is_alive(world, entity) ? entity : 0;
}

static cairn_status declare_any(cast *c, cairn_entity entity) {
    const cairn_layout *nested = cairn_type_layout(world, pick(c));
    cairn_member members[] = {{.name = "x", .kind = CAIRN_KIND_I32, .layout = nested},
                              {.name = "y", .kind = CAIRN_KIND_U8, .merge = CAIRN_MERGE_COUNTER}};
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRUCT, .members = members,
                           .member_count = 1 + random_below(&c->random, 2)};
    return cairn_type_declare(world, entity, &layout);
}

static cairn_status call_any(cast *c) {
    static const cairn_part traits[] = {{CAIRN_PREFAB, 0},
                                        {CAIRN_PREFAB, 0},
                                        {CAIRN_EXCLUSIVE, 0},
                                        {CAIRN_SPARSE, 0},
                                        {CAIRN_DONT_FRAGMENT, 0},
                                        {CAIRN_ORDERED_CHILDREN, 0},
                                        {CAIRN_SYMMETRIC, 0},
                                        {CAIRN_PAIR_IS_TAG, 0},
                                        {CAIRN_MERGE, CAIRN_TEXT},
                                        {CAIRN_SYNC, CAIRN_EPHEMERAL},
                                        {CAIRN_ON_INSTANTIATE, CAIRN_INHERIT}};
    static const cairn_entity relationships[] = {CAIRN_IS_A, CAIRN_IS_A, CAIRN_IS_A, CAIRN_WITH,
                                                 CAIRN_SLOT_OF};
    cairn_entity *slot = &c->entities[random_below(&c->random, SLOTS)];
    cairn_entity entity = *slot;
    cairn_entity other = pick(c);
    cairn_entity third = pick(c);
    size_t choice = random_below(&c->random, 1000);
    const char *name = names[choice % CAIRN_COUNT(names)];
    cairn_part trait = traits[choice % CAIRN_COUNT(traits)];
    if (!cairn_entity_is_alive(world, entity)) {
        return cairn_entity_new(world, &(cairn_entity_desc){.name = name, .parent = other}, slot);
    }
    switch (random_below(&c->random, 17)) {
    case 0:
        return cairn_entity_delete(world, entity);
    case 1:
        return cairn_entity_reparent(world, entity, choice % 2 ? other : 0);
    case 2:
        return cairn_entity_rename(world, entity, name);
    case 3:
        return cairn_entity_set_id(world, entity, &(cairn_id){{(uint8_t)choice}});
    case 4:
        return declare_any(c, entity);
    case 5:
        return cairn_auto_override(world, entity, (cairn_part){other, 0});
    case 6:
    case 7:
        return cairn_set_pair(world, entity, label_type, choice % 2 ? other : 0,
                              &(label){(char *)name}, sizeof(label));
    case 8:
        return cairn_remove_pair(world, entity, trait.component, trait.target);
    case 9:
    case 10:
        return cairn_add_pair(world, entity, trait.component, trait.target);
    case 14:
        return choice % 2 ? cairn_entity_reorder(world, entity, other)
                          : cairn_entity_clear(world, entity);
    case 11:
        return cairn_remove_pair(world, entity, other, third);
    case 12:
    case 13:
        return cairn_add_pair(world, entity, other, choice % 2 ? third : 0);
    default:
        return cairn_add_pair(world, entity, relationships[choice % CAIRN_COUNT(relationships)],
                              other);
    }
}

static void a_rollback_restores_everything_without_allocating(void **state) {
    (void)state;
    cast c = {.random = 2};
    for (int round = 0; round < 250; round++) {
        for (int i = 0; i < 10; i++) {
            call_any(&c);
        }
        uint64_t before = fingerprint();
        cast saved = c;
        must(cairn_world_begin(world));
        for (int i = 0; i < 40; i++) {
            call_any(&c);
        }
        size_t requests = heap.requests;
        cairn_world_end(world, false);
        assert_int_equal(heap.requests, requests);
        assert_int_equal(fingerprint(), before);
        memcpy(c.entities, saved.entities, sizeof c.entities);
    }
}

static void a_watch_misses_no_change(void **state) {
    (void)state;
    cast c = {.random = 4};
    change_auditor auditor;
    start_audit(&auditor);
    for (int round = 0; round < 400; round++) {
        bool in_transaction = round % 4 == 0;
        cast saved = c;
        must(in_transaction ? cairn_world_begin(world) : CAIRN_OK);
        for (int i = 0; i < 3; i++) {
            call_any(&c);
            audit_changes(&auditor);
        }
        if (in_transaction) {
            cairn_world_end(world, false);
            audit_changes(&auditor);
            memcpy(c.entities, saved.entities, sizeof c.entities);
        }
    }
}

static void a_call_that_fails_at_any_allocation_changes_nothing(void **state) {
    (void)state;
    cast c = {.random = 3};
    size_t failures = 0;
    for (int round = 0; round < 400; round++) {
        uint64_t before = fingerprint();
        cast saved = c;
        cairn_status status = CAIRN_ERROR_MEMORY;
        for (sweep turns = SWEEP_OF(&heap); status == CAIRN_ERROR_MEMORY;) {
            c = saved;
            sweep_arm(&turns);
            status = call_any(&c);
            /* Many of the calls are refused for other reasons. */
            (void)sweep_judge(&turns, status == CAIRN_ERROR_MEMORY ? status : CAIRN_OK, NULL);
            if (status != CAIRN_OK) {
                assert_int_equal(fingerprint(), before);
            }
            failures += status == CAIRN_ERROR_MEMORY;
        }
    }
    assert_true(failures > 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(the_world_agrees_with_a_simple_model),
        world_test(a_rollback_restores_everything_without_allocating),
        world_test(a_watch_misses_no_change),
        world_test(a_call_that_fails_at_any_allocation_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
