/* A world's content with the entities above it, in an order that depends on the content alone. */
#include "view/outline.h"

#include "report.h"

#include <stdlib.h>
#include <string.h>

static size_t index_of(cairn_entity entity) {
    return (uint32_t)entity;
}

cairn_entity_info outline_describe(const cairn_host *host, cairn_entity entity) {
    cairn_entity_info info;
    host->describe(host->world, &entity, 1, &info);
    return info;
}

cairn_entity outline_find(const cairn_host *host, const char *path) {
    cairn_entity entity = 0;
    return cairn_path_find(host, path, &entity, NULL) == CAIRN_OK ? entity : 0;
}

static void include_with_ancestors(outline *self, cairn_entity entity) {
    while (entity && !self->is_included[index_of(entity)]) {
        self->is_included[index_of(entity)] = true;
        entity = outline_describe(self->host, entity).parent;
    }
}

outline outline_new(const cairn_host *host) {
    size_t count = host->entities(host->world, NULL, 0);
    cairn_entity *entities = resize_or_exit(NULL, count, sizeof *entities);
    (void)host->entities(host->world, entities, count);
    size_t bound = 0;
    for (size_t i = 0; i < count; i++) {
        bound = index_of(entities[i]) < bound ? bound : index_of(entities[i]) + 1;
    }
    outline self = {host, resize_or_exit(NULL, bound, sizeof(bool))};
    memset(self.is_included, 0, bound * sizeof(bool));
    for (size_t i = 0; i < count; i++) {
        if (outline_describe(host, entities[i]).origin == CAIRN_ORIGIN_CONTENT) {
            include_with_ancestors(&self, entities[i]);
        }
    }
    free(entities);
    return self;
}

void outline_free(outline *self) {
    free(self->is_included);
}

void outline_drop(outline *self, cairn_entity entity) {
    self->is_included[index_of(entity)] = false;
}

static int compare_entries(const void *left, const void *right) {
    const cairn_entity_info *a = &((const outline_entry *)left)->info;
    const cairn_entity_info *b = &((const outline_entry *)right)->info;
    if (a->name && b->name) {
        return strcmp(a->name, b->name);
    }
    if (a->name || b->name) {
        return a->name ? -1 : 1;
    }
    return memcmp(&a->id, &b->id, sizeof a->id);
}

outline_entries outline_children(const outline *self, cairn_entity parent, bool is_ordered) {
    const cairn_host *host = self->host;
    size_t count = host->children(host->world, parent, NULL, 0);
    if (!count) {
        return (outline_entries){0};
    }
    cairn_entity *children = resize_or_exit(NULL, count, sizeof *children);
    (void)host->children(host->world, parent, children, count);
    outline_entries entries = {resize_or_exit(NULL, count, sizeof(outline_entry)), 0};
    for (size_t i = 0; i < count; i++) {
        if (self->is_included[index_of(children[i])]) {
            entries.items[entries.count++] =
                (outline_entry){children[i], outline_describe(host, children[i])};
        }
    }
    free(children);
    if (!is_ordered) {
        qsort(entries.items, entries.count, sizeof(outline_entry), compare_entries);
    }
    return entries;
}

bool outline_read(const outline *self, cairn_entity entity, cairn_batch_fn *visit, void *context) {
    cairn_error error;
    if (self->host->read(self->host->world, &entity, 1, visit, context, &error) != CAIRN_OK) {
        report_error(&error, NULL);
        return false;
    }
    return true;
}

bool outline_batch_has(const cairn_batch *batch, cairn_entity first) {
    for (size_t i = 0; i < batch->column_count; i++) {
        if (batch->columns[i].part.component == first &&
            batch->columns[i].mark == CAIRN_MARK_NONE) {
            return true;
        }
    }
    return false;
}
