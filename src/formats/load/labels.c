/* Finding the tag, type or relationship that a header names. */
#include "formats/load/load.h"
#include "host/path.h"
#include "schema/scalar.h"

/* "game::Health" is the path game.Health. The arguments of a Rust generic stay in its name. */
static void write_path_of_label(cairn_bytes label, cairn_buffer *path) {
    size_t start = 0;
    for (size_t i = 0; i + 2 < label.size && label.data[i] != '<'; i++) {
        if (i > start && label.data[i] == ':' && label.data[i + 1] == ':') {
            cairn_path_append(path, cairn_bytes_at(label.data + start, i - start), NULL);
            start = i + 2;
        }
    }
    cairn_path_append(path, cairn_bytes_at(label.data + start, label.size - start), NULL);
}

static cairn_status list_named(cairn_load *self) {
    const cairn_host *host = &self->host;
    cairn_entity_list *named = &self->named;
    if (named->count) {
        return CAIRN_OK;
    }
    size_t count = host->entities(host->world, NULL, 0);
    if (!CAIRN_RESERVE(&host->allocator, named, count)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    (void)host->entities(host->world, named->items, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = cairn_host_describe(host, named->items[i]).name;
        if (name &&
            !cairn_index_add(&host->allocator, &self->named_by_name,
                             cairn_text_hash_alike(cairn_text(name)), (uint32_t)named->count)) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
        named->items[named->count] = named->items[i];
        named->count += name != NULL;
    }
    return CAIRN_OK;
}

/* A type, or a tag that the program or a prelude supplied, goes by its own name too. */
static bool has_short_label(const cairn_load *self, const cairn_segment *segment,
                            const cairn_entity_info *info) {
    cairn_entity_info parent = cairn_host_describe(&self->host, info->parent);
    if (info->origin == CAIRN_ORIGIN_BUILT_IN) {
        return !segment->may_infer &&
               cairn_bytes_equal(cairn_text(parent.name), cairn_text("core"));
    }
    return info->layout || (info->origin == CAIRN_ORIGIN_OUTSIDE && !parent.layout);
}

/* How well an entity fits a path whose last name is `name`: zero for not at all. */
static unsigned fit_of(cairn_load *self, const cairn_segment *segment, cairn_entity entity,
                       cairn_bytes path, cairn_bytes name) {
    cairn_entity_info info = cairn_host_describe(&self->host, entity);
    if (!cairn_text_is_like(cairn_text(info.name), name)) {
        return 0;
    }
    bool is_exact = cairn_bytes_equal(cairn_text(info.name), name);
    cairn_buffer own = {.allocator = self->host.allocator};
    bool is_at_path = cairn_path_write(&self->host, entity, &own, NULL) == CAIRN_OK &&
                      cairn_text_is_like(cairn_buffer_bytes(&own), path);
    self->text.failed |= own.failed;
    cairn_buffer_free(&own);
    if (!is_at_path && (path.size != name.size || !has_short_label(self, segment, &info))) {
        return 0;
    }
    /* A type is a likelier column than an entity that is named like it. */
    return 1 + (is_exact ? 8U : 0) + (info.origin != CAIRN_ORIGIN_BUILT_IN ? 4U : 0) +
           (info.layout ? 2U : 0) + is_at_path;
}

static cairn_status search(cairn_load *self, const cairn_segment *segment, cairn_bytes label,
                           cairn_entity *entity) {
    cairn_bytes path = cairn_buffer_bytes(&self->text);
    size_t start = path.size;
    while (start && path.data[start - 1] != '.') {
        start--;
    }
    unsigned best = 0;
    bool is_tied = false;
    CAIRN_TRY(list_named(self));
    cairn_bytes name = cairn_bytes_at(path.data + start, path.size - start);
    cairn_index_search alike = cairn_index_find(&self->named_by_name, cairn_text_hash_alike(name));
    for (uint32_t i; cairn_index_next(&self->named_by_name, &alike, &i);) {
        unsigned fit = fit_of(self, segment, self->named.items[i], path, name);
        is_tied = fit > best ? false : is_tied || (fit && fit == best);
        *entity = fit > best ? self->named.items[i] : *entity;
        best = fit > best ? fit : best;
    }
    CAIRN_TRY(cairn_buffer_status(&self->text, self->error));
    /* To a source whose types may be inferred, `name` and `Name` are two. */
    if (segment->may_infer && best && best < 8 &&
        !cairn_host_describe(&self->host, *entity).layout) {
        *entity = 0;
    }
    return is_tied && *entity
               ? CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT,
                            "'%.*s' is the name of several types; give its path, as in "
                            "game::Health, or a table of names",
                            CAIRN_QUOTE(label))
               : CAIRN_OK;
}

static cairn_entity find_stated(const cairn_load *self, const cairn_segment *segment,
                                cairn_bytes label) {
    const cairn_loose *stated = cairn_loose_search(&segment->labels, label);
    cairn_id id;
    if (!cairn_text_to_id(stated->kind == CAIRN_LOOSE_TEXT ? stated->as.text : label, &id)) {
        return 0;
    }
    const cairn_load_row *row = cairn_load_row_of(self, &id);
    return row ? row->entity : cairn_load_entity_of(self, &id);
}

cairn_status cairn_load_find_label(cairn_load *self, const cairn_segment *segment,
                                   cairn_bytes label, cairn_entity *entity) {
    cairn_bytes renamed = cairn_names_own_type(&self->names, label);
    self->text.size = 0;
    if (!label.size || memchr(label.data, 0, label.size)) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "the name is empty or holds a NUL");
    }
    if (renamed.size) {
        cairn_buffer_append(&self->text, renamed.data, renamed.size);
    } else {
        write_path_of_label(label, &self->text);
    }
    const char *path = cairn_buffer_terminate(&self->text);
    CAIRN_TRY(cairn_buffer_status(&self->text, self->error));
    cairn_entity at_path = 0;
    (void)cairn_path_find(&self->host, path, &at_path, NULL);
    *entity = renamed.size && at_path ? at_path : find_stated(self, segment, label);
    *entity = *entity ? *entity : at_path;
    return *entity || renamed.size ? CAIRN_OK : search(self, segment, label, entity);
}

cairn_suggestion cairn_load_nearest_type(const cairn_load *self, cairn_bytes label) {
    cairn_suggestion nearest = {.typed = label};
    for (size_t i = 0; i < self->named.count; i++) {
        cairn_entity_info info = cairn_host_describe(&self->host, self->named.items[i]);
        if (info.layout && info.name && info.origin != CAIRN_ORIGIN_BUILT_IN) {
            cairn_suggestion_offer(&nearest, info.name);
        }
    }
    return nearest;
}

cairn_status cairn_load_refuse_label(cairn_load *self, cairn_bytes label) {
    cairn_suggestion nearest = cairn_load_nearest_type(self, label);
    cairn_error_set(self->error, CAIRN_ERROR_NOT_FOUND, "the world has no type or tag '%.*s'%s",
                    CAIRN_QUOTE(label), nearest.best ? "" : "; a column of notes starts with //");
    cairn_suggestion_add_to(&nearest, self->error);
    return CAIRN_ERROR_NOT_FOUND;
}
