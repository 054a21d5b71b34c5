/* The host functions that read the built-in world. */
#include "ecs/failure.h"
#include "ecs/host.h"
#include "ecs/ids.h"
#include "ecs/row.h"
#include "ecs/type.h"

enum {
    LOCAL_COLUMNS = 32,
    PREFETCH_DISTANCE = 8
};

static size_t list_entities(void *context, cairn_entity *entities, size_t capacity) {
    const cairn_world *world = context;
    size_t count = 0;
    for (uint32_t entity = 1; entity < world->entities.count; entity++) {
        if (cairn_table_of(world, entity) == world->tables.empty && count++ < capacity) {
            entities[count - 1] = cairn_handle_of(world, entity);
        }
    }
    for (const cairn_table *table = world->tables.empty; table; table = table->newer) {
        if (table->is_side) {
            continue;
        }
        if (table->count && count < capacity) {
            size_t fitting = table->count < capacity - count ? table->count : capacity - count;
            memcpy(entities + count, table->entities, fitting * sizeof *entities);
        }
        count += table->count;
    }
    return count;
}

static size_t list_children(void *world, cairn_entity parent, cairn_entity *children,
                            size_t capacity) {
    return cairn_entity_children(world, parent, children, capacity);
}

CAIRN_INLINE void prefetch_record(const cairn_world *world, cairn_entity entity) {
    if (cairn_index_of(entity) < world->entities.count) {
        CAIRN_PREFETCH(&world->entities.records[cairn_index_of(entity)]);
    }
}

static void describe(void *context, const cairn_entity *entities, size_t count,
                     cairn_entity_info *infos) {
    const cairn_world *world = context;
    for (size_t i = 0; i < count; i++) {
        if (!cairn_is_alive(world, entities[i])) {
            infos[i] = (cairn_entity_info){0};
            continue;
        }
        uint32_t entity = cairn_index_of(entities[i]);
        const cairn_entity_detail *detail = cairn_detail_of(world, entity);
        infos[i] =
            (cairn_entity_info){.id = world->entities.ids[entity],
                                .parent = cairn_handle_of(world, cairn_parent_of(world, entity)),
                                .name = detail->name,
                                .layout = detail->type ? &detail->type->layout : NULL,
                                .origin = cairn_origin_of(world, entity),
                                .is_registered = detail->type && detail->type->is_registered};
    }
}

/* ---- Runs of rows ---- */

/* It lives on the stack of each call, because a callback may start another. */
typedef struct run_reader {
    const cairn_world *world;
    const cairn_batch *chosen;
    const cairn_table *table; /* The one that `columns` describe, if they are all its own. */
    size_t side_count;        /* How many of them are not. */
    cairn_column *columns;
    cairn_cell *cells; /* Where each column of the run starts. */
    size_t capacity;
    cairn_column local_columns[LOCAL_COLUMNS];
    cairn_cell local_cells[LOCAL_COLUMNS];
} run_reader;

static size_t count_side_parts(const cairn_world *world, uint32_t entity) {
    const cairn_side_parts *parts = cairn_side_parts_of(world, entity);
    return parts ? parts->count : 0;
}

static void free_columns(run_reader *reader) {
    if (reader->columns != reader->local_columns) {
        cairn_deallocate(&reader->world->allocator, reader->columns);
        cairn_deallocate(&reader->world->allocator, reader->cells);
    }
}

static cairn_cell find_cell(const run_reader *reader, uint32_t entity, size_t position) {
    const cairn_world *world = reader->world;
    if (reader->chosen) {
        return cairn_cell_find(world, entity,
                               cairn_key_of_column(&reader->chosen->columns[position]));
    }
    if (cairn_side_parts_of(world, entity)) {
        return cairn_cell_after(world, entity,
                                position ? reader->cells[position - 1].column->key : 0);
    }
    return (cairn_cell){cairn_table_of(world, entity)->columns[position], 0};
}

static bool describe_columns(run_reader *reader, uint32_t entity, size_t count) {
    const cairn_world *world = reader->world;
    if (count > reader->capacity) {
        free_columns(reader);
        reader->columns = cairn_allocate(&world->allocator, count, sizeof *reader->columns);
        reader->cells = cairn_allocate(&world->allocator, count, sizeof *reader->cells);
        reader->capacity = count;
        if (!reader->columns || !reader->cells) {
            return false;
        }
    }
    reader->side_count = 0;
    for (size_t i = 0; i < count; i++) {
        reader->cells[i] = find_cell(reader, entity, i);
        const cairn_table_column *column = reader->cells[i].column;
        reader->side_count += column->table->is_side;
        reader->columns[i] =
            (cairn_column){.part = cairn_part_of_key(world, column->key),
                           .mark = cairn_key_mark(column->key),
                           .type = column->type ? cairn_handle_of(world, column->type->entity) : 0,
                           .stride = column->size,
                           .is_indirect = column->is_indirect};
    }
    reader->table = reader->side_count ? NULL : cairn_table_of(world, entity);
    return true;
}

/* How many of the entities lie one after another in a table, of which the first is in `row`. */
static size_t count_in_order(const cairn_table *table, uint32_t row, const cairn_entity *entities,
                             size_t count) {
    const cairn_entity *stored = table->entities + row;
    size_t most = cairn_smaller(table->count - row, count);
    size_t length = 1;
    while (length < most && stored[length] == entities[length]) {
        length++;
    }
    return length;
}

/* Whether the run goes on to the entity `offset` rows after its first, which is in `first`. */
static bool continues(const run_reader *reader, const cairn_entity_record *first,
                      cairn_entity entity, size_t offset, size_t column_count) {
    const cairn_world *world = reader->world;
    if (!cairn_is_alive(world, entity)) {
        return false;
    }
    const cairn_entity_record *record = &world->entities.records[cairn_index_of(entity)];
    if (record->table != first->table ||
        (first->table->column_count && record->row != first->row + offset)) {
        return false;
    }
    for (size_t i = 0; reader->side_count && i < column_count; i++) {
        const cairn_table *table = reader->cells[i].column->table;
        size_t row = reader->cells[i].row + offset;
        if (table->is_side && (row >= table->count || table->entities[row] != entity)) {
            return false;
        }
    }
    return reader->chosen || count_side_parts(world, cairn_index_of(entity)) == reader->side_count;
}

/* How many of the entities, of which the first is alive, have their values one after another. */
static size_t run_length(const run_reader *reader, const cairn_entity *entities, size_t count,
                         size_t column_count) {
    const cairn_world *world = reader->world;
    const cairn_entity_record *first = &world->entities.records[cairn_index_of(entities[0])];
    /* Scattered entities are told by their records, which spares a cache miss in the table. */
    if (count == 1 || !continues(reader, first, entities[1], 1, column_count)) {
        return 1;
    }
    if (first->table->column_count && !world->tables.side_count) {
        return count_in_order(first->table, first->row, entities, count);
    }
    size_t length = 2;
    while (length < count && continues(reader, first, entities[length], length, column_count)) {
        length++;
    }
    return length;
}

static cairn_status next_run(run_reader *reader, const cairn_entity *entities, size_t count,
                             cairn_batch *batch, cairn_error *error) {
    const cairn_world *world = reader->world;
    if (!cairn_is_alive(world, entities[0])) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "the entity is not alive");
    }
    uint32_t entity = cairn_index_of(entities[0]);
    const cairn_entity_record *record = &world->entities.records[entity];
    size_t side_count = reader->chosen ? 0 : count_side_parts(world, entity);
    size_t column_count =
        reader->chosen ? reader->chosen->column_count : record->table->column_count + side_count;
    if ((side_count || record->table != reader->table) &&
        !describe_columns(reader, entity, column_count)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < column_count; i++) {
        cairn_cell cell = reader->cells[i];
        if (reader->columns[i].type) {
            reader->columns[i].values = cairn_row_slot(
                cell.column, cell.column->table == record->table ? record->row : cell.row);
        }
    }
    *batch = (cairn_batch){.entities = entities,
                           .count = run_length(reader, entities, count, column_count),
                           .columns = reader->columns,
                           .column_count = column_count,
                           .shape = reader->chosen || side_count ? 0 : record->table->serial};
    return CAIRN_OK;
}

cairn_status cairn_host_visit_runs(cairn_world *world, const cairn_batch *chosen,
                                   const cairn_entity *entities, size_t count,
                                   cairn_batch_fn *visit, void *context, cairn_error *error) {
    run_reader reader;
    reader.world = world;
    reader.chosen = chosen;
    reader.table = NULL;
    reader.columns = reader.local_columns;
    reader.cells = reader.local_cells;
    reader.capacity = LOCAL_COLUMNS;
    cairn_status status = CAIRN_OK;
    cairn_batch batch = {0};
    for (size_t done = 0; status == CAIRN_OK && done < count; done += batch.count) {
        if (count - done > PREFETCH_DISTANCE) {
            prefetch_record(world, entities[done + PREFETCH_DISTANCE]);
        }
        status = next_run(&reader, entities + done, count - done, &batch, error);
        if (status == CAIRN_OK) {
            status = visit(context, &batch);
        }
    }
    free_columns(&reader);
    return status;
}

static cairn_status read_parts(void *world, const cairn_entity *entities, size_t count,
                               cairn_batch_fn *visit, void *context, cairn_error *error) {
    return cairn_host_visit_runs(world, NULL, entities, count, visit, context, error);
}

/* ---- Finding ---- */

static cairn_entity find_child(void *world, cairn_entity parent, cairn_bytes name) {
    return cairn_entity_find_child(world, parent, name);
}

static cairn_status find_ids(void *context, const cairn_id *ids, size_t count,
                             cairn_entity *entities, cairn_error *error) {
    cairn_world *world = context;
    if (world->readers && world->ids.indexed_count < world->entities.count) {
        return cairn_failure_export(world, CAIRN_ERROR_STATE, error);
    }
    for (size_t i = 0; i < count; i++) {
        if (count - i > PREFETCH_DISTANCE) {
            cairn_index_prefetch(&world->ids.index, cairn_hash_id(&ids[i + PREFETCH_DISTANCE]));
        }
        uint32_t entity = 0;
        CAIRN_TRY(cairn_failure_export(world, cairn_ids_find(world, &ids[i], &entity), error));
        entities[i] = cairn_handle_of(world, entity);
    }
    return CAIRN_OK;
}

cairn_entity cairn_entity_find(cairn_world *world, const cairn_id *id) {
    cairn_entity entity = 0;
    return id && find_ids(world, id, 1, &entity, NULL) == CAIRN_OK ? entity : 0;
}

void cairn_host_offer_reading(cairn_host *host) {
    host->entities = list_entities;
    host->children = list_children;
    host->describe = describe;
    host->read = read_parts;
    host->find_child = find_child;
    host->find_ids = find_ids;
}
