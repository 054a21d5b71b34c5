/* Where each entity stands: under which parent, among which siblings, by which name. */
#include "ecs/hierarchy.h"

#include "base/hash.h"
#include "base/utf8.h"
#include "ecs/failure.h"
#include "ecs/rules.h"
#include "ecs/store.h"

uint32_t cairn_hierarchy_find(const cairn_world *world, uint32_t parent, cairn_bytes name) {
    const cairn_index *names = &world->hierarchy.names;
    cairn_index_search search = cairn_index_find(names, cairn_hash_bytes(parent, name));
    for (uint32_t child = 0; cairn_index_next(names, &search, &child);) {
        if (cairn_parent_of(world, child) == parent &&
            cairn_bytes_equal(cairn_name_of(world, child), name)) {
            return child;
        }
    }
    return 0;
}

bool cairn_hierarchy_contains(const cairn_world *world, uint32_t top, uint32_t entity) {
    bool is_leaf = !cairn_detail_of(world, top)->first_child;
    while (entity && entity != top && !is_leaf) {
        entity = cairn_parent_of(world, entity);
    }
    return entity == top;
}

/* As cairn_hierarchy_walk, keeping count of the level that the walk is on. */
static uint32_t step(const cairn_world *world, uint32_t top, uint32_t at, uint32_t *level) {
    uint32_t child = cairn_detail_of(world, at)->first_child;
    if (child) {
        ++*level;
        return child;
    }
    while (at != top && !world->entities.nodes[at].next) {
        at = cairn_parent_of(world, at);
        --*level;
    }
    return at == top ? 0 : world->entities.nodes[at].next;
}

uint32_t cairn_hierarchy_walk(const cairn_world *world, uint32_t top, uint32_t at) {
    uint32_t level = CAIRN_MAX_HIERARCHY_DEPTH;
    return step(world, top, at, &level);
}

static uint32_t height_of(const cairn_world *world, uint32_t top) {
    uint32_t height = 1;
    uint32_t level = 1;
    for (uint32_t at = top; at; at = step(world, top, at, &level)) {
        height = level > height ? level : height;
    }
    return height;
}

static uint32_t known_depth(const cairn_world *world, uint32_t entity) {
    const cairn_entity_detail *detail = cairn_detail_of(world, entity);
    return detail->depth_epoch == world->hierarchy.depth_epoch ? detail->depth : 0;
}

/* Parents tend to be asked about before their children, so the climb is seldom more than a step. */
static uint32_t depth_of(cairn_world *world, uint32_t entity) {
    uint32_t depth = 0;
    uint32_t at = entity;
    for (; at && !known_depth(world, at); at = cairn_parent_of(world, at)) {
        depth++;
    }
    depth += known_depth(world, at);
    if (entity && world->entities.nodes[entity].detail) {
        cairn_entity_detail *detail = cairn_detail_of(world, entity);
        detail->depth = (uint16_t)depth;
        detail->depth_epoch = world->hierarchy.depth_epoch;
    }
    return depth;
}

void cairn_hierarchy_forget_depths(cairn_world *world) {
    bool has_wrapped = ++world->hierarchy.depth_epoch == 0;
    for (size_t i = 0; has_wrapped && i < world->entities.details.count; i++) {
        world->entities.details.items[i].depth = 0;
    }
}

cairn_status cairn_hierarchy_require_depth(cairn_world *world, uint32_t parent, uint32_t levels) {
    if (depth_of(world, parent) + levels > CAIRN_MAX_HIERARCHY_DEPTH) {
        return CAIRN_WORLD_FAIL(world, parent, 0, CAIRN_ERROR_LIMIT,
                                "the hierarchy would be more than %d entities deep",
                                CAIRN_MAX_HIERARCHY_DEPTH);
    }
    return CAIRN_OK;
}

cairn_status cairn_hierarchy_prepare_name(cairn_world *world, uint32_t parent, cairn_bytes name,
                                          char **copy) {
    CAIRN_TRY(cairn_name_check(name, CAIRN_ERROR_ARGUMENT, &world->error));
    uint32_t holder = cairn_hierarchy_find(world, parent, name);
    if (holder) {
        return CAIRN_WORLD_FAIL(world, holder, 0, CAIRN_ERROR_EXISTS, "the name '%s' is taken",
                                cairn_detail_of(world, holder)->name);
    }
    if (!cairn_index_reserve(&world->allocator, &world->hierarchy.names, 1)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    *copy = cairn_duplicate(&world->allocator, name);
    return *copy ? CAIRN_OK : CAIRN_WORLD_FAIL_MEMORY(world);
}

static uint32_t name_hash(const cairn_world *world, uint32_t entity) {
    return cairn_hash_bytes(cairn_parent_of(world, entity), cairn_name_of(world, entity));
}

void cairn_hierarchy_list_name(cairn_world *world, uint32_t entity) {
    if (cairn_detail_of(world, entity)->name) {
        (void)cairn_index_add(&world->allocator, &world->hierarchy.names, name_hash(world, entity),
                              entity);
    }
}

void cairn_hierarchy_unlist_name(cairn_world *world, uint32_t entity) {
    if (cairn_detail_of(world, entity)->name) {
        cairn_index_remove(&world->hierarchy.names, name_hash(world, entity), entity);
    }
}

static cairn_status prepare_move(cairn_world *world, uint32_t entity, uint32_t parent) {
    if (cairn_hierarchy_contains(world, entity, parent)) {
        return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_ARGUMENT,
                                "the new parent is the entity or below it, which makes a cycle");
    }
    CAIRN_TRY(cairn_detail_ensure(world, parent));
    if (depth_of(world, parent) > depth_of(world, cairn_parent_of(world, entity))) {
        CAIRN_TRY(cairn_hierarchy_require_depth(world, parent, height_of(world, entity)));
    }
    return CAIRN_OK;
}

static void forget_depths_from(cairn_world *world, uint32_t top) {
    cairn_entity_detail *detail = cairn_detail_of(world, top);
    if (detail->first_child) {
        cairn_hierarchy_forget_depths(world);
    } else if (detail->depth) {
        detail->depth = 0;
    }
}

static void replace_name(cairn_world *world, uint32_t entity, char *name) {
    cairn_entity_detail *detail = cairn_detail_of(world, entity);
    if (!cairn_journal_keep_name(world, entity)) {
        cairn_deallocate(&world->allocator, detail->name);
    }
    detail->name = name;
}

cairn_status cairn_hierarchy_place(cairn_world *world, uint32_t entity, uint32_t parent,
                                   const char *name) {
    const char *old_name = cairn_detail_of(world, entity)->name;
    bool moves = parent != cairn_parent_of(world, entity);
    bool same_name = name && old_name ? strcmp(name, old_name) == 0 : name == old_name;
    if (!moves && same_name) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_require_changeable(world, entity, moves ? "moved" : "renamed"));
    if (moves) {
        CAIRN_TRY(prepare_move(world, entity, parent));
    }
    CAIRN_TRY(cairn_journal_reserve(world));
    char *copy = NULL;
    if (name) {
        CAIRN_TRY(cairn_detail_ensure(world, entity));
        CAIRN_TRY(cairn_hierarchy_prepare_name(world, parent, cairn_text(name), &copy));
    }

    cairn_journal_touch(world, entity);
    cairn_rules_withdraw(world, entity);
    cairn_hierarchy_unlist_name(world, entity);
    if (name || old_name) {
        replace_name(world, entity, copy);
    }
    if (moves) {
        cairn_hierarchy_unlink(world, entity);
        cairn_hierarchy_link(world, entity, parent, 0);
        forget_depths_from(world, entity);
    }
    cairn_hierarchy_list_name(world, entity);
    cairn_rules_publish(world, entity);
    return CAIRN_OK;
}

cairn_status cairn_hierarchy_reorder(cairn_world *world, uint32_t entity, uint32_t before) {
    CAIRN_TRY(cairn_journal_reserve(world));
    cairn_hierarchy_unlink(world, entity);
    cairn_hierarchy_link(world, entity, cairn_parent_of(world, entity), before);
    return CAIRN_OK;
}
