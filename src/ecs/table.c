/* The set of tables, one for each combination of parts that entities have had. */
#include "ecs/table.h"

#include "base/hash.h"
#include "base/heap_sort.h"
#include "ecs/cell.h"
#include "ecs/column.h"
#include "ecs/failure.h"
#include "ecs/part_use.h"
#include "ecs/tracking.h"
#include "ecs/type.h"

/* ---- Columns ---- */

static uint32_t trait_of_tag(uint32_t tag) {
    switch (tag) {
    case CAIRN_PREFAB:
        return CAIRN_TRAIT_PREFAB;
    case CAIRN_DISABLED:
        return CAIRN_TRAIT_DISABLED;
    case CAIRN_EXCLUSIVE:
        return CAIRN_TRAIT_EXCLUSIVE;
    case CAIRN_ACYCLIC:
        return CAIRN_TRAIT_ACYCLIC;
    case CAIRN_SYMMETRIC:
        return CAIRN_TRAIT_SYMMETRIC;
    case CAIRN_SPARSE:
        return CAIRN_TRAIT_SPARSE;
    case CAIRN_DONT_FRAGMENT:
        return CAIRN_TRAIT_DONT_FRAGMENT;
    case CAIRN_PAIR_IS_TAG:
        return CAIRN_TRAIT_PAIR_IS_TAG;
    default:
        return 0;
    }
}

static uint32_t trait_of_pair(uint32_t relationship, uint32_t target) {
    switch (relationship) {
    case CAIRN_IS_A:
        return CAIRN_TRAIT_BASES;
    case CAIRN_SLOT_OF:
        return CAIRN_TRAIT_SLOT;
    case CAIRN_WITH:
        return CAIRN_TRAIT_WITH;
    case CAIRN_MERGE:
    case CAIRN_SYNC:
        return CAIRN_TRAIT_RULES;
    case CAIRN_ON_INSTANTIATE:
        if (target == CAIRN_INHERIT) {
            return CAIRN_TRAIT_INHERIT;
        }
        return target == CAIRN_DONT_INHERIT ? CAIRN_TRAIT_DONT_INHERIT : 0;
    default:
        return 0;
    }
}

static uint32_t trait_of(cairn_part_key key) {
    if (cairn_key_mark(key) != CAIRN_MARK_NONE) {
        return 0;
    }
    uint32_t second = cairn_key_second(key);
    return second ? trait_of_pair(cairn_key_first(key), second)
                  : trait_of_tag(cairn_key_first(key));
}

static cairn_status add_column(cairn_world *world, cairn_table *table, cairn_typed_key part) {
    if (part.type && (part.type->lifetime & CAIRN_LIFETIME_MOVES) &&
        !CAIRN_RESERVE(&world->allocator, &world->tables.swap_room,
                       part.type->layout.size + cairn_type_slack(part.type))) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_table_column *column = table->columns[table->column_count];
    *column = (cairn_table_column){.key = part.key, .type = part.type, .table = table};
    CAIRN_TRY(cairn_use_link(world, column));
    table->column_count++;
    if (part.type) {
        cairn_column_set_shape(column, column->use->storage != CAIRN_STORAGE_DENSE);
        table->valued[table->valued_count++] = column;
    }
    cairn_part_map_add(&table->by_key, part.key, column);
    table->traits |= trait_of(part.key);
    return CAIRN_OK;
}

void cairn_table_summarize(cairn_table *table) {
    table->needs_care = table->traits & (CAIRN_TRAIT_RULES | CAIRN_STORAGE_TRAITS);
    table->plain_size = 0;
    for (uint32_t i = 0; i < table->valued_count; i++) {
        const cairn_table_column *column = table->valued[i];
        table->plain_size += cairn_column_is_plain(column) ? column->size : 0;
        table->needs_care |= !cairn_column_is_plain(column) || column->type->lifetime;
    }
}

static void free_column(cairn_world *world, cairn_table_column *column) {
    for (uint32_t row = 0; !cairn_column_is_plain(column) && row < column->table->count; row++) {
        cairn_cell_discard(world, (cairn_cell){column, row});
    }
    cairn_column_release(world, column);
    cairn_use_unlink(world, column);
}

/* ---- Finding and making tables ---- */

cairn_status cairn_table_start_draft(cairn_world *world, const cairn_table *table, size_t extra) {
    cairn_table_store *tables = &world->tables;
    tables->draft.count = 0;
    if (!CAIRN_RESERVE(&world->allocator, &tables->draft, table->column_count + extra)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    for (uint32_t i = 0; i < table->column_count; i++) {
        tables->draft.items[i] = (cairn_typed_key){table->columns[i]->key, table->columns[i]->type};
    }
    tables->draft.count = table->column_count;
    return CAIRN_OK;
}

static inline bool has_lower_key(const void *a, const void *b) {
    return ((const cairn_typed_key *)a)->key < ((const cairn_typed_key *)b)->key;
}

void cairn_table_sort_draft(cairn_world *world) {
    cairn_typed_key *parts = world->tables.draft.items;
    size_t count = world->tables.draft.count;
    if (count < 2) {
        return;
    }
    cairn_typed_key spare;
    cairn_heap_sort((cairn_heap_order){sizeof spare, has_lower_key, &spare}, parts, count);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (parts[i].key != parts[kept - 1].key) {
            parts[kept++] = parts[i];
        }
    }
    world->tables.draft.count = kept;
}

/* A table's hash is one more than the sum of these, which are even, so it is never zero. */
static uint64_t hash_key(cairn_part_key key) {
    return cairn_hash_mix(key) << 1;
}

static cairn_part_key hash_draft(const cairn_table_store *tables) {
    uint64_t hash = 1;
    for (size_t i = 0; i < tables->draft.count; i++) {
        hash += hash_key(tables->draft.items[i].key);
    }
    return hash;
}

static bool matches_draft(const cairn_table_store *tables, const cairn_table *table) {
    if (table->column_count != tables->draft.count) {
        return false;
    }
    for (uint32_t i = 0; i < table->column_count; i++) {
        if (table->columns[i]->key != tables->draft.items[i].key) {
            return false;
        }
    }
    return true;
}

static void index_table(cairn_table_store *tables, cairn_table *table) {
    cairn_table *twin = cairn_part_map_get(&tables->by_parts, table->hash);
    if (twin) {
        table->same_hash = twin->same_hash;
        twin->same_hash = table;
    } else {
        cairn_part_map_add(&tables->by_parts, table->hash, table);
    }
}

static void list_table(cairn_table_store *tables, cairn_table *table) {
    if (table->is_side) {
        tables->side_count++;
    } else {
        index_table(tables, table);
    }
    table->serial = ++tables->last_serial;
    table->older = tables->newest;
    if (tables->newest) {
        tables->newest->newer = table;
    }
    tables->newest = table;
}

static void unindex_table(cairn_table_store *tables, cairn_table *table) {
    cairn_table *twin = cairn_part_map_get(&tables->by_parts, table->hash);
    if (twin == table) {
        cairn_part_map_remove(&tables->by_parts, table->hash);
        if (table->same_hash) {
            cairn_part_map_add(&tables->by_parts, table->hash, table->same_hash);
        }
    } else {
        while (twin->same_hash != table) {
            twin = twin->same_hash;
        }
        twin->same_hash = table->same_hash;
    }
}

static void unlist_table(cairn_table_store *tables, cairn_table *table) {
    if (table->is_side) {
        tables->side_count--;
    } else {
        unindex_table(tables, table);
    }
    if (table->older) {
        table->older->newer = table->newer;
    }
    if (table->newer) {
        table->newer->older = table->older;
    } else {
        tables->newest = table->older;
    }
}

static cairn_status add_draft_columns(cairn_world *world, cairn_table *table) {
    if (!cairn_part_map_reserve(&world->allocator, &table->by_key, world->tables.draft.count)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    for (size_t i = 0; i < world->tables.draft.count; i++) {
        CAIRN_TRY(add_column(world, table, world->tables.draft.items[i]));
    }
    cairn_table_summarize(table);
    return CAIRN_OK;
}

/* A side table has no hash. */
static cairn_status make_table(cairn_world *world, cairn_part_key hash, cairn_table **made) {
    size_t count = world->tables.draft.count;
    count += count > CAIRN_WIDE_TABLE ? count / 2 : 0;
    size_t per_column = sizeof(cairn_table_column) + (2 * sizeof(cairn_table_column *));
    if (count > (SIZE_MAX - sizeof(cairn_table)) / per_column ||
        !cairn_part_map_reserve(&world->allocator, &world->tables.by_parts, 1)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_table *table = cairn_allocate(&world->allocator, 1, sizeof *table + (count * per_column));
    if (!table) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    memset(table, 0, sizeof *table);
    table->hash = hash;
    table->column_capacity = (uint32_t)count;
    table->is_side = hash == 0;
    table->valued = (cairn_table_column **)(void *)(table->places + count);
    table->columns = table->valued + count;
    for (size_t i = 0; i < count; i++) {
        table->columns[i] = &table->places[i];
    }
    list_table(&world->tables, table);
    cairn_status status = add_draft_columns(world, table);
    if (status != CAIRN_OK) {
        cairn_table_free(world, table);
        return status;
    }
    *made = table;
    return CAIRN_OK;
}

cairn_status cairn_table_from_draft(cairn_world *world, cairn_table **table) {
    cairn_part_key hash = hash_draft(&world->tables);
    *table = cairn_part_map_get(&world->tables.by_parts, hash);
    while (*table && !matches_draft(&world->tables, *table)) {
        *table = (*table)->same_hash;
    }
    return *table ? CAIRN_OK : make_table(world, hash, table);
}

cairn_status cairn_table_make_side(cairn_world *world, cairn_typed_key part, cairn_table **table) {
    CAIRN_TRY(cairn_table_start_draft(world, world->tables.empty, 1));
    world->tables.draft.items[world->tables.draft.count++] = part;
    return make_table(world, 0, table);
}

cairn_status cairn_table_make_edge(cairn_world *world, cairn_table *from, cairn_part_key key,
                                   cairn_table **to) {
    CAIRN_TRY(cairn_table_start_draft(world, from, 1));
    uint32_t position = cairn_table_bound(from, key);
    cairn_typed_key *at = world->tables.draft.items + position;
    size_t after = from->column_count - position;
    if (after && at->key == key) {
        memmove(at, at + 1, (after - 1) * sizeof *at);
        world->tables.draft.count--;
    } else {
        memmove(at + 1, at, after * sizeof *at);
        *at = (cairn_typed_key){key, cairn_key_type(world, key)};
        world->tables.draft.count++;
    }
    CAIRN_TRY(cairn_table_from_draft(world, to));
    if (!cairn_part_map_reserve(&world->allocator, &from->edges, 1) ||
        !cairn_part_map_reserve(&world->allocator, &(*to)->edges, 1)) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_part_map_add(&from->edges, key, *to);
    cairn_part_map_add(&(*to)->edges, key, from);
    return CAIRN_OK;
}

static void cut_edges(cairn_world *world, cairn_table *table) {
    for (size_t i = 0; table->edges.slots && i <= table->edges.mask; i++) {
        cairn_table *neighbour = table->edges.slots[i].value;
        if (neighbour) {
            cairn_part_map_remove(&neighbour->edges, table->edges.slots[i].key);
        }
    }
    cairn_deallocate(&world->allocator, table->edges.slots);
    table->edges = (cairn_part_map){0};
}

/* ---- Reshaping a table in place ---- */

bool cairn_table_can_reshape(const cairn_world *world, const cairn_table *table,
                             cairn_part_key key) {
    bool loses = cairn_table_find(table, key) != NULL;
    if (table->column_count <= CAIRN_WIDE_TABLE || table->count != 1 || table->pins ||
        table->locks || world->pins || trait_of(key) ||
        (loses ? world->queue.observed & CAIRN_EVENT_REMOVE
               : table->column_count == table->column_capacity) ||
        (world->journal.is_open && table->serial <= world->journal.table_serial)) {
        return false;
    }
    const cairn_type *type = cairn_key_type(world, key);
    uint64_t hash = loses ? table->hash - hash_key(key) : table->hash + hash_key(key);
    return !(type && type->lifetime) && cairn_key_storage(world, key) == CAIRN_STORAGE_DENSE &&
           !cairn_part_map_get(&world->tables.by_parts, hash);
}

static void insert_column(cairn_table_column **list, uint32_t *count, cairn_table_column *column) {
    uint32_t at = cairn_columns_bound(list, *count, column->key);
    memmove((void *)(list + at + 1), (void *)(list + at),
            ((*count)++ - at) * sizeof(cairn_table_column *));
    list[at] = column;
}

/* It is left just past the end. */
static void remove_column(cairn_table_column **list, uint32_t *count, cairn_table_column *column) {
    uint32_t at = cairn_columns_bound(list, *count, column->key);
    memmove((void *)(list + at), (void *)(list + at + 1),
            (--*count - at) * sizeof(cairn_table_column *));
    list[*count] = column;
}

/* It needs no memory, since the index is at most half full. */
static void reindex(cairn_world *world, cairn_table *table, cairn_part_key hash) {
    cut_edges(world, table);
    unindex_table(&world->tables, table);
    table->same_hash = NULL;
    table->hash = hash;
    index_table(&world->tables, table);
    world->tables.freed_count++;
    cairn_track_entity(world, cairn_index_of(table->entities[0]));
}

static bool start_zero_value(cairn_world *world, cairn_table_column *column) {
    cairn_column_set_shape(column, false);
    if (!cairn_column_allocate(world, column)) {
        return false;
    }
    memset(column->values, 0, column->size);
    return true;
}

cairn_status cairn_table_widen(cairn_world *world, cairn_table *table, cairn_part_key key) {
    cairn_table_column *column = table->columns[table->column_count];
    *column = (cairn_table_column){.key = key, .type = cairn_key_type(world, key), .table = table};
    if (!cairn_part_map_reserve(&world->allocator, &table->by_key, 1) ||
        (column->type && !start_zero_value(world, column))) {
        return CAIRN_WORLD_FAIL_MEMORY(world);
    }
    cairn_status status = cairn_use_link(world, column);
    if (status != CAIRN_OK) {
        cairn_column_release(world, column);
        return status;
    }
    cairn_part_map_add(&table->by_key, key, column);
    insert_column(table->columns, &table->column_count, column);
    if (column->type) {
        insert_column(table->valued, &table->valued_count, column);
    }
    table->plain_size += column->owns_memory ? 0 : column->size;
    table->needs_care |= column->owns_memory;
    reindex(world, table, table->hash + hash_key(key));
    return CAIRN_OK;
}

void cairn_table_narrow(cairn_world *world, cairn_table_column *column) {
    cairn_table *table = column->table;
    cairn_part_map_remove(&table->by_key, column->key);
    remove_column(table->columns, &table->column_count, column);
    if (column->type) {
        remove_column(table->valued, &table->valued_count, column);
    }
    if (column->owns_memory) {
        cairn_cell_end(world, cairn_index_of(table->entities[0]), (cairn_cell){column, 0}, NULL);
    } else {
        table->plain_size -= column->size;
    }
    reindex(world, table, table->hash - hash_key(column->key));
    cairn_table_bump_version(world, table);
    cairn_column_release(world, column);
    cairn_use_unlink(world, column);
}

/* ---- Freeing tables ---- */

void cairn_table_free(cairn_world *world, cairn_table *table) {
    cut_edges(world, table);
    for (uint32_t i = 0; i < table->column_count; i++) {
        free_column(world, table->columns[i]);
    }
    unlist_table(&world->tables, table);
    cairn_untrack_table(table);
    cairn_table_bump_version(world, table);
    world->tables.freed_count++;
    cairn_deallocate(&world->allocator, table->by_key.slots);
    cairn_deallocate(&world->allocator, table->entities);
    cairn_deallocate(&world->allocator, table);
}

bool cairn_tables_drop_part(cairn_world *world, cairn_part_key key) {
    const cairn_part_use *use = cairn_part_map_get(&world->tables.uses, key);
    bool is_used = false;
    for (cairn_table_column *column = use ? use->columns : NULL; column;) {
        cairn_table *table = column->table;
        column = column->next;
        if (cairn_table_is_unused(table)) {
            cairn_table_free(world, table);
        } else {
            is_used = true;
        }
    }
    return is_used;
}

void cairn_tables_drop_unused(cairn_world *world, uint32_t entity) {
    for (int side = 0; side < 2; side++) {
        /* Freeing a table can end any use but one that is known to have a table that stays. */
        cairn_part_use *kept = NULL;
        for (;;) {
            cairn_part_use *use =
                kept ? kept->next[side] : cairn_detail_of(world, entity)->uses[side];
            if (!use) {
                break;
            }
            if (cairn_tables_drop_part(world, use->key)) {
                kept = use;
            }
        }
    }
}

void cairn_tables_free(cairn_world *world) {
    while (world->tables.newest) {
        cairn_table_free(world, world->tables.newest);
    }
    cairn_deallocate(&world->allocator, world->tables.by_parts.slots);
    cairn_deallocate(&world->allocator, world->tables.uses.slots);
    cairn_deallocate(&world->allocator, world->tables.draft.items);
    cairn_deallocate(&world->allocator, world->tables.ranked.items);
    cairn_deallocate(&world->allocator, world->tables.swap_room.items);
}
