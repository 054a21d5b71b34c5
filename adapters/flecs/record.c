/* Meeting entities, and judging which are content. */
#include "record.h"

#include "ids.h"
#include "survey.h"
#include "type.h"

/* A component that C or C++ code defines, or one that has no name to be found by again. */
static bool is_programs_type(const adapter *self, const record *item) {
    const EcsComponent *component = ecs_get(self->world, item->entity, EcsComponent);
    const EcsType *type = ecs_get(self->world, item->entity, EcsType);
    return component && component->size && !is_template(self, item->entity) &&
           !cairn_flecs_statement(self, item->entity) &&
           (!type || type->existing || !(item->flags & RECORD_NAMED));
}

bool cairn_flecs_is_singleton(const adapter *self, ecs_entity_t entity) {
    const ecs_world_t *world = self->world;
    return (ecs_owns_id(world, entity, entity) ||
            ecs_owns_pair(world, entity, entity, EcsWildcard)) &&
           !cairn_flecs_is_module_object(self, entity) &&
           !ecs_owns_pair(world, entity, self->known.sync, self->known.modes[CAIRN_SYNC_EPHEMERAL]);
}

bool cairn_flecs_has_values(const adapter *self, ecs_entity_t entity) {
    const EcsComponent *component = ecs_get(self->world, entity, EcsComponent);
    return component && component->size && !cairn_flecs_is_module_object(self, entity);
}

/* Whether an entity of the program's has something to save. */
static bool has_state(const adapter *self, const record *item, const mirror *table) {
    return table->is_component && cairn_flecs_has_values(self, item->entity)
               ? cairn_flecs_is_singleton(self, item->entity)
               : table->has_state || (item->flags & RECORD_SIDE_PARTS);
}

static bool is_built_in(const adapter *self, const record *item, const record *parent) {
    if (!parent->entity) {
        return item->entity == EcsFlecs || item->entity == self->known.module;
    }
    return parent->natural == CAIRN_ORIGIN_BUILT_IN &&
           (parent->entity != EcsFlecs || cairn_flecs_is_built_in(self, item->entity));
}

static cairn_origin natural_origin(const adapter *self, const record *item, const record *parent,
                                   const mirror *table) {
    if (table->is_machinery || table->is_local) {
        return CAIRN_ORIGIN_LOCAL;
    }
    if (is_built_in(self, item, parent)) {
        return CAIRN_ORIGIN_BUILT_IN;
    }
    if (parent->natural == CAIRN_ORIGIN_LOCAL) {
        /* A local entity shares no table with others, but one with `Parent` may. */
        return table->is_flat ? CAIRN_ORIGIN_OUTSIDE : CAIRN_ORIGIN_LOCAL;
    }
    if (self->desc.tag && !(item->flags & RECORD_TAGGED)) {
        return CAIRN_ORIGIN_OUTSIDE;
    }
    if ((parent->flags & RECORD_PROGRAMS) && table->is_field) {
        return CAIRN_ORIGIN_OUTSIDE;
    }
    return (item->flags & RECORD_PROGRAMS) && !has_state(self, item, table) ? CAIRN_ORIGIN_OUTSIDE
                                                                            : CAIRN_ORIGIN_CONTENT;
}

static void settle_children(adapter *self, ecs_entity_t parent) {
    entity_list children = {0};
    cairn_flecs_list_children(self->world, parent, &children);
    for (size_t i = 0; i < children.count; i++) {
        if (record_at(self, children.items[i])->entity == children.items[i]) {
            (void)cairn_flecs_settle(self, children.items[i]);
        }
    }
    FREE_LIST(&children);
}

static void judge(adapter *self, record *item, const record *parent, const mirror *table,
                  bool is_new) {
    unsigned flags = item->flags;
    set_flag(item, RECORD_TAGGED, table->has_tag || (parent->flags & RECORD_TAGGED));
    cairn_origin natural = natural_origin(self, item, parent, table);
    /* A prelude holds back no singleton. */
    bool leaves_prelude = item->origin == CAIRN_ORIGIN_OUTSIDE && natural == CAIRN_ORIGIN_CONTENT &&
                          !self->open && ecs_map_get(&self->prelude, item->entity) &&
                          cairn_flecs_is_singleton(self, item->entity);
    if (leaves_prelude) {
        (void)ecs_map_remove(&self->prelude, item->entity);
    }
    if (!is_new && natural == item->natural && flags == item->flags && !leaves_prelude) {
        return;
    }
    if (is_new || leaves_prelude || (natural != item->natural && !self->open)) {
        item->origin = (uint8_t)natural;
    }
    item->natural = (uint8_t)natural;
    if (!is_new) {
        cairn_flecs_note(self, item->entity, false);
        cairn_flecs_publish_later(self, item);
        settle_children(self, item->entity);
    }
}

static void take_place(adapter *self, record *item, ecs_entity_t parent, const mirror *table) {
    bool is_hidden = table->is_machinery ||
                     (!table->is_flat && (record_at(self, parent)->flags & RECORD_HIDDEN));
    if (is_hidden || item->parent != (uint32_t)parent ||
        table->is_flat != ((item->flags & RECORD_FLAT) != 0)) {
        cairn_flecs_unlink(self, item);
    }
    set_flag(item, RECORD_HIDDEN, is_hidden);
    set_flag(item, RECORD_FLAT, table->is_flat);
    set_flag(item, RECORD_NAMED, table->is_named);
    item->parent = (uint32_t)parent;
    if (!is_hidden && !(item->flags & RECORD_LINKED)) {
        cairn_flecs_link_last(self, item, parent);
    }
    if (table->is_ordered || (item->flags & RECORD_IMPLIES_ORDER)) {
        (void)ecs_map_ensure(&self->families, item->entity);
    }
}

record *cairn_flecs_settle_in(adapter *self, ecs_entity_t entity, const mirror *table) {
    record *item = record_at(self, entity);
    bool is_new = item->entity != entity;
    if (is_new && item->entity) {
        cairn_flecs_retire(self, item);
    }
    if (item->flags & RECORD_DOOMED) {
        return item;
    }
    ecs_entity_t parent = table->is_flat ? ecs_get_parent(self->world, entity) : table->parent;
    const record *above = record_at(self, parent);
    if (parent && (above->entity != parent || above->table != ecs_get_table(self->world, parent))) {
        (void)cairn_flecs_settle(self, parent);
    }
    if (is_new) {
        item->entity = entity;
        PUSH(&self->ids.newcomers, entity);
    }
    item->table = table->table;
    take_place(self, item, parent, table);
    if (table->is_component || (item->flags & RECORD_COMPONENT)) {
        set_flag(item, RECORD_COMPONENT, table->is_component);
        cairn_flecs_follow_type(self, entity, table->is_component);
    }
    bool is_programs = table->is_programs || (table->is_component && !table->is_machinery &&
                                              is_programs_type(self, item));
    set_flag(item, RECORD_PROGRAMS, is_programs || (item->flags & RECORD_PROGRAMS));
    judge(self, item, above, table, is_new);
    if (is_programs) {
        cairn_flecs_claim_for_program(self, parent);
    }
    return item;
}

record *cairn_flecs_settle(adapter *self, ecs_entity_t entity) {
    return cairn_flecs_settle_in(self, entity,
                                 cairn_flecs_mirror(self, ecs_get_table(self->world, entity)));
}

/* What lies above it is the program's too, since deleting that would delete it. */
void cairn_flecs_claim_for_program(adapter *self, ecs_entity_t entity) {
    for (; entity; entity = ecs_get_parent(self->world, entity)) {
        record *item = record_at(self, entity);
        if (item->entity != entity) {
            (void)cairn_flecs_settle(self, entity);
        }
        if (item->flags & RECORD_PROGRAMS) {
            return;
        }
        set_flag(item, RECORD_PROGRAMS, true);
        (void)cairn_flecs_settle(self, entity);
    }
}

void cairn_flecs_note_bare_entities(adapter *self) {
    ecs_iter_t named = ecs_each_id(self->world, ecs_pair_t(EcsIdentifier, EcsName));
    while (ecs_each_next(&named)) {
        const mirror *table = cairn_flecs_mirror(self, named.table);
        for (int32_t i = 0; (!table->has_state || table->is_component) && i < named.count; i++) {
            set_flag(cairn_flecs_settle_in(self, named.entities[i], table), RECORD_BARE_AT_FIRST,
                     !table->is_field);
            PUSH(&self->strays, named.entities[i]);
        }
    }
}

bool cairn_flecs_is_registered(adapter *self, const record *item) {
    if (cairn_flecs_is_queried(self, item->entity)) {
        return true;
    }
    if ((item->flags & (RECORD_PROGRAMS | RECORD_BARE_AT_FIRST)) != RECORD_BARE_AT_FIRST) {
        return (item->flags & RECORD_PROGRAMS) != 0;
    }
    const mirror *table = cairn_flecs_mirror(self, ecs_get_table(self->world, item->entity));
    return table->is_component || (!table->has_state && !item->first_child);
}

record *cairn_flecs_living(adapter *self, ecs_entity_t entity) {
    if (!is_alive(self->world, entity)) {
        return NULL;
    }
    record *item = record_at(self, entity);
    if (item->entity != entity) {
        (void)cairn_flecs_settle(self, entity);
        PUSH(&self->strays, entity);
    }
    if (item->flags & RECORD_DOOMED) {
        return NULL;
    }
    if (is_no_id(&item->id)) {
        cairn_flecs_identify(self, item);
    }
    return item;
}

void cairn_flecs_retire(adapter *self, record *gone) {
    while (gone->first_child) {
        cairn_flecs_unlink(self, record_at(self, gone->first_child));
    }
    cairn_flecs_unlink(self, gone);
    cairn_flecs_withdraw_id(self, gone);
    if (gone->flags & RECORD_COMPONENT) {
        cairn_flecs_follow_type(self, gone->entity, false);
    }
    cairn_flecs_note(self, gone->entity, false);
    *gone = (record){0};
}
