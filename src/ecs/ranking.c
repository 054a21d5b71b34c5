/* An order of tables that follows from the stable ids of their parts. */
#include "ecs/ranking.h"

/* Peers must agree on this, so it is not one of base/hash.h, which may change. */
static uint64_t stir(uint64_t state, uint64_t value) {
    state = (state ^ value) * 0xbf58476d1ce4e5b9U;
    state = (state ^ state >> 27) * 0x94d049bb133111ebU;
    return state ^ state >> 31;
}

cairn_ranked cairn_rank_entity(const cairn_world *world, uint32_t entity) {
    const uint8_t *id = world->entities.ids[entity].bytes;
    return (cairn_ranked){cairn_load_big_endian(id), cairn_load_big_endian(id + 8), NULL, entity};
}

static uint64_t stir_id(const cairn_world *world, uint64_t state, uint32_t entity) {
    cairn_ranked id = cairn_rank_entity(world, entity);
    return stir(stir(state, id.rank), id.tie_break);
}

/* A sum, since the order of the columns depends on handles. */
cairn_ranked cairn_rank_table(const cairn_world *world, cairn_table *table) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < table->column_count; i++) {
        cairn_part_key key = table->columns[i]->key;
        sum += stir_id(world, stir_id(world, cairn_key_mark(key), cairn_key_first(key)),
                       cairn_key_second(key));
    }
    return (cairn_ranked){sum, table->serial, table, 0};
}

bool cairn_ranking_start(cairn_world *world, size_t count) {
    world->tables.ranked.count = 0;
    return CAIRN_RESERVE(&world->allocator, &world->tables.ranked, count);
}

static bool comes_before(const cairn_ranked *a, const cairn_ranked *b) {
    return a->rank != b->rank ? a->rank < b->rank : a->tie_break < b->tie_break;
}

static void sift_down(cairn_ranked *heap, size_t count, size_t hole, cairn_ranked item) {
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && comes_before(&heap[child], &heap[child + 1]);
        if (!comes_before(&item, &heap[child])) {
            break;
        }
        heap[hole] = heap[child];
    }
    heap[hole] = item;
}

void cairn_ranking_sort(cairn_world *world) {
    cairn_ranked *items = world->tables.ranked.items;
    size_t count = world->tables.ranked.count;
    for (size_t parent = count / 2; parent-- > 0;) {
        sift_down(items, count, parent, items[parent]);
    }
    while (count-- > 1) {
        cairn_ranked displaced = items[count];
        items[count] = items[0];
        sift_down(items, count, 0, displaced);
    }
}
