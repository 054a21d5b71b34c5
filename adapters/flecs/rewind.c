/* The host functions that a ring of checkpoints needs. */
#include "ids.h"
#include "journal.h"

static cairn_status start(void *world, cairn_error *error) {
    adapter *self = world;
    if (self->has_ring) {
        return FAIL(error, CAIRN_ERROR_STATE, NOWHERE, "the world has a ring already");
    }
    self->has_ring = true;
    cairn_flecs_index_counted(self);
    entity_list owners = {0};
    if (self->ids.component) {
        cairn_flecs_list_owners(self->world, self->ids.component, &owners);
    }
    for (size_t i = 0; i < owners.count; i++) {
        cairn_flecs_publish_later(self, record_at(self, owners.items[i]));
    }
    FREE_LIST(&owners);
    return CAIRN_OK;
}

static void stop(void *world) {
    adapter *self = world;
    self->has_ring = false;
    cairn_flecs_review_keepers(self);
}

static void get_allocation(void *world, cairn_allocation *allocation) {
    adapter *self = world;
    *allocation =
        (cairn_allocation){self->ids.prefix, self->ids.counter, ++self->keepers.newest_checkpoint};
}

static void forget(void *world, const cairn_allocation *oldest) {
    ((adapter *)world)->keepers.oldest_checkpoint = oldest->handle_state;
}

static void set_allocation(void *world, const cairn_allocation *allocation) {
    adapter *self = world;
    self->ids.prefix = allocation->id_prefix;
    self->ids.counter = allocation->id_counter;
}

/* ---- Finding ---- */

static ecs_entity_t first_shared(adapter *self, uint32_t sibling) {
    while (record_at(self, sibling)->origin == CAIRN_ORIGIN_LOCAL) {
        sibling = record_at(self, sibling)->next;
    }
    return record_at(self, sibling)->entity;
}

static ecs_entity_t shared_before(adapter *self, const record *item) {
    do {
        item = record_at(self, cairn_flecs_previous(self, item));
    } while (item->origin == CAIRN_ORIGIN_LOCAL);
    return item->entity;
}

static void locate(void *world, cairn_entity entity, cairn_position *found) {
    adapter *self = world;
    const record *item = entity ? cairn_flecs_living(self, entity) : record_at(self, 0);
    *found = (cairn_position){0};
    if (!item) {
        return;
    }
    if (entity) {
        ecs_table_t *table = ecs_get_table(self->world, entity);
        *found = (cairn_position){.table = cairn_flecs_mirror(self, table)->number,
                                  .rows = ecs_table_entities(table),
                                  .row_count = (size_t)ecs_table_count(table),
                                  .row_capacity = (size_t)ecs_table_size(table),
                                  .row = (size_t)cairn_flecs_row(self, entity)};
    }
    if (item->origin == CAIRN_ORIGIN_LOCAL) {
        return;
    }
    found->first_child = first_shared(self, item->first_child);
    if (item->flags & RECORD_LINKED) {
        found->previous = shared_before(self, item);
        found->next = first_shared(self, item->next);
    }
}

static bool find_value(void *world, cairn_entity entity, cairn_column *column) {
    cairn_part part = column->part;
    return cairn_flecs_living(world, entity) && cairn_flecs_living(world, part.component) &&
           (!part.target || cairn_flecs_living(world, part.target)) &&
           cairn_flecs_find_value(world, entity, column);
}

/* ---- Writing ---- */

static void touch(void *world, const cairn_entity *entities, size_t count) {
    adapter *self = world;
    ecs_table_t *table = count > 1 ? ecs_get_table(self->world, entities[0]) : NULL;
    if (table && ecs_table_entities(table) == entities && (size_t)ecs_table_count(table) == count) {
        cairn_flecs_mirror(self, table)->suspect_at = ++self->clock;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        cairn_flecs_note(self, entities[i], true);
    }
}

static cairn_status prepare(void *world, bool is_silent, cairn_error *error) {
    adapter *self = world;
    TRY(cairn_flecs_require_open(self, error));
    self->open->is_rewinding = true;
    self->open->wants_silence = is_silent;
    return CAIRN_OK;
}

static cairn_status insert(void *world, cairn_entity entity, cairn_entity before,
                           cairn_error *error) {
    adapter *self = world;
    TRY(cairn_flecs_require_open(self, error));
    const record *first =
        record_at(self, record_at(self, record_at(self, entity)->parent)->first_child);
    cairn_flecs_move_after(self, entity,
                           before ? cairn_flecs_previous(self, record_at(self, before))
                                  : first->previous);
    return CAIRN_OK;
}

static size_t arrange(void *world, uint64_t number, size_t row, const cairn_entity *entities,
                      size_t count) {
    adapter *self = world;
    ecs_table_t *wanted = NULL;
    for (size_t i = 0; i < count; i++) {
        cairn_flecs_pack_order(self, entities[i]);
        ecs_table_t *table =
            cairn_flecs_living(self, entities[i]) ? ecs_get_table(self->world, entities[i]) : NULL;
        if (!wanted && table && cairn_flecs_mirror(self, table)->number == number) {
            wanted = table;
        }
        if (!table || table != wanted || row >= (size_t)ecs_table_count(table)) {
            continue;
        }
        ecs_entity_t displaced = ecs_table_entities(table)[row];
        if (displaced != entities[i]) {
            ecs_table_swap_rows(self->world, table, cairn_flecs_row(self, entities[i]),
                                (int32_t)row);
            cairn_flecs_note(self, entities[i], false);
            cairn_flecs_note(self, displaced, false);
        }
        row++;
    }
    return row;
}

void cairn_flecs_offer_rewinding(cairn_host *host) {
    static const cairn_rewinding rewinding = {.struct_size = sizeof rewinding,
                                              .start = start,
                                              .stop = stop,
                                              .get_allocation = get_allocation,
                                              .set_allocation = set_allocation,
                                              .locate = locate,
                                              .find_value = find_value,
                                              .touch = touch,
                                              .prepare = prepare,
                                              .insert = insert,
                                              .arrange = arrange,
                                              .has_loose_tables = true,
                                              .forget = forget};
    host->rewinding = &rewinding;
}
