/* The order of siblings. Flecs keeps one only for some parents, and a host needs one for all. */
#include "record.h"

#include "journal.h"

enum {
    FLAT_MEMORY_SIZE = 1 << 16
};

/* ---- The two storages ---- */

static uint64_t memory_key(const cairn_id *id) {
    return cairn_flecs_hash(0, id, sizeof *id);
}

static void remember_flat(adapter *self, const record *child) {
    ecs_map_t *memory = self->flat_memory;
    if (ecs_map_count(&memory[0]) == FLAT_MEMORY_SIZE) {
        ecs_map_fini(&memory[1]);
        memory[1] = memory[0];
        ecs_map_init(&memory[0], NULL);
    }
    (void)ecs_map_ensure(&memory[0], memory_key(&child->id));
}

bool cairn_flecs_should_be_flat(adapter *self, const cairn_id *id, ecs_entity_t parent) {
    const ecs_map_t *memory = self->flat_memory;
    return (ecs_map_count(&memory[0]) &&
            (ecs_map_get(&memory[0], memory_key(id)) || ecs_map_get(&memory[1], memory_key(id)))) ||
           (!self->desc.save_parent_storage && record_at(self, parent)->flat_children);
}

/* ---- Links ---- */

uint32_t cairn_flecs_previous(adapter *self, const record *child) {
    return record_at(self, child->parent)->first_child == (uint32_t)child->entity ? 0
                                                                                  : child->previous;
}

/* A transaction is literal, so only the program's own edits start or end an implied order. */
static void count_flat_child(adapter *self, record *parent, bool is_added) {
    parent->flat_children = is_added ? parent->flat_children + 1 : parent->flat_children - 1;
    if (parent->flat_children == (is_added ? 1 : 0)) {
        (void)ecs_map_ensure(&self->families, parent->entity);
        cairn_flecs_note(self, parent->entity, false);
        if (self->desc.save_parent_storage && !self->open) {
            set_flag(parent, RECORD_IMPLIES_ORDER, is_added);
        }
    }
}

void cairn_flecs_link_after(adapter *self, record *child, ecs_entity_t parent, uint32_t previous) {
    record *above = record_at(self, parent);
    uint32_t index = (uint32_t)child->entity;
    uint32_t last = above->first_child ? record_at(self, above->first_child)->previous : index;
    uint32_t *link = previous ? &record_at(self, previous)->next : &above->first_child;
    child->parent = (uint32_t)parent;
    child->next = *link;
    child->previous = previous ? previous : last;
    *link = index;
    record_at(self, child->next ? child->next : above->first_child)->previous = index;
    set_flag(child, RECORD_LINKED, true);
    if (child->flags & RECORD_FLAT) {
        count_flat_child(self, above, true);
    }
}

void cairn_flecs_link_last(adapter *self, record *child, ecs_entity_t parent) {
    uint32_t first = record_at(self, parent)->first_child;
    cairn_flecs_link_after(self, child, parent, first ? record_at(self, first)->previous : 0);
}

static void take_out(adapter *self, record *child) {
    record *above = record_at(self, child->parent);
    uint32_t previous = cairn_flecs_previous(self, child);
    *(previous ? &record_at(self, previous)->next : &above->first_child) = child->next;
    if (above->first_child) {
        record_at(self, child->next ? child->next : above->first_child)->previous = child->previous;
    }
    child->previous = child->next = 0;
    set_flag(child, RECORD_LINKED, false);
    if (child->flags & RECORD_FLAT) {
        count_flat_child(self, above, false);
    }
}

void cairn_flecs_unlink(adapter *self, record *child) {
    if (!(child->flags & RECORD_LINKED)) {
        return;
    }
    take_out(self, child);
    if (child->flags & RECORD_FLAT) {
        remember_flat(self, child);
    }
}

/* ---- Flecs's order ---- */

static bool is_ordered(adapter *self, ecs_entity_t parent) {
    const record *item = record_at(self, parent);
    if (!is_alive(self->world, parent)) {
        return false;
    }
    return item->flat_children || ecs_owns_id(self->world, parent, EcsOrderedChildren) ||
           ((item->flags & RECORD_IMPLIES_ORDER) &&
            (ecs_id_get_flags(self->world, ecs_childof(parent)) & EcsIdOrderedChildren));
}

static bool is_linked_under(const record *child, ecs_entity_t entity, ecs_entity_t parent) {
    return child->entity == entity && (child->flags & RECORD_LINKED) &&
           child->parent == (uint32_t)parent;
}

static void follow_order(adapter *self, ecs_entity_t parent, ecs_entities_t children) {
    uint32_t previous = 0;
    for (int32_t i = 0; i < children.count; i++) {
        record *child = record_at(self, children.ids[i]);
        /* Flecs can list a child twice. */
        if (!is_linked_under(child, children.ids[i], parent) ||
            previous == (uint32_t)child->entity) {
            continue;
        }
        if (cairn_flecs_previous(self, child) != previous) {
            take_out(self, child);
            cairn_flecs_link_after(self, child, parent, previous);
            cairn_flecs_note(self, child->entity, false);
        }
        previous = (uint32_t)child->entity;
    }
    cairn_flecs_note(self, parent, false);
}

void cairn_flecs_follow_orders(adapter *self) {
    entity_list parents = {0};
    for (ecs_map_iter_t found = ecs_map_iter(&self->families); ecs_map_next(&found);) {
        PUSH(&parents, ecs_map_key(&found));
    }
    for (size_t i = 0; i < parents.count; i++) {
        ecs_entity_t parent = parents.items[i];
        if (!is_ordered(self, parent)) {
            (void)ecs_map_remove(&self->families, parent);
            continue;
        }
        if (record_at(self, parent)->flags & RECORD_DISORDERED) {
            continue; /* Flecs gets the order when the transaction ends. */
        }
        ecs_entities_t children = ecs_get_ordered_children(self->world, parent);
        uint64_t hash =
            cairn_flecs_hash(0, children.ids, (size_t)children.count * sizeof *children.ids);
        if (*ecs_map_get(&self->families, parent) != hash) {
            *ecs_map_get(&self->families, parent) = hash;
            follow_order(self, parent, children);
        }
    }
    FREE_LIST(&parents);
}

void cairn_flecs_impose_order(adapter *self, ecs_entity_t parent) {
    if (!is_ordered(self, parent)) {
        return;
    }
    entity_list wanted = {0};
    for (uint32_t child = record_at(self, parent)->first_child; child;
         child = record_at(self, child)->next) {
        ecs_entity_t entity = record_at(self, child)->entity;
        if (is_alive(self->world, entity) && ecs_get_parent(self->world, entity) == parent) {
            PUSH(&wanted, entity);
        }
    }
    ecs_entities_t children = ecs_get_ordered_children(self->world, parent);
    for (int32_t i = 0; i < children.count; i++) {
        if (!is_linked_under(record_at(self, children.ids[i]), children.ids[i], parent)) {
            PUSH(&wanted, children.ids[i]);
        }
    }
    if (wanted.count && wanted.count == (size_t)children.count &&
        memcmp(wanted.items, children.ids, wanted.count * sizeof *wanted.items) != 0) {
        ecs_set_child_order(self->world, parent, wanted.items, children.count);
    }
    /* No family has this hash, so the next survey compares. */
    *ecs_map_ensure(&self->families, parent) = 0;
    FREE_LIST(&wanted);
}

/* ---- The order that `Parent` implies ---- */

bool cairn_flecs_has_implied_order(adapter *self, ecs_entity_t parent) {
    return (record_at(self, parent)->flags & RECORD_IMPLIES_ORDER) &&
           !ecs_owns_id(self->world, parent, EcsOrderedChildren) &&
           !ecs_owns_id(self->world, parent, self->known.implied_order);
}

void cairn_flecs_unpack_order(adapter *self, ecs_entity_t parent) {
    if (cairn_flecs_has_implied_order(self, parent)) {
        cairn_flecs_prepare_order(self, parent);
        ecs_add_id(self->world, parent, EcsOrderedChildren);
        cairn_flecs_add_quietly(self, parent, self->known.implied_order);
    }
    set_flag(record_at(self, parent), RECORD_IMPLIES_ORDER, false);
}

void cairn_flecs_pack_order(adapter *self, ecs_entity_t parent) {
    if (self->desc.save_parent_storage && is_alive(self->world, parent) &&
        ecs_owns_id(self->world, parent, self->known.implied_order) &&
        ecs_owns_id(self->world, parent, EcsOrderedChildren)) {
        cairn_flecs_remove_quietly(self, parent, EcsOrderedChildren);
        cairn_flecs_remove_quietly(self, parent, self->known.implied_order);
        set_flag(record_at(self, parent), RECORD_IMPLIES_ORDER, true);
    }
}

void cairn_flecs_remove_order(adapter *self, ecs_entity_t parent) {
    /* Doomed children count, as they do not in the parent's record. */
    ecs_entities_t children = ecs_get_ordered_children(self->world, parent);
    for (int32_t i = 0; i < children.count; i++) {
        if (is_alive(self->world, children.ids[i]) &&
            ecs_owns(self->world, children.ids[i], EcsParent)) {
            cairn_flecs_remove_quietly(self, parent, EcsOrderedChildren);
            return;
        }
    }
    ecs_remove_id(self->world, parent, EcsOrderedChildren);
}
