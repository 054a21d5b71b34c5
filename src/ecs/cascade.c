/* Working out all that a delete takes with it. */
#include "ecs/cascade.h"

#include "ecs/failure.h"
#include "ecs/ranking.h"
#include "ecs/table.h"
#include "ecs/type.h"

/* The trait that applies when a part loses its first entity, and when it loses its second. */
static const struct condition {
    uint32_t trait;
    const char *name;
} conditions[2] = {{CAIRN_ON_DELETE, "OnDelete"}, {CAIRN_ON_DELETE_TARGET, "OnDeleteTarget"}};

/* An entity that only has a mark for a part does not have the part, so it just loses the mark. A
 * relationship that the transaction has deleted lingers in empty tables. */
static bool calls_for(const cairn_world *world, cairn_part_key key, int side, uint32_t action) {
    uint32_t first = cairn_key_first(key);
    return cairn_key_mark(key) == CAIRN_MARK_NONE && cairn_table_of(world, first) &&
           cairn_owns(world, first, cairn_key_of(conditions[side].trait, action));
}

/* Deletes the holder of a part, or refuses to leave it without. */
static cairn_status act(cairn_world *world, cairn_entity_set *doomed, uint32_t holder,
                        cairn_part_key key, int side, uint32_t action) {
    if (action == CAIRN_CLEANUP_DELETE) {
        CAIRN_TRY(cairn_require_changeable(world, holder, "deleted"));
        return cairn_entity_set_add(world, doomed, holder);
    }
    if (cairn_entity_set_has(doomed, holder)) {
        return CAIRN_OK;
    }
    return CAIRN_WORLD_FAIL(world, holder, key, CAIRN_ERROR_STATE,
                            "the delete would take this part away, which (%s, Panic) forbids",
                            conditions[side].name);
}

static cairn_status act_on_holders(cairn_world *world, cairn_entity_set *doomed,
                                   const cairn_part_use *use, int side, uint32_t action) {
    for (const cairn_table_column *column = use->columns; column; column = column->next) {
        for (uint32_t row = 0; row < column->table->count; row++) {
            uint32_t holder = cairn_index_of(column->table->entities[row]);
            CAIRN_TRY(act(world, doomed, holder, use->key, side, action));
        }
    }
    return CAIRN_OK;
}

static cairn_status act_on_mentions(cairn_world *world, cairn_entity_set *doomed, uint32_t entity,
                                    uint32_t action) {
    for (int side = 0; side < 2; side++) {
        const cairn_part_use *use = cairn_detail_of(world, entity)->uses[side];
        for (; use; use = use->next[side]) {
            if (calls_for(world, use->key, side, action)) {
                CAIRN_TRY(act_on_holders(world, doomed, use, side, action));
            }
        }
    }
    return CAIRN_OK;
}

/* The order of tables, and of the rows of a side table, is not the same on every peer. */
static cairn_status sort_from(cairn_world *world, cairn_entity_set *doomed, size_t first) {
    uint32_t *members = doomed->members.items + first;
    size_t count = doomed->members.count - first;
    if (!cairn_ranking_start(world, count)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    for (size_t i = 0; i < count; i++) {
        cairn_ranking_add(world, cairn_rank_entity(world, members[i]));
    }
    cairn_ranking_sort(world);
    for (size_t i = 0; i < count; i++) {
        members[i] = world->tables.ranked.items[i].entity;
    }
    return CAIRN_OK;
}

cairn_status cairn_cascade_spread(cairn_world *world, cairn_entity_set *doomed) {
    for (size_t i = 0; i < doomed->members.count; i++) {
        uint32_t entity = doomed->members.items[i];
        uint32_t child = cairn_detail_of(world, entity)->first_child;
        for (; child; child = world->entities.nodes[child].next) {
            CAIRN_TRY(cairn_entity_set_add(world, doomed, child));
        }
        size_t first_holder = doomed->members.count;
        CAIRN_TRY(act_on_mentions(world, doomed, entity, CAIRN_CLEANUP_DELETE));
        CAIRN_TRY(world->sharing.is_on ? sort_from(world, doomed, first_holder) : CAIRN_OK);
    }
    for (size_t i = 0; i < doomed->members.count; i++) {
        CAIRN_TRY(act_on_mentions(world, doomed, doomed->members.items[i], CAIRN_CLEANUP_PANIC));
    }
    return CAIRN_OK;
}

static void count_nested(const cairn_world *world, const cairn_entity_set *doomed, int change) {
    for (size_t i = 0; i < doomed->members.count; i++) {
        const cairn_type *type = cairn_type_of(world, doomed->members.items[i]);
        if (type) {
            cairn_type_count_nested(type, change);
        }
    }
}

cairn_status cairn_cascade_check_types(cairn_world *world, const cairn_entity_set *doomed) {
    count_nested(world, doomed, -1);
    uint32_t needed = 0;
    for (size_t i = 0; i < doomed->members.count && !needed; i++) {
        const cairn_type *type = cairn_type_of(world, doomed->members.items[i]);
        needed = type && type->nested_in ? type->entity : 0;
    }
    count_nested(world, doomed, 1);
    if (needed) {
        return CAIRN_WORLD_FAIL(world, needed, 0, CAIRN_ERROR_STATE,
                                "the type cannot be deleted while another type uses it");
    }
    return CAIRN_OK;
}
