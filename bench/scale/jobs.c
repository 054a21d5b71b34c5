/* The jobs that are done on a world of any shape. */
#include "jobs.h"

#include "scale.h"

#include "cairn/archive.h"
#include "cairn/cairn.h"
#include "cairn/json.h"

#ifdef BENCH_HAS_ADAPTER
#include "cairn/flecs.h"

#include <flecs.h>
#endif

#include <string.h>

enum {
    ENTITIES_PER_EDIT = 100,
    ROUNDS = 3
};

static cairn_error error;

static void ok(cairn_status status) {
    bench_require_ok(status, &error);
}

/* Times one call, which has `&error` as its last argument. */
#define JOB(name, units, call) (scale_start(), ok(call), scale_stop(name, units))

static const cairn_host *host_of(const bench_world *world) {
    return cairn_world_host(world->world);
}

static cairn_bytes bytes_of(const cairn_buffer *buffer) {
    return (cairn_bytes){buffer->data, buffer->size};
}

static cairn_cid root_of(const cairn_host *host, const cairn_store *store) {
    cairn_cid root;
    ok(cairn_root(host, NULL, store, &root, &error));
    return root;
}

static void require_same(cairn_cid a, cairn_cid b, const char *failure) {
    bench_require(memcmp(&a, &b, sizeof a) == 0, failure);
}

static void require_root(const cairn_host *host, cairn_cid root, const char *failure) {
    require_same(root_of(host, NULL), root, failure);
}

static size_t edit_count(const bench_world *world) {
    return 1 + (world->count / ENTITIES_PER_EDIT);
}

/* Raises or lowers every hundredth entity from `first` on, by turning the sign of its height. A
 * second call takes that back. */
static void flip(const bench_world *world, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cairn_entity entity = world->entities[(first + (i * ENTITIES_PER_EDIT)) % world->count];
        bench_vector value =
            *(const bench_vector *)cairn_get(world->world, entity, world->position);
        value.y = -value.y;
        bench_require_ok(cairn_set(world->world, entity, world->position, &value, sizeof value),
                         cairn_world_error(world->world));
    }
}

static void delete_all(const bench_world *world) {
    for (size_t i = 0; i < world->count; i++) {
        if (cairn_entity_is_alive(world->world, world->entities[i])) {
            bench_require_ok(cairn_entity_delete(world->world, world->entities[i]),
                             cairn_world_error(world->world));
        }
    }
}

static size_t count_positions(const bench_world *world, uint32_t flags) {
    cairn_query_desc desc =
        CAIRN_DESC(cairn_query_desc, .terms = {{.component = world->position}}, .flags = flags);
    size_t count = 0;
    CAIRN_EACH(it, cairn_query_once(world->world, &desc)) {
        const bench_vector *positions = cairn_field(&it, 0, sizeof *positions);
        for (size_t i = 0; i < it.count; i++) {
            count += positions[i].y != 0;
        }
    }
    return count;
}

/* ---- A game's jobs ---- */

static void query(const bench_world *world, const char *job, uint32_t flags) {
    for (size_t round = 0; round < ROUNDS; round++) {
        scale_start();
        size_t count = count_positions(world, flags);
        scale_stop(job, world->count);
        bench_require(count == world->count, "a query misses entities");
    }
}

static void track(const bench_world *world, cairn_cid root) {
    cairn_tracker *tracker = NULL;
    cairn_cid now;
    ok(cairn_tracker_new(host_of(world), NULL, &tracker, &error));
    JOB("tracker, first", world->count, cairn_tracker_root(tracker, NULL, &now, &error));
    const char *const jobs[] = {"root, one edit", "root, 1% edited"};
    const size_t counts[] = {1, edit_count(world)};
    for (size_t job = 0; job < 2; job++) {
        for (size_t round = 0; round < (size_t)2 * ROUNDS; round++) {
            flip(world, world->count - 1, counts[job]);
            JOB(jobs[job], counts[job], cairn_tracker_root(tracker, NULL, &now, &error));
            bench_require((memcmp(&now, &root, sizeof now) == 0) == round % 2,
                          "the tracker's root does not follow the edits");
        }
    }
    cairn_tracker_free(tracker);
}

static cairn_status restore(const cairn_host *host, cairn_bytes file, cairn_restore_mode mode) {
    cairn_snapshot *snapshot = NULL;
    ok(cairn_snapshot_open(file, NULL, &snapshot, &error));
    cairn_status status =
        cairn_restore(host, snapshot, &CAIRN_DESC(cairn_restore_desc, .mode = mode), &error);
    cairn_snapshot_free(snapshot);
    return status;
}

static void save_car(const bench_world *world, cairn_cid root) {
    cairn_buffer file = {0};
    JOB("CAR, save", world->count, cairn_save(host_of(world), NULL, &file, NULL, &error));
    bench_world copy = bench_world_new(0);
    JOB("CAR, load", world->count, restore(host_of(&copy), bytes_of(&file), CAIRN_RESTORE_BESIDE));
    require_root(host_of(&copy), root, "a CAR loads as another world");
    bench_world_free(&copy);
    cairn_buffer_free(&file);
}

static void save_archive(const bench_world *world, cairn_cid root) {
    cairn_buffer file = {0};
    JOB("archive, save", world->count,
        cairn_archive_save(host_of(world), &CAIRN_DESC(cairn_archive_save_desc, .root = &root),
                           cairn_archive_to_buffer(&file), NULL, &error));
    bench_world copy = bench_world_new(0);
    cairn_bytes rest = bytes_of(&file);
    JOB("archive, load", world->count,
        cairn_archive_load(host_of(&copy), cairn_archive_from_bytes(&rest), NULL, NULL, &error));
    require_root(host_of(&copy), root, "an archive loads as another world");
    bench_world_free(&copy);
    cairn_buffer_free(&file);
}

/* Two sides edit other entities, so that their merge is a world with the edits of both. */
static void compare(const bench_world *world, cairn_cid base) {
    size_t edits = edit_count(world);
    cairn_store *store = NULL;
    cairn_tracker *tracker = NULL;
    ok(cairn_memory_store_new(NULL, &store, &error));
    ok(cairn_tracker_new(host_of(world), NULL, &tracker, &error));
    cairn_cid roots[4]; /* The base, ours, both and theirs. */
    for (size_t i = 0; i < 4; i++) {
        ok(cairn_tracker_root(tracker, store, &roots[i], &error));
        flip(world, i % 2, edits - 1);
    }
    cairn_tracker_free(tracker);

    cairn_diff *diff = NULL;
    JOB("diff, 1%", edits, cairn_diff_new(store, &base, &roots[1], NULL, &diff, &error));
    bench_require(cairn_diff_count(diff) == edits - 1, "the diff has other changes");
    cairn_diff_free(diff);

    cairn_cid merged;
    /* It reads the whole base. */
    JOB("merge", world->count,
        cairn_merge(store, &base, &roots[1], &roots[3], NULL, &merged, &error));
    require_same(merged, roots[2], "the merge has another root");

    cairn_patch *patch = NULL;
    JOB("patch, 1%", edits, cairn_patch_new(store, &base, &roots[1], NULL, &patch, &error));
    JOB("apply, 1%", edits, cairn_patch_apply(host_of(world), patch, NULL, &error));
    require_root(host_of(world), roots[1], "the patch gives another root");
    flip(world, 0, edits - 1);
    cairn_patch_free(patch);
    cairn_memory_store_free(store);
}

static void roll_back(const bench_world *world, cairn_cid root) {
    size_t edits = edit_count(world);
    cairn_rollback *ring = NULL;
    ok(cairn_rollback_new(host_of(world), NULL, &ring, &error));
    JOB("checkpoint, first", world->count, cairn_rollback_checkpoint(ring, 0, &error));
    flip(world, 0, edits);
    JOB("checkpoint, 1%", edits, cairn_rollback_checkpoint(ring, 1, &error));
    JOB("rewind, 1%", edits, cairn_rollback_rewind(ring, 0, &error));
    require_root(host_of(world), root, "a rewind gives another root");
    cairn_rollback_free(ring);
}

typedef struct editor {
    cairn_registry *registry;
    cairn_bus *bus;
    cairn_undo_stack *stack;
} editor;

static cairn_status open_editor(const bench_world *world, editor *opened) {
    ok(cairn_registry_new(host_of(world), &opened->registry, &error));
    ok(cairn_bus_new(host_of(world), opened->registry, &opened->bus, &error));
    return cairn_undo_new(opened->bus, &CAIRN_DESC(cairn_undo_desc, .budget = SIZE_MAX),
                          &opened->stack, &error);
}

static void close_editor(const editor *opened) {
    cairn_undo_free(opened->stack);
    cairn_bus_free(opened->bus);
    cairn_registry_free(opened->registry);
}

static void undo(const bench_world *world, cairn_cid root) {
    size_t edits = edit_count(world);
    editor opened = {0};
    JOB("undo, start", world->count, open_editor(world, &opened));
    ok(cairn_bus_begin_group(opened.bus, NULL, &error));
    flip(world, 0, edits);
    JOB("undo, record 1%", edits, cairn_bus_end_group(opened.bus, &error));
    JOB("undo, 1%", edits, cairn_undo(opened.stack, &error));
    require_root(host_of(world), root, "an undo gives another root");
    close_editor(&opened);
}

void scale_run_game_jobs(const bench_world *world) {
    query(world, "query", 0);
    query(world, "query, parents first", CAIRN_QUERY_PARENTS_FIRST);
    cairn_cid root;
    JOB("root", world->count, cairn_root(host_of(world), NULL, NULL, &root, &error));
    track(world, root);
    save_car(world, root);
    save_archive(world, root);
    compare(world, root);
    roll_back(world, root);
    undo(world, root);
}

/* ---- A tool's jobs ---- */

static void write_script(const bench_world *world, cairn_cid root) {
    cairn_buffer text = {0};
    JOB("script, write", world->count, cairn_script_write(host_of(world), NULL, &text, &error));
    cairn_world *copy = NULL;
    ok(cairn_world_new(NULL, &copy, &error));
    cairn_script_desc script = CAIRN_DESC(cairn_script_desc, .code = (const char *)text.data);
    JOB("script, run", world->count, cairn_script_run(copy, &script, &error));
    require_root(cairn_world_host(copy), root, "the script gives another root");
    cairn_world_free(copy);
    cairn_buffer_free(&text);
}

/* It has the path of each entity, so its size is that of the job. */
static void write_json(const bench_world *world, cairn_cid root) {
    cairn_buffer document = {0};
    cairn_buffer json = {0};
    scale_start();
    ok(cairn_save(host_of(world), &CAIRN_DESC(cairn_save_desc, .form = CAIRN_FORM_DOCUMENT),
                  &document, NULL, &error));
    ok(cairn_json_from_cbor(bytes_of(&document), &json, &error));
    scale_stop("JSON, save a byte", json.size);

    bench_world copy = bench_world_new(0);
    document.size = 0;
    scale_start();
    ok(cairn_json_to_cbor(bytes_of(&json), &document, &error));
    ok(restore(host_of(&copy), bytes_of(&document), CAIRN_RESTORE_BESIDE));
    scale_stop("JSON, load a byte", json.size);
    require_root(host_of(&copy), root, "JSON loads as another world");
    bench_world_free(&copy);
    cairn_buffer_free(&json);
    cairn_buffer_free(&document);
}

static void patch_whole(const bench_world *world) {
    cairn_store *store = NULL;
    ok(cairn_memory_store_new(NULL, &store, &error));
    bench_world copy = bench_world_new(0);
    cairn_cid empty = root_of(host_of(&copy), store);
    cairn_cid full = root_of(host_of(world), store);

    cairn_diff *diff = NULL;
    JOB("diff, all", world->count, cairn_diff_new(store, &empty, &full, NULL, &diff, &error));
    bench_require(cairn_diff_count(diff) >= world->count, "the diff misses entities");
    cairn_diff_free(diff);

    cairn_patch *patch = NULL;
    cairn_patch *inverse = NULL;
    JOB("patch, all", world->count, cairn_patch_new(store, &empty, &full, NULL, &patch, &error));
    JOB("apply, all", world->count, cairn_patch_apply(host_of(&copy), patch, NULL, &error));
    require_root(host_of(&copy), full, "the patch gives another root");
    ok(cairn_patch_invert(patch, &inverse, &error));
    JOB("apply, none", world->count, cairn_patch_apply(host_of(&copy), inverse, NULL, &error));
    require_root(host_of(&copy), empty, "the inverse leaves entities");

    /* The other side adds one entity, lest the merge be a mere choice of sides. */
    cairn_entity other = 0;
    cairn_cid merged;
    ok(cairn_entity_new(copy.world, &CAIRN_DESC(cairn_entity_desc, .name = "other", .id = {{1}}),
                        &other));
    cairn_cid theirs = root_of(host_of(&copy), store);
    JOB("merge, all", world->count,
        cairn_merge(store, &empty, &full, &theirs, NULL, &merged, &error));
    ok(cairn_patch_apply(host_of(&copy), patch, NULL, &error));
    require_root(host_of(&copy), merged, "the merge has another root");

    cairn_patch_free(inverse);
    cairn_patch_free(patch);
    bench_world_free(&copy);
    cairn_memory_store_free(store);
}

static void bring_back(const bench_world *world, cairn_cid root) {
    cairn_rollback *ring = NULL;
    ok(cairn_rollback_new(host_of(world), NULL, &ring, &error));
    ok(cairn_rollback_checkpoint(ring, 0, &error));
    delete_all(world);
    JOB("rewind, all", world->count, cairn_rollback_rewind(ring, 0, &error));
    require_root(host_of(world), root, "a rewind gives another root");
    cairn_rollback_free(ring);

    editor opened = {0};
    ok(open_editor(world, &opened));
    ok(cairn_bus_begin_group(opened.bus, NULL, &error));
    delete_all(world);
    JOB("undo, record all", world->count, cairn_bus_end_group(opened.bus, &error));
    JOB("undo, all", world->count, cairn_undo(opened.stack, &error));
    require_root(host_of(world), root, "an undo gives another root");
    close_editor(&opened);
}

#ifdef BENCH_HAS_ADAPTER

void scale_run_flecs_jobs(const bench_world *world) {
    cairn_buffer file = {0};
    ok(cairn_save(host_of(world), NULL, &file, NULL, &error));
    ecs_world_t *flecs = ecs_init();
    const cairn_host *host = NULL;
    ok(cairn_flecs_attach(flecs, NULL, &host, &error));
    JOB("Flecs, load", world->count, restore(host, bytes_of(&file), CAIRN_RESTORE_BESIDE));
    cairn_tracker *tracker = NULL;
    cairn_cid now;
    ok(cairn_tracker_new(host, NULL, &tracker, &error));
    JOB("Flecs, root", world->count, cairn_tracker_root(tracker, NULL, &now, &error));
    JOB("Flecs, next root", world->count, cairn_tracker_root(tracker, NULL, &now, &error));
    require_root(host_of(world), now, "Flecs has another root");
    cairn_tracker_free(tracker);
    ecs_fini(flecs);
    cairn_buffer_free(&file);
}

#else

void scale_run_flecs_jobs(const bench_world *world) {
    (void)world;
}

#endif

void scale_run_tool_jobs(const bench_world *world) {
    cairn_cid root = root_of(host_of(world), NULL);
    write_script(world, root);
    write_json(world, root);
    patch_whole(world);
    bring_back(world, root);
}

void scale_run_deletion(const bench_world *world) {
    bench_require(count_positions(world, 0) == world->count, "there is too little to delete");
    scale_start();
    delete_all(world);
    scale_stop("delete", world->count);
    bench_require(count_positions(world, 0) == 0, "entities outlive their deletion");
}
