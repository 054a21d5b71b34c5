/* Deleting entities. */
#include "ecs/deletion.h"

#include "ecs/call.h"
#include "ecs/cascade.h"
#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/ids.h"
#include "ecs/ranking.h"
#include "ecs/row.h"
#include "ecs/store.h"

/* ---- The parts that name the doomed ---- */

static uint32_t last_entity(const cairn_table *table) {
    return cairn_index_of(table->entities[table->count - 1]);
}

static cairn_status vacate_side_table(cairn_world *world, const cairn_table *table) {
    while (table->count) {
        CAIRN_TRY(cairn_row_toggle(world, last_entity(table), table->columns[0]->key));
    }
    return CAIRN_OK;
}

/* Moves every entity of a table to the one that has no part that mentions any of the doomed. */
static cairn_status vacate(cairn_world *world, const cairn_table *table,
                           const cairn_entity_set *doomed) {
    CAIRN_TRY(cairn_table_start_draft(world, table, 0));
    cairn_typed_key *parts = world->tables.draft.items;
    size_t kept = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!cairn_entity_set_has(doomed, cairn_key_first(parts[i].key)) &&
            !cairn_entity_set_has(doomed, cairn_key_second(parts[i].key))) {
            parts[kept++] = parts[i];
        }
    }
    world->tables.draft.count = kept;
    cairn_table *to = NULL;
    CAIRN_TRY(cairn_table_from_draft(world, &to));
    while (table->count) {
        CAIRN_TRY(cairn_row_move(world, last_entity(table), to));
    }
    return CAIRN_OK;
}

/* Lists each table that has rows, once for each of its parts that mentions the entity. */
static cairn_status list_mentions(cairn_world *world, uint32_t entity) {
    for (int side = 0; side < 2; side++) {
        const cairn_part_use *use = cairn_detail_of(world, entity)->uses[side];
        for (; use; use = use->next[side]) {
            for (const cairn_table_column *column = use->columns; column; column = column->next) {
                if (column->table->count && !CAIRN_PUSH(&world->allocator, &world->tables.ranked,
                                                        (cairn_ranked){.table = column->table})) {
                    return CAIRN_WORLD_FAIL_MEMORY(world);
                }
            }
        }
    }
    return CAIRN_OK;
}

/* Pins each listed table. Their order decides that of the rows which they join. */
static void hold_listed(cairn_world *world) {
    cairn_ranked *listed = world->tables.ranked.items;
    const cairn_table *last = NULL;
    for (size_t i = 0; i < world->tables.ranked.count; i++) {
        cairn_table *table = listed[i].table;
        table->pins++;
        if (world->sharing.is_on) {
            listed[i] = table == last ? listed[i - 1] : cairn_rank_table(world, table);
        }
        last = table;
    }
    if (world->sharing.is_on) {
        cairn_ranking_sort(world);
    }
}

static cairn_status remove_mentions(cairn_world *world, const cairn_entity_set *doomed) {
    CAIRN_TRY(cairn_cascade_check_types(world, doomed));
    world->tables.ranked.count = 0;
    for (size_t i = 0; i < doomed->members.count; i++) {
        CAIRN_TRY(list_mentions(world, doomed->members.items[i]));
    }
    hold_listed(world);
    cairn_status status = CAIRN_OK;
    for (size_t i = 0; i < world->tables.ranked.count; i++) {
        cairn_table *table = world->tables.ranked.items[i].table;
        if (status == CAIRN_OK && table->count) {
            status =
                table->is_side ? vacate_side_table(world, table) : vacate(world, table, doomed);
        }
        table->pins--;
    }
    return status;
}

/* ---- The doomed themselves ---- */

/* For an entity that no part mentions. Outside a transaction only the first step can fail. */
CAIRN_INLINE cairn_status delete_leaf(cairn_world *world, uint32_t entity) {
    CAIRN_TRY(cairn_row_clear_dying(world, entity));
    CAIRN_TRY(cairn_journal_reserve(world));
    cairn_hierarchy_unlink(world, entity);
    cairn_ids_withdraw(world, entity);
    if (world->entities.nodes[entity].detail) {
        cairn_hierarchy_unlist_name(world, entity);
        cairn_detail_of(world, entity)->depth = 0;
    }
    world->entities.records[entity].table = NULL;
    if (!world->journal.is_open) {
        cairn_store_release(world, entity);
    }
    return CAIRN_OK;
}

/* Children go before their parents. */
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

static bool others_may_depend_on(const cairn_world *world, uint32_t entity) {
    const cairn_entity_detail *detail = cairn_detail_of(world, entity);
    return detail->type || detail->uses[0] || detail->uses[1];
}

/* Whether deleting a subtree touches nothing else and cannot fail, so that it needs no journal. */
static bool comes_away_cleanly(const cairn_world *world, uint32_t top) {
    for (uint32_t at = top; at; at = cairn_hierarchy_walk(world, top, at)) {
        if (others_may_depend_on(world, at) || !cairn_row_clear_is_sure(world, at)) {
            return false;
        }
    }
    return true;
}

static bool is_named_only_by_free_side_tables(const cairn_world *world, uint32_t entity) {
    for (int side = 0; side < 2; side++) {
        const cairn_part_use *use = cairn_detail_of(world, entity)->uses[side];
        for (; use; use = use->next[side]) {
            if (use->storage != CAIRN_STORAGE_SIDE || use->columns->table->locks) {
                return false;
            }
        }
    }
    return true;
}

/* Losing a DontFragment part needs no memory. The journal would list all the other parts of each
 * holder, which makes deleting its many targets one by one quadratic. */
static bool cascade_is_sure(const cairn_world *world, const cairn_entity_set *doomed) {
    for (size_t i = 0; i < doomed->members.count; i++) {
        uint32_t entity = doomed->members.items[i];
        if (cairn_type_of(world, entity) || !cairn_row_clear_is_sure(world, entity) ||
            !is_named_only_by_free_side_tables(world, entity)) {
            return false;
        }
    }
    return true;
}

/* The same holds for a wide table, which the journal would also have copied. If it is all that
 * stands in the way of a sure deletion, the one part that names the first of the doomed goes now.
 */
static void narrow_holders(cairn_world *world, const cairn_entity_set *doomed) {
    for (size_t i = 0; i < doomed->members.count; i++) {
        uint32_t entity = doomed->members.items[i];
        if ((i && others_may_depend_on(world, entity)) || !cairn_row_clear_is_sure(world, entity)) {
            return;
        }
    }
    const cairn_entity_detail *top = cairn_detail_of(world, doomed->members.items[0]);
    const cairn_part_use *use = top->uses[1];
    if (top->type || top->uses[0] || !use || use->next[1] || world->journal.is_open) {
        return;
    }
    for (const cairn_table_column *column = use->columns; column; column = column->next) {
        if (!cairn_table_can_reshape(world, column->table, use->key)) {
            return;
        }
    }
    while (top->uses[1]) {
        cairn_table_narrow(world, use->columns);
    }
}

static cairn_status delete_doomed(cairn_world *world, const cairn_entity_set *doomed) {
    CAIRN_TRY(remove_mentions(world, doomed));
    /* In reverse, so that an entity outlasts those that it has doomed. */
    for (size_t i = doomed->members.count; i-- > 0;) {
        uint32_t entity = doomed->members.items[i];
        if (cairn_table_of(world, entity) &&
            !cairn_entity_set_has(doomed, cairn_parent_of(world, entity))) {
            CAIRN_TRY(delete_subtree(world, entity));
        }
    }
    return CAIRN_OK;
}

static cairn_status delete_cascade(cairn_world *world, cairn_entity_set *doomed, uint32_t top) {
    CAIRN_TRY(cairn_entity_set_add(world, doomed, top));
    CAIRN_TRY(cairn_cascade_spread(world, doomed));
    narrow_holders(world, doomed);
    bool outermost = !cascade_is_sure(world, doomed) && cairn_journal_enter(world);
    return cairn_journal_leave(world, outermost, delete_doomed(world, doomed));
}

static CAIRN_NOINLINE cairn_status delete_with_dependents(cairn_world *world, uint32_t top) {
    if (comes_away_cleanly(world, top)) {
        return delete_subtree(world, top);
    }
    cairn_entity_set doomed = {0};
    cairn_status status = delete_cascade(world, &doomed, top);
    cairn_entity_set_free(world, &doomed);
    return status;
}

static inline cairn_status require_deletable(cairn_world *world, cairn_entity entity) {
    CAIRN_TRY(cairn_require_alive(world, entity, "entity"));
    return cairn_require_changeable(world, cairn_index_of(entity), "deleted");
}

cairn_status cairn_entity_delete(cairn_world *world, cairn_entity entity) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    CAIRN_TRY(require_deletable(world, entity));
    uint32_t top = cairn_index_of(entity);
    return cairn_call_end(world, world->entities.nodes[top].detail
                                     ? delete_with_dependents(world, top)
                                     : delete_leaf(world, top));
}

/* ---- Without traits ---- */

static cairn_status detach_all(cairn_world *world, cairn_entity_set *doomed,
                               const cairn_entity *entities, size_t count) {
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(require_deletable(world, entities[i]));
        if (others_may_depend_on(world, cairn_index_of(entities[i]))) {
            CAIRN_TRY(cairn_entity_set_add(world, doomed, cairn_index_of(entities[i])));
        }
    }
    return remove_mentions(world, doomed);
}

cairn_status cairn_delete_literally(cairn_world *world, const cairn_entity *entities,
                                    size_t count) {
    cairn_entity_set doomed = {0};
    cairn_status status = detach_all(world, &doomed, entities, count);
    cairn_entity_set_free(world, &doomed);
    CAIRN_TRY(status);
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(cairn_require_alive(world, entities[i], "entity"));
        uint32_t entity = cairn_index_of(entities[i]);
        if (cairn_detail_of(world, entity)->first_child) {
            return CAIRN_WORLD_FAIL(world, entity, 0, CAIRN_ERROR_STATE,
                                    "it cannot be deleted before its children");
        }
        CAIRN_TRY(delete_subtree(world, entity));
    }
    return CAIRN_OK;
}
