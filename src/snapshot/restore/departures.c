/* Entities that are leaving a world. */
#include "snapshot/restore/departures.h"

#include "base/hash.h"
#include "schema/layout.h"
#include "snapshot/levels.h"

bool cairn_host_is_member(const cairn_host *host, const cairn_entity_info *info) {
    const cairn_layout *owner =
        info->name && !info->layout ? cairn_host_describe(host, info->parent).layout : NULL;
    return owner && (cairn_layout_find_member(owner, cairn_text(info->name)) ||
                     cairn_layout_find_constant(owner, cairn_text(info->name)));
}

uint32_t cairn_departures_find(const cairn_departures *departures, cairn_entity entity) {
    cairn_index_search search =
        cairn_index_find(&departures->by_entity, cairn_hash_integer(entity));
    for (uint32_t number; cairn_index_next(&departures->by_entity, &search, &number);) {
        if (departures->all.items[number].entity == entity) {
            return number;
        }
    }
    return 0;
}

cairn_status cairn_departures_add(cairn_departures *departures, cairn_entity entity) {
    const cairn_allocator *allocator = &departures->host->allocator;
    if (cairn_departures_find(departures, entity)) {
        return CAIRN_OK;
    }
    if ((!departures->all.count &&
         !CAIRN_PUSH(allocator, &departures->all, (cairn_departure){0})) ||
        !CAIRN_PUSH(allocator, &departures->all, (cairn_departure){.entity = entity}) ||
        !cairn_index_add(allocator, &departures->by_entity, cairn_hash_integer(entity),
                         (uint32_t)departures->all.count - 1)) {
        return CAIRN_FAIL_MEMORY(departures->error);
    }
    return CAIRN_OK;
}

void cairn_departures_keep(cairn_departures *departures, cairn_entity entity) {
    uint32_t number = cairn_departures_find(departures, entity);
    while (number && departures->all.items[number].fate == CAIRN_FATE_GONE) {
        departures->all.items[number].fate = CAIRN_FATE_BARE;
        entity = cairn_host_describe(departures->host, entity).parent;
        number = cairn_departures_find(departures, entity);
    }
}

typedef struct farewell {
    const cairn_departures *departures;
    CAIRN_ARRAY(cairn_column) columns;
    cairn_entity_list gone;
    cairn_levels levels;
} farewell;

static cairn_status list_parts(void *context, const cairn_batch *batch) {
    farewell *self = context;
    const cairn_departures *departures = self->departures;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (column->part.component != cairn_scope_known(departures->scope)->ordered_children &&
            !cairn_scope_is_in_layout(departures->scope, *batch->entities, column) &&
            !CAIRN_PUSH(&departures->host->allocator, &self->columns, *column)) {
            return CAIRN_FAIL_MEMORY(departures->error);
        }
    }
    return CAIRN_OK;
}

static cairn_status leave_placeholder(farewell *self, const cairn_departure *leaver) {
    const cairn_host *host = self->departures->host;
    cairn_error *error = self->departures->error;
    self->columns.count = 0;
    if (leaver->fate == CAIRN_FATE_BARE) {
        CAIRN_TRY(host->read(host->world, &leaver->entity, 1, list_parts, self, error));
    }
    if (self->columns.count) {
        CAIRN_TRY(host->remove(host->world, &leaver->entity, 1, self->columns.items,
                               self->columns.count, error));
    }
    cairn_entity_info info = cairn_host_describe(host, leaver->entity);
    /* A member that has lost its parts is not content, and must be able to become so again. */
    if (info.origin == CAIRN_ORIGIN_PLACEHOLDER ||
        (leaver->fate == CAIRN_FATE_BARE && cairn_host_is_member(host, &info))) {
        return CAIRN_OK;
    }
    info.origin = CAIRN_ORIGIN_PLACEHOLDER;
    return host->place(host->world, leaver->entity, &info, error);
}

static cairn_status see_off(farewell *self) {
    const cairn_departures *departures = self->departures;
    const cairn_host *host = departures->host;
    cairn_departure *all = departures->all.items;
    size_t count = departures->all.count;
    for (size_t i = 1; i < count; i++) {
        all[i].parent =
            cairn_departures_find(departures, cairn_host_describe(host, all[i].entity).parent);
    }
    CAIRN_TRY(cairn_levels_build(&host->allocator, &all->parent, sizeof *all, count, count,
                                 &self->levels, departures->error));
    for (size_t i = self->levels.starts[CAIRN_MAX_HIERARCHY_DEPTH + 1];
         i-- > self->levels.starts[1];) {
        const cairn_departure *leaver = &all[self->levels.items[i]];
        if (leaver->fate != CAIRN_FATE_GONE) {
            CAIRN_TRY(leave_placeholder(self, leaver));
        } else if (!CAIRN_PUSH(&host->allocator, &self->gone, leaver->entity)) {
            return CAIRN_FAIL_MEMORY(departures->error);
        }
    }
    return host->destroy(host->world, self->gone.items, self->gone.count, departures->error);
}

cairn_status cairn_departures_carry_out(cairn_departures *departures) {
    const cairn_allocator *allocator = &departures->host->allocator;
    farewell self = {.departures = departures};
    cairn_status status = departures->all.count ? see_off(&self) : CAIRN_OK;
    cairn_deallocate(allocator, self.levels.items);
    cairn_deallocate(allocator, self.gone.items);
    cairn_deallocate(allocator, self.columns.items);
    return status;
}

void cairn_departures_free(cairn_departures *departures) {
    cairn_deallocate(&departures->host->allocator, departures->all.items);
    cairn_index_free(&departures->host->allocator, &departures->by_entity);
}
