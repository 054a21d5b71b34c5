/* The components that hold stable ids: sync.Id, and the program's own. */
#include "ids.h"

#include "survey.h"
#include "type.h"

/* ---- The program's own ---- */

static cairn_id id_of_value(const id_store *ids, const void *value) {
    return ids->component_kind
               ? id_from_halves(0, cairn_flecs_load_integer(ids->component_kind, value))
               : *(const cairn_id *)value;
}

/* Writes the value that stands for the id, or else zero and returns false. */
static bool value_of_id(const id_store *ids, const cairn_id *id, cairn_id *value) {
    *value = *id;
    if (ids->component_kind) {
        cairn_flecs_store_integer(ids->component_kind, id_half(id, 1), value);
    }
    cairn_id meant = id_of_value(ids, value);
    bool fits = is_same_id(&meant, id);
    *value = fits ? *value : (cairn_id){{0}};
    return fits;
}

static cairn_id stated_by_program(const adapter *self, ecs_entity_t entity) {
    const void *value =
        self->ids.component ? cairn_flecs_value(self, entity, self->ids.component) : NULL;
    return value ? id_of_value(&self->ids, value) : (cairn_id){{0}};
}

static bool take_if_free(adapter *self, record *item, const cairn_id *id) {
    ecs_entity_t holder = is_no_id(id) ? 0 : cairn_flecs_find_id(self, id);
    if (!holder && !is_no_id(id)) {
        cairn_flecs_assign_id(self, item, id);
        return true;
    }
    return holder == item->entity;
}

bool cairn_flecs_adopt_id(adapter *self, record *item) {
    if (self->ids.component) {
        cairn_id id = stated_by_program(self, item->entity);
        if (take_if_free(self, item, &id)) {
            return true;
        }
    }
    const cairn_id *published = self->ids.restated.count && !(item->flags & RECORD_UNPUBLISHED)
                                    ? cairn_flecs_value(self, item->entity, self->known.id)
                                    : NULL;
    return published && take_if_free(self, item, published);
}

void cairn_flecs_fill_id(adapter *self, const record *item) {
    const id_store *ids = &self->ids;
    if (!ids->component) {
        return;
    }
    cairn_id value;
    bool fits = value_of_id(ids, &item->id, &value);
    const void *held = cairn_flecs_value(self, item->entity, ids->component);
    if (held ? memcmp(held, &value, ids->component_size) != 0
             : fits && item->origin == CAIRN_ORIGIN_CONTENT) {
        ecs_set_id(self->world, item->entity, ids->component, ids->component_size, &value);
    }
}

/* The integer that a layout is or wraps, or none. One that is undescribed is taken as unsigned. */
static cairn_kind integer_kind(const cairn_layout *layout) {
    size_t size = layout->size;
    while (layout->kind == CAIRN_KIND_STRUCT && layout->member_count == 1) {
        layout = layout->members->layout;
    }
    for (int kind = CAIRN_KIND_U8; layout->kind == CAIRN_KIND_RUNTIME && kind <= CAIRN_KIND_U64;
         kind++) {
        if (cairn_layout_of_kind((cairn_kind)kind)->size == size) {
            return (cairn_kind)kind;
        }
    }
    return is_integer_kind(layout->kind) && layout->size == size ? layout->kind : CAIRN_KIND_NONE;
}

cairn_status cairn_flecs_use_id_component(ecs_world_t *world, cairn_entity type,
                                          cairn_error *error) {
    adapter *self = NULL;
    TRY(cairn_flecs_find(world, &self, error));
    TRY(cairn_flecs_require_immediate(world, error));
    const type_record *known = cairn_flecs_type(self, type);
    const cairn_layout *layout = known && !known->is_built_in ? known->layout : NULL;
    if (!layout || known->has_pointers || known->has_hooks ||
        (!integer_kind(layout) && layout->size != sizeof(cairn_id))) {
        return FAIL(error, CAIRN_ERROR_LAYOUT, at(self, type, 0),
                    "an id component is one integer, or 16 plain bytes");
    }
    if (self->ids.component) {
        return FAIL(error, CAIRN_ERROR_STATE, at(self, type, 0),
                    "the world has an id component already");
    }
    self->ids.component = type;
    self->ids.component_size = layout->size;
    self->ids.component_kind = integer_kind(layout);
    cairn_flecs_claim_for_program(self, type);
    cairn_flecs_forget_mirrors(self);
    return cairn_flecs_exclude(world, type, error);
}

/* ---- sync.Id ---- */

void cairn_flecs_publish_later(adapter *self, record *item) {
    if (item->origin == CAIRN_ORIGIN_CONTENT && !(item->flags & RECORD_UNPUBLISHED) &&
        !is_no_id(&item->id)) {
        set_flag(item, RECORD_UNPUBLISHED, true);
        PUSH(&self->ids.unpublished, item->entity);
    }
}

static void publish(adapter *self, ecs_entity_t entity) {
    record *item = record_at(self, entity);
    if (item->entity != entity || !ecs_is_alive(self->world, entity)) {
        return;
    }
    set_flag(item, RECORD_UNPUBLISHED, false);
    cairn_id stated = stated_by_program(self, entity);
    /* A ring hears of a deletion through sync.Id. */
    if (is_same_id(&stated, &item->id) && !self->has_ring) {
        ecs_remove_id(self->world, entity, self->known.id);
    } else {
        *(cairn_id *)ecs_ensure_id(self->world, entity, self->known.id, sizeof item->id) = item->id;
    }
}

void cairn_flecs_publish_ids(adapter *self) {
    entity_list *waiting = &self->ids.unpublished;
    if (self->open || self->visit_depth ||
        cairn_flecs_require_immediate(self->world, NULL) != CAIRN_OK) {
        return;
    }
    for (size_t i = 0; i < waiting->count; i++) {
        publish(self, waiting->items[i]);
    }
    FREE_LIST(waiting);
}

/* A prefab's instance and a clone get a copy of the id, and then have it replaced. */
static void on_id_set(ecs_iter_t *event) {
    adapter *self = event->ctx;
    for (int32_t i = 0; i < event->count; i++) {
        PUSH(&self->ids.restated, event->entities[i]);
    }
}

static void on_id_removed(ecs_iter_t *event) {
    for (int32_t i = 0; i < event->count; i++) {
        cairn_flecs_note_id_loss(event->ctx, event->world, event->entities[i]);
    }
}

static int write_id(const ecs_serializer_t *serializer, const void *value) {
    char text[CAIRN_ID_TEXT_SIZE];
    const char *written = cairn_id_format(value, text);
    return serializer->value(serializer, ecs_id(ecs_string_t), (const void *)&written);
}

static void read_id(void *value, const char *text) {
    if (!text || !cairn_id_parse(text, value)) {
        memset(value, 0, sizeof(cairn_id));
    }
}

static void release(void *context) {
    cairn_flecs_release(context);
}

adapter *cairn_flecs_adapter_of(const ecs_type_info_t *info) {
    return info && info->hooks.lifecycle_ctx_free == release ? info->hooks.lifecycle_ctx : NULL;
}

/* It is DontFragment so that reading a world, which hands out ids, moves no entity. */
void cairn_flecs_make_id_component(adapter *self) {
    ecs_world_t *world = self->world;
    ecs_entity_t id = self->known.id;
    self->users++;
    (void)ecs_component_init(
        world, &(ecs_component_desc_t){.entity = id,
                                       .type = {.size = sizeof(cairn_id),
                                                .alignment = 1,
                                                .hooks = {.on_remove = on_id_removed,
                                                          .ctx = self,
                                                          .lifecycle_ctx = self,
                                                          .lifecycle_ctx_free = release}}});
    ecs_add_id(world, id, EcsDontFragment);
    ecs_add_pair(world, id, EcsOnInstantiate, EcsDontInherit);
    (void)ecs_opaque_init(world, &(ecs_opaque_desc_t){.entity = id,
                                                      .type = {.as_type = ecs_id(ecs_string_t),
                                                               .serialize = write_id,
                                                               .assign_string = read_id}});
    (void)cairn_flecs_observe_sets(self, id, on_id_set);
}
