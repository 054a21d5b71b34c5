/* Probes of the limits on a living world. */
#include "limits/probe.h"

#include "base/index.h"

#ifdef HAS_FLECS
#include "cairn/flecs.h"

#include <flecs.h>
#endif

static cairn_status make(cairn_entity parent, const char *name, cairn_entity *entity) {
    return in_world(cairn_entity_new(
        world, &CAIRN_DESC(cairn_entity_desc, .parent = parent, .name = name), entity));
}

static cairn_status name(size_t size) {
    const char *text = filled('n', size);
    cairn_entity entity = 0;
    CAIRN_TRY(make(0, text, &entity));
    assert_int_equal(cairn_lookup(world, text), entity);
    assert_world_survives();
    return CAIRN_OK;
}

/* Returns the lowest. */
static cairn_entity make_chain(cairn_entity parent, size_t length) {
    for (size_t i = 0; i < length; i++) {
        must(make(parent, i % 2 ? NULL : "link", &parent));
    }
    return parent;
}

static cairn_status depth(size_t size) {
    cairn_entity last = make_chain(0, size - 1);
    settle();
    CAIRN_TRY(make(last, NULL, &last));
    assert_world_survives();
    return CAIRN_OK;
}

static cairn_status depth_by_moving(size_t size) {
    cairn_entity last = make_chain(0, size / 2);
    cairn_entity top = 0;
    must(make(0, "top", &top));
    (void)make_chain(top, size - (size / 2) - 1);
    settle();
    CAIRN_TRY(in_world(cairn_entity_reparent(world, top, last)));
    assert_int_equal(cairn_entity_parent(world, top), last);
    return CAIRN_OK;
}

static void *refuse_much(void *context, void *memory, size_t size) {
    (void)context;
    if (size == 0) {
        free(memory);
    }
    return size == 0 || size > 1U << 30 ? NULL : realloc(memory, size);
}

static cairn_status entities(size_t size) {
    cairn_world_free(world);
    must(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .allocator = {refuse_much, NULL}), &world,
                         &failure));
    cairn_entity last = 0;
    must(make(0, NULL, &last));
    settle();
    size_t count = size - cairn_entity_index(last);
    return passed_on_to(CAIRN_ERROR_MEMORY,
                        in_world(cairn_entity_new_many(world, 0, NULL, 0, count, NULL)));
}

static void *note_request(void *context, void *memory, size_t size) {
    (void)memory;
    *(size_t *)context = size;
    return NULL;
}

/* An index that has got past the check asks for the memory. */
static cairn_status index_entries(size_t size) {
    size_t requested = 0;
    cairn_index index = {0};
    assert_false(cairn_index_reserve(&(cairn_allocator){note_request, &requested}, &index, size));
    assert_null(index.slots);
    return requested >= size * sizeof *index.slots ? CAIRN_OK : CAIRN_ERROR_MEMORY;
}

static cairn_status index_gap(size_t size) {
    cairn_entity last = 0;
    cairn_entity made = 0;
    must(make(0, NULL, &last));
    settle();
    CAIRN_TRY(in_world(
        cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .handle = last + size), &made)));
    assert_int_equal(made, last + size);
    return CAIRN_OK;
}

static cairn_status bases(size_t size) {
    cairn_entity tag = 0;
    cairn_entity base = 0;
    cairn_entity instance = 0;
    must(make(0, "Tag", &tag));
    must(make(0, NULL, &base));
    must(in_world(cairn_add(world, base, tag)));
    for (size_t i = 1; i < size; i++, base = instance) {
        must(make(0, NULL, &instance));
        must(in_world(cairn_add_pair(world, instance, CAIRN_IS_A, base)));
    }
    must(make(0, NULL, &instance));
    settle();
    CAIRN_TRY(in_world(cairn_add_pair(world, instance, CAIRN_IS_A, base)));
    assert_true(cairn_has(world, instance, tag));
    return CAIRN_OK;
}

static cairn_status direct_bases(size_t size) {
    cairn_entity *all = zeroed((size + 1) * sizeof *all);
    must(in_world(cairn_entity_new_many(world, 0, NULL, 0, size + 1, all)));
    for (size_t i = 1; i < size; i++) {
        must(in_world(cairn_add_pair(world, all[0], CAIRN_IS_A, all[i])));
    }
    settle();
    CAIRN_TRY(in_world(cairn_add_pair(world, all[0], CAIRN_IS_A, all[size])));
    assert_int_equal(cairn_targets(world, all[0], CAIRN_IS_A, NULL, 0), size);
    assert_world_survives();
    return CAIRN_OK;
}

typedef struct cascade_state {
    size_t left;
    cairn_status status;
} cascade_state;

static void set_again(void *context, cairn_world *where, const cairn_event *event) {
    cascade_state *state = context;
    if (state->left) {
        state->left--;
        state->status = cairn_modified(where, event->entity, event->part.component);
    }
}

static cairn_status cascade(size_t size) {
    run_script(world, "struct Count(n: i32)\na { Count: {1} }");
    settle();
    cairn_entity type = cairn_lookup(world, "Count");
    cascade_state state = {size + 16, CAIRN_OK}; /* With the share of the call's own event. */
    cairn_observer_desc desc =
        CAIRN_DESC(cairn_observer_desc, .part = {type, 0}, .events = CAIRN_EVENT_SET,
                   .callback = set_again, .context = &state);
    must(in_world(cairn_observe(world, &desc, NULL)));
    must(in_world(cairn_modified(world, cairn_lookup(world, "a"), type)));
    assert_int_equal(state.left, 0);
    return in_world(state.status);
}

static cairn_status shares(size_t size) {
    cairn_part tag = {0};
    must(make(0, "Tag", &tag.component));
    must(in_world(cairn_entity_new_many(world, 0, &tag, 1, 3 * size, NULL)));
    settle();
    cairn_query *query = NULL;
    must(in_world(cairn_query_new(
        world, &CAIRN_DESC(cairn_query_desc, .terms = {{.component = tag.component}}), &query)));
    cairn_iterator *parts = zeroed(size * sizeof *parts);
    cairn_status status = in_world(cairn_query_split(query, size, parts));
    for (size_t i = 0; status == CAIRN_OK && i < size; i++) {
        assert_true(cairn_iterator_next(&parts[i]));
        assert_int_equal(parts[i].count, 3);
    }
    cairn_query_free(query);
    return status;
}

static void count_task(void *job, size_t index) {
    ((char *)job)[index]++;
}

static cairn_status threads(size_t size) {
    cairn_parallel *pool = NULL;
    CAIRN_TRY(cairn_pool_new((uint32_t)size, NULL, &pool, &failure));
    char *counts = zeroed(4 * size);
    pool->run(pool->context, count_task, counts, 4 * size);
    assert_string_equal(counts, filled(1, 4 * size));
    cairn_pool_free(pool);
    return CAIRN_OK;
}

static cairn_status checkpoints(size_t size) {
    cairn_rollback *ring = NULL;
    CAIRN_TRY(cairn_rollback_new(host, &CAIRN_DESC(cairn_rollback_desc, .capacity = size), &ring,
                                 &failure));
    cairn_entity first = 0;
    for (size_t frame = 0; frame < size; frame++) {
        must(cairn_rollback_checkpoint(ring, frame, &failure));
        must(first ? CAIRN_OK : make(0, NULL, &first));
    }
    must(cairn_rollback_rewind(ring, 0, &failure));
    assert_false(cairn_entity_is_alive(world, first));
    cairn_rollback_free(ring);
    return CAIRN_OK;
}

/* One step that takes a value away, and so holds it and a little more. */
static cairn_status undo_budget(size_t size) {
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .path = "Note", .kind = CAIRN_KIND_STRING};
    cairn_entity type = 0;
    must(in_world(cairn_type_register(world, &layout, &type)));
    const char *text = filled('x', is_past ? size : size - 1024);
    cairn_entity entity = spawn_with(world, type, (const void *)&text, sizeof text);
    cairn_bus *bus = NULL;
    cairn_undo_stack *stack = NULL;
    must(cairn_bus_new(host, NULL, &bus, &failure));
    must(cairn_undo_new(bus, NULL, &stack, &failure));
    must(in_world(cairn_remove(world, entity, type)));
    settle();
    cairn_status status = cairn_undo(stack, NULL);
    assert_int_equal(cairn_has(world, entity, type), status == CAIRN_OK);
    cairn_undo_free(stack);
    cairn_bus_free(bus);
    return status;
}

#ifdef HAS_FLECS
static cairn_status depth_in_flecs(size_t size) {
    (void)make_chain(0, size);
    settle();
    cairn_buffer file = archive_of(world, NULL);
    cairn_bytes rest = cairn_buffer_bytes(&file);
    ecs_world_t *flecs = ecs_init();
    const cairn_host *other = NULL;
    cairn_cid before;
    cairn_cid after;
    must(cairn_flecs_attach(flecs, NULL, &other, &failure));
    must(cairn_root(other, NULL, NULL, &before, &failure));
    cairn_status status =
        cairn_archive_load(other, cairn_archive_from_bytes(&rest), NULL, NULL, &failure);
    assert_int_equal(cairn_root(other, NULL, NULL, &after, NULL), CAIRN_OK);
    cairn_cid expected = status == CAIRN_OK ? root_of(world, NULL) : before;
    assert_memory_equal(&after, &expected, sizeof after);
    ecs_fini(flecs);
    cairn_buffer_free(&file);
    return status;
}
#else
static cairn_status depth_in_flecs(size_t size) {
    (void)size;
    puts("outcome\tskipped\tFlecs is not installed");
    skip();
    return CAIRN_OK;
}
#endif

const probe world_probes[] = {
    {"A name", name, false},
    {"Entities on a path from a root", depth, false},
    {"Entities on a path from a root", depth_by_moving, false},
    {"Entities on a path from a root, in Flecs", depth_in_flecs, false},
    {"Entities in a world", entities, false},
    {"Entries in one index, such as a world's ids or a store's blocks", index_entries, false},
    {"Indexes that a chosen handle lies beyond all earlier ones", index_gap, true},
    {"A new base and its own bases, direct or not", bases, false},
    {"Direct bases of an entity", direct_bases, true},
    {"Events that observers cause after one call, besides 16 for each of the call's own", cascade,
     false},
    {"Shares of a split query", shares, false},
    {"Threads in a pool", threads, false},
    {"Checkpoints in a rollback ring", checkpoints, true},
    {"Undo steps, by default", undo_budget, true},
    {0},
};
