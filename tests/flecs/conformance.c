/* The conformance suite, on Flecs. */
#include "fixture.h"
#include "support/sweep.h"

#include "host/stage.h"

#include <flecs.h>

static bool save_parent_storage;

static ecs_id_t id_of(cairn_part part) {
    return part.target ? ecs_pair(part.component, part.target) : part.component;
}

static void *open_world(uint64_t id_seed, const cairn_host **host) {
    ecs_world_t *world = ecs_mini();
    cairn_error error;
    ECS_IMPORT(world, FlecsMeta);
    ECS_TAG(world, Lit);
    ECS_TAG(world, Near);
    ecs_add_id(world, Lit, EcsCanToggle);
    ecs_add_id(world, Near, EcsDontFragment);
    cairn_flecs_desc desc = CAIRN_DESC(cairn_flecs_desc, .id_seed = id_seed,
                                       .save_parent_storage = save_parent_storage);
    assert_ok(cairn_flecs_attach(world, &desc, host, &error), &error);
    assert_ok(cairn_flecs_end_prelude(world, &error), &error);
    return world;
}

/* Flecs can leave one alive, with a dead parent, when it deletes a tree of both storages. */
static void delete_flat_descendants(ecs_world_t *world, ecs_entity_t top) {
    ecs_entity_t children[MOST_ENTITIES];
    size_t count = 0;
    for (ecs_iter_t it = ecs_children(world, top); ecs_children_next(&it);) {
        for (int32_t i = 0; i < it.count && count < MOST_ENTITIES; i++) {
            children[count] = it.entities[i];
            count += it.entities[i] != EcsFlecs;
        }
    }
    for (size_t i = 0; i < count; i++) {
        delete_flat_descendants(world, children[i]);
        if (ecs_owns(world, children[i], EcsParent)) {
            ecs_delete(world, children[i]);
        }
    }
}

/* A debug build of Flecs aborts if it comes to delete a tag that some table has with a flag. */
static void close_world(void *world) {
    delete_flat_descendants(world, 0);
    ecs_delete_with(world, ECS_TOGGLE | ecs_lookup(world, "Lit"));
    ecs_delete_with(world, ECS_AUTO_OVERRIDE | ecs_lookup(world, "Lit"));
    ecs_fini(world);
}

static cairn_entity define(void *world, const cairn_layout *layout) {
    cairn_entity type = 0;
    cairn_error error;
    assert_ok(cairn_flecs_register(world, layout, &type, &error), &error);
    return type;
}

static cairn_entity spawn(void *world, cairn_entity parent, const char *name) {
    return ecs_entity(world, {.parent = parent, .name = name, .sep = ""});
}

static void destroy(void *world, cairn_entity entity) {
    delete_flat_descendants(world, entity);
    ecs_delete(world, entity);
}

static void rename_entity(void *world, cairn_entity entity, const char *name) {
    ecs_set_name(world, entity, name);
}

static void reparent(void *world, cairn_entity entity, cairn_entity parent) {
    bool is_flat = ecs_owns(world, entity, EcsParent);
    if (parent && is_flat) {
        ecs_set(world, entity, EcsParent, {parent});
    } else if (parent) {
        ecs_add_pair(world, entity, EcsChildOf, parent);
    } else {
        ecs_remove_id(world, entity,
                      is_flat ? ecs_id(EcsParent) : ecs_pair(EcsChildOf, EcsWildcard));
    }
}

/* Left to itself, Flecs would order the children that a parent has by the age of their tables, on
 * which peers differ; and 4.1.6 would lose track of them unless one had `Parent`. */
static void start_ordering(ecs_world_t *world, ecs_entity_t parent) {
    ecs_delete(world, ecs_new_w_parent(world, parent, NULL));
    ecs_entities_t children = ecs_get_ordered_children(world, parent);
    ecs_entity_t sorted[MOST_ENTITIES];
    for (int32_t i = 0; i < children.count; i++) {
        cairn_id id = cairn_flecs_entity_id(world, children.ids[i]);
        int32_t to = i;
        for (; to && memcmp(cairn_flecs_entity_id(world, sorted[to - 1]).bytes, &id, sizeof id) > 0;
             to--) {
            sorted[to] = sorted[to - 1];
        }
        sorted[to] = children.ids[i];
    }
    if (children.count) {
        ecs_set_child_order(world, parent, sorted, children.count);
    }
}

static void add(void *world, cairn_entity entity, cairn_part part) {
    if (part.component == EcsOrderedChildren) {
        start_ordering(world, entity);
    }
    ecs_add_id(world, entity, id_of(part));
}

static void remove_part(void *world, cairn_entity entity, cairn_part part) {
    ecs_remove_id(world, entity, id_of(part));
}

static void set(void *world, cairn_entity entity, cairn_part part, const void *value, size_t size) {
    ecs_set_id(world, entity, id_of(part), size, value);
}

static void *lend(void *world, cairn_entity entity, cairn_part part) {
    return ecs_owns_id(world, entity, id_of(part)) ? ecs_get_mut_id(world, entity, id_of(part))
                                                   : NULL;
}

static void swap_first_children(ecs_world_t *world, ecs_entity_t parent) {
    ecs_entities_t children = ecs_get_ordered_children(world, parent);
    if (children.count > 1) {
        ecs_entity_t *order = ecs_os_memdup_n(children.ids, ecs_entity_t, children.count);
        order[0] = children.ids[1];
        order[1] = children.ids[0];
        ecs_set_child_order(world, parent, order, children.count);
        ecs_os_free(order);
    }
}

static void edit(void *world, cairn_entity first, cairn_entity second, uint64_t choice) {
    ecs_entity_t lit = ecs_lookup(world, "Lit");
    ecs_id_t near = ecs_pair(ecs_lookup(world, "Near"), second);
    ecs_entity_t parent = ecs_get_parent(world, first);
    bool is_on = choice >> 8 & 1;
    switch (choice % 6) {
    case 0:
        ecs_add_id(world, first, lit);
        ecs_enable_id(world, first, lit, is_on);
        break;
    case 1:
        ecs_enable(world, first, is_on);
        break;
    case 2:
        (is_on ? ecs_add_id : ecs_remove_id)(world, first, near);
        break;
    case 3:
        ecs_auto_override_id(world, first, lit);
        break;
    case 4:
        start_ordering(world, first);
        (void)ecs_new_w_parent(world, first, NULL);
        break;
    default:
        if (parent && ecs_owns_id(world, parent, EcsOrderedChildren)) {
            swap_first_children(world, parent);
        }
    }
}

int main(void) {
    const host_subject subject = {"Flecs", open_world,    close_world, define, spawn,
                                  destroy, rename_entity, reparent,    add,    remove_part,
                                  set,     lend,          edit};
    int failures = host_suite_run(&subject);
    save_parent_storage = true;
    return failures + host_suite_run(&subject);
}
