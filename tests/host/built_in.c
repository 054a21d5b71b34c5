/* The conformance suite, on the built-in world. */
#include "support/support.h"

#include "cairn/ecs.h"
#include "suite.h"

#define must(world, call) assert_ok((call), cairn_world_error(world))

static void *open_world(uint64_t id_seed, const cairn_host **host) {
    cairn_world *world = NULL;
    cairn_error error;
    assert_ok(cairn_world_new(&CAIRN_DESC(cairn_world_desc, .id_seed = id_seed), &world, &error),
              &error);
    *host = cairn_world_host(world);
    return world;
}

static void close_world(void *world) {
    cairn_world_free(world);
}

static cairn_entity define(void *world, const cairn_layout *layout) {
    cairn_entity type = 0;
    if (layout->kind != CAIRN_KIND_NONE) {
        must(world, cairn_type_register(world, layout, &type));
    }
    return type ? type : cairn_type_for(world, layout);
}

static cairn_entity spawn(void *world, cairn_entity parent, const char *name) {
    cairn_entity entity = 0;
    must(world,
         cairn_entity_new(world, &CAIRN_DESC(cairn_entity_desc, .name = name, .parent = parent),
                          &entity));
    return entity;
}

static void destroy(void *world, cairn_entity entity) {
    must(world, cairn_entity_delete(world, entity));
}

static void rename_entity(void *world, cairn_entity entity, const char *name) {
    must(world, cairn_entity_rename(world, entity, name));
}

static void reparent(void *world, cairn_entity entity, cairn_entity parent) {
    must(world, cairn_entity_reparent(world, entity, parent));
}

static void add(void *world, cairn_entity entity, cairn_part part) {
    must(world, cairn_add_pair(world, entity, part.component, part.target));
}

static void remove_part(void *world, cairn_entity entity, cairn_part part) {
    must(world, cairn_remove_pair(world, entity, part.component, part.target));
}

static void set(void *world, cairn_entity entity, cairn_part part, const void *value, size_t size) {
    must(world, cairn_set_pair(world, entity, part.component, part.target, value, size));
}

static void *lend(void *world, cairn_entity entity, cairn_part part) {
    return cairn_get_mutable_pair(world, entity, part.component, part.target);
}

int main(void) {
    const host_subject subject = {"built-in", open_world,    close_world, define, spawn,
                                  destroy,    rename_entity, reparent,    add,    remove_part,
                                  set,        lend,          NULL};
    return host_suite_run(&subject);
}
