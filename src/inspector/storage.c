/* The route that tells what the tables hold, and what takes the space in a save. */
#include "base/hash.h"
#include "base/sort.h"
#include "inspector/names.h"
#include "inspector/routes.h"
#include "ipld/cbor.h"
#include "schema/codec.h"
#include "schema/layout.h"
#include "snapshot/scope.h"

typedef struct table {
    uint64_t number;
    cairn_owned columns; /* Without their values. */
    uint64_t seen;       /* Rows that are not built in. */
    uint64_t rows;       /* This and the next are zero unless the host tells. */
    uint64_t capacity;
} table;

/* A component, a tag, or all the pairs of a relationship. */
typedef struct share {
    cairn_entity first;
    cairn_entity type;
    bool is_pair;
    const cairn_codec *codec;
    uint64_t count;
    uint64_t bytes;
} share;

typedef struct census {
    cairn_ask *ask;
    const cairn_allocator *allocator;
    cairn_scope scope;
    CAIRN_ARRAY(table) tables;
    cairn_index table_index;
    CAIRN_ARRAY(share) shares;
    cairn_index share_index;
    uint64_t saved_entities;
    uint64_t identity_bytes;
    cairn_buffer encoded;
    uint8_t sort_key[sizeof(uint64_t)];
} census;

/* ---- Tables ---- */

/* Entities without parts are in no table. A host that tells of none has one for each set of parts.
 */
static cairn_position locate(const cairn_host *host, const cairn_batch *batch) {
    cairn_position position = {0};
    if (host->rewinding && host->rewinding->locate) {
        host->rewinding->locate(host->world, batch->entities[0], &position);
        return position;
    }
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        position.table +=
            cairn_hash_mix(cairn_hash_mix(column->part.component) ^ column->part.target);
    }
    return position;
}

static bool add_table(census *self, const cairn_batch *batch, const cairn_position *position) {
    size_t count = batch->column_count;
    cairn_column *columns = cairn_arena_allocate(&self->ask->arena, count, sizeof *columns);
    if (columns) {
        memcpy(columns, batch->columns, count * sizeof *columns);
    }
    return columns &&
           CAIRN_PUSH(self->allocator, &self->tables,
                      (table){position->table,
                              {columns, count},
                              batch->count,
                              position->row_count,
                              position->row_capacity}) &&
           cairn_index_add(self->allocator, &self->table_index, cairn_hash_integer(position->table),
                           (uint32_t)self->tables.count - 1);
}

static bool count_rows(census *self, const cairn_batch *batch) {
    cairn_position position = locate(self->ask->host, batch);
    cairn_index_search search =
        cairn_index_find(&self->table_index, cairn_hash_integer(position.table));
    for (uint32_t item; cairn_index_next(&self->table_index, &search, &item);) {
        if (self->tables.items[item].number == position.table) {
            self->tables.items[item].seen += batch->count;
            return true;
        }
    }
    return add_table(self, batch, &position);
}

/* ---- A save ---- */

static bool id_of(void *context, cairn_entity entity, cairn_id *id) {
    const census *self = context;
    *id = cairn_host_describe(self->ask->host, entity).id;
    return !cairn_id_is_none(id);
}

static share *find_share(census *self, const cairn_column *column) {
    share wanted = {column->part.component, column->type, column->part.target != 0, NULL, 0, 0};
    uint32_t hash = cairn_hash_pair(wanted.first, wanted.type);
    cairn_index_search search = cairn_index_find(&self->share_index, hash);
    for (uint32_t item; cairn_index_next(&self->share_index, &search, &item);) {
        share *known = &self->shares.items[item];
        if (known->first == wanted.first && known->type == wanted.type &&
            known->is_pair == wanted.is_pair) {
            return known;
        }
    }
    /* A type that cannot be saved gets no codec, and so no bytes for its values. */
    const cairn_layout *layout = cairn_host_describe(self->ask->host, wanted.type).layout;
    cairn_status status =
        layout ? cairn_codec_compile(&self->ask->arena, layout, &wanted.codec, NULL) : CAIRN_OK;
    wanted.codec = status == CAIRN_OK ? wanted.codec : NULL;
    bool ok = status != CAIRN_ERROR_MEMORY && CAIRN_PUSH(self->allocator, &self->shares, wanted) &&
              cairn_index_add(self->allocator, &self->share_index, hash,
                              (uint32_t)self->shares.count - 1);
    return ok ? &self->shares.items[self->shares.count - 1] : NULL;
}

/* What an entity's block spends on a part besides its value: see docs/format.md. */
static size_t overhead_of(const cairn_column *column) {
    size_t ids = column->part.target ? 1 + 2 * CAIRN_CBOR_ID_SIZE : CAIRN_CBOR_ID_SIZE;
    if (!column->type) {
        return ids;
    }
    return CAIRN_CBOR_LINK_SIZE + (column->part.target ? ids : 1);
}

static bool weigh_column(census *self, const cairn_batch *batch, const cairn_column *column) {
    share *found = find_share(self, column);
    cairn_codec_env env = {.id_of = id_of, .context = self, .allocator = self->allocator};
    for (size_t row = 0; found && found->codec && row < batch->count; row++) {
        env.owner = batch->entities[row];
        cairn_buffer_roll_back(&self->encoded, 0);
        (void)cairn_codec_encode(found->codec, cairn_column_value(column, row), &env,
                                 &self->encoded, NULL);
        found->bytes += self->encoded.size;
    }
    if (found) {
        found->count += batch->count;
        found->bytes += batch->count * overhead_of(column);
    }
    return found && !self->encoded.failed;
}

static cairn_status visit_tables(void *context, const cairn_batch *batch) {
    census *self = context;
    return !batch->column_count || count_rows(self, batch) ? CAIRN_OK
                                                           : CAIRN_FAIL_MEMORY(self->ask->error);
}

static cairn_status visit_content(void *context, const cairn_batch *batch) {
    census *self = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        const cairn_column *column = &batch->columns[i];
        if (!column->mark && !cairn_scope_is_ephemeral(&self->scope, column) &&
            !weigh_column(self, batch, column)) {
            return CAIRN_FAIL_MEMORY(self->ask->error);
        }
    }
    return cairn_scope_status(&self->scope);
}

static size_t drop_built_in(const cairn_host *host, cairn_entity *entities, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        entities[kept] = entities[i];
        kept += cairn_host_describe(host, entities[i]).origin != CAIRN_ORIGIN_BUILT_IN;
    }
    return kept;
}

/* A type's layout stands for the children that are its members or constants. */
static bool is_implied(const cairn_host *host, const cairn_entity_info *info) {
    const cairn_layout *layout =
        info->parent && !info->layout ? cairn_host_describe(host, info->parent).layout : NULL;
    cairn_bytes name = layout ? cairn_text(info->name) : cairn_text(NULL);
    return layout && (layout->member_count ? cairn_layout_find_member(layout, name) != NULL
                                           : cairn_layout_find_constant(layout, name) != NULL);
}

/* An entity's block has its id and name, and its parent's has a key and a link for it. */
static size_t keep_content(census *self, cairn_entity *entities, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        cairn_entity_info info = cairn_host_describe(self->ask->host, entities[i]);
        if (info.origin == CAIRN_ORIGIN_CONTENT && !is_implied(self->ask->host, &info)) {
            entities[kept++] = entities[i];
            self->identity_bytes += CAIRN_CBOR_ID_SIZE + CAIRN_CBOR_LINK_SIZE +
                                    (info.name ? 2 * strlen(info.name) : CAIRN_CBOR_ID_SIZE);
        }
    }
    self->saved_entities = kept;
    return kept;
}

/* ---- The answer ---- */

static cairn_bytes descending(census *self, uint64_t amount) {
    cairn_store_big_endian(self->sort_key, ~amount);
    return cairn_bytes_at(self->sort_key, sizeof self->sort_key);
}

static uint64_t rows_of(const table *counted) {
    return counted->rows ? counted->rows : counted->seen;
}

static cairn_bytes table_key(void *context, uint32_t item) {
    census *self = context;
    return descending(self, rows_of(&self->tables.items[item]));
}

static cairn_bytes share_key(void *context, uint32_t item) {
    census *self = context;
    return descending(self, self->shares.items[item].bytes);
}

static cairn_status sort(census *self, size_t count, cairn_sort_key_fn *key, uint32_t **order) {
    *order = cairn_arena_allocate(&self->ask->arena, count + 1, sizeof **order);
    return *order && cairn_sort_numbers_by_key(self->allocator, *order, count, key, self)
               ? CAIRN_OK
               : CAIRN_FAIL_MEMORY(self->ask->error);
}

static cairn_status reply_table(cairn_ask *ask, const table *shown) {
    cairn_buffer *out = ask->out;
    size_t row_size = sizeof(cairn_entity);
    cairn_reply_object(out, NULL);
    cairn_reply_list(out, "parts");
    for (size_t i = 0; i < shown->columns.count; i++) {
        const cairn_column *column = &shown->columns.columns[i];
        const cairn_layout *layout = cairn_host_describe(ask->host, column->type).layout;
        row_size += layout ? layout->size : 0;
        if (!column->mark) {
            cairn_reply_object(out, NULL);
            CAIRN_TRY(cairn_ask_reply_part(ask, column->part));
            cairn_reply_number(out, "size", layout ? layout->size : 0);
            cairn_reply_end_object(out);
        }
    }
    cairn_reply_end_list(out);
    uint64_t rows = rows_of(shown);
    cairn_reply_number(out, "rows", rows);
    cairn_reply_number(out, "capacity", shown->capacity ? shown->capacity : rows);
    cairn_reply_number(out, "rowSize", row_size);
    cairn_reply_end_object(out);
    return CAIRN_OK;
}

static cairn_status reply_tables(census *self) {
    uint32_t *order = NULL;
    CAIRN_TRY(sort(self, self->tables.count, table_key, &order));
    cairn_page page = cairn_ask_page(self->ask, self->tables.count);
    cairn_reply_list(self->ask->out, "tables");
    for (size_t i = page.start; i < page.end; i++) {
        CAIRN_TRY(reply_table(self->ask, &self->tables.items[order[i]]));
    }
    cairn_reply_end_list(self->ask->out);
    return CAIRN_OK;
}

static cairn_status reply_shares(census *self) {
    cairn_buffer *out = self->ask->out;
    uint32_t *order = NULL;
    CAIRN_TRY(sort(self, self->shares.count, share_key, &order));
    cairn_reply_number(out, "entities", self->saved_entities);
    cairn_reply_number(out, "identityBytes", self->identity_bytes);
    cairn_reply_list(out, "save");
    for (size_t i = 0; i < self->shares.count; i++) {
        const share *shown = &self->shares.items[order[i]];
        cairn_reply_object(out, NULL);
        CAIRN_TRY(cairn_ask_reply_path(self->ask, "component", shown->first));
        if (shown->is_pair) {
            cairn_reply_text(out, "target", "*");
        }
        cairn_reply_number(out, "count", shown->count);
        cairn_reply_number(out, "bytes", shown->bytes);
        cairn_reply_end_object(out);
    }
    cairn_reply_end_list(out);
    return CAIRN_OK;
}

static cairn_status take_census(census *self) {
    cairn_ask *ask = self->ask;
    const cairn_host *host = ask->host;
    cairn_entity *entities = NULL;
    size_t count = 0;
    CAIRN_TRY(cairn_scope_open(&self->scope, host, NULL, ask->error));
    CAIRN_TRY(cairn_ask_everyone(ask, &entities, &count));
    count = drop_built_in(host, entities, count);
    CAIRN_TRY(host->read(host->world, entities, count, visit_tables, self, ask->error));
    count = keep_content(self, entities, count);
    CAIRN_TRY(host->read(host->world, entities, count, visit_content, self, ask->error));
    CAIRN_TRY(reply_tables(self));
    return reply_shares(self);
}

cairn_status cairn_route_storage(cairn_ask *ask) {
    const cairn_allocator *allocator = &ask->arena.allocator;
    census self = {.ask = ask, .allocator = allocator, .encoded.allocator = *allocator};
    cairn_status status = take_census(&self);
    cairn_scope_close(&self.scope);
    cairn_deallocate(allocator, self.tables.items);
    cairn_deallocate(allocator, self.shares.items);
    cairn_index_free(allocator, &self.table_index);
    cairn_index_free(allocator, &self.share_index);
    cairn_buffer_free(&self.encoded);
    return status;
}
