/* An entity's bases, and what it has through them. */
#include "inspector/bases.h"

#include "cairn/world.h"

static void add_once(cairn_lineage *lineage, cairn_entity base) {
    for (size_t i = 0; i < lineage->count; i++) {
        if (lineage->items[i].entity == base) {
            return;
        }
    }
    if (lineage->count <= CAIRN_MAX_BASES) {
        lineage->items[lineage->count++].entity = base;
    }
}

cairn_status cairn_ask_lineage(cairn_ask *ask, cairn_entity entity, cairn_lineage *lineage) {
    cairn_entity is_a = cairn_ask_core(ask, "IsA");
    *lineage = (cairn_lineage){
        cairn_arena_allocate(&ask->arena, CAIRN_MAX_BASES + 1, sizeof *lineage->items), 0};
    if (!lineage->items) {
        return CAIRN_FAIL_MEMORY(ask->error);
    }
    add_once(lineage, entity);
    for (size_t next = 0; next < lineage->count; next++) {
        cairn_owned *owned = &lineage->items[next].owned;
        CAIRN_TRY(cairn_ask_owned(ask, lineage->items[next].entity, owned));
        for (size_t i = 0; i < owned->count; i++) {
            const cairn_column *column = &owned->columns[i];
            if (column->part.component == is_a && column->part.target && !column->mark) {
                add_once(lineage, column->part.target);
            }
        }
    }
    return CAIRN_OK;
}

size_t cairn_lineage_find(cairn_lineage lineage, size_t start, cairn_part part) {
    while (start < lineage.count && !cairn_owned_find(lineage.items[start].owned, part)) {
        start++;
    }
    return start;
}

cairn_status cairn_ask_is_inherited(cairn_ask *ask, cairn_part part, bool *is_inherited) {
    cairn_part trait = {cairn_ask_core(ask, "OnInstantiate"), cairn_ask_core(ask, "Inherit")};
    cairn_owned traits;
    CAIRN_TRY(cairn_ask_owned(ask, part.component, &traits));
    *is_inherited = cairn_owned_find(traits, trait) != NULL;
    return CAIRN_OK;
}
