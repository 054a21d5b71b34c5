/* Giving the world the types that a run needs: as its manifests describe them, or else inferred. */
#include "base/hash.h"
#include "base/sort.h"
#include "cairn/json.h"
#include "formats/load/load.h"
#include "host/path.h"
#include "schema/layout.h"
#include "schema/record.h"
#include "schema/scalar.h"
#include "snapshot/restore/restore.h"

/* ---- Described types ---- */

static cairn_status declare_described(cairn_load *self, const cairn_loose *entry) {
    const cairn_host *host = &self->host;
    cairn_id id;
    if (entry->kind != CAIRN_LOOSE_TEXT || !cairn_text_to_id(entry->key, &id)) {
        return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "expected a stable id and JSON text");
    }
    const cairn_load_row *row = cairn_load_row_of(self, &id);
    if (!row || !row->entity || cairn_host_describe(host, row->entity).layout) {
        return CAIRN_OK;
    }
    cairn_bytes record;
    const cairn_layout *saved = NULL;
    self->text.size = 0;
    CAIRN_TRY(cairn_json_to_cbor(entry->as.text, &self->text, self->error));
    CAIRN_TRY(cairn_load_keep_text(self, &record));
    CAIRN_TRY(cairn_layout_read_record(&self->scratch, record, &saved, self->error));
    if (!cairn_restore_forget_places(&self->scratch, &saved)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    return host->declare(host->world, row->entity, saved, self->error);
}

typedef struct layout_order {
    const cairn_loose *entries;
    uint8_t key[sizeof(uint64_t)];
} layout_order;

/* A record is longer than any that it nests, so this order puts nested types first. */
static cairn_bytes record_size(void *context, uint32_t item) {
    layout_order *order = context;
    const cairn_loose *entry = &order->entries[item];
    cairn_store_big_endian(order->key, entry->kind == CAIRN_LOOSE_TEXT ? entry->as.text.size : 0);
    return cairn_bytes_at(order->key, sizeof order->key);
}

static cairn_status declare_all_described(cairn_load *self, const cairn_segment *segment) {
    layout_order order = {.entries = segment->layouts.as.list.items};
    size_t count = segment->layouts.as.list.count;
    uint32_t *sorted = cairn_arena_allocate(&self->arena, count, sizeof *sorted);
    if (!sorted ||
        !cairn_sort_numbers_by_key(&self->host.allocator, sorted, count, record_size, &order)) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    for (size_t i = 0; i < count; i++) {
        const cairn_loose *entry = &order.entries[sorted[i]];
        cairn_arena_reset(&self->scratch);
        cairn_status status = declare_described(self, entry);
        if (status != CAIRN_OK && self->error) {
            cairn_error_prefix(self->error, "the layout of %.*s: ", CAIRN_QUOTE(entry->key));
            self->error->line = 0;
            cairn_error_in_file(self->error, segment->file, entry->line, 1);
        }
        CAIRN_TRY(status);
    }
    return CAIRN_OK;
}

/* ---- Labels ---- */

/* Makes a placeholder at the path that `self->text` has, with any parents that it lacks. */
static cairn_status make_placeholder(cairn_load *self, cairn_entity *entity) {
    const cairn_host *host = &self->host;
    const char *path = cairn_buffer_terminate(&self->text);
    *entity = 0;
    while (*path) {
        char name[CAIRN_MAX_NAME_SIZE + 1];
        size_t size = 0;
        cairn_entity_info info = {
            .parent = *entity, .name = name, .origin = CAIRN_ORIGIN_PLACEHOLDER};
        if (!cairn_path_take_step(&path, name, &size, &info.id) || !size) {
            return CAIRN_FAIL(self->error, CAIRN_ERROR_FORMAT, "a type cannot have this name");
        }
        name[size] = '\0';
        cairn_id parent = cairn_host_describe(host, *entity).id;
        *entity = host->find_child(host->world, info.parent, cairn_text(name));
        for (uint64_t attempt = 0; !*entity; attempt++) {
            info.id = cairn_id_derive(&parent, cairn_text(name), attempt);
            CAIRN_TRY(cairn_load_entity_of(self, &info.id)
                          ? CAIRN_OK
                          : host->create(host->world, &info, 1, entity, self->error));
        }
    }
    return CAIRN_OK;
}

/* NULL unless the entity's type is being inferred. */
static cairn_load_part *inferred_part(const cairn_load *self, cairn_entity entity) {
    cairn_index_search search =
        cairn_index_find(&self->parts_by_entity, cairn_hash_integer(entity));
    for (uint32_t i; cairn_index_next(&self->parts_by_entity, &search, &i);) {
        if (self->parts.items[i].entity == entity) {
            return &self->parts.items[i];
        }
    }
    return NULL;
}

static cairn_status find_group(cairn_load *self, const cairn_load_table *table,
                               cairn_load_group *group) {
    CAIRN_TRY(cairn_load_find_label(self, table->segment, group->label, &group->entity));
    if (group->entity) {
        return CAIRN_OK;
    }
    if (!table->segment->may_infer) {
        return cairn_load_refuse_label(self, group->label);
    }
    CAIRN_TRY(make_placeholder(self, &group->entity));
    cairn_load_part part = {.label = group->label,
                            .entity = group->entity,
                            .guess = cairn_arena_allocate(&self->arena, 1, sizeof(cairn_guess)),
                            .table = table};
    return part.guess && CAIRN_PUSH(&self->host.allocator, &self->parts, part) &&
                   cairn_index_add(&self->host.allocator, &self->parts_by_entity,
                                   cairn_hash_integer(part.entity), (uint32_t)self->parts.count - 1)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->error);
}

/* A sheet keeps apart the labels that differ in case until it knows that they mean one thing. */
static void join_to_earlier(cairn_load_table *table, cairn_load_group *group) {
    for (cairn_load_group *earlier = table->groups; earlier < group; earlier++) {
        if (earlier->entity != group->entity ||
            earlier->is_relationship != group->is_relationship) {
            continue;
        }
        cairn_load_column **end = &earlier->first;
        while (*end) {
            end = &(*end)->next;
        }
        *end = group->first;
        earlier->column_count += group->column_count;
        earlier->whole = earlier->whole ? earlier->whole : group->whole;
        *group = table->groups[--table->group_count];
        return;
    }
}

static cairn_status find_groups(cairn_load *self, cairn_load_table *table) {
    for (size_t i = 0; i < table->group_count; i++) {
        cairn_load_group *group = &table->groups[i];
        CAIRN_TRY(cairn_error_in_grid(self->error, find_group(self, table, group), &table->grid,
                                      CAIRN_NOWHERE,
                                      group->first ? group->first->index : CAIRN_NOWHERE));
    }
    for (size_t i = table->group_count; i-- > 0;) {
        join_to_earlier(table, &table->groups[i]);
    }
    return CAIRN_OK;
}

static cairn_status find_renamed_types(cairn_load *self, cairn_names *names) {
    for (size_t i = 0; i < names->members.as.list.count; i++) {
        const char *path = cairn_arena_copy(&self->scratch, names->members.as.list.items[i].key);
        cairn_entity type = 0;
        if (!path) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
        (void)cairn_path_find(&self->host, path, &type, NULL);
        names->ids[i] = cairn_host_describe(&self->host, type).id;
    }
    return CAIRN_OK;
}

/* ---- Inferring ---- */

/* The row's value for a group: its whole cell, or else a map of its members' cells. */
static cairn_status read_untyped(cairn_load *self, const cairn_load_row *row,
                                 const cairn_load_group *group, cairn_loose *value) {
    const cairn_grid *grid = &row->table->grid;
    cairn_id type = cairn_host_describe(&self->host, group->entity).id;
    cairn_loose *members =
        cairn_arena_allocate(&self->scratch, group->column_count, sizeof *members);
    if (!members) {
        return CAIRN_FAIL_MEMORY(self->error);
    }
    cairn_loose map = {.kind = CAIRN_LOOSE_MAP, .as.list.items = members};
    *value = (cairn_loose){.kind = CAIRN_LOOSE_NULL};
    for (const cairn_load_column *column = group->first; column; column = column->next) {
        cairn_loose *cell = column == group->whole ? value : &members[map.as.list.count++];
        CAIRN_TRY(cairn_error_in_row(
            self->error,
            cairn_cell_read(grid, cairn_grid_cell(grid, row->index, column->index), NULL,
                            &self->scratch, cell, self->error),
            row, column->index));
        cell->key = column->member;
    }
    *value = cairn_loose_is_nothing(value) && map.as.list.count ? map : *value;
    if (value->kind != CAIRN_LOOSE_MAP || !self->names.members.as.list.count) {
        return CAIRN_OK;
    }
    cairn_loose *renamed =
        cairn_arena_allocate(&self->scratch, value->as.list.count, sizeof *renamed);
    for (size_t i = 0; renamed && i < value->as.list.count; i++) {
        renamed[i] = value->as.list.items[i];
        renamed[i].key = cairn_names_own_member(&self->names, &type, renamed[i].key);
    }
    value->as.list.items = renamed;
    return renamed ? CAIRN_OK : CAIRN_FAIL_MEMORY(self->error);
}

static cairn_status study_table(cairn_load *self, const cairn_load_table *table) {
    for (size_t i = 0; i < table->group_count; i++) {
        const cairn_load_group *group = &table->groups[i];
        cairn_load_part *part = inferred_part(self, group->entity);
        if (!part || group->is_relationship) {
            continue;
        }
        part->is_sparse |= group->is_sparse;
        for (size_t row = 0; row < table->grid.row_count; row++) {
            cairn_loose value;
            cairn_arena_reset(&self->scratch);
            CAIRN_TRY(read_untyped(self, &table->rows[row], group, &value));
            if (!cairn_guess_add(&self->arena, part->guess, &value)) {
                return CAIRN_FAIL_MEMORY(self->error);
            }
        }
    }
    return CAIRN_OK;
}

static cairn_status declare_inferred(cairn_load *self, const cairn_load_part *part) {
    const cairn_host *host = &self->host;
    self->text.size = 0;
    if (cairn_guess_has_values(part->guess)) {
        cairn_guess_sort(part->guess);
        cairn_layout *layout = cairn_guess_layout(&self->arena, part->guess);
        if (!layout) {
            return CAIRN_FAIL_MEMORY(self->error);
        }
        layout->id = cairn_host_describe(host, part->entity).id;
        CAIRN_TRY(host->declare(host->world, part->entity, layout, self->error));
        cairn_guess_describe(layout, &self->text);
    }
    cairn_column sparse = {0};
    if (part->is_sparse &&
        cairn_path_find(host, "flecs.core.Sparse", &sparse.part.component, NULL) == CAIRN_OK) {
        CAIRN_TRY(host->write(host->world, &part->entity, 1, &sparse, 1, cairn_load_fill_nothing,
                              NULL, self->error));
    }
    cairn_error warning;
    cairn_error_set(&warning, CAIRN_ERROR_LAYOUT,
                    "no type is given for %.*s, so it is inferred as %s", CAIRN_QUOTE(part->label),
                    self->text.size ? cairn_buffer_terminate(&self->text) : "a tag");
    cairn_suggestion nearest = cairn_load_nearest_type(self, part->label);
    cairn_suggestion_add_to(&nearest, &warning);
    cairn_load_warn(self, &warning, &(cairn_grid){.file = part->table->grid.file}, CAIRN_NOWHERE,
                    CAIRN_NOWHERE);
    return CAIRN_OK;
}

cairn_status cairn_load_declare_types(cairn_load *self) {
    for (size_t i = 0; i < self->tables.count; i++) {
        cairn_segment *segment = self->tables.items[i]->segment;
        if (self->tables.items[i] == segment->first_table) {
            CAIRN_TRY(declare_all_described(self, segment));
            CAIRN_TRY(find_renamed_types(self, &segment->names));
        }
    }
    for (size_t i = 0; i < self->tables.count; i++) {
        CAIRN_TRY(find_groups(self, self->tables.items[i]));
    }
    CAIRN_TRY(find_renamed_types(self, &self->names));
    for (size_t i = 0; i < self->tables.count; i++) {
        CAIRN_TRY(study_table(self, self->tables.items[i]));
    }
    for (size_t i = 0; i < self->parts.count; i++) {
        const cairn_load_part *part = &self->parts.items[i];
        CAIRN_TRY(cairn_error_in_grid(self->error, declare_inferred(self, part), &part->table->grid,
                                      CAIRN_NOWHERE, CAIRN_NOWHERE));
    }
    return CAIRN_OK;
}
