/* Giving an instance what its base has. */
#include "ecs/prefab.h"

#include "ecs/authoring.h"
#include "ecs/bases.h"
#include "ecs/entity.h"
#include "ecs/failure.h"
#include "ecs/hierarchy.h"
#include "ecs/ids.h"
#include "ecs/traits.h"
#include "schema/weight.h"

/* An entity of the prefab, and the one that stands for it in the instance. */
typedef struct counterparts {
    uint32_t source;
    uint32_t copy;
} counterparts;

static bool is_private(const cairn_world *world, cairn_part_key key) {
    return cairn_traits_of(world, cairn_key_first(key)) & CAIRN_TRAIT_DONT_INHERIT;
}

uint32_t cairn_prefab_supplier(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    return is_private(world, key) ? 0 : cairn_bases_find_owner(world, entity, key);
}

/* ---- Parts ---- */

/* Gives the copy a part with the source's value, unless it has it or another that excludes it. */
static cairn_status hand_down(cairn_world *world, counterparts pair, cairn_part_key key) {
    uint32_t first = cairn_key_first(key);
    if (cairn_owns(world, pair.copy, key) ||
        (cairn_key_second(key) && cairn_is_exclusive(world, first) &&
         cairn_next_target(world, pair.copy, first, 0))) {
        return CAIRN_OK;
    }
    uint32_t supplier = pair.source;
    if (is_private(world, key) || !cairn_owns(world, supplier, key)) {
        supplier = cairn_prefab_supplier(world, pair.source, key);
    }
    if (!supplier) {
        supplier = cairn_prefab_supplier(world, pair.copy, key);
    }
    /* Only a script has a budget. */
    bool is_weighed = supplier && world->journal.is_authored;
    cairn_cell cell = is_weighed ? cairn_cell_find(world, supplier, key) : (cairn_cell){0};
    if (cell.column && cell.column->type) {
        world->handed_down +=
            cairn_value_weight(&cell.column->type->layout, cairn_row_value(cell.column, cell.row));
    }
    return cairn_traits_apply(world, pair.copy, key, supplier);
}

uint64_t cairn_world_handed_down(const cairn_world *world) {
    return world->handed_down;
}

/* An instance reads inherited parts through its base. The copy of a child has no such link to its
 * source, so it gets those too, and the source's bases. */
static bool is_handed_down(const cairn_world *world, cairn_part_key key, uint32_t copy,
                           bool is_child) {
    if (cairn_key_mark(key) != CAIRN_MARK_NONE) {
        return cairn_key_mark(key) == CAIRN_MARK_OVERRIDE;
    }
    uint32_t first = cairn_key_first(key);
    if (is_private(world, key)) {
        return false;
    }
    if (is_child) {
        return first != CAIRN_SLOT_OF || cairn_is_prefab(world, copy);
    }
    return first != CAIRN_IS_A && !(cairn_traits_of(world, first) & CAIRN_TRAIT_INHERIT);
}

/* `owner` is the source or one of its bases. */
static cairn_status hand_down_parts(cairn_world *world, counterparts pair, uint32_t owner,
                                    bool is_child) {
    cairn_part_key key = 0;
    for (cairn_cell cell; (cell = cairn_cell_after(world, owner, key)).column;) {
        key = cell.column->key;
        if (is_handed_down(world, key, pair.copy, is_child)) {
            CAIRN_TRY(hand_down(world, pair, cairn_key_with_mark(key, CAIRN_MARK_NONE)));
        }
    }
    return CAIRN_OK;
}

static CAIRN_NOINLINE cairn_status hand_down_from_bases(cairn_world *world, counterparts pair) {
    uint32_t owners[CAIRN_MAX_BASES];
    size_t count = 0;
    owners[count++] = pair.source;
    uint32_t base = cairn_bases_chain(world, pair.source);
    for (; base; base = cairn_bases_next(world, base)) {
        if (count == CAIRN_MAX_BASES) {
            return CAIRN_WORLD_FAIL(world, pair.copy, 0, CAIRN_ERROR_LIMIT,
                                    "the base would bring more than %d bases, itself counted",
                                    CAIRN_MAX_BASES);
        }
        owners[count++] = base;
    }
    for (size_t i = 0; i < count; i++) {
        CAIRN_TRY(hand_down_parts(world, pair, owners[i], false));
    }
    return CAIRN_OK;
}

/* ---- Slots ---- */

/* The entity that is to `prefab` as `child` is to `instance`, going by names, or zero. */
static CAIRN_NOINLINE uint32_t find_original(const cairn_world *world, uint32_t prefab,
                                             uint32_t instance, uint32_t child) {
    uint32_t path[CAIRN_MAX_HIERARCHY_DEPTH];
    size_t depth = 0;
    for (; child != instance; child = cairn_parent_of(world, child)) {
        path[depth++] = child;
    }
    uint32_t original = prefab;
    while (original && depth) {
        original = cairn_hierarchy_find(world, original, cairn_name_of(world, path[--depth]));
    }
    return original;
}

/* Gives the nearest instance of the slot's prefab a pair from the slot to the copy. A variant's
 * copy of a slot stands for the original, so instances of both have the same relationship. */
static cairn_status fill_slot(cairn_world *world, counterparts child, uint32_t base) {
    uint32_t prefab =
        cairn_table_next_target(cairn_table_of(world, child.source), CAIRN_SLOT_OF, 0);
    uint32_t source = child.source;
    uint32_t holder = child.copy;
    do {
        source = source && source != base ? cairn_parent_of(world, source) : 0;
        holder = cairn_parent_of(world, holder);
    } while (holder && source != prefab && !cairn_bases_include(world, holder, prefab));
    if (!holder) {
        return CAIRN_OK;
    }
    uint32_t original = source == prefab ? 0 : find_original(world, prefab, holder, child.copy);
    cairn_part_key key = cairn_key_of(original ? original : child.source, child.copy);
    return cairn_owns(world, holder, key) ? CAIRN_OK : cairn_traits_apply(world, holder, key, 0);
}

/* ---- Children ---- */

static cairn_status ensure_copy(cairn_world *world, uint32_t source, uint32_t parent,
                                uint32_t *copy) {
    cairn_bytes name = cairn_name_of(world, source);
    cairn_id id;
    if (name.data) {
        *copy = cairn_hierarchy_find(world, parent, name);
        if (*copy) {
            return CAIRN_OK;
        }
        CAIRN_TRY(cairn_ids_derive(world, parent, CAIRN_ID_FROM_NAME, name, &id));
    } else {
        cairn_bytes material = cairn_bytes_at(&world->entities.ids[source], sizeof id);
        CAIRN_TRY(cairn_ids_derive(world, parent, CAIRN_ID_FROM_PREFAB, material, &id));
    }
    cairn_spawn_desc desc = {parent, name, &id, cairn_origin_under(world, parent)};
    CAIRN_TRY(cairn_spawn(world, &desc, copy));
    CAIRN_TRY(cairn_traits_tag_local(world, *copy));
    return cairn_journal_add_copy(world, source);
}

static cairn_status copy_child(cairn_world *world, uint32_t base, uint32_t parent,
                               counterparts *child) {
    CAIRN_TRY(ensure_copy(world, child->source, parent, &child->copy));
    if (cairn_is_prefab(world, parent) && !cairn_is_prefab(world, child->copy)) {
        CAIRN_TRY(cairn_traits_apply(world, child->copy, cairn_key_of(CAIRN_PREFAB, 0), 0));
    }
    CAIRN_TRY(hand_down_parts(world, *child, child->source, true));
    if ((cairn_traits_of(world, child->source) & CAIRN_TRAIT_SLOT) &&
        !cairn_is_prefab(world, child->copy)) {
        return fill_slot(world, *child, base);
    }
    return CAIRN_OK;
}

static cairn_status copy_children(cairn_world *world, counterparts top) {
    counterparts at = top;
    uint32_t next = 0;
    while ((next = cairn_hierarchy_walk(world, top.source, at.source)) != 0) {
        while (at.source != cairn_parent_of(world, next)) {
            at = (counterparts){cairn_parent_of(world, at.source), cairn_parent_of(world, at.copy)};
        }
        uint32_t parent = at.copy;
        at.source = next;
        CAIRN_TRY(copy_child(world, top.source, parent, &at));
    }
    return CAIRN_OK;
}

cairn_status cairn_prefab_instantiate(cairn_world *world, uint32_t instance, uint32_t base) {
    bool has_children = cairn_is_prefab(world, base) && cairn_detail_of(world, base)->first_child;
    if (has_children && cairn_hierarchy_contains(world, base, instance)) {
        return CAIRN_WORLD_FAIL(world, instance, cairn_key_of(CAIRN_IS_A, base),
                                CAIRN_ERROR_ARGUMENT,
                                "a prefab cannot contain its own instance, which makes a cycle");
    }
    counterparts top = {base, instance};
    CAIRN_TRY(hand_down_from_bases(world, top));
    return has_children ? copy_children(world, top) : CAIRN_OK;
}
