/* Clearing, the cleanup traits and Acyclic. */
#include "ecs/fixture.h"
#include "support/sweep.h"

#include <string.h>

enum {
    LONG_CHAIN = 20000
};

static cairn_entity make_with(const char *name, cairn_entity first, cairn_entity second) {
    cairn_entity entity = make(0, name);
    must(cairn_add_pair(world, entity, first, second));
    return entity;
}

/* ---- Clearing ---- */

static void clearing_takes_every_part_and_nothing_else(void **state) {
    (void)state;
    cairn_entity near = make_with("Near", CAIRN_SYMMETRIC, 0);
    cairn_entity loose = make_with("Loose", CAIRN_DONT_FRAGMENT, 0);
    cairn_entity other = make(0, "other");
    cairn_entity entity = make(other, "entity");
    must(cairn_add_pair(world, make(entity, "child"), loose, entity));
    uint64_t bare = fingerprint();
    set_label(entity, "text");
    must(cairn_add_pair(world, entity, near, other));
    must(cairn_add_pair(world, entity, near, entity));
    must(cairn_add_pair(world, entity, loose, other));
    must(cairn_add(world, entity, loose));
    must(cairn_auto_override(world, entity, (cairn_part){point_type, 0}));
    uint64_t full = fingerprint();
    for (sweep turns = SWEEP_OF(&heap);
         !sweep_try(&turns, cairn_entity_clear(world, entity), NULL);) {
        assert_int_equal(fingerprint(), full);
    }
    assert_int_equal(fingerprint(), bare);
    must_refuse(cairn_entity_clear(world, CAIRN_IS_A), CAIRN_ERROR_ARGUMENT, "built-in");
    must(cairn_entity_delete(world, entity));
    must_refuse(cairn_entity_clear(world, entity), CAIRN_ERROR_ARGUMENT, "not alive");
}

/* ---- Cleanup traits ---- */

static void panic_refuses_the_whole_delete_by_name(void **state) {
    (void)state;
    cairn_entity docked = make_with("DockedTo", CAIRN_ON_DELETE_TARGET, CAIRN_CLEANUP_PANIC);
    cairn_entity station = make(0, "station");
    cairn_entity ship = make_with("ship", docked, make(station, "dock"));
    uint64_t before = fingerprint();
    must_refuse(cairn_entity_delete(world, station), CAIRN_ERROR_STATE, "(OnDeleteTarget, Panic)");
    must_refuse(cairn_entity_delete(world, station), CAIRN_ERROR_STATE, "ship");
    must_refuse(cairn_entity_delete(world, station), CAIRN_ERROR_STATE, "station.dock");
    assert_int_equal(fingerprint(), before);
    must(cairn_entity_reparent(world, ship, station));
    must(cairn_entity_delete(world, station));
}

static void a_cascade_stops_at_what_the_world_needs(void **state) {
    (void)state;
    cairn_entity doom = make_with("Doom", CAIRN_ON_DELETE, CAIRN_CLEANUP_DELETE);
    cairn_member member = {.name = "at", .layout = &point_layout};
    cairn_layout outer = {CAIRN_LAYOUT_SIZES, .path = "Outer", .kind = CAIRN_KIND_STRUCT,
                          .members = &member, .member_count = 1};
    cairn_entity outer_type = 0;
    must(cairn_type_register(world, &outer, &outer_type));
    must(cairn_add(world, point_type, doom));
    must_refuse(cairn_entity_delete(world, doom), CAIRN_ERROR_STATE, "another type uses it");
    must(cairn_add(world, outer_type, doom));
    must(cairn_add(world, CAIRN_TEXT, doom));
    must_refuse(cairn_entity_delete(world, doom), CAIRN_ERROR_ARGUMENT, "built-in");
    must(cairn_remove(world, CAIRN_TEXT, doom));
    must(cairn_entity_delete(world, doom));
    assert_false(cairn_entity_is_alive(world, point_type));
}

static void the_host_deletes_only_what_it_is_given(void **state) {
    (void)state;
    const cairn_host *host = cairn_world_host(world);
    cairn_entity parent = make_with("parent", CAIRN_ON_DELETE, CAIRN_CLEANUP_PANIC);
    cairn_entity child = make(parent, "child");
    must(cairn_add_pair(world, child, CAIRN_ON_DELETE, CAIRN_CLEANUP_DELETE));
    cairn_entity holder = make_with("holder", parent, 0);
    must(cairn_add(world, holder, child));
    must(host->begin(world, NULL));
    must_refuse(host->destroy(world, &parent, 1, NULL), CAIRN_ERROR_STATE, "children");
    host->end(world, false);
    must(host->begin(world, NULL));
    must(host->destroy(world, (cairn_entity[]){child, parent}, 2, NULL));
    host->end(world, true);
    assert_false(cairn_entity_is_alive(world, parent));
    assert_int_equal(cairn_entity_location(world, holder).table,
                     cairn_entity_location(world, make(0, NULL)).table);
}

static void an_action_must_be_one_of_the_three(void **state) {
    (void)state;
    must_refuse(cairn_add_pair(world, point_type, CAIRN_ON_DELETE, CAIRN_INHERIT),
                CAIRN_ERROR_ARGUMENT, "Remove, Delete or Panic");
}

static void a_wildcard_is_never_a_part(void **state) {
    (void)state;
    cairn_entity entity = make(0, NULL);
    const cairn_part parts[] = {
        {CAIRN_WILDCARD, 0}, {CAIRN_WILDCARD, point_type}, {point_type, CAIRN_WILDCARD}};
    for (size_t i = 0; i < CAIRN_COUNT(parts); i++) {
        must_refuse(cairn_add_pair(world, entity, parts[i].component, parts[i].target),
                    CAIRN_ERROR_ARGUMENT, "wildcard");
        must_refuse(cairn_auto_override(world, entity, parts[i]), CAIRN_ERROR_ARGUMENT, "wildcard");
    }
    must_refuse(
        cairn_set_pair(world, entity, point_type, CAIRN_WILDCARD, &(point){0}, sizeof(point)),
        CAIRN_ERROR_ARGUMENT, "wildcard");
}

static void a_long_ring_falls_together(void **state) {
    (void)state;
    cairn_entity needs = make_with("Needs", CAIRN_ON_DELETE_TARGET, CAIRN_CLEANUP_DELETE);
    size_t roots = cairn_entity_children(world, 0, NULL, 0);
    cairn_entity first = make(0, NULL);
    cairn_entity last = first;
    for (size_t i = 0; i < LONG_CHAIN; i++) {
        last = make_with(NULL, needs, last);
    }
    must(cairn_add_pair(world, first, needs, last));
    must(cairn_entity_delete(world, last));
    assert_int_equal(cairn_entity_children(world, 0, NULL, 0), roots);
}

static void an_entity_loses_many_targets_in_one_move(void **state) {
    (void)state;
    spare_calls(true);
    cairn_entity holder = make(0, NULL);
    cairn_entity group = make(0, NULL);
    set_point(holder, 5);
    for (size_t i = 0; i < 300; i++) {
        must(cairn_add_pair(world, holder, label_type, make(group, NULL)));
    }
    size_t requests = heap.requests;
    must(cairn_entity_delete(world, group));
    assert_true(heap.requests - requests < 100);
    assert_false(cairn_has_pair(world, holder, label_type, CAIRN_WILDCARD));
    assert_int_equal(point_of(holder), 5);
    spare_calls(false);
}

/* ---- A model of deletes ---- */

enum {
    SLOTS = 12,
    NONE = SLOTS
};

typedef struct model {
    cairn_entity handles[SLOTS + 1]; /* Zero for a dead entity, and for NONE. */
    size_t parents[SLOTS];
    cairn_entity actions[SLOTS][2]; /* OnDelete, then OnDeleteTarget. */
    bool has[SLOTS][SLOTS][SLOTS + 1];
    bool is_doomed[SLOTS + 1];
    bool is_reported[SLOTS];
    uint64_t random;
} model;

static void give_action(model *m, size_t slot, size_t side) {
    static const cairn_entity actions[] = {CAIRN_CLEANUP_REMOVE, CAIRN_CLEANUP_REMOVE,
                                           CAIRN_CLEANUP_DELETE, CAIRN_CLEANUP_DELETE,
                                           CAIRN_CLEANUP_PANIC};
    m->actions[slot][side] = actions[random_below(&m->random, CAIRN_COUNT(actions))];
    must(cairn_add_pair(world, m->handles[slot], side ? CAIRN_ON_DELETE_TARGET : CAIRN_ON_DELETE,
                        m->actions[slot][side]));
}

static void refill(model *m, size_t slot) {
    size_t parent = random_below(&m->random, SLOTS * 3);
    m->parents[slot] = parent < SLOTS && m->handles[parent] ? parent : NONE;
    m->handles[slot] = make(m->handles[m->parents[slot]], NULL);
    set_label(m->handles[slot], "text");
    if (random_below(&m->random, 3) == 0) {
        must(cairn_add(world, m->handles[slot], CAIRN_DONT_FRAGMENT));
    }
    give_action(m, slot, 0);
    give_action(m, slot, 1);
}

static void add_random_part(model *m) {
    size_t holder = random_below(&m->random, SLOTS);
    size_t first = random_below(&m->random, SLOTS);
    size_t second = random_below(&m->random, 3) ? random_below(&m->random, SLOTS) : NONE;
    must(cairn_add_pair(world, m->handles[holder], m->handles[first], m->handles[second]));
    m->has[holder][first][second] = true;
}

/* Whether a survivor loses a part under that action, or under any if it is zero. */
static bool is_hit(const model *m, size_t holder, cairn_entity action) {
    bool is_hit = false;
    for (size_t first = 0; first < SLOTS; first++) {
        for (size_t second = 0; second <= SLOTS; second++) {
            is_hit |= m->has[holder][first][second] &&
                      ((m->is_doomed[first] && (!action || m->actions[first][0] == action)) ||
                       (m->is_doomed[second] && (!action || m->actions[first][1] == action)));
        }
    }
    return is_hit && !m->is_doomed[holder];
}

/* Returns whether the delete is allowed. */
static bool doom(model *m, size_t victim) {
    memset(m->is_doomed, 0, sizeof m->is_doomed);
    m->is_doomed[victim] = true;
    for (size_t step = 0; step < SLOTS * SLOTS; step++) {
        size_t slot = step % SLOTS;
        m->is_doomed[slot] |=
            m->is_doomed[m->parents[slot]] || is_hit(m, slot, CAIRN_CLEANUP_DELETE);
    }
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (is_hit(m, slot, CAIRN_CLEANUP_PANIC)) {
            return false;
        }
    }
    return true;
}

static cairn_status note_changes(void *context, const cairn_entity *entities, size_t count,
                                 bool values_only) {
    model *m = context;
    for (size_t i = 0; i < count * SLOTS && !values_only; i++) {
        m->is_reported[i % SLOTS] |=
            cairn_entity_index(entities[i / SLOTS]) == cairn_entity_index(m->handles[i % SLOTS]);
    }
    return CAIRN_OK;
}

static void drain(model *m, cairn_watch *watch) {
    memset(m->is_reported, 0, sizeof m->is_reported);
    must(cairn_world_host(world)->changes(world, watch, note_changes, m, NULL));
}

static void follow_delete(model *m) {
    for (size_t holder = 0; holder < SLOTS; holder++) {
        assert_int_equal(cairn_entity_is_alive(world, m->handles[holder]), !m->is_doomed[holder]);
        assert_true(m->is_reported[holder] || !(m->is_doomed[holder] || is_hit(m, holder, 0)));
        for (size_t part = 0; part < SLOTS * (SLOTS + 1); part++) {
            size_t first = part % SLOTS;
            size_t second = part / SLOTS;
            m->has[holder][first][second] &=
                !m->is_doomed[holder] && !m->is_doomed[first] && !m->is_doomed[second];
        }
    }
    for (size_t slot = 0; slot < SLOTS; slot++) {
        m->handles[slot] = m->is_doomed[slot] ? 0 : m->handles[slot];
    }
}

/* It comes after the dead are replaced, so a part left behind would show on the new entities. */
static void compare_parts(const model *m) {
    for (size_t holder = 0; holder < SLOTS; holder++) {
        for (size_t part = 0; part < SLOTS * (SLOTS + 1); part++) {
            size_t first = part % SLOTS;
            size_t second = part / SLOTS;
            assert_int_equal(owns(m->handles[holder], m->handles[first], m->handles[second]),
                             m->has[holder][first][second]);
        }
        assert_string_equal(label_of(m->handles[holder]), "text");
    }
}

static cairn_status delete_despite_failures(cairn_entity victim) {
    uint64_t before = fingerprint();
    cairn_status status = CAIRN_ERROR_MEMORY;
    for (sweep turns = SWEEP_OF(&heap); status == CAIRN_ERROR_MEMORY;) {
        sweep_arm(&turns);
        status = cairn_entity_delete(world, victim);
        (void)sweep_judge(&turns, status == CAIRN_ERROR_MEMORY ? status : CAIRN_OK, NULL);
        assert_true(status == CAIRN_OK || fingerprint() == before);
    }
    return status;
}

static void deletes_agree_with_a_simple_model(void **state) {
    (void)state;
    model m = {.random = 1};
    cairn_watch *watch = NULL;
    must(cairn_world_host(world)->watch(world, &watch, NULL));
    size_t refusals = 0;
    for (size_t round = 0; round < 1000; round++) {
        for (size_t slot = 0; slot < SLOTS; slot++) {
            if (!m.handles[slot]) {
                refill(&m, slot);
            }
        }
        compare_parts(&m);
        for (size_t i = random_below(&m.random, 10); i > 0; i--) {
            add_random_part(&m);
        }
        size_t victim = random_below(&m.random, SLOTS);
        give_action(&m, victim, round % 2);
        drain(&m, watch);
        cairn_status status = round % 16 ? cairn_entity_delete(world, m.handles[victim])
                                         : delete_despite_failures(m.handles[victim]);
        drain(&m, watch);
        if (doom(&m, victim)) {
            must(status);
            follow_delete(&m);
        } else {
            must_refuse(status, CAIRN_ERROR_STATE, "Panic");
            refusals++;
        }
    }
    assert_in_range(refusals, 100, 700);
    cairn_world_host(world)->unwatch(world, watch);
}

/* ---- Acyclic ---- */

enum {
    NODES = 40
};

static void link_at_random(cairn_entity relationship) {
    cairn_entity nodes[NODES];
    must(cairn_entity_new_many(world, 0, NULL, 0, NODES, nodes));
    uint64_t reaches[NODES];
    for (size_t i = 0; i < NODES; i++) {
        reaches[i] = UINT64_C(1) << i;
    }
    uint64_t random = relationship;
    for (size_t round = 0; round < 400; round++) {
        size_t from = random_below(&random, NODES);
        size_t to = random_below(&random, NODES);
        cairn_status status = cairn_add_pair(world, nodes[from], relationship, nodes[to]);
        assert_int_equal(owns(nodes[from], relationship, nodes[to]), status == CAIRN_OK);
        if (reaches[to] >> from & 1) {
            must_refuse(status, CAIRN_ERROR_ARGUMENT, "cycle");
            continue;
        }
        must(status);
        for (size_t i = 0; i < NODES; i++) {
            reaches[i] |= reaches[i] >> from & 1 ? reaches[to] : 0;
        }
    }
}

static void exactly_the_pairs_that_close_a_cycle_are_refused(void **state) {
    (void)state;
    for (size_t round = 0; round < 6; round++) {
        cairn_entity relationship = make_with(NULL, CAIRN_ACYCLIC, 0);
        if (round % 2) {
            must(cairn_add(world, relationship, CAIRN_DONT_FRAGMENT));
        }
        link_at_random(relationship);
    }
}

static void a_cycle_is_found_however_long(void **state) {
    (void)state;
    cairn_entity after = make_with("After", CAIRN_ACYCLIC, 0);
    cairn_entity first = make(0, NULL);
    cairn_entity last = first;
    for (size_t i = 0; i < LONG_CHAIN / 2; i++) {
        cairn_entity next = make(0, NULL);
        cairn_entity follower = make_with(NULL, after, next);
        must(cairn_add_pair(world, next, after, last));
        last = follower;
    }
    must_refuse(cairn_add_pair(world, first, after, last), CAIRN_ERROR_ARGUMENT, "cycle");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(clearing_takes_every_part_and_nothing_else),
        world_test(panic_refuses_the_whole_delete_by_name),
        world_test(a_cascade_stops_at_what_the_world_needs),
        world_test(the_host_deletes_only_what_it_is_given),
        world_test(an_action_must_be_one_of_the_three),
        world_test(a_wildcard_is_never_a_part),
        world_test(a_long_ring_falls_together),
        world_test(an_entity_loses_many_targets_in_one_move),
        world_test(deletes_agree_with_a_simple_model),
        world_test(exactly_the_pairs_that_close_a_cycle_are_refused),
        world_test(a_cycle_is_found_however_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
