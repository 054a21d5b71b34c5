/* Letting a transaction that builds something again use the entities of the last time. */
#include "ecs/recycling.h"

#include "ecs/cell.h"
#include "ecs/journal.h"
#include "ecs/saved_row.h"

void cairn_world_recycle(cairn_world *world, cairn_recycler *recycler) {
    world->journal.recycler = recycler;
}

bool cairn_world_has_holding(const cairn_world *world, cairn_holding holding) {
    return cairn_is_alive(world, holding.entity) && cairn_is_alive(world, holding.part.component) &&
           (!holding.part.target || cairn_is_alive(world, holding.part.target)) &&
           cairn_owns(world, cairn_index_of(holding.entity),
                      cairn_key_with_mark(cairn_key_of_part(holding.part), holding.mark));
}

/* `before` is the table that the entity started in, or NULL if it is new. */
static cairn_status visit_gains(cairn_world *world, uint32_t entity, const cairn_table *before,
                                cairn_holding_fn *visit, void *context) {
    if (!cairn_table_of(world, entity)) {
        return CAIRN_OK;
    }
    const cairn_table_column *column = cairn_cell_after(world, entity, 0).column;
    for (; column; column = cairn_cell_after(world, entity, column->key).column) {
        if (before &&
            (cairn_table_find(before, column->key) || cairn_kept_find(world, entity, column))) {
            continue;
        }
        CAIRN_TRY(visit(context, (cairn_holding){cairn_handle_of(world, entity),
                                                 cairn_part_of_key(world, column->key),
                                                 cairn_key_mark(column->key)}));
    }
    return CAIRN_OK;
}

cairn_status cairn_world_visit_gained(cairn_world *world, cairn_holding_fn *visit, void *context) {
    const cairn_journal *journal = &world->journal;
    for (size_t i = 0; i < journal->created.count; i++) {
        CAIRN_TRY(visit_gains(world, journal->created.items[i], NULL, visit, context));
    }
    for (size_t i = 0; i < journal->rows.count; i++) {
        uint32_t entity = 0;
        const cairn_table *before = cairn_saved_row_table(world, i, &entity);
        CAIRN_TRY(visit_gains(world, entity, before, visit, context));
    }
    return CAIRN_OK;
}

bool cairn_entity_has_columns(const cairn_world *world, cairn_entity entity) {
    return cairn_detail_of(world, cairn_index_of(entity))->uses[0] != NULL;
}

cairn_entity cairn_entity_find_user(const cairn_world *world, cairn_entity entity) {
    const cairn_entity_detail *detail = cairn_detail_of(world, cairn_index_of(entity));
    for (int side = 0; side < 2; side++) {
        for (const cairn_part_use *use = detail->uses[side]; use; use = use->next[side]) {
            bool counts = side == 0 || (use->type && use->type == detail->type);
            for (const cairn_table_column *at = use->columns; counts && at; at = at->next) {
                if (at->table->count) {
                    return at->table->entities[0];
                }
            }
        }
    }
    return 0;
}
