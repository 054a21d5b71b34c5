/* Searching what an entity is an instance of. */
#include "ecs/bases.h"

#include "ecs/failure.h"
#include "ecs/query/pattern.h"
#include "ecs/tracking.h"

static uint32_t *link_after(const cairn_world *world, uint32_t base) {
    return &cairn_detail_of(world, base)->next_base;
}

static bool comes_before(const cairn_world *world, uint32_t a, uint32_t b) {
    return cairn_id_compare(&world->entities.ids[a], &world->entities.ids[b]) < 0;
}

/* Adds the entity's own bases at `end`, the last link of the chain, and returns the new last. */
static uint32_t *chain_direct_bases(const cairn_world *world, uint32_t entity, uint32_t *end) {
    const cairn_table *table = cairn_table_of(world, entity);
    for (uint32_t base = 0; (base = cairn_table_next_target(table, CAIRN_IS_A, base)) != 0;) {
        cairn_entity_detail *detail = cairn_detail_of(world, base);
        if (detail->is_listed) {
            continue;
        }
        uint32_t *link = end;
        while (*link && comes_before(world, *link, base)) {
            link = link_after(world, *link);
        }
        detail->is_listed = true;
        detail->next_base = *link;
        *link = base;
    }
    while (*end) {
        end = link_after(world, *end);
    }
    return end;
}

uint32_t cairn_bases_chain(const cairn_world *world, uint32_t entity) {
    uint32_t first = 0;
    uint32_t *end = chain_direct_bases(world, entity, &first);
    for (uint32_t base = first; base; base = cairn_bases_next(world, base)) {
        end = chain_direct_bases(world, base, end);
    }
    for (uint32_t base = first; base; base = cairn_bases_next(world, base)) {
        cairn_detail_of(world, base)->is_listed = false;
    }
    return first;
}

static bool supplies(const cairn_world *world, uint32_t base, cairn_part_key key) {
    if (!cairn_pattern_is_wild(key)) {
        return cairn_owns(world, base, key);
    }
    const cairn_table_column *column = cairn_pattern_next(world, key, base, 0).column;
    while (column && !cairn_is_inherited(world, column->key)) {
        column = cairn_pattern_next(world, key, base, column->key).column;
    }
    return column != NULL;
}

enum {
    FILTER_BITS = 4096
};

/* The start of the chain, on the stack. */
typedef struct base_list {
    size_t count;
    bool has_overflowed;
    uint64_t filter[FILTER_BITS / 64]; /* Spares most bases the search for a repeat. */
    uint32_t bases[CAIRN_MAX_BASES];
} base_list;

static bool is_repeat(base_list *list, uint32_t base) {
    size_t at = cairn_set_add(list->filter, base % FILTER_BITS) ? 0 : list->count;
    while (at && list->bases[at - 1] != base) {
        at--;
    }
    return at != 0;
}

static void list_direct_bases(const cairn_world *world, uint32_t entity, base_list *list) {
    const cairn_table *table = cairn_table_of(world, entity);
    size_t first = list->count;
    for (uint32_t base = 0; (base = cairn_table_next_target(table, CAIRN_IS_A, base)) != 0;) {
        if (is_repeat(list, base)) {
            continue;
        }
        if (list->count == CAIRN_MAX_BASES) {
            list->has_overflowed = true;
            return;
        }
        size_t at = list->count++;
        for (; at > first && comes_before(world, base, list->bases[at - 1]); at--) {
            list->bases[at] = list->bases[at - 1];
        }
        list->bases[at] = base;
    }
}

static CAIRN_NOINLINE uint32_t search_widely(const cairn_world *world, uint32_t entity,
                                             cairn_part_key key) {
    base_list list;
    list.count = 0;
    list.has_overflowed = false;
    memset(list.filter, 0, sizeof list.filter);
    list_direct_bases(world, entity, &list);
    for (size_t i = 0; i < list.count && (!list.has_overflowed || world->readers); i++) {
        if (supplies(world, list.bases[i], key)) {
            return list.bases[i];
        }
        list_direct_bases(world, list.bases[i], &list);
    }
    uint32_t base = list.has_overflowed && !world->readers ? cairn_bases_chain(world, entity) : 0;
    while (base && !supplies(world, base, key)) {
        base = cairn_bases_next(world, base);
    }
    return base;
}

uint32_t cairn_bases_find_owner(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    /* While each entity has one base, the search is a plain climb. */
    for (;;) {
        const cairn_table *table = cairn_table_of(world, entity);
        if (!(table->traits & CAIRN_TRAIT_BASES)) {
            return 0;
        }
        uint32_t base = cairn_table_next_target(table, CAIRN_IS_A, 0);
        if (cairn_table_next_target(table, CAIRN_IS_A, base)) {
            return search_widely(world, entity, key);
        }
        if (supplies(world, base, key)) {
            return base;
        }
        entity = base;
    }
}

bool cairn_bases_include(const cairn_world *world, uint32_t entity, uint32_t base) {
    cairn_part_key key = cairn_key_of(CAIRN_IS_A, base);
    return cairn_part_map_get(&world->tables.uses, key) &&
           (cairn_owns(world, entity, key) || cairn_bases_find_owner(world, entity, key));
}

cairn_status cairn_bases_check(cairn_world *world, uint32_t entity, uint32_t base) {
    if (base == entity || cairn_bases_include(world, base, entity)) {
        return CAIRN_WORLD_FAIL(world, entity, cairn_key_of(CAIRN_IS_A, base), CAIRN_ERROR_ARGUMENT,
                                "the base is the entity or an instance of it, which makes a cycle");
    }
    const cairn_table *table = cairn_table_of(world, entity);
    if (cairn_table_bound(table, cairn_key_of(CAIRN_IS_A + 1, 0)) -
            cairn_table_bound(table, cairn_key_of(CAIRN_IS_A, 1)) >=
        CAIRN_MAX_BASES) {
        return CAIRN_WORLD_FAIL(world, entity, cairn_key_of(CAIRN_IS_A, base), CAIRN_ERROR_LIMIT,
                                "an entity has at most %d direct bases", CAIRN_MAX_BASES);
    }
    return CAIRN_OK;
}
