/* Every kind of value in every storage, against a model, with observers and watches looking on. */
#include "ecs/fixture.h"
#include "support/sweep.h"

#include "base/error.h"
#include "cairn/script.h"
#include "cairn/snapshot.h"
#include "ecs/poison.h"

#include <stdalign.h>

/* ---- Types whose hooks count and check ---- */

typedef struct token {
    int32_t number;
    const struct token *self; /* Where the hooks have put it. */
} token;

static int64_t living_tokens;

static void construct_token(void *context, void *value) {
    (void)context;
    ((token *)value)->self = value;
    living_tokens++;
}

static void destroy_token(void *context, void *value) {
    (void)context;
    assert_ptr_equal(((token *)value)->self, value);
    ((token *)value)->self = NULL;
    living_tokens--;
}

static bool copy_token(void *context, void *to, const void *from) {
    (void)context;
    *(token *)to = (token){((const token *)from)->number, to};
    living_tokens++;
    return true;
}

static void move_token(void *context, void *to, void *from) {
    (void)context;
    assert_ptr_equal(((token *)from)->self, from);
    *(token *)to = (token){((token *)from)->number, to};
    ((token *)from)->self = NULL;
}

enum {
    PLAIN,
    HOOKED,
    UNCOPYABLE,
    TAG,
    SHAPES
};

enum {
    DENSE,
    SPARSE,
    SIDE,
    STORAGES
};

enum {
    KINDS = SHAPES * STORAGES,
    PARTS = 2 * KINDS, /* Each kind alone, then as a pair. */
    SLOTS = 10
};

static const cairn_entity trait_of[] = {0, CAIRN_SPARSE, CAIRN_DONT_FRAGMENT};
static cairn_part parts[PARTS];
static const cairn_host *host;

static size_t shape_of(size_t part) {
    return part % SHAPES;
}

static cairn_layout layout_of(size_t shape, const char *path) {
    static const cairn_member members[] = {{.name = "number", .kind = CAIRN_KIND_I32}};
    static const cairn_hooks hooks[] = {
        {.construct = construct_token,
         .destroy = destroy_token,
         .copy = copy_token,
         .move = move_token},
        {.construct = construct_token, .destroy = destroy_token, .move = move_token}};
    return (cairn_layout){
        CAIRN_LAYOUT_SIZES,          .path = path,
        .kind = CAIRN_KIND_STRUCT,   .size = sizeof(token),
        .alignment = alignof(token), .members = members,
        .member_count = 1,           .hooks = shape == PLAIN ? NULL : &hooks[shape - HOOKED]};
}

static cairn_entity make_kind(size_t shape, size_t storage) {
    char path[] = {'K', (char)('0' + shape), (char)('0' + storage), 0};
    cairn_entity kind = 0;
    if (shape == TAG) {
        kind = make(0, path);
    } else {
        cairn_layout layout = layout_of(shape, path);
        must(cairn_type_register(world, &layout, &kind));
    }
    must(storage == DENSE ? CAIRN_OK : cairn_add(world, kind, trait_of[storage]));
    return kind;
}

static int open_with_kinds(void **state) {
    open_world(state);
    living_tokens = 0;
    host = cairn_world_host(world);
    cairn_entity target = make(0, "target");
    for (size_t i = 0; i < KINDS; i++) {
        parts[i] = (cairn_part){make_kind(shape_of(i), i / SHAPES), 0};
        parts[KINDS + i] = (cairn_part){parts[i].component, target};
    }
    return 0;
}

static int close_with_kinds(void **state) {
    close_world(state);
    assert_int_equal(living_tokens, 0);
    return 0;
}

#define kinds_test(test) cmocka_unit_test_setup_teardown(test, open_with_kinds, close_with_kinds)

static cairn_entity kind(size_t shape, size_t storage) {
    return parts[(storage * SHAPES) + shape].component;
}

static cairn_column column_of(size_t part) {
    return (cairn_column){.part = parts[part],
                          .type = shape_of(part) == TAG ? 0 : parts[part].component};
}

/* ---- The model ---- */

typedef struct holding {
    bool has;
    int32_t number;
    const token *address; /* Once seen, for a value that must keep it. */
} holding;

typedef struct model {
    cairn_entity handles[SLOTS];
    bool alive[SLOTS];
    holding holdings[SLOTS][PARTS];
    size_t storages[KINDS];
} model;

typedef struct trial {
    uint64_t random;
    model now;
    bool in_transaction;
    /* What the observers have been told: how many of each part there are. */
    int64_t heard[PARTS];
    int32_t departed[PARTS]; /* The number of the last value of each part that was removed. */
} trial;

static void hear(void *context, cairn_world *heard_in, const cairn_event *event) {
    trial *t = context;
    assert_ptr_equal(heard_in, world);
    assert_false(t->in_transaction);
    for (size_t i = 0; i < PARTS; i++) {
        if (memcmp(&parts[i], &event->part, sizeof *parts) != 0) {
            continue;
        }
        t->heard[i] += (event->kind == CAIRN_EVENT_ADD) - (event->kind == CAIRN_EVENT_REMOVE);
        const token *value = event->value;
        if (event->kind != CAIRN_EVENT_ADD && shape_of(i) != TAG) {
            assert_true(value && (shape_of(i) == PLAIN || value->self == value));
            t->departed[i] = event->kind == CAIRN_EVENT_REMOVE ? value->number : t->departed[i];
        }
    }
}

static cairn_status fill(void *number, const cairn_batch *batch) {
    for (size_t i = 0; i < batch->column_count; i++) {
        for (size_t row = 0; batch->columns[i].type && row < batch->count; row++) {
            ((token *)cairn_column_value(&batch->columns[i], row))->number = *(int32_t *)number;
        }
    }
    return CAIRN_OK;
}

static void give(model *m, size_t slot, size_t part, int32_t number) {
    m->holdings[slot][part].has = true;
    m->holdings[slot][part].number = shape_of(part) == TAG ? 0 : number;
}

static cairn_status change_through_host(trial *t, model *m, size_t slot, size_t part) {
    size_t other = random_below(&t->random, PARTS);
    int32_t number = (int32_t)random_below(&t->random, 1000);
    cairn_column columns[] = {column_of(part), column_of(other)};
    size_t *storage = &m->storages[part % KINDS];
    switch (number % 8) {
    case 0:
        m->alive[slot] = false;
        memset(m->holdings[slot], 0, sizeof m->holdings[slot]);
        return host->destroy(world, &m->handles[slot], 1, NULL);
    case 1:
        columns[0] = (cairn_column){.part = {CAIRN_SPARSE, 0}};
        columns[1] = (cairn_column){.part = {CAIRN_DONT_FRAGMENT, 0}};
        CAIRN_TRY(host->remove(world, &parts[part].component, 1, columns, 2, NULL));
        *storage = other % STORAGES;
        return *storage == DENSE ? CAIRN_OK
                                 : host->write(world, &parts[part].component, 1,
                                               &columns[*storage - SPARSE], 1, NULL, NULL, NULL);
    case 2:
    case 3:
        m->holdings[slot][part] = m->holdings[slot][other] = (holding){0};
        return host->remove(world, &m->handles[slot], 1, columns, 2, NULL);
    default:
        give(m, slot, part, number);
        give(m, slot, other, number);
        return host->write(world, &m->handles[slot], 1, columns, 2, fill, &number, NULL);
    }
}

static cairn_status write_in_place(trial *t, model *m, size_t slot, size_t part, int32_t number) {
    if (shape_of(part) == TAG || (shape_of(part) == UNCOPYABLE && t->in_transaction)) {
        return CAIRN_OK;
    }
    token *value =
        cairn_ensure_pair(world, m->handles[slot], parts[part].component, parts[part].target);
    if (!value) {
        return cairn_world_error(world)->status;
    }
    value->number = number;
    give(m, slot, part, number);
    return CAIRN_OK;
}

/* Makes one call, and changes `m` to what the world is if that succeeds. */
static cairn_status change(trial *t, model *m) {
    size_t slot = random_below(&t->random, SLOTS);
    size_t part = random_below(&t->random, PARTS);
    int32_t number = (int32_t)random_below(&t->random, 1000);
    cairn_entity entity = m->handles[slot];
    cairn_part p = parts[part];
    holding *held = &m->holdings[slot][part];
    if (!m->alive[slot]) {
        m->alive[slot] = true;
        return cairn_entity_new(world, NULL, &m->handles[slot]);
    }
    size_t choice = random_below(&t->random, 24);
    if (choice < 2) {
        m->alive[slot] = choice;
        memset(m->holdings[slot], 0, sizeof m->holdings[slot]);
        return (choice ? cairn_entity_clear : cairn_entity_delete)(world, entity);
    }
    if (choice < 3) {
        memset(&m->holdings[slot][KINDS], 0, KINDS * sizeof *held);
        return cairn_remove_pair(world, entity, CAIRN_WILDCARD, parts[KINDS].target);
    }
    if (choice < 8) {
        *held = (holding){0};
        return cairn_remove_pair(world, entity, p.component, p.target);
    }
    if (choice < 12) {
        return write_in_place(t, m, slot, part, number);
    }
    if (choice < 17 && t->in_transaction) {
        return change_through_host(t, m, slot, part);
    }
    if (choice < 21 && shape_of(part) < UNCOPYABLE) {
        give(m, slot, part, number);
        return cairn_set_pair(world, entity, p.component, p.target, &(token){number, NULL},
                              sizeof(token));
    }
    held->has = true;
    return cairn_add_pair(world, entity, p.component, p.target);
}

static void check_holding(model *m, size_t slot, size_t part) {
    holding *held = &m->holdings[slot][part];
    assert_int_equal(
        cairn_has_pair(world, m->handles[slot], parts[part].component, parts[part].target),
        held->has);
    const token *value =
        cairn_get_pair(world, m->handles[slot], parts[part].component, parts[part].target);
    assert_int_equal(value != NULL, held->has && shape_of(part) != TAG);
    if (value) {
        assert_int_equal(value->number, held->number);
        assert_true(shape_of(part) == PLAIN || value->self == value);
    }
    bool is_stable = m->storages[part % KINDS] != DENSE;
    assert_true(!is_stable || !held->address || held->address == value);
    held->address = is_stable ? value : NULL;
}

static void check(trial *t, bool is_observed) {
    int64_t tokens = 0;
    for (size_t part = 0; part < PARTS; part++) {
        int64_t holders = 0;
        for (size_t slot = 0; slot < SLOTS; slot++) {
            check_holding(&t->now, slot, part);
            holders += t->now.holdings[slot][part].has;
        }
        tokens += shape_of(part) == HOOKED || shape_of(part) == UNCOPYABLE ? holders : 0;
        assert_int_equal(t->heard[part], is_observed ? holders : 0);
    }
    assert_int_equal(living_tokens, tokens);
}

static void start_trial(trial *t, uint64_t seed, bool is_observed) {
    *t = (trial){.random = seed};
    for (size_t i = 0; i < KINDS; i++) {
        t->now.storages[i] = i / SHAPES;
    }
    for (cairn_entity second = 0; is_observed && second <= CAIRN_WILDCARD;
         second += CAIRN_WILDCARD) {
        cairn_observer_desc desc = {
            .part = {CAIRN_WILDCARD, second}, .callback = hear, .context = t};
        must(cairn_observe(world, &desc, NULL));
    }
}

static void run_transaction(trial *t, change_auditor *auditor) {
    model inside = t->now;
    must(host->begin(world, NULL));
    t->in_transaction = true;
    for (size_t steps = random_below(&t->random, 25); steps > 0; steps--) {
        must(change(t, &inside));
    }
    if (random_below(&t->random, 2)) {
        audit_changes(auditor);
    }
    t->in_transaction = false;
    bool keep = random_below(&t->random, 2);
    size_t requests = heap.requests;
    host->end(world, keep);
    assert_true(keep || heap.requests == requests);
    t->now = keep ? inside : t->now;
}

static void run_trial(uint64_t seed, bool is_observed) {
    trial t;
    start_trial(&t, seed, is_observed);
    change_auditor auditors[2];
    start_audit(&auditors[0]);
    start_audit(&auditors[1]);
    for (size_t round = 0; round < 700; round++) {
        for (size_t steps = random_below(&t.random, 6); steps > 0; steps--) {
            must(change(&t, &t.now));
        }
        check(&t, is_observed);
        audit_changes(&auditors[round % 8 == 0]);
        run_transaction(&t, &auditors[0]);
        check(&t, is_observed);
    }
}

static void values_agree_with_a_model(void **state) {
    (void)state;
    run_trial(1, false);
}

static void observers_agree_with_a_model(void **state) {
    (void)state;
    run_trial(2, true);
}

static void a_call_that_runs_out_of_memory_changes_nothing_and_is_not_heard(void **state) {
    (void)state;
    trial t;
    start_trial(&t, 3, true);
    size_t failures = 0;
    for (int round = 0; round < 900; round++) {
        uint64_t random = t.random;
        bool through_host = round % 3 == 0;
        cairn_status status = CAIRN_ERROR_MEMORY;
        for (sweep turns = SWEEP_OF(&heap); status != CAIRN_OK;) {
            t.random = random;
            model after = t.now;
            must(through_host ? host->begin(world, NULL) : CAIRN_OK);
            t.in_transaction = through_host;
            sweep_arm(&turns);
            status = change(&t, &after);
            t.in_transaction = false;
            host->end(world, status == CAIRN_OK);
            failures += !sweep_judge(&turns, status, NULL);
            t.now = status == CAIRN_OK ? after : t.now;
            /* Any call finishes a change of storage that had no memory. */
            must(cairn_remove(world, label_type, point_type));
            check(&t, true);
        }
    }
    assert_true(failures > 500);
}

/* ---- Single behaviours ---- */

static token *ensure_token(cairn_entity entity, cairn_entity type, int32_t number) {
    token *value = cairn_ensure(world, entity, type);
    assert_non_null(value);
    value->number = number;
    return value;
}

static int32_t number_of(cairn_entity entity, cairn_entity type) {
    const token *value = cairn_get(world, entity, type);
    return value ? value->number : -1;
}

static void a_removed_value_can_be_read_after_its_entity_and_type_are_gone(void **state) {
    (void)state;
    trial t;
    start_trial(&t, 0, true);
    for (size_t i = 0; i < KINDS; i++) {
        if (shape_of(i) != TAG) {
            cairn_entity entity = make(0, NULL);
            ensure_token(entity, parts[i].component, 1);
            must(cairn_entity_delete(world, entity));
            assert_int_equal(t.departed[i], 1);
            ensure_token(make(0, NULL), parts[i].component, 2);
            must(cairn_entity_delete(world, parts[i].component));
            assert_int_equal(t.departed[i], 2);
        }
    }
    assert_int_equal(living_tokens, 0);
}

static void what_needs_a_copy_is_refused_for_a_type_that_has_none(void **state) {
    (void)state;
    cairn_entity type = kind(UNCOPYABLE, DENSE);
    cairn_entity prefab = make_prefab("Base");
    must_refuse(cairn_set(world, prefab, type, &(token){0}, sizeof(token)), CAIRN_ERROR_LAYOUT,
                "no copy hook");
    ensure_token(prefab, type, 5);
    cairn_entity entity = make(0, NULL);
    must_refuse(cairn_add_pair(world, entity, CAIRN_IS_A, prefab), CAIRN_ERROR_LAYOUT,
                "no copy hook");
    assert_false(owns(entity, CAIRN_IS_A, prefab));
    assert_int_equal(living_tokens, 1);
}

static void instances_get_copies_from_every_storage(void **state) {
    (void)state;
    cairn_entity prefab = make_prefab("Base");
    cairn_entity child = make(prefab, "child");
    for (size_t storage = 0; storage < STORAGES; storage++) {
        ensure_token(prefab, kind(HOOKED, storage), 7);
        ensure_token(child, kind(HOOKED, storage), 8);
        must(cairn_add(world, prefab, kind(TAG, storage)));
    }
    cairn_entity instance = make_instance("one", prefab);
    for (size_t storage = 0; storage < STORAGES; storage++) {
        assert_int_equal(number_of(instance, kind(HOOKED, storage)), 7);
        assert_int_equal(number_of(find("one.child"), kind(HOOKED, storage)), 8);
        assert_true(owns(instance, kind(TAG, storage), 0));
    }
    assert_int_equal(living_tokens, 4 * STORAGES);
}

static void a_dont_fragment_part_changes_no_table(void **state) {
    (void)state;
    cairn_entity entity = make(0, NULL);
    set_point(entity, 1);
    cairn_location before = cairn_entity_location(world, entity);
    cairn_entity targets[] = {make(0, NULL), make(0, NULL)};
    ensure_token(entity, kind(PLAIN, SIDE), 1);
    must(cairn_add_pair(world, entity, kind(TAG, SIDE), targets[0]));
    must(cairn_add_pair(world, entity, kind(TAG, SIDE), targets[1]));
    assert_true(cairn_has_pair(world, entity, CAIRN_WILDCARD, targets[1]));
    must(cairn_entity_delete(world, targets[0]));
    assert_int_equal(cairn_targets(world, entity, kind(TAG, SIDE), targets, 1), 1);
    assert_int_equal(targets[0], targets[1]);
    assert_int_equal(cairn_entity_location(world, entity).table, before.table);
}

static void a_storage_trait_is_refused_while_its_part_is_in_use(void **state) {
    (void)state;
    cairn_entity entity = make(0, NULL);
    set_point(entity, 1);
    must_refuse(cairn_add(world, point_type, CAIRN_DONT_FRAGMENT), CAIRN_ERROR_STATE, "stored");
    must_refuse(cairn_add(world, point_type, CAIRN_SPARSE), CAIRN_ERROR_STATE, "stored");
    must(cairn_remove(world, entity, point_type));
    must(cairn_add(world, point_type, CAIRN_SPARSE));
    const void *address = cairn_ensure(world, entity, point_type);
    set_label(entity, "moves it");
    assert_ptr_equal(cairn_get(world, entity, point_type), address);
    must_refuse(cairn_remove(world, point_type, CAIRN_SPARSE), CAIRN_ERROR_STATE, "stored");
}

static void writes_through_kept_pointers_and_queries_are_never_missed(void **state) {
    (void)state;
    cairn_entity entity = make(0, NULL);
    token *sparse = ensure_token(entity, kind(PLAIN, SPARSE), 0);
    token *side = ensure_token(make(0, NULL), kind(PLAIN, SIDE), 0);
    set_point(make(0, NULL), 1);
    cairn_query *query = NULL;
    cairn_query_desc desc = {.terms = {{.component = point_type, .flags = CAIRN_TERM_WRITE}}};
    must(cairn_query_new(world, &desc, &query));
    change_auditor auditor;
    start_audit(&auditor);
    for (int32_t i = 1; i < 4; i++) {
        sparse->number = i;
        side->number = i;
        audit_changes(&auditor);
        cairn_iterator it = cairn_query_iterate(query);
        while (cairn_iterator_next(&it)) {
            point *points = cairn_field_mutable(&it, 0, sizeof(point));
            audit_changes(&auditor);
            points[0].x = i + 1;
            audit_changes(&auditor);
            must_refuse(cairn_entity_delete(world, it.entities[0]), CAIRN_ERROR_STATE,
                        "use a stage");
        }
    }
    cairn_query_free(query);
}

static void a_handle_that_the_host_gives_back_revives_no_other(void **state) {
    (void)state;
    cairn_entity first = make(0, NULL);
    cairn_entity_info info = {.id = cairn_entity_id(world, first)};
    must(cairn_entity_delete(world, first));
    cairn_entity second = make(0, NULL);
    assert_int_equal(cairn_entity_index(second), cairn_entity_index(first));
    must(cairn_entity_delete(world, second));
    cairn_entity wanted = first;
    must(host->begin(world, NULL));
    must(host->create(world, &info, 1, &wanted, NULL));
    host->end(world, true);
    assert_int_equal(wanted, first);
    must(cairn_entity_delete(world, first));
    assert_int_equal(cairn_entity_index(make(0, NULL)), cairn_entity_index(first));
    assert_false(cairn_entity_is_alive(world, first) || cairn_entity_is_alive(world, second));
}

static void a_world_that_threads_are_reading_refuses_changes(void **state) {
    (void)state;
    must(cairn_add_pair(world, point_type, CAIRN_ON_INSTANTIATE, CAIRN_INHERIT));
    cairn_entity far = make_prefab("Far");
    set_point(far, 4);
    cairn_entity entity = make_instance(NULL, make_prefab("Near"));
    must(cairn_add_pair(world, entity, CAIRN_IS_A, make_instance(NULL, far)));
    cairn_query *query = NULL;
    must(cairn_query_new(world, &(cairn_query_desc){.terms = {{.component = label_type}}}, &query));
    cairn_iterator shares[2];
    must(cairn_query_split(query, 2, shares));
    assert_int_equal(point_of(entity), 4);
    must_refuse(cairn_add(world, entity, label_type), CAIRN_ERROR_STATE, "threads");
    must_refuse(host->begin(world, NULL), CAIRN_ERROR_STATE, "threads");
    assert_null(cairn_get_mutable(world, far, point_type));
    must(cairn_query_join(query));
    cairn_query_free(query);
}

static void run_script(const char *text) {
    cairn_error error;
    assert_ok(cairn_script_run(world, &(cairn_script_desc){.code = text}, &error), &error);
}

static void scripts_keep_hooks_balanced(void **state) {
    (void)state;
    run_script("a { K10: {1}\n K11: {2}\n K12: {3}\n K20: {4} }\n"
               "a { K10: {number: 5}\n K11: {} }\n"
               "struct Many(items: {K10, count: 2})\nb { Many: {[{6}, {7}]} }");
    assert_int_equal(number_of(find("a"), kind(HOOKED, DENSE)), 5);
    assert_int_equal(number_of(find("a"), kind(HOOKED, SIDE)), 3);
    assert_int_equal(number_of(find("a"), kind(UNCOPYABLE, DENSE)), 4);
    assert_int_equal(living_tokens, 6);
}

static void snapshots_hold_every_storage_and_restore_it(void **state) {
    run_script("struct Zone(x: i32)\nstruct Area(x: i32)\nZone { Sparse }\nArea { DontFragment }\n"
               "Likes { DontFragment }\ne4 { Zone: {4} }\n"
               "e3 { Zone: {3}\n Area: {30}\n (Likes, e4) }");
    cairn_entity area = find("Area");
    for (int32_t i = 0; i < 40; i++) {
        must(cairn_set(world, make(0, NULL), area, &i, sizeof i));
    }
    cairn_error error;
    cairn_buffer file = {0};
    cairn_cid saved;
    assert_ok(cairn_save(host, NULL, &file, &saved, &error), &error);
    close_world(state);
    open_world(state);
    host = cairn_world_host(world);
    cairn_snapshot *snapshot = NULL;
    assert_ok(cairn_snapshot_open(cairn_bytes_at(file.data, file.size), NULL, &snapshot, &error),
              &error);
    assert_ok(cairn_restore(host, snapshot, NULL, &error), &error);
    cairn_cid restored;
    assert_ok(cairn_root(host, NULL, NULL, &restored, &error), &error);
    assert_memory_equal(&restored, &saved, sizeof saved);
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&file);

    assert_int_equal(cairn_entity_location(world, find("e3")).table,
                     cairn_entity_location(world, find("e4")).table);
    const int32_t *zone = cairn_get(world, find("e3"), find("Zone"));
    set_point(find("e3"), 1);
    assert_ptr_equal(cairn_get(world, find("e3"), find("Zone")), zone);
    assert_int_equal(*zone, 3);
}

static void a_vacated_row_is_poisoned(void **state) {
    (void)state;
#ifdef CAIRN_POISONS_ROWS
    cairn_entity entity = make(0, NULL);
    const void *value = cairn_ensure(world, entity, point_type);
    assert_false(__asan_address_is_poisoned(value));
    set_label(entity, "moves it");
    assert_true(__asan_address_is_poisoned(value));
#else
    print_message("this build has no AddressSanitizer\n");
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kinds_test(values_agree_with_a_model),
        kinds_test(observers_agree_with_a_model),
        kinds_test(a_call_that_runs_out_of_memory_changes_nothing_and_is_not_heard),
        kinds_test(a_removed_value_can_be_read_after_its_entity_and_type_are_gone),
        kinds_test(what_needs_a_copy_is_refused_for_a_type_that_has_none),
        kinds_test(instances_get_copies_from_every_storage),
        kinds_test(a_dont_fragment_part_changes_no_table),
        kinds_test(a_storage_trait_is_refused_while_its_part_is_in_use),
        kinds_test(writes_through_kept_pointers_and_queries_are_never_missed),
        kinds_test(a_handle_that_the_host_gives_back_revives_no_other),
        kinds_test(a_world_that_threads_are_reading_refuses_changes),
        kinds_test(scripts_keep_hooks_balanced),
        kinds_test(snapshots_hold_every_storage_and_restore_it),
        kinds_test(a_vacated_row_is_poisoned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
