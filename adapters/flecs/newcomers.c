/* The order in which new entities get their ids.
 *
 * Peers that have mispredicted differently meet their tables, and so make and find entities, in
 * different orders. Under a ring, ids therefore go out by what the entities hold, parents first.
 * Those that hold the same share a table, whose order a rewind does put back. */
#include "ids.h"

#include "survey.h"

#include <stdlib.h>

typedef struct newcomer {
    ecs_entity_t entity;
    size_t depth;
    uint64_t hash;
    int32_t row;
} newcomer;

static int compare(const void *left, const void *right) {
    const newcomer *a = left;
    const newcomer *b = right;
    if (a->depth != b->depth) {
        return a->depth < b->depth ? -1 : 1;
    }
    if (a->hash != b->hash) {
        return a->hash < b->hash ? -1 : 1;
    }
    return (a->row > b->row) - (a->row < b->row);
}

static bool is_waiting(adapter *self, ecs_entity_t entity) {
    const record *item = record_at(self, entity);
    return item->entity == entity && is_no_id(&item->id) && ecs_is_alive(self->world, entity);
}

static void identify_level(adapter *self, newcomer *level, size_t count) {
    for (size_t i = 0; i < count; i++) {
        level[i].hash = cairn_flecs_hash_content(self, level[i].entity);
    }
    qsort(level, count, sizeof *level, compare);
    for (size_t i = 0; i < count; i++) {
        cairn_flecs_identify(self, record_at(self, level[i].entity));
    }
}

static void identify_by_content(adapter *self) {
    const entity_list *all = &self->ids.newcomers;
    LIST(newcomer) waiting = {0};
    for (size_t i = 0; i < all->count; i++) {
        ecs_entity_t entity = all->items[i];
        if (!is_waiting(self, entity)) {
            continue;
        }
        newcomer found = {entity, 0, 0, cairn_flecs_row(self, entity)};
        for (ecs_entity_t above = entity; (above = ecs_get_parent(self->world, above)) != 0;) {
            found.depth++;
        }
        PUSH(&waiting, found);
    }
    if (waiting.count) {
        qsort(waiting.items, waiting.count, sizeof *waiting.items, compare);
    }
    for (size_t first = 0, end = 0; first < waiting.count; first = end) {
        while (end < waiting.count && waiting.items[end].depth == waiting.items[first].depth) {
            end++;
        }
        identify_level(self, waiting.items + first, end - first);
    }
    FREE_LIST(&waiting);
}

void cairn_flecs_identify_newcomers(adapter *self) {
    id_store *ids = &self->ids;
    /* Stated ids come first, so that none of them is handed out. */
    for (size_t i = 0; i < ids->restated.count; i++) {
        record *item = record_at(self, ids->restated.items[i]);
        if (item->entity == ids->restated.items[i] && ecs_is_alive(self->world, item->entity)) {
            (void)cairn_flecs_adopt_id(self, item);
            cairn_flecs_publish_later(self, item);
        }
    }
    FREE_LIST(&ids->restated);
    if (self->has_ring) {
        identify_by_content(self);
    }
    for (size_t i = 0; i < ids->newcomers.count; i++) {
        if (is_waiting(self, ids->newcomers.items[i])) {
            cairn_flecs_identify(self, record_at(self, ids->newcomers.items[i]));
        }
    }
    FREE_LIST(&ids->newcomers);
}
