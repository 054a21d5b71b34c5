/* Keeping layouts in step with the Merge and Sync pairs on types and on their members. */
#include "ecs/rules.h"

#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/table.h"
#include "ecs/traits.h"
#include "schema/layout.h"

_Static_assert(CAIRN_TEXT - CAIRN_MERGE == CAIRN_MERGE_TEXT, "rules and their entities agree");
_Static_assert(CAIRN_EPHEMERAL - CAIRN_SYNCED == CAIRN_SYNC_EPHEMERAL,
               "modes and their entities agree");

static cairn_merge_rule merge_of(const cairn_table *table) {
    uint32_t rule = cairn_table_next_target(table, CAIRN_MERGE, 0);
    return rule ? (cairn_merge_rule)(rule - CAIRN_MERGE) : CAIRN_MERGE_UNSTATED;
}

static cairn_sync_mode sync_of(const cairn_table *table) {
    uint32_t mode = cairn_table_next_target(table, CAIRN_SYNC, 0);
    return mode ? (cairn_sync_mode)(mode - CAIRN_SYNCED) : CAIRN_SYNC_SYNCED;
}

/* The members of a type that is not built in lie in its own arena, so they may be written. */
static void show_on_member(const cairn_member *member, const cairn_table *table) {
    ((cairn_member *)member)->merge = merge_of(table);
    ((cairn_member *)member)->sync = sync_of(table);
}

/* The type that an entity is, unless it is built in: those are the same in every world. */
static cairn_type *own_type(const cairn_world *world, uint32_t entity) {
    return cairn_is_built_in(world, entity) ? NULL : cairn_type_of(world, entity);
}

/* The layouts that nest this one change with it, and only they know that they do. */
static void track_layout(cairn_world *world, const cairn_type *type) {
    cairn_track_entity(world, type->entity);
    bool is_heard = type->nested_in && world->tracking.watches;
    for (size_t i = 0; is_heard && i < world->entities.details.count; i++) {
        const cairn_type *other = world->entities.details.items[i].type;
        if (other && !cairn_is_built_in(world, other->entity)) {
            cairn_track_entity(world, other->entity);
        }
    }
}

static void show(cairn_world *world, uint32_t entity, const cairn_table *table) {
    cairn_type *type = own_type(world, entity);
    if (type && (!cairn_id_equal(&type->layout.id, &world->entities.ids[entity]) ||
                 type->layout.merge != merge_of(table) || type->layout.sync != sync_of(table))) {
        track_layout(world, type);
        type->layout.id = world->entities.ids[entity];
        type->layout.merge = merge_of(table);
        type->layout.sync = sync_of(table);
    }
    if (!(cairn_traits_of(world, entity) & CAIRN_TRAIT_RULES)) {
        return;
    }
    const cairn_type *owner = own_type(world, cairn_parent_of(world, entity));
    const cairn_member *member =
        owner ? cairn_layout_find_member(&owner->layout, cairn_name_of(world, entity)) : NULL;
    if (member) {
        track_layout(world, owner);
        show_on_member(member, table);
    }
}

void cairn_rules_withdraw(cairn_world *world, uint32_t entity) {
    show(world, entity, world->tables.empty);
}

void cairn_rules_publish(cairn_world *world, uint32_t entity) {
    show(world, entity, cairn_table_of(world, entity));
}

void cairn_rules_refresh(cairn_world *world, uint32_t type) {
    cairn_rules_publish(world, type);
    const cairn_layout *layout = &cairn_type_of(world, type)->layout;
    for (size_t i = 0; i < layout->member_count; i++) {
        uint32_t child = cairn_hierarchy_find(world, type, cairn_text(layout->members[i].name));
        show_on_member(&layout->members[i],
                       child ? cairn_table_of(world, child) : world->tables.empty);
    }
}

cairn_status cairn_rules_state(cairn_world *world, uint32_t entity, cairn_merge_rule merge,
                               cairn_sync_mode sync) {
    if (merge != CAIRN_MERGE_UNSTATED) {
        uint32_t rule = CAIRN_MERGE + (uint32_t)merge;
        CAIRN_TRY(cairn_traits_add(world, entity, cairn_key_of(CAIRN_MERGE, rule)));
    }
    if (sync != CAIRN_SYNC_SYNCED) {
        uint32_t mode = CAIRN_SYNCED + (uint32_t)sync;
        CAIRN_TRY(cairn_traits_add(world, entity, cairn_key_of(CAIRN_SYNC, mode)));
    }
    return CAIRN_OK;
}

cairn_status cairn_rules_check(cairn_world *world, uint32_t entity, cairn_part_key key) {
    uint32_t target = cairn_key_second(key);
    if (!target || cairn_key_mark(key) != CAIRN_MARK_NONE) {
        return CAIRN_OK;
    }
    if (cairn_key_first(key) == CAIRN_MERGE && (target < CAIRN_KEEP_BOTH || target > CAIRN_TEXT)) {
        return CAIRN_WORLD_FAIL(
            world, entity, key, CAIRN_ERROR_ARGUMENT,
            "the target of Merge must be KeepBoth, LastWriter, Counter, AddWins or Text");
    }
    if (cairn_key_first(key) == CAIRN_SYNC && (target < CAIRN_SYNCED || target > CAIRN_EPHEMERAL)) {
        return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_ARGUMENT,
                                "the target of Sync must be Synced, LatestOnly or Ephemeral");
    }
    return CAIRN_OK;
}
