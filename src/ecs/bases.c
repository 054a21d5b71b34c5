/* Searching what an entity is an instance of. */
#include "ecs/bases.h"

#include "ecs/failure.h"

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

uint32_t cairn_bases_find_owner(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    /* While each entity has one base, the search is a plain climb that writes nothing. */
    for (;;) {
        const cairn_table *table = cairn_table_of(world, entity);
        if (!(table->traits & CAIRN_TRAIT_BASES)) {
            return 0;
        }
        uint32_t base = cairn_table_next_target(table, CAIRN_IS_A, 0);
        if (cairn_table_next_target(table, CAIRN_IS_A, base)) {
            break;
        }
        if (cairn_owns(world, base, key)) {
            return base;
        }
        entity = base;
    }
    uint32_t base = cairn_bases_chain(world, entity);
    while (base && !cairn_owns(world, base, key)) {
        base = cairn_bases_next(world, base);
    }
    return base;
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
    return CAIRN_OK;
}
