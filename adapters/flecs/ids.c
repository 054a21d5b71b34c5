/* Handing out stable ids, and finding entities by them. */
#include "ids.h"

#include "survey.h"

/* ---- The index ---- */

static size_t home_of(const id_store *ids, const cairn_id *id) {
    uint64_t hash = hash_word(hash_word(ids->local_prefix, id_half(id, 0)), id_half(id, 1));
    return (size_t)hash & ids->mask;
}

static void insert(adapter *self, uint32_t index) {
    id_store *ids = &self->ids;
    size_t slot = home_of(ids, &record_at(self, index)->id);
    while (ids->slots[slot]) {
        slot = (slot + 1) & ids->mask;
    }
    ids->slots[slot] = index;
}

static void add_to_index(adapter *self, record *item) {
    id_store *ids = &self->ids;
    if (!ids->slots || 2 * ids->count > ids->mask) {
        uint32_t *old = ids->slots;
        size_t old_size = old ? ids->mask + 1 : 0;
        ids->mask = old ? (4 * old_size) - 1 : 4095;
        ids->slots = cairn_flecs_allocate(ids->mask + 1, sizeof *ids->slots);
        for (size_t i = 0; i < old_size; i++) {
            if (old[i]) {
                insert(self, old[i]);
            }
        }
        ecs_os_free(old);
    }
    insert(self, (uint32_t)item->entity);
    ids->count++;
    set_flag(item, RECORD_INDEXED, true);
}

void cairn_flecs_withdraw_id(adapter *self, record *item) {
    id_store *ids = &self->ids;
    if (!(item->flags & RECORD_INDEXED)) {
        return;
    }
    size_t gap = home_of(ids, &item->id);
    while (ids->slots[gap] != (uint32_t)item->entity) {
        gap = (gap + 1) & ids->mask;
    }
    for (size_t slot = (gap + 1) & ids->mask; ids->slots[slot]; slot = (slot + 1) & ids->mask) {
        size_t home = home_of(ids, &record_at(self, ids->slots[slot])->id);
        if (((slot - home) & ids->mask) >= ((slot - gap) & ids->mask)) {
            ids->slots[gap] = ids->slots[slot];
            gap = slot;
        }
    }
    ids->slots[gap] = 0;
    ids->count--;
    set_flag(item, RECORD_INDEXED, false);
}

void cairn_flecs_index_counted(adapter *self) {
    for (size_t page = 0; self->ids.lacks_counted && page < self->record_pages.count; page++) {
        record *records = self->record_pages.items[page];
        for (size_t i = 0; records && i < PAGE_SIZE_IN_ITEMS; i++) {
            if (!(records[i].flags & (RECORD_INDEXED | RECORD_DOOMED)) &&
                !is_no_id(&records[i].id)) {
                add_to_index(self, &records[i]);
            }
        }
    }
    self->ids.lacks_counted = false;
    self->ids.indexes_counted = true;
}

ecs_entity_t cairn_flecs_find_id(adapter *self, const cairn_id *id) {
    const id_store *ids = &self->ids;
    if (id_half(id, 0) == ids->prefix) {
        cairn_flecs_index_counted(self);
    }
    for (size_t slot = home_of(ids, id); ids->slots && ids->slots[slot];
         slot = (slot + 1) & ids->mask) {
        record *item = record_at(self, ids->slots[slot]);
        if (!is_same_id(&item->id, id)) {
            continue;
        }
        if (!ecs_is_alive(self->world, item->entity)) {
            cairn_flecs_retire(self, item);
        }
        return item->entity;
    }
    return 0;
}

/* ---- Giving ---- */

void cairn_flecs_assign_id(adapter *self, record *item, const cairn_id *id) {
    id_store *ids = &self->ids;
    cairn_flecs_withdraw_id(self, item);
    item->id = *id;
    bool is_counted = id_half(id, 0) == ids->prefix;
    if (is_counted && id_half(id, 1) > ids->counter && id_half(id, 1) <= INT64_MAX) {
        ids->counter = id_half(id, 1);
    }
    if (is_counted && !ids->indexes_counted) {
        ids->lacks_counted = true;
    } else {
        add_to_index(self, item);
    }
    self->type_epoch += (item->flags & RECORD_COMPONENT) != 0;
    cairn_flecs_note(self, item->entity, false);
    cairn_flecs_publish_later(self, item);
}

cairn_id cairn_flecs_next_id(adapter *self, cairn_origin origin) {
    id_store *ids = &self->ids;
    bool is_shared = origin == CAIRN_ORIGIN_CONTENT;
    cairn_id id;
    /* Only a rewind, which makes the index whole, can leave an id beyond the shared counter. */
    do {
        id = is_shared ? id_from_halves(ids->prefix, ++ids->counter)
                       : id_from_halves(ids->local_prefix, ++ids->local_counter);
    } while ((!is_shared || ids->indexes_counted) && cairn_flecs_find_id(self, &id));
    return id;
}

cairn_id cairn_flecs_derive_id(adapter *self, ecs_entity_t parent, const char *name) {
    const record *above = cairn_flecs_living(self, parent);
    cairn_bytes text = {(const uint8_t *)name, strlen(name)};
    cairn_id id;
    uint64_t attempt = 0;
    do {
        id = cairn_id_derive(above ? &above->id : NULL, text, attempt++);
    } while (!is_no_id(&id) && cairn_flecs_find_id(self, &id));
    return id;
}

void cairn_flecs_identify(adapter *self, record *item) {
    if (!is_no_id(&item->id) || cairn_flecs_adopt_id(self, item)) {
        return;
    }
    const char *name = item->flags & RECORD_NAMED ? ecs_get_name(self->world, item->entity) : NULL;
    cairn_id id = {{0}};
    if (name) {
        id = cairn_flecs_derive_id(self, ecs_get_parent(self->world, item->entity), name);
    }
    if (is_no_id(&id)) {
        id = cairn_flecs_next_id(self, (cairn_origin)item->origin);
    }
    cairn_flecs_assign_id(self, item, &id);
}
