/* A world with its editor services, and short ways to edit it. */
#include "fixture.h"

#include <stdalign.h>

#define STRUCT_LAYOUT(type, name, list)                                                            \
    {                                                                                              \
        CAIRN_LAYOUT_SIZES, .path = (name), .kind = CAIRN_KIND_STRUCT, .size = sizeof(type),       \
                            .alignment = alignof(type), .members = (list),                         \
                            .member_count = CAIRN_COUNT(list)                                      \
    }

static const cairn_member point_members[] = {
    {.name = "x", .kind = CAIRN_KIND_I32, .offset = offsetof(point, x)},
    {.name = "y", .kind = CAIRN_KIND_I32, .offset = offsetof(point, y)}};
static const cairn_member label_members[] = {{.name = "text", .kind = CAIRN_KIND_STRING}};
static const cairn_member aim_members[] = {{.name = "target", .kind = CAIRN_KIND_ENTITY}};
static const cairn_layout four_bytes = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_RUNTIME, .size = 4,
                                        .alignment = 4};
static const cairn_member mixed_members[] = {
    {.name = "synced", .kind = CAIRN_KIND_I32, .offset = offsetof(mixed, synced)},
    {.name = "latest",
     .kind = CAIRN_KIND_I32,
     .offset = offsetof(mixed, latest),
     .sync = CAIRN_SYNC_LATEST_ONLY},
    {.name = "ephemeral",
     .kind = CAIRN_KIND_I32,
     .offset = offsetof(mixed, ephemeral),
     .sync = CAIRN_SYNC_EPHEMERAL},
    {.name = "runtime", .layout = &four_bytes, .offset = offsetof(mixed, runtime)}};

const cairn_layout point_layout = STRUCT_LAYOUT(point, "Point", point_members);
const cairn_layout mixed_layout = STRUCT_LAYOUT(mixed, "Mixed", mixed_members);
static const cairn_layout label_layout = STRUCT_LAYOUT(label, "Label", label_members);
static const cairn_layout aim_layout = STRUCT_LAYOUT(aim, "Aim", aim_members);

test_heap heap;
cairn_error error;
cairn_world *world;
const cairn_host *host;
cairn_registry *registry;
cairn_bus *bus;
cairn_undo_stack *stack;
cairn_entity point_type;
cairn_entity label_type;
cairn_entity aim_type;
cairn_entity mixed_type;

int open_bus(void **state) {
    (void)state;
    heap = (test_heap){0};
    stack = NULL;
    must(cairn_world_new(
        &CAIRN_DESC(cairn_world_desc, .allocator = test_heap_allocator(&heap), .id_seed = 7),
        &world, &error));
    host = cairn_world_host(world);
    edit(cairn_type_register(world, &point_layout, &point_type));
    edit(cairn_type_register(world, &label_layout, &label_type));
    edit(cairn_type_register(world, &aim_layout, &aim_type));
    edit(cairn_type_register(world, &mixed_layout, &mixed_type));
    must(cairn_registry_new(host, &registry, &error));
    must(cairn_bus_new(host, registry, &bus, &error));
    return 0;
}

void start_history(size_t budget) {
    cairn_undo_free(stack);
    must(cairn_undo_new(bus, &CAIRN_DESC(cairn_undo_desc, .budget = budget), &stack, &error));
}

int open_editor(void **state) {
    open_bus(state);
    start_history(0);
    return 0;
}

int close_editor(void **state) {
    (void)state;
    cairn_undo_free(stack);
    cairn_bus_free(bus);
    cairn_registry_free(registry);
    cairn_world_free(world);
    assert_int_equal(heap.live, 0);
    return 0;
}

cairn_entity make(cairn_entity parent, const char *name) {
    cairn_entity entity = 0;
    edit(cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = name, .parent = parent),
                          &entity));
    return entity;
}

cairn_entity make_type(cairn_layout layout, const char *path, cairn_sync_mode sync) {
    cairn_entity type = 0;
    layout.path = path;
    layout.sync = sync;
    edit(cairn_type_register(world, &layout, &type));
    return type;
}

void set_point(cairn_entity entity, cairn_entity type, int32_t x) {
    edit(cairn_set(world, entity, type, &(point){x, 0}, sizeof(point)));
}

int32_t point_of(cairn_entity entity, cairn_entity type) {
    const point *value = cairn_get(world, entity, type);
    assert_non_null(value);
    return value ? value->x : 0;
}

cairn_cid root(void) {
    cairn_cid found;
    must(cairn_root(host, NULL, NULL, &found, &error));
    return found;
}
