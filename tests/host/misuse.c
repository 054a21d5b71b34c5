/* Every call that is given a descriptor, a host or a store checks it, and changes nothing. */
#include "snapshot/worlds.h"

#include "base/compiler.h"
#include "cairn/adapter.h"
#include "cairn/detail/pieces.h"

#include <string.h>

static cairn_error error;
static cairn_world *world;
static const cairn_host *host;
static cairn_store *store;
static cairn_cid before;
static cairn_cid after;
static cairn_snapshot *snapshot;
static cairn_patch *patch;
static cairn_history *history;
static cairn_registry *registry;
static cairn_bus *bus;
static size_t accepted;

/* Where results would go. */
static struct {
    cairn_cid root;
    cairn_buffer bytes;
    cairn_entity entity;
    cairn_snapshot *snapshot;
    cairn_patch *patch;
    cairn_diff *diff;
    cairn_desync *desync;
    cairn_tracker *tracker;
    cairn_rollback *ring;
    cairn_history *history;
    cairn_registry *registry;
    cairn_bus *bus;
    cairn_undo_stack *undo;
    cairn_inspector *inspector;
    cairn_migrations *migrations;
    cairn_conflicts *conflicts;
    cairn_blob blob;
    uint64_t number;
} out;

/* It goes on, so that one run names every call that is at fault. */
static void check(cairn_status status, const cairn_error *said, const char *words, int line) {
    if (status != CAIRN_ERROR_ARGUMENT || !strstr(said->message, words)) {
        print_error("line %d: status %d, \"%s\"\n", line, (int)status, status ? said->message : "");
        accepted++;
    }
    error = (cairn_error){0};
}

#define REFUSED(call) check((call), &error, "", __LINE__)
#define REFUSED_SIZE(call) check((call), &error, "struct_size", __LINE__)
#define WORLD_REFUSES(call) check((call), cairn_world_error(world), "", __LINE__)

/* A descriptor that was never initialised. */
#define GARBLED(type) (&(type){.struct_size = 1})
#define WITH(type, ...) (&CAIRN_DESC(type, __VA_ARGS__))

static int start(void **state) {
    (void)state;
    accepted = 0;
    world = world_of_script("struct P(x: i32)\nLikes {}\na { P: {1} }");
    host = cairn_world_host(world);
    assert_ok(cairn_memory_store_new(NULL, &store, &error), &error);
    assert_ok(cairn_root(host, NULL, store, &before, &error), &error);
    run_script(world, "b { P: {2} }");
    assert_ok(cairn_root(host, NULL, store, &after, &error), &error);
    assert_ok(cairn_snapshot_new(store, &before, NULL, &snapshot, &error), &error);
    assert_ok(cairn_patch_new(store, &after, &before, NULL, &patch, &error), &error);
    assert_ok(cairn_history_new(WITH(cairn_history_desc, .host = host), &history, &error), &error);
    assert_ok(cairn_history_commit(history, NULL, NULL, &error), &error);
    assert_ok(cairn_registry_new(host, &registry, &error), &error);
    assert_ok(cairn_bus_new(host, registry, &bus, &error), &error);
    return 0;
}

static int finish(void **state) {
    (void)state;
    bool is_as_it_was = same_root(root_of(world, NULL), after) && out.bytes.size == 0;
    cairn_buffer_free(&out.bytes);
    cairn_bus_free(bus);
    cairn_registry_free(registry);
    cairn_history_free(history);
    cairn_patch_free(patch);
    cairn_snapshot_free(snapshot);
    cairn_memory_store_free(store);
    cairn_world_free(world);
    return accepted || !is_as_it_was;
}

static bool go_on(void *context, const cairn_change *change) {
    (void)context, (void)change;
    return true;
}

static void ignore_path(void *context, const char *path) {
    (void)context, (void)path;
}

static void a_descriptor_with_a_wrong_size_is_refused(void **state) {
    (void)state;
    const cairn_layout *layout = cairn_type_layout(world, at_path(world, "P"));
    cairn_world *other = NULL;
    cairn_layout *copy = NULL;
    cairn_verdict verdict;
    cairn_access_answer answer;
    REFUSED_SIZE(cairn_world_new(GARBLED(cairn_world_desc), &other, &error));
    REFUSED_SIZE(cairn_layout_new(layout, GARBLED(cairn_layout_desc), &copy, &error));
    REFUSED_SIZE(cairn_layout_new(GARBLED(cairn_layout), NULL, &copy, &error));
    REFUSED_SIZE(
        cairn_layout_compare(layout, layout, GARBLED(cairn_compare_desc), &verdict, &error));
    REFUSED_SIZE(cairn_migrations_new(GARBLED(cairn_migrations_desc), &out.migrations, &error));
    REFUSED_SIZE(cairn_script_run(world, GARBLED(cairn_script_desc), &error));
    REFUSED_SIZE(cairn_script_lint(GARBLED(cairn_script_desc), NULL, NULL, NULL, &error));
    REFUSED_SIZE(
        cairn_script_add_function(world, GARBLED(cairn_script_function_desc), NULL, &error));
    REFUSED_SIZE(
        cairn_script_add_constant(world, GARBLED(cairn_script_constant_desc), NULL, &error));
    REFUSED_SIZE(cairn_save(host, GARBLED(cairn_save_desc), &out.bytes, NULL, &error));
    REFUSED_SIZE(cairn_set_checked(host, GARBLED(cairn_set_desc), &error));
    REFUSED_SIZE(
        cairn_snapshot_new(store, &before, GARBLED(cairn_snapshot_desc), &out.snapshot, &error));
    REFUSED_SIZE(cairn_restore(host, snapshot, GARBLED(cairn_restore_desc), &error));
    REFUSED_SIZE(cairn_pieces_write(host, GARBLED(cairn_pieces_write_desc), &error));
    REFUSED_SIZE(cairn_pieces_restore(host, GARBLED(cairn_pieces_restore_desc), &error));
    REFUSED_SIZE(cairn_tracker_new(host, GARBLED(cairn_tracker_desc), &out.tracker, &error));
    REFUSED_SIZE(cairn_tracker_new(
        host, WITH(cairn_tracker_desc, .parallel = GARBLED(cairn_parallel)), &out.tracker, &error));
    REFUSED_SIZE(cairn_rollback_new(host, GARBLED(cairn_rollback_desc), &out.ring, &error));
    REFUSED_SIZE(
        cairn_diff_new(store, &before, &after, GARBLED(cairn_diff_desc), &out.diff, &error));
    REFUSED_SIZE(
        cairn_desync_new(store, &before, &after, GARBLED(cairn_desync_desc), &out.desync, &error));
    REFUSED_SIZE(cairn_patch_apply(host, patch, GARBLED(cairn_patch_apply_desc), &error));
    REFUSED_SIZE(
        cairn_merge(store, &before, &after, &after, GARBLED(cairn_merge_desc), &out.root, &error));
    REFUSED_SIZE(cairn_history_new(GARBLED(cairn_history_desc), &out.history, &error));
    REFUSED_SIZE(cairn_history_new(
        WITH(cairn_history_desc, .storage = GARBLED(cairn_history_storage)), &out.history, &error));
    REFUSED_SIZE(cairn_history_commit(history, GARBLED(cairn_commit_desc), NULL, &error));
    REFUSED_SIZE(cairn_history_undo(history, GARBLED(cairn_commit_desc), NULL, &error));
    REFUSED_SIZE(cairn_history_checkout(history, NULL, GARBLED(cairn_checkout_desc), &error));
    REFUSED_SIZE(cairn_history_export(history, GARBLED(cairn_history_export_desc), &out.bytes, NULL,
                                      &error));
    REFUSED_SIZE(cairn_history_import(history, (cairn_bytes){0}, GARBLED(cairn_history_import_desc),
                                      &error));
    REFUSED_SIZE(cairn_history_blame(history, GARBLED(cairn_blame_desc), go_on, NULL, &error));
    REFUSED_SIZE(cairn_history_access(history, GARBLED(cairn_access_question), &answer, &error));
    REFUSED_SIZE(cairn_registry_add(registry, GARBLED(cairn_component_desc), &error));
    REFUSED_SIZE(cairn_undo_new(bus, GARBLED(cairn_undo_desc), &out.undo, &error));
    REFUSED_SIZE(cairn_inspector_new(host, GARBLED(cairn_inspector_desc), &out.inspector, &error));

    cairn_query *query = NULL;
    cairn_observer *observer = NULL;
    WORLD_REFUSES(cairn_entity_new(world, GARBLED(cairn_entity_desc), &out.entity));
    WORLD_REFUSES(cairn_query_new(world, GARBLED(cairn_query_desc), &query));
    WORLD_REFUSES(cairn_observe(world, GARBLED(cairn_observer_desc), &observer));
    WORLD_REFUSES(cairn_debugger_start(world, GARBLED(cairn_debugger_desc)));
}

static void so_are_rules_with_a_wrong_size(void **state) {
    (void)state;
    const cairn_rule_desc *rules = GARBLED(cairn_rule_desc);
    REFUSED_SIZE(cairn_validate(host, NULL, rules, NULL, &error));
    REFUSED_SIZE(cairn_save(host, WITH(cairn_save_desc, .rules = rules), &out.bytes, NULL, &error));
    REFUSED_SIZE(cairn_restore(host, snapshot, WITH(cairn_restore_desc, .rules = rules), &error));
    REFUSED_SIZE(
        cairn_patch_apply(host, patch, WITH(cairn_patch_apply_desc, .rules = rules), &error));
    REFUSED_SIZE(cairn_set_checked(
        host, WITH(cairn_set_desc, .entity = "a", .component = "P", .rules = rules), &error));
    REFUSED_SIZE(
        cairn_history_commit(history, WITH(cairn_commit_desc, .rules = rules), NULL, &error));
}

static void a_selection_that_makes_no_sense_is_refused(void **state) {
    (void)state;
    const cairn_selection *const selections[] = {
        GARBLED(cairn_selection), WITH(cairn_selection, .root_count = 1),
        WITH(cairn_selection, .roots = (const char *[]){NULL}, .root_count = 1)};
    for (size_t i = 0; i < CAIRN_COUNT(selections); i++) {
        const cairn_selection *wrong = selections[i];
        REFUSED(cairn_root(host, wrong, NULL, &out.root, &error));
        REFUSED(cairn_ephemeral_read(host, wrong, &out.bytes, &error));
        REFUSED(cairn_unload(host, wrong, &error));
        REFUSED(cairn_script_write(host, wrong, &out.bytes, &error));
        REFUSED(cairn_restore(
            host, snapshot,
            WITH(cairn_restore_desc, .mode = CAIRN_RESTORE_IN_PLACE, .selection = wrong), &error));
        REFUSED(cairn_rollback_new(host, WITH(cairn_rollback_desc, .selection = wrong), &out.ring,
                                   &error));
        REFUSED(
            cairn_history_new(WITH(cairn_history_desc, .selection = wrong), &out.history, &error));
    }
}

static void a_store_that_lacks_a_function_is_refused(void **state) {
    (void)state;
    const cairn_store *const stores[] = {GARBLED(cairn_store), WITH(cairn_store, .context = NULL)};
    cairn_buffer car = file_of(world, NULL, CAIRN_FORM_CAR);
    for (size_t i = 0; i < CAIRN_COUNT(stores); i++) {
        const cairn_store *wrong = stores[i];
        REFUSED(cairn_root(host, NULL, wrong, &out.root, &error));
        REFUSED(cairn_car_read(wrong, bytes_of(&car), &out.root, &error));
        REFUSED(cairn_car_write(wrong, &before, &out.bytes, &error));
        REFUSED(cairn_blocks_since(wrong, &before, &after, NULL, store, &error));
        REFUSED(cairn_blocks_since(store, &before, &after, NULL, wrong, &error));
        REFUSED(cairn_blob_write(wrong, bytes_of(&car), NULL, &out.blob, &error));
        REFUSED(cairn_blob_size(wrong, &(cairn_blob){before}, &out.number, &error));
        REFUSED(cairn_blob_read(wrong, &(cairn_blob){before}, 0, 1, &out.bytes, &error));
        REFUSED(cairn_snapshot_new(wrong, &before, NULL, &out.snapshot, &error));
        REFUSED(cairn_diff_new(wrong, &before, &after, NULL, &out.diff, &error));
        REFUSED(cairn_patch_new(wrong, &before, &after, NULL, &out.patch, &error));
        REFUSED(cairn_desync_new(wrong, &before, &after, NULL, &out.desync, &error));
        REFUSED(cairn_merge(wrong, &before, &after, &after, NULL, &out.root, &error));
        REFUSED(cairn_conflicts_new(wrong, &before, NULL, &out.conflicts, &error));
    }
    cairn_buffer_free(&car);
}

#define AT(function) offsetof(cairn_host, function)

static const cairn_host *host_without(size_t offset) {
    static cairn_host copy;
    copy = *host;
    memset((char *)&copy + offset, 0, sizeof copy.entities);
    return &copy;
}

static void try_writing(const cairn_host *wrong) {
    cairn_migrations *migrations = NULL;
    assert_ok(cairn_migrations_new(NULL, &migrations, &error), &error);
    REFUSED(cairn_restore(wrong, snapshot, NULL, &error));
    REFUSED(cairn_unload(wrong, NULL, &error));
    REFUSED(cairn_migrate(wrong, migrations, &error));
    REFUSED(cairn_patch_apply(wrong, patch, NULL, &error));
    REFUSED(
        cairn_set_checked(wrong, WITH(cairn_set_desc, .entity = "a", .component = "P"), &error));
    REFUSED(cairn_rollback_new(wrong, NULL, &out.ring, &error));
    REFUSED(cairn_registry_new(wrong, &out.registry, &error));
    REFUSED(cairn_bus_new(wrong, NULL, &out.bus, &error));
    REFUSED(cairn_inspector_new(wrong, WITH(cairn_inspector_desc, .allow_edits = true),
                                &out.inspector, &error));
    cairn_migrations_free(migrations);
}

static void try_reading(const cairn_host *wrong) {
    REFUSED(cairn_root(wrong, NULL, NULL, &out.root, &error));
    REFUSED(cairn_validate(wrong, NULL, NULL, NULL, &error));
    REFUSED(cairn_save(wrong, NULL, &out.bytes, NULL, &error));
    REFUSED(cairn_ephemeral_read(wrong, NULL, &out.bytes, &error));
    REFUSED(cairn_value_encode(wrong, at_path(world, "P"), &(int32_t){1}, 0, &out.bytes, &error));
    REFUSED(cairn_script_write(wrong, NULL, &out.bytes, &error));
    REFUSED(cairn_tracker_new(wrong, NULL, &out.tracker, &error));
    REFUSED(cairn_path_find(wrong, "a", &out.entity, &error));
    REFUSED(cairn_path_write(wrong, at_path(world, "a"), &out.bytes, &error));
    REFUSED(cairn_path_roots(wrong, ignore_path, NULL, &error));
    REFUSED(cairn_pieces_write(wrong, NULL, &error));
    REFUSED(cairn_pieces_restore(wrong, NULL, &error));
    try_writing(wrong);
}

static void a_host_that_cannot_read_or_write_is_refused(void **state) {
    (void)state;
    const size_t reading[] = {AT(entities), AT(children),   AT(describe),
                              AT(read),     AT(find_child), AT(find_ids)};
    const size_t writing[] = {AT(begin),   AT(end),   AT(create), AT(place),  AT(reorder),
                              AT(declare), AT(write), AT(remove), AT(destroy)};
    try_reading(GARBLED(cairn_host));
    for (size_t i = 0; i < CAIRN_COUNT(reading); i++) {
        try_reading(host_without(reading[i]));
    }
    for (size_t i = 0; i < CAIRN_COUNT(writing); i++) {
        try_writing(host_without(writing[i]));
        assert_ok(cairn_root(host_without(writing[i]), NULL, NULL, &out.root, &error), &error);
    }
}

static void each_service_needs_its_own_functions(void **state) {
    (void)state;
    const size_t watching[] = {AT(watch), AT(unwatch), AT(changes)};
    const size_t editing[] = {AT(redescribe), AT(spawn), AT(add), AT(observe), AT(unobserve)};
    cairn_bus_free(bus);
    for (size_t i = 0; i < CAIRN_COUNT(watching); i++) {
        const cairn_host *wrong = host_without(watching[i]);
        REFUSED(cairn_tracker_new(wrong, NULL, &out.tracker, &error));
        REFUSED(cairn_rollback_new(wrong, NULL, &out.ring, &error));
        assert_ok(cairn_bus_new(wrong, NULL, &bus, &error), &error);
        REFUSED(cairn_undo_new(bus, NULL, &out.undo, &error));
        cairn_bus_free(bus);
    }
    bus = NULL;
    for (size_t i = 0; i < CAIRN_COUNT(editing); i++) {
        REFUSED(cairn_bus_new(host_without(editing[i]), NULL, &out.bus, &error));
    }
#define OF(function) offsetof(cairn_rewinding, function)
    const size_t rewinding[] = {OF(start),  OF(stop),       OF(get_allocation), OF(set_allocation),
                                OF(locate), OF(find_value), OF(touch),          OF(prepare)};
    for (size_t i = 0; i < CAIRN_COUNT(rewinding); i++) {
        cairn_rewinding functions = *host->rewinding;
        cairn_host wrong = *host;
        wrong.rewinding = &functions;
        memset((char *)&functions + rewinding[i], 0, sizeof functions.start);
        REFUSED(cairn_rollback_new(&wrong, NULL, &out.ring, &error));
    }
}

static void a_missing_argument_is_refused(void **state) {
    (void)state;
    const cairn_cid *roots[] = {&before, &after, NULL, &after, &before, NULL};
    for (size_t i = 0; i < 3; i++) {
        const cairn_store *given = i ? store : NULL;
        const cairn_cid *from = roots[2 * i];
        const cairn_cid *to = roots[(2 * i) + 1];
        REFUSED(cairn_diff_new(given, from, to, NULL, &out.diff, &error));
        REFUSED(cairn_patch_new(given, from, to, NULL, &out.patch, &error));
        REFUSED(cairn_desync_new(given, from, to, NULL, &out.desync, &error));
        REFUSED(cairn_merge(given, &before, from, to, NULL, &out.root, &error));
    }
    REFUSED(cairn_diff_new(store, &before, &after, NULL, NULL, &error));
    REFUSED(cairn_patch_new(store, &before, &after, NULL, NULL, &error));
    REFUSED(cairn_desync_new(store, &before, &after, NULL, NULL, &error));
    REFUSED(cairn_patch_open(cairn_patch_bytes(patch), NULL, NULL, &error));
    REFUSED(cairn_patch_invert(NULL, &out.patch, &error));
    REFUSED(cairn_patch_invert(patch, NULL, &error));
    REFUSED(cairn_patch_compose(NULL, patch, &out.patch, &error));
    REFUSED(cairn_patch_compose(patch, NULL, &out.patch, &error));
    REFUSED(cairn_patch_compose(patch, patch, NULL, &error));
    REFUSED(cairn_patch_describe(NULL, &out.diff, &error));
    REFUSED(cairn_patch_describe(patch, NULL, &error));
    REFUSED(cairn_patch_apply(host, NULL, NULL, &error));
    REFUSED(cairn_snapshot_new(store, NULL, NULL, &out.snapshot, &error));
    REFUSED(cairn_snapshot_new(store, &before, NULL, NULL, &error));
    REFUSED(cairn_snapshot_check_layouts(NULL, NULL, 0, &error));
    REFUSED(cairn_snapshot_check_layouts(snapshot, NULL, 1, &error));
    REFUSED(cairn_snapshot_blobs(NULL, NULL, NULL, &error));
    REFUSED(cairn_snapshot_blobs(snapshot, NULL, NULL, &error));
    REFUSED(cairn_restore(host, NULL, NULL, &error));
    REFUSED(cairn_save(host, NULL, NULL, NULL, &error));
    REFUSED(cairn_ephemeral_read(host, NULL, NULL, &error));
    REFUSED(cairn_value_encode(host, at_path(world, "P"), NULL, 0, &out.bytes, &error));
    REFUSED(cairn_value_encode(host, at_path(world, "P"), &(int32_t){1}, 0, NULL, &error));
    REFUSED(cairn_pieces_write(host, NULL, &error));
    REFUSED(cairn_tracker_new(host, NULL, NULL, &error));
    REFUSED(cairn_tracker_root(NULL, NULL, &out.root, &error));
    REFUSED(cairn_migrate(host, NULL, &error));
    REFUSED(cairn_migrations_new(NULL, NULL, &error));
    REFUSED(cairn_migrations_add(NULL, "", "", 0, &error));
    REFUSED(cairn_migrations_add_function(NULL, "f", NULL, NULL, &error));
    REFUSED(cairn_layout_hash(NULL, NULL, &out.root, &error));
    REFUSED(cairn_layout_hash(cairn_type_layout(world, at_path(world, "P")), NULL, NULL, &error));
    REFUSED(cairn_layout_new(NULL, NULL, &(cairn_layout *){NULL}, &error));
    REFUSED(cairn_path_find(host, NULL, &out.entity, &error));
    REFUSED(cairn_path_find(host, "a", NULL, &error));
    REFUSED(cairn_path_write(host, at_path(world, "a"), NULL, &error));
    REFUSED(cairn_path_roots(host, NULL, NULL, &error));
    REFUSED(cairn_rollback_new(host, NULL, NULL, &error));
    REFUSED(cairn_rollback_checkpoint(NULL, 0, &error));
    REFUSED(cairn_rollback_rewind(NULL, 0, &error));
    REFUSED(cairn_rollback_import(NULL, (cairn_bytes){0}, &out.number, &error));
    REFUSED(cairn_history_log(history, NULL, NULL, NULL, &error));
    REFUSED(cairn_history_commit(history, WITH(cairn_commit_desc, .store = store), NULL, &error));
    REFUSED(
        cairn_history_commit(history, WITH(cairn_commit_desc, .splice_count = 1), NULL, &error));
    REFUSED(cairn_bus_subscribe(bus, NULL, NULL, &error));
    REFUSED(cairn_preset_add(registry, "Gun", NULL, 1, &error));
    REFUSED(cairn_preset_add(registry, NULL, NULL, 0, &error));
}

static void options_that_do_not_go_together_are_refused(void **state) {
    (void)state;
    cairn_inspector_version version = {"v", before};
    REFUSED(cairn_save(host, WITH(cairn_save_desc, .form = 7), &out.bytes, NULL, &error));
    REFUSED(cairn_restore(host, snapshot, WITH(cairn_restore_desc, .mode = 7), &error));
    REFUSED(cairn_restore(host, snapshot, WITH(cairn_restore_desc, .parent = at_path(world, "a")),
                          &error));
    REFUSED(cairn_migrations_new(WITH(cairn_migrations_desc, .unknown_types = 7), &out.migrations,
                                 &error));
    REFUSED(cairn_bus_set_mode(bus, 7, &error));
    REFUSED(cairn_tracker_new(
        host, WITH(cairn_tracker_desc, .parallel = WITH(cairn_parallel, .thread_count = 2)),
        &out.tracker, &error));
    REFUSED(cairn_history_new(
        WITH(cairn_history_desc, .selection = WITH(cairn_selection, .tag = at_path(world, "P"))),
        &out.history, &error));
    const cairn_inspector_desc *const descs[] = {
        WITH(cairn_inspector_desc, .version_count = 1),
        WITH(cairn_inspector_desc, .versions = &version, .version_count = 1),
        WITH(cairn_inspector_desc, .versions = &version, .version_count = 1,
             .store = WITH(cairn_store, .context = NULL)),
        WITH(cairn_inspector_desc, .script_count = 1),
        WITH(cairn_inspector_desc, .scripts = &(cairn_inspector_script){.code = ""},
             .script_count = 1),
        WITH(cairn_inspector_desc, .scripts = &(cairn_inspector_script){.name = ""},
             .script_count = 1)};
    for (size_t i = 0; i < CAIRN_COUNT(descs); i++) {
        REFUSED(cairn_inspector_new(host, descs[i], &out.inspector, &error));
    }
}

static void the_world_refuses_dead_handles_and_senseless_requests(void **state) {
    (void)state;
    cairn_entity a = at_path(world, "a");
    cairn_entity p = at_path(world, "P");
    cairn_entity likes = at_path(world, "Likes");
    cairn_entity dead = 0;
    assert_done(world, cairn_entity_new(world, NULL, &dead));
    assert_done(world, cairn_entity_delete(world, dead));
    const cairn_entity triples[][3] = {{dead, likes, a}, {a, dead, a}, {a, likes, dead}};
    for (size_t i = 0; i < CAIRN_COUNT(triples); i++) {
        const cairn_entity *of = triples[i];
        WORLD_REFUSES(cairn_add_pair(world, of[0], of[1], of[2]));
        WORLD_REFUSES(cairn_set_pair(world, of[0], of[1], of[2], &(int32_t){1}, sizeof(int32_t)));
        WORLD_REFUSES(cairn_modified_pair(world, of[0], of[1], of[2]));
        WORLD_REFUSES(cairn_auto_override(world, of[0], (cairn_part){of[1], of[2]}));
    }
    assert_int_equal(cairn_targets(world, dead, likes, NULL, 0), 0);
    assert_int_equal(cairn_targets(world, a, dead, NULL, 0), 0);
    WORLD_REFUSES(cairn_entity_clear(world, dead));
    WORLD_REFUSES(cairn_entity_rename(world, dead, "x"));
    WORLD_REFUSES(cairn_entity_reparent(world, dead, a));
    WORLD_REFUSES(cairn_entity_reparent(world, a, dead));
    WORLD_REFUSES(cairn_entity_reorder(world, dead, 0));
    WORLD_REFUSES(cairn_entity_new_many(world, dead, NULL, 0, 1, &out.entity));
    WORLD_REFUSES(cairn_world_use_id_component(world, dead));
    WORLD_REFUSES(cairn_type_register(world, NULL, &out.entity));
    WORLD_REFUSES(cairn_type_register(
        world, &(cairn_layout){CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_U8}, &out.entity));
    REFUSED(cairn_path_write(host, dead, &out.bytes, &error));
    REFUSED(cairn_root(host, WITH(cairn_selection, .tag = dead), NULL, &out.root, &error));
    REFUSED(cairn_unload(host, WITH(cairn_selection, .tag = dead), &error));

    cairn_query *query = NULL;
    cairn_observer *observer = NULL;
    WORLD_REFUSES(cairn_observe(world, WITH(cairn_observer_desc, .part = {p, 0}), &observer));
    WORLD_REFUSES(cairn_query_new(
        world, WITH(cairn_query_desc, .terms = {{.component = p}}, .flags = 1U << 30), &query));
    WORLD_REFUSES(cairn_query_new(
        world, WITH(cairn_query_desc, .terms = {{.component = p, .source = CAIRN_WILDCARD}}),
        &query));
    WORLD_REFUSES(cairn_query_new(
        world, WITH(cairn_query_desc, .terms = {{.component = p}, {.target = a}}), &query));
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)
    const struct CMUnitTest tests[] = {TEST(a_descriptor_with_a_wrong_size_is_refused),
                                       TEST(so_are_rules_with_a_wrong_size),
                                       TEST(a_selection_that_makes_no_sense_is_refused),
                                       TEST(a_store_that_lacks_a_function_is_refused),
                                       TEST(a_host_that_cannot_read_or_write_is_refused),
                                       TEST(each_service_needs_its_own_functions),
                                       TEST(a_missing_argument_is_refused),
                                       TEST(options_that_do_not_go_together_are_refused),
                                       TEST(the_world_refuses_dead_handles_and_senseless_requests)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
