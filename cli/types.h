/* The types that a world has, other than the built-in ones. */
#ifndef CAIRN_CLI_TYPES_H
#define CAIRN_CLI_TYPES_H

#include "cairn/ecs.h"

typedef struct named_type {
    char *path;
    const cairn_layout *layout; /* It lasts as long as the type. */
} named_type;

/* In byte order of paths. */
typedef struct type_list {
    named_type *items;
    size_t count;
} type_list;

/* Reports what is wrong and returns false. Either way, type_list_free must follow. */
bool type_list_read(type_list *list, cairn_world *world);
void type_list_free(type_list *list);

/* NULL if there is none. */
const named_type *type_list_find(const type_list *list, const char *path);

/* Every living entity, for the caller to free. */
cairn_entity *world_list_entities(cairn_world *world, size_t *count);

#endif
