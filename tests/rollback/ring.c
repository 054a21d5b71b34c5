/* What a ring keeps, refuses and costs. */
#include "peer.h"
#include "support/sweep.h"

#include <string.h>

static cairn_status try_rewind(test_peer *peer, uint64_t frame) {
    return cairn_rollback_rewind(peer->ring, frame, &peer->error);
}

static bool is_alive(const test_peer *peer, cairn_entity entity) {
    return cairn_entity_is_alive(peer->world, entity);
}

static cairn_entity spawn_at(test_peer *peer, cairn_entity parent, int32_t x) {
    cairn_entity entity = peer_spawn(peer, NULL, parent, false);
    peer_set(peer, entity, peer->position, x);
    return entity;
}

static void move_all(const test_peer *peer) {
    CAIRN_EACH(it, cairn_query_iterate(peer->queries[1])) {
        point *points = cairn_field_mutable(&it, 0, sizeof *points);
        for (size_t i = 0; i < it.count; i++) {
            points[i].x++;
        }
    }
}

/* ---- Frames ---- */

static void the_ring_keeps_its_newest_frames(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, &CAIRN_DESC(cairn_rollback_desc, .capacity = 3));
    assert_refused(try_rewind(&peer, 0), &peer.error, CAIRN_ERROR_NOT_FOUND, "no checkpoint yet");
    cairn_entity entity = spawn_at(&peer, 0, 0);
    for (uint64_t frame = 10; frame <= 50; frame += 10) {
        move_all(&peer);
        peer_checkpoint(&peer, frame);
    }
    move_all(&peer);
    peer_checkpoint(&peer, 50);
    assert_refused(try_rewind(&peer, 20), &peer.error, CAIRN_ERROR_NOT_FOUND,
                   "the oldest is 30 and the newest 50");
    assert_refused(cairn_rollback_checkpoint(peer.ring, 45, &peer.error), &peer.error,
                   CAIRN_ERROR_ARGUMENT, "rewind first");
    assert_false(cairn_rollback_has(peer.ring, 45));
    move_all(&peer);
    peer_rewind(&peer, 50);
    assert_int_equal(peer_get(&peer, entity, peer.position), 6);
    peer_rewind(&peer, 30);
    assert_int_equal(peer_get(&peer, entity, peer.position), 3);
    assert_false(cairn_rollback_has(peer.ring, 40));
    peer_stop(&peer);
}

static void misuse_is_refused(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    cairn_error *error = &peer.error;
    cairn_rollback *other = NULL;
    assert_refused(cairn_rollback_new(peer.host, NULL, &other, error), error, CAIRN_ERROR_STATE,
                   "already");
    cairn_rollback_desc huge = CAIRN_DESC(cairn_rollback_desc, .capacity = SIZE_MAX);
    assert_refused(cairn_rollback_new(peer.host, &huge, &other, error), error, CAIRN_ERROR_LIMIT,
                   "at most");
    cairn_host plain = *peer.host;
    plain.rewinding = NULL;
    assert_refused(cairn_rollback_new(&plain, NULL, &other, error), error, CAIRN_ERROR_ARGUMENT,
                   "lacks a function");
    spawn_at(&peer, 0, 1);
    peer_checkpoint(&peer, 0);
    CAIRN_EACH(it, cairn_query_iterate(peer.queries[1])) {
        assert_refused(try_rewind(&peer, 0), error, CAIRN_ERROR_STATE, "loop is open");
    }
    peer_rewind(&peer, 0);
    peer_stop(&peer);
}

static void the_handles_of_lost_frames_stay_dead_after_the_ring(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    peer_checkpoint(&peer, 0);
    must(&peer, cairn_entity_delete(peer.world, spawn_at(&peer, 0, 1)));
    cairn_entity lost = spawn_at(&peer, 0, 2);
    peer_rewind(&peer, 0);
    must(&peer, cairn_entity_delete(peer.world, spawn_at(&peer, 0, 1)));
    cairn_rollback_free(peer.ring);
    peer.ring = NULL;
    assert_int_equal(cairn_entity_index(spawn_at(&peer, 0, 3)), cairn_entity_index(lost));
    assert_false(is_alive(&peer, lost));
    peer_stop(&peer);
}

static void a_chosen_handle_can_be_chosen_again(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    peer_checkpoint(&peer, 0);
    for (int round = 0; round < 2; round++) {
        must(&peer,
             cairn_entity_new(peer.world, &CAIRN_DESC(cairn_entity_desc, .handle = 42), NULL));
        peer_rewind(&peer, 0);
        assert_false(is_alive(&peer, 42));
    }
    peer_stop(&peer);
}

static void exchanged_ids_and_names_come_back(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    cairn_entity a = peer_spawn(&peer, "a", 0, false);
    cairn_entity b = peer_spawn(&peer, "b", a, false);
    peer_checkpoint(&peer, 0);
    test_state before = peer_state(&peer);
    cairn_entity_info infos[] = {{.id = {{9}}, .name = "c"},
                                 {.id = cairn_entity_id(peer.world, a), .name = "a"},
                                 {.id = cairn_entity_id(peer.world, b), .name = "b", .parent = b}};
    assert_ok(peer.host->begin(peer.world, &peer.error), &peer.error);
    for (size_t i = 0; i < 3; i++) {
        assert_ok(peer.host->place(peer.world, i == 1 ? b : a, &infos[i], &peer.error),
                  &peer.error);
    }
    peer.host->end(peer.world, true);
    peer_rewind(&peer, 0);
    assert_same(peer_state(&peer), before);
    peer_stop(&peer);
}

/* ---- Types ---- */

static cairn_entity register_counter(test_peer *peer, const cairn_hooks *hooks,
                                     cairn_sync_mode sync) {
    cairn_member member = {.name = "numbers", .kind = CAIRN_KIND_I32, .count = 2};
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .path = "Counter", .kind = CAIRN_KIND_STRUCT,
                           .members = &member, .member_count = 1, .hooks = hooks,
                           .sync = sync};
    cairn_entity type = 0;
    must(peer, cairn_type_register(peer->world, &layout, &type));
    return type;
}

static void a_type_from_a_lost_frame_stays_without_its_singleton(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    peer_checkpoint(&peer, 0);
    test_state before = peer_state(&peer);
    cairn_entity type = register_counter(&peer, NULL, CAIRN_SYNC_SYNCED);
    peer_set(&peer, type, type, 4);
    peer_checkpoint(&peer, 1);
    peer_rewind(&peer, 0);
    assert_non_null(cairn_type_layout(peer.world, type));
    assert_false(cairn_has(peer.world, type, type));
    assert_same(peer_state(&peer), before);
    peer_stop(&peer);
}

static void deleting_a_type_ends_the_earlier_checkpoints(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    peer_set_label(&peer, spawn_at(&peer, 0, 1), "kept", 3);
    peer_checkpoint(&peer, 0);
    cairn_cid root;
    assert_ok(cairn_rollback_root(peer.ring, 0, NULL, &root, &peer.error), &peer.error);
    must(&peer, cairn_entity_delete(peer.world, peer.label));
    assert_refused(try_rewind(&peer, 0), &peer.error, CAIRN_ERROR_STATE, "changed or deleted");
    peer_checkpoint(&peer, 1);
    assert_false(cairn_rollback_has(peer.ring, 0));
    assert_ok(cairn_rollback_root(peer.ring, 1, NULL, &root, &peer.error), &peer.error);
    test_state now = peer_state(&peer);
    assert_memory_equal(&root, &now.root, sizeof root);
    peer_stop(&peer);
}

static void destroy_nothing(void *context, void *value) {
    (void)context;
    (void)value;
}

static void a_value_that_cannot_be_copied_must_be_ephemeral(void **state) {
    (void)state;
    const cairn_hooks hooks = CAIRN_DESC(cairn_hooks, .destroy = destroy_nothing);
    for (int is_ephemeral = 0; is_ephemeral < 2; is_ephemeral++) {
        test_peer peer;
        peer_start(&peer, 7, NULL);
        cairn_entity type = register_counter(
            &peer, &hooks, is_ephemeral ? CAIRN_SYNC_EPHEMERAL : CAIRN_SYNC_SYNCED);
        cairn_entity entity = peer_spawn(&peer, "holder", 0, false);
        point *value = cairn_ensure(peer.world, entity, type);
        if (is_ephemeral) {
            peer_checkpoint(&peer, 0);
            value->x = 3;
            peer_rewind(&peer, 0);
            assert_int_equal(peer_get(&peer, entity, type), 3);
        } else {
            assert_refused(cairn_rollback_checkpoint(peer.ring, 0, &peer.error), &peer.error,
                           CAIRN_ERROR_LAYOUT, "entity holder, component Counter");
        }
        peer_stop(&peer);
    }
}

/* ---- Selections and local entities ---- */

static void a_rewind_leaves_what_is_outside_a_tag(void **state) {
    (void)state;
    test_peer peer;
    peer_start_world(&peer, 7);
    cairn_selection selection = CAIRN_DESC(cairn_selection, .tag = peer.apart_tag);
    assert_ok(cairn_rollback_new(peer.host,
                                 &CAIRN_DESC(cairn_rollback_desc, .selection = &selection),
                                 &peer.ring, &peer.error),
              &peer.error);
    cairn_entity entities[8]; /* In one table. The even ones are selected. */
    for (int32_t i = 0; i < 8; i++) {
        entities[i] = spawn_at(&peer, 0, i);
        must(&peer, i % 2 ? CAIRN_OK : cairn_add(peer.world, entities[i], peer.apart_tag));
    }
    peer_checkpoint(&peer, 0);
    move_all(&peer);
    must(&peer, cairn_entity_delete(peer.world, entities[0]));
    must(&peer, cairn_entity_delete(peer.world, entities[1]));
    must(&peer, cairn_remove(peer.world, entities[2], peer.apart_tag));
    must(&peer, cairn_add(peer.world, entities[3], peer.apart_tag));
    peer_checkpoint(&peer, 1);
    peer_rewind(&peer, 0);

    assert_false(is_alive(&peer, entities[1]));
    assert_false(cairn_has(peer.world, entities[3], peer.apart_tag));
    assert_int_equal(peer_get(&peer, entities[3], peer.position), 3);
    assert_int_equal(peer_get(&peer, entities[5], peer.position), 6);
    for (size_t i = 0; i < 8; i += 2) {
        assert_true(cairn_has(peer.world, entities[i], peer.apart_tag));
        assert_int_equal(peer_get(&peer, entities[i], peer.position), i);
        assert_true(i == 0 || cairn_entity_location(peer.world, entities[i - 2]).row <
                                  cairn_entity_location(peer.world, entities[i]).row);
    }
    peer_checkpoint(&peer, 1);
    peer_spawn(&peer, "stray", 0, false);
    assert_refused(try_rewind(&peer, 1), &peer.error, CAIRN_ERROR_STATE, "entity stray");
    peer_stop(&peer);
}

static void a_rewind_follows_entities_across_the_roots(void **state) {
    (void)state;
    const char *const roots[] = {"arena"};
    cairn_selection selection = CAIRN_DESC(cairn_selection, .roots = roots, .root_count = 1);
    test_peer peer;
    peer_start(&peer, 7, &CAIRN_DESC(cairn_rollback_desc, .selection = &selection));
    cairn_entity arena = peer_spawn(&peer, "arena", 0, false);
    cairn_entity leaver = spawn_at(&peer, arena, 1);
    cairn_entity below = spawn_at(&peer, leaver, 2);
    cairn_entity comer = spawn_at(&peer, 0, 3);
    cairn_entity bystander = spawn_at(&peer, 0, 4);
    cairn_cid roots_seen[2];
    assert_ok(cairn_root(peer.host, &selection, NULL, &roots_seen[0], &peer.error), &peer.error);
    peer_checkpoint(&peer, 0);
    must(&peer, cairn_entity_reparent(peer.world, leaver, 0));
    must(&peer, cairn_entity_reparent(peer.world, comer, arena));
    move_all(&peer);
    peer_checkpoint(&peer, 1);
    peer_rewind(&peer, 0);
    assert_ok(cairn_root(peer.host, &selection, NULL, &roots_seen[1], &peer.error), &peer.error);
    assert_memory_equal(&roots_seen[0], &roots_seen[1], sizeof(cairn_cid));
    assert_int_equal(peer_get(&peer, below, peer.position), 2);
    assert_int_equal(peer_get(&peer, comer, peer.position), 3);
    assert_int_equal(peer_get(&peer, bystander, peer.position), 5);
    peer_stop(&peer);
}

static void a_local_entity_never_takes_a_shared_index(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    cairn_entity shared = spawn_at(&peer, 0, 1);
    peer_checkpoint(&peer, 0);
    must(&peer, cairn_entity_delete(peer.world, shared));
    cairn_entity local = peer_spawn(&peer, NULL, 0, true);
    cairn_entity trail = peer_spawn(&peer, NULL, spawn_at(&peer, 0, 2), true);
    peer_rewind(&peer, 0);
    assert_true(is_alive(&peer, shared) && is_alive(&peer, local));
    assert_false(is_alive(&peer, trail));
    peer_stop(&peer);
}

static void being_local_lasts_and_is_handed_down(void **state) {
    (void)state;
    test_peer peer;
    peer_start_world(&peer, 7);
    const cairn_error *error = cairn_world_error(peer.world);
    test_state before = peer_state(&peer);
    cairn_entity local = peer_spawn(&peer, "camera", 0, true);
    must(&peer, cairn_add_pair(peer.world, local, CAIRN_IS_A, peer.prefab));
    must(&peer, cairn_entity_clear(peer.world, local));
    assert_true(cairn_has(peer.world, local, CAIRN_LOCAL));
    assert_true(cairn_has(peer.world, cairn_lookup(peer.world, "camera.turret"), CAIRN_LOCAL));
    assert_true(cairn_has(peer.world, peer_spawn(&peer, NULL, local, false), CAIRN_LOCAL));
    assert_same(peer_state(&peer), before);
    assert_refused(cairn_remove(peer.world, local, CAIRN_LOCAL), error, CAIRN_ERROR_ARGUMENT,
                   "when it is made");
    assert_refused(cairn_add(peer.world, peer.red, CAIRN_LOCAL), error, CAIRN_ERROR_ARGUMENT,
                   "when it is made");
    peer_stop(&peer);
}

/* ---- Streaming ---- */

static const char *const level_names[] = {"east", "west"};

static cairn_selection level(size_t number) {
    return CAIRN_DESC(cairn_selection, .roots = &level_names[number], .root_count = 1);
}

static void save_level(test_peer *peer, size_t number, cairn_buffer *file) {
    cairn_selection selection = level(number);
    assert_ok(cairn_save(peer->host, &CAIRN_DESC(cairn_save_desc, .selection = &selection), file,
                         NULL, &peer->error),
              &peer->error);
}

static void unload_level(test_peer *peer, size_t number) {
    cairn_selection selection = level(number);
    assert_ok(cairn_unload(peer->host, &selection, &peer->error), &peer->error);
}

static void load(test_peer *peer, const cairn_buffer *file, const cairn_restore_desc *desc) {
    cairn_snapshot *snapshot = NULL;
    assert_ok(
        cairn_snapshot_open((cairn_bytes){file->data, file->size}, NULL, &snapshot, &peer->error),
        &peer->error);
    assert_ok(cairn_restore(peer->host, snapshot, desc, &peer->error), &peer->error);
    cairn_snapshot_free(snapshot);
}

static void a_rewind_undoes_unloading_and_loading(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    cairn_entity east = peer_spawn(&peer, "east", 0, false);
    cairn_entity gate = peer_spawn(&peer, "gate", peer_spawn(&peer, "west", 0, false), false);
    must(&peer, cairn_add_pair(peer.world, east, peer.likes, gate));
    cairn_buffer file = {0};
    save_level(&peer, 0, &file);
    test_state both_loaded = peer_state(&peer);
    peer_checkpoint(&peer, 0);
    unload_level(&peer, 1);
    test_state one_loaded = peer_state(&peer);
    peer_checkpoint(&peer, 1);

    unload_level(&peer, 0);
    assert_false(is_alive(&peer, gate));
    peer_rewind(&peer, 1);
    assert_true(cairn_has_pair(peer.world, east, peer.likes, gate));
    assert_same(peer_state(&peer), one_loaded);

    /* This leaves a new placeholder with the gate's id. */
    unload_level(&peer, 0);
    load(&peer, &file, NULL);
    peer_rewind(&peer, 0);
    assert_same(peer_state(&peer), both_loaded);
    cairn_buffer_free(&file);
    peer_stop(&peer);
}

static void an_unloaded_newcomer_gives_its_id_back(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    cairn_entity east = peer_spawn(&peer, "east", 0, false);
    peer_checkpoint(&peer, 0);
    cairn_entity west = peer_spawn(&peer, "west", 0, false);
    cairn_id id = cairn_entity_id(peer.world, west);
    must(&peer, cairn_add_pair(peer.world, east, peer.likes, west));
    unload_level(&peer, 1);
    assert_true(is_alive(&peer, west));
    peer_rewind(&peer, 0);
    assert_false(is_alive(&peer, west));
    cairn_id again = cairn_entity_id(peer.world, peer_spawn(&peer, "west", 0, false));
    assert_memory_equal(&again, &id, sizeof id);
    peer_stop(&peer);
}

static void a_copy_under_a_local_parent_is_local(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    cairn_entity gate = peer_spawn(&peer, "gate", peer_spawn(&peer, "east", 0, false), false);
    peer_set(&peer, gate, peer.position, 4);
    cairn_buffer file = {0};
    save_level(&peer, 0, &file);
    test_state before = peer_state(&peer);
    peer_checkpoint(&peer, 0);
    cairn_entity menu = peer_spawn(&peer, "menu", 0, true);
    load(&peer, &file,
         &CAIRN_DESC(cairn_restore_desc, .mode = CAIRN_RESTORE_FRESH_IDS, .parent = menu));
    assert_same(peer_state(&peer), before);
    peer_rewind(&peer, 0);
    cairn_entity copy = cairn_lookup(peer.world, "menu.east.gate");
    assert_true(cairn_has(peer.world, copy, CAIRN_LOCAL));
    assert_int_equal(peer_get(&peer, copy, peer.position), 4);
    cairn_buffer_free(&file);
    peer_stop(&peer);
}

/* ---- Observers, refs and pins ---- */

static void count_event(void *context, cairn_world *world, const cairn_event *event) {
    (void)world;
    int32_t *sums = context;
    sums[event->kind] += ((const point *)event->value)->x;
}

static void observers_hear_of_a_rewind_only_if_asked(void **state) {
    (void)state;
    for (int is_observed = 0; is_observed < 2; is_observed++) {
        test_peer peer;
        peer_start(&peer, 7, &CAIRN_DESC(cairn_rollback_desc, .is_observed = is_observed));
        cairn_entity deleted = spawn_at(&peer, 0, 1);
        cairn_entity changed = spawn_at(&peer, 0, 10);
        spawn_at(&peer, 0, 100);
        peer_checkpoint(&peer, 0);
        must(&peer, cairn_entity_delete(peer.world, deleted));
        peer_set(&peer, changed, peer.position, 0);
        spawn_at(&peer, 0, 1000);
        int32_t sums[CAIRN_EVENT_REMOVE + 1] = {0};
        cairn_observer_desc desc = CAIRN_DESC(cairn_observer_desc, .part = {peer.position, 0},
                                              .callback = count_event, .context = sums);
        must(&peer, cairn_observe(peer.world, &desc, NULL));
        peer_rewind(&peer, 0);
        assert_int_equal(sums[CAIRN_EVENT_ADD], is_observed ? 1 : 0);
        assert_int_equal(sums[CAIRN_EVENT_REMOVE], is_observed ? 1000 : 0);
        peer_set(&peer, changed, peer.position, 10000);
        assert_int_equal(sums[CAIRN_EVENT_SET], is_observed ? 10011 : 10000);
        peer_stop(&peer);
    }
}

static void refs_and_pins_follow_the_rows(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    must(&peer, cairn_debugger_start(peer.world, NULL));
    cairn_entity entities[3];
    for (int32_t i = 0; i < 3; i++) {
        entities[i] = spawn_at(&peer, 0, i);
    }
    peer_checkpoint(&peer, 0);
    must(&peer, cairn_add(peer.world, entities[0], peer.red));
    must(&peer, cairn_remove(peer.world, entities[0], peer.red));
    cairn_ref refs[3];
    cairn_pin *pins[3];
    for (size_t i = 0; i < 3; i++) {
        refs[i] = cairn_ref_to(entities[i], peer.position);
        must(&peer, cairn_pin_new(peer.world, cairn_ref_get(peer.world, &refs[i]), &pins[i]));
    }
    peer_rewind(&peer, 0);
    for (size_t i = 0; i < 3; i++) {
        cairn_pin_report report;
        (void)cairn_pin_check(pins[i], &report);
        assert_int_equal(report.state, i == 1 ? CAIRN_PIN_GOOD : CAIRN_PIN_REARRANGED);
        assert_int_equal(((const point *)cairn_ref_get(peer.world, &refs[i]))->x, i);
    }
    peer_stop(&peer);
}

/* ---- Another ECS ---- */

static void a_host_that_cannot_order_still_gets_its_content_back(void **state) {
    (void)state;
    test_peer peer;
    peer_start_world(&peer, 7);
    cairn_host host = *peer.host;
    cairn_rewinding rewinding = *host.rewinding;
    rewinding.arrange = NULL;
    rewinding.is_shared = NULL;
    host.rewinding = &rewinding;
    assert_ok(cairn_rollback_new(&host, NULL, &peer.ring, &peer.error), &peer.error);
    for (uint64_t frame = 0; frame < 20; frame++) {
        peer_simulate(&peer, frame, 20, false);
        peer_checkpoint(&peer, frame);
        test_state before = peer_state(&peer);
        peer_simulate(&peer, ~frame, 20, false);
        peer_rewind(&peer, frame);
        test_state after = peer_state(&peer);
        assert_memory_equal(&before.root, &after.root, sizeof before.root);
    }
    peer_stop(&peer);
}

/* ---- Memory ---- */

static void a_warm_ring_allocates_nothing(void **state) {
    (void)state;
    enum {
        COUNT = 3000,
        WARM_UP = 12
    };
    static cairn_entity entities[COUNT];
    test_peer peer;
    peer_start(&peer, 7, &CAIRN_DESC(cairn_rollback_desc, .capacity = 4));
    for (int32_t i = 0; i < COUNT; i++) {
        entities[i] = spawn_at(&peer, 0, i);
    }
    cairn_entity owner = spawn_at(&peer, 0, 0);
    size_t requests = 0;
    for (uint64_t frame = 0; frame < 3 * (uint64_t)WARM_UP; frame++) {
        requests = frame == WARM_UP ? 0 : requests;
        peer_set_label(&peer, owner, frame % 2 ? "odd" : "two", 3);
        peer_set(&peer, owner, peer.sparse, (int32_t)frame);
        size_t before = peer.heap.requests;
        for (int is_wrong = 1; is_wrong >= 0; is_wrong--) {
            peer_checkpoint(&peer, frame);
            move_all(&peer);
            label *text = cairn_get_mutable(peer.world, owner, peer.label);
            text->text[0] = 'X';
            text->numbers.count--;
            ((point *)cairn_get_mutable(peer.world, owner, peer.sparse))->x++;
            must(&peer, cairn_entity_delete(peer.world, entities[(frame * 80) + (size_t)is_wrong]));
            cairn_entity newcomer = spawn_at(&peer, 0, 0);
            if (is_wrong) {
                must(&peer, cairn_add(peer.world, newcomer, peer.label));
                peer_rewind(&peer, frame);
            }
        }
        requests += peer.heap.requests - before;
    }
    assert_int_equal(requests, 0);
    peer_stop(&peer);
}

/* Counts the entities that the ring looks at. */
static const cairn_host *real_host;
static size_t described_count;

static void count_described(void *world, const cairn_entity *entities, size_t count,
                            cairn_entity_info *infos) {
    described_count += count;
    real_host->describe(world, entities, count, infos);
}

static void the_work_of_a_frame_follows_its_changes(void **state) {
    (void)state;
    test_peer peer;
    peer_start_world(&peer, 7);
    real_host = peer.host;
    cairn_host host = *peer.host;
    host.describe = count_described;
    assert_ok(cairn_rollback_new(&host, NULL, &peer.ring, &peer.error), &peer.error);
    static cairn_entity level[20000];
    must(&peer,
         cairn_entity_new_many(peer.world, 0, &(cairn_part){peer.position, 0}, 1, 20000, level));
    peer_checkpoint(&peer, 0);
    test_state before = {0};
    assert_ok(cairn_root(peer.host, NULL, NULL, &before.root, &peer.error), &peer.error);
    described_count = 0;
    must(&peer, cairn_entity_delete(peer.world, level[77]));
    peer_set(&peer, level[9000], peer.position, 5);
    peer_checkpoint(&peer, 1);
    peer_rewind(&peer, 0);
    assert_in_range(described_count, 1, 100);
    assert_int_equal(cairn_entity_location(peer.world, level[77]).row, 77);
    cairn_cid root;
    assert_ok(cairn_root(peer.host, NULL, NULL, &root, &peer.error), &peer.error);
    assert_memory_equal(&root, &before.root, sizeof root);
    peer_stop(&peer);
}

/* Refuses the first request of a call, then the second, and so on until it succeeds. */
static void sweep_ring(test_peer *peer, uint64_t frame,
                       cairn_status (*call)(cairn_rollback *ring, uint64_t frame,
                                            cairn_error *error)) {
    test_state before = peer_state(peer);
    for (sweep turns = SWEEP_OF(&peer->heap);
         !sweep_try(&turns, call(peer->ring, frame, &peer->error), &peer->error);) {
        test_state after = peer_state(peer);
        assert_memory_equal(&after.root, &before.root, sizeof after.root);
    }
}

static void a_lack_of_memory_changes_nothing(void **state) {
    (void)state;
    test_peer peer;
    peer_start(&peer, 7, NULL);
    for (uint64_t frame = 0; frame < 4; frame++) {
        peer_simulate(&peer, frame, 40, false);
        sweep_ring(&peer, frame, cairn_rollback_checkpoint);
        test_state expected = peer_state(&peer);
        peer_simulate(&peer, frame + 100, 25, false);
        sweep_ring(&peer, frame + 1, cairn_rollback_checkpoint);
        peer_simulate(&peer, frame + 200, 25, false);
        sweep_ring(&peer, frame, cairn_rollback_rewind);
        assert_same(peer_state(&peer), expected);
    }
    cairn_rollback_free(peer.ring);
    for (sweep turns = SWEEP_OF(&peer.heap); !sweep_try(
             &turns, cairn_rollback_new(peer.host, NULL, &peer.ring, &peer.error), &peer.error);) {
        assert_null(peer.ring);
    }
    peer_stop(&peer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ring_keeps_its_newest_frames),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(the_handles_of_lost_frames_stay_dead_after_the_ring),
        cmocka_unit_test(a_chosen_handle_can_be_chosen_again),
        cmocka_unit_test(exchanged_ids_and_names_come_back),
        cmocka_unit_test(a_type_from_a_lost_frame_stays_without_its_singleton),
        cmocka_unit_test(deleting_a_type_ends_the_earlier_checkpoints),
        cmocka_unit_test(a_value_that_cannot_be_copied_must_be_ephemeral),
        cmocka_unit_test(a_rewind_leaves_what_is_outside_a_tag),
        cmocka_unit_test(a_rewind_follows_entities_across_the_roots),
        cmocka_unit_test(a_local_entity_never_takes_a_shared_index),
        cmocka_unit_test(being_local_lasts_and_is_handed_down),
        cmocka_unit_test(a_rewind_undoes_unloading_and_loading),
        cmocka_unit_test(an_unloaded_newcomer_gives_its_id_back),
        cmocka_unit_test(a_copy_under_a_local_parent_is_local),
        cmocka_unit_test(observers_hear_of_a_rewind_only_if_asked),
        cmocka_unit_test(refs_and_pins_follow_the_rows),
        cmocka_unit_test(a_host_that_cannot_order_still_gets_its_content_back),
        cmocka_unit_test(a_warm_ring_allocates_nothing),
        cmocka_unit_test(the_work_of_a_frame_follows_its_changes),
        cmocka_unit_test(a_lack_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
