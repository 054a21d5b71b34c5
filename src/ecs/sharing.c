/* Keeping the handles of content apart from all others. */
#include "ecs/sharing.h"

#include "ecs/failure.h"
#include "ecs/ranking.h"
#include "ecs/store.h"
#include "ecs/tracking.h"

static void set_bit(uint64_t *set, size_t member, bool value) {
    uint64_t bit = UINT64_C(1) << (member % 64);
    set[member / 64] = value ? set[member / 64] | bit : set[member / 64] & ~bit;
}

/* The word is not zero. */
static uint32_t lowest_bit(uint64_t word) {
    uint32_t bit = 0;
    for (uint32_t half = 32; half; half /= 2) {
        bit += word >> bit & ((UINT64_C(1) << half) - 1) ? 0 : half;
    }
    return bit;
}

static bool grow_set(cairn_world *world, uint64_t **set, size_t had, size_t words) {
    uint64_t *grown = cairn_reallocate(&world->allocator, *set, words, sizeof *grown);
    if (grown) {
        memset(grown + had, 0, (words - had) * sizeof *grown);
        *set = grown;
    }
    return grown != NULL;
}

bool cairn_sharing_reserve(cairn_world *world, uint32_t capacity) {
    cairn_sharing *sharing = &world->sharing;
    size_t had = sharing->word_count;
    size_t words = cairn_set_words(capacity);
    if (!sharing->is_on || words <= had) {
        return true;
    }
    if (!grow_set(world, &sharing->shared, had, words) ||
        !grow_set(world, &sharing->spare, had, words) ||
        !grow_set(world, &sharing->spare_words, cairn_set_words(had), cairn_set_words(words))) {
        return false;
    }
    sharing->word_count = words;
    return true;
}

bool cairn_sharing_has(const cairn_world *world, uint32_t entity) {
    return entity < world->entities.count &&
           (world->sharing.shared[entity / 64] >> entity % 64 & 1);
}

void cairn_sharing_set(cairn_world *world, uint32_t entity, bool is_shared) {
    set_bit(world->sharing.shared, entity, is_shared && entity >= CAIRN_FIRST_AUTOMATIC_INDEX);
}

void cairn_sharing_set_spare(cairn_world *world, uint32_t entity, bool is_spare) {
    cairn_sharing *sharing = &world->sharing;
    set_bit(sharing->spare, entity, is_spare);
    set_bit(sharing->spare_words, entity / 64, sharing->spare[entity / 64] != 0);
    sharing->search_from = cairn_smaller(sharing->search_from, entity / 64 / 64);
}

/* Zero if there is none. */
static uint32_t lowest_spare(cairn_sharing *sharing) {
    for (; sharing->search_from < cairn_set_words(sharing->word_count); sharing->search_from++) {
        uint64_t words = sharing->spare_words[sharing->search_from];
        if (words) {
            uint32_t word = ((uint32_t)sharing->search_from * 64) + lowest_bit(words);
            return (word * 64) + lowest_bit(sharing->spare[word]);
        }
    }
    return 0;
}

uint32_t cairn_sharing_take(cairn_world *world) {
    cairn_sharing *sharing = &world->sharing;
    uint32_t entity = lowest_spare(sharing);
    if (entity) {
        cairn_sharing_set_spare(world, entity, false);
    } else {
        entity = world->entities.count++;
        world->entities.nodes[entity].detail = 0;
        cairn_sharing_set(world, entity, true);
    }
    /* The last generation would retire the index. */
    sharing->generation = sharing->generation < UINT32_MAX - 1 ? sharing->generation + 1 : 0;
    if (sharing->generation > sharing->highest_generation) {
        sharing->highest_generation = sharing->generation;
    }
    world->entities.records[entity].generation = sharing->generation;
    return entity;
}

cairn_status cairn_sharing_start(cairn_world *world) {
    cairn_sharing *sharing = &world->sharing;
    if (sharing->is_on) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_STATE,
                          "the world has a ring of checkpoints already");
    }
    sharing->is_on = true;
    if (!cairn_sharing_reserve(world, world->entities.capacity)) {
        cairn_sharing_stop(world);
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    for (uint32_t entity = 0; entity < world->entities.count; entity++) {
        uint32_t generation = world->entities.records[entity].generation;
        sharing->generation = generation > sharing->generation ? generation : sharing->generation;
    }
    sharing->highest_generation = sharing->generation;
    cairn_ranking_forget(world);
    return CAIRN_OK;
}

void cairn_sharing_stop(cairn_world *world) {
    cairn_sharing *sharing = &world->sharing;
    cairn_ranking_forget(world);
    sharing->is_on = false;
    for (uint32_t entity; (entity = lowest_spare(sharing)) != 0;) {
        uint32_t *generation = &world->entities.records[entity].generation;
        if (*generation <= sharing->highest_generation) {
            *generation = sharing->highest_generation + 1;
        }
        cairn_sharing_set_spare(world, entity, false);
        cairn_store_put_back(world, entity);
    }
    cairn_deallocate(&world->allocator, sharing->shared);
    cairn_deallocate(&world->allocator, sharing->spare);
    cairn_deallocate(&world->allocator, sharing->spare_words);
    *sharing = (cairn_sharing){0};
}
