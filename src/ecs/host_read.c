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
                                .origin = cairn_origin_of(world, entity)};
    }
}

/* ---- Runs of rows ---- */

/* It lives on the stack of each call, because a callback may start another. */
typedef struct run_reader {
    cairn_world *world;
    const cairn_batch *chosen;
    const cairn_table *table; /* The one that `columns` describe. */
    cairn_column *columns;
    size_t capacity;
    cairn_column local[LOCAL_COLUMNS];
} run_reader;

static const cairn_table_column *stored_column(const run_reader *reader, size_t position) {
    return reader->chosen
               ? cairn_table_find(reader->table,
                                  cairn_key_of_column(&reader->chosen->columns[position]))
               : &reader->table->columns[position];
}

static void free_columns(run_reader *reader) {
    if (reader->columns != reader->local) {
        cairn_deallocate(&reader->world->allocator, reader->columns);
    }
}

static bool describe_columns(run_reader *reader, const cairn_table *table, size_t count) {
    const cairn_world *world = reader->world;
    if (count > reader->capacity) {
        free_columns(reader);
        reader->columns = cairn_allocate(&world->allocator, count, sizeof *reader->columns);
        reader->capacity = count;
        if (!reader->columns) {
            return false;
        }
    }
    reader->table = table;
    for (size_t i = 0; i < count; i++) {
        const cairn_table_column *column = stored_column(reader, i);
        reader->columns[i] =
            (cairn_column){.part = {cairn_handle_of(world, cairn_key_first(column->key)),
                                    cairn_handle_of(world, cairn_key_second(column->key))},
                           .mark = cairn_key_mark(column->key),
                           .type = column->type ? cairn_handle_of(world, column->type->entity) : 0,
                           .stride = column->size};
    }
    return true;
}

/* How many of the entities, of which the first is alive, lie one after another in its table. */
static size_t run_length(const cairn_world *world, const cairn_entity *entities, size_t count) {
    const cairn_entity_record *first = &world->entities.records[cairn_index_of(entities[0])];
    const cairn_table *table = first->table;
    size_t length = 1;
    if (table == world->tables.empty) {
        while (length < count && cairn_is_alive(world, entities[length]) &&
               cairn_table_of(world, cairn_index_of(entities[length])) == table) {
            length++;
        }
        return length;
    }
    const cairn_entity *stored = table->entities + first->row;
    size_t most = table->count - first->row < count ? table->count - first->row : count;
    while (length < most && stored[length] == entities[length]) {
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
    const cairn_entity_record *record = &world->entities.records[cairn_index_of(entities[0])];
    size_t column_count =
        reader->chosen ? reader->chosen->column_count : record->table->column_count;
    if (record->table != reader->table && !describe_columns(reader, record->table, column_count)) {
        return CAIRN_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < column_count; i++) {
        if (reader->columns[i].type) {
            reader->columns[i].values = cairn_row_value(stored_column(reader, i), record->row);
        }
    }
    *batch = (cairn_batch){.entities = entities,
                           .count = run_length(world, entities, count),
                           .columns = reader->columns,
                           .column_count = column_count,
                           .shape = reader->chosen ? 0 : record->table->serial};
    return CAIRN_OK;
}

cairn_status cairn_host_visit_runs(cairn_world *world, const cairn_batch *chosen,
                                   const cairn_entity *entities, size_t count,
                                   cairn_batch_fn *visit, void *context, cairn_error *error) {
    run_reader reader;
    reader.world = world;
    reader.chosen = chosen;
    reader.table = NULL;
    reader.columns = reader.local;
    reader.capacity = LOCAL_COLUMNS;
    cairn_status status = CAIRN_OK;
    cairn_batch batch = {0};
    for (size_t done = 0; status == CAIRN_OK && done < count; done += batch.count) {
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

void cairn_host_offer_reading(cairn_host *host) {
    host->entities = list_entities;
    host->children = list_children;
    host->describe = describe;
    host->read = read_parts;
    host->find_child = find_child;
    host->find_ids = find_ids;
}
