/* Finding the cycle that a new pair would close.
 *
 * Either a search forwards from the target or one backwards from the entity settles it. They take
 * turns on a budget that doubles, so the cost is that of the smaller side, and a chain or tree can
 * be built in any order without walking all of it for each link. */
#include "ecs/acyclic.h"

#include "ecs/entity_set.h"
#include "ecs/failure.h"
#include "ecs/table.h"

enum {
    FIRST_BUDGET = 16
};

typedef struct search {
    cairn_world *world;
    uint32_t relationship;
    size_t budget; /* The steps that are left. With none, the search may be incomplete. */
    cairn_entity_set reached;
} search;

typedef cairn_status follow_fn(search *self, uint32_t entity);

static cairn_status follow_targets(search *self, uint32_t entity) {
    uint32_t target = cairn_next_target(self->world, entity, self->relationship, 0);
    for (; target && self->budget; self->budget--) {
        CAIRN_TRY(cairn_entity_set_add(self->world, &self->reached, target));
        target = cairn_next_target(self->world, entity, self->relationship, target);
    }
    return CAIRN_OK;
}

static cairn_status follow_holders(search *self, uint32_t entity) {
    const cairn_part_use *use =
        cairn_part_map_get(&self->world->tables.uses, cairn_key_of(self->relationship, entity));
    const cairn_table_column *column = use ? use->columns : NULL;
    for (; column && self->budget; column = column->next) {
        const cairn_table *table = column->table;
        self->budget--;
        for (uint32_t row = 0; row < table->count && self->budget; row++, self->budget--) {
            CAIRN_TRY(cairn_entity_set_add(self->world, &self->reached,
                                           cairn_index_of(table->entities[row])));
        }
    }
    return CAIRN_OK;
}

static cairn_status spread(search *self, follow_fn *follow, uint32_t start) {
    CAIRN_TRY(follow(self, start));
    for (size_t i = 0; i < self->reached.members.count && self->budget; i++) {
        CAIRN_TRY(follow(self, self->reached.members.items[i]));
    }
    return CAIRN_OK;
}

cairn_status cairn_acyclic_check(cairn_world *world, uint32_t entity, cairn_part_key key) {
    uint32_t target = cairn_key_second(key);
    bool closes_cycle = target == entity;
    bool backwards = true;
    for (size_t budget = FIRST_BUDGET; !closes_cycle; budget *= 2, backwards = !backwards) {
        search turn = {.world = world, .relationship = cairn_key_first(key), .budget = budget};
        cairn_status status = backwards ? spread(&turn, follow_holders, entity)
                                        : spread(&turn, follow_targets, target);
        closes_cycle = cairn_entity_set_has(&turn.reached, backwards ? target : entity);
        cairn_entity_set_free(world, &turn.reached);
        if (status != CAIRN_OK || (!closes_cycle && turn.budget)) {
            return status;
        }
    }
    return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_ARGUMENT,
                            "the relationship is Acyclic, and the pair would close a cycle");
}
