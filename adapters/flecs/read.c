/* The host functions that read a Flecs world. */
#include "survey.h"

#include "ids.h"
#include "type.h"

enum {
    LOOK_AHEAD = 32
};

static cairn_status refresh(void *world, cairn_error *error) {
    adapter *self = world;
    return self->open ? CAIRN_OK : cairn_flecs_survey(self, false, error);
}

/* ---- Entities ---- */

static size_t list_all_records(adapter *self, cairn_entity *entities, size_t capacity) {
    ecs_entities_t all = ecs_get_entities(self->world);
    size_t count = 0;
    for (int32_t i = 0; i < all.alive_count; i++) {
        const record *item = cairn_flecs_living(self, all.ids[i]);
        if (item && !(item->flags & RECORD_HIDDEN) && count++ < capacity) {
            entities[count - 1] = item->entity;
        }
    }
    return count;
}

static size_t list_entities(void *world, cairn_entity *entities, size_t capacity) {
    adapter *self = world;
    if (self->open) {
        return list_all_records(self, entities, capacity);
    }
    size_t count = 0;
    for (size_t i = 0; i < self->mirrors.count; i++) {
        const entity_list *rows = &self->mirrors.items[i]->rows;
        /* A table's entities are all hidden, or none. */
        if (!rows->count || (record_at(self, rows->items[0])->flags & RECORD_HIDDEN)) {
            continue;
        }
        if (count < capacity) {
            size_t fitting = rows->count < capacity - count ? rows->count : capacity - count;
            memcpy(entities + count, rows->items, fitting * sizeof *entities);
        }
        count += rows->count;
    }
    return count;
}

static size_t list_children(void *world, cairn_entity parent, cairn_entity *children,
                            size_t capacity) {
    adapter *self = world;
    const record *above = parent ? cairn_flecs_living(self, parent) : record_at(self, 0);
    size_t count = 0;
    for (uint32_t index = above ? above->first_child : 0; index;) {
        const record *child = record_at(self, index);
        if (ecs_is_alive(self->world, child->entity) && count++ < capacity) {
            children[count - 1] = child->entity;
        }
        index = child->next;
    }
    return count;
}

static void describe(void *world, const cairn_entity *entities, size_t count,
                     cairn_entity_info *infos) {
    adapter *self = world;
    for (size_t i = 0; i < count; i++) {
        const record *item = cairn_flecs_living(self, entities[i]);
        cairn_entity_info *info = &infos[i];
        *info = (cairn_entity_info){0};
        if (!item) {
            continue;
        }
        info->id = item->id;
        info->origin = (cairn_origin)item->origin;
        info->is_registered = cairn_flecs_is_registered(self, item);
        info->layout =
            item->flags & RECORD_COMPONENT ? cairn_flecs_layout(self, entities[i]) : NULL;
        /* Paths are written without a survey, so the record's place is used only if it holds. */
        if ((item->flags & (RECORD_NAMED | RECORD_FLAT)) ||
            item->table != ecs_get_table(self->world, entities[i])) {
            info->parent = ecs_get_parent(self->world, entities[i]);
            info->name = ecs_get_name(self->world, entities[i]);
        } else {
            info->parent = record_at(self, item->parent)->entity;
        }
    }
}

static cairn_entity find_child(void *world, cairn_entity parent, cairn_bytes name) {
    adapter *self = world;
    char text[CAIRN_MAX_NAME_SIZE + 1];
    if (!name.size || name.size > CAIRN_MAX_NAME_SIZE || memchr(name.data, 0, name.size) ||
        (parent && !is_alive(self->world, parent))) {
        return 0;
    }
    memcpy(text, name.data, name.size);
    text[name.size] = '\0';
    ecs_entity_t child = cairn_flecs_child(self->world, parent, text);
    return cairn_flecs_living(self, child) ? child : 0;
}

static cairn_status find_ids(void *world, const cairn_id *ids, size_t count, cairn_entity *entities,
                             cairn_error *error) {
    (void)error;
    for (size_t i = 0; i < count; i++) {
        entities[i] = cairn_flecs_find_id(world, &ids[i]);
    }
    return CAIRN_OK;
}

/* ---- Values ---- */

void *cairn_flecs_value(const adapter *self, ecs_entity_t entity, ecs_id_t id) {
    return ecs_owns_id(self->world, entity, id)
               ? ecs_record_ensure_id(self->world, ecs_record_find(self->world, entity), id)
               : NULL;
}

static void *hold_pointer(adapter *self, void *value) {
    void **cell = (void **)cairn_flecs_take(&self->cells, 1, sizeof *cell);
    *cell = value;
    return (void *)cell;
}

bool cairn_flecs_find_value(adapter *self, ecs_entity_t entity, cairn_column *column) {
    ecs_id_t id = id_of_part(column->part);
    const ecs_type_info_t *info = ecs_get_type_info(self->world, id);
    void *value =
        info && info->component == column->type ? cairn_flecs_value(self, entity, id) : NULL;
    ecs_value_t constant = value ? (ecs_value_t){0} : cairn_flecs_constant(self, entity);
    if (!value && (!info || constant.type != id)) {
        return false;
    }
    column->is_indirect = !value || (ecs_id_get_flags(self->world, id) & EcsIdSparse);
    value = value ? value : constant.ptr;
    column->stride = column->is_indirect ? sizeof value : (size_t)info->size;
    column->values = column->is_indirect ? hold_pointer(self, value) : value;
    return true;
}

/* Whether it has columns that its table does not tell of. */
static bool has_more(adapter *self, ecs_entity_t entity) {
    return (record_at(self, entity)->flags & (RECORD_SIDE_PARTS | RECORD_IMPLIES_ORDER)) != 0;
}

static void add_more(adapter *self, ecs_entity_t entity, const mirror *table,
                     column_list *columns) {
    const record *item = record_at(self, entity);
    for (size_t i = 0; i < table->toggles.count; i++) {
        ecs_id_t id = table->toggles.items[i].id;
        if (!ecs_is_enabled_id(self->world, entity, id)) {
            PUSH(columns, (cairn_column){.part = cairn_flecs_part_of(self->world, id),
                                         .mark = CAIRN_MARK_OFF});
        }
    }
    if (cairn_flecs_has_implied_order(self, entity)) {
        PUSH(columns, (cairn_column){.part.component = EcsOrderedChildren});
        PUSH(columns, (cairn_column){.part.component = self->known.implied_order});
    }
    if (item->flags & RECORD_SIDE_PARTS) {
        cairn_flecs_list_side_parts(self, entity, columns);
    }
    ecs_entity_t type = table->is_constant ? cairn_flecs_constant(self, entity).type : 0;
    if (cairn_flecs_layout(self, type) && !ecs_owns_id(self->world, entity, type)) {
        PUSH(columns, (cairn_column){.part.component = type, .type = type, .is_indirect = true});
    }
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i].is_indirect) {
            (void)cairn_flecs_find_value(self, entity, &columns->items[i]);
        }
    }
}

/* Returns whether the later rows of the table have the same columns. */
static bool list_columns(adapter *self, ecs_entity_t entity, const mirror *table,
                         column_list *columns) {
    int32_t row = cairn_flecs_row(self, entity);
    RESERVE(columns, table->fields.count);
    columns->count = table->fields.count;
    for (size_t i = 0; i < table->fields.count; i++) {
        const field *part = &table->fields.items[i];
        columns->items[i] = part->column;
        if (part->index >= 0) {
            columns->items[i].values = ecs_table_get_column(table->table, part->index, row);
        }
    }
    bool is_even = !table->is_uneven && !has_more(self, entity);
    if (!is_even) {
        add_more(self, entity, table, columns);
    }
    return is_even;
}

void cairn_flecs_list_columns(adapter *self, ecs_entity_t entity, column_list *columns) {
    (void)list_columns(self, entity, cairn_flecs_mirror(self, ecs_get_table(self->world, entity)),
                       columns);
}

size_t cairn_flecs_run_length(const adapter *self, const ecs_entity_t *entities, size_t count) {
    const ecs_record_t *first = ecs_record_find(self->world, entities[0]);
    size_t row = (size_t)ECS_RECORD_TO_ROW(first->row);
    const ecs_entity_t *stored = ecs_table_entities(first->table) + row;
    size_t left = (size_t)ecs_table_count(first->table) - row;
    size_t length = 1;
    while (length < count && length < left && stored[length] == entities[length]) {
        length++;
    }
    return length;
}

static size_t even_length(adapter *self, const ecs_entity_t *entities, size_t count) {
    if (self->side_traits.count || self->desc.save_parent_storage) {
        size_t length = 1;
        while (length < count && !has_more(self, entities[length]) &&
               cairn_flecs_run_length(self, entities + length - 1, 2) == 2) {
            length++;
        }
        return length;
    }
    return cairn_flecs_run_length(self, entities, count);
}

/* Scattered entities each miss the cache several times, and so those misses overlap. Returns how
 * many it has looked at. */
static size_t look_ahead(adapter *self, const mirror *table, const ecs_entity_t *entities,
                         size_t count) {
    bool are_alive = true;
    count = count < LOOK_AHEAD ? count : LOOK_AHEAD;
    for (size_t i = 0; i < count; i++) {
        are_alive &= is_alive(self->world, entities[i]);
    }
    for (size_t i = 0; are_alive && i < count; i++) {
        const ecs_record_t *stored = ecs_record_find(self->world, entities[i]);
        int32_t row = ECS_RECORD_TO_ROW(stored->row);
        PREFETCH(record_at(self, entities[i]));
        PREFETCH(ecs_table_entities(stored->table) + row);
        for (size_t j = 0; stored->table == table->table && j < table->fields.count; j++) {
            int32_t index = table->fields.items[j].index;
            PREFETCH(index < 0 ? NULL : ecs_table_get_column(stored->table, index, row));
        }
    }
    return count;
}

static cairn_status read_parts(void *world, const cairn_entity *entities, size_t count,
                               cairn_batch_fn *visit, void *context, cairn_error *error) {
    adapter *self = world;
    column_list columns = {0};
    const mirror *table = NULL;
    cairn_status status = CAIRN_OK;
    self->visit_depth++;
    for (size_t done = 0, seen = 0; status == CAIRN_OK && done < count;) {
        if (!cairn_flecs_living(self, entities[done])) {
            status = FAIL(error, CAIRN_ERROR_ARGUMENT, NOWHERE, "the entity is not alive");
            break;
        }
        ecs_table_t *found = ecs_get_table(self->world, entities[done]);
        table = table && table->table == found ? table : cairn_flecs_mirror(self, found);
        bool is_even = list_columns(self, entities[done], table, &columns);
        cairn_batch batch = {entities + done,
                             is_even ? even_length(self, entities + done, count - done) : 1,
                             columns.items, columns.count, is_even ? table->number : 0};
        status = visit(context, &batch);
        done += batch.count;
        if (is_even && batch.count == 1 && done >= seen) {
            seen = done + look_ahead(self, table, entities + done, count - done);
        }
    }
    self->visit_depth--;
    FREE_LIST(&columns);
    return status;
}

void cairn_flecs_offer_reading(cairn_host *host) {
    host->refresh = refresh;
    host->entities = list_entities;
    host->children = list_children;
    host->describe = describe;
    host->read = read_parts;
    host->find_child = find_child;
    host->find_ids = find_ids;
}
