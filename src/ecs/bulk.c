/* Making many entities with the same parts.
 *
 * The first is made the ordinary way, which shows what traits and prefabs add. If all of that lies
 * in its own row, the rest go straight to its table. */
#include "ecs/call.h"
#include "ecs/entity.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/prefab.h"
#include "ecs/store.h"
#include "ecs/traits.h"

/* Few enough that what one step writes is still in the cache for the next. */
enum {
    BATCH_SIZE = 256
};

typedef struct recipe {
    cairn_entity parent;
    const cairn_part *parts;
    size_t part_count;
} recipe;

static cairn_status check_recipe(cairn_world *world, const recipe *how) {
    CAIRN_TRY(cairn_require_parent(world, how->parent));
    if (how->part_count && !how->parts) {
        return CAIRN_FAIL(&world->error, CAIRN_ERROR_ARGUMENT, "the list of parts is NULL");
    }
    for (size_t i = 0; i < how->part_count; i++) {
        CAIRN_TRY(cairn_require_part(world, how->parts[i]));
    }
    return CAIRN_OK;
}

static cairn_status make_one(cairn_world *world, const recipe *how, cairn_entity *handle) {
    CAIRN_TRY(cairn_spawn_many(world, cairn_index_of(how->parent), 1, handle));
    uint32_t entity = cairn_index_of(*handle);
    CAIRN_TRY(cairn_traits_adopt(world, entity));
    for (size_t i = 0; i < how->part_count; i++) {
        cairn_part part = how->parts[i];
        CAIRN_TRY(cairn_traits_add(
            world, entity,
            cairn_key_of(cairn_index_of(part.component), cairn_index_of(part.target))));
    }
    return CAIRN_OK;
}

/* An entity has a detail if it has children or DontFragment parts, or if any part names it. */
static bool is_all_in_its_row(const cairn_world *world, uint32_t entity) {
    return !world->entities.nodes[entity].detail;
}

static cairn_status make_twins(cairn_world *world, uint32_t model, size_t count,
                               cairn_entity *twins) {
    cairn_table *table = cairn_table_of(world, model);
    CAIRN_TRY(cairn_spawn_many(world, cairn_parent_of(world, model), count, twins));
    if (table->column_count) {
        CAIRN_TRY(cairn_rows_fill(world, table, twins, count));
    }
    for (uint32_t column = 0; column < table->valued_count; column++) {
        cairn_part_key key = table->valued[column]->key;
        bool is_from_base = cairn_prefab_supplier(world, model, key) != 0;
        for (size_t i = 0; is_from_base && i < count; i++) {
            CAIRN_TRY(cairn_row_copy_value(world, cairn_index_of(twins[i]), key, model));
        }
    }
    return CAIRN_OK;
}

static cairn_status make_all(cairn_world *world, const recipe *how, size_t count,
                             cairn_entity *entities) {
    cairn_entity scratch[BATCH_SIZE];
    cairn_entity *first = entities ? entities : scratch;
    CAIRN_TRY(make_one(world, how, first));
    uint32_t model = cairn_index_of(*first);
    bool has_twins = is_all_in_its_row(world, model);
    if (has_twins) {
        CAIRN_TRY(cairn_rows_reserve(world, cairn_table_of(world, model), count - 1));
    }
    for (size_t done = 1; done < count;) {
        cairn_entity *next = entities ? entities + done : scratch;
        size_t step = has_twins ? cairn_smaller(count - done, BATCH_SIZE) : 1;
        CAIRN_TRY(has_twins ? make_twins(world, model, step, next) : make_one(world, how, next));
        done += step;
    }
    return CAIRN_OK;
}

cairn_status cairn_entity_new_many(cairn_world *world, cairn_entity parent, const cairn_part *parts,
                                   size_t part_count, size_t count, cairn_entity *entities) {
    CAIRN_TRY(cairn_call_begin(world, __func__));
    recipe how = {parent, parts, part_count};
    CAIRN_TRY(check_recipe(world, &how));
    if (count == 0) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_store_reserve_many(world, count));
    bool outermost = cairn_journal_enter(world);
    cairn_status status = make_all(world, &how, count, entities);
    if (status != CAIRN_OK && entities) {
        memset(entities, 0, count * sizeof *entities);
    }
    return cairn_call_end(world, cairn_journal_leave(world, outermost, status));
}
