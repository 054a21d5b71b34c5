/* A world's content with the entities above it, in an order that depends on the content alone. */
#ifndef CAIRN_CLI_VIEW_OUTLINE_H
#define CAIRN_CLI_VIEW_OUTLINE_H

#include "cairn/host.h"

typedef struct outline {
    const cairn_host *host;
    bool *is_included; /* By the index in a handle. */
} outline;

typedef struct outline_entry {
    cairn_entity entity;
    cairn_entity_info info;
} outline_entry;

typedef struct outline_entries {
    outline_entry *items; /* To free(). */
    size_t count;
} outline_entries;

outline outline_new(const cairn_host *host);
void outline_free(outline *self);

/* Leaves out an entity and all below it. */
void outline_drop(outline *self, cairn_entity entity);

/* The included children of `parent`, or the roots for zero: in their own order if `is_ordered`,
 * and otherwise by name, then the unnamed by id. */
outline_entries outline_children(const outline *self, cairn_entity parent, bool is_ordered);

cairn_entity_info outline_describe(const cairn_host *host, cairn_entity entity);

/* Zero if the world has no entity at this path. */
cairn_entity outline_find(const cairn_host *host, const char *path);

/* Calls `visit` with a batch of this entity alone. Reports a failure and returns false. */
bool outline_read(const outline *self, cairn_entity entity, cairn_batch_fn *visit, void *context);

/* Whether the batch has a part, with any target, whose first entity is `first`. */
bool outline_batch_has(const cairn_batch *batch, cairn_entity first);

#endif
