/* Adding ids without what Flecs would do next: no trait adds another, and no prefab is copied. */
#include "ids.h"
#include "journal.h"

#include <stdlib.h>

static int compare_ids(const void *left, const void *right) {
    ecs_id_t a = *(const ecs_id_t *)left;
    ecs_id_t b = *(const ecs_id_t *)right;
    return (a > b) - (a < b);
}

void cairn_flecs_sort_ids(entity_list *ids) {
    if (ids->count > 1) {
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    }
}

static ecs_table_t *find_table(adapter *self, const ecs_table_t *from, const entity_list *added,
                               ecs_id_t removed) {
    const ecs_type_t *type = ecs_table_get_type(from);
    entity_list ids = {0};
    for (int32_t i = 0; i < type->count; i++) {
        if (type->array[i] != removed) {
            PUSH(&ids, type->array[i]);
        }
    }
    for (size_t i = 0; i < added->count; i++) {
        PUSH(&ids, added->items[i]);
    }
    cairn_flecs_sort_ids(&ids);
    ecs_table_t *table = ecs_table_find(self->world, ids.items, (int32_t)ids.count);
    FREE_LIST(&ids);
    return table;
}

/* Flecs looks after its caches only if it is told of some id, so a quiet move names one that the
 * table lacks, which no observer hears of. */
static void commit(adapter *self, ecs_entity_t entity, ecs_table_t *to, const entity_list *told) {
    ecs_type_t added = {told->count ? told->items : &self->known.helper,
                        told->count ? (int32_t)told->count : 1};
    (void)ecs_commit(self->world, entity, NULL, to, &added, NULL);
}

void cairn_flecs_add_quietly(adapter *self, ecs_entity_t entity, ecs_id_t id) {
    if (!ecs_owns_id(self->world, entity, id)) {
        ecs_table_t *from = ecs_get_table(self->world, entity);
        commit(self, entity, find_table(self, from, &(entity_list){&id, 1, 1}, 0),
               &(entity_list){0});
    }
}

void cairn_flecs_remove_quietly(adapter *self, ecs_entity_t entity, ecs_id_t id) {
    const entity_list none = {0};
    if (ecs_owns_id(self->world, entity, id)) {
        commit(self, entity, find_table(self, ecs_get_table(self->world, entity), &none, id),
               &none);
    }
}

/* ---- The tag Prefab ---- */

void cairn_flecs_list_non_prefabs(const adapter *self, ecs_entity_t top, entity_list *list) {
    size_t next = list->count;
    PUSH(list, top);
    for (; next < list->count; next++) {
        size_t kept = list->count;
        cairn_flecs_list_children(self->world, list->items[next], list);
        for (size_t i = kept; i < list->count; i++) {
            list->items[kept] = list->items[i];
            kept += !ecs_owns_id(self->world, list->items[i], EcsPrefab);
        }
        list->count = kept;
    }
}

void cairn_flecs_take_prefab_tags(adapter *self, entity_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (is_alive(self->world, list->items[i])) {
            cairn_flecs_remove_quietly(self, list->items[i], EcsPrefab);
        }
    }
    FREE_LIST(list);
}

void cairn_flecs_prepare_order(adapter *self, ecs_entity_t parent) {
    ecs_world_t *world = self->world;
    ecs_flags32_t flags = ecs_id_get_flags(world, ecs_childof(parent));
    if (!flags || (flags & EcsIdOrderedChildren)) {
        return;
    }
    ecs_id_t prefab = EcsPrefab;
    bool is_prefab = ecs_owns_id(world, parent, prefab);
    cairn_flecs_remove_quietly(self, parent, prefab);
    ecs_delete(world, ecs_new_w_parent(world, parent, NULL));
    if (is_prefab) {
        cairn_flecs_add_literally(self, &parent, 1, &(entity_list){&prefab, 1, 1});
    }
}

/* ---- Bases ----
 *
 * Observers must hear of a new base, and of the values that it brings. But Flecs answers the same
 * event by copying the base's children if that is a prefab, so meanwhile it is none; and by copying
 * its DontFragment parts, which are then put right. */

static bool is_base(ecs_id_t id) {
    return ECS_IS_PAIR(id) && ECS_PAIR_FIRST(id) == EcsIsA;
}

typedef struct disguise {
    ecs_entity_t base;
    int32_t row;
} disguise;

typedef LIST(disguise) disguise_list;

static void disguise_bases(adapter *self, const entity_list *ids, disguise_list *disguised) {
    ecs_world_t *world = self->world;
    for (size_t i = 0; i < ids->count; i++) {
        ecs_entity_t base = is_base(ids->items[i]) ? ecs_pair_second(world, ids->items[i]) : 0;
        if (!base || !ecs_owns_id(world, base, EcsPrefab)) {
            continue;
        }
        ecs_iter_t children = ecs_children(world, base);
        if (ecs_children_next(&children)) {
            PUSH(disguised, (disguise){base, cairn_flecs_row(self, base)});
            cairn_flecs_remove_quietly(self, base, EcsPrefab);
        }
    }
}

static void unmask_bases(adapter *self, disguise_list *disguised) {
    while (disguised->count) {
        disguise worn = disguised->items[--disguised->count];
        if (!ecs_is_alive(self->world, worn.base)) {
            continue;
        }
        cairn_flecs_add_quietly(self, worn.base, EcsPrefab);
        ecs_table_t *table = ecs_get_table(self->world, worn.base);
        if (worn.row < ecs_table_count(table)) {
            ecs_table_swap_rows(self->world, table, worn.row, cairn_flecs_row(self, worn.base));
        }
    }
    FREE_LIST(disguised);
}

/* A table of instances remembers which values to copy from their bases. Flecs 4.1.6 may miss that a
 * base has lost one, and then crashes; but it looks again after any event on the base that has an
 * observer, as the keepers' has. */
static void refresh_bases(adapter *self, const ecs_table_t *table) {
    const ecs_type_t *type = ecs_table_get_type(table);
    for (int32_t i = 0; self->open && i < type->count; i++) {
        ecs_id_t id = type->array[i];
        ecs_entity_t base = is_base(id) ? ecs_pair_second(self->world, id) : 0;
        if (base && !(*ecs_map_ensure(&self->open->refreshed, base))++) {
            ecs_emit(self->world, &(ecs_event_desc_t){.event = self->keepers.home, .entity = base});
        }
    }
}

typedef LIST(kept_part) kept_list;

static void keep_side_parts(adapter *self, ecs_entity_t entity, kept_list *kept) {
    column_list columns = {0};
    cairn_flecs_list_side_parts(self, entity, &columns);
    for (size_t i = 0; i < columns.count; i++) {
        PUSH(kept, cairn_flecs_keep_part(self, entity, &columns.items[i], false));
    }
    FREE_LIST(&columns);
}

static void put_side_parts_back(adapter *self, ecs_entity_t entity, kept_list *kept) {
    column_list columns = {0};
    cairn_flecs_list_side_parts(self, entity, &columns);
    for (size_t i = 0; i < columns.count; i++) {
        ecs_id_t id = id_of_part(columns.items[i].part);
        bool was_there = false;
        for (size_t j = 0; j < kept->count; j++) {
            was_there |= id_of_part(kept->items[j].column.part) == id;
        }
        if (!was_there) {
            ecs_remove_id(self->world, entity, id);
        }
    }
    for (size_t i = 0; i < kept->count; i++) {
        ecs_add_id(self->world, entity, id_of_part(kept->items[i].column.part));
        cairn_flecs_put_back(self, entity, &kept->items[i]);
        cairn_flecs_drop_part(self, &kept->items[i]);
    }
    FREE_LIST(&columns);
    FREE_LIST(kept);
}

/* ---- Any ids ---- */

/* The way from one table to the next. */
typedef struct route {
    const ecs_table_t *from;
    int64_t deletions;
    ecs_table_t *to;
    entity_list told;
    bool gains_base;
    bool gains_prefab;
} route;

static void plan_route(adapter *self, const entity_list *ids, ecs_table_t *from, route *way) {
    entity_list added = {0};
    way->from = from;
    way->deletions = ecs_get_world_info(self->world)->table_delete_total;
    way->told.count = 0;
    way->gains_base = way->gains_prefab = false;
    for (size_t i = 0; i < ids->count; i++) {
        ecs_id_t id = ids->items[i];
        if (ecs_table_get_type_index(self->world, from, id) >= 0 ||
            (i && id == ids->items[i - 1])) {
            continue;
        }
        PUSH(&added, id);
        way->gains_base |= is_base(id);
        way->gains_prefab |= id == EcsPrefab;
        /* Flecs would make the parent a module too. */
        if (id != EcsModule) {
            PUSH(&way->told, id);
        }
    }
    way->to = added.count ? find_table(self, from, &added, 0) : NULL;
    if (way->to) {
        refresh_bases(self, way->to);
    }
    FREE_LIST(&added);
}

static void follow_route(adapter *self, ecs_entity_t entity, const route *way) {
    entity_list below = {0};
    kept_list kept = {0};
    bool guards_side_parts = way->gains_base && self->side_traits.count;
    if (way->gains_prefab) {
        cairn_flecs_list_non_prefabs(self, entity, &below);
        below.items[0] = 0;
    }
    if (guards_side_parts) {
        keep_side_parts(self, entity, &kept);
    }
    commit(self, entity, way->to, &way->told);
    if (way->gains_base) {
        cairn_flecs_publish_later(self, record_at(self, entity));
    }
    if (guards_side_parts && ecs_is_alive(self->world, entity)) {
        put_side_parts_back(self, entity, &kept);
    }
    if (way->gains_prefab) {
        cairn_flecs_take_prefab_tags(self, &below);
    }
}

void cairn_flecs_add_literally(adapter *self, const ecs_entity_t *entities, size_t count,
                               const entity_list *ids) {
    const ecs_world_info_t *info = ecs_get_world_info(self->world);
    disguise_list disguised = {0};
    route way = {0};
    disguise_bases(self, ids, &disguised);
    for (size_t i = 0; i < count; i++) {
        if (!ecs_is_alive(self->world, entities[i])) {
            continue;
        }
        ecs_table_t *from = ecs_get_table(self->world, entities[i]);
        if (from != way.from || way.deletions != info->table_delete_total) {
            plan_route(self, ids, from, &way);
        }
        if (way.to) {
            follow_route(self, entities[i], &way);
        }
    }
    unmask_bases(self, &disguised);
    FREE_LIST(&way.told);
}
