/* Unloading a selection: its entities and all placeholders leave, but for those that the rest of
 * the world still needs. */
#include "host/selection.h"
#include "schema/layout.h"
#include "snapshot/codecs.h"
#include "snapshot/restore/departures.h"

typedef struct unloader {
    cairn_host host;
    cairn_error *error;
    cairn_scope scope;
    cairn_departures departures;
    /* Entities that stay with their parts. Each list has room for all that the world has. */
    cairn_entity_list unsearched;
    cairn_entity_list searching;
    cairn_entity_list children;
    cairn_whole_codecs codecs;
    cairn_buffer encoded;
} unloader;

/* Has an entity stay, with its ancestors. Definitions stay whole, since a snapshot of the rest
 * shows their parts and instances inherit them. So do types, whose members carry some of the
 * layout. */
static void keep(unloader *self, cairn_entity entity, cairn_fate fate) {
    uint32_t number = cairn_departures_find(&self->departures, entity);
    while (number && self->departures.all.items[number].fate < fate) {
        cairn_entity_info info = cairn_host_describe(&self->host, entity);
        fate = info.layout ? CAIRN_FATE_WHOLE : fate;
        self->departures.all.items[number].fate = fate;
        if (fate == CAIRN_FATE_WHOLE) {
            self->unsearched.items[self->unsearched.count++] = entity;
        }
        entity = info.parent;
        fate = CAIRN_FATE_BARE;
        number = cairn_departures_find(&self->departures, entity);
    }
}

/* ---- References in values, which encoding finds ---- */

static bool may_refer(const cairn_layout *layout) {
    bool does = layout->kind == CAIRN_KIND_ENTITY || layout->kind == CAIRN_KIND_ID ||
                layout->kind == CAIRN_KIND_ANY || layout->kind == CAIRN_KIND_CUSTOM ||
                (layout->element && may_refer(layout->element)) ||
                (layout->key && may_refer(layout->key));
    for (size_t i = 0; !does && i < layout->member_count; i++) {
        does = may_refer(layout->members[i].layout);
    }
    return does;
}

static bool keep_target(void *context, cairn_entity entity, cairn_id *id) {
    unloader *self = context;
    keep(self, entity, CAIRN_FATE_BARE);
    *id = cairn_host_describe(&self->host, entity).id;
    return !cairn_id_is_none(id);
}

static cairn_status search_values(unloader *self, const cairn_batch *batch,
                                  const cairn_column *column) {
    const cairn_codec *codec = NULL;
    CAIRN_TRY(cairn_whole_codecs_get(&self->codecs, column->type, &codec, self->error));
    for (size_t row = 0; codec && row < batch->count; row++) {
        cairn_codec_env env = {
            .id_of = keep_target, .context = self, .owner = batch->entities[row]};
        self->encoded.size = 0;
        CAIRN_TRY(cairn_whole_codecs_encode(&self->codecs, codec, env, column, row, &self->encoded,
                                            self->error));
    }
    return CAIRN_OK;
}

/* ---- What the entities that stay need ---- */

static cairn_status keep_children(unloader *self, cairn_entity parent, cairn_fate fate) {
    self->children.count = 0;
    CAIRN_TRY(cairn_host_append_children(&self->host, parent, &self->children, self->error));
    for (size_t i = 0; i < self->children.count; i++) {
        keep(self, self->children.items[i], fate);
    }
    return CAIRN_OK;
}

/* An outside prefab's children are part of its definition. Under OrderedChildren, nothing but its
 * placeholder says where a child comes among those of a parent that is still loaded. */
static cairn_status search_families(unloader *self, const cairn_batch *batch, cairn_entity tag) {
    const cairn_known_entities *known = cairn_scope_known(&self->scope);
    if (tag != known->prefab && tag != known->ordered_children) {
        return CAIRN_OK;
    }
    for (size_t row = 0; row < batch->count; row++) {
        cairn_entity entity = batch->entities[row];
        bool is_loaded = !cairn_departures_find(&self->departures, entity) &&
                         cairn_host_describe(&self->host, entity).origin == CAIRN_ORIGIN_CONTENT;
        if (is_loaded == (tag == known->ordered_children)) {
            CAIRN_TRY(keep_children(self, entity, is_loaded ? CAIRN_FATE_BARE : CAIRN_FATE_WHOLE));
        }
    }
    return CAIRN_OK;
}

/* Nor does anything else say where the siblings of a loaded entity come, if its parent leaves. */
static cairn_status keep_siblings(unloader *self, cairn_entity parent) {
    uint32_t number = cairn_departures_find(&self->departures, parent);
    if (!number || self->departures.all.items[number].has_loaded_child) {
        return CAIRN_OK;
    }
    self->departures.all.items[number].has_loaded_child = true;
    return cairn_scope_has_trait(&self->scope, parent, "OrderedChildren")
               ? keep_children(self, parent, CAIRN_FATE_BARE)
               : cairn_scope_status(&self->scope);
}

static cairn_status keep_nested_type(void *context, const cairn_layout *nested) {
    unloader *self = context;
    cairn_entity type = 0;
    CAIRN_TRY(self->host.find_ids(self->host.world, &nested->id, 1, &type, self->error));
    keep(self, type, CAIRN_FATE_WHOLE);
    return CAIRN_OK;
}

static cairn_status search_entity(unloader *self, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(&self->host, entity);
    keep(self, info.parent, CAIRN_FATE_BARE);
    if (info.origin == CAIRN_ORIGIN_CONTENT && !cairn_departures_find(&self->departures, entity)) {
        CAIRN_TRY(keep_siblings(self, info.parent));
    }
    if (!info.layout) {
        return CAIRN_OK;
    }
    CAIRN_TRY(cairn_layout_visit_types(info.layout, keep_nested_type, self));
    return keep_children(self, entity, CAIRN_FATE_WHOLE);
}

static cairn_status search_batch(void *context, const cairn_batch *batch) {
    unloader *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        cairn_part part = column->part;
        bool is_base = part.component == cairn_scope_known(&self->scope)->is_a;
        keep(self, part.component, CAIRN_FATE_WHOLE);
        keep(self, part.target, is_base ? CAIRN_FATE_WHOLE : CAIRN_FATE_BARE);
        if (column->type) {
            CAIRN_TRY(search_values(self, batch, column));
        } else if (!part.target && column->mark == CAIRN_MARK_NONE) {
            CAIRN_TRY(search_families(self, batch, part.component));
        }
    }
    for (size_t row = 0; row < batch->count; row++) {
        CAIRN_TRY(search_entity(self, batch->entities[row]));
    }
    return CAIRN_OK;
}

/* ---- The whole ---- */

/* A member that a layout implies is not selected, but goes with its type. */
static bool is_leaving(const unloader *self, const cairn_entity_info *info) {
    return info->origin == CAIRN_ORIGIN_PLACEHOLDER ||
           (info->origin == CAIRN_ORIGIN_CONTENT && cairn_host_is_member(&self->host, info) &&
            (cairn_departures_find(&self->departures, info->parent) ||
             cairn_host_describe(&self->host, info->parent).origin == CAIRN_ORIGIN_PLACEHOLDER));
}

static cairn_status list_departures(unloader *self) {
    cairn_departures *departures = &self->departures;
    cairn_entity_list *list = &self->searching;
    CAIRN_TRY(cairn_scope_list(&self->scope, true, list));
    for (size_t i = 0; i < list->count; i++) {
        CAIRN_TRY(cairn_departures_add(departures, list->items[i]));
    }
    list->count = 0;
    CAIRN_TRY(cairn_select_below(&self->host, NULL, 0, list, self->error));
    if (!CAIRN_RESERVE(&self->host.allocator, &self->unsearched, list->count)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < list->count; i++) {
        cairn_entity_info info = cairn_host_describe(&self->host, list->items[i]);
        if (is_leaving(self, &info)) {
            CAIRN_TRY(cairn_departures_add(departures, list->items[i]));
        } else if (!cairn_departures_find(departures, list->items[i])) {
            self->unsearched.items[self->unsearched.count++] = list->items[i];
        }
    }
    return CAIRN_OK;
}

static cairn_status unload(unloader *self, const cairn_selection *selection) {
    const cairn_host *host = &self->host;
    CAIRN_TRY(cairn_scope_open(&self->scope, host, selection, self->error));
    CAIRN_TRY(list_departures(self));
    /* The program holds the handles of its types, and of the tag that it selects by. */
    keep(self, cairn_scope_selection(&self->scope)->tag, CAIRN_FATE_WHOLE);
    for (size_t i = 1; i < self->departures.all.count; i++) {
        cairn_entity entity = self->departures.all.items[i].entity;
        keep(self, cairn_host_describe(host, entity).is_registered ? entity : 0, CAIRN_FATE_WHOLE);
    }
    while (self->unsearched.count) {
        cairn_entity_list next = self->unsearched;
        self->unsearched = self->searching;
        self->unsearched.count = 0;
        self->searching = next;
        CAIRN_TRY(host->read(host->world, next.items, next.count, search_batch, self, self->error));
    }
    CAIRN_TRY(host->begin(host->world, self->error));
    cairn_status status = cairn_departures_carry_out(&self->departures);
    host->end(host->world, status == CAIRN_OK);
    return status;
}

cairn_status cairn_unload(const cairn_host *host, const cairn_selection *selection,
                          cairn_error *error) {
    unloader self = {.error = error};
    CAIRN_TRY(cairn_host_open(host, &self.host, error));
    CAIRN_TRY(cairn_host_check_writable(&self.host, error));
    const cairn_allocator *allocator = &self.host.allocator;
    self.departures = (cairn_departures){.host = &self.host, .scope = &self.scope, .error = error};
    self.codecs = (cairn_whole_codecs){.host = &self.host, .is_wanted = may_refer};
    self.encoded.allocator = *allocator;

    cairn_status status = unload(&self, selection);
    cairn_buffer_free(&self.encoded);
    cairn_whole_codecs_free(&self.codecs);
    cairn_deallocate(allocator, self.children.items);
    cairn_deallocate(allocator, self.searching.items);
    cairn_deallocate(allocator, self.unsearched.items);
    cairn_departures_free(&self.departures);
    cairn_scope_close(&self.scope);
    return status;
}
