/* An order of tables that follows from the stable ids of their parts. While sharing is on, it takes
 * the place of their age wherever a program could tell, since peers make tables at other times. */
#ifndef CAIRN_ECS_RANKING_H
#define CAIRN_ECS_RANKING_H

#include "ecs/table.h"

/* An item of `world->tables.ranked`, which lasts for one step of one call. */
typedef struct cairn_ranked {
    uint64_t rank;
    uint64_t tie_break;
    cairn_table *table;
    uint32_t entity;
} cairn_ranked;

/* The table of the entities without parts comes first. */
cairn_ranked cairn_rank_table(const cairn_world *world, cairn_table *table);

/* By its stable id. */
cairn_ranked cairn_rank_entity(const cairn_world *world, uint32_t entity);

/* Empties the list, and makes room for `count` items. False when there is no memory. */
bool cairn_ranking_start(cairn_world *world, size_t count);

static inline void cairn_ranking_add(cairn_world *world, cairn_ranked item) {
    world->tables.ranked.items[world->tables.ranked.count++] = item;
}

void cairn_ranking_sort(cairn_world *world);

/* Has queries put their tables in order again, as they do after one is freed. */
static inline void cairn_ranking_forget(cairn_world *world) {
    world->tables.freed_count += world->sharing.is_on;
}

/* Follows a change of an entity's id. */
static inline void cairn_ranking_note_id(cairn_world *world, uint32_t entity) {
    const cairn_entity_detail *detail = cairn_detail_of(world, entity);
    if (detail->uses[0] || detail->uses[1]) {
        cairn_ranking_forget(world);
    }
}

#endif
