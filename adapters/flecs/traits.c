/* What Flecs's traits allow. A debug build of Flecs aborts on the rest, so it is refused first. */
#include "journal.h"

bool cairn_flecs_is_trait(const cairn_column *column) {
    const ecs_entity_t traits[] = {
        EcsSparse,      EcsDontFragment, EcsCanToggle,     EcsExclusive,      EcsPairIsTag,
        EcsTraversable, EcsInheritable,  EcsSingleton,     EcsSymmetric,      EcsFinal,
        EcsWith,        EcsOnDelete,     EcsOnInstantiate, EcsOnDeleteTarget, EcsSlotOf};
    for (size_t i = 0; column->mark == CAIRN_MARK_NONE && i < COUNT(traits); i++) {
        if (column->part.component == traits[i]) {
            return true;
        }
    }
    return false;
}

bool cairn_flecs_is_in_use(const adapter *self, ecs_entity_t entity) {
    return ecs_id_in_use(self->world, entity) ||
           ecs_id_in_use(self->world, ecs_pair(entity, EcsWildcard));
}

bool cairn_flecs_drop_uses(adapter *self, ecs_entity_t entity) {
    const ecs_id_t uses[] = {entity, ecs_pair(entity, EcsWildcard)};
    entity_list owners = {0};
    for (size_t i = 0; i < COUNT(uses); i++) {
        cairn_flecs_list_owners(self->world, uses[i], &owners);
    }
    /* The constants of an enum or a bitmask hold values of it, which only Flecs reads. */
    bool is_used = false;
    for (size_t i = 0; i < owners.count; i++) {
        is_used |= ecs_get_parent(self->world, owners.items[i]) != entity ||
                   !cairn_flecs_mirror(self, ecs_get_table(self->world, owners.items[i]))->is_field;
    }
    FREE_LIST(&owners);
    for (size_t i = 0; !is_used && i < COUNT(uses); i++) {
        if (ecs_id_get_flags(self->world, uses[i]) || ecs_id_in_use(self->world, uses[i])) {
            ecs_remove_all(self->world, uses[i]);
        }
    }
    return !is_used;
}

/* ---- Constraints ---- */

static const char *fault_of_pair(const adapter *self, cairn_part part) {
    const ecs_world_t *world = self->world;
    ecs_entity_t owner = ecs_has_id(world, part.component, EcsOneOf)
                             ? part.component
                             : ecs_get_target(world, part.component, EcsOneOf, 0);
    if (part.component == EcsChildOf || part.component == EcsWildcard ||
        part.target == EcsWildcard || part.component == EcsAny || part.target == EcsAny) {
        return "it cannot be a part";
    }
    if (owner && ecs_get_parent(world, part.target) != owner) {
        return "the relationship has the trait OneOf, and the target is not one of those";
    }
    if (ecs_has_id(world, part.component, EcsTarget) ||
        (ecs_has_id(world, part.target, EcsRelationship) &&
         !ecs_has_id(world, part.component, EcsTrait))) {
        return "the trait Relationship or Target forbids the pair";
    }
    return part.component == EcsIsA && ecs_has_id(world, part.target, EcsFinal)
               ? "the base has the trait Final"
               : NULL;
}

static const char *fault_of_part(adapter *self, const cairn_column *column) {
    const ecs_world_t *world = self->world;
    cairn_part part = column->part;
    if (part.target) {
        const char *fault = fault_of_pair(self, part);
        if (fault) {
            return fault;
        }
    } else if (ecs_id_is_wildcard(part.component) ||
               ecs_has_id(world, part.component, EcsRelationship) ||
               ecs_has_id(world, part.component, EcsTarget)) {
        return "it can only be in a pair";
    }
    if (column->mark == CAIRN_MARK_OFF && !ecs_has_id(world, part.component, EcsCanToggle)) {
        return "it is toggled off, but lacks the trait CanToggle";
    }
    const ecs_type_info_t *info = ecs_get_type_info(world, id_of_part(part));
    ecs_entity_t type = info && info->size && column->mark == CAIRN_MARK_NONE ? info->component : 0;
    bool is_shown_as_tag = part.component == ecs_id(EcsComponent) ||
                           part.component == ecs_id(EcsParent) ||
                           part.component == self->known.constant;
    if (is_shown_as_tag ? column->type || part.target : type != column->type) {
        return column->type ? "in Flecs it cannot have a value of that type"
                            : "in Flecs it has a value, so it cannot be a tag";
    }
    if (column->type && !cairn_flecs_layout(self, column->type)) {
        return "its values are Flecs's own";
    }
    return NULL;
}

/* Whether `from` is the entity, or reaches it through the relationship. */
static bool leads_to(const adapter *self, ecs_entity_t from, ecs_entity_t relationship,
                     ecs_entity_t entity) {
    entity_list stack = {0};
    ecs_map_t seen;
    ecs_map_init(&seen, NULL);
    PUSH(&stack, from);
    while (stack.count && stack.items[stack.count - 1] != entity) {
        ecs_entity_t next = stack.items[--stack.count];
        ecs_entity_t target = 0;
        for (int32_t i = 0; ecs_id_get_flags(self->world, ecs_pair(relationship, EcsWildcard)) &&
                            (target = ecs_get_target(self->world, next, relationship, i)) != 0 &&
                            ecs_owns_pair(self->world, next, relationship, target);
             i++) {
            if (!(*ecs_map_ensure(&seen, target))++) {
                PUSH(&stack, target);
            }
        }
    }
    bool is_reached = stack.count != 0;
    ecs_map_fini(&seen);
    FREE_LIST(&stack);
    return is_reached;
}

static const char *fault_of_owner(const adapter *self, ecs_entity_t entity,
                                  const cairn_column *column, bool is_acyclic) {
    const ecs_world_t *world = self->world;
    cairn_part part = column->part;
    if (entity != part.component && ecs_owns_id(world, part.component, EcsSingleton)) {
        return "it has the trait Singleton, so no other entity can have it";
    }
    if (column->type && !ecs_owns_id(world, entity, id_of_part(part)) &&
        (ecs_get_type_info(world, column->type)->hooks.flags & ECS_TYPE_HOOK_CTOR_ILLEGAL)) {
        return "its type has no default constructor, so it cannot be added";
    }
    bool may_close = is_acyclic && (entity == part.target ||
                                    ecs_id_get_flags(world, ecs_pair(part.component, entity)));
    return may_close && leads_to(self, part.target, part.component, entity)
               ? "the pair would close a cycle"
               : NULL;
}

cairn_status cairn_flecs_check_part(adapter *self, const ecs_entity_t *entities, size_t count,
                                    const cairn_column *column, cairn_error *error) {
    const ecs_world_t *world = self->world;
    cairn_part part = column->part;
    if (!cairn_flecs_living(self, part.component) ||
        (part.target && !cairn_flecs_living(self, part.target))) {
        return FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "the part is not alive");
    }
    const char *fault = fault_of_part(self, column);
    bool is_acyclic = part.target && ecs_has_id(world, part.component, EcsAcyclic);
    bool judges_owners =
        column->mark == CAIRN_MARK_NONE &&
        (is_acyclic || ecs_owns_id(world, part.component, EcsSingleton) ||
         (!fault && column->type &&
          (ecs_get_type_info(world, column->type)->hooks.flags & ECS_TYPE_HOOK_CTOR_ILLEGAL)));
    size_t next = 0;
    for (; !fault && judges_owners && next < count; next++) {
        fault = fault_of_owner(self, entities[next], column, is_acyclic);
    }
    return fault ? FAIL(error, CAIRN_ERROR_LAYOUT,
                        at(self, count ? entities[next ? next - 1 : 0] : 0, id_of_part(part)), "%s",
                        fault)
                 : CAIRN_OK;
}
