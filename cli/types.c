/* The types that a world has, other than the built-in ones. */
#include "types.h"

#include "report.h"

#include <stdlib.h>
#include <string.h>

cairn_entity *world_list_entities(cairn_world *world, size_t *count) {
    const cairn_host *host = cairn_world_host(world);
    *count = host->entities(host->world, NULL, 0);
    cairn_entity *entities = resize_or_exit(NULL, *count, sizeof *entities);
    (void)host->entities(host->world, entities, *count);
    return entities;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const named_type *)a)->path, ((const named_type *)b)->path);
}

static bool add_type(type_list *list, const cairn_host *host, cairn_entity type,
                     const cairn_layout *layout) {
    cairn_buffer path = {0};
    cairn_error error;
    if (cairn_path_write(host, type, &path, &error) != CAIRN_OK) {
        report_error(&error, NULL);
        cairn_buffer_free(&path);
        return false;
    }
    char *copy = memcpy(resize_or_exit(NULL, path.size + 1, 1), path.data, path.size + 1);
    list->items[list->count++] = (named_type){copy, layout};
    cairn_buffer_free(&path);
    return true;
}

bool type_list_read(type_list *list, cairn_world *world) {
    const cairn_host *host = cairn_world_host(world);
    size_t count = 0;
    size_t type_count = 0;
    cairn_entity *entities = world_list_entities(world, &count);
    for (size_t i = 0; i < count; i++) {
        entities[type_count] = entities[i];
        type_count += cairn_type_layout(world, entities[i]) != NULL;
    }
    *list = (type_list){resize_or_exit(NULL, type_count, sizeof *list->items), 0};
    bool ok = true;
    for (size_t i = 0; ok && i < type_count; i++) {
        cairn_entity_info info;
        host->describe(host->world, &entities[i], 1, &info);
        ok = info.origin == CAIRN_ORIGIN_BUILT_IN || add_type(list, host, entities[i], info.layout);
    }
    free(entities);
    qsort(list->items, list->count, sizeof *list->items, compare_paths);
    return ok;
}

void type_list_free(type_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
    }
    free(list->items);
}

const named_type *type_list_find(const type_list *list, const char *path) {
    named_type wanted = {.path = (char *)path};
    return bsearch(&wanted, list->items, list->count, sizeof *list->items, compare_paths);
}
