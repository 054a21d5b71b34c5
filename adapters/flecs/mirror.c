/* Telling a table's parts from Flecs's bookkeeping. */
#include "mirror.h"

#include "type.h"

/* The modules of other authors lie under `flecs` too, and their components are a program's. */
static bool is_own_module(const char *name) {
    static const char *const modules[] = {"core",     "meta",   "doc",   "script", "units",
                                          "pipeline", "system", "timer", "rest",   "stats",
                                          "metrics",  "alerts", "cpp"};
    for (size_t i = 0; i < COUNT(modules); i++) {
        if (is_same_text(name, modules[i])) {
            return true;
        }
    }
    return false;
}

bool cairn_flecs_is_built_in(const adapter *self, ecs_entity_t entity) {
    ecs_entity_t below = 0;
    for (ecs_entity_t parent; (parent = ecs_get_parent(self->world, entity)) != 0;) {
        below = entity;
        entity = parent;
    }
    return entity == self->known.module ||
           (entity == EcsFlecs && (!below || is_own_module(ecs_get_name(self->world, below))));
}

bool cairn_flecs_is_module_object(const adapter *self, ecs_entity_t type) {
    return ecs_owns_id(self->world, type, EcsModule) && !ecs_owns(self->world, type, EcsType);
}

bool cairn_flecs_column_of(const adapter *self, ecs_id_t id, cairn_column *column) {
    const ecs_type_info_t *info = ecs_get_type_info(self->world, id);
    *column = (cairn_column){.part = cairn_flecs_part_of(self->world, id)};
    if (!info || !info->size) {
        return true;
    }
    column->type = info->component;
    column->stride = (size_t)info->size;
    column->is_indirect = (ecs_id_get_flags(self->world, id) & EcsIdSparse) != 0;
    return cairn_flecs_is_built_in(self, column->type)
               ? cairn_flecs_is_saved_built_in(self, column->type)
               : !cairn_flecs_is_module_object(self, column->type);
}

/* ---- Bookkeeping ---- */

static bool has(const adapter *self, const mirror *made, ecs_id_t id) {
    return ecs_table_has_id(self->world, made->table, id);
}

static bool is_in_instance(const adapter *self, ecs_entity_t entity) {
    while (entity && !ecs_owns_pair(self->world, entity, EcsIsA, EcsWildcard)) {
        entity = ecs_get_parent(self->world, entity);
    }
    return entity != 0;
}

static bool is_from_module(const adapter *self, ecs_entity_t entity, const char *module) {
    ecs_entity_t parent = ecs_get_parent(self->world, entity);
    return parent && parent == ecs_lookup_child(self->world, EcsFlecs, module);
}

/* The traits that Flecs adds by itself, which follow from the entity's other parts. */
static bool is_implied_trait(const adapter *self, const mirror *made, ecs_id_t id) {
    bool is_slot = has(self, made, ecs_pair(EcsSlotOf, EcsWildcard));
    if (id == EcsSparse) {
        /* An instance's copy of a slot gets this one of its traits. */
        return is_slot || (!made->is_component && !has(self, made, EcsDontFragment) &&
                           is_in_instance(self, made->parent));
    }
    bool is_of_enum = id == EcsExclusive || id == EcsOneOf || id == EcsPairIsTag;
    return (is_slot && (id == EcsExclusive || id == EcsDontFragment)) ||
           (is_of_enum && has(self, made, ecs_id(EcsEnum))) ||
           (id == EcsSingleton && has(self, made, EcsModule));
}

static bool is_bookkeeping(const adapter *self, const mirror *made, ecs_id_t id, cairn_part part) {
    return !part.component || ((id & ECS_PAIR) && !part.target) || part.component == EcsChildOf ||
           part.component == EcsParentDepth || part.component == EcsConstant ||
           part.component == self->known.optional ||
           is_from_module(self, part.component, "script") ||
           (made->is_field && id == made->parent) || is_implied_trait(self, made, id);
}

/* Some of Flecs's components stand for tags in other worlds. */
static bool is_shown_as_tag(const adapter *self, const mirror *made, ecs_id_t id) {
    if (id == ecs_id(EcsComponent)) {
        return has(self, made, ecs_id(EcsStruct)) && !has(self, made, ecs_id(EcsType));
    }
    return id == self->known.constant ||
           (id == ecs_id(EcsParent) && self->desc.save_parent_storage);
}

/* Whether one of Flecs's unsaved components makes its entity a mechanism, rather than describe it.
 */
static bool is_mechanism(const adapter *self, ecs_entity_t type) {
    return cairn_flecs_is_built_in(self, type) && !is_from_module(self, type, "core") &&
           !is_from_module(self, type, "meta");
}

/* ---- Making ---- */

/* Returns whether the id is a mechanism's. */
static bool add_field(const adapter *self, mirror *made, ecs_id_t stored, int32_t position) {
    ecs_id_t id = stored & ~(ECS_AUTO_OVERRIDE | ECS_TOGGLE);
    if (ECS_IS_VALUE_PAIR(id)) {
        return false;
    }
    cairn_part part = cairn_flecs_part_of(self->world, id);
    field found = {.column.part = part, .index = -1, .values.id = id};
    if (is_shown_as_tag(self, made, stored)) {
        PUSH(&made->fields, found);
        return false;
    }
    if (part.component && !cairn_flecs_column_of(self, id, &found.column)) {
        return is_mechanism(self, found.column.type);
    }
    if (is_bookkeeping(self, made, id, part)) {
        return false;
    }
    if (stored & ECS_TOGGLE) {
        PUSH(&made->toggles, (shadow){.id = id});
        return false;
    }
    if (stored & ECS_AUTO_OVERRIDE) {
        found.column = (cairn_column){.part = part, .mark = CAIRN_MARK_OVERRIDE};
    } else if (found.column.type && !found.column.is_indirect) {
        found.index = ecs_table_type_to_column_index(made->table, position);
    }
    PUSH(&made->fields, found);
    made->is_uneven |= found.column.is_indirect;
    made->has_state |= part.component == EcsIsA || !cairn_flecs_is_built_in(self, part.component);
    return false;
}

static void learn_roles(const adapter *self, mirror *made) {
    const ecs_id_t name = ecs_pair_t(EcsIdentifier, EcsName);
    const ecs_id_t identity[] = {name, ecs_id(EcsParent), self->ids.component,
                                 self->known.constant};
    for (size_t i = 0; i < COUNT(identity); i++) {
        if (identity[i] && has(self, made, identity[i])) {
            PUSH(&made->identity, (shadow){.id = identity[i]});
        }
    }
    made->is_named = has(self, made, name);
    made->is_flat = has(self, made, ecs_id(EcsParent));
    made->is_ordered = has(self, made, EcsOrderedChildren);
    made->is_component = has(self, made, ecs_id(EcsComponent));
    made->is_field = has(self, made, ecs_id(EcsMember)) || has(self, made, EcsConstant) ||
                     has(self, made, ecs_pair(EcsConstant, EcsWildcard));
    made->is_local = has(self, made, self->known.local);
    made->has_tag = self->desc.tag && has(self, made, self->desc.tag);
    made->is_programs = has(self, made, ecs_pair_t(EcsIdentifier, EcsSymbol));
#ifdef FLECS_PIPELINE
    made->is_programs |= has(self, made, EcsPhase) || has(self, made, EcsSystem);
#endif
}

static mirror *make_mirror(adapter *self, ecs_table_t *table) {
    mirror *made = cairn_flecs_allocate(1, sizeof *made);
    const ecs_type_t *type = ecs_table_get_type(table);
    made->table = table;
    made->column_count = ecs_table_column_count(table);
    made->deletions = ecs_get_world_info(self->world)->table_delete_total;
    for (int32_t i = 0; i < type->count; i++) {
        ecs_id_t id = type->array[i];
        cairn_part part = cairn_flecs_part_of(self->world, ECS_IS_VALUE_PAIR(id) ? 0 : id);
        PUSH(&made->ids, id);
        made->number =
            hash_word(hash_word(hash_word(made->number, id), part.component), part.target);
        made->parent = part.component == EcsChildOf ? part.target : made->parent;
    }
    made->number |= 1;
    learn_roles(self, made);
    bool has_mechanism = false;
    for (int32_t i = 0; i < type->count; i++) {
        has_mechanism |= add_field(self, made, type->array[i], i);
    }
    made->is_constant = self->known.constant && has(self, made, self->known.constant);
    made->is_uneven |= made->toggles.count || made->is_constant;
    made->is_machinery = (has_mechanism && !made->has_state && !made->is_component) ||
                         has(self, made, ecs_pair_t(EcsPoly, EcsWildcard)) ||
                         has(self, made, self->known.helper);
    PUSH(&self->mirrors, made);
    return made;
}

/* ---- Finding ---- */

/* A new table may have the address of one that was deleted, and its ids but for their generations.
 */
static bool is_current(const adapter *self, mirror *known) {
    int64_t deletions = ecs_get_world_info(self->world)->table_delete_total;
    if (known->deletions == deletions) {
        return true;
    }
    const ecs_type_t *type = ecs_table_get_type(known->table);
    bool is_same = (size_t)type->count == known->ids.count &&
                   ecs_table_column_count(known->table) == known->column_count &&
                   (!known->parent || ecs_is_alive(self->world, known->parent));
    for (size_t i = 0; is_same && i < known->ids.count; i++) {
        is_same = type->array[i] == known->ids.items[i];
    }
    for (size_t i = 0; is_same && i < known->fields.count; i++) {
        const cairn_column *column = &known->fields.items[i].column;
        const ecs_type_info_t *info =
            column->type ? ecs_get_type_info(self->world, id_of_part(column->part)) : NULL;
        is_same = ecs_is_alive(self->world, column->part.component) &&
                  (!column->part.target || ecs_is_alive(self->world, column->part.target)) &&
                  (info ? (size_t)info->size : 0) == column->stride;
    }
    known->deletions = deletions;
    return is_same;
}

mirror *cairn_flecs_mirror(adapter *self, ecs_table_t *table) {
    mirror *known = ecs_map_get_ptr(&self->mirrors_by_table, (uintptr_t)table);
    if (known && is_current(self, known)) {
        return known;
    }
    if (known) {
        known->table = NULL;
    }
    known = make_mirror(self, table);
    *ecs_map_ensure(&self->mirrors_by_table, (uintptr_t)table) = (uintptr_t)known;
    return known;
}

void cairn_flecs_forget_mirrors(adapter *self) {
    for (size_t i = 0; i < self->mirrors.count; i++) {
        self->mirrors.items[i]->table = NULL;
    }
    ecs_map_clear(&self->mirrors_by_table);
}

void cairn_flecs_free_mirror(mirror *gone) {
    for (size_t i = 0; i < gone->fields.count; i++) {
        FREE_LIST(&gone->fields.items[i].values.bytes);
    }
    for (size_t i = 0; i < gone->toggles.count; i++) {
        FREE_LIST(&gone->toggles.items[i].bytes);
    }
    for (size_t i = 0; i < gone->identity.count; i++) {
        FREE_LIST(&gone->identity.items[i].bytes);
    }
    FREE_LIST(&gone->fields);
    FREE_LIST(&gone->toggles);
    FREE_LIST(&gone->identity);
    FREE_LIST(&gone->ids);
    FREE_LIST(&gone->rows);
    ecs_os_free(gone);
}
