/* Adding and removing parts, with all that their traits bring about. */
#include "ecs/traits.h"

#include "ecs/acyclic.h"
#include "ecs/bases.h"
#include "ecs/cell.h"
#include "ecs/failure.h"
#include "ecs/journal.h"
#include "ecs/prefab.h"
#include "ecs/rules.h"

/* Additions wait on a stack. Each is thus followed to its end before the next starts, and two that
 * replace each other's targets cannot take turns for ever. */
typedef struct cairn_addition {
    uint32_t entity;
    cairn_part_key key;
} addition;

static cairn_status add_later(cairn_world *world, uint32_t entity, cairn_part_key key) {
    return CAIRN_PUSH(&world->allocator, &world->additions, (addition){entity, key})
               ? CAIRN_OK
               : CAIRN_WORLD_FAIL_MEMORY(world);
}

/* As in Flecs, a prefab or a disabled entity has no effect on its targets. */
static bool is_mirrored(const cairn_world *world, uint32_t entity, cairn_part_key key) {
    return cairn_key_second(key) && cairn_key_mark(key) == CAIRN_MARK_NONE &&
           (cairn_traits_of(world, cairn_key_first(key)) & CAIRN_TRAIT_SYMMETRIC) &&
           !(cairn_traits_of(world, entity) & (CAIRN_TRAIT_PREFAB | CAIRN_TRAIT_DISABLED));
}

/* PairIsTag decides the type of pairs, which tables that are left over would still remember. */
static cairn_status toggle(cairn_world *world, uint32_t entity, cairn_part_key key) {
    CAIRN_TRY(cairn_row_toggle(world, entity, key));
    if (key == cairn_key_of(CAIRN_PAIR_IS_TAG, 0)) {
        cairn_tables_drop_unused(world, entity);
    }
    return CAIRN_OK;
}

static cairn_status remove_mirror(cairn_world *world, uint32_t entity, cairn_part_key key) {
    uint32_t target = cairn_key_second(key);
    cairn_part_key mirror = cairn_key_of(cairn_key_first(key), entity);
    if (is_mirrored(world, entity, key) && target != entity && cairn_owns(world, target, mirror)) {
        return toggle(world, target, mirror);
    }
    return CAIRN_OK;
}

static cairn_status remove_owned(cairn_world *world, uint32_t entity, cairn_part_key key) {
    CAIRN_TRY(toggle(world, entity, key));
    return remove_mirror(world, entity, key);
}

static cairn_status remove_targets(cairn_world *world, uint32_t entity, uint32_t relationship) {
    uint32_t target = 0;
    while ((target = cairn_next_target(world, entity, relationship, 0))) {
        CAIRN_TRY(remove_owned(world, entity, cairn_key_of(relationship, target)));
    }
    return CAIRN_OK;
}

static cairn_status add_consequences(cairn_world *world, uint32_t entity, cairn_part_key key) {
    uint32_t first = cairn_key_first(key);
    uint32_t second = cairn_key_second(key);
    const cairn_table *traits = cairn_table_of(world, first);
    for (uint32_t with = 0; (with = cairn_table_next_target(traits, CAIRN_WITH, with)) != 0;) {
        CAIRN_TRY(add_later(world, entity, cairn_key_of(with, second)));
    }
    if (is_mirrored(world, entity, key)) {
        CAIRN_TRY(add_later(world, second, cairn_key_of(first, entity)));
    }
    if (key == cairn_key_of(CAIRN_PREFAB, 0)) {
        uint32_t child = cairn_detail_of(world, entity)->first_child;
        for (; child; child = world->entities.nodes[child].next) {
            CAIRN_TRY(add_later(world, child, key));
        }
    }
    return CAIRN_OK;
}

static bool names_no_action(cairn_part_key key) {
    uint32_t first = cairn_key_first(key);
    uint32_t target = cairn_key_second(key);
    return (first == CAIRN_ON_DELETE || first == CAIRN_ON_DELETE_TARGET) && target &&
           (target < CAIRN_CLEANUP_REMOVE || target > CAIRN_CLEANUP_PANIC);
}

/* IsA has a check of its own. */
static bool is_acyclic(const cairn_world *world, cairn_part_key key) {
    return cairn_key_second(key) && cairn_key_first(key) != CAIRN_IS_A &&
           (cairn_traits_of(world, cairn_key_first(key)) & CAIRN_TRAIT_ACYCLIC);
}

static cairn_status require_not_local_tag(cairn_world *world, uint32_t entity, cairn_part_key key) {
    if (key == cairn_key_of(CAIRN_LOCAL, 0)) {
        return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_ARGUMENT,
                                "whether an entity is local is settled when it is made");
    }
    return CAIRN_OK;
}

cairn_status cairn_traits_check(cairn_world *world, uint32_t entity, cairn_part_key key) {
    CAIRN_TRY(cairn_is_local(world, entity) ? CAIRN_OK : require_not_local_tag(world, entity, key));
    uint32_t target = cairn_key_second(key);
    if (names_no_action(key)) {
        return CAIRN_WORLD_FAIL(world, entity, key, CAIRN_ERROR_ARGUMENT,
                                "the action must be Remove, Delete or Panic");
    }
    if (target && key == cairn_key_of(CAIRN_IS_A, target)) {
        return cairn_bases_check(world, entity, target);
    }
    return cairn_rules_check(world, entity, key);
}

/* What the world's language has a new value of the part start as, or NULL. */
static const void *initial_value(const cairn_world *world, cairn_part_key key) {
    const cairn_language *language = world->language;
    const cairn_type *type =
        language && language->initial_value ? cairn_key_type(world, key) : NULL;
    return type ? language->initial_value(world, cairn_handle_of(world, type->entity)) : NULL;
}

/* That is no set, so no observer hears of it. A failure is taken back with the addition. */
static cairn_status start_value(cairn_world *world, uint32_t entity, cairn_part_key key) {
    const void *value = initial_value(world, key);
    if (!value) {
        return CAIRN_OK;
    }
    cairn_cell cell = cairn_cell_find(world, entity, key);
    cairn_status status =
        cairn_copy_for_part(world, entity, (cairn_typed_key){key, cell.column->type},
                            cairn_cell_vacate(world, entity, cell), value);
    if (status != CAIRN_OK) {
        (void)cairn_cell_renew(world, cell);
    }
    return status;
}

cairn_status cairn_traits_apply(cairn_world *world, uint32_t entity, cairn_part_key key,
                                uint32_t source) {
    CAIRN_TRY(cairn_traits_check(world, entity, key));
    if (is_acyclic(world, key)) {
        CAIRN_TRY(cairn_acyclic_check(world, entity, key));
    }
    if (cairn_key_second(key) && cairn_is_exclusive(world, cairn_key_first(key))) {
        CAIRN_TRY(remove_targets(world, entity, cairn_key_first(key)));
    }
    CAIRN_TRY(toggle(world, entity, key));
    CAIRN_TRY(source ? cairn_row_copy_value(world, entity, key, source)
                     : start_value(world, entity, key));
    return add_consequences(world, entity, key);
}

static cairn_status add_now(cairn_world *world, uint32_t entity, cairn_part_key key) {
    if (cairn_owns(world, entity, key)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_traits_apply(world, entity, key, cairn_prefab_supplier(world, entity, key)));
    if (cairn_key_first(key) == CAIRN_IS_A && cairn_key_second(key)) {
        return cairn_prefab_instantiate(world, entity, cairn_key_second(key));
    }
    return CAIRN_OK;
}

cairn_status cairn_traits_add(cairn_world *world, uint32_t entity, cairn_part_key key) {
    if (cairn_owns(world, entity, key)) {
        return CAIRN_OK;
    }
    if (cairn_traits_are_idle(world, entity, key) && !initial_value(world, key)) {
        return cairn_row_toggle(world, entity, key);
    }
    bool outermost = cairn_journal_enter(world);
    cairn_status status = add_now(world, entity, key);
    while (status == CAIRN_OK && world->additions.count) {
        addition next = world->additions.items[--world->additions.count];
        status = add_now(world, next.entity, next.key);
    }
    world->additions.count = 0;
    return cairn_journal_leave(world, outermost, status);
}

cairn_status cairn_traits_remove(cairn_world *world, uint32_t entity, cairn_part_key key) {
    if (!cairn_owns(world, entity, key)) {
        return CAIRN_OK;
    }
    CAIRN_TRY(require_not_local_tag(world, entity, key));
    if (!is_mirrored(world, entity, key)) {
        return toggle(world, entity, key);
    }
    bool outermost = cairn_journal_enter(world);
    return cairn_journal_leave(world, outermost, remove_owned(world, entity, key));
}

static cairn_status clear(cairn_world *world, uint32_t entity) {
    cairn_cell cell = cairn_cell_after(world, entity, 0);
    while (cell.column) {
        cairn_part_key key = cell.column->key;
        CAIRN_TRY(remove_mirror(world, entity, key));
        cell = cairn_cell_after(world, entity, key);
    }
    bool had_tag_pairs = cairn_traits_of(world, entity) & CAIRN_TRAIT_PAIR_IS_TAG;
    CAIRN_TRY(cairn_row_clear(world, entity));
    if (had_tag_pairs) {
        cairn_tables_drop_unused(world, entity);
    }
    return cairn_traits_tag_local(world, entity);
}

cairn_status cairn_traits_clear(cairn_world *world, uint32_t entity) {
    /* A mirror names the entity as its target. Without one or a tag to keep, there is but one step.
     */
    bool outermost = (cairn_detail_of(world, entity)->uses[1] || cairn_is_local(world, entity)) &&
                     cairn_journal_enter(world);
    return cairn_journal_leave(world, outermost, clear(world, entity));
}
