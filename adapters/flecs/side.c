/* DontFragment parts, which no table lists. */
#include "survey.h"

#include "type.h"

/* Sums of hashes over an entity's parts: at the last survey, and in the one under way. */
typedef struct side_state {
    uint64_t parts[2];
    uint64_t values[2];
    bool is_listed;
} side_state;

void cairn_flecs_find_side_traits(adapter *self) {
    entity_list *all = &self->side_traits;
    all->count = 0;
    cairn_flecs_list_owners(self->world, EcsDontFragment, all);
    /* In the order of their handles, so that an entity's columns keep theirs. */
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        ecs_entity_t trait = all->items[i];
        if (trait == self->known.id) {
            continue;
        }
        size_t to = kept++;
        for (; to && all->items[to - 1] > trait; to--) {
            all->items[to] = all->items[to - 1];
        }
        all->items[to] = trait;
    }
    all->count = kept;
}

static bool is_used(const adapter *self, ecs_id_t id) {
    return (ecs_id_get_flags(self->world, id) & EcsIdDontFragment) != 0;
}

typedef void part_fn(adapter *self, ecs_entity_t owner, ecs_id_t id, void *context);

static void visit_pairs(adapter *self, ecs_entity_t owner, ecs_entity_t first, part_fn *visit,
                        void *context) {
    ecs_entity_t second = 0;
    for (int32_t number = 0; (second = ecs_get_target(self->world, owner, first, number)) != 0 &&
                             ecs_owns_pair(self->world, owner, first, second);
         number++) {
        visit(self, owner, ecs_pair(first, second), context);
    }
}

static void add_column(adapter *self, ecs_entity_t owner, ecs_id_t id, void *context) {
    (void)owner;
    cairn_column column;
    if (cairn_flecs_column_of(self, id, &column)) {
        PUSH((column_list *)context, column);
    }
}

void cairn_flecs_list_side_parts(adapter *self, ecs_entity_t entity, column_list *columns) {
    for (size_t i = 0; i < self->side_traits.count; i++) {
        ecs_entity_t first = self->side_traits.items[i];
        if (is_used(self, first) && ecs_owns_id(self->world, entity, first)) {
            add_column(self, entity, first, columns);
        }
        if (is_used(self, ecs_pair(first, EcsWildcard))) {
            visit_pairs(self, entity, first, add_column, columns);
        }
    }
}

/* A query that was kept would stop the program from deleting the part or changing its traits. */
static void list_owners(const adapter *self, ecs_entity_t first, entity_list *owners) {
    ecs_query_desc_t desc = {.terms = {{.id = first, .src.id = EcsSelf, .inout = EcsInOutNone}},
                             .cache_kind = EcsQueryCacheNone,
                             .flags = EcsQueryMatchPrefab | EcsQueryMatchDisabled};
    ecs_query_t *query = is_used(self, first) ? ecs_query_init(self->world, &desc) : NULL;
    if (!query) {
        return;
    }
    for (ecs_iter_t found = ecs_query_iter(self->world, query); ecs_query_next(&found);) {
        for (int32_t row = 0; row < found.count; row++) {
            PUSH(owners, found.entities[row]);
        }
    }
    ecs_query_fini(query);
}

/* `second` may be the wildcard. A query for that would stop at the first pair that no entity has.
 */
static void list_pair_owners(const adapter *self, ecs_entity_t first, ecs_entity_t second,
                             entity_list *owners) {
    if (!is_used(self, ecs_pair(first, second))) {
        return;
    }
    for (ecs_iter_t found = ecs_children_w_rel(self->world, first, second);
         ecs_children_next(&found);) {
        for (int32_t row = 0; row < found.count; row++) {
            ecs_entity_t owner = ecs_get_alive(self->world, (uint32_t)found.entities[row]);
            if (owner) {
                PUSH(owners, owner);
            }
        }
    }
}

void cairn_flecs_list_side_owners(adapter *self, ecs_entity_t named, entity_list *owners) {
    for (size_t i = 0; i < self->side_traits.count; i++) {
        ecs_entity_t first = self->side_traits.items[i];
        if (first == named) {
            list_owners(self, first, owners);
        }
        list_pair_owners(self, first, first == named ? EcsWildcard : named, owners);
    }
}

/* ---- Surveying ---- */

static side_state *state_of(adapter *self, ecs_entity_t entity) {
    return paged_item(&self->side_pages, (uint32_t)entity, sizeof(side_state));
}

static void count_part(adapter *self, ecs_entity_t owner, ecs_id_t id, void *context) {
    side_state *state = state_of(self, owner);
    cairn_part part = cairn_flecs_part_of(self->world, id);
    uint64_t hash = hash_word(hash_word(owner, part.component), part.target);
    state->parts[1] += hash;
    if (!state->is_listed) {
        state->is_listed = true;
        PUSH(&self->side_owners, owner);
    }
    ecs_entity_t type = *(const bool *)context ? ecs_get_typeid(self->world, id) : 0;
    const cairn_layout *layout = type ? cairn_flecs_layout(self, type) : NULL;
    if (layout) {
        state->values[1] += hash_word(
            hash, cairn_flecs_comparison(self, type) == NOT_AT_ALL
                      ? self->clock
                      : cairn_flecs_hash_value(self, layout, cairn_flecs_value(self, owner, id)));
    }
}

static void count_all_parts(adapter *self, bool compares_values) {
    entity_list owners = {0};
    for (size_t i = 0; i < self->side_traits.count; i++) {
        ecs_entity_t first = self->side_traits.items[i];
        list_owners(self, first, &owners);
        for (; owners.count; owners.count--) {
            count_part(self, owners.items[owners.count - 1], first, &compares_values);
        }
        list_pair_owners(self, first, EcsWildcard, &owners);
        for (; owners.count; owners.count--) {
            visit_pairs(self, owners.items[owners.count - 1], first, count_part, &compares_values);
        }
    }
    FREE_LIST(&owners);
}

void cairn_flecs_survey_side_parts(adapter *self, bool compares_values) {
    cairn_flecs_find_side_traits(self);
    count_all_parts(self, compares_values);
    entity_list *owners = &self->side_owners;
    size_t kept = 0;
    for (size_t i = 0; i < owners->count; i++) {
        side_state *state = state_of(self, owners->items[i]);
        record *item = record_at(self, owners->items[i]);
        uint64_t values = compares_values ? state->values[1] : state->values[0];
        set_flag(item, RECORD_SIDE_PARTS, item->entity && state->parts[1]);
        if (state->parts[0] != state->parts[1] && item->entity) {
            (void)cairn_flecs_settle(self, item->entity);
        }
        if (state->parts[0] != state->parts[1] || state->values[0] != values) {
            cairn_flecs_note(self, owners->items[i], state->parts[0] == state->parts[1]);
        }
        *state = (side_state){{state->parts[1]}, {values}, state->parts[1] != 0};
        owners->items[kept] = owners->items[i];
        kept += state->is_listed;
    }
    owners->count = kept;
}
