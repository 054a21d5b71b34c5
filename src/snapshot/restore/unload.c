/* Unloading a selection: its entities and all placeholders leave, but for those that the rest of
 * the world still needs. */
#include "base/buffer.h"
#include "base/hash.h"
#include "host/path.h"
#include "host/selection.h"
#include "snapshot/restore/departures.h"

/* The codec is NULL if the type's values can hold no reference. */
typedef struct searched_type {
    cairn_entity type;
    const cairn_codec *codec;
} searched_type;

typedef struct unloader {
    cairn_host host;
    cairn_error *error;
    cairn_scope scope;
    cairn_departures departures;
    cairn_entity_list unsearched; /* Entities that stay with their parts. */
    cairn_entity_list searching;
    cairn_entity_list children;
    cairn_arena arena;
    CAIRN_ARRAY(searched_type) types;
    cairn_index types_by_entity;
    cairn_buffer encoded;
} unloader;

static cairn_status search_later(unloader *self, cairn_entity entity) {
    return CAIRN_PUSH(&self->host.allocator, &self->unsearched, entity)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

/* A snapshot of what stays shows the parts of its definitions, and instances inherit them. */
static cairn_status keep_whole(unloader *self, cairn_entity entity) {
    uint32_t number = cairn_departures_find(&self->departures, entity);
    if (!number || self->departures.all.items[number].fate == CAIRN_FATE_WHOLE) {
        return CAIRN_OK;
    }
    cairn_departures_keep(&self->departures, entity);
    self->departures.all.items[number].fate = CAIRN_FATE_WHOLE;
    return search_later(self, entity);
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

static cairn_status find_codec(unloader *self, cairn_entity type, const cairn_codec **codec) {
    uint32_t hash = cairn_hash_integer(type);
    cairn_index_search search = cairn_index_find(&self->types_by_entity, hash);
    for (uint32_t i; cairn_index_next(&self->types_by_entity, &search, &i);) {
        if (self->types.items[i].type == type) {
            *codec = self->types.items[i].codec;
            return CAIRN_OK;
        }
    }
    const cairn_layout *layout = cairn_host_describe(&self->host, type).layout;
    *codec = NULL;
    if (may_refer(layout)) {
        CAIRN_TRY(cairn_codec_compile_whole(&self->arena, layout, codec, self->error));
    }
    if (!CAIRN_PUSH(&self->host.allocator, &self->types, (searched_type){type, *codec}) ||
        !cairn_index_add(&self->host.allocator, &self->types_by_entity, hash,
                         (uint32_t)self->types.count - 1)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    return CAIRN_OK;
}

static bool keep_target(void *context, cairn_entity entity, cairn_id *id) {
    unloader *self = context;
    cairn_departures_keep(&self->departures, entity);
    *id = cairn_host_describe(&self->host, entity).id;
    return !cairn_id_is_none(id);
}

static cairn_status search_values(unloader *self, const cairn_batch *batch,
                                  const cairn_column *column) {
    const cairn_codec *codec = NULL;
    CAIRN_TRY(find_codec(self, column->type, &codec));
    cairn_codec_env env = {
        .id_of = keep_target, .context = self, .allocator = &self->host.allocator};
    for (size_t row = 0; codec && row < batch->count; row++) {
        env.owner = batch->entities[row];
        self->encoded.size = 0;
        cairn_status status = cairn_codec_encode(codec, cairn_column_value(column, row), &env,
                                                 &self->encoded, self->error);
        if (status != CAIRN_OK) {
            cairn_error_in_host_part(self->error, &self->host, column->part);
            cairn_error_in_host_entity(self->error, &self->host, env.owner);
            return status;
        }
    }
    return cairn_buffer_status(&self->encoded, self->error);
}

/* ---- What stays needs ---- */

/* The children of a prefab or type are part of its definition. */
static cairn_status keep_children(unloader *self, cairn_entity parent) {
    self->children.count = 0;
    CAIRN_TRY(cairn_host_append_children(&self->host, parent, &self->children, self->error));
    for (size_t i = 0; i < self->children.count; i++) {
        CAIRN_TRY(keep_whole(self, self->children.items[i]));
    }
    return CAIRN_OK;
}

/* Nothing but its placeholder says where a child comes among those of a parent that stays. */
static cairn_status keep_places(unloader *self, cairn_entity parent) {
    self->children.count = 0;
    CAIRN_TRY(cairn_host_append_children(&self->host, parent, &self->children, self->error));
    for (size_t i = 0; i < self->children.count; i++) {
        cairn_departures_keep(&self->departures, self->children.items[i]);
    }
    return CAIRN_OK;
}

static cairn_status search_families(unloader *self, const cairn_batch *batch, cairn_entity tag) {
    const cairn_known_entities *known = &self->scope.tracker.outline.known;
    if (tag != known->prefab && tag != known->ordered_children) {
        return CAIRN_OK;
    }
    for (size_t row = 0; row < batch->count; row++) {
        cairn_entity entity = batch->entities[row];
        bool is_leaving = cairn_departures_find(&self->departures, entity) != 0;
        if (tag == known->ordered_children && !is_leaving) {
            CAIRN_TRY(keep_places(self, entity));
        } else if (tag == known->prefab && is_leaving) {
            CAIRN_TRY(keep_children(self, entity));
        }
    }
    return CAIRN_OK;
}

static cairn_status search_batch(void *context, const cairn_batch *batch) {
    unloader *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        cairn_part part = column->part;
        CAIRN_TRY(keep_whole(self, part.first));
        if (part.first == self->scope.tracker.outline.known.is_a) {
            CAIRN_TRY(keep_whole(self, part.second));
        }
        cairn_departures_keep(&self->departures, part.second);
        if (column->type) {
            CAIRN_TRY(search_values(self, batch, column));
        } else if (!part.second && column->mark == CAIRN_MARK_NONE) {
            CAIRN_TRY(search_families(self, batch, part.first));
        }
    }
    return CAIRN_OK;
}

/* A type always stays, since the program may hold its handle. */
static cairn_status start_from(unloader *self, cairn_entity entity) {
    cairn_entity_info info = cairn_host_describe(&self->host, entity);
    if (!cairn_departures_find(&self->departures, entity)) {
        cairn_departures_keep(&self->departures, info.parent);
        return search_later(self, entity);
    }
    if (info.layout) {
        CAIRN_TRY(keep_children(self, entity));
    }
    return info.layout || cairn_host_is_member(&self->host, &info) ? keep_whole(self, entity)
                                                                   : CAIRN_OK;
}

static cairn_status list_departures(unloader *self) {
    cairn_entity_list *list = &self->searching;
    CAIRN_TRY(cairn_scope_list(&self->scope, true, list));
    for (size_t i = 0; i < list->count; i++) {
        CAIRN_TRY(cairn_departures_add(&self->departures, list->items[i]));
    }
    list->count = 0;
    CAIRN_TRY(cairn_select_below(&self->host, NULL, 0, list, self->error));
    for (size_t i = 0; i < list->count; i++) {
        if (cairn_host_describe(&self->host, list->items[i]).origin == CAIRN_ORIGIN_PLACEHOLDER) {
            CAIRN_TRY(cairn_departures_add(&self->departures, list->items[i]));
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        CAIRN_TRY(start_from(self, list->items[i]));
    }
    return CAIRN_OK;
}

static cairn_status unload(unloader *self, const cairn_selection *selection) {
    const cairn_host *host = &self->host;
    CAIRN_TRY(cairn_scope_open(&self->scope, host, selection, self->error));
    CAIRN_TRY(list_departures(self));
    /* The caller needs the tag, to select the same entities again. */
    CAIRN_TRY(keep_whole(self, cairn_scope_selection(&self->scope)->tag));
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
    self.arena.allocator = *allocator;
    self.encoded.allocator = *allocator;

    cairn_status status = unload(&self, selection);
    cairn_buffer_free(&self.encoded);
    cairn_index_free(allocator, &self.types_by_entity);
    cairn_deallocate(allocator, self.types.items);
    cairn_arena_free(&self.arena);
    cairn_deallocate(allocator, self.children.items);
    cairn_deallocate(allocator, self.searching.items);
    cairn_deallocate(allocator, self.unsearched.items);
    cairn_departures_free(&self.departures);
    cairn_scope_close(&self.scope);
    return status;
}
