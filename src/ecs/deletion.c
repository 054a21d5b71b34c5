/* Deleting an entity with all that depends on it. */
#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/ids.h"
#include "ecs/row.h"
#include "ecs/store.h"

/* Moves every entity of a table to the one that has no part that mentions `doomed`. */
static cairn_status vacate(cairn_world *world, const cairn_table *table, uint32_t doomed) {
    CAIRN_TRY(cairn_table_start_draft(world, table, 0));
    cairn_typed_key *parts = world->tables.draft.items;
    size_t kept = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (cairn_key_first(parts[i].key) != doomed && cairn_key_second(parts[i].key) != doomed) {
            parts[kept++] = parts[i];
        }
    }
    world->tables.draft.count = kept;
    cairn_table *to = NULL;
    CAIRN_TRY(cairn_table_from_draft(world, &to));
    while (table->count) {
        CAIRN_TRY(cairn_row_move(world, cairn_index_of(table->entities[table->count - 1]), to));
    }
    return CAIRN_OK;
}

static cairn_status remove_everywhere(cairn_world *world, const cairn_part_use *use,
                                      uint32_t doomed) {
    for (const cairn_table_column *column = use->columns; column; column = column->next) {
        cairn_table *table = column->table;
        if (table->count) {
            /* The pin keeps the lists that are being walked as they are. */
            table->pins++;
            cairn_status status = vacate(world, table, doomed);
            table->pins--;
            CAIRN_TRY(status);
        }
    }
    return CAIRN_OK;
}

static cairn_status remove_mentions(cairn_world *world, uint32_t entity) {
    for (int side = 0; side < 2; side++) {
        const cairn_part_use *use = cairn_detail_of(world, entity)->uses[side];
        for (; use; use = use->next[side]) {
            CAIRN_TRY(remove_everywhere(world, use, entity));
        }
    }
    return CAIRN_OK;
}

/* Outside a transaction, this cannot fail for an entity that no part mentions. */
static cairn_status delete_leaf(cairn_world *world, uint32_t entity) {
    bool has_detail = world->entities.nodes[entity].detail != 0;
    if (has_detail) {
        CAIRN_TRY(remove_mentions(world, entity));
    }
    CAIRN_TRY(cairn_row_move(world, entity, world->tables.empty));
    CAIRN_TRY(cairn_journal_reserve(world));
    cairn_hierarchy_unlink(world, entity);
    cairn_ids_withdraw(world, entity);
    if (has_detail) {
        cairn_hierarchy_unlist_name(world, entity);
    }
    cairn_hierarchy_forget_depth(world);
    world->entities.records[entity].table = NULL;
    if (!world->journal.is_open) {
        cairn_store_release(world, entity);
    }
    return CAIRN_OK;
}

static cairn_status delete_subtree(cairn_world *world, uint32_t top) {
    uint32_t at = top;
    for (;;) {
        while (cairn_detail_of(world, at)->first_child) {
            at = cairn_detail_of(world, at)->first_child;
        }
        uint32_t parent = cairn_parent_of(world, at);
        CAIRN_TRY(delete_leaf(world, at));
        if (at == top) {
            return CAIRN_OK;
        }
        at = parent;
    }
}

static bool others_may_depend_on(const cairn_world *world, uint32_t top) {
    for (uint32_t at = top; at; at = cairn_hierarchy_walk(world, top, at)) {
        const cairn_entity_detail *detail = cairn_detail_of(world, at);
        if (detail->type || detail->uses[0] || detail->uses[1]) {
            return true;
        }
    }
    return false;
}

static void count_nested_in_subtree(const cairn_world *world, uint32_t top, int change) {
    for (uint32_t at = top; at; at = cairn_hierarchy_walk(world, top, at)) {
        if (cairn_type_of(world, at)) {
            cairn_type_count_nested(cairn_type_of(world, at), change);
        }
    }
}

/* A type in the subtree that a type outside it nests, or zero. */
static uint32_t find_needed_type(const cairn_world *world, uint32_t top) {
    count_nested_in_subtree(world, top, -1);
    uint32_t at = top;
    while (at && !(cairn_type_of(world, at) && cairn_type_of(world, at)->nested_in)) {
        at = cairn_hierarchy_walk(world, top, at);
    }
    count_nested_in_subtree(world, top, 1);
    return at;
}

cairn_status cairn_entity_delete(cairn_world *world, cairn_entity entity) {
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    uint32_t top = cairn_index_of(entity);
    CAIRN_TRY(cairn_require_changeable(world, top, "deleted"));
    if (!world->entities.nodes[top].detail) {
        return delete_leaf(world, top);
    }
    if (!others_may_depend_on(world, top)) {
        return delete_subtree(world, top);
    }
    uint32_t needed = find_needed_type(world, top);
    if (needed) {
        return CAIRN_WORLD_FAIL(world, needed, 0, CAIRN_ERROR_STATE,
                                "the type cannot be deleted while another type uses it");
    }
    bool outermost = cairn_journal_enter(world);
    return cairn_journal_leave(world, outermost, delete_subtree(world, top));
}
